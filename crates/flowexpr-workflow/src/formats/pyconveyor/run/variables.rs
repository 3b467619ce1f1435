//! The variables of a pipeline. A run replaces each `${NAME}` in the file's strings, so names and expressions may then
//! hold secrets. Reports take those from a second copy of the file, in which secret variables are replaced by the mask.

use std::sync::Arc;

use flowexpr::pyconveyor::refuse_fields;
use flowexpr::{Context, Data, Mode, Secrets};

use super::objects::Models;
use crate::document::{Content, Node, Site};
use crate::formats::pyconveyor::model::{has_variable, variables};
use crate::formats::pyconveyor::schema::KnownFields;
use crate::runtime::{Fault, Field, Planner, Recorder, Resolved, StepRecorder};

/// Returns `node` with each `${NAME}` in its strings replaced, if `value_of` knows it.
pub fn expanded<'e>(node: &Node, value_of: &impl Fn(&str) -> Option<&'e Data>) -> Node {
    let content = match node.content() {
        Content::List(items) => {
            Content::List(items.iter().map(|item| expanded(item, value_of)).collect())
        }
        Content::Map(mapping) => {
            let mut mapping = mapping.clone();
            for value in Arc::make_mut(&mut mapping).values_mut() {
                *value = expanded(value, value_of);
            }
            Content::Map(mapping)
        }
        Content::Scalar(Data::Str(text)) if has_variable(text) => {
            let mut result = String::new();
            let mut copied = 0;
            for span in variables(text) {
                if let Some(value) = value_of(&text[span.start + 2..span.end - 1]) {
                    result += &text[copied..span.start];
                    result += &value.to_unquoted();
                    copied = span.end;
                }
            }
            Content::Scalar((result + &text[copied..]).into())
        }
        content => content.clone(),
    };
    Node {
        content,
        ..node.clone()
    }
}

/// Returns whether a string at or below `node` has a variable whose name `is_wanted` accepts.
pub fn holds_variable(node: &Node, is_wanted: &impl Fn(&str) -> bool) -> bool {
    match node.content() {
        Content::List(items) => items.iter().any(|item| holds_variable(item, is_wanted)),
        Content::Map(mapping) => mapping
            .iter()
            .any(|(_, entry)| holds_variable(entry.value(), is_wanted)),
        Content::Scalar(Data::Str(text)) => {
            variables(text).any(|span| is_wanted(&text[span.start + 2..span.end - 1]))
        }
        _ => false,
    }
}

/// Returns the tree as data. Keys that the format ignores may hold anything, which becomes null.
pub fn plain(node: &Node) -> Data {
    match node.content() {
        Content::List(items) => Data::list(items.iter().map(plain)),
        Content::Map(entries) => Data::map(
            entries
                .iter()
                .map(|(key, entry)| (key, plain(entry.value()))),
        ),
        _ => node.as_scalar().cloned().unwrap_or_default(),
    }
}

/// A name, in which variables may have been replaced.
#[derive(Clone, Default)]
pub struct StepName {
    /// Expressions and the ids of tasks use this form.
    pub real: String,
    /// Reports use this form, in which secret variables are masked.
    pub shown: String,
    /// Scenarios and graphs use this form, which is the one in the file.
    pub written: String,
}

impl StepName {
    /// Returns both names with `separator` between them.
    pub fn join(&self, separator: &str, other: &Self) -> Self {
        let join = |part: fn(&Self) -> &String| [part(self), separator, part(other)].concat();
        Self {
            real: join(|name| &name.real),
            shown: join(|name| &name.shown),
            written: join(|name| &name.written),
        }
    }

    pub fn plain(text: &str) -> Self {
        Self {
            real: text.to_owned(),
            shown: text.to_owned(),
            written: text.to_owned(),
        }
    }
}

/// The file in two more forms than the one that is compiled. All three have the same keys and lengths.
#[derive(Clone, Copy)]
pub struct OtherForms<'d> {
    /// In this form, secret variables are replaced by the mask.
    pub masked: &'d Node,
    /// In this form, no variable is replaced.
    pub written: &'d Node,
}

