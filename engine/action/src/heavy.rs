//! Limits how many scenarios with heavy actions, such as a browser's, run at once.

use std::num::NonZeroUsize;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::Run;

/// How many scenarios with heavy actions may overlap. It is one of the run's resources.
pub struct HeavySlots(Arc<Semaphore>);

impl HeavySlots {
    /// By default two for each core: more would only slow each other towards their timeouts.
    pub fn new(count: Option<NonZeroUsize>) -> Self {
        let by_cores = || 2 * std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self(Arc::new(Semaphore::new(count.map_or_else(by_cores, NonZeroUsize::get).min(Semaphore::MAX_PERMITS))))
    }

    pub async fn take(run: &Run) -> Option<OwnedSemaphorePermit> {
        run.resources.get_or_insert(|| Arc::new(Self::new(None))).0.clone().acquire_owned().await.ok()
    }
}
