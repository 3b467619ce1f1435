//! `dry-run` on GitHub workflows, with options in place of a scenario.

use std::fs;

use flowexpr_testkit::manual;
use serde_json::{Value, json};

use crate::sandbox::{Ended, Sandbox};

const CI: &str = "
on:
  push: {branches: [main], tags: ['v*']}
  pull_request: {branches: [main], paths: ['src/**']}
  workflow_dispatch: {inputs: {level: {required: true, type: choice, options: [low, high]}}}
jobs:
  plan:
    runs-on: linux
    outputs: {crates: '${{ steps.diff.outputs.crates }}'}
    steps: [{uses: actions/checkout@v4}, {id: diff, run: diff}]
  test:
    needs: plan
    if: needs.plan.outputs.crates || vars.FORCE
    strategy: {matrix: {crate: '${{ fromJSON(needs.plan.outputs.crates) }}'}}
    runs-on: linux
    steps: [{id: unit, name: \"Unit\\e[0m tests\", run: 'test ${{ matrix.crate }}'}]
  release: {needs: test, uses: ./.github/workflows/release.yml}
";

const RELEASE: &str = "
on: workflow_call
jobs:
  publish: {runs-on: linux, steps: [{run: '${{ fromJSON(vars.JSON || 1) }}'}]}
";

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.0.path().join(".github/workflows")).unwrap();
    (sandbox.file(".github/workflows/ci.yml", CI)).file(".github/workflows/release.yml", RELEASE)
}

/// Runs the command on `ci.yml`. No option holds a space.
fn dry_run(sandbox: &Sandbox, options: &str) -> Ended {
    let options = Vec::from_iter(options.split_whitespace());
    sandbox.run(&[&["dry-run", ".github/workflows/ci.yml"], &options[..]].concat())
}

const TWO_CRATES: &str = r#"--output plan.diff.crates=["a","b"]"#;

#[test]
fn the_report_has_a_line_for_each_job_and_names_what_it_assumed() {
    let shown = dry_run(
        &repository(),
        "--event pull_request --ref main --changed ./src/a.rs b",
    );
    assert_eq!(
        shown.fine(),
        "plan     completed
test     skipped because `needs.plan.outputs.crates` is null; `vars.FORCE` is null
release  skipped because `test`, which it needs, was skipped

The run completed.
Event: `pull_request` (opened) into `main`, changing `src/a.rs`, `b`.
Outputs assumed to be \"\" (give one with --output STEP.NAME=VALUE):
  plan.diff.crates
Not given, and so null (give one with --set PATH=TEXT or --set-json):
  vars.FORCE
"
    );
}

#[test]
fn a_job_that_runs_only_because_values_were_not_given_names_them() {
    let guard = "github.event.pull_request.head.repo.full_name == github.repository";
    let workflow = format!("on: push\njobs: {{a: {{if: {guard}, runs-on: x, steps: [run: x]}}}}");
    let sandbox = repository().file(".github/workflows/ci.yml", &workflow);
    assert_eq!(
        dry_run(&sandbox, "").fine(),
        "a  completed; it ran because its `if` is true

The run completed.
Event: `push` to `main`.
Not given, and so null (give one with --set PATH=TEXT or --set-json):
  github.event.pull_request.head.repo.full_name  github.repository
"
    );
}

#[test]
fn steps_and_legs_come_on_request() {
    let options = format!("{TWO_CRATES} --fail test[0].unit");
    let jobs = dry_run(&repository(), &options).ends(1, &[]);
    let failure =
        "failed in `test[0].unit` (Unit\u{fffd}[0m tests): exit 1 (2 legs: 1 failed, 1 cancelled)";
    assert!(
        jobs.out.contains(failure) && !jobs.out.contains("test[1]"),
        "{jobs:?}"
    );
    let steps = dry_run(&repository(), &format!("{options} --steps=test --params")).out;
    assert!(
        steps.contains("run: test a\n") && !steps.contains("plan.diff"),
        "{steps}"
    );
    assert!(
        steps.contains("cancelled  crate: b, because `test[0]` failed"),
        "{steps}"
    );
}

