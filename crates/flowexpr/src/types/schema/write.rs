//! Writes a type as JSON Schema of draft 2020-12.
//!
//! A node is written where it is used. One that is used twice, as in a cycle, goes under `$defs`
//! instead, so the schema is no larger than the graph.

use std::collections::HashMap;

use crate::types::Type;
use crate::types::assertion::Assertion;
use crate::types::graph::{ANY, ListType, MapType, NEVER, TypeGraph, TypeId, TypeNode};
use crate::value::Data;

/// A node below this many others goes under `$defs` too, which bounds the recursion.
const MAX_DEPTH: usize = 24;

/// The spelling of a duration. The standard `format: duration` would ask for that of ISO 8601.
const DURATION: &str = "^-?([0-9]+(d|h|ms|m|s))+$";

type Keywords = Vec<(&'static str, Data)>;

impl Type {
    /// The type as standard JSON Schema (draft 2020-12), for a validator or for a model's structured output.
    ///
    /// Type expressions become schemas. Assertions, the order of properties, and each `title`, `description` and
    /// `format` are kept.
    ///
    /// ```
    /// use flowexpr::Type;
    /// use serde_json::json;
    ///
    /// let tags = Type::new(&json!({"description": "Topics", "type": "array", "items": "enum[bug, idea]"}))?;
    /// assert_eq!(
    ///     tags.to_schema().to_string(),
    ///     r#"{"description":"Topics","type":"array","items":{"type":"string","enum":["bug","idea"]}}"#
    /// );
    /// # Ok::<(), flowexpr::Error>(())
    /// ```
    pub fn to_schema(&self) -> Data {
        let mut writer = SchemaWriter::new(&self.graph, self.root);
        let mut keywords = writer.keywords(self.root, 0);
        let mut definitions = Vec::new();
        while let Some(&id) = writer.defined.get(definitions.len()) {
            definitions.push((
                format!("type{}", definitions.len() + 1),
                Data::map(writer.keywords(id, 0)),
            ));
        }
        if !definitions.is_empty() {
            keywords.push(("$defs", Data::map(definitions)));
        }
        Data::map(keywords)
    }
}

struct SchemaWriter<'g> {
    graph: &'g TypeGraph,
    /// How many places use each node.
    uses: HashMap<TypeId, usize>,
    /// The nodes that go under `$defs`, in order.
    defined: Vec<TypeId>,
    /// The number in the name of each of those.
    numbers: HashMap<TypeId, usize>,
}

impl<'g> SchemaWriter<'g> {
    fn new(graph: &'g TypeGraph, root: TypeId) -> Self {
        let mut uses = HashMap::new();
        let mut open = vec![root];
        while let Some(id) = open.pop() {
            let count = uses.entry(id).or_default();
            *count += 1;
            if *count == 1 {
                open.extend(graph.node(id).children());
            }
        }
        Self {
            graph,
            uses,
            defined: Vec::new(),
            numbers: HashMap::new(),
        }
    }

    /// Writes the node `id` where another one uses it.
    fn schema(&mut self, id: TypeId, depth: usize) -> Data {
        if id == NEVER {
            Data::Bool(false)
        } else {
            Data::map(self.inline_or_reference(id, depth))
        }
    }

    fn inline_or_reference(&mut self, id: TypeId, depth: usize) -> Keywords {
        let is_small = id == ANY
            || id == NEVER
            || (!self.graph.annotations.contains_key(&id)
                && scalar_name(self.graph.node(id)).is_some());
        if is_small || (self.uses[&id] == 1 && depth < MAX_DEPTH) {
            return self.keywords(id, depth + 1);
        }
        let number = self.numbers.entry(id).or_insert_with(|| {
            self.defined.push(id);
            self.defined.len()
        });
        vec![("$ref", format!("#/$defs/type{number}").into())]
    }

    fn schemas(&mut self, ids: &[TypeId], depth: usize) -> Data {
        Data::list(ids.iter().map(|&id| self.schema(id, depth)))
    }

    /// Writes the node `id` itself. Its own annotations win over those of its parts.
    fn keywords(&mut self, id: TypeId, depth: usize) -> Keywords {
        let mut keywords = self.graph.annotations.get(&id).cloned().unwrap_or_default();
        let string =
            |keyword, value: &str| vec![("type", "string".into()), (keyword, value.into())];
        let demands = match self.graph.node(id) {
            TypeNode::Timestamp | TypeNode::DateTime => string("format", "date-time"),
            TypeNode::Duration => string("pattern", DURATION),
            TypeNode::Enum(members) => enumeration(members),
            TypeNode::List(list) => self.list(list, depth),
            TypeNode::Map(map) => self.map(map, depth),
            TypeNode::AnyOf(alternatives) => self.any_of(alternatives, depth),
            TypeNode::AllOf(parts) => self.all_of(parts, depth),
            TypeNode::Assert(assertion) => self.assertion(assertion, depth),
            node => scalar_name(node)
                .map(|name| ("type", name.into()))
                .into_iter()
                .collect(),
        };
        extend(&mut keywords, demands);
        if self.graph.secrets.contains(&id) {
            extend(&mut keywords, vec![("writeOnly", true.into())]);
        }
        keywords
    }

    fn list(&mut self, list: &ListType, depth: usize) -> Keywords {
        let mut keywords = vec![("type", "array".into())];
        if !list.prefix.is_empty() {
            keywords.push(("prefixItems", self.schemas(&list.prefix, depth)));
        }
        keywords.push(("items", self.schema(list.items, depth)));
        keywords
    }

