//! A compiled source, and the ways to run it.
//!
//! The public methods are inlined as far as the choice between the forms of context. Below that, each form has its own
//! copy of the code, which receives the context in registers.

pub(crate) mod input;
mod inspect;
pub(crate) mod lazy;

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;

use crate::analysis::projection::ReadPaths;
use crate::base::limits::Limits;
use crate::error::diagnostic::Diagnostic;
use crate::error::sources::Sources;
use crate::error::{Error, ErrorKind};
use crate::ir::plan::Shortcut;
use crate::ir::{Expr, Op};
use crate::runtime::fast::formula::Surroundings;
use crate::runtime::{Machine, Scratch};
use crate::syntax::language::{Gate, Language};
use crate::types::Type;
use crate::value::meter::{Meter, REPEATABLE_FUEL};
use crate::value::print::Printer;
use crate::value::{
    AnyRef, Context, Data, DataRef, Exporter, FAVOURS_SPEED, Key, Node, Projection, Table, ToSerde,
    Value, data_exporter, export, json, with_data_ref,
};
use input::{Input, InputForm};
use lazy::LazyOptimizer;

/// A compiled expression, condition or template. It is cheap to clone and can be shared between threads.
///
/// Its methods take the context as anything that becomes an [`Input`], and fail with an error of phase `run`.
#[derive(Clone)]
pub struct Program(Arc<Compiled>);

/// What the clones of a [`Program`] share.
pub(crate) struct Compiled {
    /// The tree as it was parsed, without shortcuts.
    pub root: Expr,
    pub optimizer: LazyOptimizer,
    pub limits: Limits,
    pub language: &'static dyn Language,
    pub gate: Option<&'static Gate>,
    /// The roots that the gate asks of every context.
    pub required: Vec<Key>,
    pub sources: Sources,
    pub warnings: Vec<Diagnostic>,
    pub key_count: u32,
    pub types: Option<Arc<Table<Type>>>,
    /// What to keep of a context that is parsed or copied. It is worked out when such a context first comes.
    pub projection: OnceLock<Projection>,
}

/// What [`Program::run`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The value, which borrows from the context, the program and the scratch.
    pub result: Result<Value<'a>, Error>,
    /// The fuel burned, also by a run that failed.
    pub fuel: u64,
}

/// The error of a run, if it failed, and the fuel that it burned. The value is written to a place that the caller
/// gives.
type Ending = (Option<Error>, u64);

impl Program {
    #[inline(always)]
    pub(crate) fn new(compiled: Compiled) -> Self {
        Self(Arc::new(compiled))
    }

    pub(crate) fn compiled(&self) -> &Compiled {
        &self.0
    }

    /// The same program with another tree, which runs once on the whole of any context.
    pub(crate) fn with_root(&self, root: Expr) -> Self {
        Self::new(Compiled {
            root,
            optimizer: LazyOptimizer::never(),
            required: self.0.required.iter().map(Key::without_hints).collect(),
            sources: self.0.sources.clone(),
            warnings: Vec::new(),
            types: self.0.types.clone(),
            projection: Projection::WHOLE.into(),
            ..*self.0
        })
    }

