//! A `Reader` gives JavaScript's values to the engine, and copies nothing that a program does not read.
//!
//! The functions marked `#[inline(always)]` lie on the path of every property read, where a call would be much of the cost.

mod containers;
mod trail;
mod unusable;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use bumpalo::Bump;
use containers::{Container, Entry};
use flowexpr::{BigInt, Data, Error, ErrorKind, Input, List, Map, Timestamp, Value};
use trail::Trail;
pub use unusable::Kept;
use unusable::{Cause, Unread, Unusable};

use crate::glue::{self, Answer, Handle, Kind, SHORT_TEXT, SLOT};

/// An arena that has grown past this is not kept for the next call.
const KEPT_BYTES: usize = 4 << 20;

/// One call copies at most this much text. Slices of one string take no room in JavaScript, but each does here.
const TEXT_BYTES: usize = 1 << 30;
/// One call opens at most this many arrays and objects, which take about as much room.
const HANDLES: Handle = 20_000_000;

thread_local! {
    static SPARE: Cell<Option<Box<Bump>>> = const { Cell::new(None) };
}

/// A reader serves one call, and owns the memory of all that the call reads.
pub struct Reader<'a> {
    arena: &'a Bump,
    /// Whether a `Date` is a timestamp.
    has_time: bool,
    /// The container that was opened last, and so the deepest when the engine gives up on depth.
    latest: Cell<Option<&'a Container<'a>>>,
    /// A fault that no value can stand for, such as keys that cannot be listed. It fails the call when that ends.
    deferred_fault: Cell<Option<&'a Unusable<'a>>>,
    /// Each long text is copied once, since reading it again costs no fuel.
    texts: RefCell<BTreeMap<Handle, Result<&'a str, &'static str>>>,
    /// The same by address and length, to hand a text on as the string that it was.
    handles: RefCell<BTreeMap<(*const u8, usize), Handle>>,
    /// The room that the long texts have taken.
    text_bytes: Cell<usize>,
    /// The entries of the objects that are listed again and again, by the handle of their keys.
    listings: RefCell<BTreeMap<Handle, &'a [Entry<'a>]>>,
    /// The keys alone of the objects in which one was sought, by the same handle.
    key_lists: RefCell<BTreeMap<Handle, &'a [&'a str]>>,
    /// Whether the call has passed `TEXT_BYTES` or `HANDLES`.
    is_full: Cell<bool>,
}

impl<'a> Reader<'a> {
    /// Lends a reader to `work`, and then reports any fault that was deferred.
    #[inline(always)]
    pub fn with<T>(
        has_time: bool,
        work: impl for<'r> FnOnce(&'r Reader<'r>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut arena = SPARE.take().unwrap_or_default();
        let (latest, deferred_fault, texts, handles, text_bytes, listings, key_lists, is_full) =
            Default::default();
        let reader = &*arena.alloc(Reader {
            arena: &arena,
            has_time,
            latest,
            deferred_fault,
            texts,
            handles,
            text_bytes,
            listings,
            key_lists,
            is_full,
        });
        let output = match (work(reader), reader.deferred_fault.get()) {
            _ if reader.is_full.get() => Err(too_much()),
            (Err(error), _) => Err(reader.name_cycle(error)),
            (_, Some(fault)) => Err(fault.error()),
            (output, None) => output,
        };
        if !reader.texts.borrow().is_empty()
            || !reader.listings.borrow().is_empty()
            || !reader.key_lists.borrow().is_empty()
        {
            // The arena drops nothing.
            drop((
                reader.texts.take(),
                reader.handles.take(),
                reader.listings.take(),
                reader.key_lists.take(),
            ));
        }
        if arena.allocated_bytes() <= KEPT_BYTES {
            arena.reset();
            SPARE.set(Some(arena));
        }
        output
    }

    /// An owned copy of what was just answered.
    pub fn copy(answer: Answer) -> Result<Data, Error> {
        Reader::with(true, |reader| Data::copy_of(&reader.root(answer)))
    }

