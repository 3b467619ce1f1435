//! The check of a pipeline. The names of all steps are gathered first, since any expression may name any step. Then
//! each step's fields and expressions are checked in the order of the file.

use std::collections::HashSet;

use flowexpr::internals::suggest::Hint;
use flowexpr::{Data, Dialect, Engine, pyconveyor};

use super::expressions::Whitelisting;
use super::fields::{
    expect, expect_callable, expect_mapping, expect_string, is_among, is_callable, listing,
    name_at, quote, required,
};
use super::keys::check_keys;
use super::model::{Nesting, OnError, Pipeline, Step, StepKind, filled, has_variable};
use super::rules::{
    INVALID_SCHEMA, MISSING_IF, MISSING_MODEL, NESTED_ON_ERROR, OUTPUT_COLLISION, UNKNOWN_MODEL,
    UNKNOWN_ON_ERROR, UNKNOWN_PARSER, UNKNOWN_TYPE, UNREAD_TEMPLATE,
};
use super::schema::KnownFields;
use super::scope::StepNames;
use super::structure::{check_structure, is_pipeline};
use crate::document::{Content, Foreign, Node, Site};
use crate::lint::{Diagnostics, Rule};

/// A search for a suggestion compares a name with up to a thousand others, so one file gets only this many.
const MOST_SEARCHES: usize = 100;

/// Checks a pipeline, and returns its model unless the file cannot be one.
pub(super) fn check_pipeline<'d>(
    diagnostics: &mut Diagnostics<'d>,
    top: &Site<'d>,
) -> Option<Pipeline<'d>> {
    if !is_pipeline(diagnostics, top) {
        return None;
    }
    let pipeline = Pipeline::read(top);
    check_structure(diagnostics, &pipeline);
    check_keys(diagnostics, &pipeline);
    let names = StepNames::of(&pipeline, diagnostics.document);
    let engine = diagnostics.profile.engine(Dialect::Pyconveyor);
    let mut checker = PipelineChecker {
        diagnostics,
        pipeline: &pipeline,
        names: &names,
        fields: &KnownFields::of(&pipeline),
        engine,
        tested: HashSet::new(),
        searches: 0,
    };
    checker.sections();
    for at in 0..pipeline.steps.len() {
        checker.step(at);
    }
    checker.outputs();
    Some(pipeline)
}

/// Checks the fields of the steps. Its methods for conditions and templates are in `expressions`.
pub(super) struct PipelineChecker<'c, 'd> {
    pub diagnostics: &'c mut Diagnostics<'d>,
    pub pipeline: &'c Pipeline<'d>,
    pub names: &'c StepNames<'d>,
    pub fields: &'c KnownFields<'d>,
    pub engine: Engine,
    /// Each step whose conditions look at another step, paired with that other. A first part of `None` stands for the
    /// whole rest of the run, which a top-level assertion protects.
    pub tested: HashSet<(Option<usize>, usize)>,
    /// How many suggestions have been searched for.
    searches: usize,
}

