//! Validates a text and fills its outline, hundreds of bytes at a time.
//!
//! Nearly all of JSON's grammar says what may follow what, which is arithmetic on streams of bits. Only brackets, escapes,
//! literals and exponents are visited one by one. The work is split into short passes, so that the processor can start on
//! a group while it waits for the results of the one before.
//!
//! A *word* is a number or a literal. It is *odd* if it is more than a plain decimal number.

use fearless_simd::prelude::*;

use super::Outline;
use super::bits::{self, BLOCK, Bits, GROUP, LANES, advance, between, next_after, used_lanes};
use super::classes::{self, Class, Classes, Planes};
use crate::value::json::scan;

/// To check a literal, or a number with an exponent, takes about as long as to scan this many bytes.
const ODD_WORD: usize = 16;

/// What the passes hand on about one group of bytes.
#[derive(Clone, Default)]
#[repr(align(64))]
pub struct Group {
    classes: Planes,
    /// The quotes that start and end strings.
    quotes: [u64; LANES],
    /// Each string from its opening quote, without its closing one.
    strings: [u64; LANES],
    /// The tokens that are right only in an object, and only in an array.
    need_object: [u64; LANES],
    need_array: [u64; LANES],
    /// The brackets at which the innermost container changes between an array and an object.
    switches: [u64; LANES],
}

/// Fills `outline` if `bytes` are one valid array or object. It may also give up on one that is unusual.
#[inline(always)]
pub fn survey<S: Simd>(simd: S, bytes: &[u8], depth: usize, outline: &mut Outline) -> Option<()> {
    let groups = grown(&mut outline.groups, bytes.len().div_ceil(GROUP));
    for (index, group) in groups.iter_mut().enumerate() {
        classes::sort(simd, bytes, index * GROUP, &mut group.classes)?;
    }
    find_strings(simd, bytes, groups)?;
    let count = list_marks(simd, groups, &mut outline.marks)?;
    let partners = grown(&mut outline.partners, count);
    let odd_words = pair_brackets(bytes, &outline.marks[..count], depth, partners, groups)?;
    outline.scanned.set(odd_words * ODD_WORD);
    check_containers(simd, groups)
}

/// Returns the first `length` entries of `list`, which grows if it has fewer.
#[inline(always)]
fn grown<T: Clone + Default>(list: &mut Vec<T>, length: usize) -> &mut [T] {
    #[cold]
    #[inline(never)]
    fn grow<T: Clone + Default>(list: &mut Vec<T>, length: usize) {
        list.resize(length, T::default());
    }
    if list.len() < length {
        grow(list, length);
    }
    &mut list[..length]
}

/// Checks the escapes, and finds the strings.
#[inline(always)]
fn find_strings<S: Simd>(simd: S, bytes: &[u8], groups: &mut [Group]) -> Option<()> {
    let (mut is_open, mut escape_end) = (0, 0);
    for (index, group) in groups.iter_mut().enumerate() {
        let (start, classes) = (index * GROUP, Classes::load(simd, &group.classes));
        let (mut quotes, backslashes) = (classes.are(Class::Quote), classes.are(Class::Backslash));
        if used_lanes(backslashes) != 0 || escape_end > start {
            let escaped = escaped_bytes(bytes, start, backslashes.as_array(), &mut escape_end)?;
            quotes &= !Bits::load_array(simd, escaped);
        }
        quotes.store_array(&mut group.quotes);
        between(quotes, &mut is_open).store_array(&mut group.strings);
    }
    Some(())
}

/// Checks the escapes of the group at `start`, and returns the second byte of each. `end` is the position after the latest
/// one, which may reach into the next block.
#[inline(never)]
fn escaped_bytes(
    bytes: &[u8],
    start: usize,
    backslashes: &[u64; LANES],
    end: &mut usize,
) -> Option<[u64; LANES]> {
    let mut escaped = [0; LANES];
    for (index, (escaped, &(mut backslashes))) in escaped.iter_mut().zip(backslashes).enumerate() {
        let start = start + index * BLOCK;
        *escaped = u64::from(*end > start);
        while backslashes != 0 {
            let offset = backslashes.trailing_zeros() as usize;
            if start + offset >= *end {
                *end = scan::escape(bytes, start + offset).ok()?.1;
                *escaped |= 2 << offset;
            }
            backslashes &= backslashes - 1;
        }
    }
    Some(escaped)
}

