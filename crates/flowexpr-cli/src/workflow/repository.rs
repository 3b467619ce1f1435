//! What a file's place in its repository says of it, and the supply of the other files there, and from nowhere else.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{self, Path, PathBuf};

use flowexpr_workflow::{Format, LocalFiles, Profile};

/// Whether `folder` is the root of a repository. A copy without its history still has `.github`.
pub fn is_root(folder: &Path) -> bool {
    folder.join(".github").is_dir() || folder.join(".git").exists()
}

/// Whether GitHub takes `file` for a workflow, whatever it holds.
pub fn is_run_by_github(file: &Path) -> bool {
    Format::of_path(file) == Some(Format::Yaml) && lies_in(file, ".github/workflows")
}

/// Whether a search passes over `file`. The workflows of Gitea and Forgejo look like GitHub's but have other contexts, and
/// a link in `.github` may not lead out of its repository.
pub fn is_passed_over(file: &Path) -> bool {
    let leaves_repository = || {
        let file = path::absolute(file).ok()?;
        let root = file
            .ancestors()
            .find(|it| it.ends_with(".github"))?
            .parent()?;
        Some(
            !file
                .canonicalize()
                .ok()?
                .starts_with(root.canonicalize().ok()?),
        )
    };
    lies_in(file, ".gitea/workflows")
        || lies_in(file, ".forgejo/workflows")
        || file.is_symlink() && leaves_repository() == Some(true)
}

/// Whether the path of the folder that holds `file` ends in `folder`.
fn lies_in(file: &Path, folder: &str) -> bool {
    path::absolute(file).is_ok_and(|file| file.parent().is_some_and(|it| it.ends_with(folder)))
}

/// The files below `root`, which must be a real path. Of each, no more is read than the limits of `profile` allow.
pub fn files(root: PathBuf, profile: &Profile) -> LocalFiles {
    let most_bytes = super::most_bytes(profile);
    LocalFiles::new(move |path| read(&root, path, most_bytes))
}

fn read(root: &Path, path: &str, most_bytes: usize) -> io::Result<Vec<u8>> {
    let real = fs::canonicalize(root.join(path)).map_err(|error| match error.kind() {
        io::ErrorKind::NotADirectory => io::ErrorKind::NotFound.into(),
        _ => error,
    })?;
    if !real.starts_with(root) {
        return Err(io::Error::other("it links to outside the repository"));
    }
    // Opening a named pipe would wait for ever.
    if !real.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    File::open(real)?
        .take((most_bytes as u64).saturating_add(1))
        .read_to_end(&mut bytes)?;
    if bytes.len() > most_bytes {
        return Err(io::Error::other("it is too large"));
    }
    Ok(bytes)
}
