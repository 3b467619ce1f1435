//! Sets of the nine kinds of value, as bits.

use std::ops::{BitAnd, BitOr, Sub};

use crate::value::Data;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kinds(u16);

/// Each kind has three names: the one that the filter `type` gives, and the singular and plural for
/// messages.
const NAMES: [(Kinds, [&str; 3]); 10] = [
    (Kinds::BOOL, ["bool", "a bool", "bools"]),
    (Kinds::NUMBER, ["number", "a number", "numbers"]),
    (Kinds::INT, ["int", "an int", "ints"]),
    (Kinds::FLOAT, ["float", "a float", "floats"]),
    (Kinds::STRING, ["string", "a string", "strings"]),
    (Kinds::TIMESTAMP, ["timestamp", "a timestamp", "timestamps"]),
    (Kinds::DURATION, ["duration", "a duration", "durations"]),
    (Kinds::LIST, ["list", "a list", "lists"]),
    (Kinds::MAP, ["map", "a map", "maps"]),
    (Kinds::NULL, ["null", "null", "nulls"]),
];

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const BOOL: Self = Self(1 << 1);
    pub const INT: Self = Self(1 << 2);
    pub const FLOAT: Self = Self(1 << 3);
    pub const STRING: Self = Self(1 << 4);
    pub const TIMESTAMP: Self = Self(1 << 5);
    pub const DURATION: Self = Self(1 << 6);
    pub const LIST: Self = Self(1 << 7);
    pub const MAP: Self = Self(1 << 8);
    pub const NUMBER: Self = Self(Self::INT.0 | Self::FLOAT.0);
    pub const ALL: Self = Self((1 << 9) - 1);
    pub const NOT_NULL: Self = Self(Self::ALL.0 & !Self::NULL.0);

    pub fn of(data: &Data) -> Self {
        match data {
            Data::Null => Self::NULL,
            Data::Bool(_) => Self::BOOL,
            Data::Int(_) | Data::BigInt(_) => Self::INT,
            Data::Float(_) => Self::FLOAT,
            Data::Str(_) => Self::STRING,
            Data::Timestamp(_) => Self::TIMESTAMP,
            Data::Duration(_) => Self::DURATION,
            Data::List(_) => Self::LIST,
            Data::Map(_) => Self::MAP,
            Data::Opaque(_) => Self::ALL,
        }
    }

    /// Returns the kinds of the values that may equal a value of these kinds.
    pub fn with_equals(self) -> Self {
        let families = [Self::NUMBER, Self::STRING | Self::TIMESTAMP];
        families
            .into_iter()
            .filter(|&family| self.meets(family))
            .fold(self, BitOr::bitor)
    }

    pub fn named(name: &str) -> Option<Self> {
        NAMES
            .iter()
            .find(|(_, names)| names[0] == name)
            .map(|&(kinds, _)| kinds)
    }

    pub fn bits(self) -> u16 {
        self.0
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn is_single(self) -> bool {
        self.0.is_power_of_two()
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn covers(self, other: Self) -> bool {
        (other - self).is_empty()
    }

    /// Returns each kind in the set by itself.
    pub fn each(self) -> impl Iterator<Item = Self> {
        (0..9)
            .map(|bit| Self(1 << bit))
            .filter(move |&kind| self.meets(kind))
    }

    /// Words the set, as in `a number or null`, or with `many`, `numbers or nulls`.
    pub fn described(self, many: bool) -> String {
        let mut left = self;
        let mut words = Vec::new();
        for (kinds, names) in NAMES {
            if left.covers(kinds) {
                left = left - kinds;
                words.push(if many { names[2] } else { names[1] });
            }
        }
        match &words[..] {
            _ if self == Self::ALL => "anything".to_owned(),
            _ if self == Self::NOT_NULL => "anything but null".to_owned(),
            [] => "nothing".to_owned(),
            [only] => (*only).to_owned(),
            [first @ .., last] => format!("{} or {last}", first.join(", ")),
        }
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Kinds {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
