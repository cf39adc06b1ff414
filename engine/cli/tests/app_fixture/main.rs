//! The App Works flows against real parts: the fixture application on PostgreSQL and an SMTP server, and Kubernetes.

#[path = "../support/mod.rs"]
mod support;

mod build;
mod cluster;
mod deployment;
mod files;
mod kubernetes;
mod live;
mod services;

use support::Sandbox;

/// A project with the suite's own flows, but with none of its environments.
fn project(settings: &str) -> Sandbox {
    let project = Sandbox::new();
    project.copy("scenarios/app-works/flows", "flows");
    project.write("jaunt.toml", settings);
    project
}

#[track_caller]
fn first_failure(project: &Sandbox, result: &str) -> String {
    project.steps(result).into_iter().find(|(_, ok)| !ok).expect("a step failed").0
}
