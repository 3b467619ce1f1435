//! An engine's settings, read from data, so that every interface spells and refuses them alike.

use std::str::FromStr;

use super::engine::Engine;
use crate::base::features::{HAS_DECLARED_TYPES, LEFT_OUT};
use crate::base::key_path::{KeyPath, Segment};
use crate::base::limits::Limits;
use crate::base::mode::Mode;
use crate::base::suggest::quote;
use crate::dialects::Dialect;
use crate::error::{Error, Phase, choose};
use crate::types::Type;
use crate::value::{Data, DataMap};

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose("mode", name, &Self::ALL, Self::name)
    }
}

/// A path is read as it is displayed, and `.*` means the same as `[*]`.
impl FromStr for KeyPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let examples = r#"`inputs.token`, `rows[*].key` or `headers["X Key"]`"#;
        let unquote = |literal: &str| Some(Data::from_json(literal).ok()?.as_str()?.to_owned());
        Self::parse(text, unquote)
            .ok_or_else(|| malformed(&format!("{} is not a path such as {examples}", quote(text))))
    }
}

const OPTIONS: [&str; 4] = ["dialect", "types", "returns", "limits"];

type Setter = fn(&mut Limits, u64);

const LIMITS: [(&str, Setter); 12] = [
    ("fuel", |limits, to| limits.fuel = to),
    ("expression_bytes", |limits, to| {
        limits.expression_bytes = size(to)
    }),
    ("nesting", |limits, to| limits.nesting = size(to)),
    ("document_bytes", |limits, to| {
        limits.document_bytes = size(to)
    }),
    ("document_nodes", |limits, to| {
        limits.document_nodes = size(to)
    }),
    ("depth", |limits, to| limits.depth = size(to)),
    ("result_bytes", |limits, to| limits.result_bytes = size(to)),
    ("pattern_bytes", |limits, to| {
        limits.pattern_bytes = size(to)
    }),
    ("compiled_pattern_bytes", |limits, to| {
        limits.compiled_pattern_bytes = size(to)
    }),
    ("run_fuel", |limits, to| limits.run_fuel = to),
    ("run_bytes", |limits, to| limits.run_bytes = size(to)),
    ("tasks", |limits, to| limits.tasks = size(to)),
];

impl Limits {
    /// These limits, changed by a map from their names to numbers. Null changes none.
    ///
    /// # Errors
    /// Of phase `check`: `argument` for a limit that does not exist, and `syntax` for a value that is no whole number.
    pub fn with_options(self, options: &Data) -> Result<Self, Error> {
        self.changed_by(options, None)
    }

    /// As [`with_options`](Self::with_options), but `fuel` is read as a [budget](Dialect::budget) of `dialect`.
    #[doc(hidden)]
    pub fn with_options_for(self, dialect: Dialect, options: &Data) -> Result<Self, Error> {
        self.changed_by(options, Some(dialect))
    }

    fn changed_by(mut self, options: &Data, dialect: Option<Dialect>) -> Result<Self, Error> {
        if let Data::Null = options {
            return Ok(self);
        }
        for (name, value) in map(options, "`limits` must be a map from names to numbers")?.iter() {
            let (name, set) = choose("limit", name, &LIMITS, |(name, _)| name)?;
            let amount = match (name, dialect, value) {
                ("fuel", Some(_), Data::Null) => continue,
                ("fuel", Some(dialect), _) => dialect.budget(value),
                _ => count(value),
            };
            let refuse = || {
                malformed(&format!(
                    "the limit `{name}` must be a whole number, 0 or more"
                ))
            };
            set(&mut self, amount.ok_or_else(refuse)?);
        }
        Ok(self)
    }
}

impl Dialect {
    /// Reads the fuel budget that a user gave, or returns `None` if that is a misuse.
    ///
    /// A contract that bounds the budget has its own error for a bad one. There, anything but a whole number becomes a
    /// budget above every bound, so that the run reports that error.
    #[doc(hidden)]
    pub fn budget(self, given: &Data) -> Option<u64> {
        count(given).or_else(|| self.language().gate().map(|_| u64::MAX))
    }
}

impl Engine {
    /// An engine from a map of `dialect`, `types`, `returns` and `limits`. One that is absent or null has its default.
    ///
    /// ```
    /// use flowexpr::{Data, Engine};
    ///
    /// let options = Data::from_json(r#"{"types": {"wait": "duration"}, "limits": {"fuel": 1000}}"#)?;
    /// assert!(Engine::from_options(&options)?.condition("wait > 1h")?.test(r#"{"wait": "90m"}"#)?);
    /// # Ok::<(), flowexpr::Error>(())
    /// ```
    ///
    /// # Errors
    /// Of phase `check`: `argument` for an option, dialect or limit that does not exist, `syntax` for a value of the
    /// wrong shape, and those of [`Type::new`].
    pub fn from_options(options: &Data) -> Result<Self, Error> {
        let options = map(options, "the options must be a map")?;
        options.iter().try_for_each(|(name, _)| {
            choose("option", name, &OPTIONS, |option| option).map(drop)
        })?;
        let option = |name| {
            options
                .get(name)
                .filter(|value| !matches!(value, Data::Null))
        };

        let dialect = match option("dialect") {
            Some(name) => name
                .as_str()
                .ok_or_else(|| malformed("`dialect` must be a string"))?
                .parse()?,
            None => Dialect::default(),
        };
        let mut engine = Self::new(dialect);
        if let Some(types) = option("types") {
            let roots = map(
                types,
                "the declared types must be a map from root names to types",
            )?
            .iter();
            let roots = roots.map(|(root, declared)| Ok((root, named_type(root, declared)?)));
            engine = engine.with_types(roots.collect::<Result<Vec<_>, Error>>()?);
        }
        engine.settings.returns = option("returns")
            .map(|declared| named_type("returns", declared))
            .transpose()?;
        if let Some(limits) = option("limits") {
            engine.settings.limits = engine.settings.limits.with_options_for(dialect, limits)?;
        }
        Ok(engine)
    }
}

/// Returns `value` as a map, or fails with the message `otherwise`.
fn map<'a>(value: &'a Data, otherwise: &str) -> Result<&'a DataMap, Error> {
    if let Data::Map(map) = value {
        Ok(map)
    } else {
        Err(malformed(otherwise))
    }
}

/// Reads a declared type. An error's path starts with `name`, which tells which of the types is at fault.
fn named_type(name: &str, declared: &Data) -> Result<Type, Error> {
    if !HAS_DECLARED_TYPES {
        return Err(Error::argument(format!("{LEFT_OUT} declared types")).in_phase(Phase::Check));
    }
    Type::new(declared).map_err(|mut error| {
        error.diagnostic_mut().path.0.insert(0, Segment::key(name));
        error
    })
}

/// Reads a whole number that is not negative.
fn count(value: &Data) -> Option<u64> {
    match *value {
        Data::Int(count) => count.try_into().ok(),
        Data::BigInt(count) => count.to_u64().ok(),
        // JSON's `1e6` reads as a float.
        Data::Float(count) if count >= 0.0 && count.fract() == 0.0 => Some(count as u64),
        _ => None,
    }
}

/// Converts a limit to `usize`, saturating on a 32-bit target.
fn size(count: u64) -> usize {
    count.try_into().unwrap_or(usize::MAX)
}

fn malformed(message: &str) -> Error {
    Error::syntax(message).in_phase(Phase::Check)
}
