//! Filters that take a regular expression.

use std::sync::Arc;

use crate::error::Error;
use crate::ir::{Function, Link, Payload, Purity};
use crate::runtime::{CachedPattern, Evaluated, Machine, Miss, Stop};
use crate::value::meter::Meter;
use crate::value::pattern::Pattern;
use crate::value::print::Printer;
use crate::value::{Data, ListBuilder, Value};

/// How many links of one evaluation keep their computed pattern.
const MOST_REMEMBERED: usize = 16;

pub(super) const FILTERS: &[Function] = &[
    Function::lazy("matches", (1, 1), &|m, &input, link| {
        with_pattern(m, input, link, |m, text, pattern, _| Ok(Value::Bool(pattern.is_match(text, &mut m.meter)?)))
    })
    .prepared_by(compile_literal)
    .with_purity(Purity::Caches)
    .typed(&["string, pattern: string -> bool"])
    .described("Whether `pattern` matches anywhere. The syntax is that of Rust's `regex` crate.")
    .noted("anywhere; Rust regex, no lookaround; (?i) ignores case")
    .shown_by(r"'v12' | matches('^v\\d+$')", "true"),
    Function::lazy("extract", (1, 1), &|m, &input, link| with_pattern(m, input, link, extract))
        .prepared_by(compile_literal)
        .with_purity(Purity::Caches)
        .typed(&["string, pattern: string -> string"])
        .described(
            "The first group of the first match, or all of it if the pattern has no group; missing if there is none.",
        )
        .noted("group 1 or the match, or missing")
        .shown_by(r"'took 85 ms' | extract('(\\d+) ms')", "\"85\""),
    Function::lazy("extract_all", (1, 1), &|m, &input, link| with_pattern(m, input, link, extract_all))
        .prepared_by(compile_literal)
        .with_purity(Purity::Caches)
        .typed(&["string, pattern: string -> list[string]"])
        .described("What `extract` gives, for every match. A group that took no part gives `\"\"`.")
        .noted("group 1 or the whole, of each match")
        .shown_by("'OPS-1, OPS-22' | extract_all('OPS-([0-9]+)')", r#"["1","22"]"#),
    Function::lazy("replace_matches", (2, 2), &|m, &input, link| with_pattern(m, input, link, replace))
        .prepared_by(compile_literal)
        .with_purity(Purity::Caches)
        .typed(&["string, pattern: string, new: string -> string"])
        .described(
            "With `new` for every match. In `new`, `$1`, `${1}` and `${name}` stand for groups, and `$$` for `$`.",
        )
        .noted("all; $1 is a group")
        .shown_by("'k=v' | replace_matches('(.)=(.)', '$2=$1')", "\"v=k\""),
];

/// Compiles a literal pattern once, with the program. A build without patterns refuses a computed one here too.
fn compile_literal(link: &mut Link, budget: &mut Meter<'_>) -> Result<(), Error> {
    let source = &link.args[0];
    match source.constant().and_then(Data::as_str) {
        Some(text) => {
            link.payload = Payload::Pattern(Arc::new(
                Pattern::kept(text, budget).map_err(|error| error.at(source.span))?,
            ))
        }
        None if !cfg!(feature = "patterns") => _ = Pattern::new("", budget)?,
        None => {}
    }
    Ok(())
}

/// Calls `work` with the input string, the compiled pattern and the last argument.
fn with_pattern<'a>(
    m: &mut Machine<'a>,
    input: Value<'a>,
    link: &'a Link,
    work: impl FnOnce(&mut Machine<'a>, &'a str, &Pattern, &'a str) -> Evaluated<'a>,
) -> Evaluated<'a> {
    let args = m.arguments(link)?;
    let text = input.string()?;
    let source = args[0].string()?;
    let last = args[args.len() - 1].string()?;
    if let Payload::Pattern(pattern) = &link.payload {
        return work(m, text, pattern, last);
    }
    let compiled = computed(m, link, source)?;
    work(m, text, &compiled.pattern, last)
}

