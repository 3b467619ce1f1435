//! A trail links a value to the container that it was read from. Only an error spells it out as a path.

use flowexpr::{KeyPath, Segment};

use super::containers::Container;
use super::description;
use crate::glue;

#[derive(Clone, Copy)]
pub(super) struct Trail<'a> {
    pub parent: Option<&'a Container<'a>>,
    pub access: Access<'a>,
}

/// How a value was read from its container.
#[derive(Clone, Copy)]
pub(super) enum Access<'a> {
    Root,
    /// The id of the first of the program's keys, and their number.
    Keys(usize, usize),
    Index(usize),
    Name(&'a str),
    /// A key that came from data, and so may be a secret.
    Computed,
}

impl<'a> Trail<'a> {
    pub const ROOT: Self = Self {
        parent: None,
        access: Access::Root,
    };

    /// The containers on the way, from the root on.
    fn ancestors(&self) -> Vec<&'a Container<'a>> {
        let mut ancestors: Vec<_> =
            std::iter::successors(self.parent, |container| container.trail.parent).collect();
        ancestors.reverse();
        ancestors
    }

    pub fn path(&self) -> KeyPath {
        let mut path = Vec::new();
        for access in self
            .ancestors()
            .iter()
            .map(|container| container.trail.access)
            .chain([self.access])
        {
            match access {
                Access::Root => {}
                Access::Keys(first, count) => {
                    path.extend(
                        (first..first + count)
                            .map(|id| Segment::Key(description(glue::keyName(id)))),
                    );
                }
                Access::Index(index) => path.push(Segment::Index(index as i64)),
                Access::Name(name) => path.push(Segment::Key(name.to_owned())),
                Access::Computed => path.push(Segment::Each),
            }
        }
        KeyPath(path)
    }
}

impl<'a> Container<'a> {
    /// The first container on the way to this one that is also an earlier one.
    pub fn cycle(&self) -> Option<&'a Self> {
        let ancestors = self.trail.ancestors();
        let repeats = |at: &usize| {
            ancestors[..*at]
                .iter()
                .any(|one| glue::same(one.handle, ancestors[*at].handle))
        };
        (0..ancestors.len()).find(repeats).map(|at| ancestors[at])
    }
}
