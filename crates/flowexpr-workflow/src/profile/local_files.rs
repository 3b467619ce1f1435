//! The other files that a workflow may name. This crate does no I/O, so the host supplies them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, io};

use flowexpr::internals::suggest::quote;
use flowexpr::{Data, Error, ErrorKind, Phase};

use crate::document::Document;
use crate::document::read::Options;
use crate::document::text::{LineIndex, decode};

/// The files of the repository that a workflow lies in, such as the workflows that it calls.
///
/// A path starts at the repository's root, has `/` between its parts, and has no `.` or `..`. Each file is read and
/// parsed once, so make a new value when files may have changed. The default supplies nothing: then a check does not
/// look into local files, and does not miss them either.
///
/// ```
/// use flowexpr_workflow::{LocalFiles, Profile};
///
/// let mut profile = Profile::default();
/// profile.files = LocalFiles::from_iter([("ci/build.yml", "on: workflow_call\njobs: {}\n")]);
/// ```
#[derive(Clone, Default)]
pub struct LocalFiles(Option<Arc<Supply>>);

struct Supply {
    read: Box<Reader>,
    parsed: Mutex<HashMap<String, Result<Arc<Document>, NoFile>>>,
}

type Reader = dyn Fn(&str) -> io::Result<Vec<u8>> + Send + Sync;

/// Why a local file cannot be had.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NoFile {
    /// The host supplies no files at all, so nothing is known of this one.
    NotSupplied,
    Absent,
    /// The path leads out of the repository through `..`.
    Outside,
    /// The file cannot be read or parsed, for this reason.
    Unreadable(String),
}

impl LocalFiles {
    /// Asks `read` for the bytes of each file when it is first needed. An error of the kind
    /// [`NotFound`](io::ErrorKind::NotFound) says that the repository has no such file.
    pub fn new(read: impl Fn(&str) -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(Supply {
            read: Box::new(read),
            parsed: Mutex::default(),
        })))
    }

    /// The files of a map from paths to texts, as a binding is given them. Null supplies nothing.
    #[doc(hidden)]
    pub fn from_texts(files: &Data) -> Result<Self, Error> {
        let refusal = |cause: String| Error::new(ErrorKind::Argument, cause).in_phase(Phase::Check);
        let files = match files {
            Data::Null => return Ok(Self::default()),
            Data::Map(files) => files.iter(),
            _ => return Err(refusal("`files` must be a map from paths to texts".into())),
        };
        let file = |(path, content): (_, &Data)| match (normalized(path), content.as_str()) {
            (Some(path), Some(text)) => Ok((path, text.to_owned())),
            (None, _) => Err(refusal(format!(
                "{} in `files` {}",
                quote(path),
                NoFile::Outside
            ))),
            (_, None) => Err(refusal(format!(
                "the content of {} in `files` must be a string",
                quote(path)
            ))),
        };
        files.map(file).collect()
    }

    /// Parses the file at `path`, which starts at the repository's root.
    pub(crate) fn document(&self, path: &str, options: Options) -> Result<Arc<Document>, NoFile> {
        let supply = self.0.as_ref().ok_or(NoFile::NotSupplied)?;
        let path = normalized(path).ok_or(NoFile::Outside)?;
        let parsed = || supply.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = parsed().get(&path) {
            return known.clone();
        }
        // The lock is not held while the host reads, so that other threads go on meanwhile.
        let document = supply.parse(&path, options);
        parsed().entry(path).or_insert(document).clone()
    }
}

impl Supply {
    fn parse(&self, path: &str, options: Options) -> Result<Arc<Document>, NoFile> {
        let bytes = (self.read)(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => NoFile::Absent,
            _ => NoFile::Unreadable(error.to_string()),
        })?;
        let text = decode(&bytes).map_err(|error| NoFile::Unreadable(error.message))?;
        let document = Document::parse(&text, options).map_err(|error| {
            let position = LineIndex::new(&text).position(&text, error.span.start);
            NoFile::Unreadable(format!("{error} (at {position})"))
        })?;
        Ok(Arc::new(document))
    }
}

/// Makes the supply from paths and the content of their files. No other file exists.
impl<P: AsRef<str>, C: Into<Vec<u8>>> FromIterator<(P, C)> for LocalFiles {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Self {
        let files: HashMap<_, Vec<u8>> = files
            .into_iter()
            .filter_map(|(path, content)| Some((normalized(path.as_ref())?, content.into())))
            .collect();
        Self::new(move |path| Ok(files.get(path).ok_or(io::ErrorKind::NotFound)?.clone()))
    }
}

/// It completes a sentence that starts with the file's name.
impl fmt::Display for NoFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotSupplied => f.write_str("was not supplied"),
            Self::Absent => f.write_str("does not exist"),
            Self::Outside => f.write_str("lies outside the repository"),
            Self::Unreadable(why) => write!(f, "cannot be read: {why}"),
        }
    }
}

/// `path` without empty parts, `.` and `..`. It gives `None` if the path climbs above its start.
fn normalized(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
