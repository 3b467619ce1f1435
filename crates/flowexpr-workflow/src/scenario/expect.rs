//! Compares a report with what a scenario expects of it.
//!
//! The scenario is played twice, with secrets masked and without. A value may match either run, but a difference is
//! described from the masked one alone.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use flowexpr::internals::suggest;
use flowexpr::{Data, KeyPath, SecretTexts, Secrets, Segment};

use super::fit::TaskSteps;
use super::play::Player;
use super::{Misfit, Scenario, Subject};
use crate::document::{entries, extended, key_path};
use crate::runtime::{ContextLayout, Report, StepReport};
use crate::scenario::DryRun;

/// A place where a report is not as expected.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// Its path below `expect`.
    pub path: KeyPath,
    /// What the scenario says, as text with secrets masked.
    pub expected: String,
    /// What the report says, as text with secrets masked.
    pub actual: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}\n  expected: {}\n  actual:   {}",
            self.path, self.expected, self.actual
        )
    }
}

impl Subject {
    /// Plays `scenario` and compares the report with its `expect`, which may state a masked value as masked or as it is.
    ///
    /// # Errors
    /// As [`play`](Self::play).
    pub fn test(
        &self,
        scenario: &Scenario,
        secrets: &Secrets,
    ) -> Result<(DryRun, Vec<Difference>), Misfit> {
        let secrets = &self.outline().with_secrets(secrets.clone());
        let player = Player::new(self, scenario)?;
        let shown = player.play(secrets, false)?;
        let Some(expect) = scenario.expect.as_ref().filter(|_| shown.lack.is_none()) else {
            return Ok((shown, Vec::new()));
        };
        let real = player.play(&Secrets::none(), false)?.report;
        if let Some(overflow) = shown.report.overflow.as_ref().or(real.overflow.as_ref()) {
            return Err(scenario.misfit(&["expect"], "limit", overflow.message().to_owned()));
        }
        let mut comparison = Comparison {
            texts: shown.report.secret_texts.clone(),
            hidden: scenario.secret_texts(self.layout(), &player.task_steps, secrets),
            ..Comparison::default()
        };
        comparison.compare(
            expect,
            Some(&keyed(self, &shown.report, expect)),
            Some(&keyed(self, &real, expect)),
        );
        Ok((shown, comparison.differences))
    }
}

/// The report with its steps keyed by id. The id in the file stands for a step's last run, or for all where a list is expected.
fn keyed(subject: &Subject, report: &Report, expect: &Data) -> Data {
    let mut runs = HashMap::<&str, Vec<&StepReport>>::new();
    for step in report.steps.iter().filter(|step| !step.is_part) {
        runs.entry(&step.name).or_default().push(step);
    }
    let by_name = expect
        .get("steps")
        .into_iter()
        .flat_map(entries)
        .filter_map(|(name, expected)| {
            let spelled = subject.simulator().and_then(|it| it.address(name).ok());
            let runs = match &spelled {
                Some(address) => {
                    let mut runs = runs.get(address.name.as_str())?.clone();
                    runs.retain(|run| address.id == address.name || run.id == address.id);
                    runs
                }
                None => runs.get(name)?.clone(),
            };
            let actual = match expected {
                Data::List(_) => Data::list(runs.iter().map(|run| run.to_json())),
                _ => runs.last()?.to_json(),
            };
            Some((name, actual))
        });
    let steps = Data::map(
        report
            .steps
            .iter()
            .map(|step| (step.id.as_str(), step.to_json()))
            .chain(by_name),
    );
    extended(&report.to_json(), [("steps", steps)])
}

/// Walks the expectation and the report side by side, and gathers their differences.
#[derive(Default)]
struct Comparison {
    path: KeyPath,
    texts: SecretTexts,
    /// All secrets that the scenario gives, including those that are too short for `texts`.
    hidden: BTreeSet<String>,
    differences: Vec<Difference>,
}

impl Comparison {
    /// A map may leave out keys, but a list must have every element. `shown` is `real` with secrets masked.
    fn compare(&mut self, expected: &Data, shown: Option<&Data>, real: Option<&Data>) {
        match (expected, shown, real) {
            _ if [shown, real]
                .into_iter()
                .flatten()
                .any(|actual| fits(expected, actual)) => {}
            (Data::Map(_), Some(shown @ Data::Map(_)), Some(real)) => {
                for (key, expected) in entries(expected) {
                    let shown_key = if shown.get(key).is_some() {
                        key.into()
                    } else {
                        self.texts.mask(key)
                    };
                    self.path.0.push(Segment::Key(shown_key.to_string()));
                    match shown.get(&shown_key) {
                        Some(value) => self.compare(expected, Some(value), real.get(key)),
                        None => self.differ(self.describe(expected), absence(&shown_key, shown)),
                    }
                    self.path.0.pop();
                }
            }
            (Data::List(expected), Some(Data::List(shown)), Some(Data::List(real)))
                if expected.len() == shown.len() =>
            {
                for (at, expected) in expected.iter().enumerate() {
                    self.path.0.push(Segment::Index(at as i64));
                    self.compare(expected, shown.get(at), real.get(at));
                    self.path.0.pop();
                }
            }
            (_, Some(mask), _) if mask.as_str() == Some(Secrets::MASK) && shown != real => {
                self.differ("another value".into(), format!("{mask} (masked)"))
            }
            (Data::BigInt(int), Some(Data::BigInt(_)), _) if int.to_u64().is_err() => self.differ(
                self.describe(expected),
                "an integer whose digits are not all kept".into(),
            ),
            _ => self.differ(
                self.describe(expected),
                shown.map(cut_short).unwrap_or_default(),
            ),
        }
    }

