//! Reads YAML from the events of `granit-parser`.

use std::ops::Range;
use std::sync::Arc;

use flowexpr::Data;
use granit_parser::{
    ErrorKind, Event, Parser, ScalarKind, ScalarStyle, ScanError, Span, StructureStyle, Tag,
};

use super::builder::{Builder, Collection, Properties};
use super::scalar::resolve;
use super::{Options, Parsed, QUOTE_INTERPOLATION, YamlVersion, has_bare_interpolation};
use crate::document::error::ReadError;
use crate::document::tree::{Content, Foreign, Node, Style};

/// Gives the documents in `text`. Empty ones are left out, unless there is no other.
pub(super) fn read(
    text: &str,
    options: Options,
    mut builder: Builder<'_>,
    allows_several: bool,
) -> Result<Vec<Parsed>, ReadError> {
    let mut parsed = Vec::new();
    let mut comments = Vec::new();
    let mut documents = 0;
    for event in Parser::new_from_str_with_options(text, parser_options(options)) {
        let (event, marks) = event.map_err(|error| refuse(&error, text, &builder))?;
        let span = marks.byte_range().unwrap_or_default();
        match event {
            Event::DocumentStart { .. } => {
                documents += 1;
                if allows_several && let Some(root) = builder.finish() {
                    parsed.push((root, std::mem::take(&mut comments)));
                }
            }
            Event::Comment { .. } => comments.push(span),
            // A last `---` with nothing after it loses nothing.
            Event::Scalar {
                style, tag: None, ..
            } if (documents > 1 || allows_several)
                && style.is_omitted()
                && builder.inside().is_none() => {}
            _ if documents > 1 && !allows_several && event.is_node() => {
                return Err(ReadError::syntax(
                    "the file holds more than one YAML document",
                    span.start..span.start,
                ));
            }
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let value = if style.is_omitted() { "" } else { &value };
                let kept_tag = kept(tag.as_deref(), options);
                let tag = tag.filter(|_| kept_tag.is_none());
                let content = scalar(
                    value,
                    style.is_plain(),
                    tag.as_deref(),
                    options.yaml_version,
                );
                let node = Node::new(
                    content,
                    scalar_style(&style),
                    scalar_span(text, &style, &marks),
                );
                builder.scalar(
                    Node {
                        tagged: tag.is_some(),
                        kept_tag,
                        ..node
                    },
                    anchor(anchor_id),
                )?;
            }
            Event::Alias { anchor_id, .. } => builder.alias(anchor_id, span)?,
            Event::SequenceStart {
                style,
                anchor_id,
                tag,
                ..
            } => {
                builder.start(
                    Collection::List,
                    layout(style),
                    span,
                    properties(anchor_id, tag.as_deref(), "seq", options),
                )?;
            }
            Event::MappingStart {
                style,
                anchor_id,
                tag,
                ..
            } => {
                builder.start(
                    Collection::Map,
                    layout(style),
                    span,
                    properties(anchor_id, tag.as_deref(), "map", options),
                )?;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => builder.end(span)?,
            _ => {}
        }
    }
    let null = parsed
        .is_empty()
        .then(|| Node::new(Content::Scalar(Data::Null), Style::Plain, 0..0));
    parsed.extend(builder.finish().or(null).map(|root| (root, comments)));
    Ok(parsed)
}

fn parser_options(options: Options) -> granit_parser::Options {
    let mut parser = granit_parser::Options::default();
    parser.flow_nesting_limit = options.limits.depth;
    parser.block_nesting_limit = options.limits.depth;
    // The size of the file bounds these already.
    parser.max_buffered_comment_events = usize::MAX;
    parser.block_scalar_eof_without_line_feed = options.yaml_version == YamlVersion::V1_1;
    parser
}

/// The parser numbers anchors from 1, and gives 0 for a node without one.
fn anchor(id: usize) -> Option<usize> {
    (id != 0).then_some(id)
}

/// Whether `tag` is the bare `!`, which says only that a scalar is a string.
fn is_non_specific(tag: &Tag) -> bool {
    tag.parts() == ("", "!")
}

/// The properties of a list or a map. `own_tag` is the one core tag that fits it.
fn properties(anchor_id: usize, tag: Option<&Tag>, own_tag: &str, options: Options) -> Properties {
    let kept_tag = kept(tag, options);
    let foreign_tag = kept_tag.is_none()
        && tag.is_some_and(|tag| !is_non_specific(tag) && !tag.is_yaml_core_schema_tag(own_tag));
    Properties {
        anchor: anchor(anchor_id),
        foreign_tag,
        kept_tag,
    }
}

