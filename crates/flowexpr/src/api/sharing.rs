//! Copying results out of stored data without copying their long strings.
//!
//! A [`Value`] borrows a string as `&str`, which does not lead back to the `Arc` that owns it. So the owners are looked
//! up by address. They are gathered only when a result first holds a long string, and each value is searched only once.

use std::collections::HashMap;

use crate::base::limits::Limits;
use crate::error::Error;
use crate::ir::Expr;
use crate::program::Program;
use crate::value::{Data, Exporter, Opaque, ToData, Unlisted, Value, export};

/// A shorter string is cheaper to copy than to look up.
const LONG: usize = 128;

/// Data whose long strings results may share. It keeps that data alive.
#[derive(Default)]
pub struct SharedStrings {
    unsearched: Vec<Data>,
    /// The strings that were found, and the lists and maps that were searched, by their addresses.
    known: HashMap<usize, Data>,
    /// The programs whose literals were searched, by their addresses.
    programs: HashMap<usize, Program>,
}

impl SharedStrings {
    /// Lets results share the strings in `data`.
    pub fn add(&mut self, data: &Data) {
        if data.address().is_some() && data.as_str().is_none_or(|text| text.len() >= LONG) {
            self.unsearched.push(data.clone());
        }
    }

    /// Finds the owned string that `text` borrows from, among the added data and the literals of `program`.
    fn owner_of(&mut self, text: &str, program: &Program) -> Option<Data> {
        let compiled = program.compiled();
        if self.programs.insert(std::ptr::from_ref(compiled).addr(), program.clone()).is_none() {
            compiled.root.walk().filter_map(Expr::constant).for_each(|literal| self.add(literal));
        }
        while let Some(data) = self.unsearched.pop() {
            if self.known.insert(data.address()?, data.clone()).is_none() {
                match &data {
                    Data::List(items) => items.iter().for_each(|item| self.add(item)),
                    Data::Map(entries) => entries.iter().for_each(|(_, value)| self.add(value)),
                    _ => {}
                }
            }
        }
        self.known.get(&text.as_ptr().addr()).filter(|owner| owner.as_str().map(str::len) == Some(text.len())).cloned()
    }
}

impl Program {
    /// As [`to_data`](Self::to_data), but every number stays as it is, so that all dialects share lists and maps with
    /// the context. Long strings are shared too, if they are literals or among `strings`.
    #[doc(hidden)]
    pub fn to_shared_data(
        &self,
        result: Value<'_>,
        strings: &mut SharedStrings,
        limits: &Limits,
    ) -> Result<Data, Error> {
        let mut exporter = Sharing { program: self, strings, plain: ToData { shares: true } };
        export(result, &mut exporter, false, limits).map_err(|error| self.finish(error))
    }
}

/// Exports as [`ToData`] does, but shares long strings instead of copying them.
struct Sharing<'s> {
    program: &'s Program,
    strings: &'s mut SharedStrings,
    plain: ToData,
}

impl Exporter for Sharing<'_> {
    type Output = Data;
    const IS_COPY: bool = true;

    fn reuse(&mut self, value: Value<'_>) -> Option<Data> {
        match value {
            Value::Str(text) if text.len() >= LONG => self.strings.owner_of(text, self.program),
            _ => self.plain.reuse(value),
        }
    }

    fn scalar(&mut self, value: Value<'_>) -> Result<Data, Error> {
        self.plain.scalar(value)
    }

    fn list(&mut self, items: Vec<Data>) -> Result<Data, Error> {
        self.plain.list(items)
    }

    fn map(&mut self, entries: Vec<(&str, Data)>) -> Result<Data, Error> {
        self.plain.map(entries)
    }

    fn computed_map(&mut self, entries: Vec<(&str, Data)>) -> Result<Data, Error> {
        self.plain.computed_map(entries)
    }

    fn record(&mut self, entries: Vec<(&str, Data)>, unlisted: Unlisted<'_, Data>) -> Result<Data, Error> {
        self.plain.record(entries, unlisted)
    }

    fn computed_record(&mut self, entries: Vec<(&str, Data)>, unlisted: Unlisted<'_, Data>) -> Result<Data, Error> {
        Ok(Data::computed_record(entries, unlisted))
    }

    fn tuple(&mut self, items: Vec<Data>, names: Vec<&str>) -> Result<Data, Error> {
        self.plain.tuple(items, names)
    }

    fn placeholder(&mut self, opaque: &dyn Opaque) -> Option<Data> {
        self.plain.placeholder(opaque)
    }
}
