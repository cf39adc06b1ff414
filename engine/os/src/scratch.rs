//! Private temporary folders that do not outlive jaunt, even after `kill -9`.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

use tempfile::TempDir;

/// Waits on a pipe that only jaunt holds open, and then removes whatever has the prefix `$1`. A second try is for
/// folders that are read-only, or that a dying program was still writing to.
const JANITOR: &str = r#"trap '' TERM INT HUP; read -r _
rm -rf -- "$1"* || { sleep 1; chmod -R u+rwx -- "$1"*; rm -rf -- "$1"*; }"#;

/// A folder that only this user can read. It is removed when it is dropped, or else when jaunt ends.
pub fn scratch_folder() -> io::Result<TempDir> {
    static WATCHED: OnceLock<(String, Option<Child>)> = OnceLock::new();
    let parent = std::path::absolute(std::env::temp_dir())?;
    let (prefix, _) = WATCHED.get_or_init(|| {
        let prefix = format!("jaunt-{:016x}-", rand::random::<u64>());
        // An image without a shell still gets its folders, and they are removed at every other end.
        let janitor = janitor(&parent.join(&prefix)).ok();
        (prefix, janitor)
    });
    tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o700)).prefix(prefix).tempdir_in(parent)
}

/// It has a process group of its own, so that what kills jaunt's spares it.
fn janitor(prefix: &Path) -> io::Result<Child> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", JANITOR, "jaunt-janitor"]).arg(prefix).current_dir("/").process_group(0);
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}
