//! The engine, which takes a source through parsing, type checking and optimizing to a program.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use crate::analysis::projection::ReadPaths;
use crate::analysis::references::{Reference, references};
use crate::analysis::typing::{self, Typing};
use crate::base::features::HAS_DECLARED_TYPES;
use crate::base::limits::Limits;
use crate::base::mode::Mode;
use crate::dialects::Dialect;
use crate::error::diagnostic::MOST_OTHERS;
use crate::error::{Error, ErrorKind, Phase};
use crate::ir::Expr;
use crate::ir::filter::Filter;
use crate::passes::declare;
use crate::program::input::Input;
use crate::program::lazy::LazyOptimizer;
use crate::program::{Compiled, Program};
use crate::syntax::recovery;
use crate::syntax::{Compiler, Scope, Settings};
use crate::tools::complete::Assistant;
use crate::tools::reference::reference;
use crate::types::Type;
use crate::types::schema::migrate::{self, Rename};
use crate::value::meter::Meter;
use crate::value::{Data, ToValue, Value};

/// Compiles sources of one dialect. Each method that compiles fails with the first fault, of phase `check`.
#[derive(Clone)]
pub struct Engine {
    pub(crate) dialect: Dialect,
    pub(crate) settings: Settings,
    optimizes: bool,
}

