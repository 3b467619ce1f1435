//! What stands for `flow` in a build that leaves it out.

use crate::base::Mode;
use crate::error::Error;
use crate::ir::{Connective, Expr};
use crate::syntax::{Compiler, Language, Notation};
use crate::value::Value;
use crate::value::print::{JSON, PrintStyle};

/// A language that refuses every source.
pub(super) struct NoFlow;

impl Language for NoFlow {
    fn compile(&self, _: &mut Compiler<'_>, _: Mode, _: Value<'_>) -> Result<Expr, Error> {
        Err(Error::argument("this build has no dialect `flow`")
            .with_help("name another dialect, or build with the cargo feature `flow`"))
    }

    fn condition_rule(&self) -> &'static Connective {
        unreachable!("no source compiles")
    }

    fn json(&self) -> &'static PrintStyle {
        &JSON
    }

    fn notation(&self) -> Notation {
        Notation::PLAIN
    }
}
