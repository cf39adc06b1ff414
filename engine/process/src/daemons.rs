//! Ends the processes that left their program's group, as daemons do.

use std::io;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use jaunt_action::{BoxFuture, Closed, Resource, Resources, locked};
use tokio::process::{Child, Command};

/// Every program of a scenario gets this variable with the same value, and its daemons inherit it.
const MARK: &str = "JAUNT_SCENARIO";

/// Waits on a pipe that only jaunt holds open, so that it acts after `kill -9` too. It then asks every process whose
/// environment holds `$1` to end, and kills those that are still there two seconds later. Only Linux has `/proc/*/environ`.
const WATCHER: &str = r#"trap '' TERM INT HUP; read -r _
signal=TERM; waits=0
while files=$(grep -lsF -- "$1" /proc/[0-9]*/environ); [ -n "$files" ] && [ $waits -le 40 ]; do
  [ $waits -lt 40 ] || signal=KILL
  for file in $files; do pid=${file#/proc/}; kill -s $signal "${pid%/environ}"; done
  signal=0; waits=$((waits + 1)); sleep 0.05
done"#;

/// The daemons of one scenario.
struct Daemons {
    value: String,
    watcher: Mutex<Option<Child>>,
}

/// Marks the program, so that its daemons are ended when `resources` is closed.
pub fn mark(command: &mut Command, resources: &Resources) -> io::Result<()> {
    let new = || Arc::new(Daemons { value: uuid::Uuid::new_v4().to_string(), watcher: Mutex::default() });
    let daemons = resources.get_or_insert(new);
    let mut watcher = locked(&daemons.watcher);
    if watcher.is_none() {
        *watcher = Some(start_watcher(&daemons.value)?);
        resources.close_at_end(daemons.clone());
    }
    command.env(MARK, &daemons.value);
    Ok(())
}

/// It has a process group of its own, so that what kills jaunt's spares it.
fn start_watcher(value: &str) -> io::Result<Child> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", WATCHER, "jaunt-watcher", &format!("{MARK}={value}")]).current_dir("/").process_group(0);
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

impl Resource for Daemons {
    fn close(&self) -> BoxFuture<'_, Closed> {
        let watcher = locked(&self.watcher).take();
        Box::pin(async {
            // Waiting closes its standard input first, which is its signal to act.
            if let Some(mut watcher) = watcher {
                watcher.wait().await.ok();
            }
            Closed::default()
        })
    }
}
