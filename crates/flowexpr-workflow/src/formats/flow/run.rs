//! A `flow` document runs its steps in order, and stops at the first failure.

use std::sync::Arc;

use flowexpr::internals::suggest;
use flowexpr::{Data, KeyPath, Mode, Segment, ToValue, Type};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use indexmap::IndexMap;

use crate::document::site::Site;
use crate::document::tree::key_path;
use crate::runtime::plan::{ContextLayout, Declared, Field, Plan, Planner, data_at, text_at};
use crate::runtime::recorder::{Recorder, Resolved, StepRecorder};
use crate::runtime::{Fault, Start, Status};

struct Flow {
    /// Each with its type and its default.
    inputs: IndexMap<String, (Type, Option<Data>)>,
    roots: Vec<(String, Type)>,
    steps: Vec<Definition>,
    outputs: Option<Field>,
}

struct Definition {
    id: String,
    when: Option<Field>,
    for_each: Option<Field>,
    params: Field,
    output: Option<Type>,
}

fn type_at(site: &Site<'_>) -> Type {
    data_at(site).and_then(|declaration| Type::new(&declaration)).unwrap_or_else(|_| Type::json())
}

pub(crate) fn plan(planner: &mut Planner<'_>, top: &Site<'_>) -> Arc<dyn Plan> {
    let default = |name| data_at(&top.get("defaults")?.get(name)?).ok();
    let inputs = top.get("inputs").into_iter().flat_map(|inputs| inputs.entries());
    let inputs: IndexMap<_, _> = inputs.map(|(name, ty)| (name.to_owned(), (type_at(&ty), default(name)))).collect();
    inputs.iter().for_each(|(name, (ty, _))| planner.declare(&["inputs", name], ty));
    let declared = inputs.iter().map(|(name, (ty, default))| {
        (name.clone(), default.clone().map_or_else(|| Declared::Type(ty.clone()), Declared::Value))
    });
    planner.outline.inputs = Declared::Entries(declared.collect());
    planner.outline.roots.clone_from(&planner.profile.roots);
    let mut steps: Vec<Definition> = Vec::new();
    for site in top.get("steps").into_iter().flat_map(|steps| steps.items()) {
        let id = text_at(&site, "id");
        let output = site.get("output").as_ref().map(type_at);
        planner.step(id, true, site.get("for_each").is_some()).output =
            output.clone().map_or(Declared::Nothing, Declared::Type);
        if let Some(previous) = steps.last() {
            planner.edge(&previous.id, id, None);
        }
        if let Some(ty) = output.clone() {
            planner.declare(
                &["steps", id, "output"],
                &if site.get("for_each").is_some() { Type::list_of(ty) } else { ty },
            );
        }
        steps.push(Definition {
            id: id.to_owned(),
            when: site.get("when").map(|when| planner.field(Mode::Condition, &when)),
            for_each: site.get("for_each").map(|items| planner.field(Mode::Template, &items)),
            params: planner.entries(&site, |key| !matches!(key, "id" | "when" | "for_each" | "output")),
            output,
        });
    }
    let outputs = top.get("outputs").map(|outputs| planner.field(Mode::Template, &outputs));
    Arc::new(Flow { inputs, roots: planner.profile.roots.clone(), steps, outputs })
}

fn convert(ty: &Type, value: &Data, subject: &str) -> Result<Data, Fault> {
    ty.convert(value)
        .map_err(|error| Fault { message: format!("{subject} is refused: {}", error.message()), ..error.into() })
}

impl Plan for Flow {
    fn layout(&self) -> ContextLayout {
        ContextLayout {
            inputs: &["inputs"],
            derived_roots: &["steps", "item"],
            output_paths: |id, repeats| {
                let output = key_path(&["steps", id, "output"]);
                // Under `for_each`, a step's output is the list of its results.
                let element = repeats.then(|| KeyPath([&output.0[..], &[Segment::Each]].concat()));
                element.into_iter().chain([output]).collect()
            },
        }
    }

    fn run(self: Arc<Self>, start: Start, mut recorder: Recorder) -> BoxFuture<'static, Result<Data, Fault>> {
        async move {
            let mut outcome = self.admit(start, &recorder);
            for definition in &self.steps {
                let mut step = recorder.begin(&definition.id, definition.id.clone());
                if outcome.is_ok() {
                    outcome = definition.run(&mut step).await.map_err(|fault| step.fail(fault));
                }
            }
            outcome?;
            let Some(outputs) = &self.outputs else { return Ok(Data::Null) };
            let outputs = recorder.resolve(outputs, &recorder.context())?;
            Ok(recorder.conclude(outputs))
        }
        .boxed()
    }
}

