//! Reads YAML by the rules of PyYAML's pure Python `safe_load`.
//!
//! Those rules are stricter than YAML 1.2 in some places and looser in others, so no check on top of the other parser
//! could tell which files it loads. `scanner` and `scalars` cut the text into tokens, this file arranges them as nodes,
//! and `values` gives scalars their types. The builder's limit on depth bounds the recursion.

mod scalars;
mod scanner;
mod values;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use self::scanner::{Scanner, Token};
use super::builder::{Builder, Collection, Properties};
use super::{Parsed, QUOTE_INTERPOLATION, has_bare_interpolation};
use crate::document::error::ReadError;
use crate::document::tree::{Node, Style};
pub(crate) use values::is_timestamp;

/// What `!!` stands for.
const STANDARD: &str = "tag:yaml.org,2002:";

/// Gives the one document of `text`.
pub(super) fn read(text: &str, builder: Builder<'_>) -> Result<Parsed, ReadError> {
    let handles = HashMap::from([("!", "!"), ("!!", STANDARD)]);
    let mut parser = Parser {
        scanner: Scanner::new(text)?,
        builder,
        anchors: HashMap::new(),
        handles,
        end: 0,
    };
    parser.document().map_err(|error| {
        if has_bare_interpolation(text, error.span.start) {
            error.with_help(QUOTE_INTERPOLATION)
        } else {
            error
        }
    })
}

fn invalid(cause: &str, at: usize) -> ReadError {
    ReadError::syntax(format!("not valid YAML: {cause}"), at..at)
}

/// Where a node stands, which decides what it may be.
#[derive(Clone, Copy)]
enum Place {
    /// At the top, or as an item of a block list.
    Block,
    /// In a block mapping, where a list need not be indented.
    BlockEntry {
        is_key: bool,
    },
    Flow {
        is_key: bool,
    },
}

/// What the tags `!!omap` and `!!pairs` need to know of a node.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// A mapping of one key.
    Pair,
    ListOfPairs,
    Other,
}

struct Parser<'t, 'b> {
    scanner: Scanner<'t>,
    builder: Builder<'b>,
    /// The number and the shape of each anchor.
    anchors: HashMap<&'t str, (usize, Shape)>,
    /// The prefix that each handle of a tag stands for.
    handles: HashMap<&'t str, &'t str>,
    /// Where the last token that was taken ends.
    end: usize,
}

