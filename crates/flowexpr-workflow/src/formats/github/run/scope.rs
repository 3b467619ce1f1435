//! What expressions see at one place of a run, and how they are evaluated there.
//!
//! Beside its context, a scope tracks two things as values are handed from steps to jobs and on to other files: which are
//! secret, and which are empty only because the scenario has not given something. An error can then name what to give.

use std::sync::Arc;

use flowexpr::internals::github::{STATUS, fold};
use flowexpr::internals::suggest::quote;
use flowexpr::{Context, Data, Diagnostic, KeyPath, Secrets, Severity};
use indexmap::{IndexMap, IndexSet};

use super::definition::{Condition, Expression, LocalFile, Setting, Table};
use crate::document::tree::{entries, key_path};
use crate::formats::github::values::{is_container, member, to_text};
use crate::runtime::budget::VALUE_BYTES;
use crate::runtime::recorder::Recorder;
use crate::runtime::resolved::Resolved;
use crate::runtime::step_recorder::StepRecorder;
use crate::runtime::{Fault, Status};

/// An error names at most this many values to give.
const MOST_NAMED: usize = 3;

/// A value, with what a scenario could give to change it if it is empty.
#[derive(Clone)]
pub(super) struct Traced {
    pub resolved: Resolved,
    /// This completes the sentence "give … a value".
    pub origin: Option<Arc<str>>,
    /// Whether its key in a map was computed from a secret.
    has_secret_key: bool,
}

/// The members of a map such as `env`. One that is null is left out of the context, and only keeps its origin.
pub(super) type Members = IndexMap<String, Traced>;

impl From<Resolved> for Traced {
    fn from(resolved: Resolved) -> Self {
        Self {
            resolved,
            origin: None,
            has_secret_key: false,
        }
    }
}

impl Traced {
    pub fn plain(value: Data) -> Self {
        Resolved::plain(value).into()
    }

    pub fn value(&self) -> &Data {
        &self.resolved.value
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.value(), Data::Null) || self.value().as_str() == Some("")
    }

    /// Another value that is as secret as this one, and has its origin.
    pub fn with_value(&self, value: Data) -> Self {
        Self {
            resolved: match self.resolved.is_secret {
                true => Resolved::secret(value, None),
                false => Resolved::plain(value),
            },
            origin: self.origin.clone(),
            has_secret_key: false,
        }
    }
}

/// The members of a map that the scenario or the host gives, as text.
pub(super) fn texts_of(map: &Data) -> Members {
    let member = |(key, value): (&str, &Data)| (key.to_owned(), Traced::plain(to_text(value)));
    entries(map).map(member).collect()
}

/// The members as one map.
pub(super) fn to_map(members: &Members) -> Resolved {
    let present = || members.iter().filter(|(_, it)| *it.value() != Data::Null);
    let mut map = Resolved::built(members.values().map(|it| &it.resolved), |form| {
        Data::map(present().map(|(key, it)| (key, form(&it.resolved).clone())))
    });
    if members.values().any(|it| it.has_secret_key) {
        let public = present().filter(|(_, it)| !it.has_secret_key);
        let public = public.map(|(key, it)| (key.as_str(), it.resolved.shown.clone()));
        map.shown = Data::map(public.chain([(Secrets::MASK, Secrets::MASK.into())]));
    }
    map
}

/// What a copy of a map with these keys counts for towards `run_bytes`. Its values are shared.
fn bytes_of<'k>(keys: impl Iterator<Item = &'k String>) -> usize {
    keys.map(|key| 4 * VALUE_BYTES + key.len()).sum()
}

/// The word by which expressions know a status.
pub(super) fn word(status: Status) -> Data {
    match status {
        Status::Completed => "success".into(),
        Status::Failed => "failure".into(),
        other => other.name().into(),
    }
}

#[derive(Clone)]
pub(super) struct Scope<'p> {
    pub context: Context,
    secrets: Secrets,
    /// The origin of each empty value that has one, at the value's own path with folded keys.
    origins: Context,
    /// The file that the expressions stand in, unless that is the workflow itself.
    file: Option<&'p LocalFile>,
}

impl<'p> Scope<'p> {
    pub fn new(context: Context, secrets: Secrets) -> Self {
        Self {
            context,
            secrets,
            origins: Context::new(),
            file: None,
        }
    }

    /// A copy for the expressions of another file.
    pub fn entering(&self, file: &'p LocalFile) -> Self {
        Self {
            file: Some(file),
            ..self.clone()
        }
    }

    /// Puts a value that holds no secret at `path`.
    pub fn set(&mut self, path: &[&str], value: Data) {
        // A path has at most three keys, and the start of the run has made sure that the given roots are maps.
        _ = self.context.set(path, value);
    }

