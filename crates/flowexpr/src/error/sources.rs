//! The text that a program came from.
//!
//! The strings of a template are laid end to end, so that a span alone says which string it is in
//! and the evaluator need not keep track.

use std::ops::Range;
use std::sync::Arc;

use super::Error;
use super::diagnostic::Diagnostic;
use crate::base::key_path::{KeyPath, Segment};
use crate::base::span::Span;

/// A place in a template's tree. `None` is its top.
pub(crate) type Place = Option<u32>;

#[derive(Clone, Default)]
pub(crate) struct Sources {
    text: String,
    /// Where each string of a template starts in `text`, and where it stands. Empty for a lone string.
    leaves: Vec<(u32, Place)>,
    /// Each place as one step from its parent.
    places: Vec<(Place, Segment)>,
}

impl Sources {
    /// Adds a string and gives the offset of its start.
    pub fn add(&mut self, text: &str, place: Place) -> usize {
        if place.is_some() {
            // The gap keeps the end of one string apart from the start of the next.
            self.text.push('\n');
            self.leaves.push((self.text.len() as u32, place));
        }
        self.text.push_str(text);
        self.text.len() - text.len()
    }

    pub fn child(&mut self, parent: Place, step: Segment) -> Place {
        self.places.push((parent, step));
        Some(self.places.len() as u32 - 1)
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn text(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// The text of `span` in backticks, shortened to fit in a message.
    pub fn quote(&self, span: Span) -> String {
        crate::base::suggest::quote(self.text(span))
    }

    pub fn key_path(&self, mut place: Place) -> KeyPath {
        let mut segments = Vec::new();
        while let Some((parent, step)) = place.map(|place| &self.places[place as usize]) {
            segments.push(step.clone());
            place = *parent;
        }
        segments.reverse();
        KeyPath(segments)
    }

    /// The bytes of the string that holds `offset`, and where that string stands.
    pub fn leaf_at(&self, offset: usize) -> (Range<usize>, KeyPath) {
        let next = self.leaves.partition_point(|&(start, _)| start as usize <= offset);
        let (start, place) = next.checked_sub(1).map_or((0, None), |at| self.leaves[at]);
        let end = self.leaves.get(next).map_or(self.text.len(), |&(start, _)| start as usize - 1);
        (start as usize..end, self.key_path(place))
    }

    /// Gives a diagnostic its string and key path, and makes its spans count from the start of that string.
    /// `previous` lends its copy of the string, if it has the same.
    pub fn locate(&self, diagnostic: &mut Diagnostic, previous: Option<&Diagnostic>) {
        let (Range { start, end }, path) = self.leaf_at(diagnostic.span.start);
        diagnostic.path = path;
        diagnostic.source = match previous {
            Some(previous) if previous.path == diagnostic.path => previous.source.clone(),
            _ => Arc::from(&self.text[start..end]),
        };
        for span in [Some(&mut diagnostic.span), diagnostic.fix.as_mut().map(|fix| &mut fix.span)].into_iter().flatten()
        {
            *span = span.start - start..span.end - start;
        }
    }

    pub fn locate_error(&self, mut error: Error) -> Error {
        if error.span().is_some() && error.diagnostic().source.is_empty() {
            self.locate(error.diagnostic_mut(), None);
        }
        error
    }
}
