//! Reads the paths of a guard or a formula, and works out its tests and its numbers.
//!
//! Nothing here builds a value or raises an error. A function returns `None` to give up, which it does on anything but
//! numbers below 2^53, short strings, bools and null.

use super::quick_call::is_word;
use crate::base::features::HAS_LOOSE_KEYS;
use crate::ir::function::{Arithmetic, Relation};
use crate::ir::plan::{BranchTest, ConstOrLoad, Load, MOST_TRIED, Numeric};
use crate::ir::prices;
use crate::value::equality::{SHORT_TEXT, agreed};
use crate::value::{AnyRef, DataRef, EXACT_IN_FLOAT, Tag, ToValue, Value, with_data_ref};

/// The slots as a shortcut reads them. Most of its paths start in one slot, the near one, whose form of data is known
/// at compile time. Paths from any other slot, and typed paths, are far and take a slower way.
pub(crate) struct Loader<'s, 'a, P> {
    /// What the near slot holds.
    pub near: P,
    /// The number of the near slot.
    pub slot: u32,
    /// All the slots, for the far paths.
    pub others: &'s [AnyRef<'a>],
}

impl<'a, P: DataRef<'a>> Loader<'_, 'a, P> {
    #[inline(always)]
    pub fn value(&self, load: &Load) -> Option<Value<'a>> {
        if load.slot == self.slot {
            Some(self.near.follow(&load.keys)?.value())
        } else {
            std::hint::cold_path();
            self.far(load).map(Value::aside)
        }
    }

    #[inline(always)]
    fn number(&self, load: &Load) -> Option<f64> {
        small(if load.slot == self.slot {
            self.near.number_at(&load.keys)
        } else {
            std::hint::cold_path();
            self.far_number(load)
        }?)
    }

    #[inline(always)]
    fn text(&self, load: &Load) -> Option<&'a str> {
        short(if load.slot == self.slot {
            self.near.text_at(&load.keys)
        } else {
            std::hint::cold_path();
            self.far(load)?.as_str()
        }?)
    }

    #[inline(never)]
    fn far_number(&self, load: &Load) -> Option<f64> {
        match self.others.get(load.slot as usize) {
            Some(AnyRef::Value(bound)) if load.keys.is_empty() => bound.as_f64(),
            Some(AnyRef::Stored(start)) => start.number_at(&load.keys),
            _ => self.far(load)?.as_f64(),
        }
    }

    /// Follows a path that starts in another slot, or whose declared type must be checked.
    #[inline(never)]
    fn far(&self, load: &Load) -> Option<Value<'a>> {
        let slot = if load.scalar_check.is_some() {
            0
        } else {
            load.slot
        };
        let reached = if slot == self.slot {
            self.near.follow(&load.keys)?.value()
        } else {
            with_data_ref!(*self.others.get(slot as usize)?, |place| place
                .follow(&load.keys)?
                .value())
        };
        load.scalar_check
            .as_ref()
            .map_or(Some(reached), |scalar_check| scalar_check.fit(reached))
    }

    #[inline(always)]
    pub(crate) fn numeric(&self, numeric: &Numeric) -> Option<f64> {
        match numeric {
            Numeric::Const(number) => Some(*number),
            Numeric::Load(load) => self.number(load),
            Numeric::Pair(left, operation, right) => {
                small(operation.on_floats(self.number(left)?, self.number(right)?))
            }
            Numeric::WithConst(left, operation, right) => {
                small(operation.on_floats(self.number(left)?, *right))
            }
            Numeric::Fold(operands) => self.fold(operands),
            Numeric::Length(load) => self.length(load),
        }
    }

    #[inline(never)]
    fn length(&self, load: &Load) -> Option<f64> {
        match self.value(load)? {
            Value::List(list) => Some(list.len() as f64),
            Value::Map(map) => Some(map.len() as f64),
            _ => None,
        }
    }

    /// Works out a run of arithmetic from the left.
    #[inline(never)]
    fn fold(&self, operands: &[(Arithmetic, Numeric)]) -> Option<f64> {
        let ((_, first), rest) = operands.split_first()?;
        let mut total = self.numeric(first)?;
        for (operation, numeric) in rest {
            total = small(operation.on_floats(total, self.numeric(numeric)?))?;
        }
        Some(total)
    }

    /// Returns the verdict of `test`, and adds to `cost` whatever depends on the data. The common tests are tried one
    /// by one, since those branches are predicted better than a jump table.
    #[inline(always)]
    pub(crate) fn holds(&self, test: &BranchTest, cost: &mut u64) -> Option<bool> {
        if let BranchTest::Bound(load, relation, bound) = test {
            return Some(compare(self.number(load)?, *relation, *bound));
        }
        if let BranchTest::IsText(load, text) = test {
            return Some(text.is_text(self.text(load)?));
        }
        if let BranchTest::Numbers(operands, relation) = test {
            return self.numbers(operands, *relation);
        }
        if HAS_LOOSE_KEYS && let BranchTest::IsWord(load, word, wanted, call) = test {
            return match self.text(load) {
                Some(text) => Some(is_word(text, word) == *wanted),
                None => self.call(call, cost),
            };
        }
        if let BranchTest::IsTrue(load, _) = test
            && load.slot == self.slot
            && let Some(verdict) = self.near.bool_at(&load.keys)
        {
            return Some(verdict);
        }
        if let BranchTest::Flag(load, fallback, price) = test {
            return self.flag(load, *fallback, *price, cost);
        }
        if let BranchTest::HasAffix(load, end, affix) = test {
            let part = end.of(self.text(load)?, affix.as_str().len());
            return Some(part.is_some_and(|part| affix.is_text(part)));
        }
        if let BranchTest::IsOneOf(load, names) = test {
            let text = self.text(load)?;
            let tag = Tag::of(text);
            let found = names.iter().position(|name| name.is(tag, text));
            *cost += found.map_or(names.len(), |at| at + 1) as u64;
            return Some(found.is_some());
        }
        if let BranchTest::Member(operands) = test {
            let (verdict, price) = self.member(operands)?;
            *cost += u64::from(price);
            return Some(verdict);
        }
        if HAS_LOOSE_KEYS && let BranchTest::Quick(call) = test {
            return self.call(call, cost);
        }
        self.holds_otherwise(test)
    }

    /// Returns the bool at a path, or else `fallback`, whose `price` it then adds to `cost`.
    #[inline(always)]
    fn flag(&self, load: &Load, fallback: bool, price: u32, cost: &mut u64) -> Option<bool> {
        let near = Some(self.near).filter(|_| load.slot == self.slot)?;
        let (reached, taken) = near.walk(&load.keys);
        match (load.keys.len() - taken, reached.value()) {
            (0, Value::Bool(verdict)) => return Some(verdict),
            (0, Value::Null) | (1, Value::Map(_)) => *cost += u64::from(price),
            _ => return None,
        }
        Some(fallback)
    }

    #[inline(never)]
    fn numbers(&self, [left, right]: &[Numeric; 2], relation: Relation) -> Option<bool> {
        Some(compare(self.numeric(left)?, relation, self.numeric(right)?))
    }

    /// Returns whether the item is in the container, and the fuel that the search costs.
    #[inline(never)]
    fn member<'g>(&self, [item, container]: &'g [ConstOrLoad; 2]) -> Option<(bool, u32)>
    where
        'a: 'g,
    {
        let item = match item {
            ConstOrLoad::Const(data) => data.to_value(),
            ConstOrLoad::Load(load) => self.value(load)?,
        };
        match container {
            ConstOrLoad::Const(data) => search(item, data),
            ConstOrLoad::Load(load) if load.slot == self.slot => {
                search(item, self.near.follow(&load.keys)?)
            }
            ConstOrLoad::Load(load) => search(item, self.far(load)?),
        }
    }

    #[inline(never)]
    fn is_missing(&self, load: &Load, or_null: bool) -> Option<bool> {
        let (last, before) = load.keys.split_last().filter(|_| load.slot == self.slot)?;
        let within = self.near.follow(before)?;
        match within.follow(std::slice::from_ref(last)) {
            Some(found) => match found.value() {
                Value::Opaque(_) => None,
                value => Some(or_null && matches!(value, Value::Null)),
            },
            None => matches!(within.value(), Value::Map(_)).then_some(true),
        }
    }

    /// Returns the verdict of the rarer tests, which [`holds`](Self::holds) leaves.
    #[inline(never)]
    fn holds_otherwise(&self, test: &BranchTest) -> Option<bool> {
        match test {
            BranchTest::IsTrue(load, connective) => match self.value(load)? {
                Value::Bool(verdict) => Some(verdict),
                other => (connective.as_ref()?.truth)(other.aside(), "", 0).ok(),
            },
            BranchTest::IsNull(load) => match self.value(load)? {
                Value::Opaque(_) => None,
                value => Some(matches!(value, Value::Null)),
            },
            BranchTest::Same(left, right) => match (self.value(left)?, self.value(right)?) {
                (Value::Bool(left), Value::Bool(right)) => Some(left == right),
                (left @ Value::Str(_), right) => Some(short_text(left)? == short_text(right)?),
                (left, right) => Some(number(left)? == number(right)?),
            },
            BranchTest::IsMissing { path, or_null } => self.is_missing(path, *or_null),
            BranchTest::Always(verdict) => Some(*verdict),
            BranchTest::Bound(..)
            | BranchTest::Numbers(..)
            | BranchTest::IsText(..)
            | BranchTest::Flag(..)
            | BranchTest::HasAffix(..)
            | BranchTest::IsOneOf(..)
            | BranchTest::IsWord(..)
            | BranchTest::Quick(_)
            | BranchTest::Member(_) => None,
        }
    }
}

