//! The parts that a build may leave out. Every build has every function, so that one header serves them all.
//!
//! A function first asks for its part. In a build without that, the rest of it is unreachable, and the linker drops it.

use flowexpr::{Error, ErrorKind, Phase};

/// A cargo feature of this crate.
pub struct Feature {
    name: &'static str,
    pub is_on: bool,
}

pub const EXPLAIN: Feature = Feature {
    name: "explain",
    is_on: cfg!(feature = "explain"),
};
pub const PROFILES: Feature = Feature {
    name: "profiles",
    is_on: cfg!(feature = "profiles"),
};
pub const TYPES: Feature = Feature {
    name: "types",
    is_on: cfg!(feature = "types"),
};
pub const WORKFLOWS: Feature = Feature {
    name: "workflows",
    is_on: cfg!(feature = "workflows"),
};

impl Feature {
    #[inline(always)]
    pub fn require(self) -> Result<(), Error> {
        if self.is_on {
            Ok(())
        } else {
            Err(absent(self.name))
        }
    }
}

#[cold]
fn absent(name: &str) -> Error {
    Error::new(
        ErrorKind::Argument,
        format!("this library was built without the feature `{name}`"),
    )
    .in_phase(Phase::Check)
}