impl<'t> Parser<'t, '_> {
    fn take(&mut self) -> Result<(Token<'t>, Range<usize>), ReadError> {
        let (token, span) = self.scanner.take()?;
        self.end = span.end;
        Ok((token, span))
    }

    /// Takes the next token if it is `wanted`, and gives its span.
    fn eat(&mut self, wanted: &Token<'_>) -> Result<Option<Range<usize>>, ReadError> {
        Ok(if self.scanner.peek()?.0 == *wanted {
            Some(self.take()?.1)
        } else {
            None
        })
    }

    fn expect(&mut self, wanted: &Token<'_>, fault: &str) -> Result<Range<usize>, ReadError> {
        let at = self.scanner.peek()?.1.start;
        self.eat(wanted)?.ok_or_else(|| invalid(fault, at))
    }

    fn document(&mut self) -> Result<Parsed, ReadError> {
        let mut directives = HashSet::new();
        while let (Token::Directive(line), span) = self.scanner.peek()?.clone() {
            let words: Vec<_> = line.split(' ').filter(|word| !word.is_empty()).collect();
            let is_minor =
                |minor: &str| !minor.is_empty() && minor.bytes().all(|byte| byte.is_ascii_digit());
            let fits = match words[..] {
                ["%YAML", version] => {
                    version.strip_prefix("1.").is_some_and(is_minor) && directives.insert("%YAML")
                }
                ["%TAG", handle, prefix] => {
                    self.handles.insert(handle, prefix);
                    handle.starts_with('!') && handle.ends_with('!') && directives.insert(handle)
                }
                ["%YAML" | "%TAG", ..] | [] => false,
                [name, ..] => name.len() > 1 && name[1..].chars().all(scanner::is_name_character),
            };
            if !fits {
                return Err(invalid(
                    "this directive is malformed or repeated",
                    span.start,
                ));
            }
            self.take()?;
        }
        if self.end > 0 {
            self.expect(&Token::DocumentStart, "expected `---` after the directives")?;
        } else if self.eat(&Token::DocumentStart)?.is_none()
            && self.scanner.peek()?.0 == Token::DocumentEnd
        {
            return Err(invalid(
                "`...` comes before any content",
                self.scanner.peek()?.1.start,
            ));
        }
        self.node(Place::Block)?;
        while self.eat(&Token::DocumentEnd)?.is_some() {}
        match self.take()? {
            (Token::End, _) => {}
            (Token::DocumentStart, span) => {
                return Err(ReadError::syntax(
                    "the file holds more than one YAML document",
                    span.start..span.start,
                ));
            }
            (_, span) => return Err(invalid("expected the end of the document", span.start)),
        }
        let root = self.builder.finish().expect("a node was added");
        Ok((root, std::mem::take(&mut self.scanner.comments)))
    }

    /// Takes the anchor and the tag of a node, in either order.
    fn properties(&mut self) -> Result<(Option<&'t str>, Option<String>), ReadError> {
        let mut anchor = None;
        let mut tag = None;
        loop {
            let (token, span) = self.scanner.peek()?;
            match *token {
                Token::Anchor(name) if anchor.is_none() => {
                    if self
                        .anchors
                        .insert(name, (self.anchors.len(), Shape::Other))
                        .is_some()
                    {
                        return Err(invalid("an earlier anchor has this name", span.start));
                    }
                    anchor = Some(name);
                }
                Token::Tag { handle, suffix } if tag.is_none() => {
                    let prefix = if handle.is_empty() {
                        Some(&"")
                    } else {
                        self.handles.get(handle)
                    };
                    tag = Some(
                        [
                            *prefix.ok_or_else(|| values::unfit_tag(span.start))?,
                            suffix,
                        ]
                        .concat(),
                    );
                }
                _ => return Ok((anchor, tag)),
            }
            self.take()?;
        }
    }

    /// Adds the next node, which is null if no token starts one.
    fn node(&mut self, place: Place) -> Result<Shape, ReadError> {
        if let Token::Alias(name) = self.scanner.peek()?.0 {
            let span = self.take()?.1;
            let &(id, shape) = self
                .anchors
                .get(name)
                .ok_or_else(|| invalid("this alias has no anchor", span.start))?;
            return self.builder.alias(id, span).map(|()| shape);
        }
        let (anchor, tag) = self.properties()?;
        let id = anchor.map(|name| self.anchors[name].0);
        let (token, span) = self.scanner.peek()?;
        let (collection, style, span) = match (token, place) {
            (Token::Open(collection, style), _) => (*collection, *style, span.clone()),
            (Token::Dash, Place::BlockEntry { .. }) => {
                (Collection::List, Style::Block, span.start..span.start)
            }
            _ => {
                return self
                    .scalar(place, id, tag.as_deref())
                    .map(|()| Shape::Other);
            }
        };
        let is_indented = *token != Token::Dash;
        let start = span.start;
        let name = tag
            .as_deref()
            .filter(|tag| *tag != "!")
            .map(|tag| tag.strip_prefix(STANDARD));
        let kept_tag = match (collection, name) {
            (_, None)
            | (Collection::List, Some(Some("seq")))
            | (Collection::Map, Some(Some("map"))) => None,
            (Collection::List, Some(Some(name @ ("omap" | "pairs"))))
            | (Collection::Map, Some(Some(name @ "set"))) => Some(Arc::new(format!("!!{name}"))),
            _ => return Err(values::unfit_tag(start)),
        };
        let needs_pairs = collection == Collection::List && kept_tag.is_some();
        self.builder.start(
            collection,
            style,
            span,
            Properties {
                anchor: id,
                foreign_tag: false,
                kept_tag,
            },
        )?;
        if is_indented {
            self.take()?;
        }
        let shape = match (style, collection) {
            (Style::Flow, _) => self.flow_collection(collection),
            (_, Collection::List) => self.block_list(is_indented),
            (_, Collection::Map) => self.block_mapping(),
        }?;
        if needs_pairs && shape != Shape::ListOfPairs {
            return Err(values::unfit_tag(start));
        }
        self.anchors
            .extend(anchor.zip(id).map(|(name, id)| (name, (id, shape))));
        Ok(shape)
    }

    #[inline(never)]
    fn scalar(
        &mut self,
        place: Place,
        anchor: Option<usize>,
        tag: Option<&str>,
    ) -> Result<(), ReadError> {
        let is_written = matches!(self.scanner.peek()?.0, Token::Scalar(..));
        let (text, style, span) = match is_written.then(|| self.take()).transpose()? {
            Some((Token::Scalar(text, style), span)) => (text, style, span),
            _ => (String::new(), Style::Plain, self.end..self.end),
        };
        let is_key = matches!(
            place,
            Place::BlockEntry { is_key: true } | Place::Flow { is_key: true }
        );
        let (content, kept_tag) = match tag {
            None if style != Style::Plain => (values::string(&text), None),
            None | Some("!") => (values::implicit(&text, is_key, span.start)?, None),
            Some(tag) => values::tagged(&text, tag).ok_or_else(|| values::unfit_tag(span.start))?,
        };
        let node = Node {
            tagged: tag.is_some(),
            kept_tag,
            ..Node::new(content, style, span)
        };
        self.builder.scalar(node, anchor)
    }

    fn block_list(&mut self, is_indented: bool) -> Result<Shape, ReadError> {
        let mut has_only_pairs = true;
        while self.eat(&Token::Dash)?.is_some() {
            has_only_pairs &= self.node(Place::Block)? == Shape::Pair;
        }
        if is_indented {
            self.expect(
                &Token::BlockEnd,
                "expected `-` or the end of the list; check the indentation",
            )?;
        }
        self.builder.end(0..0)?;
        Ok(if has_only_pairs {
            Shape::ListOfPairs
        } else {
            Shape::Other
        })
    }

    fn block_mapping(&mut self) -> Result<Shape, ReadError> {
        let mut count = 0;
        while self.eat(&Token::Key)?.is_some() {
            self.entry(|is_key| Place::BlockEntry { is_key })?;
            count += 1;
        }
        self.expect(
            &Token::BlockEnd,
            "expected a key or the end of the mapping; check the indentation",
        )?;
        self.builder.end(0..0)?;
        Ok(if count == 1 {
            Shape::Pair
        } else {
            Shape::Other
        })
    }

    /// Adds a key that has been announced, and its value.
    fn entry(&mut self, place: fn(bool) -> Place) -> Result<(), ReadError> {
        self.node(place(true))?;
        if self.eat(&Token::Colon)?.is_some() {
            self.node(place(false)).map(drop)
        } else {
            self.null()
        }
    }

    fn null(&mut self) -> Result<(), ReadError> {
        self.builder.scalar(
            Node::new(
                values::implicit("", false, 0)?,
                Style::Plain,
                self.end..self.end,
            ),
            None,
        )
    }

    fn flow_collection(&mut self, collection: Collection) -> Result<Shape, ReadError> {
        let close = Token::Close(collection);
        let is_list = collection == Collection::List;
        let mut count = 0;
        let mut has_only_pairs = true;
        while self.scanner.peek()?.0 != close {
            if let Some(key) = self.eat(&Token::Key)? {
                if is_list {
                    self.builder
                        .start(Collection::Map, Style::Flow, key, Properties::default())?;
                }
                self.entry(|is_key| Place::Flow { is_key })?;
                if is_list {
                    self.builder.end(0..0)?;
                }
            } else if let (Token::Comma, span) = self.scanner.peek()? {
                return Err(invalid("expected a value before `,`", span.start));
            } else {
                has_only_pairs &= self.node(Place::Flow { is_key: !is_list })? == Shape::Pair;
                if !is_list {
                    self.null()?;
                }
            }
            count += 1;
            if self.eat(&Token::Comma)?.is_none() {
                break;
            }
        }
        let is_at_mark = matches!(self.scanner.peek()?.0, Token::Key | Token::Colon);
        let help = is_at_mark
            .then_some("inside brackets, put a value that holds `?` or starts with `:` in quotes");
        let bracket = self.expect(
            &close,
            if is_list {
                "expected `,` or `]`"
            } else {
                "expected `,` or `}`"
            },
        );
        self.builder
            .end(bracket.map_err(|error| error.with_help(help))?)?;
        Ok(match collection {
            Collection::List if has_only_pairs => Shape::ListOfPairs,
            Collection::Map if count == 1 => Shape::Pair,
            _ => Shape::Other,
        })
    }
}
