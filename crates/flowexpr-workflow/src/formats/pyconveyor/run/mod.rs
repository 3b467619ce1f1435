//! A pyconveyor pipeline runs its top-level steps in order, and each says what its failure means.

mod compile;
mod steps;
mod variables;

use std::sync::Arc;

use flowexpr::{Data, Dialect, Secrets};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use self::compile::{CompiledPipeline, OnError};
use self::steps::{Failure, StepContext};
use self::variables::{Source, expanded};
use crate::document::site::Site;
use crate::document::tree::{Content, Node, key_path};
use crate::profile::Profile;
use crate::runtime::plan::{ContextLayout, Plan, Planner};
use crate::runtime::recorder::{Recorder, Resolved};
use crate::runtime::{Fault, Start, Status};

struct Pyconveyor {
    written: Data,
    pipeline: CompiledPipeline,
}

pub(crate) fn plan(planner: &mut Planner<'_>, top: &Site<'_>) -> Arc<dyn Plan> {
    let written = plain(top.node);
    Arc::new(Pyconveyor {
        pipeline: CompiledPipeline::read(planner, &Source::top(&written, &written, &written)),
        written,
    })
}

/// The tree as data. Keys that the format ignores may hold anything, which becomes null.
fn plain(node: &Node) -> Data {
    match node.content() {
        Content::List(items) => Data::list(items.iter().map(plain)),
        Content::Map(entries) => Data::map(entries.iter().map(|(key, entry)| (key, plain(entry.value())))),
        _ => node.as_scalar().cloned().unwrap_or_default(),
    }
}

impl Plan for Pyconveyor {
    fn layout(&self) -> ContextLayout {
        ContextLayout {
            inputs: &["ctx"],
            derived_roots: &["steps", "models"],
            output_paths: |id, _| vec![key_path(&["steps", id])],
        }
    }

    fn run(self: Arc<Self>, start: Start, mut recorder: Recorder) -> BoxFuture<'static, Result<Data, Fault>> {
        async move {
            // The format replaces `${NAME}` before it reads expressions, so a file that has one is compiled anew.
            let env =
                start.roots.iter().find(|(root, _)| root == "env").map(|(_, env)| env.clone()).unwrap_or_default();
            let real = expanded(&self.written, &|name| env.get(name));
            let anew = (!real.is_identical_to(&self.written)).then(|| {
                let mask = Secrets::MASK.into();
                let public = expanded(&self.written, &|name| {
                    env.get(name).map(|value| if recorder.is_secret(&["env", name]) { &mask } else { value })
                });
                let profile = Profile { limits: recorder.budget(|budget| budget.limits), ..Profile::default() };
                CompiledPipeline::read(
                    &mut Planner::new(Dialect::Pyconveyor, &profile),
                    &Source::top(&real, &public, &self.written),
                )
            });
            let pipeline = anew.as_ref().unwrap_or(&self.pipeline);
            start.roots.into_iter().try_for_each(|(name, value)| recorder.store(&[&name], value))?;
            recorder.store(
                &["ctx"],
                if let Data::Null = start.inputs { Data::Map(Arc::default()) } else { start.inputs },
            )?;
            recorder.store(&["models"], pipeline.models.clone())?;
            recorder.store(&["steps"], Data::map(pipeline.names.iter().map(|name| (name, Data::Null))))?;
            pipeline.run(&mut recorder).await
        }
        .boxed()
    }
}

impl CompiledPipeline {
    async fn run(&self, recorder: &mut Recorder) -> Result<Data, Fault> {
        let mut steps = self.steps.iter();
        while let Some(step) = steps.next() {
            let Err(Failure { fault, is_fatal }) = StepContext::default().run_and_store(step, recorder).await else {
                continue;
            };
            let is_fatal = is_fatal || recorder.budget(|budget| budget.halt.is_some());
            match step.on_error {
                OnError::Continue if !is_fatal => {}
                OnError::SkipRemaining if !is_fatal => {
                    let reason = format!("`{}` failed with `on_error: skip_remaining`", step.name.shown);
                    steps.by_ref().for_each(|later| later.pass(recorder, Status::Skipped, Some(reason.clone())));
                }
                _ => {
                    steps.for_each(|later| later.pass(recorder, Status::Pending, None));
                    return Err(fault);
                }
            }
        }
        let dir = self.dir.as_ref().map(|dir| dir.resolve(recorder, &recorder.context()));
        Ok(recorder.conclude(match dir.unwrap_or(Ok(Resolved::plain("./outputs".into()))) {
            Ok(dir) => {
                Resolved { value: Data::map([("dir", dir.value)]), shown: Data::map([("dir", dir.shown)]), ..dir }
            }
            Err(fault) => Resolved::plain(Data::map([("dir", Data::Null), ("warning", fault.message.as_str().into())])),
        }))
    }
}
