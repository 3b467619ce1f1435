//! The way by which an object was reached, so that an error can name its path.

use flowexpr::{KeyPath, Segment};

use super::Reader;

#[derive(Clone, Copy)]
pub struct Trail<'a> {
    parent: Option<&'a Trail<'a>>,
    step: Step<'a>,
}

#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// The id of a key that is written in the program.
    Written(usize),
    /// A key that was met while going through a map, behind a thin pointer.
    Met(&'a &'a str),
    /// A key that the program has computed. It is a value from the context, which errors do not show.
    Computed,
    /// The index of an element.
    Index(usize),
}

impl<'a> Trail<'a> {
    pub const ROOT: Self = Self { parent: None, step: Step::Computed };

    #[inline(always)]
    pub fn then(&'a self, step: Step<'a>) -> Self {
        Self { parent: Some(self), step }
    }

    /// The steps, from the last to the first.
    fn steps(&self) -> impl Iterator<Item = Step<'a>> {
        std::iter::successors(Some(self), |here| here.parent).filter_map(|here| here.parent.and(Some(here.step)))
    }

    pub fn depth(&self) -> usize {
        self.steps().count()
    }

    /// The id of the last key on the way that is written in the program, and how many steps follow it.
    pub fn last_key(&self) -> Option<(usize, usize)> {
        self.steps().enumerate().find_map(|(after, step)| match step {
            Step::Written(key) => Some((key, after)),
            _ => None,
        })
    }

    /// The path in backquotes, unless this is the root.
    pub fn path(&self, reader: &Reader<'_>) -> Option<String> {
        let segment = |step| match step {
            Step::Written(key) => reader.spelling(key).map_or(Segment::Each, Segment::Key),
            Step::Met(&key) => Segment::Key(key.to_owned()),
            Step::Computed => Segment::Each,
            Step::Index(index) => Segment::Index(index as i64),
        };
        let mut segments: Vec<_> = self.steps().map(segment).collect();
        if let Some(rare) = reader.rare.get() {
            segments.extend(rare.root.borrow().iter().rev().cloned().map(Segment::Key));
        }
        segments.reverse();
        (!segments.is_empty()).then(|| format!("`{}`", KeyPath(segments)))
    }

    pub fn name(&self, reader: &Reader<'_>) -> String {
        self.path(reader).unwrap_or_else(|| "the data".to_owned())
    }
}
