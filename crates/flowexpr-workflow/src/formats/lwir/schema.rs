//! LWIR's own subset of JSON Schema: which schemas are valid, and which values pass one.
//!
//! The engine's declared types are no substitute. They allow more keywords, convert values, and take the first branch
//! of a `oneOf` that fits, where LWIR wants exactly one.

use std::collections::HashSet;

use flowexpr::internals::suggest::{self, Hint, quote};
use flowexpr::{Data, KeyPath, Segment, ToValue, lwir};

use crate::document::entries;

const TYPES: [&str; 7] = [
    "object", "array", "string", "number", "integer", "boolean", "null",
];
#[rustfmt::skip]
pub(super) const KEYWORDS: [&str; 19] = [
    "type", "const", "enum", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "items", "properties",
    "required", "additionalProperties", "propertyNames", "anyOf", "oneOf", "title", "description", "examples",
];
const RANGES: [(&str, &str); 3] = [
    ("minimum", "maximum"),
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
];

/// What is wrong with a schema or a value, and where in it.
pub(super) struct Violation {
    pub path: KeyPath,
    pub problem: String,
}

impl Violation {
    fn new(problem: impl Into<String>) -> Self {
        Self {
            path: KeyPath::default(),
            problem: problem.into(),
        }
    }

    fn under(mut self, segment: Segment) -> Self {
        self.path.0.insert(0, segment);
        self
    }

    /// The problem with its place, for a message about `subject`.
    pub fn describe(&self, subject: &str) -> String {
        let place = if self.path.0.is_empty() {
            String::new()
        } else {
            format!(" at {}", quote(&self.path.to_string()))
        };
        format!("{subject}{place} {}", self.problem)
    }
}

fn require(holds: bool, problem: impl FnOnce() -> String) -> Result<(), Violation> {
    if holds {
        Ok(())
    } else {
        Err(Violation::new(problem()))
    }
}

fn items(data: &Data) -> Option<&[Data]> {
    if let Data::List(items) = data {
        Some(items)
    } else {
        None
    }
}

fn number(data: &Data) -> Option<f64> {
    data.to_value().as_f64()
}

/// Returns the names in the `type` of `schema`.
fn type_names(schema: &Data) -> impl Iterator<Item = &str> {
    schema
        .get("type")
        .into_iter()
        .flat_map(|ty| items(ty).unwrap_or(std::slice::from_ref(ty)))
        .filter_map(Data::as_str)
}

/// Returns the type of a schema that names exactly one.
pub(super) fn known_type(schema: &Data) -> Option<&str> {
    type_names(schema)
        .next()
        .filter(|_| type_names(schema).count() == 1)
}

fn branches(schema: &Data) -> impl Iterator<Item = &Data> {
    ["anyOf", "oneOf"]
        .into_iter()
        .filter_map(|keyword| items(schema.get(keyword)?))
        .flatten()
}

/// Returns the first fault of `schema`.
pub(super) fn validate(schema: &Data) -> Result<(), Violation> {
    require(matches!(schema, Data::Bool(_) | Data::Map(_)), || {
        "must be an object, `true` or `false`".into()
    })?;
    for (keyword, value) in entries(schema) {
        validate_keyword(schema, keyword, value)
            .map_err(|violation| violation.under(Segment::key(keyword)))?;
    }
    for (least, most) in RANGES {
        let bounds = schema
            .get(least)
            .and_then(number)
            .zip(schema.get(most).and_then(number));
        require(bounds.is_none_or(|(low, high)| low <= high), || {
            format!("has a `{least}` above its `{most}`")
        })?;
    }
    Ok(())
}

