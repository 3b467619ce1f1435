//! What the formats use to report a file's mistakes: findings, rules, fixes and silencing.
//!
//! A format's check walks the tree of the file, and tells a [`Diagnostics`] what it finds.

mod diagnostics;
mod finding;
mod fix;
pub(crate) mod lints;
pub(crate) mod lookalikes;
pub(crate) mod rules;
mod silence;
pub(crate) mod slips;
pub(crate) mod view;

pub(crate) use diagnostics::{Conventions, Diagnostics, JsonEncoder, spell_unquoted};
pub use finding::{Finding, Rule};
pub use fix::apply_fixes;
pub(crate) use slips::Keys;
pub(crate) use view::{DefinedName, OfferedKey, View};
