//! What only the project's own crates and bindings need. Any release may change it.
//!
//! The same holds for the methods of public types that are marked `#[doc(hidden)]`.

pub use crate::analysis::passthrough::Passthrough;
pub use crate::analysis::pieces::Piece;
pub use crate::analysis::references::Reference;
pub use crate::api::sharing::SharedStrings;
pub use crate::base::interrupt::is_interrupted;
pub use crate::base::suggest;
pub use crate::ir::view::ExprView;
pub use crate::tools::explain::mask_unlisted;
pub use crate::types::Rename;

/// Returns the root of the tree that `program` was compiled to.
pub fn tree(program: &crate::program::Program) -> ExprView<'_> {
    ExprView(&program.compiled().root)
}
