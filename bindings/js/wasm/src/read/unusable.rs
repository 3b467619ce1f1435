//! What the engine gets in place of a value that it cannot have.

use std::sync::Arc;

use flowexpr::{Error, ErrorKind, Opaque, SharedOpaque};

use super::description;
use super::trail::{Step, Trail};
use crate::glue::{self, Handle};

/// A value that has no counterpart in the engine. It is an error only to use it.
pub(super) struct Unusable<'a> {
    /// Its description, or the handle by which to ask for one.
    pub what: Result<&'static str, Handle>,
    pub trail: Trail<'a>,
}

impl Unusable<'_> {
    #[cold]
    pub fn error(&self) -> Error {
        Error::new(ErrorKind::Type, format!("cannot use {}", self.describe()))
    }
}

impl Opaque for Unusable<'_> {
    fn describe(&self) -> String {
        let what = self.what.map(str::to_owned).unwrap_or_else(|handle| description(glue::describe(handle)));
        match self.trail.step {
            Step::Root => what,
            _ => format!("{what} at `{}`", self.trail.path()),
        }
    }

    fn handle(&self) -> Option<usize> {
        self.what.err().map(|handle| handle as usize)
    }
}

/// A member that is not read, such as a getter of a class.
pub(super) struct Unread<'a> {
    pub member: Unusable<'a>,
    /// The identity of its object, or 0 if it was read by name and so fails the call.
    pub owner: u64,
}

impl Opaque for Unread<'_> {
    fn describe(&self) -> String {
        self.member.describe()
    }

    fn unread_member_of(&self) -> Option<u64> {
        Some(self.owner)
    }

    fn share(&self) -> Option<SharedOpaque> {
        Some(Arc::new(Kept { description: self.describe(), owner: Some(self.owner) }))
    }
}

/// What a copy keeps of an unlisted member that it cannot hold.
pub struct Kept {
    pub description: String,
    pub owner: Option<u64>,
}

impl Opaque for Kept {
    fn describe(&self) -> String {
        self.description.clone()
    }

    fn unread_member_of(&self) -> Option<u64> {
        self.owner
    }
}
