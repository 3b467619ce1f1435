//! `--fix`: mends a workflow file in place.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use flowexpr_workflow::apply_fixes;

use crate::input::Input;
use crate::report::Failure;
use crate::workflow::Workflow;

/// One fix may uncover the next in its string, and no string needs more.
const MOST_PASSES: usize = 20;

/// Applies safe fixes to the workflow and to its file, and gives their number.
pub fn mend(workflow: &mut Workflow) -> Result<usize, Failure> {
    let mut total = 0;
    for _ in 0..MOST_PASSES {
        let (fixed, edits @ 1..) = apply_fixes(&workflow.text, &workflow.findings) else { break };
        workflow.text = fixed;
        workflow.check();
        total += edits;
    }
    if let (Input::File(path), 1..) = (&workflow.input, total) {
        replace(path, &encode(&workflow.byte_order_mark, &workflow.text))
            .map_err(|error| Failure::unusable("io", format!("cannot fix {}: {error}", workflow.input)))?;
    }
    Ok(total)
}

/// `encoding_rs` reads UTF-16 but does not write it.
fn encode(mark: &[u8], text: &str) -> Vec<u8> {
    let mut bytes = mark.to_vec();
    match mark {
        [0xFF, 0xFE] => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        [0xFE, 0xFF] => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.as_bytes()),
    }
    bytes
}

/// Puts a complete new file in the place of the old one, or of what a link points to.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    let old = fs::metadata(&target)?;
    if old.permissions().readonly() || !old.is_file() {
        return Err(io::Error::other("it is not a writable file"));
    }
    let mut new = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    new.write_all(bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and others keep what they can.
        let _ = fchown(&new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&new, None, Some(old.gid())));
    }
    new.as_file().set_permissions(old.permissions())?;
    new.as_file().sync_all()?;
    new.persist(target).map(drop).map_err(Into::into)
}
