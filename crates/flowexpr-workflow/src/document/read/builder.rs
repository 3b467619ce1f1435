//! Assembles nodes into a tree, and keeps the tree within the limits.
//!
//! An alias is not copied: it shares its anchor's node and is charged that node's size. So an alias bomb is refused
//! after work in proportion to its text.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use flowexpr::Segment;

use super::Options;
use super::mapping::OpenMap;
use crate::document::error::ReadError;
use crate::document::tree::{Content, Foreign, Node, Style};

/// What YAML lets a node carry besides its content.
#[derive(Clone, Default)]
pub(super) struct Properties {
    pub anchor: Option<usize>,
    pub foreign_tag: bool,
    pub kept_tag: Option<Arc<String>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Collection {
    List,
    Map,
}

/// The size of part of the tree once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    scalar_bytes: usize,
}

/// A finished node. Its `height` is how many lists and maps are nested in it at most, counting itself.
#[derive(Clone)]
struct Subtree {
    node: Node,
    height: usize,
}

enum Children {
    List(Vec<Node>),
    Map(OpenMap),
}

/// A list or map whose end is still to come.
struct OpenCollection {
    children: Children,
    style: Style,
    span: Range<usize>,
    properties: Properties,
    size_before: Size,
    tallest_child: usize,
}

/// Takes a parser's scalars, aliases, starts and ends of collections in order, and gives the root of the tree.
pub(super) struct Builder<'t> {
    text: &'t str,
    options: Options,
    open: Vec<OpenCollection>,
    /// Each finished node that has an anchor, under the parser's number for that anchor.
    anchors: HashMap<usize, (Subtree, Size)>,
    size: Size,
    /// The length of the text with every alias written out.
    expanded_bytes: usize,
    root: Option<Node>,
}

impl<'t> Builder<'t> {
    pub fn new(text: &'t str, options: Options) -> Result<Self, ReadError> {
        let builder = Self {
            text,
            options,
            open: Vec::new(),
            anchors: HashMap::new(),
            size: Size::default(),
            expanded_bytes: text.len(),
            root: None,
        };
        builder.check_size(0..0)?;
        Ok(builder)
    }

    /// The innermost collection that is still open.
    pub fn inside(&self) -> Option<Collection> {
        self.open.last().map(|open| match open.children {
            Children::List(_) => Collection::List,
            Children::Map(_) => Collection::Map,
        })
    }

    pub fn scalar(&mut self, node: Node, anchor: Option<usize>) -> Result<(), ReadError> {
        let size_before = self.size;
        self.charge(
            Size {
                nodes: 1,
                scalar_bytes: node.span.len(),
            },
            node.span(),
        )?;
        self.attach(Subtree { node, height: 0 }, anchor, size_before)
    }

    /// Adds the node of `anchor` once more, and charges its size again.
    pub fn alias(&mut self, anchor: usize, span: Range<usize>) -> Result<(), ReadError> {
        // The parser knows the anchor, so if its node is not finished, the alias is inside it.
        let Some((mut subtree, size)) = self.anchors.get(&anchor).cloned() else {
            return Err(ReadError::limit(
                "this alias is inside its own anchor, so it would expand without end",
                span,
            ));
        };
        self.expanded_bytes = self.expanded_bytes.saturating_add(size.scalar_bytes);
        self.charge(size, span.clone())?;
        subtree.node.alias = Some(Box::new(span));
        self.attach(subtree, None, self.size)
    }

    /// Opens a list or a map.
    pub fn start(
        &mut self,
        collection: Collection,
        style: Style,
        span: Range<usize>,
        properties: Properties,
    ) -> Result<(), ReadError> {
        let size_before = self.size;
        self.charge(
            Size {
                nodes: 1,
                scalar_bytes: 0,
            },
            span.clone(),
        )?;
        self.check_depth(1, span.clone())?;
        let children = match collection {
            Collection::List => Children::List(Vec::new()),
            Collection::Map => Children::Map(OpenMap::default()),
        };
        self.open.push(OpenCollection {
            children,
            style,
            span,
            properties,
            size_before,
            tallest_child: 0,
        });
        Ok(())
    }

