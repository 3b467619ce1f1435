//! Defines the functions of values. Each evaluates an argument only when it comes to need it.

use smallvec::SmallVec;

use super::coerce::{NUMBER_PRICE, TEXT, is_container, ready_text, scalar_text, text};
use super::operators::equal;
use super::{from_json, identity, to_json};
use crate::error::Error;
use crate::ir::{Affix, Function, Intrinsic, Link};
use crate::runtime::{Evaluated, Machine, Stop};
use crate::value::case::{fold, fold_char};
use crate::value::equality::SHORT_TEXT;
use crate::value::meter::Meter;
use crate::value::print::Printer;
use crate::value::{List, Value, with_values};

/// No function takes more arguments than this.
pub(super) const MOST_ARGUMENTS: usize = 255;

/// A text of up to this many bytes is searched where it lies. A longer one is copied in lower case, for a linear search.
const SCANNED_BYTES: usize = 32;

pub(super) static FUNCTIONS: [Function; 7] = [
    Function::lazy("contains", (1, 1), &|m, &within, link| contains(m, within, link).map(Value::Bool))
        .acts_as(Intrinsic::LooseContains)
    .tested_by(|within, item, meter| match within {
        Value::List(list) if !list.is_empty() => has_element(list, item, meter).ok(),
        _ => occurs(ready_text(within)?, ready_text(item)?, meter).ok(),
    })
        .typed(&["T, item: U -> bool"])
        .written_as("contains(search, item) -> bool").described("Whether an element of an array `==` the item, or the text of a scalar holds the item's text in any case.")
        .shown_by("contains('Hello', 'LL')", "true"),
    Function::lazy("startsWith", (1, 1), &|m, &whole, link| has_affix(m, whole, link, Affix::Prefix))
        .acts_as(Intrinsic::LooseAffix(Affix::Prefix)).tested_by(|whole, part, meter| is_at(Affix::Prefix, ready_text(whole)?, ready_text(part)?, meter).ok())
        .typed(&["T, start: U -> bool"])
        .written_as("startsWith(text, start) -> bool").described("Whether the text of a scalar starts with that of another, in any case.")
        .shown_by("startsWith('refs/tags/v1', 'refs/tags/')", "true"),
    Function::lazy("endsWith", (1, 1), &|m, &whole, link| has_affix(m, whole, link, Affix::Suffix))
        .acts_as(Intrinsic::LooseAffix(Affix::Suffix)).tested_by(|whole, part, meter| is_at(Affix::Suffix, ready_text(whole)?, ready_text(part)?, meter).ok())
        .typed(&["T, end: U -> bool"])
        .written_as("endsWith(text, end) -> bool").described("Whether the text of a scalar ends with that of another, in any case.")
        .shown_by("endsWith('dependabot[bot]', '[BOT]')", "true"),
    Function::lazy("format", (0, MOST_ARGUMENTS - 1), &format)
        .costs(2)
        .typed(&["T, values: U... -> string"])
        .written_as("format(text, value, …) -> string").described("The first argument, with the text of the later ones for `{0}`, `{1}` and so on. `{{` and `}}` are braces.")
        .shown_by("format('{0}-{1}', 'v', 2)", "\"v-2\""),
    Function::lazy("join", (0, 1), &join)
        .costs(2)
        .typed(&["T -> string", "T, separator: U -> string"])
        .written_as("join(array, separator?) -> string").described("The texts of an array's elements, with the separator or `,` between them.")
        .shown_by("join(fromJSON('[1, 2]'), ' ')", "\"1 2\""),
    Function::unary("toJSON", &|m, &value| m.scratch.write(|out| Ok(to_json::write(value, out, &mut m.meter)?)))
        .costs(2)
        .typed(&["T -> string"])
        .written_as("toJSON(value) -> string").described("The value as JSON, with each member on a line of its own.")
        .shown_by("toJSON('a')", r#""\"a\"""#),
    Function::unary("fromJSON", &|m, &value| {
        let json = text(m, value)?;
        Ok(from_json::read(json, m.arena(), &mut m.meter)?)
    })
    .costs(2)
    .typed(&["T -> json"])
    .written_as("fromJSON(text) -> json").described("The value that JSON text spells. Empty text is an error, and so is null.")
    .shown_by("fromJSON('{\"on\": true}').on", "true"),
];

fn contains<'a>(m: &mut Machine<'a>, within: Value<'a>, link: &'a Link) -> Result<bool, Stop> {
    Ok(match within {
        Value::List(list) => {
            !list.is_empty() && has_element(list, m.eval(&link.args[0])?, &mut m.meter)?
        }
        _ => match texts(m, within, link)? {
            Some((whole, part)) => occurs(whole, part, &mut m.meter)?,
            None => false,
        },
    })
}

fn has_element(list: List<'_>, item: Value<'_>, meter: &mut Meter<'_>) -> Result<bool, Error> {
    // One comparison of short strings is free, but many are not.
    let for_text = item
        .as_str()
        .map_or(0, |text| text.len().min(SHORT_TEXT) / 64);
    let price = 1 + for_text + identity::surcharge(Value::List(list));
    with_values!(list, |elements| for element in elements {
        meter.charge_items(price)?;
        if equal(element, item, meter)? {
            return Ok(true);
        }
    });
    Ok(false)
}

