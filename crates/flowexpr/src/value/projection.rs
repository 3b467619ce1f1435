//! The parts of a value that a program can observe.

use super::{Table, case};

/// What is needed of a value. Its type, and all of a scalar, always is.
#[derive(Clone, Default)]
pub(crate) struct Projection {
    pub whole: bool,
    /// What is needed under these keys of a map.
    pub keys: Table<Projection>,
    /// What is needed of each element of a list, which then also keeps its length.
    pub items: Option<Box<Projection>>,
    /// Whether `items` applies to each value of a map too.
    pub any_key: bool,
    /// Whether the program looks at the type, which a declaration may change, even if it needs nothing else.
    pub peeks: bool,
    /// Whether `keys`, which are then ASCII and in lower case, stand for keys in any case.
    pub ignores_case: bool,
}

impl Projection {
    pub const WHOLE: Self = Self {
        whole: true,
        keys: Table::new(),
        items: None,
        any_key: false,
        peeks: false,
        ignores_case: false,
    };

    pub fn whole() -> &'static Self {
        static WHOLE: Projection = Projection::WHOLE;
        &WHOLE
    }

    pub fn nothing() -> &'static Self {
        static NOTHING: Projection = Projection {
            whole: false,
            keys: Table::new(),
            items: None,
            any_key: false,
            peeks: false,
            ignores_case: false,
        };
        &NOTHING
    }

    /// `projection` of each element of a list.
    pub fn of_items(projection: Self) -> Self {
        Self {
            items: Some(Box::new(projection)),
            ..Self::default()
        }
    }

    /// Whether the type alone is needed.
    pub fn is_nothing(&self) -> bool {
        !self.whole && self.keys.is_empty() && self.items.is_none()
    }

    /// Whether the value is at most counted.
    pub fn is_unused(&self) -> bool {
        self.is_nothing() && !self.peeks
    }

    /// What is needed of each element of a list.
    #[inline]
    pub fn of_element(&self) -> Option<&Self> {
        if self.whole {
            Some(self)
        } else {
            self.items.as_deref()
        }
    }

    /// What is needed of every value of a map, unless only some keys are.
    #[inline]
    pub fn of_every_member(&self) -> Option<&Self> {
        match (self.whole, self.any_key) {
            (false, false) => None,
            (false, true) if self.keys.is_empty() => self.items.as_deref(),
            _ => Some(Self::whole()),
        }
    }

    pub fn add(&mut self, other: &Self) {
        if self.whole || other.whole {
            *self = Self::WHOLE;
            return;
        }
        for (key, projection) in other.keys.iter() {
            self.keys
                .get_or_insert_with(key, Self::default)
                .add(projection);
        }
        if let Some(projection) = &other.items {
            self.items.get_or_insert_default().add(projection);
        }
        self.any_key |= other.any_key;
        self.peeks |= other.peeks;
    }

    /// Returns what is needed if keys are found in any case, and numbers and their texts stand for one another.
    pub fn loosened(&self) -> Self {
        if self.whole || !self.keys.keys().all(case::is_plain_key) {
            return Self::WHOLE;
        }
        let mut merged = Table::<Self>::new();
        for (key, inner) in self.keys.iter() {
            let key = key.to_ascii_lowercase();
            merged.get_or_insert_with(&key, Self::default).add(inner);
        }
        Self {
            keys: merged
                .iter()
                .map(|(key, inner)| (key, inner.loosened()))
                .collect(),
            items: self.items.as_ref().map(|items| Box::new(items.loosened())),
            any_key: self.items.is_some(),
            ignores_case: true,
            ..*self
        }
    }

    /// The number of nodes in this tree.
    pub fn size(&self) -> usize {
        1 + self
            .keys
            .iter()
            .map(|(_, projection)| projection.size())
            .sum::<usize>()
            + self
                .items
                .as_ref()
                .map_or(0, |projection| projection.size())
    }
}
