//! Splits the text that a template gives into literal and computed pieces, for a host that follows
//! the quoting of another language, such as the shell's, through it.

use std::ops::Range;

use crate::ir::{Arithmetic, DataFlow, Expr, Intrinsic, Link, Op, TextEffect};
use crate::value::Data;

/// An expression whose pieces have a greater `weight` counts as one unknown value, since nested
/// joins double them.
const MAX_WEIGHT: usize = 256;

/// A part of the text that a template gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Text that the source spells out.
    Literal(String),
    /// A number, a digest or an encoding, which has no white space, quote or operator in it.
    Word,
    /// What `shell_quote` makes of these pieces.
    ShellQuoted(Vec<Piece>),
    /// The text of a value, which may be anything that its type allows.
    Value {
        /// The bytes of the whole interpolation.
        interpolation: Range<usize>,
        /// The bytes of the part that gives the value. Inside a loop, they are those of the interpolation.
        span: Range<usize>,
    },
}

/// What is known of the value of an expression.
enum KnownValue {
    Text(Vec<Piece>),
    /// A list, with the pieces of its elements.
    List(Vec<Piece>),
    Nothing,
}

pub(crate) fn pieces(root: &Expr) -> Vec<Piece> {
    let of_hole = |hole: &Expr| {
        PieceFinder {
            interpolation: hole.span.range(),
            is_in_loop: false,
        }
        .text_of(hole)
    };
    let Op::Text(text) = &root.op else {
        return of_hole(root);
    };
    let mut pieces = Vec::new();
    for (before, hole) in &text.parts {
        pieces.push(Piece::Literal(before.to_string()));
        pieces.extend(of_hole(hole));
    }
    pieces.push(Piece::Literal(text.tail.to_string()));
    pieces
}

/// Finds the pieces of one interpolation.
#[derive(Clone)]
struct PieceFinder {
    interpolation: Range<usize>,
    is_in_loop: bool,
}

impl PieceFinder {
    /// Returns the pieces that `expr` gives when it is interpolated.
    fn text_of(&self, expr: &Expr) -> Vec<Piece> {
        self.as_text(self.read(expr), expr.span.range())
    }

    /// Returns the pieces that a value gives when it is interpolated. A list that was never joined
    /// is written as JSON, in which the quotes of its elements protect nothing, so it counts as
    /// unknown.
    fn as_text(&self, known: KnownValue, span: Range<usize>) -> Vec<Piece> {
        let KnownValue::Text(pieces) = known else {
            let interpolation = self.interpolation.clone();
            return vec![Piece::Value {
                span: if self.is_in_loop {
                    interpolation.clone()
                } else {
                    span
                },
                interpolation,
            }];
        };
        pieces
    }

    /// Returns what is known of the value of `expr`.
    fn read(&self, expr: &Expr) -> KnownValue {
        match &expr.op {
            Op::Const(data) => constant(data),
            Op::List(items) => {
                KnownValue::List(items.iter().flat_map(|item| self.text_of(item)).collect())
            }
            Op::Choice(choice) => {
                let values = choice
                    .arms
                    .iter()
                    .map(|(_, value)| value)
                    .chain([&choice.otherwise]);
                let values = values.map(|value| (self.read(value), value.span.range()));
                values
                    .reduce(|one, other| (self.both(one, other), expr.span.range()))
                    .map_or(KnownValue::Nothing, |all| all.0)
            }
            Op::Chain(chain) => {
                let first = (self.read(&chain.first), chain.first.span.range());
                chain
                    .links
                    .iter()
                    .fold(first, |input, link| {
                        (bounded(self.apply(input, link)), link.extent.range())
                    })
                    .0
            }
            _ => KnownValue::Nothing,
        }
    }

    /// Returns what is known of the result of `link`, given what is known of its input.
    fn apply(&self, (input, span): (KnownValue, Range<usize>), link: &Link) -> KnownValue {
        let function = link.function;
        match (function.text_effect, input, &link.args[..]) {
            (TextEffect::ShellQuote, input, _) => {
                KnownValue::Text(vec![Piece::ShellQuoted(self.as_text(input, span))])
            }
            (TextEffect::Word, ..) => KnownValue::Text(vec![Piece::Word]),
            (TextEffect::KeepsElements, list @ KnownValue::List(_), _) => list,
            (TextEffect::Join, KnownValue::List(element), separator) => {
                let separator = separator
                    .iter()
                    .flat_map(|separator| self.text_of(separator))
                    .collect();
                KnownValue::Text([element.clone(), separator, element].concat())
            }
            (_, input, [other])
                if matches!(
                    function.intrinsic,
                    Intrinsic::Default | Intrinsic::Catch | Intrinsic::Arithmetic(Arithmetic::Add)
                ) =>
            {
                self.both((input, span), (self.read(other), other.span.range()))
            }
            (_, _, [.., body]) if function.data_flow == DataFlow::Map => KnownValue::List(
                Self {
                    is_in_loop: true,
                    ..self.clone()
                }
                .text_of(body),
            ),
            _ => KnownValue::Nothing,
        }
    }

    /// Combines two values that the result is made of, or that it is one of.
    fn both(
        &self,
        one: (KnownValue, Range<usize>),
        other: (KnownValue, Range<usize>),
    ) -> KnownValue {
        match (one, other) {
            ((KnownValue::List(one), _), (KnownValue::List(other), _)) => {
                bounded(KnownValue::List([one, other].concat()))
            }
            ((KnownValue::List(_), _), _) | (_, (KnownValue::List(_), _)) => KnownValue::Nothing,
            (one, other) => bounded(KnownValue::Text(
                [self.as_text(one.0, one.1), self.as_text(other.0, other.1)].concat(),
            )),
        }
    }
}

fn constant(data: &Data) -> KnownValue {
    let piece = |data: &Data| Piece::Literal(data.to_unquoted());
    match data {
        Data::List(items) => KnownValue::List(items.iter().map(piece).collect()),
        _ => KnownValue::Text(vec![piece(data)]),
    }
}

/// Forgets a value whose pieces have grown past [`MAX_WEIGHT`].
fn bounded(known: KnownValue) -> KnownValue {
    match &known {
        KnownValue::Text(pieces) | KnownValue::List(pieces) if weight(pieces) > MAX_WEIGHT => {
            KnownValue::Nothing
        }
        _ => known,
    }
}

/// Estimates the memory that `pieces` take.
fn weight(pieces: &[Piece]) -> usize {
    let inside = |piece: &Piece| match piece {
        Piece::Literal(text) => text.len() / 32,
        Piece::ShellQuoted(inner) => weight(inner),
        _ => 0,
    };
    pieces.iter().map(|piece| 1 + inside(piece)).sum()
}
