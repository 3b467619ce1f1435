//! Expands a job's matrix into its legs.
//!
//! The product of the axes is counted through like an odometer and never built, since it may be huge. An `exclude` entry
//! that matches turns the last axis that it names, which passes all the combinations that it rules out at once.

use flowexpr::internals::github::{equal, fold};
use flowexpr::internals::suggest::{self, quote};
use flowexpr::{Data, KeyPath, Segment, ToValue};
use indexmap::IndexMap;

use super::values::member;
use crate::document::{entries, key_path};

/// GitHub allows this many legs.
const MOST_LEGS: usize = 256;
/// An expansion may do this much work for each unit of the matrix's own size, up to [`MOST_WORK`].
const WORK_PER_UNIT: u64 = 4096;
const MOST_WORK: u64 = 20_000_000;

/// An expanded matrix.
pub(super) struct Legs {
    /// The values of each leg, as a map.
    pub legs: Vec<Data>,
    /// What the expansion took, in units of fuel.
    pub work: u64,
}

/// Why a matrix cannot be expanded.
pub(super) struct MatrixFault {
    /// The faulty part, below `matrix`.
    pub path: KeyPath,
    pub message: String,
}

/// The members of a map by their folded names, each with its name as it is written.
type Members<'m, T> = IndexMap<String, (&'m str, T)>;

/// An entry of `include` or `exclude`.
struct Entry<'m> {
    whole: &'m Data,
    /// The members that name an axis, each with the position of that axis.
    on_axes: Vec<(usize, &'m Data)>,
    others: Members<'m, &'m Data>,
}

struct Expansion<'m> {
    axes: Members<'m, &'m [Data]>,
    work: u64,
    most_work: u64,
}

/// Gives the legs of a resolved `matrix`, in order. There may be none left.
pub(super) fn legs(matrix: &Data) -> Result<Legs, MatrixFault> {
    let mut expansion = Expansion {
        axes: axes(matrix)?,
        work: 0,
        most_work: size(matrix).saturating_mul(WORK_PER_UNIT).min(MOST_WORK),
    };
    let includes = expansion.entries(matrix, "include")?;
    let excludes = expansion.entries(matrix, "exclude")?;
    if expansion.axes.is_empty() && includes.is_empty() {
        return Err(fault(
            KeyPath::default(),
            "a matrix needs an axis or an `include` entry",
        ));
    }
    let combinations = expansion.combinations(&excludes)?;
    let mut extended = Vec::from_iter(combinations.iter().map(|it| expansion.members(it)));
    let mut appended = Vec::new();
    for entry in &includes {
        let mut has_matched = false;
        for (combination, members) in combinations.iter().zip(&mut extended) {
            if expansion.matches(entry, combination)? {
                has_matched = true;
                for (key, &(name, value)) in &entry.others {
                    members.entry(key.clone()).or_insert((name, value)).1 = value;
                }
                expansion.spend(size(entry.whole))?;
            }
        }
        appended.extend((!has_matched).then(|| entry.whole.clone()));
        if combinations.len() + appended.len() > MOST_LEGS {
            return Err(too_many_legs());
        }
    }
    let to_map = |members: Members<'_, &Data>| {
        Data::map(members.into_values().map(|(name, it)| (name, it.clone())))
    };
    Ok(Legs {
        legs: extended.into_iter().map(to_map).chain(appended).collect(),
        work: expansion.work,
    })
}

fn axes(matrix: &Data) -> Result<Members<'_, &[Data]>, MatrixFault> {
    if !matches!(matrix, Data::Map(_)) {
        return Err(fault(KeyPath::default(), "a matrix must be a map"));
    }
    entries(matrix)
        .filter(|(name, _)| !["include", "exclude"].contains(name))
        .map(|(name, values)| {
            let problem = match values {
                Data::List(values) if !values.is_empty() => {
                    return Ok((fold(name).into(), (name, &values[..])));
                }
                Data::List(_) => "has no values",
                _ => "must be a list",
            };
            let message = format!("the axis {} {problem}", quote(name));
            Err(fault(key_path(&[name]), message))
        })
        .collect()
}

