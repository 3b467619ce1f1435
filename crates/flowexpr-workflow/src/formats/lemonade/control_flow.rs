//! Jumps, and the ways through a recipe that they open.

use std::collections::HashMap;

use flowexpr::suggest;
use flowexpr::suggest::quote;

use super::model::{Step, StringField};
use super::rules::{BACKWARD_TARGET, UNKNOWN_TARGET, UNREACHABLE_STEP};
use crate::lint::Diagnostics;

/// How far a step has come. Each stage evaluates one sort of expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Its `when` is tested.
    Reached,
    /// Its `params` are resolved.
    Started,
    /// Its output is stored, and its `branch` is tested.
    Succeeded,
}

fn point(step: usize, stage: Stage) -> usize {
    3 * step + stage as usize
}

pub(super) struct ControlFlow(Dominators);

impl ControlFlow {
    /// Why `writer` may not have stored its output when `reader` is at `stage`, if there is a reason.
    pub fn why_missing(&self, steps: &[Step<'_>], writer: usize, reader: usize, stage: Stage) -> Option<&'static str> {
        let has_passed = |passed| self.0.dominates(point(writer, passed), point(reader, stage));
        let is_guarded_alike = || stage != Stage::Reached && implies(&steps[reader].when, &steps[writer].when);
        if has_passed(Stage::Succeeded) {
            None
        } else if !has_passed(Stage::Reached) {
            Some("may have been jumped over")
        } else if !has_passed(Stage::Started) && !is_guarded_alike() {
            Some("may have been skipped")
        } else {
            steps[writer].on_fail.is_some().then_some("may have failed")
        }
    }
}

/// Whether `premise` is `conclusion`, alone or with more after `&&`.
fn implies(premise: &Option<StringField<'_>>, conclusion: &Option<StringField<'_>>) -> bool {
    let (Some(premise), Some(conclusion)) = (premise, conclusion) else { return false };
    let rest = premise.value.trim().strip_prefix(conclusion.value.trim());
    rest.is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with("&&") && !premise.value.contains("||"))
}

/// Checks every jump. There are no flow unless all of them are sound.
pub(super) fn check_jumps(diagnostics: &mut Diagnostics<'_>, steps: &[Step<'_>]) -> Option<ControlFlow> {
    let positions = steps.iter().enumerate().filter_map(|(at, step)| Some((step.name()?, at))).collect();
    let mut targets = JumpChecker { diagnostics, steps, positions, are_sound: true };
    let mut graph = Dominators::new(point(steps.len() + 1, Stage::Reached));
    for (at, step) in steps.iter().enumerate() {
        let [reached, started, succeeded] = [Stage::Reached, Stage::Started, Stage::Succeeded].map(|s| point(at, s));
        graph.connect(reached, started);
        graph.connect(started, succeeded);
        let mut leave = |from, to| graph.connect(from, point(to, Stage::Reached));
        if step.when.is_some() {
            leave(reached, at + 1);
        }
        if let Some(on_fail) = &step.on_fail {
            leave(started, if on_fail.value == "continue" { at + 1 } else { targets.resolve(at, on_fail) });
        }
        let mut is_settled = false;
        for case in &step.branch {
            targets.are_sound &= case.goto.is_some();
            let goto = case.goto.as_ref().map(|goto| targets.resolve(at, goto));
            goto.into_iter().filter(|_| !is_settled).for_each(|goto| leave(succeeded, goto));
            is_settled |= case.when.is_none();
        }
        let next = step.on_done.as_ref().map_or(at + 1, |on_done| targets.resolve(at, on_done));
        if !is_settled {
            leave(succeeded, next);
        }
    }
    if !targets.are_sound || !steps.iter().all(|step| step.is_steerable) {
        return None;
    }
    let is_reached = |at| graph.is_reached(point(at, Stage::Reached));
    // Of several in a row, the first stands for all.
    for id in (1..steps.len()).filter(|&at| is_reached(at - 1) && !is_reached(at)).flat_map(|at| &steps[at].id) {
        diagnostics
            .report(&UNREACHABLE_STEP, &id.site, format!("step {} can never run", quote(id.value)))
            .help(["the step before it always jumps elsewhere, and nothing that runs jumps here"]);
    }
    Some(ControlFlow(graph))
}

