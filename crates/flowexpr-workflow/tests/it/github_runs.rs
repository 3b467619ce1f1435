//! Runs of GitHub workflows.
//!
//! Each file in `github_runs/` is a list of workflows, with their local `files` and their named `runs`. A run is a scenario
//! with some shorthands, and with further things to assert beside its `expect`:
//!
//! - `github` is laid over a push, and `strategy` goes into `vars.STRATEGY` as JSON.
//! - `misfit` and `lack` are part of that message. `says` is part of the report.
//! - `absent` lists ids that the report has no entry for, and `hides` texts that it does not hold.

use std::fs;

use flowexpr::{Data, Dialect, Secrets};
use flowexpr_testkit::cases;
use flowexpr_workflow::{
    Coverage, Format, LocalFiles, Misfit, Profile, Report, Scenario, Start, Status, Subject,
    WhatIf, Workflow,
};
use serde_json::{Value, json};

fn compile(workflow: &str, files: &Value) -> Subject {
    let files = files.as_object().into_iter().flatten();
    let mut profile = Profile::default();
    profile.files = LocalFiles::from_iter(files.map(|(path, text)| (path, text.as_str().unwrap())));
    Subject::compile(workflow, Dialect::Github, None, &profile)
        .unwrap_or_else(|refusal| panic!("{refusal:#?} in\n{workflow}"))
}

fn scenario(written: &Value) -> Scenario {
    Scenario::parse(&written.to_string(), Format::Json).unwrap()
}

fn words(misfit: &Misfit) -> String {
    misfit.diagnostic.render(None, false)
}

/// Plays one run, and lists what is not as it says.
fn complaints(subject: &Subject, mut run: Value) -> Vec<String> {
    let [github, strategy, misfit, lack, says, absent, hides] = [
        "github", "strategy", "misfit", "lack", "says", "absent", "hides",
    ]
    .map(|key| run.as_object_mut().unwrap().remove(key).unwrap_or_default());
    if run["roots"]["github"].is_null() {
        run["roots"]["github"] = json!({"event_name": "push"});
    }
    for (key, value) in github.as_object().into_iter().flatten() {
        run["roots"]["github"][key] = value.clone();
    }
    if !strategy.is_null() {
        run["roots"]["vars"]["STRATEGY"] = json!(strategy.to_string());
    }
    let mut complaints = Vec::new();
    let mut expect_part = |wanted: &Value, actual: Option<String>| match (wanted.as_str(), actual) {
        (None, None) => {}
        (Some(wanted), Some(actual)) if actual.contains(wanted) => {}
        (wanted, actual) => complaints.push(format!("expected {wanted:?}, but got {actual:?}")),
    };
    let played = subject.play(&scenario(&run), &Secrets::default(), true);
    expect_part(&misfit, played.as_ref().err().map(words));
    let Ok(played) = played else {
        return complaints;
    };
    let shown = played.report.to_json().to_string();
    expect_part(&lack, played.lack.as_ref().map(words));
    expect_part(&says, says.is_string().then(|| shown.clone()));
    for id in absent.as_array().into_iter().flatten() {
        let is_listed = played.report.steps.iter().any(|entry| *id == entry.id);
        complaints.extend(is_listed.then(|| format!("{id} is listed")));
    }
    for secret in hides.as_array().into_iter().flatten() {
        let is_shown = shown.contains(secret.as_str().unwrap());
        complaints.extend(is_shown.then(|| format!("{secret} is shown in {shown}")));
    }
    let (_, differences) = subject.test(&scenario(&run), &Secrets::default()).unwrap();
    complaints.extend(differences.iter().map(ToString::to_string));
    complaints
}

#[test]
fn the_runs_in_the_files_are_as_they_say() {
    let (mut failures, mut count) = (String::new(), 0);
    for file in fs::read_dir("tests/it/github_runs").unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        let json = crate::yaml(&text).to_data().unwrap().to_string();
        for case in serde_json::from_str::<Vec<Value>>(&json).unwrap() {
            let subject = compile(case["workflow"].as_str().unwrap(), &case["files"]);
            for (name, run) in case["runs"].as_object().unwrap() {
                count += 1;
                for complaint in complaints(&subject, run.clone()) {
                    failures += &format!("{name}: {complaint}\n");
                }
            }
        }
    }
    assert!(
        count > 90 && failures.is_empty(),
        "{count} runs\n{failures}"
    );
}

