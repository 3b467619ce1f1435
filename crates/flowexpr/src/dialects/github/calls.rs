//! Resolves the names of roots and functions, and builds calls.

use super::functions::{self, MOST_ARGUMENTS};
use super::paths::ROOTS;
use super::{identity, status};
use crate::base::Span;
use crate::base::suggest::{self, Hint};
use crate::error::{Error, ErrorKind};
use crate::ir::{Chain, Choice, Expr, Function, Intrinsic, Link, Op};
use crate::syntax::{Compiler, Settings, SpecialForm};
use crate::value::Value;

/// The code of the error for a root or a function that the place of the source does not allow.
pub const UNAVAILABLE: &str = "unavailable";

pub(super) const CASE: SpecialForm = SpecialForm {
    name: "case",
    arity: (3, MOST_ARGUMENTS),
    signature: "case(test, value, …, default) -> json",
    doc: "The value after the first test that is true, or else the last argument. A test must be a boolean.",
};

/// What a name before `(` stands for.
#[derive(Clone, Copy)]
pub(super) enum Callee {
    /// A function whose first argument is its input.
    OfValues(&'static Function),
    /// A function that the host answers.
    OfRun(&'static Function),
    Case,
}

/// Returns the root that `word` spells.
pub(super) fn root(settings: &Settings, word: &str) -> Result<&'static str, Error> {
    if let Some(root) = ROOTS
        .into_iter()
        .find(|root| root.eq_ignore_ascii_case(word))
    {
        return check_available(settings, root).map(|()| root);
    }
    let error = Error::new(
        ErrorKind::UnknownName,
        format!("there is no context {}", suggest::quote(word)),
    );
    if let Some(function) = function_names().find(|name| name.eq_ignore_ascii_case(word)) {
        return Err(error.with_help(format!(
            "`{function}` is a function, so it needs parentheses"
        )));
    }
    let words = ROOTS.into_iter().chain(["true", "false", "null"]);
    Err(
        error.with_hint(Hint::nearest(word, words).unwrap_or_else(|| {
            Hint::plain(format!(
                "a string stands in single quotes, and the contexts are {}",
                suggest::listing(ROOTS)
            ))
        })),
    )
}

fn function_names() -> impl Iterator<Item = &'static str> {
    let functions = functions::FUNCTIONS.iter().chain(&status::FUNCTIONS);
    functions.map(Function::name).chain([CASE.name])
}

/// Refuses a root or function that the scope lacks.
fn check_available(settings: &Settings, name: &str) -> Result<(), Error> {
    let Some(scope) = settings
        .scope
        .as_ref()
        .filter(|scope| !scope.names.contains(&name))
    else {
        return Ok(());
    };
    let roots = scope
        .names
        .iter()
        .copied()
        .filter(|name| ROOTS.contains(name));
    let (written, help) = if ROOTS.contains(&name) {
        let listing = Some(suggest::listing(roots)).filter(|listing| !listing.is_empty());
        (
            format!("the context `{name}`"),
            listing.map(|listing| format!("the contexts here are {listing}")),
        )
    } else if status::is_status_function(name) {
        (
            format!("`{name}()`"),
            Some("a status function may stand only in an `if`".to_owned()),
        )
    } else {
        (
            format!("`{name}()`"),
            Some("files can be hashed only in a step".to_owned()),
        )
    };
    let error = Error::new(
        ErrorKind::Forbidden,
        format!("{written} is not available here"),
    );
    Err(error.with_code(UNAVAILABLE).with_hints(help))
}

impl Callee {
    pub fn named(settings: &Settings, word: &str) -> Result<Self, Error> {
        let among = |functions: &'static [Function]| {
            functions
                .iter()
                .find(|function| function.name.eq_ignore_ascii_case(word))
        };
        if let Some(function) = among(&functions::FUNCTIONS) {
            Ok(Self::OfValues(function))
        } else if let Some(function) = among(&status::FUNCTIONS) {
            check_available(settings, function.name).map(|()| Self::OfRun(function))
        } else if word.eq_ignore_ascii_case(CASE.name) {
            Ok(Self::Case)
        } else {
            let error = Error::new(
                ErrorKind::UnknownFunction,
                format!("there is no function {}", suggest::quote(word)),
            );
            Err(error.with_hint(Hint::among(word, "functions", function_names)))
        }
    }

    pub fn is_status_function(self) -> bool {
        matches!(self, Self::OfRun(function) if status::is_status_function(function.name))
    }

    /// Builds the call, whose name is at `name` and all of which is at `extent`.
    pub fn call(
        self,
        compiler: &mut Compiler<'_>,
        mut args: Vec<Expr>,
        name: Span,
        extent: Span,
    ) -> Result<Expr, Error> {
        self.check_arity(compiler.settings, args.len())
            .map_err(|error| error.at(extent))?;
        Ok(match self {
            Self::OfRun(function) => status::call(compiler, function, args, name, extent),
            Self::OfValues(function) => {
                let mut input = args.remove(0);
                if function.intrinsic == Intrinsic::LooseContains {
                    identity::track_if_overlapping(&mut input, &mut args[0]);
                }
                // The first argument stays a node of its own, so that a constant `fromJSON('[…]')` is folded.
                let links = vec![Link::new(function, args, name, extent)];
                Expr::new(Op::Chain(Box::new(Chain::new(input, links))), extent)
            }
            Self::Case => {
                let otherwise = args.pop().unwrap_or_else(Expr::null);
                let mut args = args.into_iter();
                let arms = std::iter::from_fn(|| args.next().zip(args.next())).collect();
                Expr::new(
                    Op::Choice(Box::new(Choice {
                        arms,
                        otherwise,
                        truth: test_of_case,
                    })),
                    extent,
                )
            }
        })
    }

    fn check_arity(self, settings: &Settings, count: usize) -> Result<(), Error> {
        let is_variadic = |name| {
            settings
                .scope
                .as_ref()
                .is_some_and(|scope| scope.variadic.contains(&name))
        };
        match self {
            Self::OfValues(function) => {
                Function::check_arity(function.name, function.arity, count, 1)
            }
            Self::OfRun(function) if is_variadic(function.name) => Ok(()),
            Self::OfRun(function) => Function::check_arity(function.name, function.arity, count, 0),
            Self::Case if count % 2 == 1 && (CASE.arity.0..=CASE.arity.1).contains(&count) => {
                Ok(())
            }
            Self::Case => {
                let message = format!(
                    "`case` takes an odd number of arguments from 3 to {MOST_ARGUMENTS}, not {count}"
                );
                Err(Error::new(ErrorKind::Arity, message)
                    .with_help("give pairs of a test and a value, and then a default"))
            }
        }
    }
}

fn test_of_case(value: Value<'_>, _asker: &'static str, _position: usize) -> Result<bool, Error> {
    match value {
        Value::Bool(verdict) => Ok(verdict),
        _ => Err(Error::mistyped(format!(
            "a test of `case` must be a bool, not {}",
            value.described()
        ))
        .with_help("compare it with something, or write `!!` before it")),
    }
}