    fn differ(&mut self, expected: String, actual: String) {
        self.differences.push(Difference {
            path: self.path.clone(),
            expected,
            actual,
        });
    }

    /// The text of an expected value, with no secret in it.
    fn describe(&self, expected: &Data) -> String {
        let expected = &self.texts.mask_data(expected);
        let text = text_of(expected);
        if self.hidden.iter().any(|secret| text.contains(secret)) {
            "a value that holds a secret".into()
        } else {
            cut_short(expected)
        }
    }
}

/// Whether `actual` is as expected. An expected map may leave out keys.
pub(super) fn fits(expected: &Data, actual: &Data) -> bool {
    match (expected, actual) {
        (Data::Map(_), Data::Map(_)) => entries(expected)
            .all(|(key, expected)| actual.get(key).is_some_and(|actual| fits(expected, actual))),
        (Data::List(expected), Data::List(actual)) => {
            expected.len() == actual.len()
                && expected
                    .iter()
                    .zip(actual.iter())
                    .all(|(expected, actual)| fits(expected, actual))
        }
        // A file can state a timestamp or a duration only as its text.
        (Data::Str(text), Data::Timestamp(instant)) => **text == instant.to_string(),
        (Data::Str(text), Data::Duration(duration)) => **text == duration.to_string(),
        _ => expected == actual,
    }
}

/// Describes a `key` that `map` lacks, with a suggestion if one is near.
fn absence(key: &str, map: &Data) -> String {
    let hint = suggest::hint(key, "keys", || entries(map).map(|(key, _)| key));
    hint.map_or_else(|| "absent".into(), |hint| format!("absent; {hint}"))
}

/// Writes `value` as compact JSON. A number that JSON text cannot give exactly is described, where printing the value
/// would fail as a whole.
fn text_of(value: &Data) -> String {
    match value {
        Data::List(items) => format!(
            "[{}]",
            items.iter().map(text_of).collect::<Vec<_>>().join(",")
        ),
        Data::Map(map) => {
            let entries = map
                .iter()
                .map(|(key, value)| format!("{}:{}", Data::from(key), text_of(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(","))
        }
        Data::BigInt(int) if int.to_u64().is_err() => {
            format!("<an integer of about {:e}>", int.to_f64())
        }
        _ => value.to_string(),
    }
}

fn cut_short(value: &Data) -> String {
    const LONGEST: usize = 1000;
    let text = text_of(value);
    if text.len() <= LONGEST {
        text
    } else {
        format!("{}…", &text[..text.floor_char_boundary(LONGEST)])
    }
}

impl Scenario {
    /// The secret strings and numbers that it gives a run, as they look inside JSON text.
    fn secret_texts(
        &self,
        layout: ContextLayout,
        task_steps: &TaskSteps<'_>,
        secrets: &Secrets,
    ) -> BTreeSet<String> {
        let roots = self
            .roots
            .iter()
            .map(|(name, value)| (key_path(&[name]), value));
        let outputs = self.results.iter().flat_map(|(id, given)| {
            // It is safe to hide too much, so each step counts as one that repeats.
            let paths = (layout.output_paths)(task_steps.get(id.as_str()).unwrap_or(id), true);
            paths
                .into_iter()
                .flat_map(|path| given.outputs().map(move |output| (path.clone(), output)))
        });
        let mut unvisited: Vec<_> = roots
            .chain(outputs)
            .chain([(key_path(layout.inputs), &self.inputs)])
            .collect();
        let mut texts = BTreeSet::new();
        while let Some((path, value)) = unvisited.pop() {
            let below = |segment| path.join(&[segment]);
            match value {
                _ if !secrets.touches(&path) => {}
                Data::Map(map) => unvisited.extend(
                    map.iter()
                        .map(|(key, value)| (below(Segment::key(key)), value)),
                ),
                Data::List(items) => {
                    unvisited.extend(items.iter().map(|item| (below(Segment::Each), item)))
                }
                Data::Null | Data::Bool(_) => {}
                _ => texts.extend(
                    Some(value.to_string().trim_matches('"').to_owned())
                        .filter(|text| !text.is_empty()),
                ),
            }
        }
        texts
    }
}