#[test]
fn a_long_reason_is_spelled_out_once() {
    let test = "contains(github.event.pull_request.labels.*.name, 'build-everything')";
    let job = |test: &str| format!("{{if: \"{test}\", runs-on: linux, steps: [{{run: x}}]}}");
    let (skipped, run) = (job(test), job(&format!("{test} == false")));
    let workflow = format!("on: push\njobs: {{a: {skipped}, b: {skipped}, c: {run}}}");
    let shown = dry_run(&repository().file(".github/workflows/ci.yml", workflow), "").fine();
    let rest = "is []\nb  skipped for the same reason as `a`\nc  completed; it ran because its `if` is true\n";
    assert!(shown.contains(rest), "{shown}");
}

#[test]
fn init_turns_the_options_into_a_scenario_with_the_same_run() {
    for options in [
        "",
        "--event pull_request --ref other",
        "--event pull_request --changed src/a.rs --fail plan",
        "--event workflow_dispatch --set inputs.level=high --set vars.FORCE=1",
        &format!("--ref refs/tags/v1 {TWO_CRATES} --cancel test[1].unit"),
        &format!("{TWO_CRATES} --fail release"),
    ] {
        let sandbox = repository();
        dry_run(&sandbox, &format!("{options} --init -s a.scenario.yaml")).fine();
        assert!(
            sandbox
                .run(&["test"])
                .fine()
                .ends_with("1 passed, 0 failed.\n")
        );
        let steps = |options: &str| {
            let report = dry_run(&sandbox, &format!("{options} --format json")).out;
            serde_json::from_str::<Value>(&report).unwrap()["steps"].take()
        };
        assert_eq!(steps(options), steps("-s a.scenario.yaml"), "{options}");
    }
}

#[test]
fn each_mistake_says_what_to_do() {
    let sandbox = repository().file("flow.yaml", "flow: 2\nsteps: [{id: a, run: x}]\n");
    for (options, status, message) in [
        ("--event pull_request", 2, "`--changed FILE…`"),
        (
            "--event pull_request --ref refs/tags/v1",
            2,
            "must be a branch",
        ),
        ("--event workflow_dispatch", 2, "`--set inputs.level=…`"),
        ("--event pull-request", 2, "did you mean `pull_request`?"),
        ("--changed /src/a.rs", 2, "from the repository's root"),
        ("--set github.event.forced=false", 0, "use --set-json"),
        (
            "--init -s .github/workflows/a.scenario.yaml",
            0,
            "keep scenarios in another folder",
        ),
        ("--fail diff", 2, "did you mean `plan.diff`?"),
        ("--fail test.unit", 0, "`test.unit` did not run"),
        (
            "--output plan.crates=x",
            2,
            "did you mean `plan.diff.crates`?",
        ),
        (
            "--output plan.diff.crate=x",
            2,
            "did you mean `plan.diff.crates`?",
        ),
        ("--set var.FORCE=1", 2, "did you mean `vars`?"),
        (
            "--set vars.FORCE=1",
            1,
            "give the output `plan.diff.crates` a value",
        ),
        ("--steps=tset", 2, "did you mean `test`?"),
        ("--event push -s flow.yaml", 2, "stand in for a scenario"),
        (
            &format!("{TWO_CRATES} --set vars.JSON={{"),
            1,
            "--> .github/workflows/release.yml:4:",
        ),
    ] {
        dry_run(&sandbox, options).ends(status, &[message]);
    }
    sandbox
        .run(&["dry-run", "flow.yaml"])
        .ends(2, &["needs --scenario"]);
    sandbox
        .run(&["dry-run", "flow.yaml", "--event", "push"])
        .ends(2, &["for GitHub workflows"]);
    sandbox
        .run(&["dry-run", ".github", "--fail", "a"])
        .ends(2, &["one workflow"]);
}

