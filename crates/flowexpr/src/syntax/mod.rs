//! What the dialects' parsers share.

mod compiler;
mod cursor;
pub(crate) mod notation;
mod template;

pub(crate) use crate::error::sources::{Sources, Span};
pub(crate) use compiler::{Compiler, MOST_WARNINGS};
pub(crate) use cursor::Cursor;
pub(crate) use template::{TextBuilder, template};
