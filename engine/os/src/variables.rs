//! This process's environment variables.

/// Sets an environment variable. Nothing else may be running, because C's `getenv` takes no lock.
#[allow(unsafe_code, reason = "the standard library has no other way to set a variable")]
pub fn set_variable_before_threads(name: &str, value: &str) {
    // SAFETY: The caller has started no thread, so nothing reads the environment meanwhile.
    unsafe { std::env::set_var(name, value) }
}
