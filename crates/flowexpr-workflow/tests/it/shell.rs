//! The shell lint, held against what `sh` and `bash` really do.

use flowexpr::{Dialect, Engine};
use flowexpr_workflow::{Profile, check};
use serde_json::{Value, json};

/// In these tables `Q` is a quoted value and `R` a raw one.
const SAFE: &[&str] = &[
    "echo Q",
    "echo \"Title \"Q\" and\" 'more'Q",
    "echo \"it's\" Q",
    r#"echo \" \' '\' "\"" Q"#,
    "echo \"$(echo Q)\"",
    "echo \"$(echo \")\" ')' Q)\"",
    "echo \"$(case a in a) echo Q;; esac)\"",
    "echo `echo a` $((1 << 2)) Q",
    "echo a#Q $# ${#x} $$Q",
    "# it's a comment\necho Q",
    "cat <<EOF\nit's\nEOF\necho Q",
    "cat <<-'EOF' <<B\n\t\"\n\tEOF\n'\nB\necho Q",
    "cat <<EOF; echo Q\ntext\nEOF",
    "cat <<< Q",
    "echo ${x:-Q}",
    "v=Q; echo \"$v\"",
    "(echo Q) | cat",
    "echo a \\\n  Q",
    "sh -c 'echo \"$1\"' sh Q",
    "sh -c 'echo '{{ inputs.t | shell_quote | shell_quote }}",
    "sh -c {{ ('echo ' + (inputs.t | shell_quote)) | shell_quote }}",
    "echo eval Q",
    "echo {{ inputs.ts | map(it | shell_quote) | sort | join(' ') }}",
    "echo Q | sh -c cat",
    "echo \"{{ inputs.n }} {{ inputs.t | url_encode }} {{ inputs.t | base64_encode }}\" '{{ inputs.t | url_encode }}'",
    "echo {{ inputs.ts | map(it | shell_quote) | join(' ') }}",
    "echo {{ [inputs.t | shell_quote, 'b'] | join(' ') }}",
    "echo {{ '\"a\" ' + (inputs.t | shell_quote) if inputs.n > 0 else '' }}",
];

const UNSAFE: &[&str] = &[
    "echo R",
    "echo 'R'",
    "echo \"R\"",
    "echo \"Title Q\"",
    "echo 'Title Q'",
    "echo \"a\\\" Q\"",
    "echo \"$(echo a) Q\"",
    "echo $(echo \"Q\")",
    "echo \"$(echo \"Q\")\"",
    "echo \"$(case a in a) echo \"Q\";; esac)\"",
    "echo `echo Q`",
    "echo \"`echo Q`\"",
    "echo \\Q",
    "echo $Q",
    "echo $'a\\' Q'",
    "echo a # Q",
    "echo a;# Q",
    "cat <<EOF\nQ\nEOF",
    "cat <<'EOF'\nQ\nEOF",
    "cat <<EOF\n EOF\nQ\nEOF",
    "cat <<EOF\na\\\nEOF\nQ\nEOF",
    "cat <<A <<EOF\nA\nQ\nEOF",
    "echo $((1 + Q))",
    "((Q))",
    "echo \"${x:-Q}\"",
    "x=a; echo ${x:Q}",
    "eval echo Q",
    "sh -c Q",
    "echo Q | sh",
    "bash -e <<< Q",
    "if true; then A=1 bash -o pipefail -ec 'echo 'Q; fi",
    "sh -c \"echo \\\"\"{{ inputs.t | shell_quote | shell_quote }}'\"'",
    "echo {{ inputs.ts | map(it | shell_quote) }}",
    "echo {{ [inputs.t | shell_quote] }}",
    "echo {{ '\"' + (inputs.t | shell_quote) + '\"' }}",
    "echo {{ '\"' }}Q\"",
    "echo {{ inputs.ts | map(it | shell_quote) | join(' # ') }}",
];

fn spelled_out(short: &str) -> String {
    short
        .replace('Q', "{{ inputs.t | shell_quote }}")
        .replace('R', "{{ inputs.t }}")
}

