//! Reads the schema of an expr cell's result, and tests values against it.
//!
//! It looks like JSON Schema, but has rules of its own: for one, a schema without `type` accepts only objects.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::values::equal;
use super::{CANONICAL, bounds, string_formats};
use crate::base::suggest::quote;
use crate::base::{KeyPath, Segment};
use crate::value::{Data, Measure, ToValue, Value, key_order};

const TYPES: [&str; 7] = [
    "object", "array", "string", "number", "integer", "boolean", "null",
];
/// Each keyword, with the first version that knows it and the types of which a schema that has it needs one.
const KEYWORDS: [(&str, u8, &[&str]); 12] = [
    ("type", 1, &TYPES),
    ("enum", 2, &TYPES),
    ("minimum", 2, &["number", "integer"]),
    ("maximum", 2, &["number", "integer"]),
    ("minLength", 3, &["string"]),
    ("maxLength", 3, &["string"]),
    ("format", 3, &["string"]),
    ("required", 1, &TYPES),
    ("additionalProperties", 3, &["object"]),
    ("properties", 1, &TYPES),
    ("uniqueItems", 3, &["array"]),
    ("items", 2, &["array"]),
];
/// In version 1, nothing may lie more than this many steps below the schema.
const MOST_STEPS: u8 = 4;
/// From version 2, there may be this many levels of schemas.
const MOST_LEVELS: u8 = 8;
/// From version 2, `required` and `properties` may each name this many keys.
const MOST_KEYS: usize = 64;
const LARGEST_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// A well-formed schema. A keyword that was absent has a value here that everything passes.
#[derive(Clone, Debug)]
pub(super) struct Schema {
    version: u8,
    types: Vec<&'static str>,
    choices: Option<Vec<Data>>,
    range: RangeInclusive<f64>,
    lengths: RangeInclusive<f64>,
    format: Option<&'static string_formats::Format>,
    required: Vec<String>,
    is_closed: bool,
    /// These are sorted by key, which is the order in which fields are tested.
    properties: Vec<(String, Schema)>,
    has_unique_items: bool,
    items: Option<Box<Schema>>,
}

/// What is wrong with a schema or with a value, and where in it.
pub(super) struct Problem {
    pub path: KeyPath,
    /// This continues a sentence whose subject is the part at `path`.
    pub predicate: String,
}

impl Problem {
    fn new(predicate: impl Into<String>) -> Self {
        Self {
            path: KeyPath::default(),
            predicate: predicate.into(),
        }
    }

    /// Moves the problem below `key`.
    pub fn under(mut self, key: &str) -> Self {
        self.path.0.insert(0, Segment::key(key));
        self
    }

    fn in_element(mut self, index: usize) -> Self {
        self.path.0.insert(0, Segment::Index(index as i64));
        self
    }
}

/// The keywords of one schema, of which only those that its version knows can be read.
struct Keywords<'d> {
    schema: &'d Data,
    version: u8,
}

impl<'d> Keywords<'d> {
    fn get(&self, keyword: &str) -> Option<&'d Data> {
        let is_known = KEYWORDS
            .iter()
            .any(|&(name, since, _)| name == keyword && since <= self.version);
        self.schema.get(keyword).filter(|_| is_known)
    }

    /// Reads an optional keyword with `read`, which gives `None` unless the value is what `wanted` says.
    fn read<T>(
        &self,
        keyword: &str,
        wanted: &str,
        read: impl FnOnce(&'d Data) -> Option<T>,
    ) -> Result<Option<T>, Problem> {
        let refuse = || Problem::new(format!("must be {wanted}")).under(keyword);
        self.get(keyword)
            .map(|value| read(value).ok_or_else(refuse))
            .transpose()
    }

    /// Reads a keyword that can have only the value `only`, and returns whether it is there.
    fn flag(&self, keyword: &str, only: bool) -> Result<bool, Problem> {
        let read = |value: &Data| matches!(value, Data::Bool(flag) if *flag == only).then_some(());
        Ok(self.read(keyword, &format!("`{only}`"), read)?.is_some())
    }

    /// Reads a lower and an upper bound.
    fn range(
        &self,
        [low, high]: [&str; 2],
        wanted: &str,
        is_allowed: fn(f64) -> bool,
    ) -> Result<RangeInclusive<f64>, Problem> {
        let end = |keyword| {
            self.read(keyword, wanted, |end| {
                end.to_value().as_f64().filter(|&end| is_allowed(end))
            })
        };
        let range = end(low)?.unwrap_or(f64::NEG_INFINITY)..=end(high)?.unwrap_or(f64::INFINITY);
        if range.is_empty() {
            Err(Problem::new(format!("must not be above `{high}`")).under(low))
        } else {
            Ok(range)
        }
    }

    /// Refuses a keyword that the version does not know, or that cannot apply to any of `types`.
    fn check_names(&self, types: &[&str]) -> Result<(), Problem> {
        let Data::Map(map) = self.schema else {
            return Err(Problem::new("must be an object"));
        };
        // Version 1 passes over what it does not know, and its own keywords suit every type.
        for (keyword, _) in map.iter().filter(|_| self.version > 1) {
            let predicate = match KEYWORDS.iter().find(|(name, ..)| *name == keyword) {
                None => "is no keyword that algal knows".to_owned(),
                Some((_, since, _)) if *since > self.version => {
                    format!("needs `schemaVersion` {since}")
                }
                Some((.., needed)) if needed.iter().any(|name| types.contains(name)) => continue,
                Some((.., needed)) => {
                    format!("needs a `type` that includes {}", needed.join(" or "))
                }
            };
            return Err(Problem::new(predicate).under(keyword));
        }
        Ok(())
    }
}

