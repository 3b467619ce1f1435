//! What a format's check sees at the string that holds the caret.

use std::ops::Range;

use flowexpr::{Assistant, KeyPath, Segment};

use crate::document::site::Site;
use crate::lint::Diagnostics;

pub(crate) struct View {
    /// `None` where the whole string is the id of a step.
    pub assistant: Option<Assistant>,
    pub names: Vec<Name>,
    /// Whether the expression is the JSON text of the value itself, and not the content of a string.
    pub is_json_program: bool,
}

impl View {
    pub fn of_expression(assistant: Assistant, names: Vec<Name>) -> Self {
        Self {
            assistant: Some(assistant.with_paths(names.iter().map(|name| name.path.clone()))),
            names,
            is_json_program: false,
        }
    }

    pub fn of_step_id(steps: impl IntoIterator<Item = Name>) -> Self {
        Self { assistant: None, names: steps.into_iter().collect(), is_json_program: false }
    }
}

/// Something that the file defines.
pub(crate) struct Name {
    /// How an expression reads it.
    pub path: KeyPath,
    pub definition: Option<Range<usize>>,
    pub is_step: bool,
    /// Whether it may be named at the caret.
    pub is_readable: bool,
}

impl Name {
    pub fn data(keys: &[&str], definition: impl Into<Option<Range<usize>>>, is_readable: bool) -> Self {
        let path = KeyPath(keys.iter().map(|&key| Segment::Key(key.to_owned())).collect());
        Self { path, definition: definition.into(), is_step: false, is_readable }
    }

    pub fn step(keys: &[&str], definition: Range<usize>, is_readable: bool) -> Self {
        Self { is_step: true, ..Self::data(keys, definition, is_readable) }
    }
}

impl Diagnostics<'_> {
    /// Whether only a view is wanted, so that compiling a string just for its findings would be wasted.
    pub fn only_looks(&self) -> bool {
        self.caret.is_some()
    }

    /// Keeps what `see` gives if the caret is in the value at `site`. A check that has no caret pays for one test.
    #[inline]
    pub fn show(&mut self, site: &Site<'_>, see: impl FnOnce() -> View) {
        if self.caret.is_some_and(|caret| site.node.span.contains(&caret)) && self.view.is_none() {
            self.view = Some((site.node.clone(), see()));
        }
    }
}
