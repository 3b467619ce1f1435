//! The module imports these functions from JavaScript. `src/protocol.ts` is the other side.

use std::cell::Cell;

use flowexpr::internals::Bounds;

/// Names a JavaScript value until the call that made the name ends.
pub type Handle = u32;

/// ASCII text up to this length is passed in the [`Slot`].
pub const SHORT_TEXT: usize = 48;

/// The text does not fit in the room that [`copyText`] was given.
pub const NEEDS_ROOM: isize = -1;
/// The text has a lone surrogate.
pub const ILL_FORMED: isize = -2;

/// Where JavaScript leaves what does not fit in an [`Answer`].
#[repr(C)]
pub struct Slot {
    pub number: Cell<f64>,
    pub handle: Cell<Handle>,
    pub length: Cell<u32>,
    pub text: Cell<[u8; SHORT_TEXT]>,
    /// The fuel that the latest run burned, which we leave for JavaScript.
    pub burned: Cell<f64>,
}

// SAFETY: this target has one thread.
unsafe impl Sync for Slot {}

pub static SLOT: Slot = Slot {
    number: Cell::new(0.0),
    handle: Cell::new(0),
    length: Cell::new(0),
    text: Cell::new([0; SHORT_TEXT]),
    burned: Cell::new(0.0),
};

#[unsafe(no_mangle)]
extern "C" fn slot() -> &'static Slot {
    &SLOT
}

/// What was found. The comments say which parts of the [`Slot`] tell more.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(dead_code, reason = "JavaScript makes them")]
pub enum Kind {
    Absent,
    Null,
    False,
    True,
    /// `length`, as an `i32`.
    SmallInt,
    /// `number`, which is finite.
    Number,
    /// `length` bytes of ASCII in `text`.
    ShortText,
    /// `handle`, and `length` in UTF-16 units.
    Text,
    /// `handle` and `length`.
    List,
    /// As `List`, for keys that [`keys`] has given before, under the same handle.
    ListAgain,
    /// `handle`.
    Map,
    /// Its digits, as for `Text`.
    BigInt,
    /// Milliseconds in `number`.
    Date,
    /// A `Date` that we made, whose exact form is as for `ShortText`.
    Timestamp,
    /// `handle`, for [`describe`].
    Unusable,
    /// As `Unusable`, for a member of which not even the presence is known.
    Unread,
    /// A filter threw an exception.
    Threw,
    /// JavaScript has not been told the names of these keys.
    Unnamed,
}

/// A [`Kind`], and above it the number of keys that led there.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Answer(u32);

impl Answer {
    pub fn kind(self) -> Kind {
        // SAFETY: the glue answers with a `Kind` in the low byte.
        unsafe { std::mem::transmute(self.0 as u8) }
    }

    pub fn taken(self) -> usize {
        (self.0 >> 8) as usize
    }
}

#[link(wasm_import_module = "glue")]
unsafe extern "C" {
    pub safe fn read(value: Handle) -> Answer;
    pub safe fn element(list: Handle, index: usize) -> Answer;
    /// Follows up to `count` keys, whose ids start at `first`.
    pub safe fn walk(map: Handle, first: usize, count: usize) -> Answer;
    pub safe fn member(map: Handle, name: *const u8, length: usize) -> Answer;
    /// A list of the keys that the map lists, or `Unusable` with the reason why there is none.
    pub safe fn keys(map: Handle) -> Answer;
    pub safe fn memberAt(keys: Handle, index: usize) -> Answer;
    /// A list of the names and values, by turns, of the members that the map does not list, or `Absent`.
    pub safe fn unlisted(map: Handle) -> Answer;
    pub safe fn unlistedValue(members: Handle, index: usize) -> Answer;
    /// A number that identifies the object, and no other in any call.
    pub safe fn identity(map: Handle) -> f64;
    /// The JSON text of an array or an object, or `Absent` unless that text would read back as the same value.
    pub safe fn json(container: Handle) -> Answer;
    /// Whether the object is plain data that keeps the bounds.
    pub safe fn isWithin(map: Handle, bounds: &Bounds) -> bool;
    pub safe fn nameKey(id: usize, name: *const u8, length: usize);
    pub safe fn keyName(id: usize) -> Answer;
    pub safe fn describe(unusable: Handle) -> Answer;
    pub safe fn same(one: Handle, other: Handle) -> bool;
    /// What `Number` gives for the text.
    pub safe fn parseNumber(text: *const u8, length: usize) -> f64;
    /// The length of a `Uint8Array`, or -1.
    pub safe fn byteLength(unusable: Handle) -> isize;
    pub fn copyBytes(unusable: Handle, to: *mut u8, length: usize);
    /// Writes UTF-8 and gives its length. It gives [`NEEDS_ROOM`] or [`ILL_FORMED`] if it cannot.
    pub fn copyText(text: Handle, to: *mut u8, room: usize) -> isize;

    /// Pushes `undefined`, null, false or true.
    pub safe fn pushConstant(kind: u32);
    pub safe fn pushNumber(number: f64);
    pub safe fn pushText(text: *const u8, length: usize);
    pub safe fn pushBigInt(digits: *const u8, length: usize);
    pub safe fn pushDate(millis: f64, exact: *const u8, length: usize);
    pub safe fn pushKey(name: *const u8, length: usize);
    /// Pushes the value itself if it is plain data, and says whether it did.
    pub safe fn pushIfPlain(value: Handle) -> bool;
    /// Replaces `count` values by an array.
    pub safe fn makeList(count: usize);
    /// Replaces `count` values, and as many keys above them, by an object.
    pub safe fn makeMap(count: usize);

    /// Calls a filter with the top `count` values.
    pub safe fn callFilter(index: usize, count: usize) -> Answer;
}
