//! The one public error, and the diagnostic that says where in a source it lies.
//!
//! Operations on values fail with errors, so this folder knows nothing of values. `value/errors.rs` adds the methods that
//! take or give data.

pub(crate) mod diagnostic;
pub(crate) mod sources;

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use crate::base::Span;
use crate::base::suggest::{self, Hint};

pub(crate) use diagnostic::{Diagnostic, Fix, Severity};
pub(crate) use sources::{Sources, TemplatePosition};

/// What went wrong, in words that every dialect shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Malformed text.
    Syntax,
    /// Well formed, but not permitted by the dialect.
    Forbidden,
    /// A root, variable or step that does not exist.
    UnknownName,
    /// A function or filter that does not exist.
    UnknownFunction,
    /// The wrong number of arguments.
    Arity,
    /// A key or index that is not there.
    Missing,
    /// A step that has not completed.
    NotReady,
    /// An operand of the wrong type.
    Type,
    /// The right type, but an unusable value.
    Argument,
    /// A zero divisor.
    DivZero,
    /// A result outside the range of its type.
    Overflow,
    /// A bound on size or depth.
    Limit,
    /// The fuel is spent.
    Fuel,
}

impl ErrorKind {
    /// The name in JSON, such as `unknown_name`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Forbidden => "forbidden",
            Self::UnknownName => "unknown_name",
            Self::UnknownFunction => "unknown_function",
            Self::Arity => "arity",
            Self::Missing => "missing",
            Self::NotReady => "not_ready",
            Self::Type => "type",
            Self::Argument => "argument",
            Self::DivZero => "div_zero",
            Self::Overflow => "overflow",
            Self::Limit => "limit",
            Self::Fuel => "fuel",
        }
    }
}

/// When a fault is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Without evaluating: the source is at fault, whatever the data.
    Check,
    /// While evaluating.
    Run,
}

impl Phase {
    /// `check` or `run`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Check => "check",
            Self::Run => "run",
        }
    }
}

/// Why a source did not compile, or a program did not give a value.
///
/// `{}` prints one line; `{:#}` adds the source line, the suggestions and the [other faults](Self::others).
#[derive(Clone, PartialEq)]
pub struct Error(Box<Inner>);

#[derive(Clone, PartialEq)]
struct Inner {
    kind: ErrorKind,
    phase: Phase,
    code: Option<&'static str>,
    attachment: Option<Arc<dyn Attachment>>,
    /// Whether the diagnostic has its span. The innermost node that knows one sets it.
    placed: bool,
    origin: Origin,
    /// How many loops it has left, and how many bytes at the end of the message name its positions in them.
    loops_left: u32,
    position_bytes: usize,
    diagnostic: Diagnostic,
    /// The name that a hint suggests for the error's span, until [`Error::spell_guess`] makes it the fix.
    meant: Option<String>,
    others: Vec<Error>,
}

/// What an error carries for a later layer, which alone knows its type. The details are the only such thing.
pub(crate) trait Attachment: Any + Send + Sync + RefUnwindSafe {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl PartialEq for dyn Attachment {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

/// Where an error of a run comes from, as far as the evaluator must know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Engine,
    /// A host's filter has raised it, so `catch` lets it through.
    Host,
    /// It stands for a miss inside a loop, and gets its suggestions only if nothing catches it.
    MissInLoop,
}

impl Error {
    /// An error of phase `run`, such as a host's filter returns.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let diagnostic = Diagnostic::new(Severity::Error, kind.name(), message);
        Self(Box::new(Inner {
            kind,
            phase: Phase::Run,
            code: None,
            attachment: None,
            placed: false,
            origin: Origin::Engine,
            loops_left: 0,
            position_bytes: 0,
            diagnostic,
            meant: None,
            others: Vec::new(),
        }))
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// When it was found.
    pub fn phase(&self) -> Phase {
        self.0.phase
    }

    /// The dialect's own name for the fault, where it has one.
    pub fn code(&self) -> Option<&str> {
        self.0.code
    }

    /// The cause, in one sentence.
    pub fn message(&self) -> &str {
        &self.0.diagnostic.message
    }

    /// The faulty bytes of [`Diagnostic::source`], if the fault has a place.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.placed.then(|| self.0.diagnostic.span.clone())
    }

