//! `jaunt init`.

use std::io::{ErrorKind, Write};
use std::path::Path;

use jaunt_report::terminal::print;
use jaunt_report::terminal::text::inert;
use jaunt_spec::Diagnostic;

use crate::app::App;
use crate::exit::Exit;

const TEMPLATE: [(&str, &str); 7] = [
    ("jaunt.toml", include_str!("../../template/jaunt.toml")),
    ("scenarios/notes.yaml", include_str!("../../template/scenarios/notes.yaml")),
    ("flows/sign-in.yaml", include_str!("../../template/flows/sign-in.yaml")),
    ("mocks/notes.yaml", include_str!("../../template/mocks/notes.yaml")),
    (".gitignore", include_str!("../../template/gitignore")),
    (".vscode/settings.json", include_str!("../../template/settings.json")),
    (".vscode/extensions.json", include_str!("../../template/extensions.json")),
];

/// The example is the first files of the template.
const EXAMPLE: usize = 4;

/// From the template to the repository's schemas. A new project has its own.
const TO_REPOSITORY: &str = "../../../";

pub fn run(dir: &Path, app: &App) -> Result<(), Exit> {
    // Under someone's own project, the example would send its requests and secrets to their service.
    let project = std::fs::read(dir.join(TEMPLATE[0].0));
    let own = |text: &str| text.replacen(TO_REPOSITORY, "", 1);
    let has_project = project.is_ok_and(|text| text != own(TEMPLATE[0].1).as_bytes());
    let template = TEMPLATE.iter().enumerate().filter(|(at, _)| !has_project || !(1..EXAMPLE).contains(at));
    let schemas = jaunt_reference::SCHEMAS.iter().filter(|kind| **kind != "result").filter_map(|kind| {
        Some((format!("schemas/{kind}.schema.json"), format!("{:#}\n", jaunt_reference::schema(&app.engine, kind)?)))
    });
    for (name, text) in template.map(|(_, (name, text))| ((*name).to_owned(), own(text))).chain(schemas) {
        let path = dir.join(&name);
        let shown = inert(&path.strip_prefix(".").unwrap_or(&path).display().to_string());
        let is_new = create(&path, &text)
            .map_err(|error| app.fail(Exit::Broke, Diagnostic::new(format!("cannot write {shown}: {error}"))))?;
        print(&match (is_new, name.as_str()) {
            (true, _) => format!("wrote  {shown}\n"),
            (false, ".gitignore") => format!("kept   {shown}, which should list results/ and .jaunt/\n"),
            (false, _) => format!("kept   {shown}\n"),
        });
    }
    print(match (has_project, dir == Path::new(".")) {
        (true, _) => "\nThere was a project here already, so the example is left out.\n",
        (false, true) => "\nNext: jaunt run .\n",
        (false, false) => "\nNext, in that folder: jaunt run .\n",
    });
    Ok(())
}

/// False if something is there already.
fn create(path: &Path, text: &str) -> std::io::Result<bool> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    match std::fs::File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        file => file?.write_all(text.as_bytes()).map(|()| true),
    }
}
