//! The way by which a value was reached, which is only ever spelled out for an error.

use flowexpr::{KeyPath, Segment};

use super::containers::Container;
use super::description;
use crate::glue;

#[derive(Clone, Copy)]
pub(super) struct Trail<'a> {
    pub parent: Option<&'a Container<'a>>,
    pub step: Step<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Root,
    /// The id of the first of the program's keys, and their number.
    Keys(usize, usize),
    Index(usize),
    Name(&'a str),
    /// A key that came from data, and so may be a secret.
    Computed,
}

impl<'a> Trail<'a> {
    pub const ROOT: Self = Self { parent: None, step: Step::Root };

    /// The containers on the way, from the root on.
    fn ancestors(&self) -> Vec<&'a Container<'a>> {
        let mut ancestors: Vec<_> = std::iter::successors(self.parent, |container| container.trail.parent).collect();
        ancestors.reverse();
        ancestors
    }

    pub fn path(&self) -> KeyPath {
        let mut path = Vec::new();
        for step in self.ancestors().iter().map(|container| container.trail.step).chain([self.step]) {
            match step {
                Step::Root => {}
                Step::Keys(first, count) => {
                    path.extend((first..first + count).map(|id| Segment::Key(description(glue::keyName(id)))));
                }
                Step::Index(index) => path.push(Segment::Index(index as i64)),
                Step::Name(name) => path.push(Segment::Key(name.to_owned())),
                Step::Computed => path.push(Segment::Each),
            }
        }
        KeyPath(path)
    }
}

impl<'a> Container<'a> {
    /// The first container on the way to this one that is also an earlier one.
    pub fn cycle(&self) -> Option<&'a Self> {
        let ancestors = self.trail.ancestors();
        let repeats = |at: &usize| ancestors[..*at].iter().any(|one| glue::same(one.handle, ancestors[*at].handle));
        (0..ancestors.len()).find(repeats).map(|at| ancestors[at])
    }
}
