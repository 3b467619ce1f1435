//! `flowexpr eval`.

use crate::sandbox::{Sandbox, encodings};

fn eval(args: &[&str]) -> crate::sandbox::Ended {
    Sandbox::new().run(&[&["eval"], args].concat())
}

#[test]
fn the_result_is_json_unless_it_is_raw_text() {
    assert_eq!(
        eval(&[r#"{b: 1 + 1, a: "x\ny"}"#]).fine(),
        "{\"b\":2,\"a\":\"x\\ny\"}\n"
    );
    assert_eq!(eval(&["--raw", r#""x\ny""#]).fine(), "x\ny\n");
    assert_eq!(eval(&["--raw", "90m"]).fine(), "1h30m\n");
    assert_eq!(eval(&["--raw", "['a']"]).fine(), "[\"a\"]\n");
}

#[test]
fn an_expression_may_start_with_a_minus() {
    assert_eq!(eval(&["-1 + 3"]).fine(), "2\n");
    assert_eq!(eval(&["-count", "--set-json", "count=2"]).fine(), "-2\n");
    assert_eq!(eval(&["--set-json", "c=2", "--", "-c"]).fine(), "-2\n");
}

#[test]
fn a_condition_must_give_a_bool_and_false_is_no_failure() {
    assert_eq!(eval(&["--condition", "{{ 1 > 2 }}"]).fine(), "false\n");
    eval(&["--condition", "1"]).ends(1, &["error[type]"]);
}

#[test]
fn assignments_apply_in_order_on_top_of_the_file() {
    let sandbox = Sandbox::new().file("c.yaml", "a: {kept: 1, n: 0}");
    let sets = [
        "--set",
        "b.x=lost",
        "--set-json",
        "b={}",
        "--set",
        "b.y-z=1=2",
        "--set-json",
        "a.n=18446744073709551615",
    ];
    let out = sandbox
        .run(&[&["eval", "[a, b]", "-c", "c.yaml"][..], &sets].concat())
        .fine();
    assert_eq!(
        out,
        "[{\"kept\":1,\"n\":18446744073709551615},{\"y-z\":\"1=2\"}]\n"
    );
}

#[test]
fn a_bad_assignment_is_named_without_its_value() {
    for (args, cause) in [
        (&["--set", "hunter2"][..], "no `=`"),
        (&["--set", "a[0]=hunter2"], "keys joined by dots"),
        (&["--set-json", "a=hunter2"], "invalid JSON"),
        (
            &["--set", "a=hunter2", "--set", "a.b=1"],
            "`a`, which is a string",
        ),
    ] {
        assert!(
            !eval(&[&["1"], args].concat())
                .ends(2, &[cause])
                .err
                .contains("hunter2")
        );
    }
}

#[test]
fn a_context_reads_alike_from_a_file_or_a_pipe_however_it_was_saved() {
    for (name, text) in [
        ("c.json", "\r\n{\"name\":\r\n\t\"Zoë\"}\r\n"),
        ("c.YML", "\r\n# who\r\nname: Zoë\r\n"),
    ] {
        for bytes in encodings(text) {
            let sandbox = Sandbox::new().file(name, &bytes);
            assert_eq!(
                sandbox.run(&["eval", "name", "-c", name]).fine(),
                "\"Zoë\"\n"
            );
            assert_eq!(
                sandbox.pipe(&bytes, &["eval", "name", "-c", "-"]).fine(),
                "\"Zoë\"\n"
            );
        }
    }
}

#[test]
fn an_unreadable_context_is_placed_but_not_shown() {
    for (name, content, cause) in [
        (
            "c.json",
            &b"{\"key\": \"hunter2\",\n}"[..],
            "c.json: invalid JSON: a comma before the closing bracket at line 2",
        ),
        ("c", b"{\"key\": hunter2}", "invalid JSON"),
        (
            "c.yaml",
            b"a: 1\nkey: hunter2: x",
            "c.yaml:2:13: not valid YAML",
        ),
        (
            "c.yaml",
            b"key: hunter2\xE9",
            "c.yaml: line 1 is not valid UTF-8",
        ),
        ("c.yaml", b"- hunter2", "must be a map"),
    ] {
        let ended = Sandbox::new()
            .file(name, content)
            .run(&["eval", "1", "-c", name])
            .ends(2, &[cause]);
        assert!(!ended.err.contains("hunter2"));
    }
    eval(&["1", "-c", "absent.json"]).ends(2, &["cannot read absent.json"]);
}

#[test]
fn declared_types_convert_the_context() {
    let sandbox = Sandbox::new()
        .file("types.yaml", "wait: 'duration'")
        .file("bad.json", r#"{"wait": "span"}"#);
    assert_eq!(
        sandbox
            .run(&[
                "eval",
                "wait * 2",
                "--set",
                "wait=45m",
                "--types",
                "types.yaml"
            ])
            .fine(),
        "\"1h30m\"\n"
    );
    sandbox
        .run(&["eval", "1", "--types", "bad.json"])
        .ends(2, &["bad.json: "]);
}

#[test]
fn fuel_can_be_lowered() {
    eval(&[
        "xs | map(it + 1)",
        "--set-json",
        "xs=[1,2,3,4]",
        "--fuel",
        "3",
    ])
    .ends(1, &["error[fuel]"]);
}

#[test]
fn errors_and_warnings_go_to_standard_error() {
    assert_eq!(
        eval(&["a.nmae", "--set", "a.name=x"])
            .ends(1, &["error[missing]", "^^^^", "`name`"])
            .out,
        ""
    );
    assert_eq!(eval(&["-1 | abs"]).ends(0, &["warning["]).out, "-1\n");
}

#[test]
fn an_explanation_takes_the_place_of_the_result_and_masks_secrets() {
    let explain = |more: &[&str]| {
        eval(
            &[
                &["--explain", "--set", "env.api_key=hunter2", "--set", "a=b"],
                more,
            ]
            .concat(),
        )
    };
    assert_eq!(
        explain(&["env.api_key"]).fine(),
        "*** because `env.api_key` is secret\nenv.api_key  →  ***\n"
    );
    assert!(
        explain(&["env.api_key", "--no-default-secrets"])
            .fine()
            .contains("hunter2")
    );
    assert!(explain(&["a", "--secret", "a"]).fine().starts_with("***"));
    let failed = explain(&["env.api_kez"]).ends(1, &["error[missing]"]);
    assert!(failed.out.starts_with("failed because") && !failed.err.contains("api_key"));
    explain(&["a", "--secret", "a b"]).ends(2, &["is not a path"]);
}

#[test]
fn a_secret_without_an_explanation_is_refused_since_nothing_would_be_masked() {
    eval(&["1", "--secret", "a"]).ends(2, &["--explain"]);
}

#[test]
fn context_files_are_merged_and_can_name_a_root() {
    let sandbox = Sandbox::new()
        .file("a.json", r#"{"x": {"a": 1, "b": 2}}"#)
        .file("b.yaml", "b: 3")
        .file("list.json", "[4]");
    let merged = [
        "eval",
        "[x, y]",
        "-c",
        "a.json",
        "-c",
        "x=b.yaml",
        "-c",
        "y.z=list.json",
        "-c",
        "x.c=-",
    ];
    assert_eq!(
        sandbox.pipe("5", &merged).fine(),
        "[{\"a\":1,\"b\":3,\"c\":5},{\"z\":[4]}]\n"
    );
    sandbox
        .run(&["eval", "x", "-c", "list.json"])
        .ends(2, &["`-c NAME=list.json`"]);
    sandbox
        .run(&["eval", "x", "-c", "-", "-c", "x=-"])
        .ends(2, &["only one file"]);
    assert_eq!(
        sandbox
            .file("day=1.json", r#"{"x": 6}"#)
            .run(&["eval", "x", "-c", "day=1.json"])
            .fine(),
        "6\n"
    );
}

#[test]
fn the_environment_is_read_only_on_request_and_is_masked() {
    let sandbox = Sandbox::new();
    let run = |more: &[&str]| {
        let mut command = sandbox.command(crate::sandbox::BINARY);
        crate::sandbox::finish(
            command
                .env("TOKEN", "hunter22")
                .args(["eval", "env['TOKEN']"])
                .args(more),
            b"",
        )
    };
    assert_eq!(run(&["--env"]).fine(), "\"hunter22\"\n");
    assert!(!run(&["--env", "--explain"]).fine().contains("hunter22"));
    run(&[]).ends(1, &["no root `env`"]);
}

#[test]
fn a_record_that_lacks_a_root_is_told_of_the_option() {
    for command in [&["filter", "ms > 1"][..], &["eval", "ms", "--lines"]] {
        Sandbox::new()
            .pipe("{\"id\": 1}\n", command)
            .ends(1, &["`--root r`"]);
    }
}
