//! What only the project's own crates and bindings need. Any release may change it.

pub use crate::ir::view::ExprView;

/// Returns the root of the tree that `program` was compiled to.
pub fn tree(program: &crate::program::Program) -> ExprView<'_> {
    ExprView(&program.compiled().root)
}