impl Flow {
    /// Converts the inputs and the host's roots, and makes the context of them.
    fn admit(&self, start: Start, recorder: &Recorder) -> Result<(), Fault> {
        let undeclared = match &start.inputs {
            Data::Map(given) => given.iter().map(|(name, _)| name).find(|&name| !self.inputs.contains_key(name)),
            Data::Null => None,
            _ => return Err(Fault::new("type", "the inputs must be a map")),
        };
        if let Some(name) = undeclared {
            let hint = suggest::hint(name, "inputs", || self.inputs.keys().map(String::as_str))
                .map(|hint| format!("; {hint}"));
            return Err(Fault::new(
                "unknown_name",
                format!("there is no input {}{}", suggest::quote(name), hint.unwrap_or_default()),
            ));
        }
        for (name, value) in &start.roots {
            let declared = self.roots.iter().find(|(root, _)| root == name);
            let subject = format!("the root {}", suggest::quote(name));
            recorder.store(&[name], declared.map_or(Ok(value.clone()), |(_, ty)| convert(ty, value, &subject))?)?;
        }
        let inputs = self.inputs.iter().map(|(name, (ty, default))| {
            let subject = format!("the input {}", suggest::quote(name));
            let value = start
                .inputs
                .get(name)
                .or(default.as_ref())
                .ok_or_else(|| Fault::new("missing", format!("{subject} is not given")))?;
            Ok((name, convert(ty, value, &subject)?))
        });
        recorder.store(&["inputs"], Data::map(inputs.collect::<Result<Vec<_>, Fault>>()?))?;
        recorder.store(&["steps"], Data::Map(Arc::default()))
    }
}

impl Definition {
    async fn run(&self, step: &mut StepRecorder) -> Result<(), Fault> {
        if let Some(when) = &self.when
            && !step.test(when, &step.recorder.context())?
        {
            step.skip("`when` is false");
            return step.recorder.store_learned(&["steps", &self.id, "status"], Status::Skipped.name().into());
        }
        let output = match &self.for_each {
            Some(items) => self.run_for_each(items, step).await?,
            None => {
                let params = step.recorder.resolve(&self.params, &step.recorder.context())?;
                let output = step.perform(params).await?;
                step.recorder.learn_secrets(&["steps", &self.id, "output"], &output);
                self.convert(&output)?
            }
        };
        step.complete();
        step.recorder.store_learned(
            &["steps", &self.id],
            Data::map([("status", Status::Completed.name().into()), ("output", output)]),
        )
    }

    async fn run_for_each(&self, items: &Field, step: &mut StepRecorder) -> Result<Data, Fault> {
        let items = step.recorder.resolve(items, &step.recorder.context())?;
        let Data::List(list) = &items.value else {
            return Err(Fault::new(
                "type",
                format!("`for_each` must give a list, but its type is {}", items.value.to_value().type_name()),
            ));
        };
        step.recorder.budget(|budget| budget.expect_tasks(list.len()))?;
        if items.is_secret {
            step.recorder.conceal(&["item"]);
        }
        // A clone shares the roots, so only its top is copied.
        let mut context = step.recorder.context().clone();
        let params = list.iter().map(|item| {
            context.set(&["item"], item.clone())?;
            step.recorder.resolve(&self.params, &context)
        });
        let params: Vec<Resolved> = params.collect::<Result<_, _>>()?;
        drop(context);
        step.recorder.discard(items);
        step.update(|step| step.params = Some(Data::list(params.iter().map(|params| params.shown.clone()))));
        let tasks = params
            .into_iter()
            .enumerate()
            .map(|(at, params)| step.delegate(format!("{}[{at}]", self.id), params.value));
        // All items end before the first failure counts, so that it does not matter which ends first.
        let results = join_all(tasks.collect::<Vec<_>>()).await;
        let outputs = results.iter().map(|result| result.clone().unwrap_or_default());
        step.recorder.learn_secrets(&["steps", &self.id, "output"], &Data::list(outputs));
        let accept = |result: Result<_, _>| step.recorder.accept(&self.id, result?, |output| self.convert(output));
        results.into_iter().map(accept).collect::<Result<Vec<_>, _>>().map(Data::list)
    }

    fn convert(&self, output: &Data) -> Result<Data, Fault> {
        self.output.as_ref().map_or_else(|| Ok(output.clone()), |ty| convert(ty, output, "the step's output"))
    }
}
