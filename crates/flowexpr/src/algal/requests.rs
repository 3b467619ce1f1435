//! Answers the two JSON requests of the contract's reference evaluator.

use super::cache::ProgramCache;
use crate::api::engine::Engine;
use crate::base::Mode;
use crate::dialects::Dialect;
use crate::dialects::algal::{CANONICAL, errors};
use crate::error::Error;
use crate::program::input::Input;
use crate::runtime::Scratch;
use crate::types::Type;
use crate::value::{Context, Data, ToValue, Value};

/// Answers `{"program", "env"?, "fuel"?}` with `{"fuel", "ok", "value"}` or `{"err", "fuel", "ok"}`, as canonical text.
///
/// ```
/// let response = flowexpr::algal::evaluate(r#"{"program": ["add", 1, ["get", "n"]], "env": {"n": 2}}"#);
/// assert_eq!(response, r#"{"fuel":7,"ok":true,"value":3}"#);
/// ```
pub fn evaluate(request: &str) -> String {
    Evaluator::new().evaluate(Value::Str(request)).to_unquoted()
}

/// Answers `{"program", "names"?}` with `{"ok"}` or `{"err", "ok"}`, as canonical text.
pub fn check(request: &str) -> String {
    Evaluator::new().check(Value::Str(request)).to_unquoted()
}

/// Answers requests as [`evaluate`] and [`check`] do, but keeps up to 16 MiB of programs compiled. Threads can share it.
///
/// A request that is a map gets a map. One that is a string is JSON text, and gets canonical text.
///
/// ```
/// use flowexpr::algal::Evaluator;
/// use flowexpr::{Data, ToValue};
///
/// static EVALUATOR: Evaluator = Evaluator::new();
/// let request = Data::from_json(r#"{"program": ["not", ["get", "ready"]], "env": {"ready": false}}"#)?;
/// assert_eq!(EVALUATOR.evaluate(request.to_value()).get("value"), Some(&Data::Bool(true)));
/// # Ok::<(), flowexpr::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Evaluator {
    programs: ProgramCache,
}

impl Evaluator {
    /// An evaluator that has compiled nothing yet.
    pub const fn new() -> Self {
        Self {
            programs: ProgramCache::new(),
        }
    }

    /// Answers `{"program", "env"?, "fuel"?}`.
    pub fn evaluate(&self, request: Value<'_>) -> Data {
        in_form_of(request, |request| {
            let mut burned = 0;
            let result = request.and_then(|request| self.run(request, &mut burned));
            respond(result.map(|value| Some(("value", value))), Some(burned))
        })
    }

    /// Answers `{"program", "names"?}`.
    pub fn check(&self, request: Value<'_>) -> Data {
        in_form_of(request, |request| {
            respond(
                request
                    .and_then(|request| self.admit(request))
                    .map(|()| None),
                None,
            )
        })
    }

    fn run(&self, request: Value<'_>, burned: &mut u64) -> Result<Data, Error> {
        let source = program_of(request)?;
        let no_env = Context::new();
        let env: Input<'_> = match field(request, "env") {
            None => (&no_env).into(),
            Some(env @ Value::Map(_)) => env.into(),
            Some(_) => return Err(Error::syntax("`env` must be an object")),
        };
        let program = match self.programs.get(source) {
            Some(program) => program,
            // A name that the env lacks may come before the fault that kept the program out of the cache.
            None => Engine::new(Dialect::Algal).compile_for(Mode::Expr, source, env)?,
        };
        let fuel = match field(request, "fuel") {
            None => Dialect::Algal.limits().fuel,
            Some(Value::Int(fuel @ 0..)) => fuel.unsigned_abs(),
            // The run refuses this with the contract's error for a bad budget.
            Some(_) => u64::MAX,
        };
        Scratch::with(|scratch| {
            let outcome = program.run_with_fuel(env, scratch, fuel);
            *burned = outcome.fuel;
            program.to_data(outcome.result?)
        })
    }

    fn admit(&self, request: Value<'_>) -> Result<(), Error> {
        let source = program_of(request)?;
        let names = match field(request, "names") {
            None => Some(Vec::new()),
            Some(Value::List(names)) => names.iter().map(|name| name.as_str()).collect(),
            Some(_) => None,
        };
        let names: Vec<_> =
            names.ok_or_else(|| Error::syntax("`names` must be a list of strings"))?;
        if let Some(program) = self.programs.get(source)
            && program
                .compiled()
                .required
                .iter()
                .filter_map(|key| key.name())
                .all(|name| names.contains(&name))
        {
            return Ok(());
        }
        // Only a compiler that knows the names can tell which fault is the first.
        let engine = Engine::new(Dialect::Algal)
            .with_types(names.into_iter().map(|name| (name, Type::json())));
        engine.compile(Mode::Expr, source).map(drop)
    }
}

/// Lets `answer` respond to a request. If the request is text, it is parsed first and the response is printed.
fn in_form_of(request: Value<'_>, answer: impl FnOnce(Result<Value<'_>, Error>) -> Data) -> Data {
    let Value::Str(text) = request else {
        return answer(Ok(request));
    };
    let response = answer(
        Data::from_json(text)
            .as_ref()
            .map(ToValue::to_value)
            .map_err(Error::clone),
    );
    CANONICAL
        .print(response.to_value())
        .expect("a result is within the contract's bounds")
        .as_str()
        .into()
}

fn field<'a>(request: Value<'a>, name: &str) -> Option<Value<'a>> {
    request
        .map()
        .ok()?
        .get(name)
        .filter(|value| !matches!(value, Value::Absent))
}

fn program_of(request: Value<'_>) -> Result<Value<'_>, Error> {
    field(request, "program").ok_or_else(|| Error::syntax("the request has no `program`"))
}

/// Returns an error as the contract writes it, with its code beside its details.
pub(super) fn in_contract_form(error: &Error) -> Data {
    let error = errors::with_contract_code(error.clone());
    let code = ("code", error.code().unwrap_or_default().into());
    match error.details() {
        Some(Data::Map(details)) => Data::map(
            details
                .iter()
                .map(|(name, value)| (name, value.clone()))
                .chain([code]),
        ),
        _ => Data::map([("what", error.message().into()), code]),
    }
}

/// Builds the response. A successful `result` may bring one field for it.
fn respond(result: Result<Option<(&str, Data)>, Error>, fuel: Option<u64>) -> Data {
    let ok = ("ok", result.is_ok().into());
    let outcome = result.unwrap_or_else(|error| Some(("err", in_contract_form(&error))));
    Data::map(
        [Some(ok), outcome, fuel.map(|fuel| ("fuel", fuel.into()))]
            .into_iter()
            .flatten(),
    )
}
