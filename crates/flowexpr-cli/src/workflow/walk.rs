//! Works on the files that a command line names or whose folders it names, on all cores.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder, WalkState};

use crate::input::Input;
use crate::report::Failure;

/// Gives the result of `work` for each file, in the order of their paths. `work` is told whether the file itself was
/// named.
pub fn map_files<T: Send>(
    paths: &[PathBuf],
    work: impl Fn(Input, bool) -> Result<Option<T>, Failure> + Sync,
) -> Vec<Result<T, Failure>> {
    let mut roots: Vec<_> = paths.iter().map(PathBuf::as_path).collect();
    roots.sort();
    roots.dedup();
    let (sender, receiver) = mpsc::channel();
    // The walker's own error for such a path names it twice.
    roots.retain(|&root| match fs::metadata(root) {
        Err(error) if root != Path::new("-") => {
            let _ = sender.send((root.to_owned(), Err(Input::File(root.to_owned()).cannot_read(&error))));
            false
        }
        _ => true,
    });
    for walk in walks(&roots) {
        let visit = |entry: Result<DirEntry, ignore::Error>| {
            let (path, outcome) = match entry {
                Ok(entry) => {
                    let path = entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned();
                    let input = if entry.is_stdin() { Input::Stdin } else { Input::File(path.clone()) };
                    let is_named = entry.depth() == 0;
                    // A file that is named, and also lies in a named folder, has its own turn.
                    let is_due = if is_named {
                        !entry.path().is_dir()
                    } else {
                        entry.path().is_file() && roots.binary_search(&&*path).is_err()
                    };
                    (path, if is_due { work(input, is_named).transpose() } else { None })
                }
                Err(error) => (PathBuf::new(), Some(Err(Failure::unusable("io", format!("cannot read {error}"))))),
            };
            if let Some(outcome) = outcome {
                let _ = sender.send((path, outcome));
            }
            WalkState::Continue
        };
        walk.build_parallel().run(|| Box::new(&visit));
    }
    let mut outcomes: Vec<_> = receiver.try_iter().collect();
    outcomes.sort_by(|(one, _), (other, _)| one.cmp(other));
    outcomes.dedup_by(|(one, outcome), (other, _)| one == other && outcome.is_ok());
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

/// Where a searched folder lies, which decides whose ignore files count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum GitLocation {
    OutsideRepository,
    RepositoryRoot,
    InsideRepository,
}

impl GitLocation {
    fn of(path: &Path) -> Self {
        let real = fs::canonicalize(path).unwrap_or_default();
        match real.ancestors().position(|folder| folder.join(".git").exists()) {
            None => Self::OutsideRepository,
            Some(0) => Self::RepositoryRoot,
            Some(_) => Self::InsideRepository,
        }
    }
}

/// One walk for the roots of each [`GitLocation`]. Hidden folders are searched, since hosts keep workflows in them.
fn walks(roots: &[&Path]) -> impl Iterator<Item = WalkBuilder> + use<> {
    let mut walks = BTreeMap::<GitLocation, WalkBuilder>::new();
    for root in roots {
        walks
            .entry(GitLocation::of(root))
            .and_modify(|walk| _ = walk.add(root))
            .or_insert_with(|| WalkBuilder::new(root));
    }
    walks.into_iter().map(|(location, mut walk)| {
        // The walker stops reading `.gitignore` files at a repository's root only if it requires a repository.
        walk.require_git(location != GitLocation::OutsideRepository).parents(location == GitLocation::InsideRepository);
        walk.hidden(false).filter_entry(|entry| entry.file_name() != ".git");
        walk
    })
}
