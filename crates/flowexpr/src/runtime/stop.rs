//! How an evaluation fails.
//!
//! Programs catch misses all the time, so a miss only notes what was sought. Its message and
//! suggestion are made once it is certain that nothing catches it.

use crate::base::span::Span;
use crate::base::suggest::{self, Hint};
use crate::error::sources::Sources;
use crate::error::{Error, ErrorKind};
use crate::ir::{Link, Path};
use crate::value::{Data, Value};

/// The value of an expression, or why it has none.
pub(crate) type Evaluated<'a> = Result<Value<'a>, Stop>;

/// The outcome of work that writes its value through a reference.
pub(crate) type Done = Result<(), Stop>;

/// Why an expression has no value.
pub(crate) enum Stop {
    /// Something is not there. The machine holds the [`Miss`].
    Miss,
    Error(Error),
}

impl From<Error> for Stop {
    #[inline]
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// A path that has met a key which is not there.
#[derive(Clone, Copy)]
pub(crate) struct Stuck<'a> {
    pub path: &'a Path,
    /// The position of the key that is not there.
    pub at: usize,
    /// The value in which it was sought.
    pub within: Value<'a>,
}

/// What was missing, with enough to write a message later.
#[derive(Clone, Copy)]
pub(crate) enum Miss<'a> {
    /// A literal key of a path is not there.
    Key(Stuck<'a>),
    /// The argument of `link` names nothing in `within`.
    Index { link: &'a Link, within: Value<'a> },
    /// Something else is missing, for the given reason.
    Other {
        kind: ErrorKind,
        reason: &'a str,
        span: Span,
    },
    /// Nothing is missing, but a fault of this kind is on its way along a chain to a `catch`.
    Fault(ErrorKind),
}

impl<'a> Miss<'a> {
    /// Makes the miss of a function that has nothing to give, such as `first` of an empty list.
    pub const fn nothing(reason: &'a str) -> Self {
        Self::Other {
            kind: ErrorKind::Missing,
            reason,
            span: Span::NONE,
        }
    }

    /// Makes its error, without suggestions.
    pub(super) fn bare_error(self, sources: &Sources) -> Error {
        match self {
            Self::Key(stuck) => stuck.lookup().bare_error(ErrorKind::Missing, sources),
            Self::Index { link, within } => {
                Lookup::of_link(link, within).bare_error(ErrorKind::Missing, sources)
            }
            Self::Other { kind, reason, span } => Error::new(kind, reason).at(span),
            Self::Fault(kind) => Error::new(kind, "a value could not be computed"),
        }
    }

    pub(super) fn add_suggestions(self, error: Error) -> Error {
        match self {
            Self::Key(stuck) => stuck.lookup().add_suggestions(error),
            Self::Index { link, within } => Lookup::of_link(link, within).add_suggestions(error),
            Self::Other { .. } | Self::Fault(_) => error,
        }
    }
}

impl<'a> Stuck<'a> {
    /// Returns whether the missing key is the root itself.
    pub fn is_root(&self) -> bool {
        self.path.slot == 0 && self.at == 0
    }

    #[cold]
    pub fn error(&self, kind: ErrorKind, sources: &Sources) -> Error {
        self.lookup().error(kind, sources)
    }

    fn lookup(&self) -> Lookup<'a> {
        let key = &self.path.keys[self.at];
        let receiver = (!self.is_root()).then(|| self.path.before(self.at));
        Lookup {
            receiver,
            within: self.within,
            name: key.name(),
            span: key.span,
        }
    }
}

/// A failed lookup of a key or an index, with what its error message needs.
pub(crate) struct Lookup<'a> {
    /// The span of what was looked into, or `None` for the context.
    receiver: Option<Span>,
    within: Value<'a>,
    /// The key, if it is written in the source. A computed one may be a secret.
    name: Option<&'a str>,
    span: Span,
}

impl<'a> Lookup<'a> {
    /// Describes the failure of a link that indexes `within` by its argument.
    pub fn of_link(link: &'a Link, within: Value<'a>) -> Self {
        let receiver = Span {
            start: link.extent.start,
            end: link.span.start,
        };
        Self {
            receiver: Some(receiver),
            within,
            name: link.args[0].constant().and_then(Data::as_str),
            span: link.span,
        }
    }

    #[cold]
    pub fn error(&self, kind: ErrorKind, sources: &Sources) -> Error {
        self.add_suggestions(self.bare_error(kind, sources))
    }

    /// Adds the nearest key, or a list of the keys.
    fn add_suggestions(&self, error: Error) -> Error {
        let plural = if self.receiver.is_some() {
            "keys"
        } else {
            "roots"
        };
        match (self.within, self.name) {
            (Value::Map(map), Some(_)) if map.has_computed_keys() => {
                error.with_help("its keys come from values, which an error never shows")
            }
            (Value::Map(map), Some(name)) => {
                error.with_hint(Hint::among(name, plural, || map.keys()))
            }
            _ => error,
        }
    }

    fn bare_error(&self, kind: ErrorKind, sources: &Sources) -> Error {
        // What stands before a link's key may end with the dot.
        let written = |span| suggest::quote(sources.text(span).trim_end_matches('.'));
        let receiver = self
            .receiver
            .map_or_else(|| "the context".to_owned(), written);
        let noun = if self.receiver.is_some() {
            "key"
        } else {
            "root"
        };
        let sought = match self.name {
            Some(name) => format!("{noun} {}", suggest::quote(name)),
            None => format!("entry {}", sources.quote(self.span)),
        };
        let error = match (self.within, self.name) {
            (Value::Map(_), name) if name.is_some() || kind == ErrorKind::Missing => {
                Error::new(kind, format!("{receiver} has no {sought}"))
            }
            (Value::List(_), None) if kind == ErrorKind::Missing => Error::new(
                kind,
                format!(
                    "the index {} is beyond the end of {receiver}",
                    sources.quote(self.span)
                ),
            ),
            // A host's description says where the value is.
            (Value::Opaque(opaque), _) => Error::new(
                kind,
                format!("cannot look for {sought} in {}", opaque.describe()),
            ),
            (other, _) => Error::new(
                kind,
                format!("{receiver} is {}, which has no {sought}", other.described()),
            ),
        };
        error.at(self.span)
    }
}
