//! What a scenario's actions share: its network, cookie jars, browser and programs, found by type.

use std::any::Any;
use std::sync::{Arc, Mutex};

use jaunt_eval::Mismatch;

use crate::{BoxFuture, Note};

/// Something that must be ended with its scenario.
pub trait Resource: Send + Sync {
    /// Called after the clean-ups, last opened first.
    fn close(&self) -> BoxFuture<'_, Closed>;
}

#[derive(Default)]
pub struct Closed {
    /// Shown if the scenario failed.
    pub notes: Vec<Note>,
    /// Each fails the scenario as a step of that name.
    pub failures: Vec<(String, Vec<Mismatch>)>,
}

#[derive(Default)]
pub struct Resources {
    shared: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    open: Mutex<Vec<Arc<dyn Resource>>>,
}

impl Resources {
    pub fn get<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        find(&locked(&self.shared))
    }

    pub fn get_or_insert<T: Any + Send + Sync>(&self, make: impl FnOnce() -> Arc<T>) -> Arc<T> {
        let mut shared = locked(&self.shared);
        find(&shared).unwrap_or_else(|| {
            let made = make();
            shared.push(made.clone());
            made
        })
    }

    pub fn close_at_end(&self, resource: Arc<dyn Resource>) {
        locked(&self.open).push(resource);
    }

    pub async fn close(&self) -> Closed {
        let mut all = Closed::default();
        let open = std::mem::take(&mut *locked(&self.open));
        for resource in open.iter().rev() {
            let closed = resource.close().await;
            all.notes.extend(closed.notes);
            all.failures.extend(closed.failures);
        }
        locked(&self.shared).clear();
        all
    }
}

fn find<T: Any + Send + Sync>(shared: &[Arc<dyn Any + Send + Sync>]) -> Option<Arc<T>> {
    shared.iter().find(|one| one.is::<T>())?.clone().downcast().ok()
}

/// Locks a mutex whatever became of an earlier holder: a panic in a plugin fails one step, not the run.
pub fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
