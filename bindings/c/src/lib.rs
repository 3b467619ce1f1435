//! The C library. It converts text, handles and errors, and holds no semantics.
//!
//! The comments on exported items become `include/flowexpr.h`. Each `unsafe` function asks what that header's first
//! comment says: a pointer is null or valid, and text has the length that is given.

// The header follows this order, which the blank lines keep.
mod program;

mod evaluate;

mod context;

mod check;
mod convert;
mod reference;

mod host;

mod filter;

mod workflow;

mod run;
mod task;

mod arguments;
mod failure;
mod features;
mod quiet;
mod text;

use std::ffi::c_char;

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
