//! Each entry point of the package has a module of its own. This file knows which one is being built, and sends whoever
//! asks for what it lacks to one that has it.

use flowexpr::internals::{HAS_FLOW, LEFT_OUT};
use flowexpr::{Data, Dialect, Engine, Error, ErrorKind, Phase};

use crate::diagnostics::with;
use crate::glue;

/// Whether this is `flowexpr` or `flowexpr/lite`. Each of the others is for one dialect.
pub const HAS_EVERY_DIALECT: bool = cfg!(feature = "lite");

const DEFAULT_DIALECT: Dialect = if HAS_FLOW {
    Dialect::Flow
} else {
    Dialect::ALL[Dialect::ALL.len() - 1]
};

/// The dialect that the option `dialect` names.
pub fn dialect(option: &Data) -> Result<Dialect, Error> {
    let name = match option {
        Data::Null => return Ok(DEFAULT_DIALECT),
        Data::Str(name) => name,
        _ => return Err(Error::new(ErrorKind::Syntax, "`dialect` must be a string")),
    };
    match name.parse() {
        Ok(dialect) if HAS_FLOW || dialect == DEFAULT_DIALECT => Ok(dialect),
        Err(error) if HAS_EVERY_DIALECT => Err(error),
        _ => Err(left_out(&format!("dialect but `{DEFAULT_DIALECT}`"))),
    }
}

/// An engine for the options of `compile`.
pub fn engine(options: &Data) -> Result<Engine, Error> {
    let dialect = dialect(options.get("dialect").unwrap_or(&Data::Null))
        .map_err(|error| error.in_phase(Phase::Check))?;
    Engine::from_options(&with(options, "dialect", dialect.name().into()))
}

/// Parses a float for a tiny build. `Number` also reads spaces, an empty text and other bases, so those are kept from it.
pub fn parse_float(text: &str) -> Option<f64> {
    let digits = text.strip_suffix("Infinity").unwrap_or(text);
    let is_decimal = !text.is_empty()
        && digits
            .bytes()
            .all(|byte| b"0123456789+-.eE".contains(&byte));
    is_decimal
        .then(|| glue::parseNumber(text.as_ptr(), text.len()))
        .filter(|float| !float.is_nan())
}

pub fn left_out(part: &str) -> Error {
    Error::new(ErrorKind::Argument, format!("{LEFT_OUT} {part}")).in_phase(Phase::Check)
}

/// The help for a message about a part that is left out.
pub fn direction(message: &str) -> Option<&'static str> {
    message
        .starts_with(LEFT_OUT)
        .then_some("import from `flowexpr`, which has everything")
}
