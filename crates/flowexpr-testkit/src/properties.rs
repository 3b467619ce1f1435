//! Properties that hold for any program and any JSON text. The seeded tests and the fuzz targets both assert them.

use flowexpr::{
    Context, Data, Dialect, Engine, Error, ErrorKind, Input, Program, Scratch, Secrets,
};
use serde_json::Value;

use crate::cases;
use crate::contexts::Contexts;
use crate::generate::Chooser;

const FUEL: u64 = 10_000;

/// One source, compiled with the optimizer and without.
pub struct ProgramPair {
    /// The program with shortcuts.
    pub optimized: Program,
    plain: Program,
}

impl ProgramPair {
    /// Compiles both programs, and asserts that both are accepted or both are refused with the same error.
    pub fn compile(
        engine: &Engine,
        compile: impl Fn(&Engine) -> Result<Program, Error>,
    ) -> Result<Self, Error> {
        let (optimized, plain) = (
            compile(engine),
            compile(&engine.clone().without_optimizing()),
        );
        assert_eq!(optimized.as_ref().err(), plain.as_ref().err());
        Ok(Self {
            optimized: optimized?,
            plain: plain?,
        })
    }

    /// Asserts that both programs give the same value, error and fuel on each form of the context `tree`,
    /// also when the fuel runs out on the way. Returns the result as JSON text.
    pub fn assert_agreement(
        &self,
        tree: &Value,
        chooser: &mut impl Chooser,
    ) -> Result<String, Error> {
        let Self { optimized, plain } = self;
        let contexts = Contexts::copy_of(tree);
        let (text, prepared, forms) = (&contexts.text, &contexts.prepared, contexts.forms());
        let (result, burned) = outcome(plain, prepared.into(), FUEL);
        for fuel in [
            FUEL,
            burned,
            burned.saturating_sub(1),
            chooser.below(burned as usize + 1) as u64,
        ] {
            let expected = outcome(plain, prepared.into(), fuel);
            for (form, context) in forms {
                assert_eq!(
                    outcome(optimized, context, fuel),
                    expected,
                    "{plain:?} on {form} {text} with {fuel} fuel"
                );
            }
        }
        let verdict = plain.test(prepared);
        if let Ok(printed @ ("true" | "false")) = result.as_deref() {
            assert_eq!(verdict, Ok(printed == "true"), "{plain:?} on {text}");
        }
        for (form, context) in forms {
            assert_eq!(
                optimized.test(context),
                verdict,
                "{plain:?} on {form} {text}"
            );
        }
        result
    }
}

/// Asserts that a source which `flow-core` accepts gives the same value, error and fuel in `flow`. Returns whether it
/// accepts it.
pub fn assert_core_is_flow(
    compile: impl Fn(Dialect) -> Result<Program, Error>,
    context: &Value,
) -> bool {
    let core = match compile(Dialect::FlowCore) {
        Ok(core) => core,
        Err(error) => {
            // Only the extensions, which are syntax errors in `flow-core`, may change a refusal.
            if ![ErrorKind::Syntax, ErrorKind::Limit].contains(&error.kind()) {
                let other = compile(Dialect::Flow)
                    .err()
                    .map(|other| (other.kind(), other.span()));
                assert_eq!(other, Some((error.kind(), error.span())), "{error:#}");
            }
            return false;
        }
    };
    // A suggested key is spelled as each dialect allows, so the fixes may differ.
    let facts = |program: &Program| {
        let (result, fuel) = outcome(program, context.into(), FUEL);
        (
            result.map_err(|error| (error.kind(), error.span(), error.to_string())),
            fuel,
        )
    };
    assert_eq!(
        facts(&compile(Dialect::Flow).unwrap()),
        facts(&core),
        "{core:?} on {context}"
    );
    true
}

/// Runs `program`, and returns its result as JSON text with the fuel that it burned.
fn outcome(program: &Program, context: Input<'_>, fuel: u64) -> (Result<String, Error>, u64) {
    let (scratch, mut text) = (Scratch::new(), String::new());
    let outcome = program.run_with_fuel(context, &scratch, fuel);
    (
        outcome
            .result
            .and_then(|value| program.write_json(value, &mut text))
            .map(|()| text),
        outcome.fuel,
    )
}

