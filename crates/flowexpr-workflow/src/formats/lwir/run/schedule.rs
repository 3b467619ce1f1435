//! Which step of a list goes next.
//!
//! Each step counts its needs that are not done and the decisions that hold it, and those with neither wait in an
//! ordered set. So a change costs as much as the edges that it touches, however long the list is.

use std::collections::BTreeSet;
use std::ops::Range;

use super::compile::{Chosen, CompiledList};

#[derive(Clone, Default)]
struct StepState {
    is_pending: bool,
    is_done: bool,
    /// Whether it and all that depends on it are known to be pending and not done, so that a restart can stop here.
    is_untouched: bool,
    unmet_needs: usize,
    /// The number of decisions that target the step and whose own needs are done. The step waits for their choice.
    holders: usize,
    /// The last decision that turned it down, and what that chose instead.
    passed_over: Option<(usize, Chosen)>,
}

/// The step that runs next.
pub(super) struct Pick {
    pub step: usize,
    /// Whether it was deferred and nothing else is left, so that waiting longer is of no use.
    pub is_last_try: bool,
}

pub(super) struct Schedule<'w> {
    list: &'w CompiledList,
    /// It is built at the first decision.
    forest: Option<NeedForest<'w>>,
    states: Vec<StepState>,
    /// The step that the last decision chose, which runs before any other.
    chosen: Option<usize>,
    /// The pending steps that nothing keeps waiting.
    ready: BTreeSet<usize>,
    /// The steps whose expressions read something that was not there yet.
    deferred: BTreeSet<usize>,
    /// The deferred steps for which something that they read has changed. The others would fail as before.
    worth_retrying: BTreeSet<usize>,
    has_ended: bool,
}

impl<'w> Schedule<'w> {
    pub fn new(list: &'w CompiledList) -> Self {
        let state = |needs| StepState {
            is_pending: true,
            is_untouched: true,
            unmet_needs: needs,
            ..StepState::default()
        };
        let mut schedule = Self {
            list,
            forest: None,
            states: list
                .steps
                .iter()
                .map(|step| state(step.needs.len()))
                .collect(),
            chosen: None,
            ready: BTreeSet::new(),
            deferred: BTreeSet::new(),
            worth_retrying: BTreeSet::new(),
            has_ended: false,
        };
        for (at, _) in list
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.needs.is_empty())
        {
            schedule.change(at, |_| {});
            schedule.hold_targets(at, 1);
        }
        schedule
    }

    /// Takes the next step: the chosen one, a deferred one that is worth retrying, a ready one, or else any deferred
    /// one.
    pub fn pick(&mut self) -> Option<Pick> {
        if self.has_ended {
            return None;
        }
        let next = self
            .chosen
            .take()
            .or_else(|| self.worth_retrying.first().or(self.ready.first()).copied());
        let step = next.or_else(|| self.deferred.first().copied())?;
        self.deferred.remove(&step);
        self.worth_retrying.remove(&step);
        self.stop_pending(step);
        Some(Pick {
            step,
            is_last_try: next.is_none(),
        })
    }

    pub fn defer(&mut self, step: usize) {
        self.deferred.insert(step);
    }

    /// Notes the commit of a step that is no decision.
    pub fn complete(&mut self, step: usize) {
        self.wake_readers(step);
        self.set_done(step, true);
    }

    /// Notes the choice of a decision. Its other targets stop being pending, and what follows the chosen step starts
    /// over.
    pub fn decide(&mut self, decision: usize, choice: Chosen) {
        self.wake_readers(decision);
        for &other in self.list.steps[decision]
            .targets
            .iter()
            .filter(|&&target| Some(target) != choice)
        {
            // A target that follows the chosen step stays pending, since the restart below would only walk to it and
            // make it pending again.
            let forest = self.forest.get_or_insert_with(|| NeedForest::of(self.list));
            if !choice.is_some_and(|chosen| forest.surely_follows(other, chosen)) {
                self.stop_pending(other);
            }
            self.states[other].passed_over = Some((decision, choice));
        }
        self.chosen = choice;
        match choice {
            Some(chosen) => self.restart_after(chosen),
            None => self.end(decision),
        }
    }

    /// Returns the first step that is still pending.
    pub fn first_pending(&self) -> Option<usize> {
        self.states.iter().position(|state| state.is_pending)
    }

    /// Returns the decision because of which the step is not pending, and what that decision chose.
    pub fn passed_over(&self, step: usize) -> Option<(usize, Chosen)> {
        self.states[step]
            .passed_over
            .filter(|_| !self.states[step].is_pending && !self.deferred.contains(&step))
    }

    /// Returns the first of the step's needs that is not done.
    pub fn unmet_need(&self, step: usize) -> Option<usize> {
        self.list.steps[step]
            .needs
            .iter()
            .copied()
            .find(|&need| !self.states[need].is_done)
    }

    /// Ends the list, and marks all that has not run as passed over by `decision`.
    fn end(&mut self, decision: usize) {
        self.has_ended = true;
        for (at, state) in self.states.iter_mut().enumerate() {
            let was_deferred = self.deferred.remove(&at);
            if std::mem::take(&mut state.is_pending) || was_deferred {
                state.passed_over = Some((decision, None));
            }
        }
    }

    /// Makes every step that depends on `chosen` pending again, which is how a loop repeats.
    fn restart_after(&mut self, chosen: usize) {
        let mut open = self.list.dependents[chosen].clone();
        while let Some(step) = open.pop() {
            if !std::mem::replace(&mut self.states[step].is_untouched, true) {
                self.change(step, |state| state.is_pending = true);
                self.set_done(step, false);
                open.extend(&self.list.dependents[step]);
            }
        }
    }

    /// Takes a step out of the pending ones. Neither it nor anything that it needs is untouched after that.
    fn stop_pending(&mut self, step: usize) {
        self.change(step, |state| state.is_pending = false);
        let mut open = vec![step];
        while let Some(step) = open.pop() {
            if std::mem::take(&mut self.states[step].is_untouched) {
                open.extend(&self.list.steps[step].needs);
            }
        }
    }

    /// Marks the deferred steps that read `step` as worth retrying.
    fn wake_readers(&mut self, step: usize) {
        self.worth_retrying.extend(
            self.list.readers[step]
                .iter()
                .filter(|reader| self.deferred.contains(reader)),
        );
    }

    /// Sets whether a step is done, and updates the counts of the steps that wait for it.
    fn set_done(&mut self, step: usize, is_done: bool) {
        if std::mem::replace(&mut self.states[step].is_done, is_done) == is_done {
            return;
        }
        let gain = if is_done { 1 } else { -1 };
        for &dependent in &self.list.dependents[step] {
            let before = self.states[dependent].unmet_needs;
            self.change(dependent, |state| {
                state.unmet_needs = before.saturating_add_signed(-gain)
            });
            if before == 0 || self.states[dependent].unmet_needs == 0 {
                self.hold_targets(dependent, gain);
            }
        }
    }

    /// Adds `gain`, which is 1 or -1, to the holders of each target of `decision`.
    fn hold_targets(&mut self, decision: usize, gain: isize) {
        for &target in &self.list.steps[decision].targets {
            self.change(target, |state| {
                state.holders = state.holders.saturating_add_signed(gain)
            });
        }
    }

    /// Changes the state of a step, and keeps `ready` in agreement with it.
    fn change(&mut self, step: usize, change: impl FnOnce(&mut StepState)) {
        let state = &mut self.states[step];
        change(state);
        if state.is_pending && state.unmet_needs == 0 && state.holders == 0 {
            self.ready.insert(step);
        } else {
            self.ready.remove(&step);
        }
    }
}

