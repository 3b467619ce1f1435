//! Lemonade job recipes: a JSON list of steps that only ever jumps forward.
//!
//! `model` reads a recipe. `check` reports its faults, and `run` executes it.

mod check;
mod control_flow;
mod divergences;
mod expressions;
mod model;
mod rules;
mod run;
mod scope;

use std::sync::Arc;

use flowexpr::Dialect;

use self::check::check_recipe;
use self::model::holder_of_steps;
use crate::document::{Node, Site, Style};
use crate::formats::WorkflowFormat;
use crate::lint::{Conventions, Diagnostics, Rule, spell_unquoted};
use crate::runtime::{Plan, Planner};

pub(super) struct LemonadeFormat;

impl WorkflowFormat for LemonadeFormat {
    fn conventions(&self) -> Conventions {
        Conventions {
            dialect: Dialect::Lemonade,
            unreadable: rules::INVALID_JSON.code,
            spell: spell_unquoted,
            reports_line_of_key: false,
            json_encoder: None,
        }
    }

    fn rules(&self) -> &'static [Rule] {
        rules::ALL
    }

    fn recognises(&self, root: &Node) -> bool {
        let mut steps = holder_of_steps(&Site::top(root)).items_at("steps");
        root.style() == Style::Flow && steps.any(|step| step.has("op"))
    }

    fn resembles(&self, text: &str) -> bool {
        ["\"steps\"", "\"id\"", "\"op\""]
            .iter()
            .all(|part| text.contains(part))
    }

    fn check<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
        check_recipe(diagnostics, top);
    }

    fn compile<'d>(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        planner: &mut Planner<'_>,
        top: &Site<'d>,
    ) -> Option<Arc<dyn Plan>> {
        let recipe = check_recipe(diagnostics, top)?;
        diagnostics
            .admits_run()
            .then(|| run::plan(planner, &recipe))
    }

    fn takes_ops(&self) -> bool {
        true
    }
}
