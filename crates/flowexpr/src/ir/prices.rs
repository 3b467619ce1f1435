//! What the nodes of the tree cost in fuel. The evaluator and every shortcut take their prices from here, so they
//! agree.
//!
//! The price of a call is part of the definition of its function, and the rates for bytes and elements are the meter's.
//! These functions are inlined because the evaluator asks for a path's price each time that it reads one.

use super::{Expr, Op, Path};
use crate::value::Key;
use crate::value::meter::Meter;
use crate::value::print::Printer;

/// Returns what a node pays on entry. A chain pays for its links instead, and a path for the keys that it tries.
#[inline]
pub(crate) fn on_entry(op: &Op) -> u32 {
    match op {
        Op::Chain(_) => 0,
        // Only a long key costs anything here.
        Op::Path(path) => path.keys.iter().filter_map(Key::name).map(of_text).sum(),
        Op::List(items) => 2 + items.len() as u32,
        Op::Map(entries) => 3 + 2 * entries.len() as u32,
        Op::Text(text) => {
            let literal_bytes = text.tail.len()
                + text
                    .parts
                    .iter()
                    .map(|(before, _)| before.len())
                    .sum::<usize>();
            1 + text.parts.len() as u32 + Printer::price(literal_bytes) as u32
        }
        Op::Const(_) | Op::Logic(_) | Op::Choice(_) => 1,
    }
}

/// Returns what a path pays after its entry: one for each key that it has `tried`, and one for a bound name.
#[inline]
pub(crate) fn of_keys(path: &Path, tried: usize) -> usize {
    tried + usize::from(path.slot > 0)
}

/// Returns all that the node `expr`, whose operation is `path`, costs when the path reaches its end.
#[inline(always)]
pub(crate) fn of_whole_path(expr: &Expr, path: &Path) -> u64 {
    u64::from(expr.cost) + of_keys(path, path.keys.len()) as u64
}

/// Returns what reading through `text` costs.
#[inline]
pub(crate) fn of_text(text: &str) -> u32 {
    Meter::bytes_price(text.len()) as u32
}
