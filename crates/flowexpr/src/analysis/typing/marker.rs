//! Finds out what the type checker knows at the marker in a draft, for completion and hover.

use bumpalo::Bump;

use super::kinds::Kinds;
use super::ty::{LiteralKey, Ty};
use super::{TypeChecker, Typing};
use crate::analysis::references::references;
use crate::base::KeyPath;
use crate::error::Sources;
use crate::ir::{Chain, DataFlow, Expr, Link, Op, Path};
use crate::types::Type;
use crate::value::{Data, Table};

/// The word that stands for the caret in a draft, as a key or as a string.
pub(crate) const MARKER: &str = "flowexpr_caret";

/// What is known at the marker.
#[derive(Default)]
pub(crate) struct TypesAtMarker {
    /// The names that are bound at the marker, outermost first.
    pub bound: Vec<(String, Type)>,
    /// The type that the marker is a key of, or the input of the operator or filter that the marker
    /// is given to.
    pub subject: Option<Type>,
    /// The path from the context to what the marker is a key of.
    pub path: Option<KeyPath>,
}

/// Returns what is known at the marker in `root`, the tree of a draft.
pub(crate) fn types_at_marker(
    root: &Expr,
    typing: Typing,
    roots: Option<&Table<Type>>,
    sources: &Sources,
) -> TypesAtMarker {
    let arena = Bump::new();
    let checker = TypeChecker {
        narrows: true,
        ..TypeChecker::new(&arena, typing, roots, sources, None)
    };
    let mut descent = Descent {
        checker,
        names: Vec::new(),
    };
    let subject = descent.subject(root);
    let Descent { checker, names } = descent;
    let path = references(root, sources).into_iter().find_map(|reference| {
        let length = reference
            .path
            .0
            .iter()
            .position(|key| key.as_key() == Some(MARKER))?;
        Some(KeyPath(reference.path.0[..length].to_vec()))
    });
    let bound = names
        .into_iter()
        .zip(checker.bound.iter().map(|&ty| checker.types.to_type(ty)))
        .collect();
    TypesAtMarker {
        bound,
        subject: subject.map(|ty| checker.types.to_type(ty)),
        path,
    }
}

fn is_marker(expr: &Expr) -> bool {
    expr.constant().and_then(Data::as_str) == Some(MARKER)
}

fn marker_in(path: &Path) -> Option<usize> {
    path.keys.iter().position(|key| key.name() == Some(MARKER))
}

fn holds_marker(expr: &Expr) -> bool {
    expr.walk()
        .any(|expr| is_marker(expr) || expr.as_path().and_then(marker_in).is_some())
}

/// Goes down the tree to the marker, and lets the checker see what is evaluated before it.
struct Descent<'c, 't> {
    checker: TypeChecker<'c, 't>,
    /// The name of each of the checker's bound types.
    names: Vec<String>,
}

impl<'t> Descent<'_, 't> {
    /// Descends from `expr` to the marker, and returns the type for [`TypesAtMarker::subject`].
    fn subject(&mut self, mut expr: &'t Expr) -> Option<Ty<'t>> {
        loop {
            let child = expr
                .children()
                .into_iter()
                .find(|child| holds_marker(child));
            let precedes = |part: &&Expr| child.is_some_and(|child| !std::ptr::eq(*part, child));
            match &expr.op {
                Op::Path(path) => return marker_in(path).map(|length| self.reached(path, length)),
                Op::Logic(logic) => {
                    let verdict = !logic.connective.settled_by;
                    for part in logic.parts.iter().take_while(precedes) {
                        self.checker.assume(part, verdict);
                    }
                }
                Op::Chain(chain) if precedes(&&chain.first) => {
                    let at = chain
                        .links
                        .iter()
                        .position(|link| !link.args.iter().all(|arg| precedes(&arg)))?;
                    let link = &chain.links[at];
                    let input = self.passed(chain, at);
                    let argument = child?;
                    if link.args.last().is_some_and(|last| !precedes(&last)) {
                        self.bind(link, input);
                    }
                    let is_listed =
                        matches!(&argument.op, Op::List(items) if items.iter().any(is_marker));
                    if is_marker(argument) || is_listed {
                        return Some(input);
                    }
                }
                _ => {}
            }
            expr = child?;
        }
    }

    /// Returns the type that the first `length` keys of `path` lead to.
    fn reached(&mut self, path: &'t Path, length: usize) -> Ty<'t> {
        self.checker.is_loose |= path.access.is_loose;
        let start = if path.slot == 0 && length == 0 {
            Ty::JSON
        } else {
            self.checker.start_of(path)
        };
        path.keys[..length]
            .iter()
            .skip(usize::from(path.slot == 0))
            .fold(start, |within, key| {
                // In some dialects a key such as `0` is both a name and an index.
                let index = key.index().filter(|_| within.kinds == Kinds::LIST);
                self.member(
                    within,
                    index.map_or_else(|| LiteralKey::of(key), LiteralKey::Index),
                )
            })
    }

    /// Returns the type under `literal_key`, or `json` if nothing can be there.
    fn member(&self, within: Ty<'t>, literal_key: LiteralKey<'t>) -> Ty<'t> {
        let literal_key = self.checker.as_declared(within, literal_key);
        literal_key
            .map(|key| self.checker.types.member(within, key).0)
            .filter(|member| !member.is_never())
            .unwrap_or(Ty::JSON)
    }

    /// Returns the type of `chain` after its first `length` links. In a dialect that checks no
    /// types, only selections are followed.
    fn passed(&mut self, chain: &'t Chain, length: usize) -> Ty<'t> {
        if self.checker.typing != Typing::Dynamic {
            let first = self.checker.expr(&chain.first);
            return (0..length).fold(first, |input, at| self.checker.check_link(chain, at, input));
        }
        let first = match &chain.first.op {
            Op::Path(path) => self.reached(path, path.keys.len()),
            Op::Const(data) => self.checker.types.literal(data, 0),
            Op::Chain(inner) => self.passed(inner, inner.links.len()),
            _ => Ty::JSON,
        };
        chain.links[..length].iter().fold(first, |input, link| {
            match (link.function.data_flow, &link.args[..]) {
                (DataFlow::Index, [key]) => {
                    let name = key.constant().and_then(Data::as_str);
                    self.member(input, name.map_or(LiteralKey::Index(-1), LiteralKey::Name))
                }
                (DataFlow::Sublist, _) => input,
                _ => Ty::JSON,
            }
        })
    }

    /// Binds the names of `link`. The last is the element of a loop, or else the input itself. A
    /// name before it is the total of a fold.
    fn bind(&mut self, link: &Link, input: Ty<'t>) {
        let names = link
            .binding
            .as_ref()
            .map_or(&[][..], |binding| &binding.names);
        self.names
            .extend(names.iter().map(|name| name.as_str().to_owned()));
        self.checker
            .bound
            .extend(names.iter().skip(1).map(|_| Ty::JSON));
        if link.function.is_per_element && !names.is_empty() {
            self.checker.bind_element(link, input);
        } else if !names.is_empty() {
            self.checker.bound.push(input);
        }
    }
}
