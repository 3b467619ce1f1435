//! The run of a pipeline: its top-level steps go in order, and the `on_error` of each says what its failure means.

mod compile;
mod objects;
mod steps;
mod variables;

use std::sync::Arc;

use flowexpr::{Data, Dialect, Secrets};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use self::compile::CompiledPipeline;
use self::objects::Models;
use self::steps::StepContext;
use self::variables::{OtherForms, expanded, holds_variable};
use super::model::{OnError, Pipeline};
use crate::document::{Node, Site, key_path};
use crate::profile::Profile;
use crate::runtime::{
    ContextLayout, Fault, Plan, Planner, Recorder, Resolved, RunFailure, Start, Status,
};

struct PipelinePlan {
    /// The file's tree, with its variables as they are written.
    written: Node,
    pipeline: CompiledPipeline,
}

/// Compiles a pipeline that has passed its check, and records its outline.
pub(super) fn plan(planner: &mut Planner<'_>, pipeline: &Pipeline<'_>) -> Arc<dyn Plan> {
    let written = pipeline.top.node;
    let compiled = CompiledPipeline::plan(
        planner,
        pipeline,
        OtherForms {
            masked: written,
            written,
        },
    );
    Arc::new(PipelinePlan {
        pipeline: compiled,
        written: written.clone(),
    })
}

impl PipelinePlan {
    /// Compiles the file again with the values of `env` in it, if it uses any. pyconveyor replaces `${NAME}` before it
    /// reads anything else, so a variable may be part of a name, a type or an expression.
    fn with_variables(&self, env: &Data, recorder: &Recorder) -> Option<CompiledPipeline> {
        if !holds_variable(&self.written, &|name| env.get(name).is_some()) {
            return None;
        }
        let mask = Secrets::MASK.into();
        let real = expanded(&self.written, &|name| env.get(name));
        let masked = expanded(&self.written, &|name| {
            env.get(name).map(|value| {
                if recorder.is_secret(&["env", name]) {
                    &mask
                } else {
                    value
                }
            })
        });
        let profile = Profile {
            limits: recorder.budget(|budget| budget.limits),
            ..Profile::default()
        };
        let mut planner = Planner::new(Dialect::Pyconveyor, &profile);
        let forms = OtherForms {
            masked: &masked,
            written: &self.written,
        };
        Some(CompiledPipeline::plan(
            &mut planner,
            &Pipeline::read(&Site::top(&real)),
            forms,
        ))
    }
}

impl Plan for PipelinePlan {
    fn layout(&self) -> ContextLayout {
        ContextLayout {
            inputs: &["ctx"],
            derived_roots: &["steps", "models"],
            output_paths: |id, _| vec![key_path(&["steps", id])],
        }
    }

    fn run(
        self: Arc<Self>,
        start: Start,
        mut recorder: Recorder,
    ) -> BoxFuture<'static, Result<Data, Fault>> {
        async move {
            let env = start.roots.iter().find(|(root, _)| root == "env");
            let recompiled = env.and_then(|(_, env)| self.with_variables(env, &recorder));
            let pipeline = recompiled.as_ref().unwrap_or(&self.pipeline);
            for (name, value) in start.roots {
                recorder.store(&[&name], value)?;
            }
            recorder.store(
                &["ctx"],
                if let Data::Null = start.inputs {
                    Data::Map(Arc::default())
                } else {
                    start.inputs
                },
            )?;
            recorder.store(&["models"], pipeline.models.clone())?;
            recorder.store(
                &["steps"],
                Data::map(pipeline.names.iter().map(|name| (name, Data::Null))),
            )?;
            pipeline.run(&mut recorder).await
        }
        .boxed()
    }
}

impl CompiledPipeline {
    async fn run(&self, recorder: &mut Recorder) -> Result<Data, Fault> {
        let mut steps = self.steps.iter();
        let models = Models::default();
        while let Some(step) = steps.next() {
            let Err(RunFailure { fault, is_fatal }) = StepContext::new(&models)
                .run_and_store(step, recorder)
                .await
            else {
                continue;
            };
            let is_fatal = is_fatal || recorder.has_halted();
            match step.on_error {
                OnError::Continue if !is_fatal => {}
                OnError::SkipRemaining if !is_fatal => {
                    let reason = format!(
                        "`{}` failed with `on_error: skip_remaining`",
                        step.name.shown
                    );
                    for later in steps.by_ref() {
                        later.pass(recorder, Status::Skipped, Some(reason.clone()));
                    }
                }
                _ => {
                    for later in steps {
                        later.pass(recorder, Status::Pending, None);
                    }
                    return Err(fault);
                }
            }
        }
        // A directory that cannot be resolved does not fail a run whose work is done.
        let context = recorder.context().clone();
        let dir = self.dir.as_ref().map(|dir| {
            for warning in dir.warnings(&models, &context) {
                recorder.warn(warning);
            }
            dir.resolve(recorder, &context)
                .inspect_err(|fault| recorder.warn(fault.clone().into_warning("output-dir")))
        });
        Ok(recorder.conclude(
            match dir.unwrap_or(Ok(Resolved::plain("./outputs".into()))) {
                Ok(dir) => Resolved {
                    value: Data::map([("dir", dir.value)]),
                    shown: Data::map([("dir", dir.shown)]),
                    ..dir
                },
                Err(fault) => Resolved::plain(Data::map([
                    ("dir", Data::Null),
                    ("warning", fault.message.as_str().into()),
                ])),
            },
        ))
    }
}
