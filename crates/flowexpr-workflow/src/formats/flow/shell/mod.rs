//! Interpolations through which data could become part of a shell command.
//!
//! A command becomes a row of [`Unit`]s: the characters that the file spells out, and holes where data goes. The
//! [`quoting`] module reads that row as a POSIX shell would, and judges each hole by what is open around it.

mod quoting;
mod scripts;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

use flowexpr::internals::Piece;
use flowexpr::{Dialect, Fix, Mode, Program, Value};

use self::quoting::{Exposure, Place};
use super::rules::UNQUOTED_SHELL;
use super::scope::Scope;
use crate::document::{Node, Site};
use crate::lint::Diagnostics;

/// An interpolation of a command.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Hole {
    /// Which of the command's strings holds it.
    string: usize,
    start: usize,
    end: usize,
}

#[derive(Clone)]
enum Unit {
    Char(char),
    /// Data as it is.
    Raw(Rc<Hole>),
    /// The result of `shell_quote` on these units.
    Quoted(Rc<Vec<Unit>>),
}

/// The compiled strings of a step, by the address of their nodes.
pub type Programs = HashMap<*const Node, Program>;

/// Checks each `run` and `command` of a step, and of the maps under its `with`.
pub fn check(
    diagnostics: &mut Diagnostics<'_>,
    scope: &Scope<'_>,
    step: &Site<'_>,
    programs: &Programs,
) {
    if !programs.is_empty() {
        Commands {
            diagnostics,
            scope,
            programs,
        }
        .search(step, false);
    }
}

struct Commands<'c, 'd, 'n> {
    diagnostics: &'c mut Diagnostics<'d>,
    scope: &'c Scope<'n>,
    programs: &'c Programs,
}

impl Commands<'_, '_, '_> {
    fn search(&mut self, site: &Site<'_>, is_nested: bool) {
        for item in site.items() {
            self.search(&item, true);
        }
        for (key, value) in site.entries() {
            if matches!(key, "run" | "command") {
                self.command(&value, site.get("args"));
            } else if is_nested || key == "with" {
                self.search(&value, true);
            }
        }
    }

    /// Checks a string or a list. `args` are further arguments, which containers take under a key of their own.
    fn command(&mut self, command: &Site<'_>, args: Option<Site<'_>>) {
        if command.is_map() {
            return self.search(command, true);
        }
        let is_list = command.is_list();
        let (mut strings, nested): (Vec<_>, Vec<_>) = command
            .items()
            .partition(|item| item.node.as_scalar().is_some());
        for inner in &nested {
            self.command(inner, None);
        }
        strings.extend((!is_list).then(|| command.clone()));
        let own = strings.len();
        strings.extend(args.iter().flat_map(Site::items));
        let words: Vec<_> = strings
            .iter()
            .enumerate()
            .map(|(at, string)| self.units_of(string, at))
            .collect();

        let script = scripts::find(&words);
        let mut exposures = script.clone().map_or_else(Vec::new, |script| {
            quoting::exposures(&words[script].join(&SPACE))
        });
        // A list may hold a program's arguments, which no shell reads, or else one command in each element.
        let starts_with_program = is_list && words.first().is_some_and(|first| is_one_word(first));
        let is_argument = |word: &[Unit]| match word {
            [Unit::Raw(_)] => is_list,
            _ => starts_with_program && (script.is_some() || is_one_word(word)),
        };
        exposures.extend(
            words[..own]
                .iter()
                .filter(|word| !is_argument(word))
                .flat_map(|word| quoting::exposures(word)),
        );

        let by_hole: BTreeMap<_, _> = exposures
            .into_iter()
            .rev()
            .map(|Exposure { hole, place }| (hole, place))
            .collect();
        for (hole, place) in by_hole {
            let (message, help) = explain(place);
            let fix = if let Place::Bare = place {
                self.quoting(&strings[hole.string], hole.start..hole.end)
            } else {
                None
            };
            self.diagnostics
                .report_in(
                    &UNQUOTED_SHELL,
                    &strings[hole.string],
                    hole.start..hole.end,
                    message,
                )
                .help([help])
                .guess(fix);
        }
    }

    /// The edit that ends the expression at `span` of `site` with `| shell_quote`.
    fn quoting(&mut self, site: &Site<'_>, span: Range<usize>) -> Option<Fix> {
        let expression = site
            .as_str()?
            .get(span.clone())
            .filter(|_| self.scope.dialect == Dialect::Flow)?;
        // A filter binds more tightly than any operator.
        let is_path = expression
            .chars()
            .all(|c| c.is_alphanumeric() || "_.[]".contains(c));
        let replacement = if is_path {
            format!("{expression} | shell_quote")
        } else {
            format!("({expression}) | shell_quote")
        };
        self.diagnostics
            .fix_in_file(site, &Fix::new(span, replacement))
    }

    fn units_of(&self, site: &Site<'_>, string: usize) -> Vec<Unit> {
        let text = site.as_str().unwrap_or("0");
        let Some(program) = self.programs.get(&std::ptr::from_ref(site.node)) else {
            return text.chars().map(Unit::Char).collect();
        };
        let mut known = HashMap::new();
        let mut is_harmless = |span: &Range<usize>| {
            let is_plain = || {
                self.scope
                    .type_of(Mode::Expr, Value::Str(&text[span.clone()]))
                    .is_plain_word()
            };
            *known.entry(span.clone()).or_insert_with(is_plain)
        };
        units(&program.pieces(), string, &mut is_harmless)
    }
}

