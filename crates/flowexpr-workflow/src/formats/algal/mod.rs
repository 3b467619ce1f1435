//! The format of algal's organisms, and of its foundry and bench configs.
//!
//! Only the programs in such a file are checked, together with the parts that frame them. The file's `contract` says
//! which kind it is. It has no steps to run, so a dry run plays one cell of an organism.

mod cell;
mod configs;
mod divergences;
mod envelope;
mod organism;

use std::sync::Arc;

use flowexpr::Dialect;
use flowexpr::internals::suggest;

use super::WorkflowFormat;
use crate::document::{Node, Site};
use crate::lint::rules::define_rules;
use crate::lint::{Conventions, Diagnostics, OfferedKey, Rule, slips, spell_unquoted};
use crate::runtime::{CellPlan, Plan, Planner};

define_rules! {
    PARSE_FAILED = error("PARSE_FAILED", "The document, or what frames a program in it, is malformed.");
    EXPR_PARSE = error("EXPR_PARSE", "An array does not begin with an op, or a binder is no identifier.");
    EXPR_OP = error("EXPR_OP", "A program calls an op that does not exist.");
    EXPR_ARITY = error("EXPR_ARITY", "An op has too few or too many arguments.");
    EXPR_PATH = error("EXPR_PATH", "A program reads a name that is not visible to it.");
    EXPR_BOUNDS = error("EXPR_BOUNDS", "A program is too large or too deep.");
    ALWAYS_FAILS = warning("always-fails", "A program reads nothing, and fails or gives the wrong type.");
    UNKNOWN_CELL = warning("unknown-cell", "An edge or the interface names a cell that does not exist.");
}

pub(super) struct AlgalFormat;

impl WorkflowFormat for AlgalFormat {
    fn conventions(&self) -> Conventions {
        Conventions {
            dialect: Dialect::Algal,
            unreadable: PARSE_FAILED.code,
            spell: spell_unquoted,
            reports_line_of_key: false,
            json_encoder: None,
        }
    }

    fn rules(&self) -> &'static [Rule] {
        ALL
    }

    /// A misspelt key or contract name will do, so that a search does not pass over the file.
    fn recognises(&self, root: &Node) -> bool {
        slips::entry_like(&Site::top(root), "contract").is_some_and(|(_, contract)| {
            CONTRACTS
                .iter()
                .any(|(name, _)| slips::is_like(contract.text(), name))
        })
    }

    fn resembles(&self, text: &str) -> bool {
        text.contains("contract") && text.contains("\"algal.") || text.contains("contract: algal.")
    }

    fn check<'d>(&self, diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
        if diagnostics.wants_keys_of(top) {
            diagnostics.offer_keys(top, [OfferedKey::with_value("contract", CONTRACTS[0].0)]);
        }
        if let Err(error) = top.node.to_data() {
            diagnostics.report(&PARSE_FAILED, &top.below(&error.path), error.message);
        } else if let Some((_, check)) = CONTRACTS
            .iter()
            .find(|(name, _)| top.str_at("contract") == Some(name))
        {
            check(diagnostics, top);
        } else {
            let finding = match top.get("contract") {
                Some(contract) => {
                    diagnostics.report(&PARSE_FAILED, &contract, "this `contract` is unknown")
                }
                None => diagnostics.report(
                    &PARSE_FAILED,
                    top,
                    "the document must be an object with a `contract`",
                ),
            };
            finding.help([format!(
                "the contracts are {}",
                suggest::listing(CONTRACTS.map(|(name, _)| name))
            )]);
        }
    }

    fn compile<'d>(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        _: &mut Planner<'_>,
        top: &Site<'d>,
    ) -> Option<Arc<dyn Plan>> {
        self.check(diagnostics, top);
        if diagnostics.admits_run() {
            diagnostics.report(&PARSE_FAILED, top, "an algal document has no steps to run");
        }
        None
    }

    fn has_cells(&self) -> bool {
        true
    }

    fn compile_cell(
        &self,
        planner: &mut Planner<'_>,
        top: &Site<'_>,
        id: Option<&str>,
    ) -> Result<Arc<dyn CellPlan>, String> {
        Ok(Arc::new(cell::CompiledCell::plan(planner, top, id)?))
    }
}

type Check = fn(&mut Diagnostics<'_>, &Site<'_>);

/// Each kind of file by its `contract`, with its check.
const CONTRACTS: [(&str, Check); 3] = [
    ("algal.organism.v1", organism::check),
    ("algal.foundry.config.v1", configs::check_foundry),
    ("algal.bench.config.v1", configs::check_bench),
];