fn validate_keyword(schema: &Data, keyword: &str, value: &Data) -> Result<(), Violation> {
    let must_be = |holds: bool, what: &str| require(holds, || format!("must be {what}"));
    let members = items(value).unwrap_or_default();
    let is_filled = !members.is_empty();
    match keyword {
        "const" => Ok(()),
        "type" if items(value).is_none() => must_be(
            value.as_str().is_some_and(|name| TYPES.contains(&name)),
            &format!("one of {}", suggest::listing(TYPES)),
        ),
        "type" => {
            let are_scalar = distinct_strings(value)
                .is_some_and(|names| names.iter().all(|name| TYPES[2..].contains(name)));
            must_be(
                is_filled && are_scalar,
                "one type, or a list of different types other than `object` and `array`",
            )
        }
        "enum" => {
            let texts: HashSet<_> = members
                .iter()
                .map(|member| lwir::hash(member).ok())
                .collect();
            must_be(
                is_filled && texts.len() == members.len(),
                "an array of different values, and not empty",
            )
        }
        "minimum" | "maximum" => must_be(number(value).is_some(), "a number"),
        "minLength" | "maxLength" | "minItems" | "maxItems" => must_be(
            number(value).is_some_and(|count| count.fract() == 0.0 && count >= 0.0),
            "a whole number, 0 or more",
        ),
        "items" | "additionalProperties" => validate(value),
        "properties" => {
            must_be(matches!(value, Data::Map(_)), "an object of schemas")?;
            entries(value).try_for_each(|(name, inner)| {
                validate(inner).map_err(|violation| violation.under(Segment::key(name)))
            })
        }
        "required" => {
            let names = distinct_strings(value)
                .ok_or_else(|| Violation::new("must be an array of different strings"))?;
            match schema.get("properties") {
                Some(properties) => must_be(
                    names.iter().all(|name| properties.get(name).is_some()),
                    "keys of `properties`",
                ),
                None => require(schema.get("propertyNames").is_some(), || {
                    "needs `properties` beside it".into()
                }),
            }
        }
        "propertyNames" => {
            validate(value).and_then(|()| must_be(names_only_strings(value), "a schema of strings"))
        }
        "anyOf" | "oneOf" => {
            must_be(is_filled, "an array of schemas, and not empty")?;
            for (branch, index) in members.iter().zip(0..) {
                validate(branch).map_err(|violation| violation.under(Segment::Index(index)))?;
            }
            let first_tag = tag(&members[0]);
            let share_tag =
                first_tag.is_some() && members.iter().all(|branch| tag(branch) == first_tag);
            must_be(
                share_tag || members.iter().all(is_scalar_branch),
                "branches of one scalar `type` each, or objects that one required property with `const` or `enum` tells apart",
            )
        }
        "title" | "description" => must_be(value.as_str().is_some(), "a string"),
        "examples" => must_be(items(value).is_some(), "an array"),
        _ => {
            let hint = Hint::nearest(keyword, KEYWORDS)
                .map(|hint| format!("; {}", hint.text))
                .unwrap_or_default();
            Err(Violation::new(format!(
                "has a keyword that LWIR does not support{hint}"
            )))
        }
    }
}

pub(super) fn distinct_strings(value: &Data) -> Option<HashSet<&str>> {
    let names: HashSet<_> = items(value)?.iter().filter_map(Data::as_str).collect();
    (names.len() == items(value)?.len()).then_some(names)
}

fn names_only_strings(schema: &Data) -> bool {
    type_names(schema).all(|name| name == "string") && branches(schema).all(names_only_strings)
}

fn is_scalar_branch(branch: &Data) -> bool {
    let name = branch.get("type").and_then(Data::as_str);
    matches!(branch, Data::Bool(_)) || name.is_some_and(|name| TYPES[2..].contains(&name))
}

/// Returns the property that tells an object's branch from the others: the first that is required and has a fixed value.
fn tag(branch: &Data) -> Option<&str> {
    let required = distinct_strings(branch.get("required")?)?;
    let properties = entries(branch.get("properties")?)
        .filter(|_| branch.get("type").and_then(Data::as_str) == Some("object"));
    let candidates = properties.filter(|(name, inner)| {
        required.contains(name) && inner.get("const").or(inner.get("enum")).is_some()
    });
    // JavaScript lists the keys that are array indexes first, and the document is stored with the rest sorted.
    let index = |name: &str| {
        name.parse::<u32>()
            .ok()
            .filter(|index| *index < u32::MAX && index.to_string() == name)
    };
    candidates.map(|(name, _)| name).min_by_key(|name| {
        (
            index(name).unwrap_or(u32::MAX),
            Vec::from_iter(name.encode_utf16()),
        )
    })
}

/// Tests values against valid schemas, and counts the work.
pub(super) struct Tester {
    /// The tests that may still be made. Without any, every value fails.
    pub fuel: u64,
}

impl Tester {
    pub fn test(&mut self, schema: &Data, value: &Data) -> Result<(), Violation> {
        require(self.pay(1) && !matches!(schema, Data::Bool(false)), || {
            "is not allowed".into()
        })?;
        entries(schema)
            .try_for_each(|(keyword, demand)| self.test_keyword(schema, keyword, demand, value))
    }

