//! An error or warning about a span of source, and its rendering as text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::base::KeyPath;

/// A program keeps no more warnings than this.
pub(crate) const MOST_WARNINGS: usize = 1_000;

/// An error names no more further faults than this.
pub(crate) const MOST_OTHERS: usize = 20;

/// Whether a [`Diagnostic`] stops the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The program is refused, or has failed.
    Error,
    /// The program runs, but may not mean what its author thinks.
    Warning,
}

/// An edit of [`Diagnostic::source`] that mends the fault.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// The bytes to replace.
    pub span: Range<usize>,
    /// What replaces them.
    pub replacement: String,
}

impl Fix {
    /// The edit that puts `replacement` in the place of `span`.
    pub fn new(span: Range<usize>, replacement: impl Into<String>) -> Self {
        Self {
            span,
            replacement: replacement.into(),
        }
    }
}

/// An error or warning with its place. It names paths, keys and types, never values from the context.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// A stable name for this sort of fault.
    pub code: Cow<'static, str>,
    /// The cause, in one sentence.
    pub message: String,
    /// Suggestions.
    pub help: Vec<String>,
    /// The string that holds the fault; for a template, one of its strings. Empty if there is none.
    pub source: Arc<str>,
    /// The faulty bytes of `source`.
    pub span: Range<usize>,
    /// Where `source` stands in its template.
    pub path: KeyPath,
    /// The edit that mends it, where one is known.
    pub fix: Option<Fix>,
    /// Whether the fix is only a guess at what was meant, such as the nearest name, which someone should confirm.
    pub fix_is_guess: bool,
}

impl Diagnostic {
    /// A diagnostic that has no place yet.
    pub fn new(
        severity: Severity,
        code: impl Into<Cow<'static, str>>,
        message: impl Into<String>,
    ) -> Self {
        Self {
            severity,
            code: code.into(),
            message: message.into(),
            help: Vec::new(),
            source: Arc::default(),
            span: 0..0,
            path: KeyPath::default(),
            fix: None,
            fix_is_guess: false,
        }
    }

    /// Renders the message above the source line, with the span underlined. `origin` names the file.
    pub fn render(&self, origin: Option<&str>, colour: bool) -> String {
        let place = if !self.source.is_empty() && self.source.get(self.span.clone()).is_some() {
            let underline = AnnotationKind::Primary.span(self.span.clone());
            Some(
                Snippet::source(&*self.source)
                    .path(origin)
                    .annotation(underline)
                    .into(),
            )
        } else {
            origin.map(|origin| Origin::path(origin).into())
        };
        self.draw(place, colour)
    }

    /// Renders as [`render`](Self::render) does, when the `line` and `column` at which the span starts are known. It
    /// shows that line alone, and takes no longer for a long source or a long line.
    #[doc(hidden)]
    pub fn render_at(&self, origin: &str, line: usize, column: usize, colour: bool) -> String {
        const REACH: usize = 200;
        let source = &*self.source;
        let breaks = ['\n', '\r'];
        let start = source.floor_char_boundary(self.span.start);
        let before = &source[source.floor_char_boundary(start.saturating_sub(REACH))..start];
        let before = before.rsplit(breaks).next().unwrap_or_default().len();
        let after = source[start..source.floor_char_boundary(start + REACH)]
            .split(breaks)
            .next()
            .unwrap_or_default();
        let underline = AnnotationKind::Primary
            .span(before..before + after.floor_char_boundary(self.span.len()));
        let excerpt =
            Snippet::source(&source[start - before..start + after.len()]).line_start(line);
        let drawn = self.draw(
            Some(excerpt.path(origin).annotation(underline).into()),
            colour,
        );
        // The renderer counts the column from the start of the excerpt, which in a long line is not that of the line.
        let place = |column| format!("{origin}:{line}:{column}");
        drawn.replacen(
            &place(source[start - before..start].chars().count() + 1),
            &place(column),
            1,
        )
    }

    /// Renders the message, the excerpt or file name in `place`, and the notes.
    fn draw<'a>(&'a self, place: Option<Element<'a>>, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group =
            Group::with_title(level.primary_title(&self.message).id(&*self.code)).elements(place);
        // Unlike a title, a message is printed as it is, so users' text in it must not reach the terminal raw.
        let note = |level: Level<'static>, text: &str| {
            level.message(text.replace(char::is_control, "\u{fffd}"))
        };
        if !self.path.0.is_empty() {
            group = group.element(note(Level::NOTE.with_name("at"), &self.path.to_string()));
        }
        group = group.elements(self.help.iter().map(|help| note(Level::HELP, help)));
        if colour {
            Renderer::styled()
        } else {
            Renderer::plain()
        }
        .render(&[group])
    }
}
