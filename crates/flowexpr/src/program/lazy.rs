//! Optimizes a program once it has run a few times.
//!
//! Optimizing takes longer than a short program's run, and many programs run once or, in a check, never. So the tree
//! stays as it was parsed, and a copy of it gets the shortcuts when they begin to pay.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Compiled;
use crate::base::features::HAS_SHORTCUTS;
use crate::ir::Expr;
use crate::ir::plan::{Formula, Shortcut};
use crate::passes::{formula, optimize};

/// How often a program without loops runs plainly. A debug build optimizes at once, so that every test meets the
/// shortcuts.
const PLAIN_RUNS: u32 = if cfg!(debug_assertions) { 0 } else { 3 };

/// A tree with its shortcuts.
pub(super) struct Optimized {
    /// The formula of the whole program, which runs without a machine. A dialect with a gate has none.
    pub formula: Option<Formula>,
    pub tree: Expr,
}

/// The optimized copy of a tree, or how long it still has to wait.
pub(crate) struct LazyOptimizer {
    optimized: OnceLock<Box<Optimized>>,
    /// The runs before it optimizes, or `None` if it never does.
    runs_left: Option<AtomicU32>,
}

impl LazyOptimizer {
    /// A loop may be long even in the first run, so a program that has one does not wait.
    pub fn new(has_loops: bool) -> Self {
        Self {
            optimized: OnceLock::new(),
            runs_left: Some(AtomicU32::new(if has_loops { 0 } else { PLAIN_RUNS })),
        }
    }

    pub fn never() -> Self {
        Self {
            optimized: OnceLock::new(),
            runs_left: None,
        }
    }

    /// Returns the optimized tree, if there is one yet.
    #[inline(always)]
    pub(super) fn get(&self) -> Option<&Optimized> {
        Some(self.optimized.get().filter(|_| HAS_SHORTCUTS)?)
    }
}

impl Compiled {
    /// Returns the tree for one more run.
    #[inline(always)]
    pub(super) fn tree_for_run(&self) -> &Expr {
        self.optimizer
            .get()
            .map_or_else(|| self.count_run(), |optimized| &optimized.tree)
    }

    #[inline(never)]
    fn count_run(&self) -> &Expr {
        // Threads may lose a count here, which only delays the optimizer.
        if let Some(runs_left) = &self.optimizer.runs_left
            && let Some(fewer) = runs_left.load(Relaxed).checked_sub(1)
        {
            runs_left.store(fewer, Relaxed);
            return &self.root;
        }
        self.optimized()
    }

    /// Returns the tree with its shortcuts, and makes them now if need be.
    pub(crate) fn optimized(&self) -> &Expr {
        if !HAS_SHORTCUTS || self.optimizer.runs_left.is_none() {
            return &self.root;
        }
        let optimized = self.optimizer.optimized.get_or_init(|| {
            let mut tree = self.root.copy_tree();
            optimize(&mut tree, &self.sources, &self.limits);
            let formula = match &tree.shortcut {
                _ if self.gate.is_some() => None,
                Some(Shortcut::Formula(formula)) => Some((**formula).clone()),
                // A lone path, a constant or a guard is worth a formula only here.
                _ => formula(&tree),
            };
            Box::new(Optimized { formula, tree })
        });
        &optimized.tree
    }
}
