//! From a file to a workflow, and what is known of it without running.

use std::collections::HashMap;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

use flowexpr::Data;
use flowexpr_workflow::internals::decode_workflow;
use flowexpr_workflow::{Profile, StepOutline};

use crate::arguments::{bytes, optional_dialect, required};
use crate::failure::{Failure, answer};
use crate::features::WORKFLOWS;
use crate::host::Host;
use crate::text::Text;

/// A checked and compiled workflow file. It never changes, and can start any number of runs.
pub struct Workflow {
    pub compiled: flowexpr_workflow::Workflow,
    pub ops: Arc<OpsByStep>,
}

pub type OpsByStep = HashMap<String, String>;

/// Compiles the content of a workflow file. `dialect` is NULL to detect it, and `host` may be NULL.
///
/// A file with errors of phase `check` gives an error of kind "invalid_workflow", whose JSON has them as `findings`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_workflow_compile(
    file: *const c_char,
    length: usize,
    dialect: *const c_char,
    host: Option<&Host>,
    result: Option<&mut MaybeUninit<Option<Box<Workflow>>>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        WORKFLOWS.require()?;
        let (file, dialect) = unsafe { (bytes("file", file, length)?, optional_dialect(dialect)?) };
        let no_profile = Profile::default();
        let profile = host.map_or(&no_profile, |host| &host.profile);
        let compiled = decode_workflow(file)
            .and_then(|text| flowexpr_workflow::Workflow::compile(&text, dialect, profile))
            .map_err(|findings| Failure::of_findings(&findings, file))?;
        let ops = compiled
            .outline()
            .steps
            .iter()
            .filter_map(|step| Some((step.id.clone(), step.op.clone()?)));
        Ok(Some(Box::new(Workflow {
            ops: Arc::new(ops.collect()),
            compiled,
        })))
    })
}

/// Gives what identifies this version of the file: "sha256:" and a digest, in which layout and comments do not count.
/// It gives "" for an `lwir` file that has no hash.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_workflow_hash(
    workflow: Option<&Workflow>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        WORKFLOWS.require()?;
        Ok(required("workflow", workflow)?
            .compiled
            .hash()
            .unwrap_or_default()
            .into())
    })
}

/// Gives a JSON object of the workflow's `dialect` and its `steps`, each with an `id` and an `op` or null.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_workflow_describe(
    workflow: Option<&Workflow>,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        let workflow = &required("workflow", workflow)?.compiled;
        let op = |step: &StepOutline| step.op.as_deref().map_or(Data::Null, Data::from);
        let step =
            |step: &StepOutline| Data::map([("id", step.id.as_str().into()), ("op", op(step))]);
        let facts = Data::map([
            ("dialect", workflow.dialect().name().into()),
            (
                "steps",
                Data::list(workflow.outline().steps.iter().map(step)),
            ),
        ]);
        Ok(facts.into())
    })
}

/// Frees a workflow, which may be NULL. Its runs go on.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_workflow_free(workflow: Option<Box<Workflow>>) {
    drop(workflow);
}
