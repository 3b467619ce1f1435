//! These commands start, advance and inspect runs. Each one that makes or changes a run records how to do so again.
//!
//! A journal could not serve as that record, which also has the inputs and what the host's filters answered.

use std::cell::{RefCell, RefMut};

use flowexpr::{Data, Error, ErrorKind, Secrets, Value};
use flowexpr_workflow::{Run, Start, Task, Workflow};

use crate::commands::{Arguments, wrong};
use crate::held::Held;
use crate::program::secrets;
use crate::read::Reader;
use crate::replies::{PushCheck, record};
use crate::tape;

pub fn perform(name: &str, arguments: &Arguments) -> Result<Data, Error> {
    let held = arguments.held(0);
    match name {
        "start" => start(held.workflow(), arguments),
        "startAgain" => {
            let record = arguments.record(1)?;
            let [start, journal, answers] = parts(&record);
            tape::replay(answers, || {
                begin(held.workflow(), start, journal.as_str().map(str::as_bytes))
            })
        }
        "takeReady" => {
            let mut run = held.run()?;
            let ((tasks, has_changed), answers) = tape::record(|| take_ready(&mut run));
            if has_changed {
                record(&Data::list([Data::Null, answers]));
            }
            Ok(Data::list(tasks.into_iter().map(describe)))
        }
        "cancel" | "takeJournal" => {
            let reply = change(&mut *held.run()?, name)?;
            if reply != false.into() && reply != "".into() {
                record(&Data::list([name.into(), Data::Null]));
            }
            Ok(reply)
        }
        "finish" | "fail" => {
            let task = arguments.text(1, "a task's id")?.as_str().into();
            let has_output = name == "finish";
            let value = if has_output {
                arguments.copy(2)?
            } else {
                arguments.text(2, "the reason")?.as_str().into()
            };
            let (result, mut run) = (Data::list([task, has_output.into(), value]), held.run()?);
            let (finished, answers) = tape::record(|| finish(&mut run, &result));
            finished
                .map(|()| record(&Data::list([result, answers])))
                .map(|()| Data::Null)
        }
        "advanceAgain" => {
            let (record, mut run) = (arguments.record(1)?, held.run()?);
            let [result, answers] = parts(&record);
            match result {
                Data::Null => drop(tape::replay(answers, || take_ready(&mut run))),
                Data::Str(name) => drop(change(&mut run, name)?),
                _ => tape::replay(answers, || finish(&mut run, result))?,
            }
            Ok(Data::Null)
        }
        _ => fact(&*held.run()?, name),
    }
}

impl Held {
    fn run(&self) -> Result<RefMut<'_, Run>, Error> {
        let Self::Run(run) = self else {
            unreachable!("the glue names a run")
        };
        run.try_borrow_mut().map_err(|_| {
            Error::new(
                ErrorKind::Argument,
                "a filter cannot use the run that called it",
            )
        })
    }
}

/// The elements of a list that this module or its glue made.
pub fn parts<const N: usize>(list: &Data) -> &[Data; N] {
    let Data::List(list) = list else {
        unreachable!("it was made as a list")
    };
    list[..].try_into().expect("it was made with that many")
}

/// Starts a workflow with inputs, other roots, secrets, whether to explain, limits, changed files or null, and a journal
/// or null.
fn start(workflow: &Workflow, arguments: &Arguments) -> Result<Data, Error> {
    secrets(arguments, 3)?;
    if arguments.copy(6)? != Data::Null {
        arguments.texts(6, "`changed`")?;
    }
    let start = Data::list(
        (1..=6)
            .map(|position| arguments.copy(position))
            .collect::<Result<Vec<_>, _>>()?,
    );
    let journal = Reader::with(false, |reader| match arguments.view(reader, 7) {
        Value::Null => Ok(None),
        Value::Str(text) => Ok(Some(text.as_bytes().to_vec())),
        other => Ok(Some(
            reader
                .bytes(other)
                .ok_or_else(|| wrong("a journal", "a string or a Uint8Array"))?
                .to_vec(),
        )),
    })?;
    let (id, answers) = tape::record(|| begin(workflow, &start, journal.as_deref()));
    // In a journal that was accepted, only a line that is cut short can have bytes that are no UTF-8.
    let journal = journal.map_or(Data::Null, |bytes| {
        (*String::from_utf8_lossy(&bytes)).into()
    });
    id.inspect(|_| record(&Data::list([start, journal, answers])))
}

