//! The printed schemas, judged by an independent validator on the examples and the recorded documents.

use std::fs;

use flowexpr::Limits;
use flowexpr_testkit::{cases, manual};
use flowexpr_workflow::{Document, Format, Options, Profile, Scenario};
use jsonschema::Validator;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn printed(sandbox: &Sandbox, kind: &str) -> Value {
    serde_json::from_str(&sandbox.run(&["schema", kind]).fine()).unwrap()
}

/// Building a validator checks the schema against that of its draft.
fn validator(kind: &str) -> Validator {
    jsonschema::validator_for(&printed(&Sandbox::new(), kind)).unwrap()
}

fn yaml(text: &str) -> Option<Value> {
    let data = Document::parse(text, Options::new(Format::Yaml))
        .ok()?
        .to_data()
        .ok()?;
    serde_json::from_str(&data.to_json_text().ok()?).ok()
}

#[test]
fn every_example_fits_its_schema() {
    let (flow, scenario, mut counts) = (validator("flow"), validator("scenario"), [0, 0]);
    let folders = fs::read_dir(manual::root().join("examples"))
        .unwrap()
        .map(|folder| folder.unwrap().path());
    for path in folders
        .filter_map(|folder| fs::read_dir(folder).ok())
        .flatten()
        .map(|file| file.unwrap().path())
    {
        let name = path.to_string_lossy();
        let Some(file) = fs::read_to_string(&path)
            .ok()
            .filter(|_| name.ends_with(".yaml"))
        else {
            continue;
        };
        let file = yaml(&file).unwrap();
        if name.contains(".scenario.") || file.get("flow").is_some() {
            let is_flow = file.get("flow").is_some();
            counts[usize::from(is_flow)] += 1;
            if is_flow { &flow } else { &scenario }
                .validate(&file)
                .unwrap_or_else(|error| panic!("{name}: {error}"));
        }
    }
    assert!(counts[0] >= 15 && counts[1] >= 3, "{counts:?}");
}

#[test]
fn sound_documents_fit_and_most_with_a_fault_of_structure_do_not() {
    let [either, first, second] = ["flow", "flow-1", "flow-2"].map(validator);
    let (mut sound, mut refused, mut missed) = (0, 0, Vec::new());
    for case in cases::lines().into_iter().chain(cases::run_lines()) {
        let case: Value = serde_json::from_str(&case).unwrap_or_default();
        let is_document =
            case["dialect"] == "flow" && (case["mode"] == "document" || case["mode"] == "run");
        let Some(file) = case["source"]
            .as_str()
            .filter(|_| is_document)
            .and_then(yaml)
        else {
            continue;
        };
        match &case["expect"]["findings"][0]["code"] {
            Value::Null => {
                let (own, other) = if file["flow"] == 1 {
                    (&first, &second)
                } else {
                    (&second, &first)
                };
                assert!(
                    either.is_valid(&file) && own.is_valid(&file) && !other.is_valid(&file),
                    "{case}"
                );
                sound += 1;
            }
            code if code != "structure" => {}
            _ if either.is_valid(&file) => missed.push(file),
            _ => refused += 1,
        }
    }
    // The schema leaves to `check` a step that does nothing, and what depends on another key or step.
    assert!(
        sound > 300 && refused > 25 && missed.len() <= 5,
        "{sound} {refused} {missed:?}"
    );
}

#[test]
fn the_schema_of_a_scenario_agrees_with_its_reader() {
    let schema = validator("scenario");
    for text in [
        "{results: {a: [{output: null}, {error: x}], 'b[0]': {output: 1}}, roots: null}",
        "filters: {a.b: {output: 1}, a.c: [{input: 1, args: [], error: x}]}",
        "expect: {status: failed, error: {step: a}, steps: {a: [{delay: 1s}], b: {params: 1}}}",
        "result: {}",
        "results: {a: {}}",
        "results: {a: {output: 1, error: x}}",
        "results: {a: {error: 1}}",
        "filters: {a.b: {args: 1, output: 1}}",
        "expect: {steps: {a: {outputs: 1}}}",
        "{changed: [a], results: {a: {env: {B: 1}, cancel: true}}, expect: {reason: x, steps: {a: {outcome: failed}}}}",
        "changed: a",
        "results: {a: {cancel: 1}}",
    ] {
        assert_eq!(
            schema.is_valid(&yaml(text).unwrap()),
            Scenario::parse(text, Format::Yaml).is_ok(),
            "{text}"
        );
    }
}

#[test]
fn the_schema_of_a_profile_agrees_with_its_reader() {
    let schema = validator("profile");
    for text in [
        &fs::read_to_string(manual::root().join("examples/host/flowexpr.toml")).unwrap(),
        "allow = ['maybe-type']\nstep_keys = ['queue']\nlemonade.ops = ['x']\nlimits.tasks = 5\nuses.a.with = 'int'",
        "root.a = 'int'",
        "limits.task = 5",
        "uses.a.input = 'int'",
        "filters.slug = {input = 'int', returns = 'int'}",
        "filters.'a.b' = {input = 'int'}",
        "formats = [{conditions = ['if']}]",
    ] {
        assert_eq!(
            schema.is_valid(&toml::from_str(text).unwrap()),
            Profile::parse(text).is_ok(),
            "{text}"
        );
    }
    // A limit that the engine gains must be described too.
    let described = &printed(&Sandbox::new(), "profile")["properties"]["limits"]["properties"];
    let fields = format!("{:#?}", Limits::default());
    let names = fields
        .lines()
        .filter_map(|line| Some(line.split_once(':')?.0.trim()));
    assert_eq!(
        Vec::from_iter(names.filter(|name| described.get(name).is_none())),
        [""; 0]
    );
}

#[test]
fn a_task_may_have_the_keys_of_the_profile() {
    let file = json!({"flow": 2, "steps": [{"id": "a", "queue": "slow"}]});
    let schema = printed(
        &Sandbox::new().file("flowexpr.toml", "step_keys = ['queue']\n[uses.mail]"),
        "flow-2",
    );
    assert!(jsonschema::is_valid(&schema, &file) && !validator("flow-2").is_valid(&file));
    assert_eq!(
        schema["$defs"]["task"]["properties"]["uses"]["examples"],
        json!(["mail"])
    );
}
