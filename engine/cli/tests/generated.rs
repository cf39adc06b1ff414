//! The committed schemas and the reference page are what the types generate, and name each thing once.

mod support;

use jaunt_eval::About;
use jaunt_reference::SCHEMAS;
use jaunt_spec::Shape;
use jaunt_spec::model::{CONTROL_ACTIONS, Modifiers};
use jaunt_suite::Engine;

#[track_caller]
fn assert_current(path: &str, generated: &str) {
    let file = support::repository().join(path);
    if std::env::var_os("JAUNT_UPDATE").is_some() {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, generated).unwrap();
    }
    let committed = std::fs::read_to_string(&file).unwrap_or_default();
    similar_asserts::assert_eq!(committed, generated, "{path} is out of date; run `cargo xtask generate`");
}

#[test]
fn the_schemas_are_current() {
    let engine = Engine::default();
    for name in SCHEMAS {
        assert_current(
            &format!("schemas/{name}.schema.json"),
            &format!("{:#}\n", jaunt_reference::schema(&engine, name).unwrap()),
        );
    }
}

#[test]
fn the_reference_page_is_current() {
    assert_current("docs/keys.md", &jaunt_reference::keys_page(&Engine::default()));
}

/// Of two with one name, a scenario could reach only one.
#[test]
fn no_plugin_takes_a_name_that_the_language_has() {
    let checker = Engine::default().checker;
    let names = |all: Vec<About>| all.iter().map(|about| about.name).collect::<Vec<_>>();
    let modifiers = Shape::of::<Modifiers>();
    let actions =
        checker.actions.iter().map(|action| action.description.name).chain(CONTROL_ACTIONS.map(|(name, _)| name));
    let step_keys = actions.chain(modifiers.keys()).collect();
    for mut names in [step_keys, names(checker.library.filters()), names(checker.library.operators())] {
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
