//! `write`, `read`, `load` and `run.dir`.

use crate::api::{play, play_with};

#[test]
fn what_is_written_can_be_read() {
    let played = play(
        r#"
steps:
  - write: {path: out/a.txt, text: "one\n"}
  - write: {path: out/a.txt, text: two, append: true}
  - {read: out/a.txt, expect: {body: "one\ntwo"}}
  - write: {path: b.json, json: {id: 9007199254740993}}
  - {read: b.json, expect: {$.id: 9007199254740993}}
  - read: out/${{ 'gone' }}.txt
"#,
    );
    played.exits(1).detail_has(5, "gone.txt");
    assert_eq!(played.sandbox.read("out/a.txt"), "one\ntwo");
}

#[test]
fn the_runs_folder_is_removed_at_the_end() {
    let played = play("steps:\n  - write: {path: '${{ run.dir }}/a', text: x}\n    detail: ${{ run.dir }}");
    let folder = std::path::PathBuf::from(played.exits(0).row(0)["detail"].as_str().unwrap());
    assert!(folder.is_absolute() && !folder.exists(), "{folder:?}");
}

#[test]
fn a_file_can_be_kept_beside_the_results() {
    let played = play("steps:\n  - write: {path: '${{ run.results }}/notes/a.txt', text: kept}");
    assert_eq!(played.exits(0).sandbox.read("results/notes/a.txt"), "kept");
}

#[test]
fn load_reads_a_file_by_its_name() {
    let files = [
        ("a.json", r#"{"k": 1}"#),
        ("a.yaml", "k: 2"),
        ("a.toml", "k = 3"),
        ("a.csv", "k,l\n04,x"),
        (".env", "k=5"),
        ("a.txt", "${{ six }}"),
    ];
    let scenario = r#"
steps:
  - set:
      all: ${{ [load('a.json').k, load('a.yaml').k, load('a.toml').k, load('a.csv')[0].k, load('.env').k, load('a.txt')] }}
    detail: ${{ all | tojson }}
"#;
    play_with(&files, scenario, &[]).exits(0).detail_has(0, r#"[1,2,3,"04","5","${{ six }}"]"#);
}

#[test]
fn load_reads_the_encoding_that_it_is_told() {
    let sandbox = crate::support::Sandbox::new();
    // A file of this size is kept between loads, which must not mix up its encodings.
    sandbox.write("a.csv", [&b"name\n"[..], &b"\xe9\x80\n".repeat(3_000)].concat());
    sandbox.write("marked.txt", "\u{feff}é");
    let run = |expression: &str, wanted: &str| {
        let first = "- set:\n    first: ${{ load('a.csv', 'windows-1252')[0].name }}\n  expect: {first: é€}";
        let second = format!("- set:\n    second: ${{{{ {expression} }}}}\n  expect: {{second: {wanted}}}");
        sandbox.run(&format!("name: s\nsteps:\n{first}\n{second}"), &[])
    };
    run("load('marked.txt', 'Latin-1')", "é").exits(0);
    run("load('a.csv', encoding='cp1251')[0].name", "йЂ").exits(0);
    run("load('a.csv')", "a").exits(1).says("line 2 is not UTF-8").says("name its encoding");
    run("load('a.csv', 'utf-8')", "a").exits(1).says("a.csv: it is not valid UTF-8");
    run("load('a.csv', 'ansi')", "a").exits(2).says("unknown encoding `ansi`");
}
