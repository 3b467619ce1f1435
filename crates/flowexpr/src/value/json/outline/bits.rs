//! Arithmetic on streams of bits, in which each bit stands for a byte of a text.
//!
//! A stream is handled one group at a time, as a number of 512 bits whose lowest is the first byte. Each operation takes
//! what it carried out of the group before.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, mask64x8, u8x64, u64x8};

/// How many bytes one lane stands for.
pub const BLOCK: usize = 64;
/// How many lanes a group has.
pub const LANES: usize = 8;
/// How many bytes a group stands for.
pub const GROUP: usize = BLOCK * LANES;

pub type Bits<S> = u64x8<S>;

/// Returns a bit for each lane that has any bit set.
#[inline(always)]
pub fn used_lanes<S: Simd>(bits: Bits<S>) -> u64 {
    bits.simd_ne(0).to_bitmask()
}

/// Moves each bit to the next byte. `before` keeps the group for the next call.
#[inline(always)]
pub fn advance<S: Simd>(bits: Bits<S>, before: &mut Bits<S>) -> Bits<S> {
    let lower = std::mem::replace(before, bits).slide::<{ LANES - 1 }>(bits);
    bits << 1 | lower >> 63
}

/// Moves each bit of `marks` to the next byte that is not in `gaps`. No byte may be in both.
#[inline(always)]
pub fn next_after<S: Simd>(marks: Bits<S>, gaps: Bits<S>, carry: &mut u64) -> Bits<S> {
    // Doubling moves a mark by one, and the carry of the addition takes it across a run of gaps.
    let sum = marks + (marks | gaps);
    let (overflows, is_full) = (
        sum.simd_lt(marks).to_bitmask(),
        sum.simd_eq(u64::MAX).to_bitmask(),
    );
    let carries = ((overflows << 1 | *carry) + is_full) ^ is_full;
    *carry = carries >> LANES;
    mask64x8::from_bitmask(marks.simd, carries).select(sum + 1, sum) & !gaps
}

/// Sets the bits from each odd switch up to, but without, the next. `carry` is 1 between the two.
#[inline(always)]
pub fn between<S: Simd>(switches: Bits<S>, carry: &mut u64) -> Bits<S> {
    let mut bits = switches;
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    let mut flipped = bits.simd_gt(u64::MAX >> 1).to_bitmask() << 1 | *carry;
    for shift in [1, 2, 4, 8] {
        flipped ^= flipped << shift;
    }
    *carry = flipped >> LANES & 1;
    mask64x8::from_bitmask(bits.simd, flipped).select(!bits, bits)
}

/// Writes `start` plus the offset of each set bit to `out`, and returns their number.
///
/// It writes whole vectors, because a branch for each bit could not be predicted. So `out` needs a block of spare places.
#[inline(always)]
pub fn list<S: Simd>(bits: Bits<S>, start: usize, out: &mut [u16; GROUP + BLOCK]) -> usize {
    let (simd, mut count) = (bits.simd, 0);
    let offsets = u8x64::from_fn(simd, |offset| offset as u8);
    for (index, &lane) in bits.as_array().iter().enumerate() {
        let (start, out) = ((start + index * BLOCK) as u16, &mut out[count..][..BLOCK]);
        let (low, high) = offsets.compress(mask8x64::from_bitmask(simd, lane)).widen();
        let ones = lane.count_ones() as usize;
        (low + start).store_slice(&mut out[..BLOCK / 2]);
        if ones > BLOCK / 2 {
            std::hint::cold_path();
            (high + start).store_slice(&mut out[BLOCK / 2..]);
        }
        count += ones;
    }
    count
}
