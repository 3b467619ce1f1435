//! What one test of a guard can ask.
//!
//! A check builds no values and raises no errors. It knows only what every dialect agrees on:
//! numbers below 2^53, short strings, bools and null. On anything else it gives up.

use std::sync::Arc;

use crate::ir::Connective;
use crate::ir::function::{Affix, Arithmetic, Relation};
use crate::stdlib::strings::{ends_with, starts_with};
use crate::types::ScalarCheck;
use crate::value::equality::{SHORT_TEXT, agreed};
use crate::value::{Data, EXACT_IN_FLOAT, Key, Name, Node, Place, ToValue, Value, with_place, with_values};

/// The longest list, and in units of fuel the longest string, that a guard looks through.
pub(crate) const MOST_TRIED: usize = 64;

/// Is no slot, and so keeps a read off the quickest way.
pub(crate) const CHECKED: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(crate) enum Check {
    /// A path against a number, which is the most common test of all.
    Bound(Read, Relation, f64),
    Numbers(Box<[Term; 2]>, Relation),
    IsText(Read, Name),
    /// A bool, or anything else if there is a rule for its truth.
    IsTrue(Read, Option<&'static Connective>),
    IsNull(Read),
    Same(Read, Read),
    /// Whether the last key is not in its map. With the flag, a null counts as that too.
    IsMissing(Read, bool),
    HasAffix(Read, Affix, Name),
    /// Whether the first is in the second. It adds to its test's cost, by no more than [`MOST_TRIED`].
    Member(Box<[Operand; 2]>),
    Always(bool),
}

#[derive(Clone, Debug)]
pub(crate) enum Operand {
    Const(Data),
    Read(Read),
}

#[derive(Clone, Debug)]
pub(crate) enum Term {
    Const(f64),
    Read(Read),
    /// The number of elements of a list or map.
    Length(Read),
    Pair(Read, Arithmetic, Read),
    WithConst(Read, Arithmetic, f64),
    /// Starts from the first term; its operation is not used.
    Run(Box<[(Arithmetic, Term)]>),
}

#[derive(Clone)]
pub(crate) struct Read {
    /// [`CHECKED`] for a declared path, which starts in the context.
    pub slot: u32,
    pub keys: Arc<[Key]>,
    pub leaf: Option<Arc<ScalarCheck>>,
}

/// What a guard reads. Most of its paths start at one place, whose form is known.
pub(crate) struct Scope<'s, 'a, P> {
    pub near: P,
    /// The slot that `near` stands for.
    pub slot: u32,
    pub others: &'s [Node<'a>],
}

