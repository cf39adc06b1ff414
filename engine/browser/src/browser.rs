//! The run's one browser. It is started when a scenario first needs it, and again if it has died.

use std::sync::Arc;

use jaunt_action::Session;
use tokio::sync::Mutex;

use crate::devtools::Chromium;
use crate::driver::{Browser, LaunchError};
use crate::options::Options;

#[derive(Default)]
struct BrowserSlot(Mutex<Option<Arc<dyn Browser>>>);

/// This is the only place that chooses a driver.
pub async fn get_or_launch(session: &Session, options: &Options) -> Result<Arc<dyn Browser>, LaunchError> {
    let slot = session.run.resources.get_or_insert(Arc::<BrowserSlot>::default);
    let mut slot = slot.0.lock().await;
    if let Some(running) = slot.as_ref().filter(|browser| browser.is_connected()) {
        return Ok(running.clone());
    }
    let launched: Arc<dyn Browser> = Chromium::launch(options, session).await?;
    *slot = Some(launched.clone());
    Ok(launched)
}
