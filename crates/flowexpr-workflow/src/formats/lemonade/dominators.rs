//! Which points every run has passed, in a graph whose edges all lead to later points.
//!
//! In such a graph a point's immediate dominator is the common ancestor of its predecessors. Each point keeps one
//! long link up the tree, in the skew-binary pattern, so that a climb takes logarithmic time.

#[derive(Clone, Copy, Default)]
struct Links {
    parent: usize,
    leap: usize,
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
        let far = self.links(above.leap);
        let leaps_are_equal = above.depth - far.depth == far.depth - self.links(far.leap).depth;
        let leap = if leaps_are_equal { far.leap } else { parent };
        self.points[to] = Some(Links { parent, leap, depth: above.depth + 1 });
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
            let Links { parent, leap, .. } = self.links(point);
            point = if self.links(leap).depth >= depth { leap } else { parent };
        }
        point
    }

    fn common_ancestor(&self, left: usize, right: usize) -> usize {
        let depth = self.links(left).depth.min(self.links(right).depth);
        let (mut left, mut right) = (self.climb(left, depth), self.climb(right, depth));
        while left != right {
            let (one, other) = (self.links(left), self.links(right));
            (left, right) = if one.leap == other.leap { (one.parent, other.parent) } else { (one.leap, other.leap) };
        }
        left
    }
}