impl Schema {
    /// Reads a whole schema of version 1, 2 or 3.
    pub fn new(schema: &Data, version: u8) -> Result<Self, Problem> {
        let value = schema.to_value();
        // The measure is tested first, because it bounds the recursion.
        if version == 1
            && (Measure::of(value).depth > MOST_STEPS + 1 || steps_below(value) > MOST_STEPS)
        {
            return Err(Problem::new(
                "may have nothing more than 4 levels below it, unless `schemaVersion` is 2 or 3",
            ));
        }
        Self::read(schema, version, 1)
    }

    fn read(schema: &Data, version: u8, level: u8) -> Result<Self, Problem> {
        if level > MOST_LEVELS {
            return Err(Problem::new(format!(
                "lies below the {MOST_LEVELS} levels that schemas may have"
            )));
        }
        let keywords = Keywords { schema, version };
        let wanted =
            "object, array, string, number, integer, boolean or null, or a list of different ones";
        let types = keywords
            .read("type", wanted, read_types)?
            .unwrap_or_else(|| vec!["object"]);
        keywords.check_names(&types)?;

        let wanted =
            "a list of 1 to 32 different scalars of the schema's `type`, each of at most 256 bytes";
        let choices = keywords.read("enum", wanted, |choices| {
            read_choices(choices, &types, version)
        })?;
        let range = keywords.range(["minimum", "maximum"], "a number", f64::is_finite)?;
        let is_length = |length: f64| length.fract() == 0.0 && (0.0..=1e6).contains(&length);
        let lengths = keywords.range(
            ["minLength", "maxLength"],
            "a whole number from 0 to 1,000,000",
            is_length,
        )?;
        let format = keywords.read("format", "digest, name, slug or uri", |name| {
            string_formats::named(name.as_str()?)
        })?;
        let wanted = match version {
            1 => "a list of strings of at most 64 characters",
            _ => "a list of at most 64 different strings of at most 64 characters",
        };
        let required = keywords
            .read("required", wanted, |keys| read_required(keys, version))?
            .unwrap_or_default();
        let is_closed = keywords.flag("additionalProperties", false)?;
        if is_closed && keywords.get("properties").is_none() {
            return Err(Problem::new("needs `properties` beside it").under("additionalProperties"));
        }
        let properties = keywords
            .get("properties")
            .map(|properties| Self::read_properties(properties, version, level));
        let properties = properties
            .transpose()
            .map_err(|problem| problem.under("properties"))?
            .unwrap_or_default();
        let has_unique_items = keywords.flag("uniqueItems", true)?;
        let items = keywords
            .get("items")
            .map(|items| Self::read(items, version, level + 1).map(Box::new));
        let items = items
            .transpose()
            .map_err(|problem| problem.under("items"))?;
        Ok(Self {
            version,
            types,
            choices,
            range,
            lengths,
            format,
            required,
            is_closed,
            properties,
            has_unique_items,
            items,
        })
    }

    fn read_properties(
        properties: &Data,
        version: u8,
        level: u8,
    ) -> Result<Vec<(String, Self)>, Problem> {
        let Data::Map(properties) = properties else {
            return Err(Problem::new("must be an object of schemas"));
        };
        if version > 1 && properties.len() > MOST_KEYS {
            return Err(Problem::new(format!("may have at most {MOST_KEYS} keys")));
        }
        let mut schemas = Vec::new();
        for (key, schema) in properties.iter() {
            schemas.push((
                key.to_owned(),
                Self::read(schema, version, level + 1).map_err(|it| it.under(key))?,
            ));
        }
        schemas.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
        Ok(schemas)
    }

