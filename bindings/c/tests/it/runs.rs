//! Every recorded run and every extreme one, through a C++ program.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use flowexpr_testkit::{cases, extremes};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::toolchain::{Linking, SCRATCH, build, in_checkout, output};

static STEPPER: LazyLock<PathBuf> = LazyLock::new(|| {
    build(
        &in_checkout("bindings/c/tests/programs/step.cpp"),
        Linking::Shared,
    )
});

/// An object whose values stay JSON text, so that integers and key order stay exact.
type Members<'l> = BTreeMap<String, &'l RawValue>;

/// A case in the form that `step.cpp` reads.
fn request(case: &str) -> String {
    let case: Members<'_> = serde_json::from_str(case).unwrap();
    let json = |name, absent| case.get(name).map_or(absent, |json| json.get());
    let members = |name| serde_json::from_str::<Members<'_>>(json(name, "{}")).unwrap();
    let text = |json| serde_json::from_str::<String>(json).unwrap();

    let profile = members("roots")
        .keys()
        .map(|root| format!("roots.{root} = 'json'\n"))
        .collect();
    let mut limits = members("limits");
    limits.extend(case.get("fuel").map(|&fuel| ("fuel".into(), fuel)));
    let mut fields = vec![
        text(json("dialect", "")),
        text(json("source", "")),
        profile,
        serde_json::to_string(&limits).unwrap(),
        format!(
            r#"{{"inputs": {}, "roots": {}}}"#,
            json("inputs", "null"),
            json("roots", "null")
        ),
        members("results").len().to_string(),
    ];
    for (id, result) in members("results") {
        let (kind, value) = serde_json::from_str::<Members<'_>>(result.get())
            .unwrap()
            .pop_first()
            .unwrap();
        let value = if kind == "output" {
            value.get().into()
        } else {
            text(value.get())
        };
        fields.extend([id, kind, value]);
    }
    fields
        .iter()
        .map(|field| format!("{}:{field}", field.len()))
        .collect()
}

fn requests<'l>(name: &str, cases: impl Iterator<Item = &'l String>) -> File {
    let path = Path::new(SCRATCH).join(name);
    fs::write(&path, cases.map(|case| request(case)).collect::<String>()).unwrap();
    File::open(path).unwrap()
}

/// An answer of `step.cpp`, with its fault and its delays as the cases spell them.
fn response(line: &str) -> Value {
    let mut response: Value = serde_json::from_str(line).unwrap();
    response["failed"] = response["fault"]["step_name"].clone();
    for task in response["tasks"]
        .as_object_mut()
        .into_iter()
        .flat_map(|tasks| tasks.values_mut())
    {
        let seconds = task
            .as_object_mut()
            .unwrap()
            .remove("delay")
            .unwrap()
            .as_f64()
            .unwrap();
        if seconds > 0.0 {
            task["delay"] =
                json!(flowexpr::Duration((seconds * 1000.0).round() as i64).to_string());
        }
    }
    response
}

#[test]
fn every_run_ends_as_recorded_and_resumes_from_its_journal() {
    let all = cases::run_lines();
    let printed = output(Command::new(&*STEPPER).stdin(requests("runs", all.iter())));
    let responses: Vec<_> = printed.split_terminator('\n').map(response).collect();
    assert_eq!(responses.len(), all.len());
    for (case, got) in all.iter().zip(&responses) {
        // To C, a delay of zero is no delay.
        let case: Value = serde_json::from_str(&case.replace(r#","delay":"0s""#, "")).unwrap();
        assert!(
            cases::passes(&case["expect"], got),
            "{} gave {got}",
            case["id"]
        );
    }
}

#[test]
fn every_extreme_run_ends_or_gets_its_refusal() {
    let all = extremes::runs();
    let requests = requests("extreme-runs", all.iter().map(|extreme| &extreme.request));
    let printed = extremes::confined(&*STEPPER)
        .arg("extremes")
        .stdin(requests)
        .output()
        .unwrap();
    extremes::assert_responses(&all, String::from_utf8(printed.stdout).unwrap().lines());
}
