//! `chain` in gRPC. nginx answers every call with one fixed frame that holds a new id, and reads no request.

use std::io::{self, Write};

use anyhow::Result;

use super::workload::{K6_RUN, K6_THRESHOLDS, Workload};
use crate::bench::contender::{JAUNT, K6};
use crate::bench::fixture::{Fixture, WorkDir};
use crate::bench::nginx::{Nginx, free_address};

pub const WORKLOAD: Workload = Workload {
    name: "grpc",
    about: "2,000 unary gRPC calls in one file, each with 4 assertions and a capture that the next one uses",
    prepare,
    commands: &[(JAUNT, &["run", "walk.yaml", "--results", "results"]), (K6, K6_RUN)],
};

const CALLS: usize = 2_000;

const PROTO: &str = r#"syntax = "proto3";
package bench;
service Items { rpc Get(Query) returns (Item); }
message Query { string id = 1; }
message Owner { string name = 1; }
message Item { string next = 2; int32 price = 3; Owner owner = 4; repeated string tags = 5; }
"#;

/// An `Item` in its frame: 59 bytes once nginx has put in the 32 of the id. All are ASCII, so they can stand in its
/// configuration as they are.
const ANSWER: &str = "\0\0\0\0\x3b\x12\x20${request_id}\x18\x28\x22\x05\x0a\x03ada\x2a\x03new\x2a\x04blue\x2a\x03big";

fn prepare(work_dir: &WorkDir) -> Result<Box<dyn Fixture>> {
    // A port of its own, since the status page is read over HTTP/1.
    let address = free_address()?;
    let answer = ANSWER.replace('\n', "\\n");
    let locations = format!(
        "listen {address} http2;
location = /bench.Items/Get {{
    default_type application/grpc;
    add_trailer grpc-status 0;
    return 200 '{answer}';
}}"
    );
    let nginx = Nginx::start(work_dir, &locations, CALLS)?;
    work_dir.write("items.proto", PROTO)?;
    work_dir.stream("walk.yaml", |file| jaunt(file, &address.to_string()))?;
    work_dir.write("k6.js", &k6(&address.to_string()))?;
    Ok(Box::new(nginx))
}

fn jaunt(file: &mut dyn Write, address: &str) -> io::Result<()> {
    writeln!(file, "name: walk\ndefaults:\n  grpc: {{url: 'http://{address}', proto: items.proto}}\nsteps:")?;
    (0..CALLS).map(|index| if index == 0 { "first" } else { "${{ next }}" }).try_for_each(|id| {
        writeln!(
            file,
            "  - grpc:
      method: bench.Items/Get
      message:
        id: {id}
    expect:
      status: OK
      $.price: 40
      $.owner.name: ada
      $.tags:
        length: 3
    capture:
      next: $.next"
        )
    })
}

fn k6(address: &str) -> String {
    format!(
        "\
import grpc from 'k6/net/grpc';
import {{ check }} from 'k6';

export const options = {{ vus: 1, iterations: 1, {K6_THRESHOLDS} }};

const client = new grpc.Client();
client.load([], 'items.proto');

export default function () {{
  client.connect('{address}', {{ plaintext: true }});
  let next = 'first';
  for (let i = 0; i < {CALLS}; i++) {{
    const response = client.invoke('bench.Items/Get', {{ id: next }});
    const item = response.message;
    check(response, {{
      status: (r) => r.status === grpc.StatusOK,
      price: () => item.price === 40,
      owner: () => item.owner.name === 'ada',
      tags: () => item.tags.length === 3,
    }});
    next = item.next;
  }}
  client.close();
}}
"
    )
}
