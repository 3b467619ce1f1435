//! This module shows Python objects to the engine as its values, without copying them.
//!
//! Python code can run in the middle of an evaluation and drop any object, so the [`Reader`] keeps a reference to
//! each one that a value borrows from. The engine's reads cannot fail: an exception is noted, answered with an
//! opaque value, and raised once the engine has returned.

mod containers;
mod foreign;
mod records;
mod rules;
mod scalars;
mod stand_in;
mod trail;

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::OnceLock;

use bumpalo::Bump;
use containers::{Dict, Located};
use flowexpr::internals::Passthrough;
use flowexpr::{Data, Dialect, Error, Key, Map, Scratch, Value};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
pub use rules::Rules;
use trail::Trail;

use crate::errors::Failure;
use crate::nesting::Nested;

/// Memory beyond this is given back after an evaluation.
const KEPT_BYTES: usize = 1 << 20;

/// A text is identified by its address and its length.
type TextAddress = (usize, usize);

/// A program keeps this from one evaluation to the next, to read Python objects quickly.
pub struct KeyCache {
    names: Box<[OnceLock<Py<PyString>>]>,
    passthrough: OnceLock<Vec<Passthrough>>,
    passthrough_to_filters: OnceLock<Vec<Passthrough>>,
    calls_filters: OnceLock<bool>,
    pub rules: Rules,
}

impl KeyCache {
    pub fn new(program: &flowexpr::Program, rules: Rules) -> Self {
        let names = (0..program.key_count()).map(|_| OnceLock::new()).collect();
        Self {
            names,
            passthrough: OnceLock::new(),
            passthrough_to_filters: OnceLock::new(),
            calls_filters: OnceLock::new(),
            rules,
        }
    }
}

#[cold]
fn intern<'k>(
    py: Python<'_>,
    key: &Key,
    kept: &'k OnceLock<Py<PyString>>,
) -> Option<&'k Py<PyString>> {
    let name = PyString::intern(py, key.name()?).unbind();
    Some(kept.get_or_init(|| name))
}

/// A thread reuses this memory for each evaluation.
#[derive(Default)]
struct Workspace {
    scratch: Scratch,
    /// This is set once the scratch has been lent, and so needs a reset.
    has_built: Cell<bool>,
    /// The arena holds nothing unless an object is pinned.
    arena: Bump,
    pinned: RefCell<Vec<Py<PyAny>>>,
    /// Each `str` that was read is kept alive here.
    texts: RefCell<Vec<(TextAddress, Py<PyAny>)>>,
}

impl Workspace {
    #[cold]
    #[inline(never)]
    fn new() -> Box<Self> {
        Box::default()
    }

    #[inline(always)]
    fn clear(&mut self, py: Python<'_>) {
        while let Some((_, text)) = self.texts.get_mut().pop() {
            text.drop_ref(py);
        }
        // A guard over numbers and strings leaves nothing else behind.
        if self.has_built.take() || !self.pinned.get_mut().is_empty() {
            self.clear_the_rest(py);
        }
    }

    #[inline(never)]
    fn clear_the_rest(&mut self, py: Python<'_>) {
        self.pinned
            .get_mut()
            .drain(..)
            .for_each(|object| object.drop_ref(py));
        if self.arena.allocated_bytes()
            + self.texts.get_mut().capacity() * size_of::<(TextAddress, usize)>()
            > KEPT_BYTES
        {
            *self = Self::default();
        }
        self.scratch.reset();
        self.arena.reset();
    }
}

/// Each thread has a spare workspace, and counts the evaluations that it has under way.
struct Thread {
    spare: Cell<Option<Box<Workspace>>>,
    nesting: Cell<usize>,
}

thread_local! {
    static THREAD: Thread = const { Thread { spare: Cell::new(None), nesting: Cell::new(0) } };
}

/// Each of these is derived from an object only once in an evaluation, because fuel does not see the work.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Derived {
    ByHook,
    ByText,
    Count,
    Elements,
    Fields,
    Shown,
    StandIn,
}

/// An object stays unconverted if the program only hands it on to such a receiver.
#[derive(Clone, Copy, PartialEq)]
enum Receiver {
    Result,
    /// The receiver is the result, or a filter of the user's.
    Any,
}

/// Few evaluations need this state, so it is made on first use.
#[derive(Default)]
struct ColdState {
    failure: RefCell<Option<Failure>>,
    /// If the root is a part of other data, this is its path there.
    root: RefCell<Vec<String>>,
    /// This is set once an object was read that `pyconveyor` does not count as plain.
    has_met_objects: Cell<bool>,
    /// The objects at these addresses have no UTF-8. Each is pinned, so that its address is not reused.
    bad_texts: RefCell<foldhash::HashSet<usize>>,
    /// This has what was derived from the object at each address, which is pinned.
    made: RefCell<foldhash::HashMap<(Derived, usize), Py<PyAny>>>,
    /// This many objects are being read in place of others just now.
    stand_ins: Cell<usize>,
    /// This gives each text's position in [`Workspace::texts`], once there are too many to scan.
    text_index: OnceCell<foldhash::HashMap<TextAddress, usize>>,
}

