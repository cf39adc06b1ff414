//! jaunt owns the signals: the first one stops the steps and lets clean-up run, and a second gives that up.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use jaunt_action::Run;
use jaunt_os::{Signal, SignalListener};

use crate::exit::Exit;

/// One Ctrl+C can arrive twice: from the terminal, and again from a wrapper that passes it on.
const DUPLICATE_WITHIN: Duration = Duration::from_millis(100);

/// The first signal, once there has been one.
#[derive(Clone, Default)]
pub struct FirstSignal(Arc<OnceLock<Exit>>);

impl FirstSignal {
    pub fn exit(&self) -> Option<Exit> {
        self.0.get().copied()
    }
}

/// Call it inside the runtime, before anything is sent.
pub fn watch(run: &Arc<Run>) -> std::io::Result<FirstSignal> {
    let received = FirstSignal::default();
    let mut listener = SignalListener::new()?;
    let run = run.clone();
    let first_signal = received.0.clone();
    tokio::spawn(async move {
        let first = listener.recv().await;
        let first_at = Instant::now();
        first_signal.get_or_init(|| Exit::Signal(first.number()));
        run.notice(&format!("{}: stopping and cleaning up; a second Ctrl+C gives up", first.name()));
        run.stop(format!("interrupted by {}", first.name()));
        loop {
            if listener.recv().await != Signal::Hangup && first_at.elapsed() > DUPLICATE_WITHIN {
                run.notice("giving up; `jaunt sweep` finishes the clean-ups that are left");
                run.give_up();
            }
        }
    });
    Ok(received)
}
