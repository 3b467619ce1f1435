//! Lists: built in the arena, or the host's.

use std::cell::OnceCell;
use std::ops::Range;
use std::slice;
use std::sync::Arc;

use bumpalo::Bump;

use super::{Measure, Value};
use crate::data::{Data, DataList, HostList, Node, ToValue};

/// A borrowed list.
#[derive(Clone, Copy)]
pub struct List<'a>(Repr<'a>);

#[derive(Clone, Copy)]
enum Repr<'a> {
    /// Behind a thin pointer, which keeps a [`Value`] at three words.
    Built(&'a Built<'a>),
    Host(&'a dyn HostList),
}

struct Built<'a> {
    items: &'a [Value<'a>],
    measure: OnceCell<Measure>,
}

impl<'a> List<'a> {
    /// A view of the host's list.
    #[inline]
    pub fn new(host: &'a dyn HostList) -> Self {
        Self(Repr::Host(host))
    }

    pub(crate) fn of(items: &'a [Value<'a>], arena: &'a Bump) -> Self {
        // No element pays for the room of an empty list.
        static EMPTY: Vec<bool> = Vec::new();
        if items.is_empty() {
            return Self::new(&EMPTY);
        }
        Self(Repr::Built(arena.alloc(Built { items, measure: OnceCell::new() })))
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
    #[inline]
    pub fn get(self, index: usize) -> Option<Value<'a>> {
        match self.0 {
            Repr::Built(built) => built.items.get(index).copied(),
            Repr::Host(host) => host.element(index),
        }
    }

    /// The elements in order.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Value<'a>> {
        self.nodes().map(Node::value)
    }

    /// The host's list, unless a program built this one and it has elements.
    pub fn host(self) -> Option<&'a dyn HostList> {
        if let Repr::Host(host) = self.0 { Some(host) } else { None }
    }

    /// The measure that `take` gives, which is remembered unless the list is the host's.
    #[inline]
    pub(super) fn measure(self, take: impl FnOnce() -> Option<Measure>) -> Option<Measure> {
        match self.0 {
            Repr::Built(built) => Measure::remembered(Some(&built.measure), None, take),
            Repr::Host(host) => Measure::remembered(None, host.stored().map(|list| &list.measure), take),
        }
    }

    pub(crate) fn stored(self) -> Option<&'a Arc<DataList>> {
        self.host()?.stored()
    }

    #[inline]
    pub(crate) fn nodes(self) -> Nodes<'a> {
        match self.0 {
            Repr::Built(built) => Nodes::Built(built.items.iter()),
            Repr::Host(host) => match (host.stored(), host.json()) {
                (Some(stored), _) => Nodes::Stored(stored.iter()),
                (_, Some(json)) => Nodes::Json(json.iter()),
                _ => Nodes::Host(host, 0..host.count()),
            },
        }
    }
}

pub(crate) enum Nodes<'a> {
    Built(slice::Iter<'a, Value<'a>>),
    Stored(slice::Iter<'a, Data>),
    Json(slice::Iter<'a, serde_json::Value>),
    Host(&'a dyn HostList, Range<usize>),
}

impl<'a> Iterator for Nodes<'a> {
    type Item = Node<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Node<'a>> {
        match self {
            Self::Built(items) => items.next().map(|item| Node::Value(*item)),
            Self::Stored(items) => items.next().map(Node::Stored),
            Self::Json(items) => items.next().map(Node::Json),
            // A host's list may shrink under us; the promised length still has to hold.
            Self::Host(host, range) => range.next().map(|at| Node::Value(host.element(at).unwrap_or(Value::Null))),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Built(items) => items.size_hint(),
            Self::Stored(items) => items.size_hint(),
            Self::Json(items) => items.size_hint(),
            Self::Host(_, range) => range.size_hint(),
        }
    }
}

impl ExactSizeIterator for Nodes<'_> {}

/// A list that grows in the arena. Whoever pushes has paid for the element.
pub(crate) struct ListBuilder<'a>(bumpalo::collections::Vec<'a, Value<'a>>);

impl<'a> ListBuilder<'a> {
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

    /// Adds a null, to be overwritten.
    #[inline(always)]
    pub fn next_entry(&mut self) -> &mut Value<'a> {
        let at = self.0.len();
        self.0.push(Value::Null);
        &mut self.0[at]
    }

    #[inline]
    pub fn finish(self) -> Value<'a> {
        let arena = self.0.bump();
        Value::List(List::of(self.0.into_bump_slice(), arena))
    }
}

impl<'a> Extend<Value<'a>> for ListBuilder<'a> {
    fn extend<I: IntoIterator<Item = Value<'a>>>(&mut self, items: I) {
        self.0.extend(items);
    }
}

impl ToValue for List<'_> {
    fn to_value(&self) -> Value<'_> {
        Value::List(*self)
    }
}
