//! Lists the expressions of one string, for a host that checks each by where its value goes.

use std::ops::Range;

use crate::ir::{Expr, Op};

/// One whole expression in a source string: what stands inside a `{{ }}`, or all of a bare one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interpolation {
    /// Its bytes in the source.
    pub span: Range<usize>,
    /// The bytes of each `c` in an `a if c else b`, which is evaluated before what is written ahead of it.
    pub tests: Vec<Range<usize>>,
}

/// Returns the expressions of a program that was compiled from one string, in the order in which
/// they are written.
pub(crate) fn interpolations(root: &Expr) -> Vec<Interpolation> {
    let whole = |expr: &Expr| Interpolation { span: expr.span.range(), tests: tests(expr) };
    match &root.op {
        Op::Const(_) => Vec::new(),
        Op::Text(text) => text.parts.iter().map(|(_, hole)| whole(hole)).collect(),
        _ => vec![whole(root)],
    }
}

/// Returns the spans of the conditions of all the choices in `root`.
fn tests(root: &Expr) -> Vec<Range<usize>> {
    let (mut found, mut open) = (Vec::new(), vec![root]);
    while let Some(expr) = open.pop() {
        if let Op::Choice(choice) = &expr.op {
            found.extend(choice.arms.iter().map(|(test, _)| test.span.range()));
        }
        open.extend(expr.children());
    }
    found
}