/// Returns whether `item` is in a short list or string, and the fuel that the search costs.
#[inline(always)]
fn search<'a>(item: Value<'_>, container: impl DataRef<'a>) -> Option<(bool, u32)> {
    let Some(elements) = container.items() else {
        let text = container.value().as_str()?;
        let part = item.as_str().filter(|_| text.len() <= 16 * MOST_TRIED)?;
        return Some((text.contains(part), prices::of_text(text)));
    };
    let count = Some(elements.len()).filter(|&count| count <= MOST_TRIED)?;
    for (element, tried) in elements.zip(1..) {
        if agreed(item, element.value())? {
            return Some((true, tried));
        }
    }
    Some((false, count as u32))
}

/// Returns whether `relation` holds, without a branch: the two comparisons add up to the position of its bit.
#[inline(always)]
pub(crate) fn compare(left: f64, relation: Relation, right: f64) -> bool {
    relation as u8 >> (u8::from(left >= right) + u8::from(left > right)) & 1 == 1
}

/// Returns `number` if it is below 2^53, where integer and float arithmetic agree.
#[inline(always)]
pub(crate) fn small(number: f64) -> Option<f64> {
    (number.abs() < EXACT_IN_FLOAT).then_some(number)
}

/// Returns `value` as a number that a shortcut can work with.
#[inline(always)]
pub(crate) fn number(value: Value<'_>) -> Option<f64> {
    small(value.as_f64()?)
}

/// Returns `value` as a string that a shortcut can compare.
#[inline(always)]
pub(crate) fn short_text(value: Value<'_>) -> Option<&str> {
    short(value.as_str()?)
}

/// Returns `text` if it is so short that comparing it costs no fuel.
#[inline(always)]
pub(crate) fn short(text: &str) -> Option<&str> {
    (text.len() <= SHORT_TEXT).then_some(text)
}
