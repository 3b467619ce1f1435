//! The `schema` of a step. One that is written in place is no JSON Schema, but maps the names of fields to types.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::fields::{is_among, quote, text_of};
use super::model::{Nesting, Pipeline, Step, StepKind, filled, has_variable};
use crate::document::{Node, Site};

const SCALARS: [&str; 4] = ["str", "int", "float", "bool"];

impl<'d> Step<'d> {
    /// Returns the schema, if the step has one and its type reads it.
    pub fn schema(&self) -> Option<Site<'d>> {
        self.site
            .given("schema")
            .filter(|_| matches!(self.kind, StepKind::Llm | StepKind::Ensemble))
    }

    /// Returns the schema, if it lists its fields in place.
    pub fn inline_schema(&self) -> Option<Site<'d>> {
        let names_file = |schema: &Site<'_>| self.kind == StepKind::Llm && schema.has("$ref");
        self.schema()
            .filter(|schema| schema.is_map() && !names_file(schema))
    }

    /// Returns the first fault of a schema that does not name a class.
    pub fn schema_fault(&self) -> Option<String> {
        let schema = self
            .schema()
            .filter(|schema| text_of(schema.node).is_none())?;
        if self.inline_schema().is_some() {
            return check_fields(&schema).err();
        }
        let Some(file) = schema.get("$ref") else {
            return Some(
                "A schema is 'module:Class', or a mapping from the names of fields to their types."
                    .into(),
            );
        };
        let is_file = |name: &str| {
            has_variable(name)
                || [".yaml", ".yml", ".json"]
                    .iter()
                    .any(|end| name.to_lowercase().ends_with(end))
        };
        let fits = schema.entries().count() == 1 && is_file(file.text());
        (!fits).then(|| {
            "'$ref' stands alone, and names a file that ends in '.yaml', '.yml' or '.json'.".into()
        })
    }
}

fn check_fields(schema: &Site<'_>) -> Result<(), String> {
    schema.entries().try_for_each(|(name, field)| {
        let fault = |cause: &str| format!("The field {} {cause}.", quote(name));
        if field.key.and_then(text_of).is_none() {
            return Err(fault("needs quotes around its name, which YAML does not read as a string"));
        }
        if name.starts_with('_') {
            return Err(fault("cannot have a name that starts with '_'"));
        }
        let written = field.str_at("type").or(field.as_str()).ok_or_else(|| fault("has no type"))?;
        let trimmed = written.trim();
        let base = trimmed.strip_suffix("|None").or_else(|| trimmed.strip_suffix("| None")).unwrap_or(trimmed).trim();
        if base == "list" {
            match field.get("items") {
                Some(items) if items.is_map() => check_fields(&items)?,
                Some(items) if is_among(&items, &SCALARS) => {}
                _ => return Err(fault("is a 'list', so it needs 'items': 'str', 'int', 'float', 'bool' or a schema")),
            }
        } else if !is_type(base) && !has_variable(written) {
            return Err(fault(
                "has an unknown type. A type is T, 'list[T]' or 'dict[str, T]', and may end in '| None'. \
                 T is 'str', 'int', 'float' or 'bool'",
            ));
        }
        field.given("vocab").and_then(|vocab| vocabulary_fault(&vocab)).map_or(Ok(()), |cause| Err(fault(cause)))
    })
}

fn is_type(text: &str) -> bool {
    let inside = |opening: &str| text.strip_prefix(opening)?.strip_suffix(']');
    let values = inside("dict[")
        .and_then(|pair| pair.split_once(','))
        .filter(|(keys, _)| keys.trim() == "str");
    SCALARS.contains(
        &inside("list[")
            .or(values.map(|(_, values)| values))
            .unwrap_or(text)
            .trim(),
    )
}

fn vocabulary_fault(vocab: &Site<'_>) -> Option<&'static str> {
    let is_auto = |policy| is_among(&policy, &["auto"]);
    let are_strings = |known: &Node| {
        known
            .as_list()
            .is_some_and(|terms| terms.iter().all(|it| text_of(it).is_some()))
    };
    if text_of(vocab.node).is_some() {
        None
    } else if !vocab.is_map() {
        Some("has a 'vocab' that is neither the name of a file nor a mapping")
    } else if vocab.has("persist") || !vocab.get("growth_policy").is_none_or(is_auto) {
        Some(
            "has a 'vocab' with 'persist' or a 'growth_policy' other than 'auto', which only a file may have",
        )
    } else {
        (!vocab.node.get("known").is_none_or(are_strings))
            .then_some("has a 'vocab' whose 'known' is no list of strings")
    }
}

/// The names that may follow a step's own, for each step whose result is sure to be a model of an inline schema.
pub(super) struct KnownFields<'d>(HashMap<&'d str, IndexSet<&'d str>>);

impl<'d> KnownFields<'d> {
    pub fn of(pipeline: &Pipeline<'d>) -> Self {
        let (mut known, mut unknown) = (HashMap::<_, IndexSet<_>>::new(), HashSet::new());
        let is_lax =
            |site: &Site<'_>| site.get("schema_strict").and_then(|it| it.as_bool()) == Some(false);
        for (at, step) in pipeline
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.kind != StepKind::Member)
        {
            let Some(name) = step.site.str_at("name") else {
                continue;
            };
            let members = || {
                pipeline
                    .steps_in(Some(at), Nesting::Member)
                    .map(|at| &pipeline.steps[at])
            };
            let member_names = || members().filter_map(|member| member.name()?.as_str());
            let lets_dict_through = is_lax(&step.site)
                || members().any(|member| is_lax(&member.site))
                || step.kind == StepKind::Ensemble
                    && filled(&step.site, "judge").is_some_and(|judge| is_lax(&judge));
            match step.inline_schema() {
                Some(schema)
                    if !lets_dict_through
                        && step.schema_fault().is_none()
                        && !member_names().any(has_variable) =>
                {
                    known.entry(name).or_default().extend(
                        schema
                            .entries()
                            .map(|(field, _)| field)
                            .chain(member_names()),
                    );
                }
                _ => _ = unknown.insert(name),
            }
        }
        known.retain(|name, _| !unknown.contains(name));
        Self(known)
    }

    /// Returns the fields of `step`, if they are known and `steps.STEP.FIELD` reads none of them.
    pub fn lacking(&self, step: &str, field: &str) -> Option<&IndexSet<&'d str>> {
        self.0
            .get(step)
            .filter(|fields| field != "value" && !fields.contains(field))
    }
}
