//! Reads YAML and JSON into one tree that remembers where each value was written, and writes data back as either.
//!
//! `text` decodes a file and finds its lines, `read` parses it, `tree` holds the result, `site` walks that with a path,
//! and `write` prints data. Nothing in this folder knows of workflows.

pub(crate) mod error;
pub(crate) mod read;
pub(crate) mod site;
pub(crate) mod text;
pub(crate) mod tree;
pub(crate) mod write;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use flowexpr::{Data, Diagnostic, Dialect, Error};

pub(crate) use error::ReadError;
pub(crate) use read::{Format, Options, YamlVersion};
pub(crate) use site::Site;
pub(crate) use text::{LineIndex, Position};
pub(crate) use tree::{Content, Foreign, Node, OffsetMap, Style, entries, extended, key_path};

/// A parsed YAML or JSON file. Every span in it counts bytes of [`Document::text`].
#[derive(Clone, Debug)]
pub struct Document {
    text: Arc<str>,
    format: Format,
    root: Node,
    comments: Vec<Range<usize>>,
    /// This is built when the first position is asked for, since a file without findings needs none.
    lines: OnceLock<LineIndex>,
}

impl Document {
    /// Reads one document from `text`, as [`decode`](crate::decode) gives it. Empty YAML is null.
    pub fn parse(text: &str, options: Options) -> Result<Self, ReadError> {
        Ok(Self::read(text, options, false)?.remove(0))
    }

    /// Reads each document of a YAML stream, leaving out empty ones. There is always at least one, and each has the
    /// whole `text` as its own.
    pub fn parse_all(text: &str, options: Options) -> Result<Vec<Self>, ReadError> {
        Self::read(text, options, true)
    }

    fn read(text: &str, options: Options, allows_several: bool) -> Result<Vec<Self>, ReadError> {
        let parsed = read::parse(text, options, allows_several)?;
        let text = Arc::<str>::from(text);
        let format = options.format;
        let document = |(root, comments)| Self {
            text: Arc::clone(&text),
            format,
            root,
            comments,
            lines: OnceLock::new(),
        };
        Ok(parsed.into_iter().map(document).collect())
    }

    /// The text that was parsed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The top of the tree.
    pub fn root(&self) -> &Node {
        &self.root
    }

    /// The spans of the comments, each from its `#` to the end of its line.
    pub fn comments(&self) -> &[Range<usize>] {
        &self.comments
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: usize) -> Position {
        self.lines
            .get_or_init(|| LineIndex::new(&self.text))
            .position(&self.text, offset)
    }

    /// The whole tree as plain data; see [`Node::to_data`].
    pub fn to_data(&self) -> Result<Data, ReadError> {
        self.root.to_data()
    }

    /// Where each byte of the string in `node`, a node of this document, was written.
    pub fn offsets(&self, node: &Node) -> OffsetMap {
        OffsetMap::new(&self.text, node)
    }

    /// Moves a diagnostic about a template made from this document into the file: its source becomes the file's text
    /// and its span the offending token there. Its fix is escaped as the scalar needs.
    pub fn locate(&self, diagnostic: &Diagnostic) -> Diagnostic {
        match self.root.at(&diagnostic.path) {
            Some(node)
                if node.as_str() == Some(&diagnostic.source) && !diagnostic.source.is_empty() =>
            {
                let site = Site::top(&self.root).below(&diagnostic.path);
                self.locate_in_string(&site, &self.offsets(node), diagnostic.clone())
            }
            Some(node) => self.locate_at(node, diagnostic.clone()),
            None => diagnostic.clone(),
        }
    }

    /// Moves a diagnostic whose spans count bytes of the string at `site`.
    pub(crate) fn locate_in_string(
        &self,
        site: &Site<'_>,
        offsets: &OffsetMap,
        mut diagnostic: Diagnostic,
    ) -> Diagnostic {
        diagnostic.fix = diagnostic
            .fix
            .and_then(|fix| offsets.fix_in_file(&self.text, site, &fix));
        diagnostic.source = Arc::clone(&self.text);
        diagnostic.span = offsets.span(diagnostic.span);
        diagnostic
    }

    /// Moves a diagnostic about `node` as a whole.
    pub(crate) fn locate_at(&self, node: &Node, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.fix = None;
        diagnostic.source = Arc::clone(&self.text);
        diagnostic.span = self.underline(node);
        diagnostic
    }

    /// The bytes to underline for `node`: all of a scalar on one line, and an empty span at the start of any other
    /// node.
    pub(crate) fn underline(&self, node: &Node) -> Range<usize> {
        let Range { start, end } = node.span();
        let is_underlined =
            node.as_scalar().is_some() && self.position(start).line == self.position(end).line;
        start..if is_underlined { end } else { start }
    }

    /// Writes `result`, which was resolved from this document, in the document's format and with the floats of `dialect`.
    ///
    /// Unquoted keys and scalars that did not change keep their spelling, since `0755`, `yes` and `3.10` mean different
    /// things to different readers. Comments are dropped, and aliases are written out. Fails as [`to_json`](crate::to_json).
    pub fn write(&self, result: &Data, dialect: Dialect) -> Result<String, Error> {
        write::file(result, self.format, write::Original::of(self, dialect))
    }
}
