//! Lemonade job recipes: a list of steps that only ever jumps forward.

mod conditions;
mod divergences;
mod dominators;
mod expressions;
mod recipe;
mod routes;
mod rules;
pub(crate) mod run;
mod scope;

use flowexpr::Dialect;

use super::{WorkflowFormat, spell_unquoted};
use crate::lint::{Diagnostics, Site};
use crate::{Format, Node, Options, Style};

pub(super) static FORMAT: WorkflowFormat = WorkflowFormat {
    dialect: Dialect::Lemonade,
    options: |_| Options::new(Format::Json),
    recognises,
    check,
    unreadable: rules::INVALID_JSON.code,
    spell: spell_unquoted,
    reports_line_of_key: false,
    rules: rules::ALL,
};

fn recognises(root: &Node) -> bool {
    let steps = recipe::holder_of_steps(&Site::top(root)).get("steps");
    root.style() == Style::Flow && steps.is_some_and(|steps| steps.items().any(|step| step.get("op").is_some()))
}

fn check<'d>(diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
    let data = match top.node.to_data() {
        Ok(data) => data,
        Err(error) => {
            let at = diagnostics.document.position(error.span.start);
            diagnostics.report(&rules::INVALID_JSON, top, format!("the number at {at} is out of range"));
            return;
        }
    };
    let steps = recipe::read(diagnostics, top);
    recipe::show_targets(diagnostics, &steps);
    let routes = routes::trace(diagnostics, &steps);
    expressions::check(diagnostics, &steps, data.get("inputs"), routes.as_ref());
}
