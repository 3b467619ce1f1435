//! JSON Schema, as far as it says what type a value has.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use super::expression;
use super::shape::{ANY, Graph, Id, ListShape, MapShape, NEVER, Shape};
use crate::data::Data;
use crate::error::Error;
use crate::key_path::Segment;
use crate::limits::Meter;
use crate::stdlib::Pattern;
use crate::syntax::suggest;
use crate::value::{Map, Value};

const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "null", "array", "object"];
const LIST_KEYWORDS: [&str; 2] = ["items", "prefixItems"];
const MAP_KEYWORDS: [&str; 4] = ["properties", "required", "patternProperties", "additionalProperties"];

pub(super) fn read(top: Value<'_>, budget: &mut Meter<'_>) -> Result<(Graph, Id), Error> {
    let limits = budget.limits;
    let mut reader =
        Reader { top, graph: Graph::new(), targets: HashMap::new(), pending: Vec::new(), budget, nodes: 0 };
    let root = reader.schema(top, 0)?;
    // Targets wait their turn, so that a long run of references needs no stack.
    while let Some((id, target, path)) = reader.pending.pop() {
        let inner = reader.schema(target, 0).map_err(|error| path.into_iter().rev().fold(error, under))?;
        reader.graph.shapes[id as usize] = Shape::AllOf(vec![inner]);
    }
    reader.graph.seal(limits)?;
    Ok((reader.graph, root))
}

/// Notes that a fault lies under `segment`.
fn under(mut error: Error, segment: Segment) -> Error {
    error.diagnostic_mut().path.0.insert(0, segment);
    error
}

fn under_key(key: &str) -> impl Fn(Error) -> Error {
    move |error| under(error, Segment::Key(key.to_owned()))
}

#[cold]
fn malformed(wanted: &str, found: Value<'_>) -> Error {
    Error::syntax(format!("malformed schema: expected {wanted}, found {}", found.described()))
}

struct Reader<'v, 'm> {
    top: Value<'v>,
    graph: Graph,
    /// The shape behind each `$ref` met so far.
    /// It is under the place that the reference leads to, as one place can be spelled in many ways.
    targets: HashMap<Vec<Segment>, Id>,
    pending: Vec<(Id, Value<'v>, Vec<Segment>)>,
    budget: &'v mut Meter<'m>,
    nodes: usize,
}

impl<'v> Reader<'v, '_> {
    fn schema(&mut self, schema: Value<'v>, depth: usize) -> Result<Id, Error> {
        let limits = self.budget.limits;
        self.count(1 + schema.as_str().map_or(0, |text| text.len() / 4))?;
        match schema {
            Value::Bool(true) => Ok(ANY),
            Value::Bool(false) => Ok(NEVER),
            Value::Str(text) => expression::read(text, depth, &mut self.graph, limits),
            Value::Map(keywords) => limits.enter(depth).and_then(|()| self.keywords(keywords, depth + 1)),
            other => Err(malformed("a type expression or a schema", other)),
        }
    }

    /// A part is counted each time that it is read, which references can make often.
    fn count(&mut self, parts: usize) -> Result<(), Error> {
        let max = self.budget.limits.document_nodes;
        self.nodes += parts;
        if self.nodes <= max {
            Ok(())
        } else {
            Err(Error::limit("the schema has too many parts", "document_nodes", max))
        }
    }

    fn keywords(&mut self, keywords: Map<'v>, depth: usize) -> Result<Id, Error> {
        let mut parts = vec![self.own_type(keywords, depth)?];
        for (keyword, value) in keywords.iter() {
            let part = match (keyword, value) {
                ("$ref", Value::Str(reference)) => self.reference(reference),
                ("const", _) => Data::copy_of(&value).map(|member| self.graph.add(Shape::Enum(vec![member]))),
                ("enum", Value::List(members)) => {
                    self.count(members.len())?;
                    let members = members.iter().map(|member| Data::copy_of(&member)).collect::<Result<_, _>>();
                    members.map(|members| self.graph.add(Shape::Enum(members)))
                }
                ("$ref", _) => Err(malformed("a string", value)),
                ("enum", _) => Err(malformed("a list", value)),
                ("anyOf" | "oneOf", _) => self.schemas(value, depth).map(|ids| self.graph.add(Shape::AnyOf(ids))),
                ("allOf", _) => self.schemas(value, depth).map(|ids| self.graph.add(Shape::AllOf(ids))),
                _ => continue,
            };
            parts.push(part.map_err(under_key(keyword))?);
        }
        parts.retain(|&part| part != ANY);
        Ok(match parts[..] {
            [] => ANY,
            [only] => only,
            _ => self.graph.add(Shape::AllOf(parts)),
        })
    }

    /// What `type` says, with the keywords that refine it. Without `type`, those bind only the values that they are about.
    #[inline(never)]
    fn own_type(&mut self, keywords: Map<'v>, depth: usize) -> Result<Id, Error> {
        let is_timestamp = keywords.get("format").and_then(Value::as_str) == Some("date-time");
        let is_refined =
            is_timestamp || LIST_KEYWORDS.iter().chain(&MAP_KEYWORDS).any(|keyword| keywords.get(keyword).is_some());
        let mut alternatives = Vec::new();
        let names: Vec<_> = match keywords.get("type") {
            Some(Value::List(names)) => names.iter().collect(),
            Some(name) => vec![name],
            None if is_refined => TYPES.into_iter().filter(|&name| name != "integer").map(Value::Str).collect(),
            None => return Ok(ANY),
        };
        let mut seen = Vec::new();
        for name in names {
            let name = name.as_str().ok_or_else(|| under_key("type")(malformed("the name of a type", name)))?;
            if seen.contains(&name) {
                continue;
            }
            seen.push(name);
            let shape = match name {
                "string" if is_timestamp => Shape::Timestamp,
                "string" => Shape::String,
                "integer" => Shape::Int,
                "number" => Shape::Number,
                "boolean" => Shape::Bool,
                "null" => Shape::Null,
                "array" => Shape::List(self.list(keywords, depth)?),
                "object" => Shape::Map(self.map(keywords, depth)?),
                _ => return Err(unknown_type(name)),
            };
            alternatives.push(self.graph.add(shape));
        }
        Ok(if let [only] = alternatives[..] { only } else { self.graph.add(Shape::AnyOf(alternatives)) })
    }

