//! Files of version 0.1.0 whose types have keywords that cannot be checked.

use std::fs;

use crate::sandbox::{Sandbox, encodings};

/// Each `·` is where `--fix` puts `x-`.
const WORKFLOW: &str = r##"flow: 1
inputs:
  name: {type: string, ·pattern: "^(?!admin)", ·not: {pattern: "(?=root)"}}
  labels:
    type: object
    "·unevaluatedProperties": false  # No other keys.
    ·patternProperties: {"^(?!x)": "int"}
    ·additionalProperties: false
  owner: {·$ref: "person.json", ·widget: picker}
  size: {type: integer, minimum: 0, ·exclusiveMinimum: true}
steps:
  - id: greet
    with: {to: "{{ inputs.name }}", from: "{{ site.host }}"}
"##;

const PROFILE: &str = r#"# The roots of our host.
[roots.site]
type = "object"
properties.host = { type = "string", "·pattern" = '^(?!localhost)' }

[roots.site.·unevaluatedProperties]
type = "string"

[roots.site.·not.properties.a]
pattern = '(?=a)'

[roots.site.·not.properties.b]
const = 1

[filters."acme.slug"]
input = { type = "string", ·minLength = "1" }
args = ["int", { '·$ref' = "width.json" }]
returns = "string"

[[formats]]
files = ["jobs/*.yaml"]
templates = ["run"]
roots.job.·name = "string"
roots.job.·tags.type = "array"
roots.job.·tags.items = "string"
"#;

fn stored(text: &str) -> String {
    text.replace('·', "")
}

fn read(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    fs::read(sandbox.0.path().join(name)).unwrap()
}

#[test]
fn fix_renames_what_cannot_be_checked_and_keeps_the_rest() {
    let sandbox = Sandbox::new()
        .file("w.yaml", stored(WORKFLOW))
        .file("flowexpr.toml", stored(PROFILE));
    sandbox
        .run(&["check", "w.yaml"])
        .ends(2, &["flowexpr.toml", "check --fix"]);
    sandbox
        .run(&["check", "--fix", "w.yaml"])
        .ends(0, &["Put `x-` before"]);
    assert_eq!(
        String::from_utf8(read(&sandbox, "flowexpr.toml")).unwrap(),
        PROFILE.replace('·', "x-")
    );
    assert_eq!(
        String::from_utf8(read(&sandbox, "w.yaml")).unwrap(),
        WORKFLOW.replace('·', "x-")
    );
    assert!(
        sandbox
            .run(&["check", "--fix", "w.yaml"])
            .fine()
            .contains("no findings.")
    );
}

#[test]
fn a_profile_keeps_its_encoding() {
    let profile = PROFILE.replace('\n', "\r\n");
    for (old, new) in encodings(&stored(&profile))
        .into_iter()
        .zip(encodings(&profile.replace('·', "x-")))
    {
        let sandbox = Sandbox::new()
            .file("w.yaml", WORKFLOW.replace('·', "x-"))
            .file("host.toml", old);
        sandbox
            .run(&["check", "--fix", "--host", "host.toml", "w.yaml"])
            .ends(0, &[]);
        assert!(read(&sandbox, "host.toml") == new);
    }
}

#[test]
fn a_map_of_types_goes_under_properties() {
    for (name, old, new) in [
        (
            "w.yaml",
            "flow: 1\nsteps:\n- {id: a, output: {score: \"float\", by: {name: \"string\"}}}\n",
            "flow: 1\nsteps:\n- {id: a, output: {type: object, properties: {score: \"float\", by: {type: object, properties: {name: \"string\"}}}}}\n",
        ),
        (
            "w.yaml",
            "flow: 1\r\nsteps:\r\n- output:\r\n    title: \"string\" # Short.\r\n    score: \"float\"\r\n  id: a\r\n",
            "flow: 1\r\nsteps:\r\n- output:\r\n    type: object\r\n    properties:\r\n      title: \"string\" # Short.\r\n      score: \"float\"\r\n  id: a\r\n",
        ),
        (
            "w.json",
            r#"{"flow": 1, "steps": [{"id": "a", "output": {"score": "float"}}]}"#,
            r#"{"flow": 1, "steps": [{"id": "a", "output": {"type": "object", "properties": {"score": "float"}}}]}"#,
        ),
    ] {
        let sandbox = Sandbox::new().file(name, old);
        assert!(
            sandbox
                .run(&["check", name])
                .ends(1, &[])
                .out
                .contains("`score` is no keyword")
        );
        sandbox.run(&["check", "--fix", name]).fine();
        assert_eq!(String::from_utf8(read(&sandbox, name)).unwrap(), new);
    }
}
