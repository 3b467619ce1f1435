//! The check of GitHub's workflows and composite actions. The conformance cases cover where each context is available.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use flowexpr::Dialect;
use flowexpr_workflow::{Finding, LocalFiles, Profile, check, check_detected};

const LIBRARY: &str = "
on:
  workflow_call:
    inputs:
      target: {type: string, required: true}
      sign: {type: boolean}
      tries: {type: number}
    secrets:
      token: {required: true}
    outputs:
      file: {value: x}
jobs: {}
";

fn repository() -> Profile {
    let calling = |path: &str| format!("on: workflow_call\njobs: {{a: {{uses: {path}}}}}");
    let mut profile = Profile::default();
    profile.files = LocalFiles::from_iter([
        ("lib.yml", LIBRARY.to_owned()),
        ("push.yml", "on: push".to_owned()),
        ("broken.yml", "on: [".to_owned()),
        ("ping.yml", calling("./pong.yml")),
        ("pong.yml", calling("$/sub/../ping.yml")),
        ("far.yml", calling("./ping.yml")),
        ("near.yml", calling("./push.yml")),
        (
            "tool/action.yaml",
            "outputs: {v: {}}\nruns: {using: composite}".to_owned(),
        ),
        ("script/action.yml", "runs: {using: node24}".to_owned()),
    ]);
    profile
}

fn findings(text: &str) -> Vec<Finding> {
    check(text, Dialect::Github, &repository())
}

