//! The traits that a dialect implements, and through which the rest of the engine reaches it.

use super::notation::Notation;
use super::{Compiler, Cursor, template};
use crate::analysis::Typing;
use crate::base::Mode;
use crate::error::{Error, Sources};
use crate::ir::{Connective, Expr, Function};
use crate::runtime::Scratch;
use crate::value::print::PrintStyle;
use crate::value::{AnyRef, Bounds, Data, Key, Projection, Value};

/// All that the engine asks of a dialect.
pub(crate) trait Language: Sync {
    /// Parses `source` into the shared tree.
    fn compile(
        &self,
        compiler: &mut Compiler<'_>,
        mode: Mode,
        source: Value<'_>,
    ) -> Result<Expr, Error>;

    /// See [`Dialect::has_json_programs`](crate::Dialect::has_json_programs).
    fn has_json_programs(&self) -> bool {
        false
    }

    /// See [`Dialect::operates_on_host_objects`](crate::Dialect::operates_on_host_objects).
    fn operates_on_host_objects(&self) -> bool {
        false
    }

    /// See [`Dialect::has_time`](crate::Dialect::has_time).
    fn has_time(&self) -> bool {
        false
    }

    /// See [`Dialect::public_roots`](crate::Dialect::public_roots).
    fn public_roots(&self) -> &'static [&'static str] {
        &[]
    }

    /// How a condition's value becomes a bool.
    fn condition_rule(&self) -> &'static Connective;

    /// How a result is printed as JSON.
    fn json(&self) -> &'static PrintStyle;

    /// The built-in functions, grouped under the headings of their subjects.
    fn functions(&self) -> &'static [(&'static str, &'static [Function])] {
        &[]
    }

    /// Describes the spelling of the dialect for completion.
    fn notation(&self) -> Notation;

    /// How strictly the type checker treats programs of this dialect.
    fn typing(&self) -> Typing {
        Typing::Dynamic
    }

    /// The contract that bounds each run as a whole, if the dialect has one.
    fn gate(&self) -> Option<&'static Gate> {
        None
    }

    /// Adds the dialect's code and hints to an error that already has its place.
    fn finish_error(&self, error: Error) -> Error {
        error
    }

    /// Makes an error ready for the host: it gets its fix, its place in its own string, and the dialect's additions.
    fn present(&self, error: Error, sources: &Sources) -> Error {
        self.finish_error(sources.locate_error(self.notation().spell_guess(error, sources)))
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
    fn string(
        &self,
        compiler: &mut Compiler<'_>,
        cursor: Cursor<'_>,
        as_text: bool,
    ) -> Result<Expr, Error>;

    /// Refuses a key that a template's maps may not have.
    fn check_key(&self, _key: &str) -> Result<(), Error> {
        Ok(())
    }

    /// Implements [`Language::compile`] by calling the method for `mode`.
    fn parse(
        &self,
        compiler: &mut Compiler<'_>,
        mode: Mode,
        source: Value<'_>,
    ) -> Result<Expr, Error> {
        if mode == Mode::Template {
            return template(self, compiler, source);
        }
        let cursor = compiler.open(source)?;
        match mode {
            Mode::Condition => Ok(self
                .condition(compiler, cursor)?
                .into_condition(self.condition_rule())),
            Mode::Text => self.string(compiler, cursor, true),
            _ => self.expression(compiler, cursor),
        }
    }
}

/// Checks a context that did not pass as it is. Returns the context to run on, or the reason for refusing the run.
/// Of a host's data, that context need hold only the projection.
type Admit =
    for<'a> fn(AnyRef<'a>, &[Key], &Projection, u64, &'a Scratch) -> Result<AnyRef<'a>, Error>;

/// A contract that bounds each run as a whole: its budget, all of its context, and its result.
pub(crate) struct Gate {
    /// The budget of a run unless the host sets another.
    pub usual_fuel: u64,
    /// A run that keeps these, and has the roots that it must have, is admitted and released.
    pub bounds: Bounds,
    /// Whether a prepared context passes as it is, given the roots that it must have and the budget.
    pub passes: fn(&Data, &[Key], u64) -> bool,
    pub admit: Admit,
    /// Checks the result of a run.
    pub release: fn(&Value<'_>) -> Result<(), Error>,
}
