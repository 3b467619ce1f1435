//! Operands: names, brackets and literals, with the keys and filters that follow them.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::extensions::trailing_comma;
use super::operators::{ACCESS, INDEX};
use super::parser::Parser;
use super::tokens::is_reserved;
use crate::base::{Span, suggest};
use crate::error::Error;
use crate::ir::{Expr, Link, Op};
use crate::value::{Data, Name, Table};

/// A literal key of a path: its name, or else its index, and its span.
type WrittenKey<'s> = (Option<Cow<'s, str>>, i64, Span);

impl<'s> Parser<'_, '_, 's> {
    /// Parses an operand with the keys and filters that follow it.
    pub fn postfix(&mut self) -> Result<Expr, Error> {
        self.cursor.check_size()?;
        let start = self.cursor.at;
        let mut expr = match self.cursor.peek() {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' if !self.sees_string() => self.named(),
            b'(' => self
                .enclosed(")")
                .map_err(|error| self.comprehension(error, start)),
            b'[' => self
                .list()
                .map_err(|error| self.comprehension(error, start)),
            b'{' => self.map(),
            _ => self.literal(),
        }?;
        while !self.cursor.is_done() && self.suffix(&mut expr, start)? {
            self.cursor.check_size()?;
        }
        self.last_operand = (start, self.cursor.at);
        Ok(expr)
    }

    /// Applies the next key or filter to `expr`, and returns whether there was one.
    #[inline(never)]
    fn suffix(&mut self, expr: &mut Expr, start: usize) -> Result<bool, Error> {
        let from = self.cursor.at;
        let key = match self.cursor.peek() {
            b'.' => Expr::literal(self.member()?, self.cursor.span(from + 1)),
            b'[' => self
                .enclosed("]")
                .map_err(|error| self.slice(error, start, from))?,
            b'(' => return Err(self.foreign_call(start)),
            _ => {
                let input = self.cursor.span(start);
                self.skip_space();
                match (self.cursor.peek(), self.cursor.peek_at(1)) {
                    (b'|', next) if next != b'|' => {
                        self.cursor.at += 1;
                        expr.push(self.filter(start, input)?);
                        return Ok(true);
                    }
                    (b'?', b'.') if !self.cursor.peek_at(2).is_ascii_digit() => {
                        return Err(self.optional_chain(start));
                    }
                    (b'?', b'?') => return Err(self.double_question_mark(from)),
                    _ => {
                        self.cursor.at = from;
                        return Ok(false);
                    }
                }
            }
        };
        expr.push(Link::new(
            &INDEX,
            vec![key],
            self.cursor.span(from),
            self.cursor.span(start),
        ));
        Ok(true)
    }

