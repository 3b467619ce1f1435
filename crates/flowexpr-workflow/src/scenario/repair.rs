//! Changes the placeholders of a first scenario until its run has no failure.
//!
//! A placeholder that fits its type may still never end a loop, or lead to a step that gives up. So the search plays
//! the scenario, and blames the first failure on the expressions that led to it. It then tries other values for the
//! placeholders that those read, taken from the expressions' own literals, and keeps the first change that takes the
//! run further. If none does, every expression is a suspect. Only the run judges a change, so the search need not understand any expression.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use flowexpr::{Data, Dialect, Engine, KeyPath, Scratch, Secrets, Segment};

use super::play::Player;
use super::skeleton::Placeholder;
use super::{DryRun, Scenario, Subject};
use crate::document::{Format, Site, entries, extended};
use crate::runtime::{Declared, Expression, Fault, Report, Status};

/// The search ends after this much work, in bytes of the files that it has played and in entries of their reports.
const BUDGET: usize = 4_000_000;
const BYTES_FOR_AN_ENTRY: usize = 32;
/// A trial gives up on a loop after this many rounds.
const MOST_ROUNDS: usize = 100;
/// This many values are tried for one placeholder.
const MOST_LITERALS: usize = 100;
/// This many placeholders are changed together, in up to this many combinations.
const MOST_AT_ONCE: usize = 5;
const MOST_COMBINATIONS: usize = 600;

/// Gives `scenario` with placeholders that work, and an `expect` that its run meets.
pub(super) fn repair(subject: &Subject, scenario: Data) -> Data {
    let mut search = Search {
        subject,
        remaining: BUDGET,
        faults: HashSet::new(),
        untyped: HashSet::new(),
    };
    let mut best = search.trial(scenario.clone(), Some(MOST_ROUNDS));
    let mut kept = best
        .as_ref()
        .map(|trial| (trial.scenario.clone(), trial.progress));
    while let Some(better) = best.and_then(|trial| search.improve(&trial)) {
        // A change that only moves the fault is worth keeping once a later one has mended it.
        if kept
            .as_ref()
            .is_none_or(|(_, progress)| better.progress > *progress)
        {
            kept = Some((better.scenario.clone(), better.progress));
        }
        best = Some(better);
    }
    let scenario = kept.map_or(scenario, |(scenario, _)| scenario);
    search.remaining = usize::MAX;
    let failure = search
        .trial(scenario.clone(), None)
        .and_then(|trial| trial.report.error);
    let status = (
        "status",
        if failure.is_some() {
            Status::Failed
        } else {
            Status::Completed
        }
        .name()
        .into(),
    );
    let step = failure
        .and_then(|fault| fault.step)
        .map(|step| ("error", Data::map([("step", step.as_str().into())])));
    let expect = ("expect", Data::map([status].into_iter().chain(step)));
    extended(&scenario, [expect])
}

/// How well a run went: whether it completed, how many steps ended well, how few failed, and how many were not skipped.
type Progress = (bool, usize, Reverse<usize>, usize);

struct Trial {
    scenario: Data,
    report: Report,
    progress: Progress,
}

struct Search<'s> {
    subject: &'s Subject,
    remaining: usize,
    /// The faults in expressions that the scenario has had so far, by place and code.
    faults: HashSet<(KeyPath, Range<usize>, String)>,
    /// The placeholders that began as null, and so may become anything.
    untyped: HashSet<Vec<Segment>>,
}