    fn map(&mut self, map: &MapType, depth: usize) -> Keywords {
        let mut keywords = vec![("type", "object".into())];
        if !map.properties.is_empty() {
            let properties = map
                .properties
                .iter()
                .map(|(name, &id)| (name, self.schema(id, depth)));
            keywords.push(("properties", Data::map(properties)));
        }
        if !map.required.is_empty() {
            keywords.push((
                "required",
                Data::list(map.required.iter().map(|key| key.as_str().into())),
            ));
        }
        if !map.patterns.is_empty() {
            let patterns = map
                .patterns
                .iter()
                .map(|(pattern, id)| (pattern.source(), self.schema(*id, depth)));
            keywords.push(("patternProperties", Data::map(patterns)));
        }
        keywords.extend(
            map.additional
                .map(|id| ("additionalProperties", self.schema(id, depth))),
        );
        keywords
    }

    /// Alternatives that differ in their `type` are written as one schema with a list of types.
    fn any_of(&mut self, alternatives: &[TypeId], depth: usize) -> Keywords {
        if alternatives.is_empty() {
            return vec![("not", Data::map(Keywords::new()))];
        }
        let written: Vec<_> = alternatives
            .iter()
            .map(|&id| self.inline_or_reference(id, depth))
            .collect();
        let mut names = Vec::new();
        for (&id, keywords) in alternatives.iter().zip(&written) {
            // The keywords of these nodes bind only values of their own type.
            let is_plain = !matches!(
                self.graph.node(id),
                TypeNode::Enum(_) | TypeNode::AllOf(_) | TypeNode::AnyOf(_)
            );
            match keywords.first() {
                Some(("type", name)) if is_plain && !names.contains(name) => {
                    names.push(name.clone())
                }
                _ => return vec![("anyOf", Data::list(written.into_iter().map(Data::map)))],
            }
        }
        let mut keywords = vec![("type", Data::list(names))];
        extend(&mut keywords, written.into_iter().flatten().collect());
        keywords
    }

    /// Parts share one schema as long as they have no keyword in common, as models seldom accept `allOf`.
    fn all_of(&mut self, parts: &[TypeId], depth: usize) -> Keywords {
        let mut merged = Keywords::new();
        let mut apart = Vec::new();
        for &id in parts {
            let mut part = self.inline_or_reference(id, depth);
            // The `type` of an enum only repeats what its members say.
            if matches!(self.graph.node(id), TypeNode::Enum(_)) && has(&merged, "type") {
                part.retain(|(keyword, _)| *keyword != "type");
            }
            if part.iter().any(|(keyword, _)| {
                has(&merged, keyword) || (*keyword == "allOf" && parts.len() > 1)
            }) {
                apart.push(Data::map(part));
            } else {
                merged.extend(part);
            }
        }
        if !apart.is_empty() {
            merged.push(("allOf", Data::list(apart)));
        }
        merged
    }

    fn assertion(&mut self, assertion: &Assertion, depth: usize) -> Keywords {
        let mut schema = |keyword, id| (keyword, self.schema(id, depth));
        match *assertion {
            Assertion::Bound {
                keyword, ref limit, ..
            } => vec![(keyword, limit.clone())],
            Assertion::MultipleOf(ref divisor) => vec![("multipleOf", divisor.clone())],
            Assertion::Size { keyword, limit, .. } => vec![(keyword, limit.into())],
            Assertion::Pattern(ref pattern) => vec![("pattern", pattern.source().into())],
            Assertion::UniqueItems => vec![("uniqueItems", true.into())],
            Assertion::Contains {
                schema: id,
                least,
                most,
            } => {
                let least = (least != 1).then(|| ("minContains", least.into()));
                let most = most.map(|most| ("maxContains", most.into()));
                [schema("contains", id)]
                    .into_iter()
                    .chain(least)
                    .chain(most)
                    .collect()
            }
            Assertion::PropertyNames(id) => vec![schema("propertyNames", id)],
            Assertion::Not(id) => vec![schema("not", id)],
            Assertion::If {
                condition,
                then,
                otherwise,
            } => {
                vec![
                    schema("if", condition),
                    schema("then", then),
                    schema("else", otherwise),
                ]
            }
            Assertion::Dependent(ref schemas) => {
                vec![(
                    "dependentSchemas",
                    Data::map(
                        schemas
                            .iter()
                            .map(|(key, id)| (key, self.schema(*id, depth))),
                    ),
                )]
            }
        }
    }
}

/// Returns the `type` of a node that demands nothing else.
fn scalar_name(node: &TypeNode) -> Option<&'static str> {
    match node {
        TypeNode::Null => Some("null"),
        TypeNode::Bool => Some("boolean"),
        TypeNode::Int => Some("integer"),
        TypeNode::Float | TypeNode::Number => Some("number"),
        TypeNode::String => Some("string"),
        _ => None,
    }
}

/// An enum of strings also gets a `type`, which models ask for.
fn enumeration(members: &[Data]) -> Keywords {
    let is_text = members.iter().all(|member| member.as_str().is_some());
    let ty = is_text.then(|| ("type", "string".into()));
    ty.into_iter()
        .chain([("enum", Data::list(members.iter().cloned()))])
        .collect()
}

fn has(keywords: &Keywords, wanted: &str) -> bool {
    keywords.iter().any(|(keyword, _)| *keyword == wanted)
}

/// Adds those of `more` that `keywords` lacks.
fn extend(keywords: &mut Keywords, more: Keywords) {
    for (keyword, value) in more {
        if !has(keywords, keyword) {
            keywords.push((keyword, value));
        }
    }
}
