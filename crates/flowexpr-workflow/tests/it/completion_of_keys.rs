//! Completion of the keys of workflow files and scenarios. A `‸` in a text is the caret.

use flowexpr::{Completion, Dialect, Secrets};
use flowexpr_workflow::{FileAssistant, Format, Profile, Scenario, Subject, complete_scenario};

const PROFILE: &str = r#"
step_keys = ["queue"]
[roots]
site = {type = "object", properties = {region = "string"}}
[uses.mail]
with = {type = "object", properties = {to = "string", copy = {type = "array", items = {type = "object", properties = {name = "string"}}}}}
"#;

const WORKFLOW: &str = r#"flow: 2
inputs: {level: "int", ticket: {type: object, properties: {title: "string", tags: "list[string]"}}, "a: b": "int"}
defaults: {"a: b": 1, ticket: {title: t, tags: []}}
steps:
  - {id: rate, run: rate, output: {type: object, properties: {score: "int"}}}
  - {id: twice, value: 2}
  - {id: ask, run: ask}
outputs: "{{ steps.ask.output.rows[0].name }}"
"#;

fn ask(marked: &str, complete: impl FnOnce(&str, usize) -> Vec<Completion>) -> Vec<Completion> {
    complete(&marked.replace('‸', ""), marked.find('‸').unwrap())
}

fn in_file(dialect: Option<Dialect>, marked: &str) -> Vec<Completion> {
    let profile = Profile::parse(PROFILE).unwrap();
    ask(marked, |text, offset| {
        FileAssistant::new(dialect, &profile).complete(text, offset)
    })
}

fn subject() -> Subject {
    Subject::compile(
        WORKFLOW,
        Dialect::Flow,
        None,
        &Profile::parse(PROFILE).unwrap(),
    )
    .unwrap()
}

fn in_scenario(marked: &str) -> Vec<Completion> {
    ask(marked, |text, offset| {
        complete_scenario(text, offset, |_| Some(subject()))
    })
}

fn labels(offered: Vec<Completion>) -> String {
    let labels: Vec<_> = offered.into_iter().map(|it| it.symbol.label).collect();
    labels.join(" ")
}

/// The text after choosing `label`.
fn chosen(marked: &str, offered: &[Completion], label: &str) -> String {
    let mut text = marked.replace('‸', "");
    let Some(completion) = offered.iter().find(|it| it.symbol.label == label) else {
        panic!("{marked:?} does not offer {label}");
    };
    text.replace_range(completion.span.clone(), &completion.insert);
    text
}

#[test]
fn a_map_offers_the_keys_that_it_lacks() {
    for (marked, expected) in [
        (
            "flow: 2\nname: n\nsteps: []\n‸",
            "description inputs defaults outputs",
        ),
        (
            "flow: 1\nsteps:\n- id: a\n  ‸\n- id: b",
            "when for_each output uses with run command env timeout retry",
        ),
        (
            "flow: 2\nsteps:\n- id: a\n  value: 1\n  wh‸\n",
            "needs when for_each repeat output on_error name description steps",
        ),
        (
            "flow: 2\nsteps:\n- {id: a, name: n, run: r, for_each: x, ‸}",
            "needs when as concurrency repeat output on_error description retry uses with env timeout queue",
        ),
        (
            "flow: 2\nsteps:\n- id: a\n  run: r\n  retry: {max: 2, ‸",
            "when delay",
        ),
        (
            "flow: 2\nsteps:\n- id: a\n  repeat:\n    ‸\n  run: r",
            "until max",
        ),
        (
            "flow: 2\nsteps:\n- id: a\n  uses: mail\n  with:\n    ‸",
            "copy to",
        ),
        (
            "flow: 2\nsteps:\n- id: a\n  uses: mail\n  with:\n    copy:\n    - ‸",
            "name",
        ),
        (
            "flow: 2\ninputs: {a: 'int', b: 'int'}\ndefaults:\n  a: 1\n  ‸",
            "b",
        ),
        (
            "{\"steps\": [{\"id\": \"a\", \"op\": \"sleep\",\n  ‸\n  \"params\": {}}]}",
            "when extract branch on_done on_fail",
        ),
        (
            "{\"contract\": \"algal.organism.v1\", \"edges\": [{\"to\": {\"‸\"}}]}",
            "cell port",
        ),
        (
            "{\"apiVersion\": \"littleworkflow.dev/v0.1\", \"permissions\": {\"tools\": []\n‸}}",
            "models secrets network",
        ),
        (
            "models: {}\nsteps:\n- name: a\n  type: io\n  fn: a:b\noutputs:\n  ‸",
            "dir final_as",
        ),
        (
            r#"{"contract": "algal.organism.v1", "cells": [{"kind": "recall", "query": {‸}}]}"#,
            "contract program",
        ),
        (
            r#"{"apiVersion": "littleworkflow.dev/v0.1", "input": {"schema": {"items": {"type": "array", ‸}}}}"#,
            "const enum minimum maximum minLength maxLength minItems maxItems items properties required additionalProperties \
          propertyNames anyOf oneOf title description examples",
        ),
        // These are no keys.
        ("flow: 2\nsteps:\n- id: a\n  run: |\n    ‸", ""),
        ("flow: 2\nsteps:\n- id: a\n  run: 'a, ‸'", ""),
        ("flow: 2\n# a, ‸\nsteps: []", ""),
        ("flow: 2\nsteps:\n-‸", ""),
        (
            "flow: 2\nsteps:\n- {id: a, run: r}\n- id: b\n  needs:\n  - ‸",
            "a",
        ),
        // These are no workflows.
        ("services: {}\n‸", ""),
        ("{\"name\": \"n\", \"scripts\": {‸}}", ""),
    ] {
        assert_eq!(labels(in_file(None, marked)), expected, "{marked}");
        let windows = format!("\u{feff}{}", marked.replace('\n', "\r\n"));
        assert_eq!(labels(in_file(None, &windows)), expected, "{windows:?}");
    }
}

