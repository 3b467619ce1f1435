//! Borrowed lists, which a program has built in its arena or which belong to the host.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use bumpalo::Bump;

use super::{
    AnyRef, DataList, Elements, HostList, Key, Map, Measure, Recipe, ToValue, Value, with_values,
};

/// A borrowed list.
#[derive(Clone, Copy)]
pub struct List<'a>(Repr<'a>);

#[derive(Clone, Copy)]
enum Repr<'a> {
    /// The list is behind a thin pointer, which keeps a [`Value`] at three words.
    Built(&'a Built<'a>),
    Host(&'a dyn HostList),
}

/// A list that a program has built or sliced.
struct Built<'a> {
    /// The list's own values, or a part of another list.
    items: Elements<'a>,
    measure: OnceCell<Measure>,
}

impl<'a> List<'a> {
    /// A view of the host's list.
    #[inline]
    pub fn new(host: &'a dyn HostList) -> Self {
        Self(Repr::Host(host))
    }

    /// Makes a list of `items`, which are not copied.
    #[inline]
    pub(crate) fn of(items: &'a [Value<'a>], arena: &'a Bump) -> Self {
        // Fuel is charged by the element, so an empty list must take no memory.
        static EMPTY: Vec<bool> = Vec::new();
        if items.is_empty() {
            return Self::new(&EMPTY);
        }
        Self::built(Elements::Built(items.iter()), arena)
    }

    /// Collects `items`, of which there are at most `count`, into the arena.
    #[inline(always)]
    pub(crate) fn collect(
        count: usize,
        items: impl IntoIterator<Item = Value<'a>>,
        arena: &'a Bump,
    ) -> Self {
        let (mut items, mut lacking) = (items.into_iter(), 0);
        let values = arena.alloc_slice_fill_with(count, |_| {
            items.next().unwrap_or_else(|| {
                lacking += 1;
                Value::Null
            })
        });
        Self::of(&values[..count - lacking], arena)
    }

    /// Copies the elements to the start of `out`, and returns the rest of `out`.
    #[inline(never)]
    pub(crate) fn copy_to<'o>(self, out: &'o mut [Value<'a>]) -> &'o mut [Value<'a>] {
        let count = with_values!(self, |values| values
            .zip(&mut *out)
            .map(|(value, out)| *out = value)
            .count());
        &mut out[count..]
    }

    /// Copies the elements in reverse order to `out`, which has the same length.
    #[inline(never)]
    pub(crate) fn copy_reversed_to(self, out: &mut [Value<'a>]) {
        with_values!(self, |values| values
            .zip(out.iter_mut().rev())
            .for_each(|(value, out)| *out = value));
    }

    #[inline(always)]
    fn built(items: Elements<'a>, arena: &'a Bump) -> Self {
        Self(Repr::Built(arena.alloc_with(|| Built {
            items,
            measure: OnceCell::new(),
        })))
    }

    /// Returns a view of the elements in `range`, which must lie within the list.
    #[inline]
    pub(crate) fn part(self, range: Range<usize>, arena: &'a Bump) -> Self {
        let items = match self.elements() {
            Elements::Built(items) => Elements::Built(items.as_slice()[range].iter()),
            Elements::Stored(items) => Elements::Stored(items.as_slice()[range].iter()),
            Elements::Packed(items) => Elements::Packed(items.as_slice()[range].iter()),
            Elements::Json(items) => Elements::Json(items.as_slice()[range].iter()),
            Elements::Host(host, all) => {
                Elements::Host(host, all.start + range.start..all.start + range.end)
            }
        };
        Self::built(items, arena)
    }

    /// How this list is made from others, if it is deferred or is a part of a list that its host copies in bulk.
    pub(super) fn recipe(self) -> Option<Recipe<Self, Map<'a>>> {
        match self.0 {
            Repr::Host(host) => host.recipe(),
            Repr::Built(built) => match &built.items {
                Elements::Host(host, range) if host.is_bulk() => {
                    Some(Recipe::Part(Self::new(*host), range.clone()))
                }
                _ => None,
            },
        }
    }

    /// The number of elements.
    #[inline]
    pub fn len(self) -> usize {
        match self.0 {
            Repr::Built(built) => built.items.len(),
            Repr::Host(host) => host.count(),
        }
    }

    /// Whether there are no elements.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at `index`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn get(self, index: usize) -> Option<Value<'a>> {
        match self.0 {
            Repr::Built(Built {
                items: Elements::Built(items),
                ..
            }) => items.as_slice().get(index).copied(),
            Repr::Built(built) => built.items.get(index).map(Value::aside),
            Repr::Host(host) => host.element(index).map(Value::aside),
        }
    }

    /// The position that `key` names in this list, which has `length` elements.
    #[inline(always)]
    pub(crate) fn position_of(self, key: &Key, length: usize) -> Option<usize> {
        key.position_in(length)
            .or_else(|| self.position_of_field(key.name()?))
    }

    /// The position of the field `name`, if this is a named tuple that has it.
    #[cold]
    #[inline(never)]
    pub(crate) fn position_of_field(self, name: &str) -> Option<usize> {
        self.host()?
            .field_names()
            .iter()
            .position(|field| *field == name)
    }

    pub(crate) fn is_tuple(self) -> bool {
        self.host().is_some_and(HostList::is_tuple)
    }

    /// The elements in order.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Value<'a>> {
        self.elements().map(AnyRef::value)
    }

    /// The host's list, unless a program built this one and it has elements.
    pub fn host(self) -> Option<&'a dyn HostList> {
        if let Repr::Host(host) = self.0 {
            Some(host)
        } else {
            None
        }
    }

    /// Returns the cached measure, or calls `compute`. The measure of a host's list is never cached.
    #[inline]
    pub(super) fn measure(self, compute: impl FnOnce() -> Option<Measure>) -> Option<Measure> {
        match self.0 {
            Repr::Built(built) => Measure::remembered(Some(&built.measure), None, compute),
            Repr::Host(host) => {
                Measure::remembered(None, host.stored().map(|list| &list.measure), compute)
            }
        }
    }

    /// The owned list behind this view, if it is [`Data`](super::Data).
    #[inline]
    pub(crate) fn stored(self) -> Option<&'a Arc<DataList>> {
        self.host()?.stored()
    }

    /// Iterates over the elements in the form in which they are stored.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn elements(self) -> Elements<'a> {
        match self.0 {
            Repr::Built(built) => built.items.clone(),
            Repr::Host(host) => host
                .known_elements()
                .unwrap_or_else(|| Elements::Host(host, 0..host.count())),
        }
    }
}

