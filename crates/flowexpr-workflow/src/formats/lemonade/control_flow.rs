//! The jumps of a recipe, and which steps have surely run when a job reaches another.
//!
//! Each step is three points of a graph, one for each [`Stage`]. A step has surely stored its output if its last point
//! dominates the point of the reader. All edges lead to later points, so the immediate dominator of a point is the
//! common ancestor of its predecessors in the dominator tree. Each point keeps one long link up that tree, in the
//! skew-binary pattern, so that finding an ancestor takes logarithmic time.
//!
//! petgraph's `dominators::simple_fast` is not used, because it climbs the tree one point at a time. That takes
//! quadratic time on a long recipe whose steps all jump to the last one or read the first one.

use flowexpr::internals::suggest::{self, quote};

use super::model::{OnFail, Recipe, Step};
use super::rules::{BACKWARD_TARGET, UNKNOWN_TARGET, UNREACHABLE_STEP};
use crate::document::Site;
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

/// Returns the number of a point in the graph.
fn point(step: usize, stage: Stage) -> usize {
    3 * step + stage as usize
}

/// The paths that a job can take through a recipe whose jumps are all *sound*: each names a later step.
pub(super) struct ControlFlow(Dominators);

impl ControlFlow {
    /// Reports the steps that no job can reach. Of several in a row, the first stands for all.
    pub fn report_unreachable(&self, diagnostics: &mut Diagnostics<'_>, steps: &[Step<'_>]) {
        let is_reached = |at| self.0.is_reached(point(at, Stage::Reached));
        for id in (1..steps.len())
            .filter(|&at| is_reached(at - 1) && !is_reached(at))
            .flat_map(|at| &steps[at].id)
        {
            diagnostics
                .report(
                    &UNREACHABLE_STEP,
                    id,
                    format!("step {} can never run", quote(id.text())),
                )
                .help([
                    "the step before it always jumps elsewhere, and nothing that runs jumps here",
                ]);
        }
    }

    /// Returns whether every job that brings the step `reader` to `stage` has brought the step `writer`,
    /// whose output it reads, to `passed`.
    pub fn has_passed(&self, writer: usize, passed: Stage, reader: usize, stage: Stage) -> bool {
        self.0
            .dominates(point(writer, passed), point(reader, stage))
    }
}

/// Checks every jump, and returns the control flow if all of them are sound.
pub(super) fn check_jumps(
    diagnostics: &mut Diagnostics<'_>,
    recipe: &Recipe<'_>,
) -> Option<ControlFlow> {
    let steps = &recipe.steps;
    let mut targets = JumpChecker {
        diagnostics,
        recipe,
        are_sound: true,
    };
    let mut graph = Dominators::new(point(steps.len() + 1, Stage::Reached));
    for (at, step) in steps.iter().enumerate() {
        let [reached, started, succeeded] =
            [Stage::Reached, Stage::Started, Stage::Succeeded].map(|s| point(at, s));
        graph.connect(reached, started);
        graph.connect(started, succeeded);
        let mut leave = |from, to| graph.connect(from, point(to, Stage::Reached));
        if step.when.is_some() {
            leave(reached, at + 1);
        }
        match &step.on_fail {
            OnFail::Abort => {}
            OnFail::Continue => leave(started, at + 1),
            OnFail::Jump(target) => leave(started, targets.resolve(at, target)),
        }
        let mut always_jumps = false;
        for case in &step.branch {
            targets.are_sound &= case.goto.is_some();
            let goto = case.goto.as_ref().map(|goto| targets.resolve(at, goto));
            if let Some(goto) = goto.filter(|_| !always_jumps) {
                leave(succeeded, goto);
            }
            always_jumps |= case.when.is_none();
        }
        let next = step
            .on_done
            .as_ref()
            .map_or(at + 1, |on_done| targets.resolve(at, on_done));
        if !always_jumps {
            leave(succeeded, next);
        }
    }
    targets.are_sound.then_some(ControlFlow(graph))
}

/// Resolves the targets of jumps, and reports those that are unknown or lie behind.
struct JumpChecker<'t, 'r, 'd> {
    diagnostics: &'t mut Diagnostics<'r>,
    recipe: &'t Recipe<'d>,
    are_sound: bool,
}

