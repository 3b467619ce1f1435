//! What one test of a guard can ask.
//!
//! A test builds no values and raises no errors. It knows only what every dialect agrees on:
//! numbers below 2^53, short strings, bools and null. On anything else it gives up.

use crate::ir::function::{Arithmetic, Relation};
use crate::ir::plan::{BranchTest, ConstOrLoad, Load, MOST_TRIED, Numeric};
use crate::ir::prices;
use crate::value::equality::{SHORT_TEXT, agreed};
use crate::value::{EXACT_IN_FLOAT, Node, Place, ToValue, Value, with_place, with_values};

/// What a guard reads. Most of its paths start at one place, whose form is known.
pub(crate) struct Loader<'s, 'a, P> {
    pub near: P,
    /// The slot that `near` stands for.
    pub slot: u32,
    pub others: &'s [Node<'a>],
}

impl<'a, P: Place<'a>> Loader<'_, 'a, P> {
    #[inline(always)]
    fn value(&self, load: &Load) -> Option<Value<'a>> {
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
            Some(Node::Value(bound)) if load.keys.is_empty() => bound.as_f64(),
            Some(Node::Stored(start)) => start.number_at(&load.keys),
            _ => self.far(load)?.as_f64(),
        }
    }

    #[inline(never)]
    fn far(&self, load: &Load) -> Option<Value<'a>> {
        let slot = if load.scalar_check.is_some() { 0 } else { load.slot };
        let reached = if slot == self.slot {
            self.near.follow(&load.keys)?.value()
        } else {
            with_place!(*self.others.get(slot as usize)?, |place| place.follow(&load.keys)?.value())
        };
        load.scalar_check.as_ref().map_or(Some(reached), |scalar_check| scalar_check.fit(reached))
    }

    #[inline(always)]
    pub(crate) fn numeric(&self, numeric: &Numeric) -> Option<f64> {
        match numeric {
            Numeric::Const(number) => Some(*number),
            Numeric::Load(load) => self.number(load),
            Numeric::Pair(left, operation, right) => {
                small(operation.on_floats(self.number(left)?, self.number(right)?))
            }
            Numeric::WithConst(left, operation, right) => small(operation.on_floats(self.number(left)?, *right)),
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

    #[inline(never)]
    fn fold(&self, operands: &[(Arithmetic, Numeric)]) -> Option<f64> {
        let ((_, first), rest) = operands.split_first()?;
        let mut total = self.numeric(first)?;
        for (operation, numeric) in rest {
            total = small(operation.on_floats(total, self.numeric(numeric)?))?;
        }
        Some(total)
    }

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
        if let BranchTest::IsTrue(load, _) = test
            && load.slot == self.slot
            && let Some(verdict) = self.near.bool_at(&load.keys)
        {
            return Some(verdict);
        }
        if let BranchTest::Member(operands) = test {
            let (verdict, price) = self.member(operands)?;
            *cost += u64::from(price);
            return Some(verdict);
        }
        self.holds_otherwise(test)
    }

    #[inline(never)]
    fn numbers(&self, [left, right]: &[Numeric; 2], relation: Relation) -> Option<bool> {
        Some(compare(self.numeric(left)?, relation, self.numeric(right)?))
    }

    #[inline(never)]
    fn member<'g>(&self, [item, container]: &'g [ConstOrLoad; 2]) -> Option<(bool, u32)>
    where
        'a: 'g,
    {
        let value = |operand: &'g ConstOrLoad| match operand {
            ConstOrLoad::Const(data) => Some(data.to_value()),
            ConstOrLoad::Load(load) => self.value(load),
        };
        match (value(item)?, value(container)?) {
            (Value::Str(part), Value::Str(text)) if text.len() <= 16 * MOST_TRIED => {
                Some((text.contains(part), prices::of_text(text)))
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
    fn is_missing(&self, load: &Load, or_null: bool) -> Option<bool> {
        let (last, before) = load.keys.split_last().filter(|_| load.slot == self.slot)?;
        let within = self.near.follow(before)?;
        match within.follow(std::slice::from_ref(last)) {
            Some(found) => Some(or_null && matches!(found.value(), Value::Null)),
            None => matches!(within.value(), Value::Map(_)).then_some(true),
        }
    }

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
            BranchTest::HasAffix(load, end, affix) => Some(end.is_in(self.text(load)?, affix.as_str())),
            BranchTest::Always(verdict) => Some(*verdict),
            BranchTest::Bound(..) | BranchTest::Numbers(..) | BranchTest::IsText(..) | BranchTest::Member(_) => None,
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
