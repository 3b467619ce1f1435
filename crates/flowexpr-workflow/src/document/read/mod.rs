//! Parses YAML and JSON into a tree.
//!
//! Each reader makes calls on one [`Builder`](builder::Builder), so a deeply nested file meets a limit before it can
//! overflow the stack.

mod builder;
mod json;
mod mapping;
pub(crate) mod pyyaml;
mod scalar;
mod yaml;

use std::ops::Range;
use std::path::Path;

use flowexpr::Limits;

use crate::document::error::ReadError;
use crate::document::tree::Node;
pub(crate) use scalar::resolve;

/// Whether a format of this build may be written in YAML. If none may, the linker drops the parser.
const READS_YAML: bool = flowexpr::internals::HAS_FLOW || cfg!(feature = "yaml");

/// The help for a value that YAML takes for a map because it starts with braces.
pub(crate) const QUOTE_INTERPOLATION: &str = "put a value that starts with `{{` in quotes";

/// The syntax of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Strict JSON: no comments, no trailing commas.
    Json,
    /// One YAML document, with anchors, aliases and merge keys.
    Yaml,
}

impl Format {
    /// The format that a file's extension names, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        }
    }

    /// The format of a text that has no name: JSON if it starts with a bracket.
    pub fn of_text(text: &str) -> Self {
        if text.trim_start().starts_with(['{', '[']) {
            Self::Json
        } else {
            Self::Yaml
        }
    }
}

/// The rules by which a YAML scalar without quotes gets its type. Dates are strings under both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YamlVersion {
    /// As PyYAML reads it: `yes`, `no`, `on` and `off` are bools, `0755` is octal, `1_000` and `1:30` are ints.
    V1_1,
    /// The core schema.
    V1_2,
}

/// How to read a file. Make one with [`Options::new`], and then set the fields that should differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The file's syntax.
    pub format: Format,
    /// How scalars without quotes get their types. The default is YAML 1.2.
    pub yaml_version: YamlVersion,
    /// Whether the last of a repeated key wins, in the first one's place. If not, a repeated key is an error.
    pub last_key_wins: bool,
    /// Whether a value with a tag outside YAML's core schema, such as `!Ref`, reads as if it had none, and gets the tag
    /// back from [`Document::write`](crate::Document::write). If not, it is [`Foreign`](crate::Foreign).
    pub keeps_tags: bool,
    /// Of these, `document_bytes`, `document_nodes` and `depth` apply, also to what aliases expand to.
    pub limits: Limits,
    /// Whether the file must be one that PyYAML loads, in place of one that YAML 1.2 allows.
    pub(crate) follows_pyyaml: bool,
}

impl Options {
    /// The defaults for a format: a repeated key is an error in YAML, and the last one wins in JSON.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            yaml_version: YamlVersion::V1_2,
            last_key_wins: format == Format::Json,
            keeps_tags: false,
            limits: Limits::default(),
            follows_pyyaml: false,
        }
    }
}

/// The root of one document, and the spans of its comments.
pub(crate) type Parsed = (Node, Vec<Range<usize>>);

/// Gives the documents of `text`: at least one, and only one unless it `allows_several`.
pub(crate) fn parse(
    text: &str,
    options: Options,
    allows_several: bool,
) -> Result<Vec<Parsed>, ReadError> {
    let builder = builder::Builder::new(text, options)?;
    match options.format {
        Format::Json => Ok(vec![(json::read(text, builder)?, Vec::new())]),
        Format::Yaml if !READS_YAML => Err(ReadError::syntax(
            "this is not JSON, and this build reads no YAML",
            0..0,
        )),
        Format::Yaml if options.follows_pyyaml => Ok(vec![pyyaml::read(text, builder)?]),
        Format::Yaml => yaml::read(text, options, builder, allows_several),
    }
}

/// Whether a value starts with `{{` on the line of `offset`.
fn has_bare_interpolation(text: &str, offset: usize) -> bool {
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    line.contains(": {{") || line.contains("- {{")
}