fn begin(workflow: &Workflow, start: &Data, journal: Option<&[u8]>) -> Result<Data, Error> {
    let [
        inputs,
        Data::Map(roots),
        Data::List(secrets),
        explains,
        limits,
        changed,
    ] = parts(start)
    else {
        return Err(wrong("`roots`", "an object"));
    };
    let mut paths = secrets.iter().filter_map(Data::as_str);
    let mut start = Start::new(inputs.clone());
    start.roots = roots
        .iter()
        .map(|(name, value)| (name.to_owned(), value.clone()))
        .collect();
    start.secrets = paths.try_fold(Secrets::default(), |secrets, path| {
        path.parse().map(|path| secrets.with(path))
    })?;
    if let Data::List(changed) = changed {
        start.changed = Some(changed.iter().map(Data::to_unquoted).collect());
    }
    start.explains = *explains == Data::Bool(true);
    start.limits = Some(workflow.limits().with_options(limits)?);
    let run = match journal {
        Some(journal) => workflow.resume(start, journal)?,
        None => workflow.start(start),
    };
    Ok(Held::Run(RefCell::new(run)).keep())
}

fn describe(task: Task) -> Data {
    let fields = [
        ("id", Some(task.id.as_str().into())),
        ("step", Some(task.step.as_str().into())),
        ("params", Some(task.params)),
        ("delay", task.delay.map(Data::Duration)),
        (
            "delayMs",
            task.delay.map(|delay| Data::Float(delay.0 as f64)),
        ),
        ("outputSchema", task.output_schema),
    ];
    Data::map(
        fields
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?))),
    )
}

/// Carries out a command that changes the run without evaluating anything.
fn change(run: &mut Run, name: &str) -> Result<Data, Error> {
    if name == "cancel" {
        return Ok(run.cancel().into());
    }
    let text = run
        .take_journal()
        .map_err(|error| error.with_help("start it with `journal: true`"))?;
    Ok(text.as_str().into())
}

fn finish(run: &mut Run, result: &Data) -> Result<(), Error> {
    let [task, has_output, value] = parts(result);
    let reason = || value.as_str().unwrap_or_default().to_owned();
    let result = if *has_output == Data::Bool(true) {
        Ok(value.clone())
    } else {
        Err(reason())
    };
    run.finish(task.as_str().unwrap_or_default(), result)
}

/// The ready tasks, and whether the run has changed.
///
/// A task whose parameters JavaScript cannot hold fails here. The host could never take it, so the run would not end.
fn take_ready(run: &mut Run) -> (Vec<Task>, bool) {
    let mut has_changed = false;
    loop {
        let (ready, mut check) = (run.ready(), PushCheck::default());
        has_changed |= !ready.is_empty();
        let mut refusal = |task: &Task| {
            [&task.params]
                .into_iter()
                .chain(&task.output_schema)
                .find_map(|it| check.value(it).err())
        };
        let refused: Vec<_> = ready
            .iter()
            .filter_map(|task| Some((task, refusal(task)?)))
            .collect();
        if refused.is_empty() {
            return (run.take_ready(), has_changed);
        }
        for (task, error) in refused {
            // An earlier failure may have ended the wait for this task.
            let _ = run.finish(
                &task.id,
                Err(format!(
                    "JavaScript cannot be given its parameters: {error}"
                )),
            );
        }
    }
}

fn fact(run: &Run, name: &str) -> Result<Data, Error> {
    Ok(match (name, run.outcome()) {
        ("status", _) => run.status().name().into(),
        ("output", Some(Ok(output))) => output.clone(),
        ("error", Some(Err(fault))) => fault.to_json(),
        ("cutShortLine", _) => run
            .cut_short_line()
            .map_or(Data::Null, |line| Data::Int(line as i64)),
        ("context", _) => Held::from(run.context()).keep(),
        ("report", _) => {
            let report = run.report();
            return report
                .overflow
                .clone()
                .map_or_else(|| Ok(report.to_json()), Err);
        }
        _ => Data::Null,
    })
}
