//! `--fix`: mends a workflow file in place.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::sync::Mutex;

use flowexpr::Limits;
use flowexpr_workflow::{Profile, apply_fixes, decode};

use crate::input::Input;
use crate::report::{self, Failure, count};
use crate::workflow::CheckedFile;

/// One fix may uncover the next in its string, and no string needs more.
const MOST_PASSES: usize = 20;

/// Applies safe fixes to the workflow and to its file, and gives their number.
pub fn mend(workflow: &mut CheckedFile) -> Result<usize, Failure> {
    let (old, mut total) = (encode(&workflow.byte_order_mark, &workflow.text), 0);
    for _ in 0..MOST_PASSES {
        let (fixed, edits @ 1..) = apply_fixes(&workflow.text, &workflow.findings) else {
            break;
        };
        workflow.text = fixed;
        workflow.check();
        total += edits;
    }
    if let (Input::File(path), 1..) = (&workflow.input, total) {
        rewrite(
            path,
            &old,
            &encode(&workflow.byte_order_mark, &workflow.text),
        )
        .map_err(|error| {
            Failure::unusable("io", format!("cannot fix {}: {error}", workflow.input))
        })?;
    }
    Ok(total)
}

/// Migrates the declared types in the profile at `path`. Reading it afterwards reports any other fault.
pub fn mend_profile(path: &Path) -> Result<(), Failure> {
    // A pipe can be read only once.
    if !path.is_file() {
        return Ok(());
    }
    let input = Input::File(path.to_owned());
    let old = input.bytes(Limits::default().document_bytes)?;
    let Ok((text, edits @ 1..)) = decode(&old).map(|text| Profile::migrate(&text)) else {
        return Ok(());
    };
    let mark_length = encoding_rs::Encoding::for_bom(&old).map_or(0, |(_, length)| length);
    rewrite(path, &old, &encode(&old[..mark_length], &text))
        .map_err(|error| Failure::unusable("io", format!("cannot fix {input}: {error}")))?;
    report::eprint(&format!(
        "Put `x-` before {} in {input}.\n",
        count(edits, "keyword")
    ));
    Ok(())
}

/// Encodes `text` as its byte order `mark` says. `encoding_rs` reads UTF-16, but does not write it.
fn encode(mark: &[u8], text: &str) -> Vec<u8> {
    let mut bytes = mark.to_vec();
    match mark {
        [0xFF, 0xFE] => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        [0xFE, 0xFF] => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.as_bytes()),
    }
    bytes
}

/// Writes `new` over a file that still holds `old`.
///
/// It stays the same file, so its owner, permissions, ACL, extended attributes and links all stay, and an editor that
/// saves by renaming always wins. A complete copy lies beside it meanwhile, in case the machine stops.
fn rewrite(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    let metadata = fs::metadata(&target)?;
    if metadata.permissions().readonly() || !metadata.is_file() {
        return Err(io::Error::other("it is not a writable file"));
    }
    let mut copy = tempfile::Builder::new()
        .prefix(".flowexpr-fix-")
        .tempfile_in(target.parent().unwrap_or(&target))?;
    copy.write_all(new)?;
    copy.as_file().sync_all()?;

    // Two names of one file may be fixed at the same time.
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock();
    let mut file = File::options().read(true).write(true).open(&target)?;
    let mut current = Vec::new();
    (&file)
        .take(old.len().max(new.len()) as u64 + 1)
        .read_to_end(&mut current)?;
    if current == new {
        return Ok(());
    }
    if current != old {
        return Err(io::Error::other(
            "it changed while it was being checked, and was left alone; run `--fix` again",
        ));
    }
    let written = overwrite(&mut file, new);
    drop(turn);
    let Err(error) = written.and_then(|()| file.sync_all()) else {
        return Ok(());
    };
    if overwrite(&mut file, old)
        .and_then(|()| file.sync_all())
        .is_ok()
    {
        return Err(error);
    }
    Err(io::Error::other(format!(
        "{error}; its fixed content is in {}",
        copy.keep()?.1.display()
    )))
}

fn overwrite(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_since_the_file_was_read_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("w.yaml");
        for saved in [
            "a && c",
            "a && b\n# and more than the fix would write",
            "a",
            "",
        ] {
            fs::write(&path, saved).unwrap();
            let error = rewrite(&path, b"a && b", b"a and b").unwrap_err();
            assert!(error.to_string().contains("changed while"), "{error}");
            assert_eq!(fs::read_to_string(&path).unwrap(), saved);
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        }
    }
}
