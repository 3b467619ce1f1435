//! The engine's offsets count bytes, and are converted here to those of a JavaScript string.

use std::cell::Cell;
use std::ops::Range;

use flowexpr::Data;
use flowexpr_workflow::internals::without_bom;

/// Counts on from the last offset, so that many spans in order take one pass over the text.
pub struct Units<'t> {
    text: &'t str,
    /// In bytes and in units.
    last: Cell<(usize, usize)>,
}

impl<'t> Units<'t> {
    /// For offsets that count from after a byte order mark, which the string still has.
    pub fn of(text: &'t str) -> Self {
        let body = without_bom(text);
        Self {
            text: body,
            last: Cell::new((0, usize::from(body.len() < text.len()))),
        }
    }

    pub fn span(&self, bytes: &Range<usize>) -> Data {
        Data::list([bytes.start, bytes.end].map(|offset| Data::from(self.at(offset) as u64)))
    }

    pub fn at(&self, offset: usize) -> usize {
        let ((bytes, units), offset) = (self.last.get(), self.text.floor_char_boundary(offset));
        let between = self.text[bytes.min(offset)..bytes.max(offset)]
            .encode_utf16()
            .count();
        let units = if offset < bytes {
            units - between
        } else {
            units + between
        };
        self.last.set((offset, units));
        units
    }
}