/// Checks all that does not depend on the kind of container. It lists the marks, and returns their number.
#[inline(always)]
fn list_marks<S: Simd>(simd: S, groups: &mut [Group], marks: &mut Vec<u16>) -> Option<usize> {
    let none = Bits::splat(simd, 0);
    let (mut words, mut order) = (Words::new(none), Order::default());
    let (mut faults, mut count) = (none, 0);
    for (index, group) in groups.iter_mut().enumerate() {
        let classes = Classes::load(simd, &group.classes);
        let strings = Bits::load_array(simd, group.strings);
        let tokens = Tokens::of(&classes, Bits::load_array(simd, group.quotes), strings);
        faults |= classes.are(Class::Control) | classes.are(Class::Break) & strings;
        let (word_tails, odd_words) = words.check(&classes, tokens.words, &mut faults);
        let keys = order.check(&tokens, word_tails, group, &mut faults);
        group.switches = [0; LANES];

        let room = grown(marks, count + GROUP + BLOCK).last_chunk_mut()?;
        count += bits::list(
            keys | tokens.opens | tokens.closes | odd_words,
            index * GROUP,
            room,
        );
    }
    (used_lanes(faults) == 0).then_some(count)
}

/// Finds the partner of each opening bracket, and checks the odd words on the way. Returns the number of those.
#[inline(never)]
fn pair_brackets(
    bytes: &[u8],
    marks: &[u16],
    depth: usize,
    partners: &mut [u16],
    groups: &mut [Group],
) -> Option<usize> {
    // Below its highest set bit, `kinds` has a bit for each open container, which is set for an object. The text around
    // them counts as an array.
    const OUTSIDE: u64 = 0b10;
    let (mut kinds, full) = (OUTSIDE, OUTSIDE << depth.min(u64::BITS as usize - 2));
    if !matches!(scan::token(bytes, 0).1, b'[' | b'{') {
        return None;
    }
    // Until a container closes, its partner is the one around it.
    let (mut innermost, mut odd_words) = (0, 0);
    for (index, &at) in marks.iter().enumerate() {
        let (at, before) = (usize::from(at), kinds);
        let byte = *bytes.get(at)?;
        if byte == b'"' {
            continue;
        }
        let is_object = u64::from(byte >> 5 & 1);
        if byte | 0x20 == b'{' {
            if kinds >= full {
                return None;
            }
            kinds = kinds << 1 | is_object;
            (*partners.get_mut(index)?, innermost) = (innermost as u16, index);
        } else if byte | 0x20 == b'}' {
            if kinds & 1 != is_object {
                return None;
            }
            kinds >>= 1;
            innermost = std::mem::replace(partners.get_mut(innermost)?, index as u16).into();
            if kinds == OUTSIDE {
                return (scan::token(bytes, at + 1).0 == bytes.len()).then_some(odd_words);
            }
        } else {
            check_word(bytes, at)?;
            odd_words += 1;
        }
        if (before ^ kinds) & 1 == 1 {
            groups.get_mut(at / GROUP)?.switches[at / BLOCK % LANES] |= 1 << (at % BLOCK);
        }
    }
    None
}

/// Checks that each token is in the kind of container that it needs.
#[inline(always)]
fn check_containers<S: Simd>(simd: S, groups: &[Group]) -> Option<()> {
    let (mut faults, mut carry) = (Bits::splat(simd, 0), 0);
    for group in groups {
        let switches = Bits::load_array(simd, group.switches);
        // A bracket counts as part of the container that is innermost before it.
        let in_object = between(switches, &mut carry) ^ switches;
        faults |= Bits::load_array(simd, group.need_object) & !in_object
            | Bits::load_array(simd, group.need_array) & in_object;
    }
    (used_lanes(faults) == 0).then_some(())
}

/// The bytes of a group by the part that they play.
struct Tokens<S: Simd> {
    /// Each string from its opening quote, without its closing one.
    strings: Bits<S>,
    opening_quotes: Bits<S>,
    closing_quotes: Bits<S>,
    spaces: Bits<S>,
    opens: Bits<S>,
    closes: Bits<S>,
    colons: Bits<S>,
    commas: Bits<S>,
    /// All the rest, which must be numbers and literals.
    words: Bits<S>,
}

