//! Reads JSON Schema, of draft 2020-12 and draft 7, into a graph of nodes.
//!
//! The reader recurses as deeply as the schema is nested. The `inline` attributes keep the frames
//! of that recursion few and small.

mod assertions;
mod keywords;
pub(crate) mod migrate;
mod references;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

use migrate::Refusals;
pub use migrate::Rename;
use references::pointer;

use super::expression;
use super::graph::{ANY, ListType, MapType, NEVER, TypeGraph, TypeId, TypeNode};
use crate::base::suggest::{self, Hint};
use crate::base::{KeyPath, Segment, Span};
use crate::error::{Error, ErrorKind};
use crate::value::meter::Meter;
use crate::value::pattern::Pattern;
use crate::value::{Data, Map, Value};

const TYPES: [&str; 7] = [
    "string", "integer", "number", "boolean", "null", "array", "object",
];
const LIST_KEYWORDS: [&str; 2] = ["items", "prefixItems"];
const MAP_KEYWORDS: [&str; 4] = [
    "properties",
    "required",
    "patternProperties",
    "additionalProperties",
];

/// Reads the schema `top`, and returns its graph and the id of its root.
pub(super) fn read(top: Value<'_>, budget: &mut Meter<'_>) -> Result<(TypeGraph, TypeId), Error> {
    let limits = budget.limits;
    let mut reader = SchemaReader::new(top, budget, None);
    let root = reader.all().map_err(|error| reader.located(error))?;
    reader.graph.seal(limits)?;
    Ok((reader.graph, root))
}

#[cold]
fn malformed(wanted: &str, found: Value<'_>) -> Error {
    Error::syntax(format!(
        "malformed schema: expected {wanted}, found {}",
        found.described()
    ))
}

#[cold]
fn unsupported(what: &str, keyword: &str) -> Error {
    Error::syntax(format!("{what} is not supported")).with_help(ignoring(keyword))
}

/// Returns the hint that tells how to have `keyword` ignored.
fn ignoring(keyword: &str) -> String {
    format!("to leave `{keyword}` unchecked, rename it to `x-{keyword}`")
}

struct SchemaReader<'v, 'm> {
    top: Value<'v>,
    graph: TypeGraph,
    /// The path to the part that is being read. After an error it points at the fault.
    path: Vec<Segment>,
    /// The node for each `$ref` met so far. The key is the path of the target, since one target can
    /// be spelled in many ways.
    targets: HashMap<Vec<Segment>, TypeId>,
    /// The targets of references that are still to be read, each with the node reserved for it and
    /// its path.
    pending: Vec<(TypeId, Value<'v>, Vec<Segment>)>,
    patterns: HashMap<&'v str, Arc<Pattern>>,
    budget: &'v mut Meter<'m>,
    /// How many parts of the schema have been read.
    parts_read: usize,
    /// A migration notes here the keywords that it skips.
    refusals: Option<Refusals>,
}

impl<'v, 'm> SchemaReader<'v, 'm> {
    fn new(top: Value<'v>, budget: &'v mut Meter<'m>, refusals: Option<Refusals>) -> Self {
        Self {
            top,
            graph: TypeGraph::new(),
            path: Vec::new(),
            targets: HashMap::new(),
            pending: Vec::new(),
            patterns: HashMap::new(),
            budget,
            parts_read: 0,
            refusals,
        }
    }

    /// Reads the whole schema, with the targets of its references.
    fn all(&mut self) -> Result<TypeId, Error> {
        let top = self.top;
        let root = self.schema(self.top, 0)?;
        // Targets wait their turn, so that a long run of references needs no stack.
        while let Some((id, target, path)) = self.pending.pop() {
            self.path = path;
            let inner = match top {
                Value::Map(top) => self.refusable(top, &[], |reader| reader.schema(target, 0))?,
                _ => ANY,
            };
            self.graph.nodes[id as usize] = TypeNode::AllOf(vec![inner]);
        }
        Ok(root)
    }

