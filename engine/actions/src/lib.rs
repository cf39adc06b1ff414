//! The HTTP, file and process actions.
//!
//! An action acts once and says what it saw. Polling, expectations and reports are the runner's.

pub mod charset;
mod files;
pub mod http;
pub mod network;
mod payload;
pub mod process;

use jaunt_runner::Actions;

pub use payload::Payload;

pub fn register(actions: &mut Actions, browser: http::BrowserJar) {
    http::verbs(browser).into_iter().for_each(|verb| actions.add(verb));
    actions.add(process::Exec);
    actions.add(process::Start);
    actions.add(files::Write);
    actions.add(files::Read);
}
