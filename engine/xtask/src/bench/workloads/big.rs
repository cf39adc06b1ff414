//! What reading and querying a large answer costs.

use std::io::{self, Write};

use anyhow::Result;

use super::workload::{K6_RUN, K6_THRESHOLDS, Workload};
use crate::bench::contender::{FLOOR, HURL, JAUNT, K6};
use crate::bench::fixture::{Fixture, WorkDir};
use crate::bench::nginx::Nginx;

pub const WORKLOAD: Workload = Workload {
    name: "big",
    about: "one 21 MB JSON body, 4 assertions",
    prepare,
    commands: &[
        (JAUNT, &["run", "big.yaml", "--results", "results"]),
        (HURL, &["--no-output", "big.hurl"]),
        (K6, K6_RUN),
        (FLOOR, &["floor.txt"]),
    ],
};

const ITEMS: usize = 100_000;
const LAST: usize = ITEMS - 1;

fn prepare(work_dir: &WorkDir) -> Result<Box<dyn Fixture>> {
    work_dir.stream("www/big.json", body)?;
    let nginx = Nginx::start(work_dir, "root www;", 1)?;
    let url = format!("{}/big.json", nginx.origin());
    work_dir.write("big.yaml", &jaunt(&url))?;
    work_dir.write("big.hurl", &hurl(&url))?;
    work_dir.write("k6.js", &k6(&url))?;
    work_dir.write("floor.txt", &format!("{url} 1\n"))?;
    Ok(Box::new(nginx))
}

fn body(file: &mut dyn Write) -> io::Result<()> {
    write!(file, r#"{{"items":["#)?;
    for id in 0..ITEMS {
        let price = id % 997;
        let active = id % 3 == 0;
        let owner = id % 1_000;
        let separator = if id == LAST { "]}" } else { "," };
        write!(
            file,
            r#"{{"id":{id},"name":"item {id}","price":{price}.25,"active":{active},"tags":["new","blue","small"],"#
        )?;
        write!(file, r#""owner":{{"name":"user {owner}","email":"user{owner}@example.com"}},"#)?;
        write!(file, r#""note":"Ships within two working days of the order date"}}{separator}"#)?;
    }
    Ok(())
}

fn jaunt(url: &str) -> String {
    format!(
        "\
name: big
steps:
  - get: {url}
    expect:
      status: 200
      headers.content-type: application/json
      $.items:
        length: {ITEMS}
      $.items[{LAST}].name: item {LAST}
"
    )
}

fn hurl(url: &str) -> String {
    format!(
        r#"GET {url}
HTTP 200
Content-Type: application/json
[Asserts]
jsonpath "$.items" count == {ITEMS}
jsonpath "$.items[{LAST}].name" == "item {LAST}"
"#
    )
}

fn k6(url: &str) -> String {
    format!(
        "\
import http from 'k6/http';
import {{ check }} from 'k6';

export const options = {{ {K6_THRESHOLDS} }};

export default function () {{
  const response = http.get('{url}');
  const {{ items }} = response.json();
  check(response, {{
    status: (r) => r.status === 200,
    type: (r) => r.headers['Content-Type'] === 'application/json',
    count: () => items.length === {ITEMS},
    last: () => items[{LAST}].name === 'item {LAST}',
  }});
}}
"
    )
}
