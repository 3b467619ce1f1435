//! Compiles the model of a workflow, and of each local file that it uses, to the definitions that a run works from.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::sync::Arc;

use flowexpr::internals::github::{Node, ROOTS, Shape, fold};
use flowexpr::internals::suggest::quote;
use flowexpr::{Data, Dialect, Mode, Segment, internals};
use indexmap::{IndexMap, IndexSet};

use super::GithubPlan;
use super::definition::{
    Action, Body, Call, Condition, Content, Expression, Input, Job, LocalFile, Setting, Step,
    Steps, StepsJob, Table, Work, Workflow,
};
use crate::document::Document;
use crate::document::site::Site;
use crate::document::tree::{entries, key_path};
use crate::formats::detect::findings;
use crate::formats::github::model::{self, File, StepKind, has_expression, has_hole, is_lone_hole};
use crate::formats::github::triggers::Trigger;
use crate::formats::github::values::{text_of, to_text};
use crate::formats::github::{GithubFormat, local};
use crate::profile::NoFile;
use crate::runtime::Fault;
use crate::runtime::plan::{Declared, Plan, Planner, data_at};

/// In the parts of a job that are not modelled, these keys hold text. Others may hold a map.
const TEXT_KEYS: [&str; 8] = [
    "name",
    "group",
    "image",
    "options",
    "username",
    "password",
    "shell",
    "working-directory",
];

/// The functions that ask about the run.
const RUN_FUNCTIONS: [&str; 5] = ["success", "failure", "cancelled", "always", "hashFiles"];

/// In a report, the title of a step and the text of a condition are cut short after this many characters.
const LONGEST_TITLE: usize = 60;
const LONGEST_CONDITION: usize = 120;

/// Plans a workflow that has no errors.
pub(in crate::formats::github) fn plan(
    planner: &mut Planner<'_>,
    written: &model::Workflow<'_>,
) -> Arc<dyn Plan> {
    let mut used = UsedFiles::new();
    let workflow = Compiler::new(planner, &mut used).workflow(written);
    outline(planner, &workflow);
    // Compiling a file may add others to the list, so no chain of calls deepens the stack.
    let mut files = Vec::new();
    while let Some((path, found)) = used.get_index(files.len()) {
        let (path, found) = (path.clone(), found.clone());
        let content = match &found {
            Ok(document) => {
                // The expressions of another file are no part of this one's outline.
                let mut own = Planner::new(Dialect::Github, planner.profile);
                Compiler::new(&mut own, &mut used).file(&path, document)
            }
            Err(why) => Content::Faulty(Fault::new("syntax", format!("{} {why}", quote(&path)))),
        };
        files.push(LocalFile {
            path,
            document: found.ok(),
            content,
        });
    }
    Arc::new(GithubPlan { workflow, files })
}

/// The local files that are used, under their paths.
type UsedFiles = IndexMap<String, Result<Arc<Document>, NoFile>>;

/// Enters the jobs and their own steps into the outline.
fn outline(planner: &mut Planner<'_>, workflow: &Workflow) {
    let named = |names: &Option<Vec<String>>| {
        let names = names.iter().flatten();
        Declared::Entries(names.map(|it| (it.clone(), Declared::Nothing)).collect())
    };
    for job in workflow.jobs.values() {
        for &need in &job.needs {
            planner.dependency(&workflow.jobs[need].id, &job.id);
        }
        match &job.body {
            Body::Call(call) => {
                planner.step(&job.id, true, job.may_have_legs).output = named(&call.read_outputs);
            }
            Body::Steps(body) => {
                planner.step(&job.id, false, job.may_have_legs);
                for step in &body.steps.list {
                    let id = format!("{}.{}", job.id, step.key);
                    let takes_result = !matches!(step.work, Work::Control);
                    let entry = planner.step(&id, takes_result, job.may_have_legs);
                    (entry.output, entry.is_in_job) = (named(&step.read_outputs), true);
                }
            }
        }
    }
    let inputs = workflow.dispatch_inputs.iter().chain(&workflow.call_inputs);
    let names = IndexSet::<_>::from_iter(inputs.map(|input| input.name.clone()));
    planner.outline.inputs = named(&Some(names.into_iter().collect()));
    planner.outline.secrets.push(key_path(&["github", "token"]));
    planner.outline.public_roots = flowexpr::Dialect::Github.public_roots();
}