/// Returns the texts of `first` and of the argument of `link`, unless either is a container.
#[inline]
fn texts<'a>(
    m: &mut Machine<'a>,
    first: Value<'a>,
    link: &'a Link,
) -> Result<Option<(&'a str, &'a str)>, Stop> {
    let Some(first) = scalar_text(m, first)? else {
        return Ok(None);
    };
    let second = m.eval(&link.args[0])?;
    Ok(scalar_text(m, second)?.map(|second| (first, second)))
}

/// Returns whether `part` is in `whole`, in any case.
fn occurs(whole: &str, part: &str, meter: &mut Meter<'_>) -> Result<bool, Error> {
    meter.charge_bytes(whole.len() + part.len())?;
    if !part.is_ascii() {
        meter.charge_items(whole.len() + part.len())?;
        return Ok(fold(whole).contains(&*fold(part)));
    }
    let (whole, part) = (whole.as_bytes(), part.as_bytes());
    if whole.len() <= SCANNED_BYTES
        && let [first, ..] = part
    {
        let is_part =
            |bytes: &[u8]| bytes[0].eq_ignore_ascii_case(first) && bytes.eq_ignore_ascii_case(part);
        return Ok(whole.windows(part.len()).any(is_part));
    }
    let [whole, part] = [whole, part].map(<[u8]>::to_ascii_lowercase);
    Ok(memchr::memmem::find(&whole, &part).is_some())
}

fn has_affix<'a>(
    m: &mut Machine<'a>,
    whole: Value<'a>,
    link: &'a Link,
    end: Affix,
) -> Evaluated<'a> {
    Ok(Value::Bool(match texts(m, whole, link)? {
        Some((whole, part)) => is_at(end, whole, part, &mut m.meter)?,
        None => false,
    }))
}

/// Returns whether `part` is at one `end` of `whole`, in any case.
#[inline]
fn is_at(end: Affix, whole: &str, part: &str, meter: &mut Meter<'_>) -> Result<bool, Error> {
    meter.charge_bytes(part.len())?;
    if part.is_ascii() {
        let found = match end {
            Affix::Prefix => whole.get(..part.len()),
            Affix::Suffix => whole.get(whole.len().wrapping_sub(part.len())..),
        };
        return Ok(found.is_some_and(|found| found.eq_ignore_ascii_case(part)));
    }
    meter.charge_stored(part.len())?;
    let (mut whole, mut part) = (whole.chars().map(fold_char), part.chars().map(fold_char));
    Ok(match end {
        Affix::Prefix => part.all(|letter| whole.next() == Some(letter)),
        Affix::Suffix => part.rev().all(|letter| whole.next_back() == Some(letter)),
    })
}

/// Splits off the start of a format string: some literal text, and the number of the argument that follows it, if any.
fn next_piece<'t>(rest: &mut &'t str, count: usize) -> Result<(&'t str, Option<usize>), Error> {
    let Some(brace) = memchr::memchr2(b'{', b'}', rest.as_bytes()) else {
        return Ok((std::mem::take(rest), None));
    };
    let (whole, after) = (*rest, &rest[brace + 1..]);
    if after.as_bytes().first() == Some(&whole.as_bytes()[brace]) {
        *rest = &after[1..];
        return Ok((&whole[..=brace], None));
    }
    let (digits, after) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
    let is_open = whole.as_bytes()[brace] == b'{' && !digits.is_empty();
    let closed = after.strip_prefix('}').or_else(|| after.strip_prefix(":}"));
    *rest = closed.filter(|_| is_open).ok_or_else(|| {
        Error::argument(
            "the format string has a brace that is no part of a placeholder such as `{0}`",
        )
        .with_help("write `{{` or `}}` for a brace")
    })?;
    match digits.parse() {
        Ok(number) if number < count => Ok((&whole[..brace], Some(number))),
        _ => Err(Error::argument(
            "the format string has a placeholder for an argument that is not given",
        )
        .with_help("`{0}` stands for the first argument after the format string")),
    }
}

fn format<'a>(m: &mut Machine<'a>, &pattern: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    let mut rest = text(m, pattern)?;
    m.meter.charge(Printer::price(rest.len()))?;
    let mut pieces = SmallVec::<[_; 8]>::new();
    while !rest.is_empty() {
        m.meter.charge_stored(2)?;
        pieces.push(next_piece(&mut rest, link.args.len())?);
    }
    let mut values = SmallVec::<[_; 4]>::from_elem(None, link.args.len());
    for number in pieces.iter().filter_map(|&(_, number)| number) {
        if values[number].is_none() {
            values[number] = Some(m.eval(&link.args[number])?);
        }
    }
    m.scratch.write(|out| {
        for &(literal, number) in &pieces {
            out.push_str(literal);
            if let Some(value) = number.and_then(|number| values[number]) {
                m.printer(out, &TEXT).embedded(value)?;
            }
        }
        Ok(())
    })
}

fn join<'a>(m: &mut Machine<'a>, &items: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    let Value::List(list) = items else {
        return Ok(Value::Str(scalar_text(m, items)?.unwrap_or("")));
    };
    let mut separator = ",";
    if let Some(argument) = link.args.first().filter(|_| list.len() > 1) {
        let given = m.eval(argument)?;
        if !is_container(given)? {
            separator = text(m, given)?;
        }
    }
    m.meter.charge(
        (list.len() as u64).saturating_mul(NUMBER_PRICE + Printer::price(separator.len())),
    )?;
    m.scratch.write(|out| {
        with_values!(
            list,
            |elements| for (position, element) in elements.enumerate() {
                if position > 0 {
                    out.push_str(separator);
                }
                m.printer(out, &TEXT).embedded(element)?;
            }
        );
        Ok(())
    })
}
