//! Mistakes that no format refuses: misspelled keys, files with nothing to run, and damage that hides a file's format.

use flowexpr::Dialect;
use flowexpr_workflow::{Finding, Profile, check, check_detected};

const FLOW: &str = "flow: 1\nsteps:\n  - id: a\n";
const PIPELINE: &str = "steps:\n  - name: a\n    type: io\n    fn: m:f\n";
const RECIPE: &str = r#"{"steps": [{"id": "a", "op": "chat", "branch": [{"goto": "b"}]}, {"id": "b", "op": "chat"}]}"#;
const LWIR: &str = r#"{"apiVersion": "littleworkflow.dev/v0.1", "steps": [{"id": "a", "uses": "tool.call", "with": {"tool": "t"}}]}"#;
const ORGANISM: &str = r#"{"contract": "algal.organism.v1", "cells": [{"id": "src"}, {"id": "sink"}],
    "edges": [{"from": {"cell": "src"}, "to": {"cell": "sink"}}]}"#;

/// The help of each finding with this code.
fn helps(text: &str, code: &str) -> Vec<String> {
    let found = check(text, None, &Profile::default());
    found
        .iter()
        .filter(|finding| finding.code() == code)
        .map(|finding| finding.diagnostic.help.join("; "))
        .collect()
}

/// `json` with one more key before `sibling`.
fn beside(json: &str, sibling: &str, key: &str) -> String {
    json.replacen(
        &format!("\"{sibling}\""),
        &format!("\"{key}\": 1, \"{sibling}\""),
        1,
    )
}