/// Compiles a pattern that was computed at run time. A link remembers its latest one, so a loop pays only once for a
/// pattern that stays the same. The scratch keeps one between evaluations, which saves time but never fuel.
fn computed<'a>(
    m: &mut Machine<'a>,
    link: &'a Link,
    source: &str,
) -> Result<Arc<CachedPattern>, Error> {
    let is_same = |compiled: &Arc<CachedPattern>| {
        compiled.pattern.source() == source && compiled.limits == *m.meter.limits
    };
    let position = m
        .memory()
        .patterns
        .iter()
        .position(|(owner, _)| *owner == link.id);
    if let Some(same) = position
        .map(|position| m.memory().patterns[position].1.clone())
        .filter(is_same)
    {
        return m.meter.charge_bytes(source.len()).map(|()| same);
    }
    let compiled = match m.scratch.recent.take().filter(is_same) {
        // With too little fuel it is compiled anew, so that it fails just as it would have the first time.
        Some(recent) if recent.pattern.price() <= m.meter.total() => {
            m.meter.charge(recent.pattern.price()).map(|()| recent)?
        }
        _ => Arc::new(CachedPattern {
            pattern: Pattern::new(source, &mut m.meter)?,
            limits: *m.meter.limits,
        }),
    };
    m.scratch.recent.set(Some(compiled.clone()));
    match position {
        Some(position) => m.memory().patterns[position].1 = compiled.clone(),
        None if m.memory().patterns.len() < MOST_REMEMBERED => {
            m.memory().patterns.push((link.id, compiled.clone()))
        }
        None => {}
    }
    Ok(compiled)
}

fn extract<'a>(m: &mut Machine<'a>, text: &'a str, pattern: &Pattern, _: &str) -> Evaluated<'a> {
    let group = usize::from(pattern.groups() > 1);
    let mut range = None;
    pattern.search(text, group > 0, &mut m.meter, |found, _| {
        range = found.group(group);
        Ok(false)
    })?;
    range
        .map(|range| Value::Str(&text[range]))
        .ok_or_else(|| m.miss(Miss::nothing("the pattern does not match")))
}

fn extract_all<'a>(
    m: &mut Machine<'a>,
    text: &'a str,
    pattern: &Pattern,
    _: &str,
) -> Evaluated<'a> {
    let group = usize::from(pattern.groups() > 1);
    let mut matches = ListBuilder::new(4, m.arena());
    pattern.search(text, group > 0, &mut m.meter, |found, meter| {
        meter.charge_stored(2)?;
        matches.push(Value::Str(&text[found.group(group).unwrap_or_default()]));
        Ok(true)
    })?;
    Ok(matches.finish())
}

fn replace<'a>(m: &mut Machine<'a>, text: &'a str, pattern: &Pattern, new: &str) -> Evaluated<'a> {
    m.meter.charge(Printer::price(text.len() + 8 * new.len()))?;
    let pieces = replacement(new, pattern)?;
    let with_groups = pieces
        .iter()
        .any(|(_, group)| group.is_some_and(|group| group > 0));
    m.scratch.write(|out| {
        let mut written = 0;
        pattern.search(text, with_groups, &mut m.meter, |found, meter| {
            let whole = found.group(0).unwrap_or_default();
            out.push_str(&text[written..whole.start]);
            written = whole.end;
            for (literal, group) in &pieces {
                let group = &text[group
                    .and_then(|group| found.group(group))
                    .unwrap_or_default()];
                meter.charge(1 + Printer::price(literal.len() + group.len()))?;
                out.extend([literal, group]);
            }
            Ok(true)
        })?;
        out.push_str(&text[written..]);
        Ok::<_, Stop>(())
    })
}

/// Parses a replacement into runs of literal text, each with the group that follows it, if any.
fn replacement<'n>(
    mut new: &'n str,
    pattern: &Pattern,
) -> Result<Vec<(&'n str, Option<usize>)>, Error> {
    let mut pieces = Vec::new();
    while let Some((literal, rest)) = new.split_once('$') {
        if let Some(rest) = rest.strip_prefix('$') {
            pieces.push((&new[..=literal.len()], None));
            new = rest;
            continue;
        }
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let (name, rest) = rest
            .strip_prefix('{')
            .and_then(|rest| rest.split_once('}'))
            .unwrap_or(rest.split_at(digits(rest)));
        if name.is_empty() {
            return Err(Error::argument("a `$` in the replacement names no group")
                .with_help("write `$$` for a dollar sign"));
        }
        let group = if digits(name) == name.len() {
            name.parse().ok().filter(|&at| at < pattern.groups())
        } else {
            pattern.group_named(name)
        };
        pieces.push((
            literal,
            Some(group.ok_or_else(|| {
                Error::argument("the replacement names a group that the pattern lacks")
            })?),
        ));
        new = rest;
    }
    pieces.push((new, None));
    Ok(pieces)
}