/// The text of `tag`, if it is one to keep. It needs no `%TAG` directive, since those are not written back.
fn kept(tag: Option<&Tag>, options: Options) -> Option<Arc<String>> {
    let (handle, suffix) = tag
        .filter(|tag| options.keeps_tags && !is_non_specific(tag) && tag.core_suffix().is_none())?
        .parts();
    let escaped = |name: &str, marks: &str| {
        let is_allowed =
            |byte: u8| byte.is_ascii_alphanumeric() || marks.as_bytes().contains(&byte);
        let escape = |byte| {
            if is_allowed(byte) {
                char::from(byte).to_string()
            } else {
                format!("%{byte:02X}")
            }
        };
        name.bytes().map(escape).collect::<String>()
    };
    const MARKS: &str = "-#;/?:@&=+$_.~*'()";
    let name = format!("{handle}{suffix}");
    Some(Arc::new(
        match (
            name.strip_prefix('!'),
            name.strip_prefix("tag:yaml.org,2002:"),
        ) {
            (Some(local), _) => format!("!{}", escaped(local, MARKS)),
            (_, Some(standard)) => format!("!!{}", escaped(standard, MARKS)),
            _ => format!("!<{}>", escaped(&name, &format!("{MARKS},![]"))),
        },
    ))
}

/// The content of a scalar, whose type follows from its tag, its quotes or its text.
fn scalar(value: &str, plain: bool, tag: Option<&Tag>, version: YamlVersion) -> Content {
    let name = match tag {
        None if plain => return resolve(value, version),
        Some(tag) if !is_non_specific(tag) => tag.core_suffix(),
        _ => Some("str"),
    };
    if name == Some("str") {
        return Content::Scalar(value.into());
    }
    match (name, resolve(value, version)) {
        (Some("float"), Content::Scalar(Data::Int(whole))) => {
            Content::Scalar(Data::Float(whole as f64))
        }
        (Some("null"), fits @ Content::Scalar(Data::Null))
        | (Some("bool"), fits @ Content::Scalar(Data::Bool(_)))
        | (Some("int"), fits @ Content::Scalar(Data::Int(_) | Data::BigInt(_)))
        | (Some("float"), fits @ (Content::Scalar(Data::Float(_)) | Content::Foreign(_))) => fits,
        _ => Content::Foreign(Foreign::Tag),
    }
}

fn scalar_style(style: &ScalarStyle) -> Style {
    match style.kind() {
        ScalarKind::SingleQuoted => Style::SingleQuoted,
        ScalarKind::DoubleQuoted => Style::DoubleQuoted,
        ScalarKind::Literal => Style::Literal,
        ScalarKind::Folded => Style::Folded,
        _ => Style::Plain,
    }
}

fn layout(style: StructureStyle) -> Style {
    if style == StructureStyle::Flow {
        Style::Flow
    } else {
        Style::Block
    }
}

/// The span of a scalar. For a block scalar, the parser leaves out the header and includes the blank lines that follow,
/// and this does the reverse.
fn scalar_span(text: &str, style: &ScalarStyle, marks: &Span) -> Range<usize> {
    let span = marks.byte_range().unwrap_or_default();
    if style.is_omitted() {
        return span.start..span.start;
    }
    let Some(header) = style
        .block_syntax()
        .and_then(|syntax| syntax.header_byte_range(marks))
    else {
        return span;
    };
    header.start
        ..header.start
            + text[header.start..span.end]
                .trim_end_matches([' ', '\t', '\r', '\n'])
                .len()
}

/// Turns the parser's error into ours, with help for the common mistakes.
fn refuse(error: &ScanError, text: &str, builder: &Builder<'_>) -> ReadError {
    let at = text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0));
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return builder.too_deep(at..at);
    }
    let (before, rest) = text.split_at(at);
    let help = match error.kind() {
        _ if has_bare_interpolation(text, at) => Some(QUOTE_INTERPOLATION),
        _ if before.ends_with('$') && rest.starts_with('{') => {
            Some("inside brackets or braces, put a value that holds `${` in quotes")
        }
        ErrorKind::MappingValueNotAllowed => {
            Some("check the indentation, and put a value that holds `: ` in quotes")
        }
        ErrorKind::UnknownAnchor | ErrorKind::MissingAnchorOrAliasName if rest.starts_with('*') => {
            Some("YAML reads a leading `*` as an alias, so put text that starts with it in quotes")
        }
        ErrorKind::InvalidTagTerminator => {
            Some("YAML reads a leading `!` as a tag, so put text that starts with it in quotes")
        }
        ErrorKind::InvalidTrailingSingleQuotedScalar
        | ErrorKind::InvalidTrailingDoubleQuotedScalar => Some(
            "a value that starts with a quote ends at the next, so put all of it in quotes of the other kind",
        ),
        _ => None,
    };
    ReadError::syntax(format!("not valid YAML: {}", error.info()), at..at).with_help(help)
}
