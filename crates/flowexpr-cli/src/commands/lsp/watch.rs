//! Asks the client to say when a file changes on which the findings of others depend.

use std::path::{self, Path};

use lsp_server::Request;
use serde_json::{Value, json};

use crate::uri;
use crate::workflow::PROFILE_NAME;

/// The request for a client with these `capabilities`, if it can watch files. `profile` is the one that `--host` names.
pub fn request(capabilities: &Value, profile: Option<&Path>) -> Option<Request> {
    let abilities = &capabilities["workspace"]["didChangeWatchedFiles"];
    let profiles = match profile {
        Some(file) => pattern_of(file, abilities["relativePatternSupport"] == true)?,
        None => format!("**/{PROFILE_NAME}").into(),
    };
    // A scenario depends on its workflow, and a workflow may depend on those that it calls.
    let watchers =
        [profiles, "**/*.{yaml,yml,json}".into()].map(|pattern| json!({"globPattern": pattern}));
    let watch = json!({"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": {"watchers": watchers}});
    (abilities["dynamicRegistration"] == true).then(|| {
        Request::new(
            0.into(),
            "client/registerCapability".into(),
            json!({"registrations": [watch]}),
        )
    })
}

/// The pattern of one file. Only a pattern with a base of its own can reach outside the editor's workspace.
fn pattern_of(file: &Path, may_have_base: bool) -> Option<Value> {
    let file = path::absolute(file).ok()?;
    // The protocol's patterns have no escapes, but `?` matches any character.
    let name = file
        .file_name()?
        .to_string_lossy()
        .replace(['*', '[', ']', '{', '}'], "?");
    Some(if may_have_base {
        let folder = file.parent()?;
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        json!({"baseUri": uri::of_path(&folder), "pattern": name})
    } else {
        format!("**/{name}").into()
    })
}
