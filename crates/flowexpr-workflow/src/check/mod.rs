//! Finds a workflow file's mistakes without running it.
//!
//! Each format in [`crate::formats`] walks the tree from [`Site`] to site and tells a [`Review`] what it finds.

mod finding;
pub(crate) mod lints;
mod review;
pub(crate) mod rules;
mod silence;
mod site;

pub use finding::{Finding, Rule};
use flowexpr::{Dialect, ErrorKind};
pub(crate) use review::Review;
pub(crate) use site::Site;

use crate::{Document, Profile, formats};

/// Every finding in a workflow file of `dialect`, in the order of the file. A file that cannot be read is one finding.
pub fn check(text: &str, dialect: Dialect, profile: &Profile) -> Vec<Finding> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let Some(format) = formats::of(dialect) else { return Vec::new() };
    match Document::parse(text, (format.options)(text)) {
        Ok(document) => {
            let mut review = Review::new(&document, format, profile);
            (format.check)(&mut review, &Site::top(document.root()));
            review.finish()
        }
        Err(error) => {
            let code = if error.kind == ErrorKind::Limit { rules::LIMIT.code } else { format.unreadable };
            vec![Finding::unreadable(code, &error, text, (format.spell)(&Default::default()))]
        }
    }
}
