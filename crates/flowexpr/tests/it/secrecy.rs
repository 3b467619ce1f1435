//! On random programs, explaining gives the value, the error and the fuel of a plain run, and shows no secret.

use fastrand::Rng;
use flowexpr::{Context, Dialect, Engine, KeyPath, Type};
use flowexpr_testkit::properties::assert_explained;
use flowexpr_testkit::secrecy::assert_hides_secrets;
use flowexpr_testkit::{generate, grammars};
use serde_json::json;

const PROGRAMS: usize = 600;
const PLACES: [&str; 9] = [
    "",
    ".s",
    ".n",
    ".b",
    ".r",
    ".r.s",
    ".ns",
    ".rows[*].s",
    ".rows[*].n",
];

fn assert_explains_without_secrets(engine: &Engine, dialect: Dialect) {
    let (mut rng, mut exposed, mut compared) = (Rng::with_seed(5), 0, 0);
    for _ in 0..PROGRAMS {
        let source = generate::expand(grammars::of(dialect), 'E', rng.usize(1..5), &mut rng);
        let compile = |engine: &Engine| engine.expression(&source);
        let Ok(program) = compile(engine) else {
            continue;
        };
        let tree = generate::context(&mut rng);
        let (text, prepared) = (tree.to_string(), Context::copy_of(&tree).unwrap());
        let burned = assert_explained(&program, (&prepared).into());
        assert_explained(&program, (&text).into());
        let limits = dialect.limits().with_fuel(rng.u64(..=burned));
        assert_explained(
            &compile(&engine.clone().with_limits(limits)).unwrap(),
            (&tree).into(),
        );

        for place in PLACES {
            let paths: [KeyPath; 3] =
                ["input", "ctx", "inputs"].map(|root| format!("{root}{place}").parse().unwrap());
            let trial = assert_hides_secrets(&program, &tree, &paths, &mut rng);
            exposed += usize::from(trial.reached_secret);
            compared += usize::from(trial.compared_masks);
        }
    }
    assert!(
        exposed > PROGRAMS / 20 && compared > PROGRAMS / 2,
        "{exposed} reached a secret, {compared} were compared"
    );
}

#[test]
fn in_every_dialect() {
    for dialect in Dialect::ALL {
        assert_explains_without_secrets(&Engine::new(dialect), dialect);
    }
}

#[test]
fn under_declared_types() {
    let input = Type::new(
        &json!({"type": "object", "properties": {"n": "int", "x": "float", "ns": "list[float]"}}),
    );
    let engine = Engine::new(Dialect::Flow).with_types([("input", input.unwrap())]);
    assert_explains_without_secrets(&engine, Dialect::Flow);
}
