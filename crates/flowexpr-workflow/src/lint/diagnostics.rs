//! Gathers the findings of one file. It gives each its position, drops those that are silenced, and bounds their
//! number.

use std::collections::HashSet;
use std::ops::Range;

use flowexpr::internals::respell;
use flowexpr::internals::suggest::Hint;
use flowexpr::{
    Diagnostic, Dialect, Engine, Error, ErrorKind, Fix, KeyPath, Mode, Phase, Program, Segment,
    Severity, Value,
};

use super::rules::{LIMIT, MORE_FINDINGS};
use super::{Finding, Rule, lints, lookalikes, silence};
use crate::document::{Document, Node, OffsetMap, Site};
use crate::lint::view::{OfferedKey, View};
use crate::profile::Profile;

const MOST_FINDINGS: usize = 1_000;

/// What [`Diagnostics`] needs to know of a format.
#[derive(Clone, Copy)]
pub(crate) struct Conventions {
    /// The language of the format's expressions.
    pub dialect: Dialect,
    /// The code for text that is not YAML or JSON.
    pub unreadable: &'static str,
    /// Writes a path as the format's own system does.
    pub spell: fn(&KeyPath) -> String,
    /// Whether a finding's `line` is that of the value's key or list item, instead of the offending token.
    pub reports_line_of_key: bool,
    /// How a template turns a value into JSON text, if it can.
    pub json_encoder: Option<JsonEncoder>,
}

/// The function that writes a value as JSON.
#[derive(Clone, Copy)]
pub(crate) struct JsonEncoder {
    pub function: &'static str,
    /// An interpolation that calls it, for the help of a finding.
    pub example: &'static str,
}

/// Joins keys with dots and never quotes them, as in `steps[2].params.full name`.
pub(crate) fn spell_unquoted(path: &KeyPath) -> String {
    let spell = |(position, segment): (usize, &Segment)| match segment {
        Segment::Key(key) if position == 0 => key.clone(),
        Segment::Key(key) => format!(".{key}"),
        Segment::Index(index) => format!("[{index}]"),
        Segment::Each => "[*]".to_owned(),
    };
    path.0.iter().enumerate().map(spell).collect()
}

/// Where a finding points.
enum Underline<'k> {
    /// The finding points at the value as a whole.
    Value,
    /// The finding points at the diagnostic's span, which counts bytes of the value's string.
    InString,
    /// The finding points at the start of the map that lacks a key.
    Absent(&'k str),
}

/// What a format's check reports to. For an editor it also has a caret, and keeps the [`View`] from there.
pub(crate) struct Diagnostics<'d> {
    pub document: &'d Document,
    pub profile: &'d Profile,
    /// The offset of an editor's caret, if the check runs for completion or hover.
    pub caret: Option<usize>,
    /// The value that holds the caret and what can be read there, once the check has come to it.
    pub view: Option<(Node, View)>,
    /// The map that has the caret in one of its keys, and the keys that it may have.
    pub offered_keys: Option<(Node, Vec<OfferedKey>)>,
    /// This engine reads the file's schemas, all on one budget.
    pub schema_reader: Engine,
    conventions: Conventions,
    /// Each line with each code that a comment there silences.
    allowed_on_lines: HashSet<(usize, &'d str)>,
    /// Errors are kept apart from warnings, so that no number of warnings can crowd one out.
    errors: Vec<Finding>,
    warnings: Vec<Finding>,
    /// How many findings did not fit.
    omitted: usize,
    hints_left: usize,
    /// The last finding that was silenced or omitted. It is kept because the caller gets a reference to add help to.
    discarded: Option<Finding>,
    /// The offset map of the last string that a finding pointed into, with that string's span. One long string may have
    /// many findings.
    offsets: Option<(Range<usize>, OffsetMap)>,
}

impl<'d> Diagnostics<'d> {
    pub fn new(document: &'d Document, conventions: Conventions, profile: &'d Profile) -> Self {
        Self {
            document,
            profile,
            caret: None,
            view: None,
            offered_keys: None,
            schema_reader: Engine::new(conventions.dialect).with_shared_budget(),
            conventions,
            allowed_on_lines: silence::allowed_on_lines(document),
            errors: Vec::new(),
            warnings: Vec::new(),
            omitted: 0,
            hints_left: MOST_FINDINGS,
            discarded: None,
            offsets: None,
        }
    }

    /// Reports a fault of the value at `site`.
    pub fn report(
        &mut self,
        rule: &Rule,
        site: &Site<'_>,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.add(rule.diagnostic(message), site, Underline::Value)
    }

    /// Reports a fault of the bytes `span` of the string at `site`.
    pub fn report_in(
        &mut self,
        rule: &Rule,
        site: &Site<'_>,
        span: Range<usize>,
        message: impl Into<String>,
    ) -> &mut Finding {
        let mut diagnostic = rule.diagnostic(message);
        diagnostic.span = span;
        self.add(diagnostic, site, Underline::InString)
    }

