//! Declared types, which are read from type expressions and JSON Schema and applied to values as
//! conversions.
//!
//! Both notations are read into one `graph` of nodes. `convert` checks a value against that graph,
//! and the other modules answer one question about it each.

pub(crate) mod assertion;
mod compose;
mod convert;
mod example;
mod expression;
pub(crate) mod graph;
mod sample;
mod scalar_check;
pub(crate) mod schema;
mod secret;
mod word;

use std::fmt;
use std::sync::Arc;

pub(crate) use compose::Composer;
pub use convert::convert;
pub(crate) use scalar_check::ScalarCheck;
pub use schema::Rename;

use crate::base::Limits;
use crate::error::{Error, Phase};
use crate::value::meter::Meter;
use crate::value::{ToValue, Value};

pub(crate) use assertion::Assertion;
pub(crate) use graph::{ListType, MapType, TypeGraph, TypeId, TypeIds, TypeNode};

/// The type of a root, a result or an extension filter's argument. It is cheap to clone.
#[derive(Clone)]
pub struct Type {
    pub(crate) graph: Arc<TypeGraph>,
    pub(crate) root: TypeId,
    /// How much a value that fits is changed. It depends on the dialect and on what the type is
    /// declared for.
    conversions: Conversions,
}

/// Which values that fit a type are changed by it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Conversions {
    All,
    /// A string with `format: date-time` stays a string.
    WithoutFormats,
    None,
}

impl Type {
    /// Makes the type that starts at the node `root` of `graph`.
    pub(crate) fn at(graph: Arc<TypeGraph>, root: TypeId) -> Self {
        Self {
            graph,
            root,
            conversions: Conversions::All,
        }
    }

    pub(crate) fn with_conversions(&self, conversions: Conversions) -> Self {
        Self {
            conversions,
            ..self.clone()
        }
    }

    /// Reads a type expression, such as `list[enum[low, high]]`.
    ///
    /// # Errors
    /// `syntax` or `limit`, of phase `check`.
    pub fn parse(expression: &str) -> Result<Self, Error> {
        Self::new(expression)
    }

    /// Reads a type expression (a string) or a JSON Schema (a map). A keyword that cannot be checked is refused.
    ///
    /// # Errors
    /// `syntax` or `limit`, of phase `check`.
    pub fn new(declaration: &(impl ToValue + ?Sized)) -> Result<Self, Error> {
        Self::read(
            declaration.to_value(),
            &mut Meter::for_compiling(&Limits::DEFAULT),
        )
    }

    /// As [`Type::new`], but the patterns in the schema are compiled on `budget`.
    pub(crate) fn read(declaration: Value<'_>, budget: &mut Meter<'_>) -> Result<Self, Error> {
        let (graph, root) =
            schema::read(declaration, budget).map_err(|error| error.in_phase(Phase::Check))?;
        Ok(Self::at(Arc::new(graph), root))
    }

    /// Describes it as `Display` does, but with the keys of its records.
    pub(crate) fn in_full(&self) -> String {
        self.graph.describe_in_full(self.root)
    }

    /// Whether some choice between alternatives depends on more than the type of a list or map.
    pub(crate) fn inspects_to_choose(&self) -> bool {
        self.graph.inspects_to_choose
    }

    /// Whether some assertion may look at all of a list or map.
    pub(crate) fn validates_containers(&self) -> bool {
        self.graph.validates_containers
    }
}

/// As a type expression, where there is one.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.graph.describe(self.root))
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Type({self})")
    }
}
