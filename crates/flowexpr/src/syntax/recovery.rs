//! Finds the further faults of a source that does not compile.
//!
//! A compilation stops at its first fault, so a sound source pays nothing for this. One that failed is repeated with a
//! compiler that [gathers](super::Compiler::recover) faults. Each faulty part becomes a value of which nothing is
//! known, so that it causes no further fault. The tree of that second compilation is never run.

use super::Cursor;
use super::notation::string_end;
use crate::base::Span;
use crate::error::Error;
use crate::ir::{Expr, Function, Link};
use crate::value::Data;

static UNKNOWN: Function = Function::unary("unknown", &|_, _| {
    unreachable!("a tree with a fault is not run")
})
.typed(&["T -> json"]);

/// Stands for a call that has a fault.
pub(crate) fn unknown_link(span: Span, extent: Span) -> Link {
    Link::new(&UNKNOWN, Vec::new(), span, extent)
}

pub(crate) fn is_unknown(link: &Link) -> bool {
    std::ptr::eq(link.function, &UNKNOWN)
}

/// Stands for an expression that has a fault.
pub(crate) fn unknown_value(span: Span) -> Expr {
    Expr::literal(Data::Null, span).then(unknown_link(span, span))
}

/// Moves `cursor` from the braces that open a malformed interpolation to the end of those that close it. If a string
/// or a brace stays open, nothing after it can be trusted, and the cursor moves to the end.
pub(crate) fn after_interpolation(mut cursor: Cursor<'_>) -> Cursor<'_> {
    let text = cursor.rest();
    let mut at = 0;
    let mut depth = 0_usize;
    while let Some(byte) = text.as_bytes().get(at) {
        match byte {
            b'"' | b'\'' => at = string_end(text, at).unwrap_or(text.len()),
            b'{' => depth += 1,
            b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
        if depth == 0 {
            break;
        }
    }
    cursor.at += at.min(text.len());
    cursor
}

/// Keeps those of `faults` that are neither `first` nor a consequence of another. A fault counts as a consequence if it
/// overlaps the other's span, or the text that the other's fix replaces.
pub(crate) fn distinct(first: &Error, faults: impl IntoIterator<Item = Error>) -> Vec<Error> {
    let follows = |later: &Error, earlier: &Error| {
        let later = later.diagnostic();
        let earlier = earlier.diagnostic();
        let mut claimed = [&earlier.span]
            .into_iter()
            .chain(earlier.fix.as_ref().map(|fix| &fix.span));
        later.path == earlier.path
            && claimed.any(|span| {
                *span == later.span || span.start < later.span.end && later.span.start < span.end
            })
    };
    let mut kept = Vec::new();
    for fault in faults {
        if !follows(&fault, first) && !kept.iter().any(|earlier| follows(&fault, earlier)) {
            kept.push(fault);
        }
    }
    kept
}
