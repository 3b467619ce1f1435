//! The engine gets an opaque value in place of one that it cannot have, so that only using it is an error.

use std::sync::Arc;

use flowexpr::{Error, ErrorKind, Opaque, SharedOpaque};

use super::description;
use super::trail::{Access, Trail};
use crate::glue::{self, Handle};

/// Why a value is unusable.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// The module refused the value, and describes it so.
    Described(&'static str),
    /// JavaScript refused the value, and describes it when it is given this handle.
    Held(Handle),
}

/// A value that has no counterpart in the engine. It is an error only to use it.
pub(super) struct Unusable<'a> {
    pub cause: Cause,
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
        let what = match self.cause {
            Cause::Described(what) => what.to_owned(),
            Cause::Held(handle) => description(glue::describe(handle)),
        };
        match self.trail.access {
            Access::Root => what,
            _ => format!("{what} at `{}`", self.trail.path()),
        }
    }

    fn handle(&self) -> Option<usize> {
        match self.cause {
            Cause::Described(_) => None,
            Cause::Held(handle) => Some(handle as usize),
        }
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
        Some(Arc::new(Kept {
            description: self.describe(),
            owner: Some(self.owner),
        }))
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