impl OtherForms<'_> {
    /// Returns the value at `site` as the name of a step.
    pub fn name(self, site: &Site<'_>) -> StepName {
        let path = site.path();
        let text_in = |form: &Node| {
            form.at(&path)
                .map(|node| plain(node).to_unquoted())
                .unwrap_or_default()
        };
        StepName {
            real: plain(site.node).to_unquoted(),
            shown: text_in(self.masked),
            written: text_in(self.written),
        }
    }

    /// Compiles what `select` makes of the value at `site`.
    pub fn compile(
        self,
        planner: &mut Planner<'_>,
        mode: Mode,
        site: &Site<'_>,
        select: fn(&Node) -> Data,
    ) -> MaskedField {
        let path = site.path();
        let source = select(site.node);
        let public = self.masked.at(&path).map(select).unwrap_or_default();
        let field = planner.field_from(mode, path, Ok(source.clone()));
        MaskedField {
            field,
            concealed: (!source.is_identical_to(&public)).then_some((source, public)),
        }
    }
}

/// A compiled field that keeps the secrets written into its source out of reports.
pub struct MaskedField {
    field: Field,
    /// The source and its masked form, if a secret is written into it.
    concealed: Option<(Data, Data)>,
}

impl MaskedField {
    /// Makes each read of a field that its step's schema lacks fail, whatever the result holds.
    pub fn held_to(mut self, fields: &KnownFields<'_>) -> Self {
        if let Ok(program) = &mut self.field.program {
            *program = refuse_fields(program, &|step, field| {
                fields.lacking(step, field).is_some()
            });
        }
        self
    }

    /// Returns the warnings of evaluating it on `context`. They quote no source into which a secret is written.
    pub fn warnings(&self, models: &Models, context: &Context) -> Vec<Fault> {
        let mut warnings = models.warnings(&self.field, context);
        if self.concealed.is_some() {
            for diagnostic in warnings
                .iter_mut()
                .filter_map(|warning| warning.diagnostic.as_mut())
            {
                diagnostic.source = "".into();
                diagnostic.span = 0..0;
            }
        }
        warnings
    }

    pub fn resolve(&self, recorder: &Recorder, context: &Context) -> Result<Resolved, Fault> {
        let resolved = recorder
            .resolve(&self.field, context)
            .map_err(|fault| self.without_source(fault))?;
        Ok(match &self.concealed {
            Some((source, public)) => {
                let reads = recorder.fingerprint_of_reads(&self.field, context);
                let fingerprint = reads.map(|reads| Data::list([public.clone(), reads]));
                Resolved {
                    shown: mask_result(&resolved.shown, source, public),
                    is_secret: true,
                    fingerprint,
                    ..resolved
                }
            }
            None => resolved,
        })
    }

    pub fn test(&self, step: &StepRecorder, context: &Context) -> Result<bool, Fault> {
        let holds = step
            .test(&self.field, context)
            .map_err(|fault| self.without_source(fault));
        if self.concealed.is_some() {
            step.update(|step| {
                step.conditions
                    .last_mut()
                    .map(|verdict| verdict.explanation = None)
            });
        }
        holds
    }

    /// Replaces the message of a fault, which quotes the source, if a secret is written into that.
    fn without_source(&self, fault: Fault) -> Fault {
        if self.concealed.is_none() {
            return fault;
        }
        let message = format!(
            "`{}` failed; the cause is not shown, since a secret variable is written into it",
            self.field.path
        );
        Fault {
            message,
            diagnostic: None,
            ..fault
        }
    }
}

/// Returns `result` without the parts that come from strings in which `source` and `public` differ.
fn mask_result(result: &Data, source: &Data, public: &Data) -> Data {
    match (result, source, public) {
        _ if source.is_identical_to(public) => result.clone(),
        (Data::List(items), Data::List(source), Data::List(public)) => Data::list(
            items
                .iter()
                .zip(source.iter().zip(public.iter()))
                .map(|(item, (source, public))| mask_result(item, source, public)),
        ),
        (Data::Map(entries), Data::Map(_), _) => {
            Data::map(entries.iter().filter_map(|(key, value)| {
                Some((key, mask_result(value, source.get(key)?, public.get(key)?)))
            }))
        }
        _ => Secrets::MASK.into(),
    }
}
