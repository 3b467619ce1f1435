//! The settings that sources are compiled with.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::filter::Filter;
use super::input::Input;
use super::program::{Compiled, Program};
use crate::analysis::reads::Reads;
use crate::analysis::references::{Reference, references};
use crate::analysis::typing::{self, Typing};
use crate::base::limits::{Limits, Meter};
use crate::base::suggest;
use crate::dialects::Dialect;
use crate::error::{Error, Phase};
use crate::ir::Expr;
use crate::passes::optimize;
use crate::syntax::Compiler;
use crate::types::{self, Type};
use crate::value::{Data, Table, ToValue, Value};

/// What a source is, and so what its program gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// One bare expression, which gives its value.
    Expr,
    /// An expression that is reduced to a bool by the dialect's rule.
    Condition,
    /// Any value, whose strings may hold interpolations.
    Template,
    /// One string with interpolations, which always gives text.
    Text,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 4] = [Self::Expr, Self::Condition, Self::Template, Self::Text];

    /// `expr`, `condition`, `template` or `text`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Expr => "expr",
            Self::Condition => "condition",
            Self::Template => "template",
            Self::Text => "text",
        }
    }
}

/// The one of `choices` that is called `name`.
pub(crate) fn choose<T: Copy>(
    what: &str,
    name: &str,
    choices: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<T, Error> {
    choices.iter().copied().find(|&choice| name_of(choice) == name).ok_or_else(|| {
        let known = suggest::listing(choices.iter().map(|&choice| name_of(choice)));
        Error::argument(format!("there is no {what} {}; the {what}s are {known}", suggest::quote(name)))
            .in_phase(Phase::Check)
    })
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose("mode", name, &Self::ALL, Self::name)
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Compiles sources of one dialect. Each method that compiles fails with the first fault, of phase `check`.
#[derive(Clone)]
pub struct Engine {
    pub(crate) dialect: Dialect,
    pub(crate) limits: Limits,
    pub(crate) types: Option<Arc<Table<Type>>>,
    pub(crate) returns: Option<Type>,
    pub(crate) filters: Table<Arc<Filter>>,
    shared_budget: Option<Arc<AtomicU64>>,
    optimizes: bool,
}

impl Engine {
    /// An engine with the dialect's [default limits](Dialect::limits).
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            limits: dialect.limits(),
            types: None,
            returns: None,
            filters: Table::new(),
            shared_budget: None,
            optimizes: true,
        }
    }

    /// The language that it compiles.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Replaces the limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Declares roots. Programs then see their values converted to these types, and may read no other root.
    ///
    /// Only `flow` converts; the other dialects check a value and leave it as it is. In `lwir` the types only describe
    /// the data: they give warnings, and change no run.
    #[must_use]
    pub fn with_types(mut self, types: impl IntoIterator<Item = (impl AsRef<str>, Type)>) -> Self {
        let declared = Arc::make_mut(self.types.get_or_insert_default());
        for (root, ty) in types {
            declared.insert(root.as_ref(), ty);
        }
        self
    }

    /// Converts each result to `returns`.
    #[must_use]
    pub fn with_returns(self, returns: Type) -> Self {
        Self { returns: Some(returns), ..self }
    }

    /// Adds an extension filter.
    #[must_use]
    pub fn with_filter(mut self, filter: Filter) -> Self {
        let filter = Arc::new(filter);
        self.filters.insert(filter.name(), filter.clone());
        self
    }

    /// Gives this engine and its clones one budget for the patterns of all that they compile, as for the sources of one
    /// file. It is five times what each source has by itself. Past it, a pattern is a `limit` error.
    #[must_use]
    pub fn with_shared_budget(self) -> Self {
        Self { shared_budget: Some(Arc::new(AtomicU64::new(5 * Limits::DEFAULT.fuel))), ..self }
    }

    /// Does `work` on `budget`, and on the shared one.
    pub(crate) fn spend<T>(&self, budget: &mut Meter<'_>, work: impl FnOnce(&mut Meter<'_>) -> T) -> T {
        let Some(shared) = &self.shared_budget else { return work(budget) };
        let before = budget.left.min(shared.load(Relaxed));
        budget.left = before;
        let outcome = work(budget);
        shared.update(Relaxed, Relaxed, |left| left.saturating_sub(before - budget.left));
        outcome
    }

    /// As [`Type::new`], on the [shared budget](Self::with_shared_budget).
    pub fn read_type(&self, declaration: &(impl ToValue + ?Sized)) -> Result<Type, Error> {
        self.spend(&mut Meter::for_compiling(&Limits::DEFAULT), |budget| Type::read(declaration.to_value(), budget))
    }

    /// Leaves programs as they were parsed. They are slower and otherwise the same, which tests rely on.
    #[doc(hidden)]
    #[must_use]
    pub fn without_optimizing(self) -> Self {
        Self { optimizes: false, ..self }
    }

    /// Compiles one bare expression. For `algal` that is a program as JSON text.
    pub fn expression(&self, source: &str) -> Result<Program, Error> {
        self.compile_written(Mode::Expr, source)
    }

    /// Compiles a condition, such as a step's `when`.
    pub fn condition(&self, source: &str) -> Result<Program, Error> {
        self.compile_written(Mode::Condition, source)
    }

    /// Compiles a string with interpolations that always gives text, such as a prompt.
    pub fn text(&self, source: &str) -> Result<Program, Error> {
        self.compile(Mode::Text, Value::Str(source))
    }

    /// Compiles a value whose strings may hold interpolations, such as a step's parameters.
    pub fn template(&self, source: &(impl ToValue + ?Sized)) -> Result<Program, Error> {
        self.compile(Mode::Template, source.to_value())
    }

    fn compile_written(&self, mode: Mode, text: &str) -> Result<Program, Error> {
        match self.dialect.language().read(text) {
            Some(source) => self.compile(mode, source?.to_value()),
            None => self.compile(mode, Value::Str(text)),
        }
    }

    /// The source that `text` spells, for a host that has only text: a template or an `algal` program is read as JSON,
    /// and any other source is the text itself.
    pub fn read_source(&self, mode: Mode, text: &str) -> Result<Data, Error> {
        self.dialect.language().read(text).unwrap_or_else(|| match mode {
            Mode::Template => Data::from_json(text).map_err(|error| error.in_phase(Phase::Check)),
            _ => Ok(text.into()),
        })
    }

    /// As [`compile`](Self::compile), for a program that will run on `context` alone. Where a dialect counts an
    /// absent root as a fault of the source, as `algal` does, the first of all the faults is then the one reported.
    pub fn compile_for<'a>(
        &self,
        mode: Mode,
        source: Value<'_>,
        context: impl Into<Input<'a>>,
    ) -> Result<Program, Error> {
        self.compile(mode, source).or_else(|error| {
            if self.types.is_some() || self.dialect.language().gate().is_none() {
                return Err(error);
            }
            let roots = context.into().roots().into_iter().map(|root| (root, Type::json()));
            self.clone().with_types(roots).compile(mode, source)
        })
    }

    /// Compiles a source of any mode. For `algal` that is the program itself.
    pub fn compile(&self, mode: Mode, source: Value<'_>) -> Result<Program, Error> {
        let language = self.dialect.language();
        let mut compiler = Compiler::new(self);
        let root =
            language.compile(&mut compiler, mode, source).and_then(|root| self.apply_types(root, mode, &mut compiler));
        let Compiler { sources, warnings, key_count, required, .. } = compiler;
        let mut root =
            root.map_err(|error| language.finish_error(sources.locate_error(error.in_phase(Phase::Check))))?;
        if self.optimizes {
            optimize(&mut root, &sources, &self.limits);
        }
        Ok(Program::new(Compiled {
            root,
            limits: self.limits,
            language,
            gate: language.gate(),
            required,
            sources,
            warnings,
            key_count,
            types: self.types.clone(),
            need: Default::default(),
        }))
    }

    /// What [`Program::references`] would give, from parsing alone, so that a host can judge the names in a source
    /// before types do. A source that does not parse has none.
    pub fn references(&self, mode: Mode, source: Value<'_>) -> Vec<Reference> {
        let mut compiler = Compiler::new(self);
        let root = self.dialect.language().compile(&mut compiler, mode, source);
        root.map_or_else(|_| Vec::new(), |root| references(&root, &compiler.sources))
    }

    fn apply_types(&self, mut root: Expr, mode: Mode, compiler: &mut Compiler<'_>) -> Result<Expr, Error> {
        let typing = self.dialect.language().typing();
        if let Some(returns) = &self.returns {
            root = types::returning(root, returns.clone(), typing);
        }
        if let Some(types) = self.types.as_ref().filter(|_| typing != Typing::Advisory) {
            types::declare(&mut root, types, typing)?;
            Reads::of(&root).inform_declarations();
        }
        typing::check(&root, mode, typing, compiler).map(|()| root)
    }
}
