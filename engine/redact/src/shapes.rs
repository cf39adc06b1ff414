//! Values whose shape says that they are secrets, or that they are not.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

/// A guess shorter than this would be found in other text by chance.
pub(crate) const SHORTEST_GUESS: usize = 8;

/// How far into a URL its password is looked for.
const LONGEST_USER_INFO: usize = 2_048;

/// Letters past this many are more likely generated than a word.
const LONGEST_WORD: usize = 16;

/// Where `text` holds a signed or encrypted JSON Web Token.
pub fn json_web_tokens(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    // `{"` and a letter, in base64.
    static START: LazyLock<Finder> = LazyLock::new(|| Finder::new("eyJ"));
    let mut done = 0;
    std::iter::from_fn(move || {
        loop {
            let start = done + START.find(&text[done..])?;
            let in_token = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.');
            done = start + text[start..].iter().take_while(in_token).count();
            // A full stop after it ends the sentence.
            let end = done - text[start..done].iter().rev().take_while(|byte| **byte == b'.').count();
            let parts: Vec<_> = text[start..end].split(|byte| *byte == b'.').collect();
            if matches!(parts[..], [header, _, ref rest @ ..] if header.len() >= 12 && rest.iter().any(|part| part.len() >= 8))
            {
                return Some(start..end);
            }
        }
    })
}

/// Where `text` holds the password of a URL, as in `postgres://user:password@host`.
pub fn url_passwords(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    static PLAIN: LazyLock<Finder> = LazyLock::new(|| Finder::new("://"));
    static IN_JSON: LazyLock<Finder> = LazyLock::new(|| Finder::new(r":\/\/"));
    let text = if memchr::memchr(b'@', text).is_some() { text } else { &[] };
    let starts = [&PLAIN, &IN_JSON]
        .into_iter()
        .flat_map(move |finder| finder.find_iter(text).map(move |at| at + finder.needle().len()));
    starts.filter_map(move |start| {
        let password = password_in(&text[start..text.len().min(start + LONGEST_USER_INFO)])?;
        Some(start + password.start..start + password.end)
    })
}

/// The password in what follows a URL's `://`.
fn password_in(url: &[u8]) -> Option<Range<usize>> {
    let ends_url = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'"' | b'<' | b'>' | b'`');
    let ends_host = |byte: &u8| matches!(byte, b'/' | b'?' | b'#');
    let colon = url.iter().position(|byte| matches!(byte, b':' | b'[' | b',') || ends_url(byte) || ends_host(byte))?;
    let rest = url[colon..].strip_prefix(b":")?;
    let rest = &rest[..rest.iter().position(ends_url).unwrap_or(rest.len())];
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if digits > 0 && rest.get(digits).is_none_or(|next| ends_host(next) || matches!(next, b'\\' | b',' | b'\'')) {
        // It is a port.
        return None;
    }
    // People leave `/`, `#` and `@` in a password unescaped, so it ends at the last `@` before the host's end.
    let first = memchr::memchr(b'@', rest)?;
    let host = rest[first..].iter().position(|byte| ends_host(byte) || matches!(byte, b',' | b'\''));
    let length = memchr::memrchr(b'@', &rest[..host.map_or(rest.len(), |host| first + host)])?;
    (length > 0).then_some(colon + 1..colon + 1 + length)
}

/// Whether it reads as one word, such as `postgres` or `Afternoon`, which other text may hold by chance.
pub fn is_plain_word(value: &str) -> bool {
    let is_one_case = value.chars().skip(1).all(|c| !c.is_uppercase()) || value.chars().all(|c| !c.is_lowercase());
    let is_vowel = |c: char| !c.is_ascii() || "aeiouy".contains(c.to_ascii_lowercase());
    value.chars().all(char::is_alphabetic)
        && value.chars().count() <= LONGEST_WORD
        && is_one_case
        && value.split(is_vowel).all(|consonants| consonants.len() <= 5)
}

/// Whether it reads as a title or a date, such as `Day 2: late afternoon`.
pub fn is_plain_phrase(value: &str) -> bool {
    let is_number = |word: &str| word.len() <= 4 && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_time = value.len() <= 35 && value.get(..10).is_some_and(|day| day.split('-').map(str::len).eq([4, 2, 2]));
    is_time || value.split(|c: char| !c.is_alphanumeric()).all(|word| is_plain_word(word) || is_number(word))
}

/// Where `text` holds something that could be a token or a code.
pub fn token_like(text: &str) -> impl Iterator<Item = Range<usize>> {
    const SHORTEST: usize = 6;
    let is_duration =
        |word: &str| word.ends_with(['s', 'm']) && word.chars().all(|c| c.is_ascii_digit() || ".hms".contains(c));
    let mut next = 0;
    text.split([' ', '\n', '"', '`', ',', ':', ';', '/']).filter_map(move |word| {
        let range = next..next + word.len();
        next = range.end + 1;
        let is_ordinary = word.len() < SHORTEST || word.starts_with("$.") || is_duration(word) || is_plain_phrase(word);
        (!is_ordinary).then_some(range)
    })
}

/// Whether a guess is particular enough to be hidden wherever it shows, and not only beside its name.
pub(crate) fn is_distinctive(value: &str) -> bool {
    value.chars().nth(SHORTEST_GUESS - 1).is_some() && !is_plain_word(value.trim())
}

/// Whether the digits in `range` are not a part of a longer word or number, such as a decimal.
pub(crate) fn stands_alone(text: &[u8], range: &Range<usize>) -> bool {
    let goes_on = |next: Option<&u8>, after_next: Option<&u8>| match next {
        Some(b'.') => after_next.is_some_and(u8::is_ascii_digit),
        other => other.is_some_and(u8::is_ascii_alphanumeric),
    };
    let mut before = text[..range.start].iter().rev();
    let mut after = text[range.end..].iter();
    !goes_on(before.next(), before.next()) && !goes_on(after.next(), after.next())
}

#[cfg(test)]
mod tests {
    use super::url_passwords;

    #[test]
    fn a_password_is_told_from_a_port_and_a_path() {
        for (text, password) in [
            ("postgres://u:pw@db/x?a=b@c", Some("pw")),
            ("redis://:pw@cache:6379", Some("pw")),
            ("amqp://u:a/b#c@mq", Some("a/b#c")),
            ("https://u:p@ss@host/@me", Some("p@ss")),
            (r#"{"dsn":"mysql:\/\/u:1234@db"}"#, Some("1234")),
            ("http://host:8080/@me", None),
            ("http://[::1]:80/a@b", None),
            ("ssh://git@host:repo", None),
            ("http://host:80 or ada@example.com", None),
        ] {
            assert_eq!(url_passwords(text.as_bytes()).next().map(|range| &text[range]), password, "{text}");
        }
    }
}