    /// Gives `error` the path that is being read.
    fn located(&self, mut error: Error) -> Error {
        error.diagnostic_mut().path = KeyPath(self.path.clone());
        error
    }

    /// Reads the value of `keyword`, if `schema` has it.
    #[inline(always)]
    fn under<T>(
        &mut self,
        schema: Map<'v>,
        keyword: &str,
        read: impl FnOnce(&mut Self, Value<'v>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let Some(value) = schema.get(keyword) else {
            return Ok(None);
        };
        self.path.push(Segment::key(keyword));
        let outcome = read(self, value)?;
        self.path.pop();
        Ok(Some(outcome))
    }

    fn schema(&mut self, schema: Value<'v>, depth: usize) -> Result<TypeId, Error> {
        let limits = self.budget.limits;
        self.count(1 + schema.as_str().map_or(0, |text| text.len() / 4))?;
        match schema {
            Value::Bool(true) => Ok(ANY),
            Value::Bool(false) => Ok(NEVER),
            Value::Str(text) => expression::read(text, depth, &mut self.graph, limits),
            Value::Map(keywords) => limits
                .enter(depth)
                .and_then(|()| self.keywords(keywords, depth + 1)),
            other => Err(malformed("a type expression or a schema", other)),
        }
    }

    /// Counts `parts` towards the limit. A part is counted each time that it is read, which
    /// references can make often.
    fn count(&mut self, parts: usize) -> Result<(), Error> {
        let max = self.budget.limits.document_nodes;
        self.parts_read += parts;
        if self.parts_read <= max {
            Ok(())
        } else {
            Err(Error::limit(
                "the schema has too many parts",
                "document_nodes",
                max,
            ))
        }
    }

    /// Reads a schema that is a map of keywords.
    fn keywords(&mut self, schema: Map<'v>, depth: usize) -> Result<TypeId, Error> {
        let mut parts = vec![self.own_type(schema, depth)?];
        for (word, _) in schema.iter() {
            parts.push(match word {
                "anyOf" | "oneOf" | "allOf" => self.combination(schema, word, depth)?,
                _ if keywords::ASSERTIONS.contains(&word) => self.assertion(schema, word, depth)?,
                _ => self.plain_keyword(schema, word)?,
            });
        }
        self.join(schema, parts)
    }

    /// Reads `anyOf`, `oneOf` or `allOf`.
    #[inline(never)]
    fn combination(
        &mut self,
        schema: Map<'v>,
        keyword: &str,
        depth: usize,
    ) -> Result<TypeId, Error> {
        let ids = self
            .under(schema, keyword, |reader, value| {
                reader.schemas(value, depth)
            })?
            .unwrap_or_default();
        Ok(self.graph.add(if keyword == "allOf" {
            TypeNode::AllOf(ids)
        } else {
            TypeNode::AnyOf(ids)
        }))
    }

    /// Reads a keyword that holds no schema. It returns `ANY` if the keyword adds nothing to the
    /// `type`.
    #[inline(never)]
    fn plain_keyword(&mut self, schema: Map<'v>, word: &str) -> Result<TypeId, Error> {
        let read = |reader: &mut Self| {
            let id = reader.under(schema, word, |reader, value| match (word, value) {
                ("$ref", Value::Str(reference)) => reader.reference(reference),
                ("$ref", _) => Err(malformed("a string", value)),
                ("const", _) => Data::copy_of(&value)
                    .map(|member| reader.graph.add(TypeNode::Enum(vec![member]))),
                ("enum", Value::List(members)) => {
                    reader.count(members.len())?;
                    let members = members
                        .iter()
                        .map(|member| Data::copy_of(&member))
                        .collect::<Result<_, _>>()?;
                    Ok(reader.graph.add(TypeNode::Enum(members)))
                }
                ("enum", _) => Err(malformed("a list", value)),
                ("required", _) => reader.keys(value).map(|_| ANY),
                _ => Err(unsupported(&format!("the keyword `{word}`"), word)),
            });
            Ok(id?.unwrap_or(ANY))
        };
        match word {
            "$ref"
                if schema
                    .get(word)
                    .and_then(Value::as_str)
                    .is_some_and(|to| pointer(to).is_none()) =>
            {
                self.refusable(schema, &[word], read)
            }
            "$ref" | "const" | "enum" => read(self),
            _ if word == "required" || keywords::UNSUPPORTED.contains(&word) => {
                self.refusable(schema, &[word], read)
            }
            _ => Ok(ANY),
        }
    }

