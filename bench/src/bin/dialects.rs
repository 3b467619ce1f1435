//! Each dialect beside `flow` on the same work, from a prepared context.

use std::hint::black_box;

use flowexpr::{Context, Data, Dialect, Engine, Program, Scratch, Value};
use harness::{Contender, Document, Row};

/// A row is met if the dialect takes at most this many times as long as `flow`.
const SAME_WORK: f64 = 1.25;
const SAME_LOOP: f64 = 2.0;

/// The guard has no arithmetic, which three of the dialects lack.
const GUARDS: [(Dialect, &str); 6] = [
    (
        Dialect::Flow,
        r#"steps.run_a.output.timings.tps > steps.run_b.output.timings.tps and input.backend == "vulkan""#,
    ),
    (
        Dialect::Lemonade,
        "${steps.run_a.output.timings.tps} > ${steps.run_b.output.timings.tps} && ${input.backend} == 'vulkan'",
    ),
    (
        Dialect::Algal,
        r#"["and",
            ["gt", ["get", "steps", "run_a", "output", "timings", "tps"], ["get", "steps", "run_b", "output", "timings", "tps"]],
            ["eq", ["get", "input", "backend"], "vulkan"]]"#,
    ),
    (
        Dialect::Lwir,
        r#"steps.run_a.output.timings.tps > steps.run_b.output.timings.tps && input.backend === "vulkan""#,
    ),
    (
        Dialect::Pyconveyor,
        r#"steps.run_a.output.timings.tps > steps.run_b.output.timings.tps and ctx.backend == "vulkan""#,
    ),
    (
        Dialect::Github,
        "steps.run_a.output.timings.tps > steps.run_b.output.timings.tps && inputs.backend == 'vulkan'",
    ),
];

const TEMPLATES: [(Dialect, &str); 6] = [
    (
        Dialect::Flow,
        "Ticket {{ input.id }} for {{ input.user }} at {{ input.threshold }}",
    ),
    (
        Dialect::Lemonade,
        "Ticket ${input.id} for ${input.user} at ${input.threshold}",
    ),
    (
        Dialect::Algal,
        r#"["sconcat", "Ticket ", ["toText", ["get", "input", "id"]], " for ", ["get", "input", "user"],
            " at ", ["toText", ["get", "input", "threshold"]]]"#,
    ),
    (
        Dialect::Lwir,
        "Ticket {{ input.id }} for {{ input.user }} at {{ input.threshold }}",
    ),
    (
        Dialect::Pyconveyor,
        "Ticket {{ ctx.id }} for {{ ctx.user }} at {{ ctx.threshold }}",
    ),
    (
        Dialect::Github,
        "Ticket ${{ inputs.id }} for ${{ inputs.user }} at ${{ inputs.threshold }}",
    ),
];

const LOOPS: [(Dialect, &str); 2] = [
    (
        Dialect::Flow,
        "numbers | map(it * 2) | where(it > 500) | sum",
    ),
    (
        Dialect::Algal,
        r#"["fold",
            ["filter", ["map", ["get", "numbers"], "x", ["mul", ["get", "x"], 2]], "x", ["gt", ["get", "x"], 500]],
            0, "sum", "x", ["add", ["get", "sum"], ["get", "x"]]]"#,
    ),
];

fn main() {
    let mut rows = Vec::new();
    add(&mut rows, "guard", &GUARDS, SAME_WORK, |dialect, source| {
        let (program, context) = (Engine::new(dialect).condition(source).unwrap(), context());
        Contender::new(dialect.name(), move || {
            program.test(black_box(&context)).unwrap()
        })
    });
    add(
        &mut rows,
        "template",
        &TEMPLATES,
        SAME_WORK,
        |dialect, source| {
            let engine = Engine::new(dialect);
            let program = if dialect == Dialect::Algal {
                engine.expression(source)
            } else {
                engine.text(source)
            };
            running(dialect, program.unwrap(), |text| {
                text.as_str() == Some("Ticket 48213 for ada.lovelace at 0.85")
            })
        },
    );
    add(
        &mut rows,
        "map, filter and fold 1,000 numbers",
        &LOOPS,
        SAME_LOOP,
        |dialect, source| {
            running(
                dialect,
                Engine::new(dialect).expression(source).unwrap(),
                |sum| sum.as_f64() == Some(936_250.0),
            )
        },
    );
    harness::run(rows);
}

/// A row for each source but the first, which is `flow`'s.
fn add(
    rows: &mut Vec<Row>,
    work: &str,
    sources: &[(Dialect, &str)],
    most: f64,
    contender: fn(Dialect, &str) -> Contender,
) {
    rows.extend(sources[1..].iter().map(|&(dialect, source)| Row {
        table: "Dialects".into(),
        name: format!("{dialect}: {work}"),
        ours: contender(dialect, source),
        peers: vec![contender(sources[0].0, sources[0].1)],
        references: Vec::new(),
        target: 1.0 / most,
    }));
}

fn running(
    dialect: Dialect,
    program: Program,
    is_right: impl Fn(Value<'_>) -> bool + 'static,
) -> Contender {
    let (context, mut scratch) = (context(), Scratch::new());
    Contender::new(dialect.name(), move || {
        scratch.reset();
        is_right(
            program
                .run_with_fuel(black_box(&context), &scratch, 100_000)
                .result
                .unwrap(),
        )
    })
}

fn context() -> Context {
    let mut context = Context::from_json(Document::load("run.json").text).unwrap();
    let input = context.as_data().get("input").unwrap().clone();
    context.set(&["ctx"], input.clone()).unwrap();
    context.set(&["inputs"], input).unwrap();
    // A condition of `github` also tests this, as its implied `success()`.
    context
        .set(&["job", "status"], Data::from("success"))
        .unwrap();
    context
        .set(
            &["numbers"],
            Data::list((0..1_000).map(|at| Data::Int(at * 7_919 % 1_000))),
        )
        .unwrap();
    context
}
