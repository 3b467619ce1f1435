//! What becomes of a miss or a fault on its way out: through a chain, out of a loop, and out of the program.
//!
//! A program may catch a fault for every element of a list. So suggestions, which search among keys, are made only at
//! the very end, and whatever else an error costs is paid for when it is caught.

use super::{Done, Machine, Miss, Stop};
use crate::base::span::Span;
use crate::base::suggest;
use crate::error::{Error, ErrorKind, Origin};
use crate::ir::{Chain, Link};

const UNKNOWN_MISS: Miss<'static> = Miss::nothing("a value is missing");

impl Machine<'_> {
    /// The fuel for making an error and dropping it again, and for each loop that it leaves meanwhile.
    pub const DISCARDED_ERROR_PRICE: u64 = 100;

    /// Handles the `stop` of the operand of `chain` that has `later` links after it, and gives it a place unless it has
    /// one. It returns `Ok` if the chain goes on without a value, since one of those links may recover.
    #[cold]
    #[inline(never)]
    pub(super) fn stop_in_chain(&mut self, stop: Stop, chain: &Chain, later: usize) -> Done {
        let next = chain.links.len() - later;
        let span = chain
            .links
            .get(next.saturating_sub(1))
            .map_or(Span::NONE, |link| link.span);
        match (stop, &mut self.miss) {
            (Stop::Error(error), _) if next < chain.catching_links && is_catchable(&error) => {
                let price = Self::DISCARDED_ERROR_PRICE * (1 + error.loops_left());
                self.meter.charge(price).map_err(|error| error.at(span))?;
                self.miss = Some(Miss::Fault(error.kind()));
            }
            (Stop::Error(error), _) => return Err(error.at(span).into()),
            (
                Stop::Miss,
                Some(Miss::Other {
                    span: unknown @ Span::NONE,
                    ..
                }),
            ) => *unknown = span,
            (Stop::Miss, _) => {}
        }
        Ok(())
    }

    /// Returns the kind of the fault that is on its way to a `catch`, if that is why a link's input is not there.
    #[inline]
    pub fn fault_in_flight(&self, is_there: bool) -> Option<ErrorKind> {
        match self.miss {
            Some(Miss::Fault(kind)) if !is_there => Some(kind),
            _ => None,
        }
    }

    /// Skips a link that recovers only from a miss, if a [fault is in flight](Self::fault_in_flight).
    #[inline]
    pub fn pass_fault_on(&self, is_there: bool) -> Done {
        self.fault_in_flight(is_there)
            .map_or(Ok(()), |_| Err(Stop::Miss))
    }

    /// Returns the error of the loop `link`, whose argument has stopped at the element at `position`. A miss in there is
    /// the expression's fault, so it becomes an error, which no `default` outside catches.
    #[cold]
    #[inline(never)]
    pub fn leave_loop(&mut self, stop: Stop, link: &Link, position: usize) -> Error {
        let error = match stop {
            // Any element may be the one that finds the fuel spent.
            Stop::Error(error) if error.kind() == ErrorKind::Fuel => return error,
            Stop::Error(error) => error,
            Stop::Miss => self
                .miss
                .unwrap_or(UNKNOWN_MISS)
                .bare_error(self.sources)
                .with_origin(Origin::MissInLoop),
        };
        let error = error.at(link.args.last().map_or(Span::NONE, |body| body.span));
        // The input of a filter is written before its name. Any other loop is known by its function.
        let before = self.sources.text(Span {
            start: link.extent.start,
            end: link.span.start,
        });
        match before.trim_end().strip_suffix('|').map(str::trim_end) {
            Some(input)
                if input.len() <= suggest::LONGEST_NAME && !input.contains(['\n', '\r']) =>
            {
                error.in_element(position, format_args!("of `{input}`"))
            }
            _ => error.in_element(
                position,
                format_args!("of the input of `{}`", link.function.name),
            ),
        }
    }

    /// Returns the error with which `stop` ends the program.
    #[cold]
    pub fn harden(&mut self, stop: Stop) -> Error {
        let miss = self.miss.take().unwrap_or(UNKNOWN_MISS);
        match stop {
            Stop::Error(error) if error.origin() == Origin::MissInLoop => {
                miss.add_suggestions(error)
            }
            Stop::Error(error) => error,
            Stop::Miss => miss.add_suggestions(miss.bare_error(self.sources)),
        }
    }
}

/// Returns whether `catch` recovers from `error`: whether other data could have spared the program it.
fn is_catchable(error: &Error) -> bool {
    use ErrorKind::{Argument, DivZero, Missing, Overflow, Type};
    matches!(error.kind(), Missing | Type | Argument | DivZero | Overflow)
        && error.origin() != Origin::Host
}
