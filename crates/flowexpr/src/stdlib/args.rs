//! Taking a value as the type that a function wants, and giving results back.

use crate::error::Error;
use crate::eval::{Evaluated, Machine};
use crate::value::{List, ListBuilder, Map, Timestamp, Value};

impl<'a> Value<'a> {
    #[inline]
    pub(crate) fn string(self) -> Result<&'a str, Error> {
        self.as_str().ok_or_else(|| self.is_not("a string"))
    }

    #[inline]
    pub(crate) fn list(self) -> Result<List<'a>, Error> {
        if let Self::List(list) = self { Ok(list) } else { Err(self.is_not("a list")) }
    }

    #[inline]
    pub(crate) fn map(self) -> Result<Map<'a>, Error> {
        if let Self::Map(map) = self { Ok(map) } else { Err(self.is_not("a map")) }
    }

    /// An int as a position or a count, for which any huge one is as good as another.
    #[inline]
    pub(crate) fn int(self) -> Result<i64, Error> {
        match self {
            Self::Int(int) => Ok(int),
            Self::BigInt(int) => Ok(int.to_f64() as i64),
            _ => Err(self.is_not("an int")),
        }
    }

    /// A timestamp, or a string that is one.
    pub(crate) fn timestamp(self, m: &mut Machine<'_>) -> Result<Timestamp, Error> {
        match self {
            Self::Timestamp(instant) => Ok(instant),
            Self::Str(_) => m.scan(self)?.parse(),
            _ => Err(self.is_not("a timestamp")),
        }
    }
}

impl<'a> Machine<'a> {
    /// A string that the function is about to read through, paid for.
    #[inline]
    pub(crate) fn scan<'v>(&mut self, value: Value<'v>) -> Result<&'v str, Error> {
        let text = value.string()?;
        self.meter.charge_bytes(text.len()).map(|()| text)
    }

    /// A copy of `text` as a result. Its bytes are paid for already.
    pub(crate) fn keep(&self, text: &str) -> Evaluated<'a> {
        Ok(Value::Str(self.arena().alloc_str(text)))
    }

    /// Room for a list of `count` elements, paid for.
    #[inline]
    pub(crate) fn reserve(&mut self, count: usize) -> Result<ListBuilder<'a>, Error> {
        self.meter.charge_stored(count).map(|()| ListBuilder::new(count, self.arena()))
    }

    /// The `count` elements of `items` as a list.
    #[inline]
    pub(crate) fn collect(&mut self, count: usize, items: impl IntoIterator<Item = Value<'a>>) -> Evaluated<'a> {
        let mut list = self.reserve(count)?;
        list.extend(items);
        Ok(list.finish())
    }

    /// A map of two entries with fixed keys, paid for.
    pub(crate) fn pair(&mut self, entries: [(&'static str, Value<'a>); 2]) -> Evaluated<'a> {
        self.meter.charge_stored(4)?;
        Ok(Value::Map(Map::of(self.arena().alloc_slice_copy(&entries), self.arena())))
    }
}
