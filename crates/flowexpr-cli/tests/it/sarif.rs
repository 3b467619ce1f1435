//! What code scanning needs of a SARIF log.

use serde_json::Value;

use crate::sandbox::Sandbox;

const FAULTY: &str =
    "flow: 1\nsteps:\n  - {id: a, say: '😀 {{ steps.b }}'}\n  - {id: c, if: 'true'}\n";

fn run_on(text: &str) -> Value {
    let sandbox = Sandbox::new().file("w.yaml", text);
    let log = sandbox
        .run(&["check", "--format", "sarif"])
        .ends(1, &[])
        .out;
    serde_json::from_str::<Value>(&log).unwrap()["runs"][0].take()
}

fn fingerprints(text: &str) -> Vec<Value> {
    let run = run_on(text);
    let results = run["results"].as_array().unwrap().iter();
    results
        .map(|result| result["partialFingerprints"]["primaryLocationLineHash"].clone())
        .collect()
}

#[test]
fn each_rule_is_described_and_has_help() {
    let run = run_on(FAULTY);
    let [warning, error] = &run["tool"]["driver"]["rules"].as_array().unwrap()[..] else {
        panic!("{run}");
    };
    for (rule, level, help) in [
        (warning, "warning", "`# flowexpr: allow misspelled-key`"),
        (error, "error", "cannot be silenced"),
    ] {
        let text = |key: &str| rule[key]["text"].as_str().unwrap();
        assert!(text("fullDescription").starts_with(text("shortDescription")));
        assert!(text("help").contains(help), "{rule}");
        assert_eq!(rule["defaultConfiguration"]["level"], level);
    }
}

#[test]
fn a_fingerprint_is_githubs_and_outlives_other_edits() {
    // GitHub's action for uploads gave these.
    let expected = ["2e15f8946097750f:1", "e7ef5d74efa5dc23:1"];
    assert_eq!(fingerprints(FAULTY), expected);
    let moved = format!("\u{feff}# A note\n\n{}", FAULTY.replace("  -", "    -"));
    assert_eq!(fingerprints(&moved.replace('\n', "\r\n")), expected);
}

#[test]
fn lines_that_are_alike_have_different_fingerprints() {
    let mut all = fingerprints(&format!("flow: 1\nsteps:\n{}", "- no step\n".repeat(30)));
    all.sort_by_key(Value::to_string);
    all.dedup();
    assert_eq!(all.len(), 30);
}