    /// The message with its place, suggestions and fix.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0.diagnostic
    }

    /// The further faults that compiling found in the same source, in the order of the source. There are at most 20.
    pub fn others(&self) -> &[Error] {
        &self.0.others
    }

    /// This error, and then the [others](Self::others).
    pub fn all(&self) -> impl Iterator<Item = &Error> {
        std::iter::once(self).chain(self.others())
    }

    pub(crate) fn syntax(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Syntax, message)
    }

    pub(crate) fn mistyped(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Type, message)
    }

    pub(crate) fn argument(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Argument, message)
    }

    pub(crate) fn overflow(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Overflow, message)
    }

    /// Gives the error its span, unless it has one.
    #[cold]
    pub(crate) fn at(mut self, span: Span) -> Self {
        if !self.0.placed && span != Span::NONE {
            self.0.placed = true;
            self.0.diagnostic.span = span.range();
        }
        self
    }

    /// The same error in another phase, for a host that refuses a request before evaluating it.
    #[must_use]
    pub fn in_phase(mut self, phase: Phase) -> Self {
        self.0.phase = phase;
        self
    }

    /// Gives the error the dialect's own name for it, unless it has one.
    pub(crate) fn with_code(mut self, code: &'static str) -> Self {
        self.0.diagnostic.code = (*self.0.code.get_or_insert(code)).into();
        self
    }

    /// The same error with one more suggestion.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.diagnostic.help.push(help.into());
        self
    }

    pub(crate) fn with_hints(self, hints: impl IntoIterator<Item = String>) -> Self {
        hints.into_iter().fold(self, Self::with_help)
    }

    /// Adds a hint about the name at the error's span. The name that it suggests becomes the error's fix.
    pub(crate) fn with_hint(mut self, hint: impl Into<Option<Hint>>) -> Self {
        let Some(Hint { text, meant }) = hint.into() else {
            return self;
        };
        self.0.meant = meant;
        self.with_help(text)
    }

    /// Turns the name that a hint suggests into a fix. `spell` gets the error's span and that name.
    pub(crate) fn spell_guess(
        mut self,
        spell: impl FnOnce(Range<usize>, &str) -> Option<Fix>,
    ) -> Self {
        match self
            .0
            .meant
            .take()
            .zip(self.span())
            .and_then(|(meant, span)| spell(span, &meant))
        {
            Some(Fix { span, replacement }) => {
                self.with_guess(Span::new(span.start, span.end), replacement)
            }
            None => self,
        }
    }

    /// As [`Error::spell_guess`], where a name is always written as it is.
    pub(crate) fn spell_guess_bare(self) -> Self {
        self.spell_guess(|span, meant| Some(Fix::new(span, meant)))
    }

    /// Adds a rewrite that says what the author surely meant.
    pub(crate) fn with_fix(mut self, span: Span, replacement: impl Into<String>) -> Self {
        self.0.diagnostic.fix = Some(Fix::new(span.range(), replacement));
        self.0.diagnostic.fix_is_guess = false;
        self
    }

    /// Adds a rewrite that the author should confirm.
    pub(crate) fn with_guess(self, span: Span, replacement: impl Into<String>) -> Self {
        let mut error = self.with_fix(span, replacement);
        error.0.diagnostic.fix_is_guess = true;
        error
    }

    pub(crate) fn with_others(mut self, others: Vec<Error>) -> Self {
        self.0.others = others;
        self
    }

    pub(crate) fn attachment(&self) -> Option<&dyn Any> {
        Some(self.0.attachment.as_deref()?)
    }

    pub(crate) fn with_attachment(mut self, attachment: impl Attachment) -> Self {
        self.0.attachment = Some(Arc::new(attachment));
        self
    }

    pub(crate) fn origin(&self) -> Origin {
        self.0.origin
    }

    pub(crate) fn with_origin(mut self, origin: Origin) -> Self {
        self.0.origin = origin;
        self
    }

    /// Ends the message with the position of the element that a loop was at. `place` names the loop's input.
    pub(crate) fn in_element(mut self, position: usize, place: fmt::Arguments<'_>) -> Self {
        let message = &mut self.0.diagnostic.message;
        let length = message.len();
        let _ = fmt::Write::write_fmt(message, format_args!(", at index {position} {place}"));
        self.0.position_bytes += message.len() - length;
        self.0.loops_left += 1;
        self
    }

    pub(crate) fn loops_left(&self) -> u64 {
        self.0.loops_left.into()
    }

    /// Takes the positions out of the message, since a secret may have decided at which element a loop failed.
    pub(crate) fn without_positions(mut self) -> Self {
        let length = self
            .message()
            .len()
            .saturating_sub(std::mem::take(&mut self.0.position_bytes));
        let message = &mut self.0.diagnostic.message;
        message.truncate(message.floor_char_boundary(length));
        self
    }

    pub(crate) fn without_details(mut self) -> Self {
        self.0.attachment = None;
        self
    }

    pub(crate) fn diagnostic_mut(&mut self) -> &mut Diagnostic {
        &mut self.0.diagnostic
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let diagnostic = self.diagnostic();
        if f.alternate() {
            let reports: Vec<_> = self
                .all()
                .map(|error| error.diagnostic().render(None, false))
                .collect();
            return f.write_str(&reports.join("\n"));
        }
        if !diagnostic.path.0.is_empty() {
            write!(f, "{}: ", diagnostic.path)?;
        }
        f.write_str(&diagnostic.message)
    }
}

/// This prints as `{:#}` does, so that `unwrap` and `main` show the whole report.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

impl std::error::Error for Error {}

/// Finds the one of `choices` that is called `name`. The error lists them all, and calls each a `what`.
pub(crate) fn choose<T: Copy>(
    what: &str,
    name: &str,
    choices: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<T, Error> {
    choices
        .iter()
        .copied()
        .find(|&choice| name_of(choice) == name)
        .ok_or_else(|| {
            let known = suggest::listing(choices.iter().map(|&choice| name_of(choice)));
            Error::argument(format!(
                "there is no {what} {}; the {what}s are {known}",
                suggest::quote(name)
            ))
            .in_phase(Phase::Check)
        })
}
