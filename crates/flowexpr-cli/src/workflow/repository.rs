//! Supplies the files that a workflow names from its own repository, and from nowhere else.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flowexpr_workflow::{LocalFiles, Profile};

/// Whether `folder` is the root of a repository. A copy without its history still has `.github`.
pub fn is_root(folder: &Path) -> bool {
    folder.join(".github").is_dir() || folder.join(".git").exists()
}

/// Whether a search passes over `file`. Gitea's and Forgejo's workflows look like GitHub's but have other contexts, and
/// nothing in `.github` may lead out of its repository.
pub fn is_passed_over(file: &Path) -> bool {
    let holder = |name: &str| file.ancestors().find(|it| it.ends_with(name))?.parent();
    let leaves = |root: &Path| {
        let real = |path: &Path| fs::canonicalize(Path::new(".").join(path)).ok();
        real(file)
            .zip(real(root))
            .is_some_and(|(file, root)| !file.starts_with(root))
    };
    holder(".gitea/workflows")
        .or(holder(".forgejo/workflows"))
        .is_some()
        || file.is_symlink() && holder(".github").is_some_and(leaves)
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
