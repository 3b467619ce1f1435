//! The fields of a step.

use flowexpr::{Data, pyconveyor};

use super::Checker;
use super::expressions::Vetted;
use super::fields::{
    expect, expect_callable, expect_mapping, filled, given, is_among, is_callable, listing, name_at, quote, required,
};
use super::outline::{Kind, Slot};
use super::rules::{
    MISSING_IF, MISSING_MODEL, NESTED_ON_ERROR, UNKNOWN_MODEL, UNKNOWN_ON_ERROR, UNKNOWN_PARSER, UNKNOWN_TYPE,
    UNREAD_TEMPLATE,
};
use super::variables::has_variable;
use crate::document::site::Site;

const POLICIES: [&str; 3] = ["raise", "continue", "skip_remaining"];

impl<'d> Checker<'_, 'd> {
    pub fn step(&mut self, at: usize) {
        let step = &self.outline.steps[at];
        let site = &step.site;
        if step.slot == Slot::Member {
            self.model_of(site, "member");
            return site.get("vars").iter().for_each(|vars| self.template(vars, Some(at), Vetted::Never));
        }
        self.gate(at);
        self.common_fields(site, step.slot);
        match step.kind {
            Some(Kind::Llm) => self.llm(site, at),
            Some(Kind::Transform | Kind::Io | Kind::Validate) => self.function(site, at),
            Some(Kind::Http) => self.http(site, at),
            Some(Kind::Condition) => self.choice(site, at),
            Some(Kind::Ensemble) => self.ensemble(site),
            Some(Kind::Parallel) => {}
            None => return site.get("type").iter().for_each(|kind| self.unknown_type(kind)),
        }
        if !matches!(step.kind, Some(Kind::Transform | Kind::Io | Kind::Validate)) {
            self.unread(site, "inputs", "a 'transform', 'io' or 'validate' step");
        }
        if step.kind != Some(Kind::Llm) {
            self.unread(site, "vars", "an 'llm' step or a member of an ensemble");
        }
    }

    fn gate(&mut self, at: usize) {
        let step = &self.outline.steps[at];
        let Some(gate) = step.site.get("condition") else { return };
        if !self.condition(&gate, at) {
            return;
        }
        if step.is_assertion() {
            self.differs(&gate, "refuses a 'validate' step that has no 'fn'");
        } else if step.slot != Slot::Top {
            self.differs(&gate, "ignores the 'condition' of a nested step, and always runs the step");
        } else if let Some(Data::Bool(holds)) = gate.node.as_scalar() {
            self.differs(&gate, if *holds { "cannot load 'condition: true'" } else { "runs the step all the same" });
        }
    }

    fn common_fields(&mut self, step: &Site<'d>, slot: Slot) {
        given(step, "on_failure").iter().for_each(|hook| expect_callable(self.diagnostics, hook));
        if let Some(save) = given(step, "save") {
            let fits = matches!(save.node.as_scalar(), Some(Data::Bool(false) | Data::Str(_)));
            expect(self.diagnostics, &save, fits, "false or a file name");
        }
        let Some(policy) = given(step, "on_error") else { return };
        if slot != Slot::Top {
            let message = "The 'on_error' of a nested step is never read: that of its top-level step applies.";
            self.diagnostics.report(&NESTED_ON_ERROR, &policy, message);
        } else if !is_among(&policy, &POLICIES) {
            let name = name_at(self.diagnostics.document, &policy);
            let near = self.did_you_mean(name, POLICIES);
            let message =
                format!("{} is no policy: flowexpr takes it as 'raise', pyconveyor as 'continue'.", quote(name));
            self.diagnostics
                .report(&UNKNOWN_ON_ERROR, &policy, message)
                .help(near)
                .help(listing("Policies", POLICIES.into_iter()));
        }
    }

    fn unknown_type(&mut self, site: &Site<'d>) {
        let (name, names) = (name_at(self.diagnostics.document, site), Kind::ALL.map(|(name, _)| name));
        if !has_variable(name) {
            let near = self.did_you_mean(name, names);
            let finding =
                self.diagnostics.report(&UNKNOWN_TYPE, site, format!("{} is not a type of step.", quote(name)));
            finding.at_run().help(near).help(listing("Types", names.into_iter()));
        }
    }

    fn llm(&mut self, step: &Site<'d>, at: usize) {
        match filled(step, "model") {
            Some(model) => self.expect_listed(&model, "model", &UNKNOWN_MODEL),
            None => {
                _ = self.diagnostics.report_absent(&MISSING_MODEL, step, "model", "This 'llm' step names no model.")
            }
        }
        if let Some(parser) = given(step, "parser").filter(|parser| !is_callable(parser)) {
            self.expect_listed(&parser, "parser", &UNKNOWN_PARSER);
        }
        self.schema(step);
        step.get("vars").iter().for_each(|vars| self.template(vars, Some(at), Vetted::AtLoad));
    }

    fn function(&mut self, step: &Site<'d>, at: usize) {
        if !self.outline.steps[at].is_assertion() {
            required(self.diagnostics, step, "fn", "step")
                .iter()
                .for_each(|name| expect_callable(self.diagnostics, name));
        }
        if let Some(inputs) = step.get("inputs").filter(|inputs| expect_mapping(self.diagnostics, inputs)) {
            self.template(&inputs, Some(at), Vetted::AtLoad);
        }
    }

    fn choice(&mut self, step: &Site<'d>, at: usize) {
        match given(step, "if") {
            Some(test) => _ = self.condition(&test, at),
            None => _ = self.diagnostics.report_absent(&MISSING_IF, step, "if", "Without an 'if', 'then' never runs."),
        }
    }

    fn ensemble(&mut self, step: &Site<'d>) {
        self.schema(step);
        let Some(judge) = given(step, "judge") else { return };
        self.model_of(&judge, "judge");
        if let Some(condition) = judge.get("condition") {
            let fits = is_among(&condition, &["all_succeeded", "any_succeeded"]);
            expect(self.diagnostics, &condition, fits, "'all_succeeded' or 'any_succeeded'");
        }
    }

    fn model_of(&mut self, owner: &Site<'d>, noun: &str) {
        if let Some(model) = required(self.diagnostics, owner, "model", noun) {
            self.expect_listed(&model, "model", &UNKNOWN_MODEL);
        }
    }

    /// A schema that is not a string is written in place.
    fn schema(&mut self, step: &Site<'d>) {
        if let Some(schema) = step.get("schema").filter(|schema| schema.as_str().is_some()) {
            expect_callable(self.diagnostics, &schema);
        }
    }

    fn unread(&mut self, step: &Site<'d>, key: &'d str, readers: &str) {
        let Some(field) = step.get(key) else { return };
        let mut has_placeholder = false;
        field.for_each_leaf(&mut |leaf| {
            has_placeholder |= leaf.as_str().is_some_and(|text| pyconveyor::placeholders(text).next().is_some());
        });
        if has_placeholder {
            let message = format!("These placeholders are never resolved: only {readers} reads '{key}'.");
            self.diagnostics.report(&UNREAD_TEMPLATE, &field, message);
        }
    }
}