impl ColdState {
    #[inline(never)]
    fn is_bad_text(&self, object: &Bound<'_, PyAny>) -> bool {
        self.bad_texts.borrow().contains(&object.as_ptr().addr())
    }

    #[cold]
    #[inline(never)]
    fn outcome<T>(&self, result: Result<T, Error>) -> Result<T, Failure> {
        match self.failure.take() {
            None => Ok(result?),
            Some(failure) => Err(failure.or_miss(result.err())),
        }
    }
}

/// A reader reads Python objects for the length of one evaluation.
///
/// Its `inline` attributes, here and in the submodules, let a path through dicts to a scalar make no call.
pub struct Reader<'a> {
    pub py: Python<'a>,
    workspace: &'a Workspace,
    program: Option<(&'a flowexpr::Program, &'a KeyCache)>,
    pub rules: &'a Rules,
    /// If this is set, what is only handed on stays the object that it is, even if it could be read as a scalar.
    pub keeps_objects: Cell<bool>,
    /// [`source_of`](Self::source_of) last found a text here. A result mostly has its texts in the order of reading.
    last_source: Cell<usize>,
    cold: OnceCell<Box<ColdState>>,
}

impl<'a> Reader<'a> {
    /// Lends a reader to `work`. A read that failed outweighs whatever `work` made of it.
    #[inline(always)]
    pub fn with<T>(
        py: Python<'_>,
        program: Option<(&flowexpr::Program, &KeyCache)>,
        work: impl for<'r> FnOnce(&'r Reader<'r>) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        static COMMON: Rules = Rules::COMMON;
        Reader::lend(
            py,
            program,
            program.map_or(&COMMON, |(_, keys)| &keys.rules),
            work,
        )
    }

    /// Does the same as [`with`](Self::with), for work that runs no program.
    pub fn under<T>(
        py: Python<'_>,
        rules: &Rules,
        work: impl for<'r> FnOnce(&'r Reader<'r>) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        Reader::lend(py, None, rules, work)
    }

