//! The errors and warnings of the parser.
//!
//! Most mistakes are habits from other languages, such as `&&` or `len(x)`. Each message names the cause, and offers
//! the `flow` spelling as a fix.

use super::filter_call::{core_filter, usual_name};
use super::habits::{OPERATORS, advice, is_module};
use super::parser::{Parser, Precedence};
use super::tokens::{KEYWORDS, is_name_byte};
use crate::base::float::parse_float;
use crate::base::span::Span;
use crate::base::suggest::{Hint, quote};
use crate::error::{Error, ErrorKind};
use crate::ir::{Expr, Op};
use crate::syntax::notation::{is_word_char, word_end};
use crate::value::{Data, Duration, whole};

/// Makes a syntax error at `span`, with `replacement` as its fix.
pub(super) fn respell(message: impl Into<String>, span: Span, replacement: &str) -> Error {
    Error::syntax(message)
        .with_help(format!("write {}", quote(replacement.trim())))
        .with_fix(span, replacement)
        .at(span)
}

impl<'s> Parser<'_, '_, 's> {
    /// Goes back to `start`, and consumes what most languages would call a name.
    fn word_from(&mut self, start: usize) -> &'s str {
        self.cursor.at = start;
        self.cursor
            .take(word_end(self.cursor.rest(), 0, is_word_char))
    }

    /// The error for finding something other than `wanted` after an operand.
    #[cold]
    pub fn unexpected(&mut self, wanted: &str) -> Error {
        let before = self.cursor.at;
        let spaced = self.skip_space();
        if let Some(error) = self.foreign_operator() {
            return error;
        }
        if !self.cursor.sees("=>")
            && let Some((written, spelling)) = OPERATORS
                .iter()
                .find(|(written, _)| self.cursor.eat(written))
        {
            self.skip_space();
            return respell(
                format!("there is no operator `{written}`"),
                self.cursor.span(before),
                &format!(" {spelling} "),
            );
        }
        let at = self.cursor.at;
        let word = self.word_from(at);
        let is_spaced_after = self.skip_space();
        let lower = word.to_lowercase();
        if matches!(lower.as_str(), "and" | "or" | "in" | "if" | "else")
            && (lower != word || !spaced || !is_spaced_after)
        {
            if self.cursor.is_done()
                || matches!(
                    self.cursor.peek(),
                    b'\n' | b'\r' | b'/' | b')' | b']' | b'}'
                )
            {
                return self.expected("a value");
            }
            return respell(
                format!("`{lower}` is lower case, with a space on each side"),
                self.cursor.span(before),
                &format!(" {lower} "),
            );
        }
        self.cursor.at = at;
        let next = self.cursor.peek();
        self.expected(wanted).with_hints(match next {
            b'.' | b'[' | b'(' if spaced => Some("no space may come before it".to_owned()),
            _ if word == "not" => Some("`not` goes before what it negates".to_owned()),
            _ => None,
        })
    }

    /// The general error for finding something other than `wanted`.
    #[cold]
    fn expected(&mut self, wanted: &str) -> Error {
        let start = self.cursor.at;
        if let Some(error) = self.misplaced_space() {
            return error;
        }
        let help = advice(self.cursor.rest());
        if self.word_from(start).is_empty() {
            self.cursor.next_char();
        }
        self.cursor
            .expected(wanted, self.cursor.span(start))
            .with_hints(help)
    }

    /// The error for finding no operand where one should start.
    #[cold]
    pub fn no_operand(&mut self) -> Error {
        let start = self.cursor.at;
        if self.cursor.rest().starts_with(is_word_char) {
            return self.bad_name(start);
        }
        if self.cursor.peek() == b'!' && self.cursor.peek_at(1) != b'=' {
            self.cursor.at += 1;
            self.skip_space();
            return respell("there is no operator `!`", self.cursor.span(start), "not ");
        }
        if self.cursor.peek() == b'.' && self.cursor.peek_at(1).is_ascii_digit() {
            return respell("a number begins with a digit", self.cursor.ahead(1), "0.");
        }
        self.foreign_operand()
            .unwrap_or_else(|| self.expected("a value"))
    }

    /// The error for the word at `start`, which is not a valid name.
    #[cold]
    pub fn bad_name(&mut self, start: usize) -> Error {
        let word = self.word_from(start);
        let span = self.cursor.span(start);
        match (word, word.to_lowercase().as_str(), self.cursor.peek()) {
            ("not", _, b'(') => Error::syntax("`not` needs a space after it")
                .with_help("write `not (a)`")
                .with_fix(span, "not ")
                .at(span),
            (_, constant @ ("true" | "false" | "null"), _) if constant != word => {
                respell("constants are lower case", span, constant)
            }
            ("None", ..) => respell("there is no constant `None`", span, "null"),
            _ if KEYWORDS.contains(&word) => self.misplaced_space().unwrap_or_else(|| {
                Error::syntax(format!("expected a value, found the keyword `{word}`")).at(span)
            }),
            (_, keyword, _) if KEYWORDS.contains(&keyword) => {
                respell("keywords are lower case", span, keyword)
            }
            (_, _, b'(') => self.foreign_call(start),
            (_, _, b'.')
                if is_module(word)
                    && !self.word_from(self.cursor.at + 1).is_empty()
                    && self.cursor.sees("(") =>
            {
                self.foreign_call(start)
            }
            _ => {
                let rule = if self.is_extended() {
                    "a name is made of `a-z`, `A-Z`, `0-9` and `_`"
                } else {
                    "in `flow-core` a name is made of `a-z`, `0-9` and `_`, and begins with a letter"
                };
                Error::syntax(format!("{} is not a name: {rule}", quote(word))).at(span)
            }
        }
    }

    /// The error for a key that may not follow a dot, as in `.ticketId` or `.0`.
    #[cold]
    pub fn bad_member(&mut self, dot: usize) -> Error {
        let key = self.word_from(dot + 1);
        match key.parse::<u64>() {
            _ if key.is_empty() => self.expected("a name after `.`"),
            Ok(index) => respell(
                "an index goes in brackets",
                self.cursor.span(dot),
                &format!("[{index}]"),
            ),
            Err(_) => {
                let message = format!("only {} may follow `.`", self.sort_of_name());
                respell(message, self.cursor.span(dot), &format!("[\"{key}\"]"))
            }
        }
    }

    fn sort_of_name(&self) -> &'static str {
        if self.is_extended() {
            "a name of ASCII letters, digits and `_`"
        } else {
            "a lower-case name"
        }
    }

    /// The error for `xs | first.Name`, where `call` is the span of `xs | first`.
    #[cold]
    pub fn key_after_filter(&mut self, filter: &str, call: Span, dot: usize) -> Error {
        let key = self.word_from(dot + 1);
        let error =
            Error::syntax("the name of a filter is lower case").at(self.cursor.span(dot + 1));
        if core_filter(filter).is_none() {
            return error;
        }
        let access = if self.is_extended() && key.is_ascii() {
            format!(".{key}")
        } else {
            format!("[\"{key}\"]")
        };
        let grouped = format!("({}){access}", self.cursor.text(call));
        error
            .with_help(format!(
                "to read a key of the result, write {}",
                quote(&grouped)
            ))
            .with_fix(
                Span {
                    end: self.cursor.span(dot).end,
                    ..call
                },
                grouped,
            )
    }

    #[cold]
    pub fn bad_map_key(&mut self, start: usize) -> Error {
        match self.word_from(start) {
            "" => self.expected("a key"),
            key => respell(
                format!("a key that is not {} goes in quotes", self.sort_of_name()),
                self.cursor.span(start),
                &format!("\"{key}\""),
            ),
        }
    }

    #[cold]
    pub fn bad_filter_name(&mut self, start: usize) -> Error {
        let near = usual_name(self.word_from(start));
        self.cursor.at = start;
        self.expected("the lower-case name of a filter")
            .with_hint(near.map(Hint::meant))
    }

    #[cold]
    pub fn nested_interpolation(&mut self) -> Error {
        Error::syntax("`{{` cannot stand inside an expression")
            .with_help("leave out the inner `{{` and `}}`")
            .at(self.cursor.ahead(1))
    }

    /// The error for a duration with a fraction, such as `1.5h`.
    #[cold]
    pub fn fractional_duration(&mut self, start: usize, (unit, millis): (&str, u64)) -> Error {
        let millis = parse_float(self.cursor.since(start))
            .and_then(|count: f64| whole(count * millis as f64));
        self.cursor.at += unit.len();
        let message = "a duration is written in whole units";
        let span = self.cursor.span(start);
        millis.map_or_else(
            || Error::syntax(message).at(span),
            |millis| respell(message, span, &Duration(millis).to_string()),
        )
    }

    /// Consumes the next operand and returns its text, if it is well formed.
    pub fn operand(&mut self, loosest: Precedence) -> Option<&'s str> {
        self.skip_space();
        let start = self.cursor.at;
        // Looking ahead can meet the same mistake again, so it counts as a level.
        self.cursor.enter().ok()?;
        self.binary(loosest).ok().map(|_| self.cursor.since(start))
    }

    /// The error for `c ? a : b`. The cursor is after the `?`, and `c` begins at `start`.
    #[cold]
    pub fn question_mark(&mut self, start: usize) -> Error {
        let mark = self.cursor.span(self.cursor.at - 1);
        let condition = self.cursor.since(start).trim_end_matches('?').trim_end();
        let yes = self
            .operand(Precedence::Or)
            .filter(|_| self.eat_spaced(":"));
        match yes.and_then(|yes| {
            Some(format!(
                "{yes} if {condition} else {}",
                self.operand(Precedence::Or)?
            ))
        }) {
            Some(choice) => respell(
                "there is no operator `? :`",
                self.cursor.span(start),
                &choice,
            ),
            None => Error::syntax("there is no operator `?`")
                .with_help("write `a if c else b`, or `a.b | default(c)`")
                .at(mark),
        }
    }

    /// The error for `a ?? b`. The cursor is at the `??`, and `a` ends at `from`.
    #[cold]
    pub fn double_question_mark(&mut self, from: usize) -> Error {
        let message = "there is no operator `??`";
        let mark = self.cursor.ahead(2);
        self.cursor.at += 2;
        match self.operand(Precedence::Unary) {
            Some(fallback) => respell(
                message,
                self.cursor.span(from),
                &format!(" | default({fallback})"),
            ),
            None => Error::syntax(message)
                .with_help("write `a | default(b)`")
                .at(mark),
        }
    }

    /// The error for `a < b < c`, where `b` starts at `middle`.
    #[cold]
    pub fn chained_comparison(&self, middle: usize, operator: Span) -> Error {
        let middle = self.cursor.text(Span {
            end: operator.start,
            ..self.cursor.span(middle)
        });
        let symbol = self.cursor.text(operator);
        let gap = if middle.ends_with(char::is_whitespace) {
            ""
        } else {
            " "
        };
        Error::syntax("comparisons do not chain")
            .with_help(format!(
                "write `… and {} {symbol} …`, or put one comparison in parentheses",
                middle.trim_end()
            ))
            .with_fix(operator, format!("{gap}and {} {symbol}", middle.trim_end()))
            .at(operator)
    }

    /// Warns that the text from `start` to the cursor is probably meant as `grouped`.
    #[cold]
    fn warn_of_grouping(&mut self, message: String, start: usize, grouped: String) {
        let span = self.cursor.span(start);
        let fault = Error::syntax(message)
            .with_help(format!("did you mean {}?", quote(&grouped)))
            .with_guess(span, grouped)
            .at(span);
        self.compiler.warn("precedence", &fault);
    }

    /// Warns of `not a == b`, which negates only `a`. The cursor is at the end of `b`.
    #[inline]
    pub fn warn_of_not(&mut self, start: usize, is_first_operator: bool) {
        if let Some(rest) = self
            .cursor
            .since(start)
            .strip_prefix("not")
            .filter(|rest| is_first_operator && rest.starts_with([' ', '\t', '\n', '\r', '/']))
        {
            let message = "`not` applies to the left side alone, before the comparison".to_owned();
            self.warn_of_grouping(message, start, format!("not ({})", rest.trim_start()));
        }
    }

    /// Warns of `-1 | abs`, which negates after the filter. The cursor is at the end of the filter.
    pub fn warn_of_sign(&mut self, operand: &Expr, start: usize) {
        let Op::Chain(chain) = &operand.op else {
            return;
        };
        let text = self.cursor.since(start);
        let is_literal = matches!(
            chain.first.constant(),
            Some(Data::Int(_) | Data::Float(_) | Data::Duration(_))
        );
        if is_literal && text.as_bytes()[1].is_ascii_digit() && text.contains('|') {
            let (number, filters) = text.split_at(1 + chain.first.span.range().len());
            self.warn_of_grouping(
                "the filter applies before the `-` sign".to_owned(),
                start,
                format!("({number}){filters}"),
            );
        }
    }

    /// Warns of `a + b | round`, which rounds only `b`. The cursor is at the end of the filter.
    #[inline]
    pub fn warn_of_rounding(&mut self, right: &Expr, start: usize, right_start: usize) {
        let Op::Chain(chain) = &right.op else { return };
        let Some((link, earlier)) = chain.links.split_last() else {
            return;
        };
        let rounds = matches!(
            link.function.name,
            "round" | "floor" | "ceil" | "fixed" | "abs" | "clamp"
        );
        // Parentheses around either the operand or the filter's input show that the author chose.
        if rounds && !self.cursor.since(right_start).starts_with('(') {
            let whole = self.cursor.span(start);
            let input_end = earlier
                .last()
                .map_or(chain.first.span, |link| link.extent)
                .end;
            let input = self.cursor.text(Span {
                end: input_end,
                ..whole
            });
            let filter = self.cursor.text(Span {
                start: link.span.start,
                ..whole
            });
            let message = format!("`{}` applies to the last operand alone", link.function.name);
            self.warn_of_grouping(message, start, format!("({input}) | {filter}"));
        }
    }
}

/// Adds a fix to the error of a path such as `steps.fetch-data`, which is parsed as a subtraction.
pub(super) fn explain_hyphen(error: Error) -> Error {
    let (ErrorKind::Missing | ErrorKind::UnknownName, Some(span)) = (error.kind(), error.span())
    else {
        return error;
    };
    let source = error.diagnostic().source.clone();
    let is_key_byte = |byte: &u8| is_name_byte(*byte) || *byte == b'-';
    let start = span.start
        - source[..span.start]
            .bytes()
            .rev()
            .take_while(is_key_byte)
            .count();
    let end = span.start + source[span.start..].bytes().take_while(is_key_byte).count();
    let key = &source[start..end];
    if !source[..start].ends_with('.')
        || !key.split_once('-').is_some_and(|(first, rest)| {
            first.starts_with(|c: char| !c.is_ascii_digit()) && !rest.is_empty()
        })
    {
        return error;
    }
    error
        .with_help(format!(
            "`-` subtracts; for a key with a hyphen write `[\"{key}\"]`"
        ))
        .with_fix(Span::new(start - 1, end), format!("[\"{key}\"]"))
}
