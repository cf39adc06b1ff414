//! Gets a browser and a DevTools connection to it: a local one, or one from a WebDriver server.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use futures_util::{SinkExt, StreamExt};
use jaunt_action::Session;
use jaunt_net::{Authority, Guard, Net, TlsOptions, operator_client};
use jaunt_os::Group;
use thirtyfour::{ChromiumLikeCapabilities, DesiredCapabilities, WebDriver};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::Message;
use url::Url;

use crate::driver::LaunchError;
use crate::options::Options;

/// The headless shell starts, and opens a context, several times faster than the whole browser.
const SHELLS: [&str; 3] = ["chromium-headless-shell", "chrome-headless-shell", "headless_shell"];
const BROWSERS: [&str; 6] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "Chromium", "Google Chrome"];
const USUAL_PLACES: [&str; 6] = [
    "/usr/bin",
    "/usr/local/bin",
    "/snap/bin",
    "/opt/google/chrome",
    "/Applications/Chromium.app/Contents/MacOS",
    "/Applications/Google Chrome.app/Contents/MacOS",
];

const FLAGS: [&str; 20] = [
    "--no-first-run",
    "--no-default-browser-check",
    // Nothing but the scenario's own pages may reach the network, and those only by ways that the proxy sees.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    // A frame stays in its page's process, where one connection reaches it. No timer is put off until after a click is drawn.
    "--disable-site-isolation-trials",
    "--disable-features=DeferRendererTasksAfterInput,IsolateOrigins,site-per-process,IsolateSandboxedIframes,BackForwardCache,RenderDocument,PaintHolding,HttpsUpgrades,Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,NetworkTimeServiceQuerying,SpareRendererForSitePerProcess",
    // Every scenario's page runs at full speed, whichever is in front.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-popup-blocking",
    "--disable-dev-shm-usage",
    "--force-color-profile=srgb",
    "--password-store=basic",
    "--use-mock-keychain",
];

/// What keeps a browser alive.
pub enum BrowserProcess {
    Local { group: Group, stderr: tokio::task::JoinHandle<String> },
    Remote(WebDriver),
}

impl BrowserProcess {
    /// Ends the browser, and gives what it wrote to standard error.
    pub async fn end(self) -> String {
        match self {
            Self::Local { group, stderr } => {
                group.kill();
                // The pipe closes when the last of its processes has gone, and its profile can be removed.
                let written = tokio::time::timeout(std::time::Duration::from_secs(2), stderr).await;
                written.ok().and_then(Result::ok).unwrap_or_default()
            }
            Self::Remote(driver) => driver.quit().await.err().map(|error| error.to_string()).unwrap_or_default(),
        }
    }
}

/// `read` gets each message, and then `None` when the connection has ended.
pub async fn connect(
    options: &Options,
    session: &Session,
    to_write: mpsc::UnboundedReceiver<String>,
    read: impl Fn(Option<&[u8]>) + Send + 'static,
) -> Result<BrowserProcess, LaunchError> {
    match &options.webdriver {
        Some(server) => {
            let connected = connect_remote(server, options, to_write, read).await;
            connected.map_err(|cause| LaunchError::WebDriver { server: jaunt_net::shown(server), cause })
        }
        None => start_local(&find_program(options)?, options, session, to_write, read).map_err(LaunchError::Spawn),
    }
}

fn find_program(options: &Options) -> Result<PathBuf, LaunchError> {
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .chain(USUAL_PLACES.map(PathBuf::from))
        .collect();
    let find = |name: &Path| folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file());
    match &options.program {
        Some(given) => std::path::absolute(given)
            .ok()
            .filter(|path| path.is_file())
            .or_else(|| find(given))
            .ok_or_else(|| LaunchError::NoSuchProgram(given.clone())),
        None => {
            let mut names = SHELLS.iter().filter(|_| !options.headed).chain(&BROWSERS);
            names.find_map(|name| find(Path::new(name))).ok_or(LaunchError::NoneInstalled)
        }
    }
}