impl Search<'_> {
    /// Plays `scenario` as it will be read from its file, unless the budget is spent.
    fn trial(&mut self, scenario: Data, most_rounds: Option<usize>) -> Option<Trial> {
        let text = scenario.to_json_text().ok()?;
        self.remaining = self
            .remaining
            .checked_sub(text.len() + self.subject.document().text().len())?;
        let read = Scenario::parse(&text, Format::Json).ok()?;
        let mut player = Player::new(self.subject, &read).ok()?;
        player.most_repeats = most_rounds.unwrap_or(player.most_repeats);
        let DryRun { report, .. } = player.play(&Secrets::none(), false).ok()?;
        self.remaining = self
            .remaining
            .saturating_sub(report.steps.len() * BYTES_FOR_AN_ENTRY);
        let count = |statuses: &[Status]| {
            let steps = report
                .steps
                .iter()
                .filter(|step| !step.is_part && statuses.contains(&step.status));
            steps.map(|step| &step.name).collect::<HashSet<_>>().len()
        };
        let failed = count(&[Status::Failed, Status::Running]);
        let ended_well = count(&[Status::Completed, Status::Skipped]);
        let progress = (
            report.status == Status::Completed,
            ended_well,
            Reverse(failed),
            count(&[Status::Completed]),
        );
        Some(Trial {
            scenario,
            report,
            progress,
        })
    }

    /// Finds a change that takes the run further, or else one that at least moves its fault to a new place.
    fn improve(&mut self, current: &Trial) -> Option<Trial> {
        if let (true, _, Reverse(0), _) = current.progress {
            return None;
        }
        self.faults.extend(place_of_fault(&current.report));
        let subject = self.subject;
        self.improve_by(current, &suspects(subject, &current.report))
            .or_else(|| self.improve_by(current, &Vec::from_iter(&subject.outline().expressions)))
    }

    fn improve_by(&mut self, current: &Trial, suspects: &[&Expression]) -> Option<Trial> {
        let mut moved = None;
        for change in self.changes(current, suspects) {
            let scenario = change
                .iter()
                .fold(current.scenario.clone(), |all, (path, new)| {
                    replaced(&all, path, new)
                });
            let trial = self.trial(scenario, Some(MOST_ROUNDS))?;
            if trial.progress > current.progress {
                return Some(trial);
            }
            let is_new =
                place_of_fault(&trial.report).is_some_and(|place| !self.faults.contains(&place));
            if moved.is_none() && is_new && trial.progress == current.progress {
                moved = Some(trial);
            }
        }
        moved.filter(|_| place_of_fault(&current.report).is_some())
    }

    /// Lists the changes to try, the likeliest first. Each gives new values to some placeholders.
    fn changes(
        &mut self,
        current: &Trial,
        suspects: &[&Expression],
    ) -> impl Iterator<Item = Vec<(Vec<Segment>, Data)>> + use<> {
        let reads: Vec<_> = suspects
            .iter()
            .flat_map(|suspect| suspect.program.reads())
            .collect();
        let segments: HashSet<_> = reads.iter().flat_map(|read| &read.0).collect();
        let is_read = |segment: &Segment| segments.contains(segment);
        let literals = self.literals(suspects, &segments);
        let shapes = shapes(&reads);

        let mut leaves = Vec::new();
        for (key, part) in
            entries(&current.scenario).filter(|(key, _)| !["workflow", "cell"].contains(key))
        {
            add_leaves(part, &mut vec![Segment::key(key)], &mut leaves);
        }
        let mut options = Vec::new();
        for (path, value) in leaves {
            let was_null = self.untyped.contains(&path);
            self.untyped
                .extend((value == Data::Null && !was_null).then(|| path.clone()));
            let mut values = alternatives(&value, &literals);
            if was_null || value == Data::Null {
                values = literals
                    .iter()
                    .chain(&shapes)
                    .filter(|&other| *other != value)
                    .cloned()
                    .collect();
            }
            // A placeholder is known by its last name, which also finds it behind an element or another step's value.
            let is_name = |segment: &&Segment| segment.as_key().is_some_and(|key| key != "output");
            let mut names = path[1..].iter().rev().filter(is_name);
            let is_suspect = names.next().is_some_and(is_read);
            options.push((
                (is_suspect, names.filter(|name| is_read(name)).count()),
                path,
                values,
            ));
        }
        options.sort_by_key(|(likelihood, ..)| Reverse(*likelihood));

        let likely = options
            .iter()
            .filter(|((is_suspect, _), ..)| *is_suspect)
            .count();
        let mut combinations = vec![Vec::new()];
        for (_, path, values) in options.iter().take(likely.min(MOST_AT_ONCE)) {
            let with = |value: &Data, change: &Vec<_>| {
                [&change[..], &[(path.clone(), value.clone())]].concat()
            };
            let longer = combinations
                .iter()
                .flat_map(|change| values.iter().map(move |value| with(value, change)));
            combinations.extend(longer.take(MOST_COMBINATIONS).collect::<Vec<_>>());
        }
        combinations.retain(|change| change.len() > 1);
        combinations.sort_by_key(Vec::len);
        let singly = |options: Vec<(_, Vec<Segment>, Vec<Data>)>| {
            options.into_iter().flat_map(|(_, path, values)| {
                values.into_iter().map(move |new| vec![(path.clone(), new)])
            })
        };
        let unlikely = options.split_off(likely);
        singly(options).chain(combinations).chain(singly(unlikely))
    }

    /// Scalars that could change what the `suspects` give: their literals, the neighbours of those, and plain ones.
    fn literals(&self, suspects: &[&Expression], read: &HashSet<&Segment>) -> Vec<Data> {
        let mut found = Vec::new();
        for suspect in suspects.iter().take(MOST_LITERALS) {
            Site::top(self.subject.document().root())
                .below(&suspect.path)
                .for_each_leaf(&mut |leaf| {
                    let source = leaf
                        .as_str()
                        .filter(|text| suspect.is_condition || text.contains("{{"))
                        .unwrap_or_default();
                    found.extend(source.split(['"', '\'']).skip(1).step_by(2).map(Data::from));
                    let words =
                        source.split(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c));
                    found.extend(
                        words
                            .filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))
                            .flat_map(around),
                    );
                });
        }
        found.extend([
            "text".into(),
            Data::Int(1),
            Data::Int(0),
            true.into(),
            false.into(),
        ]);
        // An enum may have to be any member but the one that a condition names.
        for step in &self.subject.outline().steps {
            if let Declared::Type(ty) = &step.output
                && read.contains(&Segment::key(&step.id))
            {
                add_members(&ty.to_schema(), &mut found);
            }
        }
        let mut seen = HashSet::new();
        found.retain(|value| seen.insert(value.to_string()));
        found.truncate(MOST_LITERALS);
        found
    }
}

