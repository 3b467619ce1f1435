//! Programs of `flow` that use any filter on anything, and the typed root `i` that they read.

use std::cell::RefCell;

use fastrand::Rng;
use flowexpr::{Dialect, Engine, Type};
use serde_json::{Value, json};

use crate::generate::{self, Chooser, Grammar};

/// Returns engines that know the type of `i`. All but the first convert their results, each to another type.
pub fn engines() -> Vec<Engine> {
    let plain = Engine::new(Dialect::Flow).with_types([("i", Type::new(&schema()).unwrap())]);
    let results = [
        json!("int"),
        json!("list[float]"),
        json!("map[string, int]"),
        json!({"type": ["string", "null"], "enum": ["a", "b", null]}),
        json!({"type": "array", "prefixItems": ["int"], "items": "string"}),
        json!({"type": "object", "properties": {"m": "int", "key": "string"}, "required": ["key"]}),
    ];
    let returning = results.map(|result| plain.clone().with_returns(Type::new(&result).unwrap()));
    [plain].into_iter().chain(returning).collect()
}

/// Returns the schema of `i`. Nothing in it is `json`, so every value that a program meets is a declared one.
pub fn schema() -> Value {
    let closed = |properties: Value| json!({"type": "object", "properties": properties, "additionalProperties": false});
    let maybe = |ty: Value| json!({"anyOf": [ty, {"type": "null"}]});
    let row = closed(json!({"n": "int", "m": maybe(json!("int")), "s": "string", "b": "bool"}));
    let shape = |kind: &str, value: &str| {
        let mut shape = closed(json!({"kind": {"const": kind}, "v": value}));
        shape["required"] = json!(["kind"]);
        shape
    };
    closed(json!({
        "n": "int", "x": "float", "s": "string", "b": "bool", "t": "timestamp", "d": "duration",
        "e": "enum[a, b]", "m": maybe(json!("int")), "o": maybe(json!("string")), "u": {"type": ["integer", "string"]},
        "ns": "list[int]", "ss": "list[string]", "ds": "list[duration]", "caps": "map[string, float]",
        "ms": {"type": "array", "items": maybe(json!("int"))},
        "pair": {"type": "array", "prefixItems": ["int", "string"], "items": false},
        "r": maybe(row.clone()), "rows": {"type": "array", "items": row},
        "k": {"oneOf": [shape("a", "int"), shape("b", "string")]},
        "w": {"allOf": [{"type": "string"}, "timestamp"]},
    }))
}

/// Makes a random value that fits [`schema`], whose lists have at least `least_length` elements.
pub fn data(rng: &mut Rng, least_length: usize) -> Value {
    let rng = RefCell::new(rng);
    let any = |choices: Value| {
        choices[rng.borrow_mut().usize(..choices.as_array().unwrap().len())].clone()
    };
    let list = |item: &dyn Fn() -> Value| -> Value {
        (0..least_length as u64 + any(json!([0, 1, 2])).as_u64().unwrap())
            .map(|_| item())
            .collect()
    };
    let (int, text, instant) = (
        || any(json!([0, 1, 2.0])),
        || any(json!(["a", "", "7"])),
        "2027-01-01T00:00:00Z",
    );
    let row = || json!({"n": int(), "m": any(json!([1, null])), "s": text(), "b": any(json!([true, false]))});
    json!({
        "n": int(), "x": any(json!([1, 0.5])), "s": text(), "b": any(json!([true, false])), "t": instant, "d": "1h",
        "e": any(json!(["a", "b"])), "m": any(json!([1, null])), "o": any(json!(["a", null])), "u": any(json!([1, "a"])),
        "ns": list(&int), "ss": list(&text), "ds": list(&|| json!("5s")), "caps": {"a": 1, "key": 2.5},
        "ms": list(&|| any(json!([1, null]))), "pair": [1, "a"], "r": any(json!([row(), null])), "rows": list(&row),
        "k": any(json!([{"kind": "a", "v": 1}, {"kind": "b", "v": "a"}])), "w": instant,
    })
}

/// This grammar pays no regard to types. `F` stands for any filter.
#[rustfmt::skip]
const GRAMMAR: Grammar = &[
    ('p', &[
        "i.n", "i.x", "i.s", "i.b", "i.t", "i.d", "i.e", "i.m", "i.o", "i.u", "i.ns", "i.ss", "i.ds", "i.ms", "i.caps",
        "i.pair", "i.pair[1]", "i.r", "i.r.m", "i.rows", "i.k", "i.k.v", "i.w", "1", "0.5", "'a'", "1h", "null", "[1]",
    ]),
    ('q', &["i.m", "i.m", "i.u", "i.r.m", "i.k.v", "i.o"]),
    ('o', &["+", "+", "-", "*", "/", "%", "<", "==", "in"]),
    ('c', &["==", "!="]),
    ('j', &["it", "it", "it.n", "it.m", "it.s", "it.b", "it.value", "it != null", "it.m != null", "it + 1", "it.m + 1", "[it]"]),
    ('C', &["‹p› | F", "‹p› | F(‹p›)", "‹p› | F(‹p›, ‹p›)", "‹p› ‹o› ‹p›", "-‹p›", "not ‹p›", "‹p›[‹p›]", "(‹p›).n"]),
    ('G', &[
        "‹q› ‹c› null", "‹q› ‹c› null", "null ‹c› ‹q›", "‹q› ‹c› 1", "‹q› | type ‹c› 'int'", "i.k.kind ‹c› 'a'", "‹q› | exists",
        "‹q› | default(0) ‹c› 0", "‹q› | non_empty | exists", "not (‹G›)", "(‹G› and ‹G›)", "(‹G› or ‹G›)", "i.b",
    ]),
    ('E', &[
        "‹p›", "‹C›", "(‹p› | sum) ‹o› ‹p›", "(‹E›) | F", "(‹E›) | F", "(‹E›) | F(‹E›)", "(‹E›) | F(‹j›)", "(‹E›) ‹o› (‹E›)", "(‹E›)[‹E›]", "(‹E›).m",
        "(‹E›) | where(‹j›) | map(‹j›)", "(‹E›) | map(‹j›)", "(‹E›) | default(‹E›)", "[‹E›, ‹E›]", "[]", "{key: ‹E›, value: ‹E›}",
        "(‹E› if ‹G› else ‹E›)", "(‹q› + 1 if ‹G› else 0)", "(0 if ‹G› else ‹q› * 2)", "(‹G› and ‹q› > 0)", "(‹G› or ‹q› > 0)",
    ]),
];

/// Generates a source from `symbol`, which is `E` for any expression or `C` for a single call or operator.
pub fn program(symbol: char, depth: usize, chooser: &mut impl Chooser) -> String {
    let filters = Dialect::Flow
        .functions()
        .iter()
        .flat_map(|(_, filters)| *filters)
        .map(|filter| filter.name());
    // These give `json`, of which the checker promises nothing.
    let filters: Vec<_> = filters
        .filter(|name| !["from_json", "extract_json", "deep_merge"].contains(name))
        .collect();
    let source = generate::expand(GRAMMAR, symbol, depth, chooser);
    source
        .chars()
        .map(|next| {
            if next == 'F' {
                filters[chooser.below(filters.len())].into()
            } else {
                String::from(next)
            }
        })
        .collect()
}
