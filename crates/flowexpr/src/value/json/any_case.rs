//! Reads the objects of a context for a program that finds keys in any case.

use smallvec::SmallVec;

use super::JsonParser;
use super::scan::{self, ScanError};
use crate::value::case::FEW_SEARCHED;
use crate::value::{MapBuilder, Projection, Value};

impl<'a> JsonParser<'a> {
    /// Reads the wanted members of an object, each in every spelling that it has.
    ///
    /// A search in a large map is paid for by its size. So such a map keeps its other keys too, with null for a value,
    /// and the search costs what it would in any other form of the context.
    #[inline(never)]
    pub(super) fn members_in_any_case(
        &self,
        open: usize,
        projection: &Projection,
        levels_left: usize,
        out: &mut Value<'a>,
    ) -> Result<usize, ScanError> {
        let bytes = self.text.as_bytes();
        let mut entries = MapBuilder::new(projection.keys.len(), self.arena);
        let (mut skipped, mut count) = (SmallVec::<[&str; FEW_SEARCHED]>::new(), 0);
        let (mut at, mut more) = scan::open(bytes, open, b'}', levels_left)?;
        while more {
            let member = scan::key(bytes, at)?;
            let mut key = &self.text[member.key];
            if member.escaped {
                key = super::unescaped(key, self.arena);
            }
            at = match wanted(projection, key) {
                Some(inner) => {
                    self.value(member.value, inner, levels_left - 1, entries.entry(key))?
                }
                None => {
                    skipped.push(key);
                    scan::value(bytes, member.value, levels_left - 1)?
                }
            };
            (at, more) = scan::separator(bytes, at, b'}')?;
            count += 1;
        }
        if count > FEW_SEARCHED {
            skipped.iter().for_each(|key| _ = entries.place(key));
        }
        *out = Value::Map(entries.finish());
        Ok(at)
    }
}

/// Returns what `projection` needs of the member `key`, if anything.
#[inline(always)]
fn wanted<'p>(projection: &'p Projection, key: &str) -> Option<&'p Projection> {
    if !projection.keys.may_have(key.len()) {
        None
    } else if key.bytes().any(|byte| byte.is_ascii_uppercase()) {
        let mut lowered = compact_str::CompactString::new(key);
        lowered.make_ascii_lowercase();
        projection.keys.get(&lowered)
    } else {
        projection.keys.get(key)
    }
}
