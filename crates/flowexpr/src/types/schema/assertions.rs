//! Reads the keywords of a schema that only validate a value.
//!
//! The functions that are never inlined keep the frames of the reader's recursion small.

use std::cmp::Ordering::{Greater, Less};

use super::{SchemaReader, keywords, malformed};
use crate::error::Error;
use crate::types::assertion::{Assertion, Counted};
use crate::types::graph::{ANY, MapType, TypeId, TypeNode};
use crate::value::{Data, Map, Value};

impl<'v> SchemaReader<'v, '_> {
    /// Reads the assertion `word` of `schema`. It returns `ANY` if the word asserts nothing by
    /// itself.
    #[inline(never)]
    pub(super) fn assertion(
        &mut self,
        schema: Map<'v>,
        word: &str,
        depth: usize,
    ) -> Result<TypeId, Error> {
        let keyword = keywords::ASSERTIONS
            .into_iter()
            .find(|&keyword| keyword == word)
            .unwrap_or_default();
        // Keywords that work together are read at the first of them, and are refused together.
        let group: &[&str] = match keyword {
            "if" => &["if", "then", "else"],
            "contains" => &["contains", "minContains", "maxContains"],
            "then" | "else" if schema.get("if").is_some() => return Ok(ANY),
            "minContains" | "maxContains" if schema.get("contains").is_some() => return Ok(ANY),
            _ => &[keyword],
        };
        self.refusable(schema, group, |reader| {
            let assertion = match keyword {
                "if" => Some(reader.conditional(schema, depth)?),
                "contains" => Some(reader.contains(schema, depth)?),
                _ => reader
                    .under(schema, keyword, |reader, value| {
                        reader.single(keyword, value, depth)
                    })?
                    .flatten(),
            };
            Ok(assertion.map_or(ANY, |assertion| {
                reader.graph.add(TypeNode::Assert(Box::new(assertion)))
            }))
        })
    }

    /// Reads a keyword that does not depend on its siblings.
    fn single(
        &mut self,
        keyword: &'static str,
        value: Value<'v>,
        depth: usize,
    ) -> Result<Option<Assertion>, Error> {
        Ok(Some(match keyword {
            "not" => Assertion::Not(self.schema(value, depth)?),
            "propertyNames" => Assertion::PropertyNames(self.schema(value, depth)?),
            "then" | "else" => return self.schema(value, depth).map(|_| None),
            "dependentRequired" | "dependentSchemas" | "dependencies" => {
                self.dependent(keyword, value, depth)?
            }
            _ => return self.without_schema(keyword, value),
        }))
    }

    /// Reads a keyword whose value is a number, a string or a bool.
    #[inline(never)]
    fn without_schema(
        &mut self,
        keyword: &'static str,
        value: Value<'v>,
    ) -> Result<Option<Assertion>, Error> {
        let beyond = if keyword.starts_with("min") || keyword == "exclusiveMinimum" {
            Less
        } else {
            Greater
        };
        let size = |of| {
            count(value).map(|limit| Assertion::Size {
                keyword,
                of,
                limit,
                beyond,
            })
        };
        Ok(Some(match (keyword, value) {
            ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", _) => {
                let is_exclusive = keyword.starts_with("exclusive");
                value.as_f64().ok_or_else(|| malformed("a number", value))?;
                Assertion::Bound {
                    keyword,
                    limit: Data::copy_of(&value)?,
                    beyond,
                    is_exclusive,
                }
            }
            ("multipleOf", _) if value.as_f64().is_some_and(|divisor| divisor > 0.0) => {
                Assertion::MultipleOf(Data::copy_of(&value)?)
            }
            ("multipleOf", _) => return Err(malformed("a number above 0", value)),
            ("minLength" | "maxLength", _) => size(Counted::Characters)?,
            ("minItems" | "maxItems", _) => size(Counted::Elements)?,
            ("minProperties" | "maxProperties", _) => size(Counted::Entries)?,
            ("minContains" | "maxContains", _) => return count(value).map(|_| None),
            ("pattern", Value::Str(source)) => Assertion::Pattern(self.pattern(source)?),
            ("pattern", _) => return Err(malformed("a string", value)),
            ("uniqueItems", Value::Bool(true)) => Assertion::UniqueItems,
            // What is left is `uniqueItems` and `nullable`.
            (_, Value::Bool(_)) => return Ok(None),
            _ => return Err(malformed("true or false", value)),
        }))
    }

    #[inline(never)]
    fn conditional(&mut self, schema: Map<'v>, depth: usize) -> Result<Assertion, Error> {
        Ok(Assertion::If {
            condition: self.optional(schema, "if", depth)?.unwrap_or(ANY),
            then: self.optional(schema, "then", depth)?.unwrap_or(ANY),
            otherwise: self.optional(schema, "else", depth)?.unwrap_or(ANY),
        })
    }

    #[inline(never)]
    fn contains(&mut self, schema: Map<'v>, depth: usize) -> Result<Assertion, Error> {
        Ok(Assertion::Contains {
            schema: self.optional(schema, "contains", depth)?.unwrap_or(ANY),
            least: self
                .under(schema, "minContains", |_, value| count(value))?
                .unwrap_or(1),
            most: self.under(schema, "maxContains", |_, value| count(value))?,
        })
    }

    /// Reads what a map must fit if it has a certain key. Draft 7 has one keyword, `dependencies`,
    /// for both lists of keys and schemas.
    #[inline(never)]
    fn dependent(
        &mut self,
        keyword: &str,
        value: Value<'v>,
        depth: usize,
    ) -> Result<Assertion, Error> {
        let schemas = self.named(value, |reader, value| match (keyword, value) {
            ("dependentRequired", _) | ("dependencies", Value::List(_)) => reader.requiring(value),
            _ => reader.schema(value, depth),
        })?;
        Ok(Assertion::Dependent(
            schemas
                .into_iter()
                .map(|(key, id)| (key.to_owned(), id))
                .collect(),
        ))
    }

    /// Returns the node for a map that must have `keys`.
    #[inline(never)]
    fn requiring(&mut self, keys: Value<'v>) -> Result<TypeId, Error> {
        let required = self.keys(keys)?;
        Ok(self.graph.add(TypeNode::Map(Box::new(MapType {
            required,
            ..MapType::default()
        }))))
    }
}

/// Reads the value of a keyword such as `minItems`.
fn count(value: Value<'_>) -> Result<u64, Error> {
    let count = value
        .as_f64()
        .filter(|count| *count >= 0.0 && count.fract() == 0.0);
    count
        .map(|count| count as u64)
        .ok_or_else(|| malformed("a whole number, 0 or more", value))
}