/// The first failure that is not merely that of a step inside, or else the run's.
fn first_fault(report: &Report) -> Option<&Fault> {
    let own = report.steps.iter().filter_map(|step| {
        step.error
            .as_ref()
            .filter(|it| it.step.as_ref() == Some(&step.id))
    });
    report.error.iter().chain(own).next()
}

fn place_of_fault(report: &Report) -> Option<(KeyPath, Range<usize>, String)> {
    let diagnostic = first_fault(report)?.diagnostic.as_ref()?;
    Some((
        diagnostic.path.clone(),
        diagnostic.span.clone(),
        diagnostic.code.to_string(),
    ))
}

/// The expression that failed, or else the conditions of the step that failed or never ended, and of those around it.
fn suspects<'s>(subject: &'s Subject, report: &Report) -> Vec<&'s Expression> {
    let expressions = subject.outline().expressions.iter();
    if let Some((path, ..)) = place_of_fault(report) {
        return expressions
            .filter(|expression| path.0.starts_with(&expression.path.0))
            .collect();
    }
    let is_stuck = |status| matches!(status, Status::Failed | Status::Running);
    let stuck: HashSet<_> = report
        .steps
        .iter()
        .filter(|step| is_stuck(step.status))
        .map(|step| &step.name)
        .collect();
    let verdicts = report
        .steps
        .iter()
        .filter(|step| stuck.contains(&step.name))
        .flat_map(|step| &step.conditions);
    let paths: HashSet<_> = verdicts.map(|verdict| &verdict.path).collect();
    expressions
        .filter(|expression| paths.contains(&expression.path))
        .collect()
}

