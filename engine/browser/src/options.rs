//! What the command line says about the browser.

use std::path::PathBuf;
use std::time::Duration;

/// How a run's browser is found and shown. The command line puts it among the run's resources.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The browser's program. By default it is looked for.
    pub program: Option<PathBuf>,
    /// A Selenium Grid or a driver that gives a browser, instead of a local one.
    pub webdriver: Option<url::Url>,
    pub headed: bool,
    /// A pause before each action, for a person to follow.
    pub slow: Option<Duration>,
}
