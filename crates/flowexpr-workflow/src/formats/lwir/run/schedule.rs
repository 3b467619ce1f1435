//! Which step of a list goes next.
//!
//! Each step counts its needs that are not done and the decisions that hold it, and those with neither wait in an
//! ordered set. So a change costs as much as the edges that it touches, however long the list is.

use std::collections::BTreeSet;

use super::definition::{List, Target};
use super::lineage::Lineage;

#[derive(Clone, Default)]
struct State {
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
    list: &'w List,
    /// Worked out at the first decision.
    lineage: Option<Lineage<'w>>,
    states: Vec<State>,
    chosen: Option<usize>,
    takeable: BTreeSet<usize>,
    set_aside: BTreeSet<usize>,
    /// The steps set aside for which something that they read has changed. The others would fail as before.
    worth_retrying: BTreeSet<usize>,
    has_ended: bool,
}

impl<'w> Schedule<'w> {
    pub fn new(list: &'w List) -> Self {
        let state = |needs| State { is_pending: true, is_untouched: true, unmet_needs: needs, ..State::default() };
        let mut schedule = Self {
            list,
            lineage: None,
            states: list.steps.iter().map(|step| state(step.needs.len())).collect(),
            chosen: None,
            takeable: BTreeSet::new(),
            set_aside: BTreeSet::new(),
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
        let next = self.chosen.take().or_else(|| self.worth_retrying.first().or(self.takeable.first()).copied());
        let step = next.or_else(|| self.set_aside.first().copied())?;
        self.set_aside.remove(&step);
        self.worth_retrying.remove(&step);
        self.stop_pending(step);
        Some(Pick { step, is_last_try: next.is_none() })
    }

    pub fn set_aside(&mut self, step: usize) {
        self.set_aside.insert(step);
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
            let lineage = self.lineage.get_or_insert_with(|| Lineage::of(self.list));
            if !choice.is_some_and(|chosen| lineage.surely_follows(other, chosen)) {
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
        self.states[step].passed_over.filter(|_| !self.states[step].is_pending && !self.set_aside.contains(&step))
    }

    /// The first of the step's needs that is not done.
    pub fn unmet_need(&self, step: usize) -> Option<usize> {
        self.list.steps[step].needs.iter().copied().find(|&need| !self.states[need].is_done)
    }

    fn end(&mut self, decision: usize) {
        self.has_ended = true;
        for (at, state) in self.states.iter_mut().enumerate() {
            if std::mem::take(&mut state.is_pending) | self.set_aside.remove(&at) {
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
        self.worth_retrying.extend(self.list.readers[step].iter().filter(|reader| self.set_aside.contains(reader)));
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

    fn change(&mut self, step: usize, change: impl FnOnce(&mut State)) {
        let state = &mut self.states[step];
        change(state);
        if state.is_pending && state.unmet_needs == 0 && state.holders == 0 {
            self.takeable.insert(step);
        } else {
            self.takeable.remove(&step);
        }
    }
}
