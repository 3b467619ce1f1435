//! The errors for habits from JavaScript, Python and Jinja, each with the `flow` spelling as its fix.
//!
//! The parser comes here only once it has met a fault, so a sound source pays nothing. The text at the fault is read
//! roughly, because it may hold further habits. A fix mends the outermost, and the next compilation finds the others.

mod blocks;
mod spelling;
mod table;
mod text;

pub(super) use spelling::filter_called;
use spelling::{Spelling, filled, is_among};
pub(super) use table::OPERATORS;
use table::{ADVICE, CONSTANTS, MODULES, PROPERTIES, TESTS};
use text::{fitted, inside, leading_word, split};

use super::filter_call::usual_name;
use super::parser::{Parser, Precedence};
use super::tokens::{KEYWORDS, is_name_byte};
use crate::base::Span;
use crate::base::suggest::quote;
use crate::error::{Error, ErrorKind};

/// One fix rewrites at most this many methods of a chain, since each copies the text so far.
const MOST_METHODS: usize = 16;

pub(super) fn is_module(name: &str) -> bool {
    MODULES.split(' ').any(|module| module == name)
}

fn sure(text: Option<String>) -> Spelling {
    Spelling { text, note: "" }
}

impl<'s> Parser<'_, '_, 's> {
    /// Offers `spelling` in place of the text from `start` to the cursor. It is a guess if it has a note.
    fn offer(&self, error: Error, start: usize, Spelling { text, note }: Spelling) -> Error {
        let span = self.cursor.span(start);
        let text =
            text.map(|text| fitted(&self.cursor.since(0)[..start], &text, self.cursor.rest()));
        let error = error
            .with_hints(text.as_ref().map(|text| format!("write {}", quote(text))))
            .at(span);
        match (text, note) {
            (None, "") => error,
            (None, _) => error.with_help(note),
            (Some(text), "") => error.with_fix(span, text),
            (Some(text), _) => error.with_help(note).with_guess(span, text),
        }
    }

    /// Turns an offset of a span into a position of the cursor.
    fn position(&self, offset: u32) -> usize {
        (offset - self.cursor.span(0).start) as usize
    }

