//! Waiting for an answer that comes within microseconds.
//!
//! Putting a core to sleep and waking it takes longer than a server on the same machine takes to answer. So
//! while answers are that quick, a lone scenario looks for the next one for a moment before it sleeps. Across
//! a real network no answer is, and nothing spins.

use std::pin::pin;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use tokio::runtime::{Handle, RuntimeFlavor};

const MOMENT: Duration = Duration::from_micros(400);

/// Quick answers in a row before it is worth it.
const STREAK: u32 = 8;

/// On one core, looking would only keep the server from answering.
static HAS_SPARE_CORE: LazyLock<bool> =
    LazyLock::new(|| std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1));

#[derive(Default)]
pub struct Pace(AtomicU32);

impl Pace {
    pub async fn wait<T>(&self, answer: impl Future<Output = T>) -> T {
        let started = Instant::now();
        let streak = self.0.load(Ordering::Relaxed);
        let mut answer = pin!(answer);
        let is_worth_it =
            streak >= STREAK && Handle::current().runtime_flavor() == RuntimeFlavor::CurrentThread && *HAS_SPARE_CORE;
        let look = async {
            while is_worth_it && started.elapsed() < MOMENT {
                tokio::task::yield_now().await;
            }
        };
        let outcome = tokio::select! {
            biased;
            outcome = &mut answer => outcome,
            () = look => answer.await,
        };
        let streak = if started.elapsed() < MOMENT { (streak + 1).min(4 * STREAK) } else { streak / 2 };
        self.0.store(streak, Ordering::Relaxed);
        outcome
    }
}
