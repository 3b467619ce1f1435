//! `flowexpr check` in a repository with workflows for GitHub Actions.

use crate::sandbox::{Ended, Sandbox, encodings};

const CALLED: &str = "on: {workflow_call: {inputs: {canary: {type: string, required: true}}}}
jobs: {a: {runs-on: x, steps: [run: x]}}";

/// Asserts the exit status, and that the findings have each of `parts`.
#[track_caller]
fn assert_prints(ended: &Ended, status: i32, parts: &[&str]) {
    let has_all = parts.iter().all(|part| ended.out.contains(part));
    assert!(ended.status == status && has_all, "{ended:#?}");
}

fn calling(path: &str) -> String {
    format!("on: push\njobs: {{a: {{uses: '{path}'}}}}\n")
}

#[test]
fn a_search_finds_workflows_and_composite_actions() {
    let foreign = "on: push\njobs: {a: {if: gitea.ref}}";
    let ended = Sandbox::new()
        .file(".github/workflows/called.yaml", CALLED)
        .file(".github/dependabot.yml", "version: 2\nupdates: []")
        .file("tools/a/action.yml", "runs: {using: composite, steps: []}")
        .file("tools/b/action.yml", "runs: {using: node24, main: a.js}")
        .file(".gitea/workflows/ci.yml", foreign)
        .run(&["check"]);
    assert_prints(&ended, 0, &["Checked 2 files: no findings."]);
}

#[test]
fn a_file_that_github_would_run_is_checked_however_it_looks() {
    let ended = Sandbox::new()
        .file(".github/workflows/a.yml", "name: CI\non: push")
        .file(".github/workflows/b.yml", "  name: CI\n on: push")
        .file(".github/workflows/data/c.yml", "name: CI")
        .file(".github/workflows/d.json", "{}")
        .file(".github/workflows/e.yml", "# on: push")
        .file(".github/workflows/f.yml", "workflow: a.yml")
        .run(&["check"]);
    let parts = [
        "must have `jobs`",
        "not valid YAML",
        "the file is empty",
        "this is a scenario",
        "Checked 4 files",
    ];
    assert_prints(&ended, 1, &parts);
}

#[test]
fn a_local_path_starts_at_the_root_of_the_files_own_repository() {
    for called in encodings(&CALLED.replace('\n', "\r\n")) {
        let sandbox = Sandbox::new()
            .file(".github/workflows/ci.yml", calling("./ci/b.yml"))
            .file("inner/.github/flowexpr.toml", "")
            .file("inner/.github/workflows/ci.yml", calling("./ci/b.yml"))
            .file("inner/ci/b.yml", called)
            .file("host.toml", "");
        for options in [&[][..], &["--host", "host.toml"]] {
            let check = |path| sandbox.run(&[&["check", path], options].concat());
            assert_prints(
                &check("inner/.github/workflows/ci.yml"),
                1,
                &["requires the input `canary`"],
            );
            assert_prints(&check(".github"), 1, &["`ci/b.yml` does not exist"]);
        }
    }
}

#[test]
fn outside_a_repository_no_local_file_is_missed() {
    let ended = Sandbox::new()
        .file("ci.yml", calling("./b.yml"))
        .run(&["check"]);
    assert_prints(&ended, 0, &["no findings"]);
}

#[test]
#[cfg(unix)]
fn nothing_is_read_from_outside_the_repository() {
    for (path, reason) in [
        ("./../outside.yml", "lies outside the repository"),
        ("./a/../../outside.yml", "lies outside the repository"),
        ("./.github/link.yml", "links to outside the repository"),
        ("./up/outside.yml", "links to outside the repository"),
        ("./.github", "is not a file"),
    ] {
        let sandbox = Sandbox::new()
            .file("outside.yml", format!("{CALLED}\nname: ${{{{ canary }}}}"))
            .file("repo/.github/workflows/ci.yml", calling(path));
        for link in [
            ["../../outside.yml", "repo/.github/link.yml"],
            ["..", "repo/up"],
        ] {
            assert!(
                sandbox
                    .command("ln")
                    .arg("-s")
                    .args(link)
                    .status()
                    .unwrap()
                    .success()
            );
        }
        let ended = sandbox.run(&["check", "repo"]);
        assert_prints(&ended, 1, &[reason, "Checked 1 file"]);
        assert!(!ended.out.contains("canary"), "{}", ended.out);
    }
}
