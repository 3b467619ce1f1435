//! A parallel step: its branches, and the array that gathers their outputs.

use std::collections::HashMap;
use std::sync::Arc;

use flowexpr::{Context, Data, ToValue};
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::compile::CompiledParallel;
use super::list::{ListRun, Visit, report_unvisited};
use super::outputs;
use crate::runtime::{Fault, Resolved, RunFailure, Status};

/// These are the characters that JavaScript's `encodeURIComponent` encodes.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

type BranchOutcome = Result<Resolved, RunFailure>;

fn misconfigured(message: String) -> Fault {
    Fault::new("runtime_config_error", message)
}

impl Visit<'_> {
    /// Runs the body once for each item, with the branches side by side, and gathers their outputs.
    pub async fn fan_out(mut self, parallel: &CompiledParallel) -> Result<Resolved, RunFailure> {
        let (items, keys) = self.items(parallel)?;
        self.step.start();
        if items.is_empty() {
            let prefix = format!("{}.", self.path.shown);
            for inner in &parallel.body.steps {
                report_unvisited(
                    &mut self.step.recorder,
                    &prefix,
                    inner,
                    Status::Skipped,
                    "there are no items",
                );
            }
        }
        let branch_context = self.branch_context(parallel)?;
        let mut branches = Vec::new();
        for (at, (item, key)) in items.into_iter().zip(&keys).enumerate() {
            let mut context = branch_context.clone();
            let mut recorder = self.step.recorder.branch();
            recorder.derive(&["item"], || item.fingerprint().clone());
            context.set(&["item"], item.value).map_err(Fault::from)?;
            let real = format!(
                "[{}].",
                utf8_percent_encode(key.value.as_str().unwrap_or_default(), ENCODED)
            );
            // A secret key is shown as its position. No encoded key has a `#`, so the two forms cannot collide.
            let is_secret = key.is_secret || self.step.recorder.holds_secret(&real);
            let shown = if is_secret {
                &format!("[#{at}].")
            } else {
                &real
            };
            let run = ListRun::new(
                &parallel.body,
                recorder,
                self.path.join(&real, shown),
                Some(context),
            );
            branches.push(run_branch(run, parallel.output_step));
        }
        let outcomes = parallel.run_in_order(branches).await;
        let recorder = &self.step.recorder;
        recorder.budget(|budget| budget.check())?;
        let output = parallel.fan_in(keys.into_iter().zip(outcomes))?;
        outputs::accept(
            self.definition.output(),
            outputs::as_stored(&output.value),
            recorder,
        )
        .map_err(RunFailure::fatal)?;
        Ok(output)
    }

    /// Returns each item with its key.
    fn items(
        &mut self,
        parallel: &CompiledParallel,
    ) -> Result<(Vec<Resolved>, Vec<Resolved>), Fault> {
        let items = self.resolve(&parallel.items)?;
        let Data::List(list) = &items.value else {
            let found = items.value.to_value().type_name();
            return Err(misconfigured(format!(
                "`items` must give an array, but its type is {found}"
            )));
        };
        if list.len() > parallel.max_branches {
            let count = list.len();
            let most = parallel.max_branches;
            return Err(misconfigured(format!(
                "`items` gives {count} elements, but `maxBranches` is {most}"
            )));
        }
        if items.is_secret {
            self.step.recorder.conceal(&["item"]);
        }
        let mut positions = HashMap::new();
        let keyed = list.iter().enumerate().map(|(at, item)| {
            self.context.set(&["item"], item.clone())?;
            let item = self.step.recorder.element(&items, at, item.clone());
            self.step
                .recorder
                .derive(&["item"], || item.fingerprint().clone());
            let key = self.resolve(&parallel.item_key)?;
            let Some(text) = key.value.as_str().filter(|text| !text.is_empty()) else {
                return Err(misconfigured(format!(
                    "`itemKey` must give a string that is not empty, but does not for item {at}"
                )));
            };
            match positions.insert(text.to_owned(), at) {
                Some(first) => Err(misconfigured(format!(
                    "`itemKey` gives the same key for items {first} and {at}"
                ))),
                None => Ok((item, key)),
            }
        });
        keyed.collect()
    }

    /// Returns the context that every branch starts from. It holds only the outer steps that the body can read.
    fn branch_context(&self, parallel: &CompiledParallel) -> Result<Context, Fault> {
        let roots = self.context.as_data();
        let outer = parallel
            .body
            .outer
            .iter()
            .filter_map(|id| Some((id, roots.get("steps")?.get(id)?.clone())));
        let kept = ["input", "workflow"]
            .into_iter()
            .filter_map(|root| Some((root, roots.get(root)?.clone())));
        Ok(Data::map(kept.chain([("steps", Data::map(outer))])).try_into()?)
    }
}

