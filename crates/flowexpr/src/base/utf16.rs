//! Converts between the bytes of a text and its UTF-16 code units, in which editors and JavaScript count.

const BLOCK_BYTES: usize = 256;

/// With this index a conversion reads one short block of the text, in whatever order the offsets come.
#[derive(Clone, Debug)]
pub struct Utf16Index {
    /// For each block of the text, this is the number of units in the characters that start before it.
    before_block: Vec<usize>,
}

/// `text` without the byte order mark that it may start with. Every span in a file counts from after that.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The number of units in the character that `byte` starts, which is 0 if it starts none.
fn units_from(byte: &u8) -> usize {
    usize::from(byte & 0xC0 != 0x80) + usize::from(*byte >= 0xF0)
}

impl Utf16Index {
    /// Indexes `text`, which each of the other methods must be given again.
    pub fn new(text: &str) -> Self {
        let totals = text.as_bytes().chunks(BLOCK_BYTES).scan(0, |total, block| {
            *total += block.iter().map(units_from).sum::<usize>();
            Some(*total)
        });
        Self {
            before_block: [0].into_iter().chain(totals).collect(),
        }
    }

    /// The number of units before the character at the byte `offset`, or in the whole text if that is past its end.
    pub fn units(&self, text: &str, offset: usize) -> usize {
        let offset = text.floor_char_boundary(offset);
        let in_block = &text.as_bytes()[offset - offset % BLOCK_BYTES..offset];
        self.before_block[offset / BLOCK_BYTES] + in_block.iter().map(units_from).sum::<usize>()
    }

    /// The byte offset of the character that holds the unit number `units`, or the end of a text that is shorter.
    pub fn offset(&self, text: &str, units: usize) -> usize {
        let block = self.before_block.partition_point(|&before| before <= units) - 1;
        let start = (block * BLOCK_BYTES).min(text.len());
        let mut seen = self.before_block[block];
        let length = text.as_bytes()[start..].iter().position(|byte| {
            seen += units_from(byte);
            seen > units
        });
        length.map_or(text.len(), |length| start + length)
    }
}

#[cfg(test)]
mod tests {
    use super::Utf16Index;

    #[test]
    fn it_agrees_with_counting_from_the_start() {
        for text in [String::new(), "a".repeat(512), "aé€😀\n".repeat(300)] {
            let index = Utf16Index::new(&text);
            let mut units = 0;
            for (offset, character) in text.char_indices() {
                for inside in 0..character.len_utf8() {
                    assert_eq!(index.units(&text, offset + inside), units);
                }
                for inside in 0..character.len_utf16() {
                    assert_eq!(index.offset(&text, units + inside), offset);
                }
                units += character.len_utf16();
            }
            assert_eq!(index.units(&text, usize::MAX), units);
            assert_eq!(index.offset(&text, units), text.len());
            assert_eq!(index.offset(&text, usize::MAX), text.len());
        }
    }
}
