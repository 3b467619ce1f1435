//! Finds the workflow or action that a `uses` names in the same repository.

use std::sync::Arc;

use crate::document::{Document, Format, Options};
use crate::profile::{NoFile, Profile};

/// The path from the repository's root, if `uses` is local.
pub(super) fn path_of(uses: &str) -> Option<&str> {
    uses.strip_prefix("./").or_else(|| uses.strip_prefix("$/"))
}

/// The file at `path`. One file gives one `Arc` however its path is spelled, so a cycle shows as equal pointers.
pub(super) fn workflow(profile: &Profile, path: &str) -> Result<Arc<Document>, NoFile> {
    let options = profile.bounded(Options::new(Format::Yaml));
    profile.files.document(path, options)
}

/// The file of the action in `folder`.
pub(super) fn action(profile: &Profile, folder: &str) -> Result<Arc<Document>, NoFile> {
    workflow(profile, &file_of_action(profile, folder))
}

/// The path of the file of the action in `folder`, which has one of two names.
pub(super) fn file_of_action(profile: &Profile, folder: &str) -> String {
    let path = format!("{}/action.yml", folder.trim_end_matches('/'));
    let path = path.trim_start_matches('/');
    match workflow(profile, path) {
        Err(NoFile::Absent) => format!("{}.yaml", path.trim_end_matches(".yml")),
        _ => path.to_owned(),
    }
}
