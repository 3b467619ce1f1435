//! The checker's verdicts against what programs really do on data that fits.

use fastrand::Rng;
use flowexpr::{Data, Dialect, Engine, ErrorKind, Type};
use flowexpr_testkit::any_filter::{data, engines, program, schema};
use flowexpr_testkit::properties::assert_sound;
use serde_json::json;

#[test]
fn a_program_with_no_warning_has_no_type_error_and_fits_its_result_type() {
    let (engines, mut rng, mut values) = (engines(), Rng::with_seed(4), 0);
    let contexts: Vec<_> = (0..50).map(|_| json!({"i": data(&mut rng, 0)})).collect();
    for _ in 0..40_000 {
        let source = program('E', rng.usize(1..4), &mut rng);
        let engine = engines
            .get(rng.usize(..3 * engines.len()))
            .unwrap_or(&engines[0]);
        let Ok(program) = engine.expression(&source) else {
            continue;
        };
        let contexts = (0..6).map(|_| &contexts[rng.usize(..contexts.len())]);
        let given = assert_sound(&program, contexts);
        values += if program.warnings().is_empty() {
            given
        } else {
            0
        };
    }
    assert!(values > 20_000, "only {values} runs gave a value");
}

#[test]
fn a_call_that_is_refused_gives_no_value_without_the_types() {
    let ty = Type::new(&schema()).unwrap();
    let (plain, mut rng, mut refused) = (Engine::new(Dialect::Flow), Rng::with_seed(5), 0);
    let typed = plain.clone().with_types([("i", ty.clone())]);
    let contexts: Vec<_> = (0..10)
        .map(|_| Data::map([("i", ty.convert(&data(&mut rng, 1)).unwrap())]))
        .collect();
    for _ in 0..20_000 {
        let source = program('C', 1, &mut rng);
        // What is refused of an enum would run.
        let refusal = typed.expression(&source).err();
        let refusal = refusal
            .filter(|error| error.kind() == ErrorKind::Type && !error.message().contains("enum"));
        if let (Some(refusal), Ok(program)) = (refusal, plain.expression(&source)) {
            refused += 1;
            // Sides that are never equal would run too, and always give the same.
            let only_value = refusal
                .message()
                .contains(" never ")
                .then(|| json!(source.contains("!=")));
            for context in &contexts {
                let value = program.eval(context).ok();
                assert!(
                    value.is_none() || value == only_value,
                    "{source} on {context}"
                );
            }
        }
    }
    assert!(refused > 1_000, "only {refused} calls were refused");
}

#[test]
fn declaring_a_root_as_json_changes_no_finding() {
    let (plain, mut rng, mut found) = (Engine::new(Dialect::Flow), Rng::with_seed(6), 0);
    let declared = plain
        .clone()
        .with_types([("i", Type::json()), ("it", Type::json())]);
    for _ in 0..20_000 {
        let source = program('E', rng.usize(1..4), &mut rng);
        let source = if rng.bool() {
            format!("{{{{ {source} }}}}")
        } else {
            format!(" {{{{ {source} }}}}")
        };
        let [without, with] = [&plain, &declared].map(|engine| {
            engine
                .template(&source)
                .map(|program| program.warnings().to_vec())
        });
        assert_eq!(without, with, "{source}");
        found += usize::from(with.is_ok_and(|warnings| !warnings.is_empty()));
    }
    assert!(found > 500, "only {found} programs had a warning");
}