    /// Closes the innermost collection. Without a `bracket` (an empty span), it ends where its last child does.
    pub fn end(&mut self, bracket: Range<usize>) -> Result<(), ReadError> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        let span = open.span.start..if bracket.is_empty() {
            open.span.end
        } else {
            bracket.end
        };
        let height = open.tallest_child + 1;
        self.check_depth(height, span.clone())?;
        let content = match open.children {
            _ if open.properties.foreign_tag => Content::Foreign(Foreign::Tag),
            Children::List(items) => Content::List(items.into()),
            Children::Map(map) => map.finish(&self.text[span.clone()]),
        };
        let node = Node {
            kept_tag: open.properties.kept_tag,
            ..Node::new(content, open.style, span)
        };
        self.attach(
            Subtree { node, height },
            open.properties.anchor,
            open.size_before,
        )
    }

    /// Takes the root of the document that has ended. The limits count all of a file's documents together.
    pub fn finish(&mut self) -> Option<Node> {
        self.root.take()
    }

    pub fn too_deep(&self, span: Range<usize>) -> ReadError {
        ReadError::limit(
            format!(
                "the file is nested too deeply: the limit `depth` is {}",
                self.options.limits.depth
            ),
            span,
        )
    }

    /// Adds a finished node to the collection that is open, or makes it the root. `size_before` is the size of the tree
    /// before the node began.
    fn attach(
        &mut self,
        subtree: Subtree,
        anchor: Option<usize>,
        size_before: Size,
    ) -> Result<(), ReadError> {
        if let Some(anchor) = anchor {
            let nodes = self.size.nodes - size_before.nodes;
            let scalar_bytes = self.size.scalar_bytes - size_before.scalar_bytes;
            self.anchors.insert(
                anchor,
                (
                    subtree.clone(),
                    Size {
                        nodes,
                        scalar_bytes,
                    },
                ),
            );
        }
        let Subtree { node, mut height } = subtree;
        let Some(parent) = self.open.last_mut() else {
            self.root = Some(node);
            return Ok(());
        };
        parent.span.end = parent.span.end.max(node.span_in_parent().end);
        match &mut parent.children {
            Children::List(items) => items.push(node),
            Children::Map(map) => match map.push(node, self.text, self.options) {
                Ok(vanished) => height = height.saturating_sub(vanished),
                Err(error) => return Err(self.placed(error)),
            },
        }
        parent.tallest_child = parent.tallest_child.max(height);
        Ok(())
    }

    /// Makes the path of a repeated key, which starts at the innermost open map, start at the root.
    #[cold]
    fn placed(&self, mut error: ReadError) -> ReadError {
        if error.is_repeated_key() {
            let segment = |open: &OpenCollection| match &open.children {
                Children::List(items) => Segment::Index(items.len() as i64),
                Children::Map(map) => Segment::Key(map.pending_key().unwrap_or_default().into()),
            };
            let outer = &self.open[..self.open.len() - 1];
            error.path.0.splice(..0, outer.iter().map(segment));
        }
        error
    }

    /// Adds `size` to that of the tree, and fails if that passes a limit.
    fn charge(&mut self, size: Size, span: Range<usize>) -> Result<(), ReadError> {
        // A key does not count as a node, just as the engine does not count it in a template.
        let is_key = matches!(self.open.last(), Some(OpenCollection { children: Children::Map(map), .. }) if map.awaits_key());
        self.size.nodes = self
            .size
            .nodes
            .saturating_add(size.nodes - usize::from(is_key && size.nodes > 0));
        self.size.scalar_bytes = self.size.scalar_bytes.saturating_add(size.scalar_bytes);
        self.check_size(span)
    }

    fn check_size(&self, span: Range<usize>) -> Result<(), ReadError> {
        let limits = &self.options.limits;
        let (name, limit) = if self.expanded_bytes > limits.document_bytes {
            ("document_bytes", limits.document_bytes)
        } else if self.size.nodes > limits.document_nodes {
            ("document_nodes", limits.document_nodes)
        } else {
            return Ok(());
        };
        let expanded = if self.anchors.is_empty() {
            ""
        } else {
            ", with its aliases expanded,"
        };
        Err(ReadError::limit(
            format!("the file{expanded} is too large: the limit `{name}` is {limit}"),
            span,
        ))
    }

    fn check_depth(&self, height: usize, span: Range<usize>) -> Result<(), ReadError> {
        if self.open.len() + height > self.options.limits.depth {
            Err(self.too_deep(span))
        } else {
            Ok(())
        }
    }
}
