//! The replies to commands. What the data shares is converted once, and is then the same object in each place.

use std::collections::BTreeMap;
use std::sync::Arc;

use flowexpr::{Data, Error, Exporter, ToValue};

use crate::glue::{self, SHORT_TEXT};
use crate::pack;
use crate::write::{Push, push_text};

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
    let mut shared = BTreeMap::new();
    let pushed = push_once(reply, rounds, &mut shared);
    if !shared.is_empty() {
        forgetShared();
    }
    pushed
}

/// The address of a value that is worth converting only once.
fn shared_address(data: &Data) -> Option<*const u8> {
    match data {
        Data::Str(text) if text.len() > SHORT_TEXT && Arc::strong_count(text) > 1 => Some(text.as_ptr()),
        Data::List(list) if Arc::strong_count(list) > 1 => Some(Arc::as_ptr(list).cast()),
        Data::Map(map) if Arc::strong_count(map) > 1 => Some(Arc::as_ptr(map).cast()),
        _ => None,
    }
}

fn push_once(data: &Data, rounds: bool, shared: &mut BTreeMap<*const u8, usize>) -> Result<(), Error> {
    let address = shared_address(data);
    if let Some(&number) = address.and_then(|address| shared.get(&address)) {
        pushShared(number);
        return Ok(());
    }
    match data {
        Data::Str(text) => push_text(text),
        Data::BigInt(int) if rounds && int.to_u64().is_err() => glue::pushNumber(int.to_f64()),
        Data::List(items) => {
            items.iter().try_for_each(|item| push_once(item, rounds, shared))?;
            glue::makeList(items.len());
        }
        Data::Map(entries) => {
            entries.iter().try_for_each(|(_, value)| push_once(value, rounds, shared))?;
            Push(None).map(entries.iter().map(|(key, _)| (key, ())).collect())?;
        }
        _ => data.to_value().export(&mut Push(None))?,
    }
    shared.extend(address.map(|address| (address, share())));
    Ok(())
}

/// Finds out whether [`push`] would fail, and looks at what is shared only once.
#[cfg(feature = "full")]
#[derive(Default)]
pub struct Trial {
    passed: std::collections::BTreeSet<*const u8>,
}

#[cfg(feature = "full")]
impl Trial {
    /// The caller keeps `data` alive for as long as the trial, which knows it by its address.
    pub fn check(&mut self, data: &Data) -> Result<(), Error> {
        let address = shared_address(data);
        if address.is_some_and(|address| self.passed.contains(&address)) {
            return Ok(());
        }
        match data {
            Data::List(items) => items.iter().try_for_each(|item| self.check(item))?,
            Data::Map(entries) => entries.iter().try_for_each(|(_, value)| self.check(value))?,
            Data::BigInt(int) => drop(int.to_u64()?),
            Data::Opaque(_) => drop(Data::copy_of(data)?),
            _ => {}
        }
        self.passed.extend(address);
        Ok(())
    }
}
