//! Writes the summary of an explanation: one line that names the parts which decided the result.

use super::instrument::{Construct, ProbeSite};
use super::trace::{Observed, TraceRow};
use super::{SecretTexts, excerpt};
use crate::analysis::Secrets;
use crate::base::Span;
use crate::error::{Error, Sources};
use crate::ir::Intrinsic;

/// A line names at most this many causes, and this many operands of each.
const LISTED: usize = 3;

pub(super) struct Reasons<'r> {
    pub sites: &'r [ProbeSite],
    pub sources: &'r Sources,
    pub texts: &'r SecretTexts,
}

impl Reasons<'_> {
    /// Says why `root` has the value `shown`.
    pub fn of_value(&self, root: &TraceRow, shown: &str) -> String {
        let mut causes = Vec::new();
        self.gather(root, &mut causes);
        let reason = match causes[..] {
            _ if root.seen == Observed::Secret => match self.secret_in(root) {
                Some(secret) => format!("`{}` is secret", self.text(secret)),
                None => String::new(),
            },
            [only] if self.text(only) == self.text(root) && only.seen == root.seen => {
                self.facts(only, None)
            }
            _ => listed(causes.iter().map(|cause| self.clause(cause)), "; "),
        };
        if reason.is_empty() {
            shown.to_owned()
        } else {
            format!("{shown} because {reason}")
        }
    }

    /// Says why the run failed, with the operands of the innermost part that failed.
    pub fn of_error(&self, root: Option<&TraceRow>, error: &Error) -> String {
        let mut line = format!("failed because {}", excerpt::visible(&error.to_string()));
        let mut culprit = root;
        let mut before = None;
        while let Some([earlier @ .., last]) = culprit.map(|row| &row.parts[..])
            && matches!(last.seen, Observed::Failed | Observed::Missing)
        {
            culprit = Some(last);
            before = earlier
                .last()
                .filter(|_| self.sites[last.site].is_stage && last.gap == 0);
        }
        let facts = culprit
            .map(|row| self.facts(row, before))
            .unwrap_or_default();
        if !facts.is_empty() {
            line = format!("{line}: {facts}");
        }
        line
    }

    /// Returns the source text of `row`.
    fn text(&self, row: &TraceRow) -> String {
        excerpt::source(self.sources.text(self.sites[row.site].span), self.texts)
    }

    /// Returns the first of the innermost parts that make `row` secret.
    fn secret_in<'a>(&self, row: &'a TraceRow) -> Option<&'a TraceRow> {
        let inner = row
            .parts
            .iter()
            .find(|part| part.seen == Observed::Secret)
            .and_then(|part| self.secret_in(part));
        let read = || {
            row.parts
                .iter()
                .find(|part| part.seen == Observed::Missing && row.hides_rest)
        };
        inner
            .or_else(read)
            .or((self.sites[row.site].span != Span::NONE).then_some(row))
    }

    /// Goes down through connectives, choices and quantifiers to the parts that settled them.
    fn gather<'a>(&self, row: &'a TraceRow, causes: &mut Vec<&'a TraceRow>) {
        let site = &self.sites[row.site];
        let last = row.parts.last();
        let deciders: Vec<&TraceRow> = match site.construct {
            Construct::Logic(connective) => {
                let settles = |part: &&TraceRow| part.verdict == Some(connective.settled_by);
                row.parts
                    .iter()
                    .find(settles)
                    .map_or_else(|| row.telling_parts(self.sites), |part| vec![part])
            }
            Construct::Choice(_) => match &row.parts[..] {
                [.., condition, value] if condition.verdict == Some(true) => vec![condition, value],
                all => all.iter().collect(),
            },
            _ if site.construct.intrinsic() == Intrinsic::Not => last
                .filter(|it| !self.sites[it.site].is_stage)
                .into_iter()
                .collect(),
            // `any` is true, and `all` false, by the last element that it looked at.
            Construct::Call(function)
                if matches!(function.intrinsic, Intrinsic::Any | Intrinsic::All) =>
            {
                last.filter(|last| {
                    self.sites[last.site].repeats
                        && last.verdict == Some(function.intrinsic == Intrinsic::Any)
                })
                .into_iter()
                .collect()
            }
            _ => Vec::new(),
        };
        let before = causes.len();
        for decider in deciders {
            self.gather(decider, causes);
        }
        if causes.len() == before && !matches!(site.construct, Construct::Literal) {
            causes.push(row);
        }
    }

    /// Words one cause: its value, and the values of its operands.
    fn clause(&self, row: &TraceRow) -> String {
        match self.facts(row, None) {
            facts if facts.is_empty() => self.fact(row),
            facts => format!("{}: {facts}", self.fact(row)),
        }
    }

    /// Words the value of `row`, as in "`score` is 0.62".
    fn fact(&self, row: &TraceRow) -> String {
        let value = match &row.seen {
            Observed::Value(text) => text,
            Observed::Secret => Secrets::MASK,
            Observed::Missing | Observed::Failed => "missing",
        };
        match self.sites[row.site].implied_call() {
            Some(name) => format!("the implied `{name}()` is {value}"),
            None => format!("`{}` is {value}", self.text(row)),
        }
    }

    /// Words the values of the operands of `row`. The `input` of a stage is given apart, since its
    /// row is a sibling.
    fn facts(&self, row: &TraceRow, input: Option<&TraceRow>) -> String {
        if self.sites[row.site].span == Span::NONE {
            return String::new();
        }
        let last_stage = row
            .parts
            .iter()
            .rposition(|part| self.sites[part.site].is_stage)
            .unwrap_or(0);
        let operands = input
            .into_iter()
            .chain(&row.parts[last_stage..])
            .filter(|part| {
                let site = &self.sites[part.site];
                !site.repeats
                    && site.span != Span::NONE
                    && !matches!(site.construct, Construct::Literal)
            });
        listed(operands.map(|operand| self.fact(operand)), " and ")
    }
}

/// Joins the first few `items`, with an ellipsis if there are more.
fn listed(mut items: impl Iterator<Item = String>, separator: &str) -> String {
    let mut shown: Vec<_> = items.by_ref().take(LISTED).collect();
    shown.extend(items.next().map(|_| "…".to_owned()));
    shown.join(separator)
}