    fn pay(&mut self, fuel: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(fuel as u64);
        self.fuel > 0
    }

    fn test_keyword(
        &mut self,
        schema: &Data,
        keyword: &str,
        demand: &Data,
        value: &Data,
    ) -> Result<(), Violation> {
        let demands = items(demand).unwrap_or_default();
        let breaks = |holds: bool| require(holds, || format!("breaks the schema's `{keyword}`"));
        let bound = |measure: Option<f64>| {
            let is_within = |(measure, bound): (f64, f64)| {
                if keyword.starts_with("min") {
                    measure >= bound
                } else {
                    measure <= bound
                }
            };
            require(measure.zip(number(demand)).is_none_or(is_within), || {
                format!("breaks the schema's `{keyword}` of {demand}")
            })
        };
        let mut member = |inner: &Data, name: &str, member: &Data| {
            self.test(inner, member)
                .map_err(|it| it.under(Segment::key(name)))
        };
        match keyword {
            "type" => require(type_names(schema).any(|name| has_type(value, name)), || {
                format!("is not of the type {demand}")
            }),
            "const" => breaks(self.equals(demand, value)),
            "enum" => breaks(demands.iter().any(|member| self.equals(member, value))),
            "minimum" | "maximum" => bound(number(value)),
            "minLength" | "maxLength" => bound(
                value
                    .as_str()
                    .filter(|text| self.pay(text.len() / 64))
                    .map(|text| text.chars().count() as f64),
            ),
            "minItems" | "maxItems" => bound(items(value).map(|items| items.len() as f64)),
            "items" => items(value)
                .unwrap_or_default()
                .iter()
                .zip(0..)
                .try_for_each(|(item, index)| {
                    self.test(demand, item)
                        .map_err(|violation| violation.under(Segment::Index(index)))
                }),
            "properties" => {
                for (name, inner) in entries(demand) {
                    if let Some(value) = value.get(name) {
                        member(inner, name, value)?;
                    }
                }
                breaks(self.pay(entries(demand).count()))
            }
            "required" if matches!(value, Data::Map(_)) => {
                let mut names = demands.iter().filter_map(Data::as_str);
                names.try_for_each(|name| {
                    require(self.pay(1) && value.get(name).is_some(), || {
                        format!("lacks {}", quote(name))
                    })
                })
            }
            "additionalProperties" => {
                let is_named = |name| {
                    schema
                        .get("properties")
                        .and_then(|properties| properties.get(name))
                        .is_some()
                };
                entries(value)
                    .filter(|(name, _)| !is_named(name))
                    .try_for_each(|(name, value)| member(demand, name, value))
            }
            "propertyNames" => {
                entries(value).try_for_each(|(name, _)| member(demand, name, &name.into()))
            }
            "anyOf" | "oneOf" => {
                let passing = demands
                    .iter()
                    .filter(|branch| self.test(branch, value).is_ok());
                breaks(passing.take(if keyword == "oneOf" { 2 } else { 1 }).count() == 1)
            }
            _ => Ok(()),
        }
    }

    /// LWIR's `===`, for which every number is a double.
    fn equals(&mut self, constant: &Data, value: &Data) -> bool {
        self.pay(1 + constant.as_str().map_or(0, str::len) / 64)
            && match (constant, value) {
                (Data::List(left), Data::List(right)) => {
                    left.len() == right.len()
                        && left
                            .iter()
                            .zip(right.iter())
                            .all(|(left, right)| self.equals(left, right))
                }
                (Data::Map(left), Data::Map(right)) => {
                    left.len() == right.len()
                        && left.iter().all(|(name, left)| {
                            right
                                .get(name)
                                .is_some_and(|right| self.equals(left, right))
                        })
                }
                _ => number(constant).map_or_else(
                    || constant == value,
                    |constant| number(value) == Some(constant),
                ),
            }
    }
}

fn has_type(value: &Data, name: &str) -> bool {
    match (name, value) {
        ("number", _) => number(value).is_some(),
        ("integer", _) => number(value).is_some_and(|number| number.fract() == 0.0),
        // A time of the host's reaches LWIR as its text.
        ("string", Data::Str(_) | Data::Timestamp(_) | Data::Duration(_)) => true,
        ("object", Data::Map(_))
        | ("array", Data::List(_))
        | ("boolean", Data::Bool(_))
        | ("null", Data::Null) => true,
        _ => false,
    }
}
