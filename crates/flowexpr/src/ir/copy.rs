//! Copies a tree in little stack.
//!
//! A derived `clone` holds a whole node in each of its frames, which for the deepest tree is more than a host is asked
//! to have. Here a node is finished before its children are begun.

use super::{Chain, Choice, Expr, Link, Logic, Op, Text};

impl Expr {
    /// Returns what `clone` would.
    pub fn copy_tree(&self) -> Self {
        let mut tree = Self::null();
        copy_tree(self, &mut tree);
        tree
    }
}

fn copy_tree(original: &Expr, copy: &mut Expr) {
    let mut children = copy_node(original, copy).into_iter();
    copy.for_each_child(|place| {
        if let Some(child) = children.next() {
            copy_tree(child, place);
        }
    });
}

/// Copies `original` with nulls for its children, and returns those children. It is not inlined, which keeps the stack
/// frame of `copy_tree` small.
#[inline(never)]
fn copy_node<'e>(original: &'e Expr, copy: &mut Expr) -> Vec<&'e Expr> {
    let op = match &original.op {
        leaf @ (Op::Const(_) | Op::Path(_)) => leaf.clone(),
        Op::Chain(chain) => Op::Chain(Box::new(Chain {
            first: Expr::null(),
            links: chain.links.iter().map(copy_link).collect(),
            catching_links: chain.catching_links,
        })),
        Op::Logic(logic) => Op::Logic(Logic {
            connective: logic.connective,
            parts: nulls(&logic.parts),
        }),
        Op::Choice(choice) => Op::Choice(Box::new(Choice {
            arms: vec![(Expr::null(), Expr::null()); choice.arms.len()],
            otherwise: Expr::null(),
            truth: choice.truth,
        })),
        Op::List(items) => Op::List(nulls(items)),
        Op::Map(entries) => Op::Map(labelled_nulls(entries)),
        Op::Text(text) => Op::Text(Box::new(Text {
            parts: labelled_nulls(&text.parts),
            tail: text.tail.clone(),
            style: text.style,
        })),
    };
    *copy = Expr {
        op,
        shortcut: original.shortcut.clone(),
        ..*original
    };
    original.children()
}

fn copy_link(link: &Link) -> Link {
    Link {
        args: nulls(&link.args),
        binding: link.binding.clone(),
        payload: link.payload.clone(),
        ..*link
    }
}

fn nulls(exprs: &[Expr]) -> Vec<Expr> {
    exprs.iter().map(|_| Expr::null()).collect()
}

fn labelled_nulls<Label: Clone>(entries: &[(Label, Expr)]) -> Vec<(Label, Expr)> {
    entries
        .iter()
        .map(|(label, _)| (label.clone(), Expr::null()))
        .collect()
}
