//! A pipeline's steps, compiled.

use std::collections::HashMap;

use flowexpr::{Data, Mode};

use super::source::{Expression, Source, has_variable};
use crate::stepper::plan::Planner;

pub struct Pipeline {
    pub steps: Vec<Definition>,
    /// Of all steps at any depth, and of ensemble members.
    pub names: Vec<String>,
    pub models: Data,
    pub dir: Option<Expression>,
}

pub struct Definition {
    pub name: String,
    /// The name, with a count if an earlier step has it too.
    pub id: String,
    pub gate: Option<Expression>,
    pub is_required: bool,
    pub on_error: OnError,
    pub kind: Kind,
}

pub enum OnError {
    Raise,
    Continue,
    SkipRemaining,
}

pub enum Kind {
    /// Work for the host. If it validates, a falsy result is a failure.
    Task {
        params: Option<Expression>,
        validates: bool,
    },
    /// A `validate` step that has a condition and no function.
    Assertion(Expression),
    Parallel(Vec<Definition>),
    Choice {
        test: Option<Expression>,
        then: Vec<Definition>,
        otherwise: Vec<Definition>,
    },
    /// A type that the format lacks, which fails when it is reached.
    Unknown,
    /// `judge` says, if there is one, whether it needs every required member.
    Ensemble {
        members: Vec<Definition>,
        judge: Option<bool>,
    },
}

impl Pipeline {
    pub fn read(planner: &mut Planner<'_>, top: &Source<'_>) -> Self {
        let mut reader = Reader { planner, names: Vec::new(), uses: HashMap::new() };
        let steps = reader.sequence(&top.list("steps"));
        let models = if let Some(Data::Map(models)) = top.data.get("models") { Some(models.iter()) } else { None };
        let models = Data::map(models.into_iter().flatten().map(|(name, settings)| {
            let is_unresolved = settings.get("required") == Some(&Data::Bool(false)) && has_variable(settings);
            (name, if is_unresolved { Data::Null } else { settings.clone() })
        }));
        let dir = top
            .get("outputs")
            .and_then(|outputs| outputs.get("dir"))
            .map(|dir| dir.compile(reader.planner, Mode::Template));
        Self { steps, names: reader.names, models, dir }
    }
}

struct Reader<'r, 'p> {
    planner: &'r mut Planner<'p>,
    names: Vec<String>,
    uses: HashMap<String, usize>,
}

impl Reader<'_, '_> {
    fn sequence(&mut self, sources: &[Source<'_>]) -> Vec<Definition> {
        let steps: Vec<_> = sources.iter().map(|source| self.step(source)).collect();
        steps.windows(2).for_each(|pair| self.planner.edge(&pair[0].name, &pair[1].name, None));
        steps
    }

    fn define(
        &mut self,
        name: String,
        source: &Source<'_>,
        takes_result: bool,
        kind: impl FnOnce(&mut Self, &str) -> Kind,
    ) -> Definition {
        let uses = *self.uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        if uses == 1 {
            self.planner.step(&name, takes_result, false);
            self.names.push(name.clone());
        }
        let on_error = match source.text("on_error") {
            Some("continue") => OnError::Continue,
            Some("skip_remaining") => OnError::SkipRemaining,
            _ => OnError::Raise,
        };
        let id = if uses == 1 { name.clone() } else { format!("{name}#{uses}") };
        let is_required = source.data.get("required") != Some(&Data::Bool(false));
        Definition { kind: kind(self, &name), name, id, gate: None, is_required, on_error }
    }

    fn task(&mut self, source: &Source<'_>, key: &str, validates: bool) -> Kind {
        Kind::Task { params: source.get(key).map(|params| params.compile(self.planner, Mode::Template)), validates }
    }

    fn step(&mut self, source: &Source<'_>) -> Definition {
        let name = source
            .data
            .get("name")
            .map_or_else(String::new, |name| name.as_str().map_or_else(|| name.to_string(), str::to_owned));
        let mut gate = source.get("condition").map(|condition| condition.compile(self.planner, Mode::Condition));
        let sort = source.text("type").unwrap_or("llm");
        let assertion = gate.take_if(|_| sort == "validate" && source.text("fn").is_none_or(str::is_empty));
        let takes_result = assertion.is_none()
            && !matches!(sort, "parallel" | "condition")
            && (sort != "ensemble" || source.get("judge").is_some());
        let definition = self.define(name, source, takes_result, |reader, name| match (sort, assertion) {
            (_, Some(assertion)) => Kind::Assertion(assertion),
            ("llm", _) => reader.task(source, "vars", false),
            ("transform" | "io" | "validate", _) => reader.task(source, "inputs", sort == "validate"),
            ("http", _) => Kind::Task {
                params: Some(source.compile_part(reader.planner, Mode::Template, request)),
                validates: false,
            },
            ("parallel", _) => {
                let children = source.list("steps").iter().map(|child| reader.step(child)).collect();
                Kind::Parallel(reader.under(name, children))
            }
            ("condition", _) => {
                let test = source.get("if").map(|test| test.compile(reader.planner, Mode::Condition));
                let [then, otherwise] = ["then", "else"].map(|branch| {
                    let steps = reader.sequence(&source.list(branch));
                    steps.first().inspect(|first| reader.planner.edge(name, &first.name, Some(branch)));
                    steps
                });
                Kind::Choice { test, then, otherwise }
            }
            ("ensemble", _) => reader.ensemble(name, source),
            _ => Kind::Unknown,
        });
        Definition { gate, ..definition }
    }

    fn under(&mut self, parent: &str, children: Vec<Definition>) -> Vec<Definition> {
        children.iter().for_each(|child| self.planner.edge(parent, &child.name, None));
        children
    }

    fn ensemble(&mut self, name: &str, source: &Source<'_>) -> Kind {
        let members = source.list("members").into_iter().map(|member| {
            let own = member.text("name").or(member.text("model")).unwrap_or_default();
            self.define(format!("{name}.{own}"), &member, true, |reader, _| reader.task(&member, "vars", false))
        });
        let members = members.collect();
        Kind::Ensemble {
            members: self.under(name, members),
            judge: source.get("judge").map(|judge| judge.text("condition") != Some("any_succeeded")),
        }
    }
}

/// The parts of an `http` step that are templates.
fn request(step: &Data) -> Data {
    let given = ["method", "url", "headers", "params", "body"]
        .into_iter()
        .filter_map(|key| Some((key, step.get(key)?.clone())));
    Data::map([("method", "GET".into())].into_iter().chain(given))
}
