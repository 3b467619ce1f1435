//! The file as a whole, and its sections besides `steps`.

use flowexpr::KeyPath;

use super::Checker;
use super::expressions::Vetted;
use super::fields::{expect_callable, expect_mapping, expect_string, given, is_null, listing, name_at, quote};
use super::outline::Slot;
use super::rules::{OUTPUT_COLLISION, YAML_SYNTAX};
use super::variables::has_variable;
use crate::document::read::QUOTE_INTERPOLATION;
use crate::document::site::Site;
use crate::document::tree::{Content, Foreign};
use crate::lint::{Diagnostics, Rule, lints};

/// Whether there is a mapping to check. What PyYAML cannot build makes the whole file unreadable.
pub(super) fn is_pipeline<'d>(diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) -> bool {
    let mut refused = None;
    top.for_each_leaf(&mut |leaf| {
        let fault = match leaf.node.content() {
            Content::Foreign(Foreign::UnquotedInterpolation) => {
                ("a mapping cannot be a key", Some(QUOTE_INTERPOLATION))
            }
            Content::Foreign(Foreign::CollectionKey) => ("a list or a mapping cannot be a key", None),
            Content::Foreign(Foreign::Tag) => ("the tag is unknown or does not fit its value", None),
            _ => return,
        };
        refused.get_or_insert((leaf.clone(), fault));
    });
    let Some((site, (cause, hint))) = refused else {
        let is_mapping = !is_null(top) && expect_mapping(diagnostics, top);
        if is_mapping || is_null(top) {
            lints::empty_workflow(diagnostics, top, "steps");
        }
        return is_mapping;
    };
    let finding = diagnostics.report(&YAML_SYNTAX, &site, format!("not valid YAML: {cause}")).help(hint);
    (finding.path, finding.diagnostic.path) = (String::new(), KeyPath::default());
    false
}

impl<'d> Checker<'_, 'd> {
    pub fn sections(&mut self) {
        if let Some(models) = self.top.get("models") {
            expect_mapping(self.diagnostics, &models);
        }
        if let Some(parsers) = self.top.get("parsers").filter(|parsers| expect_mapping(self.diagnostics, parsers)) {
            parsers.entries().for_each(|(_, parser)| expect_callable(self.diagnostics, &parser));
        }
    }

    /// The name at `site` must be a key of the section for its `noun`, such as `models` for `model`.
    pub fn expect_listed(&mut self, site: &Site<'d>, noun: &str, rule: &Rule) {
        let (name, title) = (name_at(self.diagnostics.document, site), format!("{noun}s"));
        let section = self.top.node.get(&title);
        let is_excused = section.is_some_and(|section| section.as_map().is_none() || section.get(name).is_some());
        if is_excused || has_variable(name) {
            return;
        }
        let names = || section.and_then(|section| section.as_map()).map(|map| map.iter().map(|(name, _)| name));
        let near = self.did_you_mean(name, names().into_iter().flatten());
        let defined = names().and_then(|names| listing(&format!("Defined {title}"), names));
        let message = format!("Reference error: {noun} {} is not defined.", quote(name));
        self.diagnostics.report(rule, site, message).help(near).help(defined);
    }

    pub fn outputs(&mut self) {
        let Some(outputs) = given(self.top, "outputs").filter(|outputs| expect_mapping(self.diagnostics, outputs))
        else {
            return;
        };
        if let Some(dir) = outputs.get("dir").filter(|dir| expect_string(self.diagnostics, dir)) {
            self.template(&dir, None, Vetted::Never);
        }
        if let Some(file) = outputs.get("final_as").filter(|file| expect_string(self.diagnostics, file)) {
            self.final_file(&file);
        }
    }

    fn final_file(&mut self, file: &Site<'d>) {
        let Some((stem, "json" | "yaml" | "yml")) = file.as_str().and_then(|file| file.rsplit_once('.')) else {
            return;
        };
        let mut namesakes = self.outline.named(stem).iter().map(|&at| &self.outline.steps[at]);
        if !has_variable(stem) && namesakes.any(|step| step.slot == Slot::Top && step.site.get("save").is_none()) {
            let message = format!("The step {} saves its own result under this name.", quote(stem));
            self.diagnostics
                .report(&OUTPUT_COLLISION, file, message)
                .help(["Choose another, or give the step a 'save'."]);
        }
    }
}
