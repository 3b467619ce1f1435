//! Turns the rows of a run into the tree that is shown, which also has the parts that were never
//! evaluated.

use std::fmt;

use super::probe::{Form, Site};
use super::record::{ROWS, Row, Seen};
use super::{SecretTexts, Secrets, excerpt};
use crate::base::span::Span;
use crate::error::sources::Sources;
use crate::value::Data;

/// Parts that lie deeper than this are left out.
const LEVELS: usize = 32;

#[derive(Clone, Debug)]
pub(super) enum Part {
    Expression(Expression),
    /// This many parts were left out for brevity.
    Omitted(usize),
    /// The remaining parts are hidden, because a secret decided which of them ran.
    Veiled,
}

#[derive(Clone, Debug)]
pub(super) struct Expression {
    source: String,
    /// The path of the string in its template.
    path: Option<String>,
    iteration: Option<usize>,
    /// It is `None` if the expression was never evaluated.
    seen: Option<Seen>,
    parts: Vec<Part>,
}

pub(super) struct Layout<'l> {
    sites: &'l [Site],
    sources: &'l Sources,
    texts: &'l SecretTexts,
    /// How many more sub-expressions may be named.
    room: usize,
}

impl<'l> Layout<'l> {
    /// Returns one part for an expression, or one for each computed string of a template.
    pub fn of(root: &Row, sites: &'l [Site], sources: &'l Sources, texts: &'l SecretTexts) -> Vec<Part> {
        let mut parts = Vec::new();
        Self { sites, sources, texts, room: 2 * ROWS }.row(root, 0, &mut parts);
        parts
    }

    /// Describes `site` as an expression that was not evaluated.
    fn expression(&mut self, site: usize, level: usize) -> Expression {
        self.room = self.room.saturating_sub(1);
        let span = self.sites[site].span;
        let path = (level == 0).then(|| self.sources.leaf_at(span.start as usize).1).filter(|path| !path.0.is_empty());
        Expression {
            source: excerpt::source(self.sources.text(span), self.texts),
            path: path.map(|path| excerpt::source(&path.to_string(), self.texts)),
            iteration: None,
            seen: None,
            parts: Vec::new(),
        }
    }

    /// Appends the part for `row`. A row that has no text of its own gives way to its parts.
    fn row(&mut self, row: &Row, level: usize, out: &mut Vec<Part>) {
        let site = &self.sites[row.site];
        match &row.parts[..] {
            _ if matches!(site.form, Form::Literal) => {}
            _ if site.span == Span::NONE => self.parts(row, level, out),
            // The reduction of a condition to a bool has no text of its own.
            [only] if self.sites[only.site].span == site.span && only.seen == row.seen && !site.repeats => {
                self.row(only, level, out);
            }
            _ => {
                let mut expression = self.expression(row.site, level);
                expression.iteration = site.repeats.then_some(row.iteration);
                expression.seen = Some(row.seen.clone());
                self.parts(row, level + 1, &mut expression.parts);
                out.push(Part::Expression(expression));
            }
        }
    }

    /// Appends the parts of `row`, with those that were skipped in their places between them.
    fn parts(&mut self, row: &Row, level: usize, out: &mut Vec<Part>) {
        let mut rest = &self.sites[row.site].parts[..];
        for (position, part) in row.parts.iter().enumerate() {
            if self.room == 0 || level == LEVELS {
                return out.push(Part::Omitted(row.parts[position..].iter().map(|part| 1 + part.gap).sum()));
            }
            let passed = &rest[..rest.partition_point(|&site| site < part.site)];
            rest = &rest[rest.partition_point(|&site| site <= part.site)..];
            match part.gap {
                0 => self.unevaluated(passed, level, out),
                gap => out.push(Part::Omitted(gap)),
            }
            self.row(part, level, out);
        }
        if row.is_veiled && !self.sites[row.site].parts.is_empty() {
            out.push(Part::Veiled);
        } else {
            self.unevaluated(rest, level, out);
        }
    }

    /// Appends a part for each of `sites`, which never ran.
    fn unevaluated(&mut self, sites: &[usize], level: usize, out: &mut Vec<Part>) {
        for (position, &site) in sites.iter().enumerate() {
            match &self.sites[site] {
                _ if self.room == 0 => return out.push(Part::Omitted(sites.len() - position)),
                Site { span: Span::NONE, parts, .. } => self.unevaluated(parts, level, out),
                _ => out.push(Part::Expression(self.expression(site, level))),
            }
        }
    }
}

impl Part {
    /// Writes its line, and those of its parts after `indent`.
    pub fn write(&self, indent: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Expression { source, path, iteration, seen, parts } = match self {
            Self::Expression(expression) => expression,
            Self::Omitted(count) => return write!(f, "… {count} more"),
            Self::Veiled => return f.write_str("… the rest depends on a secret"),
        };
        if let Some(path) = path {
            write!(f, "{path}: ")?;
        }
        if let Some(iteration) = iteration {
            write!(f, "#{iteration}  ")?;
        }
        let outcome = match seen {
            Some(Seen::Value(text)) => text,
            Some(Seen::Secret) => Secrets::MASK,
            Some(Seen::Missing) => "missing",
            Some(Seen::Failed) => "failed",
            None => "not evaluated",
        };
        write!(f, "{source}  →  {outcome}")?;
        for (position, part) in parts.iter().enumerate() {
            let (branch, trunk) = if position + 1 == parts.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            write!(f, "\n{indent}{branch}")?;
            part.write(&format!("{indent}{trunk}"), f)?;
        }
        Ok(())
    }

    pub fn to_json(&self) -> Data {
        let Expression { source, path, iteration, seen, parts } = match self {
            Self::Expression(expression) => expression,
            Self::Omitted(count) => {
                return Data::map([("status", "omitted".into()), ("count", (*count as u64).into())]);
            }
            Self::Veiled => return Data::map([("status", "hidden".into())]),
        };
        let (status, value) = match seen {
            Some(Seen::Value(text)) => ("value", Some(text.as_str())),
            Some(Seen::Secret) => ("secret", Some(Secrets::MASK)),
            Some(Seen::Missing) => ("missing", None),
            Some(Seen::Failed) => ("failed", None),
            None => ("not_evaluated", None),
        };
        object([
            ("status", Some(status.into())),
            ("path", path.as_deref().map(Data::from)),
            ("iteration", iteration.map(|iteration| (iteration as u64).into())),
            ("source", Some(source.as_str().into())),
            ("value", value.map(Data::from)),
            ("parts", (!parts.is_empty()).then(|| Data::list(parts.iter().map(Self::to_json)))),
        ])
    }
}

/// Makes a map of the fields that have a value.
pub(super) fn object<const N: usize>(fields: [(&str, Option<Data>); N]) -> Data {
    Data::map(fields.into_iter().filter_map(|(name, value)| Some((name, value?))))
}
