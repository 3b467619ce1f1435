//! Sorts the bytes of a text into the sixteen classes that JSON tells apart.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::bits::{BLOCK, Bits, LANES};

#[derive(Clone, Copy)]
pub enum Class {
    /// This is zero, so that what lies past the end of a text counts as spaces.
    Space,
    /// The white space that a string may not hold.
    Break,
    Control,
    Backslash,
    OpenArray,
    OpenObject,
    CloseArray,
    CloseObject,
    Zero,
    OtherDigit,
    Point,
    Minus,
    Quote,
    Colon,
    Comma,
    Other,
}

/// The class of each ASCII character.
const TABLE: [u8; 128] = {
    let (mut table, mut byte) = ([0; 128], 0);
    while byte < 128 {
        table[byte as usize] = match byte {
            b' ' => Class::Space,
            b'\t' | b'\n' | b'\r' => Class::Break,
            0..b' ' => Class::Control,
            b'\\' => Class::Backslash,
            b'[' => Class::OpenArray,
            b'{' => Class::OpenObject,
            b']' => Class::CloseArray,
            b'}' => Class::CloseObject,
            b'0' => Class::Zero,
            b'1'..=b'9' => Class::OtherDigit,
            b'.' => Class::Point,
            b'-' => Class::Minus,
            b'"' => Class::Quote,
            b':' => Class::Colon,
            b',' => Class::Comma,
            _ => Class::Other,
        } as u8;
        byte += 1;
    }
    table
};

/// The classes of a group of bytes, as a stream for each of their four bits.
pub type Planes = [[u64; LANES]; 4];

/// [`Planes`] in registers.
pub struct Classes<S: Simd>([Bits<S>; 4]);

impl<S: Simd> Classes<S> {
    #[inline(always)]
    pub fn load(simd: S, planes: &Planes) -> Self {
        Self([
            Bits::load_array(simd, planes[0]),
            Bits::load_array(simd, planes[1]),
            Bits::load_array(simd, planes[2]),
            Bits::load_array(simd, planes[3]),
        ])
    }

    /// The bytes of `class`.
    #[inline(always)]
    pub fn are(&self, class: Class) -> Bits<S> {
        self.pair(class) & self.agree(class, 0)
    }

    /// The bytes of `class`, and of the class that differs from it only in the lowest bit.
    #[inline(always)]
    pub fn pair(&self, class: Class) -> Bits<S> {
        self.agree(class, 3) & self.agree(class, 2) & self.agree(class, 1)
    }

    #[inline(always)]
    fn agree(&self, class: Class, bit: usize) -> Bits<S> {
        if class as u8 >> bit & 1 == 1 {
            self.0[bit]
        } else {
            !self.0[bit]
        }
    }
}

/// Sorts the group at `start`. The text must have at least one block.
#[inline(always)]
pub fn sort<S: Simd>(simd: S, bytes: &[u8], start: usize, planes: &mut Planes) -> Option<()> {
    let (blocks, rest) = bytes[start..].as_chunks();
    if blocks.len() < LANES {
        *planes = Planes::default();
        if !rest.is_empty() {
            sort_block(
                simd,
                bytes.last_chunk()?,
                BLOCK - rest.len(),
                blocks.len(),
                planes,
            );
        }
    }
    for (index, block) in blocks.iter().take(LANES).enumerate() {
        sort_block(simd, block, 0, index, planes);
    }
    Some(())
}

/// Writes lane `index` of each plane, from `block` without its first `skipped` bytes.
#[inline(always)]
fn sort_block<S: Simd>(
    simd: S,
    block: &[u8; BLOCK],
    skipped: usize,
    index: usize,
    planes: &mut Planes,
) {
    let (low, high) = TABLE.split_at(BLOCK);
    // Every byte beyond ASCII has the class of the last character in the table.
    let places = u8x64::load_array_ref(simd, block).min(127);
    let classes =
        u8x64::from_slice(simd, low).concat_swizzle_dyn(u8x64::from_slice(simd, high), places);
    for (bit, plane) in planes.iter_mut().enumerate() {
        plane[index] = (classes & 1 << bit).simd_ne(0).to_bitmask() >> skipped;
    }
}
