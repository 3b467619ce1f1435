//! Compiling templates, which are trees of lists and maps whose strings hold interpolations.

use super::language::Grammar;
use super::{Compiler, recovery};
use crate::base::{Segment, Span};
use crate::error::{Error, TemplatePosition};
use crate::ir::{Expr, Op, Text};
use crate::value::print::PrintStyle;
use crate::value::{Data, Name, Value};

/// Compiles each string in `source` by the dialect's rule, and keeps the rest as it is.
pub(crate) fn template<L: Grammar + ?Sized>(
    language: &L,
    compiler: &mut Compiler<'_>,
    source: Value<'_>,
) -> Result<Expr, Error> {
    TemplateWalk { language, compiler }.value(source, None, 0)
}

struct TemplateWalk<'w, 'e, L: ?Sized> {
    language: &'w L,
    compiler: &'w mut Compiler<'e>,
}

impl<L: Grammar + ?Sized> TemplateWalk<'_, '_, L> {
    /// Compiles one value of the template. A list or map without interpolations becomes one constant.
    fn value(
        &mut self,
        source: Value<'_>,
        position: TemplatePosition,
        depth: usize,
    ) -> Result<Expr, Error> {
        let limits = &self.compiler.settings.limits;
        self.compiler.count_nodes(1)?;
        let op = match source {
            Value::Str(text) => {
                let cursor = self.compiler.open_at(text, position)?;
                let unknown = || recovery::unknown_value(cursor.ahead(0));
                let compiled = self.language.string(self.compiler, cursor, false);
                return compiled.or_else(|error| self.compiler.recover(error).map(|()| unknown()));
            }
            Value::List(list) => {
                limits.enter(depth)?;
                let mut items = Vec::new();
                for (index, item) in list.iter().enumerate() {
                    let position = self
                        .compiler
                        .sources
                        .child(position, Segment::Index(index as i64));
                    items.push(self.value(item, position, depth + 1)?);
                }
                list_of(items)
            }
            Value::Map(map) => {
                limits.enter(depth)?;
                let mut entries = Vec::new();
                for (key, item) in map.iter() {
                    self.compiler.count_bytes(key.len())?;
                    let position = self.compiler.sources.child(position, Segment::key(key));
                    self.language.check_key(key).map_err(|mut error| {
                        error.diagnostic_mut().path = self.compiler.sources.key_path(position);
                        error
                    })?;
                    entries.push((Name::new(key), self.value(item, position, depth + 1)?));
                }
                map_of(entries)
            }
            _ => Op::Const(Data::copy_of(&source)?),
        };
        Ok(Expr::new(op, Span::NONE))
    }
}

/// Makes the list of `items`, which is one constant if they all are.
pub(crate) fn list_of(items: Vec<Expr>) -> Op {
    let constants = items.iter().map(|item| item.constant().cloned());
    match constants.collect::<Option<Vec<_>>>() {
        Some(plain) => Op::Const(Data::list(plain)),
        None => Op::List(items),
    }
}

/// Makes the map of `entries`, which is one constant if all their values are.
pub(crate) fn map_of(entries: Vec<(Name, Expr)>) -> Op {
    let constants = entries
        .iter()
        .map(|(key, item)| Some((key.as_str(), item.constant()?.clone())));
    match constants.collect::<Option<Vec<_>>>() {
        Some(plain) => Op::Const(Data::map(plain)),
        None => Op::Map(entries),
    }
}

/// Gathers the interpolations of one string, each with the literal text before it.
#[derive(Default)]
pub(crate) struct TextBuilder {
    parts: Vec<(Box<str>, Expr)>,
}

impl TextBuilder {
    /// Adds the interpolation `hole` and the text before it. Each byte of it counts against the limit on nodes, because
    /// each may have become one.
    pub fn push(
        &mut self,
        compiler: &mut Compiler<'_>,
        before: &str,
        hole: Expr,
    ) -> Result<(), Error> {
        compiler
            .count_nodes(hole.span.range().len().max(1))
            .map_err(|error| error.at(hole.span))?;
        self.parts.push((before.into(), hole));
        Ok(())
    }

    /// Takes the expression out if the string is a single interpolation, with only what `is_padding` accepts around it.
    pub fn take_lone(&mut self, tail: &str, is_padding: impl Fn(&str) -> bool) -> Option<Expr> {
        let is_lone =
            matches!(&self.parts[..], [(before, _)] if is_padding(before) && is_padding(tail));
        self.parts.pop_if(|_| is_lone).map(|(_, hole)| hole)
    }

    /// Builds the expression that joins the parts into text. `tail` follows the last interpolation.
    pub fn finish(self, tail: &str, style: &'static PrintStyle, span: Span) -> Expr {
        if self.parts.is_empty() {
            return Expr::literal(tail, span);
        }
        Expr::new(
            Op::Text(Box::new(Text {
                parts: self.parts,
                tail: tail.into(),
                style,
            })),
            span,
        )
    }
}
