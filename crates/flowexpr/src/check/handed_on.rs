//! The paths whose values reach the result without being looked at.

use crate::function::Role;
use crate::ir::{Expr, Op};
use crate::program::Program;

/// A path into data of which a program only hands on what it finds, or parts of that.
///
/// A host may answer such a read with an [`Opaque`](crate::Opaque) value, and so get its own object back in the
/// result even if that could have been read as a number or a timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HandedOn {
    /// The [`Key::id`](crate::Key::id) of the path's last key, or of one that only indexes follow.
    pub key: usize,
    /// How many levels of lists and maps the program still selects from. It never looks at what lies deeper.
    pub depth: usize,
}

impl Program {
    /// The paths whose values reach the result without being looked at, in the order of their keys.
    pub fn handed_on(&self) -> Vec<HandedOn> {
        let mut found = Vec::new();
        visit(&self.compiled().root, 0, &mut found);
        found.sort_unstable();
        found
    }
}

fn visit(expr: &Expr, mut depth: usize, found: &mut Vec<HandedOn>) {
    let inner = depth.saturating_sub(1);
    match &expr.op {
        Op::Path(path) if path.declared.is_none() => {
            // A list is not told the key by which its element is read, so the keys before an index count too.
            for (after, key) in path.keys.iter().rev().enumerate() {
                found.push(HandedOn { key: key.id(), depth: depth + after });
                if key.index().is_none() {
                    break;
                }
            }
        }
        Op::List(items) => items.iter().for_each(|item| visit(item, inner, found)),
        Op::Map(entries) => entries.iter().for_each(|(_, item)| visit(item, inner, found)),
        Op::Choice(choice) => {
            choice
                .arms
                .iter()
                .map(|(_, value)| value)
                .chain([&choice.otherwise])
                .for_each(|arm| visit(arm, depth, found));
        }
        Op::Logic(logic) if logic.connective.gives_operand => {
            logic.parts.last().into_iter().for_each(|last| visit(last, depth, found));
        }
        Op::Chain(chain) => {
            for link in chain.links.iter().rev() {
                match (link.function.role, &link.binding) {
                    (Role::Default, _) => link.args.iter().for_each(|fallback| visit(fallback, depth, found)),
                    (Role::Index | Role::Element, None) => depth += 1,
                    (Role::Sublist, None) => depth = depth.max(1),
                    (Role::Map, _) => return visit(&link.args[link.args.len() - 1], depth.saturating_sub(1), found),
                    _ => return,
                }
            }
            visit(&chain.first, depth, found);
        }
        Op::Const(_) | Op::Path(_) | Op::Logic(_) | Op::Text(_) => {}
    }
}
