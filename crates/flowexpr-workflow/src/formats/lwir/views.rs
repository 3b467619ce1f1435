//! What an editor may offer in a step.

use flowexpr::{Assistant, Mode, Type};

use super::flow::{Flow, id_of};
use super::schemas;
use super::scope::Scope;
use super::steps::{Step, cases_of, default_of};
use crate::lint::Diagnostics;
use crate::lint::view::{Name, View};

fn name(step: &Step<'_>, is_readable: bool) -> Name {
    Name::step(&["steps", step.id], id_of(&step.site).node.span(), is_readable)
}

/// A step reads those that it needs, and the visits of any that leads to it.
pub(super) fn of_expression(scope: &Scope<'_, '_>, flow: &Flow, reader: &Step<'_>, item: Option<&Type>) -> View {
    let pairs: Vec<_> = scope.list.distinct().map(|source| (source.index, reader.index)).collect();
    let leads_here = flow.graph.leads(&pairs).into_iter().chain(std::iter::repeat(false));
    let names = scope.steps().zip(leads_here).flat_map(|(source, leads_here)| {
        let is_needed = reader.lists_need(source.id);
        let key = |key, is_readable| Name::data(&["steps", source.id, key], None, is_readable);
        [name(source, is_needed || leads_here), key("output", is_needed && !source.may_repeat()), key("visits", false)]
    });
    let engine = schemas::engine_with(scope, item, scope.steps().map(|step| step.id));
    View::of_expression(Assistant::new(engine, Mode::Template), names.collect())
}

/// The needs of `step`, and its targets.
pub(super) fn show_mentions<'d>(diagnostics: &mut Diagnostics<'d>, scope: &Scope<'_, 'd>, step: &Step<'d>) {
    if !diagnostics.only_looks() {
        return;
    }
    for need in &step.needs {
        diagnostics.show(&need.site, || View::of_step_id(scope.steps().map(|other| name(other, other.id != step.id))));
    }
    let targets =
        cases_of(&step.site).filter_map(|case| case.get("to")).chain(default_of(&step.site).map(|to| to.site));
    for target in targets.filter(|_| step.is_decision()) {
        diagnostics.show(&target, || View::of_step_id(scope.list.distinct().map(|other| name(other, true))));
    }
}
