//! Runs lists and steps. From the outside in, a step is `on_error`, `when`, `for_each`, `repeat`, `retry` and its action.
//!
//! A failure counts only when all that runs beside it has ended, and then the first by position does. So the outcome
//! never depends on the order in which results arrive.

use std::sync::OnceLock;

use flowexpr::internals::suggest;
use flowexpr::{Data, ToValue, Type};
use futures_util::future::{BoxFuture, join_all};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use super::compile::{
    Action, Attempts, Definition, Expression, Items, List, REPEAT, Rounds, SKIPPED,
};
use super::environment::Environment;
use super::values::{resolve_delay, resolve_params};
use crate::formats::flow::model::Version;
use crate::runtime::{Fault, Recorder, Resolved, Status, StepRecorder, TaskDetails};

impl List {
    /// Room for how each step ends, in one run of the list.
    pub fn endings(&self) -> Vec<OnceLock<Resolved>> {
        vec![OnceLock::new(); self.steps.len()]
    }

    /// Runs the list until nothing more can run. `environment` must have entered it.
    pub async fn run(
        &self,
        environment: &Environment<'_>,
        recorder: &Recorder,
    ) -> Result<(), Fault> {
        let start = |position: usize| {
            self.steps[position]
                .run(environment, recorder.branch_at(position))
                .map(move |outcome| (position, outcome))
        };
        let mut unmet: Vec<_> = self.steps.iter().map(|step| step.need_count).collect();
        let mut open: FuturesUnordered<_> = (0..unmet.len())
            .filter(|&position| unmet[position] == 0)
            .map(start)
            .collect();
        let mut failure = FirstFailure::default();
        while let Some((position, outcome)) = open.next().await {
            if failure.note(position, outcome).is_some() {
                for &dependent in &self.dependents[position] {
                    unmet[dependent] -= 1;
                    open.extend((unmet[dependent] == 0).then(|| start(dependent)));
                }
            }
        }
        for position in (0..unmet.len()).filter(|&position| unmet[position] > 0) {
            self.steps[position].pass(
                &mut recorder.branch_at(position),
                &environment.prefix,
                Status::Pending,
                None,
            );
        }
        failure.into_result()
    }

    /// Enters all its steps as ones that the run does not start.
    pub fn pass(
        &self,
        recorder: &mut Recorder,
        prefix: &str,
        status: Status,
        reason: Option<&str>,
    ) {
        for step in &self.steps {
            step.pass(recorder, prefix, status, reason);
        }
    }
}

/// The failure with the lowest position so far.
#[derive(Default)]
struct FirstFailure(Option<(usize, Fault)>);

impl FirstFailure {
    /// Gives the value of an outcome that is no failure.
    fn note<T>(&mut self, position: usize, outcome: Result<T, Fault>) -> Option<T> {
        let is_first = self.0.as_ref().is_none_or(|(first, _)| position < *first);
        outcome
            .map_err(|fault| is_first.then(|| self.0 = Some((position, fault))))
            .ok()
    }

    fn into_result(self) -> Result<(), Fault> {
        self.0.map_or(Ok(()), |(_, fault)| Err(fault))
    }
}

impl Definition {
    fn pass(&self, recorder: &mut Recorder, prefix: &str, status: Status, reason: Option<&str>) {
        let id = [prefix, &self.id].concat();
        recorder.pass(&self.id, &id, status, reason.map(str::to_owned));
        self.pass_inner_steps(recorder, &id, status, reason);
    }

    fn pass_inner_steps(
        &self,
        recorder: &mut Recorder,
        id: &str,
        status: Status,
        reason: Option<&str>,
    ) {
        if let Action::Group { list, .. } = &self.action {
            list.pass(recorder, &format!("{id}/"), status, reason);
        }
    }

