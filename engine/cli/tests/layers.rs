//! The crates depend on what the table in docs/architecture.md says, and on nothing that they do not use.

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jaunt_spec::{Document, Limits};

use support::{repository, repository_text};

fn crates() -> Vec<String> {
    let folders = repository().join("engine").read_dir().unwrap();
    folders.map(|folder| folder.unwrap().file_name().into_string().unwrap()).collect()
}

/// The names in a table of a manifest.
fn listed(folder: &str, table: &str) -> Vec<String> {
    let manifest = Document::read(&repository().join(folder).join("Cargo.toml"), &Limits::default()).unwrap();
    let table = table.split('.').try_fold(&manifest.root, |node, key| node.get(key));
    table.iter().flat_map(|table| table.entries()).map(|entry| entry.key.to_string()).collect()
}

fn rust_in(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| rust_in(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "rs") => std::fs::read_to_string(path).unwrap(),
        Err(_) => String::new(),
    }
}

#[test]
fn each_crate_depends_on_those_in_its_row_which_are_all_above_it() {
    let page = repository_text("docs/architecture.md");
    let rows = page.lines().skip_while(|line| !line.starts_with("| Crate |")).skip(2);
    let names = |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect::<BTreeSet<_>>();
    let mut documented = BTreeMap::new();
    for row in rows.take_while(|line| line.starts_with('|')) {
        let cells: Vec<_> = row.split('|').collect();
        let name = names(cells[1]).pop_first().unwrap();
        let below = names(cells[3]);
        assert!(below.iter().all(|other| documented.contains_key(other)), "`{name}` depends on a crate below it");
        documented.insert(name, below);
    }
    let declared = |name: String| {
        let all = listed(&format!("engine/{name}"), "dependencies");
        (name, all.iter().filter_map(|other| other.strip_prefix("jaunt-")).map(str::to_owned).collect())
    };
    let declared: BTreeMap<_, BTreeSet<_>> = crates().into_iter().map(declared).collect();
    similar_asserts::assert_eq!(documented: documented, declared: declared);
}

#[test]
fn every_dependency_is_used() {
    let mut unused = Vec::new();
    let mut of_workspace = listed("", "workspace.dependencies");
    for folder in crates().iter().map(|name| format!("engine/{name}")) {
        for (table, users) in [("dependencies", "src"), ("dev-dependencies", "")] {
            let code = rust_in(&repository().join(&folder).join(users));
            for name in listed(&folder, table) {
                of_workspace.retain(|shared| *shared != name);
                if !code.contains(&format!("{}::", name.replace('-', "_"))) {
                    unused.push(format!("{name} in {folder}"));
                }
            }
        }
    }
    assert_eq!([unused, of_workspace].concat(), [""; 0]);
}
