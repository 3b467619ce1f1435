//! Records a run of an instrumented tree as a bounded tree of rows, in which no secret is ever
//! written.

use super::instrument::{Construct, ProbeSite};
use super::{SecretTexts, excerpt};
use crate::analysis::{Taint, Taints};
use crate::value::Value;
use crate::value::print::PrintStyle;

/// A loop keeps this many rows: those of its first iterations, and that of its last.
const ITERATIONS: usize = 10;
/// Past this many rows, each row keeps only its latest parts.
pub(super) const ROWS: usize = 500;

/// How the evaluation of a site ended. A value is kept as the excerpt that will be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Observed {
    Value(String),
    Secret,
    Missing,
    Failed,
}

/// One evaluation of a site.
pub(super) struct TraceRow {
    pub site: usize,
    pub seen: Observed,
    /// The truth of the value, if it is a bool or is used as one.
    pub verdict: Option<bool>,
    /// Which of its site's evaluations in one loop this is.
    pub iteration: usize,
    /// How many rows before this one were left out.
    pub gap: usize,
    /// Whether a secret could decide which of its later parts ran. That would tell of the secret,
    /// so those parts have no rows.
    pub hides_rest: bool,
    pub parts: Vec<TraceRow>,
    /// Whether it comes from a member that its owner never lists. That makes it secret, which only the data can tell.
    pub reads_unlisted: bool,
    taint: Taint,
    /// Whether this evaluation read anything that could be tainted. The taint of its site applies
    /// only then.
    touches_secret: bool,
    /// The number of rows in its tree.
    size: usize,
}

pub(super) struct Tracer {
    pub sites: Vec<ProbeSite>,
    pub root: Option<TraceRow>,
    pub has_read_secret: bool,
    /// The nodes whose value came from an unlisted member in this run.
    pub from_unlisted: Taints,
    style: &'static PrintStyle,
    texts: SecretTexts,
    /// The rows being evaluated, from the root in.
    open: Vec<TraceRow>,
    rows: usize,
}

impl TraceRow {
    /// Returns its parts, without an implied call that holds, which tells the reader nothing.
    pub fn telling_parts(&self, sites: &[ProbeSite]) -> Vec<&Self> {
        let is_silent =
            |part: &Self| part.verdict == Some(true) && sites[part.site].implied_call().is_some();
        self.parts.iter().filter(|part| !is_silent(part)).collect()
    }
}

impl Tracer {
    pub fn new(style: &'static PrintStyle, texts: SecretTexts) -> Self {
        Self {
            sites: Vec::new(),
            root: None,
            has_read_secret: false,
            from_unlisted: Taints::default(),
            style,
            texts,
            open: Vec::new(),
            rows: 0,
        }
    }

    /// Returns whether `site` lies in the hidden rest of the innermost open row.
    fn is_hidden(&self, site: usize) -> bool {
        self.open
            .last()
            .is_some_and(|row| row.hides_rest && site > row.site)
    }

    /// Starts a row for an evaluation of `site`.
    pub fn open(&mut self, site: usize) {
        let ProbeSite {
            is_stage,
            construct,
            reads,
            ..
        } = self.sites[site];
        let mut input = Taint::Clear;
        let mut reads_unlisted = false;
        if let Some(parent) = self.open.last_mut() {
            let earlier = parent.parts.last();
            let short_circuits = self.sites[parent.site].construct.short_circuits();
            let earlier_taint = earlier.map_or(Taint::Clear, |row| row.taint);
            if is_stage {
                input = earlier_taint;
                reads_unlisted = earlier.is_some_and(|row| row.reads_unlisted);
            } else if short_circuits
                && earlier.is_some_and(|row| depends_on_secret(&self.sites, parent.site, row))
            {
                parent.hides_rest = true;
            }
        }
        if self.is_hidden(site) {
            return;
        }
        self.rows += 1;
        self.open.push(TraceRow {
            site,
            seen: Observed::Failed,
            verdict: None,
            iteration: 0,
            gap: 0,
            hides_rest: input == Taint::Secret && construct.short_circuits(),
            parts: Vec::new(),
            reads_unlisted,
            taint: Taint::Clear,
            touches_secret: reads || input != Taint::Clear,
            size: 1,
        });
    }