#[test]
fn a_key_is_written_as_its_place_needs() {
    for (dialect, marked, label, expected) in [
        (None, "‸", "flow", "flow: 2"),
        (
            None,
            "# A note\nname: n\nfl‸\n",
            "flow",
            "# A note\nname: n\nflow: 2\n",
        ),
        (None, "‸", "models", "models: "),
        (None, "name: CI\n‸", "on", "name: CI\non: "),
        (None, "name: Set up\nr‸", "runs", "name: Set up\nruns: "),
        (
            None,
            "on: push\njobs:\n  a:\n    ‸",
            "runs-on",
            "on: push\njobs:\n  a:\n    runs-on: ",
        ),
        (
            None,
            "{‸}",
            "contract",
            r#"{"contract": "algal.organism.v1"}"#,
        ),
        (
            None,
            r#"{"api‸"}"#,
            "apiVersion",
            r#"{"apiVersion": "littleworkflow.dev/v0.1"}"#,
        ),
        (Some(Dialect::Flow), "‸", "steps", "steps: "),
        (Some(Dialect::Pyconveyor), "‸", "steps", "steps: "),
        (Some(Dialect::Lemonade), "‸", "steps", r#"{"steps": "#),
        (
            None,
            "flow: 2\nsteps:\n  - ‸",
            "id",
            "flow: 2\nsteps:\n  - id: ",
        ),
        (
            None,
            "flow: 2\nst‸pes:\n  - id: a",
            "steps",
            "flow: 2\nsteps:\n  - id: a",
        ),
        (
            None,
            r#"{"flow": 2, "st‸pes": []}"#,
            "steps",
            r#"{"flow": 2, "steps": []}"#,
        ),
    ] {
        assert_eq!(chosen(marked, &in_file(dialect, marked), label), expected);
    }
}

#[test]
fn a_scenario_offers_its_keys_and_the_names_of_its_workflow() {
    for (marked, expected) in [
        ("‸", "workflow cell inputs roots results filters expect"),
        ("inputs:\n  level: 1\n  ‸\nresults: {}", "ticket a: b"),
        ("inputs:\n  ticket: {‸", "title tags"),
        ("roots:\n  site:\n    ‸", "region"),
        ("results:\n  ‸", "rate ask"),
        ("results:\n  ask:\n  - output: {rows: [{}, {‸}]}", "name"),
        ("results:\n  rate:\n  - ‸", "output error"),
        ("results:\n  rate:\n  - output: {‸}", "score"),
        ("{\"expect\": {\"steps\": {\"‸", "rate twice ask"),
        ("expect:\n  status: failed\n  ‸", "steps output error"),
        ("expect:\n  status: ‸", ""),
    ] {
        assert_eq!(labels(in_scenario(marked)), expected, "{marked}");
    }
    let marked = "inputs:\n  ‸";
    assert_eq!(
        chosen(marked, &in_scenario(marked), "a: b"),
        "inputs:\n  \"a: b\": "
    );
    let alone = ask("expect: {‸}", |text, offset| {
        complete_scenario(text, offset, |_| None)
    });
    assert_eq!(labels(alone), "status steps output error");
}

#[test]
fn a_refused_input_has_its_place_in_the_scenario() {
    for (text, expected) in [
        ("inputs: {levle: 1}", Some(("unknown_name", "levle"))),
        ("inputs: {level: high}", Some(("type", "level"))),
        ("results: {}\ninputs: {}", Some(("missing", "inputs"))),
        (
            "inputs: {level: 1}\nroots: {site: 1}",
            Some(("type", "site")),
        ),
        ("inputs: {level: high}\nexpect: {status: failed}", None),
        ("inputs: {level: 1}\nresults: {rate: {error: down}}", None),
    ] {
        let scenario = Scenario::parse(text, Format::Yaml).unwrap();
        let played = subject()
            .play(&scenario, &Secrets::default(), false)
            .unwrap();
        let refusal = scenario.refusal(&played.report);
        let found = refusal
            .as_ref()
            .map(|it| (&*it.diagnostic.code, &text[it.span.clone()]));
        assert_eq!(found, expected, "{text}");
    }
}
