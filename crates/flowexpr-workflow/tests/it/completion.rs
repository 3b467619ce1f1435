//! Completion, hover and definitions in files. A `‸` in a text is the caret.

use std::fs;

use flowexpr_workflow::{FileAssistant, Profile};

const EXAMPLES: [&str; 6] = [
    "flow/triage.yaml",
    "lemonade/benchmark.json",
    "algal/refund.algal.json",
    "lwir/release-notes.json",
    "pyconveyor/invoices.yaml",
    "host/pipelines/release.yaml",
];

fn example(name: &str) -> String {
    fs::read_to_string(format!("../../examples/{name}")).unwrap()
}

/// Asks about the text `marked`, as a file of the same format as the example `name`.
fn ask<R>(
    name: &str,
    marked: &str,
    question: impl FnOnce(FileAssistant<'_>, &str, usize) -> R,
) -> R {
    let profile = Profile::parse(&example("host/flowexpr.toml")).unwrap();
    let (none, format) = (
        Profile::default(),
        name.strip_prefix("host/")
            .and_then(|path| profile.format_for(path)),
    );
    let assistant = format.map_or(FileAssistant::new(None, &none), |it| {
        FileAssistant::for_host_file(it, &profile)
    });
    question(
        assistant,
        &marked.replace('‸', ""),
        marked.find('‸').unwrap(),
    )
}

fn edited(name: &str, old: &str, new: &str) -> String {
    assert!(example(name).contains(old), "{name} has no {old}");
    example(name).replacen(old, new, 1)
}

fn labels(name: &str, marked: &str) -> String {
    let offered = ask(name, marked, |assistant, text, offset| {
        assistant.complete(text, offset)
    });
    offered
        .into_iter()
        .map(|completion| completion.symbol.label)
        .collect::<Vec<_>>()
        .join(" ")
}

/// An example, a piece of it, what is being typed in its place, and what is offered.
const TYPING: &[(usize, &str, &str, &str)] = &[
    (
        0,
        "steps.page.status == 'skipped'",
        "‸",
        "inputs steps true false null not",
    ),
    (
        0,
        "steps.page.status == 'skipped'",
        "true and steps.‸",
        "rate page",
    ),
    (0, "'skipped'", "'‸", "completed skipped"),
    (0, "steps.rate.output.score > 0.8", "steps.‸", "rate"),
    (
        0,
        "\"{{ item }}\"",
        "\"{{ ‸",
        "inputs steps item true false null not",
    ),
    (
        0,
        "\"{{ item }}\"",
        "'{{ steps.rate.output.‸",
        "score on_call",
    ),
    (0, "\"{{ item }}\"", "{{ steps.rate.‸ }}", "status output"),
    (
        0,
        "\"{{ item }}\"",
        "{a: [1, \"{{ inputs.‸",
        "ticket subject waited",
    ),
    (
        0,
        "\"{{ item }}\"",
        "{a: \"{{ inputs.‸}",
        "ticket subject waited",
    ),
    (
        0,
        "\"{{ item }}\"",
        "|\n      It's\n      {{ inputs.‸",
        "ticket subject waited",
    ),
    (
        0,
        "\"{{ item }}\"",
        "\"\\u00e9 \\\"😀\\\" {{ inputs.‸ }}\"\n    a: b: c",
        "ticket subject waited",
    ),
    (0, "\"{{ item }}\"", "\"inputs.‸\"", ""),
    (
        0,
        "\"{{ item }}\"",
        "\"{{ inputs.‸\n      }}\"",
        "ticket subject waited",
    ),
    (0, "ticket: \"int\"", "ticket: \"‸\"", ""),
    (
        1,
        "${inputs.min_tps}\"",
        "${‸\"",
        "inputs load load_small measure tps",
    ),
    (
        1,
        "${inputs.model}\", \"messages",
        "${‸ \"messages",
        "inputs load load_small",
    ),
    (1, "${inputs.model}\"}}\n", "${inputs.‸\n", "model min_tps"),
    (
        1,
        "\"goto\": \"unload\"",
        "\"goto\": \"‸\"",
        "diagnose unload",
    ),
    (
        1,
        "\"load_small\"},",
        "\"‸",
        "load_small measure diagnose unload",
    ),
    (2, "\"days\"], 30]", "\"‸\"], 30]", "price days"),
    (2, "\"days\"], 30]", "‸], 30]", "price days"),
    (2, "\"value\"], 100]}}},", "\"‸", "value"),
    (
        2,
        "{\"cell\": \"pay\"",
        "{\"cell\": \"‸\"",
        "order amount pay approve",
    ),
    (
        3,
        "input.version }} from",
        "input.‸ from",
        "version changes",
    ),
    (
        3,
        "steps.review.lastOutput.score >= 8 }}",
        "steps.review.‸",
        "lastOutput allVisits",
    ),
    (
        3,
        "review.lastOutput.score >= 8 }}\", \"to\": \"publish\"",
        "judge.‸ }}\"",
        "lastOutput allVisits",
    ),
    (
        3,
        "steps.review.lastOutput.score >= 8",
        "steps.review.lastOutput.‸",
        "score",
    ),
    (
        3,
        "steps.draft.lastOutput }}\",",
        "steps.‸",
        "draft review judge",
    ),
    (
        3,
        "{{ steps.draft.lastOutput }}\"}},",
        "{{ steps.judge.allVisits[0].‸",
        "chosen",
    ),
    (3, "[\"review\"]", "[\"‸\"]", "draft review publish"),
    (4, "steps.extract.confidence < 0.9", "steps.‸", "extract"),
    (
        4,
        "steps.recheck or steps.extract }}\"",
        "steps.‸",
        "extract recheck",
    ),
    (
        4,
        "ctx.text }}\"",
        "‸",
        "ctx steps env first_non_none active_models len True False None not",
    ),
    (5, "commit.branch", "commit.‸", "branch files title"),
];

#[test]
fn a_place_has_its_offers_however_little_is_typed() {
    for &(at, old, new, expected) in TYPING {
        let (name, text) = (EXAMPLES[at], edited(EXAMPLES[at], old, new));
        assert_eq!(labels(name, &text), expected, "{name}: {new}");
        assert_eq!(
            labels(name, &format!("\u{feff}{}", text.replace('\n', "\r\n"))),
            expected,
            "CRLF {name}: {new}"
        );
    }
}

#[test]
fn a_file_may_end_at_the_caret() {
    for (name, end, expected) in [
        (EXAMPLES[0], "when: steps.", "rate"),
        (EXAMPLES[1], ">= ${inputs.", "model min_tps"),
        (EXAMPLES[2], "[\"div\", [\"get\", \"", "price days"),
        (EXAMPLES[3], "from {{ input.", "version changes"),
        (EXAMPLES[4], "{{ steps.recheck or steps.", "extract recheck"),
    ] {
        let text = example(name);
        assert_eq!(
            labels(
                name,
                &format!("{}‸", &text[..text.find(end).unwrap() + end.len()])
            ),
            expected,
            "{name}"
        );
    }
}

#[test]
fn a_completion_is_escaped_for_its_string() {
    let completed = |value: &str| {
        let text = format!("flow: 1\ninputs: {{'a\"b': \"int\"}}\nsteps:\n- id: s\n  x: {value}");
        ask("", &text, |assistant, text, offset| {
            let [only] = &assistant.complete(text, offset)[..] else {
                panic!("{value}")
            };
            let text = [
                &text[..only.span.start],
                &only.insert,
                &text[only.span.end..],
            ]
            .concat();
            assert_eq!(
                flowexpr_workflow::check(&text, None, &Profile::default()),
                []
            );
            text.rsplit("x: ").next().unwrap().to_owned()
        })
    };
    assert_eq!(
        completed(r#""a\t{{ inputs.a‸b }}""#),
        r#""a\t{{ inputs['a\"b'] }}""#
    );
    assert_eq!(
        completed("'it''s {{ inputs.‸ }}'"),
        r#"'it''s {{ inputs[''a"b''] }}'"#
    );
}

#[test]
fn a_name_leads_to_its_definition() {
    for (at, old, new, expected) in [
        (0, "steps.page.status", "steps.pa‸ge.status", "id: ‸page"),
        (
            0,
            "steps.rate.output.score",
            "steps.‸reply.output",
            "id: ‸reply",
        ),
        (0, "inputs.waited >", "inputs.waited‸ >", "  ‸waited:"),
        (1, "${tps}", "${t‸ps}", "{‸\"tps\""),
        (
            1,
            "\"on_done\": \"measure",
            "\"on_done\": \"mea‸sure",
            "\"id\": ‸\"measure\"",
        ),
        (
            2,
            "\"get\", \"days",
            "\"get\", \"d‸ays",
            "\"inputs\": {\"price\": \"json\", ‸\"days",
        ),
        (3, "steps.review", "steps.rev‸iew", "\"id\": ‸\"review\""),
        (
            3,
            "\"to\": \"publish",
            "\"to\": \"pub‸lish",
            "\"id\": ‸\"publish\"",
        ),
        (4, "steps.recheck", "steps.re‸check", "name: ‸recheck"),
        (5, "tasks.build", "tasks.bu‸ild", "name: ‸build"),
    ] {
        ask(
            EXAMPLES[at],
            &edited(EXAMPLES[at], old, new),
            |assistant, text, offset| {
                let start =
                    text.find(&expected.replace('‸', "")).unwrap() + expected.find('‸').unwrap();
                assert_eq!(
                    assistant.definition(text, offset).map(|span| span.start),
                    Some(start),
                    "{new}"
                );
            },
        );
    }
}

#[test]
fn hover_knows_steps_and_items() {
    let hover = |old, new| {
        ask(
            "",
            &edited(EXAMPLES[0], old, new),
            |assistant, text, offset| {
                let hover = assistant.hover(text, offset).unwrap();
                format!(
                    "{} {}: {}",
                    hover.symbol.kind.name(),
                    &text[hover.span],
                    hover.symbol.detail
                )
            },
        )
    };
    assert_eq!(hover("{{ item", "{{ it‸em"), "root item: string");
    assert_eq!(
        hover("steps.page", "steps.‸page"),
        "step page: {status: enum[completed, skipped], output: list[json]}"
    );
}

#[test]
fn any_offset_of_a_whole_or_truncated_example_has_an_answer() {
    for name in EXAMPLES {
        let (whole, mut answers) = (example(name).replace("the", "é😀"), 0);
        ask(name, "‸", |assistant, _, _| {
            for offset in 0..whole.len() + 2 {
                let (start, end) = (
                    whole.floor_char_boundary(offset),
                    whole.floor_char_boundary(offset + 5),
                );
                let texts = [
                    &whole[..start],
                    &whole,
                    &[&whole[..start], &whole[end..]].concat(),
                ];
                for &text in &texts[..if offset % 11 == 0 { 3 } else { 1 }] {
                    let completed = assistant
                        .complete(text, offset)
                        .into_iter()
                        .map(|completion| completion.span);
                    for span in
                        completed.chain(assistant.hover(text, offset).map(|hover| hover.span))
                    {
                        let caret = text.floor_char_boundary(offset);
                        assert!(
                            span.start <= caret && caret <= span.end,
                            "{name} at {offset}: {span:?}"
                        );
                        assert!(text.get(span).is_some(), "{name} at {offset}");
                        answers += 1;
                    }
                }
            }
        });
        assert!(answers > 100, "{name}: {answers}");
    }
}