    /// Runs the step and notes how it ended. It fails only if the steps that need it cannot go on.
    fn run<'r>(
        &'r self,
        environment: &'r Environment<'r>,
        mut recorder: Recorder,
    ) -> BoxFuture<'r, Result<(), Fault>> {
        async move {
            let id = [environment.prefix.as_str(), &self.id].concat();
            let mut step = recorder.begin(&self.id, id);
            let ending = match self.run_if_due(environment, &mut step).await {
                Ok(Some(output)) => {
                    step.complete();
                    completed(output)
                }
                Ok(None) => Resolved::map([status(Status::Skipped)]),
                Err(fault) => {
                    let fault = fail(&step, fault);
                    if !self.may_fail || recorder.has_halted() {
                        return Err(fault);
                    }
                    Resolved::map([status(Status::Failed), ("error", text_of(&fault))])
                }
            };
            environment.end(self.index, ending, &recorder)
        }
        .boxed()
    }

    /// Gives the step's output, or `None` if it is skipped.
    async fn run_if_due<'r>(
        &'r self,
        environment: &Environment<'r>,
        step: &mut StepRecorder,
    ) -> Result<Option<Resolved>, Fault> {
        if let Some(when) = &self.when
            && !environment.test(when, step)?
        {
            step.skip("`when` is false");
            if let Action::Group { .. } = self.action {
                step.leave_by(SKIPPED);
                let id = step.id();
                let reason = format!("the group {} is skipped", suggest::quote(&self.id));
                self.pass_inner_steps(&mut step.recorder, &id, Status::Skipped, Some(&reason));
            }
            return Ok(None);
        }
        // The rarer parts are boxed, so that a plain task, of which a run may have a million open, stays small.
        match &self.for_each {
            Some(items) => self.run_items(environment, step, items).boxed().await,
            None => self.run_item(environment, step).await,
        }
        .map(Some)
    }

    async fn run_items<'r>(
        &'r self,
        environment: &Environment<'r>,
        step: &mut StepRecorder,
        items: &'r Items,
    ) -> Result<Resolved, Fault> {
        let list = environment.resolve(&items.list, &mut step.recorder)?;
        let Data::List(elements) = &list.value else {
            let found = list.value.to_value().type_name();
            return Err(Fault::new(
                "type",
                format!("`for_each` must give a list, but its type is {found}"),
            ));
        };
        if matches!(self.action, Action::Task { .. }) && items.concurrency >= elements.len() {
            step.recorder
                .budget(|budget| budget.expect_tasks(elements.len()))?;
        }
        step.start();
        if elements.is_empty() {
            let id = step.id();
            self.pass_inner_steps(
                &mut step.recorder,
                &id,
                Status::Skipped,
                Some("there are no items"),
            );
        }
        let recorder = step.recorder.branch_at(0);
        let each = (0..elements.len()).map(|position| {
            let element = recorder.element(&list, position, elements[position].clone());
            environment.clone().with(&items.name, element)
        });
        let outputs = match &self.action {
            Action::Task { params, .. } if environment.flow.version == Version::One => {
                self.run_items_together(params, each, step).await
            }
            _ => self.run_items_in_order(items.concurrency, each, step).await,
        };
        step.recorder.discard(list);
        outputs.map(Resolved::list)
    }

    /// An item starts once fewer than `concurrency` before it are open or have failed.
    async fn run_items_in_order<'r>(
        &'r self,
        concurrency: usize,
        items: impl Iterator<Item = Environment<'r>>,
        step: &StepRecorder,
    ) -> Result<Vec<Resolved>, Fault> {
        let mut waiting = items.enumerate();
        let mut open = FuturesUnordered::new();
        let mut outputs = Vec::new();
        let mut failure = FirstFailure::default();
        let mut failed = 0;
        loop {
            while open.len() + failed < concurrency
                && !step.recorder.has_halted()
                && let Some((position, environment)) = waiting.next()
            {
                let mut item = step.begin_part(position, format_args!("[{position}]"));
                open.push(async move {
                    let outcome = self.run_item(&environment, &mut item).await;
                    (position, end(&item, outcome))
                });
                outputs.push(None);
            }
            let Some((position, outcome)) = open.next().await else {
                break;
            };
            outputs[position] = failure.note(position, outcome);
            failed += usize::from(outputs[position].is_none());
        }
        step.recorder.budget(|budget| budget.check())?;
        failure
            .into_result()
            .map(|()| outputs.into_iter().flatten().collect())
    }

    /// In version 1, the parameters of all items are resolved before any goes to the host, and share one entry.
    async fn run_items_together<'r>(
        &'r self,
        params: &Expression,
        items: impl Iterator<Item = Environment<'r>>,
        step: &mut StepRecorder,
    ) -> Result<Vec<Resolved>, Fault> {
        let params: Vec<_> = items
            .map(|item| item.resolve(params, &mut step.recorder))
            .collect::<Result<_, _>>()?;
        step.update(|step| {
            step.params = Some(Data::list(params.iter().map(|params| params.shown.clone())))
        });
        let tasks = params.into_iter().enumerate();
        let tasks = tasks.map(|(at, params)| {
            step.delegate(format!("{}[{at}]", self.id), params, self.details(None))
        });
        let results = join_all(tasks.collect::<Vec<_>>()).await;
        // Every output is accepted before the first failure counts, so that the secrets in all of them are known.
        let outputs: Vec<_> = results
            .into_iter()
            .map(|result| self.accept(result?, &step.recorder))
            .collect();
        outputs
            .into_iter()
            .map(|output| output.map(Resolved::plain))
            .collect()
    }

    /// Runs one item, or the whole of a step without `for_each`.
    async fn run_item<'r>(
        &'r self,
        environment: &Environment<'r>,
        step: &mut StepRecorder,
    ) -> Result<Resolved, Fault> {
        match &self.repeat {
            Some(rounds) => self.run_rounds(environment, step, rounds).boxed().await,
            None => self
                .run_round(environment, step, None)
                .await
                .map(|(output, _)| output),
        }
    }

    async fn run_rounds<'r>(
        &'r self,
        environment: &Environment<'r>,
        step: &mut StepRecorder,
        rounds: &Rounds,
    ) -> Result<Resolved, Fault> {
        step.start();
        let mut previous = Resolved::plain(Data::Null);
        for number in 1..=rounds.max {
            if number == 2 {
                step.leave_by(REPEAT);
            }
            let state = Resolved::map([
                ("round", Resolved::plain(Data::Int(number as i64))),
                ("previous", previous),
            ]);
            let environment = environment.clone().with("loop", state);
            let mut round = step.begin_part(number, format_args!("#{number}"));
            let outcome = self
                .run_round(&environment, &mut round, Some(&rounds.until))
                .await;
            let (output, is_last) = end(&round, outcome)?;
            if is_last {
                return Ok(output);
            }
            previous = self.under_another_path(output, &step.recorder);
        }
        let noun = if rounds.max == 1 { "round" } else { "rounds" };
        Err(Fault::new(
            "exhausted",
            format!("`until` is still false after {} {noun}", rounds.max),
        ))
    }

    /// Does the step's action once. Gives its output, and whether `until` then holds.
    async fn run_round<'r>(
        &'r self,
        environment: &Environment<'r>,
        step: &mut StepRecorder,
        until: Option<&Expression>,
    ) -> Result<(Resolved, bool), Fault> {
        let output = match &self.action {
            Action::Group { list, value } => {
                return self
                    .run_group(environment, step, list, value.as_ref(), until)
                    .await;
            }
            Action::Fail(text) => {
                let text = environment.resolve(text, &mut step.recorder)?;
                let message = text.value.as_str().unwrap_or_default();
                let fingerprint = text.is_secret.then(|| Box::new(text.fingerprint().clone()));
                return Err(Fault {
                    fingerprint,
                    ..Fault::new("failed", message)
                });
            }
            Action::Value(value) => {
                let output = self.resolve_value(environment, value, step)?;
                let shown = self
                    .under_another_path(output.clone(), &step.recorder)
                    .shown;
                step.update(|step| step.params = Some(Data::map([("value", shown)])));
                output
            }
            Action::Task {
                params,
                with,
                retry: Some(attempts),
            } => {
                self.run_attempts(environment, step, params, with.as_ref(), attempts)
                    .boxed()
                    .await?
            }
            Action::Task {
                params,
                with,
                retry: None,
            } => {
                let params = resolve_params(environment, params, with.as_ref(), step)?;
                let output = step.perform(params, self.details(None)).await?;
                Resolved::plain(self.accept(output, &step.recorder)?)
            }
        };
        self.test_until(environment, step, until, output)
    }

    fn run_group<'g>(
        &'g self,
        environment: &'g Environment<'g>,
        step: &'g mut StepRecorder,
        list: &'g List,
        value: Option<&'g Expression>,
        until: Option<&'g Expression>,
    ) -> BoxFuture<'g, Result<(Resolved, bool), Fault>> {
        async move {
            step.start();
            let endings = list.endings();
            let inside = environment.clone().entering(&endings, step.id() + "/");
            list.run(&inside, &step.recorder).await?;
            let output = match value {
                Some(value) => self.resolve_value(&inside, value, step)?,
                None => Resolved::plain(self.accept(Data::Null, &step.recorder)?),
            };
            self.test_until(&inside, step, until, output)
        }
        .boxed()
    }

    fn test_until(
        &self,
        environment: &Environment<'_>,
        step: &mut StepRecorder,
        until: Option<&Expression>,
        output: Resolved,
    ) -> Result<(Resolved, bool), Fault> {
        let Some(until) = until else {
            return Ok((output, true));
        };
        let own_step = completed(self.under_another_path(output.clone(), &step.recorder));
        let holds = environment
            .clone()
            .with_own_step(self.index, own_step)
            .test(until, step)?;
        step.update(|step| step.reason = Some(format!("`until` is {holds}")));
        Ok((output, holds))
    }

    async fn run_attempts<'r>(
        &'r self,
        environment: &Environment<'r>,
        step: &mut StepRecorder,
        params: &Expression,
        with: Option<&Type>,
        attempts: &Attempts,
    ) -> Result<Resolved, Fault> {
        let of_attempt = |number: usize, error| {
            let state = Resolved::map([
                ("number", Resolved::plain(Data::Int(number as i64))),
                ("error", error),
            ]);
            environment.clone().with("attempt", state)
        };
        step.start();
        let mut number = 1;
        let mut environment = of_attempt(1, Resolved::plain(Data::Null));
        let mut delay = None;
        loop {
            let mut attempt = step.begin_part(number, format_args!("@{number}"));
            let resolved = resolve_params(&environment, params, with, &mut attempt);
            let resolved = resolved.map_err(|fault| fail(&attempt, fault))?;
            let output = attempt.perform(resolved, self.details(delay)).await;
            let fault = match end(
                &attempt,
                output.and_then(|output| self.accept(output, &step.recorder)),
            ) {
                Ok(output) => return Ok(Resolved::plain(output)),
                Err(fault) if number == attempts.max || step.recorder.has_halted() => {
                    return Err(fault);
                }
                Err(fault) => fault,
            };
            number += 1;
            environment = of_attempt(number, text_of(&fault));
            if !attempts
                .when
                .as_ref()
                .map_or(Ok(true), |when| environment.test(when, &mut attempt))?
            {
                attempt.update(|attempt| attempt.reason = Some("`retry.when` is false".into()));
                return Err(fault);
            }
            delay = attempts
                .delay
                .as_ref()
                .map(|delay| resolve_delay(&environment, delay, step))
                .transpose()?;
        }
    }

    fn details(&self, delay: Option<Resolved>) -> TaskDetails {
        let output_schema = self
            .output_schema
            .get_or_init(|| self.output.as_ref().map(Type::to_schema))
            .clone();
        TaskDetails {
            delay,
            output_schema,
            ..TaskDetails::default()
        }
    }
}

fn status(status: Status) -> (&'static str, Resolved) {
    ("status", Resolved::plain(status.name().into()))
}

fn completed(output: Resolved) -> Resolved {
    Resolved::map([status(Status::Completed), ("output", output)])
}

fn text_of(fault: &Fault) -> Resolved {
    let text = fault.message.as_str().into();
    match fault.fingerprint.as_deref() {
        Some(fingerprint) => Resolved::secret(text, Some(fingerprint.clone())),
        None => Resolved::plain(text),
    }
}

/// Marks an entry as failed. Running out of fuel or passing a limit also ends the whole run.
fn fail(step: &StepRecorder, fault: Fault) -> Fault {
    if matches!(&*fault.code, "fuel" | "limit") {
        step.recorder.budget(|budget| budget.stop(&fault));
    }
    step.fail(fault)
}

/// Gives the entry of an item, a round or an attempt the status of its outcome.
fn end<T>(part: &StepRecorder, outcome: Result<T, Fault>) -> Result<T, Fault> {
    outcome
        .inspect(|_| part.complete())
        .map_err(|fault| fail(part, fault))
}
