//! What many small files cost when they may run side by side.

use super::items::Walks;
use super::workload::{K6_RUN, Workload};
use crate::bench::contender::{HURL, JAUNT, K6};

pub const WORKLOAD: Workload = Workload {
    name: "suite",
    about: "500 files of 10 chained requests, in parallel",
    prepare: |work_dir| Walks { count: 500, requests_each: 10, k6_users: 32 }.prepare(work_dir),
    commands: &[(JAUNT, &["run", "jaunt", "--results", "results"]), (HURL, &["--test", "hurl"]), (K6, K6_RUN)],
};