const SPACE: Unit = Unit::Char(' ');

/// A value whose type admits only plain words becomes a digit.
fn units(
    pieces: &[Piece],
    string: usize,
    is_harmless: &mut impl FnMut(&Range<usize>) -> bool,
) -> Vec<Unit> {
    let mut row = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Literal(text) => row.extend(text.chars().map(Unit::Char)),
            Piece::Value {
                interpolation,
                span,
            } if !is_harmless(interpolation) && !is_harmless(span) => {
                row.push(Unit::Raw(Rc::new(Hole {
                    string,
                    start: interpolation.start,
                    end: interpolation.end,
                })));
            }
            Piece::Word | Piece::Value { .. } => row.push(Unit::Char('0')),
            Piece::ShellQuoted(inner) => {
                row.push(Unit::Quoted(Rc::new(units(inner, string, is_harmless))))
            }
        }
    }
    row
}

/// Whether the characters of `word` hold nothing that would make it more than one word of a command.
fn is_one_word(word: &[Unit]) -> bool {
    !word.iter().any(
        |unit| matches!(unit, Unit::Char(c) if c.is_whitespace() || ";&|<>()$`'\"\\".contains(*c)),
    )
}

/// The message and the help for data at `place`.
fn explain(place: Place) -> (&'static str, &'static str) {
    const MOVE_OUT: &str =
        "close the quotes before it, and write `{{ value | shell_quote }}` outside them";
    const VARIABLE: &str =
        "set a variable first, as in `v={{ value | shell_quote }}`, and write `$v` here";
    match place {
        Place::Bare => (
            "this value goes into a shell command unquoted, where its text could run as code",
            "end the expression with `| shell_quote`, and put no quotes around it; for a list, write `| map(it | shell_quote) | join(' ')`",
        ),
        Place::SingleQuotes => (
            "this value is inside single quotes, which its own quotes or those of `shell_quote` would end",
            MOVE_OUT,
        ),
        Place::DoubleQuotes => (
            "this value is inside double quotes, where the shell runs a `$(…)` in it even after `shell_quote`",
            MOVE_OUT,
        ),
        Place::Backticks => (
            "this value is inside backticks, which a backtick in it would end even after `shell_quote`",
            "write `$(…)` instead, and end the expression with `| shell_quote`",
        ),
        Place::Comment => (
            "this value is in a shell comment, which a line break in it would end",
            "take it out of the comment",
        ),
        Place::HereDocument => (
            "this value is in a here-document, which a line of it could end even after `shell_quote`",
            VARIABLE,
        ),
        Place::Expansion => (
            "this value is inside an expansion that the shell evaluates, even after `shell_quote`",
            "declare it as a number, or convert it with `| int`",
        ),
        Place::AfterEscape => (
            "the `\\` or `$` before this value changes the meaning of the quote that `shell_quote` opens",
            "remove that character, or put it in single quotes",
        ),
        Place::Script => (
            "this value becomes part of a script that a second shell reads, after the first has removed its quotes",
            "pass it as an argument, as in `sh -c 'echo \"$1\"' sh {{ value | shell_quote }}`, or quote it twice",
        ),
        Place::TooDeep => (
            "this command nests too deeply to tell how this value is quoted",
            VARIABLE,
        ),
    }
}
