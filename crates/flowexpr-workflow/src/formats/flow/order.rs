//! Which steps wait for which, and so which steps an expression can read.
//!
//! A step without `needs` waits for all the steps above it. It is given only those since the last such step, which
//! waits for the rest, so the graph stays as small as the file. Most questions about it are answered by one number for
//! each step. The others are answered for 64 steps at a time, by one pass over the graph with a bit for each.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

/// How many words of bits are remembered, so that a huge file cannot fill the memory with them.
const MOST_WORDS: usize = 1 << 22;

/// Where an expression stands.
#[derive(Clone, Copy)]
pub enum Viewpoint {
    /// In any field of a step that is evaluated before its work is done.
    Before(usize),
    /// In the `value` of a group.
    Value(usize),
    /// In the `until` of a step.
    Until(usize),
    /// In the document's `outputs`.
    Outputs,
}

/// The steps of a file, by their indexes in the order of the file.
#[derive(Default)]
pub struct Order {
    steps: Vec<Links>,
    /// For each block of 64 steps that was asked about, and each step from there on, which of the 64 it waits for.
    blocks: Mutex<HashMap<usize, Vec<u64>>>,
}

#[derive(Default)]
struct Links {
    group: Option<usize>,
    /// The step above it in its list.
    previous: Option<usize>,
    position: usize,
    needs: Vec<usize>,
    has_own_needs: bool,
    /// It waits for this many steps from the start of its list, and perhaps for others.
    waits_for_first: usize,
}

impl Order {
    /// Adds the next step of the file, and gives its index.
    pub fn add(&mut self, group: Option<usize>, previous: Option<usize>) -> usize {
        let position = previous.map_or(0, |previous| self.steps[previous].position + 1);
        self.steps.push(Links {
            group,
            previous,
            position,
            ..Links::default()
        });
        self.steps.len() - 1
    }

    /// Gives a step its `needs`, or with `None` all the steps above it. The steps above it must have theirs.
    pub fn set_needs(&mut self, at: usize, needs: Option<Vec<usize>>) {
        let has_own_needs = needs.is_some();
        let mut needs = needs.unwrap_or_else(|| {
            let above = |step: &usize| {
                Some(&self.steps[*step])
                    .filter(|links| links.has_own_needs)?
                    .previous
            };
            std::iter::successors(self.steps[at].previous, above).collect()
        });
        needs.sort_unstable();
        needs.dedup();
        let mut first = needs
            .iter()
            .map(|&need| self.steps[need].waits_for_first)
            .max()
            .unwrap_or(0);
        for &need in &needs {
            first += usize::from(self.steps[need].position == first);
        }
        let links = &mut self.steps[at];
        links.needs = needs;
        links.has_own_needs = has_own_needs;
        links.waits_for_first = first;
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// The steps that `at` waits for directly.
    pub fn needs(&self, at: usize) -> &[usize] {
        &self.steps[at].needs
    }

    /// The place of `at` in its own list.
    pub fn position(&self, at: usize) -> usize {
        self.steps[at].position
    }

    /// The groups that hold `at`, from the inside out.
    pub fn groups_around(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.steps[at].group, |&group| self.steps[group].group)
    }

    pub fn is_earlier_sibling(&self, earlier: usize, at: usize) -> bool {
        earlier < at && self.steps[earlier].group == self.steps[at].group
    }

    /// Whether the steps at the top run one after the other.
    pub fn is_sequence(&self) -> bool {
        self.steps
            .iter()
            .all(|links| links.group.is_some() || links.waits_for_first == links.position)
    }

    /// The step that would have to need `target` for `reader` to see it: `reader` itself, or a group around it.
    pub fn could_need(&self, reader: usize, target: usize) -> Option<usize> {
        [reader]
            .into_iter()
            .chain(self.groups_around(reader))
            .find(|&step| self.is_earlier_sibling(target, step))
    }

    pub fn can_read(&self, viewpoint: Viewpoint, target: usize) -> bool {
        let group = self.steps[target].group;
        match viewpoint {
            Viewpoint::Outputs => group.is_none(),
            Viewpoint::Until(reader) if reader == target => true,
            Viewpoint::Value(reader) | Viewpoint::Until(reader) if group == Some(reader) => true,
            Viewpoint::Before(reader) | Viewpoint::Value(reader) | Viewpoint::Until(reader) => self
                .could_need(reader, target)
                .is_some_and(|step| self.waits_for(step, target)),
        }
    }

    /// Whether `step` needs its earlier sibling `target`, directly or not.
    fn waits_for(&self, step: usize, target: usize) -> bool {
        let links = &self.steps[step];
        if self.steps[target].position < links.waits_for_first
            || links.needs.binary_search(&target).is_ok()
        {
            return true;
        }
        let start = target / 64 * 64;
        let mut blocks = self.blocks.lock().unwrap_or_else(PoisonError::into_inner);
        if blocks.len() * self.steps.len() > MOST_WORDS {
            blocks.clear();
        }
        let words = blocks.entry(start).or_default();
        for at in start + words.len()..=step {
            let needs = self.steps[at]
                .needs
                .iter()
                .filter_map(|need| need.checked_sub(start));
            let word = needs.fold(0, |word, need| {
                word | words[need] | if need < 64 { 1 << need } else { 0 }
            });
            words.push(word);
        }
        words[step - start] >> (target - start) & 1 == 1
    }
}
