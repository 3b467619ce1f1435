//! The inputs or the steps of a file, and references to ones that it does not have.

use std::ops::Range;

use flowexpr::Fix;
use flowexpr::internals::{Reference, suggest};
use indexmap::IndexMap;

use super::rules::{DUPLICATE_ID, UNKNOWN_NAME};
use super::shape;
use crate::document::{Site, Style};
use crate::lint::{DefinedName, Diagnostics, View};

/// How many hyphens of a word are tried as the end of a name.
const MOST_HYPHENS: usize = 16;

pub(crate) struct Names<'d> {
    noun: &'static str,
    defined: IndexMap<&'d str, Definition>,
    /// False if the names could not be read. No name is unknown then.
    pub is_complete: bool,
}

struct Definition {
    offset: usize,
    /// Where the name itself is written.
    span: Range<usize>,
    /// For a step, its index in the file.
    index: usize,
    is_duplicated: bool,
}

impl<'d> Names<'d> {
    pub fn new(noun: &'static str) -> Self {
        Self {
            noun,
            defined: IndexMap::new(),
            is_complete: true,
        }
    }

    /// Defines the id that is the value at `site`, and gives it if it is a string.
    pub fn define_id(
        &mut self,
        diagnostics: &mut Diagnostics<'_>,
        site: &Site<'d>,
        index: usize,
    ) -> Option<&'d str> {
        match site.as_str() {
            Some(id) => self.define(diagnostics, id, site, index),
            None => shape::refuse(diagnostics, site, "a step's id must be a string"),
        }
        site.as_str()
    }

    pub fn define(
        &mut self,
        diagnostics: &mut Diagnostics<'_>,
        name: &'d str,
        site: &Site<'_>,
        index: usize,
    ) {
        if let Some(first) = self.defined.get_mut(name) {
            first.is_duplicated = true;
            let line = diagnostics.document.position(first.offset).line;
            let message = format!(
                "the {} on line {line} has the id {} already",
                self.noun,
                suggest::quote(name)
            );
            diagnostics.report(&DUPLICATE_ID, site, message);
        } else {
            let written = site
                .key
                .filter(|_| site.as_str() != Some(name))
                .unwrap_or(site.node);
            self.defined.insert(
                name,
                Definition {
                    offset: site.node.span().start,
                    span: written.span(),
                    index,
                    is_duplicated: false,
                },
            );
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &'d str> {
        self.defined.keys().copied()
    }

    /// The index that `name` was first defined with.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.defined.get(name).map(|definition| definition.index)
    }

    pub fn is_duplicated(&self, name: &str) -> bool {
        self.defined
            .get(name)
            .is_some_and(|definition| definition.is_duplicated)
    }

    /// Each name as an editor shows it under `root`. If that is empty, they are roots themselves.
    pub fn for_editor(
        &self,
        root: &str,
        is_readable: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = DefinedName> {
        self.defined
            .iter()
            .map(move |(id, Definition { span, index, .. })| {
                let name = if self.noun == "step" {
                    DefinedName::step
                } else {
                    DefinedName::data
                };
                name(
                    &[root, id][usize::from(root.is_empty())..],
                    span.clone(),
                    is_readable(*index),
                )
            })
    }

    /// Tells an editor that the string at `site` is one of these ids.
    pub fn show_as_ids(
        &self,
        diagnostics: &mut Diagnostics<'_>,
        site: &Site<'_>,
        is_allowed: impl Fn(usize) -> bool,
    ) {
        diagnostics.show(site, || {
            View::of_step_id(self.for_editor("steps", is_allowed))
        });
    }

    /// Reports that there is no `name`, with the nearest one and what there is. `span` is its place in an expression;
    /// without one, it is the whole string.
    pub fn report_absent(
        &self,
        diagnostics: &mut Diagnostics<'_>,
        site: &Site<'_>,
        span: Option<Range<usize>>,
        name: &str,
    ) {
        let defined = if self.defined.is_empty() {
            format!("no {} is defined", self.noun)
        } else {
            format!("defined {}s: {}", self.noun, suggest::listing(self.iter()))
        };
        let nearest = diagnostics.nearest(name, self.iter());
        let message = format!("there is no {} {}", self.noun, suggest::quote(name));
        let Some(span) = span else {
            let fix = nearest
                .as_ref()
                .and_then(|hint| diagnostics.renaming(site, hint.meant.as_ref()?));
            let finding = diagnostics.report_in(&UNKNOWN_NAME, site, 0..name.len(), message);
            finding
                .help(nearest.map(|hint| hint.text))
                .guess(fix)
                .help([defined]);
            return;
        };
        diagnostics
            .report_name_in(&UNKNOWN_NAME, site, span, message, nearest)
            .help([defined]);
    }

    /// Whether the first key of `reference` is only the start of one of these names, up to a hyphen.
    pub fn has_longer_name(&self, site: &Site<'_>, reference: &Reference) -> bool {
        let text = site.text();
        hyphenated_word(text, reference).is_some_and(|word| self.defined.contains_key(&text[word]))
    }

    /// Reports that the first key of `reference` is none of these names. Gives the offset at which the fault ends,
    /// which is past the reference if a hyphen cut the name short.
    pub fn report_unknown(
        &self,
        diagnostics: &mut Diagnostics<'_>,
        site: &Site<'_>,
        reference: &Reference,
    ) -> usize {
        let text = site.text();
        let name = reference.key(1).unwrap_or_default();
        let Some(word) = hyphenated_word(text, reference) else {
            self.report_absent(diagnostics, site, Some(reference.spans[1].clone()), name);
            return reference.spans[1].end;
        };
        // In `inputs.max-age-1`, only `max-age` is the name.
        let hyphens = text[word.clone()]
            .rmatch_indices('-')
            .take(MOST_HYPHENS)
            .map(|(at, _)| word.start + at);
        match [word.end]
            .into_iter()
            .chain(hyphens)
            .find(|&end| self.defined.contains_key(&text[word.start..end]))
        {
            Some(end) => self.report_hyphen(diagnostics, site, word.start..end, name),
            None => self.report_absent(diagnostics, site, Some(word.clone()), &text[word.clone()]),
        }
        // The keys after the name were read as part of what is subtracted.
        let rest = text[word.end..]
            .trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '.');
        text.len() - rest.len()
    }

    /// The name at `span` exists, but was read as a subtraction from `first`.
    fn report_hyphen(
        &self,
        diagnostics: &mut Diagnostics<'_>,
        site: &Site<'_>,
        span: Range<usize>,
        first: &str,
    ) {
        let name = &site.text()[span.clone()];
        let key = if site.node.style() == Style::DoubleQuoted {
            format!("['{name}']")
        } else {
            format!("[\"{name}\"]")
        };
        let fix = diagnostics.fix_in_file(site, &Fix::new(span.start - 1..span.end, &key));
        let message = format!(
            "`-` subtracts, so the {}'s name ends after {}",
            self.noun,
            suggest::quote(first)
        );
        let finding = diagnostics.report_in(&UNKNOWN_NAME, site, span, message);
        finding.help([format!(
            "for the {} {} write {}",
            self.noun,
            suggest::quote(name),
            suggest::quote(&key)
        )]);
        if let Some(fix) = fix {
            finding.safe_fix(fix);
        }
    }
}

/// The hyphenated word that starts with the first key of `reference`, if that follows a dot and a hyphen follows it.
fn hyphenated_word(text: &str, reference: &Reference) -> Option<Range<usize>> {
    let name = reference.key(1)?;
    let end = reference.spans[1].end;
    let span = end.checked_sub(name.len())?..end;
    let is_dotted = text.get(span.clone()) == Some(name) && text[..span.start].ends_with('.');
    let rest = text
        .get(span.end..)
        .filter(|rest| is_dotted && rest.starts_with('-'))?;
    let length = rest
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-')
        .unwrap_or(rest.len());
    let length = rest[..length].trim_end_matches('-').len();
    (length > 0).then_some(span.start..span.end + length)
}
