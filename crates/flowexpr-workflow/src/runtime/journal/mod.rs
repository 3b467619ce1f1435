//! The journal of a run: an entry for each result, from which [`replay`] rebuilds the run in any process.
//!
//! An entry names its task and has the digest of the [fingerprint](flowexpr::internals::Fingerprinter) of that task's
//! parameters. So a result is never given to other work than it came from, and yet no secret is written down.

mod lines;
mod replay;

use std::collections::HashMap;

use flowexpr::internals::{Fingerprinter, suggest};
use flowexpr::{Data, Error, Secrets};

use self::lines::Entry;
pub(crate) use self::replay::replay;
use super::recorder::TaskResult;

/// How many hexadecimal digits of a digest an entry has.
const DIGEST_DIGITS: usize = 32;

pub(crate) struct Journal {
    pub fingerprinter: Fingerprinter,
    /// What an entry will say of each task that has no result yet, by the task's id.
    open: HashMap<String, OpenTask>,
    /// During a replay, this has the ids of the tasks that the replay has not seen yet.
    unseen: Option<Vec<String>>,
    /// The text that the host has not taken yet.
    pub untaken: String,
    /// How many entries there are.
    entries: usize,
    /// The line of the last entry of the resumed journal, if that was cut short.
    pub cut_line: Option<usize>,
}

#[derive(Clone)]
struct OpenTask {
    /// The task's id, without any secret that it holds.
    name: String,
    digest: String,
}

impl Journal {
    /// Makes a journal that is yet to be [replayed](replay), if only from an empty text.
    pub fn new(secrets: Secrets) -> Self {
        Self {
            fingerprinter: Fingerprinter::new(secrets),
            open: HashMap::new(),
            unseen: Some(Vec::new()),
            untaken: String::new(),
            entries: 0,
            cut_line: None,
        }
    }

    /// Notes a task that has become ready. `name` is its id without secrets.
    pub fn note_task(&mut self, id: &str, name: &str, fingerprint: &Data) {
        let digest = self.fingerprinter.digest(fingerprint)[..DIGEST_DIGITS].to_owned();
        self.open.insert(
            id.to_owned(),
            OpenTask {
                name: name.to_owned(),
                digest,
            },
        );
        if let Some(unseen) = &mut self.unseen {
            unseen.push(id.to_owned());
        }
    }

    /// Adds the entry for the result of the open task `id`. Nothing changes if no entry can hold it.
    pub fn note_result(
        &mut self,
        id: &str,
        result: &TaskResult,
        run_bytes: usize,
    ) -> Result<(), Error> {
        let OpenTask { name, digest } = self.open[id].clone();
        self.add(
            &Entry::Result {
                task: name.clone(),
                params: digest,
                result: result.clone(),
            },
            run_bytes,
        )
        .map_err(|error| {
            let task = suggest::quote(&name);
            let path = &error.diagnostic().path;
            let is_worth_naming = !path.0.is_empty() && error.kind() != flowexpr::ErrorKind::Limit;
            let place = if is_worth_naming {
                format!(" at `{path}`")
            } else {
                String::new()
            };
            let message = format!(
                "the journal cannot keep the result of {task}{place}: {}",
                error.message()
            );
            Error::new(error.kind(), message)
        })?;
        self.open.remove(id);
        Ok(())
    }

    pub fn note_cancel(&mut self) {
        self.add_small(&Entry::Cancel);
    }

    fn add(&mut self, entry: &Entry, run_bytes: usize) -> Result<(), Error> {
        self.untaken += &entry.to_line(self.entries, run_bytes)?;
        self.entries += 1;
        Ok(())
    }

    fn add_small(&mut self, entry: &Entry) {
        self.add(entry, usize::MAX)
            .expect("only a result can be refused");
    }
}
