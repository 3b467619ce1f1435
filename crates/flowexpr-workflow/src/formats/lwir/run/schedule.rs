//! Which step of a list goes next.
//!
//! Each step counts its needs that are not done and the decisions that hold it, and those with neither wait in an
//! ordered set. So a change costs as much as the edges that it touches, however long the list is.

use std::collections::BTreeSet;
use std::ops::Range;

use super::compile::{CompiledList, Target};

#[derive(Clone, Default)]
struct StepState {
    is_pending: bool,
    is_done: bool,
    /// Whether it and all that depends on it are known to be pending and not done, so that a restart can stop here.
    is_untouched: bool,
    unmet_needs: usize,
    holders: usize,
    /// The last decision that turned it down, and what that chose instead.
    passed_over: Option<(usize, Target)>,
}

/// A step that is taken.
pub(super) struct Pick {
    pub step: usize,
    /// Whether it was set aside and nothing else is left, so that waiting longer is of no use.
    pub is_last_try: bool,
}

pub(super) struct Schedule<'w> {
    list: &'w CompiledList,
    /// Worked out at the first decision.
    forest: Option<NeedForest<'w>>,
    states: Vec<StepState>,
    chosen: Option<usize>,
    ready: BTreeSet<usize>,
    deferred: BTreeSet<usize>,
    /// The steps set aside for which something that they read has changed. The others would fail as before.
    worth_retrying: BTreeSet<usize>,
    has_ended: bool,
}

impl<'w> Schedule<'w> {
    pub fn new(list: &'w CompiledList) -> Self {
        let state =
            |needs| StepState { is_pending: true, is_untouched: true, unmet_needs: needs, ..StepState::default() };
        let mut schedule = Self {
            list,
            forest: None,
            states: list.steps.iter().map(|step| state(step.needs.len())).collect(),
            chosen: None,
            ready: BTreeSet::new(),
            deferred: BTreeSet::new(),
            worth_retrying: BTreeSet::new(),
            has_ended: false,
        };
        for (at, _) in list.steps.iter().enumerate().filter(|(_, step)| step.needs.is_empty()) {
            schedule.change(at, |_| {});
            schedule.hold_targets(at, 1);
        }
        schedule
    }

    pub fn pick(&mut self) -> Option<Pick> {
        if self.has_ended {
            return None;
        }
        let next = self.chosen.take().or_else(|| self.worth_retrying.first().or(self.ready.first()).copied());
        let step = next.or_else(|| self.deferred.first().copied())?;
        self.deferred.remove(&step);
        self.worth_retrying.remove(&step);
        self.stop_pending(step);
        Some(Pick { step, is_last_try: next.is_none() })
    }

    pub fn defer(&mut self, step: usize) {
        self.deferred.insert(step);
    }

    /// Notes the commit of a step that is no decision.
    pub fn complete(&mut self, step: usize) {
        self.wake_readers(step);
        self.set_done(step, true);
    }

    pub fn decide(&mut self, decision: usize, choice: Target) {
        self.wake_readers(decision);
        for &other in self.list.steps[decision].targets.iter().filter(|&&target| Some(target) != choice) {
            // The restart below would make it pending again, after a walk to it and back.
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

    /// The first step that is still pending.
    pub fn first_pending(&self) -> Option<usize> {
        self.states.iter().position(|state| state.is_pending)
    }

    /// The decision because of which the step is not pending, and what that chose.
    pub fn passed_over(&self, step: usize) -> Option<(usize, Target)> {
        self.states[step].passed_over.filter(|_| !self.states[step].is_pending && !self.deferred.contains(&step))
    }

    /// The first of the step's needs that is not done.
    pub fn unmet_need(&self, step: usize) -> Option<usize> {
        self.list.steps[step].needs.iter().copied().find(|&need| !self.states[need].is_done)
    }

    fn end(&mut self, decision: usize) {
        self.has_ended = true;
        for (at, state) in self.states.iter_mut().enumerate() {
            if std::mem::take(&mut state.is_pending) | self.deferred.remove(&at) {
                state.passed_over = Some((decision, None));
            }
        }
    }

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

    fn stop_pending(&mut self, step: usize) {
        self.change(step, |state| state.is_pending = false);
        let mut open = vec![step];
        while let Some(step) = open.pop() {
            if std::mem::take(&mut self.states[step].is_untouched) {
                open.extend(&self.list.steps[step].needs);
            }
        }
    }

    fn wake_readers(&mut self, step: usize) {
        self.worth_retrying.extend(self.list.readers[step].iter().filter(|reader| self.deferred.contains(reader)));
    }

    fn set_done(&mut self, step: usize, is_done: bool) {
        if std::mem::replace(&mut self.states[step].is_done, is_done) == is_done {
            return;
        }
        let gain = if is_done { 1 } else { -1 };
        for &dependent in &self.list.dependents[step] {
            let before = self.states[dependent].unmet_needs;
            self.change(dependent, |state| state.unmet_needs = before.saturating_add_signed(-gain));
            if before == 0 || self.states[dependent].unmet_needs == 0 {
                self.hold_targets(dependent, gain);
            }
        }
    }

    fn hold_targets(&mut self, decision: usize, gain: isize) {
        for &target in &self.list.steps[decision].targets {
            self.change(target, |state| state.holders = state.holders.saturating_add_signed(gain));
        }
    }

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

/// How many steps after the first are tried, for one that lies off the longest way.
const NEAR: usize = 64;

pub(super) struct NeedForest<'w> {
    list: &'w CompiledList,
    /// The numbers of each step and its descendants, its own first.
    numbers: Vec<Range<usize>>,
}

impl<'w> NeedForest<'w> {
    pub fn of(list: &'w CompiledList) -> Self {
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
