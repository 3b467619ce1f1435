//! Gets the result of a step or a call, from the scenario or else from the host.

use flowexpr::Data;
use flowexpr::internals::github::fold;
use flowexpr::internals::suggest::quote;
use indexmap::IndexSet;

use super::cancellation::REASON;
use super::scope::{Members, Traced, texts_of};
use super::{Ending, Place, Runner};
use crate::runtime::script::{Answer, Given};
use crate::runtime::{Fault, Recorder, Resolved, Status, StepRecorder, TaskDetails};

/// The work of a step or a call that is not walked.
pub(super) struct Request<'r> {
    pub place: &'r Place,
    pub params: Resolved,
    /// What the scenario says of it.
    pub answer: Answer,
    /// If its outputs are referred to, the names of those that are read.
    pub read_outputs: Option<&'r [String]>,
    /// Whether a scenario must give it a result, once its outputs are referred to.
    pub is_step: bool,
}

/// Asks the scenario for the result at `place`. Without a scenario, none is given.
pub(super) fn answer(place: &Place, recorder: &Recorder) -> Answer {
    let answer = recorder.script(|script, budget| script.take(&place.name, &place.legs, budget));
    answer.unwrap_or(Answer::Absent)
}

impl Runner<'_> {
    /// Takes the result of some work. It gives the ending, and the variables that the work has set.
    pub(super) async fn take_result(
        &mut self,
        request: Request<'_>,
        entry: &mut StepRecorder,
    ) -> (Ending, Members) {
        let assumes_outputs = entry.recorder.script(|script, _| script.assumes_outputs);
        let needs_result = request.is_step && request.read_outputs.is_some();
        let given = match (request.answer, assumes_outputs) {
            (Answer::Given(given), _) => given,
            (Answer::Absent, Some(assumes)) if assumes || !needs_result => Given::default(),
            // A dry run stops at a task, and says what its scenario lacks.
            _ => match entry.perform(request.params, TaskDetails::default()).await {
                Ok(output) => Given::of(Ok(output)),
                Err(fault) => Given::of(Err(fault.message)),
            },
        };
        if given.cancels {
            self.cancellation.cancel(&entry.recorder);
        }
        let mut ending = match given.error {
            _ if given.cancels && self.cancellation.stops_innermost() => {
                entry.update(|step| step.reason = Some(REASON.into()));
                Ending::new(Status::Cancelled)
            }
            Some(cause) => Ending::failed(Fault::new("failed", cause)),
            None => Ending::new(Status::Completed),
        };
        ending.outputs = texts_of(&given.output.unwrap_or_default());
        if let Some(read) = request.read_outputs {
            let assumes = assumes_outputs == Some(true);
            trace_outputs(&mut ending.outputs, read, request.place, assumes, entry);
        }
        (ending, texts_of(&given.env))
    }
}

/// Gives each output that is `read` but empty its origin. If the run `assumes` outputs, one that is not given becomes `""`.
fn trace_outputs(
    outputs: &mut Members,
    read: &[String],
    place: &Place,
    assumes: bool,
    entry: &StepRecorder,
) {
    let mut known: IndexSet<_> = outputs.keys().map(|name| fold(name).to_string()).collect();
    let (stand_in, mut absent) = (if assumes { "".into() } else { Data::Null }, Vec::new());
    for name in read {
        if known.insert(fold(name).to_string()) {
            outputs.insert(name.clone(), Traced::plain(stand_in.clone()));
            absent.push(name.clone());
        }
    }
    for (name, output) in outputs.iter_mut().filter(|(_, output)| output.is_empty()) {
        let whole = quote(&format!("{}.{name}", place.name));
        output.origin = Some(format!("the output {whole}").into());
    }
    if assumes {
        entry
            .recorder
            .premises(|premises| premises.assume(&place.name, absent));
    }
}