/// A search tries this many dependents of a step, to find a descendant that hangs elsewhere in the forest.
const MOST_SEARCHED: usize = 64;

/// A quick test for whether one step depends on another, however far apart they are. Each step hangs under the need
/// that ends the longest path to it. That makes a forest, in which the descendants of a step have consecutive numbers.
struct NeedForest<'w> {
    list: &'w CompiledList,
    /// The numbers of each step and its descendants, its own first.
    numbers: Vec<Range<usize>>,
}

impl<'w> NeedForest<'w> {
    fn of(list: &'w CompiledList) -> Self {
        let mut unmet: Vec<_> = list.steps.iter().map(|step| step.needs.len()).collect();
        let mut order: Vec<_> = (0..unmet.len())
            .filter(|&step| unmet[step] == 0)
            .map(|step| (step, None))
            .collect();
        let mut at = 0;
        // In a breadth-first order, the last need of a step to be met is its deepest.
        while let Some(&(need, _)) = order.get(at) {
            for &step in &list.dependents[need] {
                unmet[step] -= 1;
                order.extend((unmet[step] == 0).then_some((step, Some(need))));
            }
            at += 1;
        }
        let mut sizes = vec![1; unmet.len()];
        for &(step, parent) in order.iter().rev() {
            if let Some(parent) = parent {
                sizes[parent] += sizes[step];
            }
        }
        let mut numbers = vec![0..0; unmet.len()];
        let mut next_root = 0;
        for (step, parent) in order {
            // A parent's range grows to its size as its children take their turns.
            let next = parent.map_or(&mut next_root, |parent| &mut numbers[parent].end);
            let start = std::mem::replace(next, *next + sizes[step]);
            numbers[step] = start..start + 1;
        }
        Self { list, numbers }
    }

    /// Returns true only if `later` is `earlier` or needs it, directly or not. It may miss a path that is long but not
    /// the longest.
    fn surely_follows(&self, later: usize, earlier: usize) -> bool {
        let Some(number) = self.numbers[later].clone().next() else {
            return false;
        };
        let mut near = vec![earlier];
        for at in 0..MOST_SEARCHED {
            let Some(&step) = near.get(at) else { break };
            if self.numbers[step].contains(&number) {
                return true;
            }
            near.extend(
                self.list.dependents[step]
                    .iter()
                    .take(MOST_SEARCHED.saturating_sub(near.len())),
            );
        }
        false
    }
}
