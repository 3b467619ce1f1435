//! On random programs, explaining gives the value, the error and the fuel of a plain run, and shows no secret.

use fastrand::Rng;
use flowexpr::{Context, Dialect, Engine, KeyPath, Limits, Secrets, Segment, Type};
use serde_json::{Value, json};

use crate::explain::everything_shown;
use crate::properties::assert_explained;
use crate::{generate, grammars};

const PROGRAMS: usize = 600;
/// No filter changes digits, so they can be found again in what is computed from a string.
const MARK: &str = "734019";
const PLACES: [&str; 9] = ["", ".s", ".n", ".b", ".r", ".r.s", ".ns", ".rows[*].s", ".rows[*].n"];

/// Gives new values to all that `path` leads to, with the mark in each string and in a key of each map.
fn plant(value: &mut Value, path: &[Segment], rng: &mut Rng) {
    match (value, path) {
        (Value::Object(map), [Segment::Key(key), rest @ ..]) => {
            map.get_mut(key).into_iter().for_each(|it| plant(it, rest, rng))
        }
        (Value::Array(items), [] | [Segment::Each, ..]) => {
            items.iter_mut().for_each(|item| plant(item, path.get(1..).unwrap_or_default(), rng));
        }
        (Value::Object(map), []) => {
            map.values_mut().for_each(|item| plant(item, &[], rng));
            map.insert(MARK.to_owned(), json!(1));
        }
        (Value::String(text), []) => *text = format!("{MARK}{}", rng.lowercase()),
        (Value::Bool(bool), []) => *bool = rng.bool(),
        (Value::Number(number), []) => *number = rng.i64(-2..6).into(),
        _ => {}
    }
}

fn assert_faithful_and_discreet(engine: &Engine, dialect: Dialect) {
    let (mut rng, mut exposed, mut compared) = (Rng::with_seed(5), 0, 0);
    for _ in 0..PROGRAMS {
        let source = generate::expand(grammars::of(dialect), 'E', rng.usize(1..5), &mut rng);
        let compile = |engine: &Engine| engine.expression(&source);
        let Ok(program) = compile(engine) else { continue };
        let tree = generate::context(&mut rng);
        let (text, prepared) = (tree.to_string(), Context::copy_of(&tree).unwrap());
        let burned = assert_explained(&program, (&prepared).into());
        assert_explained(&program, (&text).into());
        let limits = Limits { fuel: rng.u64(..=burned), ..dialect.limits() };
        assert_explained(&compile(&engine.clone().with_limits(limits)).unwrap(), (&tree).into());

        for place in PLACES {
            let paths: [KeyPath; 2] = ["input", "ctx"].map(|root| format!("{root}{place}").parse().unwrap());
            let secrets = paths.iter().cloned().fold(Secrets::none(), Secrets::with);
            let [one, other] = [(); 2].map(|()| {
                let mut tree = tree.clone();
                paths.iter().for_each(|path| plant(&mut tree, &path.0, &mut rng));
                exposed += usize::from(program.explain(&tree, &Secrets::none()).to_string().contains(MARK));
                let explanation = program.explain(&tree, &secrets);
                let masked = match explanation.result() {
                    Ok(value) => program.masked(value, &secrets),
                    Err(error) => program.masked_error(error, &secrets).to_json(),
                };
                format!("{}\n{masked}", everything_shown(&explanation))
            });
            assert!(!one.contains(MARK), "{source} with {place}:\n{one}");
            // Whether a step fails is all that may differ when the secrets do.
            if ![&one, &other].iter().any(|shown| shown.contains("failed") || shown.contains("missing")) {
                assert_eq!(one, other, "{source} with {place}");
                compared += usize::from(one.contains(Secrets::MASK));
            }
        }
    }
    assert!(exposed > PROGRAMS / 10 && compared > PROGRAMS / 2, "{exposed} reached a secret, {compared} were compared");
}

#[test]
fn in_every_dialect() {
    for dialect in Dialect::ALL {
        assert_faithful_and_discreet(&Engine::new(dialect), dialect);
    }
}

#[test]
fn under_declared_types() {
    let input = Type::new(&json!({"type": "object", "properties": {"n": "int", "x": "float", "ns": "list[float]"}}));
    let engine = Engine::new(Dialect::Flow).with_types([("input", input.unwrap())]);
    assert_faithful_and_discreet(&engine, Dialect::Flow);
}
