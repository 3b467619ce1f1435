//! Answers the two JSON requests of the contract's reference evaluator.

use crate::api::engine::Engine;
use crate::base::mode::Mode;
use crate::dialects::Dialect;
use crate::dialects::algal::bounds::bad_budget;
use crate::dialects::algal::{CANONICAL, errors};
use crate::error::Error;
use crate::runtime::Scratch;
use crate::types::Type;
use crate::value::{Context, Data, ToValue};

/// Answers `{"program", "env"?, "fuel"?}` with `{"fuel", "ok", "value"}` or `{"err", "fuel", "ok"}`, as canonical text.
///
/// ```
/// let response = flowexpr::algal::evaluate(r#"{"program": ["add", 1, ["get", "n"]], "env": {"n": 2}}"#);
/// assert_eq!(response, r#"{"fuel":7,"ok":true,"value":3}"#);
/// ```
pub fn evaluate(request: &str) -> String {
    let mut burned = 0;
    let result = parse(request).and_then(|(request, program)| {
        let env = request.get("env").map_or(Ok(Context::new()), |env| env.clone().try_into());
        let env = env.map_err(|_| Error::syntax("`env` must be an object"))?;
        let program = Engine::new(Dialect::Algal).compile_for(Mode::Expr, program.to_value(), &env)?;
        let fuel = match request.get("fuel") {
            None => Dialect::Algal.limits().fuel,
            Some(Data::Int(fuel @ 0..)) => *fuel as u64,
            Some(_) => return Err(bad_budget()),
        };
        Scratch::with(|scratch| {
            let outcome = program.run_with_fuel(&env, scratch, fuel);
            burned = outcome.fuel;
            program.to_data(outcome.result?).map(|value| Some(("value", value)))
        })
    });
    respond(result, Some(burned))
}

/// Answers `{"program", "names"?}` with `{"ok"}` or `{"err", "ok"}`, as canonical text.
pub fn check(request: &str) -> String {
    let result = parse(request).and_then(|(request, program)| {
        let names = match request.get("names") {
            None => Some(Vec::new()),
            Some(Data::List(names)) => names.iter().map(|name| Some((name.as_str()?, Type::json()))).collect(),
            Some(_) => None,
        };
        let names = names.ok_or_else(|| Error::syntax("`names` must be a list of strings"))?;
        Engine::new(Dialect::Algal).with_types(names).compile(Mode::Expr, program.to_value()).map(|_| None)
    });
    respond(result, None)
}

/// Returns a request and its program.
fn parse(request: &str) -> Result<(Data, Data), Error> {
    let request = Data::from_json(request)?;
    let program = request.get("program").cloned().ok_or_else(|| Error::syntax("the request has no `program`"))?;
    Ok((request, program))
}

/// Returns an error as the contract writes it, with its code beside its details.
pub(super) fn in_contract_form(error: &Error) -> Data {
    let error = errors::with_contract_code(error.clone());
    let code = ("code", error.code().unwrap_or_default().into());
    match error.details() {
        Some(Data::Map(details)) => Data::map(details.iter().map(|(name, value)| (name, value.clone())).chain([code])),
        _ => Data::map([("what", error.message().into()), code]),
    }
}

/// Writes the response. A successful `result` may bring one field for it.
fn respond(result: Result<Option<(&str, Data)>, Error>, fuel: Option<u64>) -> String {
    let ok = ("ok", result.is_ok().into());
    let outcome = result.unwrap_or_else(|error| Some(("err", in_contract_form(&error))));
    let response = Data::map([Some(ok), outcome, fuel.map(|fuel| ("fuel", fuel.into()))].into_iter().flatten());
    CANONICAL.print(response.to_value()).expect("a result is within the contract's bounds")
}
