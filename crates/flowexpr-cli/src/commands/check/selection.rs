//! Which files the paths of a command line stand for. A `flowexpr.toml` stands for those that it governs.

use std::path::{Path, PathBuf};

use crate::input::Input;
use crate::workflow::{PROFILE_NAME, folder_of};

pub struct Selection {
    /// The paths to walk, in which each profile has given way to its folder.
    pub paths: Vec<PathBuf>,
    pub profiles: Vec<Input>,
    /// The real paths of the folders of those profiles.
    governed_folders: Vec<PathBuf>,
    /// The real paths of the folders that were named.
    named_folders: Vec<PathBuf>,
}

impl Selection {
    pub fn of(paths: &[PathBuf]) -> Self {
        let (profiles, others): (Vec<_>, Vec<_>) = paths
            .iter()
            .cloned()
            .partition(|path| path.ends_with(PROFILE_NAME) && path.is_file());
        let as_written = |profile: &PathBuf| match profile.parent() {
            Some(folder) if folder != Path::new("") => folder.to_owned(),
            _ => PathBuf::from("."),
        };
        let named_folders = others.iter().filter(|path| path.is_dir());
        Self {
            named_folders: named_folders
                .filter_map(|folder| folder.canonicalize().ok())
                .collect(),
            governed_folders: profiles.iter().map(|profile| folder_of(profile)).collect(),
            paths: others
                .into_iter()
                .chain(profiles.iter().map(as_written))
                .collect(),
            profiles: profiles.into_iter().map(Input::File).collect(),
        }
    }

    /// Whether a file that the walk found is wanted. One below a named profile is not, if it has a nearer profile.
    pub fn wants(&self, found: &Input) -> bool {
        let (Input::File(file), false) = (found, self.profiles.is_empty()) else {
            return true;
        };
        let folder = folder_of(file);
        let nearest = folder
            .ancestors()
            .find(|above| above.join(PROFILE_NAME).is_file());
        self.governed_folders
            .iter()
            .any(|governed| Some(governed.as_path()) == nearest)
            || self
                .named_folders
                .iter()
                .any(|named| folder.starts_with(named))
    }
}