impl JumpChecker<'_, '_, '_> {
    /// Returns the position to which the step at `from` jumps. After a fault, that is the next step.
    fn resolve(&mut self, from: usize, target: &Site<'_>) -> usize {
        let position = self.recipe.position(target.text());
        if let Some(to) = position.filter(|&to| to > from) {
            return to;
        }
        let name = quote(target.text());
        let later = &self.recipe.steps[from + 1..];
        let later_ids = || later.iter().filter_map(Step::name);
        let finding = if let Some(to) = position {
            let which = if to == from {
                "this very step"
            } else {
                "an earlier step"
            };
            self.diagnostics.report(
                &BACKWARD_TARGET,
                target,
                format!("{name} is {which}, and jumps only go forward"),
            )
        } else {
            let is_on_fail = target.at_key().text() == "on_fail";
            let words = ["abort", "continue"].into_iter().filter(|_| is_on_fail);
            let nearest = self
                .diagnostics
                .nearest(target.text(), words.chain(later_ids()));
            self.diagnostics
                .report_name(
                    &UNKNOWN_TARGET,
                    target,
                    format!("there is no step {name}"),
                    nearest,
                )
                .help(
                    is_on_fail
                        .then_some("`on_fail` is `abort`, `continue` or the id of a later step"),
                )
        };
        let listing = list_first("the later steps are", later_ids(), later.len());
        finding.help([listing.unwrap_or_else(|| "this is the last step".to_owned())]);
        self.are_sound = false;
        from + 1
    }
}

/// Returns `intro` and the first few of `count` names, without walking the rest.
pub(super) fn list_first<'n>(
    intro: &str,
    names: impl Iterator<Item = &'n str>,
    count: usize,
) -> Option<String> {
    const SHOWN: usize = 20;
    let more = if count > SHOWN {
        format!(" and {} more", count - SHOWN)
    } else {
        String::new()
    };
    (count > 0).then(|| format!("{intro} {}{more}", suggest::listing(names.take(SHOWN))))
}

/// Where a point stands in the dominator tree.
#[derive(Clone, Copy, Default)]
struct TreeLinks {
    parent: usize,
    /// An ancestor that may be far up.
    skip: usize,
    depth: usize,
}

/// The dominator tree, which grows as edges are added.
struct Dominators {
    /// A point that no edge has reached has no links.
    points: Vec<Option<TreeLinks>>,
}

impl Dominators {
    /// Starts a graph of `count` points, in which runs begin at point 0.
    fn new(count: usize) -> Self {
        let mut points = vec![None; count];
        points[0] = Some(TreeLinks::default());
        Self { points }
    }

    /// Adds an edge. All edges into `from` must have been added.
    fn connect(&mut self, from: usize, to: usize) {
        if !self.is_reached(from) {
            return;
        }
        let parent = self.points[to].map_or(from, |known| self.common_ancestor(known.parent, from));
        let above = self.links(parent);
        let far = self.links(above.skip);
        let skips_are_equal = above.depth - far.depth == far.depth - self.links(far.skip).depth;
        let skip = if skips_are_equal { far.skip } else { parent };
        self.points[to] = Some(TreeLinks {
            parent,
            skip,
            depth: above.depth + 1,
        });
    }

    fn is_reached(&self, point: usize) -> bool {
        self.points[point].is_some()
    }

    /// Returns whether every run that comes to `point` has passed `dominator`.
    fn dominates(&self, dominator: usize, point: usize) -> bool {
        !self.is_reached(point) || self.climb(point, self.links(dominator).depth) == dominator
    }

    fn links(&self, point: usize) -> TreeLinks {
        self.points[point].unwrap_or_default()
    }

    /// Returns the ancestor of `point` at `depth`.
    fn climb(&self, mut point: usize, depth: usize) -> usize {
        while self.links(point).depth > depth {
            let TreeLinks { parent, skip, .. } = self.links(point);
            point = if self.links(skip).depth >= depth {
                skip
            } else {
                parent
            };
        }
        point
    }

    fn common_ancestor(&self, left: usize, right: usize) -> usize {
        let depth = self.links(left).depth.min(self.links(right).depth);
        let mut left = self.climb(left, depth);
        let mut right = self.climb(right, depth);
        while left != right {
            let one = self.links(left);
            let other = self.links(right);
            (left, right) = if one.skip == other.skip {
                (one.parent, other.parent)
            } else {
                (one.skip, other.skip)
            };
        }
        left
    }
}
