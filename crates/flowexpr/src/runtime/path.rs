//! Evaluates paths: first the usual ones, and then those through a host's data, those with a declared type, and those
//! that meet a missing key.

use super::{Done, Evaluated, Machine, Stuck};
use crate::base::features::HAS_DECLARED_TYPES;
use crate::error::Error;
use crate::ir::{DeclaredType, Expr, Path, prices};
use crate::value::{AnyRef, DataRef, FAVOURS_SPEED, Projection, Value, with_data_ref};

impl<'a> Machine<'a> {
    /// Evaluates the node `expr`, whose operation is `path`. It is quick for a path that reaches its end in data of a
    /// known form.
    #[inline(never)]
    pub(super) fn usual_path(
        &mut self,
        expr: &'a Expr,
        path: &'a Path,
        out: &mut Value<'a>,
    ) -> Done {
        let Some(left) = self
            .meter
            .left
            .checked_sub(prices::of_whole_path(expr, path))
        else {
            return self.unusual_path(expr, out);
        };
        let (start, keys) = (self.slots.get(path.slot as usize), &path.keys[..]);
        match start.filter(|_| path.declared.is_none()) {
            Some(AnyRef::Packed(start)) if FAVOURS_SPEED && let Some(end) = start.follow(keys) => {
                *out = end.value();
            }
            Some(AnyRef::Stored(start)) if let Some(end) = start.follow(keys) => *out = end.value(),
            Some(AnyRef::Json(start)) if FAVOURS_SPEED && let Some(end) = start.follow(keys) => {
                *out = end.value();
            }
            _ => return self.unusual_path(expr, out),
        }
        self.meter.left = left;
        Ok(())
    }

    /// Keeps the registers that the general case needs out of [`usual_path`](Self::usual_path).
    #[inline(never)]
    fn unusual_path(&mut self, expr: &'a Expr, out: &mut Value<'a>) -> Done {
        self.plain(expr, out)
    }

    #[inline(never)]
    pub(super) fn path(&mut self, path: &'a Path, out: &mut Value<'a>) -> Done {
        if HAS_DECLARED_TYPES && let Some(declared) = &path.declared {
            *out = self.declared_path(path, declared)?;
            return Ok(());
        }
        if let (AnyRef::Value(bound), []) = (&self.slots[path.slot as usize], &path.keys[..]) {
            *out = *bound;
            return Ok(self.pay_for_keys(path, 0)?);
        }
        with_data_ref!(self.slots[path.slot as usize], |start| {
            let (reached, taken) = start.walk(&path.keys);
            if taken < path.keys.len() {
                *out = self.stuck(Stuck {
                    path,
                    at: taken,
                    within: reached.value(),
                })?;
                return Ok(());
            }
            *out = reached.value();
        });
        Ok(self.pay_for_keys(path, path.keys.len())?)
    }

    /// Pays for the first `tried` keys of `path`, which is all that it has looked up.
    #[inline(always)]
    fn pay_for_keys(&mut self, path: &Path, tried: usize) -> Result<(), Error> {
        self.meter
            .charge_singly(prices::of_keys(path, tried))
            .map_err(|error| error.at(path.before(tried)))
    }

    /// Pays for a path up to its missing key, and asks the dialect's rule for the result.
    #[inline(always)]
    fn stuck(&mut self, stuck: Stuck<'a>) -> Evaluated<'a> {
        self.pay_for_keys(stuck.path, stuck.at + 1)?;
        (stuck.path.access.stuck)(self, stuck)
    }

    /// Reads a path and converts its value to the declared type. A scalar takes a quick check. A list or map is
    /// converted only once, however often a loop reads it.
    #[inline(never)]
    fn declared_path(&mut self, path: &'a Path, declared: &'a DeclaredType) -> Evaluated<'a> {
        if let Some(scalar_check) = &declared.scalar_check
            && let (reached, taken) = self.slots[0].walk(&path.keys)
            && let Some(value) = scalar_check
                .fit(reached)
                .filter(|_| taken == path.keys.len())
        {
            self.pay_for_keys(path, taken)?;
            return Ok(value);
        }
        let id = path.keys[0].id();
        if let Some(&known) = self
            .memory
            .as_ref()
            .and_then(|memory| memory.converted.get(&id))
        {
            self.pay_for_keys(path, path.keys.len())?;
            return Ok(known);
        }
        let (context, sources) = (self.slots[0].value(), self.sources);
        let projection = declared.projection.get().unwrap_or(Projection::whole());
        let locate = |taken| (sources.quote(path.before(taken)), path.before(taken));
        let (reached, taken) = declared.root.read_path(
            self.arena(),
            &mut self.meter,
            context,
            &path.keys,
            projection,
            locate,
        )?;
        if taken < path.keys.len() {
            return self.stuck(Stuck {
                path,
                at: taken,
                within: reached,
            });
        }
        self.pay_for_keys(path, taken)?;
        if declared.scalar_check.is_none() && matches!(reached, Value::List(_) | Value::Map(_)) {
            self.memory().converted.insert(id, reached);
        }
        Ok(reached)
    }
}
