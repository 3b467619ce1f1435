//! Completion and hover. A `‸` in a source is the caret.

use flowexpr::{Assistant, Data, Dialect, Engine, Filter, Mode, Type};
use serde_json::json;

fn assistant(dialect: Dialect, mode: Mode) -> Assistant {
    let shape = |kind: &str, key: &str| json!({"properties": {"kind": {"const": kind}, key: "int"}, "type": "object"});
    let input = json!({"type": "object", "properties": {
        "level": "enum[low, high]", "max-age": "int", "title": "string",
        "issues": {"type": "array", "items": {"type": "object", "properties": {"votes": "int", "tags": "list[string]"}}},
        "shape": {"anyOf": [shape("circle", "radius"), shape("square", "side")]},
    }});
    let string = Type::parse("string").unwrap();
    let slug = Filter::new("acme.slug", string.clone(), [], string, 1, |_, _| {
        Ok(Data::Null)
    })
    .unwrap();
    let root = if dialect == Dialect::Pyconveyor {
        "ctx"
    } else {
        "input"
    };
    let engine = Engine::new(dialect).with_types([(root, Type::new(&input).unwrap())]);
    Assistant::new(
        engine.with_filter(slug.with_doc("Makes <b>a</b> slug")),
        mode,
    )
}

/// The source after each completion.
fn results(assistant: &Assistant, marked: &str) -> Vec<String> {
    let (source, offset) = (marked.replace('‸', ""), marked.find('‸').unwrap());
    let apply = |it: flowexpr::Completion| {
        [&source[..it.span.start], &it.insert, &source[it.span.end..]].concat()
    };
    assistant
        .complete(&source, offset)
        .into_iter()
        .map(apply)
        .collect()
}

fn labels(assistant: &Assistant, marked: &str) -> String {
    let offered = assistant.complete(&marked.replace('‸', ""), marked.find('‸').unwrap());
    offered
        .into_iter()
        .map(|completion| completion.symbol.label)
        .collect::<Vec<_>>()
        .join(" ")
}

fn hover(assistant: &Assistant, marked: &str) -> Option<String> {
    let hover = assistant.hover(&marked.replace('‸', ""), marked.find('‸').unwrap())?;
    Some(format!(
        "{} {}: {}",
        hover.symbol.kind.name(),
        hover.symbol.label,
        hover.symbol.detail
    ))
}

const FIELDS: &str = "level max-age title issues shape";

