//! Reads the `output` contract of an expr cell, and checks a result against it.

use super::schema::{Problem, Schema};
use crate::base::suggest::quote;
use crate::error::{Error, Phase};
use crate::value::{Data, ToValue, key_order};

/// The `output` contract of an expr cell.
#[derive(Clone, Debug)]
pub struct Output(OutputKind);

#[derive(Clone, Debug)]
enum OutputKind {
    Text,
    Choice(Vec<String>),
    Json(Box<Schema>),
}

impl Output {
    /// Reads `{"kind": "text"}`, `{"kind": "choice", "labels": […]}` or `{"kind": "json", "schema": {…}}`. The last may
    /// have a `schemaVersion` of 2 or 3.
    ///
    /// # Errors
    /// `syntax`, of phase `check`, for anything else.
    pub fn new(contract: &Data) -> Result<Self, Error> {
        read_kind(contract)
            .map(Self)
            .map_err(|message| Error::syntax(message).in_phase(Phase::Check))
    }

    /// Returns whether `value` keeps the contract.
    pub fn accepts(&self, value: &Data) -> bool {
        self.breach(value).is_none()
    }

    /// Says how `value` first breaks the contract, if it does.
    pub(crate) fn breach(&self, value: &Data) -> Option<String> {
        match &self.0 {
            OutputKind::Text => value.as_str().is_none().then(|| "it is no string".into()),
            OutputKind::Choice(labels) => {
                let is_label = labels
                    .iter()
                    .any(|label| Some(label.as_str()) == value.as_str());
                (!is_label).then(|| "it is none of the `labels`".into())
            }
            OutputKind::Json(schema) => {
                schema.test(value).err().map(|Problem { path, predicate }| {
                    if path.0.is_empty() {
                        format!("it {predicate}")
                    } else {
                        format!("`{path}` {predicate}")
                    }
                })
            }
        }
    }
}

fn read_kind(contract: &Data) -> Result<OutputKind, String> {
    const LABELS: &str = "`labels` must be 1 to 32 different strings of at most 64 characters";
    let (Data::Map(fields), Some(name @ ("text" | "choice" | "json"))) =
        (contract, contract.get("kind").and_then(Data::as_str))
    else {
        return Err("`output` must be an object whose `kind` is `text`, `choice` or `json`".into());
    };
    let is_known = |key| {
        matches!(
            (name, key),
            (_, "kind") | ("choice", "labels") | ("json", "schema" | "schemaVersion")
        )
    };
    if let Some((key, _)) = fields.iter().find(|&(key, _)| !is_known(key)) {
        return Err(format!(
            "an expr cell's `output` of kind `{name}` cannot have {}",
            quote(key)
        ));
    }
    Ok(match name {
        "text" => OutputKind::Text,
        "choice" => OutputKind::Choice(read_labels(contract.get("labels")).ok_or(LABELS)?),
        _ => OutputKind::Json(Box::new(read_schema(contract)?)),
    })
}

/// Reads the labels of a `choice`, or returns `None` if they are not valid.
fn read_labels(labels: Option<&Data>) -> Option<Vec<String>> {
    let Data::List(labels) = labels? else {
        return None;
    };
    let is_new = |at: usize| !labels[..at].contains(&labels[at]);
    let label = |at: usize| {
        labels[at]
            .as_str()
            .filter(|label| key_order::utf16_length(label) <= 64 && is_new(at))
            .map(str::to_owned)
    };
    if (1..=32).contains(&labels.len()) {
        (0..labels.len()).map(label).collect()
    } else {
        None
    }
}

/// Reads the `schema` of a `json` contract by the rules of its `schemaVersion`.
fn read_schema(contract: &Data) -> Result<Schema, String> {
    let version = match contract
        .get("schemaVersion")
        .map(|version| version.to_value().as_f64())
    {
        None => 1,
        Some(Some(2.0)) => 2,
        Some(Some(3.0)) => 3,
        Some(_) => {
            return Err("`schemaVersion` must be 2 or 3, or be left out for version 1".into());
        }
    };
    let schema = contract
        .get("schema")
        .ok_or("an `output` of kind `json` needs an object as its `schema`")?;
    Schema::new(schema, version).map_err(|problem| {
        let Problem { path, predicate } = problem.under("schema");
        format!("`{path}` {predicate}")
    })
}
