//! Keeps the generated parts of the manual current.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Returns the root of the checkout.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Returns the pages under `docs/` and the README.
pub fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(root().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([root().join("README.md")])
        .collect()
}

/// Asserts that each part of `page` between `open` and `close` is what `current` makes of it.
/// With `UPDATE_DOCS` set, it rewrites the page instead.
pub fn keep_current(page: &Path, open: &str, close: &str, mut current: impl FnMut(&str) -> String) {
    let (text, updates) = (
        fs::read_to_string(page).unwrap(),
        env::var_os("UPDATE_DOCS").is_some(),
    );
    let mut pieces = text.split(open);
    let mut updated = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (shown, after) = piece.split_once(close).unwrap();
        let now = current(shown);
        assert!(
            updates || now == shown,
            "{} shows\n{shown}\nbut now it is\n{now}\nUPDATE_DOCS=1 rewrites it",
            page.display()
        );
        updated.extend([open, &now, close, after]);
    }
    if updated != text {
        fs::write(page, updated).unwrap();
    }
}