    #[inline(always)]
    fn lend<T>(
        py: Python<'_>,
        program: Option<(&flowexpr::Program, &KeyCache)>,
        rules: &Rules,
        work: impl for<'r> FnOnce(&'r Reader<'r>) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        THREAD.with(|thread| {
            let _nested = Nested::enter(py, &thread.nesting)?;
            let mut workspace = thread.spare.take().unwrap_or_else(Workspace::new);
            let reader = Reader {
                py,
                workspace: &workspace,
                program,
                rules,
                keeps_objects: false.into(),
                last_source: 0.into(),
                cold: OnceCell::new(),
            };
            let result = work(&reader);
            let result = match reader.cold.into_inner() {
                None => result.map_err(Failure::from),
                Some(cold) => cold.outcome(result),
            };
            workspace.clear(py);
            thread.spare.set(Some(workspace));
            result
        })
    }

    /// Lends `object` as a value to `work`.
    pub fn view<T>(
        object: &Bound<'_, PyAny>,
        work: impl FnOnce(Value<'_>) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        Reader::with(object.py(), None, |reader| reader.with_root(object, work))
    }

    /// Makes an owned copy of `object`.
    pub fn copy(object: &Bound<'_, PyAny>) -> Result<Data, Failure> {
        Reader::view(object, |value| Data::copy_of(&value))
    }

    /// Lends `object` to `work` as the value that paths start from.
    #[inline(always)]
    pub fn with_root<T>(
        &'a self,
        object: &Bound<'_, PyAny>,
        work: impl FnOnce(Value<'_>) -> T,
    ) -> T {
        let object = object.as_unbound().bind_borrowed(self.py);
        // The caller keeps the object alive, so the usual root needs no pin.
        let dict = Dict(Located {
            reader: self,
            object,
            trail: Trail::ROOT,
        });
        work(if object.is_exact_instance_of::<PyDict>() {
            Value::Map(Map::new(&dict))
        } else {
            self.value(object, || Trail::ROOT)
        })
    }

    pub fn scratch(&self) -> &'a Scratch {
        self.workspace.has_built.set(true);
        &self.workspace.scratch
    }

    /// Finds the plain `str` that `text` was read from, if it is all of that string.
    pub fn source_of(&self, text: &str) -> Option<Py<PyAny>> {
        let (texts, sought) = (
            self.workspace.texts.borrow(),
            (text.as_ptr().addr(), text.len()),
        );
        let recent = self.last_source.get();
        let mut ahead = texts.iter().enumerate().skip(recent).take(4);
        let position = match ahead.find(|(_, (place, _))| *place == sought) {
            Some((position, _)) => position,
            None if texts.len() <= 64 => texts.iter().rposition(|(place, _)| *place == sought)?,
            None => {
                let index = || {
                    texts
                        .iter()
                        .enumerate()
                        .map(|(position, (place, _))| (*place, position))
                        .collect()
                };
                *self.cold().text_index.get_or_init(index).get(&sought)?
            }
        };
        self.last_source.set(position);
        let object = texts[position].1.bind(self.py);
        object
            .is_exact_instance_of::<PyString>()
            .then(|| object.clone().unbind())
    }

    /// Returns `text` as a `str`. A key that is looked up has mostly just been read from one, whose hash is known.
    fn string_of(&self, text: &str) -> Bound<'a, PyAny> {
        let (texts, sought) = (
            self.workspace.texts.borrow(),
            (text.as_ptr().addr(), text.len()),
        );
        let mut latest = texts.iter().rev().take(2);
        match latest.find(|(place, _)| *place == sought) {
            Some((_, object)) if object.bind(self.py).is_exact_instance_of::<PyString>() => {
                object.bind(self.py).clone()
            }
            _ => PyString::new(self.py, text).into_any(),
        }
    }

    fn cold(&self) -> &ColdState {
        self.cold.get_or_init(Box::default)
    }

    #[inline(always)]
    fn alloc<T>(&self, item: T) -> &'a T {
        self.workspace.arena.alloc(item)
    }

    /// Keeps `object` alive until the evaluation ends.
    #[inline(always)]
    fn pin(&self, object: Bound<'a, PyAny>) -> Borrowed<'a, 'a, PyAny> {
        let pointer = object.as_ptr();
        self.workspace.pinned.borrow_mut().push(object.unbind());
        // SAFETY: the workspace owns a reference until it is cleared, which its borrow for `'a` rules out.
        unsafe { Borrowed::from_ptr(self.py, pointer) }
    }

    /// Returns the name of `key` as an interned `str`, whose hash is known.
    #[inline(always)]
    fn name(&self, key: &Key) -> Option<&'a Bound<'a, PyString>> {
        let kept = self.program?.1.names.get(key.id())?;
        Some(
            kept.get()
                .or_else(|| intern(self.py, key, kept))?
                .bind(self.py),
        )
    }

    /// Returns the name of the key `id`, if it has been looked up.
    fn spelling(&self, id: usize) -> Option<String> {
        Some(
            self.program?
                .1
                .names
                .get(id)?
                .get()?
                .bind(self.py)
                .to_string(),
        )
    }

    /// Tells whether the program only hands on what `trail` leads to.
    fn hands_on(&self, trail: &Trail<'_>, receiver: Receiver) -> bool {
        let Some(((program, keys), (key, depth))) = self.program.zip(trail.last_key()) else {
            return false;
        };
        let is_in = |paths: &[Passthrough]| {
            paths
                .binary_search_by_key(&key, |path| path.key)
                .is_ok_and(|found| depth >= paths[found].depth)
        };
        (self.keeps_objects.get() && is_in(keys.passthrough.get_or_init(|| program.passthrough())))
            || (receiver == Receiver::Any
                && is_in(
                    keys.passthrough_to_filters
                        .get_or_init(|| program.passthrough_to_filters()),
                ))
    }

    /// Tells whether a list or dict may be copied once the evaluation has ended. A filter could change it before then.
    fn may_copy_later(&self) -> bool {
        self.program
            .is_none_or(|(program, keys)| !keys.calls_filters.get_or_init(|| program.calls_host()))
    }

    /// Returns what `make` gives for `object`. Later calls get the same answer without calling it.
    fn once(
        &self,
        what: Derived,
        object: &Bound<'a, PyAny>,
        make: impl FnOnce() -> PyResult<Bound<'a, PyAny>>,
    ) -> PyResult<Bound<'a, PyAny>> {
        let (made, key) = (&self.cold().made, (what, object.as_ptr().addr()));
        if let Some(known) = made.borrow().get(&key) {
            return Ok(known.bind(self.py).clone());
        }
        let new = make()?;
        self.pin(object.clone());
        made.borrow_mut().insert(key, new.clone().unbind());
        Ok(new)
    }

    fn has_time(&self) -> bool {
        self.rules.dialect.is_none_or(Dialect::has_time)
    }

    /// Notes the first failure.
    #[cold]
    fn fail(&self, failure: Failure) {
        if !self.has_failed() {
            self.cold().failure.replace(Some(failure));
        }
    }

    fn has_failed(&self) -> bool {
        self.cold
            .get()
            .is_some_and(|cold| cold.failure.borrow().is_some())
    }

    /// Runs Python code that reads the place `trail`, unless an earlier read has failed.
    fn attempt<T>(&self, trail: &Trail<'_>, read: impl FnOnce() -> PyResult<T>) -> Option<T> {
        if self.has_failed() {
            return None;
        }
        read()
            .map_err(|cause| {
                self.fail(Failure::raised(
                    self.py,
                    &format!("reading {}", trail.name(self)),
                    cause,
                ))
            })
            .ok()
    }
}