/// Asserts that explaining gives the value, the error and the fuel of a run. Returns that fuel.
pub fn assert_explained(program: &Program, context: Input<'_>) -> u64 {
    let (scratch, explanation) = (
        Scratch::new(),
        program.explain(context, &Secrets::default()),
    );
    let outcome = program.run(context, &scratch);
    let result = outcome.result.and_then(|value| program.to_data(value));
    // The results are compared as text, because an integer beyond 64 bits equals nothing.
    let [explained, run] =
        [explanation.result(), result.as_ref()].map(|result| result.map(Data::to_string));
    assert_eq!(
        (explained, explanation.fuel()),
        (run, outcome.fuel),
        "{program:?}"
    );
    assert!(
        explanation.to_string().starts_with(explanation.summary()),
        "{program:?}"
    );
    assert_eq!(
        explanation.to_json().get("error").is_some(),
        result.is_err(),
        "{program:?}"
    );
    outcome.fuel
}

/// Asserts that each result fits the program's type and that each type error was warned of.
/// The `contexts` must fit the declared types. Returns the number of runs that gave a value.
pub fn assert_sound<'c>(program: &Program, contexts: impl IntoIterator<Item = &'c Value>) -> usize {
    let (result_type, scratch, mut values) = (program.result_type(), Scratch::new(), 0);
    for context in contexts {
        match program
            .run(context, &scratch)
            .result
            .and_then(|value| program.to_data(value))
        {
            Ok(value) => {
                let fitted = result_type.convert(&value);
                assert!(
                    fitted.is_ok(),
                    "{program:?} is no {result_type} on {context}: {fitted:?}"
                );
                values += 1;
            }
            Err(error) => assert!(
                error.kind() != ErrorKind::Type
                    || program
                        .warnings()
                        .iter()
                        .any(|warning| warning.code == "maybe-type"),
                "{error:#}\non {context}"
            ),
        }
    }
    values
}

/// Asserts that the JSON reader accepts `text` exactly when `serde_json` does and reads the same, whether it keeps
/// all of it, nothing, or what `projections` read. Returns whether the values were compared.
pub fn assert_read_like_serde_json(text: &str, projections: &[Program]) -> bool {
    // Unlike the reader, serde_json refuses a byte order mark and stops at 128 levels.
    let theirs = serde_json::from_str::<Value>(text.strip_prefix('\u{feff}').unwrap_or(text));
    let ours = Data::from_json(text);
    if !theirs
        .as_ref()
        .is_err_and(|error| error.to_string().starts_with("recursion limit"))
    {
        assert_eq!(ours.is_ok(), theirs.is_ok(), "{text}");
    }
    // A small context has a parser of its own.
    match (Context::from_json(text), &ours) {
        (Ok(context), Ok(ours)) => assert!(context.as_data().is_identical_to(ours), "{text}"),
        (Err(_), Ok(ours)) => assert!(!matches!(ours, Data::Map(_)), "{text}"),
        (context, Err(error)) => assert_eq!(context.err().as_ref(), Some(error), "{text}"),
    }
    let skips_all = Engine::new(Dialect::Flow).expression("1").unwrap();
    for program in projections.iter().chain([&skips_all]) {
        let expected = ours.as_ref().map_or_else(
            |error| (Err(error.clone()), 0),
            |ours| outcome(program, ours.into(), FUEL),
        );
        assert_eq!(
            outcome(program, text.into(), FUEL),
            expected,
            "{program:?} on {text}"
        );
    }
    // An integer beyond 64 bits cannot be printed, where serde_json rounds it.
    let (Ok(theirs), Ok(Ok(ours))) = (
        theirs,
        ours.map(|ours| serde_json::from_str(&ours.to_string())),
    ) else {
        return false;
    };
    assert!(cases::same(&theirs, &ours), "{text}");
    true
}
