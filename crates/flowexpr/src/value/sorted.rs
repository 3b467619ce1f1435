//! Data with its keys in the order of canonical JSON.

use super::{Data, key_order};
use crate::base::limits::Limits;

impl Data {
    /// The same value with the keys of all its maps in the order of canonical JSON (RFC 8785), down to the default
    /// limit on depth. Parts that are in order already are shared, and are looked through only the first time.
    ///
    /// ```
    /// let data = flowexpr::Data::from_json(r#"{"b": [{"z": 1, "y": 2}], "a": 3}"#)?;
    /// assert_eq!(data.with_sorted_keys().to_string(), r#"{"a":3,"b":[{"y":2,"z":1}]}"#);
    /// # Ok::<(), flowexpr::Error>(())
    /// ```
    #[must_use]
    #[doc(hidden)]
    pub fn with_sorted_keys(&self) -> Self {
        self.sorted_within(Limits::DEFAULT.depth)
    }

    /// Sorts the keys of the maps in the top `levels` levels.
    fn sorted_within(&self, levels: usize) -> Self {
        match self {
            Self::List(list) if !self.is_sorted_within(levels) => {
                Self::list(list.iter().map(|item| item.sorted_within(levels - 1)))
            }
            Self::Map(map) if !self.is_sorted_within(levels) => {
                let mut entries: Vec<_> = map
                    .iter()
                    .map(|(key, value)| (key, value.sorted_within(levels - 1)))
                    .collect();
                entries.sort_unstable_by(|left, right| key_order::utf16(left.0, right.0));
                map.with_entries(entries)
            }
            _ => self.clone(),
        }
    }

    /// Whether the top `levels` levels are sorted already. Each list and map caches its answer.
    fn is_sorted_within(&self, levels: usize) -> bool {
        let Some(levels) = levels.checked_sub(1) else {
            return true;
        };
        match self {
            Self::List(list) => *list
                .has_sorted_keys
                .get_or_init(|| list.iter().all(|item| item.is_sorted_within(levels))),
            Self::Map(map) => *map.has_sorted_keys.get_or_init(|| {
                map.iter()
                    .is_sorted_by(|left, right| key_order::utf16(left.0, right.0).is_le())
                    && map.iter().all(|(_, value)| value.is_sorted_within(levels))
            }),
            _ => true,
        }
    }
}
