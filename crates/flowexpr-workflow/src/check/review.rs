//! Gathers the findings of one file and gives each its place.

use std::ops::Range;

use flowexpr::{Diagnostic, Engine, Error, ErrorKind, Mode, Phase, Program, Segment, Severity, Value};

use super::{Finding, Rule, Site};
use crate::formats::WorkflowFormat;
use crate::{Document, Profile};

pub(crate) struct Review<'d> {
    pub document: &'d Document,
    pub profile: &'d Profile,
    format: &'d WorkflowFormat,
    findings: Vec<Finding>,
}

impl<'d> Review<'d> {
    pub fn new(document: &'d Document, format: &'d WorkflowFormat, profile: &'d Profile) -> Self {
        Self { document, profile, format, findings: Vec::new() }
    }

    /// A fault of the value at `site`.
    pub fn report(&mut self, rule: &Rule, site: &Site<'_>, message: impl Into<String>) -> &mut Finding {
        self.add(Diagnostic { path: site.path(), ..Diagnostic::new(rule.severity, rule.code, message) }, site, None)
    }

    /// A fault of the bytes `span` of the string at `site`.
    pub fn report_in(
        &mut self,
        rule: &Rule,
        site: &Site<'_>,
        span: Range<usize>,
        message: impl Into<String>,
    ) -> &mut Finding {
        let source = site.as_str().unwrap_or_default().into();
        self.forward(Diagnostic { source, span, ..Diagnostic::new(rule.severity, rule.code, message) }, site)
    }

    /// The map at `site` lacks `key`. The finding has the path that the key would have, and the place of the map.
    pub fn report_absent(
        &mut self,
        rule: &Rule,
        site: &Site<'_>,
        key: &str,
        message: impl Into<String>,
    ) -> &mut Finding {
        let mut path = site.path();
        path.0.push(Segment::Key(key.to_owned()));
        let start = site.node.span().start;
        self.add(Diagnostic { path, ..Diagnostic::new(rule.severity, rule.code, message) }, site, Some(start))
    }

    /// What the engine said of the string at `site`.
    pub fn forward(&mut self, diagnostic: Diagnostic, site: &Site<'_>) -> &mut Finding {
        self.add(Diagnostic { path: site.path(), ..diagnostic }, site, None)
    }

    /// Compiles the string at `site`, and reports its warnings, or else its error under the rule that `code_of` names.
    pub fn compile(
        &mut self,
        engine: &Engine,
        mode: Mode,
        site: &Site<'_>,
        code_of: impl FnOnce(&Error) -> &'static str,
    ) -> Option<Program> {
        match engine.compile(mode, Value::Str(site.as_str()?)) {
            Ok(program) => {
                program.warnings().iter().for_each(|warning| _ = self.forward(warning.clone(), site));
                Some(program)
            }
            Err(error) => {
                let code = if error.kind() == ErrorKind::Limit { "limit" } else { code_of(&error) };
                self.forward(Diagnostic { code: code.into(), ..error.diagnostic().clone() }, site);
                None
            }
        }
    }

    /// `at` is the offset to point at, if that is not in the value at `site`.
    fn add(&mut self, diagnostic: Diagnostic, site: &Site<'_>, at: Option<usize>) -> &mut Finding {
        let mut diagnostic = self.document.locate_in(site.node, &diagnostic);
        diagnostic.span = at.map_or(diagnostic.span, |at| at..at);
        let position = self.document.position(diagnostic.span.start);
        let line = match at {
            None if self.format.reports_line_of_key => {
                self.document.position(site.key.unwrap_or(site.node).site().start).line
            }
            _ => position.line,
        };
        // A string that does not compile cannot be part of a file that works.
        let fix_is_safe = diagnostic.fix.is_some() && diagnostic.severity == Severity::Error;
        let path = (self.format.spell)(&diagnostic.path);
        self.findings.push_mut(Finding { diagnostic, phase: Phase::Check, path, position, line, fix_is_safe })
    }

    pub fn finish(mut self) -> Vec<Finding> {
        self.findings.sort_by_key(|finding| finding.position);
        self.findings
    }
}