    /// Reports that the value or key at `site` is a name that does not exist. What `hint` suggests becomes the fix.
    pub fn report_name(
        &mut self,
        rule: &Rule,
        site: &Site<'_>,
        message: impl Into<String>,
        hint: Option<Hint>,
    ) -> &mut Finding {
        let fix = hint
            .as_ref()
            .and_then(|hint| self.renaming(site, hint.meant.as_ref()?));
        self.report(rule, site, message)
            .help(hint.map(|hint| hint.text))
            .guess(fix)
    }

    /// As [`Diagnostics::report_name`], for a root or key at the bytes `span` of an expression.
    pub fn report_name_in(
        &mut self,
        rule: &Rule,
        site: &Site<'_>,
        span: Range<usize>,
        message: impl Into<String>,
        hint: Option<Hint>,
    ) -> &mut Finding {
        let fix = hint.as_ref().and_then(|hint| {
            let fix = respell(
                self.conventions.dialect,
                site.as_str()?,
                span.clone(),
                hint.meant.as_ref()?,
            )?;
            self.fix_in_file(site, &fix)
        });
        self.report_in(rule, site, span, message)
            .help(hint.map(|hint| hint.text))
            .guess(fix)
    }

    /// The edit of the file that makes the string at `site` into `name`.
    pub fn renaming(&mut self, site: &Site<'_>, name: &str) -> Option<Fix> {
        self.fix_in_file(site, &Fix::new(0..site.as_str()?.len(), name))
    }

    /// A `fix` of the string at `site`, as an edit of the file.
    pub fn fix_in_file(&mut self, site: &Site<'_>, fix: &Fix) -> Option<Fix> {
        let text = self.document.text();
        self.offsets(site.node).fix_in_file(text, site, fix)
    }

    /// Reports that the map at `site` lacks `key`. The finding has the path that the key would have, and the position
    /// of the map.
    pub fn report_absent(
        &mut self,
        rule: &Rule,
        site: &Site<'_>,
        key: &str,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.add(rule.diagnostic(message), site, Underline::Absent(key))
    }

    /// Reports what the engine said of the string at `site`.
    pub fn forward(&mut self, diagnostic: Diagnostic, site: &Site<'_>) -> &mut Finding {
        let underline = if site.as_str().map(str::len) == Some(diagnostic.source.len()) {
            Underline::InString
        } else {
            Underline::Value
        };
        self.add(diagnostic, site, underline)
    }

    /// Compiles the string at `site`, and reports its warnings, or else each of its errors under the rule that `code_of` names.
    pub fn compile(
        &mut self,
        engine: &Engine,
        mode: Mode,
        site: &Site<'_>,
        code_of: impl Fn(&Error) -> &'static str,
    ) -> Option<Program> {
        self.compile_in_phase(Phase::Check, engine, mode, site, code_of)
    }

    /// As [`Diagnostics::compile`], for a string whose error the format's own system meets in `phase`.
    pub fn compile_in_phase(
        &mut self,
        phase: Phase,
        engine: &Engine,
        mode: Mode,
        site: &Site<'_>,
        code_of: impl Fn(&Error) -> &'static str,
    ) -> Option<Program> {
        match engine.compile(mode, Value::Str(site.as_str()?)) {
            Ok(program) => {
                for warning in program.warnings() {
                    self.forward(warning.clone(), site);
                }
                match mode {
                    Mode::Condition => lints::constant_condition(self, &program, site),
                    Mode::Template | Mode::Text => lints::json_interpolation(
                        self,
                        self.conventions.json_encoder,
                        &program,
                        site,
                    ),
                    _ => {}
                }
                Some(program)
            }
            Err(error) => {
                for fault in error.all() {
                    let code = if fault.kind() == ErrorKind::Limit {
                        LIMIT.code
                    } else {
                        code_of(fault)
                    };
                    let mut diagnostic = fault.diagnostic().clone();
                    diagnostic.code = code.into();
                    self.forward(diagnostic, site).phase = phase;
                }
                None
            }
        }
    }

