//! What a step costs the stepper, in a long workflow and after large outputs, beside what it costs in a small one.

use flowexpr::{Data, Dialect};
use flowexpr_workflow::{Profile, Start, Status, Workflow};
use harness::{Contender, Row};
use serde_json::json;

/// A cost counts as flat if it grows by less than this, which leaves room for the processor's caches.
const FLAT: f64 = 2.5;

/// Each step has a condition on the step before it, and takes that step's whole output as a parameter.
fn chain(dialect: Dialect, steps: usize) -> String {
    let step = |at: usize| {
        let (id, before) = (format!("s{at}"), format!("s{}", at.saturating_sub(1)));
        let mut step = match dialect {
            Dialect::Flow => {
                json!({"id": id, "when": format!("steps.{before}.output.n > 0"), "with": {"rows": format!("{{{{ steps.{before}.output }}}}")}})
            }
            Dialect::Lemonade => {
                json!({"id": id, "op": "chat", "when": format!("${{{before}.n}} > 0"), "params": {"rows": format!("${{{before}}}")}})
            }
            Dialect::Lwir => {
                json!({"id": id, "uses": "tool.call", "needs": [before], "input": {"rows": format!("{{{{ steps.{before}.output }}}}")}})
            }
            _ => {
                json!({"name": id, "type": "io", "fn": "a:b", "condition": format!("steps.{before}.n > 0"), "inputs": {"rows": format!("{{{{ steps.{before} }}}}")}})
            }
        };
        step.as_object_mut()
            .unwrap()
            .retain(|key, _| at > 0 || ["id", "name", "op", "uses", "type", "fn"].contains(&key.as_str()));
        step
    };
    json!({"flow": 1, "steps": (0..steps).map(step).collect::<Vec<_>>()}).to_string()
}

fn stepping(name: &'static str, dialect: Dialect, steps: usize, output_bytes: usize) -> Contender {
    let workflow = Workflow::compile(&chain(dialect, steps), dialect, &Profile::default()).unwrap();
    let rows = (0..output_bytes / 100)
        .map(|at| Data::map([("id", Data::Int(at as i64)), ("text", "x".repeat(80).as_str().into())]));
    let output = Data::map([("n", Data::Int(1)), ("rows", Data::list(rows))]);
    let whole_run = move || {
        let mut run = workflow.start(Start::new(Data::Null));
        while let Some(task) = run.take_ready().pop() {
            run.finish(&task.id, Ok(output.clone())).unwrap();
        }
        run.status() == Status::Completed
    };
    Contender::new(name, whole_run).per(steps)
}

fn main() {
    let rows = [Dialect::Flow, Dialect::Lemonade, Dialect::Lwir, Dialect::Pyconveyor].into_iter().flat_map(|dialect| {
        [("10,000 steps", 10_000, 1_000), ("1 MB outputs", 10, 1_000_000)].map(|(name, steps, output_bytes)| Row {
            table: "Stepper, for each step".into(),
            name: format!("{dialect}: {name}"),
            ours: stepping("flowexpr", dialect, steps, output_bytes),
            peers: vec![stepping("10 steps, 1 KB", dialect, 10, 1_000)],
            references: Vec::new(),
            target: 1.0 / FLAT,
        })
    });
    harness::run(rows.collect());
}
