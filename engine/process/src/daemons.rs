//! Ends the processes that left their program's group, as daemons do.

use std::io;
use std::sync::{Arc, Mutex};

use jaunt_action::{BoxFuture, Closed, Resource, Resources, locked};
use jaunt_os::DaemonKiller;
use tokio::process::Command;

/// Every program of a scenario gets this variable with the same value, and its daemons inherit it.
const MARK: &str = "JAUNT_SCENARIO";

/// The daemons of one scenario.
struct Daemons {
    value: String,
    killer: Mutex<Option<DaemonKiller>>,
}

/// Marks the program, so that its daemons are ended when `resources` is closed.
pub fn mark(command: &mut Command, resources: &Resources) -> io::Result<()> {
    let new = || Arc::new(Daemons { value: uuid::Uuid::new_v4().to_string(), killer: Mutex::default() });
    let daemons = resources.get_or_insert(new);
    let mut killer = locked(&daemons.killer);
    if killer.is_none() {
        *killer = Some(DaemonKiller::for_variable(MARK, &daemons.value)?);
        resources.close_at_end(daemons.clone());
    }
    command.env(MARK, &daemons.value);
    Ok(())
}

impl Resource for Daemons {
    fn close(&self) -> BoxFuture<'_, Closed> {
        let killer = locked(&self.killer).take();
        Box::pin(async {
            if let Some(killer) = killer {
                killer.end_all().await;
            }
            Closed::default()
        })
    }
}
