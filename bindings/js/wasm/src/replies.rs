//! A reply to a command is converted to JavaScript's values. A large part that it holds several times is converted
//! once, and is then the same object in each place. A small part is copied, so that its owner may change it.

use std::collections::BTreeMap;
use std::sync::Arc;

use flowexpr::{Data, Error, Exporter, ToValue};

use crate::glue::{self, SHORT_TEXT};
use crate::pack;
use crate::write::{Push, push_text};

/// A list or a map with more values than this, at any depth, is shared.
const SMALL_PART: usize = 1000;
/// Past this many values in a reply, small parts are shared too.
const SMALL_REPLY: usize = 1_000_000;

// `src/replies.ts` is the other side.
#[link(wasm_import_module = "glue")]
unsafe extern "C" {
    /// Remembers the top value, and gives its number.
    safe fn share() -> usize;
    safe fn pushShared(number: usize);
    safe fn forgetShared();
    #[link_name = "record"]
    safe fn keep_record(bytes: *const u8, length: usize);
}

/// Leaves with JavaScript what it takes to repeat this command. No code of the user's may run after this.
pub fn record(change: &Data) {
    let bytes = pack::pack(change);
    keep_record(bytes.as_ptr(), bytes.len());
}

/// Pushes a reply. Its size and its depth are those of data that the module already holds.
/// With `rounds`, an integer beyond 64 bits is the nearest number instead of an error.
pub fn push(reply: &Data, rounds: bool) -> Result<(), Error> {
    let mut writer = ReplyWriter {
        rounds,
        shared: BTreeMap::new(),
        values: 0,
    };
    let pushed = writer.push(reply);
    if !writer.shared.is_empty() {
        forgetShared();
    }
    pushed
}

/// The address of a value that is worth converting only once.
fn shared_address(data: &Data) -> Option<*const u8> {
    match data {
        Data::Str(text) if text.len() > SHORT_TEXT && Arc::strong_count(text) > 1 => {
            Some(text.as_ptr())
        }
        Data::List(list) if Arc::strong_count(list) > 1 => Some(Arc::as_ptr(list).cast()),
        Data::Map(map) if Arc::strong_count(map) > 1 => Some(Arc::as_ptr(map).cast()),
        _ => None,
    }
}

struct ReplyWriter {
    rounds: bool,
    /// JavaScript knows each shared part by a number, which this has under the part's address.
    shared: BTreeMap<*const u8, usize>,
    /// This many values have been pushed.
    values: usize,
}

impl ReplyWriter {
    fn push(&mut self, data: &Data) -> Result<(), Error> {
        let (address, before) = (shared_address(data), self.values);
        self.values += 1;
        if let Some(&number) = address.and_then(|address| self.shared.get(&address)) {
            pushShared(number);
            return Ok(());
        }
        match data {
            Data::Str(text) => push_text(text),
            Data::BigInt(int) if self.rounds && int.to_u64().is_err() => {
                glue::pushNumber(int.to_f64())
            }
            Data::List(items) => {
                items.iter().try_for_each(|item| self.push(item))?;
                glue::makeList(items.len());
            }
            // A map without entries goes to the engine, which refuses one that only seems empty.
            Data::Map(entries) if self.rounds || !entries.is_empty() => {
                entries.iter().try_for_each(|(_, value)| self.push(value))?;
                Push(None).map(entries.iter().map(|(key, _)| (key, ())).collect())?;
            }
            _ => data.to_value().export(&mut Push(None))?,
        }
        if matches!(data, Data::Str(_))
            || self.values - before > SMALL_PART
            || self.values > SMALL_REPLY
        {
            self.shared
                .extend(address.map(|address| (address, share())));
        }
        Ok(())
    }
}

/// This exporter builds nothing, so an export only tells whether the engine refuses the value.
#[cfg(feature = "full")]
struct Discard;

#[cfg(feature = "full")]
impl Exporter for Discard {
    type Output = ();

    fn scalar(&mut self, _: flowexpr::Value<'_>) -> Result<(), Error> {
        Ok(())
    }

    fn list(&mut self, _: Vec<()>) -> Result<(), Error> {
        Ok(())
    }

    fn map(&mut self, _: Vec<(&str, ())>) -> Result<(), Error> {
        Ok(())
    }
}

/// Finds out whether [`push`] would fail, and looks at what is shared only once.
#[cfg(feature = "full")]
#[derive(Default)]
pub struct PushCheck {
    passed: std::collections::BTreeSet<*const u8>,
}

#[cfg(feature = "full")]
impl PushCheck {
    /// The caller keeps `data` alive for as long as the check, which knows it by its address.
    pub fn value(&mut self, data: &Data) -> Result<(), Error> {
        let address = shared_address(data);
        if address.is_some_and(|address| self.passed.contains(&address)) {
            return Ok(());
        }
        match data {
            Data::List(items) => items.iter().try_for_each(|item| self.value(item))?,
            Data::Map(entries) if entries.is_empty() => data.to_value().export(&mut Discard)?,
            Data::Map(entries) => entries
                .iter()
                .try_for_each(|(_, value)| self.value(value))?,
            Data::BigInt(int) => drop(int.to_u64()?),
            Data::Opaque(_) => drop(Data::copy_of(data)?),
            _ => {}
        }
        self.passed.extend(address);
        Ok(())
    }
}
