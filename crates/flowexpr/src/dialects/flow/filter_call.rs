//! The parsing of a filter call: `| name(arguments)`.

use std::sync::Arc;

use super::habits::filter_called;
use super::parser::Parser;
use super::tokens::{is_lower_case, is_name_byte, is_reserved};
use crate::base::Span;
use crate::base::suggest::{self, Hint};
use crate::error::{Error, ErrorKind};
use crate::ir::filter::EXTENSION;
use crate::ir::{Binding, Function, Link, Payload};
use crate::stdlib;
use crate::syntax::recovery;
use crate::value::Name;

pub(super) fn core_filter(name: &str) -> Option<&'static Function> {
    stdlib::filters().find(|filter| filter.name == name)
}

/// Suggests the core filter that `name` may mean: the one that other languages call so, or one that is spelled alike.
pub(super) fn usual_name(name: &str) -> Option<&'static str> {
    let names = stdlib::filters().map(|filter| filter.name);
    filter_called(name)
        .map(|filter| filter.name)
        .or_else(|| suggest::nearest(name, names))
}

impl<'s> Parser<'_, '_, 's> {
    /// Parses a filter call after its `|`. Its input begins at `start`, and has the span `input`.
    #[inline(never)]
    pub fn filter(&mut self, start: usize, input: Span) -> Result<Link, Error> {
        let mut link = self.filter_name(start, input)?;
        if self.cursor.peek() == b'(' {
            self.arguments(&mut link)
                .map_err(|error| self.foreign_arguments(error, input, link.span))?;
        }
        link.extent = self.cursor.span(start);
        if recovery::is_unknown(&link) {
            // Nothing is known of the names that its arguments may read.
            link.args.clear();
        } else if let Err(error) = self.check_call(&mut link, input) {
            self.defer(error.at(link.span));
            link = recovery::unknown_link(link.span, link.extent);
        }
        Ok(link)
    }

    /// Parses the arguments of `link`, from their `(`.
    #[inline]
    fn arguments(&mut self, link: &mut Link) -> Result<(), Error> {
        self.open()?;
        let element = link
            .function
            .binds_name()
            .then(|| self.element_name().unwrap_or("it"));
        self.scope.extend(element);
        while self.has_item(link.args.is_empty(), ")")? {
            link.args.push(self.expression()?);
        }
        if let Some(element) = element {
            link.binding = Some(Box::new(Binding {
                slot: self.scope.len() as u32,
                names: vec![Name::new(element)],
            }));
            self.scope.pop();
        }
        Ok(())
    }

    /// Consumes `name,` if that comes next, as in `where(x, x > 1)`, and returns the name.
    fn element_name(&mut self) -> Option<&'s str> {
        let before = self.cursor.at;
        if let Some(name) = self.name()
            && self.eat_spaced(",")
            && !is_reserved(name)
        {
            self.skip_space();
            if self.cursor.peek() != b')' {
                return Some(name);
            }
        }
        self.cursor.at = before;
        None
    }

    /// Parses the name of a filter and makes its link. For an unknown name it defers an error, and makes a placeholder.
    #[inline(never)]
    fn filter_name(&mut self, input_start: usize, input: Span) -> Result<Link, Error> {
        self.skip_space();
        let start = self.cursor.at;
        let Some(first) = self.name().filter(|name| is_lower_case(name)) else {
            return Err(self.bad_filter_name(start));
        };
        let first_end = self.cursor.span(input_start);
        let after_dot = self.cursor.peek_at(1);
        if self.cursor.peek() == b'.' && is_name_byte(after_dot) && !after_dot.is_ascii_digit() {
            let dot = self.cursor.at;
            self.cursor.at += 1;
            if !self.name().is_some_and(is_lower_case) {
                return Err(self.key_after_filter(first, first_end, dot));
            }
        }
        let name = self.cursor.since(start);
        let span = self.cursor.span(start);
        let link = |function| Link::new(function, Vec::new(), span, span);
        if let Some(function) = core_filter(name) {
            return Ok(link(function));
        }
        if let Some(filter) = self.compiler.settings.filters.get(name) {
            return Ok(Link {
                payload: Payload::Extension(Arc::clone(filter)),
                ..link(&EXTENSION)
            });
        }
        let error = self.unknown_filter(
            name,
            span,
            input,
            (name != first && core_filter(first).is_some()).then_some(first_end),
        );
        self.defer(error);
        Ok(recovery::unknown_link(span, span))
    }

    /// The error for a filter that does not exist. In `x | first.name`, where `first` is a core filter, `core_call` is
    /// the span of `x | first`.
    #[cold]
    fn unknown_filter(
        &mut self,
        name: &str,
        span: Span,
        input: Span,
        core_call: Option<Span>,
    ) -> Error {
        let kind = if name.contains('.') {
            "extension filter"
        } else {
            "filter"
        };
        let error = Error::new(
            ErrorKind::UnknownFunction,
            format!("there is no {kind} {}", suggest::quote(name)),
        )
        .at(span);
        if let Some(call) = core_call {
            let grouped = format!("({})", self.cursor.text(call));
            let key = &name[name.find('.').unwrap_or(0)..];
            return error
                .with_help(format!(
                    "to read a key of the result, write {}",
                    suggest::quote(&format!("{grouped}{key}"))
                ))
                .with_fix(call, grouped);
        }
        self.respell_filter(error, input, span)
            .unwrap_or_else(|error| {
                let near = usual_name(name)
                    .or_else(|| suggest::nearest(name, self.compiler.settings.filters.keys()));
                error.with_hint(near.map(Hint::meant))
            })
    }

    /// Checks the number of arguments, and lets the filter prepare its literal ones, as by compiling a pattern.
    #[inline(never)]
    fn check_call(&mut self, link: &mut Link, input: Span) -> Result<(), Error> {
        let arity = match &link.payload {
            Payload::Extension(filter) => (filter.args.len(), filter.args.len()),
            _ => link.function.arity,
        };
        let name = self.cursor.text(link.span);
        Function::check_arity(name, arity, link.args.len(), 0).map_err(|error| {
            let usage = format!("write `{name}(it…)`, or name the element first: `{name}(x, x…)`");
            self.respell_filter(error, input, link.span)
                .unwrap_or_else(|error| {
                    error.with_hints(link.function.binds_name().then_some(usage))
                })
        })?;
        link.function.prepare.map_or(Ok(()), |prepare| {
            self.compiler
                .settings
                .spend(&mut self.compiler.budget, |budget| prepare(link, budget))
        })
    }
}