impl<'d> PipelineChecker<'_, 'd> {
    /// Returns help that names the nearest of the `candidates`, if one is near and searches are left.
    pub fn did_you_mean<'n>(
        &mut self,
        name: &str,
        candidates: impl IntoIterator<Item = &'n str>,
    ) -> Option<Hint> {
        self.searches += 1;
        if self.searches > MOST_SEARCHES {
            return None;
        }
        let meant = pyconveyor::suggest(name, candidates)?;
        Some(Hint {
            text: format!("Did you mean: {}?", quote(meant)),
            ..Hint::meant(meant)
        })
    }

    /// Checks the sections `models` and `parsers`.
    fn sections(&mut self) {
        if let Some(models) = self.pipeline.top.get("models") {
            expect_mapping(self.diagnostics, &models);
        }
        if let Some(parsers) = self
            .pipeline
            .top
            .get("parsers")
            .filter(|parsers| expect_mapping(self.diagnostics, parsers))
        {
            for (_, parser) in parsers.entries() {
                expect_callable(self.diagnostics, &parser);
            }
        }
    }

    /// Reports the name at `site` unless it is a key of the section for its `noun`, such as `models` for `model`.
    fn expect_listed(&mut self, site: &Site<'d>, noun: &str, rule: &Rule) {
        let name = name_at(self.diagnostics.document, site);
        let title = format!("{noun}s");
        let section = self.pipeline.top.node.get(&title);
        let is_excused = section
            .is_some_and(|section| section.as_map().is_none() || section.get(name).is_some());
        if is_excused || has_variable(name) {
            return;
        }
        let names = || {
            section
                .and_then(|section| section.as_map())
                .map(|map| map.iter().map(|(name, _)| name))
        };
        let near = self.did_you_mean(name, names().into_iter().flatten());
        let defined = names().and_then(|names| listing(&format!("Defined {title}"), names));
        let message = format!("Reference error: {noun} {} is not defined.", quote(name));
        self.diagnostics
            .report_name(rule, site, message, near)
            .help(defined);
    }

    fn outputs(&mut self) {
        let Some(outputs) = self
            .pipeline
            .top
            .given("outputs")
            .filter(|outputs| expect_mapping(self.diagnostics, outputs))
        else {
            return;
        };
        if let Some(dir) = outputs
            .get("dir")
            .filter(|dir| expect_string(self.diagnostics, dir))
        {
            self.template(&dir, None, Whitelisting::Never);
        }
        if let Some(file) = outputs
            .get("final_as")
            .filter(|file| expect_string(self.diagnostics, file))
        {
            self.final_file(&file);
        }
    }

    /// Reports a final output that would overwrite a step's own file.
    fn final_file(&mut self, file: &Site<'d>) {
        let Some((stem, "json" | "yaml" | "yml")) = file.text().rsplit_once('.') else {
            return;
        };
        let mut namesakes = self
            .names
            .named(stem)
            .iter()
            .map(|&at| &self.pipeline.steps[at]);
        if !has_variable(stem)
            && namesakes.any(|step| step.nesting == Nesting::Top && !step.site.has("save"))
        {
            let message = format!(
                "The step {} saves its own result under this name.",
                quote(stem)
            );
            self.diagnostics
                .report(&OUTPUT_COLLISION, file, message)
                .help(["Choose another, or give the step a 'save'."]);
        }
    }

    fn step(&mut self, at: usize) {
        let step = &self.pipeline.steps[at];
        let site = &step.site;
        if !matches!(step.kind, StepKind::Member | StepKind::Malformed(_)) {
            self.gate(at);
            self.common_fields(site, step.nesting);
            self.schema(step);
        }
        match step.kind {
            StepKind::Llm => self.llm(site, at),
            StepKind::Transform | StepKind::Io | StepKind::Validate => self.function(site, at),
            StepKind::Http => self.http(site, at),
            StepKind::Condition => self.choice(site, at),
            StepKind::Ensemble => self.ensemble(site),
            StepKind::Parallel => {}
            StepKind::Member => {
                self.model_of(site, "member");
                return self.template_at(site, "vars", at, Whitelisting::Never);
            }
            StepKind::Unknown => return self.unknown_type(site),
            StepKind::Malformed(_) => return,
        }
        let readers = [
            ("inputs", "a 'transform', 'io' or 'validate' step"),
            ("vars", "an 'llm' step or a member of an ensemble"),
        ];
        for (key, readers) in readers
            .into_iter()
            .filter(|&(key, _)| step.params_key() != Some(key))
        {
            self.unread(site, key, readers);
        }
    }

    fn template_at(&mut self, step: &Site<'d>, key: &str, at: usize, whitelisting: Whitelisting) {
        if let Some(field) = step.get(key) {
            self.template(&field, Some(at), whitelisting);
        }
    }

    /// Checks a step's `condition`, and warns where pyconveyor treats it differently.
    fn gate(&mut self, at: usize) {
        let step = &self.pipeline.steps[at];
        let Some(gate) = step.site.get("condition") else {
            return;
        };
        if !self.condition(&gate, at) {
            return;
        }
        if step.is_assertion() {
            self.differs(&gate, "refuses a 'validate' step that has no 'fn'");
        } else if step.nesting != Nesting::Top {
            self.differs(
                &gate,
                "ignores the 'condition' of a nested step, and always runs the step",
            );
        } else if let Some(holds) = gate.as_bool() {
            self.differs(
                &gate,
                if holds {
                    "cannot load 'condition: true'"
                } else {
                    "runs the step all the same"
                },
            );
        }
    }

    /// Checks `on_failure`, `save` and `on_error`, which any step may have.
    fn common_fields(&mut self, step: &Site<'d>, nesting: Nesting) {
        if let Some(hook) = step.given("on_failure") {
            expect_callable(self.diagnostics, &hook);
        }
        if let Some(save) = step.given("save") {
            let fits = matches!(
                save.node.as_scalar(),
                Some(Data::Bool(false) | Data::Str(_))
            );
            expect(self.diagnostics, &save, fits, "false or a file name");
        }
        let Some(policy) = step.given("on_error") else {
            return;
        };
        let policies = OnError::ALL.map(|(name, _)| name);
        if nesting != Nesting::Top {
            let message = "The 'on_error' of a nested step is never read: that of its top-level step applies.";
            self.diagnostics.report(&NESTED_ON_ERROR, &policy, message);
        } else if !is_among(&policy, &policies) {
            let name = name_at(self.diagnostics.document, &policy);
            let near = self.did_you_mean(name, policies);
            let message = format!(
                "{} is no policy: flowexpr takes it as 'raise', pyconveyor as 'continue'.",
                quote(name)
            );
            self.diagnostics
                .report_name(&UNKNOWN_ON_ERROR, &policy, message, near)
                .help(listing("Policies", policies.into_iter()));
        }
    }

    fn unknown_type(&mut self, step: &Site<'d>) {
        let Some(site) = &step.get("type") else {
            return;
        };
        let (name, names) = (
            name_at(self.diagnostics.document, site),
            StepKind::ALL.map(|(name, _)| name),
        );
        if !has_variable(name) {
            let near = self.did_you_mean(name, names);
            let finding = self.diagnostics.report_name(
                &UNKNOWN_TYPE,
                site,
                format!("{} is not a type of step.", quote(name)),
                near,
            );
            finding.at_run().help(listing("Types", names.into_iter()));
        }
    }

    fn llm(&mut self, step: &Site<'d>, at: usize) {
        match filled(step, "model") {
            Some(model) => self.expect_listed(&model, "model", &UNKNOWN_MODEL),
            None => {
                _ = self.diagnostics.report_absent(
                    &MISSING_MODEL,
                    step,
                    "model",
                    "This 'llm' step names no model.",
                )
            }
        }
        if let Some(parser) = step.given("parser").filter(|parser| !is_callable(parser)) {
            let is_listed = |name| {
                self.pipeline
                    .top
                    .get("parsers")
                    .is_some_and(|parsers| parsers.has(name))
            };
            if parser
                .as_str()
                .is_some_and(|name| name.contains(':') && !is_listed(name))
            {
                expect_callable(self.diagnostics, &parser);
            } else {
                self.expect_listed(&parser, "parser", &UNKNOWN_PARSER);
            }
        }
        self.template_at(step, "vars", at, Whitelisting::AtLoad);
    }

    /// Checks a step that calls a Python function.
    fn function(&mut self, step: &Site<'d>, at: usize) {
        if (!self.pipeline.steps[at].is_assertion() || filled(step, "condition").is_none())
            && let Some(name) = required(self.diagnostics, step, "fn", "step")
        {
            expect_callable(self.diagnostics, &name);
        }
        if let Some(inputs) = step
            .get("inputs")
            .filter(|inputs| expect_mapping(self.diagnostics, inputs))
        {
            self.template(&inputs, Some(at), Whitelisting::AtLoad);
        }
    }

    /// Checks the `if` of a `condition` step.
    fn choice(&mut self, step: &Site<'d>, at: usize) {
        match step.given("if") {
            Some(test) => _ = self.condition(&test, at),
            None => {
                _ = self.diagnostics.report_absent(
                    &MISSING_IF,
                    step,
                    "if",
                    "Without an 'if', 'then' never runs.",
                )
            }
        }
    }

    fn ensemble(&mut self, step: &Site<'d>) {
        let Some(judge) = step.given("judge") else {
            return;
        };
        self.model_of(&judge, "judge");
        if let Some(condition) = judge.get("condition") {
            let fits = is_among(&condition, &["all_succeeded", "any_succeeded"]);
            expect(
                self.diagnostics,
                &condition,
                fits,
                "'all_succeeded' or 'any_succeeded'",
            );
        }
    }

    /// Checks the `model` of a member or a judge, which messages call `noun`.
    fn model_of(&mut self, owner: &Site<'d>, noun: &str) {
        if let Some(model) = required(self.diagnostics, owner, "model", noun) {
            self.expect_listed(&model, "model", &UNKNOWN_MODEL);
        }
    }

    fn schema(&mut self, step: &Step<'d>) {
        let Some(schema) = step.schema() else { return };
        if let Some(fault) = step.schema_fault() {
            self.diagnostics.report(&INVALID_SCHEMA, &schema, fault);
        } else if schema.as_str().is_some() {
            expect_callable(self.diagnostics, &schema);
        }
    }

    /// Reports placeholders under a `key` that this type of step does not read.
    fn unread(&mut self, step: &Site<'d>, key: &'d str, readers: &str) {
        let Some(field) = step.get(key) else { return };
        let mut has_placeholder = false;
        field.for_each_leaf(&mut |leaf| {
            has_placeholder |= pyconveyor::placeholders(leaf.text()).next().is_some();
        });
        if has_placeholder {
            let message =
                format!("These placeholders are never resolved: only {readers} reads '{key}'.");
            self.diagnostics.report(&UNREAD_TEMPLATE, &field, message);
        }
    }

    fn http(&mut self, step: &Site<'d>, at: usize) {
        if let Some(url) = required(self.diagnostics, step, "url", "step")
            .filter(|url| expect_string(self.diagnostics, url))
        {
            self.template(&url, Some(at), Whitelisting::AtLoad);
        }
        if let Some(method) = step.get("method") {
            let fits = !method.text().trim().is_empty();
            if expect(self.diagnostics, &method, fits, "a method such as 'GET'") {
                self.template(&method, Some(at), Whitelisting::Never);
            }
        }
        for key in ["headers", "params", "body"] {
            self.template_at(step, key, at, Whitelisting::AtLoad);
        }
        if let Some(format) = step.get("response_format") {
            expect(
                self.diagnostics,
                &format,
                is_among(&format, &["json", "raw", "full"]),
                "'json', 'raw' or 'full'",
            );
        }
        if let Some(statuses) = step.given("expected_status") {
            let fits = statuses
                .node
                .as_list()
                .is_some_and(|statuses| statuses.iter().all(is_integer));
            expect(
                self.diagnostics,
                &statuses,
                fits,
                "a list that holds only integers",
            );
        }
        if let Some(retries) = step.get("retries") {
            let fits = is_integer(retries.node)
                && self.magnitude(&retries).is_some_and(|count| count >= 0.0);
            expect(self.diagnostics, &retries, fits, "an integer of at least 0");
        }
        if let Some(timeout) = step.get("timeout_seconds") {
            let fits = self
                .magnitude(&timeout)
                .is_some_and(|seconds| seconds > 0.0);
            expect(self.diagnostics, &timeout, fits, "a number above 0");
        }
    }

    /// Returns the number at `site`, or an infinity for one that is too large to hold.
    fn magnitude(&self, site: &Site<'d>) -> Option<f64> {
        match site.node.content() {
            Content::Scalar(Data::Int(number)) => Some(*number as f64),
            Content::Scalar(Data::Float(number)) => Some(*number),
            Content::Scalar(Data::BigInt(_)) | Content::Foreign(Foreign::Number) => {
                match name_at(self.diagnostics.document, site) {
                    text if text.eq_ignore_ascii_case(".nan") => None,
                    text if text.starts_with('-') => Some(f64::NEG_INFINITY),
                    _ => Some(f64::INFINITY),
                }
            }
            _ => None,
        }
    }
}

fn is_integer(node: &Node) -> bool {
    matches!(node.as_scalar(), Some(Data::Int(_) | Data::BigInt(_)))
}
