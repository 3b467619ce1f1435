//! Snapshots of the shortcuts that typical expressions get, and of the fuel that they burn.
//!
//! The differential tests show that a shortcut agrees with the plain tree. They stay green if a shortcut is lost,
//! or if a price changes in both. `INSTA_UPDATE=always` rewrites the snapshots after a change that is meant.

use std::fmt::Write;

use flowexpr::internals::{self, ExprView};
use flowexpr::{Dialect, Engine, Program, Scratch, Type};
use flowexpr_testkit::contexts::Contexts;
use serde_json::json;

const FLOW: &[&str] = &[
    "input.n",
    "2 * 60 + 1",
    "'a,b' | split(',') | length",
    "input.n > 2",
    "input.s == 'ready'",
    "input.r.x >= 0.5 and input.b",
    "input.n < 0 or not input.b or input.s != 'done'",
    "input.s in ['ready', 'done']",
    "input.n in input.ns",
    "input.s | starts_with('re')",
    "input.rows | length > 2",
    "input.gone | default(0) > 1",
    "input.r.gone | exists",
    "input.gone.k > 1",
    "input.n * 2 + input.x",
    "input.n * input.x > 4",
    "input.n > 60 * 60",
    "'high' if input.x > 1 else 'low'",
    "input.s | upper | replace('A', 'o')",
    "input.s | matches('^r.*y$')",
    "input.ns | sum",
    "input.ns | sort | first",
    "input.ns | map(it * 2)",
    "input.rows | map(it.n)",
    "input.rows | where(it.b)",
    "input.rows | any(it.n > 4)",
    "input.rows | count(it.s == 'a')",
    "input.rows | where(it.x > 0.5) | map(it.n) | sum",
    "input.rows | map(it.s | upper) | join('-')",
    "input.rows | sort_by(it.x) | map(it.s)",
    "input.rows | map(r, input.ns | where(it > r.n) | length)",
    "{total: input.n + 1, tags: [input.s, 'x']}",
];

const TYPED_FLOW: &[&str] = &[
    "input.n > 2",
    "input.n * 2 + input.x",
    "input.at + 1h > input.at",
    "input.rows | where(it.x > 0.5) | map(it.n) | sum",
];

const LEMONADE: &[&str] = &[
    "${input.b}",
    "${input.n} > 2",
    "${input.s} == 'ready' && ${input.r.x} >= 0.5",
    "!${input.b} || ${input.ns.0} < 0",
    "${input.n} * 2 + ${input.x}",
    "${input.gone} > 1",
];

const ALGAL: &[&str] = &[
    r#"["add", 1, 2]"#,
    r#"["gt", ["get", "input", "n"], 2]"#,
    r#"["and", ["get", "input", "b"], ["eq", ["get", "input", "s"], "ready"]]"#,
    r#"["add", ["mul", ["get", "input", "n"], 2], ["get", "input", "x"]]"#,
    r#"["len", ["filter", ["get", "input", "ns"], "i", ["gt", ["get", "i"], 2]]]"#,
    r#"["map", ["get", "input", "rows"], "row", ["get", "row", "n"]]"#,
    r#"["let", "v", ["get", "input", "n"], ["if", ["lt", ["get", "v"], 5], "low", "high"]]"#,
];

const LWIR: &[&str] = &[
    "input.n > 2",
    "input.s === 'ready' && input.r.x >= 0.5",
    "input.gone == null || input.b",
    "len(input.rows) > 2",
    "coalesce(input.gone, input.s)",
    "json(input.r)",
];

const PYCONVEYOR: &[&str] = &[
    "ctx.n > 2",
    "ctx.s == 'ready' and not ctx.b",
    "ctx.gone is None",
    "ctx.s in ('ready', 'done')",
    "len(ctx.rows) > 2",
    "ctx.r['x'] if ctx.b else ctx.ns[1:]",
];

fn contexts() -> Contexts {
    let input = json!({
        "n": 3, "x": 1.5, "s": "ready", "b": true, "at": "2027-01-01T00:00:00Z",
        "r": {"x": 0.75, "s": "a"},
        "ns": [4, 1, 3, 5, 2],
        "rows": [
            {"n": 1, "x": 0.75, "s": "a", "b": true},
            {"n": 5, "x": 0.25, "s": "b", "b": false},
            {"n": 2, "x": 1.0, "s": "a", "b": false},
        ],
    });
    Contexts::copy_of(&json!({"input": input, "ctx": input}))
}

/// Compiles every expression, and lists each under the name of its group with what `describe` says of it.
fn report(describe: impl Fn(&Program) -> String) -> String {
    let row = json!({"type": "object", "properties": {"n": "int", "x": "float"}});
    let fields = json!({"n": "int", "x": "float", "at": "timestamp", "rows": {"type": "array", "items": row}});
    let input_type = Type::new(&json!({"type": "object", "properties": fields})).unwrap();
    let groups = [
        ("flow", Engine::new(Dialect::Flow), FLOW),
        (
            "flow with declared types",
            Engine::new(Dialect::Flow).with_types([("input", input_type)]),
            TYPED_FLOW,
        ),
        ("lemonade", Engine::new(Dialect::Lemonade), LEMONADE),
        ("algal", Engine::new(Dialect::Algal), ALGAL),
        ("lwir", Engine::new(Dialect::Lwir), LWIR),
        ("pyconveyor", Engine::new(Dialect::Pyconveyor), PYCONVEYOR),
    ];
    let mut report = String::new();
    for (name, engine, sources) in groups {
        writeln!(report, "\n# {name}").unwrap();
        for source in sources {
            let program = engine
                .expression(source)
                .unwrap_or_else(|error| panic!("{error:#}"));
            writeln!(report, "{source}").unwrap();
            for line in describe(&program).lines() {
                writeln!(report, "    {line}").unwrap();
            }
        }
    }
    report
}

#[test]
fn fuel_of_typical_expressions() {
    let (contexts, scratch) = (contexts(), Scratch::new());
    let fuel = report(|program| {
        let [first, others @ ..] = contexts.forms().map(|(_, context)| {
            let outcome = program.run(context, &scratch);
            match outcome.result.and_then(|value| program.to_data(value)) {
                Ok(value) => format!("fuel {}: {value}", outcome.fuel),
                Err(error) => format!("fuel {}: {:?} error", outcome.fuel, error.kind()),
            }
        });
        assert!(
            others.iter().all(|other| *other == first),
            "{program:?} gives {first} and {others:?}"
        );
        first
    });
    insta::assert_snapshot!(fuel);
}

#[test]
fn shortcuts_of_typical_expressions() {
    let shortcuts = report(|program| {
        let shortcuts: Vec<_> = internals::optimized_tree(program)
            .walk()
            .flat_map(ExprView::shortcuts)
            .collect();
        if shortcuts.is_empty() {
            "no shortcut".to_owned()
        } else {
            shortcuts.join("\n")
        }
    });
    insta::assert_snapshot!(shortcuts);
}
