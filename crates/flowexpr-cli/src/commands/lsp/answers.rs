//! Completions, hovers and definitions in the protocol's form.

use std::ops::Range;

use flowexpr::{Completion, Symbol, SymbolKind};
use gen_lsp_types::{
    CompletionItem, CompletionItemKind, Hover, Location, MarkupContent, MarkupKind, TextEdit,
};
use serde_json::Value;

use super::file::File;

/// How the client shows text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    Plain,
    Markdown,
}

impl Markup {
    /// Markdown if it is among the `formats` that the client can show.
    pub fn among(formats: &Value) -> Self {
        let has_markdown = formats
            .as_array()
            .is_some_and(|formats| formats.iter().any(|format| format == "markdown"));
        if has_markdown {
            Self::Markdown
        } else {
            Self::Plain
        }
    }

    fn content(self, value: String) -> MarkupContent {
        MarkupContent {
            kind: if self == Self::Markdown {
                MarkupKind::Markdown
            } else {
                MarkupKind::PlainText
            },
            value,
        }
    }

    /// Fences `text`, since names and types are users' text. No line of it can end a fence that is longer than its
    /// backticks.
    fn verbatim(self, text: &str) -> String {
        let longest_run = text
            .split(|next| next != '`')
            .map(str::len)
            .max()
            .unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        if self == Self::Markdown {
            format!("{fence}text\n{text}\n{fence}")
        } else {
            text.to_owned()
        }
    }
}

pub fn completions(
    file: &File,
    offset: usize,
    offered: Vec<Completion>,
    markup: Markup,
) -> Vec<CompletionItem> {
    let (text, line) = (file.lines.text(), file.lines.line_around(offset));
    let edit = |span: Range<usize>, new_text| TextEdit {
        range: file.lines.range(&span),
        new_text,
    };
    let item = |(
        rank,
        Completion {
            span,
            insert,
            symbol,
        },
    ): (usize, Completion)| {
        // The protocol keeps an item's own edit on the caret's line, so further edits remove the rest of the span.
        let start = if span.start < line.start {
            offset - text[line.start..offset].trim_start().len()
        } else {
            span.start
        };
        let end = span.end.min(line.end);
        let outside = [span.start..start, end..span.end]
            .into_iter()
            .filter(|part| !part.is_empty());
        let removals: Vec<_> = outside.map(|part| edit(part, String::new())).collect();
        // Editors match this against the text that the edit replaces, which may start with a dot or a quote.
        let lead = text[start..end]
            .chars()
            .next()
            .filter(|first| matches!(first, '.' | '"' | '\''));
        CompletionItem {
            kind: Some(item_kind(symbol.kind)),
            detail: (!symbol.detail.is_empty()).then(|| symbol.detail.replace('\n', "; ")),
            documentation: (!symbol.documentation.is_empty())
                .then(|| markup.content(symbol.documentation).into()),
            sort_text: Some(format!("{rank:05}")),
            filter_text: lead.map(|lead| format!("{lead}{}", symbol.label)),
            text_edit: Some(edit(start..end, insert).into()),
            additional_text_edits: (!removals.is_empty()).then_some(removals),
            label: symbol.label,
            ..Default::default()
        }
    };
    offered.into_iter().enumerate().map(item).collect()
}

pub fn hover(file: &File, offset: usize, markup: Markup) -> Option<Hover> {
    let flowexpr::Hover { span, symbol } = file.assistant()?.hover(file.lines.text(), offset)?;
    let text = format!(
        "{}\n\n{}",
        markup.verbatim(&headline(&symbol)),
        symbol.documentation
    );
    Some(Hover {
        contents: markup.content(text.trim_end().to_owned()).into(),
        range: Some(file.lines.range(&span)),
    })
}

pub fn definition(file: &File, offset: usize) -> Option<Location> {
    let span = file.assistant()?.definition(file.lines.text(), offset)?;
    Some(Location {
        uri: file.uri.clone(),
        range: file.lines.range(&span),
    })
}

/// The first lines of a hover: the symbol's name with its type or signatures.
fn headline(
    Symbol {
        label,
        kind,
        detail,
        ..
    }: &Symbol,
) -> String {
    match kind {
        SymbolKind::Filter | SymbolKind::Function => detail
            .lines()
            .map(|signature| format!("{label}: {signature}"))
            .collect::<Vec<_>>()
            .join("\n"),
        SymbolKind::Step if matches!(detail.as_str(), "" | "json") => format!("step {label}"),
        SymbolKind::Step => format!("step {label}: {detail}"),
        _ => format!("{label}: {detail}"),
    }
}

fn item_kind(kind: SymbolKind) -> CompletionItemKind {
    match kind {
        SymbolKind::Root | SymbolKind::Variable => CompletionItemKind::Variable,
        SymbolKind::Field => CompletionItemKind::Field,
        SymbolKind::Step => CompletionItemKind::Reference,
        SymbolKind::Member => CompletionItemKind::EnumMember,
        SymbolKind::Filter | SymbolKind::Function => CompletionItemKind::Function,
        SymbolKind::Keyword => CompletionItemKind::Keyword,
        _ => CompletionItemKind::Text,
    }
}
