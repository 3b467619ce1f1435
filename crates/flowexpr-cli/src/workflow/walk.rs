//! Works on the files that a command line names or whose folders it names, on all cores.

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
            let _ = sender.send((
                root.to_owned(),
                Err(Input::File(root.to_owned()).cannot_read(&error)),
            ));
            false
        }
        _ => true,
    });
    for walk in walks(&roots) {
        let visit = |entry: Result<DirEntry, ignore::Error>| {
            let (path, outcome) = match entry {
                Ok(entry) => {
                    let path = walk.path_of(&entry);
                    let input = if entry.is_stdin() {
                        Input::Stdin
                    } else {
                        Input::File(path.clone())
                    };
                    let is_named = entry.depth() == 0;
                    // A file that is named, and also lies in a named folder, has its own turn.
                    let is_due = if is_named {
                        !entry.path().is_dir()
                    } else {
                        entry.path().is_file() && roots.binary_search(&&*path).is_err()
                    };
                    (
                        path,
                        if is_due {
                            work(input, is_named).transpose()
                        } else {
                            None
                        },
                    )
                }
                Err(error) => (
                    PathBuf::new(),
                    Some(Err(Failure::unusable("io", format!("cannot read {error}")))),
                ),
            };
            if let Some(outcome) = outcome {
                let _ = sender.send((path, outcome));
            }
            WalkState::Continue
        };
        walk.builder.build_parallel().run(|| Box::new(&visit));
    }
    let mut outcomes: Vec<_> = receiver.try_iter().collect();
    outcomes.sort_by(|(one, _), (other, _)| one.cmp(other));
    outcomes.dedup_by(|(one, outcome), (other, _)| one == other && outcome.is_ok());
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

/// A walk for each folder among `roots`, and one for all the files.
fn walks<'p>(roots: &[&'p Path]) -> impl Iterator<Item = Walk<'p>> + use<'p> {
    let (folders, files): (Vec<&Path>, Vec<&Path>) = roots.iter().partition(|root| root.is_dir());
    let files = (!files.is_empty()).then(|| Walk {
        builder: WalkBuilder::from_iter(files),
        folder: None,
    });
    folders.into_iter().map(Walk::of_folder).chain(files)
}

struct Walk<'p> {
    builder: WalkBuilder,
    /// The folder as it was named, and its real path, which is what the builder walks.
    folder: Option<(&'p Path, PathBuf)>,
}

impl<'p> Walk<'p> {
    /// Hidden folders are searched, since hosts keep workflows in them.
    fn of_folder(named: &'p Path) -> Self {
        let real = fs::canonicalize(named).unwrap_or_else(|_| named.to_owned());
        let levels_to_root = real
            .ancestors()
            .position(|folder| folder.join(".git").exists());
        let mut builder = WalkBuilder::new(&real);
        builder
            .require_git(levels_to_root.is_some())
            .hidden(false)
            .filter_entry(|entry| entry.file_name() != ".git");
        // The walker would read `.ignore` files beyond the repository's root, so it is given the outer ignore files
        // one by one. A later file takes precedence, and most of them do not exist.
        builder.parents(false);
        let parents: Vec<_> = real
            .ancestors()
            .skip(1)
            .take(levels_to_root.unwrap_or(0))
            .collect();
        for name in [".git/info/exclude", ".gitignore", ".ignore"] {
            for parent in parents.iter().rev() {
                builder.current_dir(*parent).add_ignore(parent.join(name));
            }
        }
        Self {
            builder,
            folder: Some((named, real)),
        }
    }

    /// The path of `entry` as the user would write it.
    fn path_of(&self, entry: &DirEntry) -> PathBuf {
        let below = self
            .folder
            .as_ref()
            .and_then(|(named, real)| Some(named.join(entry.path().strip_prefix(real).ok()?)));
        let path = below.as_deref().unwrap_or(entry.path());
        path.strip_prefix(".").unwrap_or(path).to_owned()
    }
}
