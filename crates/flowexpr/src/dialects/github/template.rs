//! Compiles whole values. Unlike in other dialects, an array from a hole is spliced into the array around it, a key may
//! be computed, and the key `${{ insert }}` merges an object.

use std::collections::HashSet;

use super::strings;
use crate::base::{Segment, Span, suggest};
use crate::error::{Error, TemplatePosition};
use crate::ir::{Expr, Function, Link, Op};
use crate::runtime::{Evaluated, Machine, Stop};
use crate::syntax::{Compiler, list_of, map_of, recovery};
use crate::value::case::fold;
use crate::value::{Data, ListBuilder, MapBuilder, Name, Value};

/// This replaces each array in its input with the elements of that array.
static SPLICE: Function = Function::unary("", &|m, &items| {
    let items = items.list()?;
    let length = |item| {
        if let Value::List(inner) = item {
            inner.len()
        } else {
            1
        }
    };
    let count = items.iter().map(length).fold(0, usize::saturating_add);
    m.meter.charge_stored(count)?;
    let mut spliced = ListBuilder::new(count, m.arena());
    for item in items.iter() {
        match item {
            Value::List(inner) => spliced.extend(inner.iter()),
            _ => spliced.push(item),
        }
    }
    Ok(spliced.finish())
})
.typed(&["T -> list[json]"]);

/// This builds an object from its arguments, which are keys and values in turn. The key null inserts its value.
static OBJECT: Function =
    Function::lazy("", (0, usize::MAX), &object).typed(&["T, entries: U... -> map[json]"]);

pub(super) fn compile(compiler: &mut Compiler<'_>, source: Value<'_>) -> Result<Expr, Error> {
    value(compiler, source, None, 0)
}

fn value(
    compiler: &mut Compiler<'_>,
    source: Value<'_>,
    position: TemplatePosition,
    depth: usize,
) -> Result<Expr, Error> {
    compiler.count_nodes(1)?;
    match source {
        Value::Str(text) => {
            let cursor = compiler.open_at(text, position)?;
            let unknown = |()| recovery::unknown_value(cursor.ahead(0));
            strings::value(compiler, cursor).or_else(|error| compiler.recover(error).map(unknown))
        }
        Value::List(list) => {
            compiler.settings.limits.enter(depth)?;
            array(compiler, list.iter(), position, depth)
        }
        Value::Map(map) => {
            compiler.settings.limits.enter(depth)?;
            entries(compiler, map.iter(), position, depth)
        }
        _ => Ok(unplaced(Op::Const(Data::copy_of(&source)?))),
    }
}

fn unplaced(op: Op) -> Expr {
    Expr::new(op, Span::NONE)
}

fn array<'v>(
    compiler: &mut Compiler<'_>,
    sources: impl Iterator<Item = Value<'v>>,
    position: TemplatePosition,
    depth: usize,
) -> Result<Expr, Error> {
    let (mut items, mut nested, mut may_splice) = (Vec::new(), Vec::new(), false);
    for (index, source) in sources.enumerate() {
        let position = compiler
            .sources
            .child(position, Segment::Index(index as i64));
        let item = value(compiler, source, position, depth + 1)?;
        may_splice |= source.as_str().is_some() && !matches!(item.op, Op::Const(_) | Op::Text(_));
        nested.extend(matches!(source, Value::List(_)).then_some(index));
        items.push(item);
    }
    if !may_splice {
        return Ok(unplaced(list_of(items)));
    }
    // An array that is written out stays one, so it gets a level for the splicing to take away.
    for index in nested {
        items[index] = unplaced(list_of(vec![items[index].take()]));
    }
    Ok(unplaced(Op::List(items)).then(Link::new(&SPLICE, Vec::new(), Span::NONE, Span::NONE)))
}

fn entries<'v>(
    compiler: &mut Compiler<'_>,
    sources: impl Iterator<Item = (&'v str, Value<'v>)>,
    position: TemplatePosition,
    depth: usize,
) -> Result<Expr, Error> {
    let (mut entries, mut seen) = (Vec::new(), HashSet::new());
    for (written, source) in sources {
        let position = compiler
            .sources
            .child(position, Segment::Key(written.to_owned()));
        let key = key(compiler, written, position)?;
        if let Some(Data::Str(name)) = key.constant()
            && !seen.insert(fold(name).into_owned())
        {
            let mut error = Error::syntax(format!(
                "the key {} is there already, in some case",
                suggest::quote(name)
            ));
            error.diagnostic_mut().path = compiler.sources.key_path(position);
            return Err(error);
        }
        entries.push((key, value(compiler, source, position, depth + 1)?));
    }
    if seen.len() < entries.len() {
        let args = entries
            .into_iter()
            .flat_map(|(key, value)| [key, value])
            .collect();
        return Ok(Expr::null().then(Link::new(&OBJECT, args, Span::NONE, Span::NONE)));
    }
    let named = |(key, value): (Expr, Expr)| Some((Name::new(key.constant()?.as_str()?), value));
    Ok(unplaced(map_of(
        entries.into_iter().filter_map(named).collect(),
    )))
}

/// Compiles a key to its text, or to null if it is `${{ insert }}`.
fn key(
    compiler: &mut Compiler<'_>,
    written: &str,
    position: TemplatePosition,
) -> Result<Expr, Error> {
    if !written.contains("${{") {
        compiler.count_bytes(written.len())?;
        return Ok(unplaced(Op::Const(written.into())));
    }
    let cursor = compiler.open_at(written, position)?;
    if strings::lone_hole(cursor).is_some_and(|hole| hole.rest() == "insert") {
        return Ok(Expr::new(Op::Const(Data::Null), cursor.ahead(usize::MAX)));
    }
    strings::text(compiler, cursor)
}

fn object<'a>(m: &mut Machine<'a>, _: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    let (mut entries, mut seen) = (
        MapBuilder::new(link.args.len() / 2, m.arena()),
        HashSet::new(),
    );
    let mut claim = |m: &mut Machine<'a>, key: &'a str, span: Span| {
        let for_text = if key.is_ascii() {
            key.len() / 8
        } else {
            key.len()
        };
        m.meter
            .charge_items(24 + for_text)
            .map_err(|error| error.at(span))?;
        if seen.insert(fold(key)) {
            return Ok(());
        }
        Err(Stop::from(
            Error::argument("two keys of the object are the same, in some case").at(span),
        ))
    };
    // A literal key has no place of its own, so an error at one points at the computed key before it.
    let mut span = Span::NONE;
    for [key, value] in link.args.as_chunks().0 {
        if key.span != Span::NONE {
            span = key.span;
        }
        if let Value::Str(name) = m.eval(key)? {
            claim(m, name, span)?;
            entries.insert(name, m.eval(value)?);
            continue;
        }
        let inserted = m.eval(value)?;
        let Value::Map(inserted) = inserted else {
            return Err(inserted
                .is_not("an object to insert")
                .at(value.span)
                .at(span)
                .into());
        };
        for (name, member) in inserted.iter() {
            claim(m, name, span)?;
            entries.insert(name, member);
        }
    }
    Ok(Value::Map(entries.finish().with_computed_keys(true)))
}
