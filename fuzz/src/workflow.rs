//! Fuzzes any text as a workflow file. The input is that text, a scenario for it, and the text of every local file.

use std::hint::black_box;
use std::sync::LazyLock;

use flowexpr::{Data, Dialect, Secrets};
use flowexpr_testkit::runs::assert_order_is_irrelevant;
use flowexpr_workflow::internals::without_bom;
use flowexpr_workflow::{
    Coverage, Document, Finding, Format, LocalFiles, Options, Profile, Scenario, Start, Subject,
    Task, Workflow, apply_fixes, check, check_detected, check_host_file, to_yaml,
};

use crate::diagnostics::assert_presentable;
use crate::input::{read_yaml, texts};

/// Only this many findings are rendered, because rendering is slow and a mutation can move any finding to the front.
const MOST_DRAWN: usize = 4;

static PROFILE: LazyLock<Profile> =
    LazyLock::new(|| Profile::parse(include_str!("../../examples/host/flowexpr.toml")).unwrap());

pub fn examine(dialect: Dialect, input: &[u8]) {
    let [text, scenario, local] = texts(input);
    black_box(check_detected(&text, &PROFILE));
    if dialect == Dialect::Flow {
        assert_all_presentable(&check_host_file(&text, &PROFILE.formats[0], &PROFILE));
        assert_written_back(&text);
    }
    let text = fixed(&text, dialect);
    for subject in subjects(&text, dialect, &local) {
        let skeleton = to_yaml(&subject.skeleton("file")).unwrap();
        for scenario in [&skeleton, &*scenario]
            .into_iter()
            .filter(|scenario| !scenario.is_empty())
        {
            play(&subject, scenario);
            if let Subject::Workflow(workflow) = &subject {
                step_through(workflow, scenario);
            }
        }
    }
}

fn checked(text: &str, dialect: Dialect) -> Vec<Finding> {
    let findings = check(text, dialect, &PROFILE);
    assert_all_presentable(&findings);
    findings
}

fn assert_all_presentable(findings: &[Finding]) {
    findings
        .iter()
        .take(MOST_DRAWN)
        .for_each(|finding| assert_presentable(&finding.diagnostic));
}

/// Asserts that rendering a template that has no interpolation changes none of its data.
fn assert_written_back(text: &str) {
    let Some((document, data)) = read_yaml(text) else {
        return;
    };
    let Ok(written) = document.write(&data, Dialect::Flow) else {
        return;
    };
    assert_eq!(
        read_yaml(&written).map(|(_, data)| data.to_string()),
        Some(data.to_string()),
        "{written}"
    );
}

/// Applies fixes until none is left, and asserts that they come to an end and keep a readable file readable.
fn fixed(text: &str, dialect: Dialect) -> String {
    let is_readable = |text: &str| Document::parse(text, Options::new(Format::Yaml)).is_ok();
    let mut fixed = text.to_owned();
    for _ in 0..=text.len() {
        let (next, 1..) = apply_fixes(&fixed, &checked(&fixed, dialect)) else {
            return fixed;
        };
        assert!(
            is_readable(&next) || !is_readable(&fixed),
            "fixes broke\n{fixed}\ninto\n{next}"
        );
        fixed = next;
    }
    panic!("fixes never end: {fixed}");
}

/// Returns what can be run in a file: the workflow, or each cell of an organism.
fn subjects(text: &str, dialect: Dialect, local: &str) -> Vec<Subject> {
    if dialect != Dialect::Algal {
        let (mut profile, local) = (PROFILE.clone(), local.as_bytes().to_vec());
        if !local.is_empty() {
            profile.files = LocalFiles::new(move |_| Ok(local.clone()));
            // An action that uses itself a few times runs until the report is full.
            profile.limits.run_bytes = 1 << 20;
        }
        return Vec::from_iter(Workflow::compile(text, dialect, &profile).map(Subject::Workflow));
    }
    let organism: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    let ids = organism["cells"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|cell| cell["id"].as_str());
    ids.filter_map(|id| Subject::compile(text, dialect, id, &PROFILE).ok())
        .collect()
}

fn play(subject: &Subject, text: &str) {
    let scenario = Scenario::parse(text, Format::Yaml);
    match scenario.and_then(|scenario| {
        black_box(subject.test(&scenario, &Secrets::default())?);
        subject.play(&scenario, &Secrets::default(), true)
    }) {
        Ok(dry_run) => {
            let report = dry_run.report;
            let faults = report
                .steps
                .iter()
                .flat_map(|step| &step.error)
                .chain(&report.error);
            faults
                .take(MOST_DRAWN)
                .for_each(|fault| assert_presentable(&subject.locate(fault)));
            Coverage::of(subject).add(&report);
            black_box((report.to_json(), subject.to_mermaid(&report)));
        }
        Err(misfit) => {
            // A misfit does not hold its scenario, which may have secrets, but its place and its fix lie there.
            let mut placed = *misfit.diagnostic;
            (placed.source, placed.span) = (without_bom(text).into(), misfit.span);
            assert_presentable(&placed);
        }
    }
}

/// Runs the workflow. Each task gets the output that `scenario` has for its step, or else fails.
fn step_through(workflow: &Workflow, scenario: &str) {
    let Some((_, given)) = read_yaml(scenario) else {
        return;
    };
    let output = |task: &Task| {
        given
            .get("results")?
            .get(&task.step)?
            .get("output")
            .cloned()
    };
    let mut start = Start::new(given.get("inputs").cloned().unwrap_or(Data::Null));
    if let Some(Data::Map(roots)) = given.get("roots") {
        let owned = |(name, root): (&str, &Data)| (name.to_owned(), root.clone());
        start.roots = roots.iter().map(owned).collect();
    }
    assert_order_is_irrelevant(
        workflow,
        &start,
        |task| output(task).ok_or("it broke".into()),
        0..1,
    );
}
