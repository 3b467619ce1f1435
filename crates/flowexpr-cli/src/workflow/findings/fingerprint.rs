//! The hash of a line by which GitHub's code scanning recognises a finding again after the file has changed.
//!
//! GitHub's action for uploads works out the same hash, and warns of a log that has another. It covers the next 100
//! UTF-16 units from the start of the line, without spaces and tabs and with every line break as a line feed.

use std::collections::HashMap;
use std::iter;

const UNITS_HASHED: usize = 100;
const BASE: u64 = 37;
const END_OF_FILE: u16 = 0xFFFF;

/// The fingerprint of each line of `text`. Lines with the same hash are numbered from 1.
pub(super) fn of_lines(text: &str) -> Vec<String> {
    let text = text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace([' ', '\t'], "");
    let units: Vec<_> = text.encode_utf16().chain([END_OF_FILE]).collect();
    let starts = (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n'));
    let mut counts = HashMap::<u64, usize>::new();
    let fingerprint = |start: usize| {
        let padded = units[start..]
            .iter()
            .chain(iter::repeat(&0))
            .take(UNITS_HASHED);
        let hash = padded.fold(0u64, |hash, &unit| {
            hash.wrapping_mul(BASE).wrapping_add(unit.into())
        });
        let count = counts.entry(hash).or_default();
        *count += 1;
        format!("{hash:x}:{count}")
    };
    starts.map(fingerprint).collect()
}
