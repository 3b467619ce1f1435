//! The bounds on what compiling and running a program may use.

/// The bounds of compilation and evaluation. Past one, the error is `limit` or `fuel` and names it.
///
/// To change some, start from [`Limits::default`] or [`Dialect::limits`](crate::Dialect::limits):
///
/// ```
/// let mut limits = flowexpr::Limits::default().with_fuel(10_000);
/// limits.depth = 32;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one expression.
    pub expression_bytes: usize,
    /// Open brackets and prefix operators around any part of an expression.
    pub nesting: usize,
    /// Bytes of text in one template or workflow file.
    pub document_bytes: usize,
    /// Values in one template or workflow file. In a template, each byte of an interpolation counts as one.
    pub document_nodes: usize,
    /// Levels of data, built values, templates and types.
    pub depth: usize,
    /// Bytes in a result that is copied out, or in the report of a run.
    pub result_bytes: usize,
    /// Bytes in the text of a pattern.
    pub pattern_bytes: usize,
    /// Bytes in a compiled pattern.
    pub compiled_pattern_bytes: usize,
    /// Work in one evaluation: about one unit for a node, an element or 16 bytes.
    pub fuel: u64,
    /// Work in a whole run of a workflow.
    pub run_fuel: u64,
    /// Bytes in the values that the expressions of a run have built, and that the run still holds.
    pub run_bytes: usize,
    /// Tasks that one run hands to the host.
    pub tasks: usize,
}

impl Limits {
    pub(crate) const DEFAULT: Self = Self {
        expression_bytes: 64 << 10,
        nesting: 128,
        document_bytes: 16 << 20,
        document_nodes: 1_000_000,
        depth: 200,
        result_bytes: 256 << 20,
        pattern_bytes: 4 << 10,
        compiled_pattern_bytes: 32 << 20,
        fuel: 20_000_000,
        run_fuel: 200_000_000,
        run_bytes: 256 << 20,
        tasks: 1_000_000,
    };

    /// The same limits with another budget for one evaluation.
    #[must_use]
    pub fn with_fuel(self, fuel: u64) -> Self {
        Self { fuel, ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}