    /// Consumes the brackets that open at the cursor, and returns what they hold.
    fn bracketed(&mut self) -> Option<&'s str> {
        inside(self.cursor.rest()).inspect(|text| self.cursor.at += text.len() + 2)
    }

    /// Consumes the arguments of a call, if it has any, and returns them after `input`.
    fn operands<'t>(&mut self, input: Option<&'t str>) -> Option<Vec<&'t str>>
    where
        's: 't,
    {
        let mut arguments = if self.cursor.peek() == b'(' {
            split(self.bracketed()?, ",")
        } else {
            Vec::new()
        };
        arguments.pop_if(|last| last.is_empty());
        Some(input.into_iter().chain(arguments).collect())
    }

    /// The error for a call of a function or a method. Its operand begins at `start`, and the cursor is at its `(`.
    #[cold]
    #[inline(never)]
    pub fn foreign_call(&mut self, start: usize) -> Error {
        let callee = self.cursor.since(start);
        let lead = callee.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let name = &callee[lead.len()..];
        let receiver = lead.strip_suffix('.');
        if !text::is_name(name) || receiver.is_none() && !lead.is_empty() {
            return self.unexpected("an operator");
        }
        let module = receiver.filter(|receiver| is_module(receiver));
        let input = receiver.filter(|_| module.is_none());
        let error = Error::syntax(if input.is_some() {
            "there are no methods"
        } else {
            "there are no function calls"
        });
        let spelling = self.operands(input).and_then(|operands| {
            module
                .and_then(|_| spelling::call(callee, &operands))
                .or_else(|| spelling::call(name, &operands))
        });
        match spelling {
            Some(mut spelling) if spelling.is_helpful() => {
                self.spell_further_methods(&mut spelling);
                self.offer(error, start, spelling)
            }
            _ => {
                let help = usual_name(name).map_or_else(
                    || "pass the value to a filter, as in `x | length`".to_owned(),
                    |filter| format!("pass the value to the filter, as in `x | {filter}`"),
                );
                error.with_help(help).at(self.cursor.span(start))
            }
        }
    }

    /// Consumes the methods that follow a call, and `.length`, for as long as it can add them to `spelling`.
    fn spell_further_methods(&mut self, spelling: &mut Spelling) {
        for _ in 0..MOST_METHODS {
            let (before, Some(input)) = (self.cursor.at, &spelling.text) else {
                return;
            };
            let name = if self.eat_spaced(".") {
                self.cursor.take_while(is_name_byte)
            } else {
                ""
            };
            let is_call = !name.is_empty() && self.cursor.peek() == b'(' || name == "length";
            let operands = is_call.then(|| self.operands(Some(input))).flatten();
            match operands.and_then(|operands| spelling::call(name, &operands)) {
                Some(Spelling {
                    text: text @ Some(_),
                    note,
                }) => {
                    *spelling = Spelling {
                        text,
                        note: if note.is_empty() { spelling.note } else { note },
                    };
                }
                _ => {
                    self.cursor.at = before;
                    return;
                }
            }
        }
    }

    /// Spells the filter at `name`, whose input is at `input`, and moves the cursor past its arguments.
    fn spell_filter(&mut self, input: Span, name: Span) -> Option<Spelling> {
        self.cursor.at = self.position(name.end);
        let operands = self.operands(Some(self.cursor.text(input)))?;
        spelling::call(self.cursor.text(name), &operands)
    }

    /// Adds a spelling to the `error` of a filter that does not exist or has the wrong number of arguments. It gives the
    /// error back unchanged as `Err` if it knows none.
    #[cold]
    #[inline(never)]
    pub fn respell_filter(
        &mut self,
        error: Error,
        input: Span,
        name: Span,
    ) -> Result<Error, Error> {
        // Each spelling copies the input, and only the first faults are reported.
        if self.has_deferred() {
            return Err(error);
        }
        let before = self.cursor;
        let spelling = self.spell_filter(input, name).filter(Spelling::is_helpful);
        let outcome = match spelling {
            Some(spelling) => Ok(self.offer(error.at(name), self.position(input.start), spelling)),
            None => Err(error),
        };
        self.cursor = before;
        outcome
    }

    /// Replaces the `error` in the arguments of the filter at `name`, if one of them is a lambda or has a keyword.
    #[cold]
    #[inline(never)]
    pub fn foreign_arguments(&mut self, error: Error, input: Span, name: Span) -> Error {
        self.cursor.at = self.position(name.end);
        let Some(arguments) = self
            .operands(None)
            .filter(|_| error.kind() == ErrorKind::Syntax)
        else {
            return error;
        };
        let has_lambda = arguments
            .iter()
            .any(|argument| spelling::lambda(argument).is_some());
        let spelling = self.spell_filter(input, name).unwrap_or_default();
        let message = if has_lambda {
            "there are no lambdas"
        } else if spelling.text.is_some()
            && arguments
                .iter()
                .any(|argument| spelling::keyword(argument).is_some())
        {
            "there are no keyword arguments"
        } else {
            return error;
        };
        let is_lost = !spelling.is_helpful();
        let place = Span {
            start: name.start,
            ..self.cursor.span(0)
        };
        self.offer(
            Error::syntax(message).at(place),
            self.position(input.start),
            spelling,
        )
        .with_hints(is_lost.then(|| advice("=>")).flatten())
    }

    /// Replaces the `error` in the list or parentheses that open at `start`, if they hold a comprehension.
    #[cold]
    #[inline(never)]
    pub fn comprehension(&mut self, error: Error, start: usize) -> Error {
        self.cursor.at = start;
        match self
            .bracketed()
            .filter(|_| error.kind() == ErrorKind::Syntax)
            .and_then(spelling::comprehension)
        {
            Some(text) => self.offer(
                Error::syntax("there are no comprehensions"),
                start,
                sure(Some(text)),
            ),
            None => error,
        }
    }

    /// Replaces the `error` in the index that opens at `open`, if it is a slice. What it selects from begins at `start`.
    #[cold]
    #[inline(never)]
    pub fn slice(&mut self, error: Error, start: usize, open: usize) -> Error {
        self.cursor.at = open;
        let input = self.cursor.since(start);
        let Some(filter) = self
            .bracketed()
            .filter(|_| error.kind() == ErrorKind::Syntax)
            .and_then(spelling::slice)
        else {
            return error;
        };
        let error =
            Error::syntax("brackets hold one index, not a slice").at(self.cursor.span(open));
        self.offer(error, start, sure(Some(format!("{input} | {filter}"))))
    }

    /// The error for `a?.b`. The cursor is at the `?`, and `a` begins at `start`.
    #[cold]
    #[inline(never)]
    pub fn optional_chain(&mut self, start: usize) -> Error {
        let error = Error::syntax("there is no operator `?.`").at(self.cursor.ahead(2));
        let mut path = self.cursor.since(start).trim_end().to_owned();
        loop {
            self.cursor.at +=
                usize::from(self.cursor.sees("?.")) + usize::from(self.cursor.sees("?.["));
            let from = self.cursor.at;
            let has_key = self.cursor.eat(".") && !self.cursor.take_while(is_name_byte).is_empty()
                || self.cursor.peek() == b'[' && self.bracketed().is_some();
            if !has_key {
                self.cursor.at = from;
                break;
            }
            path += self.cursor.since(from);
        }
        let rest = self.cursor.rest().trim_start();
        if rest.starts_with(['(', '|']) && !rest.starts_with("||") || rest.starts_with("??") {
            let note = "`default` catches a miss anywhere to its left, so it is needed only once, at the end";
            return self.offer(
                error,
                start,
                Spelling {
                    text: Some(path),
                    note,
                },
            );
        }
        self.offer(error, start, sure(Some(path + " | default(null)")))
    }

    /// The error for a habit that stands where an operator belongs, if the cursor is at one.
    #[cold]
    pub fn foreign_operator(&mut self) -> Option<Error> {
        let at = self.cursor.at;
        let start = self.last_operand.0;
        let operand = self.cursor.since(0).get(start..self.last_operand.1)?;
        if operand == "f" && self.last_operand.1 == at && matches!(self.cursor.peek(), b'"' | b'\'')
        {
            return Some(self.string_with_holes(start, "{"));
        }
        if self.cursor.eat("~") {
            let span = self.cursor.span(at);
            let help = "join strings with `+`, and take a number's text with `| string`";
            return Some(
                Error::syntax("there is no operator `~`")
                    .with_help(help)
                    .with_guess(span, "+")
                    .at(span),
            );
        }
        if leading_word(self.cursor.rest()) != "is" {
            return None;
        }
        let error = Error::syntax("there is no operator `is`").at(self.cursor.ahead(2));
        self.cursor.at += 2;
        let is_negated = self.eat_word("not");
        self.skip_space();
        let word = self.cursor.take_while(is_name_byte);
        let Some(&(_, plain, negated)) = TESTS.iter().find(|(names, ..)| is_among(word, names))
        else {
            return Some(error.with_help("compare with `==` or `!=`, as in `x != null`"));
        };
        Some(self.offer(
            error,
            start,
            sure(filled(if is_negated { negated } else { plain }, &[operand])),
        ))
    }

    /// The error for a habit that stands where a value belongs, if the cursor is at one.
    #[cold]
    pub fn foreign_operand(&mut self) -> Option<Error> {
        let before = self.cursor.since(0);
        let next = self.cursor.peek();
        if next == b'`' {
            return Some(self.string_with_holes(self.cursor.at, "${"));
        }
        let (start, end) = self.last_operand;
        let is_doubled =
            matches!(next, b'*' | b'/') && before.get(end..)?.trim_start().as_bytes() == [next];
        if !is_doubled {
            return None;
        }
        self.cursor.at += 1;
        let span = self.cursor.span(self.cursor.at - 2);
        let error =
            Error::syntax(format!("there is no operator `{}`", self.cursor.text(span))).at(span);
        let right = self.operand(Precedence::Unary);
        // Further words show that `//` starts a comment.
        let word = right.map_or("", |_| leading_word(self.cursor.rest().trim_start()));
        let right = right.filter(|_| word.is_empty() || KEYWORDS.contains(&word));
        let (spelling, note) = match next {
            b'*' => (
                "$1 | pow($2)",
                if right.is_some() {
                    ""
                } else {
                    "for a power write `a | pow(b)`"
                },
            ),
            _ => (
                "($1 / $2) | floor",
                "`floor` rounds a quotient down; a comment is written `/* … */`",
            ),
        };
        let text = right.and_then(|right| filled(spelling, &[&before[start..end], right]));
        Some(self.offer(error, start, Spelling { text, note }))
    }

    /// The error for a template literal or an f-string, which begins at `start`. The cursor is at its quote.
    #[cold]
    fn string_with_holes(&mut self, start: usize, opener: &str) -> Error {
        let (quote, rest) = self.cursor.rest().split_at(1);
        let inside = rest.split_once(quote).map(|(inside, _)| inside);
        self.cursor.at += inside.map_or(1, |inside| inside.len() + 2);
        // Escapes differ between the languages, so a string that has one is left to its author.
        let text = inside
            .filter(|inside| !inside.contains('\\'))
            .and_then(|inside| spelling::interpolated(inside, opener));
        let note = if text.is_some() {
            ""
        } else {
            "join the parts, as in `['id ', n] | join('')`"
        };
        self.offer(
            Error::syntax("a string inside an expression has no interpolations"),
            start,
            Spelling { text, note },
        )
    }
}

