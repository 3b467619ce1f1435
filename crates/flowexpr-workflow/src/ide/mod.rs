//! Completion, hover and definitions in a workflow file that may be half written.
//!
//! A [`Draft`] repairs the text until it can be parsed. The format's own check then runs with the caret's offset, and
//! leaves a [`View`] of what is in scope when it comes to that string. The engine's assistant does the rest. Where a
//! key is being typed, the same check says which keys that map may have.

mod draft;
mod keys;
pub(crate) mod preview;
mod scenario;
mod unclosed;

use std::collections::HashMap;
use std::ops::Range;

use draft::Draft;
use flowexpr::{Completion, Dialect, Hover, Symbol, SymbolKind};
use keys::{KeyPlace, written_keys};
pub use scenario::{ScenarioTarget, complete_scenario};

use crate::document::{Document, Format, Node, OffsetMap, Site, Style, YamlVersion};
use crate::formats::detect::by_tree;
use crate::formats::{BuiltinFormat, WorkflowFormat};
use crate::lint::{DefinedName, Diagnostics, OfferedKey, View};
use crate::profile::{HostFormat, Profile};

/// Answers an editor's questions about workflow files. Offsets and spans count bytes of the file's text.
///
/// ```
/// use flowexpr_workflow::{FileAssistant, Profile};
///
/// let text = "flow: 1\nsteps:\n  - id: rate\n  - id: page\n    text: \"Rated {{ steps.";
/// let offered = FileAssistant::new(None, &Profile::default()).complete(text, text.len());
/// assert!(offered.iter().map(|completion| &completion.insert).eq(["rate"]));
/// ```
#[derive(Clone, Copy)]
pub struct FileAssistant<'p> {
    dialect: Option<Dialect>,
    host_format: Option<&'p HostFormat>,
    profile: &'p Profile,
}

impl<'p> FileAssistant<'p> {
    /// Makes an assistant for files of `dialect`. Without one, a file's content decides.
    pub fn new(dialect: impl Into<Option<Dialect>>, profile: &'p Profile) -> Self {
        Self {
            dialect: dialect.into(),
            host_format: None,
            profile,
        }
    }

    /// Makes an assistant for files of one of the host's own formats.
    pub fn for_host_file(format: &'p HostFormat, profile: &'p Profile) -> Self {
        Self {
            dialect: Some(format.dialect()),
            host_format: Some(format),
            profile,
        }
    }

    /// All that may stand at `offset`: as a key, in an expression, or where a step is named. Each is escaped as its
    /// place needs.
    pub fn complete(&self, text: &str, offset: usize) -> Vec<Completion> {
        let keys = KeyPlace::at(text, offset).and_then(|place| self.complete_key(&place));
        keys.or_else(|| Some(self.caret(text, offset)?.complete()))
            .unwrap_or_default()
    }

    /// What the name at `offset` stands for.
    pub fn hover(&self, text: &str, offset: usize) -> Option<Hover> {
        self.caret(text, offset)?.hover()
    }

    /// Where the step or the input that is named at `offset` is defined.
    pub fn definition(&self, text: &str, offset: usize) -> Option<Range<usize>> {
        let caret = self.caret(text, offset)?;
        let path = caret.hover()?.symbol.path;
        let span = caret
            .view
            .names
            .iter()
            .find(|name| name.path == path)?
            .definition
            .clone()?;
        Some(caret.draft.in_original(span))
    }

    /// Parses and checks the file to learn what is in scope at `offset`. It gives `None` where nothing can be
    /// completed.
    fn caret(&self, text: &str, offset: usize) -> Option<Caret> {
        let read = |yaml_version| Draft::read(text, text.floor_char_boundary(offset), yaml_version);
        let Some(dialect) = self.dialect else {
            let format = by_tree(&read(YamlVersion::V1_2)?.1)?;
            return Self::new(format.dialect(), self.profile).caret(text, offset);
        };
        let format = self.format(dialect)?;
        let (draft, document) = read(format.options("").yaml_version)?;
        let (node, view) = self.check(format, &document, draft.filler.start).view?;
        Caret::new(draft, &document, &node, view)
    }

    /// Gives `None` unless `place` is in a map whose keys the format knows.
    fn complete_key(&self, place: &KeyPlace<'_>) -> Option<Vec<Completion>> {
        let Some(dialect) = self.dialect else {
            let (document, caret) = place.read(YamlVersion::V1_2)?;
            if let Some(format) = by_tree(&document) {
                return Self::new(format.dialect(), self.profile).complete_key(place);
            }
            let keys = self.first_keys(place, &document, caret);
            return (!keys.is_empty()).then(|| place.completions(document.root(), keys));
        };
        let format = self.format(dialect)?;
        let options = format.options("");
        let (document, caret) = place.read(options.yaml_version)?;
        let (map, keys) = self.check(format, &document, caret).offered_keys?;
        if options.format == Format::Json && place.is_whole_file() {
            return Some(place.openings_of_json(&map, keys));
        }
        Some(place.completions(&map, keys))
    }

