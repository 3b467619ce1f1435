//! Writes the host's declared types into the tree, so that the evaluator converts what it reads and what it returns.

use std::sync::{Arc, OnceLock};

use crate::analysis::typing::Typing;
use crate::base::suggest::{self, Hint};
use crate::error::{Error, ErrorKind};
use crate::ir::function::Function;
use crate::ir::{DeclaredType, Expr, Link, Op, Payload};
use crate::types::{Conversions, ScalarCheck, Type};
use crate::value::{Table, Value};

/// Gives each path into the context the type of its root, and hands a root that is not declared to `refuse`.
pub(crate) fn declare(
    expr: &mut Expr,
    types: &Table<Type>,
    typing: Typing,
    refuse: &mut impl FnMut(Error) -> Result<(), Error>,
) -> Result<(), Error> {
    if let Op::Path(path) = &mut expr.op
        && let (0, Some(root)) = (path.slot, path.keys.first())
    {
        let name = root.name().unwrap_or_default();
        let Some(ty) = types.get(name) else {
            let error = Error::new(
                ErrorKind::UnknownName,
                format!("the root {} is not declared", suggest::quote(name)),
            );
            return refuse(
                error
                    .with_hint(Hint::among(name, "declared roots", || types.keys()))
                    .at(root.span),
            );
        };
        if !ty.graph.accepts_anything(ty.root) {
            // Any dialect but a strictly typed one has its own rules for values, whose answers a conversion would change.
            let conversions = if typing == Typing::Strict {
                Conversions::All
            } else {
                Conversions::None
            };
            let root = ty.with_conversions(conversions);
            let scalar_check = ScalarCheck::of(&root, &path.keys[1..]).map(Arc::new);
            path.declared = Some(Box::new(DeclaredType {
                root,
                scalar_check,
                projection: OnceLock::new(),
            }));
        }
    }
    let mut outcome = Ok(());
    expr.for_each_child(|child| {
        if outcome.is_ok() {
            outcome = declare(child, types, typing, refuse);
        }
    });
    outcome
}

/// The last link of a program whose result has a declared type.
static RETURNS: Function = Function::lazy("returns", (0, 0), &|m, &result, link| {
    let Payload::Returns(returns) = &link.payload else {
        unreachable!("`returning` gives the link its type")
    };
    Ok(m.convert(
        returns,
        if let Value::Absent = result {
            Value::Null
        } else {
            result
        },
        "the result",
    )?)
})
.costs(0);

/// Returns `root` with a last link that converts its value to `returns`.
pub(crate) fn returning(root: Expr, returns: &Type, typing: Typing) -> Expr {
    let conversions = if typing == Typing::Strict {
        Conversions::All
    } else {
        Conversions::WithoutFormats
    };
    let returns = returns.with_conversions(conversions);
    let span = root.span;
    root.then(Link {
        payload: Payload::Returns(Arc::new(returns)),
        ..Link::new(&RETURNS, Vec::new(), span, span)
    })
}
