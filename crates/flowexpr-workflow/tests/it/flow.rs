//! The check of `flow` documents.

use flowexpr::Dialect;
use flowexpr_workflow::{Finding, Profile, check};

const HEAD: &str = r#"flow: 1
inputs: {n: "int", name: "string", level: "enum[low, high]", files: "list[string]", max-age: "int"}
"#;

fn findings(text: &str) -> Vec<Finding> {
    check(text, Dialect::Flow, &Profile::default())
}

/// Each finding as its code, its path and the text that it underlines.
pub fn summary(findings: &[Finding]) -> Vec<String> {
    let line = |it: &Finding| {
        format!(
            "{} {} {}",
            it.code(),
            it.path,
            &it.diagnostic.source[it.diagnostic.span.clone()]
        )
    };
    findings
        .iter()
        .map(|finding| line(finding).trim_end().to_owned())
        .collect()
}

/// Checks `body` after the usual inputs.
#[track_caller]
fn gives(body: &str, expected: &[&str]) {
    assert_eq!(
        summary(&findings(&format!("{HEAD}{body}"))),
        expected,
        "in\n{body}"
    );
}

/// Asserts that the safe fixes turn `body` into `mended`, which has no finding.
#[track_caller]
fn mends(body: &str, mended: &str) {
    mends_in(Dialect::Flow, body, mended);
}

fn mends_in(dialect: Dialect, body: &str, mended: &str) {
    let mut text = format!("{HEAD}{body}");
    for finding in check(&text, dialect, &Profile::default())
        .into_iter()
        .rev()
        .filter(|finding| finding.fix_is_safe)
    {
        let fix = finding.diagnostic.fix.unwrap();
        text.replace_range(fix.span, &fix.replacement);
    }
    assert_eq!(&text[HEAD.len()..], mended);
    gives(mended, &[]);
}

#[test]
fn wrong_shapes_are_structure() {
    for (text, expected) in [
        ("", "structure"),
        ("- flow", "structure"),
        ("steps: []", "structure"),
        ("flow: '1'", "structure flow '1'"),
        ("flow: 1\ninputs: {n: 5}", "structure inputs.n 5"),
    ] {
        assert_eq!(summary(&findings(text)), [expected], "in\n{text}");
    }
    gives(
        "steps: [build, {id: 7}]",
        &["structure steps[0] build", "structure steps[1].id 7"],
    );
    gives(
        "steps: [{id: a, when: 1, output: [int]}]",
        &["structure steps[0].when 1", "structure steps[0].output"],
    );
    gives(
        "steps:\n- id: a\n  when: {{ true }}",
        &["structure steps[0].when {{ true }}"],
    );
    gives("timeout: .inf", &["overflow timeout"]);
}

#[test]
fn one_fault_gives_one_finding() {
    let reads = "\noutputs: {x: '{{ inputs.a.b }} {{ steps.a.output.b }}'}";
    for (text, expected) in [
        (
            "flow: 1\ninputs: [a]\nsteps: [{id: a}]\ndefaults: {a: 1}",
            "structure inputs",
        ),
        (
            "flow: 1\ninputs: {a: 'json'}\nsteps: {a: {}}",
            "structure steps",
        ),
        (
            "flow: 1\ninputs: {a: 'strng'}\nsteps: [{id: a}]\ndefaults: {a: 1}",
            "syntax inputs.a strng",
        ),
        (
            "flow: 1\ninputs: {a: 'json'}\nsteps: [{id: a, output: 'int'}, {id: a}]",
            "duplicate_id steps[1].id a",
        ),
    ] {
        assert_eq!(
            summary(&findings(&format!("{text}{reads}"))),
            [expected],
            "in\n{text}"
        );
    }
    gives(
        "steps: [{id: a, for_each: '{{ inputs.m }}', x: '{{ item.y }}'}]",
        &["unknown_name steps[0].for_each m"],
    );
}

#[test]
fn a_fault_in_a_schema_is_placed_inside_it() {
    gives(
        "steps: [{id: a, output: {properties: {p: {type: text}}}}]",
        &["syntax steps[0].output.properties.p.type text"],
    );
    gives(
        "steps: [{id: a, output: {anyOf: ['flaot', {items: 'list[it]'}], title: plain, enum: [a]}}]",
        &[
            "syntax steps[0].output.anyOf[0] flaot",
            "syntax steps[0].output.anyOf[1].items it",
        ],
    );
}

