//! The engine as a WebAssembly module. It reads JavaScript's values where they lie, through the functions in `glue`.
//!
//! `run` is the hot way in. Everything else is a `command`, whose arguments are a JavaScript array.

#![cfg(target_family = "wasm")]

#[cfg(feature = "algal")]
mod algal;
mod commands;
mod contexts;
mod diagnostics;
#[cfg(feature = "flow")]
mod editor;
mod entry;
mod excerpt;
mod filters;
mod glue;
mod heap;
mod held;
mod json_size;
mod pack;
mod program;
mod read;
mod replies;
#[cfg(feature = "full")]
mod runs;
#[cfg(feature = "full")]
mod tape;
#[cfg(feature = "full")]
mod workflow;
mod write;

/// How a call ended.
#[repr(u32)]
enum Status {
    False,
    True,
    /// The result is on top of JavaScript's stack.
    Value,
    /// The facts of an error are on top of JavaScript's stack.
    Failed,
}
