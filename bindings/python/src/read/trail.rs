//! A trail records the path by which an object was reached, so that an error can name its path.

use flowexpr::{KeyPath, Segment};

use super::Reader;

#[derive(Clone, Copy)]
pub struct Trail<'a> {
    parent: Option<&'a Trail<'a>>,
    step: TrailStep<'a>,
}

#[derive(Clone, Copy)]
pub enum TrailStep<'a> {
    /// The key with this id is written in the program.
    Written(usize),
    /// This key was met while going through a map. The second reference keeps a step small.
    Met(&'a &'a str),
    /// The program has computed the key. It is a value from the context, which errors do not show.
    Computed,
    /// The step leads to the element at this index.
    Index(usize),
}

impl<'a> Trail<'a> {
    pub const ROOT: Self = Self {
        parent: None,
        step: TrailStep::Computed,
    };

    #[inline(always)]
    pub fn then(&'a self, step: TrailStep<'a>) -> Self {
        Self {
            parent: Some(self),
            step,
        }
    }

    /// Lists the steps, from the last to the first.
    fn steps(&self) -> impl Iterator<Item = TrailStep<'a>> {
        std::iter::successors(Some(self), |here| here.parent)
            .filter_map(|here| here.parent.and(Some(here.step)))
    }

    pub fn depth(&self) -> usize {
        self.steps().count()
    }

    /// Returns the id of the last key on the way that is written in the program, and how many steps follow it.
    pub fn last_key(&self) -> Option<(usize, usize)> {
        self.steps()
            .enumerate()
            .find_map(|(after, step)| match step {
                TrailStep::Written(key) => Some((key, after)),
                _ => None,
            })
    }

    /// Writes the path in backquotes, unless this is the root.
    pub fn path(&self, reader: &Reader<'_>) -> Option<String> {
        let segment = |step| match step {
            TrailStep::Written(key) => reader.spelling(key).map_or(Segment::Each, Segment::Key),
            TrailStep::Met(&key) => Segment::Key(key.to_owned()),
            TrailStep::Computed => Segment::Each,
            TrailStep::Index(index) => Segment::Index(index as i64),
        };
        let mut segments: Vec<_> = self.steps().map(segment).collect();
        if let Some(cold) = reader.cold.get() {
            segments.extend(cold.root.borrow().iter().rev().cloned().map(Segment::Key));
        }
        segments.reverse();
        (!segments.is_empty()).then(|| format!("`{}`", KeyPath(segments)))
    }

    pub fn name(&self, reader: &Reader<'_>) -> String {
        self.path(reader).unwrap_or_else(|| "the data".to_owned())
    }
}
