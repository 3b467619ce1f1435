//! Checks what holds no expressions: the header of a document, and each step's output, permissions and settings.

mod code;
mod on_failure;

use std::collections::HashSet;

use flowexpr::internals::suggest::{self, Hint, quote};

use super::check::{report_name_under, report_under};
use super::model::{Step, StepKind, StepList, number_at};
use super::{rules, schema};
use crate::document::{Node, Site};
use crate::lint::{Diagnostics, Rule};

pub(super) const API_VERSION: &str = "littleworkflow.dev/v0.1";
const MODES: [&str; 5] = ["text", "object", "array", "choice", "json"];

/// Checks the header and the settings of all steps.
pub(super) fn check<'d>(
    diagnostics: &mut Diagnostics<'d>,
    top: &Site<'d>,
    list: Option<&StepList<'d>>,
) {
    let allowed = |key| {
        let names = top
            .get("permissions")
            .and_then(|permissions| permissions.get(key));
        names
            .as_ref()
            .and_then(strings)
            .unwrap_or_default()
            .into_iter()
            .collect()
    };
    let mut checker = SettingsChecker {
        diagnostics,
        models: allowed("models"),
        tools: allowed("tools"),
    };
    checker.header(top);
    if let Some(list) = list {
        checker.list(list);
        if let Some((step, message)) = output_mismatch(top, list) {
            report_under(
                diagnostics,
                &rules::OUTPUT_MISMATCH,
                &step.site,
                &["output"],
                message,
            );
        }
    }
}

/// Returns the terminal step and a message, if its type is known to differ from that of the workflow's output.
pub(super) fn output_mismatch<'l, 'd>(
    top: &Site<'d>,
    list: &'l StepList<'d>,
) -> Option<(&'l Step<'d>, String)> {
    let type_of = |schema: &Node| schema::known_type(&schema.to_data().ok()?).map(str::to_owned);
    let wanted = type_of(top.node.get("output")?.get("schema")?)?;
    let step = *list.terminals().first()?;
    let given = match step.output_mode()? {
        "text" | "choice" => "string".to_owned(),
        mode @ ("object" | "array") => mode.to_owned(),
        _ => type_of(step.output_schema()?)?,
    };
    let message = || {
        format!(
            "the last step {} gives the type `{given}`, but the workflow's output has `{wanted}`",
            quote(step.id)
        )
    };
    (given != wanted).then(|| (step, message()))
}

fn strings<'d>(site: &Site<'d>) -> Option<Vec<&'d str>> {
    site.node.as_list()?.iter().map(Node::as_str).collect()
}

fn text<'d>(site: &Site<'d>, key: &str) -> Option<&'d str> {
    site.str_at(key).filter(|text| !text.is_empty())
}

fn whole(site: &Site<'_>, key: &str) -> Option<f64> {
    number_at(&site.get(key)?).filter(|number| number.fract() == 0.0)
}

struct SettingsChecker<'c, 'd> {
    diagnostics: &'c mut Diagnostics<'d>,
    models: HashSet<&'d str>,
    tools: HashSet<&'d str>,
}