    /// The keys for the top of a file that is too short to be recognised. They are those of each format that has all of
    /// the file's keys so far, and each one's detail names its formats.
    fn first_keys(
        &self,
        place: &KeyPlace<'_>,
        document: &Document,
        caret: usize,
    ) -> Vec<OfferedKey> {
        let top = document.root();
        let mut all = Vec::<OfferedKey>::new();
        let formats = BuiltinFormat::all().filter(|format| {
            // It has the files of `flow`, and is chosen only by name.
            format.dialect() != Dialect::FlowCore
                && (place.is_json || format.0.options("").format == Format::Yaml)
        });
        for format in formats {
            let offered = self.check(format.0, document, caret).offered_keys;
            let Some((_, keys)) = offered.filter(|(map, keys)| {
                map.span() == top.span()
                    && written_keys(top).all(|name| keys.iter().any(|key| key.name == name))
            }) else {
                continue;
            };
            let name = format.dialect().name();
            for key in keys {
                match all.iter_mut().find(|known| known.name == key.name) {
                    Some(known) if known.detail.ends_with(name) => {}
                    Some(known) => known.detail += &format!(", {name}"),
                    None => all.push(OfferedKey {
                        detail: name.to_owned(),
                        ..key
                    }),
                }
            }
        }
        all
    }

    fn format(&self, dialect: Dialect) -> Option<&'p dyn WorkflowFormat> {
        Some(match self.host_format {
            Some(host_format) => host_format,
            None => BuiltinFormat::of(dialect)?.0,
        })
    }

    /// Runs the check of `format` for what it knows of the offset `caret`.
    fn check<'d>(
        &'d self,
        format: &dyn WorkflowFormat,
        document: &'d Document,
        caret: usize,
    ) -> Diagnostics<'d> {
        let mut diagnostics = Diagnostics::new(document, format.conventions(), self.profile);
        diagnostics.caret = Some(caret);
        format.check(&mut diagnostics, &Site::top(document.root()));
        diagnostics
    }
}

/// The source that the caret is in, and what can be seen from there.
struct Caret {
    draft: Draft,
    view: View,
    /// The expression or step id that holds the caret, without the draft's filler.
    source: String,
    /// The caret's offset in `source`.
    offset: usize,
    /// The length of the filler in the source as the draft has it.
    gap: usize,
    embedding: Embedding,
}

/// How the source at the caret is embedded in the file.
enum Embedding {
    /// The file's own text from this offset on, where the program is JSON and not a string.
    Verbatim(usize),
    /// The source is the decoded content of a string of this style.
    Scalar(OffsetMap, Style),
}

impl Caret {
    fn new(draft: Draft, document: &Document, node: &Node, view: View) -> Option<Self> {
        let (source, offset, embedding) = if view.is_json_program {
            let span = node.span();
            (
                &document.text()[span.clone()],
                draft.filler.start - span.start,
                Embedding::Verbatim(span.start),
            )
        } else {
            let offsets = document.offsets(node);
            (
                node.as_str()?,
                offsets.decoded(draft.filler.start)?,
                Embedding::Scalar(offsets, node.style()),
            )
        };
        let gap = draft.filler.len();
        let source = [source.get(..offset)?, source.get(offset + gap..)?].concat();
        Some(Self {
            draft,
            view,
            source,
            offset,
            gap,
            embedding,
        })
    }

    fn complete(&self) -> Vec<Completion> {
        let offered = match &self.view.assistant {
            Some(assistant) => assistant.complete(&self.source, self.offset),
            None => self
                .view
                .names
                .iter()
                .filter_map(|name| self.mention(name))
                .collect(),
        };
        let names: HashMap<_, _> = self
            .view
            .names
            .iter()
            .map(|name| (&name.path, name))
            .collect();
        let in_file = |Completion {
                           span,
                           insert,
                           symbol,
                       }| {
            let name = names.get(&symbol.path).copied();
            let is_unavailable = symbol.kind == SymbolKind::Function
                && self.view.unavailable_functions.contains(&&*symbol.label);
            (name.is_none_or(|name| name.is_readable) && !is_unavailable).then(|| Completion {
                span: self.in_file(span),
                insert: self.escaped(insert),
                symbol: named(symbol, name),
            })
        };
        offered.into_iter().filter_map(in_file).collect()
    }

    fn hover(&self) -> Option<Hover> {
        let Hover { span, symbol } = match &self.view.assistant {
            Some(assistant) => assistant.hover(&self.source, self.offset)?,
            None => {
                let mut mentions = self.view.names.iter().filter_map(|name| self.mention(name));
                let Completion { span, symbol, .. } =
                    mentions.find(|mention| mention.insert == self.source)?;
                Hover { span, symbol }
            }
        };
        let name = self.view.names.iter().find(|name| name.path == symbol.path);
        Some(Hover {
            span: self.in_file(span),
            symbol: named(symbol, name),
        })
    }

    /// The completion that makes `name` the whole of a string that names a step.
    fn mention(&self, name: &DefinedName) -> Option<Completion> {
        let id = name.path.0.last()?.as_key()?;
        let mut symbol = Symbol::new(SymbolKind::Step, id, "");
        symbol.path = name.path.clone();
        Some(Completion {
            span: 0..self.source.len(),
            insert: id.to_owned(),
            symbol,
        })
    }

    /// Maps a span of the source to the file. The span holds the caret, so in the draft it holds the filler too.
    fn in_file(&self, span: Range<usize>) -> Range<usize> {
        let span = span.start..span.end + self.gap;
        self.draft.in_original(match &self.embedding {
            Embedding::Verbatim(start) => start + span.start..start + span.end,
            Embedding::Scalar(offsets, _) => offsets.span(span),
        })
    }

    /// Escapes `text` for the quotes that the caret is in.
    fn escaped(&self, text: String) -> String {
        match self.embedding {
            Embedding::Scalar(_, style) => style.escaped(&text),
            Embedding::Verbatim(_) => text,
        }
    }
}

/// Shows `symbol` as a step if the file defines `name` as one.
fn named(mut symbol: Symbol, name: Option<&DefinedName>) -> Symbol {
    if name.is_some_and(|name| name.is_step) {
        symbol.kind = SymbolKind::Step;
    }
    symbol
}
