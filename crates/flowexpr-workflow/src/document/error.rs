//! Why a file could not be read.

use std::fmt;
use std::ops::Range;

use flowexpr::{Diagnostic, ErrorKind, KeyPath, Segment, Severity};

/// A fault in a file's encoding, syntax or size. Its message quotes keys, but never values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReadError {
    /// This is `syntax`, `limit`, or `overflow` for a number that no value can hold.
    pub kind: ErrorKind,
    /// The cause.
    pub message: String,
    /// What to write instead, where that is known.
    pub help: Option<&'static str>,
    /// The faulty bytes in the file's decoded text.
    pub span: Range<usize>,
    /// The faulty value's place in the tree, where that is known.
    pub path: KeyPath,
}

const LONE_SURROGATE: &str = "this escape is half of a surrogate pair, which is no character";
const REPEATED_KEY: &str = "appears twice in one map";

impl ReadError {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>, span: Range<usize>) -> Self {
        Self {
            kind,
            message: message.into(),
            help: None,
            span,
            path: KeyPath::default(),
        }
    }

    pub(crate) fn syntax(message: impl Into<String>, span: Range<usize>) -> Self {
        Self::new(ErrorKind::Syntax, message, span)
    }

    pub(crate) fn lone_surrogate(span: Range<usize>) -> Self {
        Self::syntax(LONE_SURROGATE, span)
    }

    pub(crate) fn is_lone_surrogate(&self) -> bool {
        self.message == LONE_SURROGATE
    }

    pub(crate) fn with_help(mut self, help: impl Into<Option<&'static str>>) -> Self {
        self.help = help.into();
        self
    }

    pub(crate) fn repeated_key(name: &str, span: Range<usize>) -> Self {
        let shown = &name[..name.floor_char_boundary(64)];
        Self {
            path: KeyPath(vec![Segment::Key(name.to_owned())]),
            ..Self::syntax(format!("the key {shown:?} {REPEATED_KEY}"), span)
        }
    }

    pub(crate) fn is_repeated_key(&self) -> bool {
        self.message.ends_with(REPEATED_KEY)
    }

    pub(crate) fn limit(message: impl Into<String>, span: Range<usize>) -> Self {
        Self::new(ErrorKind::Limit, message, span)
    }

    /// The fault as a diagnostic over `text`, the file in which it was found.
    pub fn diagnostic(&self, text: &str) -> Diagnostic {
        let mut diagnostic = Diagnostic::new(Severity::Error, self.kind.name(), &self.message);
        diagnostic.help.extend(self.help.map(String::from));
        diagnostic.source = text.into();
        diagnostic.span = self.span.clone();
        diagnostic.path = self.path.clone();
        diagnostic
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ReadError {}
