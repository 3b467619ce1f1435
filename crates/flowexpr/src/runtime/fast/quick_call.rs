//! Runs the tests of a guard that are the dialect's own, on paths that may be absent.

use super::loader::Loader;
use crate::base::Limits;
use crate::ir::plan::{Judge, Load, MOST_TRIED, QuickCall, QuickOperand};
use crate::value::case::{FEW_SEARCHED, LONG_KEY, SEARCH_PRICE};
use crate::value::meter::Meter;
use crate::value::{DataRef, Name, ToValue, Value};

/// Returns whether `text` is the ASCII `word`, in any case.
#[inline(always)]
pub(super) fn is_word(text: &str, word: &Name) -> bool {
    word.is_text(text) || text.eq_ignore_ascii_case(word.as_str())
}

impl<'a, P: DataRef<'a>> Loader<'_, 'a, P> {
    /// Returns the verdict of `call`. `cost` already has the price of its paths as if they were there, and is corrected.
    #[inline(never)]
    pub(super) fn call<'c>(&self, call: &'c QuickCall, cost: &mut u64) -> Option<bool>
    where
        'a: 'c,
    {
        let mut value = |operand: &'c QuickOperand| match operand {
            QuickOperand::Const(data) => Some(data.to_value()),
            QuickOperand::LoadOrNull(path) if path.slot == self.slot => {
                self.value_or_null(path, cost)
            }
            QuickOperand::Load(path) | QuickOperand::LoadOrNull(path) => self.value(path),
        };
        let input = value(&call.operands[0])?;
        match (&call.judge, input) {
            (Judge::Truth(_), Value::Bool(verdict)) => Some(verdict),
            (Judge::Truth(connective), _) => (connective.truth)(input, "", 0).ok(),
            (Judge::Function(function), _) => {
                let mut meter = Meter::new(MOST_TRIED as u64, &Limits::DEFAULT);
                let verdict = function.quick_test?(input, value(&call.operands[1])?, &mut meter);
                *cost += MOST_TRIED as u64 - meter.left;
                verdict
            }
        }
    }

    /// Follows `path`, and gives null if a name is not there in any case.
    #[inline(always)]
    fn value_or_null(&self, path: &Load, cost: &mut u64) -> Option<Value<'a>> {
        let (reached, taken) = self.near.walk(&path.keys);
        let Some(key) = path.keys.get(taken) else {
            return Some(reached.value());
        };
        *cost += miss(reached.value(), key.name()?)?;
        *cost -= (path.keys.len() - taken - 1) as u64;
        Some(Value::Null)
    }
}

/// Returns what it costs to find that `within` has no member `name` in any case. It gives up if there is one.
#[inline(never)]
fn miss(within: Value<'_>, name: &str) -> Option<u64> {
    match within {
        Value::Opaque(_) => None,
        Value::Map(map) => {
            let is_cheap = name.len() < LONG_KEY && name.is_ascii() && map.len() <= FEW_SEARCHED;
            (is_cheap && map.find(|key| key.eq_ignore_ascii_case(name)).is_none())
                .then_some(SEARCH_PRICE)
        }
        _ => Some(0),
    }
}
