//! What a step costs when nothing can overlap.

use super::items::Walks;
use super::workload::{K6_RUN, Workload};
use crate::bench::contender::{FLOOR, HURL, JAUNT, K6};

pub const WALK: Walks = Walks { count: 1, requests_each: 2_000, k6_users: 1 };

pub const WORKLOAD: Workload = Workload {
    name: "chain",
    about: "2,000 requests in one file, each with 4 assertions and a capture that the next one uses",
    prepare: |work_dir| WALK.prepare(work_dir),
    commands: &[
        (JAUNT, &["run", "jaunt/walk-000.yaml", "--results", "results"]),
        (HURL, &["--no-output", "hurl/walk-000.hurl"]),
        (K6, K6_RUN),
        (FLOOR, &["floor.txt"]),
    ],
};
