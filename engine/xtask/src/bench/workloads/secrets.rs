//! What redaction costs: `chain` after learning 1,000 secrets, beside `chain` after reading them as plain values.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;

use super::chain::WALK;
use super::items::LOCATION;
use super::workload::Workload;
use crate::bench::contender::{BASELINE, JAUNT};
use crate::bench::fixture::{Fixture, WorkDir};
use crate::bench::nginx::Nginx;

pub const WORKLOAD: Workload = Workload {
    name: "secrets",
    about: "`chain` with 1,000 known secrets, beside `chain` with none",
    prepare,
    commands: &[
        (JAUNT, &["run", "secret.yaml", "--results", "results"]),
        (BASELINE, &["run", "plain.yaml", "--results", "results"]),
    ],
};

const SECRETS: usize = 1_000;

fn prepare(work_dir: &WorkDir) -> Result<Box<dyn Fixture>> {
    // Hexadecimal, like the ids in the walk's URLs, so that no look at the alphabet can rule a match out.
    let hash = |seed: (usize, u8)| BuildHasherDefault::<DefaultHasher>::default().hash_one(seed);
    let values = (0..SECRETS).map(|index| format!("{:016x}{:016x}", hash((index, 0)), hash((index, 1))));
    work_dir.write("www/values.json", &serde_json::to_string(&Vec::from_iter(values))?)?;
    let nginx = Nginx::start(work_dir, &format!("root www;{LOCATION}"), 1 + WALK.requests_each)?;
    let origin = nginx.origin();
    let last = SECRETS - 1;
    for (name, filter, leaks) in [("secret", " | secret", true), ("plain", "", false)] {
        work_dir.stream(&format!("{name}.yaml"), |file| {
            writeln!(
                file,
                "name: {name}
steps:
  - get: {origin}/values.json
    capture:
      values: json{filter}
  - expect:
      values[0]: {{leaks: {leaks}}}
      values[{last}]: {{leaks: {leaks}}}"
            )?;
            WALK.jaunt_steps(file, &origin)
        })?;
    }
    Ok(Box::new(nginx))
}
