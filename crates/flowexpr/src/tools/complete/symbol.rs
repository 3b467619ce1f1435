//! The answers that an editor gets: completions and hovers, and the symbols that they describe.

use std::ops::Range;

use crate::base::KeyPath;
use crate::value::Data;

/// The sort of a [`Symbol`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A root of the context.
    Root,
    /// A name that the expression itself binds, such as `it`.
    Variable,
    /// A key of a map.
    Field,
    /// A step of a workflow. Only `flowexpr-workflow` knows of steps.
    Step,
    /// A member of an enum.
    Member,
    /// A filter.
    Filter,
    /// A function, or an operation that is written like one.
    Function,
    /// A word of the language.
    Keyword,
}

impl SymbolKind {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Root => "root",
            Self::Variable => "variable",
            Self::Field => "field",
            Self::Step => "step",
            Self::Member => "member",
            Self::Filter => "filter",
            Self::Function => "function",
            Self::Keyword => "keyword",
        }
    }
}

/// Something that a source can name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// Its name, as plain text.
    pub label: String,
    /// What sort of thing it is.
    pub kind: SymbolKind,
    /// Its type, or its signatures with a line for each, as plain text.
    pub detail: String,
    /// What it does, in Markdown. It is empty for data.
    pub documentation: String,
    /// Its path from the context. It is empty unless all the keys on that path are written out.
    pub path: KeyPath,
}

impl Symbol {
    /// A symbol with no documentation or path.
    pub fn new(kind: SymbolKind, label: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            kind,
            detail: detail.into(),
            documentation: String::new(),
            path: KeyPath::default(),
        }
    }

    /// Returns the JSON entries that a completion and a hover share.
    fn entries(&self, span: &Range<usize>) -> [(&'static str, Data); 5] {
        [
            (
                "span",
                Data::list([span.start, span.end].map(|offset| Data::from(offset as u64))),
            ),
            ("label", self.label.as_str().into()),
            ("kind", self.kind.name().into()),
            ("detail", self.detail.as_str().into()),
            ("documentation", self.documentation.as_str().into()),
        ]
    }
}

/// One thing that may stand at a place, and the edit that puts it there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// The bytes to replace: the word at the place, and the dot before it if the key needs brackets.
    pub span: Range<usize>,
    /// What replaces them.
    pub insert: String,
    /// What is offered.
    pub symbol: Symbol,
}

impl Completion {
    /// `span` as two numbers, `label`, `kind`, `detail`, `documentation` and `insert`.
    pub fn to_json(&self) -> Data {
        Data::map(
            self.symbol
                .entries(&self.span)
                .into_iter()
                .chain([("insert", self.insert.as_str().into())]),
        )
    }
}

/// A name in a source, and what it stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// The bytes of the name.
    pub span: Range<usize>,
    /// What it stands for.
    pub symbol: Symbol,
}

impl Hover {
    /// `span` as two numbers, `label`, `kind`, `detail` and `documentation`.
    pub fn to_json(&self) -> Data {
        Data::map(self.symbol.entries(&self.span))
    }
}
