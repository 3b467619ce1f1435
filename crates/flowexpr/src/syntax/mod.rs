//! What the dialects' parsers share: the traits that they implement, the state of a compilation, a cursor over source
//! text, and the walk of a template.

mod compiler;
mod cursor;
pub(crate) mod language;
pub(crate) mod notation;
pub(crate) mod recovery;
mod respell;
mod template;

pub use compiler::Scope;
pub(crate) use compiler::{Compiler, Settings};
pub(crate) use cursor::Cursor;
pub(crate) use language::{Gate, Grammar, Language};
pub(crate) use notation::{CompletionPoint, Notation, SpecialForm};
pub(crate) use template::{TextBuilder, list_of, map_of, template};