    /// Moves `diagnostic` into the file and keeps it as a finding, unless it is silenced or there are too many.
    fn add(
        &mut self,
        diagnostic: Diagnostic,
        site: &Site<'_>,
        underline: Underline<'_>,
    ) -> &mut Finding {
        let document = self.document;
        let node = site.node;
        let mut diagnostic = match underline {
            Underline::InString if site.has_text() => {
                document.locate_in_string(site, self.offsets(node), diagnostic)
            }
            _ => document.locate_at(node, diagnostic),
        };
        let line_of_key = document
            .position(site.key.unwrap_or(node).span_in_parent().start)
            .line;
        let position = document.position(diagnostic.span.start);
        let mut line = position.line;
        diagnostic.path = site.path();
        if let Underline::Absent(key) = underline {
            diagnostic.path.0.push(Segment::key(key));
            diagnostic.span.end = diagnostic.span.start;
        } else if self.conventions.reports_line_of_key {
            line = line_of_key;
        }
        let is_error = diagnostic.severity == Severity::Error;
        if is_error && let Underline::Value = underline {
            let invisible = lookalikes::invisible_in(site.text());
            diagnostic
                .help
                .extend(invisible.map(|name| format!("this text holds {name}")));
        }
        // A line inside a block scalar cannot have a comment, so that of its key counts too.
        let is_silenced = !is_error && self.allows(&diagnostic.code, &[position.line, line_of_key]);
        // A string that does not compile cannot be part of a file that works.
        let fix_is_safe = diagnostic.fix.is_some() && is_error && !diagnostic.fix_is_guess;
        let path = (self.conventions.spell)(&diagnostic.path);
        let finding = Finding {
            line,
            fix_is_safe,
            ..Finding::new(diagnostic, path, position)
        };
        let kept = if is_error {
            &mut self.errors
        } else {
            &mut self.warnings
        };
        if is_silenced || kept.len() == MOST_FINDINGS {
            self.omitted += usize::from(!is_silenced);
            return self.discarded.insert(finding);
        }
        kept.push_mut(finding)
    }

    /// Where each byte of the string in `node` was written.
    pub fn offsets(&mut self, node: &Node) -> &OffsetMap {
        self.offsets.take_if(|(span, _)| *span != node.span);
        &self
            .offsets
            .get_or_insert_with(|| (node.span(), self.document.offsets(node)))
            .1
    }

    /// Whether a further error would only be counted, so that a search for its suggestions would be wasted.
    pub fn is_full(&self) -> bool {
        self.errors.len() == MOST_FINDINGS
    }

    /// Suggests the nearest of `candidates`, unless the finding that it is for would be dropped.
    pub fn nearest<'c>(
        &self,
        name: &str,
        candidates: impl IntoIterator<Item = &'c str>,
    ) -> Option<Hint> {
        if self.is_full() {
            None
        } else {
            Hint::nearest(name, candidates)
        }
    }

    /// As [`Hint::among`]. A file gets only as many of these as it can show findings, which bounds their cost.
    pub fn hint<'c, I: Iterator<Item = &'c str>>(
        &mut self,
        name: &str,
        plural: &str,
        candidates: impl Fn() -> I,
    ) -> Option<Hint> {
        self.hints_left = self.hints_left.checked_sub(1)?;
        Hint::among(name, plural, candidates)
    }

    /// How many errors have been reported so far, up to the most that are kept.
    pub fn error_count(&self) -> usize {
        self.errors.len()
    }

    /// The errors so far, for a format that can add help to those of the engine.
    pub fn errors_mut(&mut self) -> &mut [Finding] {
        &mut self.errors
    }

    /// Whether an error has been reported so far.
    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Whether the file may run: each error so far is one that the format's own system meets only during a run.
    pub fn admits_run(&self) -> bool {
        self.errors.iter().all(|error| error.phase != Phase::Check)
    }

    /// Whether the profile, or a comment on one of `lines`, silences the warning `code`.
    fn allows(&self, code: &str, lines: &[usize]) -> bool {
        self.profile.allow.iter().any(|allowed| allowed == code)
            || lines
                .iter()
                .any(|&line| self.allowed_on_lines.contains(&(line, code)))
    }

    /// Gives the findings in the order of the file. If some did not fit, a last one counts them.
    pub fn finish(self) -> Vec<Finding> {
        let mut findings = self.errors;
        findings.extend(self.warnings);
        super::fix::distrust_fixes_in_aliases(self.document.root(), &mut findings);
        for finding in &mut findings {
            let span = finding.diagnostic.fix.as_ref().map(|fix| &fix.span);
            finding.fix_range = span.map(|span| {
                (
                    self.document.position(span.start),
                    self.document.position(span.end),
                )
            });
        }
        let omitted = self.omitted + findings.len().saturating_sub(MOST_FINDINGS);
        findings.truncate(MOST_FINDINGS);
        findings.sort_by_key(|finding| finding.position);
        if let Some(last) = findings.last().filter(|_| omitted > 0) {
            let mut count =
                MORE_FINDINGS.diagnostic(format!("{omitted} more findings are not shown"));
            count.source = last.diagnostic.source.clone();
            count.span = last.diagnostic.span.clone();
            let path = (self.conventions.spell)(&count.path);
            findings.push(Finding {
                line: last.line,
                ..Finding::new(count, path, last.position)
            });
        }
        findings
    }
}
