//! What the context holds as a job moves from step to step, and the references that it cannot satisfy.

use std::collections::HashSet;

use flowexpr::internals::suggest::{Hint, quote};
use flowexpr::{Assistant, Context, Data, Engine, Error, Fix, Mode, Scratch};
use indexmap::IndexMap;

use super::control_flow::{ControlFlow, Stage, list_first};
use super::expressions::PathRead;
use super::model::{OnFail, Step};
use super::rules::{UNKNOWN_INPUT, UNKNOWN_REFERENCE};
use crate::document::Site;
use crate::lint::rules::MAYBE_SKIPPED;
use crate::lint::{DefinedName, Diagnostics, View};

pub(super) struct Scope<'s, 'd> {
    engine: &'s Engine,
    steps: &'s [Step<'d>],
    flow: Option<&'s ControlFlow>,
    /// For each step so far, this is the text of each operand of the outermost `&&` in its `when`.
    pub conjuncts: Vec<Vec<&'d str>>,
    /// The context at the start of the job, if the recipe spells out its inputs and nothing replaces them.
    start: Option<Context>,
    /// The step that has stored each key so far. A key with several writers has `None`, and is taken to be always
    /// there.
    stored: IndexMap<&'d str, Option<usize>>,
    /// The first step to store each key at any time.
    first_writers: IndexMap<&'d str, usize>,
    /// The part before the dot of each id that has one. Such an id has been reported, so reads of it are not.
    dotted_id_prefixes: HashSet<&'d str>,
}