    /// What was just answered. `undefined` is null here.
    pub fn root(&'a self, answer: Answer) -> Value<'a> {
        self.value(answer, Trail::ROOT).unwrap_or(Value::Null)
    }

    /// An object that the glue has found to be a map.
    #[inline(always)]
    pub fn root_map(&'a self, handle: Handle) -> Value<'a> {
        Value::Map(Map::new(self.open(handle, 0, Trail::ROOT)))
    }

    /// A context: JSON if it is a string or bytes.
    pub fn input(&'a self, value: Value<'a>) -> Input<'a> {
        match value {
            Value::Str(text) => text.into(),
            _ => self.bytes(value).map_or(value.into(), Input::from),
        }
    }

    /// The content of a `Uint8Array`.
    pub fn bytes(&self, value: Value<'_>) -> Option<&'a [u8]> {
        let Value::Opaque(opaque) = value else {
            return None;
        };
        let handle = opaque.handle()? as Handle;
        let bytes = self
            .arena
            .try_alloc_slice_fill_copy(glue::byteLength(handle).try_into().ok()?, 0)
            .ok()?;
        // SAFETY: the glue writes exactly as many bytes as it is told to.
        unsafe { glue::copyBytes(handle, bytes.as_mut_ptr(), bytes.len()) };
        Some(bytes)
    }

    /// The string that `text` is a copy of.
    pub fn origin_of(&self, text: &str) -> Option<Handle> {
        self.handles
            .borrow()
            .get(&(text.as_ptr(), text.len()))
            .copied()
    }

    #[inline(always)]
    fn value(&'a self, answer: Answer, trail: Trail<'a>) -> Option<Value<'a>> {
        Some(match answer.kind() {
            Kind::SmallInt => Value::Int((SLOT.length.get() as i32).into()),
            Kind::Number => number(SLOT.number.get()),
            Kind::ShortText => Value::Str(self.short_text()),
            Kind::Map if SLOT.handle.get() < HANDLES => {
                Value::Map(Map::new(self.open(SLOT.handle.get(), 0, trail)))
            }
            _ => return self.other_value(answer.kind(), trail),
        })
    }

    #[inline(never)]
    fn other_value(&'a self, kind: Kind, trail: Trail<'a>) -> Option<Value<'a>> {
        let unusable = |cause| Value::Opaque(self.arena.alloc(Unusable { cause, trail }));
        let refuse = |what| unusable(Cause::Described(what));
        let handle = SLOT.handle.get();
        Some(match kind {
            Kind::Null => Value::Null,
            Kind::False | Kind::True => Value::Bool(kind == Kind::True),
            Kind::List | Kind::Map if handle >= HANDLES => refuse(self.overflow()),
            Kind::List => Value::List(List::new(self.open(handle, SLOT.length.get(), trail))),
            Kind::Text => self.long_text().map_or_else(refuse, Value::Str),
            Kind::BigInt => self
                .long_text()
                .ok()
                .and_then(integer)
                .unwrap_or_else(|| refuse("a BigInt that is beyond every number")),
            Kind::Date | Kind::Timestamp if !self.has_time => refuse("a Date"),
            Kind::Date => Timestamp::new(SLOT.number.get() as i128 * 1_000_000, 0).map_or_else(
                |_| refuse("a Date outside the years 0 to 9999"),
                Value::Timestamp,
            ),
            Kind::Timestamp => self
                .short_text()
                .parse()
                .map_or_else(|_| refuse("an invalid Date"), Value::Timestamp),
            Kind::Unusable => unusable(Cause::Held(handle)),
            Kind::Unread => {
                // Not every test of presence looks at the value, so the call fails in any case.
                let cause = Cause::Held(handle);
                self.defer_fault(cause, trail);
                Value::Opaque(self.arena.alloc(Unread {
                    member: Unusable { cause, trail },
                    owner: 0,
                }))
            }
            _ => return None,
        })
    }