    /// Parses `.name`, and returns the name.
    #[inline]
    fn member(&mut self) -> Result<&'s str, Error> {
        let dot = self.cursor.at;
        self.cursor.at += 1;
        match self.name() {
            Some(name) => Ok(name),
            // This is a method, which gets a better error at its parenthesis.
            None if self.cursor.peek() == b'(' && self.cursor.at > dot + 1 => {
                Ok(self.cursor.since(dot + 1))
            }
            None => Err(self.bad_member(dot)),
        }
    }

    /// Parses an expression between an opening bracket and `close`.
    fn enclosed(&mut self, close: &str) -> Result<Expr, Error> {
        self.open()?;
        let expr = self.expression()?;
        self.close(close).map(|()| expr)
    }

    /// Consumes an opening bracket, which counts as a level of nesting until [`close`](Self::close).
    pub fn open(&mut self) -> Result<(), Error> {
        self.cursor.enter()?;
        self.cursor.at += 1;
        self.skip_space();
        Ok(())
    }

    fn close(&mut self, bracket: &str) -> Result<(), Error> {
        self.cursor.leave();
        if self.eat_spaced(bracket) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{bracket}`")))
        }
    }

    /// Returns whether another item follows inside brackets. It consumes the comma before that item, or else `close`.
    pub fn has_item(&mut self, is_first: bool, close: &str) -> Result<bool, Error> {
        if is_first && !self.cursor.sees(close) {
            return Ok(true);
        }
        if is_first || !self.eat_spaced(",") {
            return self.close(close).map(|()| false);
        }
        let comma = self.cursor.span(self.cursor.at - 1);
        self.skip_space();
        if !self.cursor.sees(close) {
            Ok(true)
        } else if self.is_extended() {
            self.close(close).map(|()| false)
        } else {
            Err(trailing_comma(comma))
        }
    }

    #[inline(never)]
    fn list(&mut self) -> Result<Expr, Error> {
        let start = self.cursor.at;
        let mut items = Vec::new();
        self.open()?;
        while self.has_item(items.is_empty(), "]")? {
            items.push(self.expression()?);
        }
        Ok(Expr::new(Op::List(items), self.cursor.span(start)))
    }

    #[inline(never)]
    fn map(&mut self) -> Result<Expr, Error> {
        let start = self.cursor.at;
        let mut entries = Vec::new();
        let mut seen = Table::new();
        self.open()?;
        while self.has_item(entries.is_empty(), "}")? {
            let key = self.map_key(&mut seen)?;
            entries.push((key, self.expression()?));
        }
        Ok(Expr::new(Op::Map(entries), self.cursor.span(start)))
    }

    /// Parses a key of a map literal, and its colon. `seen` holds the earlier keys, which it may not repeat.
    #[inline(never)]
    fn map_key(&mut self, seen: &mut Table<()>) -> Result<Name, Error> {
        let start = self.cursor.at;
        let key = match self.cursor.peek() {
            b'{' => return Err(self.nested_interpolation()),
            _ if self.sees_string() => self.string_literal()?,
            _ => self.name().ok_or_else(|| self.bad_map_key(start))?.into(),
        };
        if seen.insert(&key, ()).is_some() {
            return Err(Error::syntax(format!(
                "the map has the key {} twice",
                suggest::quote(&key)
            ))
            .at(self.cursor.span(start)));
        }
        if !self.eat_spaced(":") {
            return Err(self.unexpected("`:`"));
        }
        self.skip_space();
        Ok(Name::new(&key))
    }

    /// Parses `true`, `false`, `null`, or a name with the literal keys after it.
    #[inline(never)]
    fn named(&mut self) -> Result<Expr, Error> {
        let start = self.cursor.at;
        let Some(name) = self.name().filter(|_| self.cursor.peek() != b'(') else {
            return Err(self.bad_name(start));
        };
        let head = self.cursor.span(start);
        match name {
            "true" | "false" => return Ok(Expr::literal(name == "true", head)),
            "null" => return Ok(Expr::literal(Data::Null, head)),
            _ if is_reserved(name) => return Err(self.bad_name(start)),
            _ => {}
        }
        let slot = self
            .scope
            .iter()
            .rposition(|&bound| bound == name)
            .map_or(0, |at| at as u32 + 1);
        self.path(slot, name, head)
    }

    /// Parses the literal keys after `name`. Slot 0 is the context, and any other slot is an element that a filter
    /// binds.
    #[inline(never)]
    fn path(&mut self, slot: u32, name: &'s str, head: Span) -> Result<Expr, Error> {
        let mut keys = SmallVec::<[WrittenKey<'s>; 6]>::new();
        if slot == 0 {
            keys.push((Some(name.into()), 0, head));
        }
        loop {
            let from = self.cursor.at;
            keys.push(match self.cursor.peek() {
                b'.' => (Some(self.member()?.into()), 0, self.cursor.span(from + 1)),
                b'[' => match self.literal_key() {
                    Some(key) => key,
                    None => break,
                },
                _ => break,
            });
            self.cursor.check_size()?;
        }
        // Collecting from a slice builds each key in its final place.
        let keys = keys.iter().map(|(name, index, span)| {
            let index = name.is_none().then_some(*index);
            self.compiler.key(name.as_deref(), index, *span)
        });
        Ok(Expr::path(slot, head, keys.collect(), &ACCESS))
    }

    /// Parses `["key"]`, `[1]` or `[-1]`. Any other index, or a faulty one, is left for [`suffix`](Self::suffix).
    #[inline(never)]
    fn literal_key(&mut self) -> Option<WrittenKey<'s>> {
        let before = self.cursor;
        let mut parse = || {
            self.open().ok()?;
            let (name, index) = if self.sees_string() {
                (Some(self.string_literal().ok()?), 0)
            } else {
                let sign = if self.cursor.eat("-") { -1 } else { 1 };
                let digits = self.cursor.take_while(|byte| byte.is_ascii_digit());
                (None, sign * digits.parse::<i64>().ok()?)
            };
            self.cursor.leave();
            self.eat_spaced("]")
                .then(|| (name, index, self.cursor.span(before.at)))
        };
        let key = parse();
        if key.is_none() {
            self.cursor = before;
        }
        key
    }
}
