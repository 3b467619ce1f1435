//! The data that the worst cases read.

use fastrand::Rng;
use flowexpr::{Context, Dialect, Input};
use serde_json::{Map, Value, json};

/// Enough elements to fall out of the processor's nearer caches.
const LARGE: usize = 200_000;
const SMALL: usize = 5_000;
/// So near the middle between two floats that reading it takes long arithmetic.
const HALFWAY: &str = "2.4703282292062327208828e-324";

#[derive(Clone, Copy)]
pub enum Form {
    Prepared,
    Serde,
}

pub struct Inputs {
    dialect: Dialect,
    serde: Value,
    prepared: Context,
}

impl Inputs {
    pub fn of(dialect: Dialect) -> Self {
        let all = || {
            object(
                [scalars(), texts(), lists(), maps(), patterns(), schemas()]
                    .into_iter()
                    .flatten(),
            )
        };
        let steps = json!({"a": {"output": {"k": 1}, "visits": [{"k": 1}]}, "a.b": 1});
        let serde = match dialect {
            Dialect::Algal => object(within_algal_bounds()),
            Dialect::Lwir => object([("input", all()), ("steps", steps)]),
            Dialect::Pyconveyor => object([("ctx", all()), ("steps", steps)]),
            Dialect::Github => object([("inputs", all()), ("env", json!({}))]),
            _ => all(),
        };
        Self {
            dialect,
            prepared: Context::copy_of(&serde).unwrap(),
            serde,
        }
    }

    pub fn named(&self, name: &str) -> &Value {
        &self.serde[name]
    }

    /// `algal` copies any other context before it runs.
    pub fn forms(&self) -> &[Form] {
        if self.dialect == Dialect::Algal {
            &[Form::Prepared]
        } else {
            &[Form::Prepared, Form::Serde]
        }
    }

    pub fn context(&self, form: Form) -> Input<'_> {
        match form {
            Form::Prepared => (&self.prepared).into(),
            Form::Serde => (&self.serde).into(),
        }
    }
}

/// Writes out the parts of a source that are too long to list.
pub fn with_literals(source: &str) -> String {
    let entries: Vec<_> = (0..64)
        .map(|at| format!("{}: it", look_alike(at)))
        .collect();
    source
        .replace("TOO_WIDE_MAP", &keyed(257, key).to_string())
        .replace("LONG_KEY", &long_key(0))
        .replace("LOOK_ALIKE_ENTRIES", &entries.join(", "))
        .replace("LOOK_ALIKE", &look_alike(63))
}

type Named = Vec<(&'static str, Value)>;

macro_rules! named {
    ($($name:ident: $value:expr,)*) => { vec![$((stringify!($name), Value::from($value)),)*] };
}

fn object<K: ToString>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
    Value::Object(
        entries
            .into_iter()
            .map(|(key, value)| (key.to_string(), value))
            .collect::<Map<_, _>>(),
    )
}

/// The values of `make` for `0..count`, shuffled.
fn list<T: Into<Value>>(count: usize, make: impl FnMut(usize) -> T) -> Value {
    let mut items: Vec<Value> = (0..count).map(make).map(T::into).collect();
    Rng::with_seed(1).shuffle(&mut items);
    items.into()
}

fn keyed(count: usize, key: impl Fn(usize) -> String) -> Value {
    object((0..count).map(|at| (key(at), 0.into())))
}

fn key(at: usize) -> String {
    format!("k{at}")
}

fn long_key(at: usize) -> String {
    format!("{}{at:08}kkkkkkkk", "k".repeat(16_000))
}

/// Keys with the same length and the same eight bytes at each end.
fn look_alike(at: usize) -> String {
    format!("kkkkkkkk{at:02}kkkkkkkk")
}

fn noise(count: usize, letters: [char; 2]) -> String {
    let mut random = Rng::with_seed(1);
    (0..count).map(|_| letters[random.usize(..2)]).collect()
}

