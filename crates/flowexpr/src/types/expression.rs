//! Parses type expressions, such as `map[string, list[int]]`, by recursive descent.
//!
//! The functions that are never inlined keep their locals out of the frames of the recursion.

use super::graph::{ANY, MapType, TypeGraph, TypeId, TypeNode};
use crate::base::suggest::{self, Hint};
use crate::base::{Limits, Span};
use crate::error::Error;
use crate::value::{Data, Table};

const NAMES: [&str; 11] = [
    "string",
    "int",
    "float",
    "bool",
    "timestamp",
    "duration",
    "file",
    "json",
    "enum",
    "list",
    "map",
];

/// Adds the type that `text` spells to `graph`. `depth` is the number of levels of a schema around
/// the expression.
#[inline(never)]
pub(super) fn read(
    text: &str,
    depth: usize,
    graph: &mut TypeGraph,
    limits: &Limits,
) -> Result<TypeId, Error> {
    let mut parser = TypeParser {
        text,
        at: 0,
        graph,
        limits,
    };
    let id = parser.ty(depth).and_then(|id| {
        if parser.at == text.len() {
            Ok(id)
        } else {
            Err(parser.expected("the end of the type"))
        }
    });
    id.map_err(|mut error| {
        error.diagnostic_mut().source = text.into();
        error
    })
}

struct TypeParser<'p> {
    text: &'p str,
    at: usize,
    graph: &'p mut TypeGraph,
    limits: &'p Limits,
}

impl<'p> TypeParser<'p> {
    fn ty(&mut self, depth: usize) -> Result<TypeId, Error> {
        let start = self.at;
        let node = match self.take_while(|byte| byte.is_ascii_alphanumeric()) {
            "json" => return Ok(ANY),
            "string" => TypeNode::String,
            "int" => TypeNode::Int,
            "float" => TypeNode::Float,
            "bool" => TypeNode::Bool,
            "timestamp" => TypeNode::Timestamp,
            "duration" => TypeNode::Duration,
            "file" => self.file(),
            "enum" => self.members()?,
            "list" => {
                self.expect("[")?;
                TypeNode::list_of(self.inner(depth)?)
            }
            "map" => {
                self.expect("[string,")?;
                self.skip_space();
                TypeNode::map_of(self.inner(depth)?)
            }
            "" => return Err(self.expected("a type")),
            name => {
                let error = Error::syntax(format!("there is no type {}", suggest::quote(name)));
                return Err(error
                    .with_hint(Hint::among(name, "types", || NAMES.into_iter()))
                    .at(Span::new(start, self.at))
                    .spell_guess_bare());
            }
        };
        Ok(self.graph.add(node))
    }

    /// Parses the type inside a `list[` or `map[`, and the closing bracket.
    fn inner(&mut self, depth: usize) -> Result<TypeId, Error> {
        self.limits.enter(depth)?;
        let inner = self.ty(depth + 1)?;
        self.expect("]").map(|()| inner)
    }

    /// Builds the record that the type `file` stands for.
    #[inline(never)]
    fn file(&mut self) -> TypeNode {
        let string = self.graph.add(TypeNode::String);
        let int = self.graph.add(TypeNode::Int);
        let properties = [
            ("uri", string),
            ("name", string),
            ("media_type", string),
            ("size", int),
        ]
        .into_iter()
        .collect();
        TypeNode::Map(Box::new(MapType {
            properties,
            required: vec!["uri".to_owned()],
            additional: Some(ANY),
            patterns: Vec::new(),
        }))
    }

    /// Parses the bracketed members of an `enum`.
    #[inline(never)]
    fn members(&mut self) -> Result<TypeNode, Error> {
        self.expect("[")?;
        let mut members = Table::new();
        loop {
            let start = self.at;
            let member = self.take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
            if member.is_empty() {
                return Err(self.expected("a member made of `a-z`, `0-9` and `_`"));
            }
            if members.insert(member, ()).is_some() {
                return Err(Error::syntax(format!(
                    "the enum has {} twice",
                    suggest::quote(member)
                ))
                .at(Span::new(start, self.at)));
            }
            if !self.eat(",") {
                return self
                    .expect("]")
                    .map(|()| TypeNode::Enum(members.keys().map(Data::from).collect()));
            }
            self.skip_space();
        }
    }

    /// Steps over `token` if it comes next, and returns whether it did.
    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.text[self.at..].starts_with(token);
        if is_next {
            self.at += token.len();
        }
        is_next
    }

    /// Steps over the ASCII characters that `accept` takes, and returns them.
    fn take_while(&mut self, accept: fn(u8) -> bool) -> &'p str {
        let start = self.at;
        self.at += self.text[start..]
            .bytes()
            .take_while(|&byte| accept(byte))
            .count();
        &self.text[start..self.at]
    }

    fn skip_space(&mut self) {
        self.take_while(|byte| matches!(byte, b' ' | b'\t'));
    }

    fn expect(&mut self, token: &str) -> Result<(), Error> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{token}`")))
        }
    }

    fn expected(&self, what: &str) -> Error {
        Error::syntax(format!("malformed type: expected {what}")).at(Span::new(
            self.at,
            self.text.ceil_char_boundary(self.at + 1),
        ))
    }
}
