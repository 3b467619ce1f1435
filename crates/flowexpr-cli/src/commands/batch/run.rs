//! Mode `run`: steps a workflow as far as the results in a request take it.

use std::collections::{BTreeSet, HashMap, VecDeque};

use flowexpr::internals::suggest;
use flowexpr::{Data, Dialect, Error};
use flowexpr_workflow::{Run, Start, Status, Task, Workflow};

use super::{Request, listing, malformed};

/// The fields of the response: the state of the run, or the `findings` that keep the file from running.
pub fn answer(request: &Request<'_>, dialect: Option<Dialect>) -> Result<Data, Error> {
    let (profile, results) = (request.profile()?, request.entries("results")?);
    let results = results
        .iter()
        .map(|(id, result)| Ok((id.as_str(), outcome(id, result)?)));
    let results = results.collect::<Result<_, Error>>()?;
    let workflow = match Workflow::compile(&request.file_text()?, dialect, &profile) {
        Ok(workflow) => workflow,
        Err(findings) => return Ok(listing(&request.file_text()?, &findings)),
    };
    let mut start = Start::new(request.data("inputs")?.unwrap_or_default());
    start.roots = request.entries("roots")?;
    let (response, max) = (
        drive(workflow.start(start), &results),
        profile.limits.result_bytes,
    );
    match response.json_size_within(max) {
        Some(_) => Ok(response),
        None => Err(Error::limit(
            "the response is too large",
            "result_bytes",
            max,
        )),
    }
}

type Outcome = Result<Data, String>;

fn outcome(id: &str, result: &Data) -> Result<Outcome, Error> {
    let only_entry = if let Data::Map(map) = result {
        map.iter().next().filter(|_| map.len() == 1)
    } else {
        None
    };
    match only_entry {
        Some(("output", output)) => Ok(Ok(output.clone())),
        Some(("error", Data::Str(reason))) => Ok(Err(reason.to_string())),
        _ => Err(malformed(format!(
            "the result of {} must have just an `output`, or an `error` that is a string",
            suggest::quote(id)
        ))),
    }
}

fn drive(mut run: Run, results: &HashMap<&str, Outcome>) -> Data {
    let (mut tasks, mut open, mut waiting) = (Vec::new(), BTreeSet::new(), VecDeque::new());
    loop {
        for Task {
            id, params, delay, ..
        } in run.take_ready()
        {
            let delay = delay.map(|delay| ("delay", Data::Duration(delay)));
            tasks.push((
                id.clone(),
                Data::map([("params", params)].into_iter().chain(delay)),
            ));
            match results.get(id.as_str()) {
                Some(result) => waiting.push_back((id, result)),
                None => _ = open.insert(id),
            }
        }
        let Some((id, result)) = waiting
            .pop_front()
            .filter(|_| run.status() == Status::Running)
        else {
            break;
        };
        run.finish(&id, result.clone())
            .expect("a running run waits for each task that it has handed out");
    }
    let open = open
        .iter()
        .filter(|_| run.status() == Status::Running)
        .map(|id| Data::from(id.as_str()));
    let fault = run.outcome().and_then(|outcome| outcome.as_ref().err());
    let fields = [
        ("status", run.status().name().into()),
        (
            "output",
            run.outcome()
                .and_then(|outcome| outcome.clone().ok())
                .unwrap_or_default(),
        ),
        (
            "failed",
            fault
                .and_then(|fault| fault.step_name.as_deref())
                .map_or(Data::Null, Data::from),
        ),
        ("tasks", Data::map(tasks)),
        ("open", Data::list(open)),
    ];
    Data::map(
        fields
            .into_iter()
            .chain(fault.map(|fault| ("message", fault.message.as_str().into()))),
    )
}
