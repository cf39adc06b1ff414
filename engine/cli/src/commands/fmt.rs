//! `jaunt fmt`.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::path::Path;

use jaunt_check::{DiscoveredFile, PROJECT_FILE, discover_with_projects};
use jaunt_report::terminal::print;
use jaunt_report::terminal::text::counted;
use jaunt_spec::{Diagnostic, Document, FileKind, Problems, Syntax, display_path};

use crate::app::App;
use crate::arguments::Fmt;
use crate::exit::Exit;

pub fn run(arguments: &Fmt, app: &App) -> Result<(), Exit> {
    app.notice_secrets(&[]);
    let mut problems = Problems::default();
    let mut seen = HashSet::new();
    let mut changed = 0;
    let mut unchanged = 0;
    let mut unwritten = None;
    for found in discover_with_projects(&arguments.paths, &mut problems) {
        let (before, after) = match formatted(&found, app, &mut problems) {
            Ok(Some(texts)) => texts,
            Ok(None) => continue,
            Err(problem) => {
                problems.push(problem);
                continue;
            }
        };
        let target = found.path.canonicalize().unwrap_or(found.path.clone());
        let shown = display_path(&found.path);
        if !seen.insert(target.clone()) {
            continue;
        }
        if before.source.text == after {
            unchanged += 1;
        } else if arguments.check {
            changed += 1;
            print(&format!("would format {shown}\n"));
        } else if let Err(error) = replace(&target, &after) {
            unwritten = Some(app.fail(Exit::Broke, Diagnostic::new(format!("cannot write {shown}: {error}"))));
        } else {
            changed += 1;
            print(&format!("formatted {shown}\n"));
        }
    }
    if seen.is_empty() && problems.is_empty() {
        problems.push(Diagnostic::new("there is no scenario, flow, mock, drills or jaunt.toml to format"));
    }
    app.report(problems)?;
    let verb = if arguments.check { "would change" } else { "changed" };
    print(&format!("{} {verb}, {unchanged} already formatted\n", counted(changed, "file")));
    unwritten.or((arguments.check && changed > 0).then_some(Exit::Failed)).map_or(Ok(()), Err)
}

/// The file as it is and its text as it should be; nothing if it has a problem, or is data that nobody named.
fn formatted(
    DiscoveredFile { path, is_named }: &DiscoveredFile,
    app: &App,
    problems: &mut Problems,
) -> Result<Option<(Document, String)>, Diagnostic> {
    let Some(folder) = path.parent() else { return Ok(None) };
    let limits = &app.engine.projects.of(folder, &app.engine.checker).limits;
    let document = Document::read(path, limits)?;
    let known = problems.len();
    let is_ours = path.ends_with(PROJECT_FILE) || document.classify(problems) != FileKind::Data;
    if problems.len() > known || !(is_ours || *is_named) {
        return Ok(None);
    }
    let Some(syntax) = Syntax::of(path) else { return Ok(None) };
    let text = jaunt_format::format(&document, syntax, limits)?;
    Ok(Some((document, text)))
}

/// Replaces the file whole or not at all, keeping its encoding, byte order mark and permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let file = std::fs::File::open(path)?;
    let mut start = Vec::new();
    let metadata = file.metadata()?;
    file.take(3).read_to_end(&mut start)?;
    let marked = format!("\u{feff}{text}");
    let bytes = match start[..] {
        [0xef, 0xbb, 0xbf] => marked.into_bytes(),
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    };
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(&bytes)?;
    // Only root may give a file away, as it must in a container that formats a mounted folder.
    jaunt_os::copy_owner(&metadata, draft.as_file()).ok();
    draft.as_file().set_permissions(metadata.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
