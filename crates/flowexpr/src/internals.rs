//! What only the project's own crates and bindings need. Any release may change it.
//!
//! The same holds for the methods of public types that are marked `#[doc(hidden)]`.

use std::ops::Range;

use crate::dialects::Dialect;
use crate::error::diagnostic::Fix;

pub use crate::analysis::passthrough::Passthrough;
pub use crate::analysis::pieces::Piece;
pub use crate::analysis::references::Reference;
pub use crate::api::sharing::SharedStrings;
pub use crate::base::features::{HAS_DECLARED_TYPES, HAS_FLOW, IS_TINY, LEFT_OUT};
pub use crate::base::float::set_float_parser;
pub use crate::base::interrupt::is_interrupted;
pub use crate::base::suggest;
pub use crate::base::utf16::{Utf16Index, without_bom};
#[cfg(feature = "github")]
pub use crate::dialects::github::for_formats as github;
pub use crate::ir::view::ExprView;
pub use crate::stdlib::encodings::sha256;
pub use crate::syntax::Scope;
pub use crate::tools::explain::mask_unlisted;
pub use crate::tools::fingerprint::{Derived, Evaluation, Fingerprinter};
pub use crate::tools::portable::portable_plan;
pub use crate::types::Rename;
pub use crate::value::errors::json_object;
pub use crate::value::exact::{read_exact, write_exact};
pub use crate::value::{Bounds, Recipe};

/// Returns the root of the tree that `program` was compiled to.
pub fn tree(program: &crate::program::Program) -> ExprView<'_> {
    ExprView(&program.compiled().root)
}

/// As [`tree`], with the shortcuts that the program has once it runs often.
pub fn optimized_tree(program: &crate::program::Program) -> ExprView<'_> {
    ExprView(program.compiled().optimized())
}

/// Parses JSON `text` into `arena`, within the default limits.
pub fn read_json<'a>(text: &'a str, arena: &'a bumpalo::Bump) -> Option<crate::value::Value<'a>> {
    use crate::value::{Projection, json};
    json::read(
        text,
        Projection::whole(),
        &crate::base::limits::Limits::DEFAULT,
        arena,
    )
    .ok()
}

/// The edit that puts `name` in the place of the root, key or string at `span` of `source`, as `dialect` spells it.
pub fn respell(dialect: Dialect, source: &str, span: Range<usize>, name: &str) -> Option<Fix> {
    dialect.language().notation().respell(source, span, name)
}