#[test]
fn the_recorded_dry_runs_pass() {
    let text = fs::read_to_string(format!("{}/github-dry-runs.json", cases::FOLDER)).unwrap();
    for case in serde_json::from_str::<Vec<Value>>(&text).unwrap() {
        let subject = compile(case["workflow"].as_str().unwrap(), &case["files"]);
        let mut run = case["scenario"].clone();
        run["expect"] = case["expect"].clone();
        assert_eq!(complaints(&subject, run), [""; 0], "{}", case["id"]);
    }
}

fn push(subject: &Subject, branch: &str) -> Report {
    let roots = json!({"roots": {"github": {"event_name": "push", "ref_name": branch}}});
    let played = subject.play(&scenario(&roots), &Secrets::default(), false);
    played.unwrap().report
}

fn filtered_by(pattern: &str) -> Subject {
    let job = json!({"runs-on": "linux", "steps": [{"run": "x"}]});
    let workflow = json!({"on": {"push": {"branches": [pattern]}}, "jobs": {"a": job}});
    compile(&workflow.to_string(), &Value::Null)
}

#[test]
fn a_pattern_matches_the_whole_name() {
    for (pattern, matched, unmatched) in [
        ("main", "main", "Main main2 xmain"),
        ("f/*", "f/ f/a", "f f/a/b"),
        ("f/**", "f/ f/a/b", "f"),
        ("**/d/*.md", "d/.md a/b/d/c.md", "ad/c.md d/a/b.md"),
        ("a/**/b", "a/b a/x/y/b", "ab a/xb"),
        ("*.jsx?", "a.js a.jsx", "a.jsxx a.jsy"),
        ("v[12].[0-9]+", "v1.0 v2.10", "v3.0 v1. v1x0"),
        ("[a-cX]?é+", "é Xéé", "dé abé"),
        (r"\*\[a\+", "*[a+", "x[a+"),
    ] {
        let subject = filtered_by(pattern);
        for (names, status) in [(matched, Status::Completed), (unmatched, Status::Skipped)] {
            for name in names.split(' ') {
                assert_eq!(push(&subject, name).status, status, "{pattern} on {name}");
            }
        }
        let first = subject.scenario_for(&WhatIf::default()).unwrap();
        let run = subject.play(&first, &Secrets::default(), false).unwrap();
        assert_eq!(run.report.status, Status::Completed, "{pattern}");
    }
}

/// Each of these would take longer than the age of the universe if it tried every way.
#[test]
fn no_pattern_matrix_or_nest_of_calls_takes_exponential_time() {
    let subject = filtered_by(&("**a+".repeat(100) + "b"));
    assert_eq!(push(&subject, &"a".repeat(1000)).status, Status::Skipped);

    let axes = String::from_iter((0..100).map(|axis| format!("a{axis}: [0, 1], ")));
    for (exclude, message) in [
        ("[]", "at most 256 legs"),
        ("[{a99: 0}, {a99: 1}]", "too many combinations"),
    ] {
        let job = format!(
            "runs-on: a, steps: [{{run: x}}], strategy: {{matrix: {{{axes}exclude: {exclude}}}}}"
        );
        let text = format!("on: push\njobs: {{a: {{{job}}}}}");
        let errors = Workflow::compile(&text, None, &Profile::default())
            .err()
            .unwrap();
        assert!(errors[0].diagnostic.message.contains(message), "{errors:?}");
    }

    let steps = "{uses: ./a, if: always()}, ".repeat(100);
    let mut profile = Profile::default();
    profile.limits.run_bytes = 1 << 20;
    let action = format!("runs: {{using: composite, steps: [{steps}]}}");
    profile.files = LocalFiles::from_iter([("a/action.yml", action)]);
    let text = "on: push\njobs: {a: {runs-on: a, continue-on-error: true, steps: [{uses: ./a}]}}";
    let subject = Subject::compile(text, Dialect::Github, None, &profile).unwrap();
    let fault = push(&subject, "main").error.unwrap();
    assert!(fault.message.contains("run_bytes"), "{fault}");
}

