//! The journal: what it keeps, which runs it fits, and what damage it survives.

use flowexpr::{BigInt, Data, Duration, ErrorKind, Unlisted};
use flowexpr_workflow::{Profile, Run, Start, Status, Workflow};

const PAY: &str = r#"
flow: 2
inputs: {payees: "json"}
steps:
  - {id: pay, for_each: "{{ inputs.payees }}", with: {url: "/pay/{{ item }}?key={{ secrets.key }}"}}
  - {id: mail, with: {receipts: "{{ steps.pay.output }}"}}
"#;
const SAMPLE_FILE: &str = include_str!("../../../flowexpr-testkit/journals/orders.yaml");
const SAMPLE: &str = include_str!("../../../flowexpr-testkit/journals/orders.jsonl");

fn json(text: &str) -> Data {
    Data::from_json(text).unwrap()
}

fn compile_with(profile: &str, file: &str) -> Workflow {
    let profile =
        flowexpr_workflow::internals::parse_profile(profile.as_bytes(), "the profile").unwrap();
    Workflow::compile(file, None, &profile).unwrap_or_else(|findings| panic!("{findings:?}"))
}

fn compile(file: &str) -> Workflow {
    compile_with("[roots]\nsecrets = 'json'\n", file)
}

fn start(inputs: &str, key: &str) -> Start {
    let mut start = Start::new(json(inputs));
    start.roots = vec![("secrets".into(), json(&format!(r#"{{"key": {key}}}"#)))];
    start
}

fn payees(key: &str) -> Start {
    start(r#"{"payees": ["zed", "amy"]}"#, key)
}

fn open(run: &Run) -> Vec<String> {
    run.ready().into_iter().map(|task| task.id).collect()
}

/// The journal of a run whose first `count` tasks have each given "done".
fn journal_after(workflow: &Workflow, start: Start, count: usize) -> String {
    let mut run = workflow.resume(start, "").unwrap();
    for _ in 0..count {
        run.finish(&open(&run)[0], Ok("done".into())).unwrap();
    }
    run.take_journal().unwrap()
}

fn refusal(workflow: &Workflow, start: Start, journal: impl AsRef<[u8]>) -> String {
    workflow
        .resume(start, journal)
        .err()
        .expect("the journal is refused")
        .message()
        .to_owned()
}

#[test]
fn a_changed_file_is_accepted_while_the_recorded_tasks_are_the_same() {
    let journal = journal_after(&compile(PAY), payees("1"), 1);
    for (old, new) in [
        ("receipts", "proof"),
        ("for_each:", "concurrency: 1, for_each:"),
        ("{{ item }}", "{{ item | lower }}"),
        ("/pay/{{ item }}", "/{{ 'pay' }}/{{item}}"),
        (
            r#"with: {url: "/pay/{{ item }}"#,
            r#"as: who, with: {url: "/pay/{{ who }}"#,
        ),
    ] {
        let run = compile(&PAY.replace(old, new)).resume(payees("1"), &journal);
        assert_eq!(
            open(&run.unwrap_or_else(|error| panic!("{new}: {error}"))),
            ["pay[1]"]
        );
    }
    let differs =
        "line 2 of the journal has a result for `pay[0]`, whose parameters are now different";
    for (old, new) in [
        ("payees }}", "payees | sort }}"),
        ("/pay/", "/refund/"),
        ("secrets.key", "secrets"),
    ] {
        assert_eq!(
            refusal(&compile(&PAY.replace(old, new)), payees("1"), &journal),
            differs
        );
    }
    let later = PAY.replace("steps:\n", "steps:\n  - {id: ask, uses: t}\n");
    assert!(
        refusal(&compile(&later), payees("1"), &journal)
            .ends_with("the run does not come to that task")
    );
    assert!(
        refusal(&compile(PAY), start("{}", "1"), &journal)
            .ends_with("the input `payees` is not given")
    );
}

#[test]
fn a_result_waits_for_a_task_that_now_becomes_ready_later() {
    let mut run = compile(PAY).resume(payees("1"), "").unwrap();
    ["pay[1]", "pay[0]"]
        .into_iter()
        .for_each(|task| run.finish(task, Ok(task.into())).unwrap());
    let one_by_one = compile(&PAY.replace("for_each:", "concurrency: 1, for_each:"));
    let resumed = one_by_one
        .resume(payees("1"), run.take_journal().unwrap())
        .unwrap();
    assert_eq!(resumed.ready(), run.ready());
}

/// Asserts that the journal of the first task depends on `inputs.who`, and not at all on the secret.
fn assert_depends_only_on_what_is_public(
    workflow: &Workflow,
    start: impl Fn(&str, &str) -> Start,
    case: &str,
) {
    let journal = |who, key| journal_after(workflow, start(who, key), 1);
    assert_ne!(journal("zed", "7"), journal("amy", "7"), "{case}");
    assert_eq!(journal("zed", "7"), journal("zed", "123456789"), "{case}");
}

#[test]
fn a_digest_tells_the_public_parts_apart_and_no_secret_goes_into_it() {
    let task = |value: &str| format!("{{id: pay, with: {{url: \"{value}\"}}}}");
    let both = "{{ inputs.who }}:{{ secrets.key }}";
    for steps in [
        task(both),
        task("{{ [inputs.who, secrets.key] | join(':') | base64_encode }}"),
        task("{{ secrets.key | replace('7', inputs.who) | sha256 }}"),
        task("{{ (secrets.key | int) + (inputs.who | length) * 2 if inputs.who == 'zed' else 0 }}"),
        task("{{ inputs }}"),
        task("{{ inputs.users | map([it.name, it.token] | join('/')) }}"),
        format!("{{id: v, value: \"{both}\"}}, {}", task("{{ steps.v.output }}")),
        format!("{{id: v, value: {{a: \"{both}\"}}}}, {}", task("{{ steps }}")),
        format!("{{id: v, fail: \"{both}\", on_error: continue}}, {}", task("{{ steps.v.error }}")),
        format!("{{id: g, for_each: [\"{both}\"], steps: [{}]}}", task("{{ item }}")),
        format!("{{id: g, for_each: \"{{{{ inputs.users }}}}\", steps: [{}]}}", task("{{ item.name }}")),
        format!("{{id: g, for_each: \"{{{{ inputs.users | reverse }}}}\", steps: [{}]}}", task("{{ item }}")),
        format!("{{id: g, for_each: \"{{{{ [secrets.key] }}}}\", steps: [{}]}}", task("{{ item }}{{ inputs.who }}")),
        "{id: g, for_each: ['{{ secrets.key }}'], steps: [{id: t, for_each: '{{ [inputs.who] }}', run: '{{ item }}'}]}"
            .into(),
        "{id: t, uses: typed, with: {to: '{{ inputs.who }}', pin: '{{ inputs.pin }}'}}".into(),
    ] {
        let user = r#"{type: array, items: {type: object, properties: {name: "string", token: {type: string, writeOnly: true}}}}"#;
        let is_typed = steps.contains("typed");
        let pin = if is_typed { "{type: string}" } else { "{type: string, writeOnly: true}" };
        let file = format!("flow: 2\ninputs: {{who: \"string\", pin: {pin}, users: {user}}}\nsteps: [{steps}]");
        let profile = "[roots]\nsecrets = 'json'\n\
            [uses.typed]\nwith = {type = 'object', properties = {to = 'string', pin = {type = 'string', writeOnly = true}}}\n";
        let start = |who: &str, key: &str| {
            let inputs =
                format!(r#"{{"who": "{who}", "pin": "{key}", "users": [{{"name": "{who}", "token": "{key}"}}]}}"#);
            start(&inputs, &format!("\"{key}\""))
        };
        assert_depends_only_on_what_is_public(&compile_with(profile, &file), start, &steps);
    }
}

#[test]
fn a_task_that_does_other_work_is_another_task() {
    let flow = "flow: 2\nsteps: [{id: a, uses: chat}]";
    let lemonade = r#"{"steps": [{"id": "a", "op": "chat"}]}"#;
    let pyconveyor = "steps: [{name: a, type: transform, fn: 'm:chat'}]";
    for file in [flow, lemonade, pyconveyor] {
        let journal = journal_after(&compile_with("", file), Start::new(json("{}")), 1);
        let changed = compile_with("", &file.replace("chat", "load"));
        assert!(
            refusal(&changed, Start::new(json("{}")), journal).ends_with("now different"),
            "{file}"
        );
    }
}

#[test]
fn the_other_formats_keep_secrets_out_of_ids_and_digests() {
    let pay = serde_json::json!({"id": "pay", "uses": "ai.generate", "with": {"prompt": "{{ item.name }} {{ item.token }}"}});
    let with = serde_json::json!({"items": "{{ input.users }}", "itemKey": "{{ item.token }}"});
    let each = serde_json::json!({"id": "each", "uses": "parallel", "with": with, "steps": [pay]});
    let lwir =
        &*flowexpr_testkit::lwir::completed(serde_json::json!({"steps": [each]})).to_string();
    let pyconveyor = "steps:\n  - {name: 'pay${KEY}', type: transform, fn: 'm:f', inputs: {url: '{{ ctx.who }}?${KEY}'}}";
    let lemonade = r#"{"steps": [{"id": "pay", "op": "chat", "params": {"url": "${inputs.who}?${inputs.key}"}}]}"#;
    for (file, secrets) in [
        (lwir, "input.users[*].token"),
        (pyconveyor, "ctx.key"),
        (lemonade, "inputs.key"),
    ] {
        let start = |who: &str, key: &str| {
            let inputs = format!(
                r#"{{"who": "{who}", "key": "{key}", "users": [{{"name": "{who}", "token": "{key}"}}]}}"#
            );
            let mut start = Start::new(json(&inputs));
            start.roots = vec![("env".into(), Data::map([("KEY", key.into())]))];
            start.secrets = start.secrets.with(secrets.parse().unwrap());
            start
        };
        let workflow = compile_with("", file);
        assert_depends_only_on_what_is_public(&workflow, start, file);
        let rotated = workflow.resume(
            start("zed", "8"),
            journal_after(&workflow, start("zed", "7"), 1),
        );
        assert_eq!(rotated.unwrap().status(), Status::Completed);
    }
}

#[test]
fn an_unlisted_member_does_not_go_into_a_digest() {
    for url in [
        "{{ inputs.payees.name }}:{{ inputs.payees.pin }}",
        "{{ [inputs.payees] | map(it.name + it.pin) }}",
    ] {
        let file =
            format!("flow: 2\ninputs: {{payees: \"json\"}}\nsteps: [{{id: pay, with: \"{url}\"}}]");
        let start = |who: &str, key: &str| {
            let unlisted = Unlisted {
                members: vec![("pin", key.into())],
                ..Unlisted::default()
            };
            Start::new(Data::map([(
                "payees",
                Data::record([("name", who.into())], unlisted),
            )]))
        };
        assert_depends_only_on_what_is_public(&compile_with("", &file), start, url);
    }
}

#[test]
fn results_come_back_exactly() {
    let unlisted = Unlisted {
        members: vec![("pin", 7_i64.into())],
        aliases: vec![("A", "a")],
        serialized: Some("s".into()),
    };
    let deepest = (0..200).fold(Data::Null, |inner, _| Data::tuple(vec![inner], Vec::new()));
    let output = Data::list([
        json(
            r#"[1.0, -0.0, 1e300, 5e-324, 18446744073709551615, {"b": 1, "a": 2}, {"$duration": 1}, "\u2028\n\u0000"]"#,
        ),
        Data::BigInt(BigInt::parse("-99999999999999999999999").unwrap()),
        Data::Float(f64::NEG_INFINITY),
        Data::Duration(Duration(-1500)),
        Data::Timestamp("2024-02-29T23:59:59.000000001+05:45".parse().unwrap()),
        Data::tuple(vec![Data::Null], vec!["x"]),
        Data::record([("a", Data::Null)], unlisted),
    ]);
    let workflow = compile_with("", "flow: 2\nsteps: [{id: a, uses: t}]");
    let journal_of = |output: &Data| {
        let mut run = workflow.resume(Start::new(Data::Null), "").unwrap();
        run.finish("a", Ok(output.clone()))
            .map(|()| run.take_journal().unwrap())
    };
    let read_back = |journal: &str| {
        let context = workflow
            .resume(Start::new(Data::Null), journal)
            .unwrap()
            .context();
        ["steps", "a", "output"]
            .into_iter()
            .try_fold(context.as_data(), Data::get)
            .unwrap()
            .clone()
    };
    for output in [&output, &deepest] {
        let journal = journal_of(output).unwrap();
        assert!(read_back(&journal).is_identical_to(output));
        assert_eq!(journal_of(&read_back(&journal)).unwrap(), journal);
    }
    let Data::List(items) = read_back(&journal_of(&output).unwrap()) else {
        panic!("it is a list")
    };
    assert_eq!(
        (items[6].get("pin"), items[6].get("A")),
        (Some(&Data::Int(7)), Some(&Data::Null))
    );
    assert_eq!(
        journal_of(&Data::list([deepest])).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn a_journal_may_be_cut_at_any_byte_and_appended_to() {
    let workflow = compile(PAY);
    let finish_all = |run: &mut Run| {
        while let Some(task) = open(run).first() {
            run.finish(task, Ok(json(r#"{"é": 1, "check": "12345678"}"#)))
                .unwrap();
        }
        run.take_journal().unwrap()
    };
    let whole = finish_all(&mut workflow.resume(payees("1"), "").unwrap()).into_bytes();
    for length in 0..=whole.len() {
        for padding in [&b""[..], b"\0\0"] {
            let is_between_entries =
                length == 0 || whole[length - 1] == b'\n' || whole[length] == b'\n';
            let mut stored = [&whole[..length], padding].concat();
            let mut run = workflow
                .resume(payees("1"), &stored)
                .unwrap_or_else(|error| panic!("{length}: {error}"));
            assert_eq!(
                run.cut_short_line().is_none(),
                is_between_entries && padding.is_empty(),
                "{length}"
            );
            stored.extend(finish_all(&mut run).bytes());
            assert_eq!(
                workflow.resume(payees("1"), &stored).unwrap().status(),
                Status::Completed
            );
        }
    }
}

#[test]
fn damage_is_refused_with_its_line() {
    let workflow = compile(PAY);
    let journal = journal_after(&workflow, payees("1"), 3);
    let lines: Vec<_> = journal.lines().collect();
    let utf16: Vec<_> = journal.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (damaged, message) in [
        (
            journal.replacen("done", "dome", 1).into_bytes(),
            "line 2 of the journal is damaged",
        ),
        (
            [lines[0], lines[1], lines[2], &lines[3].replace("done", "")]
                .join("\n")
                .into(),
            "line 4 of the journal is damaged",
        ),
        (
            [lines[0], &lines[1][..30], lines[2]].join("\n").into(),
            "line 2 of the journal is damaged: it is cut short",
        ),
        (
            [lines[0], lines[2]].join("\n").into(),
            "line 2 of the journal has entry 2 where entry 1 belongs",
        ),
        (
            [lines[0], lines[1], lines[1]].join("\n").into(),
            "line 3 of the journal has entry 1 where entry 2 belongs",
        ),
        (lines.concat().into(), "line 1 of the journal is damaged"),
        (PAY.into(), "line 2 of the journal is damaged"),
        (
            journal.replace(r#""journal":1"#, r#""journal":2"#).into(),
            "line 1 of the journal names version 2",
        ),
        (utf16, "line 1 of the journal is in UTF-16"),
    ] {
        let found = refusal(&workflow, payees("1"), damaged);
        assert!(found.starts_with(message), "{found}");
    }
    let saved = format!("\u{feff}{}", journal.replace('\n', "\r\n\r\n"));
    assert_eq!(
        workflow.resume(payees("1"), saved).unwrap().status(),
        Status::Completed
    );
}

#[test]
fn a_cancelled_run_has_no_open_task_and_stays_cancelled() {
    let workflow = compile(PAY);
    let mut run = workflow.resume(payees("1"), "").unwrap();
    run.finish("pay[0]", Ok(Data::Null)).unwrap();
    assert!(run.cancel() && !run.cancel());
    let mut resumed = workflow
        .resume(payees("1"), run.take_journal().unwrap())
        .unwrap();
    for run in [&mut run, &mut resumed] {
        let statuses: Vec<_> = run.report().steps.iter().map(|step| step.status).collect();
        assert_eq!(
            statuses,
            [Status::Cancelled, Status::Completed, Status::Cancelled]
        );
        assert_eq!(
            (run.status(), run.take_ready()),
            (Status::Cancelled, Vec::new())
        );
        assert!(
            run.finish("pay[1]", Ok(Data::Null))
                .unwrap_err()
                .message()
                .contains("cancelled")
        );
        assert_eq!(run.take_journal().unwrap(), "");
    }
    assert!(workflow.start(payees("1")).take_journal().is_err());
}

#[test]
fn a_hash_ignores_layout_but_not_the_order_of_keys() {
    let hash = |file| {
        Workflow::compile(file, None, &Profile::default())
            .unwrap()
            .hash()
            .unwrap()
    };
    let plain = hash("flow: 2\nsteps: [{id: a, with: {x: 1, y: 2}}]");
    assert_eq!(
        plain,
        hash("# Hi\r\nflow: 2\r\nsteps:\r\n- id: 'a'\r\n  with: {x: 1, y: 2}")
    );
    assert_ne!(plain, hash("flow: 2\nsteps: [{id: a, with: {y: 2, x: 1}}]"));
}

/// Hosts have stored journals like the sample, so it must never change. Python and JavaScript write and resume it too.
#[test]
fn the_sample_is_written_and_resumed() {
    let (workflow, inputs) = (compile(SAMPLE_FILE), r#"{"payees": ["zed", "amy"]}"#);
    let mut run = workflow.resume(start(inputs, r#""old""#), "").unwrap();
    let at = Data::Timestamp("2026-03-01T12:00:00Z".parse().unwrap());
    let quote = Data::map([("rate", 0.5.into()), ("id", u64::MAX.into()), ("at", at)]);
    run.finish("quote", Ok(quote)).unwrap();
    assert_eq!(
        run.ready()[0]
            .output_schema
            .as_ref()
            .and_then(|schema| schema.get("type")),
        Some(&"string".into())
    );
    run.finish("pay[1]@1", Err("busy".into())).unwrap();
    run.finish("pay[0]@1", Ok("réçu".into())).unwrap();
    assert_eq!(run.take_journal().unwrap(), SAMPLE);
    let resumed = workflow.resume(start(inputs, r#""new""#), SAMPLE).unwrap();
    assert_eq!(open(&resumed), ["pay[1]@2"]);
}