/// Runs one branch to its output. The future is boxed because lists and branches call each other.
fn run_branch(mut run: ListRun<'_>, output_step: Option<usize>) -> BoxFuture<'_, BranchOutcome> {
    async move {
        run.finish().await?;
        Ok(run.output(output_step)?)
    }
    .boxed()
}

impl CompiledParallel {
    fn is_fatal(&self, failure: &RunFailure) -> bool {
        failure.is_fatal || !self.settles_all
    }

    /// Starts the branches in order, `max_concurrency` at a time, and none after a fatal failure. Returns the outcomes of
    /// those that started. They all go on to their end, so that the first failure by position is among them.
    async fn run_in_order(
        &self,
        branches: Vec<BoxFuture<'_, BranchOutcome>>,
    ) -> Vec<BranchOutcome> {
        let mut waiting = branches
            .into_iter()
            .enumerate()
            .map(|(at, branch)| branch.map(move |outcome| (at, outcome)));
        let mut open: FuturesUnordered<_> = waiting.by_ref().take(self.max_concurrency).collect();
        let mut outcomes = Vec::new();
        let mut is_stopped = false;
        while let Some((at, outcome)) = open.next().await {
            is_stopped |= outcome
                .as_ref()
                .is_err_and(|failure| self.is_fatal(failure));
            outcomes.push((at, outcome));
            open.extend(waiting.next().filter(|_| !is_stopped));
        }
        outcomes.sort_by_key(|(at, _)| *at);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    /// Gathers the branches' outcomes into the step's output, or returns the first failure that counts.
    fn fan_in(
        &self,
        branches: impl Iterator<Item = (Resolved, BranchOutcome)>,
    ) -> Result<Resolved, RunFailure> {
        let mut settled = Vec::new();
        for (key, outcome) in branches {
            match outcome {
                Err(failure) if self.is_fatal(&failure) => return Err(failure),
                outcome => settled.push((key, outcome.map_err(|failure| failure.fault.message))),
            }
        }
        if self.sorts_by_key {
            settled.sort_by_cached_key(|(key, _)| {
                key.value
                    .as_str()
                    .unwrap_or_default()
                    .encode_utf16()
                    .collect::<Vec<_>>()
            });
        }
        let gather = |form: fn(&Resolved) -> &Data| {
            Data::list(
                settled
                    .iter()
                    .map(|(key, outcome)| envelope(form(key), outcome.as_ref().map(form))),
            )
        };
        Ok(Resolved::built(
            settled
                .iter()
                .flat_map(|(key, outcome)| [key].into_iter().chain(outcome)),
            gather,
        ))
    }
}

/// Returns one branch's element of the output. Its keys are sorted, as in any output.
fn envelope(key: &Data, outcome: Result<&Data, &String>) -> Data {
    let artifacts = ("artifacts", Data::List(Arc::default()));
    let key = ("itemKey", key.clone());
    let status = |status: Status| ("status", status.name().into());
    match outcome {
        Ok(output) => Data::map([
            artifacts,
            key,
            ("output", output.clone()),
            status(Status::Completed),
        ]),
        Err(message) => {
            let error = ("error", Data::map([("message", message.as_str().into())]));
            Data::map([artifacts, error, key, status(Status::Failed)])
        }
    }
}
