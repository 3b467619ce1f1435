//! The check of a workflow or a composite action.

use super::model::File;
use crate::document::site::Site;
use crate::lint::Diagnostics;

/// Checks a file, and returns its model.
pub(super) fn check_file<'d>(_: &mut Diagnostics<'d>, top: &Site<'d>) -> File<'d> {
    File::read(top)
}