/// Asserts the findings of each case, as `code@path`, where `wrap` makes a file of it and paths lose their `prefix`.
#[track_caller]
fn assert_findings(wrap: impl Fn(&str) -> String, prefix: &str, cases: &[(&str, &str)]) {
    let mut faults = Vec::new();
    for (part, expected) in cases {
        let describe = |it: &Finding| format!("{}@{}", it.code(), it.path.replacen(prefix, "", 1));
        let found = Vec::from_iter(findings(&wrap(part)).iter().map(describe)).join(" ");
        if found != *expected {
            faults.push(format!("{part}\n  want {expected}\n  got  {found}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

const RUNS: &str = "runs-on: x, steps: [run: x]";

/// A workflow with these jobs, in which `…` stands for what a job needs to run.
fn with_jobs(jobs: &str) -> String {
    format!("on: push\njobs: {{{}}}", jobs.replace('…', RUNS))
}

/// A workflow with a step that has these lines, between the steps `tool` and `last`.
fn with_step(lines: &str) -> String {
    format!(
        "
on:
  push:
  workflow_dispatch: {{inputs: {{dry: {{type: boolean}}, who: {{}}}}}}
env: {{Mode: a}}
jobs:
  plan: {{outputs: {{code: x}}, {RUNS}}}
  lint: {{{RUNS}}}
  test:
    needs: plan
    runs-on: x
    strategy: {{matrix: {{os: [a, b], include: [{{os: a, extra: 1}}]}}}}
    steps:
      - {{id: tool, uses: ./tool}}
      - {}
      - {{id: last, run: x}}
",
        lines.replace('\n', "\n        ")
    )
}

fn with_condition(condition: &str) -> String {
    with_step(&format!("run: x\nif: {condition}"))
}

#[test]
fn workflows_and_composite_actions_are_recognised() {
    for (text, is_github) in [
        ("on: push\njobs: {}", true),
        ("jobs: {a: {runs-on: x}}", true),
        ("on: push\njob: {}", true),
        ("on: push\njobs:\n  a: [", true),
        (r#"{"on": "push", "jobs": {}}"#, true),
        ("runs: {using: Composite, steps: []}", true),
        ("runs:\n  using: 'composite'\n  steps: [", true),
        ("runs: {using: node24, main: a.js}", false),
        (
            "version: 2.1\njobs: {build: {docker: [], steps: [checkout]}}",
            false,
        ),
        ("trigger: [main]\njobs: [job: a]", false),
    ] {
        let dialect = check_detected(text, &Profile::default()).dialect;
        assert_eq!(dialect == Some(Dialect::Github), is_github, "{text}");
    }
}

#[test]
#[rustfmt::skip]
fn the_top_of_a_workflow() {
    assert_findings(|top| format!("jobs: {{a: {{{RUNS}}}}}\n{top}"), "", &[
        ("on: [push, pull_request]\nnovel: ${{ nothing }}", ""),
        ("name: x", "structure@on"),
        ("on:", "structure@on"),
        ("on: [push, [a]]", "structure@on[1]"),
        ("on: [pull-request, novel_event]", "misspelled-key@on[0]"),
        ("on: {push: {branch: main}}", "misspelled-key@on.push.branch"),
        ("on:\n  push:\n  branches: [main]", "misspelled-key@on.branches"),
        ("on: push, pull_request", "misspelled-key@on"),
        ("on: ${{ vars.a }}", "unavailable@on"),
        ("on: {schedule: {cron: x}}", "structure@on.schedule"),
        ("on: {push: [main]}", "structure@on.push"),
        ("on: {push: {tags: ['v[0-9]+', 'v[', '+']}}", "invalid_filter@on.push.tags[1] invalid_filter@on.push.tags[2]"),
        ("on: {push: {paths: a, paths-ignore: b}}", "invalid_filter@on.push.paths-ignore"),
        ("on: {push: {paths: ['!a', '!b'], tags: ['*', '!a']}}", "impossible-value@on.push.paths"),
        ("on: {push: {tags: ['${{ vars.a }}[']}}", "unavailable@on.push.tags[0]"),
        ("on: {schedule: [cron: '${{ vars.a }}']}", "unavailable@on.schedule[0].cron"),
        ("on: {workflow_dispatch: {inputs: {a: {default: '${{ vars.a }}'}}}}", "unavailable@on.workflow_dispatch.inputs.a.default"),
        ("on: {workflow_call: {outputs: {o: {value: '${{ jobs.A.result }}'}}}}", ""),
        ("on: {workflow_call: {outputs: {o: {value: '${{ jobs.a.outputs.o }}'}}}}", "undeclared@on.workflow_call.outputs.o.value"),
        ("on: workflow_call\nrun-name: ${{ github.event_name == 'push' }}", ""),
        ("on: push\nname: ${{ 'it''s' }}", ""),
        ("on: push\nname: ${{ 1 }}", "unavailable@name"),
        ("on: push\nname: a ${{ 'b' }}", "unavailable@name"),
        ("on: push\nname: ${{ gihtub }}", "unknown_name@name"),
        ("on: push\npermissions: {contents: '${{ vars.a }}'}", "unavailable@permissions.contents"),
        ("on: push\nenv: ${{ fromJSON(vars.all) }}", ""),
        ("on: push\nenv: {'${{ insert }}': '${{ fromJSON(vars.all) }}', '${{ vars.key }}': 1}", ""),
        ("on: push\nenv: {'${{ env.key }}': 1}", "unavailable@env.${{ env.key }}"),
        ("on: push\nenv: all", "structure@env"),
        ("on: push\nenv: {A: [1], B: null, C: .inf}", "structure@env.A"),
        ("on: push\nenv: {é: 1, É: 2}", "structure@env.É"),
        ("on: push\nenv: {A: 1, A: 2}", "structure@env.A"),
        ("on: push\nconcurrency: {group: a, cancel-in-progress: 'true'}", "structure@concurrency.cancel-in-progress"),
        ("on: push\nconcurrency: {cancel-in-progress: true}", "host-differs@concurrency"),
        ("on: {workflow_dispatch: {inputs: {a: {}, b: {type: bool}, c: {type: choice}}}}", "host-differs@on.workflow_dispatch.inputs.b.type"),
        ("on: {workflow_call: {inputs: {a: {}, b: {type: choice}}}}", "host-differs@on.workflow_call.inputs.a host-differs@on.workflow_call.inputs.b.type"),
        ("on: {workflow_call: {inputs: {a: {Type: string}}}}", "misspelled-key@on.workflow_call.inputs.a.Type"),
    ]);
}

#[test]
#[rustfmt::skip]
fn jobs_and_their_needs() {
    assert_findings(with_jobs, "jobs.", &[
        ("a: {…}, A: {…}", "structure@A"),
        ("a.b: {…}, 1a: {…}, __a: {…}, _a-1: {…}", "invalid_id@a.b invalid_id@1a invalid_id@__a"),
        ("a: text", "structure@a"),
        ("a: {runs-on: x}", "structure@a.steps"),
        ("a: {steps: [run: x]}", "host-differs@a"),
        ("a: {runs_on: x, steps: [run: x]}", "misspelled-key@a.runs_on"),
        ("a: {uses: o/r/w.yml@v1, steps: []}", "structure@a.steps"),
        ("a: {uses: o/r/w.yml@v1, env: {}, secrets: all}", "host-differs@a.env structure@a.secrets"),
        ("a: {…, timeout-minutes: '5', continue-on-error: null}", "structure@a.timeout-minutes structure@a.continue-on-error"),
        ("a: {…, continue-on-error: \"${{ 'true' }}\"}", "structure@a.continue-on-error"),
        ("a: {…, continue-on-error: '${{ true }} ', timeout-minutes: '1${{ 0 }}'}", "padded-value@a.continue-on-error type-fault@a.timeout-minutes"),
        ("a: {…, concurrency: {}}, b: {…, concurrency: {'${{ insert }}': '${{ vars }}'}}", "host-differs@a.concurrency"),
        ("a: {…, outputs: '${{ vars.a }}'}", "unavailable@a.outputs"),
        ("a: {…, needs: '${{ vars.a }}'}", "unavailable@a.needs"),
        ("a: {…, env: {A: &s '${{ secrets.a }}'}, name: *s}", "unavailable@a.name"),
        ("a: &a {…}, b: *a, c: {name: c, <<: *a}", "host-differs@c"),
        ("a: {…, env: {&k A: 1}}, b: {…, env: {*k : 2}}", ""),
        ("a: {…, matrix: {os: [a]}}", "misspelled-key@a.matrix"),
        ("a: {…, strategy: {matrix: {os: [a]}, include: [os: b]}}", "misspelled-key@a.strategy.include"),
        ("a: {…, needs: a}", "needs_cycle@a.needs"),
        ("a: {…, needs: [d, B]}, b: {…, needs: a}, c: {…, needs: a}, d: {…}", "needs_cycle@a.needs[1] needs_cycle@b.needs"),
        ("a: {…, needs: [b, c], if: needs.c.result}, b: {…}", "unknown_need@a.needs[1]"),
        ("a: {runs-on: x, steps: [{run: x, run: y}]}", "structure@a.steps[0].run"),
        ("a: {runs-on: x, outputs: {o: '${{ steps.s.outcome }}'}, steps: [{id: s, run: x}]}", ""),
        ("a: {runs-on: windows-2025, env: {Mode: a}, steps: [run: '${{ env.MODE }}']}", ""),
    ]);
    let named = |length: usize| findings(&with_jobs(&format!("{}: {{…}}", "a".repeat(length))));
    assert_eq!([named(99).len(), named(100).len()], [0, 1]);
}

#[test]
#[rustfmt::skip]
fn matrices() {
    let wrap = |strategy: &str| with_jobs(&format!("a: {{…, name: '${{{{ matrix.os }}}}', strategy: {strategy}}}"));
    assert_findings(wrap, "jobs.a.", &[
        ("{matrix: {OS: [a]}}", ""),
        ("{matrix: {include: [os: a]}}", ""),
        ("{matrix: {arch: [a]}}", "undeclared@name"),
        ("{fail-fast: true}", "undeclared@name"),
        ("{matrix: {os: [a], exclude: [os: a], include: [{arch: b}]}}", "undeclared@name"),
        ("{matrix: {arch: [a], include: '${{ fromJSON(vars.a) }}'}}", ""),
        ("{matrix: '${{ fromJSON(vars.a) }}'}", ""),
        ("'${{ fromJSON(vars.a) }}'", ""),
        ("{matrix: {os: a, arch: '${{ fromJSON(vars.a) }}'}}", "structure@strategy.matrix.os"),
        ("{matrix: [a]}", "structure@strategy.matrix"),
        ("{matrix: {os: a}}", "invalid_matrix@strategy.matrix.os"),
        ("{matrix: {os: &n [1, 2, 3, 4], b: *n, c: *n, d: *n}}", ""),
        ("{matrix: {os: &n [1, 2, 3, 4], b: *n, c: *n, d: *n, include: [os: 5]}}", "invalid_matrix@strategy.matrix"),
    ]);
}

#[test]
#[rustfmt::skip]
fn calls_of_local_workflows() {
    let wrap = |call: &str| with_jobs(&format!("a: {{{call}}}"));
    assert_findings(wrap, "jobs.a.", &[
        ("uses: ./lib.yml, with: {TARGET: 7, sign: true, tries: 1.5}, secrets: {Token: x}", ""),
        ("uses: $/lib.yml, with: {target: a, sign: '${{ vars.a }}'}, secrets: inherit", ""),
        ("uses: ./lib.yml", "invalid_call@uses"),
        ("uses: ./lib.yml, with: {target: a}", "invalid_call@uses"),
        ("uses: ./lib.yml, with: {traget: a}, secrets: {token: a, other: b}", "invalid_call@with.traget invalid_call@secrets.other"),
        ("uses: ./lib.yml, with: {target: a, sign: 'true', tries: '1'}, secrets: inherit", "invalid_call@with.sign invalid_call@with.tries"),
        ("uses: ./absent.yml", "invalid_call@uses"),
        ("uses: ./../lib.yml", "invalid_call@uses"),
        ("uses: ./push.yml", "invalid_call@uses"),
        ("uses: ./broken.yml", "invalid_call@uses"),
        ("uses: ./ping.yml", "invalid_call@uses"),
        ("uses: ./far.yml", "invalid_call@uses"),
        ("uses: ./near.yml", ""),
        ("uses: './${{ vars.a }}'", "unavailable@uses"),
        ("uses: .github/workflows/lib.yml", "host-differs@uses"),
    ]);
    let reading = |uses: &str| with_jobs(&format!(
        "a: {{uses: {uses}, with: {{target: a}}, secrets: inherit}}, b: {{…, needs: a, if: needs.a.outputs.File || needs.a.outputs.size}}"
    ));
    assert_findings(reading, "jobs.", &[("./lib.yml", "undeclared@b.if"), ("o/r/lib.yml@v1", "")]);
}

#[test]
fn without_local_files_no_call_is_doubted() {
    let text = with_jobs("a: {uses: ./absent.yml}, b: {…, needs: a, if: needs.a.outputs.o}");
    assert_eq!(check(&text, None, &Profile::default()), []);
}

#[test]
fn a_local_file_is_read_once_and_a_long_chain_of_calls_needs_no_stack() {
    let reads = Arc::new(AtomicUsize::new(0));
    let (mut profile, counter) = (Profile::default(), Arc::clone(&reads));
    profile.files = LocalFiles::new(move |path| {
        counter.fetch_add(1, Ordering::Relaxed);
        let next = (path.parse::<usize>().unwrap() + 1) % 5_000;
        Ok(format!("on: workflow_call\njobs: {{a: {{uses: ./{next}}}}}").into())
    });
    let found = check(
        &with_jobs("a: {uses: ./0}, b: {uses: ././1}"),
        None,
        &profile,
    );
    assert!(found.iter().map(Finding::code).eq(["invalid_call"; 2]));
    assert_eq!(reads.load(Ordering::Relaxed), 5_000);
}

#[test]
#[rustfmt::skip]
fn steps() {
    assert_findings(with_step, "jobs.test.steps[1]", &[
        ("name: x", "structure@"),
        ("novel-kind: x", ""),
        ("run: x\nuses: a/b@v1", "structure@.uses"),
        ("uses: a/b@v1\nshell: bash", "host-differs@.shell"),
        ("uses: ${{ vars.a }}", "unavailable@.uses"),
        ("run: x\nwhen: false", "misspelled-key@.when"),
        ("run: x\nid: TOOL", "duplicate_id@.id"),
        ("run: x\nid: ${{ vars.a }}", "unavailable@.id"),
        ("run: x\nenv:\n  A: {{ vars.a }}", "structure@.env.A"),
        ("run: ${{ nothing }} ${{ jobs.a }} ${{ ( }}", "unknown_name@.run"),
        ("run: ${{ success('a') }}", "unavailable@.run"),
        ("run: x\nid: own\nif: steps.own.outcome", "unknown-step@.if"),
        ("wait-all:", ""),
        ("parallel:\n  - {id: a, run: '${{ steps.tool.outcome }}'}\n  - {id: A, run: x}", "duplicate_id@.parallel[1].id"),
    ]);
}

#[test]
#[rustfmt::skip]
fn references() {
    assert_findings(with_condition, "@jobs.test.steps[1].if", &[
        ("STEPS.Tool.outputs.V && needs['PLAN'].outputs.code && inputs.WHO && matrix.Extra && env.Mode && env.other", ""),
        ("steps.*.outcome && steps[vars.a].outputs.b && needs.*.result", ""),
        ("steps.last.outcome || steps.absent", "unknown-step@jobs.test.steps[1].if unknown-step@jobs.test.steps[1].if"),
    ]);
    assert_codes(&[
        ("needs.lint.result", "not-needed"),
        ("needs.absent", "not-needed"),
        ("needs.plan.outputs.docs", "undeclared"),
        ("steps.tool.outputs.w", "undeclared"),
        ("steps.tool.output.v", "undeclared"),
        ("steps.tool.result", "undeclared"),
        ("needs.plan.outcome", "undeclared"),
        ("github.ref_nmae", "undeclared"),
        ("runner.arc", "undeclared"),
        ("github.REF && github.job_workflow_sha && runner.workspace", ""),
        ("inputs.dry_run", "undeclared"),
        ("matrix.arch", "undeclared"),
        ("env.MODE", "undeclared"),
        ("env.MODE # flowexpr: allow undeclared", ""),
    ]);
    let script = with_condition("steps.tool.outputs.w").replace("./tool", "./script");
    assert_eq!(findings(&script), []);
}

/// Asserts the codes that each condition of a step gives.
#[track_caller]
fn assert_codes(cases: &[(&str, &str)]) {
    for (condition, expected) in cases {
        let found = findings(&with_condition(condition));
        let codes = Vec::from_iter(found.iter().map(Finding::code)).join(" ");
        assert_eq!(codes, *expected, "{condition}");
    }
}

#[test]
#[rustfmt::skip]
fn conditions_and_comparisons() {
    assert_codes(&[
        ("${{ vars.a }}", ""),
        ("${{ vars.a }}${{ vars.b }}", ""),
        ("'${{ vars.a }} '", "always-true"),
        ("|\n  ${{ vars.a }}", "always-true"),
        (">-\n  ${{ vars.a }}", ""),
        ("'!${{ vars.a }}'", "always-true"),
        ("false", ""),
        ("${{ false }}", ""),
        ("always()", ""),
        ("''", ""),
        ("vars.a == 'x' || 'y'", "constant-condition"),
        ("false && vars.a", "constant-condition"),
        ("1 == 2", "constant-condition"),
        ("! cancelled()", "host-differs"),
        ("!cancelled()", "structure"),
        ("needs.plan.outputs.code == true", "text-as-boolean"),
        ("false != env.Mode", "text-as-boolean"),
        ("github.event.inputs.dry == true", "text-as-boolean"),
        ("inputs.who == true", "text-as-boolean"),
        ("inputs.dry == 'True'", "text-as-boolean"),
        ("inputs.dry == true && vars.a == 'true' && fromJSON(vars.a) == true && matrix.os == true", ""),
        ("steps.tool.outcome == 'FAILURE' && github.event_name != 'Push'", ""),
        ("steps.tool.outcome != 'failed'", "impossible-value"),
        ("contains(needs.*.result, 'canceled')", "impossible-value"),
        ("contains(needs.plan.result, 'succ')", ""),
        ("github.event_name == 'pull_request'", "impossible-value"),
        ("vars.a && '' || vars.b", "falsy-branch"),
        ("vars.a && 'x' || ''", ""),
        ("steps.tool.conclusion == 'failure'", "hidden-success"),
        ("${{ !(steps.tool.conclusion != 'cancelled') }}", "hidden-success"),
        ("needs.plan.result == 'skipped'", "hidden-success"),
        ("${{ !(steps.tool.conclusion == 'failure') && steps.tool.conclusion == 'skipped' }}", ""),
        ("failure() && steps.tool.conclusion == 'failure'", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_implied_success_of_a_job() {
    assert_findings(with_jobs, "jobs.", &[
        ("a: {…}, b: {…, needs: a, if: \"contains(needs.*.result, 'failure')\"}", "hidden-success@b.if"),
        ("a: {…}, b: {…, needs: a, if: needs.a.result != 'failure'}", ""),
        ("a: {…}, b: {needs: a, if: always(), runs-on: x, steps: [{run: x, if: needs.a.result == 'failure'}]}", ""),
        ("c: {…, needs: b}, b: {…, needs: a, if: always()}, a: {…, if: vars.a}", "transitive-skip@c.needs"),
        ("a: {…, if: false}, m: {…, needs: a}, b: {…, needs: m, if: '!cancelled()'}, c: {…, needs: b, if: vars.c}", "transitive-skip@c.needs"),
        ("a: {…, if: vars.a}, b: {…, needs: a, if: always()}, c: {…, needs: b, if: '!failure()'}", ""),
        ("a: {…, if: always()}, b: {…, needs: a, if: always()}, c: {…, needs: b}", ""),
        ("a: {…}, b: {…, needs: a, if: always() && vars.b}, c: {…, needs: b}", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn composite_actions() {
    let wrap = |rest: &str| format!("runs:\n  using: composite\n  steps:\n    - {{id: s, run: x, shell: bash}}\n{rest}");
    assert_findings(wrap, "", &[
        ("    - {run: '${{ matrix.any }} ${{ inputs.a }}', shell: '${{ inputs.A }}'}\ninputs: {a: }", ""),
        ("    - {run: x}", "host-differs@runs.steps[1].run"),
        ("    - {uses: a/b@v1, with: {a: '${{ secrets.a }}'}, if: vars.a}", "unavailable@runs.steps[1].with.a unavailable@runs.steps[1].if"),
        ("    - {uses: a/b@v1, if: inputs.b || inputs.a == true}\ninputs: {a: }", "undeclared@runs.steps[1].if text-as-boolean@runs.steps[1].if"),
        ("inputs: {a: {default: \"${{ hashFiles('a') }}\"}, b: {default: '${{ inputs.a }}'}}", "unavailable@inputs.b.default"),
        ("outputs: {a: {value: '${{ steps.s.outputs.a }}'}, b: {value: '${{ steps.t.outputs.a }}'}}", "unknown-step@outputs.b.value"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_suggested_fix_mends_its_finding() {
    for (written, meant) in [
        ("${{ vars.a }} == 'x'", "vars.a == 'x'"),
        ("\"'${{ vars.a }}' == 'x' && !${{ vars.b || vars.c }}\"", "\"vars.a == 'x' && !(vars.b || vars.c)\""),
        ("|\n  ${{ vars.a == 1 }}", "|\n  vars.a == 1"),
        ("steps.tol.outcome", "steps.tool.outcome"),
        ("needs.plan.outputs['cod']", "needs.plan.outputs['code']"),
        ("env.MODE", "env.Mode"),
        ("vars.a == true", "vars.a == 'true'"),
        ("'inputs.dry == ''true'''", "'inputs.dry == true'"),
        ("steps.tool.outcome == 'failed'", "steps.tool.outcome == 'failure'"),
    ] {
        let mut text = with_condition(written);
        let [finding] = &findings(&text)[..] else { panic!("{written} should give one finding") };
        let fix = finding.diagnostic.fix.as_ref().expect(written);
        text.replace_range(fix.span.clone(), &fix.replacement);
        assert_eq!(text, with_condition(meant));
        assert_eq!(findings(&text), []);
        // Each changes what a workflow does that GitHub accepts.
        assert!(!finding.fix_is_safe);
    }
}

#[test]
#[rustfmt::skip]
fn the_help_names_the_cause_of_an_everyday_mistake() {
    let filtered = |pattern: &str| format!("on:\n  push:\n    paths:\n      - {pattern}\njobs: {{}}");
    let gated = |rest: &str| with_jobs(&format!(
        "a: {{…, if: vars.a}}, b: {{…, needs: a, if: always()}}, gate: {{…}}, c: {{…, needs: [b, gate], {rest}}}"
    ));
    for (text, help) in [
        (filtered("**/*.md"), "a leading `*`"),
        (filtered("[*]"), "a leading `*`"),
        (filtered("!docs/**"), "so put the value in quotes"),
        (with_condition("!contains(vars.a, 'b')"), "a leading `!`"),
        (with_condition("'a' == vars.a"), "quotes of the other kind"),
        (with_condition("contains(vars.a, 'fixes #1')"), "the start of a comment"),
        (with_condition("${{ vars.a == 'b #1' }}"), "the start of a comment"),
        (with_condition("vars.a = 'b' # why"), "write `==`"),
        (with_condition("vars.a == ‘b’"), "typographic"),
        (with_condition("$CI == 'true'"), "`env.NAME`"),
        (with_step("uses: a/b@v1\nwith: {a: ${{ vars.a }} }"), "holds `${` in quotes"),
        (with_jobs("a: {runs-on: [${{ vars.a }}]}"), "holds `${` in quotes"),
        (with_jobs("a: {uses: o/r/w.yml@v1, with: {a: '${{ secrets.a }}'}}"), "a called workflow through `secrets`"),
        (gated(""), "needs.b.result == 'success' && needs.gate.result == 'success' }}"),
        (gated("if: vars.c"), "needs.gate.result == 'success' && (…) }}"),
    ] {
        let [finding] = &findings(&text)[..] else { panic!("this should give one finding:\n{text}") };
        let given = finding.diagnostic.help.join("\n");
        assert!(given.contains(help), "{text}\n{given}");
    }
}
