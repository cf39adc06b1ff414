//! Finds text in a file that looks like a real credential.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Formats that their issuers made recognisable.
static ISSUED: LazyLock<Regex> = LazyLock::new(|| {
    let formats = [
        r"gh[pousr]_[A-Za-z0-9]{36,}",
        r"github_pat_\w{40,}",
        r"glpat-[\w-]{20,}",
        r"A[KS]IA[A-Z0-9]{16}\b",
        r"AIza[\w-]{35}",
        r"xox[abprs]-[\w-]{20,}",
        r"[sr]k_live_\w{20,}",
        r"npm_[A-Za-z0-9]{36,}",
        r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{20,}",
    ];
    let private_key = r"PRIVATE KEY-----(?:\s|\\n)+([A-Za-z0-9+/=]{40,}(?:(?:\s|\\n)+[A-Za-z0-9+/=]+)*)";
    Regex::new(&format!(r"(?-u)\b({})|{private_key}", formats.join("|"))).expect("a fixed pattern")
});

/// A password in a URL, or typed into a field that is called so.
static PLACED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)://[\w.%-]+:([!-~--[/@]]+)@|[Pp]assword["']?,?\s+value ?[:=] ["']?([!-~--["',}]]+)"#)
        .expect("a fixed pattern")
});

/// Words by which an author says that a value is made up.
const MADE_UP: [&str; 12] =
    ["example", "fake", "dummy", "stand-in", "standin", "wrong", "invalid", "expired", "not-a", "test", "xxxx", "0000"];

/// Where they are in `text`, comments included, in order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let groups = |pattern: &Regex| -> Vec<_> {
        pattern.captures_iter(text).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range())).collect()
    };
    let named = jaunt_redact::named_values(text)
        .into_iter()
        // An action's `session` is the name of a cookie jar.
        .filter(|(name, ..)| &text[name.clone()] != "session")
        .filter_map(|(_, value, _)| lone_word(text, value));
    let mut found = groups(&ISSUED);
    found.extend(named.chain(groups(&PLACED)).filter(|value| looks_random(&text[value.clone()])));
    found.retain(|value| {
        let start: String = text[value.clone()].chars().take(64).flat_map(char::to_lowercase).collect();
        !MADE_UP.iter().any(|word| start.contains(word))
    });
    found.sort_by_key(|value| (value.start, std::cmp::Reverse(value.end)));
    found.dedup_by(|later, earlier| later.start < earlier.end);
    found
}

/// The value without a scheme before it or a comment after it, unless it is a phrase.
fn lone_word(text: &str, value: Range<usize>) -> Option<Range<usize>> {
    let whole = &text[value.clone()];
    let rest = ["Bearer ", "Basic ", "token "].iter().find_map(|scheme| whole.strip_prefix(scheme)).unwrap_or(whole);
    let start = value.end - rest.len();
    let word = rest.split(" #").next()?.trim_end();
    (!word.contains(' ')).then_some(start..start + word.len())
}

/// Mixed as generated tokens and real passwords are, and no expression, alias, pattern, path or subject.
fn looks_random(word: &str) -> bool {
    let count = |class: fn(&u8) -> bool| word.bytes().filter(class).count();
    let digits = count(u8::is_ascii_digit);
    let lower = count(u8::is_ascii_lowercase);
    let upper = count(u8::is_ascii_uppercase);
    let is_subject = word.split_once('.').is_some_and(|(root, _)| root.bytes().all(|byte| byte.is_ascii_lowercase()));
    let is_syntax = word.starts_with(['$', '*', '&', '^', '/']) || word.contains(['{', '[', '(', '|']) || is_subject;
    let is_mixed = word.len() >= 10 && digits > 0 && lower > 0 && upper > 0;
    !is_syntax && (is_mixed || word.len() >= 20 && digits >= 6 && lower + upper >= 6)
}
