//! What a tool costs before it has done anything.

use super::items::Walks;
use super::workload::{K6_RUN, Workload};
use crate::bench::contender::{FLOOR, HURL, JAUNT, K6};

pub const WORKLOAD: Workload = Workload {
    name: "start",
    about: "one request",
    prepare: |work_dir| Walks { count: 1, requests_each: 1, k6_users: 1 }.prepare(work_dir),
    commands: &[
        (JAUNT, &["run", "jaunt/walk-000.yaml", "--results", "results"]),
        (HURL, &["--no-output", "hurl/walk-000.hurl"]),
        (K6, K6_RUN),
        (FLOOR, &["floor.txt"]),
    ],
};
