//! What an editor can offer in an expression: the contexts of its place, with the names that the file declares in them.

use flowexpr::{Assistant, Data, Mode, Type};

use super::comparisons::RESULTS;
use super::contexts::{Contexts, GITHUB_MEMBERS, RUNNER_MEMBERS};
use super::names::Names;
use super::schema::EVENTS;
use super::scope::{FileScope, Outputs, Scope};
use crate::formats::github::model::InputType;
use crate::lint::{DefinedName, View};

/// The view from an entry of `needs`, which may name any job but its own.
pub(super) fn view_of_jobs(file: &FileScope, own: &str) -> View {
    View::of_step_id(file.jobs.iter().map(|job| {
        DefinedName::step(
            &["needs", &job.text],
            job.definition.clone(),
            job.text != own,
        )
    }))
}

pub(super) fn view_of_expression(scope: Scope<'_>, mode: Mode) -> View {
    let mut defined = Defined(Vec::new());
    let roots = scope.allowed.roots();
    let types: Vec<_> = roots
        .map(|root| (root, defined.root(scope, root)))
        .collect();
    let assistant = Assistant::new(scope.engine().with_types(types), mode);
    View {
        unavailable_functions: Contexts::FUNCTIONS.without(scope.allowed).names().collect(),
        ..View::of_expression(assistant, defined.0)
    }
}

/// Gathers where each name is defined, while the types of the contexts are built.
struct Defined(Vec<DefinedName>);

impl Defined {
    fn root(&mut self, scope: Scope<'_>, root: &'static str) -> Type {
        let (file, text) = (scope.file, || named("string"));
        match root {
            "github" => record(GITHUB_MEMBERS.iter().map(|&key| {
                let declared = match (key, &file.events) {
                    ("event_name", Some(events)) => one_of(events.texts()),
                    ("event_name", None) => one_of(EVENTS.known.iter().copied()),
                    ("event", _) => Type::json(),
                    ("ref_type", _) => one_of(["branch", "tag"]),
                    ("ref_protected", _) => named("bool"),
                    _ => text(),
                };
                (key, declared)
            })),
            "inputs" => self.members(&[root], [&file.inputs], |ty| match ty {
                Some(InputType::String) => text(),
                Some(InputType::Boolean) => named("bool"),
                Some(InputType::Number) => named("float"),
                None => Type::json(),
            }),
            "env" => self.members(&[root], scope.variables(), |()| text()),
            "secrets" => {
                self.0
                    .push(DefinedName::data(&[root, "GITHUB_TOKEN"], None, true));
                self.members(&[root], [&file.secrets], |()| text())
            }
            "matrix" => self.members(&[root], scope.job.map(|job| &job.matrix.keys), |()| {
                Type::json()
            }),
            "steps" => self.steps(scope),
            "needs" => self.jobs(root, file, |id| {
                scope.job.is_some_and(|job| job.needs.get(id).is_some())
            }),
            "jobs" => self.jobs(root, file, |_| true),
            "strategy" => record([
                ("fail-fast", named("bool")),
                ("job-index", named("int")),
                ("job-total", named("int")),
                ("max-parallel", named("int")),
            ]),
            "job" => record([
                ("status", one_of(["success", "failure", "cancelled"])),
                ("container", Type::json()),
                ("services", Type::json()),
                ("check_run_id", named("int")),
            ]),
            "runner" => record(RUNNER_MEMBERS.iter().map(|&key| {
                let declared = match key {
                    "os" => one_of(["Linux", "Windows", "macOS"]),
                    "arch" => one_of(["X86", "X64", "ARM", "ARM64"]),
                    "environment" => one_of(["github-hosted", "self-hosted"]),
                    _ => text(),
                };
                (key, declared)
            })),
            _ => named("map[string, string]"),
        }
    }

    /// The map at `path`, which has the names of all `sets`.
    fn members<'n, T: 'n>(
        &mut self,
        path: &[&str],
        sets: impl IntoIterator<Item = &'n Names<T>>,
        type_of: impl Fn(&T) -> Type,
    ) -> Type {
        let names = sets.into_iter().flat_map(Names::iter);
        record(names.map(|name| {
            let path = [path, &[&name.text]].concat();
            self.0
                .push(DefinedName::data(&path, name.definition.clone(), true));
            (name.text.as_str(), type_of(&name.facts))
        }))
    }

    /// A step that has not run yet is not offered, but hover and definitions still find it.
    fn steps(&mut self, scope: Scope<'_>) -> Type {
        let result = one_of(RESULTS);
        record(scope.steps.into_iter().flat_map(Names::iter).map(|step| {
            let (id, is_readable) = (step.text.as_str(), scope.comes_after(&step.facts));
            self.0.push(DefinedName::step(
                &["steps", id],
                step.definition.clone(),
                is_readable,
            ));
            let members = [
                ("outputs", outputs(&step.facts.outputs)),
                ("outcome", result.clone()),
                ("conclusion", result.clone()),
            ];
            (id, record(members))
        }))
    }

    fn jobs(&mut self, root: &str, file: &FileScope, is_readable: impl Fn(&str) -> bool) -> Type {
        let result = one_of(RESULTS);
        record(file.jobs.iter().map(|job| {
            let id = job.text.as_str();
            self.0.push(DefinedName::step(
                &[root, id],
                job.definition.clone(),
                is_readable(id),
            ));
            // The outputs of a call are declared in another file.
            let outputs = match job.facts.as_ref().filter(|declared| declared.are_here) {
                Some(declared) => self.members(&[root, id, "outputs"], [&declared.names], |()| {
                    named("string")
                }),
                None => outputs(&job.facts),
            };
            (
                id,
                record([("outputs", outputs), ("result", result.clone())]),
            )
        }))
    }
}

fn outputs(declared: &Outputs) -> Type {
    match declared {
        Some(declared) => record(declared.names.texts().map(|name| (name, named("string")))),
        None => named("map[string, string]"),
    }
}

fn record<'k>(members: impl IntoIterator<Item = (&'k str, Type)>) -> Type {
    Type::record(members, false)
}

fn named(expression: &str) -> Type {
    Type::parse(expression).expect("a plain type")
}

fn one_of<'w>(words: impl IntoIterator<Item = &'w str>) -> Type {
    let schema = Data::map([("enum", Data::list(words.into_iter().map(Data::from)))]);
    Type::new(&schema).unwrap_or_else(|_| named("string"))
}
