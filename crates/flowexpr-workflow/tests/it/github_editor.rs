//! Completion, hover and definitions in GitHub's files. A `‸` in a text is the caret.

use flowexpr_workflow::{FileAssistant, LocalFiles, Profile};

/// What is being typed takes the place of `#job` or of `#step`.
const WORKFLOW: &str = "
on:
  push:
  workflow_dispatch:
    inputs:
      dry-run: {type: boolean}
env: {MODE: full}
jobs:
  plan:
    outputs: {code: x, docs: y}
  lint: {}
  build:
    uses: ./build.yml
  test:
    needs: [plan, build]
    #job
    strategy:
      matrix:
        os: [a, b]
        include: [extra: 1]
    steps:
      - {id: tool, uses: ./tool}
      - id: own
        #step
      - {id: last, run: x}
";

fn ask<R>(marked: &str, question: impl FnOnce(FileAssistant<'_>, &str, usize) -> R) -> R {
    let mut profile = Profile::default();
    profile.files = LocalFiles::from_iter([
        (
            "build.yml",
            "on: {workflow_call: {inputs: {target: {}}, secrets: {token: {}}, outputs: {file: {}}}}",
        ),
        (
            "tool/action.yml",
            "inputs: {channel: {}}\noutputs: {version: {}}\nruns: {using: composite}",
        ),
    ]);
    let (text, offset) = (marked.replace('‸', ""), marked.find('‸').unwrap());
    question(FileAssistant::new(None, &profile), &text, offset)
}

fn labels(marked: &str) -> String {
    let offered = ask(marked, |assistant, text, at| assistant.complete(text, at));
    Vec::from_iter(offered.into_iter().map(|it| it.symbol.label)).join(" ")
}

#[test]
#[rustfmt::skip]
fn completion_offers_what_is_in_scope() {
    let mut faults = Vec::new();
    for (place, typed, expected) in [
        ("#step", "run: echo ${{ steps.‸", "tool"),
        ("#step", "run: |\n          echo ${{ vars.a }} ${{ STEPS.‸ }}", "tool"),
        ("#step", "if: steps.tool.‸", "outputs outcome conclusion"),
        ("#step", "if: steps.tool.outputs.‸", "version"),
        ("#step", "if: steps.tool.outcome == '‸", "success failure cancelled skipped"),
        ("#step", "if: ${{ needs.‸ }}", "plan build"),
        ("#step", "if: needs.plan.outputs.‸", "code docs"),
        ("#step", "if: needs.build.outputs.‸", "file"),
        ("#step", "if: contains(needs.*.result, 'x') && matrix.‸", "os extra"),
        ("#step", "if: inputs.‸", "dry-run"),
        ("#step", "if: github.event_name == '‸'", "push workflow_dispatch"),
        ("#step", "env: {OWN: 1}\n        if: env.‸", "OWN MODE"),
        ("#step", "run: echo {{ steps.‸", ""),
        ("#step", "shell: ${{ ‸", ""),
        ("#step", "uses: ./tool\n        with:\n          ‸", "channel"),
        ("#job", "name: ${{ matrix.‸", "os extra"),
        ("#job", "outputs:\n      a: ${{ steps.‸", "tool own last"),
        ("[plan, build]", "[‸]", "plan lint build"),
        ("uses: ./build.yml", "uses: ./build.yml\n    with:\n      ‸", "target"),
        ("uses: ./build.yml", "uses: ./build.yml\n    secrets:\n      ‸", "token"),
        ("      dry-run: {type: boolean}", "      a:\n        type: x\n        ‸", "description required default options"),
    ] {
        let found = labels(&WORKFLOW.replace(place, typed));
        if found != expected {
            faults.push(format!("{typed}\n  want {expected}\n  got  {found}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn only_the_contexts_and_functions_of_the_place_are_offered() {
    let offered = |place, typed| {
        let all = labels(&WORKFLOW.replace(place, typed));
        let of_interest = [
            "needs",
            "matrix",
            "secrets",
            "always",
            "hashFiles",
            "contains",
        ];
        Vec::from_iter(
            of_interest
                .into_iter()
                .filter(|it| all.split(' ').any(|label| label == *it)),
        )
    };
    assert_eq!(offered("#job", "if: ‸"), ["needs", "always", "contains"]);
    assert_eq!(
        offered("#step", "run: ${{ ‸"),
        ["needs", "matrix", "secrets", "hashFiles", "contains"]
    );
}

#[test]
fn an_action_knows_its_inputs_and_steps() {
    let action = "inputs: {a: {}}\nruns:\n  using: composite\n  steps:\n    - id: s\n    - if: ";
    assert_eq!(labels(&format!("{action}inputs.‸")), "a");
    assert_eq!(labels(&format!("{action}steps.‸")), "s");
}

#[test]
#[rustfmt::skip]
fn a_name_has_a_type_and_leads_to_its_declaration() {
    for (place, typed, detail, declaration) in [
        ("#step", "if: inputs.dry-r‸un", "bool", "dry-run: {"),
        ("#step", "if: steps.to‸ol.outcome", "outcome", "tool, uses"),
        ("#step", "if: steps.la‸st.outcome", "outcome", "last, run"),
        ("#step", "if: needs.pl‸an.result", "result", "plan:"),
        ("#step", "if: needs.plan.outputs.do‸cs", "string", "docs: y"),
        ("#step", "run: ${{ matrix.ex‸tra }}", "json", "extra: 1"),
        ("#step", "run: ${{ env.MO‸DE }}", "string", "MODE: full"),
        ("[plan, build]", "li‸nt", "", "lint: {}"),
    ] {
        ask(&WORKFLOW.replace(place, typed), |assistant, text, at| {
            let shown = assistant.hover(text, at).expect(typed).symbol.detail;
            assert!(shown.contains(detail), "{typed}: {shown}");
            let start = assistant.definition(text, at).expect(typed).start;
            assert!(text[start..].starts_with(declaration), "{typed}");
        });
    }
}
