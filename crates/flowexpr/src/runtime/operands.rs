//! Helpers for the bodies of functions: they take an operand as the type that a function wants, and build a result that
//! is paid for.
//!
//! They are inlined into each function, so that its operands stay in registers.

use crate::error::Error;
use crate::runtime::{Evaluated, Machine};
use crate::types::Type;
use crate::value::{List, Map, Recipe, Timestamp, Value};

impl<'a> Value<'a> {
    #[inline(always)]
    pub(crate) fn string(self) -> Result<&'a str, Error> {
        if let Self::Str(text) = self {
            Ok(text)
        } else {
            Err(self.is_not("a string"))
        }
    }

    #[inline(always)]
    pub(crate) fn list(self) -> Result<List<'a>, Error> {
        if let Self::List(list) = self {
            Ok(list)
        } else {
            Err(self.is_not("a list"))
        }
    }

    #[inline(always)]
    pub(crate) fn map(self) -> Result<Map<'a>, Error> {
        if let Self::Map(map) = self {
            Ok(map)
        } else {
            Err(self.is_not("a map"))
        }
    }

    /// Takes an int as a position or a count, for which any huge one is as good as another.
    #[inline(always)]
    pub(crate) fn int(self) -> Result<i64, Error> {
        match self {
            Self::Int(int) => Ok(int),
            Self::BigInt(int) => Ok(int.to_f64() as i64),
            _ => Err(self.is_not("an int")),
        }
    }

    /// Takes a timestamp, or a string that spells one.
    #[inline(always)]
    pub(crate) fn timestamp(self, m: &mut Machine<'_>) -> Result<Timestamp, Error> {
        match self {
            Self::Timestamp(instant) => Ok(instant),
            Self::Str(_) => m.scan(self)?.parse(),
            _ => Err(self.is_not("a timestamp")),
        }
    }
}

impl<'a> Machine<'a> {
    /// Takes a string that the function is about to read through, and pays for its bytes.
    #[inline(always)]
    pub(crate) fn scan<'v>(&mut self, value: Value<'v>) -> Result<&'v str, Error> {
        let text = value.string()?;
        self.meter.charge_bytes(text.len()).map(|()| text)
    }

    /// Converts all of `value` to `ty`. An error calls the value `subject`.
    pub(crate) fn convert(
        &mut self,
        ty: &Type,
        value: Value<'a>,
        subject: &str,
    ) -> Result<Value<'a>, Error> {
        ty.convert_in(self.arena(), &mut self.meter, value, subject)
    }

    /// Copies `text` into the arena as a result. Its bytes are paid for already.
    #[inline]
    pub(crate) fn keep(&self, text: &str) -> Evaluated<'a> {
        Ok(Value::Str(self.arena().alloc_str(text)))
    }

    /// Pays for a list of `count` elements, and lets `fill` write them.
    #[inline(always)]
    pub(crate) fn build(
        &mut self,
        count: usize,
        fill: impl FnOnce(&mut [Value<'a>]),
    ) -> Evaluated<'a> {
        self.meter.charge_stored(count)?;
        Ok(self.filled(count, fill))
    }

    /// Pays for a list of `count` elements, and makes it by `recipe`.
    #[inline(always)]
    pub(crate) fn make(
        &mut self,
        count: usize,
        recipe: Recipe<List<'a>, Map<'a>>,
    ) -> Evaluated<'a> {
        self.meter.charge_stored(count)?;
        Ok(recipe.make(self.arena()))
    }

    /// Builds a list as [`build`](Self::build) does, when its elements are paid for already.
    #[inline(always)]
    pub(crate) fn filled(&self, count: usize, fill: impl FnOnce(&mut [Value<'a>])) -> Value<'a> {
        let values = self.blanks(count);
        fill(values);
        Value::List(List::of(values, self.arena()))
    }

    /// Pays for `count` elements, and makes a list of `items`, of which there are no more than that.
    #[inline(always)]
    pub(crate) fn collect(
        &mut self,
        count: usize,
        items: impl IntoIterator<Item = Value<'a>>,
    ) -> Evaluated<'a> {
        self.meter.charge_stored(count)?;
        Ok(Value::List(List::collect(count, items, self.arena())))
    }

    /// Pays for and builds a list of `count` maps, each of which has the two `keys`.
    #[inline(always)]
    pub(crate) fn pairs(
        &mut self,
        count: usize,
        keys: [&'static str; 2],
        pairs: impl Iterator<Item = (Value<'a>, Value<'a>)>,
    ) -> Evaluated<'a> {
        self.meter.charge_stored(count.saturating_mul(4))?;
        let arena = self.arena();
        let map = |(first, second)| {
            Map::of(
                arena.alloc_with(|| [(keys[0], first), (keys[1], second)]),
                arena,
            )
        };
        self.collect(count, pairs.map(|pair| Value::Map(map(pair))))
    }
}

/// This is the [`Truth`](crate::ir::Truth) of a dialect in which a condition must be a bool.
#[inline(always)]
pub(crate) fn only_bools(
    value: Value<'_>,
    asker: &'static str,
    _position: usize,
) -> Result<bool, Error> {
    if let Value::Bool(verdict) = value {
        Ok(verdict)
    } else {
        Err(no_bool(value.aside(), asker))
    }
}

/// Makes the error for a condition that is no bool. `asker` is an operator, or a phrase such as "a condition".
#[cold]
fn no_bool(value: Value<'_>, asker: &str) -> Error {
    let hint = match value {
        Value::Null => "say what null means with `| default(false)`, or compare with `!= null`",
        Value::Str(_) => {
            "compare it, as in `!= \"\"`, or read the words true and false with `| bool`"
        }
        Value::List(_) | Value::Map(_) => "test its size, as in `| length > 0`",
        _ => "compare it with something",
    };
    let asker = if asker.contains(' ') {
        asker.to_owned()
    } else {
        format!("`{asker}`")
    };
    Error::mistyped(format!("{asker} needs a bool, found {}", value.described())).with_help(hint)
}