#[test]
fn each_place_has_its_offers() {
    use Dialect::*;
    let cases = [
        (Flow, "‸", "input true false null not"),
        (Flow, "input.‸", FIELDS),
        (Flow, "(1 + -input.ti‸tle", FIELDS),
        (Flow, "1 if input.‸", FIELDS),
        (Flow, "a && nope(input.‸", FIELDS),
        (Flow, "input['‸", FIELDS),
        (Flow, "input.issues[0].‸", "votes tags"),
        (Flow, "(input.issues | first).‸", "votes tags"),
        (Flow, "input.issues | where(it.‸", "votes tags"),
        (Flow, "input.issues | map(1 if it.‸", "votes tags"),
        (
            Flow,
            "input.issues | map(x, 'a' | replace(x.‸",
            "votes tags",
        ),
        (
            Flow,
            "input.issues | map(x, x.tags | any(‸",
            "it x input true false null not",
        ),
        (Flow, "input.shape.‸", "kind radius side"),
        (
            Flow,
            "input.shape.kind == 'circle' and input.shape.‸",
            "kind radius",
        ),
        (Flow, "input.level == '‸", "low high"),
        (Flow, "input.level in ['low', \"‸", "low high"),
        (
            Flow,
            "input.level != ‸",
            "low high input true false null not",
        ),
        (Flow, "input.level ‸", "and or in not in if else"),
        (FlowCore, "input.level ‸", "and or in if else"),
        (Flow, "input.level not in ['‸", "low high"),
        (
            Flow,
            "input.issues /* it's ( */\n  | map(Issue, Issue.‸",
            "votes tags",
        ),
        (Flow, "input.title /* input.‸", ""),
        (Flow, r"input.title | matches(r'\') and input.‸", FIELDS),
        (Flow, "input.title | matches(r'input.‸", ""),
        (Flow, "input.title == 'input.‸", ""),
        (Flow, "1.‸", ""),
        (Flow, "input.\u{a0}‸", ""),
        (Lwir, "coalesce(input.‸", FIELDS),
        (Lwir, "input.level === '‸", "low high"),
        (
            Lwir,
            "len(‸",
            "input coalesce len lower upper json sha256 hmac date true false null",
        ),
        (Lemonade, "1 < ${‸", "input"),
        (Lemonade, "1 < ${input.issues.0.‸}", "votes tags"),
        (Lemonade, "${input.level} == '‸", "low high"),
        (Pyconveyor, "1 if not ctx.‸", FIELDS),
        (Pyconveyor, "ctx.issues[len(ctx.title)].‸", "votes tags"),
        (
            Pyconveyor,
            "ctx.level not in ('a') or ctx.level == '‸",
            "low high",
        ),
        (Algal, r#"["if", ["get", "‸"#, "input"),
        (Algal, r#"["if", ["get", "input", ‸"#, FIELDS),
        (
            Algal,
            r#"["eq", ["get", "input", "level"], "‸"]"#,
            "low high",
        ),
        (
            Algal,
            r#"["map", ["get", "input", "issues"], "x", ["add", ["get", "x", "‸"#,
            "votes tags",
        ),
        (
            Algal,
            r#"["let", "a", 1, ["fold", ["list"], 0, "sum", "x", ["get", "‸"#,
            "x sum a input",
        ),
        (Algal, r#"["quote", ["‸"#, ""),
    ];
    for (dialect, source, expected) in cases {
        assert_eq!(
            labels(&assistant(dialect, Mode::Expr), source),
            expected,
            "{dialect}: {source}"
        );
    }
}

#[test]
fn only_interpolations_hold_expressions() {
    let template = assistant(Dialect::Flow, Mode::Template);
    assert_eq!(
        labels(&template, "It's {{ {a: '}}'} }} and {{ input.‸ }} {{ !"),
        FIELDS
    );
    assert_eq!(labels(&template, "{{ 1 }} input.‸"), "");
    assert_eq!(
        labels(&assistant(Dialect::Flow, Mode::Condition), "{{ input.‸"),
        FIELDS
    );
    assert_eq!(
        labels(
            &assistant(Dialect::Lemonade, Mode::Text),
            "${a} it's ${input.‸"
        ),
        FIELDS
    );
}

#[test]
fn a_completion_is_written_as_its_place_needs() {
    let cases = [
        (Dialect::Flow, "input.ma‸x + 1", "input['max-age'] + 1"),
        (
            Dialect::Flow,
            "input.level == \"h‸",
            "input.level == \"high\"",
        ),
        (
            Dialect::Flow,
            "input.level == '‸' or x",
            "input.level == 'high' or x",
        ),
        (Dialect::Flow, "input.level == ‸", "input.level == 'high'"),
        (
            Dialect::Flow,
            "input.title | acme.s‸",
            "input.title | acme.slug",
        ),
        (Dialect::Lwir, "input.max-‸", "input.max-age"),
        (Dialect::Lemonade, "1 < ‸", "1 < ${input}"),
        (Dialect::Algal, "[‸]", "[\"add\"]"),
        (Dialect::Algal, "[\"g‸\", 1]", "[\"get\", 1]"),
    ];
    for (dialect, source, expected) in cases {
        let results = results(&assistant(dialect, Mode::Expr), source);
        assert!(
            results.iter().any(|result| result == expected),
            "{source}: {results:?}"
        );
    }
}

#[test]
fn filters_are_those_that_take_the_input() {
    let flow = assistant(Dialect::Flow, Mode::Expr);
    let has = |source, filter| {
        labels(&flow, source)
            .split(' ')
            .any(|label| label == filter)
    };
    assert!(
        has("input.title |‸", "upper")
            && has("input.title | ‸", "acme.slug")
            && !has("input.title | ‸", "where")
    );
    assert!(has("input.issues | ‸", "where") && !has("input.issues | ‸", "acme.slug"));
    assert!(has("input.other | ‸", "where") && has("input.other | ‸", "upper"));
}

#[test]
fn hover_gives_types_and_documentation() {
    let flow = assistant(Dialect::Flow, Mode::Expr);
    assert_eq!(
        hover(&flow, "input.le‸vel ==").unwrap(),
        "field level: enum[low, high]"
    );
    assert_eq!(
        hover(&flow, "input.issues | map(‸it)").unwrap(),
        "variable it: {votes: int, tags: list[string]}"
    );
    assert_eq!(
        hover(&flow, "input['max‸-age']").unwrap(),
        "field max-age: int"
    );
    assert_eq!(hover(&flow, "tr‸ue"), None);
    assert!(
        flow.hover("1 | upper", 6)
            .unwrap()
            .symbol
            .documentation
            .contains("` gives `")
    );
    assert_eq!(
        flow.hover("x | acme.slug", 5)
            .unwrap()
            .to_json()
            .to_string(),
        r#"{"span":[4,13],"label":"acme.slug","kind":"filter","detail":"string -> string","documentation":"Makes \\<b\\>a\\<\\/b\\> slug"}"#
    );
}

#[test]
fn a_sample_gives_types_to_what_is_not_declared() {
    let sample = json!({"input": 1, "Odd": 1, "rows": [{"a": 1, "b": null}, {"a": 1.5, "b": "x", "c": null}]});
    let flow = assistant(Dialect::Flow, Mode::Expr).with_sample(&sample);
    assert_eq!(labels(&flow, "input.‸"), FIELDS);
    assert_eq!(labels(&flow, "‸"), "input Odd rows true false null not");
    assert_eq!(
        labels(
            &assistant(Dialect::FlowCore, Mode::Expr).with_sample(&sample),
            "‸"
        ),
        "input rows true false null not"
    );
    assert_eq!(
        hover(&flow, "ro‸ws").unwrap(),
        "root rows: list[{a: number, b: string or null, c: json}]"
    );
}

#[test]
fn any_offset_of_any_recorded_source_has_an_answer() {
    let mut answers = 0;
    for line in flowexpr_testkit::cases::lines().iter().step_by(10) {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let dialect = case["dialect"].as_str().unwrap().parse().unwrap();
        let source = case["source"]
            .as_str()
            .map_or_else(|| case["source"].to_string(), str::to_owned);
        let mode = case["mode"]
            .as_str()
            .and_then(|mode| mode.parse().ok())
            .unwrap_or(Mode::Expr);
        let assistant = Assistant::new(Engine::new(dialect), mode).with_sample(&case["context"]);
        for offset in 0..source.len().min(60) + 2 {
            let spans = assistant
                .complete(&source, offset)
                .into_iter()
                .map(|completion| completion.span);
            for span in spans.chain(assistant.hover(&source, offset).map(|hover| hover.span)) {
                assert!(source.get(span).is_some(), "{source} at {offset}");
                answers += 1;
            }
        }
    }
    assert!(answers > 10_000, "{answers}");
}