    fn optional(&mut self, keywords: Map<'v>, keyword: &str, depth: usize) -> Result<Option<Id>, Error> {
        keywords.get(keyword).map(|schema| self.schema(schema, depth)).transpose().map_err(under_key(keyword))
    }

    #[inline(never)]
    fn schemas(&mut self, schemas: Value<'v>, depth: usize) -> Result<Vec<Id>, Error> {
        let Value::List(schemas) = schemas else { return Err(malformed("a list of schemas", schemas)) };
        let mut ids = Vec::new();
        for (at, schema) in schemas.iter().enumerate() {
            ids.push(self.schema(schema, depth).map_err(|error| under(error, Segment::Index(at as i64)))?);
        }
        Ok(ids)
    }

    #[inline(never)]
    fn named_schemas(&mut self, keywords: Map<'v>, keyword: &str, depth: usize) -> Result<Vec<(&'v str, Id)>, Error> {
        let mut named = Vec::new();
        match keywords.get(keyword) {
            Some(Value::Map(schemas)) => {
                for (name, schema) in schemas.iter() {
                    named
                        .push((name, self.schema(schema, depth).map_err(under_key(name)).map_err(under_key(keyword))?));
                }
            }
            Some(other) => return Err(under_key(keyword)(malformed("a map of schemas", other))),
            None => {}
        }
        Ok(named)
    }

    #[inline(never)]
    fn list(&mut self, keywords: Map<'v>, depth: usize) -> Result<ListShape, Error> {
        // Before draft 2020-12, a tuple was a list under `items`.
        let (prefix, rest) = match keywords.get("items") {
            Some(Value::List(_)) => ("items", "additionalItems"),
            _ => ("prefixItems", "items"),
        };
        let prefix =
            keywords.get(prefix).map(|schemas| self.schemas(schemas, depth)).transpose().map_err(under_key(prefix))?;
        Ok(ListShape {
            prefix: prefix.unwrap_or_default(),
            items: self.optional(keywords, rest, depth)?.unwrap_or(ANY),
        })
    }

    #[inline(never)]
    fn map(&mut self, keywords: Map<'v>, depth: usize) -> Result<Box<MapShape>, Error> {
        let mut map = Box::<MapShape>::default();
        map.properties = self.named_schemas(keywords, "properties", depth)?.into_iter().collect();
        map.additional = self.optional(keywords, "additionalProperties", depth)?;
        if let Some(Value::List(required)) = keywords.get("required") {
            self.count(required.len())?;
            map.required = required.iter().filter_map(Value::as_str).map(str::to_owned).collect();
        }
        let patterns = self.named_schemas(keywords, "patternProperties", depth)?;
        self.add_patterns(&mut map, patterns).map(|()| map)
    }

    #[inline(never)]
    fn add_patterns(&mut self, map: &mut MapShape, patterns: Vec<(&str, Id)>) -> Result<(), Error> {
        for (pattern, id) in patterns {
            match Pattern::kept(pattern, self.budget) {
                Ok(pattern) => map.patterns.push((pattern.into(), id)),
                // Schemas use JavaScript's patterns. Any key might match one that cannot be read here.
                Err(error) if error.kind() == crate::ErrorKind::Argument => map.additional = Some(ANY),
                Err(error) => return Err(under_key("patternProperties")(error)),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn reference(&mut self, reference: &'v str) -> Result<Id, Error> {
        let Some(pointer) =
            reference.strip_prefix('#').filter(|pointer| pointer.is_empty() || pointer.starts_with('/'))
        else {
            return Ok(ANY);
        };
        let (mut target, mut path) = (self.top, Vec::new());
        for step in percent_decode_str(pointer).decode_utf8_lossy().split('/').skip(1) {
            let step = step.replace("~1", "/").replace("~0", "~");
            let next = match target {
                Value::Map(map) => map.get(&step).map(|next| (next, Segment::Key(step))),
                Value::List(list) => step.parse().ok().and_then(|at| Some((list.get(at)?, Segment::Index(at as i64)))),
                _ => None,
            };
            let (next, segment) = next
                .ok_or_else(|| Error::syntax(format!("the reference {} leads nowhere", suggest::quote(reference))))?;
            target = next;
            path.push(segment);
        }
        if let Some(&id) = self.targets.get(&path) {
            return Ok(id);
        }
        let id = self.graph.add(Shape::Any);
        self.targets.insert(path.clone(), id);
        self.pending.push((id, target, path));
        Ok(id)
    }
}

#[cold]
fn unknown_type(name: &str) -> Error {
    let error = Error::syntax(format!("JSON Schema has no type {}", suggest::quote(name)));
    under_key("type")(error.with_hints(suggest::hint(name, "types", || TYPES.into_iter())))
}
