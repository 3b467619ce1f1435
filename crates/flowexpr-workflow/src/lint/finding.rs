//! What a check reports: findings, and the rules that they fall under.

use flowexpr::{Data, Diagnostic, ErrorKind, Fix, Phase, Severity};

use super::lookalikes;
use crate::document::{LineIndex, Position, ReadError};

/// A kind of mistake that a check looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// Its stable name.
    pub code: &'static str,
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// What it finds, in one sentence.
    pub summary: &'static str,
}

impl Rule {
    pub(crate) const fn error(code: &'static str, summary: &'static str) -> Self {
        Self {
            code,
            severity: Severity::Error,
            summary,
        }
    }

    pub(crate) const fn warning(code: &'static str, summary: &'static str) -> Self {
        Self {
            code,
            severity: Severity::Warning,
            summary,
        }
    }

    /// A diagnostic of this rule that has no place yet.
    pub(super) fn diagnostic(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.severity, self.code, message)
    }
}

/// One fault in a workflow file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The code, message, suggestions and fix. Its source is the whole file, and its span the offending token.
    pub diagnostic: Diagnostic,
    /// This is `run` where the format's own system admits the file and fails only later.
    pub phase: Phase,
    /// The faulty value's place in the tree, spelled as its format does.
    pub path: String,
    /// Where the offending token starts.
    pub position: Position,
    /// The line that the format's own system reports. Some give that of the value's key, instead of the token's.
    pub line: usize,
    /// Whether the fix cannot change the meaning of a file that works.
    pub fix_is_safe: bool,
    /// Where the text that the fix replaces starts and ends.
    pub fix_range: Option<(Position, Position)>,
}

impl Finding {
    /// A finding of the phase `check`, without a safe fix.
    pub(super) fn new(diagnostic: Diagnostic, path: String, position: Position) -> Self {
        Self {
            diagnostic,
            phase: Phase::Check,
            path,
            position,
            line: position.line,
            fix_is_safe: false,
            fix_range: None,
        }
    }
    /// The one finding of a file that cannot be parsed. Its help names any lookalike character that may be the cause.
    pub(crate) fn unreadable(
        code: &'static str,
        error: &ReadError,
        text: &str,
        path: String,
    ) -> Self {
        let lines = LineIndex::new(text);
        let position = lines.position(text, error.span.start);
        let mut diagnostic = error.diagnostic(text);
        diagnostic.code = code.into();
        if let Some((at, c)) =
            lookalikes::first_in_syntax(text).filter(|_| error.kind == ErrorKind::Syntax)
        {
            let Position { line, column } = lines.position(text, at);
            // A parser may notice the damage only some lines later, but never earlier.
            if line <= position.line {
                diagnostic.help.push(format!(
                    "line {line}, column {column} holds {}",
                    lookalikes::name(c)
                ));
            }
        }
        Self::new(diagnostic, path, position)
    }

    /// The code of its [`Rule`].
    pub fn code(&self) -> &str {
        &self.diagnostic.code
    }

    /// Whether it is an error, and not a warning.
    pub fn is_error(&self) -> bool {
        self.diagnostic.severity == Severity::Error
    }

    /// The finding as a map of `code`, `severity`, `phase`, `path`, `line`, `column`, `message` and `help`, and `fix` if it
    /// has one.
    pub fn to_json(&self) -> Data {
        self.to_json_with(|offset| offset)
    }

    /// As [`Finding::to_json`], with a fix whose span counts the bytes of a file that starts as `file` does, with its
    /// byte order mark and in its encoding.
    pub fn to_json_in(&self, file: &[u8]) -> Data {
        self.to_json_with(|offset| match file {
            [0xEF, 0xBB, 0xBF, ..] => 3 + offset,
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
                2 + 2 * self.diagnostic.source[..offset].encode_utf16().count()
            }
            _ => offset,
        })
    }

    /// As [`Finding::to_json`], with each end of the fix's span as `convert` gives it from bytes of the text.
    pub fn to_json_with(&self, convert: impl Fn(usize) -> usize) -> Data {
        let fields = [
            ("code", self.code().into()),
            (
                "severity",
                if self.is_error() { "error" } else { "warning" }.into(),
            ),
            ("phase", self.phase.name().into()),
            ("path", self.path.as_str().into()),
            ("line", Data::from(self.line as u64)),
            ("column", Data::from(self.position.column as u64)),
            ("message", self.diagnostic.message.as_str().into()),
            (
                "help",
                Data::list(self.diagnostic.help.iter().map(|help| help.as_str().into())),
            ),
        ];
        Data::map(
            fields
                .into_iter()
                .chain(self.fix_to_json(convert).map(|fix| ("fix", fix))),
        )
    }

    fn fix_to_json(&self, convert: impl Fn(usize) -> usize) -> Option<Data> {
        let (
            Fix {
                span, replacement, ..
            },
            (start, end),
        ) = self.diagnostic.fix.as_ref().zip(self.fix_range)?;
        let number = |number: usize| Data::from(number as u64);
        let place =
            |at: Position| Data::map([("line", number(at.line)), ("column", number(at.column))]);
        Some(Data::map([
            (
                "span",
                Data::list([span.start, span.end].map(convert).map(number)),
            ),
            ("start", place(start)),
            ("end", place(end)),
            ("replacement", replacement.as_str().into()),
            ("safe", Data::Bool(self.fix_is_safe)),
        ]))
    }

    /// Adds a fix that someone should confirm, if there is one. Its span counts bytes of the file.
    pub(crate) fn guess(&mut self, fix: Option<Fix>) -> &mut Self {
        if fix.is_some() {
            self.diagnostic.fix = fix;
            self.diagnostic.fix_is_guess = true;
            self.fix_is_safe = false;
        }
        self
    }

    /// Adds lines of help.
    pub(crate) fn help(&mut self, help: impl IntoIterator<Item = impl Into<String>>) -> &mut Self {
        self.diagnostic
            .help
            .extend(help.into_iter().map(Into::into));
        self
    }

    /// Marks the fault as one that the format's own system meets only during a run.
    pub(crate) fn at_run(&mut self) -> &mut Self {
        self.phase = Phase::Run;
        self
    }

    /// Adds a fix that cannot change the meaning of a file that works. `span` counts bytes of the file.
    pub(crate) fn safe_fix(&mut self, fix: Fix) -> &mut Self {
        self.diagnostic.fix = Some(fix);
        self.fix_is_safe = true;
        self.diagnostic.fix_is_guess = false;
        self
    }
}
