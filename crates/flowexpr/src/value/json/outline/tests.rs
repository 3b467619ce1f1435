//! The outline against the scanner, on random texts that put every kind of token across the edges of blocks and groups.

use fastrand::Rng;

use super::bits::{BLOCK, GROUP};
use super::*;
use crate::base::limits::Limits;
use crate::value::Data;
use crate::value::json::{Scanner, read_with};

const ROUNDS: usize = 10_000;

/// Each key as a text spells it, and as a program does.
const KEYS: [(&str, &str); 10] = [
    ("a", "a"),
    ("A", "A"),
    (r"\u0061", "a"),
    ("ab", "ab"),
    (r"a\u0062", "ab"),
    ("", ""),
    (r#"\""#, "\""),
    ("é", "é"),
    ("}", "}"),
    ("a_key_of_more_than_16_bytes", "a_key_of_more_than_16_bytes"),
];
const WORDS: &str =
    "true false null 0 -0 7 10 -305 0.5 -0.01 100.001 1e5 -2.5E-3 0e+0 9223372036854775808";
const CHARACTERS: &str = r#"a é 😀 { } [ ] : , 0 . - \" \\ \\\\ \/ \n \u00e9 \ud83d\ude00"#;
const DAMAGE: &str =
    "\" \\ \\u \\ud83d , : { } [ ] \n \0 \u{c} \u{7f} e e999 + - . 0 1 null \"a\" \"a\": ,1 [] é";

fn one_of(rng: &mut Rng, choices: &'static str) -> &'static str {
    let choices: Vec<_> = choices.split(' ').collect();
    choices[rng.usize(..choices.len())]
}

fn space(rng: &mut Rng) -> String {
    match rng.u8(..100) {
        0 => " ".repeat(rng.usize(..GROUP + 2 * BLOCK)),
        1..20 => one_of(rng, "\n \t \r\n").to_owned() + &" ".repeat(rng.usize(..3)),
        _ => String::new(),
    }
}

fn value(rng: &mut Rng, levels: usize) -> String {
    let value = match rng.u8(..if levels == 0 { 40 } else { 80 }) {
        0 => format!("\"{}\"", one_of(rng, CHARACTERS).repeat(rng.usize(..GROUP))),
        1..20 => format!(
            "\"{}\"",
            (0..rng.u8(..6))
                .map(|_| one_of(rng, CHARACTERS))
                .collect::<String>()
        ),
        20..40 => one_of(rng, WORDS).to_owned(),
        _ => container(rng, levels),
    };
    space(rng) + &value + &space(rng)
}

fn container(rng: &mut Rng, levels: usize) -> String {
    let is_object = rng.u8(..3) > 0;
    let entry = |rng: &mut Rng| {
        let (key, value) = (KEYS[rng.usize(..KEYS.len())].0, value(rng, levels - 1));
        if is_object {
            format!("{}\"{key}\"{}:{value}", space(rng), space(rng))
        } else {
            value
        }
    };
    let entries: Vec<_> = (0..rng.u8(..6)).map(|_| entry(rng)).collect();
    let inside = entries.join(",") + &space(rng);
    if is_object {
        format!("{{{inside}}}")
    } else {
        format!("[{inside}]")
    }
}

fn projection(rng: &mut Rng, levels: usize) -> Projection {
    if levels == 0 || rng.u8(..6) == 0 {
        return Projection::WHOLE;
    }
    let key = |rng: &mut Rng| (KEYS[rng.usize(..KEYS.len())].1, projection(rng, levels - 1));
    Projection {
        keys: (0..rng.u8(..4)).map(|_| key(rng)).collect(),
        items: rng.bool().then(|| Box::new(projection(rng, levels - 1))),
        any_key: rng.u8(..6) == 0,
        ..Projection::default()
    }
}

/// Reads by `outline`. Without AVX-512 the library does the same arithmetic slowly, so any machine can test it.
fn outlined(
    outline: &mut Outline,
    text: &str,
    projection: &Projection,
    depth: usize,
) -> Option<Data> {
    let level = Level::new();
    match level.as_avx512() {
        Some(simd) => outline.fill(simd, text.as_bytes(), depth)?,
        None => outline.fill(level.as_sse2().unwrap(), text.as_bytes(), depth)?,
    }
    let (arena, mut value) = (Bump::new(), Value::Null);
    let parser = JsonParser::new(text, &arena, &*outline);
    assert!(
        parser.value(0, projection, depth, &mut value).is_ok(),
        "{text}"
    );
    Some(Data::copy_of(&value).unwrap())
}

fn scanned(text: &str, projection: &Projection, depth: usize) -> Option<Data> {
    let (arena, limits) = (
        Bump::new(),
        Limits {
            depth,
            ..Limits::DEFAULT
        },
    );
    let value = read_with(&JsonParser::new(text, &arena, Scanner), projection, &limits).ok()?;
    Some(Data::copy_of(&value).unwrap())
}

#[test]
fn it_accepts_and_reads_what_the_scanner_does() {
    let (mut rng, mut outline, mut accepted) = (Rng::with_seed(1), Outline::default(), 0);
    for _ in 0..ROUNDS {
        let levels = rng.usize(1..5);
        let mut text = container(&mut rng, levels);
        for _ in 0..rng.u8(..3) {
            let start = text.ceil_char_boundary(rng.usize(1..=text.len()));
            let end = text.ceil_char_boundary(start + rng.usize(..3));
            text.replace_range(
                start..end,
                if rng.u8(..5) == 0 {
                    ""
                } else {
                    one_of(&mut rng, DAMAGE)
                },
            );
        }
        // An edge of a group falls at any place of the text, or just after it.
        text.insert_str(0, &" ".repeat(2 * GROUP - rng.usize(..=text.len()) % GROUP));
        let (mut projection, depth) = (projection(&mut rng, 4), rng.usize(2..12));
        if rng.u8(..4) == 0 {
            projection = projection.loosened();
        }
        match (
            outlined(&mut outline, &text, &projection, depth),
            scanned(&text, &projection, depth),
        ) {
            (Some(ours), Some(theirs)) if ours.is_identical_to(&theirs) => accepted += 1,
            (None, None) => {}
            (ours, theirs) => panic!("{ours:?} is not {theirs:?} on {text}"),
        }
    }
    assert!(
        (ROUNDS / 4..ROUNDS * 3 / 4).contains(&accepted),
        "{accepted}"
    );
}

#[test]
fn it_leaves_long_numbers_and_deep_nests_to_the_scanner() {
    let accepts = |inside: String| {
        let text = format!("[{inside}]{:GROUP$}", "");
        outlined(&mut Outline::default(), &text, Projection::nothing(), 100).is_some()
    };
    assert!(accepts("9".repeat(63)) && !accepts("9".repeat(309)));
    let nest = |levels| "[".repeat(levels) + &"]".repeat(levels);
    assert!(accepts(nest(61)) && !accepts(nest(62)));
}

#[test]
fn a_text_that_is_mostly_wanted_starts_a_pause() {
    let text = format!(r#"{{"short": 1, "long": "{:1000}"}}"#, "");
    let outlines = |key| {
        let projection = Projection {
            keys: [(key, Projection::WHOLE)].into_iter().collect(),
            ..Projection::default()
        };
        (0..=PAUSE)
            .filter_map(|_| read(&text, &projection, 9, &Bump::new(), &mut Value::Null))
            .count()
    };
    let expected = match Level::new().as_avx512() {
        Some(_) => [usize::from(PAUSE) + 1, 1],
        None => [0, 0],
    };
    assert_eq!(["short", "long"].map(outlines), expected);
}
