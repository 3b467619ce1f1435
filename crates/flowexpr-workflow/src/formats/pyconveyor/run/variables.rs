//! A pipeline's values after `${NAME}` is replaced, and the expressions in them, which may then hold secrets.

use flowexpr::{Context, Data, Error, KeyPath, Mode, Secrets, Segment};

use crate::formats::pyconveyor::model::variables;
use crate::runtime::Fault;
use crate::runtime::plan::{Field, Planner};
use crate::runtime::recorder::{Recorder, Resolved, StepRecorder};

/// `data` with each `${NAME}` in its strings replaced, if `value_of` knows it.
pub fn expanded<'e>(data: &Data, value_of: &impl Fn(&str) -> Option<&'e Data>) -> Data {
    match data {
        Data::List(items) => Data::list(items.iter().map(|item| expanded(item, value_of))),
        Data::Map(entries) => Data::map(entries.iter().map(|(key, value)| (key, expanded(value, value_of)))),
        Data::Str(text) => {
            let (mut result, mut copied) = (String::new(), 0);
            for span in variables(text) {
                if let Some(value) = value_of(&text[span.start + 2..span.end - 1]) {
                    result += &text[copied..span.start];
                    result += &value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                    copied = span.end;
                }
            }
            if copied == 0 { data.clone() } else { (result + &text[copied..]).as_str().into() }
        }
        _ => data.clone(),
    }
}

pub fn holds_variable(data: &Data) -> bool {
    !expanded(data, &|_| Some(&Data::Null)).is_identical_to(data)
}

/// A name, in which variables may have been replaced.
#[derive(Clone, Default)]
pub struct StepName {
    /// For expressions and the ids of tasks.
    pub real: String,
    /// For reports, with secret variables masked.
    pub shown: String,
    /// As the file has it, for scenarios and graphs.
    pub written: String,
}

impl StepName {
    /// Both names with `separator` between them.
    pub fn join(&self, separator: &str, other: &Self) -> Self {
        let join = |part: fn(&Self) -> &String| [part(self), separator, part(other)].concat();
        Self { real: join(|name| &name.real), shown: join(|name| &name.shown), written: join(|name| &name.written) }
    }

    pub fn plain(text: &str) -> Self {
        Self { real: text.to_owned(), shown: text.to_owned(), written: text.to_owned() }
    }
}

/// A value of the pipeline.
#[derive(Clone)]
pub struct Source<'d> {
    pub data: &'d Data,
    /// The same, with secret variables masked.
    public: &'d Data,
    /// The same, with all variables as they are written.
    written: &'d Data,
    path: KeyPath,
}

impl<'d> Source<'d> {
    pub fn top(data: &'d Data, public: &'d Data, written: &'d Data) -> Self {
        Self { data, public, written, path: KeyPath::default() }
    }

    fn child(&self, step: Segment) -> Option<Self> {
        let below = |data: &'d Data| match (data, &step) {
            (_, Segment::Key(key)) => data.get(key),
            (Data::List(items), &Segment::Index(at)) => items.get(at as usize),
            _ => None,
        };
        let (data, public, written) = (below(self.data)?, below(self.public)?, below(self.written)?);
        Some(Self { data, public, written, path: KeyPath([&self.path.0[..], &[step]].concat()) })
    }

    /// The value as the name of a step.
    pub fn name(&self) -> StepName {
        let text = |data: &Data| data.as_str().map_or_else(|| data.to_string(), str::to_owned);
        StepName { real: text(self.data), shown: text(self.public), written: text(self.written) }
    }

    /// The value under `key`, unless it is absent or null.
    pub fn get(&self, key: &str) -> Option<Self> {
        self.child(Segment::Key(key.to_owned())).filter(|child| !matches!(child.data, Data::Null))
    }

    pub fn text(&self, key: &str) -> Option<&'d str> {
        self.data.get(key)?.as_str()
    }

    /// The elements of the list under `key`. A lone map counts as a list of one.
    pub fn list(&self, key: &str) -> Vec<Self> {
        let Some(list) = self.get(key) else { return Vec::new() };
        match list.data {
            Data::List(items) => (0..items.len() as i64).filter_map(|at| list.child(Segment::Index(at))).collect(),
            Data::Map(_) => vec![list],
            _ => Vec::new(),
        }
    }

    pub fn compile(&self, planner: &mut Planner<'_>, mode: Mode) -> MaskedField {
        self.compile_part(planner, mode, Data::clone)
    }

    /// Compiles what `select` makes of this value.
    pub fn compile_part(&self, planner: &mut Planner<'_>, mode: Mode, select: impl Fn(&Data) -> Data) -> MaskedField {
        let (source, public) = (select(self.data), select(self.public));
        let field = planner.field_from(mode, self.path.clone(), Ok::<_, Error>(source.clone()));
        MaskedField { field, concealed: (!source.is_identical_to(&public)).then_some((source, public)) }
    }
}

pub struct MaskedField {
    field: Field,
    /// The source and its public form, if a secret is written into it.
    concealed: Option<(Data, Data)>,
}

impl MaskedField {
    pub fn resolve(&self, recorder: &Recorder, context: &Context) -> Result<Resolved, Fault> {
        let resolved = recorder.resolve(&self.field, context).map_err(|fault| self.without_source(fault))?;
        Ok(match &self.concealed {
            Some((source, public)) => {
                Resolved { shown: masked(&resolved.shown, source, public), is_secret: true, ..resolved }
            }
            None => resolved,
        })
    }

    pub fn test(&self, step: &StepRecorder, context: &Context) -> Result<bool, Fault> {
        let holds = step.test(&self.field, context).map_err(|fault| self.without_source(fault));
        if self.concealed.is_some() {
            step.update(|step| step.conditions.last_mut().map(|verdict| verdict.explanation = None));
        }
        holds
    }

    /// A message quotes its source.
    fn without_source(&self, fault: Fault) -> Fault {
        let message = || {
            format!("`{}` failed; the cause is not shown, since a secret variable is written into it", self.field.path)
        };
        if self.concealed.is_some() { Fault { message: message(), diagnostic: None, ..fault } } else { fault }
    }
}

/// `result` without the parts that come from strings in which `source` and `public` differ.
fn masked(result: &Data, source: &Data, public: &Data) -> Data {
    match (result, source, public) {
        _ if source.is_identical_to(public) => result.clone(),
        (Data::List(items), Data::List(source), Data::List(public)) => Data::list(
            items
                .iter()
                .zip(source.iter().zip(public.iter()))
                .map(|(item, (source, public))| masked(item, source, public)),
        ),
        (Data::Map(entries), Data::Map(_), _) => Data::map(
            entries.iter().filter_map(|(key, value)| Some((key, masked(value, source.get(key)?, public.get(key)?)))),
        ),
        _ => Secrets::MASK.into(),
    }
}
