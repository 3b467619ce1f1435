//! The engine's offsets count bytes, and are converted here to and from those of a JavaScript string.

use std::ops::Range;

use flowexpr::Data;
use flowexpr::internals::{Utf16Index, without_bom};

/// The engine's offsets count from after a byte order mark, which the string still has.
pub struct Units<'t> {
    body: &'t str,
    index: Utf16Index,
    /// The units of the byte order mark, if there is one.
    mark: usize,
}

impl<'t> Units<'t> {
    pub fn of(text: &'t str) -> Self {
        let body = without_bom(text);
        Self {
            body,
            index: Utf16Index::new(body),
            mark: usize::from(body.len() < text.len()),
        }
    }

    pub fn span(&self, bytes: &Range<usize>) -> Data {
        Data::list([bytes.start, bytes.end].map(|offset| Data::from(self.at(offset) as u64)))
    }

    /// The string's offset for one of the engine's.
    pub fn at(&self, offset: usize) -> usize {
        self.mark + self.index.units(self.body, offset)
    }

    /// The engine's offset for one of the string's.
    pub fn bytes(&self, units: usize) -> usize {
        self.index
            .offset(self.body, units.saturating_sub(self.mark))
    }
}