#[test]
fn a_slip_names_the_key_that_was_meant() {
    for (text, meant) in [
        (format!("{FLOW}    if: false"), "when"),
        (format!("{FLOW}    whne: false"), "when"),
        (format!("{FLOW}    When: false"), "when"),
        (format!("{FLOW}    foreach: [1]"), "for_each"),
        (format!("{FLOW}    wiht: {{}}"), "with"),
        (format!("{FLOW}    output: {{type: array, items: {{requried: [a]}}}}"), "required"),
        (format!("{FLOW}ouputs: {{}}"), "outputs"),
        (format!("{PIPELINE}    conditon: ctx.a"), "condition"),
        (format!("{PIPELINE}    if: ctx.a"), "condition"),
        (format!("{PIPELINE}outputs: {{finalAs: a.txt}}"), "final_as"),
        (
            "steps: [{name: c, type: condition, if: ctx.a, then: {name: a, type: io, fn: 'm:f', input: {}}}]".into(),
            "inputs",
        ),
        (beside(RECIPE, "op", "onFail"), "on_fail"),
        (beside(RECIPE, "goto", "if"), "when"),
        (beside(RECIPE, "steps", "input"), "inputs"),
        (beside(LWIR, "uses", "dependsOn"), "needs"),
        (beside(LWIR, "uses", "max_visits"), "maxVisits"),
        (beside(LWIR, "tool", "agrs"), "args"),
        (beside(ORGANISM, "from", "gaurd"), "guard"),
        (beside(ORGANISM, "cell", "prot"), "port"),
        (r#"{"contract": "algal.bench.config.v1", "scorrer": {}}"#.into(), "scorer"),
    ] {
        assert_eq!(helps(&text, "misspelled-key"), [format!("did you mean `{meant}`?")], "{text}");
    }
    assert!(helps(&beside(LWIR, "uses", "when"), "misspelled-key")[0].contains("`decision`"));
    assert_eq!(
        helps(
            &format!("{FLOW}\u{a0}\u{a0}\u{a0}\u{a0}when: false"),
            "misspelled-key"
        )
        .len(),
        1
    );
    assert_eq!(
        helps("flow: 1\nsteps: [{ID: a}]", "structure"),
        ["did you mean `id` instead of `ID`?"]
    );
}

#[test]
fn the_keys_of_hosts_are_no_slips() {
    let keys = "name then user use width input mode retries timeouts needs items x-if _when tags where description \
        max_attempts max_tokens temperature on_complete notes meta label";
    for key in keys.split_whitespace() {
        assert_eq!(
            helps(&format!("{FLOW}    {key}: 1"), "misspelled-key"),
            [""; 0],
            "{key}"
        );
        assert_eq!(
            helps(&beside(RECIPE, "op", key), "misspelled-key"),
            [""; 0],
            "{key}"
        );
    }
    assert_eq!(
        helps(
            &format!("{FLOW}    with: {{if: 1, whne: 2}}"),
            "misspelled-key"
        ),
        [""; 0]
    );
}

#[test]
fn an_edge_must_end_at_a_cell() {
    assert_eq!(helps(ORGANISM, "unknown-cell"), [""; 0]);
    assert_eq!(
        helps(
            &ORGANISM.replace(r#""cell": "sink""#, r#""cell": "snik""#),
            "unknown-cell"
        ),
        ["did you mean `sink`?"]
    );
    assert_eq!(
        helps(
            &ORGANISM.replace(r#""id": "src""#, r#""id": "a""#),
            "unknown-cell"
        )
        .len(),
        1
    );
}

#[test]
fn a_file_with_nothing_to_run_never_passes_in_silence() {
    let codes = |text, dialect| -> Vec<_> {
        check(text, dialect, &Profile::default())
            .iter()
            .map(|finding| finding.code().to_owned())
            .collect()
    };
    for dialect in Dialect::ALL {
        for text in ["hello: world", r#"{"hello": "world"}"#, ""] {
            // An LWIR document is told each member of the header that it lacks.
            let count = if dialect == Dialect::Lwir && text.starts_with('{') {
                6
            } else {
                1
            };
            assert_eq!(codes(text, dialect).len(), count, "{dialect}: {text}");
        }
    }
    assert_eq!(
        codes("hello: world", Dialect::Pyconveyor),
        ["empty-workflow"]
    );
    assert_eq!(
        codes("flow: 1\nhello: world", Dialect::Flow),
        ["empty-workflow"]
    );
    assert_eq!(
        codes(r#"{"contract": "algal.organism.v1"}"#, Dialect::Algal),
        ["empty-workflow"]
    );
    assert_eq!(codes("stpes: []", Dialect::Pyconveyor), ["misspelled-key"]);
    assert_eq!(codes("steps: []", Dialect::Pyconveyor), [""; 0]);
}

#[test]
fn a_damaged_file_is_still_a_workflow_and_the_finding_names_the_damage() {
    let nuls = |text: &str| text.chars().flat_map(|c| [c, '\0']).collect::<String>();
    let flow = |start: &str| FLOW.replace("flow: 1", start);
    for (text, dialect, cause) in [
        (flow("flow:\u{a0}1"), Dialect::Flow, "no-break space"),
        (flow("flow:\u{3000}1"), Dialect::Flow, "U+3000"),
        (flow("flow\u{a0}: 1"), Dialect::Flow, "no-break space"),
        (flow("\u{200b}flow: 1"), Dialect::Flow, "U+200B"),
        (flow("flow：1"), Dialect::Flow, "U+FF1A"),
        (
            FLOW.replace("id: ", "id:\u{a0}"),
            Dialect::Flow,
            "no-break space",
        ),
        (flow("flwo: 1"), Dialect::Flow, "`flwo`"),
        (flow("flow:1"), Dialect::Flow, ""),
        (flow(" flow: 1"), Dialect::Flow, ""),
        (flow("<<<<<<< HEAD\nflow:   1"), Dialect::Flow, ""),
        ("{flow: 1, steps: [".into(), Dialect::Flow, ""),
        (nuls(FLOW), Dialect::Flow, "UTF-16"),
        (nuls(RECIPE), Dialect::Lemonade, "UTF-16"),
        (RECIPE.replace('"', "”"), Dialect::Lemonade, "U+201D"),
        (RECIPE[..40].replace('"', "'"), Dialect::Lemonade, ""),
        (LWIR.replace(' ', "\u{a0}"), Dialect::Lwir, "no-break space"),
        (
            ORGANISM.replace("organism", "organsim"),
            Dialect::Algal,
            "algal.organism.v1",
        ),
        (
            PIPELINE.replace(' ', "\u{a0}"),
            Dialect::Pyconveyor,
            "no-break space",
        ),
        (
            PIPELINE.replace("steps", "stesp"),
            Dialect::Pyconveyor,
            "`steps`",
        ),
    ] {
        let detected = check_detected(&text, &Profile::default());
        let said = |finding: &Finding| finding.to_json().to_string().contains(cause);
        assert!(
            detected.dialect == Some(dialect) && detected.findings.iter().any(said),
            "{text:?}: {detected:#?}"
        );
    }
    for other in [
        "title:\u{a0}A “flow”\nsteps: 1",
        "pump:\n  flow: 1\n  rate: [",
        "flow: 10 litres\nrate: [",
    ] {
        assert_eq!(
            check_detected(other, &Profile::default()).dialect,
            None,
            "{other}"
        );
    }
}