#[test]
fn each_place_sees_its_own_roots() {
    gives(
        "steps: [{id: a, x: '{{ steps.a.status }}'}]",
        &["not_ready steps[0].x a"],
    );
    gives(
        "steps: [{id: a, when: 'steps.b.output | exists'}, {id: b}]",
        &["not_ready steps[0].when b"],
    );
    gives(
        "steps: [{id: a}]\nname: '{{ inputs.n }} {{ steps.a.status }}'",
        &["unknown_name name steps"],
    );
    gives(
        "steps: [{id: a, for_each: [1]}, {id: b, x: '{{ item }}'}]",
        &["unknown_name steps[1].x item"],
    );
    gives(
        "steps: [{id: a, for_each: '{{ item }}'}]",
        &["unknown_name steps[0].for_each item"],
    );
    gives(
        "outputs: '{{ inputs.files | map(item, item | upper) }}'",
        &[],
    );
    gives(
        "outputs: '{{ inputs.a | default(1) }} {{ inputs.b }}'",
        &["unknown_name outputs a", "unknown_name outputs b"],
    );
    gives(
        "defaults: {m: 1, 2: 1}",
        &["unknown_name defaults.m m", "unknown_name defaults.2 2"],
    );
    gives(
        "outputs: '{{ steps.a.output }} {{ 1 + true }}'",
        &["unknown_name outputs a", "type outputs true"],
    );
    gives("steps: [{id: '{{', output: {description: '{{'}}]", &[]);
}

#[test]
fn types_reach_items_and_outputs() {
    gives(
        "steps: [{id: a, for_each: ['{{ inputs.n }}', 2], x: '{{ item | upper }}'}]",
        &["type steps[0].x item"],
    );
    gives(
        "steps: [{id: a, for_each: inputs.files}]",
        &["type steps[0].for_each inputs.files"],
    );
    gives(
        "steps: [{id: a, for_each: [1], output: 'int'}]\noutputs: '{{ steps.a.output | sum }}'",
        &[],
    );
    gives(
        "steps: [{id: a, output: 'int'}]\noutputs: '{{ steps.a.output | sum }}'",
        &["type outputs steps.a.output"],
    );
    gives(
        "steps: [{id: a}]\noutputs: '{{ steps.a.result }}'",
        &["missing outputs result"],
    );
}

#[test]
fn an_unknown_step_gets_the_nearest_and_the_list() {
    let found = findings(
        "flow: 1\nsteps: [{id: triage}, {id: page}]\noutputs: '{{ steps.traige.output }}'",
    );
    assert_eq!(
        found[0].diagnostic.help,
        ["did you mean `triage`?", "defined steps: `triage`, `page`"]
    );
}

#[test]
fn fixes_add_quotes() {
    mends(
        "steps:\n- id: a\n  output: list[int] # sizes\n",
        "steps:\n- id: a\n  output: \"list[int]\" # sizes\n",
    );
    mends("x: [{{ inputs.n }}]", "x: [\"{{ inputs.n }}\"]");
    mends(
        "x: {{ inputs.name + \"'\" }}",
        "x: '{{ inputs.name + \"''\" }}'",
    );
}

#[test]
fn a_fix_joins_the_lines_of_an_expression_and_no_others() {
    let mends = |before: &str, after: &str| mends_in(Dialect::FlowCore, before, after);
    for end in ["\n", "\r\n", "\r"] {
        mends(
            &format!("x: |-{end}  {{{{ 1 +{end}{end}    2 }}}}{end}y: 1"),
            &format!("x: |-{end}  {{{{ 1 + 2 }}}}{end}y: 1"),
        );
        mends(
            &format!("x: '{{{{ 1 +{end}{end}{end}  2 }}}}'"),
            "x: '{{ 1 + 2 }}'",
        );
    }
    for unmendable in ["x: |\n  {{ [1\ny: 1", "steps:\n- id: a\n  output: !\n"] {
        let found = findings(&format!("{HEAD}{unmendable}"));
        assert!(
            !found.is_empty() && found.iter().all(|finding| finding.diagnostic.fix.is_none()),
            "{found:?}"
        );
    }
}