    /// Combines the `parts` of `schema` into one node, and applies `nullable` and the keywords that
    /// mark a secret.
    #[inline(never)]
    fn join(&mut self, schema: Map<'v>, mut parts: Vec<TypeId>) -> Result<TypeId, Error> {
        if !schema.keys().any(keywords::is_keyword) {
            let words: Vec<_> = schema
                .keys()
                .filter(|word| !keywords::is_annotation(word))
                .collect();
            if !words.is_empty() {
                parts.push(self.refusable(schema, &words, |_| Err(no_keyword(&words)))?);
            }
        }
        parts.retain(|&part| part != ANY);
        let mut id = match parts[..] {
            [] => ANY,
            [only] => only,
            _ => self.graph.add(TypeNode::AllOf(parts)),
        };
        let is_set = |keyword| matches!(schema.get(keyword), Some(Value::Bool(true)));
        if is_set("nullable") && id != ANY {
            let null = self.graph.add(TypeNode::Null);
            id = self.graph.add(TypeNode::AnyOf(vec![id, null]));
        }
        if is_set("writeOnly") || schema.get("format").and_then(Value::as_str) == Some("password") {
            // The node may be shared with places that are not secret.
            id = self.graph.add(TypeNode::AllOf(vec![id]));
            self.graph.secrets.insert(id);
        }
        self.annotate(schema, id)
    }

    /// Keeps the texts of `schema` that [`Type::to_schema`](crate::Type::to_schema) writes again.
    fn annotate(&mut self, schema: Map<'v>, id: TypeId) -> Result<TypeId, Error> {
        let text = |keyword| Some((keyword, schema.get(keyword)?.as_str()?));
        let texts: Vec<_> = ["title", "description", "format"]
            .into_iter()
            .filter_map(text)
            .collect();
        if texts.is_empty() {
            return Ok(id);
        }
        self.count(texts.iter().map(|(_, text)| text.len() / 256).sum())?;
        // `ANY` and the target of a reference are shared with other places.
        let id = match id {
            ANY => self.graph.add(TypeNode::Any),
            _ if schema.get("$ref").is_some() => self.graph.add(TypeNode::AllOf(vec![id])),
            _ => id,
        };
        self.graph.annotations.insert(
            id,
            texts
                .into_iter()
                .map(|(keyword, text)| (keyword, text.into()))
                .collect(),
        );
        Ok(id)
    }

    /// Reads `type`, with the keywords that refine it. Without `type`, each of those binds only the
    /// values that it applies to.
    #[inline(never)]
    fn own_type(&mut self, schema: Map<'v>, depth: usize) -> Result<TypeId, Error> {
        let is_date_time = schema.get("format").and_then(Value::as_str) == Some("date-time");
        let is_refined = is_date_time
            || LIST_KEYWORDS
                .iter()
                .chain(&MAP_KEYWORDS)
                .any(|keyword| schema.get(keyword).is_some());
        let names = match self.under(schema, "type", |_, value| type_names(value))? {
            Some(names) => names,
            None if is_refined => TYPES
                .into_iter()
                .filter(|&name| name != "integer")
                .collect(),
            None => return Ok(ANY),
        };
        let mut alternatives = Vec::new();
        for name in names {
            let node = match name {
                "string" if is_date_time => TypeNode::DateTime,
                "string" => TypeNode::String,
                "integer" => TypeNode::Int,
                "number" => TypeNode::Number,
                "boolean" => TypeNode::Bool,
                "null" => TypeNode::Null,
                "array" => TypeNode::List(self.list(schema, depth)?),
                _ => TypeNode::Map(self.map(schema, depth)?),
            };
            alternatives.push(self.graph.add(node));
        }
        Ok(if let [only] = alternatives[..] {
            only
        } else {
            self.graph.add(TypeNode::AnyOf(alternatives))
        })
    }

