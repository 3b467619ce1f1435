//! The outline of a valid text: where its keys are, and where each array and object ends.
//!
//! With AVX-512 one is made faster than the scanner reads the text, and the parser then goes straight to the members
//! that it wants. Like any shortcut it raises no errors. It gives up, and the scanner finds the fault.

mod bits;
mod classes;
mod survey;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::ops::Range;

use bumpalo::Bump;
use fearless_simd::{Level, Simd};

use super::scan::{self, Member, ScanError};
use super::{Guide, JsonParser};
use crate::base::features::HAS_SHORTCUTS;
use crate::value::{Projection, Value};

/// The lengths of text that get an outline. A shorter one does not repay it. The end lets positions fit in 16 bits, and
/// bounds the memory that a thread keeps.
const LENGTHS: Range<usize> = 600..(1 << 16) - bits::GROUP;

/// With more wanted keys than this, few members could be told from them by their first byte.
const MOST_INITIALS: usize = 8;

/// After a text that did not repay its outline, this many go without one. A program's next text is likely to be similar.
const PAUSE: u8 = 200;

/// What a thread keeps from one text to the next.
#[derive(Default)]
struct Spare {
    outline: Outline,
    /// What is left of each pause. A projection's address picks its entry, so that one program seldom holds up another.
    pauses: [u8; 31],
}

thread_local! {
    static SPARE: RefCell<Spare> = RefCell::default();
}

/// Whether an outline could repay itself.
#[inline(always)]
pub fn suits(text: &str, projection: &Projection) -> bool {
    HAS_SHORTCUTS && !projection.whole && LENGTHS.contains(&text.len())
}

/// Reads a text that [`suits`] into `out` by its outline, or gives up.
#[inline(never)]
pub fn read<'a>(
    text: &'a str,
    projection: &Projection,
    depth: usize,
    arena: &'a Bump,
    out: &mut Value<'a>,
) -> Option<()> {
    // With narrower vectors the scanner is as fast.
    let simd = Level::new().as_avx512()?;
    let with_spare = |spare: &RefCell<Spare>| {
        let Spare { outline, pauses } = &mut *spare.borrow_mut();
        let pause = &mut pauses[std::ptr::from_ref(projection).addr() % pauses.len()];
        if *pause > 0 {
            *pause -= 1;
            return None;
        }
        outline.fill(simd, text.as_bytes(), depth)?;
        let parser = JsonParser::new(text, arena, &*outline);
        parser.value(0, projection, depth, out).ok()?;
        if outline.scanned.get() > text.len() / 3 {
            *pause = PAUSE;
        }
        Some(())
    };
    SPARE.try_with(with_spare).ok()?
}

/// The lists are reused, so they go on with entries that mean nothing.
#[derive(Default)]
struct Outline {
    /// The position of each bracket and of each key's opening quote. Some values are among them too, but no string that is
    /// the value of a member.
    marks: Vec<u16>,
    /// For each mark that opens a container, the index of the one that closes it.
    partners: Vec<u16>,
    groups: Vec<survey::Group>,
    /// The parser has left the marks before this index behind.
    passed: Cell<usize>,
    /// About how many bytes the scanner has had to read all the same.
    scanned: Cell<usize>,
}

impl Outline {
    /// Makes this the outline of `bytes`, if they are valid within `depth` levels.
    #[inline(always)]
    fn fill(&mut self, simd: impl Simd, bytes: &[u8], depth: usize) -> Option<()> {
        self.passed.set(0);
        simd.vectorize(
            #[inline(always)]
            || survey::survey(simd, bytes, depth, self),
        )
    }
}

impl Guide for &Outline {
    #[inline(always)]
    fn members(
        self,
        bytes: &[u8],
        open: usize,
        wanted: Option<&Projection>,
        _levels_left: usize,
        mut visit: impl FnMut(Member) -> Result<Option<usize>, ScanError>,
    ) -> Result<usize, ScanError> {
        let (marks, initials) = (&self.marks[..], wanted.map_or(u64::MAX, initials));
        let mut index = self.passed.get();
        while usize::from(marks[index]) < open {
            index += 1;
        }
        loop {
            index += 1;
            let at = usize::from(marks[index]);
            match bytes[at] {
                b'"' if initials & bit(bytes[at + 1]) != 0 => {
                    self.passed.set(index + 1);
                    let member = scan::key(bytes, at)?;
                    let key_end = member.value;
                    // The members of an object have counted themselves.
                    let end = visit(member)?.filter(|end| bytes[end - 1] != b'}');
                    self.scanned.update(|sum| sum + end.unwrap_or(key_end) - at);
                }
                b'[' | b'{' => index = self.partners[index].into(),
                b'}' => {
                    self.passed.set(index);
                    return Ok(at + 1);
                }
                _ => {}
            }
        }
    }
}

/// Returns a bit for each byte that may follow the opening quote of a wanted key.
#[inline(always)]
fn initials(wanted: &Projection) -> u64 {
    if wanted.keys.len() > MOST_INITIALS {
        return u64::MAX;
    }
    let initial = |key: &str| bit(key.bytes().next().unwrap_or(b'"'));
    // An escape may stand for anything.
    wanted
        .keys
        .keys()
        .fold(bit(b'\\'), |bits, key| bits | initial(key))
}

#[inline(always)]
fn bit(byte: u8) -> u64 {
    1 << (byte % 64)
}
