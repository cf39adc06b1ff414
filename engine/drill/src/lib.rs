//! Runs each drill's scenario with and without its fault, and judges whether the scenario noticed.

mod running;
mod verdict;

pub use running::{DrillSummary, run_drills};
