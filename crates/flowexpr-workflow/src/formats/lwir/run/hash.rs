//! What identifies a version of an LWIR document.

use flowexpr::{Dialect, lwir};

use crate::Workflow;

impl Workflow {
    /// `sha256:` and the digest of an LWIR document's canonical JSON, so layout and the order of keys do not count.
    /// Other formats have none, and neither has a document with a number beyond the range of a double.
    pub fn hash(&self) -> Option<String> {
        (self.dialect() == Dialect::Lwir).then(|| lwir::hash(&self.document().to_data().ok()?).ok())?
    }

    /// `wfver_` and the first 16 digits of the [`hash`](Self::hash).
    pub fn version_id(&self) -> Option<String> {
        Some(format!("wfver_{}", self.hash()?.strip_prefix("sha256:")?.get(..16)?))
    }
}
