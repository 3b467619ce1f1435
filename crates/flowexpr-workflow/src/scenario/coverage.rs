//! Tracks which conditions the scenarios of a workflow have made true, and which false.

use flowexpr::KeyPath;
use indexmap::IndexMap;

use super::Subject;
use crate::document::Position;
use crate::runtime::Report;

/// The verdicts seen so far on the conditions of one workflow.
#[derive(Clone, Debug)]
pub struct Coverage(IndexMap<KeyPath, Gap>);

/// A condition, and the verdicts that it has had.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gap {
    /// Where it is written.
    pub position: Position,
    /// Its text.
    pub source: String,
    /// Whether some run made it true.
    pub was_true: bool,
    /// Whether some run made it false.
    pub was_false: bool,
}

impl Coverage {
    /// The coverage of `subject` before any run. Conditions that read nothing do not count.
    pub fn of(subject: &Subject) -> Self {
        let document = subject.document();
        let conditions = subject
            .outline()
            .expressions
            .iter()
            .filter(|expression| expression.is_condition);
        let mut gaps: IndexMap<_, _> = conditions
            .filter_map(|condition| {
                let node = document.root().at(&condition.path)?;
                let source = node
                    .as_str()
                    .map(str::to_owned)
                    .or_else(|| Some(node.to_data().ok()?.to_string()))?;
                let position = document.position(node.span().start);
                Some((
                    condition.path.clone(),
                    Gap {
                        position,
                        source,
                        was_true: false,
                        was_false: false,
                    },
                ))
            })
            .collect();
        gaps.sort_by_cached_key(|_, gap| gap.position);
        Self(gaps)
    }

    /// Notes the verdicts of one run.
    pub fn add(&mut self, report: &Report) {
        let verdicts = report.steps.iter().flat_map(|step| &step.conditions);
        for verdict in verdicts.filter(|verdict| !verdict.is_in_other_file) {
            if let Some(gap) = self.0.get_mut(&verdict.path) {
                gap.was_true |= verdict.holds == Some(true);
                gap.was_false |= verdict.holds == Some(false);
            }
        }
    }

    /// How many conditions there are.
    pub fn conditions(&self) -> usize {
        self.0.len()
    }

    /// The conditions that have not been both true and false, in the order of the file.
    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.0
            .values()
            .filter(|gap| !(gap.was_true && gap.was_false))
    }
}
