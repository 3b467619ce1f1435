//! Finds the passthrough paths: those whose values reach the result without being looked at.
//!
//! The walk goes from the result towards the paths. Its `depth` counts the levels of lists and maps
//! that the program selects from on the way.

use crate::ir::{Binding, DataFlow, Expr, Intrinsic, Link, Moves, Op, Payload};
use crate::types::Type;
use crate::value::Data;

/// A path whose value, or parts of it, a program only passes through to its result.
///
/// A host may answer such a read with an [`Opaque`](crate::Opaque) value, and so get its own object
/// back in the result even if that could have been read as a number or a timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Passthrough {
    /// The [`Key::id`](crate::Key::id) of the path's last key, or of one that only indexes follow.
    pub key: usize,
    /// How many levels of lists and maps the program still selects from. It never looks at what lies deeper.
    pub depth: usize,
}

/// Returns the passthrough paths of `root`, in the order of their keys.
pub(crate) fn passthrough_paths(root: &Expr) -> Vec<Passthrough> {
    let mut found = Vec::new();
    visit(root, 0, &mut found);
    found.sort_unstable();
    found
}

/// As [`passthrough_paths`], for the values that reach a host's filter that takes any type.
pub(crate) fn passthrough_to_filters(root: &Expr) -> Vec<Passthrough> {
    let mut found = Vec::new();
    for expr in root.walk() {
        let Op::Chain(chain) = &expr.op else { continue };
        for (position, link) in chain.links.iter().enumerate() {
            let Payload::Extension(filter) = &link.payload else {
                continue;
            };
            if takes_anything(&filter.input) {
                visit_chain(&chain.first, &chain.links[..position], 0, &mut found);
            }
            let untyped = link
                .args
                .iter()
                .zip(&filter.args)
                .filter(|(_, ty)| takes_anything(ty));
            for (argument, _) in untyped {
                visit(argument, 0, &mut found);
            }
        }
    }
    found.sort_unstable();
    found
}

fn takes_anything(ty: &Type) -> bool {
    ty.to_string() == "json"
}

/// Adds the passthrough paths of `expr`, of whose value `depth` levels are looked at.
fn visit(expr: &Expr, depth: usize, found: &mut Vec<Passthrough>) {
    let inner = depth.saturating_sub(1);
    match &expr.op {
        Op::Path(path) if path.declared.is_none() => {
            // A list is not told the key by which its element is read, so the keys before an index count too.
            for (after, key) in path.keys.iter().rev().enumerate() {
                found.push(Passthrough {
                    key: key.id(),
                    depth: depth + after,
                });
                if key.index().is_none() {
                    break;
                }
            }
        }
        Op::List(items) => items.iter().for_each(|item| visit(item, inner, found)),
        Op::Map(entries) => entries
            .iter()
            .for_each(|(_, item)| visit(item, inner, found)),
        Op::Choice(choice) => {
            for arm in choice
                .arms
                .iter()
                .map(|(_, value)| value)
                .chain([&choice.otherwise])
            {
                visit(arm, depth, found);
            }
        }
        Op::Logic(logic) if logic.connective.gives_operand => {
            if let Some(last) = logic.parts.last() {
                visit(last, depth, found);
            }
        }
        Op::Chain(chain) => visit_chain(&chain.first, &chain.links, depth, found),
        Op::Const(_) | Op::Path(_) | Op::Logic(_) | Op::Text(_) => {}
    }
}

/// As `visit`, for `first` followed by `links`. It stops at a function that looks at its input.
fn visit_chain(first: &Expr, links: &[Link], mut depth: usize, found: &mut Vec<Passthrough>) {
    for link in links.iter().rev() {
        match (link.function.data_flow, link.function.moves, &link.binding) {
            (DataFlow::Fallback, ..) => link
                .args
                .iter()
                .for_each(|fallback| visit(fallback, depth, found)),
            (DataFlow::Index | DataFlow::Element, _, None) => depth += 1,
            (DataFlow::Sublist, _, None) => depth = depth.max(1),
            (DataFlow::Let, ..) => return visit(&link.args[0], depth, found),
            (DataFlow::Map | DataFlow::MapValues, ..) => {
                return visit(
                    &link.args[link.args.len() - 1],
                    depth.saturating_sub(1),
                    found,
                );
            }
            (_, Some(moves), binding) => {
                depth = match (moves, binding) {
                    (Moves::Members | Moves::MembersOfBoth, _) => depth.max(1),
                    (Moves::Inward | Moves::InwardOfBoth, _) => depth.saturating_sub(1).max(1),
                    (Moves::Outward, None) => depth.max(1) + 1,
                    (Moves::Outward, Some(_)) => depth + 1,
                };
                if let Some(binding) = binding {
                    let Some(levels) = levels_seen(&link.args[link.args.len() - 1], binding) else {
                        return;
                    };
                    depth = depth.max(1 + levels);
                } else if let Moves::MembersOfBoth | Moves::InwardOfBoth = moves {
                    for other in &link.args {
                        visit(other, depth, found);
                    }
                }
            }
            _ => return,
        }
    }
    visit(first, depth, found);
}

/// Returns how many levels of a loop's element `expr` looks at, besides what it reads by a literal
/// key. It returns `None` if `expr` may look at all of them.
fn levels_seen(expr: &Expr, binding: &Binding) -> Option<usize> {
    let is_bound = |slot: u32| {
        (binding.slot..binding.slot + binding.names.len().max(1) as u32).contains(&slot)
    };
    match &expr.op {
        Op::Path(path) if is_bound(path.slot) => path
            .keys
            .first()
            .filter(|key| key.index().is_none())
            .map(|_| 1),
        Op::Chain(chain)
            if let (Op::Path(path), [link]) = (&chain.first.op, &chain.links[..])
                && path.keys.is_empty()
                && matches!(link.function.intrinsic, Intrinsic::Compare(_))
                && matches!(link.args[0].constant(), Some(Data::Null)) =>
        {
            Some(0)
        }
        _ => expr.children().into_iter().try_fold(0, |most, child| {
            Some(levels_seen(child, binding)?.max(most))
        }),
    }
}