#[test]
fn the_options_mean_what_they_would_on_github() {
    let sandbox = repository();
    let cases: [(&[&str], &str); 6] = [
        (&["--set", "inputs.level=low"], "Event: `workflow_dispatch`"),
        (&["--event", "release"], "on the tag `v1.0.0`"),
        (&["--event", "release", "--ref", "v2"], "on the tag `v2`"),
        (&["--ref", "v2"], "a tag starts with `refs/tags/`"),
        (&["--event", "pull_request", "--changed"], "no file has"),
        (&["--changed", "a\nb\n"], "changing `a`, `b`."),
    ];
    for (options, part) in cases {
        let command = [&["dry-run", ".github/workflows/ci.yml"], options].concat();
        let shown = sandbox.run(&command).fine();
        assert!(shown.contains(part), "{options:?}: {shown}");
    }
    let misspelt = sandbox.run(&["dry-run", ".github", "--event", "psuh"]);
    assert_eq!(misspelt.ends(2, &[]).err.matches("`push`?").count(), 1);
}

#[test]
fn a_secret_hides_the_keys_made_of_it_but_not_the_condition() {
    let workflow = "
on: push
env: {OPEN: plain, HAS: '${{ secrets.ALL }}'}
jobs:
  a:
    runs-on: linux
    steps:
      - {uses: a/b@v1, with: '${{ fromJSON(secrets.ALL) }}', env: '${{ fromJSON(secrets.ALL) }}'}
      - {if: '!env.HAS && env.OPEN', run: x}
";
    let sandbox = repository().file(".github/workflows/ci.yml", workflow);
    for layout in ["--params --explain", "--format json"] {
        let options = format!(r#"--set secrets.ALL={{"canary":"canary2"}} {layout}"#);
        let shown = dry_run(&sandbox, &options).fine();
        let reason = "`!env.HAS && env.OPEN` is false: `env.HAS` is secret";
        assert!(shown.contains(reason) && shown.contains("plain"), "{shown}");
        assert!(!shown.contains("canary"), "{shown}");
    }
}

#[test]
fn a_failing_test_says_why_its_run_did_not_start() {
    let scenario = "workflow: .github/workflows/ci.yml
roots: {github: {event_name: push, ref: refs/heads/other}}
expect: {steps: {plan: {status: completed}}}";
    let tested = repository()
        .file("a.scenario.yaml", scenario)
        .run(&["test"]);
    let reason = "The run was skipped because the branch `other` matches nothing in `branches`.";
    assert!(
        tested.status == 1 && tested.out.contains(reason),
        "{tested:?}"
    );
}

#[test]
fn a_folder_shows_which_workflows_start() {
    let action = "runs: {using: composite, steps: [{run: x, shell: sh}]}";
    let sandbox = repository().file(".github/action.yml", action);
    let starts = |options: &[&str]| {
        let listed = sandbox.run(&[&["dry-run", ".github", "--format", "json"], options].concat());
        let listed: Vec<Value> = serde_json::from_str(&listed.fine()).unwrap();
        Value::from_iter(listed.iter().map(|workflow| workflow["starts"].clone()))
    };
    assert_eq!(starts(&[]), json!([true, false]));
    assert_eq!(starts(&["--ref", "other"]), json!([false, false]));
    assert_eq!(starts(&["--event", "pull_request"]), json!([null, false]));
    let sandbox = sandbox.file(
        ".github/workflows/bad.yml",
        CI.replace("needs: test", "needs: x"),
    );
    let listed = sandbox
        .run(&["dry-run", ".github"])
        .ends(1, &["unknown_need"]);
    assert!(
        listed
            .out
            .contains("ci.yml       starts, with 3 jobs: 1 completed, 2 skipped"),
        "{listed:?}"
    );
}

#[test]
fn the_projects_own_workflows_are_clean_and_pass_with_every_condition_covered() {
    let folder = manual::root().join(".github");
    let (sandbox, folder) = (Sandbox::new(), folder.to_str().unwrap());
    let checked = sandbox.run(&["check", "--deny-warnings", folder]).fine();
    assert_eq!(checked, "Checked 2 files: no findings.\n");
    sandbox
        .run(&["test", "--min-coverage", "100", folder])
        .fine();
}
