//! `flowexpr batch`, which answers requests in JSON Lines.

use std::process::Stdio;

use flowexpr_testkit::{cases, extremes};
use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox, encodings, finish};

fn responses(requests: impl AsRef<[u8]>) -> Vec<Value> {
    Sandbox::new()
        .pipe(requests, &["batch"])
        .fine()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn every_recorded_case_passes() {
    let lines = [cases::lines(), cases::run_lines()].concat();
    let got = responses(lines.join("\n"));
    assert_eq!(got.len(), lines.len());
    let fails = |(line, response): &(&String, &Value)| {
        let case: Value = serde_json::from_str(line).unwrap();
        case["id"] != response["id"] || !cases::passes(&case["expect"], response)
    };
    let failed: Vec<_> = lines
        .iter()
        .zip(&got)
        .filter(fails)
        .map(|(line, got)| format!("{line}\n got {got}"))
        .collect();
    assert!(
        failed.is_empty(),
        "{} cases failed:\n{}",
        failed.len(),
        failed.join("\n")
    );
}

#[test]
fn every_extreme_gets_a_result_or_its_refusal() {
    let (all, mut batch) = (
        extremes::expressions_and_checks(),
        extremes::confined(BINARY),
    );
    let requests: String = all
        .iter()
        .flat_map(|extreme| [&extreme.request, "\n"])
        .collect();
    batch
        .arg("batch")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    extremes::assert_responses(&all, finish(&mut batch, requests.as_bytes()).out.lines());
}

#[test]
#[cfg(target_os = "linux")]
fn a_line_that_outgrows_the_memory_is_refused() {
    for command in ["batch", "filter true -"] {
        let script = format!("ulimit -v 300000 && exec \"$0\" {command} < /dev/zero");
        finish(
            Sandbox::new().command("bash").args(["-c", &script, BINARY]),
            b"",
        )
        .ends(2, &["out of memory"]);
    }
}

#[test]
fn a_run_refuses_what_it_cannot_read_or_print() {
    let source = "flow: 2\nsteps: [{id: a, uses: t}]\noutputs: '{{ steps.a.output }}'";
    let request = |results: &str| {
        format!(
            r#"{{"mode": "run", "source": {}, "results": {results}}}"#,
            json!(source)
        )
    };
    let results = [
        r#"{"a": 1}"#,
        r#"{"a": {"output": 1, "error": "x"}}"#,
        "[]",
        r#"{"a": {"output": 1e999}}"#,
    ];
    let huge = r#"{"a": {"output": 111111111111111111111111111}}"#;
    let got = responses(Vec::from_iter(results.into_iter().chain([huge]).map(request)).join("\n"));
    assert!(
        got.iter()
            .all(|response| response["error"]["message"].is_string()),
        "{got:?}"
    );
    assert_eq!(got[4]["error"]["kind"], "overflow");
}

#[test]
fn every_mode_is_served_with_types_and_fuel() {
    let requests = [
        json!({"source": "n + 1", "context": {"n": 1}}),
        json!({"mode": "condition", "source": "{{ true }}", "context": null}),
        json!({"mode": "template", "source": ["{{ 1 }}", null]}),
        json!({"mode": "template", "source": null}),
        json!({"mode": "text", "source": "{{ 1 }}"}),
        json!({"source": "d * 2", "context": {"d": "45m"}, "types": {"d": "duration"}}),
        json!({"source": "'90m'", "returns": "duration"}),
        json!({"source": "n + n", "context": {"n": 1}, "fuel": 1}),
    ];
    let got = responses(requests.map(|request| format!("{request}\n")).concat());
    let values: Vec<_> = got[..7]
        .iter()
        .map(|response| response.get("value").unwrap().clone())
        .collect();
    assert_eq!(
        Value::from(values),
        json!([2, true, [1, null], null, "1", "1h30m", "1h30m"])
    );
    assert!(got[0]["fuel"].as_u64().unwrap() > 0);
    assert_eq!(got[7]["error"]["kind"], "fuel");
}

#[test]
fn ids_big_integers_and_key_order_survive() {
    let request = r#"{"id":[1.0],"mode":"template","source":{"z":"{{ m }}","a":9007199254740993},"context":{"m":{"y":18446744073709551615,"b":1}}}"#;
    let start = r#"{"id":[1.0],"value":{"z":{"y":18446744073709551615,"b":1},"a":9007199254740993},"fuel":"#;
    for bytes in encodings(&format!("\r\n{request}\r\n\r\n")) {
        let out = Sandbox::new().pipe(bytes, &["batch"]).fine();
        assert!(out.starts_with(start) && out.lines().count() == 1, "{out}");
    }
}

#[test]
fn a_bad_line_gets_an_error_and_the_next_is_served() {
    let deep = format!(
        r#"{{"id":1,"mode":"template","source":{}{}}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for (line, id, cause) in [
        (&b"{\"id\":1,"[..], json!(null), "not valid JSON"),
        (b"{\"id\":\"\xFF\"}", json!(null), "not valid JSON"),
        (b"\"hunter2\"", json!(null), "must be a JSON object"),
        (br#"{"id":1}"#, json!(1), "no `source`"),
        (br#"{"id":1,"source":"1","mode":"poem"}"#, json!(1), "poem"),
        (
            br#"{"id":1,"source":"1","dialect":3}"#,
            json!(1),
            "`dialect` must be a string",
        ),
        (br#"{"id":1,"source":"1","fuel":-1}"#, json!(1), "`fuel`"),
        (
            br#"{"id":1,"source":"1","types":[]}"#,
            json!(1),
            "must be a map",
        ),
        (deep.as_bytes(), json!(1), "`depth`"),
    ] {
        let got = responses([line, b"\n", br#"{"id":2,"source":"2"}"#].concat());
        let message = got[0]["error"]["message"].as_str().unwrap();
        assert!(
            message.contains(cause) && !message.contains("hunter2"),
            "{message}"
        );
        assert_eq!(
            (&got[0]["id"], &got[0]["error"]["phase"], &got[1]["value"]),
            (&id, &json!("check"), &json!(2))
        );
    }
}

#[test]
fn a_waiting_client_gets_its_answer() {
    let sandbox = Sandbox::new();
    let mut batch = sandbox.start(&["batch"]);
    batch.say("{\"id\":1,\"source\":\"1\"}\n\n{\"id\":2,");
    assert!(batch.hear().starts_with("{\"id\":1,\"value\":1,"));
    batch.say("\"source\":\"2\"}\n");
    assert!(batch.hear().starts_with("{\"id\":2,\"value\":2,"));
    batch.hang_up("{\"source\":\"3\"}\n").fine();
}

#[test]
fn an_unknown_field_is_refused_but_those_of_a_recorded_case_are_not() {
    let got = responses(concat!(
        r#"{"id": 1, "source": "a", "contxt": {"a": 1}}"#,
        "\n",
        r#"{"id": 2, "source": "1", "expect": {"value": 1}, "inputs": {}, "roots": {}, "results": {}}"#,
    ));
    assert_eq!(
        (&got[0]["id"], &got[0]["error"]["kind"]),
        (&json!(1), &json!("argument"))
    );
    assert!(
        got[0]["error"]["message"]
            .as_str()
            .unwrap()
            .starts_with("there is no field `contxt`; the fields are")
    );
    assert_eq!(got[1]["value"], 1);
}
