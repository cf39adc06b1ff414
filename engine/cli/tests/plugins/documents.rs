//! CSV, XML and HTML are read whole, in the encoding that they declare, or refused with the cause.

use serde_json::{Value, json};

use crate::support::{Reply, Sandbox, Server};

/// What `body | filter` gives for a file of this text, or why it fails.
fn read(filter: &str, text: &str) -> Result<Value, String> {
    let sandbox = Sandbox::new();
    let steps = json!([
        {"read": "in", "capture": {"it": format!("body | {filter}")}},
        {"write": {"path": "out.json", "json": "${{ it }}"}},
    ]);
    let ran = sandbox.write("in", text).run(&json!({"name": "s", "steps": steps}).to_string(), &[]);
    if ran.code == Some(0) { Ok(sandbox.json("out.json")) } else { Err(ran.exits(1).output()) }
}

#[track_caller]
fn refused(filter: &str, text: &str, words: &str) {
    let output = read(filter, text).unwrap_err();
    assert!(output.contains(words), "expected {words:?} in {output}");
}

#[test]
fn a_stray_quote_never_joins_rows() {
    refused("csv", "id,name\n1,\"Best\n2,Bo\n", "line 2: the quote that opens a cell is never closed");
    refused("csv", "id\tname\r\n1\tAl\r\n2\t\"Best\r\n3\tBo", "line 3: the quote that opens a cell is never closed");
    refused("csv", "id,name\n1,\"Best\n2,\"Bo\"\n", "closed in the middle of a cell, on line 3");
    refused("csv", "id,name\n1,\"Best\" tea\n", "closed in the middle of a cell, on line 2");
    let rows = json!([{"id": "1", "name": "5\" nail"}, {"id": "2", "name": "a \"b\",\nc"}, {"id": "3", "name": ""}]);
    assert_eq!(read("csv", "id,name\n1,5\" nail\n2,\"a \"\"b\"\",\nc\"\n3,\"\""), Ok(rows));
}

#[test]
fn spaces_after_the_delimiters_are_dropped_only_when_the_header_has_them() {
    let rows = json!([{"id": "1", "name": "Tea"}, {"id": "2", "name": "Jam, red"}]);
    assert_eq!(read("csv", "id, name\n1, Tea\n2, \"Jam, red\"\n"), Ok(rows));
    assert_eq!(read("csv", "id,name\n1, Tea\n"), Ok(json!([{"id": "1", "name": " Tea"}])));
}

#[test]
fn a_title_as_wide_as_the_header_is_not_taken_for_it() {
    let rows = json!([{"name": "Tea", "stock": "5"}, {"name": "Jam", "stock": "0"}]);
    for title in ["Stock report,2031-02-03", "Stock, all shops", "Inventory,March", "# Source: till,4", "Shop:,North"] {
        let text = format!("{title}\nname,stock\nTea,5\nJam,0\n");
        refused("csv", &text, "line 1 looks like a title, and line 2 like the header");
        assert_eq!(read("csv(header=2)", &text), Ok(rows.clone()));
    }
    refused("csv", "Customers, March 2031\n\nName,City\nAda,London\n", "csv(header=3)");
    refused("csv", "Stock\nname\tcity\nAda\tRome\nBo\tOslo\nEnd\n", "looks like a title");
    refused("csv(header=9)", "a,b\n", "there is no line 9");
}

#[test]
fn a_header_above_odd_rows_is_still_the_header() {
    for text in [
        "id,name\nabc,Bad\n1,Al\n2,Bo\n",
        "Name,Unit price\nTea,n/a\nJam,1\nOil,2\n",
        "Country,2030,2031\nChad,1,2\nPeru,3,4\nFiji,5,6\n",
        "First name, Last name\nAnn,Lee\nBo,Ray\nCy,Fox\n",
        "Staff name,2031-01-01,2031-01-02\nAnn,early,late\nBo,late,early\nCy,off,late\n",
    ] {
        assert_eq!(read("csv | length", text), Ok(json!(3)), "{text}");
    }
    assert_eq!(read("csv(header=1) | length", "First name,Age\nBo,old\nAl,3\n"), Ok(json!(2)));
}

