//! Keeps a panic from printing, since its message may quote the data.
//!
//! Rust has one panic hook for all the code that shares a copy of its standard library, as a program's other Rust code
//! does with the static library. So this hook passes every panic on to the one before it, unless the thread is inside
//! a call to this library.

use std::cell::Cell;
use std::panic::{self, PanicHookInfo};
use std::sync::OnceLock;
use std::thread;

type Hook = Box<dyn Fn(&PanicHookInfo<'_>) + Send + Sync>;

static EARLIER_HOOK: OnceLock<Hook> = OnceLock::new();

thread_local! {
    static IS_QUIET: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, which must not unwind, with this thread's panics silenced or not.
#[inline(always)]
pub fn with_quiet<T>(is_quiet: bool, work: impl FnOnce() -> T) -> T {
    if EARLIER_HOOK.get().is_none() {
        install_hook();
    }
    IS_QUIET.with(|flag| {
        let outer = flag.replace(is_quiet);
        let result = work();
        flag.set(outer);
        result
    })
}

#[cold]
fn install_hook() {
    // A thread that is unwinding may not change the hook, so a later call does.
    if thread::panicking() {
        return;
    }
    EARLIER_HOOK.get_or_init(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(|info| {
            if !IS_QUIET.get() {
                EARLIER_HOOK.wait()(info);
            }
        }));
        earlier
    });
}
