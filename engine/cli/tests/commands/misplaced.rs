//! A scenario with a slip of structure is an error, and other tools' files beside it stay data.

use crate::support::Sandbox;

fn beside_a_scenario(name: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("all/good.yaml", "name: good\nsteps: [sleep: 1ms]").write(&format!("all/{name}"), text);
    sandbox
}

#[test]
fn a_slip_of_structure_never_hides_a_scenario() {
    let nested = "`steps` is not at the top level";
    for (name, text, message) in [
        ("a.yaml", "name: a\nvars:\n  x: 1\n  steps:\n    - fail: x", nested),
        ("a.yaml", "name: a\ndefaults:\n  http:\n    timeout: 1s\n    steps:\n      - get: /a", nested),
        ("a.yaml", "name: a\nmatrix:\n  - x: 1\n    steps:\n      - get: /a\n      - gett: /b", nested),
        ("a.yaml", "- name: a\n  steps:\n    - fail: x", "remove the `- `"),
        ("a.yaml", "- name: a\n- steps:\n    - fail: x", "remove the `- `"),
        ("a.yaml", "scenario:\n  name: a\n  steps:\n    - get: /a", nested),
        ("a.yaml", "name: all\ntests:\n  - name: a\n    steps:\n      - get: /a", nested),
        ("a.toml", "name = 'a'\n[vars]\nx = 1\nsteps = [{fail = 'x'}]", nested),
        ("a.toml", "name = 'a'\n[[scenario.steps]]\nfail = 'x'", nested),
        ("a.yaml", "- get: ${{ api }}/a\n- fail: x", "a list of steps"),
        ("a.yaml", "name: a\nget: ${{ api }}/a\nexpect: {status: 200}", "`get` stands outside `steps`"),
        ("a.yaml", "name: a\ntasks:\n  - get: http://localhost/a", "steps under `tasks`"),
        ("a.yaml", "name: a\ndescription: |\n  Words.\n  steps:\n    - fail: x", "part of this text"),
    ] {
        let sandbox = beside_a_scenario(name, text);
        for command in ["check", "run"] {
            sandbox.jaunt(&[command, "all"]).exits(2).says(message).says(name);
        }
    }
}

#[test]
fn other_files_with_steps_stay_data() {
    for text in [
        "name: CI\non: push\njobs: {test: {runs-on: x, steps: [{uses: a/b@v1, with: {c: d}}, {name: T, run: make}]}}",
        "name: Set up\ndescription: A\nruns: {using: composite, steps: [{run: make, shell: bash}]}",
        "jobs: [{job: build, steps: [{script: make}]}]",
        "apiVersion: tekton.dev/v1\nkind: Task\nspec: {steps: [{name: a, script: make}]}",
        "jobs: [{name: a, plan: [{in_parallel: {steps: [{get: repo}, {put: image}]}}]}]",
        "openapi: 3.0.3\npaths: {/a: {get: {}}}\ncomponents: {schemas: {A: {properties: {steps: {type: array}}}}}",
        "- name: Soup\n  steps: [Chop, Boil]",
        "- name: Walk\n  steps: 9000",
        "name: Tour\nwizard: {steps: [{title: Welcome, page: home}]}",
        "name: Soup\nvars: {steps: [{name: chop, minutes: 5}]}",
        "- {id: 1, page: home}\n- {id: 2, post: Hello}\n- {name: Ada, sleep: 8}",
        "- {name: empty, expect: {status: 400}}",
        "name: Shop\nopen: true\nstart: '09:00'",
    ] {
        beside_a_scenario("data.yaml", text).jaunt(&["run", "all"]).exits(0).never_says("data.yaml");
    }
}