    /// Gives the status functions their results.
    pub fn set_status(&mut self, success: bool, failure: bool, cancelled: bool) {
        self.set(&[STATUS, "success"], success.into());
        self.set(&[STATUS, "failure"], failure.into());
        self.set(&[STATUS, "cancelled"], cancelled.into());
    }

    /// Makes the root `name` an empty map.
    pub fn clear(&mut self, name: &str) {
        self.set(&[name], Data::Map(Arc::default()));
        _ = self.origins.set(&[fold(name)], Data::Map(Arc::default()));
    }

    /// Whether the value at `path` is secret, or holds a secret.
    pub fn hides(&self, path: &[&str]) -> bool {
        self.secrets.touches(&key_path(path))
    }

    pub fn conceal(&mut self, path: &[&str]) {
        self.secrets = self.secrets.clone().with(key_path(path));
    }

    /// Puts `members` at `path` as a map, and gives that map with its secrets masked.
    pub fn set_members(
        &mut self,
        path: &[&str],
        members: &Members,
        recorder: &Recorder,
    ) -> Resolved {
        let (has_secrets, mut members) = (self.hides(path), members.clone());
        for (key, member) in &mut members {
            let own = [path, &[key]].concat();
            if has_secrets && self.hides(&own) {
                member.resolved = Resolved::secret(member.value().clone(), None);
            } else if member.resolved.is_secret {
                self.conceal(&own);
            }
        }
        let map = to_map(&members);
        recorder.learn_secrets(path, &map.value);
        // A halt shows at the next evaluation, or when the present step ends.
        _ = recorder.budget(|budget| budget.hold(bytes_of(members.keys())));
        self.set(path, map.value.clone());
        let origins = (members.iter())
            .filter_map(|(key, it)| Some((fold(key), Data::Str(it.origin.clone()?))));
        let folded = Vec::from_iter(path.iter().map(|key| fold(key)));
        _ = self.origins.set(&folded, Data::map(origins));
        map
    }

    /// Evaluates an `if`, and notes the verdict in `entry`.
    pub fn test(&self, condition: &Condition, entry: &mut StepRecorder) -> Result<bool, Fault> {
        entry.recorder.secrets = self.secrets.clone();
        let holds = entry.test(&condition.expression.field, &self.context);
        entry.update(|step| {
            let verdicts = step.conditions.iter_mut();
            verdicts.for_each(|verdict| verdict.is_in_other_file = self.file.is_some());
        });
        holds.map_err(|fault| self.blame(fault, Some(&condition.expression)))
    }

    /// Names the parts of an `if` that have decided whether it `holds`, as in "`inputs.publish` is false".
    pub fn cause(&self, condition: &Condition, holds: bool, entry: &StepRecorder) -> String {
        // An explanation copies the whole condition, however little of it is evaluated.
        _ = (entry.recorder).budget(|budget| budget.burn(condition.bytes as u64));
        let summary = (entry.recorder).summarize(&condition.expression.field, &self.context);
        let whole = format!("`{}` is {holds}", condition.excerpt);
        match summary.as_ref().and_then(|it| it.split_once(" because ")) {
            // That a part is secret is no reason by itself.
            Some((verdict, operands)) if condition.is_one_test || verdict == Secrets::MASK => {
                format!("{whole}: {operands}")
            }
            Some((_, parts)) => parts.to_owned(),
            None => whole,
        }
    }

    pub fn resolve(&self, setting: &Setting, entry: &mut StepRecorder) -> Result<Traced, Fault> {
        let expression = match setting {
            Setting::Literal(value, _) => return Ok(Traced::plain(value.clone())),
            Setting::Computed(expression) => expression,
        };
        entry.recorder.secrets = self.secrets.clone();
        let resolved = entry.recorder.resolve(&expression.field, &self.context);
        let mut traced = Traced::from(resolved.map_err(|it| self.blame(it, Some(expression)))?);
        if traced.is_empty() {
            let mut references = expression.references.iter();
            traced.origin = references.find_map(|keys| self.origin(keys));
        }
        Ok(traced)
    }

    /// Resolves settings whose values do not matter, for their errors.
    pub fn resolve_all(&self, settings: &[Setting], entry: &mut StepRecorder) -> Result<(), Fault> {
        (settings.iter()).try_for_each(|setting| self.resolve(setting, entry).map(drop))
    }

    /// Resolves a map such as `with`. Every leg has a copy of its own, so that counts towards `run_bytes`.
    pub fn resolve_table(&self, table: &Table, entry: &mut StepRecorder) -> Result<Members, Fault> {
        let members = self.members_of(table, entry)?;
        if !members.is_empty() {
            (entry.recorder).budget(|budget| budget.hold(bytes_of(members.keys())))?;
        }
        Ok(members)
    }

