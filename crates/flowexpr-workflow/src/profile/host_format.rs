//! What a profile says of a file format of the host's own: which files have it, and where their expressions stand.

use flowexpr::internals::suggest;
use flowexpr::{Data, Dialect, KeyPath, Segment, Type};
use globset::GlobSet;

use crate::document::Site;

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
pub(crate) struct PathPattern(Vec<Segment>);

impl PathPattern {
    /// Reads keys joined by dots. `*` and `[*]` stand for each element or entry, and `[0]` for one element.
    pub fn parse(text: &str) -> Result<Self, String> {
        // A profile writes any key bare, whereas a `KeyPath` wants unusual ones in quotes.
        let quoted = |part: &str| match part.split_at(part.find('[').unwrap_or(part.len())) {
            ("*", brackets) => Some(format!("[*]{brackets}")),
            ("", brackets) => (!brackets.is_empty()).then(|| brackets.to_owned()),
            (key, brackets) => {
                (!key.contains(['*', ']'])).then(|| format!("[{}]{brackets}", Data::from(key)))
            }
        };
        let path = text
            .split('.')
            .map(quoted)
            .collect::<Option<String>>()
            .and_then(|text| text.parse::<KeyPath>().ok());
        match path {
            Some(KeyPath(segments))
                if !segments.iter().any(|it| matches!(it, Segment::Index(..0))) =>
            {
                Ok(Self(segments))
            }
            _ => Err(format!(
                "{} is not a key path such as `tasks[*].if` or `jobs.*.env`",
                suggest::quote(text)
            )),
        }
    }

    /// The values that it leads to from `top`, in the order of the file.
    pub fn find<'d>(&self, top: &Site<'d>) -> Vec<Site<'d>> {
        let descend = |sites: Vec<Site<'d>>, segment| {
            sites
                .iter()
                .flat_map(|site| children(site, segment))
                .collect()
        };
        self.0.iter().fold(vec![top.clone()], descend)
    }

    pub fn ends_in_wildcard(&self) -> bool {
        self.0.last() == Some(&Segment::Each)
    }
}

/// The values that one segment of a pattern leads to from `site`.
fn children<'d>(site: &Site<'d>, segment: &Segment) -> Vec<Site<'d>> {
    match segment {
        Segment::Each => site
            .items()
            .chain(site.entries().map(|(_, value)| value))
            .collect(),
        _ => site.follow(segment).into_iter().collect(),
    }
}
