//! The limits on reading a file.

use flowexpr::{Data, Dialect, ErrorKind, Limits, Severity};
use flowexpr_workflow::{Document, Format, Options, Profile, Start, Workflow, check};

use crate::read;

fn refusal(text: &str, options: Options) -> String {
    let error = Document::parse(text, options).expect_err("the text is past a limit");
    assert_eq!(error.kind, ErrorKind::Limit, "{error}");
    error.message
}

fn yaml() -> Options {
    Options::new(Format::Yaml)
}

fn nested(depth: usize, inside: &str) -> String {
    format!("{}{inside}{}", "[".repeat(depth), "]".repeat(depth))
}

#[test]
fn alias_bombs_are_refused() {
    let levels = |line: fn(usize) -> String| (1..80).map(line).collect::<String>();
    let lists = levels(|n| format!("- &a{n} [*a{0}, *a{0}]\n", n - 1));
    assert!(refusal(&format!("- &a0 []\n{lists}"), yaml()).contains("`document_nodes` is 1000000"));
    let merges = levels(|n| format!("- &a{n} {{x: {{<<: *a{0}}}, y: {{<<: *a{0}}}}}\n", n - 1));
    assert!(refusal(&format!("- &a0 {{}}\n{merges}"), yaml()).contains("aliases expanded"));
    let text = format!("- &a {}\n{}", "x".repeat(1 << 16), "- *a\n".repeat(300));
    assert!(refusal(&text, yaml()).contains("`document_bytes` is 16777216"));
}

#[test]
fn alias_cycles_are_refused() {
    for text in ["&a [*a]", "&a {<<: *a}", "a: &a\n  b:\n    - *a\n"] {
        assert!(refusal(text, yaml()).contains("inside its own anchor"));
    }
}

#[test]
fn depth_is_bounded_in_every_syntax() {
    for options in [yaml(), Options::new(Format::Json)] {
        assert_eq!(read(&nested(200, "1"), options).unwrap(), nested(200, "1"));
        assert!(refusal(&nested(201, "1"), options).contains("`depth` is 200"));
        assert!(refusal(&"[".repeat(100_000), options).contains("`depth` is 200"));
    }
    assert!(refusal(&"- ".repeat(100_000), yaml()).contains("`depth` is 200"));
    assert!(
        refusal(
            &format!("- &a {}\n- {}", nested(100, ""), nested(100, "*a")),
            yaml()
        )
        .contains("`depth` is 200")
    );
}

#[test]
fn a_chain_of_merges_adds_no_depth() {
    let chain: String = (1..300)
        .map(|n| format!("- &a{n} {{<<: *a{}}}\n", n - 1))
        .collect();
    assert!(
        read(&format!("- &a0 {{k: 1}}\n{chain}"), yaml())
            .unwrap()
            .ends_with(r#",{"k":1}]"#)
    );
}

#[test]
fn a_host_sets_its_own_limits() {
    let mut limits = Limits::default();
    limits.document_nodes = 3;
    limits.document_bytes = 30;
    let mut options = Options::new(Format::Json);
    options.limits = limits;
    assert!(read(r#"{"a": 1, "b": 2}"#, options).is_ok());
    assert!(refusal("[1, 2, 3]", options).contains("`document_nodes` is 3"));
    assert!(refusal(&format!("{:31}", 1), options).contains("`document_bytes` is 30"));
}

#[test]
fn the_patterns_of_a_file_share_a_budget() {
    let codes = |field: &str, steps: usize| {
        let field = field.replace("PATTERN", &format!("(?i)[é]{}", "[a]".repeat(300)));
        let step = |at| format!("- {{id: s{at}, {field}}}\n");
        let text = format!(
            "flow: 1\nsteps:\n{}",
            (0..steps).map(step).collect::<String>()
        );
        let errors = check(&text, None, &Profile::default())
            .into_iter()
            .map(|finding| finding.diagnostic);
        errors
            .filter(|found| found.severity == Severity::Error)
            .map(|error| error.code)
            .collect::<Vec<_>>()
    };
    // An expression is parsed twice, first for the names in it.
    let (condition, schema) = (
        "when: \"'' | matches('PATTERN')\"",
        "output: {patternProperties: {'PATTERN': true}}",
    );
    for (field, most) in [(condition, 3), (schema, 6)] {
        assert!(codes(field, most).is_empty());
        assert_eq!(codes(field, most + 1), ["limit"]);
    }
}

#[test]
fn a_step_may_not_be_given_more_than_a_result_may_hold() {
    let shared = format!(
        "['{}']{}",
        "x".repeat(60_000),
        " | map([it, it])".repeat(60)
    );
    let text = format!("flow: 1\nsteps:\n- {{id: a, with: {{k: \"{{{{ {shared} }}}}\"}}}}");
    let mut profile = Profile::default();
    profile.limits.result_bytes = 1 << 20;
    let workflow = Workflow::compile(&text, Dialect::Flow, &profile).unwrap();
    let fault = workflow
        .start(Start::new(Data::Null))
        .report()
        .error
        .unwrap();
    assert!(
        fault.message.contains("`result_bytes`"),
        "{}",
        fault.message
    );
}
