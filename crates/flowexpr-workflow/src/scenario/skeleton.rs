//! Writes a first scenario for a workflow, for `dry-run --init`.
//!
//! Each input, root and output starts as a placeholder for what the file declares. Then every path that an expression
//! reads is added to the placeholder that it leads into, so that the user sees what there is to fill in.
//! Last, `repair` changes those placeholders on which the run fails.

use std::collections::HashSet;

use flowexpr::{Data, Dialect, Engine, Mode, Segment, Type, Value};
use indexmap::IndexMap;

use super::Subject;
use super::repair::repair;
use crate::document::{entries, key_path};
use crate::runtime::{ContextLayout, Declared, WhatIf};

/// A value that grows as paths into it become known.
#[derive(Default)]
pub(super) enum Placeholder {
    #[default]
    Unknown,
    /// A value that the file gives.
    Given(Data),
    /// A value of this type, with what is read of it.
    Typed(Type, Box<Placeholder>),
    /// A list of one element.
    List(Box<Placeholder>),
    Map(IndexMap<String, Placeholder>),
}

impl Placeholder {
    fn new(declared: &Declared) -> Self {
        let typed = |ty| Self::Typed(ty, Box::default());
        match declared {
            Declared::Nothing | Declared::Value(Data::Null) => Self::Unknown,
            Declared::Value(value) => Self::Given(value.clone()),
            Declared::Type(_) | Declared::Schema(_) => declared.ty().map_or(Self::Unknown, typed),
            Declared::Entries(entries) => Self::Map(
                entries
                    .iter()
                    .map(|(key, entry)| (key.clone(), Self::new(entry)))
                    .collect(),
            ),
            Declared::Paths(paths) => {
                let mut placeholder = Self::Unknown;
                for path in paths {
                    placeholder.reach(&path.0);
                }
                placeholder
            }
        }
    }

    /// Adds the maps and lists that `path` goes through, as far as it agrees with what is there.
    pub fn reach(&mut self, path: &[Segment]) {
        let Some((segment, rest)) = path.split_first() else {
            return;
        };
        if let Self::Unknown = self {
            *self = if let Segment::Key(_) = segment {
                Self::Map(IndexMap::new())
            } else {
                Self::List(Box::default())
            };
        }
        match (self, segment) {
            (Self::Typed(_, reads), _) => reads.reach(path),
            (Self::Map(map), Segment::Key(key)) => map.entry(key.clone()).or_default().reach(rest),
            (Self::List(element), Segment::Index(_) | Segment::Each) => element.reach(rest),
            _ => {}
        }
    }

    pub fn to_data(&self) -> Data {
        match self {
            Self::Unknown => Data::Null,
            Self::Given(value) => value.clone(),
            Self::Typed(ty, reads) => {
                let example = ty.example().unwrap_or_default();
                let filled = reads.added_to(example.clone(), ty);
                if ty.convert(&filled).is_ok() {
                    filled
                } else {
                    example
                }
            }
            Self::List(element) => Data::list([element.to_data()]),
            Self::Map(map) => Data::map(
                map.iter()
                    .map(|(key, placeholder)| (key, placeholder.to_data())),
            ),
        }
    }

    /// Gives `example`, a value of `ty`, with the parts added that are read but that the type does not name, such as a
    /// map's keys.
    fn added_to(&self, example: Data, ty: &Type) -> Data {
        let part = |placeholder: &Self, present: Option<&Data>, ty: Type| {
            placeholder.added_to(
                present
                    .cloned()
                    .or_else(|| ty.example())
                    .unwrap_or_default(),
                &ty,
            )
        };
        match (self, &example) {
            (Self::Map(reads), Data::Map(_) | Data::Null) => {
                let mut all: IndexMap<_, _> = entries(&example)
                    .map(|(key, value)| (key, value.clone()))
                    .collect();
                let engine = Engine::new(Dialect::Flow).with_types([("map", ty.clone())]);
                for (key, placeholder) in reads {
                    let read = engine.compile(
                        Mode::Expr,
                        Value::Str(&format!("map[{}]", Data::from(key.as_str()))),
                    );
                    let ty = read.map_or_else(|_| Type::json(), |program| program.result_type());
                    all.insert(key, part(placeholder, example.get(key), ty));
                }
                Data::map(all)
            }
            (Self::List(placeholder), Data::List(items)) if !items.is_empty() => Data::list(
                items
                    .iter()
                    .map(|item| part(placeholder, Some(item), ty.element())),
            ),
            (Self::List(placeholder), Data::List(_) | Data::Null) => {
                Data::list([part(placeholder, None, ty.element())])
            }
            _ => example,
        }
    }
}

