//! Checks one envelope, which is the object `{"contract": …, "program": …}` around a program.
//!
//! What a program may read and must give depends on its consumer: a cell, a guard, a scorer or an axis.

use flowexpr::algal::{Admitted, Consumer, program_in};
use flowexpr::{Assistant, Context, Data, Error, ErrorKind, Mode, Program};

use super::{ALWAYS_FAILS, PARSE_FAILED, divergences};
use crate::document::Site;
use crate::lint::rules::CONSTANT_CONDITION;
use crate::lint::{DefinedName, Diagnostics, OfferedKey, View};

/// A program that compiled, and where it stands.
pub(super) struct Checked<'d> {
    pub site: Site<'d>,
    consumer: Consumer,
    admitted: Admitted,
}

/// Checks the envelope that `parent` must have under `key`.
pub(super) fn check<'d>(
    diagnostics: &mut Diagnostics<'_>,
    parent: &Site<'d>,
    key: &'static str,
    consumer: Consumer,
) -> Option<Checked<'d>> {
    const SHAPE: &str = r#"write `{"contract": "algal.expr.v1", "program": …}`"#;
    let Some(envelope) = parent.get(key) else {
        diagnostics
            .report_absent(&PARSE_FAILED, parent, key, format!("`{key}` is missing"))
            .help([SHAPE]);
        return None;
    };
    if diagnostics.wants_keys_of(&envelope) {
        diagnostics.offer_keys(
            &envelope,
            [
                OfferedKey::with_value("contract", "algal.expr.v1"),
                "program".into(),
            ],
        );
    }
    if let Some(program) = envelope.get("program") {
        let ports = parent.entries_at("inputs");
        let ports =
            ports.map(|(port, site)| DefinedName::data(&[port], site.at_key().node.span(), true));
        diagnostics.show(&program, || View {
            is_json_program: true,
            unavailable_functions: Vec::new(),
            ..View::of_expression(
                Assistant::new(consumer.engine(), Mode::Expr),
                ports.collect(),
            )
        });
    }
    if diagnostics.is_for_editor() {
        return None;
    }
    let data = envelope.node.to_data().ok()?;
    if let Err(error) = program_in(&data) {
        diagnostics
            .report(&PARSE_FAILED, &envelope, error.message())
            .help([SHAPE]);
        return None;
    }
    let site = envelope.get("program")?;
    let admitted = consumer
        .clone()
        .admit(&data)
        .inspect_err(|failure| forward(diagnostics, &site, &failure.error))
        .ok()?;
    divergences::check_numbers(diagnostics, &site);
    Some(Checked {
        site,
        consumer,
        admitted,
    })
}

/// Reports the engine's error at the faulty call that its path leads to, or at the unknown op or name in that call.
fn forward(diagnostics: &mut Diagnostics<'_>, program: &Site<'_>, error: &Error) {
    let call = program.below(&error.diagnostic().path);
    let word = match error.kind() {
        ErrorKind::UnknownFunction => call.items().next(),
        ErrorKind::UnknownName => call.items().nth(1),
        _ => None,
    };
    let mut diagnostic = error.diagnostic().clone();
    diagnostic.code = error.code().unwrap_or(PARSE_FAILED.code).to_owned().into();
    // The engine's fix edits the program as JSON text, in which a plain name stands as it is.
    let meant = diagnostic
        .fix
        .take()
        .filter(|fix| !fix.replacement.starts_with('"'));
    let fix = word
        .as_ref()
        .zip(meant)
        .and_then(|(word, meant)| diagnostics.renaming(word, &meant.replacement));
    diagnostics
        .forward(diagnostic, &word.unwrap_or(call))
        .guess(fix);
}

impl Checked<'_> {
    pub fn program(&self) -> &Program {
        self.admitted.program()
    }

    /// Runs a program that reads nothing, and warns if it fails or is a constant condition. It ends the same way in
    /// every run.
    pub fn check_outcome(&self, diagnostics: &mut Diagnostics<'_>) {
        if !self.program().reads().is_empty() {
            return;
        }
        match (
            self.admitted.activate(&Context::new()).result,
            &self.consumer,
        ) {
            (Err(failure), _) => {
                let message = format!(
                    "this always ends in `{}`: {}",
                    failure.name,
                    failure.error.message()
                );
                diagnostics
                    .report(&ALWAYS_FAILS, &self.site, message)
                    .at_run();
            }
            (Ok(Data::Bool(verdict)), Consumer::Guard | Consumer::Scorer) => {
                diagnostics.report(
                    &CONSTANT_CONDITION,
                    &self.site,
                    format!("this condition is always {verdict}"),
                );
            }
            _ => {}
        }
    }
}
