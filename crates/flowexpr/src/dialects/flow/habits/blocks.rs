//! The warning for Jinja's `{% … %}`, which in a template of `flow` is only text.

use super::spelling::{comprehension, interpolated};
use super::text::fitted;
use crate::dialects::flow::parser::Parser;
use crate::error::Error;

pub(super) const NO_BLOCKS: &str =
    "there are no blocks; use `a if c else b`, or `map` and `join`, inside `{{ }}`";

impl Parser<'_, '_, '_> {
    /// Warns of the `{%` that lies `ahead` bytes after the cursor, if it opens a tag.
    #[cold]
    pub fn warn_of_block(&mut self, ahead: usize) {
        let mut cursor = self.cursor;
        cursor.at += ahead;
        let Some((_, after)) = tag(cursor.rest()) else {
            return;
        };
        let span = cursor.ahead(cursor.rest().len() - after.len());
        let mut fault = Error::syntax("`{% … %}` is not evaluated, and stays in the text")
            .with_help(NO_BLOCKS)
            .at(span);
        if let Some((expression, after)) = block(cursor.rest()) {
            fault = fault.with_guess(
                cursor.ahead(cursor.rest().len() - after.len()),
                format!("{{{{ {expression} }}}}"),
            );
        }
        self.compiler.warn("template-block", &fault);
    }
}

/// Splits `text` into the words of the tag that it starts with, and the rest.
fn tag(text: &str) -> Option<(&str, &str)> {
    let (words, rest) = text.strip_prefix("{%")?.split_once("%}")?;
    Some((words.trim_matches('-').trim(), rest))
}

/// Splits `text` into its spelling up to the next tag, the words of that tag, and the rest.
fn body(text: &str) -> Option<(String, &str, &str)> {
    let (body, rest) = text.split_at(text.find("{%")?);
    let (words, rest) = tag(rest)?;
    Some((interpolated(body, "{{")?, words, rest))
}

/// Spells the `if` or `for` block that `text` starts with, unless it holds another. It also returns the rest.
fn block(text: &str) -> Option<(String, &str)> {
    let (mut words, mut rest) = tag(text)?;
    if words.starts_with("for ") {
        let (item, "endfor", rest) = body(rest)? else {
            return None;
        };
        return Some((
            format!("{} | join('')", comprehension(&format!("{item} {words}"))?),
            rest,
        ));
    }
    let mut arms = String::new();
    let mut keyword = "if ";
    while let Some(test) = words.strip_prefix(keyword) {
        let value;
        (value, words, rest) = body(rest)?;
        let test = if test.contains(" if ") {
            fitted("if", test, "else")
        } else {
            test.to_owned()
        };
        arms += &format!("{value} if {test} else ");
        keyword = "elif ";
    }
    let (otherwise, words, rest) = if words == "else" {
        body(rest)?
    } else {
        ("''".to_owned(), words, rest)
    };
    (words == "endif" && !arms.is_empty()).then(|| (arms + &otherwise, rest))
}
