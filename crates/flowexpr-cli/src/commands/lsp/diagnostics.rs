//! Problems as diagnostics, and their fixes as code actions.

use std::ops::Range as Span;

use flowexpr::{Fix, Severity};
use flowexpr_workflow::internals::without_bom;
use gen_lsp_types::{
    CodeAction, CodeActionKind, Diagnostic, DiagnosticSeverity, Range, TextEdit, WorkspaceEdit,
};

use super::file::{File, Problem};

pub fn of(file: &File) -> Vec<Diagnostic> {
    file.problems
        .iter()
        .map(|problem| diagnostic(file, problem))
        .collect()
}

pub fn quick_fixes(file: &File, range: Range) -> Vec<CodeAction> {
    let all = file
        .problems
        .iter()
        .map(|problem| (problem, diagnostic(file, problem)));
    // An editor may ask at the caret, wherever that is in the line.
    let near = all.filter(|(_, it)| {
        it.range.start.line <= range.end.line && range.start.line <= it.range.end.line
    });
    let action = |(problem, diagnostic): (&Problem, Diagnostic)| {
        let Fix {
            span, replacement, ..
        } = problem.diagnostic.fix.clone()?;
        let title = match replacement.trim() {
            "" => format!(
                "Remove {}",
                flowexpr::internals::suggest::quote(body(file).get(span.clone())?)
            ),
            new => format!("Change to {}", flowexpr::internals::suggest::quote(new)),
        };
        let edits = vec![TextEdit {
            range: range_in_body(file, span),
            new_text: replacement,
        }];
        Some(CodeAction {
            title,
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostic]),
            is_preferred: problem.fix_is_safe.then_some(true),
            edit: Some(WorkspaceEdit {
                changes: Some([(file.uri.clone(), edits)].into()),
                ..Default::default()
            }),
            ..Default::default()
        })
    };
    near.filter_map(action).collect()
}

fn diagnostic(file: &File, problem: &Problem) -> Diagnostic {
    let flowexpr::Diagnostic {
        message,
        help,
        span,
        ..
    } = &problem.diagnostic;
    // An empty range is hard to see, so it takes in the token that starts there.
    let token = body(file)
        .get(span.start..)
        .and_then(|rest| rest.split(char::is_whitespace).next())
        .unwrap_or_default();
    let end = if span.is_empty() {
        span.start + token.floor_char_boundary(32)
    } else {
        span.end
    };
    Diagnostic {
        range: range_in_body(file, span.start..end),
        severity: Some(if problem.diagnostic.severity == Severity::Error {
            DiagnosticSeverity::Error
        } else {
            DiagnosticSeverity::Warning
        }),
        code: Some(problem.diagnostic.code.to_string().into()),
        source: Some("flowexpr".into()),
        message: [message]
            .into_iter()
            .chain(help)
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join("\n")
            .into(),
        ..Default::default()
    }
}

/// The text that findings point into, which has no byte order mark.
fn body(file: &File) -> &str {
    without_bom(file.lines.text())
}

fn range_in_body(file: &File, span: Span<usize>) -> Range {
    let skipped = file.lines.text().len() - body(file).len();
    file.lines
        .range(&(span.start + skipped..span.end + skipped))
}