impl<'d> SettingsChecker<'_, 'd> {
    /// Reports that the value at `keys` below `site` must be as `demand` says, unless that `holds`. Returns `holds`.
    fn require(
        &mut self,
        holds: bool,
        rule: &Rule,
        site: &Site<'d>,
        keys: &[&str],
        demand: &str,
    ) -> bool {
        if !holds {
            self.report(rule, site, keys, &format!("must be {demand}"));
        }
        holds
    }

    fn report(&mut self, rule: &Rule, site: &Site<'d>, keys: &[&str], problem: &str) {
        report_under(
            self.diagnostics,
            rule,
            site,
            keys,
            format!("`{}` {problem}", keys.join(".")),
        );
    }

    /// Requires one of `words` under `key`, and returns it.
    fn word(&mut self, rule: &Rule, site: &Site<'d>, key: &str, words: &[&str]) -> Option<&'d str> {
        let given = site.str_at(key);
        if given.is_some_and(|word| words.contains(&word)) {
            return given;
        }
        let demand = if let [only] = words {
            quote(only)
        } else {
            format!("one of {}", suggest::listing(words.iter().copied()))
        };
        let hint = given.and_then(|word| Hint::nearest(word, words.iter().copied()));
        report_name_under(
            self.diagnostics,
            rule,
            site,
            &[key],
            format!("`{key}` must be {demand}"),
            hint,
        );
        None
    }

    /// Returns the object under `key`, and reports anything else that is there.
    fn optional_object(&mut self, rule: &Rule, site: &Site<'d>, key: &str) -> Option<Site<'d>> {
        site.get(key)
            .filter(|value| self.require(value.is_map(), rule, site, &[key], "an object"))
    }

    fn object(&mut self, rule: &Rule, site: &Site<'d>, key: &str) -> Option<Site<'d>> {
        let object = site.get(key).filter(Site::is_map);
        self.require(object.is_some(), rule, site, &[key], "an object");
        object
    }

    fn header(&mut self, top: &Site<'d>) {
        let rule = &rules::SCHEMA_INVALID;
        self.word(rule, top, "apiVersion", &[API_VERSION]);
        self.word(rule, top, "kind", &["Workflow"]);
        if let Some(metadata) = self.object(rule, top, "metadata") {
            self.require(
                text(&metadata, "name").is_some(),
                rule,
                &metadata,
                &["name"],
                "a string that is not empty",
            );
        }
        for port in ["input", "output"] {
            match top.get(port).and_then(|port| port.get("schema")) {
                Some(schema) => self.schema(&schema),
                None => self.report(
                    rule,
                    top,
                    &[port],
                    "must be an object with a `schema`, which may be `true`",
                ),
            }
        }
        let Some(permissions) = self.optional_object(rule, top, "permissions") else {
            return;
        };
        for key in ["models", "tools", "secrets", "network"] {
            match permissions.get(key).map(|names| strings(&names)) {
                Some(None) => {
                    self.report(rule, &permissions, &[key], "must be an array of strings")
                }
                Some(Some(names)) if !names.is_empty() && matches!(key, "secrets" | "network") => {
                    self.report(
                        &rules::UNIMPLEMENTED,
                        &permissions,
                        &[key],
                        "is not implemented, so it must be empty",
                    );
                }
                _ => {}
            }
        }
    }

    fn schema(&mut self, site: &Site<'d>) {
        if let Ok(Err(violation)) = site.node.to_data().as_ref().map(schema::validate) {
            let message = violation.describe("the schema");
            self.diagnostics
                .report(
                    &rules::SCHEMA_INVALID,
                    &site.below(&violation.path),
                    message,
                )
                .filed_under(site.path());
        }
    }

    fn list(&mut self, list: &StepList<'d>) {
        for step in &list.steps {
            self.step(step);
            // The body of a parallel step without settings is not looked at.
            if let Some(body) = &step.body
                && step.site.get("with").is_some_and(|with| with.is_map())
            {
                self.list(body);
            }
        }
    }

    fn step(&mut self, step: &Step<'d>) {
        let site = &step.site;
        let is_bool = site
            .get("sensitive")
            .is_none_or(|it| it.as_bool().is_some());
        self.require(
            is_bool,
            &rules::INVALID_SENSITIVE,
            site,
            &["sensitive"],
            "`true` or `false`",
        );
        if !step.is_decision() {
            self.output(step);
        } else if site.has("output") {
            self.report(
                &rules::DECISION_OUTPUT,
                site,
                &["output"],
                "is not allowed on a decision",
            );
        }
        let Some(kind) = step.kind else { return };
        match kind {
            StepKind::Generate => self.permitted(
                site,
                &["with", "model"],
                [&rules::MISSING_MODEL, &rules::DISALLOWED_MODEL],
            ),
            StepKind::Tool => self.permitted(
                site,
                &["with", "tool"],
                [&rules::MISSING_TOOL, &rules::DISALLOWED_TOOL],
            ),
            StepKind::Code => self.code(site),
            StepKind::Parallel => self.parallel(step),
            StepKind::Decision => {}
        }
        if let Some(on_failure) = self.optional_object(&rules::INVALID_FIXER, site, "onFailure") {
            self.fixer(&on_failure, kind);
            self.repair(&on_failure, kind);
        }
    }

    fn output(&mut self, step: &Step<'d>) {
        let (Some(output), Some(mode)) = (
            step.site.get("output"),
            step.output_mode().filter(|mode| MODES.contains(mode)),
        ) else {
            let message = format!(
                "`output` must be an object whose `mode` is one of {}",
                suggest::listing(MODES)
            );
            let hint = step
                .output_mode()
                .and_then(|mode| Hint::nearest(mode, MODES));
            let finding = report_name_under(
                self.diagnostics,
                &rules::INVALID_OUTPUT,
                &step.site,
                &["output", "mode"],
                message,
                hint,
            );
            let mut path = finding.diagnostic.path.clone();
            path.0.pop();
            finding.filed_under(path);
            return;
        };
        for key in ["name", "description"] {
            let is_string = output.get(key).is_none_or(|value| value.as_str().is_some());
            self.require(
                is_string,
                &rules::INVALID_OUTPUT_METADATA,
                &output,
                &[key],
                "a string",
            );
        }
        match (mode, output.get("schema")) {
            ("object" | "array", None) => self.report(
                &rules::MISSING_SCHEMA,
                &output,
                &["schema"],
                "is needed in this mode",
            ),
            ("object" | "array" | "json", Some(schema)) => self.schema(&schema),
            ("choice", _) => {
                let values = output.get("values").filter(Site::is_list);
                self.require(
                    values.is_some(),
                    &rules::MISSING_VALUES,
                    &output,
                    &["values"],
                    "an array of strings",
                );
                for value in values
                    .iter()
                    .flat_map(Site::items)
                    .filter(|value| value.as_str().is_none())
                {
                    self.diagnostics.report(
                        &rules::INVALID_VALUES,
                        &value,
                        "a value to choose must be a string",
                    );
                }
            }
            _ => {}
        }
    }

    /// Checks that `keys` lead to the name of a model or a tool that the document's `permissions` list.
    fn permitted(&mut self, site: &Site<'d>, keys: &[&str; 2], [missing, disallowed]: [&Rule; 2]) {
        let Some(name) = site.get(keys[0]).and_then(|parent| text(&parent, keys[1])) else {
            self.report(
                missing,
                site,
                keys,
                &format!("must be the name of a {}", keys[1]),
            );
            return;
        };
        let allowed = if keys[1] == "tool" {
            &self.tools
        } else {
            &self.models
        };
        if !allowed.contains(name) {
            let message = format!("{} is not among `permissions.{}s`", quote(name), keys[1]);
            let mut names = Vec::from_iter(
                allowed
                    .iter()
                    .copied()
                    .filter(|_| !self.diagnostics.is_full()),
            );
            names.sort_unstable();
            report_name_under(
                self.diagnostics,
                disallowed,
                site,
                keys,
                message,
                Hint::nearest(name, names),
            );
        }
    }

    fn parallel(&mut self, step: &Step<'d>) {
        if let Some(with) = step.site.get("with").filter(Site::is_map) {
            let matches_items = with
                .get("cardinality")
                .is_some_and(|it| it.str_at("kind") == Some("matches_items"));
            self.require(
                matches_items,
                &rules::INVALID_CARDINALITY,
                &with,
                &["cardinality", "kind"],
                "`matches_items`",
            );
            let branches = whole(&with, "maxBranches");
            let concurrency = whole(&with, "maxConcurrency");
            let is_valid = branches.is_some_and(|most| (1.0..=100.0).contains(&most));
            self.require(
                is_valid,
                &rules::INVALID_BRANCHES,
                &with,
                &["maxBranches"],
                "an integer from 1 to 100",
            );
            let is_valid =
                concurrency.is_some_and(|most| (1.0..=branches.unwrap_or(most)).contains(&most));
            self.require(
                is_valid,
                &rules::INVALID_CONCURRENCY,
                &with,
                &["maxConcurrency"],
                "an integer from 1 to `maxBranches`",
            );
            self.word(
                &rules::INVALID_FAILURE_MODE,
                &with,
                "failureMode",
                &["fail_fast", "all_settled"],
            );
            if let Some(fan_in) = self.object(&rules::INVALID_FAN_IN, &with, "fanIn") {
                self.word(
                    &rules::INVALID_FAN_IN,
                    &fan_in,
                    "order",
                    &["input", "itemKey"],
                );
                self.word(&rules::INVALID_FAN_IN, &fan_in, "output", &["array"]);
            }
        }
        match (step.output_mode(), step.site.get("output")) {
            (Some("array"), Some(output)) => {
                let Some(schema) = self.object(&rules::INVALID_FAN_IN, &output, "schema") else {
                    return;
                };
                let demand = "an object's schema that requires `itemKey`, `status` and `artifacts`, and has properties for those \
                              and for `output`, `outputRef` or `error`";
                let is_valid = schema.get("items").is_some_and(|items| is_envelope(&items));
                self.require(
                    is_valid,
                    &rules::INVALID_FAN_IN,
                    &schema,
                    &["items"],
                    demand,
                );
            }
            (Some(mode), Some(output)) if MODES.contains(&mode) => {
                self.report(
                    &rules::INVALID_FOR_STEP,
                    &output,
                    &["mode"],
                    "must be `array` for a parallel step",
                );
            }
            _ => {}
        }
    }
}

/// Whether `schema` describes the element that a parallel step gives for one branch.
fn is_envelope(schema: &Site<'_>) -> bool {
    let required = schema
        .get("required")
        .as_ref()
        .and_then(strings)
        .unwrap_or_default();
    let has = |name| {
        schema
            .get("properties")
            .is_some_and(|properties| properties.has(name))
    };
    schema
        .get("type")
        .is_none_or(|ty| ty.text() == "object" || ty.items().any(|name| name.text() == "object"))
        && ["itemKey", "status", "artifacts"]
            .into_iter()
            .all(|name| required.contains(&name) && has(name))
        && ["output", "outputRef", "error"].into_iter().any(has)
}
