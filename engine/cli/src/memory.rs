//! The allocator, and when it may use huge pages.
//!
//! Zeroing huge pages would be a quarter of a short run, while faulting in small ones is a fifth of reading a large
//! body. So on Linux they are off until the process has lived for a moment.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[cfg(target_os = "linux")]
mod huge_pages {
    use std::time::Duration;

    use rustix::thread::disable_transparent_huge_pages;

    const SHORT_RUN: Duration = Duration::from_millis(4);

    ctor::declarative::ctor! {
        /// Rust's runtime allocates before `main`. This is one system call, which needs nothing of that runtime.
        #[ctor(unsafe)]
        fn refuse() {
            disable_transparent_huge_pages(true).ok();
        }
    }

    pub fn allow_soon() {
        let allow = || {
            std::thread::sleep(SHORT_RUN);
            disable_transparent_huge_pages(false)
        };
        std::thread::Builder::new().spawn(allow).ok();
    }
}

pub fn prepare() {
    #[cfg(target_os = "linux")]
    huge_pages::allow_soon();
}
