//! The text that a program came from.
//!
//! The strings of a template are laid end to end, so that a span alone says which string it is in
//! and the evaluator need not keep track.

use std::ops::Range;
use std::sync::Arc;

use super::Error;
use super::diagnostic::Diagnostic;
use crate::base::{KeyPath, Segment, Span};

/// Identifies a value in a template's tree, by its index in `Sources::positions`. `None` is the root.
pub(crate) type TemplatePosition = Option<u32>;

/// The strings that a program was compiled from, with the key path of each in its template.
#[derive(Clone, Default)]
pub(crate) struct Sources {
    text: String,
    /// The offset of each string in `text`, and its position in the template. This is empty for a lone string.
    leaves: Vec<(u32, TemplatePosition)>,
    /// Each position, as its parent and the segment that leads from there.
    positions: Vec<(TemplatePosition, Segment)>,
}

impl Sources {
    /// Adds a string and returns the offset of its start.
    pub fn add(&mut self, text: &str, position: TemplatePosition) -> usize {
        if position.is_some() {
            // The gap keeps the end of one string apart from the start of the next.
            self.text.push('\n');
            self.leaves.push((self.text.len() as u32, position));
        }
        if self.text.is_empty() {
            // Most programs have one string, and this is quicker than growing.
            self.text = text.to_owned();
        } else {
            self.text.push_str(text);
        }
        self.text.len() - text.len()
    }

    /// Adds the position that `step` leads to from `parent`.
    pub fn child(&mut self, parent: TemplatePosition, step: Segment) -> TemplatePosition {
        self.positions.push((parent, step));
        Some(self.positions.len() as u32 - 1)
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// All the strings, as spans count them.
    pub fn all_text(&self) -> &str {
        &self.text
    }

    pub fn text(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// The text of `span` in backticks, shortened to fit in a message.
    pub fn quote(&self, span: Span) -> String {
        crate::base::suggest::quote(self.text(span))
    }

    pub fn key_path(&self, mut position: TemplatePosition) -> KeyPath {
        let mut segments = Vec::new();
        while let Some((parent, step)) = position.map(|position| &self.positions[position as usize])
        {
            segments.push(step.clone());
            position = *parent;
        }
        segments.reverse();
        KeyPath(segments)
    }

    /// Returns the range and the key path of the string that holds `offset`.
    pub fn leaf_at(&self, offset: usize) -> (Range<usize>, KeyPath) {
        let next = self
            .leaves
            .partition_point(|&(start, _)| start as usize <= offset);
        let (start, position) = next.checked_sub(1).map_or((0, None), |at| self.leaves[at]);
        let end = self
            .leaves
            .get(next)
            .map_or(self.text.len(), |&(start, _)| start as usize - 1);
        (start as usize..end, self.key_path(position))
    }

    /// Gives a diagnostic its string and key path, and makes its spans count from the start of that string. If
    /// `previous` is about the same string, the two share one copy of it.
    pub fn locate(&self, diagnostic: &mut Diagnostic, previous: Option<&Diagnostic>) {
        let (Range { start, end }, path) = self.leaf_at(diagnostic.span.start);
        diagnostic.path = path;
        diagnostic.source = match previous {
            Some(previous) if previous.path == diagnostic.path => previous.source.clone(),
            _ => Arc::from(&self.text[start..end]),
        };
        for span in [
            Some(&mut diagnostic.span),
            diagnostic.fix.as_mut().map(|fix| &mut fix.span),
        ]
        .into_iter()
        .flatten()
        {
            *span = span.start - start..span.end - start;
        }
    }

    /// Applies [`locate`](Self::locate) to an error that has a span but no source yet.
    pub fn locate_error(&self, mut error: Error) -> Error {
        if error.span().is_some() && error.diagnostic().source.is_empty() {
            self.locate(error.diagnostic_mut(), None);
        }
        error
    }
}