/// Compiles one file.
struct Compiler<'c, 'p> {
    planner: &'c mut Planner<'p>,
    used: &'c mut UsedFiles,
    /// The outputs that are read of each step of the present job or action, under its folded id.
    step_outputs: HashMap<String, IndexSet<String>>,
    /// The outputs that are read of each job, under its folded id.
    job_outputs: HashMap<String, IndexSet<String>>,
}

impl<'c, 'p> Compiler<'c, 'p> {
    fn new(planner: &'c mut Planner<'p>, used: &'c mut UsedFiles) -> Self {
        // With a scope, the run answers the status functions. The check has refused what is not available in its place.
        planner.engine = planner.engine.clone().with_scope(internals::Scope {
            names: [&ROOTS[..], &RUN_FUNCTIONS].concat(),
            variadic: &["success", "failure"],
        });
        Self {
            planner,
            used,
            step_outputs: HashMap::new(),
            job_outputs: HashMap::new(),
        }
    }

    fn file(&mut self, path: &str, document: &Document) -> Content {
        let found = findings(document, &GithubFormat, self.planner.profile);
        if let Some(error) = found.into_iter().find(|finding| finding.is_error()) {
            let mut fault = Fault::new("", error.diagnostic.message.clone());
            (fault.code, fault.file) = (error.diagnostic.code.clone(), Some(path.to_owned()));
            fault.diagnostic = Some(Box::new(error.diagnostic));
            return Content::Faulty(fault);
        }
        match File::read(&Site::top(document.root())) {
            File::Workflow(workflow) => Content::Workflow(Box::new(self.workflow(&workflow))),
            File::Action(action) => Content::Action(self.action(&action)),
        }
    }

    fn workflow(&mut self, written: &model::Workflow<'_>) -> Workflow {
        let (dispatch, call) = (
            written.trigger("workflow_dispatch"),
            written.trigger("workflow_call"),
        );
        let jobs = written.jobs.iter();
        let mut jobs: IndexMap<_, _> = jobs
            .map(|job| (fold(job.id).into(), self.job(job, written)))
            .collect();
        let outputs = self.outputs(call.map_or(&[], |call| &call.outputs));
        for (id, job) in &mut jobs {
            if let Body::Call(call) = &mut job.body {
                call.read_outputs = self.job_outputs.remove(id).map(Vec::from_iter);
            }
        }
        let name = written.name.as_ref();
        Workflow {
            name: name.map(|name| name.text.to_string()).unwrap_or_default(),
            triggers: written.triggers.iter().map(Trigger::new).collect(),
            dispatch_inputs: self.inputs(dispatch.map_or(&[], |it| &it.inputs), Mode::Template),
            call_inputs: self.inputs(call.map_or(&[], |it| &it.inputs), Mode::Template),
            outputs,
            env: self.table(written.env.as_ref(), Mode::Text),
            order: order(&jobs),
            jobs,
        }
    }

    fn action(&mut self, written: &model::Action<'_>) -> Action {
        let outputs = self.outputs(&written.outputs);
        Action {
            inputs: self.inputs(&written.inputs, Mode::Text),
            steps: self.steps(&written.steps),
            outputs,
        }
    }

    fn inputs(&mut self, written: &[model::Input<'_>], mode: Mode) -> Vec<Input> {
        let compile = |input: &model::Input<'_>| Input {
            name: input.name.to_owned(),
            ty: input.ty,
            is_required: input.is_required,
            default: self.optional(&input.default, mode),
            options: (input.options.as_ref())
                .map(|options| options.iter().map(|it| it.text.to_string()).collect()),
        };
        written.iter().map(compile).collect()
    }

    fn outputs(&mut self, written: &[model::Output<'_>]) -> Table {
        let compile = |output: &model::Output<'_>| {
            let value = self.optional(&output.value, Mode::Text)?;
            Some((output.name.to_owned(), value))
        };
        Table::Entries(written.iter().filter_map(compile).collect())
    }

