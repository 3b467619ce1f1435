//! Each limit at its value and just past it.

use flowexpr::{Context, Dialect, Engine, Error, ErrorKind, Limits, Scratch, Type};
use serde_json::{Value, json};

/// Unoptimized code has far larger frames.
pub const STACK: usize = if cfg!(debug_assertions) { 32 << 20 } else { 512 << 10 };

pub fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK).spawn(work).unwrap().join().unwrap();
}

pub fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

fn eval(limits: Limits, source: &str, context: &Value) -> Result<String, Error> {
    Engine::new(Dialect::Flow).with_limits(limits).expression(source)?.eval_json(&context.to_string())
}

#[track_caller]
fn assert_passes<T>(limit: &str, result: Result<T, Error>) {
    let error = result.err().expect("it is refused");
    assert!(
        matches!(error.kind(), ErrorKind::Limit | ErrorKind::Fuel) && format!("{error:#}").contains(limit),
        "{error:#}"
    );
}

#[test]
fn every_construct_nests_128_deep() {
    on_small_stack(|| {
        let context = json!({"a": 1, "t": true, "f": false, "xs": [0]});
        let constructs = [
            ("(", "a", ")"),
            ("[", "a", "]"),
            ("{k: ", "a", "}"),
            ("-", "a", ""),
            ("not ", "t", ""),
            ("xs[", "0", "]"),
            ("xs | map(", "a", ")"),
            ("xs | where(it == 0) | count(", "t", ") > 0"),
            ("(a if f or t and t == a < a + a * ", "a", " else a)"),
        ];
        for (open, core, close) in constructs {
            eval(Limits::default(), &nested(open, core, close, 128), &context).unwrap();
            assert_passes("nesting", eval(Limits::default(), &nested(open, core, close, 129), &context));
        }
    });
}

#[test]
fn long_chains_are_flat() {
    on_small_stack(|| {
        let context = json!({"a": 1, "f": false, "m": {}});
        for (first, link, result) in [("a", "+a", "8001"), ("f", " or f", "false"), ("a", "|abs", "1"), ("m", ".k", "")]
        {
            let outcome = eval(Limits::default(), &format!("{first}{}", link.repeat(8_000)), &context);
            assert_eq!(outcome.unwrap_or_default(), result);
        }
        assert_eq!(eval(Limits::default(), &format!("{}a", "0 if f else ".repeat(5_000)), &context).unwrap(), "1");
    });
}

#[test]
fn data_and_templates_nest_200_deep() {
    on_small_stack(|| {
        let engine = Engine::new(Dialect::Flow);
        let program = engine.expression("[a == a, [a] | unique | length, a | to_json | length]").unwrap();
        let text = |depth| format!("{{\"a\": {}}}", nested("[", "", "]", depth));
        assert_eq!(program.eval(&text(199)).unwrap(), json!([true, 1, 398]));
        assert_passes("depth", program.eval(&text(200)));
        assert_passes("depth", Context::from_json(&text(200)));

        let template = |depth| (0..depth).fold(json!("{{ 1 }}"), |inner, _| json!([inner]));
        assert_eq!(engine.template(&template(200)).unwrap().eval_json("{}").unwrap(), nested("[", "1", "]", 200));
        assert_passes("depth", engine.template(&template(201)));
        assert_passes(
            "depth",
            eval(Limits::default(), &format!("[a]{}", " | map([it])".repeat(200)), &json!({"a": 1})),
        );
    });
}

#[test]
fn types_nest_200_deep() {
    on_small_stack(|| {
        let text = format!("{{\"a\": {}}}", nested("[", "1.0", "]", 199));
        let schema = (0..199).fold(json!("int"), |inner, _| json!({"type": "array", "items": inner}));
        let recursive = json!({"anyOf": ["list[string]", {"type": "array", "items": {"$ref": "#"}}, "int"]});
        for declared in [schema, json!(nested("list[", "int", "]", 199)), recursive] {
            let engine = Engine::new(Dialect::Flow).with_types([("a", Type::new(&declared).unwrap())]);
            assert_eq!(engine.expression("a").unwrap().eval_json(&text).unwrap(), nested("[", "1", "]", 199));
        }
        assert_passes("depth", Type::parse(&nested("list[", "int", "]", 201)));
        assert_passes("depth", Type::new(&json!({"$ref": "#"})));
    });
}

#[test]
fn sizes_are_bounded() {
    let (usual, none) = (Limits::default(), json!({}));
    let string = |bytes: usize| format!("'{}'", "x".repeat(bytes - 2));
    eval(usual, &string(64 << 10), &none).unwrap();
    assert_passes("expression_bytes", eval(usual, &string((64 << 10) + 1), &none));
    eval(usual, &format!("'' | matches({})", string(4_098)), &none).unwrap();
    assert_passes("pattern_bytes", eval(usual, &format!("'' | matches({})", string(4_099)), &none));
    assert_passes("compiled_pattern_bytes", eval(usual, r"'' | matches('(\\w{100}){100}')", &none));

    let small = Limits { document_bytes: 10, document_nodes: 3, result_bytes: 100, ..usual };
    let engine = Engine::new(Dialect::Flow).with_limits(small);
    engine.template(&json!(["12345", "67890"])).unwrap();
    assert_passes("document_bytes", engine.template(&json!(["12345", "678901"])));
    assert_passes("document_nodes", engine.template(&json!([1, 2, 3])));
    let (program, text) = (engine.expression("a").unwrap(), |bytes| json!({"a": "x".repeat(bytes)}));
    program.eval(&text(100)).unwrap();
    program.eval_json(&text(98)).unwrap();
    assert_passes("result_bytes", program.eval(&text(101)));
    assert_passes("result_bytes", program.eval_json(&text(99)));
}

#[test]
fn fuel_stops_whatever_grows() {
    let limits = Limits { fuel: 100_000, result_bytes: 1 << 20, ..Limits::default() };
    let context = json!({"xs": vec![0; 1_000], "s": "A".repeat(20_000)});
    let shared = format!("[1]{}", " | map([it, it])".repeat(60));
    for source in [
        format!("['ab']{}", " | map(it + it)".repeat(60)),
        format!("[[1]]{}", " | map(it + it)".repeat(60)),
        format!("{shared} | to_json"),
        format!("{shared} | unique"),
        format!("{shared} | map(it == it)"),
        "xs | map(xs | count(it == 0)) | default(0)".to_owned(),
        "s | replace('A', s)".to_owned(),
        "s | replace_matches('.*[^A-Z]|[A-Z]', '')".to_owned(),
        "xs | map('' | matches(it | string))".to_owned(),
    ] {
        assert_passes("fuel", eval(limits, &source, &context));
    }
    assert_passes("result_bytes", eval(limits, &shared, &context));
}

#[test]
fn handing_on_a_value_costs_the_same_whatever_its_size() {
    let (program, scratch) = (Engine::new(Dialect::Flow).template(&json!({"v": "{{ a }}"})).unwrap(), Scratch::new());
    let (small, large) = (json!({"a": 1}), json!({"a": vec!["x".repeat(100); 10_000]}));
    assert_eq!(program.run(&small, &scratch).fuel, program.run(&large, &scratch).fuel);
}
