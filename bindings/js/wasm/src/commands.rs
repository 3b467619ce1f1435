//! A command does anything but run a program. JavaScript calls it by name, with an array of arguments.

use std::rc::Rc;

use flowexpr::internals::{HAS_DECLARED_TYPES, IS_TINY, set_float_parser};
use flowexpr::{Data, Error, ErrorKind, Input, Phase, Type, Value};

use crate::diagnostics::{fail, render};
use crate::entry::{self, HAS_EVERY_DIALECT, left_out};
use crate::glue::{self, Handle};
use crate::held::Held;
use crate::read::Reader;
use crate::{Status, contexts, pack, program, replies};

/// Takes the handle of an array of `count` arguments, with the command's name after them.
#[unsafe(no_mangle)]
extern "C" fn command(array: Handle, count: usize) -> Status {
    // Nothing can run before a command has compiled it.
    if IS_TINY {
        set_float_parser(entry::parse_float);
    }
    let arguments = Arguments { array, count };
    let reply = |name: String| {
        // A report only shows values, and one that cannot be shown exactly must not hide all the others.
        replies::push(
            &perform(&name, &arguments)?,
            matches!(&*name, "report" | "dryRun"),
        )
    };
    match arguments.text(count, "a command").and_then(reply) {
        Ok(()) => Status::Value,
        Err(error) => fail(&error),
    }
}

fn perform(name: &str, arguments: &Arguments) -> Result<Data, Error> {
    match name {
        "compile" => program::compile(arguments),
        // `flowexpr/algal` generates no code, as `scripts/bundle.js` explains.
        #[cfg(any(feature = "flow", feature = "lwir"))]
        "portablePlan" => Ok(program::portable_plan(&arguments.held(0))),
        "reads" => Ok(program::reads(&arguments.held(0))),
        "resultType" | "convert" if !HAS_DECLARED_TYPES => Err(left_out("types")),
        "explain" if !HAS_EVERY_DIALECT => Err(left_out("explanations")),
        "resultType" => Ok(program::result_type(&arguments.held(0))),
        "warnings" => Ok(program::warnings(&arguments.held(0))),
        "explain" => program::explain(arguments),
        "prepare" => contexts::prepare(arguments),
        "prepareAgain" => contexts::prepare_again(arguments),
        "set" => contexts::set(arguments),
        "setAgain" => contexts::set_again(arguments),
        "save" => Ok(contexts::save(&arguments.held(0))),
        "roots" => Ok(arguments.held(0).context().borrow().as_data().clone()),
        "clone" => Ok(Held::Context(arguments.held(0).context().clone()).keep()),
        "copy" => arguments
            .copy(0)
            .map_err(|error| error.in_phase(Phase::Check)),
        "convert" => {
            let declared = Type::new(&arguments.copy(1)?)?;
            Reader::with(true, |reader| declared.convert(&arguments.view(reader, 0)))
        }
        "render" => Ok(render(&arguments.copy(0)?)),
        "budget" => budget(arguments),
        #[cfg(feature = "algal")]
        "evaluateRequest" | "checkRequest" | "admit" | "activate" | "digest" => {
            crate::algal::perform(name, arguments)
        }
        #[cfg(feature = "lwir")]
        "hash" => Reader::with(false, |reader| {
            flowexpr::lwir::hash(&arguments.view(reader, 0))
        })
        .map(|hash| hash.as_str().into()),
        #[cfg(feature = "full")]
        _ => crate::workflow::perform(name, arguments),
        #[cfg(all(feature = "flow", not(feature = "full")))]
        _ => crate::editor::perform(name, arguments),
        #[cfg(not(feature = "flow"))]
        _ => unreachable!("the glue names a command"),
    }
}

/// Reads what was given as the `fuel` of a run in some dialect.
fn budget(arguments: &Arguments) -> Result<Data, Error> {
    let dialect = entry::dialect(&arguments.copy(0)?)?;
    let fuel = dialect.budget(&arguments.copy(1).unwrap_or_default());
    fuel.map(|fuel| Data::Float(fuel as f64))
        .ok_or_else(|| wrong("`fuel`", "a whole number, 0 or more"))
}

/// The arguments of a command.
pub struct Arguments {
    array: Handle,
    count: usize,
}

impl Arguments {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn view<'a>(&self, reader: &'a Reader<'a>, position: usize) -> Value<'a> {
        reader.root(glue::element(self.array, position))
    }

    pub fn copy(&self, position: usize) -> Result<Data, Error> {
        Reader::copy(glue::element(self.array, position))
    }

    pub fn text(&self, position: usize, what: &str) -> Result<String, Error> {
        Reader::with(false, |reader| {
            let text = self.view(reader, position).as_str();
            text.map(str::to_owned)
                .ok_or_else(|| wrong(what, "a string"))
        })
    }

    pub fn texts(&self, position: usize, what: &str) -> Result<Vec<String>, Error> {
        let texts = match self.copy(position)? {
            Data::List(items) => items
                .iter()
                .map(|item| item.as_str().map(str::to_owned))
                .collect(),
            _ => None,
        };
        texts.ok_or_else(|| wrong(what, "an array of strings"))
    }

    /// What an earlier command left with [`replies::record`].
    pub fn record(&self, position: usize) -> Result<Data, Error> {
        Reader::with(false, |reader| {
            Ok(reader
                .bytes(self.view(reader, position))
                .and_then(pack::unpack)
                .expect("the glue passes a record"))
        })
    }

    pub fn held(&self, position: usize) -> Rc<Held> {
        let Ok(Data::Int(id)) = self.copy(position) else {
            unreachable!("the glue passes an id")
        };
        Held::get(id as usize)
    }

    /// Lends a context that takes two arguments: whether it is prepared, and its id or the context itself.
    pub fn with_context<'a, T>(
        &self,
        reader: &'a Reader<'a>,
        position: usize,
        work: impl FnOnce(Input<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Value::Bool(true) = self.view(reader, position) {
            let prepared = self.held(position + 1).context().borrow().clone();
            return work((&prepared).into());
        }
        work(reader.input(self.view(reader, position + 1)))
    }
}

pub fn wrong(what: &str, wanted: &str) -> Error {
    Error::new(ErrorKind::Argument, format!("{what} must be {wanted}"))
}
