//! Data that the threads of one run share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks even a poisoned mutex, so that one submission's panic does not stop the others.
pub fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