#[test]
fn xml_names_that_differ_by_namespace_stay_apart() {
    for (text, wanted) in [
        (r#"<a xmlns:r="urn:r" id="1" r:id="2" r:to="3"/>"#, json!({"@id": "1", "@r:id": "2", "@to": "3"})),
        (r#"<a xml:lang="en" lang="de"/>"#, json!({"@xml:lang": "en", "@lang": "de"})),
        (
            r#"<a xmlns:n="urn:n"><n:link>1</n:link><link>2</link><link>3</link><n:id>4</n:id></a>"#,
            json!({"n:link": "1", "link": ["2", "3"], "id": "4"}),
        ),
        (r#"<a xmlns="urn:a"><b xmlns="urn:b">1</b><b>2</b></a>"#, json!({"{urn:b}b": "1", "b": "2"})),
        (r#"<a><n:b xmlns:n="urn:1">1</n:b><n:b xmlns:n="urn:2">2</n:b></a>"#, json!({"n:b": "1", "{urn:2}b": "2"})),
    ] {
        assert_eq!(read("xml | .a", text), Ok(wanted), "{text}");
    }
}

#[test]
fn xml_keeps_its_text() {
    assert_eq!(read("xml | .a['#full_text']", "<a>Not <b>yet</b> paid</a>"), Ok(json!("Not yet paid")));
    assert_eq!(read("xml | .a.b", r#"<a xml:space="preserve"><b> x </b></a>"#), Ok(json!(" x ")));
    let markup = "<br>".repeat(500);
    assert_eq!(read("xml | .a", &format!("<a><![CDATA[{markup}]]></a>")), Ok(json!(markup)));
    refused("xml", &r#"<a b="/>">"#.repeat(100_000), "limits.nesting");
}

#[test]
fn html_pieces_keep_their_elements() {
    for (text, css, wanted) in [
        ("<tr><td>a<td>b</tr><tr><td>c</td></tr>", "tr + tr > td", json!(["c"])),
        ("<td>a</td><th>b</th>", "td, th, tr, table, template", json!(["a", "b"])),
        ("<thead><tr><th>a</thead><tbody><tr><td>b</tbody>", "thead + tbody td", json!(["b"])),
        ("<p>a</p><tr><td>b</td></tr><form><b>c</b></form>", "p, tr, form b", json!(["a", "b", "c"])),
        ("<tr><td><table><tr><td>a</td></tr></table></td><td>b</td></tr>", "body > tr > td", json!(["a", "b"])),
        ("<option>a<option selected>b", "option[selected]", json!(["b"])),
        ("<x-stream><template><tr><td>a</td></tr></template></x-stream>", "x-stream template > tr", json!(["a"])),
        ("<script>'<tr>'</script><table><tr><td>a</table>", "body > table td", json!(["a"])),
    ] {
        assert_eq!(read(&format!("html('{css}') | $[*].text"), text), Ok(wanted), "{text}");
    }
    let both = read("html('use') | [0].attributes", "<svg><use href=a xlink:href=b /></svg>");
    assert_eq!(both, Ok(json!({"href": "a", "xlink:href": "b"})));
}

const XML: &[u8] = b"<?xml version='1.0' encoding='ISO-8859-1'?><p>Z\xfcrich</p>";
const HTML: &[u8] = b"<!-- <meta charset=koi8-r> --><meta charset=windows-1252><p>Z\xfcrich</p>";

#[test]
fn an_answer_is_read_in_the_encoding_that_it_declares_unless_its_header_names_one() {
    let answers: [(&str, &[u8]); 6] = [
        ("application/atom+xml", XML),
        ("text/html", HTML),
        ("TEXT/HTML", b"<meta http-equiv=Content-Type content='text/html; charset=latin1'><p>Z\xfcrich"),
        ("text/xml", "<?xml version='1.0' encoding='utf-16'?><p>Zürich</p>".as_bytes()),
        ("text/html; charset=utf-8", "<meta charset=latin1><p>Zürich".as_bytes()),
        ("text/plain", "<meta charset=latin1><p>Zürich".as_bytes()),
    ];
    let server = Server::start(move |request| {
        let (content_type, body) = answers[request.path()[1..].parse::<usize>().unwrap()];
        Reply::new(200, body).header("content-type", content_type)
    });
    let scenario = "name: s\nsteps:\n  - for_each: ${{ range(6) }}\n    get: ${{ api }}/${{ item }}\n    expect: {body: {contains: Zürich}}";
    Sandbox::new().run(scenario, &["--var", &server.var()]).exits(0);
}

#[test]
fn a_file_is_read_in_the_encoding_that_it_declares() {
    let sandbox = Sandbox::new();
    sandbox.write("a.xml", XML).write("a.html", HTML).write("bad.xml", b"<?xml version='1.0' encoding='EUC-JP'?>\xff");
    let scenario = "name: s
steps:
  - for_each: [a.xml, a.html]
    steps:
      - set: {text: '${{ load(item) }}'}
        expect: {text: {contains: Zürich}}
      - read: ${{ item }}
        expect: {body: {contains: Zürich}}
";
    sandbox.run(scenario, &[]).exits(0);
    sandbox.run("name: s\nsteps: [set: {a: \"${{ load('bad.xml') }}\"}]", &[]).exits(1).says("not valid EUC-JP");
}

#[test]
fn a_file_that_was_loaded_is_read_afresh_after_it_changes() {
    // Each version has one size. The pause lets it be kept, and `touch` gives the next one its date.
    let scenario = r#"name: s
steps:
  - for_each: [a, b, c, d]
    as: letter
    steps:
      - write: {path: big.txt, text: "${{ letter }}${{ range(2000) | join }}"}
      - exec: [touch, -t, "203102030405", big.txt]
      - repeat: 3
        steps:
          - set: {text: "${{ load('big.txt') }}"}
            expect: {text: {starts_with: "${{ letter }}"}}
          - sleep: 30ms
"#;
    Sandbox::new().run(scenario, &[]).exits(0);
}