impl<'s, 'd> Scope<'s, 'd> {
    pub fn new(
        engine: &'s Engine,
        steps: &'s [Step<'d>],
        inputs: Option<&Data>,
        host_roots: impl Iterator<Item = &'d str>,
        flow: Option<&'s ControlFlow>,
    ) -> Self {
        let is_replaced = steps
            .iter()
            .flat_map(|step| &step.extract)
            .any(|&(key, _)| key == "inputs");
        let start = inputs.filter(|_| !is_replaced).and_then(|inputs| {
            let inputs = if *inputs == Data::Null {
                Data::map::<&str>([])
            } else {
                inputs.clone()
            };
            Data::map([("inputs", inputs)]).try_into().ok()
        });
        let writers = steps
            .iter()
            .enumerate()
            .rev()
            .flat_map(|(at, step)| step.stores().map(move |key| (key, at)));
        let stored = ["inputs"]
            .into_iter()
            .chain(host_roots)
            .map(|root| (root, None))
            .collect();
        Self {
            engine,
            steps,
            flow,
            conjuncts: vec![Vec::new(); steps.len()],
            start,
            stored,
            first_writers: writers.collect(),
            dotted_id_prefixes: HashSet::new(),
        }
    }

    /// Adds the keys that the step at `at` stores.
    pub fn complete(&mut self, at: usize) {
        let step = &self.steps[at];
        for key in step.stores() {
            let writer = self.stored.entry(key).or_insert(Some(at));
            *writer = writer.filter(|&writer| writer == at);
        }
        self.dotted_id_prefixes
            .extend(step.name().and_then(|id| Some(id.split_once('.')?.0)));
        if step.name() == Some("inputs") {
            self.start = None;
        }
    }

    /// Returns what `read` gives, if the recipe's own inputs decide that.
    pub fn input(&self, read: &PathRead<'_>) -> Option<Result<Data, Error>> {
        let start = self.start.as_ref().filter(|_| read.root() == "inputs")?;
        let program = self.engine.expression(read.written()).ok()?;
        Some(Scratch::with(|scratch| {
            program
                .run(start, scratch)
                .result
                .and_then(|value| program.to_data(value))
        }))
    }

    /// Returns what an editor offers at this point, in a string of `mode`.
    pub fn view(&self, mode: Mode) -> View {
        let mut assistant = Assistant::new(self.engine.clone(), mode);
        if let Some(start) = &self.start {
            assistant = assistant.with_sample(start.as_data());
        }
        let is_stored = |key| self.stored.contains_key(key);
        let ids = self.steps.iter().flat_map(|step| &step.id);
        let ids =
            ids.map(|id| DefinedName::step(&[id.text()], id.node.span(), is_stored(id.text())));
        let extracted = self.steps.iter().flat_map(|step| &step.extract);
        let extracted = extracted.map(|(key, site)| {
            DefinedName::data(&[key], site.at_key().node.span(), is_stored(key))
        });
        View::of_expression(
            assistant,
            [DefinedName::data(&["inputs"], None, true)]
                .into_iter()
                .chain(ids)
                .chain(extracted)
                .collect(),
        )
    }

    /// Checks the references in one string of the step at `at`.
    pub fn check(
        &self,
        diagnostics: &mut Diagnostics<'_>,
        site: &Site<'_>,
        reads: &[PathRead<'_>],
        at: usize,
        stage: Stage,
    ) {
        let mut paths = HashSet::new();
        let mut warned_of = HashSet::new();
        for read in reads.iter().filter(|read| paths.insert(read.path())) {
            match (self.stored.get(read.root()), &read.input) {
                (None, _) if self.dotted_id_prefixes.contains(read.root()) => {}
                (None, _) => self.report_unknown(diagnostics, site, read, at),
                (_, Some(Err(error))) => {
                    let key = error.span().unwrap_or(0..read.span.len());
                    let span = read.span.start + key.start..read.span.start + key.end;
                    let message =
                        format!("{} is not among the recipe's inputs", quote(read.path()));
                    let fix = error.diagnostic().fix.as_ref().and_then(|fix| {
                        diagnostics.fix_in_file(site, &Fix::new(span.clone(), &fix.replacement))
                    });
                    diagnostics
                        .report_in(&UNKNOWN_INPUT, site, span, message)
                        .at_run()
                        .help(&error.diagnostic().help)
                        .guess(fix);
                }
                (Some(&Some(writer)), _) if warned_of.insert(writer) => {
                    if let Some(reason) = self.why_missing(writer, at, stage) {
                        let message = format!("{} {reason}", self.describe(read.root(), writer));
                        diagnostics
                            .report_in(&MAYBE_SKIPPED, site, read.root_span(), message)
                            .at_run()
                            .help(["a reference that does not resolve fails the job, whatever `on_fail` says"]);
                    }
                }
                _ => {}
            }
        }
    }

    /// Returns why `writer` may not have stored its output when `reader` is at `stage`, if there is a reason.
    fn why_missing(&self, writer: usize, reader: usize, stage: Stage) -> Option<&'static str> {
        let flow = self.flow?;
        let has_passed = |passed| flow.has_passed(writer, passed, reader, stage);
        // A reader whose own `when` has held, and starts with that of the writer, knows that the writer was not
        // skipped.
        let own = &self.conjuncts[reader];
        let writers = &self.conjuncts[writer];
        let is_guarded_alike =
            stage != Stage::Reached && !writers.is_empty() && own.starts_with(writers);
        if has_passed(Stage::Succeeded) {
            None
        } else if !has_passed(Stage::Reached) {
            Some("may have been jumped over")
        } else if !has_passed(Stage::Started) && !is_guarded_alike {
            Some("may have been skipped")
        } else {
            (!matches!(self.steps[writer].on_fail, OnFail::Abort)).then_some("may have failed")
        }
    }

    /// Names the step `writer`, which stores `key`, for a message.
    fn describe(&self, key: &str, writer: usize) -> String {
        match self.steps[writer].name() {
            Some(id) if id == key => format!("step {}", quote(id)),
            Some(id) => format!("step {}, which extracts {},", quote(id), quote(key)),
            None => format!("the step that extracts {}", quote(key)),
        }
    }

    /// Reports a reference whose root is not in the context yet.
    fn report_unknown(
        &self,
        diagnostics: &mut Diagnostics<'_>,
        site: &Site<'_>,
        read: &PathRead<'_>,
        at: usize,
    ) {
        let root = read.root();
        let names = || self.stored.keys().copied();
        let message = match self.first_writers.get(root) {
            Some(&writer) if writer == at => {
                format!("{} has not finished yet", self.describe(root, writer))
            }
            Some(&writer) => format!("{} comes later", self.describe(root, writer)),
            None => format!("no step or `extract` key is called {}", quote(root)),
        };
        let input = self
            .start
            .as_ref()
            .and_then(|start| start.as_data().get("inputs")?.get(root));
        let mut fix = None;
        let hint = if input.is_some() {
            fix = diagnostics
                .fix_in_file(site, &Fix::new(read.root_span(), format!("inputs.{root}")));
            Some(Hint::plain(format!(
                "for the input, write {}",
                quote(&format!("${{inputs.{}}}", read.path()))
            )))
        } else if read.path().trim() != read.path() {
            Some(Hint::plain("spaces inside `${ }` are part of the path"))
        } else if self.first_writers.contains_key(root) {
            None
        } else {
            // The search compares only so many names, so it gets `inputs` and then the latest keys first.
            diagnostics.nearest(root, names().take(1).chain(names().rev()))
        };
        let defined = list_first("defined here are", names(), self.stored.len());
        diagnostics
            .report_name_in(&UNKNOWN_REFERENCE, site, read.root_span(), message, hint)
            .guess(fix)
            .at_run()
            .help(defined);
    }
}

/// Offers the ids of the later steps to an editor whose caret is in the target of a jump.
pub(super) fn show_targets(diagnostics: &mut Diagnostics<'_>, steps: &[Step<'_>]) {
    for (at, step) in steps.iter().enumerate() {
        let on_fail = if let OnFail::Jump(target) = &step.on_fail {
            Some(target)
        } else {
            None
        };
        for target in step
            .branch
            .iter()
            .flat_map(|case| &case.goto)
            .chain(&step.on_done)
            .chain(on_fail)
        {
            let ids = steps
                .iter()
                .enumerate()
                .filter_map(|(position, step)| Some((step.id.as_ref()?, position > at)));
            let names =
                ids.map(|(id, is_later)| DefinedName::step(&[id.text()], id.node.span(), is_later));
            diagnostics.show(target, || View::of_step_id(names));
        }
    }
}
