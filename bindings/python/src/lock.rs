//! This module releases the interpreter's lock during long work, and lets Ctrl-C stop that work.
//!
//! Nobody knows beforehand whether an evaluation will be long, and a short one must not give up the lock, since getting
//! it back can take milliseconds. So the lock is released in the engine's interrupt check, which only long work calls.
//!
//! PyO3 is not told of that release. Whatever the engine can call, such as a filter, must therefore use and drop Python
//! objects inside [`attach`], never inside `Python::attach`.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use pyo3::ffi::{PyEval_RestoreThread, PyEval_SaveThread, PyThreadState};
use pyo3::prelude::*;

/// Long work looks for a signal only this often, since it may have to wait for the lock each time.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// Text or a source of this many bytes takes long enough to read that the lock is released at once.
pub const LONG_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
enum State {
    /// The lock is as PyO3 believes it to be. This is the state whenever Python code runs.
    Kept,
    /// The thread holds the lock, but the work at hand does not need it.
    MayRelease,
    /// The lock is released, and this is the saved state with which the thread takes it back.
    Released(*mut PyThreadState),
}

thread_local! {
    static STATE: Cell<State> = const { Cell::new(State::Kept) };
    static LAST_SIGNAL_CHECK: Cell<Option<Instant>> = const { Cell::new(None) };
    static DEFERS_SIGNALS: Cell<bool> = const { Cell::new(false) };
    /// This keeps what a signal's handler raised until the engine has returned.
    static INTERRUPT: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// This says when a piece of work releases the lock.
#[derive(Clone, Copy, PartialEq)]
pub enum Release {
    /// The work reads Python objects.
    Never,
    /// The lock is released when the engine first calls [`during_long_work`].
    IfLong,
    /// The work is known to be long.
    AtOnce,
}

impl Release {
    /// Chooses for work that starts by reading `bytes` of text.
    pub fn for_text(bytes: usize) -> Self {
        if bytes < LONG_BYTES {
            Self::IfLong
        } else {
            Self::AtOnce
        }
    }

    /// Does `work`, and has the lock again when it returns.
    ///
    /// Unless this is `Never`, `work` must touch no Python object outside [`attach`]. It is inlined so that `Never`
    /// costs a short evaluation nothing.
    #[inline(always)]
    pub fn during<T>(self, _py: Python<'_>, work: impl FnOnce() -> T) -> T {
        let _retake = (self != Self::Never).then(|| {
            STATE.set(State::MayRelease);
            Retake
        });
        if self == Self::AtOnce {
            release();
        }
        work()
    }
}

/// This guard takes the lock back when it is dropped, also by a panic.
struct Retake;

impl Drop for Retake {
    #[inline(always)]
    fn drop(&mut self) {
        retake();
    }
}

fn release() {
    if let State::MayRelease = STATE.get() {
        // SAFETY: in this state the thread holds the lock, and takes it back before it touches a Python object.
        STATE.set(State::Released(unsafe { PyEval_SaveThread() }));
    }
}

/// Takes the lock back if it was released, and returns the state that the thread was in.
#[inline(always)]
fn retake() -> State {
    let before = STATE.replace(State::Kept);
    if let State::Released(thread) = before {
        // SAFETY: this thread's state was saved by `release`, and is restored once.
        unsafe { PyEval_RestoreThread(thread) };
    }
    before
}

/// Does `work` with the lock, from inside the engine. The lock is then kept until the engine's work proves long again.
pub fn attach<T>(work: impl FnOnce(Python<'_>) -> T) -> T {
    let before = retake();
    // Python code may start other work on this thread, or switch to another greenlet, which must see signals.
    let defers_signals = DEFERS_SIGNALS.replace(false);
    let output = Python::attach(work);
    DEFERS_SIGNALS.set(defers_signals);
    if !matches!(before, State::Kept) {
        STATE.set(State::MayRelease);
    }
    output
}

/// The engine calls this during long work. It runs Python's signal handlers, releases the lock if that is allowed,
/// and returns whether the work must stop.
pub fn during_long_work() -> bool {
    let is_due = LAST_SIGNAL_CHECK
        .get()
        .is_none_or(|last| last.elapsed() >= SIGNAL_INTERVAL);
    if is_due && !DEFERS_SIGNALS.get() && !is_interrupted() {
        attach(|py| py.check_signals().unwrap_or_else(interrupt));
        LAST_SIGNAL_CHECK.set(Some(Instant::now()));
    }
    release();
    is_interrupted()
}

/// Does `work` to its end, and leaves signals for Python to handle afterwards.
pub fn deferring_signals<T>(work: impl FnOnce() -> T) -> T {
    DEFERS_SIGNALS.set(true);
    let output = work();
    DEFERS_SIGNALS.set(false);
    output
}

/// Stops the engine's work on this thread, for `cause` to be raised after it.
pub fn interrupt(cause: PyErr) {
    INTERRUPT.replace(Some(cause));
}

pub fn is_interrupted() -> bool {
    INTERRUPT.with_borrow(Option::is_some)
}

/// Raises what stopped the engine's work, if anything did.
pub fn raise_interrupt() -> PyResult<()> {
    INTERRUPT.take().map_or(Ok(()), Err)
}
