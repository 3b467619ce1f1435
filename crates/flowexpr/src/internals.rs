//! What only the project's own crates and bindings need. Any release may change it.
