//! Two threads that share one program, each on a context of its own shape, beside one thread that does the work of both.

use std::hint::black_box;

use flowexpr::{Context, Dialect, Engine, Program, Scratch};
use harness::{Contender, Document, Row};
use serde_json::{Map, Value};

const TARGET: f64 = 1.8;

const GUARD: &str = r#"steps.run_a.output.timings.tps / steps.run_b.output.timings.tps > 1.05 and input.backend == "vulkan""#;
const TEXT: &str = "Ticket {{ input.id }} for {{ input.user }} at {{ input.threshold }}";
const SUM: &str = "items | where(it.score > 0.5) | map(it.amount) | sum";

fn main() {
    // Each thread works for some milliseconds, so that starting it does not count.
    harness::run(vec![
        row("A guard", GUARD, "run.json", Engine::condition, 200_000),
        row("A line of text", TEXT, "run.json", Engine::text, 100_000),
        row(
            "1,000 objects",
            SUM,
            "items.json",
            Engine::expression,
            1_000,
        ),
    ]);
}

fn row(
    name: &str,
    source: &str,
    context: &str,
    compile: fn(&Engine, &str) -> Result<Program, flowexpr::Error>,
    runs: usize,
) -> Row {
    let program = compile(&Engine::new(Dialect::Flow), source).unwrap();
    let context = Document::load(context).value;
    let contexts = [context.clone(), shifted(context)].map(|json| Context::copy_of(&json).unwrap());
    assert_eq!(
        program.eval(&contexts[0]).unwrap(),
        program.eval(&contexts[1]).unwrap()
    );
    let job = move |shape: usize| {
        let mut scratch = Scratch::new();
        (0..runs).all(|_| {
            scratch.reset();
            program
                .run(black_box(&contexts[shape]), &scratch)
                .result
                .is_ok()
        })
    };
    let job = &*Box::leak(Box::new(job));
    let together = move || {
        std::thread::scope(|scope| {
            [0, 1]
                .map(|shape| scope.spawn(move || job(shape)))
                .map(|run| run.join())
        })
    };
    let together = move || together().into_iter().all(|is_right| is_right.unwrap());
    Row {
        table: "Two threads on one program".into(),
        name: name.into(),
        ours: Contender::new("two threads", together).per(2 * runs),
        peers: vec![Contender::new("one thread", move || job(0) && job(1)).per(2 * runs)],
        references: Vec::new(),
        target: TARGET,
    }
}

/// The same data, with a key before all others in every map.
fn shifted(json: &Value) -> Value {
    match json {
        Value::Array(items) => items.iter().map(shifted).collect(),
        Value::Object(map) => {
            let entries = map.iter().map(|(key, value)| (key.clone(), shifted(value)));
            [("_".to_owned(), Value::Null)]
                .into_iter()
                .chain(entries)
                .collect::<Map<_, _>>()
                .into()
        }
        scalar => scalar.clone(),
    }
}