fn scalars() -> Named {
    named! {
        yes: true,
        no: false,
        nothing: Value::Null,
        int: i64::MAX - 1,
        float: 0.123_456_789_012_345_67,
        huge: f64::MAX,
        tiny: 1.5e-323,
        exact: 9e15,
        halfway: HALFWAY,
        halfway_whole: "9007199254740993.0000000001",
        instant: "9999-11-28T01:30:00.123456789+05:45",
        last_instant: "9999-12-31T23:59:59Z",
        span: "106751991d23h59m59s999ms",
        zone: "america/new_york",
    }
}

fn texts() -> Named {
    let long = |piece: &str| piece.repeat(LARGE / piece.len());
    let json = |item: &str| format!("[{}0]", long(&format!("{item},")));
    named! {
        text: long("a"),
        same_text: long("a"),
        short: "a".repeat(256),
        same_short: "a".repeat(256),
        noise: noise(LARGE, ['a', 'b']),
        wide_noise: noise(SMALL * 4, ['é', '𝐚']),
        near_miss: format!("{}b{}", "a".repeat(15), "a".repeat(16)),
        long_near_miss: format!("{}b", "a".repeat(LARGE / 2)),
        sigmas: long("Σ\u{301}"),
        other_sigmas: long("σ\u{301}"),
        swelling: long("ΐİ"),
        spaces: long(" \u{2003}"),
        quotes: long("'"),
        controls: long("\u{1}"),
        unprintable: long("\u{ffef}\u{1fbf9}"),
        zeros: long("0"),
        hex: format!("0x{}", long("f")),
        base64: long("w6nD qcOp").replace(' ', ""),
        version: long("0.") + "0",
        fine_instant: format!("2027-01-02T03:04:05.{}Z", long("1")),
        padded_span: long("0") + "1s",
        wide_format: "%255Y".repeat(1_000),
        busy_format: "%c%s%Z".repeat(1_000),
        dates: "12/31/99".repeat(1_000),
        dates_format: "%D".repeat(1_000),
        json_lists: json("[[0]]"),
        json_maps: json(r#"{"":{"":0}}"#),
        json_numbers: json("0"),
        json_halfway: json(HALFWAY),
        json_long_ints: json(&"9".repeat(308)),
        json_escapes: format!("\"{}\"", long("\\n")),
        json_wide_keys: keyed(SMALL, |at| format!("{}{at}", "σ".repeat(20))).to_string(),
        json_comments: format!("[{}0]", long("/**/")),
        placeholders: long("{0}"),
        json_keys: keyed(LARGE / 4, key).to_string(),
    }
}

fn lists() -> Named {
    // Types whose hashes could be taken for each other.
    let confusable = |at: usize| {
        (0..11)
            .map(|bit| {
                if at >> bit & 1 == 1 {
                    json!(true)
                } else {
                    json!(257)
                }
            })
            .collect()
    };
    named! {
        many: list(SMALL, |_| 0),
        ints: list(LARGE, |at| at),
        floats: list(SMALL * 4, |at| (at + 1) as f64 * 1.234_567_890_123e-300),
        plain_floats: list(SMALL * 4, |at| (at + 1) as f64 * 1.234_567_890_123e16),
        ties: list(SMALL * 4, |at| at as f64 + 100_000_000_000_000.5),
        mixed_numbers: list(LARGE, |at| if at % 2 == 0 { json!(at + (1 << 60)) } else { json!(2f64.powi(60)) }),
        keys: list(LARGE, key),
        prefixed: list(SMALL, |at| format!("{}{at}", "a".repeat(240))),
        instants: list(SMALL * 4, |at| format!("{:04}-01-02T03:04:05+01:00", at % 9_999 + 1)),
        empties: list(LARGE, |_| json!([])),
        records: list(LARGE, |at| json!({"key": key(at), "value": at})),
        confusable: list::<Vec<Value>>(1 << 11, confusable),
        deep: (0..190).fold(json!(0), |inner, _| json!([inner])),
        deeper: (0..190).fold(json!(1), |inner, _| json!([inner])),
    }
}

fn maps() -> Named {
    named! {
        wide: keyed(LARGE, key),
        ranks: object((0..LARGE).map(|at| (key(at), at.into()))),
        same_wide: keyed(LARGE, key),
        numbered: keyed(LARGE / 4, |at| (at * 7_919 % 1_000_003).to_string()),
        long_keys: keyed(20, long_key),
        prefixed_keys: keyed(SMALL, |at| format!("{}{}", "a".repeat(240), at * 7_919 % 10_007)),
        look_alikes: keyed(16, |at| look_alike(at + 48)),
        unpaid: keyed(64, look_alike),
        wide_keys: keyed(SMALL, |at| format!("{}{at}", "σ".repeat(20))),
        deep_map: (0..190).fold(json!(0), |inner, _| json!({"k": inner})),
    }
}

fn patterns() -> Named {
    named! {
        exploding: "[ab]*a[ab]{20}[^ab]",
        small_exploding: "a[ab]{14}[^ab]",
        wide_exploding: r"\B\w*é\w{12}\b\W",
        boundaries: r"(?:\B|\b){20}\W",
        grouped: "(?:(a)|(b))*".repeat(8),
        many_groups: "(a?)".repeat(200),
        rescanning: "a*b|a",
        repeated_class: r"\w{50}",
        repeated_dot: ".{1000}",
        repeated_letter: "(?:a{100}){100}",
        optional_letters: "(?:a?){1000}",
        folded: r"(?i)[\x00-\x{10ffff}]".repeat(4),
        folded_classes: r"(?i)[\pL\p{Any}\PL]".repeat(2),
        classes: r"[\pL&&\w--\p{Lu}~~\p{Age=15.0}]".repeat(10),
        aged: r"\p{Age=15.0}{0}".repeat(10),
        words: (0..600).map(|at| format!("w{}", at * 7_919 % 10_007)).collect::<Vec<_>>().join("|"),
        folded_words: "(?i)kelvin|street|sisters",
        groups_and_states: format!(r"\b{}\w{{2}}", "()".repeat(100)),
    }
}

fn schemas() -> Named {
    let each = |items: Value| json!({"type": "array", "items": items});
    let alternatives = |last: &str, other: Value| json!({"anyOf": ([vec![other; 20], vec![json!(last)]].concat())});
    named! {
        to_floats: "list[float]",
        to_timestamps: "list[timestamp]",
        to_float_map: "map[string, float]",
        to_records: "list[map[string, json]]",
        failing_scalars: each(alternatives("string", json!("duration"))),
        failing_records: each(json!({"anyOf": [{"required": ["no"]}, {"properties": {"key": "int"}}, "json"]})),
        members: each(json!({"anyOf": [{"enum": list(100, |at| format!("{}{at}", "a".repeat(243)))}, "string"]})),
        key_patterns: json!({"patternProperties": {"^k": "int", "0$": "int", "": "int"}}),
        recursive: json!({"anyOf": ["list[string]", each(json!({"$ref": "#"})), "int"]}),
        conjunction: each(json!({"allOf": vec!["string"; 200]})),
    }
}

fn within_algal_bounds() -> Named {
    named! {
        one: list(1, |_| 0),
        many: list(1_024, |at| at),
        yes: true,
        huge: f64::MAX,
        tiny: 1.5e-323,
        text: "a".repeat(65_000),
        short: "a".repeat(4_000),
        floats: list(1_024, |at| (at + 1) as f64 * 1e-300),
        prefixed: keyed(256, |at| format!("{}{}", "a".repeat(240), at * 7_919 % 10_007)),
        maps: list(200, |_| keyed(16, |at| char::from(b'z' - at as u8).to_string())),
        tiny_floats: list(8, |_| list(1_024, |_| 1e-7)),
    }
}