impl<S: Simd> Tokens<S> {
    #[inline(always)]
    fn of(classes: &Classes<S>, quotes: Bits<S>, strings: Bits<S>) -> Self {
        let outside = !(strings | quotes);
        let spaces = classes.pair(Class::Space) & outside;
        let opens = classes.pair(Class::OpenArray) & outside;
        let closes = classes.pair(Class::CloseArray) & outside;
        let colons = classes.are(Class::Colon) & outside;
        let commas = classes.are(Class::Comma) & outside;
        Self {
            strings,
            opening_quotes: quotes & strings,
            closing_quotes: quotes & !strings,
            spaces,
            opens,
            closes,
            colons,
            commas,
            words: outside & !(spaces | opens | closes | colons | commas),
        }
    }
}

/// Checks numbers and literals. Its fields are what each operation carries from group to group.
struct Words<S: Simd> {
    words: Bits<S>,
    signs: Bits<S>,
    points: Bits<S>,
    leading_zeros: Bits<S>,
    odd: Bits<S>,
    fraction: u64,
}

impl<S: Simd> Words<S> {
    #[inline(always)]
    fn new(none: Bits<S>) -> Self {
        Self {
            words: none,
            signs: none,
            points: none,
            leading_zeros: none,
            odd: none,
            fraction: 0,
        }
    }

    /// Returns the bytes of `words` without the first of each, and where one is odd.
    #[inline(always)]
    fn check(
        &mut self,
        classes: &Classes<S>,
        words: Bits<S>,
        faults: &mut Bits<S>,
    ) -> (Bits<S>, Bits<S>) {
        // A number that fills a block might be too large for a float.
        *faults = words.simd_eq(u64::MAX).select(words, *faults);
        let tails = words & advance(words, &mut self.words);
        let (heads, digits) = (words & !tails, words & classes.pair(Class::Zero));
        let (signs, points) = (
            heads & classes.are(Class::Minus),
            tails & classes.are(Class::Point),
        );
        let after_sign = advance(signs, &mut self.signs);
        let leading_zeros = (heads | after_sign) & classes.are(Class::Zero);
        *faults |= (after_sign | advance(points, &mut self.points)) & !digits
            | advance(leading_zeros, &mut self.leading_zeros) & digits
            | next_after(points, digits, &mut self.fraction) & points;

        let odd = words & !(digits | signs | points);
        (tails, odd & !advance(odd, &mut self.odd))
    }
}

/// Has the scanner check the odd word around `at`.
#[inline(never)]
fn check_word(bytes: &[u8], at: usize) -> Option<()> {
    let is_numeral = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b'-');
    let start = bytes[..at].iter().rposition(|byte| !is_numeral(byte))? + 1;
    let end = scan::value(bytes, start, 0).ok()?;
    (end > at && matches!(bytes.get(end)?, b',' | b']' | b'}' | ..=b' ')).then_some(())
}

/// Checks the order of tokens. Its fields are what each operation carries from group to group.
#[derive(Default)]
struct Order {
    entry: u64,
    key: u64,
    after_key: u64,
    after_value: u64,
    after_separator: u64,
}

impl Order {
    /// Returns the opening quotes of the strings that start an entry. In an object those are the keys.
    #[inline(always)]
    fn check<S: Simd>(
        &mut self,
        tokens: &Tokens<S>,
        word_tails: Bits<S>,
        group: &mut Group,
        faults: &mut Bits<S>,
    ) -> Bits<S> {
        let &Tokens {
            spaces,
            closes,
            colons,
            commas,
            ..
        } = tokens;
        let entries = next_after(tokens.opens | commas, spaces, &mut self.entry);
        let keys = entries & tokens.opening_quotes;
        let key_ends = next_after(keys, tokens.strings & !keys, &mut self.key);
        let after_key = next_after(key_ends, spaces, &mut self.after_key);

        let values = tokens.closing_quotes | closes | tokens.words;
        let after_value = next_after(values, spaces, &mut self.after_value) & !word_tails;
        let after_separator = next_after(colons | commas, spaces, &mut self.after_separator);

        *faults |= colons & !after_key
            | (after_value & !closes) ^ (commas | colons)
            | after_separator & closes;
        colons.store_array(&mut group.need_object);
        (entries & !(keys | closes) | after_key & !colons).store_array(&mut group.need_array);
        keys
    }
}