#[test]
fn a_hyphen_in_a_name_is_one_finding_with_a_fix() {
    let step = |rest: &str| format!("steps:\n- id: get-2-rows\n- id: b\n  {rest}");
    gives(
        &step("x: '{{ steps.get-2-rows.output }}'"),
        &["unknown_name steps[1].x get-2-rows"],
    );
    gives(
        &step("x: '{{ steps.get-a-row.output }}'"),
        &["unknown_name steps[1].x get-a-row"],
    );
    mends(
        &step("x: \"{{ steps.get-2-rows.output }}\""),
        &step("x: \"{{ steps['get-2-rows'].output }}\""),
    );
    mends(
        &step("when: inputs.max-age-1 > 0"),
        &step("when: inputs[\"max-age\"]-1 > 0"),
    );
    gives("x: '{{ inputs.n-1 }}'", &[]);
    gives(
        "steps: [{id: a}, {id: a-1}]\noutputs: '{{ steps.a-1.output }}'",
        &["unknown_name outputs a-1"],
    );

    // Inside braces, a bracket would end a scalar that has no quotes.
    mends(
        "steps: [{id: a, when: inputs.max-age > 0}]",
        r#"steps: [{id: a, when: "inputs[\"max-age\"] > 0"}]"#,
    );
}

#[test]
fn the_output_of_a_conditional_step_needs_a_test() {
    let reader =
        |keys: &str| format!("steps:\n- {{id: a, when: inputs.n > 0}}\n- {{id: b, {keys}}}");
    for keys in [
        "x: '{{ steps.a.output.k | default(0) }} {{ steps.a.status }}'",
        "x: '{{ steps.a.output.k if steps.a.status == \"completed\" else 0 }}'",
        "when: 'steps.a.status == \"completed\" and steps.a.output.ok', x: '{{ steps.a.output }}'",
        "when: 'steps.a.output | exists', for_each: '{{ steps.a.output }}'",
    ] {
        gives(&reader(keys), &[]);
    }
    for (keys, path) in [
        ("x: '{{ steps.a.output }} {{ steps.a.output }}'", "x"),
        ("x: '{{ steps.a.status }} {{ steps.a.output }}'", "x"),
        (
            "when: 'steps.a.output and steps.a.status == \"completed\"'",
            "when",
        ),
    ] {
        gives(
            &reader(keys),
            &[&format!("maybe-skipped steps[1].{path} steps.a.output")],
        );
    }
}

#[test]
fn text_in_a_command_needs_shell_quote() {
    let run = |expression: &str| format!("steps:\n- id: a\n  run: echo {{{{ {expression} }}}}");
    for harmless in [
        "inputs.name | shell_quote",
        "inputs.n + 1",
        "inputs.level",
        "inputs.files | map(it | shell_quote) | join(' ')",
        "'-v' if inputs.n > 0 else ''",
    ] {
        gives(&run(harmless), &[]);
    }
    for harmful in [
        "inputs.name",
        "inputs.files",
        "inputs.name | shell_quote | slice(1)",
        "inputs.name + ('a' | shell_quote)",
        "inputs.name if inputs.n > 0 else ''",
    ] {
        gives(
            &run(harmful),
            &[&format!("unquoted-shell steps[0].run {harmful}")],
        );
    }
    gives(
        "steps: [{id: a, command: ['{{ inputs.name }}', 'ls {{ inputs.name }}'], with: {text: '{{ inputs.name }}'}}]",
        &["unquoted-shell steps[0].command[1] inputs.name"],
    );
    gives(
        "steps: [{id: a, output: {enum: ['a; b']}}, {id: b, run: 'ls {{ steps.a.output }}'}]",
        &["unquoted-shell steps[1].run steps.a.output"],
    );
}

#[test]
fn json_and_braced_yaml_are_both_read() {
    let json = "{\n\t\"flow\": 1,\r\n\t\"outputs\": \"\\ud83d\\ude00 {{ inputs.n }}\"\n}";
    assert_eq!(summary(&findings(json)), ["unknown_name outputs n"]);
    assert_eq!(
        summary(&findings("{flow: 1, outputs: '{{ inputs.n }}'}")),
        ["unknown_name outputs n"]
    );
}
