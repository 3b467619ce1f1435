//! Stands in for regular expressions in a build without them: none can be made.
//!
//! Each item mirrors the one in `pattern.rs`, which documents it.

use std::ops::Range;

use crate::base::features::LEFT_OUT;
use crate::error::{Error, ErrorKind};
use crate::value::meter::Meter;

pub(crate) enum Pattern {}

pub(crate) struct Found<'f>(&'f Pattern);

impl Found<'_> {
    pub fn group(&self, _index: usize) -> Option<Range<usize>> {
        match *self.0 {}
    }
}

impl Pattern {
    pub fn new(_source: &str, _meter: &mut Meter<'_>) -> Result<Self, Error> {
        Err(Error::new(
            ErrorKind::UnknownFunction,
            format!("{LEFT_OUT} patterns"),
        ))
    }

    pub fn kept(source: &str, meter: &mut Meter<'_>) -> Result<Self, Error> {
        Self::new(source, meter)
    }

    pub fn source(&self) -> &str {
        match *self {}
    }

    pub fn price(&self) -> u64 {
        match *self {}
    }

    pub fn memory_usage(&self) -> usize {
        match *self {}
    }

    pub fn groups(&self) -> usize {
        match *self {}
    }

    pub fn group_named(&self, _name: &str) -> Option<usize> {
        match *self {}
    }

    pub fn is_match(&self, _text: &str, _meter: &mut Meter<'_>) -> Result<bool, Error> {
        match *self {}
    }

    pub fn search<'m>(
        &self,
        _text: &str,
        _with_groups: bool,
        meter: &mut Meter<'m>,
        mut visit: impl FnMut(Found<'_>, &mut Meter<'m>) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        visit(Found(self), meter).map(drop)
    }
}
