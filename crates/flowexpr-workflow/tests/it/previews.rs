//! What an editor shows of texts as they are typed: results, problems with their fixes, and graphs.

use flowexpr::{Diagnostic, Dialect, Engine, Mode, Secrets, Severity};
use flowexpr_workflow::internals::Preview;
use flowexpr_workflow::{Format, Profile, Scenario, Subject, check};

fn preview(dialect: Dialect, mode: Mode, source: &str, context: &str) -> Preview {
    Preview::new(
        &Engine::new(dialect),
        mode,
        source,
        context,
        &Secrets::default(),
    )
}

fn fixed(text: &str, diagnostic: &Diagnostic) -> String {
    let fix = diagnostic
        .fix
        .as_ref()
        .unwrap_or_else(|| panic!("no fix: {diagnostic:?}"));
    [
        &text[..fix.span.start],
        &fix.replacement,
        &text[fix.span.end..],
    ]
    .concat()
}

const CONTEXT: &str = "{input: {user: {score: 1}}, ctx: {score: 1}, rows: [{email: a}], order: 1}";

#[test]
fn a_misspelt_name_that_the_run_skips_is_a_warning_with_a_fix() {
    for (dialect, source, mended) in [
        (
            Dialect::Flow,
            "false and ctx.scroe > 0",
            "false and ctx.score > 0",
        ),
        (Dialect::Flow, "false and ordre > 0", "false and order > 0"),
        (
            Dialect::Flow,
            "false and rows | any(it.emial == '')",
            "false and rows | any(it.email == '')",
        ),
        (
            Dialect::Flow,
            "ctx['scroe'] | default(0)",
            "ctx['score'] | default(0)",
        ),
        (
            Dialect::Lwir,
            "false && input.user.scroe",
            "false && input.user.score",
        ),
        (
            Dialect::Pyconveyor,
            "False and ctx.scroe",
            "False and ctx.score",
        ),
        (
            Dialect::Algal,
            r#"["and", false, ["get", "ctx", "scroe"]]"#,
            r#"["and", false, ["get", "ctx", "score"]]"#,
        ),
    ] {
        let found = preview(dialect, Mode::Expr, source, CONTEXT).in_source;
        let [warning] = &found[..] else {
            panic!("{source}: {found:?}")
        };
        assert_eq!(
            (warning.severity, &*warning.code),
            (Severity::Warning, "not-in-context"),
            "{source}"
        );
        assert_eq!(fixed(source, warning), mended);
    }
}

#[test]
fn a_misspelt_name_that_fails_the_run_is_one_error_with_a_fix() {
    for (dialect, mode, source, mended) in [
        (Dialect::Flow, Mode::Expr, "ctx.scroe", "ctx.score"),
        (Dialect::Flow, Mode::Expr, "ordre", "order"),
        (
            Dialect::Flow,
            Mode::Template,
            "a: '{{ ctx.scroe }}'",
            "a: '{{ ctx.score }}'",
        ),
        (
            Dialect::Lemonade,
            Mode::Expr,
            "${ctx.scroe}",
            "${ctx.score}",
        ),
        (Dialect::Lwir, Mode::Expr, "input.usre", "input.user"),
        (
            Dialect::Algal,
            Mode::Expr,
            r#"[ "get",  "ordre" ]"#,
            r#"[ "get",  "order" ]"#,
        ),
        (
            Dialect::Algal,
            Mode::Expr,
            r#"[ "sconct", "a", "b" ]"#,
            r#"[ "sconcat", "a", "b" ]"#,
        ),
    ] {
        let found = preview(dialect, mode, source, CONTEXT).in_source;
        let [error] = &found[..] else {
            panic!("{source}: {found:?}")
        };
        assert_eq!(
            (error.severity, fixed(source, error)),
            (Severity::Error, mended.into())
        );
    }
}

#[test]
fn a_key_that_is_near_to_none_may_be_optional() {
    let found = preview(
        Dialect::Flow,
        Mode::Expr,
        "'vip' in ctx and ctx.vip",
        CONTEXT,
    )
    .in_source;
    assert_eq!(found, []);
}

#[test]
fn a_context_or_a_template_in_brackets_may_be_yaml() {
    let seen = preview(Dialect::Flow, Mode::Template, "{b: '{{ a }}'}", "{a: 1}");
    assert_eq!(seen.run.unwrap().result.unwrap().0, "b: 1");

    let broken = r#"{"a": 1 "b": 2}"#;
    let as_json =
        flowexpr_workflow::Document::parse(broken, flowexpr_workflow::Options::new(Format::Json));
    assert_eq!(
        Preview::context(broken).err().unwrap().message,
        as_json.err().unwrap().message
    );
}

#[test]
fn a_recipe_may_read_a_root_that_the_host_supplies() {
    let recipe = r#"{"steps": [{"id": "a", "op": "sleep", "params": {"ms": "${host.ms}"}}]}"#;
    let codes = |profile| {
        Vec::from_iter(
            check(recipe, None, &profile)
                .into_iter()
                .map(|it| it.diagnostic.code),
        )
    };
    assert_eq!(codes(Profile::default()), ["unknown_reference"]);
    assert_eq!(
        codes(Profile::default().with_roots(&["host".into()])),
        [""; 0]
    );
}

#[test]
fn the_graph_counts_items_rounds_and_attempts() {
    let file = "
flow: 2
steps:
  - id: twice
    repeat: {until: steps.inner.output, max: 3}
    steps: [{id: inner, uses: a, retry: {max: 3}}]
  - {id: each, uses: a, for_each: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
  - {id: once, uses: a}
  - {id: never, uses: a, when: 'false'}
";
    let results = "results: {inner: [{error: no}, {output: false}, {output: true}], each: {output: 1}, once: {output: 1}}";
    let subject = Subject::compile(file, Dialect::Flow, None, &Profile::default()).unwrap();
    let run = subject
        .play(
            &Scenario::parse(results, Format::Yaml).unwrap(),
            &Secrets::default(),
            false,
        )
        .unwrap();
    let graph = subject.graph(&run.report);
    let runs = graph
        .steps
        .iter()
        .zip(graph.runs)
        .map(|((id, _), runs)| format!("{id} {runs}"));
    assert_eq!(
        Vec::from_iter(runs),
        ["twice 2", "inner 3", "each 11", "once 1", "never 0"]
    );
}

#[test]
fn a_misspelt_key_or_step_of_a_scenario_has_a_fix() {
    let subject = Subject::compile(
        "flow: 1\nsteps: [{id: page}]",
        Dialect::Flow,
        None,
        &Profile::default(),
    )
    .unwrap();
    for (scenario, mended) in [
        ("resluts: {}", "results: {}"),
        (r#"{"resluts": {}}"#, r#"{"results": {}}"#),
        (
            "results: {pgae: {output: 1}}",
            "results: {page: {output: 1}}",
        ),
    ] {
        let played = Scenario::parse(scenario, Format::Yaml)
            .and_then(|it| subject.play(&it, &Secrets::default(), false));
        assert_eq!(fixed(scenario, &played.unwrap_err().diagnostic), mended);
    }
}

#[test]
fn a_computed_root_is_no_misspelling() {
    let seen = preview(
        Dialect::Algal,
        Mode::Expr,
        r#"["get", ["get", "name"]]"#,
        "{name: n, n: 7}",
    );
    assert_eq!(
        (seen.in_source, seen.run.unwrap().result.unwrap().0),
        (vec![], "7".into())
    );
}
