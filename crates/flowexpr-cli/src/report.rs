//! What a command tells the user: results on standard output, diagnostics on standard error, and the exit status.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use flowexpr::{Diagnostic, Severity};

/// Drawing a snippet takes a pass over its file, and nobody reads more than this.
const MAX_WARNINGS: usize = 50;

/// The exit status. The worst that happened counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Fine = 0,
    /// An error in an expression, a record or a workflow.
    Failed = 1,
    /// Wrong usage, or a file that cannot be read or written.
    Unusable = 2,
}

impl Status {
    /// Reports the `failures` that a command has put off until its end, and gives the status of the whole.
    pub fn conclude(has_failed: bool, failures: Vec<Failure>) -> Self {
        let verdict = if has_failed { Self::Failed } else { Self::Fine };
        failures
            .into_iter()
            .map(Failure::report)
            .fold(verdict, Self::max)
    }
}

/// Why a command ends early.
#[derive(Clone, PartialEq)]
pub struct Failure {
    status: Status,
    /// The message, ready to print. It is empty for a quiet end.
    text: String,
}

impl Failure {
    /// An error in an expression. `origin` names the file that is the diagnostic's source.
    pub fn expression(diagnostic: &Diagnostic, origin: Option<&str>) -> Self {
        Self {
            status: Status::Failed,
            text: render(diagnostic, origin),
        }
    }

    /// Every fault of a source, each as `place` moves it into the file that `origin` names.
    pub fn faults(
        error: &flowexpr::Error,
        origin: Option<&str>,
        place: impl Fn(&Diagnostic) -> Diagnostic,
    ) -> Self {
        Self {
            status: Status::Failed,
            text: error
                .all()
                .map(|fault| render(&place(fault.diagnostic()), origin))
                .collect(),
        }
    }

    /// Errors in a workflow, which `draw` renders with or without colour.
    pub fn rendered(draw: impl FnOnce(bool) -> String) -> Self {
        Self {
            status: Status::Failed,
            text: format!("{}\n", draw(has_colour()).trim_end()),
        }
    }

    /// A file that cannot be read, with the place in it.
    pub fn unreadable(diagnostic: &Diagnostic, origin: Option<&str>) -> Self {
        Self {
            status: Status::Unusable,
            text: render(diagnostic, origin),
        }
    }

    /// Something that the command cannot work with; `code` says in a word what it is.
    pub fn unusable(code: &'static str, message: String) -> Self {
        Self::unreadable(&Diagnostic::new(Severity::Error, code, message), None)
    }

    /// A failed write to standard output. If the reader has gone, as `head` does, that is a quiet end.
    pub fn output(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Self {
                status: Status::Fine,
                text: String::new(),
            };
        }
        Self::unusable("io", format!("cannot write to standard output: {error}"))
    }

    /// What it would print, without colour.
    pub fn plain_text(&self) -> String {
        anstream::adapter::strip_str(self.text.trim_end()).to_string()
    }

    /// Its message, place and help without the quoted source, for an editor that shows no line breaks.
    pub fn in_one_line(&self) -> String {
        let text = self.plain_text();
        let is_quoted = |line: &&str| {
            line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ')
                .starts_with('|')
        };
        let lines: Vec<_> = text
            .lines()
            .filter(|line| !is_quoted(line))
            .map(str::trim)
            .collect();
        lines.join(" ")
    }

    /// Prints the failure.
    pub fn report(self) -> Status {
        eprint(&self.text);
        self.status
    }
}

impl From<flowexpr::Error> for Failure {
    fn from(error: flowexpr::Error) -> Self {
        Self::faults(&error, None, Clone::clone)
    }
}

/// Writes to standard output and flushes it.
pub fn print(bytes: &[u8]) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(bytes)
        .and_then(|()| stdout.flush())
        .map_err(Failure::output)
}

/// Prints warnings, each as `place` moves it into the file that `origin` names.
pub fn warn(
    warnings: &[Diagnostic],
    origin: Option<&str>,
    place: impl Fn(&Diagnostic) -> Diagnostic,
) {
    for warning in warnings.iter().take(MAX_WARNINGS) {
        eprint(&render(&place(warning), origin));
    }
    if let more @ 1.. = warnings.len().saturating_sub(MAX_WARNINGS) {
        eprint(&format!("and {more} more warnings\n"));
    }
}

fn render(diagnostic: &Diagnostic, origin: Option<&str>) -> String {
    format!("{}\n", diagnostic.render(origin, has_colour()).trim_end())
}

fn has_colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

/// Replaces control characters. Keys and file names are users' text, which must neither steer a terminal nor start a
/// line of its own.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// The lines of `text`, printable and moved right by `margin`.
pub fn indented(text: &str, margin: usize) -> String {
    text.lines()
        .map(|line| {
            format!("{:margin$}{}", "", printable(line))
                .trim_end()
                .to_owned()
                + "\n"
        })
        .collect()
}

/// Writes a number with its noun, as in "1 file" and "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Writes to standard error, with colour only where that is wanted.
pub fn eprint(text: &str) {
    // If standard error is closed there is nowhere to say so, and the exit status still tells.
    let _ = anstream::stderr().write_all(text.as_bytes());
}
