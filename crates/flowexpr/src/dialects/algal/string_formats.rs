//! Defines the formats that a schema can ask of a string. All of them are ASCII, so a byte is a character.

/// One value of the keyword `format`.
#[derive(Debug)]
pub(super) struct Format {
    pub name: &'static str,
    pub matches: fn(&str) -> bool,
}

static FORMATS: [Format; 4] = [
    Format {
        name: "digest",
        matches: is_digest,
    },
    Format {
        name: "name",
        matches: is_name,
    },
    Format {
        name: "slug",
        matches: is_slug,
    },
    Format {
        name: "uri",
        matches: is_uri,
    },
];

pub(super) fn named(name: &str) -> Option<&'static Format> {
    FORMATS.iter().find(|format| format.name == name)
}

fn is_digest(text: &str) -> bool {
    let is_hex = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    text.strip_prefix("sha256:")
        .is_some_and(|hex| hex.len() == 64 && hex.bytes().all(is_hex))
}

fn is_name(text: &str) -> bool {
    text.len() <= 64
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && text
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn is_slug(text: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    text.len() <= 128 && text.split('-').all(is_word)
}

fn is_uri(text: &str) -> bool {
    let has_only = |part: &str, marks: &[u8]| {
        part.bytes()
            .all(|it| it.is_ascii_alphanumeric() || marks.contains(&it))
    };
    let Some((scheme, rest)) = text.split_once(':') else {
        return false;
    };
    text.len() <= 2_048
        && scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && has_only(scheme, b"+.-")
        && !rest.is_empty()
        && has_only(rest, b"-._~:/?#[]@!$&'()*+,;=%")
}
