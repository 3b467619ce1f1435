//! The text of a journal: JSON Lines, in which each entry has its number and a checksum.
//!
//! The numbers make it safe to append after an entry that a crash has cut short. The next entry has the number that the
//! cut one had, which shows that nothing is missing.

use flowexpr::internals::{read_exact, sha256, write_exact};
use flowexpr::{Data, Error, ErrorKind};

use crate::runtime::recorder::TaskResult;

/// The version of the format, which the first entry names.
const VERSION: i64 = 1;
/// No output is written with a space after a comma, so one that is cut short never ends as an entry does.
const BEFORE_CHECK: &str = r#", "check":""#;
const CHECK_DIGITS: usize = 8;

pub(super) enum Entry {
    /// The first entry, with the hash of the workflow that began the run.
    Start {
        workflow: Option<String>,
    },
    Result {
        task: String,
        params: String,
        result: TaskResult,
    },
    Cancel,
}

impl Entry {
    /// Returns the entry's line, with its line break. It may take up to `run_bytes`.
    pub fn to_line(&self, number: usize, run_bytes: usize) -> Result<String, Error> {
        let text = |text: &String| Data::from(text.as_str());
        let fields = match self {
            Self::Start { workflow } => {
                vec![
                    ("journal", Data::Int(VERSION)),
                    ("workflow", workflow.as_ref().map_or(Data::Null, text)),
                ]
            }
            Self::Result {
                task,
                params,
                result,
            } => {
                let result = result
                    .as_ref()
                    .map_or_else(|why| ("error", text(why)), |it| ("output", it.clone()));
                vec![("task", text(task)), ("params", text(params)), result]
            }
            Self::Cancel => vec![("cancelled", true.into())],
        };
        let mut line = opening(number);
        for (at, (name, value)) in fields.iter().enumerate() {
            line.extend([if at == 0 { "\"" } else { ",\"" }, name, "\":"]);
            write_exact(value, &mut line, run_bytes)?;
        }
        // Some readers take these for line breaks. They can stand only inside strings.
        const SEPARATORS: [(char, &str); 3] = [
            ('\u{85}', "\\u0085"),
            ('\u{2028}', "\\u2028"),
            ('\u{2029}', "\\u2029"),
        ];
        for (separator, escaped) in SEPARATORS {
            if line.contains(separator) {
                line = line.replace(separator, escaped);
            }
        }
        let check = checksum(line.as_bytes());
        line.extend([BEFORE_CHECK, &check, "\"}\n"]);
        Ok(line)
    }

    fn from_fields(fields: &Data) -> Option<Self> {
        let text = |name| Some(fields.get(name)?.as_str()?.to_owned());
        if fields.get("journal").is_some() {
            return Some(Self::Start {
                workflow: text("workflow"),
            });
        }
        if fields.get("cancelled").is_some() {
            return Some(Self::Cancel);
        }
        let result = fields
            .get("output")
            .cloned()
            .map(Ok)
            .or_else(|| text("error").map(Err))?;
        Some(Self::Result {
            task: text("task")?,
            params: text("params")?,
            result,
        })
    }
}

fn opening(number: usize) -> String {
    format!(r#"{{"entry":{number},"#)
}

fn checksum(body: &[u8]) -> String {
    sha256(body)["sha256:".len()..][..CHECK_DIGITS].to_owned()
}

/// Splits a line that ends as an entry does into what is checked and the checksum.
fn split_check(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (body, check) = line
        .strip_suffix(b"\"}")?
        .split_last_chunk::<CHECK_DIGITS>()?;
    Some((body.strip_suffix(BEFORE_CHECK.as_bytes())?, check))
}

/// The error for a journal that cannot be used because of its `line`.
pub(super) fn refusal(kind: ErrorKind, line: usize, cause: &str) -> Error {
    Error::new(kind, format!("line {line} of the journal {cause}"))
}

/// Reads the entries of a journal one at a time.
pub(super) struct Reader<'j> {
    rest: &'j [u8],
    /// The number of the last line that was read, from 1.
    pub line: usize,
    /// How many entries have been read.
    pub entries: usize,
    /// The first line after the last entry that was cut short.
    pub cut_line: Option<usize>,
}

impl<'j> Reader<'j> {
    pub fn new(journal: &'j [u8]) -> Self {
        Self {
            rest: journal,
            line: 0,
            entries: 0,
            cut_line: None,
        }
    }

    pub fn next_entry(&mut self) -> Result<Option<Entry>, Error> {
        while let Some(line) = self.rest.split_inclusive(|&byte| byte == b'\n').next() {
            self.rest = &self.rest[line.len()..];
            self.line += 1;
            if let Some(entry) = self.read(line)? {
                self.entries += 1;
                self.cut_line = None;
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// Returns `None` for a line that is blank or cut short.
    fn read(&mut self, line: &[u8]) -> Result<Option<Entry>, Error> {
        let at = self.line;
        let damaged = |cause: &str| Err(refusal(ErrorKind::Syntax, at, cause));
        if at == 1
            && matches!(
                line,
                [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [b'{', 0, b'"', ..] | [0, b'{', ..]
            )
        {
            return damaged("is in UTF-16, but a journal must be kept in UTF-8");
        }
        let line = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(line)
            .trim_ascii();
        if line.is_empty() {
            return Ok(None);
        }
        let fields = str::from_utf8(line).ok().and_then(read_exact);
        match fields.as_ref().and_then(|fields| fields.get("journal")) {
            Some(Data::Int(version)) if *version != VERSION => {
                return damaged(&format!(
                    "names version {version} of the format, but this release reads {VERSION}"
                ));
            }
            _ => {}
        }
        let checked = split_check(line);
        if fields.is_none() && checked.is_none() && self.could_begin(line) {
            self.cut_line.get_or_insert(at);
            return Ok(None);
        }
        let is_intact = checked.is_some_and(|(body, check)| checksum(body).as_bytes() == check);
        let fields = fields.filter(|_| is_intact);
        let Some((Data::Int(number), entry)) = fields
            .as_ref()
            .and_then(|it| it.get("entry").zip(Entry::from_fields(it)))
        else {
            return match self.cut_line {
                Some(cut) => Err(refusal(
                    ErrorKind::Syntax,
                    cut,
                    "is damaged: it is no whole entry",
                )),
                None => damaged("is damaged: it is not an entry exactly as a run wrote it"),
            };
        };
        match self.cut_line {
            _ if *number == self.entries as i64 => Ok(Some(entry)),
            Some(cut) => Err(refusal(
                ErrorKind::Syntax,
                cut,
                "is damaged: it is cut short, and later entries follow",
            )),
            None => damaged(&format!(
                "has entry {number} where entry {} belongs: lines are missing, repeated or out of order",
                self.entries
            )),
        }
    }

    /// Whether `line` could be the start of the next entry. A file system may fill what it has lost with zeros.
    fn could_begin(&self, line: &[u8]) -> bool {
        let written = line
            .iter()
            .rposition(|&byte| byte != 0)
            .map_or(0, |last| last + 1);
        line[..written]
            .iter()
            .zip(opening(self.entries).bytes())
            .all(|(found, expected)| *found == expected)
    }
}
