//! The JSON reader and printer against `serde_json`.

use fastrand::Rng;
use flowexpr::{Context, Data, Dialect, Engine, ErrorKind};
use flowexpr_testkit::generate;
use flowexpr_testkit::properties::assert_read_like_serde_json;
use serde_json::json;

#[test]
fn damaged_text_is_accepted_exactly_when_serde_json_accepts_it() {
    let pieces = [
        "\"",
        "\\",
        "\\u00e9",
        "\\ud83d",
        "\\ud83d\\ude00",
        "\\n",
        ",",
        ":",
        "{",
        "}",
        "[",
        "]",
        " ",
        "\n",
        "\u{1}",
        "e9",
        "e999",
        "-",
        ".",
        "0",
        "null",
        "é",
    ];
    let engine = Engine::new(Dialect::Flow);
    let projections = [engine
        .expression("[input.r.n, ctx.rows | map(it.s)]")
        .unwrap()];
    let (mut rng, mut accepted) = (Rng::with_seed(2), 0);
    for _ in 0..6_000 {
        let tree = generate::context(&mut rng);
        let mut text = if rng.bool() {
            tree.to_string()
        } else {
            format!("{tree:#}")
        };
        let start = text.ceil_char_boundary(rng.usize(1..text.len()));
        text.replace_range(
            start..text.ceil_char_boundary(start + rng.usize(..3)),
            pieces[rng.usize(..pieces.len())],
        );
        accepted += usize::from(assert_read_like_serde_json(&text, &projections));
    }
    assert!(accepted > 500);
}

#[test]
fn the_last_of_a_repeated_key_wins_also_when_projected() {
    let program = Engine::new(Dialect::Flow)
        .expression("a.x | default(0)")
        .unwrap();
    assert_eq!(
        program
            .eval(r#"{"a": {"x": 1}, "\u0061": {"y": 2}}"#)
            .unwrap(),
        json!(0)
    );
}

#[test]
fn a_fault_names_its_place() {
    let error = Engine::new(Dialect::Flow)
        .expression("1")
        .unwrap()
        .eval(&b"{\n \"a\": \"\xff\"}"[..])
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (
            ErrorKind::Syntax,
            "invalid JSON: bytes that are not UTF-8 at line 2, column 8"
        )
    );
}

#[test]
fn floats_print_with_their_shortest_digits() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..20_000 {
        let float = rng.i64(-9_999_999..9_999_999) as f64 / 10f64.powi(rng.i32(-9..7));
        assert_eq!(Data::from(float).to_string(), (float + 0.0).to_string());
    }
}

#[test]
fn a_context_reads_the_same_on_either_side_of_what_fits_in_one_block() {
    let keys = |count| (0..count).map(|at| format!(r#""a_rather_long_key_{at}": {at},"#));
    let nested = |levels| format!(r#""deep": {}1{},"#, "[".repeat(levels), "]".repeat(levels));
    let padding = |bytes: usize| format!(r#""text": "{}","#, "é".repeat(bytes / 2));
    let members = [
        keys(60).collect(),
        keys(70).collect(),
        nested(20),
        nested(30),
        padding(16_000),
        padding(17_000),
    ];
    let program = Engine::new(Dialect::Flow)
        .expression("[starts_with_one_and_ends, starts_with_two_and_ends.n]")
        .unwrap();
    for members in members {
        // The two long keys have the same length, start and end, and one is repeated.
        let text = format!(
            r#"{{"starts_with_one_and_ends": 0, {members} "starts_with_two_and_ends": {{"n": 2}}, "starts_with_one_and_ends": 1}}"#
        );
        assert!(assert_read_like_serde_json(&text, &[]));
        let mut context = Context::from_json(&text).unwrap();
        let earlier = context.clone();
        context
            .set(&["starts_with_two_and_ends", "n"], 3_i64.into())
            .unwrap();
        assert_eq!(program.eval(&earlier), Ok(json!([1, 2])));
        assert_eq!(program.eval(&context), Ok(json!([1, 3])));
    }
}