/// The paths of the findings in a step with these keys.
fn findings(mut step: Value) -> Vec<String> {
    step["id"] = json!("a");
    let file = json!({"flow": 1, "inputs": {"t": "string", "ts": "list[string]", "n": "int"}, "steps": [step]});
    let found = check(
        &spelled_out(&file.to_string()),
        Dialect::Flow,
        &Profile::default(),
    );
    assert!(
        found
            .iter()
            .all(|finding| finding.code() == "unquoted-shell"),
        "{found:#?}"
    );
    found.into_iter().map(|finding| finding.path).collect()
}

#[test]
fn a_hole_is_judged_by_what_is_open_around_it() {
    for (scripts, count) in [(SAFE, 0), (UNSAFE, 1)] {
        for script in scripts {
            assert_eq!(findings(json!({"run": script})).len(), count, "{script}");
            assert_eq!(
                findings(json!({"with": {"run": script}})).len(),
                count,
                "{script}"
            );
            assert_eq!(
                findings(json!({"run": ["sh", "-c", script]})).len(),
                count,
                "{script}"
            );
        }
    }
}

/// Whether some text of the input makes `sh` or `bash` run it. The command in that text only prints a mark.
#[cfg(unix)]
fn runs_data(script: &str) -> bool {
    let template = Engine::new(Dialect::Flow)
        .template(spelled_out(script).as_str())
        .unwrap();
    let texts = [
        "C",
        "$(C)",
        "'$(C)'",
        "`;C;`",
        "'`$(C)`'",
        "\nC\n",
        "\nEOF\nC\n",
        "';C;'",
        "\\';C;#",
        ";C;#",
        "a[$(C)]",
    ];
    texts
        .map(|text| text.replace('C', "printf %s%s MA RK >&2"))
        .iter()
        .any(|text| {
            let command = template
                .eval(&json!({"inputs": {"t": text, "ts": [text, text], "n": 1}}))
                .unwrap();
            ["sh", "bash"].iter().any(|shell| {
                let ended = std::process::Command::new(shell)
                    .args(["-c", command.as_str().unwrap()])
                    .output()
                    .unwrap();
                String::from_utf8_lossy(&ended.stderr).contains("MARK")
            })
        })
}

#[cfg(unix)]
#[test]
fn real_shells_agree_with_the_tables() {
    let mut wrong: Vec<_> = SAFE.iter().filter(|script| runs_data(script)).collect();
    wrong.extend(UNSAFE.iter().filter(|script| !runs_data(script)));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn only_the_script_among_arguments_is_read_by_a_shell() {
    for (step, expected) in [
        (json!({"run": ["git", "commit", "--message=R", "R"]}), None),
        (
            json!({"run": ["sh", "-c", "echo \"$1\"", "sh", "Dear R"]}),
            None,
        ),
        (json!({"run": ["sh", "script.sh", "-c", "R"]}), None),
        (json!({"run": ["/bin/bash", "-lc", "R"]}), Some("run[2]")),
        (
            json!({"run": ["docker", "run", "image", "sh", "-c", "-e", "--", "R"]}),
            Some("run[7]"),
        ),
        (json!({"run": ["su", "user", "-c", "R"]}), Some("run[3]")),
        (json!({"run": ["make all", "echo \"Q\""]}), Some("run[1]")),
        (
            json!({"run": [["echo", "R"], ["sh", "-c", "R"]]}),
            Some("run[1][2]"),
        ),
        (
            json!({"command": ["sh", "-c"], "args": ["R", "R"]}),
            Some("args[0]"),
        ),
        (
            json!({"with": {"jobs": [{"command": "echo R"}], "text": "R"}}),
            Some("with.jobs[0].command"),
        ),
        (json!({"run": "ssh -p 22 Q uptime"}), None),
        (json!({"run": "ssh -p 22 host echo Q"}), Some("run")),
    ] {
        let expected = Vec::from_iter(expected.map(|path| format!("steps[0].{path}")));
        assert_eq!(findings(step.clone()), expected, "{step}");
    }
}

#[test]
fn nesting_without_end_is_a_finding_and_no_crash() {
    for opener in ["$(", "\"${x:-", "(", "eval "] {
        assert_eq!(
            findings(json!({"run": opener.repeat(5_000) + " Q"})).len(),
            1,
            "{opener}"
        );
    }
    let joins = (0..40).fold("it | shell_quote".to_owned(), |inner, _| {
        format!("inputs.ts | map({inner}) | join(' ')")
    });
    assert_eq!(
        findings(json!({"run": format!("echo {{{{ {joins} }}}}")})).len(),
        1
    );
}
