//! Lists the paths into the context as they are written, for a host that checks them against a
//! workflow.

use std::ops::Range;

use crate::base::{KeyPath, Segment, Span};
use crate::error::Sources;
use crate::ir::{Call, DataFlow, Expr, Intrinsic, Link, Op, Path};
use crate::value::Data;

/// A root and the literal keys after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The root, then the keys up to the first that is computed.
    pub path: KeyPath,
    /// The bytes of each segment in the source string.
    pub spans: Vec<Range<usize>>,
    /// Where that string stands in its template.
    pub leaf: KeyPath,
    /// Whether the program goes on if it is missing, as under `default`, `catch`, `exists` or `coalesce`.
    pub is_caught: bool,
}

impl Reference {
    /// The key at `position`, where 0 is the root.
    pub fn key(&self, position: usize) -> Option<&str> {
        self.path.0.get(position)?.as_key()
    }

    /// The bytes of all its segments.
    pub fn span(&self) -> Range<usize> {
        self.spans
            .first()
            .zip(self.spans.last())
            .map_or(0..0, |(first, last)| first.start..last.end)
    }
}

/// What the links around a sub-expression recover from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Recovery {
    None,
    Misses,
    Faults,
}

/// Returns the references in `root`, in the order in which they are written.
pub(crate) fn references(root: &Expr, sources: &Sources) -> Vec<Reference> {
    let mut found = Vec::new();
    let mut open = vec![(root, Recovery::None)];
    while let Some((expr, recovery)) = open.pop() {
        match &expr.op {
            Op::Path(path) => {
                found.extend(reference(path, &[], recovery > Recovery::None, sources))
            }
            Op::Chain(chain) => {
                let mut recovery = recovery;
                for link in chain.links.iter().rev() {
                    let rescues = matches!(link.function.call, Call::Rescue(_));
                    let in_arguments = match recovery {
                        // A loop turns a miss into a fault.
                        Recovery::Misses if link.function.is_per_element => Recovery::None,
                        // `coalesce` takes any number of arguments and catches in all of them.
                        Recovery::None if rescues && link.function.arity.1 > 1 => Recovery::Misses,
                        _ => recovery,
                    };
                    open.extend(link.args.iter().map(|argument| (argument, in_arguments)));
                    if rescues {
                        recovery = recovery.max(if link.catches() {
                            Recovery::Faults
                        } else {
                            Recovery::Misses
                        });
                    }
                }
                match &chain.first.op {
                    Op::Path(path) => found.extend(reference(
                        path,
                        &chain.links,
                        recovery > Recovery::None,
                        sources,
                    )),
                    _ => open.push((&chain.first, recovery)),
                }
            }
            _ => open.extend(expr.children().into_iter().map(|child| (child, recovery))),
        }
    }
    found.sort_by_key(|(start, _)| *start);
    found.into_iter().map(|(_, reference)| reference).collect()
}

/// Returns the reference that `path` and the literal selections at the start of `links` make, with
/// its offset in the sources.
fn reference(
    path: &Path,
    links: &[Link],
    is_caught: bool,
    sources: &Sources,
) -> Option<(u32, Reference)> {
    // A path without a span is one that the parser has added.
    let is_written = path.slot == 0 && path.head != Span::NONE;
    let root = path.keys.first().filter(|_| is_written)?;
    let selections = links
        .iter()
        .filter(|link| link.function.intrinsic != Intrinsic::ImplicitAccessor)
        .map_while(|link| {
            let segment = match (
                link.function.data_flow,
                link.args.first().and_then(Expr::constant),
            ) {
                _ if link.function.intrinsic == Intrinsic::Accessor => {
                    Segment::key(link.function.name)
                }
                (DataFlow::Index, Some(Data::Str(key))) => Segment::key(key),
                (DataFlow::Index, Some(Data::Int(index))) => Segment::Index(*index),
                _ => return None,
            };
            Some((segment, link.span))
        });
    let (base, leaf) = sources.leaf_at(root.span.start as usize);
    let local = |span: Span| span.start as usize - base.start..span.end as usize - base.start;
    let segments = path
        .keys
        .iter()
        .map(|key| (key.segment(), key.span))
        .chain(selections);
    let (segments, spans) = segments
        .map(|(segment, span)| (segment, local(span)))
        .unzip();
    Some((
        root.span.start,
        Reference {
            path: KeyPath(segments),
            spans,
            leaf,
            is_caught,
        },
    ))
}