/// The parts of a first scenario, while the reads of the workflow's expressions are added to them.
struct Skeleton<'s> {
    layout: ContextLayout,
    inputs: Placeholder,
    roots: Placeholder,
    /// For each step that takes a result, this has its output and whether its outputs are read as a list.
    outputs: IndexMap<&'s str, (Placeholder, bool)>,
    /// The roots that a run fills in by itself.
    derived_roots: HashSet<&'s str>,
}

impl Subject {
    /// A scenario to fill in, for this workflow in the file `workflow`. Its run completes if placeholders could be found
    /// that let it, and it expects the status that the run ends with.
    pub fn skeleton(&self, workflow: &str) -> Data {
        // Only a workflow that has triggers gives one for an event.
        self.skeleton_for(workflow, &WhatIf::default())
            .unwrap_or_else(|_| repair(self, self.placeholders(workflow)))
    }

    /// A scenario with a placeholder for all that the file declares or reads.
    pub(super) fn placeholders(&self, workflow: &str) -> Data {
        let mut skeleton = Skeleton::declared(self);
        let expressions = &self.outline().expressions;
        // The guard of a cell's edge reads only the cell's own result.
        let readers = expressions
            .iter()
            .filter(|expression| !(matches!(self, Self::Cell(_)) && expression.is_condition));
        for path in readers.flat_map(|expression| expression.program.reads()) {
            skeleton.add_read(&path.0);
        }
        skeleton.declare_roots(&self.outline().roots);

        let results = Data::map(
            skeleton
                .outputs
                .iter()
                .map(|(id, (output, _))| (id, Data::map([("output", output.to_data())]))),
        );
        let cell = if let Self::Cell(cell) = self {
            cell.plan.id().into()
        } else {
            Data::Null
        };
        let parts = [
            ("workflow", workflow.into()),
            ("cell", cell),
            ("inputs", skeleton.inputs.to_data()),
            ("roots", skeleton.roots.to_data()),
            ("results", results),
            ("filters", self.placeholder_stubs()),
        ];
        let parts = parts.into_iter().filter(|(_, part)| {
            part.as_str().is_some()
                || entries(part).next().is_some()
                || matches!(part, Data::List(_))
        });
        Data::map(parts)
    }
}

impl<'s> Skeleton<'s> {
    /// Starts from what the file declares, before any read is added.
    fn declared(subject: &'s Subject) -> Self {
        let outline = subject.outline();
        let layout = subject.layout();
        let steps = outline.steps.iter().filter(|step| step.takes_result);
        let derived_roots = outline.derived_roots.iter().map(String::as_str);
        Self {
            layout,
            inputs: Placeholder::new(&outline.inputs),
            roots: Placeholder::Unknown,
            outputs: steps
                .map(|step| {
                    (
                        step.id.as_str(),
                        (Placeholder::new(&step.output), step.lists_outputs),
                    )
                })
                .collect(),
            derived_roots: derived_roots
                .chain(layout.derived_roots.iter().copied())
                .collect(),
        }
    }

    /// Gives each root that is read the type that the host's profile declares for it.
    fn declare_roots(&mut self, declared: &[(String, Type)]) {
        let Placeholder::Map(roots) = &mut self.roots else {
            return;
        };
        for (name, ty) in declared {
            if let Some(root) = roots.get_mut(name) {
                *root = Placeholder::Typed(ty.clone(), Box::new(std::mem::take(root)));
            }
        }
    }

    /// Adds a path that an expression reads to the input, output or root that it leads into.
    fn add_read(&mut self, path: &[Segment]) {
        if let Some(rest) = below(path, &key_path(self.layout.inputs).0) {
            return self.inputs.reach(rest);
        }
        for segment in path {
            if let Segment::Key(id) = segment
                && let Some((output, lists_outputs)) = self.outputs.get_mut(id.as_str())
                && let Some(rest) = (self.layout.output_paths)(id, *lists_outputs)
                    .iter()
                    .find_map(|start| below(path, &start.0))
            {
                return output.reach(rest);
            }
        }
        if !matches!(path.first(), Some(Segment::Key(root)) if self.derived_roots.contains(root.as_str()))
        {
            self.roots.reach(path);
        }
    }
}

/// The rest of `path` if it begins with `start`, in which a wildcard stands for any segment.
fn below<'p>(path: &'p [Segment], start: &[Segment]) -> Option<&'p [Segment]> {
    let (head, rest) = path.split_at_checked(start.len())?;
    head.iter()
        .zip(start)
        .all(|(segment, wanted)| *wanted == Segment::Each || segment == wanted)
        .then_some(rest)
}