const TWO_JOBS: &str = "
on: push
env: {PIN: q7z, MODE: plain}
jobs:
  a:
    runs-on: linux
    outputs: {n: '${{ steps.s.outputs.n }}'}
    steps: [{id: s, run: '${{ env.PIN }}'}, {if: false, run: x}, {if: always(), uses: ./b}]
  b: {needs: a, if: needs.a.outputs.n == 1, runs-on: linux, steps: [{run: x}]}
";

#[test]
fn what_each_leg_copies_counts_towards_the_memory_of_the_run() {
    let many = String::from_iter((0..200).map(|at| format!("k{at}: 1, ")));
    let long = format!("? {} : 1", "k".repeat(30_000));
    let matrix = "strategy: {matrix: {a: &n [1, 2, 3, 4], b: *n, c: *n}}";
    let mut profile = Profile::default();
    profile.limits.run_bytes = 1 << 20;
    for (members, fits) in [("k: 1", true), (&many, false), (&long, false)] {
        for body in [
            format!("runs-on: a, steps: [{{uses: o/r@v1, with: {{{members}}}}}]"),
            format!("runs-on: a, steps: [{{run: a, env: {{{members}}}}}]"),
            format!("uses: o/r/w.yml@v1, with: {{{members}}}"),
        ] {
            let text = format!("on: push\njobs: {{a: {{{matrix}, {body}}}}}");
            let subject = Subject::compile(&text, Dialect::Github, None, &profile).unwrap();
            let fault = push(&subject, "main").error;
            let passes_limit = fault.map(|fault| fault.message.contains("run_bytes"));
            assert_eq!(passes_limit, (!fits).then_some(true), "{:.80}", body);
        }
    }
}

#[test]
fn a_host_can_step_through_a_workflow() {
    let workflow = Workflow::compile(TWO_JOBS, None, &Profile::default()).unwrap();
    let mut start = Start::new(Data::Null);
    start.roots = vec![("github".into(), Data::map([("event_name", "push".into())]))];
    let (mut run, mut ids) = (workflow.start(start), Vec::new());
    while let Some(task) = run.take_ready().pop() {
        let output = Data::map([("n", Data::Int(1))]);
        run.finish(&task.id, Ok(output)).unwrap();
        ids.push(task.id);
    }
    assert_eq!(ids, ["a.s", "a.2", "b.0"]);
    assert_eq!(run.status(), Status::Completed);
}

#[test]
fn coverage_and_the_graph_have_only_the_workflows_own_conditions_and_jobs() {
    let action = "runs: {using: composite, steps: [{if: failure(), shell: sh, run: x}]}";
    let subject = compile(TWO_JOBS, &json!({"b/action.yml": action}));
    let first = subject.scenario_for(&WhatIf::default()).unwrap();
    let report = (subject.play(&first, &Secrets::default(), false).unwrap()).report;
    let mut coverage = Coverage::of(&subject);
    coverage.add(&report);
    let gaps = Vec::from_iter(coverage.gaps().map(|gap| (&*gap.source, gap.was_false)));
    assert_eq!(gaps, [("needs.a.outputs.n == 1", true)]);
    let graph = subject.graph(&report);
    let jobs = [
        ("a".into(), Status::Completed),
        ("b".into(), Status::Skipped),
    ];
    assert_eq!((&graph.steps[..], graph.ways.len()), (&jobs[..], 1));
    assert_eq!(
        Vec::from_iter(report.premises.unwrap().assumed()),
        ["a.s.n"]
    );
}

#[test]
fn a_variable_is_secret_only_if_the_host_says_so() {
    let subject = compile(TWO_JOBS, &Value::Null);
    let first = subject.scenario_for(&WhatIf::default()).unwrap();
    for (path, shows) in [
        ("vars", [true, true]),
        ("env.PIN", [false, true]),
        ("env", [false, false]),
    ] {
        let secrets = Secrets::default().with(path.parse().unwrap());
        let report = subject.play(&first, &secrets, true).unwrap().report;
        let shown = report.to_json().to_string();
        assert_eq!(
            ["q7z", "plain"].map(|text| shown.contains(text)),
            shows,
            "{path}"
        );
    }
}