    /// Whether the result is true, by the dialect's rule.
    #[inline]
    pub fn test<'a>(&self, context: impl Into<Input<'a>>) -> Result<bool, Error> {
        match context.into().0 {
            InputForm::AnyRef(any) => with_data_ref!(any, |data| self.test_on(data)),
            InputForm::Context(context) => match self.packed(context) {
                Some(node) => self.test_on(node),
                None => self.test_on(context.as_data()),
            },
            InputForm::Text(text) => self.test_plainly(move || text.into()),
            InputForm::Bytes(bytes) => self.test_plainly(move || bytes.into()),
        }
    }

    /// Returns the packed form of `context`, if it has one. A gate reads owned data instead, which remembers its size.
    #[inline(always)]
    fn packed<'a>(&self, context: &'a Context) -> Option<&'a Node<'a>> {
        context.as_packed().filter(|_| self.0.gate.is_none())
    }

    /// Tries the program's guard, and evaluates it if there is none or it gives up.
    #[inline(never)]
    fn test_on<'a>(&self, context: impl DataRef<'a>) -> Result<bool, Error> {
        let fuel = self.0.limits.fuel;
        let passes = |gate| self.passes(gate, context.to_any(), fuel);
        if let Some(optimized) = self.0.optimizer.get()
            && let Some(Shortcut::Guard(guard)) = &optimized.tree.shortcut
            && context.is_map()
            && self.0.gate.is_none_or(passes)
            && let Some((verdict, cost)) = guard.test_context(context)
            && cost <= fuel
        {
            return Ok(verdict);
        }
        self.test_plainly(move || Input(InputForm::AnyRef(context.to_any())))
    }

    /// Runs the tree and reduces its value to a bool. Taking the context as a closure gives each form of context its
    /// own copy of this function.
    #[inline(never)]
    fn test_plainly<'a>(&self, context: impl FnOnce() -> Input<'a>) -> Result<bool, Error> {
        let mut verdict = false;
        let fault = Scratch::with(|scratch| {
            let result = self
                .run_with_fuel(context(), scratch, self.0.limits.fuel)
                .result;
            result
                .and_then(|value| self.verdict(value))
                .map(|truth| verdict = truth)
                .err()
        });
        fault.map_or(Ok(verdict), Err)
    }

    /// Reduces a result to a bool by the dialect's rule.
    #[inline(always)]
    fn verdict(&self, value: Value<'_>) -> Result<bool, Error> {
        if let Value::Bool(verdict) = value {
            return Ok(verdict);
        }
        let rule = self.0.language.condition_rule();
        (rule.truth)(value.aside(), rule.name, 0)
            .map_err(|error| self.finish(error.at(self.0.root.span)))
    }

    /// The result as a `serde_json::Value`. Timestamps and durations become their text.
    pub fn eval<'a>(&self, context: impl Into<Input<'a>>) -> Result<serde_json::Value, Error> {
        self.with_result(context.into(), |value| self.export(value, &mut ToSerde))
    }

    /// The result as any type that can be deserialized. One that does not fit is a `type` error.
    pub fn eval_as<'a, T: DeserializeOwned>(
        &self,
        context: impl Into<Input<'a>>,
    ) -> Result<T, Error> {
        serde_json::from_value(self.eval(context)?).map_err(|cause| {
            // All but this one of serde's messages quote the value, which may be a secret.
            let cause = Some(cause.to_string()).filter(|cause| cause.starts_with("missing field"));
            Error::mistyped(format!(
                "the result does not fit the type `{}`",
                std::any::type_name::<T>()
            ))
            .with_hints(cause)
        })
    }

    /// The result as compact JSON text.
    pub fn eval_json<'a>(&self, context: impl Into<Input<'a>>) -> Result<String, Error> {
        let mut text = String::new();
        self.with_result(context.into(), |value| self.write_json(value, &mut text))
            .map(|()| text)
    }

    /// Runs the program in this thread's scratch space, and passes its value to `finish`.
    #[inline(always)]
    fn with_result<T>(
        &self,
        context: Input<'_>,
        finish: impl FnOnce(Value<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        Scratch::with(|scratch| finish(self.run(context, scratch).result?))
    }

    /// Evaluates without copying the result, and tells the fuel burned.
    #[inline]
    pub fn run<'a>(&'a self, context: impl Into<Input<'a>>, scratch: &'a Scratch) -> Outcome<'a> {
        self.run_with_fuel(context, scratch, self.0.limits.fuel)
    }

    /// As [`run`](Self::run), with a budget of its own.
    // Inlined, so that the caller reads the value where it was written.
    #[inline(always)]
    pub fn run_with_fuel<'a>(
        &'a self,
        context: impl Into<Input<'a>>,
        scratch: &'a Scratch,
        fuel: u64,
    ) -> Outcome<'a> {
        let (context, mut value) = (context.into(), Value::Null);
        if let Some(outcome) = self.lone_path(context, fuel) {
            return outcome;
        }
        let (fault, fuel) = self.run_on(context, scratch, fuel, &mut value);
        if let Value::Absent = value {
            value = Value::Null;
        }
        Outcome {
            result: fault.map_or(Ok(value), Err),
            fuel,
        }
    }

    /// As [`run_with_fuel`](Self::run_with_fuel), but a result that has no value is [`Value::Absent`] instead of null.
    #[inline(always)]
    pub fn run_keeping_absent<'a>(
        &'a self,
        context: impl Into<Input<'a>>,
        scratch: &'a Scratch,
        fuel: u64,
    ) -> Outcome<'a> {
        let mut value = Value::Null;
        let (fault, fuel) = self.run_on(context.into(), scratch, fuel, &mut value);
        Outcome {
            result: fault.map_or(Ok(value), Err),
            fuel,
        }
    }

    /// Evaluates into `value`, on a context of any form.
    #[inline(always)]
    fn run_on<'a>(
        &'a self,
        context: Input<'a>,
        scratch: &'a Scratch,
        fuel: u64,
        value: &mut Value<'a>,
    ) -> Ending {
        match context.0 {
            InputForm::AnyRef(any) => {
                with_data_ref!(any, |data| self.run_into(data, scratch, fuel, value))
            }
            InputForm::Context(context) => match self.packed(context) {
                Some(node) => self.run_inline(node, scratch, fuel, value),
                None => self.run_into(context.as_data(), scratch, fuel, value),
            },
            InputForm::Text(text) => self.run_on_text(text, scratch, fuel, value),
            InputForm::Bytes(bytes) => match json::utf8(bytes) {
                Ok(text) => self.run_on_text(text, scratch, fuel, value),
                Err(error) => (Some(self.finish(error)), 0),
            },
        }
    }

    /// Returns the outcome of a program that is a lone path, on the forms of context that are read without a call.
    #[inline(always)]
    fn lone_path<'a>(&'a self, context: Input<'a>, fuel: u64) -> Option<Outcome<'a>> {
        let formula = self.0.optimizer.get()?.formula.as_ref()?;
        let (value, left) = match context.0 {
            InputForm::Context(context) => formula.lone_path(context.as_packed()?, fuel),
            InputForm::AnyRef(AnyRef::Json(json)) if FAVOURS_SPEED && json.is_map() => {
                formula.lone_path(json, fuel)
            }
            _ => None,
        }?;
        Some(Outcome {
            result: Ok(value),
            fuel: fuel - left,
        })
    }

    /// As [`run_inline`](Self::run_inline), for the forms of context on which one more call does not matter.
    #[inline(never)]
    fn run_into<'a>(
        &'a self,
        context: impl DataRef<'a>,
        scratch: &'a Scratch,
        fuel: u64,
        value: &mut Value<'a>,
    ) -> Ending {
        self.run_inline(context, scratch, fuel, value)
    }

    /// Evaluates into `value` by the program's formula, or with a machine if there is none or it gives up.
    #[inline(always)]
    fn run_inline<'a>(
        &'a self,
        context: impl DataRef<'a>,
        scratch: &'a Scratch,
        fuel: u64,
        value: &mut Value<'a>,
    ) -> Ending {
        // A formula cannot be interrupted, so it gets only the first slice of fuel.
        let slice = Meter::sliced(fuel, &self.0.limits).left;
        let around = Surroundings {
            scratch,
            program: (&self.0.limits, &self.0.sources),
            slot: 0,
            slots: &[],
        };
        if let Some(optimized) = self.0.optimizer.get()
            && let Some(formula) = &optimized.formula
            && context.is_map()
            && let Some(left) = formula.run(context, &around, slice, value)
        {
            return (None, slice - left);
        }
        self.run_machine(context, scratch, fuel, value)
    }

    /// Evaluates the tree into `value`, between the checks of the dialect's gate if it has one.
    #[inline(never)]
    fn run_machine<'a>(
        &'a self,
        context: impl DataRef<'a>,
        scratch: &'a Scratch,
        fuel: u64,
        value: &mut Value<'a>,
    ) -> Ending {
        let mut machine = Machine::new(
            context.to_any(),
            Meter::sliced(fuel, &self.0.limits),
            scratch,
            &self.0.sources,
        );
        let is_map = context.is_map();
        if !is_map
            || self
                .0
                .gate
                .is_some_and(|gate| !self.passes(gate, context.to_any(), fuel))
        {
            let admit = |gate: &Gate| {
                (gate.admit)(
                    context.to_any(),
                    &self.0.required,
                    self.projection(),
                    fuel,
                    scratch,
                )
            };
            match self
                .0
                .gate
                .filter(|_| is_map)
                .map_or_else(|| Err(Context::no_map(context.value())), admit)
            {
                Ok(admitted) => machine.bind(0, admitted),
                Err(error) => return (Some(self.finish(error)), 0),
            }
        }
        let fault = match machine.eval_into(self.0.tree_for_run(), value) {
            Ok(()) => self.0.gate.and_then(|gate| (gate.release)(value).err()),
            Err(stop) => Some(machine.harden(stop)),
        };
        (
            fault.map(|error| self.finish(error)),
            fuel - machine.meter.total(),
        )
    }

    /// Whether `context` is prepared data that the gate admits as it is.
    #[inline(always)]
    fn passes(&self, gate: &Gate, context: AnyRef<'_>, fuel: u64) -> bool {
        matches!(context, AnyRef::Stored(data) if (gate.passes)(data, &self.0.required, fuel))
    }

    fn projection(&self) -> &Projection {
        self.0
            .projection
            .get_or_init(|| ReadPaths::of(&self.0.root).projection())
    }

    /// Parses the parts of JSON `text` that the program reads, and runs on those.
    fn run_on_text<'a>(
        &'a self,
        text: &'a str,
        scratch: &'a Scratch,
        fuel: u64,
        value: &mut Value<'a>,
    ) -> Ending {
        let mut attempt =
            |projection| match json::read(text, projection, &self.0.limits, scratch.arena()) {
                Ok(context) => self.run_into(context, scratch, fuel, value),
                Err(error) => (Some(self.finish(error)), 0),
            };
        // A gate bounds all of the text.
        let projection = match self.0.gate {
            Some(_) => Projection::whole(),
            None => self.projection(),
        };
        let (mut fault, burned) = attempt(projection);
        // A suggestion is chosen among the keys that were left out, unless that would repeat a long run.
        if let Some(error) = &mut fault
            && !projection.whole
            && !matches!(
                error.kind(),
                ErrorKind::Syntax | ErrorKind::Limit | ErrorKind::Fuel
            )
        {
            if burned <= REPEATABLE_FUEL {
                return attempt(Projection::whole());
            }
            error.diagnostic_mut().help.clear();
        }
        (fault, burned)
    }

    /// Gives an error its source text, and the dialect's code and hints.
    #[cold]
    pub(crate) fn finish(&self, error: Error) -> Error {
        self.0.language.present(error, &self.0.sources)
    }

    /// Appends a result as compact JSON, as the dialect prints it. After an error `out` is as it was.
    pub fn write_json(&self, result: Value<'_>, out: &mut String) -> Result<(), Error> {
        let start = out.len();
        let written = Printer::new(
            out,
            self.0.language.json(),
            &mut Meter::unmetered(&self.0.limits),
        )
        .value(result);
        written
            .inspect_err(|_| out.truncate(start))
            .map_err(|error| self.finish(error))
    }

    /// An owned copy of a result. Lists and maps that came from a [`Context`] are shared with it, unless that was
    /// read from a few kilobytes of JSON.
    pub fn to_data(&self, result: Value<'_>) -> Result<Data, Error> {
        self.export(result, &mut data_exporter(!self.0.language.json().doubles))
    }

    /// A copy of a result as values of the host's own, within the limits on depth and size.
    pub fn export<E: Exporter>(
        &self,
        result: Value<'_>,
        exporter: &mut E,
    ) -> Result<E::Output, Error> {
        export(
            result,
            exporter,
            self.0.language.json().doubles,
            &self.0.limits,
        )
        .map_err(|error| self.finish(error))
    }

    /// What is legal in the source but probably not what its author meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The number of literal keys in the source. See [`Key::id`](crate::Key::id).
    pub fn key_count(&self) -> usize {
        self.0.key_count as usize
    }

    /// The name of each function and operator in it, by which the benchmarks know what they cover.
    #[doc(hidden)]
    pub fn calls(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for expr in self.0.root.walk() {
            match &expr.op {
                Op::Chain(chain) => names.extend(chain.links.iter().map(|link| link.function.name)),
                Op::Logic(logic) if logic.parts.len() > 1 => names.push(logic.connective.name),
                _ => {}
            }
        }
        names.retain(|name| !name.is_empty());
        names
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program")
            .field(&self.0.sources.text(self.0.root.span))
            .finish()
    }
}
