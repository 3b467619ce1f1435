//! A quick test for whether one step depends on another, however far apart they are.
//!
//! Each step hangs under the need that ends the longest way to it. That makes a forest, in which the descendants of a
//! step have consecutive numbers.

use std::ops::Range;

use super::definition::List;

/// How many steps after the first are tried, for one that lies off the longest way.
const NEAR: usize = 64;

pub(super) struct Lineage<'w> {
    list: &'w List,
    /// The numbers of each step and its descendants, its own first.
    numbers: Vec<Range<usize>>,
}

impl<'w> Lineage<'w> {
    pub fn of(list: &'w List) -> Self {
        let mut unmet: Vec<_> = list.steps.iter().map(|step| step.needs.len()).collect();
        let mut order: Vec<_> = (0..unmet.len()).filter(|&step| unmet[step] == 0).map(|step| (step, None)).collect();
        let mut at = 0;
        // Breadth first, the last need to be met is the deepest.
        while let Some(&(need, _)) = order.get(at) {
            for &step in &list.dependents[need] {
                unmet[step] -= 1;
                order.extend((unmet[step] == 0).then_some((step, Some(need))));
            }
            at += 1;
        }
        let mut sizes = vec![1; unmet.len()];
        for &(step, parent) in order.iter().rev() {
            parent.into_iter().for_each(|parent| sizes[parent] += sizes[step]);
        }
        let (mut numbers, mut next_root) = (vec![0..0; unmet.len()], 0);
        for (step, parent) in order {
            // A parent's range grows to its size as its children take their turns.
            let next = parent.map_or(&mut next_root, |parent| &mut numbers[parent].end);
            let start = std::mem::replace(next, *next + sizes[step]);
            numbers[step] = start..start + 1;
        }
        Self { list, numbers }
    }

    /// True only if `later` is `earlier` or needs it, directly or not. It may miss a way that is long and not the longest.
    pub fn surely_follows(&self, later: usize, earlier: usize) -> bool {
        let Some(number) = self.numbers[later].clone().next() else { return false };
        let mut near = vec![earlier];
        for at in 0..NEAR {
            let Some(&step) = near.get(at) else { break };
            if self.numbers[step].contains(&number) {
                return true;
            }
            near.extend(self.list.dependents[step].iter().take(NEAR.saturating_sub(near.len())));
        }
        false
    }
}
