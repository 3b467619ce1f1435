//! What a host does with the library.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use flowexpr::{Context, Data, Dialect, Engine, Error, ErrorKind, Filter, Program, Scratch, Type};
use serde_json::json;

fn flow() -> Engine {
    Engine::new(Dialect::Flow)
}

fn ty(expression: &str) -> Type {
    Type::parse(expression).unwrap()
}

#[test]
fn reads_follow_element_names() {
    for (source, reads) in [
        ("a.b + a.c[0] + a.b.d", "a.b a.c[0]"),
        (
            "xs | where(it.score > floor) | map(it.amount) | sum",
            "floor xs[*].amount xs[*].score",
        ),
        (
            "orders | where(o, o.lines | any(it.qty > o.limit)) | length",
            "orders[*].limit orders[*].lines[*].qty",
        ),
        ("(xs | map(it.user) | first).name", "xs[*].user.name"),
        ("prices[sku].net", "prices[*].net sku"),
        ("xs | where(it.ok)", "xs"),
        ("a['B c'] | length", r#"a["B c"]"#),
    ] {
        let listed: Vec<_> = flow()
            .expression(source)
            .unwrap()
            .reads()
            .iter()
            .map(ToString::to_string)
            .collect();
        assert_eq!(listed.join(" "), reads);
    }
}

#[test]
fn a_context_grows_without_changing_its_clones() {
    let mut context = Context::new();
    let before = context.clone();
    for step in 0..100 {
        context
            .set(&["steps", &format!("s{step}"), "output"], Data::Int(step))
            .unwrap();
    }
    assert_eq!(
        flow()
            .expression("steps.s3.output + steps.s99.output")
            .unwrap()
            .eval(&context)
            .unwrap(),
        102
    );
    assert_eq!(before, Context::new());
    let error = context
        .set(&["steps", "s3", "output", "x"], Data::Null)
        .unwrap_err();
    assert_eq!(
        error.message(),
        "cannot set a key in `steps.s3.output`, which is an int"
    );
}

#[test]
fn a_result_becomes_the_hosts_type() {
    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Retry {
        wait: String,
        tries: u8,
    }
    let program = flow().expression("{wait: 90s, tries: n}").unwrap();
    assert_eq!(
        program.eval_as(r#"{"n": 3}"#),
        Ok(Retry {
            wait: "1m30s".into(),
            tries: 3
        })
    );
    assert_eq!(
        program
            .eval_as::<Retry>(r#"{"n": 300}"#)
            .unwrap_err()
            .kind(),
        ErrorKind::Type
    );
}

#[test]
fn an_extension_gets_converted_values_and_runs_once_for_each_call() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let half = Filter::new(
        "acme.half",
        ty("duration"),
        [ty("float")],
        ty("json"),
        100,
        move |input, args| {
            counter.fetch_add(1, Ordering::Relaxed);
            match args[0].as_f64() {
                Some(0.0) => Err(Error::new(ErrorKind::Missing, "there is no half")),
                _ => Ok(Data::list([
                    input.type_name().into(),
                    args[0].type_name().into(),
                ])),
            }
        },
    );
    let engine = flow().with_filter(half.unwrap());
    let (program, scratch) = (
        engine.expression("'1h' | acme.half(1)").unwrap(),
        Scratch::new(),
    );
    assert_eq!(calls.load(Ordering::Relaxed), 0);
    assert_eq!(program.eval("{}").unwrap(), json!(["duration", "float"]));
    assert!(program.run("{}", &scratch).fuel > 100);
    assert_eq!(
        engine
            .expression("1h | acme.half(0) | default(7)")
            .unwrap()
            .eval("{}")
            .unwrap(),
        7
    );
    assert_eq!(
        engine
            .expression("a | acme.half(1)")
            .unwrap()
            .eval(r#"{"a": 1}"#)
            .unwrap_err()
            .kind(),
        ErrorKind::Type
    );
    assert_eq!(
        engine.expression("1h | acme.half").unwrap_err().kind(),
        ErrorKind::Arity
    );

    calls.store(0, Ordering::Relaxed);
    engine
        .expression("xs | map(1h | acme.half(it)) | sum")
        .unwrap()
        .eval(r#"{"xs": [1, 2]}"#)
        .unwrap_err();
    assert_eq!(calls.load(Ordering::Relaxed), 2);
}

#[test]
fn a_declared_type_inspects_only_what_is_read() {
    let rows = Type::new(
        &json!({"type": "array", "items": {"type": "object", "properties": {"qty": "int", "at": "timestamp"}}}),
    );
    let engine = flow().with_types([("rows", rows.unwrap())]);
    let context = json!({"rows": [{"qty": 2.0, "at": "never"}]});
    assert_eq!(
        engine
            .expression("rows | map(it.qty | type)")
            .unwrap()
            .eval(&context)
            .unwrap(),
        json!(["int"])
    );
    let error = engine
        .expression("rows")
        .unwrap()
        .eval(&context)
        .unwrap_err();
    assert_eq!(
        error.message(),
        "`[0].at` in `rows` is a string that does not fit `timestamp`"
    );
}

#[test]
fn threads_share_a_program() {
    let program: Program = flow().condition("a > b").unwrap();
    std::thread::scope(|scope| {
        for (text, verdict) in [
            (r#"{"a": 2, "b": 1}"#, true),
            (r#"{"c": 0, "b": 2, "a": 1}"#, false),
        ] {
            let (program, context) = (&program, Context::from_json(text).unwrap());
            scope.spawn(move || {
                (0..1_000).for_each(|_| assert_eq!(program.test(&context), Ok(verdict)))
            });
        }
    });
}

#[test]
fn a_test_refuses_the_contexts_that_a_run_refuses() {
    let sources = [
        (Dialect::Flow, "true or a"),
        (Dialect::Lemonade, "true || ${a}"),
        (Dialect::Pyconveyor, "True or ctx.a"),
    ];
    for (dialect, source) in sources {
        let program = Engine::new(dialect).condition(source).unwrap();
        for context in [json!([1]), json!(1), json!(null)] {
            let refusal = program.eval(&context).unwrap_err().to_string();
            assert_eq!(program.test(&context).unwrap_err().to_string(), refusal);
            assert_eq!(
                program
                    .test(&Data::copy_of(&context).unwrap())
                    .unwrap_err()
                    .to_string(),
                refusal
            );
        }
    }
}

#[test]
fn memory_usage_counts_patterns_wherever_they_are() {
    let pattern = r"^[\w.+-]{1,16}@x$";
    let plain = flow()
        .expression("a > 1 and b == 'x'")
        .unwrap()
        .memory_usage();
    assert!((500..5_000).contains(&plain), "{plain}");

    let schema = Type::new(&json!({"patternProperties": {pattern: {"type": "integer"}}})).unwrap();
    for program in [
        flow().expression(&format!("a | matches({})", json!(pattern))),
        flow().with_types([("a", schema.clone())]).expression("a"),
        flow().with_returns(schema).expression("a"),
    ] {
        assert!(program.unwrap().memory_usage() > 1 << 20);
    }
}

#[test]
fn memory_usage_counts_a_folded_constant_before_the_first_run() {
    let usage = |source: &str| flow().expression(source).unwrap().memory_usage();
    assert!(usage("[a, 100 | range]") > usage("[a, b | range]") + 1_000);
}

#[test]
fn a_host_can_interrupt_a_long_evaluation() {
    thread_local! {
        static CHECKS_LEFT: std::cell::Cell<u64> = const { std::cell::Cell::new(u64::MAX) };
    }
    flowexpr::set_interrupt_check(|| CHECKS_LEFT.replace(CHECKS_LEFT.get().saturating_sub(1)) == 0);
    let context = Context::copy_of(&json!({"xs": (0..400).collect::<Vec<_>>()})).unwrap();
    let scratch = Scratch::new();
    for source in [
        "xs | map(xs | count(it > 1)) | sum",
        "xs | map(xs | map([it]) | length)",
        "xs | any(xs | any(it < 0))",
    ] {
        let [fast, plain] =
            [flow(), flow().without_optimizing()].map(|engine| engine.expression(source).unwrap());
        CHECKS_LEFT.set(u64::MAX);
        let whole = fast.run(&context, &scratch).fuel;
        assert_eq!(plain.run(&context, &scratch).fuel, whole);
        assert!(fast.run_with_fuel(&context, &scratch, whole).result.is_ok());
        assert!(
            fast.run_with_fuel(&context, &scratch, whole - 1)
                .result
                .is_err()
        );

        CHECKS_LEFT.set(1);
        let stopped = fast.run(&context, &scratch);
        assert_eq!(stopped.result.unwrap_err().kind(), ErrorKind::Fuel);
        assert!(
            stopped.fuel < 210_000 && whole > 400_000,
            "{source}: {} of {whole}",
            stopped.fuel
        );
    }
    assert_eq!(
        flow()
            .expression("xs | length")
            .unwrap()
            .eval(&context)
            .unwrap(),
        400
    );
}
