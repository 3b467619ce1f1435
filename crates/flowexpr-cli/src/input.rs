//! The files that a command line names, where `-` is standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flowexpr::{Data, Diagnostic, Severity};
use flowexpr_workflow::internals::LineIndex;
use flowexpr_workflow::{Document, Format, Options, ReadError};

use crate::report::Failure;

/// A file or standard input. It prints as its name.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Stdin,
    File(PathBuf),
}

impl Input {
    /// Parses arguments as paths, which need not be UTF-8, and which shells complete.
    pub fn parser() -> impl clap::builder::TypedValueParser<Value = Self> {
        clap::builder::TypedValueParser::map(clap::builder::PathBufValueParser::new(), Self::named)
    }

    pub fn named(path: PathBuf) -> Self {
        if path.as_os_str() == "-" {
            Self::Stdin
        } else {
            Self::File(path)
        }
    }

    /// Refuses a command line that would read standard input for two purposes.
    pub fn distinct<'a>(inputs: impl IntoIterator<Item = &'a Self>) -> Result<(), Failure> {
        match inputs
            .into_iter()
            .filter(|&input| *input == Self::Stdin)
            .nth(1)
        {
            Some(_) => Err(Failure::unusable(
                "usage",
                "standard input (`-`) can stand for only one file".into(),
            )),
            None => Ok(()),
        }
    }

    /// The format that the file's extension names.
    pub fn format(&self) -> Option<Format> {
        if let Self::File(path) = self {
            Format::of_path(path)
        } else {
            None
        }
    }

    /// Whether the file is named like `x.scenario.yaml`.
    pub fn is_scenario(&self) -> bool {
        let Self::File(path) = self else { return false };
        let inner = path.file_stem().map(Path::new).and_then(Path::extension);
        self.format().is_some() && inner.is_some_and(|inner| inner.eq_ignore_ascii_case("scenario"))
    }

    /// The length in bytes, where it is known before reading.
    pub fn len(&self) -> Option<u64> {
        let Self::File(path) = self else { return None };
        fs::metadata(path)
            .ok()
            .filter(fs::Metadata::is_file)
            .map(|metadata| metadata.len())
    }

    pub fn is_keyboard(&self) -> bool {
        *self == Self::Stdin && io::stdin().is_terminal()
    }

    /// The file as a stream. UTF-16 with a byte order mark becomes UTF-8; all else passes unchanged, but for the mark.
    pub fn stream(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(
            DecodeReaderBytesBuilder::new()
                .utf8_passthru(true)
                .strip_bom(true)
                .build(self.open()?),
        ))
    }

    /// The file's first `count` bytes, or all if it has fewer.
    pub fn bytes(&self, count: usize) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::with_capacity(self.len().unwrap_or(0).min(count as u64) as usize);
        let read = self
            .open()
            .and_then(|file| file.take(count as u64).read_to_end(&mut bytes));
        read.map(|_| bytes)
            .map_err(|error| self.cannot_read(&error))
    }

    /// The whole text, or an error if the file is longer than `max_bytes`.
    pub fn text(&self, max_bytes: usize) -> Result<String, Failure> {
        let bytes = self.bytes(max_bytes.saturating_add(1))?;
        if bytes.len() > max_bytes {
            return Err(Failure::unusable(
                "limit",
                format!("{self} is too large: it has more than {max_bytes} bytes"),
            ));
        }
        flowexpr_workflow::decode(&bytes)
            .map(Into::into)
            .map_err(|error| self.refuse_bytes(&error))
    }

    /// The data in a JSON or YAML file. Without a telling extension, it is JSON if it starts with a bracket.
    pub fn data(&self) -> Result<Data, Failure> {
        let text = self.text(usize::MAX)?;
        match self.format().unwrap_or_else(|| Format::of_text(&text)) {
            Format::Json => Data::from_json(&text).map_err(|error| self.refuse(&error)),
            Format::Yaml => yaml_data(&text).map_err(|error| {
                let position = LineIndex::new(&text).position(&text, error.span.start);
                refuse_data(&format!("{self}:{position}"), &error)
            }),
        }
    }

    /// The failure for a file whose content the engine cannot use.
    pub fn refuse(&self, error: &flowexpr::Error) -> Failure {
        let mut diagnostic = error.diagnostic().clone();
        diagnostic.message = format!("{self}: {}", diagnostic.message);
        Failure::unreadable(&diagnostic, None)
    }

    /// The failure for a file that is not text.
    pub fn refuse_bytes(&self, error: &ReadError) -> Failure {
        refuse_data(&self.to_string(), error)
    }

    pub fn cannot_read(&self, error: &io::Error) -> Failure {
        Failure::unusable("io", format!("cannot read {self}: {error}"))
    }

    fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Stdin => Box::new(io::stdin()),
            Self::File(path) => Box::new(File::open(path)?),
        })
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => f.write_str("<stdin>"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

fn yaml_data(text: &str) -> Result<Data, ReadError> {
    // Data may have any size, so only what aliases add is bounded.
    let mut options = Options::new(Format::Yaml);
    options.limits.document_bytes = options.limits.document_bytes.saturating_add(text.len());
    options.limits.document_nodes = options.limits.document_nodes.saturating_add(text.len());
    Document::parse(text, options)?.to_data()
}

/// Names the place without showing the line, since data holds secrets and errors go to logs.
fn refuse_data(place: &str, error: &ReadError) -> Failure {
    let mut diagnostic = Diagnostic::new(
        Severity::Error,
        error.kind.name(),
        format!("{place}: {error}"),
    );
    diagnostic.help.extend(error.help.map(String::from));
    Failure::unreadable(&diagnostic, None)
}
