//! Tests the example host over HTTP, on a port that the system chooses.

use std::time::Duration;

use serde_json::{Value, json};

#[test]
fn jobs_are_refused_or_run() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let url = format!("http://{}/v1/jobs", listener.local_addr().unwrap());
    runtime.spawn(axum::serve(listener, super::routes()).into_future());

    let agent = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .proxy(None)
        .build()
        .new_agent();
    let read = |mut response: ureq::http::Response<ureq::Body>| {
        (
            response.status().as_u16(),
            serde_json::from_str::<Value>(&response.body_mut().read_to_string().unwrap()).unwrap(),
        )
    };
    let post = |recipe: Value| read(agent.post(&url).send(recipe.to_string()).unwrap());
    let get = |id: &Value| read(agent.get(format!("{url}/{id}")).call().unwrap());
    let ended = |recipe: Value| {
        let (status, created) = post(recipe);
        assert_eq!(status, 202);
        let polls = (0..1_000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
        polls
            .map(|_| get(&created["id"]).1)
            .find(|job| job["status"] != "running")
            .unwrap()
    };

    let (status, refusal) = post(
        json!({"steps": [{"id": "a", "op": "sleep", "when": "1 +"}, {"id": "b", "op": "nap"}]}),
    );
    let codes: Vec<_> = refusal["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["code"].as_str().unwrap())
        .collect();
    assert_eq!((status, codes), (400, vec!["expr_syntax", "unknown_op"]));

    let job = ended(json!({"inputs": {"text": "one two three"}, "steps": [
        {"id": "count", "op": "count_words", "params": {"text": "${inputs.text}"}, "extract": {"n": "words"}},
        {"id": "wait", "op": "sleep", "when": "${n} > 2", "params": {"ms": "${n}"}},
        {"id": "info", "op": "system_info"},
    ]}));
    assert_eq!(
        (
            &job["status"],
            &job["context"]["n"],
            &job["steps"][1]["params"]
        ),
        (&json!("completed"), &json!(3), &json!({"ms": 3}))
    );

    let job =
        ended(json!({"steps": [{"id": "a", "op": "sleep", "params": {"ms": "${no.such.key}"}}]}));
    assert_eq!(
        (&job["status"], &job["error"]["code"], &job["error"]["step"]),
        (&json!("failed"), &json!("missing"), &json!("a"))
    );
    assert_eq!(get(&json!(9)).0, 404);
}