/// The number or duration that `word` spells, and values on both sides of it.
fn around(word: &str) -> Vec<Data> {
    let evaluate = |source: String| {
        let program = Engine::new(Dialect::Flow).expression(&source).ok()?;
        let scratch = Scratch::new();
        program
            .to_data(program.run("{}", &scratch).result.ok()?)
            .ok()
    };
    ["", " + 1", " - 1", " * 2", " * 0"]
        .into_iter()
        .filter_map(|rest| evaluate(format!("{word}{rest}")))
        .collect()
}

/// Adds the members of each `enum` in `schema`.
fn add_members(schema: &Data, members: &mut Vec<Data>) {
    for (keyword, value) in entries(schema) {
        match value {
            Data::List(items) if keyword == "enum" => members.extend(items.iter().cloned()),
            Data::List(items) => items.iter().for_each(|item| add_members(item, members)),
            _ => add_members(value, members),
        }
    }
}

/// Lists and maps for a placeholder without a type, which have the last keys of `reads`.
fn shapes(reads: &[KeyPath]) -> Vec<Data> {
    let mut shapes = vec![
        Data::list(["text".into()]),
        Data::list([]),
        Data::map::<&str>([]),
    ];
    for length in 1..=2 {
        let mut shape = Placeholder::default();
        for read in reads.iter().filter(|read| read.0.len() > length) {
            shape.reach(&read.0[read.0.len() - length..]);
        }
        shapes.extend(Some(shape.to_data()).filter(|shape| *shape != Data::Null));
    }
    shapes
}

/// The other values that a placeholder of a declared type could have.
fn alternatives(value: &Data, literals: &[Data]) -> Vec<Data> {
    let is_alike = |other: &&Data| match (value, other) {
        (Data::Int(_) | Data::Float(_), Data::Int(_) | Data::Float(_))
        | (Data::Str(_), Data::Duration(_)) => true,
        _ => std::mem::discriminant(value) == std::mem::discriminant(other),
    };
    match value {
        Data::List(items) if !items.is_empty() => {
            let lengths = literals.iter().filter_map(|literal| {
                if let Data::Int(n @ 0..=20) = literal {
                    Some(*n)
                } else {
                    None
                }
            });
            lengths
                .filter(|&n| n as usize != items.len())
                .map(|n| Data::list((0..n).map(|_| items[0].clone())))
                .collect()
        }
        _ => literals
            .iter()
            .filter(is_alike)
            .filter(|&other| other != value)
            .cloned()
            .collect(),
    }
}

/// Adds each scalar and each list in `value`, which stands at `path`.
fn add_leaves(value: &Data, path: &mut Vec<Segment>, leaves: &mut Vec<(Vec<Segment>, Data)>) {
    let inner: Vec<_> = match value {
        Data::List(items) => (0..).map(Segment::Index).zip(items.iter()).collect(),
        _ => entries(value)
            .map(|(key, inner)| (Segment::key(key), inner))
            .collect(),
    };
    for (segment, inner) in inner {
        path.push(segment);
        add_leaves(inner, path, leaves);
        path.pop();
    }
    leaves.extend((!matches!(value, Data::Map(_))).then(|| (path.clone(), value.clone())));
}

/// `value` with `new` at `path`, if it has that path.
fn replaced(value: &Data, path: &[Segment], new: &Data) -> Data {
    let Some((first, rest)) = path.split_first() else {
        return new.clone();
    };
    let part = |is_on_path, part: &Data| {
        if is_on_path {
            replaced(part, rest, new)
        } else {
            part.clone()
        }
    };
    match (value, first) {
        (Data::Map(map), Segment::Key(wanted)) => {
            Data::map(map.iter().map(|(key, it)| (key, part(key == wanted, it))))
        }
        (Data::List(items), Segment::Index(wanted)) => Data::list(
            (0..)
                .zip(items.iter())
                .map(|(at, item)| part(at == *wanted, item)),
        ),
        _ => value.clone(),
    }
}
