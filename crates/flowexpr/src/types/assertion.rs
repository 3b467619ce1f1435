//! The keywords of JSON Schema that only validate a value, and say nothing of its type.

use std::cmp::Ordering;
use std::sync::Arc;

use super::graph::TypeId;
use crate::value::Data;
use crate::value::pattern::Pattern;

/// A validation keyword. It holds for any value that it does not apply to, as `minimum` does for a
/// string.
#[derive(Clone)]
pub(crate) enum Assertion {
    /// Comparing a number with `limit` must not give the ordering `beyond`.
    Bound {
        keyword: &'static str,
        limit: Data,
        beyond: Ordering,
        is_exclusive: bool,
    },
    MultipleOf(Data),
    /// Comparing the size of a string, list or map with `limit` must not give the ordering
    /// `beyond`.
    Size {
        keyword: &'static str,
        of: Counted,
        limit: u64,
        beyond: Ordering,
    },
    Pattern(Arc<Pattern>),
    UniqueItems,
    Contains {
        schema: TypeId,
        least: u64,
        most: Option<u64>,
    },
    PropertyNames(TypeId),
    Not(TypeId),
    If {
        condition: TypeId,
        then: TypeId,
        otherwise: TypeId,
    },
    /// A map that has one of these keys must fit its schema.
    Dependent(Vec<(String, TypeId)>),
}

/// What the size of a value counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counted {
    Characters,
    Elements,
    Entries,
}

impl Assertion {
    /// Whether it may look at a list or map.
    pub fn validates_containers(&self) -> bool {
        !matches!(
            self,
            Self::Bound { .. }
                | Self::MultipleOf(_)
                | Self::Pattern(_)
                | Self::Size {
                    of: Counted::Characters,
                    ..
                }
        )
    }

    /// Returns the schemas that it applies to the value itself, and not to an element or a member.
    pub fn schemas_in_place(&self) -> Vec<TypeId> {
        match self {
            Self::Not(schema) => vec![*schema],
            Self::If {
                condition,
                then,
                otherwise,
            } => vec![*condition, *then, *otherwise],
            Self::Dependent(schemas) => schemas.iter().map(|(_, schema)| *schema).collect(),
            _ => Vec::new(),
        }
    }

    /// Returns a copy in which `moved` has replaced each id.
    pub fn with_ids(&self, mut moved: impl FnMut(TypeId) -> TypeId) -> Self {
        match *self {
            Self::Contains {
                schema,
                least,
                most,
            } => Self::Contains {
                schema: moved(schema),
                least,
                most,
            },
            Self::PropertyNames(schema) => Self::PropertyNames(moved(schema)),
            Self::Not(schema) => Self::Not(moved(schema)),
            Self::If {
                condition,
                then,
                otherwise,
            } => Self::If {
                condition: moved(condition),
                then: moved(then),
                otherwise: moved(otherwise),
            },
            Self::Dependent(ref schemas) => Self::Dependent(
                schemas
                    .iter()
                    .map(|(key, schema)| (key.clone(), moved(*schema)))
                    .collect(),
            ),
            _ => self.clone(),
        }
    }

    /// Returns the keyword as a schema spells it, with its value unless that is a schema.
    pub fn describe(&self) -> String {
        match self {
            Self::Bound { keyword, limit, .. } => format!("{keyword}: {limit}"),
            Self::MultipleOf(divisor) => format!("multipleOf: {divisor}"),
            Self::Size { keyword, limit, .. } => format!("{keyword}: {limit}"),
            Self::Pattern(pattern) => format!("pattern: {}", pattern.source()),
            Self::UniqueItems => "uniqueItems".to_owned(),
            Self::Contains {
                least: 1,
                most: None,
                ..
            } => "contains".to_owned(),
            Self::Contains {
                least, most: None, ..
            } => format!("minContains: {least}"),
            Self::Contains {
                least,
                most: Some(most),
                ..
            } => format!("minContains: {least}, maxContains: {most}"),
            Self::PropertyNames(_) => "propertyNames".to_owned(),
            Self::Not(_) => "not".to_owned(),
            Self::If { .. } => "if".to_owned(),
            Self::Dependent(_) => "dependentSchemas".to_owned(),
        }
    }
}
