//! Turns the rows of a run into the tree that is shown, which also has the parts that were never
//! evaluated.

use std::fmt;

use super::instrument::{Construct, ProbeSite};
use super::trace::{Observed, ROWS, TraceRow};
use super::{SecretTexts, excerpt};
use crate::analysis::Secrets;
use crate::base::Span;
use crate::error::Sources;
use crate::value::Data;
use crate::value::errors::json_object;

/// Parts that lie deeper than this are left out.
const LEVELS: usize = 32;

#[derive(Clone, Debug)]
pub(super) enum ShownPart {
    Expression(Expression),
    /// This many parts were left out for brevity.
    Omitted(usize),
    /// The remaining parts are hidden, because a secret decided which of them ran.
    Hidden,
}

#[derive(Clone, Debug)]
pub(super) struct Expression {
    source: String,
    /// The path of the string in its template.
    path: Option<String>,
    iteration: Option<usize>,
    /// It is `None` if the expression was never evaluated.
    seen: Option<Observed>,
    parts: Vec<ShownPart>,
}

pub(super) struct PartBuilder<'l> {
    sites: &'l [ProbeSite],
    sources: &'l Sources,
    texts: &'l SecretTexts,
    /// How many more sub-expressions may be named.
    remaining: usize,
}

impl<'l> PartBuilder<'l> {
    /// Returns one part for an expression, or one for each computed string of a template.
    pub fn of(
        root: &TraceRow,
        sites: &'l [ProbeSite],
        sources: &'l Sources,
        texts: &'l SecretTexts,
    ) -> Vec<ShownPart> {
        let mut parts = Vec::new();
        Self {
            sites,
            sources,
            texts,
            remaining: 2 * ROWS,
        }
        .row(root, 0, &mut parts);
        parts
    }

    /// Describes `site` as an expression that was not evaluated.
    fn expression(&mut self, site: usize, level: usize) -> Expression {
        self.remaining = self.remaining.saturating_sub(1);
        let span = self.sites[site].span;
        let path = (level == 0)
            .then(|| self.sources.leaf_at(span.start as usize).1)
            .filter(|path| !path.0.is_empty());
        Expression {
            source: excerpt::source(self.sources.text(span), self.texts),
            path: path.map(|path| excerpt::source(&path.to_string(), self.texts)),
            iteration: None,
            seen: None,
            parts: Vec::new(),
        }
    }

    /// Appends the part for `row`. A row that has no text of its own gives way to its parts.
    fn row(&mut self, row: &TraceRow, level: usize, out: &mut Vec<ShownPart>) {
        let site = &self.sites[row.site];
        match row.telling_parts(self.sites)[..] {
            _ if matches!(site.construct, Construct::Literal) => {}
            _ if let Some(name) = site.implied_call().filter(|_| row.verdict != Some(true)) => {
                out.push(ShownPart::Expression(Expression {
                    source: format!("{name}(), implied"),
                    seen: Some(row.seen.clone()),
                    ..self.expression(row.site, level)
                }));
            }
            _ if site.span == Span::NONE => self.parts(row, level, out),
            // The reduction of a condition to a bool has no text of its own.
            [only]
                if self.sites[only.site].span == site.span
                    && only.seen == row.seen
                    && !site.repeats =>
            {
                self.row(only, level, out);
            }
            _ => {
                let mut expression = self.expression(row.site, level);
                expression.iteration = site.repeats.then_some(row.iteration);
                expression.seen = Some(row.seen.clone());
                self.parts(row, level + 1, &mut expression.parts);
                out.push(ShownPart::Expression(expression));
            }
        }
    }

    /// Appends the parts of `row`, with those that were skipped in their places between them.
    fn parts(&mut self, row: &TraceRow, level: usize, out: &mut Vec<ShownPart>) {
        let mut rest = &self.sites[row.site].parts[..];
        for (position, part) in row.parts.iter().enumerate() {
            if self.remaining == 0 || level == LEVELS {
                return out.push(ShownPart::Omitted(
                    row.parts[position..].iter().map(|part| 1 + part.gap).sum(),
                ));
            }
            let passed = &rest[..rest.partition_point(|&site| site < part.site)];
            rest = &rest[rest.partition_point(|&site| site <= part.site)..];
            match part.gap {
                0 => self.unevaluated(passed, level, out),
                gap => out.push(ShownPart::Omitted(gap)),
            }
            self.row(part, level, out);
        }
        if row.hides_rest && !self.sites[row.site].parts.is_empty() {
            out.push(ShownPart::Hidden);
        } else {
            self.unevaluated(rest, level, out);
        }
    }

    /// Appends a part for each of `sites`, which never ran.
    fn unevaluated(&mut self, sites: &[usize], level: usize, out: &mut Vec<ShownPart>) {
        for (position, &site) in sites.iter().enumerate() {
            match &self.sites[site] {
                _ if self.remaining == 0 => {
                    return out.push(ShownPart::Omitted(sites.len() - position));
                }
                ProbeSite {
                    span: Span::NONE,
                    parts,
                    ..
                } => self.unevaluated(parts, level, out),
                _ => out.push(ShownPart::Expression(self.expression(site, level))),
            }
        }
    }
}

impl ShownPart {
    /// Writes its line, and those of its parts after `indent`.
    pub fn write(&self, indent: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Expression {
            source,
            path,
            iteration,
            seen,
            parts,
        } = match self {
            Self::Expression(expression) => expression,
            Self::Omitted(count) => return write!(f, "… {count} more"),
            Self::Hidden => return f.write_str("… the rest depends on a secret"),
        };
        if let Some(path) = path {
            write!(f, "{path}: ")?;
        }
        if let Some(iteration) = iteration {
            write!(f, "#{iteration}  ")?;
        }
        let outcome = match seen {
            Some(Observed::Value(text)) => text,
            Some(Observed::Secret) => Secrets::MASK,
            Some(Observed::Missing) => "missing",
            Some(Observed::Failed) => "failed",
            None => "not evaluated",
        };
        write!(f, "{source}  →  {outcome}")?;
        for (position, part) in parts.iter().enumerate() {
            let (branch, trunk) = if position + 1 == parts.len() {
                ("└─ ", "   ")
            } else {
                ("├─ ", "│  ")
            };
            write!(f, "\n{indent}{branch}")?;
            part.write(&format!("{indent}{trunk}"), f)?;
        }
        Ok(())
    }

    pub fn to_json(&self) -> Data {
        let Expression {
            source,
            path,
            iteration,
            seen,
            parts,
        } = match self {
            Self::Expression(expression) => expression,
            Self::Omitted(count) => {
                return Data::map([
                    ("status", "omitted".into()),
                    ("count", (*count as u64).into()),
                ]);
            }
            Self::Hidden => return Data::map([("status", "hidden".into())]),
        };
        let (status, value) = match seen {
            Some(Observed::Value(text)) => ("value", Some(text.as_str())),
            Some(Observed::Secret) => ("secret", Some(Secrets::MASK)),
            Some(Observed::Missing) => ("missing", None),
            Some(Observed::Failed) => ("failed", None),
            None => ("not_evaluated", None),
        };
        json_object([
            ("status", Some(status.into())),
            ("path", path.as_deref().map(Data::from)),
            (
                "iteration",
                iteration.map(|iteration| (iteration as u64).into()),
            ),
            ("source", Some(source.as_str().into())),
            ("value", value.map(Data::from)),
            (
                "parts",
                (!parts.is_empty()).then(|| Data::list(parts.iter().map(Self::to_json))),
            ),
        ])
    }
}
