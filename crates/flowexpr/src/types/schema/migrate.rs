//! Mends stored schemas that have keywords which cannot be checked.
//!
//! Such a keyword gets `x-` before its name, and is then ignored. The schema is read as usual, but a keyword that is
//! refused becomes a node of its own. Dropping a part of `not` or `if` could refuse values that fitted, so an
//! assertion that leads to such a node is renamed as a whole.

use std::collections::{BTreeMap, HashMap};

use super::{SchemaReader, ignoring};
use crate::base::{KeyPath, Limits, Segment};
use crate::error::{Error, ErrorKind, Phase};
use crate::types::Type;
use crate::types::graph::{ANY, TypeId, TypeNode};
use crate::value::meter::Meter;
use crate::value::{Data, Map, ToValue, Value};

/// Renaming can leave a schema with no keyword, whose other words are renamed in the next round.
const MAX_ROUNDS: usize = 4;

/// A key of a schema that [`Type::migrate`] renames.
#[derive(Clone, Debug)]
pub struct Rename {
    /// Where the key is. The last segment is its present name.
    pub path: KeyPath,
    /// Its new name.
    pub name: String,
    /// Why it is refused, with the place of the fault.
    pub reason: Error,
}

/// What a migration has skipped while it read a schema.
#[derive(Default)]
pub(super) struct Refusals {
    /// The nodes that stand for what could not be read.
    faults: HashMap<TypeId, Error>,
    /// The keys to rename in order to be rid of a node, and their new names.
    keys: HashMap<TypeId, Vec<(KeyPath, String)>>,
}

impl Type {
    /// The declaration with `x-` before each keyword that [`Type::new`] refuses as unsupported or malformed, and
    /// before the words of a schema that has no keyword. These are then ignored. Other faults stay.
    ///
    /// ```
    /// use flowexpr::{Data, Type};
    ///
    /// let stored = Data::from_json(r#"{"type": "object", "unevaluatedProperties": false}"#)?;
    /// assert_eq!(Type::migrate(&stored).to_string(), r#"{"type":"object","x-unevaluatedProperties":false}"#);
    /// # Ok::<(), flowexpr::Error>(())
    /// ```
    pub fn migrate(declaration: &Data) -> Data {
        migrated(declaration, |schema| {
            renames(
                schema.to_value(),
                &mut Meter::for_compiling(&Limits::DEFAULT),
            )
        })
    }
}

/// Applies to `declaration` the renames that `next_round` finds, until it finds none.
pub(crate) fn migrated(declaration: &Data, next_round: impl Fn(&Data) -> Vec<Rename>) -> Data {
    let mut migrated = declaration.clone();
    for _ in 0..MAX_ROUNDS {
        let renames = next_round(&migrated);
        if renames.is_empty() {
            break;
        }
        migrated = renamed(&migrated, &renames, 0);
    }
    migrated
}

/// Returns the renames of one round, in the order of their paths.
pub(crate) fn renames(top: Value<'_>, budget: &mut Meter<'_>) -> Vec<Rename> {
    let mut reader = SchemaReader::new(top, budget, Some(Refusals::default()));
    let (Ok(root), Some(mut refusals)) = (reader.all(), reader.refusals) else {
        return Vec::new();
    };
    let mut is_tainted = reader.graph.leading_to(refusals.faults.keys().copied());
    let mut open = vec![root];
    let mut found = BTreeMap::new();
    while let Some(id) = open.pop() {
        if !std::mem::take(&mut is_tainted[id as usize]) {
            continue;
        }
        let Some(keys) = refusals.keys.remove(&id) else {
            open.extend(reader.graph.node(id).children());
            continue;
        };
        for (path, name) in keys {
            let reason = refusals.faults.get(&id).cloned().unwrap_or_else(|| {
                let keyword = name.trim_start_matches("x-");
                let mut error = Error::syntax(format!(
                    "`{keyword}` depends on a schema that cannot be checked"
                ));
                error.diagnostic_mut().path = path.clone();
                error.with_help(ignoring(keyword))
            });
            found.insert(
                path.clone(),
                Rename {
                    path,
                    name,
                    reason: reason.in_phase(Phase::Check),
                },
            );
        }
    }
    found.into_values().collect()
}

/// Applies `renames` to `value`, which is `depth` segments from the top. They are sorted, and all
/// lie inside `value`.
fn renamed(value: &Data, renames: &[Rename], depth: usize) -> Data {
    let under = |segment: Segment| {
        let start = renames.partition_point(|rename| rename.path.0[depth] < segment);
        &renames[start..renames.partition_point(|rename| rename.path.0[depth] <= segment)]
    };
    match value {
        _ if renames.is_empty() => value.clone(),
        Data::List(items) => Data::list(
            (0..)
                .zip(items.iter())
                .map(|(at, item)| renamed(item, under(Segment::Index(at)), depth + 1)),
        ),
        Data::Map(map) => Data::map(
            map.iter()
                .map(|(key, item)| match under(Segment::key(key)) {
                    [own, ..] if own.path.0.len() == depth + 1 => (own.name.as_str(), item.clone()),
                    inner => (key, renamed(item, inner, depth + 1)),
                }),
        ),
        _ => value.clone(),
    }
}

impl<'v> SchemaReader<'v, '_> {
    /// Calls `read` to read the keywords `words` of `schema`. A migration notes a fault in them,
    /// and goes on.
    #[inline(always)]
    pub(super) fn refusable(
        &mut self,
        schema: Map<'v>,
        words: &[&str],
        read: impl FnOnce(&mut Self) -> Result<TypeId, Error>,
    ) -> Result<TypeId, Error> {
        let length = self.path.len();
        let outcome = read(self);
        if self.refusals.is_none() {
            outcome
        } else {
            self.note(outcome, length, schema, words)
        }
    }

    /// Records which keys to rename in order to drop what `outcome` stands for. `length` is the
    /// length of the path to `schema`.
    #[cold]
    #[inline(never)]
    fn note(
        &mut self,
        outcome: Result<TypeId, Error>,
        length: usize,
        schema: Map<'v>,
        words: &[&str],
    ) -> Result<TypeId, Error> {
        let (id, fault) = match outcome {
            Ok(ANY) => return Ok(ANY),
            Ok(id) => (id, None),
            Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
            Err(error) => (self.graph.add(TypeNode::Any), Some(self.located(error))),
        };
        self.path.truncate(length);
        self.count(words.len() * length)?;
        let key = |word: &&str| {
            let mut name = format!("x-{word}");
            while schema.get(&name).is_some() {
                name.insert_str(0, "x-");
            }
            (
                KeyPath([&self.path[..], &[Segment::key(word)]].concat()),
                name,
            )
        };
        let keys: Vec<_> = words
            .iter()
            .filter(|word| schema.get(word).is_some())
            .map(key)
            .collect();
        if let Some(refusals) = &mut self.refusals {
            refusals.faults.extend(fault.map(|fault| (id, fault)));
            if !keys.is_empty() {
                refusals.keys.insert(id, keys);
            }
        }
        Ok(id)
    }
}
