//! Parses type expressions, such as `map[string, list[int]]`, by recursive descent.
//!
//! The functions that are never inlined keep their locals out of the frames of the recursion.

use super::shape::{ANY, Graph, Id, ListShape, MapShape, Shape};
use crate::base::limits::Limits;
use crate::base::suggest;
use crate::error::Error;
use crate::syntax::Cursor;
use crate::value::{Data, Table};

const NAMES: [&str; 11] =
    ["string", "int", "float", "bool", "timestamp", "duration", "file", "json", "enum", "list", "map"];

/// Adds the type that `text` spells to `graph`. `depth` is the number of levels of a schema around
/// the expression.
#[inline(never)]
pub(super) fn read(text: &str, depth: usize, graph: &mut Graph, limits: &Limits) -> Result<Id, Error> {
    let mut parser = Parser { cursor: Cursor::new(text, 0, limits), graph, limits };
    let id = parser
        .ty(depth)
        .and_then(|id| if parser.cursor.is_done() { Ok(id) } else { Err(parser.expected("the end of the type")) });
    id.map_err(|mut error| {
        error.diagnostic_mut().source = text.into();
        error
    })
}

struct Parser<'p> {
    cursor: Cursor<'p>,
    graph: &'p mut Graph,
    limits: &'p Limits,
}

impl<'p> Parser<'p> {
    fn ty(&mut self, depth: usize) -> Result<Id, Error> {
        let start = self.cursor.at;
        let shape = match self.cursor.take_while(|byte| byte.is_ascii_alphanumeric()) {
            "json" => return Ok(ANY),
            "string" => Shape::String,
            "int" => Shape::Int,
            "float" => Shape::Float,
            "bool" => Shape::Bool,
            "timestamp" => Shape::Timestamp,
            "duration" => Shape::Duration,
            "file" => self.file(),
            "enum" => self.members()?,
            "list" => {
                self.expect("[")?;
                Shape::List(ListShape { prefix: Vec::new(), items: self.inner(depth)? })
            }
            "map" => {
                self.expect("[string,")?;
                self.skip_space();
                Shape::Map(Box::new(MapShape { additional: Some(self.inner(depth)?), ..MapShape::default() }))
            }
            "" => return Err(self.expected("a type")),
            name => {
                let error = Error::syntax(format!("there is no type {}", suggest::quote(name)));
                return Err(error
                    .with_hints(suggest::hint(name, "types", || NAMES.into_iter()))
                    .at(self.cursor.span(start)));
            }
        };
        Ok(self.graph.add(shape))
    }

    /// Parses the type inside a `list[` or `map[`, and the closing bracket.
    fn inner(&mut self, depth: usize) -> Result<Id, Error> {
        self.limits.enter(depth)?;
        let inner = self.ty(depth + 1)?;
        self.expect("]").map(|()| inner)
    }

    /// Builds the record that the type `file` stands for.
    #[inline(never)]
    fn file(&mut self) -> Shape {
        let (string, int) = (self.graph.add(Shape::String), self.graph.add(Shape::Int));
        let properties =
            [("uri", string), ("name", string), ("media_type", string), ("size", int)].into_iter().collect();
        Shape::Map(Box::new(MapShape {
            properties,
            required: vec!["uri".to_owned()],
            additional: Some(ANY),
            patterns: Vec::new(),
        }))
    }

    /// Parses the bracketed members of an `enum`.
    #[inline(never)]
    fn members(&mut self) -> Result<Shape, Error> {
        self.expect("[")?;
        let mut members = Table::new();
        loop {
            let start = self.cursor.at;
            let member = self.cursor.take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
            if member.is_empty() {
                return Err(self.expected("a member made of `a-z`, `0-9` and `_`"));
            }
            if members.insert(member, ()).is_some() {
                return Err(
                    Error::syntax(format!("the enum has {} twice", suggest::quote(member))).at(self.cursor.span(start))
                );
            }
            if !self.cursor.eat(",") {
                return self.expect("]").map(|()| Shape::Enum(members.keys().map(Data::from).collect()));
            }
            self.skip_space();
        }
    }

    fn skip_space(&mut self) {
        self.cursor.take_while(|byte| matches!(byte, b' ' | b'\t'));
    }

    fn expect(&mut self, token: &str) -> Result<(), Error> {
        if self.cursor.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> Error {
        Error::syntax(format!("malformed type: expected {what}")).at(self.cursor.ahead(1))
    }
}
