//! Runs a `flow` document. Each step starts once the steps that it needs have ended.
//!
//! [`compile`] turns the model into definitions, and [`steps`] runs them from the outside in. [`environment`] gives each
//! expression the context that it may see, and [`values`] converts what goes into a step and what comes out.

mod compile;
mod environment;
mod steps;
mod values;

use std::sync::Arc;

use flowexpr::internals::suggest;
use flowexpr::{Data, Segment, Type};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use indexmap::IndexMap;

pub(super) use self::compile::plan;
use self::compile::{Expression, List};
use self::environment::Environment;
use super::model::Version;
use super::order::Order;
use crate::document::key_path;
use crate::runtime::{ContextLayout, Fault, Plan, Recorder, Start, Status};

struct Flow {
    version: Version,
    /// Each with its type and its default.
    inputs: IndexMap<String, (Type, Option<Data>)>,
    roots: Vec<(String, Type)>,
    list: List,
    outputs: Option<Expression>,
    /// The id of each step, by its index in `order`.
    ids: Vec<String>,
    order: Order,
}

impl Plan for Flow {
    fn layout(&self) -> ContextLayout {
        ContextLayout {
            inputs: &["inputs"],
            derived_roots: if self.version == Version::One {
                &["steps", "item"]
            } else {
                &["steps", "item", "loop", "attempt"]
            },
            output_paths: |id, is_listed| {
                let output = key_path(&["steps", id, "output"]);
                // Under `for_each`, a step's output is the list of its results.
                let element = is_listed.then(|| output.join(&[Segment::Each]));
                element.into_iter().chain([output]).collect()
            },
        }
    }

    fn run(
        self: Arc<Self>,
        start: Start,
        mut recorder: Recorder,
    ) -> BoxFuture<'static, Result<Data, Fault>> {
        async move {
            if let Err(fault) = self.admit(start, &recorder) {
                self.list.pass(&mut recorder, "", Status::Pending, None);
                return Err(fault);
            }
            let endings = self.list.endings();
            let environment = Environment::new(&self).entering(&endings, String::new());
            let outcome = self.list.run(&environment, &recorder).await;
            if !self.order.is_sequence() {
                // The context has the steps in the order in which they ended, which must not show in its final state.
                let ended = self
                    .list
                    .steps
                    .iter()
                    .zip(&endings)
                    .filter_map(|(step, ending)| Some((&step.id, ending.get()?.value.clone())));
                recorder.store_learned(&["steps"], Data::map(ended))?;
            }
            outcome?;
            let Some(outputs) = &self.outputs else {
                return Ok(Data::Null);
            };
            let outputs = environment.resolve(outputs, &mut recorder)?;
            Ok(recorder.conclude(outputs))
        }
        .boxed()
    }
}

impl Flow {
    /// Converts the inputs and the host's roots, and makes the context of them.
    fn admit(&self, start: Start, recorder: &Recorder) -> Result<(), Fault> {
        let undeclared = match &start.inputs {
            Data::Map(given) => given
                .iter()
                .map(|(name, _)| name)
                .find(|&name| !self.inputs.contains_key(name)),
            Data::Null => None,
            _ => return Err(Fault::new("type", "the inputs must be a map")),
        };
        if let Some(name) = undeclared {
            let hint = suggest::hint(name, "inputs", || self.inputs.keys().map(String::as_str));
            let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
            return Err(Fault::new(
                "unknown_name",
                format!("there is no input {}{hint}", suggest::quote(name)),
            )
            .refusing(&["inputs", name]));
        }
        for (name, value) in &start.roots {
            let declared = self
                .roots
                .iter()
                .find(|(root, _)| root == name)
                .map(|(_, ty)| ty);
            recorder.store(
                &[name],
                convert(declared, value, || {
                    format!("the root {}", suggest::quote(name))
                })
                .map_err(|fault| fault.refusing(&["roots", name]))?,
            )?;
        }
        let inputs = self.inputs.iter().map(|(name, (ty, default))| {
            let subject = || format!("the input {}", suggest::quote(name));
            let value = start.inputs.get(name).or(default.as_ref());
            let converted = value
                .ok_or_else(|| Fault::new("missing", format!("{} is not given", subject())))
                .and_then(|value| convert(Some(ty), value, subject));
            Ok((
                name,
                converted.map_err(|fault| fault.refusing(&["inputs", name]))?,
            ))
        });
        recorder.store(
            &["inputs"],
            Data::map(inputs.collect::<Result<Vec<_>, Fault>>()?),
        )?;
        recorder.store(&["steps"], Data::Map(Arc::default()))
    }
}

/// `value` as the type `ty`, if there is one. `subject` names it in a fault.
fn convert(
    ty: Option<&Type>,
    value: &Data,
    subject: impl FnOnce() -> String,
) -> Result<Data, Fault> {
    let Some(ty) = ty else {
        return Ok(value.clone());
    };
    ty.convert(value).map_err(|error| Fault {
        message: format!("{} is refused: {}", subject(), error.message()),
        ..error.into()
    })
}
