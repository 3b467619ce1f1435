//! Algal organisms and foundry and bench configs. Only their programs, and what frames those, are checked.

pub(crate) mod cell;
mod configs;
mod divergences;
mod envelope;
mod organism;

use flowexpr::{Dialect, suggest};

use super::{WorkflowFormat, spell_unquoted};
use crate::lint::{Diagnostics, Rule, Site, slips};
use crate::{Format, Node, Options};

const PARSE_FAILED: Rule = Rule::error("PARSE_FAILED", "The document, or what frames a program in it, is malformed.");
const ALWAYS_FAILS: Rule = Rule::warning("always-fails", "A program reads nothing, and fails or gives the wrong type.");
const UNKNOWN_CELL: Rule = Rule::warning("unknown-cell", "An edge or the interface names a cell that does not exist.");

pub(super) static FORMAT: WorkflowFormat = WorkflowFormat {
    dialect: Dialect::Algal,
    options: |_| Options::new(Format::Json),
    recognises,
    check,
    unreadable: PARSE_FAILED.code,
    spell: spell_unquoted,
    reports_line_of_key: false,
    rules: &[
        PARSE_FAILED,
        Rule::error("EXPR_PARSE", "An array does not begin with an op, or a binder is no identifier."),
        Rule::error("EXPR_OP", "A program calls an op that does not exist."),
        Rule::error("EXPR_ARITY", "An op has too few or too many arguments."),
        Rule::error("EXPR_PATH", "A program reads a name that is not visible to it."),
        Rule::error("EXPR_BOUNDS", "A program is too large or too deep."),
        ALWAYS_FAILS,
        UNKNOWN_CELL,
    ],
};

type Check = fn(&mut Diagnostics<'_>, &Site<'_>);

const CONTRACTS: [(&str, Check); 3] = [
    ("algal.organism.v1", organism::check),
    ("algal.foundry.config.v1", configs::check_foundry),
    ("algal.bench.config.v1", configs::check_bench),
];

/// A slip in the key or in the contract's name will do, so that the file is not passed over.
fn recognises(root: &Node) -> bool {
    let contract = slips::entry_like(&Site::top(root), "contract").and_then(|(_, contract)| contract.as_str());
    contract.is_some_and(|contract| CONTRACTS.iter().any(|(name, _)| slips::is_like(contract, name)))
}

fn check_of(root: &Node) -> Option<Check> {
    let contract = root.get("contract")?.as_str()?;
    CONTRACTS.iter().find(|(name, _)| *name == contract).map(|&(_, check)| check)
}

fn check<'d>(diagnostics: &mut Diagnostics<'d>, top: &Site<'d>) {
    if let Err(error) = top.node.to_data() {
        diagnostics.report(&PARSE_FAILED, &top.below(&error.path), error.message);
    } else if let Some(check) = check_of(top.node) {
        check(diagnostics, top);
    } else {
        let finding = match top.get("contract") {
            Some(contract) => diagnostics.report(&PARSE_FAILED, &contract, "this `contract` is unknown"),
            None => diagnostics.report(&PARSE_FAILED, top, "the document must be an object with a `contract`"),
        };
        finding.help([format!("the contracts are {}", suggest::listing(CONTRACTS.map(|(name, _)| name)))]);
    }
}
