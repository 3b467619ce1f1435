//! What a profile says of a file format of the host's own: which files have it, and where their expressions stand.

use flowexpr::{Dialect, KeyPath, Segment, Type, suggest};
use globset::GlobSet;

use crate::document::site::Site;

/// A file format that a [`Profile`](super::Profile) describes.
#[derive(Clone, Debug)]
pub struct HostFormat {
    pub(crate) files: GlobSet,
    pub(crate) dialect: Dialect,
    pub(crate) conditions: Vec<PathPattern>,
    pub(crate) templates: Vec<PathPattern>,
    pub(crate) step_ids: Vec<PathPattern>,
    /// The root under which steps are read. If it is empty, each id is a root.
    pub(crate) steps_root: String,
    pub(crate) roots: Vec<(String, Type)>,
}

impl HostFormat {
    /// The dialect of its expressions.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }
}

/// A key path with wildcards, such as `tasks[*].if`.
#[derive(Clone, Debug)]
pub(crate) struct PathPattern(KeyPath);

impl PathPattern {
    /// Keys are joined by dots. `*` and `[*]` are each element or entry, and `[0]` is one element.
    pub fn parse(text: &str) -> Result<Self, String> {
        let parts = text.split('.').map(segments).collect::<Option<Vec<_>>>();
        parts
            .map(|parts| Self(KeyPath(parts.concat())))
            .ok_or_else(|| format!("{} is not a key path such as `tasks[*].if` or `jobs.*.env`", suggest::quote(text)))
    }

    /// The values that it leads to from `top`, in the order of the file.
    pub fn find<'d>(&self, top: &Site<'d>) -> Vec<Site<'d>> {
        self.0
            .0
            .iter()
            .fold(vec![top.clone()], |sites, segment| sites.iter().flat_map(|site| children(site, segment)).collect())
    }

    pub fn ends_in_wildcard(&self) -> bool {
        self.0.0.last() == Some(&Segment::Each)
    }
}

/// Reads what stands between two dots: a key, then any brackets.
fn segments(part: &str) -> Option<Vec<Segment>> {
    let mut pieces = part.split('[');
    let key = match pieces.next()? {
        "" if !part.is_empty() => None,
        "*" => Some(Segment::Each),
        key if key.is_empty() || key.contains(['*', ']']) => return None,
        key => Some(Segment::Key(key.to_owned())),
    };
    let bracketed = pieces.map(|piece| match piece.strip_suffix(']')? {
        "*" => Some(Segment::Each),
        digits => digits.parse::<u32>().ok().map(|index| Segment::Index(index.into())),
    });
    key.map(Some).into_iter().chain(bracketed).collect()
}

fn children<'d>(site: &Site<'d>, segment: &Segment) -> Vec<Site<'d>> {
    match segment {
        Segment::Key(key) => site.get(key).into_iter().collect(),
        Segment::Index(index) => site.items().nth(*index as usize).into_iter().collect(),
        Segment::Each => site.items().chain(site.entries().map(|(_, value)| value)).collect(),
    }
}