    /// Reads the schema under `keyword`, if there is one.
    fn optional(
        &mut self,
        schema: Map<'v>,
        keyword: &str,
        depth: usize,
    ) -> Result<Option<TypeId>, Error> {
        self.under(schema, keyword, |reader, value| reader.schema(value, depth))
    }

    #[inline(never)]
    fn schemas(&mut self, schemas: Value<'v>, depth: usize) -> Result<Vec<TypeId>, Error> {
        let Value::List(schemas) = schemas else {
            return Err(malformed("a list of schemas", schemas));
        };
        let mut ids = Vec::new();
        for (at, schema) in schemas.iter().enumerate() {
            self.path.push(Segment::Index(at as i64));
            ids.push(self.schema(schema, depth)?);
            self.path.pop();
        }
        Ok(ids)
    }

    /// Reads each value of a map.
    #[inline(never)]
    fn named(
        &mut self,
        schemas: Value<'v>,
        read: impl Fn(&mut Self, Value<'v>) -> Result<TypeId, Error>,
    ) -> Result<Vec<(&'v str, TypeId)>, Error> {
        let Value::Map(schemas) = schemas else {
            return Err(malformed("a map of schemas", schemas));
        };
        let mut named = Vec::new();
        for (name, schema) in schemas.iter() {
            self.path.push(Segment::key(name));
            named.push((name, read(self, schema)?));
            self.path.pop();
        }
        Ok(named)
    }

    /// Reads the map of schemas under `keyword`, which is empty if the keyword is absent.
    fn named_schemas(
        &mut self,
        schema: Map<'v>,
        keyword: &str,
        depth: usize,
    ) -> Result<Vec<(&'v str, TypeId)>, Error> {
        let read = |reader: &mut Self, value| {
            reader.named(value, |reader, inner| reader.schema(inner, depth))
        };
        self.under(schema, keyword, read)
            .map(Option::unwrap_or_default)
    }

    #[inline(never)]
    fn keys(&mut self, keys: Value<'v>) -> Result<Vec<String>, Error> {
        let Value::List(keys) = keys else {
            return Err(malformed("a list of keys", keys));
        };
        self.count(keys.len())?;
        keys.iter()
            .map(|key| {
                key.as_str()
                    .map(str::to_owned)
                    .ok_or_else(|| malformed("a string", key))
            })
            .collect()
    }

    #[inline(never)]
    fn list(&mut self, schema: Map<'v>, depth: usize) -> Result<ListType, Error> {
        // Before draft 2020-12, a tuple was a list under `items`.
        let (prefix, rest) = match schema.get("items") {
            Some(Value::List(_)) => ("items", "additionalItems"),
            _ => ("prefixItems", "items"),
        };
        Ok(ListType {
            prefix: self
                .under(schema, prefix, |reader, value| reader.schemas(value, depth))?
                .unwrap_or_default(),
            items: self.optional(schema, rest, depth)?.unwrap_or(ANY),
        })
    }

    #[inline(never)]
    fn map(&mut self, schema: Map<'v>, depth: usize) -> Result<Box<MapType>, Error> {
        let mut map = Box::<MapType>::default();
        map.properties = self
            .named_schemas(schema, "properties", depth)?
            .into_iter()
            .collect();
        map.additional = self.optional(schema, "additionalProperties", depth)?;
        if let Some(Value::List(required)) = schema.get("required") {
            map.required = required
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect();
        }
        let patterns = self.named_schemas(schema, "patternProperties", depth)?;
        self.add_patterns(schema, &mut map, patterns).map(|()| map)
    }

    /// Compiles the keys of `patternProperties`, and adds them to `map`.
    #[inline(never)]
    fn add_patterns(
        &mut self,
        schema: Map<'v>,
        map: &mut MapType,
        patterns: Vec<(&'v str, TypeId)>,
    ) -> Result<(), Error> {
        // Without the patterns, `additionalProperties` would bind the keys that they were meant for.
        let refused = self.refusable(
            schema,
            &["patternProperties", "additionalProperties"],
            |reader| {
                for (source, id) in patterns {
                    let pattern = reader.under(schema, "patternProperties", |reader, _| {
                        reader.pattern(source)
                    })?;
                    map.patterns.extend(pattern.map(|pattern| (pattern, id)));
                }
                Ok(ANY)
            },
        )?;
        if refused != ANY {
            map.patterns = Vec::new();
            map.additional = Some(refused);
        }
        Ok(())
    }

    /// Compiles a regular expression, once for each distinct source.
    #[inline(never)]
    fn pattern(&mut self, source: &'v str) -> Result<Arc<Pattern>, Error> {
        if let Some(known) = self.patterns.get(source) {
            return Ok(known.clone());
        }
        let pattern = Arc::new(Pattern::kept(source, self.budget).map_err(|error| {
            // A spent budget, which has no details, is no fault of this pattern.
            if error.kind() == ErrorKind::Limit && error.details().is_none() {
                return error;
            }
            let keyword = self
                .path
                .last()
                .and_then(Segment::as_key)
                .unwrap_or("pattern");
            Error::syntax(error.message()).with_help(ignoring(keyword))
        })?);
        self.patterns.insert(source, pattern.clone());
        Ok(pattern)
    }
}

/// Returns the distinct names in the value of `type`.
#[inline(never)]
fn type_names(value: Value<'_>) -> Result<Vec<&str>, Error> {
    let written: Vec<_> = if let Value::List(names) = value {
        names.iter().collect()
    } else {
        vec![value]
    };
    let mut names = Vec::new();
    for name in written {
        let name = name
            .as_str()
            .ok_or_else(|| malformed("the name of a type", name))?;
        if !TYPES.contains(&name) {
            let error = Error::syntax(format!("JSON Schema has no type {}", suggest::quote(name)));
            return Err(about_word(
                error,
                name,
                Hint::among(name, "types", || TYPES.into_iter()),
            ));
        }
        if !names.contains(&name) {
            names.push(name);
        }
    }
    Ok(names)
}

/// Adds a hint about one word of a schema. A schema has no text, so if the hint suggests another word, the faulty one
/// becomes the source that the fix edits.
fn about_word(mut error: Error, word: &str, hint: Option<Hint>) -> Error {
    if hint.as_ref().is_some_and(|hint| hint.meant.is_some()) {
        error.diagnostic_mut().source = word.into();
        error = error.at(Span::new(0, word.len()));
    }
    error.with_hint(hint).spell_guess_bare()
}

/// Returns the error for a schema that has `words` but no keyword, which is usually a map of
/// fields.
#[cold]
fn no_keyword(words: &[&str]) -> Error {
    let word = words[0];
    let message = format!(
        "{} is no keyword of JSON Schema, so this would accept anything",
        suggest::quote(word)
    );
    about_word(
        Error::syntax(message),
        word,
        Hint::nearest(word, keywords::all()),
    )
    .with_help("for a map with these keys, write `{type: object, properties: {…}}`")
    .with_help("to keep a word that is only a note, start it with `x-`")
}
