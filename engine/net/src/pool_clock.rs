//! The clock by which hyper-util's pool expires idle connections.
//!
//! The pool has no call that closes them. So whenever something waits for an open file, this clock jumps past their
//! expiry and wakes the pool.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use hyper::rt::{Sleep, Timer};

use crate::open_files;

/// By then a router may have forgotten a connection without telling either end.
pub const LONGEST_IDLE: Duration = Duration::from_secs(90);

#[derive(Clone)]
pub struct PoolClock;

impl Timer for PoolClock {
    fn now(&self) -> Instant {
        Instant::now() + LONGEST_IDLE * open_files::shortages()
    }

    fn sleep(&self, duration: Duration) -> Pin<Box<dyn Sleep>> {
        Box::pin(InterruptibleSleep(Box::pin(async move {
            tokio::time::timeout(duration, open_files::next_shortage()).await.ok();
        })))
    }

    fn sleep_until(&self, deadline: Instant) -> Pin<Box<dyn Sleep>> {
        self.sleep(deadline.saturating_duration_since(self.now()))
    }
}

struct InterruptibleSleep(Pin<Box<dyn Future<Output = ()> + Send + Sync>>);

impl Future for InterruptibleSleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        self.0.as_mut().poll(cx)
    }
}

impl Sleep for InterruptibleSleep {}
