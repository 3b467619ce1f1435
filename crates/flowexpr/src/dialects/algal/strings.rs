//! Defines the ops on strings, which know the letter case and white space of ASCII alone. Their helpers are inlined, so
//! that each op calls its own closure directly.

use super::CANONICAL;
use super::bounds::{self, LIST_LEN, STRING_BYTES, VALUE_BYTES};
use super::errors::with_op_and_reason;
use super::operands::{MANY, OpArgs, Operand, op};
use crate::error::Error;
use crate::ir::{Affix, Function, Intrinsic, Op, Portable};
use crate::runtime::{Evaluated, Machine, Stop, text};
use crate::stdlib::strings::pieces_of;
use crate::value::{Data, ListBuilder, ToValue, Value, key_order};

const ONE: &[&str] = &["string -> string"];
const TEST: &[&str] = &["string, part: string -> bool"];

pub(super) const OPS: &[Function] = &[
    op!("slen", 1..=1, |_, args| Ok(Value::Int(
        key_order::utf16_length(args.first().string()?) as i64
    )))
    .ported_as(Portable::TextUnits)
    .typed(&["string -> number"])
    .described("The number of UTF-16 code units.")
    .shown_by(r#"["slen", "😀"]"#, "2"),
    op!("sconcat", 1..=MANY, |m, args| concatenate(m, args))
        .ported_as(Portable::Concatenate)
        .typed(&["string... -> string"])
        .described("The strings, one after another.")
        .shown_by(r#"["sconcat", "a", "b"]"#, "\"ab\""),
    op!("join", 2..=2, |m, args| {
        let list = args.first().list()?;
        let separator = args.eval(m, 1)?.string()?;
        let pieces = list
            .iter()
            .enumerate()
            .map(|(at, item)| args.at(at, item).string())
            .collect::<Result<Vec<_>, _>>()?;
        joined(m, &pieces, separator).and_then(within_size)
    })
    .typed(&["list[string], separator: string -> string"])
    .described("The strings, with `separator` between them.")
    .shown_by(r#"["join", ["list", "a", "b"], "-"]"#, "\"a-b\""),
    op!("split", 2..=2, |m, args| {
        let text = args.first().string()?;
        let separator = args.eval(m, 1)?.string()?;
        if separator.is_empty() {
            return Err(with_op_and_reason(
                Error::argument("the separator is empty"),
                "split",
                "separator must be non-empty",
            )
            .into());
        }
        m.meter.charge_items(text.len())?;
        let mut pieces = ListBuilder::new(4, m.arena());
        pieces.extend(
            pieces_of(text, separator)
                .take(LIST_LEN.max + 1)
                .map(Value::Str),
        );
        let count = pieces.as_slice().len();
        LIST_LEN
            .check(count)
            .and_then(|()| m.meter.charge_items(count))?;
        within_size(pieces.finish())
    })
    .typed(&["string, separator: string -> list[string]"])
    .described("The pieces between occurrences of `separator`, empty ones too.")
    .shown_by(r#"["split", "a,,b", ","]"#, r#"["a","","b"]"#),
    op!("upper", 1..=1, |m, args| recased(
        m,
        args,
        str::make_ascii_uppercase
    ))
    .ported_as(Portable::AsciiUpper)
    .typed(ONE)
    .described("With `A` to `Z` for `a` to `z`.")
    .shown_by(r#"["upper", "aé"]"#, "\"Aé\""),
    op!("lower", 1..=1, |m, args| recased(
        m,
        args,
        str::make_ascii_lowercase
    ))
    .ported_as(Portable::AsciiLower)
    .typed(ONE)
    .described("With `a` to `z` for `A` to `Z`.")
    .shown_by(r#"["lower", "AÉ"]"#, "\"aÉ\""),
    op!("trim", 1..=1, |m, args| Ok(Value::Str(
        charged_input(m, args)?.trim_matches(|next| matches!(next, ' ' | '\t'..='\r'))
    )))
    .ported_as(Portable::Trim)
    .typed(ONE)
    .described("Without ASCII white space at either end.")
    .shown_by(r#"["trim", " a\n"]"#, "\"a\""),
    op!("scontains", 2..=2, |m, args| search(
        m,
        args,
        |text, part| text.contains(part)
    ))
    .ported_as(Portable::HasPart)
    .typed(TEST)
    .described("Whether `part` is in it.")
    .shown_by(r#"["scontains", "abc", "b"]"#, "true"),
    op!("starts", 2..=2, |m, args| search(m, args, |text, part| {
        Affix::Prefix.is_in(text, part)
    }))
    .ported_as(Portable::Prefix)
    .typed(TEST)
    .described("Whether it begins with `part`.")
    .shown_by(r#"["starts", "abc", "b"]"#, "false"),
    op!("ends", 2..=2, |m, args| search(m, args, |text, part| {
        Affix::Suffix.is_in(text, part)
    }))
    .ported_as(Portable::Suffix)
    .typed(TEST)
    .described("Whether it ends with `part`.")
    .shown_by(r#"["ends", "abc", "c"]"#, "true"),
    op!("toText", 1..=1, |m, args| {
        let size = bounds::size(*args.input);
        m.meter
            .charge_items(size)
            .and_then(|()| STRING_BYTES.check(size))?;
        m.keep(&CANONICAL.print(*args.input)?)
    })
    .acts_as(Intrinsic::Json)
    .typed(&["T -> string"])
    .described("The canonical JSON of any value.")
    .shown_by(
        r#"["toText", {"b": 1.0, "a": 2}]"#,
        r#""{\"a\":2,\"b\":1}""#,
    ),
];

/// Returns the first argument, which must be a string, and burns one unit of fuel for each of its bytes.
#[inline(always)]
fn charged_input<'a>(m: &mut Machine<'a>, args: OpArgs<'_, 'a>) -> Result<&'a str, Stop> {
    let text = args.first().string()?;
    Ok(m.meter.charge_items(text.len()).map(|()| text)?)
}

#[inline(always)]
fn recased<'a>(
    m: &mut Machine<'a>,
    args: OpArgs<'_, 'a>,
    recase: impl Fn(&mut str),
) -> Evaluated<'a> {
    let copy = m.arena().alloc_str(charged_input(m, args)?);
    recase(copy);
    Ok(Value::Str(copy))
}

/// Applies `finds` to two strings. Both types are checked, in order, before any fuel is burned for the text.
#[inline(always)]
fn search<'a>(
    m: &mut Machine<'a>,
    args: OpArgs<'_, 'a>,
    finds: impl Fn(&str, &str) -> bool,
) -> Evaluated<'a> {
    args.first().string()?;
    let part = args.eval(m, 1)?.string()?;
    Ok(Value::Bool(finds(charged_input(m, args)?, part)))
}

/// Implements `sconcat`. It serves as this dialect's template, so the usual case has a fast path that writes straight
/// into the result. If that gives up, its fuel is restored and the general way runs.
#[inline(always)]
fn concatenate<'a>(m: &mut Machine<'a>, args: OpArgs<'_, 'a>) -> Evaluated<'a> {
    let fuel = m.meter.left;
    if let Ok(text) = m
        .scratch
        .text(|out| write_plain_pieces(m, args, out).ok_or(()))
    {
        return Ok(Value::Str(text));
    }
    m.meter.left = fuel;
    args.eval_all_as(m, Operand::string)
        .and_then(|pieces| joined(m, &pieces, ""))
}

/// Writes and pays for pieces that are strings, or `toText` of numbers. Gives up unless each is short and is a constant
/// or a path in prepared data.
#[inline(always)]
fn write_plain_pieces<'a>(
    m: &mut Machine<'a>,
    args: OpArgs<'_, 'a>,
    out: &mut String,
) -> Option<()> {
    // Even with every byte escaped, this much is within the bound on all arguments together.
    let fits = |length: usize| (length <= STRING_BYTES.max / 2).then_some(());
    let first = args.input.as_str()?;
    let mut cost = 0;
    fits(first.len()).map(|()| out.push_str(first))?;
    for piece in &args.link.args {
        if let Op::Chain(call) = &piece.op {
            let start = out.len();
            let number = m
                .at_hand(&call.first)
                .filter(|_| call.links[0].function.intrinsic == Intrinsic::Json)?;
            match number {
                Data::Int(int) if int.unsigned_abs() < 1 << 53 => {
                    out.push_str(itoa::Buffer::new().format(*int))
                }
                _ => (CANONICAL.float)(number.to_value().as_f64()?, out),
            }
            cost += piece.cost as usize + out.len() - start;
        } else {
            let text = m.at_hand(piece)?.as_str()?;
            fits(out.len() + text.len()).map(|()| out.push_str(text))?;
        }
    }
    m.meter.left = m.meter.left.checked_sub((cost + out.len()) as u64)?;
    Some(())
}

/// Joins `pieces`, after checking the length of the result and paying for it.
fn joined<'a>(m: &mut Machine<'a>, pieces: &[&str], separator: &str) -> Evaluated<'a> {
    let length = pieces.iter().map(|piece| piece.len()).sum::<usize>()
        + separator.len() * pieces.len().saturating_sub(1);
    STRING_BYTES
        .check(length)
        .and_then(|()| m.meter.charge_items(length))?;
    Ok(Value::Str(text::joined(pieces, separator, m.arena())))
}

/// Passes `value` on if it keeps the bound on size.
#[inline(always)]
fn within_size(value: Value<'_>) -> Evaluated<'_> {
    Ok(VALUE_BYTES.check_size(value).map(|()| value)?)
}
