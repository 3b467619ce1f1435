//! No function or operator may go without a worst case.

use std::collections::BTreeSet;
use std::fs;

use flowexpr::{Dialect, Engine, ToValue};
use serde_json::Value;

use crate::cases::Case;

pub fn require_all(dialect: Dialect, cases: &[Case]) {
    let functions = dialect
        .functions()
        .iter()
        .flat_map(|(_, functions)| *functions);
    let mut lacking: BTreeSet<_> = functions
        .map(|function| function.name())
        .chain(operators(dialect))
        .collect();
    for case in cases {
        let Some(name) = case.name.as_deref() else {
            continue;
        };
        assert!(
            case.program().calls().contains(&name),
            "{case} does not use `{name}`"
        );
        lacking.remove(name);
    }
    assert!(
        lacking.is_empty(),
        "cases/{dialect}.txt has no worst case for {lacking:?}"
    );
}

/// Only its parser knows a dialect's operators, so they are gathered from what it makes of the recorded cases.
fn operators(dialect: Dialect) -> Vec<&'static str> {
    let file = format!(
        "{}/../../crates/flowexpr-testkit/conformance/{dialect}.jsonl",
        env!("CARGO_MANIFEST_DIR")
    );
    let (engine, mut names) = (Engine::new(dialect), Vec::new());
    for case in fs::read_to_string(file)
        .unwrap()
        .lines()
        .flat_map(serde_json::from_str::<Value>)
    {
        let mode = case["mode"].as_str().unwrap().parse();
        if let Ok(program) = mode.and_then(|mode| engine.compile(mode, case["source"].to_value())) {
            names.extend(program.calls());
        }
    }
    names
}