/// A list that grows in the arena. The caller charges the fuel for each element.
pub(crate) struct ListBuilder<'a>(bumpalo::collections::Vec<'a, Value<'a>>);

impl<'a> ListBuilder<'a> {
    /// The most elements that one call of [`grow`](Self::grow) can add.
    pub const BATCH: usize = 32;

    #[inline]
    pub fn new(capacity: usize, arena: &'a Bump) -> Self {
        Self(bumpalo::collections::Vec::with_capacity_in(capacity, arena))
    }

    #[inline]
    pub fn push(&mut self, item: Value<'a>) {
        self.0.push(item);
    }

    #[inline]
    pub fn as_slice(&self) -> &[Value<'a>] {
        &self.0
    }

    /// Appends a null and returns it, so that the caller can write an element in place.
    #[inline(always)]
    pub fn next_entry(&mut self) -> &mut Value<'a> {
        let at = self.0.len();
        self.0.push(Value::Null);
        &mut self.0[at]
    }

    /// Appends `count` nulls and returns them, so that the caller can write elements in place.
    #[inline(always)]
    pub fn grow(&mut self, count: usize) -> &mut [Value<'a>] {
        let start = self.0.len();
        self.0
            .extend_from_slice_copy(&const { [Value::Null; ListBuilder::BATCH] }[..count]);
        &mut self.0[start..]
    }

    /// The elements from `start` on.
    #[inline]
    pub fn tail(&mut self, start: usize) -> &mut [Value<'a>] {
        &mut self.0[start..]
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    /// Frees the spare capacity if that is most of the list, because no fuel was charged for it.
    #[inline(never)]
    pub fn give_back_room(&mut self) {
        if self.0.len() < self.0.capacity() / 4 {
            self.0.shrink_to_fit();
        }
    }

    #[inline]
    pub fn finish(self) -> Value<'a> {
        let arena = self.0.bump();
        Value::List(List::of(self.0.into_bump_slice(), arena))
    }
}

impl<'a> Extend<Value<'a>> for ListBuilder<'a> {
    #[inline(always)]
    fn extend<I: IntoIterator<Item = Value<'a>>>(&mut self, items: I) {
        for item in items {
            *self.next_entry() = item;
        }
    }
}

impl ToValue for List<'_> {
    fn to_value(&self) -> Value<'_> {
        Value::List(*self)
    }
}

/// A tuple in the arena.
pub(crate) struct Tuple<'a> {
    pub items: List<'a>,
    pub names: &'a [&'a str],
}

impl HostList for Tuple<'_> {
    fn count(&self) -> usize {
        self.items.len()
    }

    fn element(&self, index: usize) -> Option<Value<'_>> {
        self.items.get(index)
    }

    fn field_names(&self) -> Vec<&str> {
        self.names.to_vec()
    }

    fn is_tuple(&self) -> bool {
        true
    }
}
