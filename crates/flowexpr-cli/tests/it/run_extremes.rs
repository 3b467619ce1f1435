//! The runs in the table of extremes, as dry runs.

use std::fs;
use std::process::Stdio;

use flowexpr::Dialect;
use flowexpr_testkit::extremes::{self, Extreme};
use flowexpr_workflow::{Profile, Workflow};
use serde_json::{Map, Value, json};

use crate::sandbox::BINARY;

fn respond(extreme: &Extreme) -> String {
    let fields = extreme.fields();
    let json = |name| fields.get(name).map_or("{}", |json| json.get());
    let text = |name| serde_json::from_str::<String>(json(name)).unwrap();
    let (source, dialect) = (text("source"), text("dialect"));

    let workflow = Workflow::compile(
        &source,
        dialect.parse::<Dialect>().unwrap(),
        &Profile::default(),
    )
    .unwrap();
    let tasks = workflow
        .outline()
        .steps
        .iter()
        .filter(|step| step.takes_result);
    let results = Value::from_iter(tasks.map(|step| (step.id.as_str(), json!({"output": 1}))));
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("workflow"), source).unwrap();
    fs::write(
        folder.path().join("s.json"),
        format!(r#"{{"inputs": {}, "results": {results}}}"#, json("inputs")),
    )
    .unwrap();

    let mut command = extremes::confined(BINARY);
    command.current_dir(&folder).args([
        "dry-run", "workflow", "-s", "s.json", "-d", &dialect, "--format", "json",
    ]);
    for (name, value) in serde_json::from_str::<Map<_, _>>(json("limits")).unwrap() {
        command.args(["--limit", &format!("{name}={value}")]);
    }
    let ended = command.stdout(Stdio::null()).output().unwrap();
    let message = String::from_utf8(ended.stderr).unwrap();
    match ended.status.code() {
        Some(0) => json!({}).to_string(),
        Some(1) => json!({"error": {"message": message}}).to_string(),
        _ => panic!("{}: {message}", ended.status),
    }
}

#[test]
fn every_extreme_run_ends_or_gets_its_refusal() {
    let runs = extremes::runs();
    extremes::assert_responses(&runs, runs.iter().map(respond));
}
