//! Gives a compiled string back in the shape in which it was written, for lints.

use std::ops::Range;

use super::paths;
use super::status::is_status_function;
use crate::base::{Segment, Span};
use crate::ir::{Expr, Intrinsic, Link, Op};
use crate::program::Program;
use crate::value::Data;

/// One expression of a source.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its bytes in the source, without parentheses around it.
    pub span: Range<usize>,
    /// What it is.
    pub shape: Shape,
}

/// What a [`Node`] is.
#[derive(Clone, Debug)]
pub enum Shape {
    /// A literal, or text without holes.
    Literal(Data),
    /// A root, in lower case, and the literal keys after it, as they are written. `*` is [`Segment::Each`]. Each segment
    /// has its bytes.
    Path(Vec<(Segment, Range<usize>)>),
    /// An operator or a function, by its usual spelling, with its operands. Any other index is `[]`, and filter `*`.
    Call(&'static str, Vec<Node>),
    /// Text with holes.
    Text {
        /// The expression of each hole.
        holes: Vec<Node>,
        /// Whether there is any text around them.
        has_literal_text: bool,
    },
}

impl Node {
    /// Returns the outline of a program that was compiled from one string. The `success()` that a condition implies is
    /// left out, unless the condition is blank.
    pub fn of(program: &Program) -> Self {
        outline(&program.compiled().root)
    }

    /// Returns whether a status function is called anywhere in it.
    pub fn calls_status_function(&self) -> bool {
        self.walk()
            .any(|node| matches!(node.shape, Shape::Call(name, _) if is_status_function(name)))
    }

    /// Returns its operands, or the expressions of its holes.
    pub fn parts(&self) -> &[Self] {
        match &self.shape {
            Shape::Call(_, parts) | Shape::Text { holes: parts, .. } => parts,
            Shape::Literal(_) | Shape::Path(_) => &[],
        }
    }

    /// Returns this node and all those inside it, each before its own parts.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || {
            open.pop()
                .inspect(|node| open.extend(node.parts().iter().rev()))
        })
    }
}

/// Outlines those of `exprs` that are in the source.
fn written<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Node> {
    exprs
        .into_iter()
        .filter(|expr| expr.span != Span::NONE)
        .map(outline)
        .collect()
}

fn outline(expr: &Expr) -> Node {
    let shape = match &expr.op {
        Op::Const(data) => Shape::Literal(data.clone()),
        Op::Path(path) => Shape::Path(
            path.keys
                .iter()
                .map(|key| (key.segment(), key.span.range()))
                .collect(),
        ),
        Op::Chain(chain) => match chain
            .links
            .iter()
            .fold(written([&chain.first]).pop(), apply)
        {
            Some(node) => return node,
            None => Shape::Literal(Data::Null),
        },
        Op::Logic(logic) => match <[Node; 1]>::try_from(written(&logic.parts)) {
            Ok([lone]) => return lone,
            Err(parts) => Shape::Call(logic.connective.name, parts),
        },
        Op::Choice(_) => Shape::Call("case", written(expr.children())),
        Op::Text(text) => Shape::Text {
            holes: written(expr.children()),
            has_literal_text: !text.tail.is_empty()
                || text.parts.iter().any(|(before, _)| !before.is_empty()),
        },
        Op::List(_) | Op::Map(_) => Shape::Call("", written(expr.children())),
    };
    Node {
        span: expr.span.range(),
        shape,
    }
}

/// Outlines `link` after its `input`, which is `None` if the parser added it.
fn apply(mut input: Option<Node>, link: &Link) -> Option<Node> {
    if link.function.intrinsic == Intrinsic::ImplicitAccessor {
        return input;
    }
    if let Some(Node {
        span,
        shape: Shape::Path(segments),
    }) = &mut input
        && let Some(segment) = literal_segment(link)
    {
        segments.push((segment, link.span.range()));
        *span = link.extent.range();
        return input;
    }
    let operands = input.into_iter().chain(written(&link.args)).collect();
    Some(Node {
        span: link.extent.range(),
        shape: Shape::Call(link.function.name, operands),
    })
}

fn literal_segment(link: &Link) -> Option<Segment> {
    match link.args.first().map(Expr::constant) {
        _ if !paths::is_segment(link) => None,
        None => Some(Segment::Each),
        Some(Some(Data::Str(key))) => Some(Segment::Key(key.to_string())),
        Some(Some(&Data::Int(index))) => Some(Segment::Index(index)),
        Some(_) => None,
    }
}
