//! Which files this process depends on, for whoever wants to do its work again when one of them changes.

mod cache;

use std::path::Path;
use std::sync::OnceLock;

pub use cache::FileCache;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// It is about to be read or looked for, and may not exist.
    Input,
    Output,
}

type Listener = Box<dyn Fn(&Path, Use) + Send + Sync>;

static LISTENER: OnceLock<Listener> = OnceLock::new();

/// Only the first listener is kept.
pub fn listen(listener: impl Fn(&Path, Use) + Send + Sync + 'static) {
    LISTENER.get_or_init(|| Box::new(listener));
}

pub fn note(path: &Path, how: Use) {
    if let Some(listener) = LISTENER.get() {
        listener(path, how);
    }
}