    fn job(&mut self, job: &model::Job<'_>, workflow: &model::Workflow<'_>) -> Job {
        let is_hole = |site: &Site<'_>| site.as_str().is_some();
        let has_hole_in_key = |site: &Site<'_>| site.entries().any(|(key, _)| has_hole(key));
        let strategy = job.strategy.as_ref();
        let mut unmodelled = Vec::new();
        let environment = job.environment.as_ref();
        let parts = [
            job.concurrency.clone(),
            environment.map(|it| it.get("name").unwrap_or_else(|| it.clone())),
            job.container.clone(),
            job.services.clone(),
            job.run_defaults.clone(),
        ];
        for part in parts.iter().flatten() {
            part.for_each_leaf(&mut |leaf| {
                let key = leaf.key.and_then(|key| key.as_str()).unwrap_or_default();
                let mode = match TEXT_KEYS.contains(&key) {
                    true => Mode::Text,
                    false => Mode::Template,
                };
                if leaf.as_str().is_some_and(has_hole) {
                    unmodelled.push(self.setting(leaf, mode));
                }
            });
        }
        Job {
            id: job.id.to_owned(),
            needs: Vec::from_iter(IndexSet::<_>::from_iter(workflow.needs_of(job))),
            condition: job.condition.as_ref().map(|site| self.condition(site)),
            name: self.optional(&job.name, Mode::Text),
            strategy: self.optional(&job.strategy, Mode::Template),
            may_have_legs: job.matrix().is_some()
                || strategy.is_some_and(|it| is_hole(it) || has_hole_in_key(it)),
            continue_on_error: self.optional(&job.continue_on_error, Mode::Template),
            timeout_minutes: self.optional(&job.timeout_minutes, Mode::Template),
            unmodelled,
            body: match &job.call {
                Some(call) => Body::Call(self.call(call, &job.site)),
                None => Body::Steps(self.steps_job(job)),
            },
        }
    }

    fn call(&mut self, call: &model::Call<'_>, job: &Site<'_>) -> Call {
        let file = local::path_of(&call.uses.text).and_then(|path| {
            let found = local::workflow(self.planner.profile, path);
            (found.as_ref().err() != Some(&NoFile::NotSupplied)).then(|| self.uses(path, found))
        });
        let secrets = job.given("secrets").filter(|_| !call.inherits_secrets);
        Call {
            uses: call.uses.text.to_string(),
            file,
            with: self.table(job.given("with").as_ref(), Mode::Template),
            secrets: self.table(secrets.as_ref(), Mode::Text),
            inherits_secrets: call.inherits_secrets,
            read_outputs: None,
        }
    }

    /// Gives the position of a local file, which is compiled later.
    fn uses(&mut self, path: &str, found: Result<Arc<Document>, NoFile>) -> usize {
        self.used.insert_full(path.to_owned(), found).0
    }

    fn steps_job(&mut self, job: &model::Job<'_>) -> StepsJob {
        let url = job.environment.as_ref().and_then(|it| it.given("url"));
        // The steps come last, when all that reads their outputs is known.
        StepsJob {
            runs_on: self.optional(&job.runs_on, Mode::Template),
            env: self.table(job.env.as_ref(), Mode::Text),
            outputs: self.table(job.site.given("outputs").as_ref(), Mode::Text),
            environment_url: self.optional(&url, Mode::Text),
            steps: self.steps(&job.steps),
        }
    }