fn start_local(
    program: &Path,
    options: &Options,
    session: &Session,
    mut to_write: mpsc::UnboundedReceiver<String>,
    read: impl Fn(Option<&[u8]>) + Send + 'static,
) -> std::io::Result<BrowserProcess> {
    let profile = jaunt_os::scratch_folder()?;
    // Chromium talks on descriptors 3 and 4. Unlike a port, a pipe lets no other user of the machine in.
    let mut command = jaunt_os::command_with_pipes_on_3_and_4(program);
    command.args(FLAGS);
    command.args(["--remote-debugging-pipe", "--no-startup-window", "--disable-gpu", "--disable-extensions"]);
    command.arg(format!("--user-data-dir={}", profile.path().display())).env("TMPDIR", profile.path());
    command.arg(format!("--ignore-certificate-errors-spki-list={}", Authority::get().host_key_digest()));
    if !options.headed {
        command.args(["--headless", "--hide-scrollbars", "--mute-audio"]);
    }
    // Chromium refuses to start as root with its sandbox.
    command.args(jaunt_os::is_root().then_some("--no-sandbox"));
    for variable in session.withheld_variables() {
        command.env_remove(variable);
    }
    let group = Group::new()?;
    let mut child = group.spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let (Some(mut input), Some(output), Some(mut errors)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(std::io::ErrorKind::BrokenPipe.into());
    };
    tokio::spawn(async move {
        while let Some(message) = to_write.recv().await
            && input.write_all((message + "\0").as_bytes()).await.is_ok()
        {}
    });
    tokio::spawn(async move {
        let mut messages = BufReader::with_capacity(1 << 16, output).split(0);
        while let Ok(Some(message)) = messages.next_segment().await {
            read(Some(&message));
        }
        read(None);
    });
    let stderr = tokio::spawn(async move {
        let mut first = Vec::new();
        (&mut errors).take(4_096).read_to_end(&mut first).await.ok();
        tokio::io::copy(&mut errors, &mut tokio::io::sink()).await.ok();
        drop(profile);
        String::from_utf8_lossy(&first).trim().to_owned()
    });
    Ok(BrowserProcess::Local { group, stderr })
}

async fn connect_remote(
    server: &Url,
    options: &Options,
    mut to_write: mpsc::UnboundedReceiver<String>,
    read: impl Fn(Option<&[u8]>) + Send + 'static,
) -> Result<BrowserProcess, String> {
    let text =
        |error: thirtyfour::error::WebDriverError| error.to_string().lines().take(3).collect::<Vec<_>>().join(" ");
    let net = Net::new(Arc::<Guard>::default());
    let mut capabilities = DesiredCapabilities::chrome();
    let is_ours_as_root = jaunt_net::is_loopback(server) && jaunt_os::is_root();
    for flag in FLAGS
        .into_iter()
        .chain((!options.headed).then_some("--headless"))
        .chain(is_ours_as_root.then_some("--no-sandbox"))
    {
        capabilities.add_arg(flag).map_err(text)?;
    }
    let driver =
        WebDriver::builder(server.as_str(), capabilities).client(operator_client(server)?).await.map_err(text)?;
    let socket = async {
        let address = devtools_address(&driver).await?;
        let plain = Url::parse(&address.replacen("ws", "http", 1)).map_err(|error| error.to_string())?;
        let stream = net
            .connect(&plain, &TlsOptions::default())
            .await
            .map_err(|refusal| refusal.0)?
            .map_err(|failure| failure.to_string())?;
        tokio_tungstenite::client_async(address, stream).await.map_err(|error| error.to_string())
    };
    let (mut writer, mut reader) = match socket.await {
        Ok((socket, _)) => socket.split(),
        Err(cause) => {
            BrowserProcess::Remote(driver).end().await;
            return Err(cause);
        }
    };
    tokio::spawn(async move {
        while let Some(message) = to_write.recv().await
            && writer.send(Message::text(message)).await.is_ok()
        {}
    });
    tokio::spawn(async move {
        while let Some(Ok(message)) = reader.next().await {
            read(Some(&message.into_data()));
        }
        read(None);
    });
    Ok(BrowserProcess::Remote(driver))
}

/// A Grid relays the socket; a bare driver names the browser's own port.
async fn devtools_address(driver: &WebDriver) -> Result<String, String> {
    let granted = serde_json::to_value(driver.capabilities()).unwrap_or_default();
    if let Some(relayed) = granted["se:cdp"].as_str() {
        return Ok(relayed.to_owned());
    }
    let port =
        granted["goog:chromeOptions"]["debuggerAddress"].as_str().ok_or("its session offers no DevTools address")?;
    let url = Url::parse(&format!("http://{port}/json/version")).map_err(|error| error.to_string())?;
    let client = operator_client(&url)?;
    let version = async { client.get(url).send().await?.bytes().await }.await.map_err(|error| error.to_string())?;
    let version: serde_json::Value = serde_json::from_slice(&version).unwrap_or_default();
    version["webSocketDebuggerUrl"]
        .as_str()
        .map(str::to_owned)
        .ok_or_else(|| "its browser offers no DevTools socket".into())
}
