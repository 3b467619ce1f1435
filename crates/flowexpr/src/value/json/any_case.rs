//! Reads the objects of a context for a program that finds keys in any case.

use smallvec::SmallVec;

use super::scan::ScanError;
use super::{Guide, JsonParser};
use crate::value::case::FEW_SEARCHED;
use crate::value::{MapBuilder, Projection, Value};

impl<'a, G: Guide> JsonParser<'a, G> {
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
        let end = self
            .guide
            .members(bytes, open, None, levels_left, |member| {
                let key = self.string(member.key, member.escaped);
                count += 1;
                let Some(inner) = wanted(projection, key) else {
                    skipped.push(key);
                    return Ok(None);
                };
                self.value(member.value, inner, levels_left - 1, entries.entry(key))
                    .map(Some)
            })?;
        if count > FEW_SEARCHED {
            skipped.iter().for_each(|key| _ = entries.place(key));
        }
        *out = Value::Map(entries.finish());
        Ok(end)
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
