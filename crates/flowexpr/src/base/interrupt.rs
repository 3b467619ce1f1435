//! How a host stops a long evaluation, as on Ctrl-C.

use std::sync::OnceLock;

static CHECK: OnceLock<fn() -> bool> = OnceLock::new();

/// Has each long evaluation in this process call `check` on its own thread, about every 100,000 units of fuel.
///
/// If `check` returns true, the evaluation fails as if its fuel had run out. It should go on returning true until the
/// host has seen that failure. A short evaluation never calls it, and it changes neither results nor the fuel burned.
/// Only the first `check` that is set counts.
pub fn set_interrupt_check(check: fn() -> bool) {
    CHECK.get_or_init(|| check);
}

/// Calls the host's [check](set_interrupt_check), for work that is made of many short evaluations.
pub fn is_interrupted() -> bool {
    CHECK.get().is_some_and(|check| check())
}
