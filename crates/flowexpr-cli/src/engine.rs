//! The options that set up the engine.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use flowexpr::{Data, Dialect, Engine};

use crate::input::Input;
use crate::report::Failure;

#[derive(clap::Args)]
pub struct EngineArgs {
    /// A JSON or YAML map from each root's name to its type expression or JSON Schema
    #[arg(long, value_name = "FILE", value_parser = Input::parser(), value_hint = clap::ValueHint::FilePath)]
    pub types: Option<Input>,
    /// The budget of one evaluation: about one unit for a node, an element or 16 bytes
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    fuel: Option<String>,
}

impl EngineArgs {
    pub fn build(&self, dialect: Dialect) -> Result<Engine, Failure> {
        let mut engine = with_types(dialect, self.types.as_ref())?;
        if let Some(text) = &self.fuel {
            let fuel = text
                .parse()
                .ok()
                .or_else(|| dialect.budget(&Data::from_json(text).unwrap_or_default()));
            let refuse =
                || Failure::unusable("usage", "`--fuel` must be a whole number, 0 or more".into());
            let fuel = fuel.ok_or_else(refuse)?;
            engine = engine.with_limits(dialect.limits().with_fuel(fuel));
        }
        Ok(engine)
    }
}

/// Makes an engine that knows the roots which the file `types` declares.
pub fn with_types(dialect: Dialect, types: Option<&Input>) -> Result<Engine, Failure> {
    let Some(file) = types else {
        return Ok(Engine::new(dialect));
    };
    let options = Data::map([("dialect", dialect.name().into()), ("types", file.data()?)]);
    Engine::from_options(&options).map_err(|error| file.refuse(&error))
}

/// Parses `--dialect`, whose help and completions list every dialect of the engine.
pub fn dialect_parser() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(Dialect::ALL.iter().map(|dialect| dialect.name()))
        .try_map(|name| name.parse::<Dialect>())
}

/// Lets an expression start with `-`, but does not take a mistyped `--option` for a double negation.
pub fn expression(argument: &str) -> Result<String, &'static str> {
    let name = argument
        .strip_prefix("--")
        .and_then(|option| option.split('=').next())
        .unwrap_or_default();
    if name.len() > 1
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'-')
    {
        return Err("there is no such option; to negate twice, write -(-name)");
    }
    Ok(argument.to_owned())
}
