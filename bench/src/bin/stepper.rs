//! What a step costs the stepper, in a long workflow and after large outputs, beside what it costs in a small one.
//! For `flow: 2` the cost of a task is also measured in each shape of workflow, both in a run and in resuming one.

use flowexpr::{Data, Dialect};
use flowexpr_workflow::{Profile, Run, Start, Status, Workflow};
use harness::{Contender, Row};
use serde_json::{Value, json};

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
        step.as_object_mut().unwrap().retain(|key, _| {
            at > 0 || ["id", "name", "op", "uses", "type", "fn"].contains(&key.as_str())
        });
        if dialect == Dialect::Lwir {
            step["with"] = json!({"tool": "t"});
            step["output"] = json!({"mode": "json", "schema": true});
        }
        step
    };
    let mut document = match dialect {
        Dialect::Lwir => json!({
            "apiVersion": "littleworkflow.dev/v0.1", "kind": "Workflow", "metadata": {"name": "chain"},
            "input": {"schema": true}, "output": {"schema": true}, "permissions": {"tools": ["t"]},
        }),
        _ => json!({"flow": 1}),
    };
    document["steps"] = (0..steps).map(step).collect();
    document.to_string()
}

fn stepping(name: &'static str, dialect: Dialect, steps: usize, output_bytes: usize) -> Contender {
    let workflow = Workflow::compile(&chain(dialect, steps), dialect, &Profile::default()).unwrap();
    let rows = (0..output_bytes / 100).map(|at| {
        Data::map([
            ("id", Data::Int(at as i64)),
            ("text", "x".repeat(80).as_str().into()),
        ])
    });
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

/// Gives the steps of a version 2 workflow that has this many tasks. `inputs.items` has as many elements, and
/// `inputs.pairs` half as many.
type Shape = fn(usize) -> Vec<Value>;

const SHAPES: [(&str, Shape); 4] = [
    ("chain", |tasks| {
        (0..tasks).map(|at| reader(at, at.checked_sub(1))).collect()
    }),
    ("needs", |tasks| {
        let step = |at: usize| {
            let mut step = reader(at, at.checked_sub(2));
            step["needs"] = Vec::from_iter(at.checked_sub(2).map(|need| format!("s{need}"))).into();
            step
        };
        (0..tasks).map(step).collect()
    }),
    ("for_each", |_| {
        vec![json!({"id": "each", "for_each": "{{ inputs.items }}", "with": {"n": "{{ item }}"}})]
    }),
    ("groups", |_| {
        let steps = json!([{"id": "s0", "with": {"n": "{{ item }}"}}, reader(1, Some(0))]);
        vec![
            json!({"id": "each", "for_each": "{{ inputs.pairs }}", "concurrency": 8, "steps": steps}),
        ]
    }),
];

/// A task that reads the output of the step `source`.
fn reader(at: usize, source: Option<usize>) -> Value {
    let n = source.map_or(json!(1), |source| {
        json!(format!("{{{{ steps.s{source}.output }}}}"))
    });
    json!({"id": format!("s{at}"), "with": {"n": n}})
}

fn prepare(shape: Shape, tasks: usize) -> (Workflow, Start) {
    let text =
        json!({"flow": 2, "inputs": {"items": "json", "pairs": "json"}, "steps": shape(tasks)})
            .to_string();
    let mut profile = Profile::default();
    // A file of 100,000 steps has more values than the default admits.
    profile.limits.document_nodes *= 10;
    let numbers = |count: usize| Data::list((0..count as i64).map(Data::Int));
    let inputs = Data::map([("items", numbers(tasks)), ("pairs", numbers(tasks / 2))]);
    (
        Workflow::compile(&text, Dialect::Flow, &profile).unwrap(),
        Start::new(inputs),
    )
}

/// Takes a run to its end, and returns how many tasks it had.
fn finish(run: &mut Run) -> usize {
    let mut finished = 0;
    while let ready @ [_, ..] = &run.take_ready()[..] {
        ready
            .iter()
            .for_each(|task| run.finish(&task.id, Ok(Data::Int(1))).unwrap());
        finished += ready.len();
    }
    finished
}

fn running(name: &'static str, shape: Shape, tasks: usize) -> Contender {
    let (workflow, start) = prepare(shape, tasks);
    let whole_run = move || {
        let mut run = workflow.start(start.clone());
        finish(&mut run) == tasks && run.status() == Status::Completed
    };
    Contender::new(name, whole_run).per(tasks)
}

fn resuming(name: &'static str, shape: Shape, tasks: usize) -> Contender {
    let (workflow, start) = prepare(shape, tasks);
    let mut run = workflow.resume(start.clone(), "").unwrap();
    finish(&mut run);
    let journal = run.take_journal().unwrap();
    Contender::new(name, move || {
        workflow.resume(start.clone(), &journal).unwrap().status() == Status::Completed
    })
    .per(tasks)
}

/// Each size beside the smallest, so that a row shows both its cost and whether that is flat.
fn version_2_rows() -> Vec<Row> {
    type Measure = fn(&'static str, Shape, usize) -> Contender;
    let measures: [(&str, Measure); 2] = [
        ("Stepper, flow: 2, for each task", running),
        ("Resuming, for each task", resuming),
    ];
    let mut rows = Vec::new();
    for (table, measure) in measures {
        for (name, shape) in SHAPES {
            rows.extend(
                [("1,000", 1_000), ("100,000", 100_000)].map(|(size, tasks)| Row {
                    table: table.into(),
                    name: format!("{name}: {size} tasks"),
                    ours: measure("flowexpr", shape, tasks),
                    peers: vec![measure("10 tasks", shape, 10)],
                    references: Vec::new(),
                    target: 1.0 / FLAT,
                }),
            );
        }
    }
    rows
}

fn main() {
    let rows = [
        Dialect::Flow,
        Dialect::Lemonade,
        Dialect::Lwir,
        Dialect::Pyconveyor,
    ]
    .into_iter()
    .flat_map(|dialect| {
        [
            ("10,000 steps", 10_000, 1_000),
            ("1 MB outputs", 10, 1_000_000),
        ]
        .map(|(name, steps, output_bytes)| Row {
            table: "Stepper, for each step".into(),
            name: format!("{dialect}: {name}"),
            ours: stepping("flowexpr", dialect, steps, output_bytes),
            peers: vec![stepping("10 steps, 1 KB", dialect, 10, 1_000)],
            references: Vec::new(),
            target: 1.0 / FLAT,
        })
    });
    harness::run(rows.chain(version_2_rows()).collect());
}
