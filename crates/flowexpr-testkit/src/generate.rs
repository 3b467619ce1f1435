//! Random programs that are mostly well typed, and random data for them.

use fastrand::Rng;
use serde_json::{Value, json};

/// A context-free grammar, which lists each symbol with its rules, such as `('N', &["1", "‹N› + ‹N›"])`.
/// A symbol between `‹` and `›` is replaced by one of its rules. The first rule must end the recursion.
pub type Grammar = &'static [(char, &'static [&'static str])];

/// A source of choices, which is a seeded random generator or a fuzzer's input.
pub trait Chooser {
    /// Chooses a number that is less than `count`.
    fn below(&mut self, count: usize) -> usize;
}

impl Chooser for Rng {
    fn below(&mut self, count: usize) -> usize {
        self.usize(..count)
    }
}

/// Generates a text from `symbol`. Below `depth` levels, it takes the first rule of each symbol.
pub fn expand(grammar: Grammar, symbol: char, depth: usize, chooser: &mut impl Chooser) -> String {
    let rules = grammar.iter().find(|(name, _)| *name == symbol).unwrap().1;
    let mut pieces = rules[if depth == 0 {
        0
    } else {
        chooser.below(rules.len())
    }]
    .split(['‹', '›']);
    let mut text = pieces.next().unwrap().to_owned();
    while let (Some(symbol), Some(after)) = (pieces.next(), pieces.next()) {
        let symbol = symbol.chars().next().unwrap();
        // Lower-case symbols are leaves, which always have their full choice.
        text += &expand(
            grammar,
            symbol,
            if symbol.is_lowercase() {
                1
            } else {
                depth.saturating_sub(1)
            },
            chooser,
        );
        text += after;
    }
    text
}

/// Rewrites a source of `flow-core` with the extensions of `flow`, at random, so that it means the same. The source must
/// have no space and no backslash inside a string.
pub fn with_extensions(source: &str, chooser: &mut impl Chooser) -> String {
    const SPACES: [&str; 6] = [" ", " ", "\n", "\r\n\t", "/**/", " /* it's }} */ "];
    let (mut text, mut is_in_string, mut calls) = (String::new(), false, Vec::new());
    for (at, next) in source.char_indices() {
        let previous = source[..at].chars().next_back().unwrap_or(' ');
        is_in_string ^= next == '\'';
        match next {
            '\'' if is_in_string && chooser.below(3) == 0 => text.push('r'),
            _ if is_in_string => {}
            ' ' => {
                text += SPACES[chooser.below(SPACES.len())];
                continue;
            }
            // A comma may end a list, a map or arguments, but not an index or a group.
            '(' => calls.push(previous.is_alphanumeric()),
            '[' => calls.push(" ([{".contains(previous)),
            '{' => calls.push(true),
            ')' | ']' | '}'
                if calls.pop() == Some(true)
                    && !"([{".contains(previous)
                    && chooser.below(3) == 0 =>
            {
                text.push(',');
            }
            _ => {}
        }
        text.push(next);
    }
    text
}

/// Returns `usual`, or now and then an edge case of any type.
fn scalar(rng: &mut Rng, usual: Value) -> Value {
    let odd = [
        json!(null),
        json!(true),
        json!("7"),
        json!(""),
        json!(0),
        json!(-0.0),
        json!(9_007_199_254_740_993_i64),
        json!(9_007_199_254_740_992.0),
        json!(i64::MAX),
        json!(1e308),
        json!([1]),
        json!({"a": 1}),
        json!("x".repeat(300)),
        json!("2027-01-01T00:00:00Z"),
    ];
    if rng.usize(..25) == 0 {
        odd[rng.usize(..odd.len())].clone()
    } else {
        usual
    }
}

/// Makes a map with the numbers `n` and `x`, the string `s` and the bool `b`, in any order.
/// Now and then one of them is an edge case or absent.
fn record(rng: &mut Rng) -> Value {
    let text = ["a", "b", "é😀"][rng.usize(..3)];
    let usual = [
        ("n", json!(rng.i64(-2..6))),
        ("x", json!(rng.i64(-8..8) as f64 / 4.0)),
        ("s", json!(text)),
        ("b", json!(rng.bool())),
    ];
    let mut entries: Vec<_> = usual
        .into_iter()
        .map(|(key, value)| (key, scalar(rng, value)))
        .collect();
    rng.shuffle(&mut entries);
    entries.truncate(if rng.usize(..30) == 0 { 3 } else { 4 });
    entries.into_iter().collect()
}

/// Makes a context whose roots `input`, `ctx` and `inputs` are the same record, with a record `r` and the lists `rows` and `ns`.
pub fn context(rng: &mut Rng) -> Value {
    let mut input = record(rng);
    let many = if rng.usize(..8) == 0 { 70 } else { 4 };
    input["r"] = record(rng);
    // A short list and a long one take different shortcuts. Repeating a few rows keeps a long one from always failing.
    let rows: Vec<_> = (0..rng.usize(..4)).map(|_| record(rng)).collect();
    let count = rows.len() * if rng.usize(..3) == 0 { 18 } else { 1 };
    input["rows"] = rows.into_iter().cycle().take(count).collect();
    input["ns"] = (0..rng.usize(..many))
        .map(|_| json!(rng.i64(-3..9)))
        .collect();
    json!({"input": input, "ctx": input, "inputs": input})
}
