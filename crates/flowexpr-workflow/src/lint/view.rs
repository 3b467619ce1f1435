//! What may be read at an editor's caret. A format's check knows that as it walks the file, and leaves it here for
//! completion and hover.

use std::ops::Range;

use flowexpr::{Assistant, KeyPath};

use crate::document::site::Site;
use crate::document::tree::key_path;
use crate::lint::Diagnostics;

/// The names, types and functions that are in scope at the caret.
pub(crate) struct View {
    /// This completes the expression at the caret. It is `None` where the whole string is the id of a step.
    pub assistant: Option<Assistant>,
    pub names: Vec<DefinedName>,
    /// Whether the expression is the JSON text of the value itself, and not the content of a string.
    pub is_json_program: bool,
}

impl View {
    /// The view from inside an expression, which may read `names`.
    pub fn of_expression(assistant: Assistant, names: Vec<DefinedName>) -> Self {
        Self {
            assistant: Some(assistant.with_paths(names.iter().map(|name| name.path.clone()))),
            names,
            is_json_program: false,
        }
    }

    /// The view from a string that names one of `steps`, such as the target of a jump.
    pub fn of_step_id(steps: impl IntoIterator<Item = DefinedName>) -> Self {
        Self {
            assistant: None,
            names: steps.into_iter().collect(),
            is_json_program: false,
        }
    }
}

/// A step, an input or another value that the file defines.
pub(crate) struct DefinedName {
    /// The path by which an expression reads it.
    pub path: KeyPath,
    /// The span in the file where it is defined.
    pub definition: Option<Range<usize>>,
    pub is_step: bool,
    /// Whether it may be named at the caret.
    pub is_readable: bool,
}

impl DefinedName {
    pub fn data(
        keys: &[&str],
        definition: impl Into<Option<Range<usize>>>,
        is_readable: bool,
    ) -> Self {
        Self {
            path: key_path(keys),
            definition: definition.into(),
            is_step: false,
            is_readable,
        }
    }

    pub fn step(keys: &[&str], definition: Range<usize>, is_readable: bool) -> Self {
        Self {
            is_step: true,
            ..Self::data(keys, definition, is_readable)
        }
    }
}

impl Diagnostics<'_> {
    /// Whether the check runs only for completion or hover, so that compiling a string just for its findings would be wasted.
    pub fn is_for_editor(&self) -> bool {
        self.caret.is_some()
    }

    /// Keeps the view that `see` builds, if the caret is in the value at `site`. It is inlined so that a check without
    /// a caret pays for one comparison and no call.
    #[inline]
    pub fn show(&mut self, site: &Site<'_>, see: impl FnOnce() -> View) {
        if self
            .caret
            .is_some_and(|caret| site.node.span.contains(&caret))
            && self.view.is_none()
        {
            self.view = Some((site.node.clone(), see()));
        }
    }
}
