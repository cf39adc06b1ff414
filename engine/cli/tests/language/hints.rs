//! Hints for what users of other tools type first.

use crate::api::{play, play_with};

#[test]
fn another_tools_key_gets_its_hint_wherever_it_is_typed() {
    for (key, hint) in [
        ("check", "is `tick`"),
        ("assert", "checks go under `expect`"),
        ("retry", "`poll: {tries: 3, every: 1s}`"),
        ("retries", "`poll: {tries: 3, every: 1s}`"),
        ("baseUrl", "write URLs as"),
        ("base_url", "write URLs as"),
        ("auth", "`bearer: TOKEN`"),
        ("refresh", "to load a page again"),
    ] {
        let step = "steps: [{get: '${{ api }}'}]";
        for scenario in [
            format!("steps: [{{get: '${{{{ api }}}}', {key}: x}}]"),
            format!("steps: [{{get: {{url: '${{{{ api }}}}', {key}: x}}}}]"),
            format!("{key}: x\n{step}"),
            format!("defaults: {{{key}: x}}\n{step}"),
            format!("defaults: {{http: {{{key}: x}}}}\n{step}"),
        ] {
            play(&scenario).exits(2).says(hint);
        }
        for project in [format!("{key} = 'x'"), format!("[env.e]\n{key} = 'x'")] {
            play_with(&[("jaunt.toml", &project)], step, &[]).exits(2).says(hint);
        }
    }
}

#[test]
fn load_on_a_binary_file_points_to_read() {
    let sandbox = crate::support::Sandbox::new();
    sandbox.write("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    let ran = sandbox.run("name: s\nsteps: [{set: {logo: \"${{ load('logo.png') }}\"}}]", &[]);
    ran.exits(1).says("for a binary file, use the action `read`");
}
