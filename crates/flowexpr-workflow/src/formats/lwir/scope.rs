//! What the steps of one list can see.

use flowexpr::suggest::quote;
use flowexpr::{Engine, Type};
use indexmap::IndexMap;

use super::schemas;
use super::steps::{Step, StepList, name_hints};
use crate::document::site::Site;
use crate::lint::Diagnostics;

/// What a list gets from outside.
pub(super) struct Surroundings<'s, 'd> {
    pub schema_reader: Engine,
    pub input: Type,
    /// The type of `item`, which only a body has.
    pub item: Option<Type>,
    /// The list that holds the parallel step.
    pub parent: Option<&'s StepList<'d>>,
    /// The steps that the parallel step needs.
    pub steps: IndexMap<&'d str, &'s Step<'d>>,
}

impl Surroundings<'_, '_> {
    pub fn of_document(top: &Site<'_>, schema_reader: Engine) -> Self {
        let input = schemas::declared(&schema_reader, top.node.get("input").and_then(|input| input.get("schema")));
        Self { schema_reader, input, item: None, parent: None, steps: IndexMap::new() }
    }
}

pub(super) struct Scope<'s, 'd> {
    pub list: &'s StepList<'d>,
    pub around: Surroundings<'s, 'd>,
}

impl<'s, 'd> Scope<'s, 'd> {
    pub fn is_body(&self) -> bool {
        self.around.parent.is_some()
    }

    pub fn visible(&self, id: &str) -> Option<&'s Step<'d>> {
        self.list.get(id).or_else(|| self.around.steps.get(id).copied())
    }

    /// All that are visible.
    pub fn steps(&self) -> impl Iterator<Item = &'s Step<'d>> {
        self.list.distinct().chain(self.around.steps.values().copied())
    }

    /// What the body of `parallel`, a step of this list, gets.
    pub fn around_body(&self, parallel: &Step<'d>, item: Type) -> Surroundings<'s, 'd> {
        let steps = parallel.needs.iter().filter_map(|need| Some((need.id, self.visible(need.id)?))).collect();
        Surroundings {
            schema_reader: self.around.schema_reader.clone(),
            input: self.around.input.clone(),
            item: Some(item),
            parent: Some(self.list),
            steps,
        }
    }

    /// The message and the help for an id that is not visible.
    pub fn explain_unknown(&self, diagnostics: &Diagnostics<'_>, id: &str) -> (String, Vec<String>) {
        if self.around.parent.is_some_and(|parent| parent.get(id).is_some()) {
            let help = format!("add {} to the `needs` of the parallel step, and of this one", quote(id));
            return (format!("the step {} is outside this body", quote(id)), vec![help]);
        }
        let names = || self.steps().map(|step| step.id);
        (format!("there is no step {} in this list", quote(id)), name_hints(diagnostics, id, "defined steps", names))
    }
}
