//! The core filters, a file for each subject, with the rules of arithmetic and order that they share with operators.
//!
//! Each filter pays for its work before doing it, and checks the types of all its arguments before their values. A
//! helper is `#[inline(always)]` where that compiles it into the filter's own body, so that operands and result stay in
//! registers; the rare cases go to functions that are not inlined.

pub(crate) mod arithmetic;
mod conversions;
mod distinct;
mod each;
pub(crate) mod encodings;
mod json;
mod lists;
mod look_alike;
mod maps;
mod merge;
mod numbers;
pub(crate) mod order;
mod patterns;
mod presence;
mod sort;
pub(crate) mod strings;
mod time;
mod version;
mod zone;

pub(crate) use distinct::Distinct;
pub(crate) use lists::length;

use crate::ir::Function;

/// The filters, under the headings of the reference.
pub(crate) static SUBJECTS: [(&str, &[Function]); 10] = [
    ("Presence", presence::FILTERS),
    ("Each element", each::FILTERS),
    ("Lists", lists::FILTERS),
    ("Strings", strings::FILTERS),
    ("Numbers", numbers::FILTERS),
    ("Conversions", conversions::FILTERS),
    ("Maps", maps::FILTERS),
    ("Patterns", patterns::FILTERS),
    ("Encodings", encodings::FILTERS),
    ("Time", time::FILTERS),
];

pub(crate) fn filters() -> impl Iterator<Item = &'static Function> {
    SUBJECTS.iter().flat_map(|(_, filters)| *filters)
}
