//! Hints for the keys that other tools have, and that their users therefore type first.

/// What jaunt has in place of `key`, whatever its letter case and its `_` or `-`. Each hint holds wherever it is typed.
pub fn hint_for_other_tools_key(key: &str) -> Option<String> {
    let hint = match key.to_lowercase().replace(['_', '-'], "").as_str() {
        "assert" | "asserts" | "assertion" | "assertions" | "checks" | "validate" => {
            "checks go under `expect`, beside a step's action, as in `expect: {status: 200}`"
        }
        "check" => "checks go under `expect`, beside a step's action; the action that ticks a checkbox is `tick`",
        "retry" | "retries" | "maxretries" => {
            "to repeat a step until it passes, put `poll: {tries: 3, every: 1s}` beside its action"
        }
        "reload" | "refresh" => "to load a page again, `open` its URL in a step of its own",
        "baseurl" | "baseuri" => {
            "give the address as the `url` of [services.NAME] in jaunt.toml, and write URLs as paths, such as `/books`"
        }
        "auth" | "authentication" | "authorization" => {
            "a request takes `bearer: TOKEN` or `basic: {user, password}`, beside its `url` or in its service, \
             under [services.NAME] in jaunt.toml"
        }
        _ => return None,
    };
    Some(hint.to_owned())
}
