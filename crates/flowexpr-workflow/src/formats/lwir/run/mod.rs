//! The run of an LWIR document. A list runs one step at a time, as its `needs` and decisions allow, and each branch of
//! a parallel step is a run of the list that is its body.

mod compile;
mod list;
mod outputs;
mod parallel;
mod schedule;

use std::sync::Arc;

use flowexpr::{Data, Error};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use self::compile::{Action, CompiledList};
use self::list::{ListRun, StepPath};
use self::outputs::STEP_SCHEMA_ERROR;
use super::model::{StepList, input_schema};
use super::settings::output_mismatch;
use crate::document::{Document, Node, Site, extended, key_path};
use crate::runtime::plan::data_at;
use crate::runtime::{ContextLayout, Declared, Fault, Plan, Planner, Recorder, Start};

struct LwirPlan {
    /// The value of the root `workflow`: the document, with some of its metadata repeated at the top.
    workflow: Result<Data, Error>,
    steps: CompiledList,
    /// Why no output of the last step could pass the workflow's schema, if that is known before a run.
    output_mismatch: Option<String>,
}

pub(crate) fn plan(
    planner: &mut Planner<'_>,
    top: &Site<'_>,
    steps: &StepList<'_>,
) -> Arc<dyn Plan> {
    let workflow = stored_at(top).map(|document| {
        let lifted = [
            ("id", "name"),
            ("name", "name"),
            ("version", "version"),
            ("description", "description"),
        ];
        let lifted = lifted
            .into_iter()
            .filter_map(|(to, from)| Some((to, document.get("metadata")?.get(from)?.clone())));
        extended(&document, lifted)
    });
    planner.outline.inputs = declared(input_schema(top));
    let output_mismatch = output_mismatch(top, steps).map(|(_, message)| message);
    Arc::new(LwirPlan {
        workflow,
        steps: CompiledList::plan(planner, steps, None),
        output_mismatch,
    })
}

/// Returns what a JSON Schema declares, if there is one.
fn declared(schema: Option<&Node>) -> Declared {
    schema.cloned().map_or(Declared::Nothing, Declared::Schema)
}

impl Plan for LwirPlan {
    fn layout(&self) -> ContextLayout {
        ContextLayout {
            inputs: &["input"],
            derived_roots: &["steps", "item", "step", "workflow"],
            output_paths: |id, _| {
                ["output", "lastOutput"]
                    .map(|key| key_path(&["steps", id, key]))
                    .into()
            },
        }
    }

    /// The hash is that of the document's canonical JSON.
    fn hash(&self, document: &Document) -> Option<String> {
        flowexpr::lwir::hash(&document.to_data().ok()?).ok()
    }

    fn version_id(&self, hash: &str) -> Option<String> {
        Some(format!(
            "wfver_{}",
            hash.strip_prefix("sha256:")?.get(..16)?
        ))
    }

    fn run(
        self: Arc<Self>,
        start: Start,
        recorder: Recorder,
    ) -> BoxFuture<'static, Result<Data, Fault>> {
        async move {
            let workflow = self.workflow.clone()?;
            let schema = |port| {
                workflow
                    .get(port)
                    .and_then(|port| port.get("schema"))
                    .unwrap_or(&Data::Null)
            };
            recorder.store(&["input"], start.inputs.clone())?;
            recorder.store(&["workflow"], workflow.clone())?;
            recorder.store(&["steps"], Data::Map(Arc::default()))?;
            outputs::test(
                schema("input"),
                &start.inputs,
                "the input",
                "input_schema_error",
                &recorder,
            )?;
            if let Some(message) = &self.output_mismatch {
                return Err(Fault::new(STEP_SCHEMA_ERROR, message));
            }
            let mut run = ListRun::new(&self.steps, recorder, StepPath::default(), None);
            run.finish().await.map_err(|failure| failure.fault)?;
            let source = self.steps.terminals.first().copied();
            let output = run.output(source)?;
            let is_fan_in = source
                .or(run.latest)
                .is_some_and(|at| matches!(self.steps.steps[at].action, Action::FanOut(_)));
            let stored = if is_fan_in {
                &outputs::as_stored(&output.value)
            } else {
                &output.value
            };
            outputs::test(
                schema("output"),
                stored,
                "the workflow's output",
                STEP_SCHEMA_ERROR,
                &run.recorder,
            )?;
            Ok(run.recorder.conclude(output))
        }
        .boxed()
    }
}

/// Returns the value at `site` with its keys sorted, since LWIR stores a document as canonical JSON.
fn stored_at(site: &Site<'_>) -> Result<Data, Error> {
    Ok(data_at(site)?.with_sorted_keys())
}