impl Engine {
    /// An engine with the dialect's [default limits](Dialect::limits).
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            settings: Settings {
                limits: dialect.limits(),
                ..Settings::default()
            },
            optimizes: true,
        }
    }

    /// The language that it compiles.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Replaces the limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.settings.limits = limits;
        self
    }

    /// Declares roots. Programs then see their values converted to these types, and may read no other root.
    ///
    /// Only `flow` converts. The other dialects check a value and leave it as it is, or use the types only for
    /// warnings, as the manual's page on each says.
    #[must_use]
    pub fn with_types(mut self, types: impl IntoIterator<Item = (impl AsRef<str>, Type)>) -> Self {
        let declared = Arc::make_mut(self.settings.types.get_or_insert_default());
        for (root, ty) in types {
            declared.insert(root.as_ref(), ty);
        }
        self
    }

    /// Converts each result to `returns`.
    #[must_use]
    pub fn with_returns(mut self, returns: Type) -> Self {
        self.settings.returns = Some(returns);
        self
    }

    /// Adds an extension filter.
    #[must_use]
    pub fn with_filter(mut self, filter: Filter) -> Self {
        let filter = Arc::new(filter);
        self.settings.filters.insert(filter.name(), filter.clone());
        self
    }

    /// Compiles for one place of a workflow file, which allows only what `scope` names.
    #[doc(hidden)]
    #[must_use]
    pub fn with_scope(mut self, scope: Scope) -> Self {
        self.settings.scope = Some(Arc::new(scope));
        self
    }

    /// Gives this engine and its clones one budget for the patterns of all that they compile, as for the sources of one
    /// file. It is five times what each source has by itself. Past it, a pattern is a `limit` error.
    #[must_use]
    pub fn with_shared_budget(mut self) -> Self {
        self.settings.shared_budget = Some(Arc::new(AtomicU64::new(5 * Limits::DEFAULT.fuel)));
        self
    }

    /// As [`Type::new`], on the [shared budget](Self::with_shared_budget).
    #[doc(hidden)]
    pub fn read_type(&self, declaration: &(impl ToValue + ?Sized)) -> Result<Type, Error> {
        self.settings
            .spend(&mut Meter::for_compiling(&Limits::DEFAULT), |budget| {
                Type::read(declaration.to_value(), budget)
            })
    }

    /// As [`Type::migrate`], on the [shared budget](Self::with_shared_budget).
    #[doc(hidden)]
    pub fn migrate_type(&self, declaration: &Data) -> Data {
        migrate::migrated(declaration, |schema| self.type_renames(schema))
    }

    /// One round of [`Type::migrate`], for a host that edits the text of the declaration. It is empty once nothing is
    /// left to rename. It uses the [shared budget](Self::with_shared_budget).
    #[doc(hidden)]
    pub fn type_renames(&self, declaration: &(impl ToValue + ?Sized)) -> Vec<Rename> {
        let budget = &mut Meter::for_compiling(&Limits::DEFAULT);
        self.settings.spend(budget, |budget| {
            migrate::renames(declaration.to_value(), budget)
        })
    }

    /// Leaves programs as they were parsed. They are slower and otherwise the same, which tests rely on.
    #[doc(hidden)]
    #[must_use]
    pub fn without_optimizing(self) -> Self {
        Self {
            optimizes: false,
            ..self
        }
    }

    /// The whole language in Markdown, for the prompt of a model that is to write it: the grammar, the usual mistakes
    /// and every function. That takes at most 8 KB. This engine's own filters and declared types follow.
    pub fn reference(&self) -> String {
        reference(self.dialect, &self.settings)
    }

    /// Compiles one bare expression. If the dialect has JSON programs, `source` is JSON text.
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

    /// Compiles a source that is given as text, even in a dialect whose programs are JSON.
    fn compile_written(&self, mode: Mode, text: &str) -> Result<Program, Error> {
        if self.dialect.has_json_programs() {
            return self.compile(mode, self.read_source(mode, text)?.to_value());
        }
        self.compile(mode, Value::Str(text))
    }

    /// Reads a source for a host that has only text. A template or a [JSON program](Dialect::has_json_programs) is
    /// parsed as JSON, and any other source is the text itself.
    #[doc(hidden)]
    pub fn read_source(&self, mode: Mode, text: &str) -> Result<Data, Error> {
        let read_json = || Data::from_json(text).map_err(|error| error.in_phase(Phase::Check));
        if self.dialect.has_json_programs() {
            return read_json().map_err(|error| self.dialect.language().finish_error(error));
        }
        if mode == Mode::Template {
            read_json()
        } else {
            Ok(text.into())
        }
    }

    /// Compiles a program that will run on `context` alone. If the dialect counts an absent root as an error in the
    /// source, the error that is reported is then the first of either kind.
    #[doc(hidden)]
    pub fn compile_for<'a>(
        &self,
        mode: Mode,
        source: Value<'_>,
        context: impl Into<Input<'a>>,
    ) -> Result<Program, Error> {
        self.compile(mode, source).or_else(|error| {
            if self.settings.types.is_some() || self.dialect.language().gate().is_none() {
                return Err(error);
            }
            let roots = context
                .into()
                .roots()
                .into_iter()
                .map(|root| (root, Type::json()));
            self.clone().with_types(roots).compile(mode, source)
        })
    }

    /// Compiles a source of any mode. A [JSON program](Dialect::has_json_programs) is given as a value, not as text.
    pub fn compile(&self, mode: Mode, source: Value<'_>) -> Result<Program, Error> {
        let language = self.dialect.language();
        let mut compiler = Compiler::new(&self.settings);
        let mut root = match self.typed_tree(mode, source, &mut compiler) {
            Ok(root) => root,
            Err(error) => {
                let error = language.present(error.in_phase(Phase::Check), &compiler.sources);
                return Err(self.add_other_faults(error, mode, source));
            }
        };
        let has_loops = root.assign_ids();
        Ok(Program::new(Compiled {
            root,
            optimizer: if self.optimizes {
                LazyOptimizer::new(has_loops)
            } else {
                LazyOptimizer::never()
            },
            limits: self.settings.limits,
            language,
            gate: language.gate(),
            required: compiler.required,
            sources: compiler.sources,
            warnings: compiler.warnings,
            key_count: compiler.key_count,
            types: self.settings.types.clone(),
            projection: Default::default(),
        }))
    }

    /// Compiles `source` again, going on after each fault, and adds what that finds to its `first` error.
    #[cold]
    fn add_other_faults(&self, first: Error, mode: Mode, source: Value<'_>) -> Error {
        if first.span().is_none() || matches!(first.kind(), ErrorKind::Limit | ErrorKind::Fuel) {
            return first;
        }
        let language = self.dialect.language();
        let mut compiler = Compiler::new(&self.settings);
        compiler.faults = Some(Vec::new());
        let root = self.typed_tree(mode, source, &mut compiler);
        // A limit may have been passed only because of the repetition.
        let last = root
            .err()
            .filter(|error| !matches!(error.kind(), ErrorKind::Limit | ErrorKind::Fuel));
        let mut faults: Vec<_> = compiler.faults.into_iter().flatten().chain(last).collect();
        faults.retain(|fault| fault.span().is_some());
        faults.sort_by_key(|fault| fault.span().map(|span| span.end));
        let present =
            |fault: Error| language.present(fault.in_phase(Phase::Check), &compiler.sources);
        let mut others = recovery::distinct(&first, faults.into_iter().map(present));
        others.truncate(MOST_OTHERS);
        first.with_others(others)
    }

    /// What [`Program::references`] would give, from parsing alone, so that a host can judge the names in a source
    /// before types do. The parts of a source that do not parse have none.
    #[doc(hidden)]
    pub fn references(&self, mode: Mode, source: Value<'_>) -> Vec<Reference> {
        let mut compiler = Compiler::new(&self.settings);
        compiler.faults = Some(Vec::new());
        let root = self.dialect.language().compile(&mut compiler, mode, source);
        root.map_or_else(|_| Vec::new(), |root| references(&root, &compiler.sources))
    }

    /// Parses `source`, adds the conversions for the declared roots and result, and checks the types.
    #[inline(always)]
    fn typed_tree(
        &self,
        mode: Mode,
        source: Value<'_>,
        compiler: &mut Compiler<'_>,
    ) -> Result<Expr, Error> {
        let mut root = self.dialect.language().compile(compiler, mode, source)?;
        if !HAS_DECLARED_TYPES {
            return Ok(root);
        }
        let typing = self.dialect.language().typing();
        if let Some(returns) = &self.settings.returns {
            root = declare::returning(root, returns, typing);
        }
        if let Some(types) = self
            .settings
            .types
            .as_ref()
            .filter(|_| typing != Typing::Advisory)
        {
            declare::declare(&mut root, types, typing, &mut |fault| {
                compiler.recover(fault)
            })?;
            ReadPaths::of(&root).inform_declarations();
        }
        let types = self.settings.types.as_deref();
        let finds_all = compiler.faults.is_some();
        for (code, finding) in
            typing::check(&root, mode, typing, types, &compiler.sources, finds_all)
        {
            match code {
                Some(code) => {
                    let warning = self
                        .dialect
                        .language()
                        .notation()
                        .spell_guess(finding, &compiler.sources);
                    compiler.warn(code, &warning);
                }
                None => compiler.recover(finding)?,
            }
        }
        Ok(root)
    }
}

impl Assistant {
    /// An assistant that knows the dialect, the declared types and the filters of `engine`.
    pub fn new(engine: Engine, mode: Mode) -> Self {
        Self {
            dialect: engine.dialect,
            settings: engine.settings,
            mode,
            paths: Vec::new(),
        }
    }
}
