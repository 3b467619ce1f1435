//! What the dialects' parsers share.

mod compiler;
mod cursor;
mod sources;
pub mod suggest;
mod template;

pub(crate) use compiler::{Compiler, MOST_WARNINGS};
pub(crate) use cursor::Cursor;
pub(crate) use sources::{Sources, Span};
pub(crate) use template::{TextBuilder, template};
