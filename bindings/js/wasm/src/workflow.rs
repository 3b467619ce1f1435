//! Workflow files: their findings, and the stepper.

use std::borrow::Cow;
use std::cell::{RefCell, RefMut};
use std::collections::BTreeSet;
use std::convert::identity;

use flowexpr::{Context, Data, Dialect, Error, ErrorKind, Phase, Value};
use flowexpr_workflow::{Finding, Profile, Run, Start, Workflow, decode};

use crate::commands::{Arguments, wrong};
use crate::diagnostics::with;
use crate::editor::{self, Units};
use crate::filters::filters;
use crate::held::Held;
use crate::program::secrets;
use crate::read::Reader;

/// What can be asked of a run.
const FACTS: [&str; 5] = ["status", "output", "error", "report", "context"];

pub struct Stepper {
    run: Run,
    /// The tasks that the host has taken and not finished.
    open: BTreeSet<String>,
}

pub fn perform(name: &str, arguments: &Arguments) -> Result<Data, Error> {
    match name {
        "check" => with_file(arguments, |text, dialect, profile| {
            let findings = text.map_or_else(identity, |text| flowexpr_workflow::check(&text, dialect, &profile));
            Ok(listing(&findings))
        }),
        "plan" => with_file(arguments, |text, dialect, mut profile| {
            // A later filter replaces the profile's declaration of the same name.
            profile.filters.extend(filters(&arguments.copy(3)?)?);
            let workflow = text.and_then(|text| Workflow::compile(&text, dialect, &profile));
            Ok(workflow.map_or_else(|findings| listing(&findings), |workflow| Held::Workflow(workflow).keep()))
        }),
        "complete" | "hover" | "completeFile" | "hoverFile" | "preview" | "dryRun" => editor::perform(name, arguments),
        "dialect" => Ok(workflow(&arguments.held(0)).dialect().name().into()),
        "start" => start(arguments),
        "takeReady" => Ok(stepper(&arguments.held(0))?.map_or(Data::list([]), |mut stepper| stepper.take_ready())),
        "finish" => finish(arguments, Ok(arguments.copy(2)?)),
        "fail" => finish(arguments, Err(arguments.text(2, "the reason")?)),
        "context" => Ok(Held::from(Context::try_from(fact(&arguments.held(0), name)?)?).keep()),
        _ => fact(&arguments.held(0), name),
    }
}

/// Lends the text of a file, its dialect and its host's profile, which are the first three arguments.
pub fn with_file<T>(
    arguments: &Arguments,
    work: impl FnOnce(Result<Cow<'_, str>, Vec<Finding>>, Option<Dialect>, Profile) -> Result<T, Error>,
) -> Result<T, Error> {
    Reader::with(false, |reader| {
        let given = |position| !matches!(arguments.view(reader, position), Value::Null);
        let dialect = given(1).then(|| arguments.text(1, "the dialect")?.parse()).transpose()?;
        let profile = given(2).then(|| profile(&arguments.text(2, "`host`")?)).transpose()?;
        let file = arguments.view(reader, 0);
        let text = match (file, reader.bytes(file)) {
            (Value::Str(text), _) => Ok(text.into()),
            (_, Some(bytes)) => decode(bytes).map_err(|error| vec![Finding::undecodable(bytes, &error)]),
            _ => return Err(wrong("a file", "a string or a Uint8Array")),
        };
        work(text, dialect, profile.unwrap_or_default())
    })
}

fn profile(text: &str) -> Result<Profile, Error> {
    Profile::parse(text).map_err(|error| {
        let report = error.diagnostic(text).render(Some("the host profile"), false);
        Error::new(error.kind, report).in_phase(Phase::Check)
    })
}

/// Findings, each with its span in UTF-16 units.
fn listing(findings: &[Finding]) -> Data {
    let units = Units::of(findings.first().map_or("", |finding| &finding.diagnostic.source));
    Data::list(findings.iter().map(|finding| with(&finding.to_json(), "span", units.span(&finding.diagnostic.span))))
}

fn workflow(held: &Held) -> &Workflow {
    let Held::Workflow(workflow) = held else { unreachable!("the glue names a workflow") };
    workflow
}

/// Starts a workflow with inputs, other roots, secrets, and whether to explain.
fn start(arguments: &Arguments) -> Result<Data, Error> {
    let Data::Map(roots) = arguments.copy(2)? else { return Err(wrong("`roots`", "an object")) };
    let run = workflow(&arguments.held(0)).start(Start {
        inputs: arguments.copy(1)?,
        roots: roots.iter().map(|(name, value)| (name.to_owned(), value.clone())).collect(),
        secrets: secrets(arguments, 3)?,
        explains: arguments.copy(4)? == Data::Bool(true),
        limits: None,
    });
    Ok(Held::Run(RefCell::new(Stepper { run, open: BTreeSet::new() })).keep())
}

/// A run, unless only its remains are left.
fn stepper(held: &Held) -> Result<Option<RefMut<'_, Stepper>>, Error> {
    let Held::Run(stepper) = held else { return Ok(None) };
    let busy = |_| Error::new(ErrorKind::Argument, "a filter cannot use the run that called it");
    stepper.try_borrow_mut().map(Some).map_err(busy)
}

fn finish(arguments: &Arguments, result: Result<Data, String>) -> Result<Data, Error> {
    let (held, task) = (arguments.held(0), arguments.text(1, "a task's id")?);
    let ended = || Error::new(ErrorKind::Argument, "the run has ended, and is not waiting for any task");
    let mut stepper = stepper(&held)?.ok_or_else(ended)?;
    stepper.open.remove(&task);
    stepper.run.finish(&task, result).map(|()| Data::Null)
}

fn fact(held: &Held, name: &str) -> Result<Data, Error> {
    Ok(match stepper(held)? {
        Some(stepper) => stepper.fact(name),
        None => held.context().borrow().as_data().get(name).cloned().unwrap_or_default(),
    })
}

impl Stepper {
    fn take_ready(&mut self) -> Data {
        Data::list(self.run.take_ready().into_iter().map(|task| {
            let (id, step) = (task.id.as_str().into(), task.step.as_str().into());
            self.open.insert(task.id);
            Data::map([("id", id), ("step", step), ("params", task.params)])
        }))
    }

    fn fact(&self, name: &str) -> Data {
        match (name, self.run.outcome()) {
            ("status", _) => self.run.status().name().into(),
            ("output", Some(Ok(output))) => output.clone(),
            ("error", Some(Err(fault))) => fault.to_json(),
            ("report", _) => self.run.report().to_json(),
            ("context", _) => self.run.context().as_data().clone(),
            _ => Data::Null,
        }
    }

    /// All that can still be asked, once nothing more can happen.
    pub fn remains(&self) -> Option<Data> {
        (self.run.outcome().is_some() && self.open.is_empty()).then(|| Data::map(FACTS.map(|it| (it, self.fact(it)))))
    }
}
