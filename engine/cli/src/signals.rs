//! jaunt owns the signals: the first one stops the steps and lets clean-up run, and a second gives that up.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use jaunt_action::Run;
use tokio::signal::unix::{SignalKind, signal};

use crate::exit::Exit;

/// One Ctrl+C can arrive twice: from the terminal, and again from a wrapper that passes it on.
const ECHO: Duration = Duration::from_millis(100);

/// The first signal, once there has been one.
#[derive(Clone, Default)]
pub struct Received(Arc<OnceLock<Exit>>);

impl Received {
    pub fn exit(&self) -> Option<Exit> {
        self.0.get().copied()
    }
}

/// False for a hang-up that jaunt was started to ignore, as by `nohup`. An ignored SIGINT is still heeded: a shell
/// ignores it for every `&` in a script without being asked, and the script's `kill -INT` must start the clean-up.
#[allow(unsafe_code, reason = "no library that jaunt uses reads a signal's disposition")]
pub fn is_heeded(kind: SignalKind) -> bool {
    if kind != SignalKind::hangup() {
        return true;
    }
    // SAFETY: All zeros are a valid `sigaction`, and without a new action the call only fills in the present one.
    let present = unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut present);
        present
    };
    present.sa_sigaction != libc::SIG_IGN
}

/// Call it inside the runtime, before anything is sent.
pub fn watch(run: &Arc<Run>) -> std::io::Result<Received> {
    let received = Received::default();
    let first_at = Arc::new(OnceLock::new());
    for (kind, name) in
        [(SignalKind::interrupt(), "SIGINT"), (SignalKind::terminate(), "SIGTERM"), (SignalKind::hangup(), "SIGHUP")]
    {
        if !is_heeded(kind) {
            continue;
        }
        let mut signals = signal(kind)?;
        let run = run.clone();
        let received = received.clone();
        let first_at = first_at.clone();
        tokio::spawn(async move {
            while signals.recv().await.is_some() {
                let since = first_at.get_or_init(Instant::now).elapsed();
                if received.0.set(Exit::Signal(kind.as_raw_value())).is_ok() {
                    run.notice(&format!("{name}: stopping and cleaning up; a second Ctrl+C gives up"));
                    run.stop(format!("interrupted by {name}"));
                } else if since > ECHO && kind != SignalKind::hangup() {
                    run.notice("giving up; `jaunt sweep` finishes what is still owed");
                    run.give_up();
                }
            }
        });
    }
    Ok(received)
}
