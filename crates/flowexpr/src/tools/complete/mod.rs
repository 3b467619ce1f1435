//! Completion and hover in a source that may be half written.
//!
//! A scan up to the caret says what sort of thing belongs there, and finishes the text as drafts with a marker in its
//! place. The dialect's own parser reads a draft, and the type checker tells what it knows at the marker.

mod candidates;
mod symbol;
mod text;

use std::sync::Arc;

use candidates::Candidates;
pub use symbol::{Completion, Hover, Symbol, SymbolKind};

use crate::base::{KeyPath, Mode};
use crate::dialects::Dialect;
use crate::syntax::{CompletionPoint, Settings};
use crate::types::Type;
use crate::value::{ToValue, Value};

/// Answers an editor's questions about sources of one mode. Offsets and spans count bytes.
///
/// In mode `template` a source is one string of the template, or any text around such strings.
/// Where programs are JSON, it is the program's JSON text.
///
/// ```
/// use flowexpr::{Assistant, Dialect, Engine, Mode};
/// use serde_json::json;
///
/// let context = json!({"issues": [{"title": "Crash", "votes": 3}]});
/// let assistant = Assistant::new(Engine::new(Dialect::Flow), Mode::Expr).with_sample(&context);
///
/// let source = "issues | where(it.";
/// let offered = assistant.complete(source, source.len());
/// assert!(offered.iter().map(|completion| &completion.insert).eq(["title", "votes"]));
/// assert_eq!(assistant.hover("issues[0].votes", 12).unwrap().symbol.detail, "int");
/// ```
#[derive(Clone)]
pub struct Assistant {
    pub(crate) dialect: Dialect,
    pub(crate) settings: Settings,
    pub(crate) mode: Mode,
    pub(crate) paths: Vec<KeyPath>,
}

impl Assistant {
    /// Gives each root of `context` that is not declared the type of its value there.
    #[must_use]
    pub fn with_sample(mut self, context: &(impl ToValue + ?Sized)) -> Self {
        if let Value::Map(roots) = context.to_value() {
            for (root, value) in roots.iter() {
                let types = Arc::make_mut(self.settings.types.get_or_insert_default());
                types.get_or_insert_with(root, || Type::of_sample(value));
            }
        }
        self
    }

    /// Adds paths into the context that exist though no type names them, such as those of a workflow's steps.
    #[must_use]
    #[doc(hidden)]
    pub fn with_paths(mut self, paths: impl IntoIterator<Item = KeyPath>) -> Self {
        self.paths.extend(paths);
        self
    }

    /// All that may stand at `offset`, the likeliest first. The editor narrows it by what has been typed.
    pub fn complete(&self, source: &str, offset: usize) -> Vec<Completion> {
        let Some(point) = self.point(source, offset) else {
            return Vec::new();
        };
        Candidates::at(self, &point, None).completions()
    }

    /// What the name at `offset` stands for.
    pub fn hover(&self, source: &str, offset: usize) -> Option<Hover> {
        let point = self
            .point(source, offset)
            .filter(|point| !point.word.is_empty())?;
        let name = &source[point.word.clone()];
        let notation = self.dialect.language().notation();
        let mut symbols = Candidates::at(self, &point, Some(name))
            .symbols()
            .into_iter();
        let symbol = symbols.find(|symbol| {
            notation.is_same_name(&symbol.label, name) && symbol.kind != SymbolKind::Keyword
        })?;
        Some(Hover {
            span: point.word,
            symbol,
        })
    }

    fn point(&self, source: &str, offset: usize) -> Option<CompletionPoint> {
        let offset = source.floor_char_boundary(offset);
        let notation = self.dialect.language().notation();
        match notation.json_scanner {
            Some(scan) => scan(source, offset),
            None => text::point(&notation, self.mode, source, offset, &self.settings.limits),
        }
    }
}
