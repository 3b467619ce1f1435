//! The types of inputs and outputs, and the defaults that must fit them.

mod fixes;

use flowexpr::internals::suggest;
use flowexpr::{Data, Error, ErrorKind, Fix, Type};
use indexmap::IndexMap;

use super::names::Names;
use super::rules::{TYPE, UNQUOTED_TYPE};
use super::{keys, shape};
use crate::document::{Site, Style};
use crate::lint::{Diagnostics, slips};

pub struct Inputs<'d> {
    pub names: Names<'d>,
    types: IndexMap<&'d str, Type>,
}

impl<'d> Inputs<'d> {
    pub fn read(diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) -> Self {
        let mut inputs = Self {
            names: Names::new("input"),
            types: IndexMap::new(),
        };
        let Some(site) = top.get("inputs") else {
            return inputs;
        };
        if !site.is_map() {
            shape::refuse(
                diagnostics,
                &site,
                "`inputs` must be a map from names to types",
            );
            inputs.names.is_complete = false;
        }
        for (name, declaration) in site.entries() {
            inputs.names.define(diagnostics, name, &declaration, 0);
            inputs
                .types
                .insert(name, declared_type(diagnostics, &declaration));
        }
        inputs
    }

    /// Each input with its type, and its default if the document `top` gives one.
    pub fn declared(&self, top: &Site<'_>) -> IndexMap<String, (Type, Option<Data>)> {
        let default = |name| top.node.get("defaults")?.get(name)?.to_data().ok();
        self.types
            .iter()
            .map(|(&name, ty)| (name.to_owned(), (ty.clone(), default(name))))
            .collect()
    }

    /// The type of the root `inputs`.
    pub fn ty(&self) -> Type {
        if self.names.is_complete {
            Type::record(self.types.clone(), true)
        } else {
            Type::json()
        }
    }

    pub fn check_defaults(&self, diagnostics: &mut Diagnostics<'d>, defaults: &Site<'d>) {
        if !defaults.is_map() {
            shape::refuse(
                diagnostics,
                defaults,
                "`defaults` must be a map from the names of inputs to values",
            );
        }
        if diagnostics.is_for_editor() {
            keys::offer_fields(diagnostics, defaults, &self.ty());
        }
        for (name, value) in defaults.entries() {
            let data = shape::data(diagnostics, &value);
            let quoted = suggest::quote(name);
            if let Some(ty) = self.types.get(name) {
                if let Some(Err(error)) = data.map(|data| ty.convert(&data)) {
                    diagnostics.report(
                        &TYPE,
                        &value,
                        format!("{quoted} cannot have this default: {}", error.message()),
                    );
                }
            } else if self.names.is_complete {
                self.names
                    .report_absent(diagnostics, &value.at_key(), None, name);
            }
        }
    }
}

/// The type that is written at `site`. A faulty one is `json`, so that its uses are not reported too.
pub fn declared_type(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>) -> Type {
    slips::check_schema(diagnostics, site);
    if site.as_str().is_none() && !site.is_map() {
        shape::refuse(
            diagnostics,
            site,
            "a type must be a type expression in quotes, such as \"string\", or a JSON Schema",
        );
        return Type::json();
    }
    let is_sound = check_expressions(diagnostics, site);
    let Some(declaration) = shape::data(diagnostics, site).filter(|_| is_sound) else {
        return Type::json();
    };
    diagnostics
        .schema_reader
        .read_type(&declaration)
        .unwrap_or_else(|error| {
            if error.kind() != ErrorKind::Syntax
                || !fixes::report_refused(diagnostics, site, &declaration)
            {
                report(diagnostics, site, &error);
            }
            Type::json()
        })
}

/// Checks each string that stands where a schema belongs, and tells whether all are well formed.
fn check_expressions(diagnostics: &mut Diagnostics<'_>, schema: &Site<'_>) -> bool {
    if let Some(expression) = schema.as_str() {
        require_quotes(diagnostics, schema, expression);
        return Type::parse(expression)
            .inspect_err(|error| report(diagnostics, schema, error))
            .is_ok();
    }
    let mut is_sound = true;
    for (keyword, value) in schema.entries() {
        let inner: Vec<_> = match keyword {
            "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions" => {
                value.entries().map(|(_, it)| it).collect()
            }
            "anyOf" | "oneOf" | "allOf" | "prefixItems" => value.items().collect(),
            "items" if value.is_list() => value.items().collect(),
            "items" | "additionalItems" | "additionalProperties" => vec![value],
            "not" | "if" | "then" | "else" | "contains" | "propertyNames" => vec![value],
            _ => continue,
        };
        for site in inner {
            is_sound &= check_expressions(diagnostics, &site);
        }
    }
    is_sound
}

fn require_quotes(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>, expression: &str) {
    if site.node.style().is_quoted() {
        return;
    }
    let quoted = shape::quoted(expression.trim_end());
    let is_on_one_line = !diagnostics.document.text()[site.node.span()].contains(['\n', '\r']);
    let finding = diagnostics.report(&UNQUOTED_TYPE, site, "a type expression must be in quotes");
    finding.help([format!("write {}", suggest::quote(&quoted))]);
    if site.node.style() == Style::Plain && !expression.is_empty() && is_on_one_line {
        finding.safe_fix(Fix::new(site.node.span(), quoted));
    }
}

/// Reports a fault of the type at `declaration`, at the part of it that the error names.
fn report(diagnostics: &mut Diagnostics<'_>, declaration: &Site<'_>, error: &Error) {
    let part = error
        .diagnostic()
        .path
        .0
        .iter()
        .try_fold(declaration.clone(), |site, segment| site.follow(segment));
    let part = part.as_ref().unwrap_or(declaration);
    // A keyword may hold a list of names, of which the error is about one.
    let name = part
        .items()
        .find(|item| item.as_str() == Some(&error.diagnostic().source));
    diagnostics.forward(error.diagnostic().clone(), name.as_ref().unwrap_or(part));
}