impl<'a, P: Place<'a>> Scope<'_, 'a, P> {
    #[inline(always)]
    fn value(&self, read: &Read) -> Option<Value<'a>> {
        if read.slot == self.slot {
            Some(self.near.follow(&read.keys)?.value())
        } else {
            std::hint::cold_path();
            self.far(read).map(Value::aside)
        }
    }

    #[inline(always)]
    fn number(&self, read: &Read) -> Option<f64> {
        small(if read.slot == self.slot {
            self.near.number_at(&read.keys)
        } else {
            std::hint::cold_path();
            self.far_number(read)
        }?)
    }

    #[inline(always)]
    fn text(&self, read: &Read) -> Option<&'a str> {
        short(if read.slot == self.slot {
            self.near.text_at(&read.keys)
        } else {
            std::hint::cold_path();
            self.far(read)?.as_str()
        }?)
    }

    #[inline(never)]
    fn far_number(&self, read: &Read) -> Option<f64> {
        match self.others.get(read.slot as usize) {
            Some(Node::Value(bound)) if read.keys.is_empty() => bound.as_f64(),
            Some(Node::Stored(start)) => start.number_at(&read.keys),
            _ => self.far(read)?.as_f64(),
        }
    }

    #[inline(never)]
    fn far(&self, read: &Read) -> Option<Value<'a>> {
        let slot = if read.leaf.is_some() { 0 } else { read.slot };
        let reached = if slot == self.slot {
            self.near.follow(&read.keys)?.value()
        } else {
            with_place!(*self.others.get(slot as usize)?, |place| place.follow(&read.keys)?.value())
        };
        read.leaf.as_ref().map_or(Some(reached), |leaf| leaf.fit(reached))
    }

    #[inline(always)]
    pub(crate) fn term(&self, term: &Term) -> Option<f64> {
        match term {
            Term::Const(number) => Some(*number),
            Term::Read(read) => self.number(read),
            Term::Pair(left, operation, right) => small(operation.on_floats(self.number(left)?, self.number(right)?)),
            Term::WithConst(left, operation, right) => small(operation.on_floats(self.number(left)?, *right)),
            Term::Run(terms) => self.run(terms),
            Term::Length(read) => self.length(read),
        }
    }

    #[inline(never)]
    fn length(&self, read: &Read) -> Option<f64> {
        match self.value(read)? {
            Value::List(list) => Some(list.len() as f64),
            Value::Map(map) => Some(map.len() as f64),
            _ => None,
        }
    }

    #[inline(never)]
    fn run(&self, terms: &[(Arithmetic, Term)]) -> Option<f64> {
        let ((_, first), rest) = terms.split_first()?;
        let mut total = self.term(first)?;
        for (operation, term) in rest {
            total = small(operation.on_floats(total, self.term(term)?))?;
        }
        Some(total)
    }

    #[inline(always)]
    pub(crate) fn holds(&self, check: &Check, cost: &mut u64) -> Option<bool> {
        if let Check::Bound(read, relation, bound) = check {
            return Some(compare(self.number(read)?, *relation, *bound));
        }
        if let Check::IsText(read, text) = check {
            return Some(text.is_text(self.text(read)?));
        }
        if let Check::Numbers(terms, relation) = check {
            return self.numbers(terms, *relation);
        }
        if let Check::IsTrue(read, _) = check
            && read.slot == self.slot
            && let Some(verdict) = self.near.bool_at(&read.keys)
        {
            return Some(verdict);
        }
        if let Check::Member(operands) = check {
            let (verdict, price) = self.member(operands)?;
            *cost += u64::from(price);
            return Some(verdict);
        }
        self.holds_otherwise(check)
    }

    #[inline(never)]
    fn numbers(&self, [left, right]: &[Term; 2], relation: Relation) -> Option<bool> {
        Some(compare(self.term(left)?, relation, self.term(right)?))
    }

    #[inline(never)]
    fn member<'g>(&self, [item, container]: &'g [Operand; 2]) -> Option<(bool, u32)>
    where
        'a: 'g,
    {
        let value = |operand: &'g Operand| match operand {
            Operand::Const(data) => Some(data.to_value()),
            Operand::Read(read) => self.value(read),
        };
        match (value(item)?, value(container)?) {
            (Value::Str(part), Value::Str(text)) if text.len() <= 16 * MOST_TRIED => {
                Some((text.contains(part), text.len() as u32 / 16))
            }
            (item, Value::List(list)) => with_values!(list, |elements| {
                let count = Some(elements.len()).filter(|&count| count <= MOST_TRIED)?;
                for (element, tried) in elements.zip(1..) {
                    if agreed(item, element)? {
                        return Some((true, tried));
                    }
                }
                Some((false, count as u32))
            }),
            _ => None,
        }
    }

    #[inline(never)]
    fn is_missing(&self, read: &Read, null_too: bool) -> Option<bool> {
        let (last, before) = read.keys.split_last().filter(|_| read.slot == self.slot)?;
        let within = self.near.follow(before)?;
        match within.follow(std::slice::from_ref(last)) {
            Some(found) => Some(null_too && matches!(found.value(), Value::Null)),
            None => matches!(within.value(), Value::Map(_)).then_some(true),
        }
    }

    #[inline(never)]
    fn holds_otherwise(&self, check: &Check) -> Option<bool> {
        match check {
            Check::IsTrue(read, connective) => match self.value(read)? {
                Value::Bool(verdict) => Some(verdict),
                other => (connective.as_ref()?.truth)(other.aside(), "", 0).ok(),
            },
            Check::IsNull(read) => match self.value(read)? {
                Value::Opaque(_) => None,
                value => Some(matches!(value, Value::Null)),
            },
            Check::Same(left, right) => match (self.value(left)?, self.value(right)?) {
                (Value::Bool(left), Value::Bool(right)) => Some(left == right),
                (left @ Value::Str(_), right) => Some(short_text(left)? == short_text(right)?),
                (left, right) => Some(number(left)? == number(right)?),
            },
            Check::IsMissing(read, null_too) => self.is_missing(read, *null_too),
            Check::HasAffix(read, Affix::Prefix, affix) => Some(starts_with(self.text(read)?, affix.as_str())),
            Check::HasAffix(read, Affix::Suffix, affix) => Some(ends_with(self.text(read)?, affix.as_str())),
            Check::Always(verdict) => Some(*verdict),
            Check::Bound(..) | Check::Numbers(..) | Check::IsText(..) | Check::Member(_) => None,
        }
    }
}

#[inline(always)]
pub(crate) fn compare(left: f64, relation: Relation, right: f64) -> bool {
    relation as u8 >> (u8::from(left >= right) + u8::from(left > right)) & 1 == 1
}

/// Below 2^53, integer and float arithmetic agree.
#[inline(always)]
pub(crate) fn small(number: f64) -> Option<f64> {
    (number.abs() < EXACT_IN_FLOAT).then_some(number)
}

#[inline(always)]
pub(crate) fn number(value: Value<'_>) -> Option<f64> {
    small(value.as_f64()?)
}

#[inline(always)]
pub(crate) fn short_text(value: Value<'_>) -> Option<&str> {
    short(value.as_str()?)
}

#[inline(always)]
pub(crate) fn short(text: &str) -> Option<&str> {
    (text.len() <= SHORT_TEXT).then_some(text)
}

impl std::fmt::Debug for Read {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.leaf.is_some() {
            write!(f, "typed $0{:?}", self.keys)
        } else {
            write!(f, "${}{:?}", self.slot, self.keys)
        }
    }
}