    /// Makes the call fail for having read too much, and describes the value that was one too many.
    #[cold]
    fn overflow(&self) -> &'static str {
        self.is_full.set(true);
        "more data than one call may read"
    }

    /// Whether the call has read any array or object in place.
    pub fn has_read_in_place(&self) -> bool {
        self.latest.get().is_some()
    }

    /// Lets the call succeed, because what it gives already tells of a failure.
    pub fn forget_faults(&self) {
        self.deferred_fault.set(None);
    }

    /// Makes the call fail when it ends.
    #[cold]
    fn defer_fault(&self, cause: Cause, trail: Trail<'a>) {
        let fault = &*self.arena.alloc(Unusable { cause, trail });
        self.deferred_fault
            .set(self.deferred_fault.get().or(Some(fault)));
    }

    #[inline(always)]
    fn open(&'a self, handle: Handle, length: u32, trail: Trail<'a>) -> &'a Container<'a> {
        let container = &*self.arena.alloc(Container {
            reader: self,
            handle,
            length,
            trail,
        });
        self.latest.set(Some(container));
        container
    }

    #[inline(always)]
    fn short_text(&self) -> &'a str {
        let (text, length) = (SLOT.text.get(), SLOT.length.get() as usize);
        // Copies of a fixed size need no call.
        let bytes: &[u8] = match text.first_chunk::<16>() {
            Some(first) if length <= 16 => self.arena.alloc(*first),
            _ => self.arena.alloc::<[u8; SHORT_TEXT]>(text),
        };
        // SAFETY: the glue wrote this many bytes of ASCII.
        unsafe { str::from_utf8_unchecked(bytes.get_unchecked(..length)) }
    }

    /// The text that was just answered, or else a description of it.
    fn long_text(&self) -> Result<&'a str, &'static str> {
        let (handle, units) = (SLOT.handle.get(), SLOT.length.get() as usize);
        *self
            .texts
            .borrow_mut()
            .entry(handle)
            .or_insert_with(|| self.copy_text(handle, units))
    }

    fn copy_text(&self, handle: Handle, units: usize) -> Result<&'a str, &'static str> {
        // Most text is ASCII, and none takes more than three bytes for a unit.
        for room in [units, units.saturating_mul(3)] {
            let start = self.reserve_text(room).ok_or_else(|| self.overflow())?;
            // SAFETY: the glue writes at most `room` bytes.
            let length = match unsafe { glue::copyText(handle, start, room) } {
                glue::NEEDS_ROOM => continue,
                glue::ILL_FORMED => return Err("a string with a lone surrogate"),
                length => length as usize,
            };
            self.handles.borrow_mut().insert((start, length), handle);
            // SAFETY: the glue wrote this many bytes of UTF-8.
            return Ok(unsafe {
                str::from_utf8_unchecked(std::slice::from_raw_parts(start, length))
            });
        }
        Err(self.overflow())
    }

    /// Makes room for text, unless the call has had its share.
    fn reserve_text(&self, room: usize) -> Option<*mut u8> {
        self.text_bytes.set(
            self.text_bytes
                .get()
                .checked_add(room)
                .filter(|bytes| *bytes <= TEXT_BYTES)?,
        );
        Some(
            self.arena
                .try_alloc_layout(std::alloc::Layout::array::<u8>(room).ok()?)
                .ok()?
                .as_ptr(),
        )
    }

    /// Text that the glue answered with, such as a key. A lone surrogate makes it `None`.
    fn text(&'a self, answer: Answer) -> Option<&'a str> {
        self.value(answer, Trail::ROOT)?.as_str()
    }

    /// Data that holds itself ends at the limit on depth, which then is not the cause to name.
    #[cold]
    fn name_cycle(&'a self, error: Error) -> Error {
        match self
            .latest
            .get()
            .filter(|_| error.kind() == ErrorKind::Limit)
            .and_then(Container::cycle)
        {
            Some(cycle) => {
                error.with_help(format!("the data holds itself at `{}`", cycle.trail.path()))
            }
            None => error,
        }
    }
}

#[cold]
fn too_much() -> Error {
    Error::new(
        ErrorKind::Limit,
        "one call may read at most 1 GiB of text and 20,000,000 arrays and objects",
    )
}

/// Text that the glue answered with, for a message.
fn description(answer: Answer) -> String {
    Reader::with(false, |reader| {
        Ok(reader.text(answer).unwrap_or_default().to_owned())
    })
    .unwrap_or_default()
}

/// A whole number is an int, up to where a double stands for only one.
#[inline(always)]
fn number(double: f64) -> Value<'static> {
    let is_int = double.trunc() == double && double.abs() < (1u64 << 53) as f64;
    if is_int {
        Value::Int(double as i64)
    } else {
        Value::Float(double)
    }
}

fn integer(digits: &str) -> Option<Value<'static>> {
    digits
        .parse()
        .map(Value::Int)
        .ok()
        .or_else(|| BigInt::parse(digits).map(Value::BigInt))
}
