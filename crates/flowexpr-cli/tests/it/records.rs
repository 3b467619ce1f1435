//! `filter` and `eval --lines`.

use crate::sandbox::{Sandbox, encodings};

/// Records that fill several chunks, of lengths that move the cuts about.
fn numbered(count: usize) -> Vec<String> {
    (0..count)
        .map(|n| format!("{{\"n\": {n}, \"pad\": \"{}\"}}\n", "é".repeat(n % 97)))
        .collect()
}

#[test]
fn records_come_out_byte_for_byte() {
    let records = "{ \"n\" : 1.50 }\r\n\n  \r\n{\"n\":0}\n\t{\"n\":2,\"s\":\"\\u00e9\"}";
    let expected = "{ \"n\" : 1.50 }\r\n\t{\"n\":2,\"s\":\"\\u00e9\"}\n";
    assert_eq!(
        Sandbox::new().pipe(records, &["filter", "n > 1"]).fine(),
        expected
    );
    for bytes in encodings(records) {
        assert_eq!(
            Sandbox::new()
                .file("r.jsonl", bytes)
                .run(&["filter", "n > 1", "r.jsonl"])
                .fine(),
            expected
        );
    }
}

#[test]
fn a_record_can_be_one_root() {
    let records = "{\"userId\": 7}\r\n{}\n";
    let filter = ["filter", "--root", "r", "r['userId'] | default(0) > 0"];
    assert_eq!(
        Sandbox::new().pipe(records, &filter).fine(),
        "{\"userId\": 7}\r\n"
    );
    assert_eq!(
        Sandbox::new()
            .pipe(
                "[1, 2]\n{}\n",
                &["eval", "--lines", "--root", "r", "r | length"]
            )
            .fine(),
        "2\n0\n"
    );
    let malformed = Sandbox::new().pipe("{}\n1, \"r\": 2\n", &filter);
    assert!(
        malformed
            .err
            .starts_with("error[syntax]: <stdin>:2: invalid JSON"),
        "{}",
        malformed.err
    );
}

#[test]
fn order_holds_across_chunks_files_and_threads() {
    let records = numbered(12_000);
    let sandbox = Sandbox::new()
        .file("a", records[..7000].concat().trim_end())
        .file("empty", "");
    let thirds: String = records.iter().step_by(3).map(String::as_str).collect();
    let numbers: String = (0..records.len()).map(|n| format!("{n}\n")).collect();
    for threads in ["1", "2", "7"] {
        let run = |args: &[&str]| {
            sandbox
                .pipe(
                    records[7000..].concat(),
                    &[args, &["a", "empty", "-", "--threads", threads]].concat(),
                )
                .fine()
        };
        assert!(run(&["filter", "n % 3 == 0"]) == thirds);
        assert!(run(&["eval", "n", "--lines"]) == numbers);
        assert_eq!(run(&["filter", "n % 3 == 0", "--count"]), "4000\n");
    }
}

#[test]
fn a_record_or_its_results_may_be_larger_than_a_chunk() {
    let long = format!("{{\"s\":\"{}\"}}\n", "x".repeat(1_500_000));
    let sandbox = Sandbox::new().file(
        "r",
        format!("{{\"s\":\"\"}}\n{long}{long}{{\"s\":\"y\"}}\n"),
    );
    assert_eq!(
        sandbox.run(&["eval", "s | length", "--lines", "r"]).fine(),
        "0\n1500000\n1500000\n1\n"
    );
    let padding = "p".repeat(1000);
    let out = sandbox
        .pipe(
            "{}\n".repeat(2000),
            &["eval", &format!("'{padding}'"), "--raw", "--lines"],
        )
        .fine();
    assert!(out == format!("{padding}\n").repeat(2000));
}

#[test]
fn the_first_bad_record_stops_the_run_after_all_before_it() {
    let mut records = numbered(12_000);
    records[9000] = "{\"m\": 1}\n".into();
    records[11_000] = "{\n".into();
    let sandbox = Sandbox::new()
        .file("a", "{\"n\": -1}\n")
        .file("b", format!("\n{}", records.concat()));
    let ended = sandbox
        .run(&["filter", "n >= 0", "a", "b", "--threads", "4"])
        .ends(1, &["b:9002: ", "n >= 0"]);
    assert!(ended.out == records[..9000].concat() && !ended.err.contains("11002"));
    assert_eq!(
        sandbox
            .run(&["filter", "n >= 0", "b", "--count"])
            .ends(1, &["b:9002: "])
            .out,
        ""
    );
}

#[test]
fn keep_going_reports_every_bad_record_and_fails_at_the_end() {
    let records = b"{\"n\":1}\n{\"n\":hunter2}\n[]\n{\"n\":\"\xE9\"}\n{\"n\":0}\n{\"n\":2}\n";
    let ended = Sandbox::new().pipe(records, &["eval", "4 / n", "--lines", "--keep-going"]);
    let ended = ended.ends(
        1,
        &[
            "<stdin>:2: invalid JSON",
            "<stdin>:3: ",
            "<stdin>:4: ",
            "[div_zero]: <stdin>:5: ",
        ],
    );
    assert_eq!(ended.out, "4\n2\n");
    assert!(!ended.err.contains("hunter2"));

    let ended = Sandbox::new().pipe(
        "x\n{}\n".repeat(600),
        &["filter", "true", "--count", "--keep-going"],
    );
    assert_eq!(
        (
            ended.err.matches("error[").count(),
            ended.err.matches("help").count(),
            &*ended.out
        ),
        (600, 1, "600\n")
    );
    ended.ends(1, &["<stdin>:1199: "]);
}

#[test]
fn what_is_not_json_lines_is_named() {
    for (text, cause) in [
        ("[\n{}\n]", "one whole JSON object"),
        ("{}\r{}\r", "end with LF or CRLF"),
        (
            "{}\n{\"n\": NaN}",
            "<stdin>:2: invalid JSON: a number that is not finite at column 7",
        ),
        ("// runs\n{}", "a comment"),
        ("```json\n{}\n```", "a Markdown fence"),
    ] {
        Sandbox::new()
            .pipe(text, &["filter", "true"])
            .ends(1, &[cause]);
    }
}

#[test]
fn an_unreadable_file_exits_with_2() {
    let sandbox = Sandbox::new().file("a", "{}\n");
    assert_eq!(
        sandbox
            .run(&["filter", "true", "a", "absent", "a"])
            .ends(2, &["cannot read absent"])
            .out,
        "{}\n"
    );
    assert_eq!(
        sandbox
            .run(&["filter", "true", ".", "a", "--keep-going"])
            .ends(2, &["cannot read ."])
            .out,
        "{}\n"
    );
}

#[test]
fn a_slow_pipe_is_served_at_once_and_a_closed_one_ends_quietly() {
    let sandbox = Sandbox::new();
    let mut filter = sandbox.start(&["filter", "n > 0", "--threads", "3"]);
    filter.say("{\"n\":1}\n{\"n\"");
    assert_eq!(filter.hear(), "{\"n\":1}\n");
    filter.say(":2}\n");
    assert_eq!(filter.hear(), "{\"n\":2}\n");
    filter.hang_up("{\"n\":3}\n").fine();
}

#[test]
fn a_bad_record_ends_the_run_while_the_input_is_still_open() {
    let sandbox = Sandbox::new();
    sandbox
        .start(&["filter", "true", "--threads", "3"])
        .hang_up("oops\n")
        .ends(1, &["<stdin>:1: "]);
}