    /// Notes that the innermost open row reads an unlisted member.
    pub fn note_unlisted(&mut self) {
        if let Some(row) = self.open.last_mut() {
            row.reads_unlisted = true;
        }
    }

    /// Ends the row of `site` with its value, or with the reason why it has none.
    pub fn close(&mut self, site: usize, outcome: Result<Value<'_>, Observed>) {
        if self.is_hidden(site) {
            return;
        }
        // An error passes by the call that would close its stage.
        while self.open.last().is_some_and(|row| row.site != site) {
            self.close_innermost(Err(Observed::Failed));
        }
        self.close_innermost(outcome);
    }

    fn close_innermost(&mut self, outcome: Result<Value<'_>, Observed>) {
        let Some(mut row) = self.open.pop() else {
            return;
        };
        let site = &self.sites[row.site];
        // Showing that nothing ran after a secret would tell as much as showing what did.
        row.hides_rest |= site.construct.short_circuits()
            && row.parts.last().is_some_and(|last| {
                depends_on_secret(&self.sites, row.site, last)
                    && (site.parts.last() != Some(&last.site) || self.sites[last.site].repeats)
            });
        row.taint = match (row.reads_unlisted, row.touches_secret) {
            (true, _) => Taint::Secret,
            (false, true) => site.taint,
            (false, false) => Taint::Clear,
        };
        if row.reads_unlisted {
            self.from_unlisted.set(site.node, Taint::Secret);
        }
        self.has_read_secret |= row.taint != Taint::Clear;
        row.seen = match outcome {
            Ok(_) if row.taint != Taint::Clear => Observed::Secret,
            Ok(value) => {
                row.verdict = self.verdict(value);
                Observed::Value(excerpt::value(value, self.style, &self.texts))
            }
            Err(seen) => seen,
        };
        self.attach(row);
    }

    /// Returns the truth of `value` by the rule of the innermost open row.
    fn verdict(&self, value: Value<'_>) -> Option<bool> {
        match (
            value,
            self.open
                .last()
                .map(|parent| self.sites[parent.site].construct),
        ) {
            (Value::Bool(verdict), _) => Some(verdict),
            (_, Some(Construct::Logic(connective))) => {
                (connective.truth)(value, connective.name, 0).ok()
            }
            (_, Some(Construct::Choice(truth))) => truth(value, "if", 0).ok(),
            _ => None,
        }
    }

    /// Adds a finished row to its parent. A row that does not fit replaces the one before it, since
    /// it is the last row that decides or fails.
    fn attach(&mut self, mut row: TraceRow) {
        let Some(parent) = self.open.last_mut() else {
            self.root = Some(row);
            return;
        };
        let previous = parent
            .parts
            .last()
            .filter(|previous| previous.site == row.site);
        row.iteration = previous.map_or(0, |previous| previous.iteration + 1);
        let is_full = self.rows > ROWS && (previous.is_some() || parent.parts.len() > 1);
        if let Some(dropped) = parent
            .parts
            .pop_if(|_| is_full || row.iteration >= ITERATIONS)
        {
            row.gap = dropped.gap + 1;
            parent.size -= dropped.size;
            self.rows -= dropped.size;
        }
        parent.touches_secret |= row.taint != Taint::Clear;
        parent.reads_unlisted |= row.reads_unlisted;
        parent.size += row.size;
        parent.parts.push(row);
    }
}

/// Returns whether a secret in `part` could decide what the site `parent` evaluates next. A loop
/// over a list that only holds secrets does not depend on them.
fn depends_on_secret(sites: &[ProbeSite], parent: usize, part: &TraceRow) -> bool {
    let is_input =
        matches!(sites[parent].construct, Construct::Call(_)) && !sites[part.site].repeats;
    part.taint
        > if is_input {
            Taint::HoldsSecret
        } else {
            Taint::Clear
        }
}
