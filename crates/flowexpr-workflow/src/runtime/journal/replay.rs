//! Gives a new run the results that a journal has.
//!
//! They are given in the journal's order. If the file has changed, a task may become ready later than it once did, so a
//! result waits for its task until the journal ends.

use std::collections::{BTreeMap, HashMap, VecDeque};

use flowexpr::internals::{is_interrupted, suggest};
use flowexpr::{Error, ErrorKind};

use super::Journal;
use super::lines::{Entry, Reader, refusal};
use crate::runtime::Run;
use crate::runtime::recorder::TaskResult;

/// A task's name in the journal, and the digest of its parameters.
type Signature = (String, String);

/// Replays `text` on `run`, which has just begun, and has the run's journal go on where `text` ends.
pub(crate) fn replay(
    run: &mut Run,
    text: &[u8],
    workflow_hash: impl FnOnce() -> Option<String>,
) -> Result<(), Error> {
    let mut reader = Reader::new(text);
    let mut replay = Replay {
        run,
        open: HashMap::new(),
        early: HashMap::new(),
    };
    let mut is_cancelled = false;
    replay.give_early_results();
    while let Some(entry) = reader.next_entry()? {
        if is_interrupted() {
            return Err(Error::new(
                ErrorKind::Fuel,
                "the replay of the journal was interrupted",
            ));
        }
        match entry {
            Entry::Start { .. } => {}
            Entry::Result {
                task,
                params,
                result,
            } => replay.give((task, params), reader.line, result),
            Entry::Cancel => is_cancelled = true,
        }
    }
    replay.refuse_leftovers()?;
    if is_cancelled {
        run.stop();
    }
    with_journal(run, |journal| {
        journal.unseen = None;
        journal.entries = reader.entries;
        journal.cut_line = reader.cut_line;
        if text.last().is_some_and(|&last| last != b'\n') {
            journal.untaken.push('\n');
        }
        if journal.entries == 0 {
            journal.add_small(&Entry::Start {
                workflow: workflow_hash(),
            });
        }
    });
    Ok(())
}

fn with_journal<T>(run: &Run, change: impl FnOnce(&mut Journal) -> T) -> T {
    change(
        run.records()
            .journal
            .as_mut()
            .expect("a run that is replayed has a journal"),
    )
}

struct Replay<'r> {
    run: &'r mut Run,
    /// The ids of the tasks that wait for a result.
    open: HashMap<Signature, VecDeque<String>>,
    /// The results that wait for a task, by their lines.
    early: HashMap<Signature, BTreeMap<usize, TaskResult>>,
}

impl Replay<'_> {
    fn give(&mut self, signature: Signature, line: usize, result: TaskResult) {
        let id = self.open.get_mut(&signature).and_then(VecDeque::pop_front);
        match id.filter(|id| self.run.records().awaited.contains_key(id)) {
            Some(id) => {
                if self.open[&signature].is_empty() {
                    self.open.remove(&signature);
                }
                self.finish(&id, result);
                self.give_early_results();
            }
            None => {
                _ = self
                    .early
                    .entry(signature)
                    .or_default()
                    .insert(line, result)
            }
        }
    }

    fn finish(&mut self, id: &str, result: TaskResult) {
        with_journal(self.run, |journal| journal.open.remove(id));
        self.run.deliver(id, result);
    }

    /// Takes note of the tasks that have become ready, and finishes those whose results have been read already.
    fn give_early_results(&mut self) {
        loop {
            let unseen = with_journal(self.run, |journal| journal.unseen.replace(Vec::new()))
                .unwrap_or_default();
            if unseen.is_empty() {
                return;
            }
            for id in unseen {
                let task = with_journal(self.run, |journal| journal.open[&id].clone());
                let signature = (task.name, task.digest);
                let is_awaited = self.run.records().awaited.contains_key(&id);
                match self
                    .early
                    .get_mut(&signature)
                    .filter(|_| is_awaited)
                    .and_then(BTreeMap::pop_first)
                {
                    Some((_, result)) => self.finish(&id, result),
                    None => self.open.entry(signature).or_default().push_back(id),
                }
            }
        }
    }

    /// Refuses the journal at the first result that no task has taken.
    fn refuse_leftovers(&self) -> Result<(), Error> {
        let leftovers = self
            .early
            .iter()
            .filter_map(|((name, _), results)| Some((*results.keys().next()?, name)));
        let Some((line, name)) = leftovers.min() else {
            return Ok(());
        };
        let task = suggest::quote(name);
        let is_open = self
            .open
            .iter()
            .any(|((open, _), ids)| open == name && !ids.is_empty());
        let cause = match self.run.report().error {
            Some(fault) => {
                format!("has a result for {task}, but the run now fails without that task: {fault}")
            }
            None if is_open => {
                format!("has a result for {task}, whose parameters are now different")
            }
            None => format!("has a result for {task}, but the run does not come to that task"),
        };
        let help = "resume with the file and the inputs that the run had, or start a new run";
        Err(refusal(ErrorKind::Argument, line, &cause).with_help(help))
    }
}