impl<'m> Expansion<'m> {
    /// Reads the entries of `list`, which is `include` or `exclude`.
    fn entries(&self, matrix: &'m Data, list: &str) -> Result<Vec<Entry<'m>>, MatrixFault> {
        let items = match matrix.get(list) {
            None => return Ok(Vec::new()),
            Some(Data::List(items)) => items,
            Some(_) => return Err(fault(key_path(&[list]), format!("`{list}` must be a list"))),
        };
        let read = |(at, whole): (usize, &'m Data)| {
            let mut path = KeyPath(vec![Segment::Key(list.into()), Segment::Index(at as i64)]);
            if entries(whole).next().is_none() {
                let message = format!("an entry of `{list}` must be a map with members");
                return Err(fault(path, message));
            }
            let (mut on_axes, mut others) = (Vec::new(), Members::new());
            for (name, value) in entries(whole) {
                match self.axes.get_index_of(&*fold(name)) {
                    Some(axis) => on_axes.push((axis, value)),
                    None if list == "include" => {
                        _ = others.insert(fold(name).into(), (name, value))
                    }
                    None => {
                        path.0.push(Segment::Key(name.into()));
                        return Err(fault(path, self.no_axis(name)));
                    }
                }
            }
            Ok(Entry {
                whole,
                on_axes,
                others,
            })
        };
        items.iter().enumerate().map(read).collect()
    }

    fn no_axis(&self, name: &str) -> String {
        let hint = suggest::hint(name, "axes", || self.axes.values().map(|(name, _)| *name));
        let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
        format!("`exclude` names {}, which is no axis{hint}", quote(name))
    }

    /// The combinations that no entry of `excludes` matches. Each holds a position on every axis.
    fn combinations(&mut self, excludes: &[Entry<'_>]) -> Result<Vec<Vec<usize>>, MatrixFault> {
        let (mut kept, mut current) = (Vec::new(), vec![0; self.axes.len()]);
        while !current.is_empty() {
            self.spend(current.len() as u64)?;
            let mut excluded_at = Vec::new();
            for entry in excludes {
                if self.matches(entry, &current)? {
                    excluded_at.extend(entry.on_axes.iter().map(|(axis, _)| *axis).max());
                }
            }
            if excluded_at.is_empty() {
                if kept.len() == MOST_LEGS {
                    return Err(too_many_legs());
                }
                kept.push(current.clone());
            }
            let last = excluded_at.into_iter().min().unwrap_or(current.len() - 1);
            let can_turn = |&axis: &usize| current[axis] + 1 < self.axes[axis].1.len();
            let Some(axis) = (0..=last).rfind(can_turn) else {
                break;
            };
            current[axis] += 1;
            current[axis + 1..].fill(0);
        }
        Ok(kept)
    }

    fn members(&self, combination: &[usize]) -> Members<'m, &'m Data> {
        let axes = self.axes.iter().zip(combination);
        axes.map(|((key, &(name, values)), &at)| (key.clone(), (name, &values[at])))
            .collect()
    }

    fn matches(&mut self, entry: &Entry<'_>, combination: &[usize]) -> Result<bool, MatrixFault> {
        for &(axis, wanted) in &entry.on_axes {
            let values = self.axes[axis].1;
            if !self.agrees(wanted, &values[combination[axis]])? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether each scalar in `wanted` equals what the same path reads in `actual`.
    fn agrees(&mut self, wanted: &Data, actual: &Data) -> Result<bool, MatrixFault> {
        self.spend(own_size(wanted) + own_size(actual))?;
        match wanted {
            Data::List(items) => {
                for (at, item) in items.iter().enumerate() {
                    let read = match actual {
                        Data::List(actual) => actual.get(at),
                        _ => None,
                    };
                    if !self.agrees(item, read.unwrap_or(&Data::Null))? {
                        return Ok(false);
                    }
                }
            }
            Data::Map(members) => {
                for (key, value) in members.iter() {
                    self.spend(own_size(actual))?;
                    if !self.agrees(value, member(actual, key).unwrap_or(&Data::Null))? {
                        return Ok(false);
                    }
                }
            }
            _ => return Ok(equal(wanted.to_value(), actual.to_value())),
        }
        Ok(true)
    }

    fn spend(&mut self, work: u64) -> Result<(), MatrixFault> {
        self.work += work;
        if self.work > self.most_work {
            let message = "the matrix has too many combinations to work out its legs";
            return Err(fault(KeyPath::default(), message));
        }
        Ok(())
    }
}

/// The size of a value in units of fuel, without the values inside it.
fn own_size(value: &Data) -> u64 {
    let of_text = |text: &str| 1 + text.len() as u64 / 16;
    match value {
        Data::Str(text) => of_text(text),
        _ => 1 + entries(value).map(|(key, _)| of_text(key)).sum::<u64>(),
    }
}

fn size(value: &Data) -> u64 {
    own_size(value)
        + match value {
            Data::List(items) => items.iter().map(size).sum::<u64>(),
            _ => entries(value).map(|(_, member)| size(member)).sum(),
        }
}

fn fault(path: KeyPath, message: impl Into<String>) -> MatrixFault {
    MatrixFault {
        path,
        message: message.into(),
    }
}

fn too_many_legs() -> MatrixFault {
    let message = format!("a matrix may have at most {MOST_LEGS} legs");
    fault(KeyPath::default(), message)
}
