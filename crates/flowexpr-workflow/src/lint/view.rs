//! What may be read at an editor's caret, or which keys may stand there. A format's check knows that as it walks the
//! file, and leaves it here for completion and hover.

use std::ops::Range;

use flowexpr::{
    Assistant, Completion, Data, Dialect, Engine, KeyPath, Mode, Segment, SymbolKind, Type,
};

use crate::document::{Node, Site, key_path};
use crate::lint::Diagnostics;

/// The names, types and functions that are in scope at the caret.
pub(crate) struct View {
    /// This completes the expression at the caret. It is `None` where the whole string is the id of a step.
    pub assistant: Option<Assistant>,
    pub names: Vec<DefinedName>,
    /// Whether the expression is the JSON text of the value itself, and not the content of a string.
    pub is_json_program: bool,
    /// The functions of the dialect that may not be called here.
    pub unavailable_functions: Vec<&'static str>,
}

impl View {
    /// The view from inside an expression, which may read `names`.
    pub fn of_expression(assistant: Assistant, names: Vec<DefinedName>) -> Self {
        Self {
            assistant: Some(assistant.with_paths(names.iter().map(|name| name.path.clone()))),
            names,
            is_json_program: false,
            unavailable_functions: Vec::new(),
        }
    }

    /// The view from a string that names one of `steps`, such as the target of a jump.
    pub fn of_step_id(steps: impl IntoIterator<Item = DefinedName>) -> Self {
        Self {
            assistant: None,
            names: steps.into_iter().collect(),
            is_json_program: false,
            unavailable_functions: Vec::new(),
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

/// A key that a map may have.
pub(crate) struct OfferedKey {
    pub name: String,
    /// The type of its value, if that is known.
    pub detail: String,
    /// The value to write with it, if one is usual.
    pub value: Option<Data>,
}

impl OfferedKey {
    pub fn with_value(name: &str, value: impl Into<Data>) -> Self {
        Self {
            value: Some(value.into()),
            ..name.into()
        }
    }

    /// The fields of the map at `path` inside a value of `ty`, which are those that an expression could read there.
    pub fn fields(ty: &Type, path: &[Segment]) -> Vec<Self> {
        let root = [Segment::Key("value".into())];
        let source = format!("{}.", KeyPath([&root, path].concat()));
        let engine = Engine::new(Dialect::Flow).with_types([("value", ty.clone())]);
        let offered = Assistant::new(engine, Mode::Expr).complete(&source, source.len());
        let field = |Completion { symbol, .. }| {
            (symbol.kind == SymbolKind::Field).then_some(Self {
                name: symbol.label,
                detail: symbol.detail,
                value: None,
            })
        };
        offered.into_iter().filter_map(field).collect()
    }
}

impl From<&str> for OfferedKey {
    fn from(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            detail: String::new(),
            value: None,
        }
    }
}

/// The map at or below `site` that has a key at the offset `caret`.
pub(crate) fn map_with_key_at(site: Site<'_>, caret: usize) -> Option<Site<'_>> {
    if has_key_at(site.node, caret) {
        return Some(site);
    }
    let values = site.entries().map(|(_, value)| value);
    let mut around = values
        .chain(site.items())
        .filter(|inner| inner.node.span().contains(&caret));
    around.find_map(|inner| map_with_key_at(inner, caret))
}

/// Whether `node` is a map, and the offset `caret` lies in one of its own keys.
fn has_key_at(node: &Node, caret: usize) -> bool {
    let mut entries = node.as_map().into_iter().flat_map(|map| map.iter());
    entries.any(|(_, entry)| entry.key().span.contains(&caret))
}

impl Diagnostics<'_> {
    /// Whether the caret is in a key of `map`.
    #[inline]
    pub fn wants_keys_of(&self, map: &Site<'_>) -> bool {
        self.caret.is_some_and(|caret| has_key_at(map.node, caret))
    }

    /// Says that `map` may have `keys`, which an editor offers if its caret is in a key of that map. Those that the
    /// map has are left out, and several calls add up.
    pub fn offer_keys(
        &mut self,
        map: &Site<'_>,
        keys: impl IntoIterator<Item = impl Into<OfferedKey>>,
    ) {
        if self.wants_keys_of(map) {
            let (_, offered) = self
                .offered_keys
                .get_or_insert_with(|| (map.node.clone(), Vec::new()));
            offered.extend(keys.into_iter().map(Into::into));
        }
    }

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