    fn members_of(&self, table: &Table, entry: &mut StepRecorder) -> Result<Members, Fault> {
        let (setting, keeps_types) = match table {
            Table::Whole { map, keeps_types } => (map, *keeps_types),
            Table::Entries(entries) => {
                _ = (entry.recorder).budget(|budget| budget.burn(entries.len() as u64));
                let resolve = |(key, it): &(String, _)| Ok((key.clone(), self.resolve(it, entry)?));
                return entries.iter().map(resolve).collect();
            }
        };
        let whole = self.resolve(setting, entry)?;
        if !matches!(whole.value(), Data::Map(_)) {
            return Err(self.refuse(setting, "type", "this must give an object"));
        }
        let member = |(key, value): (&str, &Data)| {
            let mut member = match keeps_types {
                true => whole.with_value(value.clone()),
                false if is_container(value) => {
                    let message = "a member of this must be text, not an array or an object";
                    return Err(self.refuse(setting, "type", message));
                }
                false => whole.with_value(to_text(value)),
            };
            member.has_secret_key =
                whole.resolved.is_secret && whole.resolved.shown.get(key).is_none();
            Ok((key.to_owned(), member))
        };
        entries(whole.value()).map(member).collect()
    }

    /// Evaluates a `continue-on-error`. One that is absent is false.
    pub fn tolerates(
        &self,
        setting: Option<&Setting>,
        entry: &mut StepRecorder,
    ) -> Result<bool, Fault> {
        let Some(setting) = setting else {
            return Ok(false);
        };
        match self.resolve(setting, entry)?.value() {
            Data::Bool(tolerates) => Ok(*tolerates),
            _ => Err(self.refuse(setting, "type", "`continue-on-error` must give a boolean")),
        }
    }

    /// The fault of a value that `setting` has given.
    pub fn refuse(&self, setting: &Setting, code: &'static str, message: &str) -> Fault {
        self.refuse_below(setting, &KeyPath::default(), code, message)
    }

    /// The fault of the part at `below` of a value that `setting` has given.
    pub fn refuse_below(
        &self,
        setting: &Setting,
        below: &KeyPath,
        code: &'static str,
        message: &str,
    ) -> Fault {
        let mut diagnostic = Diagnostic::new(Severity::Error, code, message);
        diagnostic.path = setting.path().join(&below.0);
        let mut fault = Fault::new(code, message);
        fault.diagnostic = Some(Box::new(diagnostic));
        match setting {
            Setting::Computed(expression) => self.blame(fault, Some(expression)),
            Setting::Literal(..) => self.blame(fault, None),
        }
    }

    /// Places a fault in the scope's file, and names the values to give if `expression` has read empty ones.
    fn blame(&self, mut fault: Fault, expression: Option<&Expression>) -> Fault {
        let references = expression.into_iter().flat_map(|it| &it.references);
        let advice: IndexSet<_> = references
            .filter(|_| ["argument", "type", "invalid_matrix"].contains(&&*fault.code))
            .filter_map(|keys| {
                let (read, origin) = (quote(&keys.join(".")), self.origin(keys)?);
                Some(match read == *origin {
                    true => format!("{read} is empty, so give it a value"),
                    false => format!("{read} is empty, so give {origin} a value"),
                })
            })
            .collect();
        for advice in advice.into_iter().take(MOST_NAMED) {
            fault.message += &format!("; {advice}");
            let diagnostics = fault.diagnostic.iter_mut();
            diagnostics.for_each(|diagnostic| diagnostic.help.push(advice.clone()));
        }
        if let Some(LocalFile {
            path,
            document: Some(document),
            ..
        }) = self.file
            && fault.diagnostic.is_some()
        {
            fault.diagnostic = Some(Box::new(fault.locate(document)));
            fault.file = Some(path.clone());
        }
        fault
    }

    /// What to give, if the value at `keys` is empty for want of it.
    fn origin(&self, keys: &[String]) -> Option<Arc<str>> {
        let traced = (keys.iter()).try_fold(self.origins.as_data(), |map, key| map.get(&fold(key)));
        match (traced, &*fold(keys.first()?)) {
            (Some(Data::Str(origin)), _) => Some(origin.clone()),
            (_, "GITHUB" | "VARS" | "SECRETS") if self.lacks(keys) => {
                Some(quote(&keys.join(".")).into())
            }
            (_, "ENV") if self.lacks(keys) => {
                Some(format!("{} in the `env` of a step's result", quote(keys.last()?)).into())
            }
            _ => None,
        }
    }

    /// Whether the context has nothing at `keys`.
    pub fn lacks(&self, keys: &[impl AsRef<str>]) -> bool {
        let found =
            (keys.iter()).try_fold(self.context.as_data(), |map, key| member(map, key.as_ref()));
        found.is_none_or(|value| matches!(value, Data::Null))
    }
}