struct JumpChecker<'t, 'r, 'd> {
    diagnostics: &'t mut Diagnostics<'r>,
    steps: &'t [Step<'d>],
    /// Of steps with the same id this has the last, so that the repeat causes no second finding.
    positions: HashMap<&'d str, usize>,
    are_sound: bool,
}

impl JumpChecker<'_, '_, '_> {
    /// The step to which the one at `from` jumps. After a fault, the next.
    fn resolve(&mut self, from: usize, target: &StringField<'_>) -> usize {
        let (name, later) = (quote(target.value), || self.steps[from + 1..].iter().filter_map(Step::name));
        match self.positions.get(target.value) {
            Some(&to) if to > from => return to,
            Some(&to) => {
                let which = if to == from { "this very step" } else { "an earlier step" };
                let message = format!("{name} is {which}, and jumps only go forward");
                self.diagnostics.report(&BACKWARD_TARGET, &target.site, message)
            }
            None => {
                let is_on_fail = target.site.key.and_then(|key| key.as_str()) == Some("on_fail");
                let words = ["abort", "continue"].into_iter().filter(|_| is_on_fail);
                let nearest = if self.diagnostics.is_full() {
                    None
                } else {
                    suggest::did_you_mean(target.value, words.chain(later()))
                };
                self.diagnostics
                    .report(&UNKNOWN_TARGET, &target.site, format!("there is no step {name}"))
                    .help(nearest)
                    .help(is_on_fail.then_some("`on_fail` is `abort`, `continue` or the id of a later step"))
            }
        }
        .help([list_first("the later steps are", later(), self.steps.len() - from - 1)
            .unwrap_or_else(|| "this is the last step".to_owned())]);
        self.are_sound = false;
        from + 1
    }
}

/// `intro` and the first few of `count` names, without walking the rest.
pub(super) fn list_first<'n>(intro: &str, names: impl Iterator<Item = &'n str>, count: usize) -> Option<String> {
    const SHOWN: usize = 20;
    let more = if count > SHOWN { format!(" and {} more", count - SHOWN) } else { String::new() };
    (count > 0).then(|| format!("{intro} {}{more}", suggest::listing(names.take(SHOWN))))
}

#[derive(Clone, Copy, Default)]
struct Links {
    parent: usize,
    skip: usize,
    depth: usize,
}

pub(super) struct Dominators {
    /// `None` for a point that no edge has reached.
    points: Vec<Option<Links>>,
}

impl Dominators {
    /// Runs start at point 0.
    pub fn new(count: usize) -> Self {
        Self { points: (0..count).map(|point| (point == 0).then(Links::default)).collect() }
    }

    /// Adds an edge. All edges into `from` must have been added.
    pub fn connect(&mut self, from: usize, to: usize) {
        if !self.is_reached(from) {
            return;
        }
        let parent = self.points[to].map_or(from, |known| self.common_ancestor(known.parent, from));
        let above = self.links(parent);
        let far = self.links(above.skip);
        let skips_are_equal = above.depth - far.depth == far.depth - self.links(far.skip).depth;
        let skip = if skips_are_equal { far.skip } else { parent };
        self.points[to] = Some(Links { parent, skip, depth: above.depth + 1 });
    }

    pub fn is_reached(&self, point: usize) -> bool {
        self.points[point].is_some()
    }

    /// Whether every run that comes to `point` has passed `gate`.
    pub fn dominates(&self, gate: usize, point: usize) -> bool {
        !self.is_reached(point) || self.climb(point, self.links(gate).depth) == gate
    }

    fn links(&self, point: usize) -> Links {
        self.points[point].unwrap_or_default()
    }

    fn climb(&self, mut point: usize, depth: usize) -> usize {
        while self.links(point).depth > depth {
            let Links { parent, skip, .. } = self.links(point);
            point = if self.links(skip).depth >= depth { skip } else { parent };
        }
        point
    }

    fn common_ancestor(&self, left: usize, right: usize) -> usize {
        let depth = self.links(left).depth.min(self.links(right).depth);
        let (mut left, mut right) = (self.climb(left, depth), self.climb(right, depth));
        while left != right {
            let (one, other) = (self.links(left), self.links(right));
            (left, right) = if one.skip == other.skip { (one.parent, other.parent) } else { (one.skip, other.skip) };
        }
        left
    }
}
