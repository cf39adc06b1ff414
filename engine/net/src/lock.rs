//! Locking without regard to panics.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A scenario that panics must not take the network from the others.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
