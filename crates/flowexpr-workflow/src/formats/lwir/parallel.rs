//! A parallel step: its items, its body and its fan-in.

use flowexpr::suggest::quote;
use flowexpr::{Program, Type};

use super::fields::Fields;
use super::scope::Scope;
use super::steps::{StepList, name_hints};
use super::{check_list, report_under, rules};
use crate::document::site::Site;
use crate::lint::{Diagnostics, Rule};

pub(super) fn check(fields: &mut Fields<'_, '_, '_>) {
    let (scope, step) = (fields.scope, fields.step);
    if scope.is_body() {
        let message = "a parallel step cannot stand in the body of another";
        report_under(fields.diagnostics, &rules::NESTED_PARALLEL, &step.site, &["uses"], message);
    }
    let Some(with) = step.site.get("with").filter(|with| with.node.as_map().is_some()) else {
        let message = "a parallel step needs a `with` object that has `items` and `itemKey`";
        report_under(fields.diagnostics, &rules::INVALID_PARALLEL, &step.site, &["with"], message);
        return;
    };
    let items = required_single(fields, &with, "items", &rules::INVALID_ITEMS, scope.around.item.as_ref());
    let item = items.map_or_else(Type::json, |items| items.result_type().element());
    let key = required_single(fields, &with, "itemKey", &rules::INVALID_ITEM_KEY, Some(&item));
    if key.is_some_and(|key| key.references().iter().all(|reference| reference.key(0) != Some("item"))) {
        let message = "`itemKey` does not read `item`, so all the branches would have one key";
        report_under(fields.diagnostics, &rules::INVALID_ITEM_KEY, &with, &["itemKey"], message);
    }

    let body = step.site.get("steps").filter(|steps| steps.items().next().is_some());
    let body = body.map(|steps| StepList::read(fields.diagnostics, steps));
    if let Some(output_step) = with.get("fanIn").and_then(|fan_in| fan_in.get("outputStep")) {
        check_output_step(fields.diagnostics, &output_step, body.as_ref());
    }
    match &body {
        Some(list) => check_list(fields.diagnostics, &Scope { list, around: scope.around_body(step, item) }),
        None => {
            let message = "a parallel step needs `steps`, an array of at least one step";
            report_under(fields.diagnostics, &rules::MISSING_BODY, &step.site, &["steps"], message);
        }
    }
}

fn required_single<'d>(
    fields: &mut Fields<'_, '_, 'd>,
    with: &Site<'d>,
    name: &'static str,
    rule: &Rule,
    item: Option<&Type>,
) -> Option<Program> {
    let Some(site) = with.get(name) else {
        fields.diagnostics.report_absent(rule, with, name, format!("a parallel step needs `{name}`"));
        return None;
    };
    fields.single(&site, name, rule, item)
}

fn check_output_step<'d>(diagnostics: &mut Diagnostics<'d>, site: &Site<'d>, body: Option<&StepList<'d>>) {
    let id = site.as_str().unwrap_or_default();
    let message = match body.and_then(|body| body.get(id)) {
        Some(step) if step.is_decision() => format!("{} is a decision, which cannot give a branch's output", quote(id)),
        Some(_) => return,
        None if id.is_empty() => "`outputStep` must be the id of a step in the body".to_owned(),
        None => format!("there is no step {} in the body", quote(id)),
    };
    let steps = || body.into_iter().flat_map(StepList::distinct).filter(|step| !step.is_decision()).map(|step| step.id);
    let help = name_hints(diagnostics, id, "steps with an output", steps);
    diagnostics.report(&rules::INVALID_OUTPUT_STEP, site, message).help(help);
}