    /// Tests `value`, and reports its first failure in the contract's order.
    pub fn test(&self, value: &Data) -> Result<(), Problem> {
        if let Some(predicate) = self.own_failure(value) {
            return Err(Problem::new(predicate));
        }
        for (key, schema) in &self.properties {
            value
                .get(key)
                .map_or(Ok(()), |field| schema.test(field))
                .map_err(|problem| problem.under(key))?;
        }
        let Data::List(items) = value else {
            return Ok(());
        };
        if self.has_unique_items {
            // Two values are equal exactly if their canonical texts are.
            let mut seen = HashSet::new();
            if let Some(index) = items
                .iter()
                .position(|item| !seen.insert(CANONICAL.print(item.to_value()).ok()))
            {
                return Err(Problem::new("repeats an earlier element").in_element(index));
            }
        }
        let Some(schema) = &self.items else {
            return Ok(());
        };
        items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| schema.test(item).map_err(|it| it.in_element(index)))
    }

    /// Tests the keywords that look at neither the value of a field nor an element.
    fn own_failure(&self, value: &Data) -> Option<String> {
        let number = value.to_value().as_f64();
        let text = value.as_str();
        let is_unlisted = |key: &str| {
            self.properties
                .binary_search_by(|(name, _)| name.as_str().cmp(key))
                .is_err()
        };
        Some(if !has_type(value, &self.types, self.version) {
            format!("is not of type {}", self.types.join(" or "))
        } else if self
            .choices
            .as_ref()
            .is_some_and(|choices| !is_among(value, choices))
        {
            "is not in the `enum`".to_owned()
        } else if let Some(number) = number.filter(|number| !self.range.contains(number)) {
            if number < *self.range.start() {
                "is below the `minimum`"
            } else {
                "is above the `maximum`"
            }
            .to_owned()
        } else if let Some(length) = text
            .map(|it| it.chars().count() as f64)
            .filter(|it| !self.lengths.contains(it))
        {
            if length < *self.lengths.start() {
                "is shorter than `minLength`"
            } else {
                "is longer than `maxLength`"
            }
            .to_owned()
        } else if let Some((format, _)) = self
            .format
            .zip(text)
            .filter(|(format, text)| !(format.matches)(text))
        {
            format!("does not have the format `{}`", format.name)
        } else if let Some(key) = self.required.iter().find(|key| value.get(key).is_none()) {
            format!("lacks the key {}", quote(key))
        } else if let (true, Data::Map(fields)) = (self.is_closed, value) {
            let key = fields
                .iter()
                .map(|(key, _)| key)
                .filter(|key| is_unlisted(key))
                .min()?;
            format!("has the key {}, which is not in `properties`", quote(key))
        } else {
            return None;
        })
    }
}

/// Counts the steps down to the deepest part. An empty list or object has nothing below it.
fn steps_below(value: Value<'_>) -> u8 {
    let below = match value {
        Value::List(list) => list.iter().map(steps_below).max(),
        Value::Map(map) => map.iter().map(|(_, field)| steps_below(field)).max(),
        _ => None,
    };
    below.map_or(0, |steps| steps + 1)
}

fn has_type(value: &Data, types: &[&str], version: u8) -> bool {
    let is_integer = |number: f64| {
        number.fract() == 0.0 && (version < 3 || number.abs() <= LARGEST_SAFE_INTEGER)
    };
    types.iter().any(|&name| match (name, value) {
        ("object", Data::Map(_))
        | ("array", Data::List(_))
        | ("string", Data::Str(_))
        | ("boolean", Data::Bool(_))
        | ("null", Data::Null) => true,
        ("number", _) => value.to_value().as_f64().is_some(),
        ("integer", _) => value.to_value().as_f64().is_some_and(is_integer),
        _ => false,
    })
}

fn is_among(value: &Data, others: &[Data]) -> bool {
    others
        .iter()
        .any(|other| matches!(equal(value.to_value(), other.to_value()), Ok(true)))
}

/// Returns whether no two of a few `items` are equal.
fn are_distinct(items: &[Data]) -> bool {
    items
        .iter()
        .enumerate()
        .all(|(index, item)| !is_among(item, &items[..index]))
}

fn read_types(names: &Data) -> Option<Vec<&'static str>> {
    let names: &[Data] = if let Data::List(names) = names {
        names
    } else {
        std::slice::from_ref(names)
    };
    if !(1..=TYPES.len()).contains(&names.len()) || !are_distinct(names) {
        return None;
    }
    names
        .iter()
        .map(|name| {
            TYPES
                .into_iter()
                .find(|&known| name.as_str() == Some(known))
        })
        .collect()
}

fn read_choices(choices: &Data, types: &[&str], version: u8) -> Option<Vec<Data>> {
    let Data::List(choices) = choices else {
        return None;
    };
    let is_allowed = |choice: &Data| {
        !matches!(choice, Data::List(_) | Data::Map(_))
            && has_type(choice, types, version)
            && bounds::size(choice.to_value()) <= 256
    };
    ((1..=32).contains(&choices.len()) && choices.iter().all(is_allowed) && are_distinct(choices))
        .then(|| choices.to_vec())
}

fn read_required(keys: &Data, version: u8) -> Option<Vec<String>> {
    let Data::List(keys) = keys else { return None };
    if version > 1 && (keys.len() > MOST_KEYS || !are_distinct(keys)) {
        return None;
    }
    keys.iter()
        .map(|key| {
            key.as_str()
                .filter(|key| key_order::utf16_length(key) <= 64)
                .map(str::to_owned)
        })
        .collect()
}
