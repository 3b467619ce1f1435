//! The languages. Each is a parser that says what it means in the shared tree.

pub(crate) mod flow;

use std::fmt;
use std::str::FromStr;

use crate::engine::{Mode, choose};
use crate::error::Error;
use crate::function::Function;
use crate::ir::{Connective, Expr};
use crate::syntax::{Compiler, Cursor, template};
use crate::value::Value;
use crate::value::print::Style;

/// An expression language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Strict and typed, with filters and time. The one to choose for a new engine.
    #[default]
    Flow,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: [Self; 1] = [Self::Flow];

    /// The name that [`FromStr`] reads, such as `flow`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flow => "flow",
        }
    }

    /// The built-in filters or functions, under the heading of their subject.
    pub fn functions(self) -> &'static [(&'static str, &'static [Function])] {
        self.language().functions()
    }

    pub(crate) fn language(self) -> &'static dyn Language {
        match self {
            Self::Flow => &flow::Flow,
        }
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose("dialect", name, &Self::ALL, Self::name)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// All that the engine asks of a dialect.
pub(crate) trait Language: Sync {
    /// Parses the rest of the cursor as one bare expression.
    fn expression(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error>;

    /// Parses the source of a condition. The engine reduces its value to a bool.
    fn condition(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
        self.expression(compiler, cursor)
    }

    /// Parses one string of a template. With `as_text`, even a lone interpolation gives text.
    fn string(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>, as_text: bool) -> Result<Expr, Error>;

    fn compile(&self, compiler: &mut Compiler<'_>, mode: Mode, source: Value<'_>) -> Result<Expr, Error> {
        if mode == Mode::Template {
            return template(self, compiler, source);
        }
        let cursor = compiler.open(source)?;
        match mode {
            Mode::Condition => Ok(self.condition(compiler, cursor)?.into_condition(self.condition_rule())),
            Mode::Text => self.string(compiler, cursor, true),
            _ => self.expression(compiler, cursor),
        }
    }

    /// How a condition's value becomes a bool.
    fn condition_rule(&self) -> &'static Connective;

    /// How a result is printed as JSON.
    fn json(&self) -> &'static Style;

    fn functions(&self) -> &'static [(&'static str, &'static [Function])];

    /// Adds the dialect's code and hints to an error that already has its place.
    fn finish_error(&self, error: Error) -> Error {
        error
    }
}
