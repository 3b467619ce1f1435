//! The languages. Each is a parser that says what it means in the shared tree.

pub mod algal;
pub(crate) mod flow;
pub mod lemonade;
pub mod lwir;
pub mod pyconveyor;

use std::fmt;
use std::str::FromStr;

use crate::analysis::typing::Typing;
use crate::api::engine::{Mode, choose};
use crate::base::limits::Limits;
use crate::error::Error;
use crate::ir::function::Function;
use crate::ir::{Connective, Expr};
use crate::runtime::Scratch;
use crate::syntax::notation::Notation;
use crate::syntax::{Compiler, Cursor, template};
use crate::value::print::Style;
use crate::value::{Data, Key, Node, Value};

/// An expression language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Strict and typed, with filters and time. The one to choose for a new engine.
    #[default]
    Flow,
    /// The `${path}` references and conditions of Lemonade's job recipes.
    Lemonade,
    /// `algal.expr.v1`: programs as JSON, with fuel that is exact by contract.
    Algal,
    /// The `{{ }}` expressions of Little Workflow's LWIR documents.
    Lwir,
    /// The subset of Python in pyconveyor's pipelines.
    Pyconveyor,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: [Self; 5] = [Self::Flow, Self::Lemonade, Self::Algal, Self::Lwir, Self::Pyconveyor];

    /// The name that [`FromStr`] reads, such as `flow`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flow => "flow",
            Self::Lemonade => "lemonade",
            Self::Algal => "algal",
            Self::Lwir => "lwir",
            Self::Pyconveyor => "pyconveyor",
        }
    }

    /// The built-in filters or functions, under the heading of their subject.
    pub fn functions(self) -> &'static [(&'static str, &'static [Function])] {
        self.language().functions()
    }

    /// A float as the dialect writes it in JSON, which for some is `2.0` and for others `2`.
    pub fn float_text(self, float: f64) -> String {
        let mut text = String::new();
        (self.language().json().float)(float, &mut text);
        text
    }

    /// The limits that an [`Engine`](crate::Engine) starts with. They differ only in `algal`'s budget.
    pub fn limits(self) -> Limits {
        Limits { fuel: self.language().gate().map_or(Limits::DEFAULT.fuel, |gate| gate.usual_fuel), ..Limits::DEFAULT }
    }

    pub(crate) fn language(self) -> &'static dyn Language {
        match self {
            Self::Flow => &flow::Flow,
            Self::Lemonade => &lemonade::Lemonade,
            Self::Algal => &algal::Algal,
            Self::Lwir => &lwir::Lwir,
            Self::Pyconveyor => &pyconveyor::Pyconveyor,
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
    fn compile(&self, compiler: &mut Compiler<'_>, mode: Mode, source: Value<'_>) -> Result<Expr, Error>;

    /// The source that an expression written as text stands for, if that is not the text itself.
    fn read(&self, _text: &str) -> Option<Result<Data, Error>> {
        None
    }

    /// How a condition's value becomes a bool.
    fn condition_rule(&self) -> &'static Connective;

    /// How a result is printed as JSON.
    fn json(&self) -> &'static Style;

    fn functions(&self) -> &'static [(&'static str, &'static [Function])] {
        &[]
    }

    /// Describes the spelling of the dialect for completion.
    fn notation(&self) -> Notation;

    fn typing(&self) -> Typing {
        Typing::Dynamic
    }

    fn gate(&self) -> Option<&'static Gate> {
        None
    }

    /// Adds the dialect's code and hints to an error that already has its place.
    fn finish_error(&self, error: Error) -> Error {
        error
    }
}

/// A dialect whose sources are text.
pub(crate) trait Grammar: Language {
    /// Parses the rest of the cursor as one bare expression.
    fn expression(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error>;

    /// Parses the source of a condition. The engine reduces its value to a bool.
    fn condition(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>) -> Result<Expr, Error> {
        self.expression(compiler, cursor)
    }

    /// Parses one string of a template. With `as_text`, even a lone interpolation gives text.
    fn string(&self, compiler: &mut Compiler<'_>, cursor: Cursor<'_>, as_text: bool) -> Result<Expr, Error>;

    /// Refuses a key that a template's maps may not have.
    fn check_key(&self, _key: &str) -> Result<(), Error> {
        Ok(())
    }

    /// What [`Language::compile`] is for such a dialect.
    fn parse(&self, compiler: &mut Compiler<'_>, mode: Mode, source: Value<'_>) -> Result<Expr, Error> {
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
}

/// A contract that bounds each run as a whole: its budget, all of its context, and its result.
pub(crate) struct Gate {
    pub usual_fuel: u64,
    /// Whether a prepared context passes as it is, given the roots that it must have and the budget.
    pub passes: fn(&Data, &[Key], u64) -> bool,
    /// For any other: the context to run on, or why there is no run.
    pub admit: for<'a> fn(Node<'a>, &[Key], u64, &'a Scratch) -> Result<Node<'a>, Error>,
    pub release: fn(&Value<'_>) -> Result<(), Error>,
}