/// Returns the advice for an author who wrote `text` where the parser wanted something else.
pub(super) fn advice(text: &str) -> Option<String> {
    ADVICE
        .iter()
        .find(|(start, _)| text.starts_with(start))
        .map(|&(_, advice)| advice.to_owned())
}

/// Adds a fix to the error of a name that parses, but is a habit: `xs.length`, or `undefined`.
pub(super) fn explain_name(error: Error) -> Error {
    let (Some(span), None) = (error.span(), &error.diagnostic().fix) else {
        return error;
    };
    let source = error.diagnostic().source.clone();
    let Some(written) = source.get(span.clone()) else {
        return error;
    };
    let spelled = |table: &[(&str, &'static str)], name| {
        table.iter().find(|row| row.0 == name).map(|row| row.1)
    };
    match error.kind() {
        ErrorKind::UnknownName => match spelled(CONSTANTS, written) {
            Some(constant) => error
                .with_help(format!("write `{constant}`"))
                .with_guess(Span::new(span.start, span.end), constant),
            None => error.with_hints(
                (source.contains("{%") && source.contains("%}")).then(|| blocks::NO_BLOCKS.into()),
            ),
        },
        ErrorKind::Type if error.message().contains("has no key") => {
            let name = written.trim_start_matches('.');
            let dot = source[..span.end - name.len()]
                .strip_suffix('.')
                .map(str::len);
            let (Some(filter), Some(dot)) = (spelled(PROPERTIES, name), dot) else {
                return error;
            };
            let call = if source[span.end..].starts_with('.') {
                "()"
            } else {
                ""
            };
            let help = error
                .diagnostic()
                .help
                .is_empty()
                .then(|| format!("write `| {filter}`"));
            error
                .with_hints(help)
                .with_guess(Span::new(dot, span.end), format!(" | {filter}{call}"))
        }
        _ => error,
    }
}
