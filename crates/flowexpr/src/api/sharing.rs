//! Copying results out of stored data without copying their long strings.
//!
//! A [`Value`] borrows a string as `&str`, which does not lead back to the `Arc` that owns it. So the owners are looked
//! up by address. They are gathered only when a result first holds a long string, and each value is searched only once.

use std::collections::HashMap;

use crate::base::Limits;
use crate::error::Error;
use crate::ir::Expr;
use crate::program::Program;
use crate::value::{Data, ToData, Value, export};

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
        if self
            .programs
            .insert(std::ptr::from_ref(compiled).addr(), program.clone())
            .is_none()
        {
            for literal in compiled.root.walk().filter_map(Expr::constant) {
                self.add(literal);
            }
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
        self.known
            .get(&text.as_ptr().addr())
            .filter(|owner| owner.as_str().map(str::len) == Some(text.len()))
            .cloned()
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
        let owner_of = |text: &str| {
            if text.len() >= LONG {
                strings.owner_of(text, self)
            } else {
                None
            }
        };
        export(
            result,
            &mut ToData {
                shares: true,
                owner_of,
            },
            false,
            limits,
        )
        .map_err(|error| self.finish(error))
    }
}
