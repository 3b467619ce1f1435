//! These commands give completion and hover in workflow files and scenarios.

use flowexpr::{Data, Error};
use flowexpr_workflow::internals::{check_as, without_bom};
use flowexpr_workflow::{FileAssistant, ScenarioTarget, Subject};

use super::assist::Caret;
use crate::commands::Arguments;
use crate::workflow::with_file;

pub fn complete(arguments: &Arguments) -> Result<Data, Error> {
    let caret = Caret::of(arguments)?;
    with_file(arguments, |_, dialect, profile| {
        Ok(caret.completions(
            &FileAssistant::new(dialect, &profile).complete(without_bom(&caret.text), caret.offset),
        ))
    })
}

/// The scenario follows the workflow's own arguments.
pub fn complete_scenario(arguments: &Arguments) -> Result<Data, Error> {
    let caret = Caret::in_text(arguments, arguments.text(4, "the scenario")?)?;
    with_file(arguments, |workflow, dialect, profile| {
        let compile = |target: &ScenarioTarget<'_>| {
            let (workflow, profile) = (workflow.ok()?, profile.with_roots(&target.roots));
            let dialect = dialect.or_else(|| check_as(&workflow, None, None, &profile).dialect)?;
            Subject::compile(&workflow, dialect, target.cell, &profile).ok()
        };
        let offered =
            flowexpr_workflow::complete_scenario(without_bom(&caret.text), caret.offset, compile);
        Ok(caret.completions(&offered))
    })
}

pub fn hover(arguments: &Arguments) -> Result<Data, Error> {
    let caret = Caret::of(arguments)?;
    with_file(arguments, |_, dialect, profile| {
        Ok(caret.hover(
            FileAssistant::new(dialect, &profile).hover(without_bom(&caret.text), caret.offset),
        ))
    })
}
