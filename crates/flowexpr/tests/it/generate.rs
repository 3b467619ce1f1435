//! Random programs that are mostly well typed, and random data for them.

use fastrand::Rng;
use serde_json::{Value, json};

/// Rules such as `("N", "N + N")`. A capital between `‹` and `›` is replaced by one of its rules; the first ends the recursion.
pub type Grammar = &'static [(char, &'static [&'static str])];

pub fn expand(grammar: Grammar, symbol: char, depth: usize, rng: &mut Rng) -> String {
    let rules = grammar.iter().find(|(name, _)| *name == symbol).unwrap().1;
    let mut pieces = rules[if depth == 0 { 0 } else { rng.usize(..rules.len()) }].split(['‹', '›']);
    let mut text = pieces.next().unwrap().to_owned();
    while let (Some(symbol), Some(after)) = (pieces.next(), pieces.next()) {
        let symbol = symbol.chars().next().unwrap();
        // Lower-case symbols are leaves, which always have their full choice.
        text += &expand(grammar, symbol, if symbol.is_lowercase() { 1 } else { depth.saturating_sub(1) }, rng);
        text += after;
    }
    text
}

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
    if rng.usize(..25) == 0 { odd[rng.usize(..odd.len())].clone() } else { usual }
}

/// A map with the numbers `n` and `x`, the string `s` and the bool `b`, in any order. Now and then one is odd or absent.
fn record(rng: &mut Rng) -> Value {
    let text = ["a", "b", "é😀"][rng.usize(..3)];
    let usual = [
        ("n", json!(rng.i64(-2..6))),
        ("x", json!(rng.i64(-8..8) as f64 / 4.0)),
        ("s", json!(text)),
        ("b", json!(rng.bool())),
    ];
    let mut entries: Vec<_> = usual.into_iter().map(|(key, value)| (key, scalar(rng, value))).collect();
    rng.shuffle(&mut entries);
    entries.truncate(if rng.usize(..30) == 0 { 3 } else { 4 });
    entries.into_iter().collect()
}

/// The roots `input` and `ctx`, which are the same record with a record `r` and the lists `rows` and `ns`.
pub fn context(rng: &mut Rng) -> Value {
    let mut input = record(rng);
    let many = if rng.usize(..8) == 0 { 70 } else { 4 };
    input["r"] = record(rng);
    input["rows"] = (0..rng.usize(..4)).map(|_| record(rng)).collect();
    input["ns"] = (0..rng.usize(..many)).map(|_| json!(rng.i64(-3..9))).collect();
    json!({"input": input, "ctx": input})
}

pub const FLOW: Grammar = &[
    ('E', &["‹N›", "‹B›", "‹B›", "‹B›", "‹S›", "‹L›", "‹R›", "{a: ‹N›, b: [‹S›, ‹B›]}", "input.r"]),
    (
        'n',
        &["input.n", "input.x", "input.r.n", "input['r'].x", "input.ns[-1]", "0", "2", "0.5", "-1", "9007199254740992"],
    ),
    ('s', &["input.s", "input.r.s", "'a'", "'é😀'"]),
    ('o', &["<", "<=", ">", ">=", "==", "!="]),
    ('a', &["+", "-", "*", "/", "%"]),
    ('t', &["it.b", "it.n ‹o› ‹n›", "it.s == ‹s›", "not it.b or it.x > it.n", "it.x != null", "it.s | length > 1"]),
    (
        'N',
        &[
            "‹n›",
            "‹n›",
            "‹n› ‹a› ‹N›",
            "(‹N›) ‹a› ‹n›",
            "(‹L›) | sum",
            "(‹R›) | length",
            "(‹N› if ‹B› else ‹N›)",
            "(‹R›) | count(‹t›)",
            "input.gone | default(‹N›)",
            "(‹L›) | max | default(0)",
            "((‹R›) | find(‹t›)).n",
            "(‹S›) | length",
        ],
    ),
    (
        'B',
        &[
            "‹n› ‹o› ‹n›",
            "‹N› ‹o› ‹N›",
            "‹s› ‹o› ‹S›",
            "input.b",
            "‹B› and ‹B›",
            "(‹B› or ‹B›)",
            "not (‹B›)",
            "input.r.s == null",
            "input.b != input.r.b",
            "input.b == true",
            "‹n› in ‹L›",
            "(‹R›) | any(‹t›)",
            "input.r.b | exists",
            "input.r == input.rows[0]",
        ],
    ),
    ('S', &["‹s›", "(‹S›) | upper", "(‹N›) | string", "‹s› + ‹S›", "(‹L›) | join('-')"]),
    (
        'L',
        &[
            "input.ns",
            "[1, 2 * 3, ‹n›]",
            "(‹L›) | where(it ‹o› ‹n›)",
            "(‹L›) | map(it ‹a› ‹n›)",
            "(‹R›) | map(it.n)",
            "(‹L›) | sort",
            "(‹R›) | map(r, input.ns | where(it > r.n) | length)",
            "(‹L›) | unique",
        ],
    ),
    (
        'R',
        &[
            "input.rows",
            "input.rows",
            "(‹R›) | where(‹t›)",
            "(‹R›) | sort_by(it.x)",
            "(‹R›) | slice(1)",
            "[input.r, input]",
        ],
    ),
];
