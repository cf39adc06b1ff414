//! Files as editors and spreadsheets save them give the result of clean ones, or a message that names the cause.

mod support;

use serde_json::{Value, json};

use support::{Completed, Sandbox};

type Saving = fn(&str) -> Vec<u8>;

const SAVINGS: [(&str, Saving); 6] = [
    ("clean", |text| text.into()),
    ("BOM", |text| format!("\u{feff}{text}").into()),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("BOM and CRLF", |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
    ("no last line break", |text| text.trim_end().into()),
    ("UTF-16", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
];

const YAML: &str = "name: s\nvars:\n  text: |\n    é\n    two\nsteps:\n  - use: flows/prénom f.YML\n    with:\n      text: ${{ text }}\n";
const TOML: &str =
    "name = 's'\nvars.text = '''\né\ntwo\n'''\n[[steps]]\nuse = 'flows/prénom f.YML'\nwith.text = '${{ text }}'\n";
const FLOW: &str = "flow: f\ninputs: [text]\nsteps:\n  - set:\n      all: ${{ [text, city, load('A.JSON'), load('a b.CSV'), load('a.env')] }}\n    detail: ${{ all | tojson }}\n";

fn shown(sandbox: &Sandbox) -> Value {
    serde_json::from_str(sandbox.result("s")["steps"][0]["detail"].as_str().unwrap()).unwrap()
}

#[test]
fn every_kind_of_file_reads_the_same_however_it_was_saved() {
    for (how, save) in SAVINGS {
        for (name, scenario) in [("s.yaml", YAML), ("mon scénario.YML", YAML), ("S.TOML", TOML)] {
            let sandbox = Sandbox::new();
            for (path, text) in [
                (name, scenario),
                ("jaunt.toml", "[vars]\ncity = 'Köln'\n"),
                ("flows/prénom f.YML", FLOW),
                ("flows/A.JSON", "{\n\"a\": 1\n}\n"),
                ("flows/a b.CSV", "id,note\n007,\"x\ny\"\n"),
                ("flows/a.env", "A=1\nB=\"é\"\n"),
            ] {
                sandbox.write(&format!("mes tests é/{path}"), save(text));
            }
            sandbox.jaunt(&["run", "mes tests é"]).exits(0);
            let clean = json!(["é\ntwo\n", "Köln", {"a": 1}, [{"id": "007", "note": "x\ny"}], {"A": "1", "B": "é"}]);
            assert_eq!(shown(&sandbox), clean, "{name}, {how}");
        }
    }
}

fn load_csv(content: impl AsRef<[u8]>) -> (Sandbox, Completed) {
    let sandbox = Sandbox::new();
    let scenario = "name: s\nsteps:\n  - set:\n      rows: ${{ load('a.csv') }}\n    detail: ${{ rows | tojson }}";
    let ran = sandbox.write("a.csv", content).run(scenario, &[]);
    (sandbox, ran)
}

#[test]
fn csv_cells_stay_text_whatever_parts_them() {
    for csv in [
        "id,price\n007,\"1,50\"\n1e3,true\n",
        "id;price\n007;1,50\n1e3;true\n",
        "id\tprice\n007\t1,50\n1e3\ttrue\n",
        "sep=;\nid;price\n007;1,50\n1e3;true\n",
        "\nid;price\n\n007;1,50\n;\n1e3;true\n;\n\n",
        "id;price;;\n007;1,50;;\n1e3;true;;\n",
    ] {
        let (sandbox, ran) = load_csv(csv);
        ran.exits(0);
        assert_eq!(shown(&sandbox), json!([{"id": "007", "price": "1,50"}, {"id": "1e3", "price": "true"}]), "{csv}");
    }
}

#[test]
fn a_title_above_a_csv_header_is_named() {
    for csv in ["Prices\nid,price\n1,2\n", "Prices;\n\nid;price\n1;2\n", "Prices, 2024\nid,name,price\n1,a,2\n"] {
        let (_, ran) = load_csv(csv);
        ran.says("title").says("line 1").says("a.csv");
        assert_ne!(ran.code, Some(0));
    }
}

#[test]
fn a_dotenv_file_may_end_its_lines_with_a_bare_cr() {
    let scenario = "name: s\nsteps:\n  - {read: a.env, expect: {body | dotenv: {equals: {A: '1', B: '2'}}}}";
    Sandbox::new().write("a.env", "A=1\rB=2\r").run(scenario, &[]).exits(0);
}

#[test]
fn tabs_for_indentation_are_named_with_their_line() {
    Sandbox::new().run("name: s\nsteps:\n\t- fail: x\n", &[]).exits(2).says("tab").says("scenario.yaml:3");
}

#[test]
fn a_legacy_encoding_is_refused_rather_than_guessed() {
    let (_, ran) = load_csv(b"id,city\n1,K\xf6ln\n");
    ran.says("UTF-8").says("a.csv");
    assert_ne!(ran.code, Some(0));
}