    fn steps(&mut self, written: &[model::Step<'_>]) -> Steps {
        let mut list = Vec::new();
        self.add_steps(written, "", &mut list);
        let mut read = std::mem::take(&mut self.step_outputs);
        let mut named = HashMap::new();
        for (at, step) in list.iter_mut().enumerate() {
            let outputs = step.id.as_ref().and_then(|id| read.remove(&*fold(id)));
            step.read_outputs = outputs.map(Vec::from_iter);
            if let Some(name) = &step.name {
                let only = named.entry(name.clone()).and_modify(|only| *only = None);
                only.or_insert(Some(at));
            }
        }
        let keys = list.iter().zip(0..);
        Steps {
            by_key: keys
                .map(|(step, at)| (fold(&step.key).into(), at))
                .collect(),
            by_name: (named.into_iter())
                .filter_map(|(name, only)| Some((name, only?)))
                .collect(),
            list,
        }
    }

    /// Adds steps to `list`. One without an id goes by its position after `group`, the position of its group.
    fn add_steps(&mut self, written: &[model::Step<'_>], group: &str, list: &mut Vec<Step>) {
        for (at, step) in written.iter().enumerate() {
            let work = match &step.kind {
                StepKind::Parallel(members) => {
                    self.add_steps(members, &format!("{group}{at}."), list);
                    continue;
                }
                StepKind::Run(script) => Work::Run(self.setting(script, Mode::Text)),
                StepKind::Uses(uses) => {
                    Work::Uses(uses.text.to_string(), self.local_action(&uses.text))
                }
                StepKind::Control => Work::Control,
                StepKind::Unknown => Work::Unknown,
            };
            // No run evaluates these two, but they may refer to the outputs of a step.
            self.optional(&step.name, Mode::Text);
            self.optional(&step.timeout_minutes, Mode::Template);
            let id = step.id.as_ref().map(|id| id.text.to_string());
            let name = step.name.as_ref().and_then(|name| name.node.as_scalar());
            let name = name.map(text_of);
            let unmodelled = [&step.shell, &step.working_directory].into_iter();
            list.push(Step {
                key: id.clone().unwrap_or_else(|| format!("{group}{at}")),
                id,
                title: title(name.as_deref(), &step.kind),
                name,
                condition: step.condition.as_ref().map(|site| self.condition(site)),
                env: self.table(step.env.as_ref(), Mode::Text),
                with: (step.with.as_ref()).map(|with| self.table(Some(with), Mode::Text)),
                unmodelled: unmodelled
                    .filter_map(|site| self.optional(site, Mode::Text))
                    .collect(),
                continue_on_error: self.optional(&step.continue_on_error, Mode::Template),
                work,
                read_outputs: None,
            });
        }
    }

    /// Finds the composite action that `uses` names. One that is absent may be checked out by an earlier step.
    fn local_action(&mut self, uses: &str) -> Option<usize> {
        let (profile, folder) = (self.planner.profile, local::path_of(uses)?);
        let found = local::action(profile, folder);
        let is_walked = match &found {
            Ok(document) => model::Action::is_composite(&Site::top(document.root())),
            Err(why) => matches!(why, NoFile::Unreadable(_)),
        };
        is_walked.then(|| self.uses(&local::file_of_action(profile, folder), found))
    }

    fn table(&mut self, site: Option<&Site<'_>>, mode: Mode) -> Table {
        let Some(site) = site else {
            return Table::Entries(Vec::new());
        };
        if site.node.as_map().is_none() || site.entries().any(|(key, _)| has_hole(key)) {
            return Table::Whole {
                map: self.setting(site, Mode::Template),
                keeps_types: mode == Mode::Template,
            };
        }
        let compile = |(key, value): (&str, Site<'_>)| (key.into(), self.setting(&value, mode));
        Table::Entries(site.entries().map(compile).collect())
    }

    fn optional(&mut self, site: &Option<Site<'_>>, mode: Mode) -> Option<Setting> {
        site.as_ref().map(|site| self.setting(site, mode))
    }

    fn setting(&mut self, site: &Site<'_>, mode: Mode) -> Setting {
        match data_at(site) {
            Ok(value) if !holds_hole(&value) => match mode {
                Mode::Text => Setting::Literal(to_text(&value), site.path()),
                _ => Setting::Literal(value, site.path()),
            },
            // Such a hole may stand even where nothing is evaluated.
            Ok(Data::Str(text)) if !has_expression(&text) => {
                let literal = model::Literal::read(site.clone()).map(|it| (*it.text).into());
                Setting::Literal(literal.unwrap_or_default(), site.path())
            }
            source => Setting::Computed(self.expression(site, mode, source)),
        }
    }

    fn condition(&mut self, site: &Site<'_>) -> Condition {
        let source = data_at(site).map(|value| to_text(&value));
        let expression = self.expression(site, Mode::Condition, source);
        let written = expression.field.program.as_ref().ok().map(Node::of);
        if let Some((written, outlined)) = written
            .as_ref()
            .zip(self.planner.outline.expressions.last_mut())
        {
            // The implied `success()` does not count, so that `if: false` asks for no scenario that makes it true.
            outlined.is_condition = written.walk().any(|node| match node.shape {
                Shape::Path(_) => true,
                Shape::Call(name, _) => name != "always" && RUN_FUNCTIONS.contains(&name),
                _ => false,
            });
        }
        let source = site.node.as_scalar().map(text_of).unwrap_or_default();
        let bare = source
            .strip_prefix("${{")
            .and_then(|it| it.strip_suffix("}}"));
        let bare = bare.filter(|_| is_lone_hole(&source)).unwrap_or(&source);
        let is_one_test = |written: &Node| matches!(written.shape, Shape::Call(name, _) if !["&&", "||", "!"].contains(&name));
        Condition {
            implies_success: written
                .as_ref()
                .is_some_and(|it| !it.calls_status_function()),
            excerpt: shortened(
                &Vec::from_iter(bare.split_whitespace()).join(" "),
                LONGEST_CONDITION,
            ),
            bytes: source.len(),
            is_one_test: written.as_ref().is_some_and(is_one_test),
            expression,
        }
    }

    fn expression(
        &mut self,
        site: &Site<'_>,
        mode: Mode,
        source: Result<Data, flowexpr::Error>,
    ) -> Expression {
        let field = self.planner.field_from(mode, site.path(), source);
        let key = |segment: &Segment| segment.as_key().map(str::to_owned);
        let references = field.program.iter().flat_map(|it| it.references());
        let references: Vec<Vec<_>> = references
            .map(|reference| reference.path.0.iter().map_while(key).collect())
            .collect();
        references.iter().for_each(|keys| self.note_read(keys));
        Expression { field, references }
    }

    /// Notes a path if it leads to the outputs of a step or a job.
    fn note_read(&mut self, keys: &[String]) {
        let [root, id, outputs, name @ ..] = keys else {
            return;
        };
        let read = match (&*fold(root), &*fold(outputs)) {
            ("STEPS", "OUTPUTS") => &mut self.step_outputs,
            ("NEEDS" | "JOBS", "OUTPUTS") => &mut self.job_outputs,
            _ => return,
        };
        let names = read.entry(fold(id).into()).or_default();
        names.extend(name.first().cloned());
    }
}

fn holds_hole(value: &Data) -> bool {
    match value {
        Data::Str(text) => has_hole(text),
        Data::List(items) => items.iter().any(holds_hole),
        _ => entries(value).any(|(key, member)| has_hole(key) || holds_hole(member)),
    }
}

fn title(name: Option<&str>, kind: &StepKind<'_>) -> Option<String> {
    let whole = name.or(match kind {
        StepKind::Run(script) => script.as_str(),
        // The version of an action says nothing of the step, and may be a long hash.
        StepKind::Uses(uses) => uses.text.split('@').next(),
        _ => None,
    })?;
    Some(shortened(whole.trim(), LONGEST_TITLE)).filter(|title| !title.is_empty())
}

/// The first line of `text`, up to `longest` characters. It is cut between words, since half of a secret would not be masked.
fn shortened(text: &str, longest: usize) -> String {
    let line = text.lines().next().unwrap_or_default();
    let kept = match line.char_indices().nth(longest) {
        Some((end, _)) => line[..end].rsplit_once(' ').map_or("", |(kept, _)| kept),
        None => line,
    };
    match kept.len() < text.len() {
        true => format!("{kept} …").trim_start().to_owned(),
        false => kept.to_owned(),
    }
}

/// The order in which jobs are taken: always the first in the file whose needs have all ended.
fn order(jobs: &IndexMap<String, Job>) -> Vec<usize> {
    let mut waiting: Vec<_> = jobs.values().map(|job| job.needs.len()).collect();
    let mut needed_by = vec![Vec::new(); jobs.len()];
    for (at, job) in jobs.values().enumerate() {
        job.needs.iter().for_each(|&need| needed_by[need].push(at));
    }
    let free = (0..jobs.len()).filter(|&at| waiting[at] == 0);
    let (mut ready, mut order) = (BinaryHeap::from_iter(free.map(Reverse)), Vec::new());
    while let Some(Reverse(at)) = ready.pop() {
        order.push(at);
        for &next in &needed_by[at] {
            waiting[next] -= 1;
            ready.extend((waiting[next] == 0).then_some(Reverse(next)));
        }
    }
    order
}
