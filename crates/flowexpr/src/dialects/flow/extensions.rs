//! The errors of `flow-core` for what only `flow` accepts. Each has the core spelling as its fix.

use super::mistakes::respell;
use super::parser::Parser;
use super::tokens::comment_length;
use crate::base::Span;
use crate::error::Error;

#[cold]
pub(super) fn trailing_comma(comma: Span) -> Error {
    Error::syntax("in `flow-core` a comma cannot come last")
        .with_help("remove it")
        .with_fix(comma, "")
        .at(comma)
}

impl Parser<'_, '_, '_> {
    /// The error for the line break or comment at the cursor, if there is one. In `flow`, where both are white space,
    /// it finds only a comment that is never closed.
    #[cold]
    pub fn misplaced_space(&mut self) -> Option<Error> {
        let start = self.cursor.at;
        let first = self.cursor.ahead(1);
        if self.cursor.sees("/*") {
            let Some(length) = comment_length(self.cursor.rest()) else {
                let error =
                    Error::syntax("this comment is never closed").with_help("end it with `*/`");
                return Some(error.at(self.cursor.ahead(2)));
            };
            let comment = self.cursor.ahead(length);
            let error = Error::syntax("`flow-core` has no comments").with_help("remove it");
            return (!self.is_extended()).then(|| error.with_fix(comment, " ").at(comment));
        }
        if self.is_extended() || !matches!(self.cursor.peek(), b'\n' | b'\r') {
            return None;
        }
        self.cursor.take_while(|byte| byte.is_ascii_whitespace());
        let error = Error::syntax("in `flow-core` an expression cannot hold a line break")
            .with_help("in YAML, write a long expression as a folded block (`>-`), with every line indented alike");
        Some(error.with_fix(self.cursor.span(start), " ").at(first))
    }

    /// The error for `a not in b`, which runs from `start` to the cursor.
    #[cold]
    pub fn not_in(&self, start: usize, operator: Span) -> Error {
        let whole = self.cursor.span(start);
        let item = self.cursor.text(Span {
            end: operator.start,
            ..whole
        });
        let container = self.cursor.text(Span {
            start: operator.end,
            ..whole
        });
        respell(
            "`flow-core` has no operator `not in`",
            whole,
            &format!("not ({item}in{container})"),
        )
    }

    /// The error for the raw string from `start` to the cursor.
    #[cold]
    pub fn raw_string_in_core(&self, start: usize) -> Error {
        let quoted = self.cursor.since(start + 1).replace('\\', r"\\");
        respell(
            "`flow-core` has no raw strings",
            self.cursor.span(start),
            &quoted,
        )
    }
}
