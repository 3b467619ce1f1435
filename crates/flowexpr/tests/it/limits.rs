//! Each limit at its value and just past it, and what fuel pays for.

use flowexpr::{
    Context, Data, Dialect, Engine, Error, ErrorKind, Limits, Program, Scratch, ToValue,
};
use flowexpr_testkit::extremes::{self, Extreme, STACK};
use serde_json::json;

pub fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(STACK)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

pub fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

fn compile(extreme: &Extreme) -> Result<Program, Error> {
    let fields = extreme.fields();
    let json = |name, absent| fields.get(name).map_or(absent, |json| json.get());
    let options = ["dialect", "types", "limits"]
        .map(|name| (name, Data::from_json(json(name, "null")).unwrap()));
    let mode = json("mode", "expr").trim_matches('"').parse()?;
    let source = Data::from_json(json("source", ""))?;
    Engine::from_options(&Data::map(options))?.compile(mode, source.to_value())
}

/// Returns the responses to `extreme` on its context as JSON text and as a prepared context.
fn respond(extreme: &Extreme) -> (String, String) {
    let context = extreme
        .fields()
        .get("context")
        .map_or("{}", |json| json.get());
    let program = compile(extreme);
    let on_text = program
        .clone()
        .and_then(|program| program.eval_json(context).map(drop));
    let on_prepared =
        program.and_then(|program| program.eval(&Context::from_json(context)?).map(drop));
    let response = |result: Result<(), Error>| match result {
        Ok(()) => "{}".to_owned(),
        Err(error) => Data::map([("error", error.to_json())]).to_string(),
    };
    (response(on_text), response(on_prepared))
}

#[test]
fn every_extreme_gets_a_result_or_its_refusal() {
    if !extremes::is_confined() {
        return;
    }
    on_small_stack(|| {
        let mut all = extremes::expressions_and_checks();
        all.retain(|extreme| !extreme.request.contains(r#""mode": "document""#));
        let (on_text, on_prepared): (Vec<_>, Vec<_>) = all.iter().map(respond).unzip();
        extremes::assert_responses(&all, on_text);
        extremes::assert_responses(&all, on_prepared);
    });
}

#[test]
fn a_loop_is_the_same_inside_many_others() {
    let (engine, scratch, context) = (
        Engine::new(Dialect::Flow),
        Scratch::new(),
        json!({"xs": [1, 2, 3], "one": [0]}),
    );
    let run = |depth| {
        let source = nested(
            "one | map(",
            "xs | where(it > 1) | map(it * 2) | sum",
            ") | first",
            depth,
        );
        let program = engine.expression(&source).unwrap();
        let outcome = program.run(&context, &scratch);
        assert_eq!(outcome.result.unwrap().as_f64(), Some(10.0));
        outcome.fuel
    };
    assert_eq!(run(20) - run(0), 20 * (run(1) - run(0)));
}

#[test]
fn a_result_weighs_its_text() {
    let mut limits = Limits::default();
    limits.result_bytes = 100;
    let engine = Engine::new(Dialect::Flow).with_limits(limits);
    let (program, text) = (
        engine.expression("a").unwrap(),
        |bytes| json!({"a": "x".repeat(bytes)}),
    );
    program.eval(&text(100)).unwrap();
    program.eval_json(&text(98)).unwrap();
    assert_eq!(
        program.eval(&text(101)).unwrap_err().kind(),
        ErrorKind::Limit
    );
    assert_eq!(
        program.eval_json(&text(99)).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn ordinary_work_on_large_data_fits_the_default_budget() {
    let row = |at: usize| json!({"id": format!("row-{at}"), "score": at as f64 / 7.0, "tag": format!("t{}", at % 50)});
    let log = "2027-01-02 the request took 85 ms\n".repeat(100_000);
    let context =
        Context::copy_of(&json!({"rows": (0..100_000).map(row).collect::<Vec<_>>(), "log": log}))
            .unwrap();
    for source in [
        "rows | where(it.score > 1) | map({id: it.id | upper, score: it.score | round(2)}) | sort_by(it.id) | to_json",
        "rows | to_json | from_json | unique | group_by(it.tag) | entries | map(it.value | length)",
        "[rows | map({key: it.id, value: it}) | from_entries] | map(by_id, rows | count(by_id[it.id] == it))",
        r"log | split('\n') | count(it | matches('took \\d+ ms$'))",
        "['^row-[0-9]*7$'] | map(pattern, rows | where(it.id | matches(pattern)) | length)",
        "log | matches('error: connection (refused|reset)')",
    ] {
        let program = Engine::new(Dialect::Flow).expression(source).unwrap();
        program
            .run(&context, &Scratch::new())
            .result
            .unwrap_or_else(|error| panic!("{source}: {error}"));
    }
}

/// A fused loop gives up at half of such a budget, and a run on JSON text is not repeated for its suggestion.
#[test]
fn a_long_run_has_the_same_value_fuel_and_message_in_every_way() {
    let text = json!({"xs": vec![0; 300], "s": "x".repeat(100_000), "m": {"score": 1}}).to_string();
    let (engine, prepared) = (
        Engine::new(Dialect::Flow),
        Context::from_json(&text).unwrap(),
    );
    for source in [
        "xs | map(s | length) | sum",
        "(xs | map(s | length) | sum) + m.scroe",
    ] {
        let run = |engine: &Engine, context: flowexpr::Input<'_>| {
            let (program, scratch) = (engine.expression(source).unwrap(), Scratch::new());
            let outcome = program.run_with_fuel(context, &scratch, 2_000_000);
            (
                outcome
                    .result
                    .map(|value| value.as_f64())
                    .map_err(|error| error.to_string()),
                outcome.fuel,
            )
        };
        let plain = run(&engine.clone().without_optimizing(), (&prepared).into());
        assert!((1_800_000..1_900_000).contains(&plain.1), "{plain:?}");
        assert_eq!(run(&engine, (&text).into()), plain);
    }
}

#[test]
fn handing_on_a_value_costs_the_same_whatever_its_size() {
    let (program, scratch) = (
        Engine::new(Dialect::Flow)
            .template(&json!({"v": "{{ a }}"}))
            .unwrap(),
        Scratch::new(),
    );
    let (small, large) = (json!({"a": 1}), json!({"a": vec!["x".repeat(100); 10_000]}));
    assert_eq!(
        program.run(&small, &scratch).fuel,
        program.run(&large, &scratch).fuel
    );
}
