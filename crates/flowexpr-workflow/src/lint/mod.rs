//! Finds a workflow file's mistakes without running it.
//!
//! Each format in [`crate::formats`] walks the tree from [`Site`] to site and tells a [`Diagnostics`] what it finds.

mod detect;
mod diagnostics;
mod finding;
mod fix;
pub(crate) mod lints;
mod lookalikes;
pub(crate) mod rules;
mod silence;
pub(crate) mod slips;

pub(crate) use crate::document::site::Site;
pub(crate) use detect::recognise;
pub use detect::{Detected, check_detected};
pub(crate) use diagnostics::Diagnostics;
pub use finding::{Finding, Rule};
pub use fix::apply_fixes;
use flowexpr::{Dialect, ErrorKind};

use crate::formats::{self, WorkflowFormat};
use crate::{Document, Profile};

/// Every finding in a workflow file, in the order of the file. A file that cannot be read is one finding.
///
/// Without a `dialect`, the file's content decides, as in [`check_detected`].
///
/// ```
/// use flowexpr_workflow::{Profile, check};
///
/// let findings = check("flow: 1\nsteps:\n  - {id: page, when: steps.triage.output}\n", None, &Profile::default());
/// assert_eq!(findings[0].path, "steps[0].when");
/// assert_eq!(findings[0].position.to_string(), "3:28");
/// ```
pub fn check(text: &str, dialect: impl Into<Option<Dialect>>, profile: &Profile) -> Vec<Finding> {
    let Some(dialect) = dialect.into() else { return check_detected(text, profile).findings };
    let format = formats::of(dialect);
    check_with(text, format, profile, format.check)
}

/// Reads `text` as `format` says, and gives what `walk` finds in it.
pub(crate) fn check_with(
    text: &str,
    format: &WorkflowFormat,
    profile: &Profile,
    walk: impl for<'d> FnOnce(&mut Diagnostics<'d>, &Site<'d>),
) -> Vec<Finding> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    match Document::parse(text, profile.bounded((format.options)(text))) {
        Ok(document) => diagnostics(&document, format, profile, walk),
        Err(error) => {
            let code = if error.kind == ErrorKind::Limit { rules::LIMIT.code } else { format.unreadable };
            vec![Finding::unreadable(code, &error, text, (format.spell)(&Default::default()))]
        }
    }
}

fn diagnostics(
    document: &Document,
    format: &WorkflowFormat,
    profile: &Profile,
    walk: impl for<'d> FnOnce(&mut Diagnostics<'d>, &Site<'d>),
) -> Vec<Finding> {
    let mut diagnostics = Diagnostics::new(document, format, profile);
    walk(&mut diagnostics, &Site::top(document.root()));
    diagnostics.finish()
}
