//! These functions compile a program, run it and answer questions about it.

use flowexpr::{Data, Engine, Error, Input, Limits, Mode, Phase, Program, Scratch, Secrets, Value};

use crate::commands::Arguments;
use crate::diagnostics::{fail, located, with};
use crate::filters::filters;
use crate::glue::{self, Handle, Kind, SLOT};
use crate::held::Held;
use crate::read::Reader;
use crate::write::{Push, push_text};
use crate::{Status, entry, json_size};

pub struct Compiled {
    program: Program,
    mode: Mode,
    /// Whether a `Date` is a timestamp in the program's dialect.
    has_time: bool,
    limits: Limits,
}

/// What the caller of [`run`] wants.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(dead_code, reason = "JavaScript makes them")]
enum Want {
    Value,
    Verdict,
    ValueAndFuel,
    Json,
}

/// The context that a number stands for: a handle of an object, the id of a `Context`, or a handle of anything else.
#[repr(u32)]
#[derive(Clone, Copy)]
#[expect(dead_code, reason = "JavaScript makes them")]
enum Form {
    Object,
    Prepared,
    Other,
}

/// Runs a program. A negative `fuel` is the program's own budget. The fuel burned is left in the slot.
#[unsafe(no_mangle)]
extern "C" fn run(program: usize, want: Want, form: Form, context: Handle, fuel: f64) -> Status {
    let held = Held::get(program);
    let compiled = held.program();
    let status = Reader::with(compiled.has_time, |reader| {
        let prepared;
        let context = match form {
            Form::Object => reader.root_map(context).into(),
            Form::Other => reader.input(reader.root(glue::read(context))),
            Form::Prepared => {
                // A filter may add to the context while this runs.
                prepared = Held::get(context as usize).context().borrow().clone();
                (&prepared).into()
            }
        };
        if want == Want::Verdict
            || want == Want::Value && compiled.mode == Mode::Condition && fuel < 0.0
        {
            return compiled.program.test(context).map(verdict);
        }
        compiled.evaluate(reader, context, want, fuel)
    });
    status.unwrap_or_else(|error| fail(&error))
}

fn verdict(holds: bool) -> Status {
    if holds { Status::True } else { Status::False }
}

impl Compiled {
    pub fn footprint(&self) -> usize {
        self.program.memory_usage()
    }

    #[inline(never)]
    fn evaluate(
        &self,
        reader: &Reader<'_>,
        context: Input<'_>,
        want: Want,
        fuel: f64,
    ) -> Result<Status, Error> {
        Scratch::with(|scratch| {
            let fuel = if fuel < 0.0 {
                self.limits.fuel
            } else {
                fuel as u64
            };
            let outcome = self.program.run_keeping_absent(context, scratch, fuel);
            let status = outcome.result.and_then(|value| match value {
                Value::Absent if want == Want::Json => self.push_json(reader, Value::Null),
                Value::Absent => {
                    glue::pushConstant(Kind::Absent as u32);
                    Ok(Status::Value)
                }
                _ if want == Want::Json => self.push_json(reader, value),
                Value::Bool(holds) => Ok(verdict(holds)),
                _ => self
                    .program
                    .export(value, &mut Push(Some(reader)))
                    .map(|()| Status::Value),
            });
            SLOT.burned.set(outcome.fuel as f64);
            status
        })
    }

    fn push_json(&self, reader: &Reader<'_>, result: Value<'_>) -> Result<Status, Error> {
        if reader.has_read_in_place() {
            json_size::check(&self.program, result, &self.limits)?;
        }
        let mut json = String::new();
        self.program.write_json(result, &mut json)?;
        push_text(&json);
        Ok(Status::Value)
    }
}

impl Held {
    #[inline(always)]
    fn program(&self) -> &Compiled {
        let Self::Program(compiled) = self else {
            unreachable!("the glue names a program")
        };
        compiled
    }
}

/// Compiles a source, with a mode, options and filters. A context, if there is one, is the only one it will run on.
pub fn compile(arguments: &Arguments) -> Result<Data, Error> {
    let compiled = compiled(arguments).map_err(|error| error.in_phase(Phase::Check))?;
    Ok(Held::Program(compiled).keep())
}

fn compiled(arguments: &Arguments) -> Result<Compiled, Error> {
    let mode = arguments.text(1, "the mode")?.parse()?;
    let options = arguments.copy(2)?;
    let engine = entry::engine(&options)?;
    let limits = engine.dialect().limits().with_options_for(
        engine.dialect(),
        options.get("limits").unwrap_or(&Data::Null),
    )?;
    let engine = filters(&arguments.copy(3)?)?
        .into_iter()
        .fold(engine, Engine::with_filter);
    let has_time = engine.dialect().has_time();
    let program = Reader::with(has_time, |reader| {
        let source = arguments.view(reader, 0);
        match arguments.count() {
            ..=4 => engine.compile(mode, source),
            _ => arguments.with_context(reader, 4, |context| {
                engine.compile_for(mode, source, context)
            }),
        }
    })?;
    Ok(Compiled {
        program,
        mode,
        has_time,
        limits,
    })
}

#[cfg(any(feature = "flow", feature = "lwir"))]
pub fn portable_plan(held: &Held) -> Data {
    flowexpr::internals::portable_plan(&held.program().program).unwrap_or_default()
}

pub fn reads(held: &Held) -> Data {
    Data::list(
        held.program()
            .program
            .reads()
            .iter()
            .map(|path| path.to_string().as_str().into()),
    )
}

pub fn result_type(held: &Held) -> Data {
    held.program()
        .program
        .result_type()
        .to_string()
        .as_str()
        .into()
}

pub fn warnings(held: &Held) -> Data {
    Data::list(
        held.program()
            .program
            .warnings()
            .iter()
            .map(|warning| located(&warning.to_json(), warning)),
    )
}

/// Explains a program's run, with secrets and a context.
pub fn explain(arguments: &Arguments) -> Result<Data, Error> {
    let (held, secrets) = (arguments.held(0), secrets(arguments, 1)?);
    let Compiled {
        program, has_time, ..
    } = held.program();
    let explanation = Reader::with(*has_time, |reader| {
        let explanation =
            arguments.with_context(reader, 2, |context| Ok(program.explain(context, &secrets)))?;
        if explanation.masked_result().is_err() {
            reader.forget_faults();
        }
        Ok(explanation)
    })?;
    let json = with(
        &explanation.to_json(),
        "text",
        explanation.to_string().as_str().into(),
    );
    Ok(match explanation.masked_result() {
        Ok(_) => json,
        Err(error) => with(&json, "error", crate::diagnostics::facts(error)),
    })
}

/// The default secrets, and those at the paths in an argument.
pub fn secrets(arguments: &Arguments, position: usize) -> Result<Secrets, Error> {
    let paths = arguments.texts(position, "`secrets`")?;
    paths.iter().try_fold(Secrets::default(), |secrets, path| {
        Ok(secrets.with(path.parse()?))
    })
}
