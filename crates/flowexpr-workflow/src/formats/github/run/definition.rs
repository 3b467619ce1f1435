//! A workflow as a run needs it: its parts with their expressions compiled, and the local files that it uses.

use std::collections::HashMap;
use std::sync::Arc;

use flowexpr::{Data, KeyPath};
use indexmap::IndexMap;

use crate::document::Document;
use crate::formats::github::model::InputType;
use crate::formats::github::triggers::Trigger;
use crate::runtime::Fault;
use crate::runtime::plan::Field;

/// A workflow or an action of the same repository.
pub(super) struct LocalFile {
    /// Its path from the repository's root.
    pub path: String,
    /// A file that cannot be parsed has none.
    pub document: Option<Arc<Document>>,
    pub content: Content,
}

pub(super) enum Content {
    Workflow(Box<Workflow>),
    Action(Action),
    /// The file has this error, which fails whatever walks it.
    Faulty(Fault),
}

pub(super) struct Workflow {
    pub name: String,
    pub triggers: Vec<Trigger>,
    /// The inputs of `workflow_dispatch`.
    pub dispatch_inputs: Vec<Input>,
    /// The inputs of `workflow_call`.
    pub call_inputs: Vec<Input>,
    pub outputs: Table,
    pub env: Table,
    /// The jobs in the order of the file, under their folded ids.
    pub jobs: IndexMap<String, Job>,
    /// The positions of the jobs, in the order in which they are taken.
    pub order: Vec<usize>,
}

pub(super) struct Input {
    pub name: String,
    pub ty: InputType,
    pub is_required: bool,
    pub default: Option<Setting>,
    pub options: Option<Vec<String>>,
}

pub(super) struct Job {
    pub id: String,
    /// The positions of the jobs that it needs.
    pub needs: Vec<usize>,
    pub condition: Option<Condition>,
    pub name: Option<Setting>,
    pub strategy: Option<Setting>,
    /// Whether its strategy has a matrix, or is a hole that may give one.
    pub may_have_legs: bool,
    pub continue_on_error: Option<Setting>,
    pub timeout_minutes: Option<Setting>,
    /// The expressions of what is not modelled, such as `container`. Only their errors matter.
    pub unmodelled: Vec<Setting>,
    pub body: Body,
}

pub(super) enum Body {
    Steps(StepsJob),
    Call(Call),
}

/// What a job has that runs steps.
pub(super) struct StepsJob {
    pub runs_on: Option<Setting>,
    pub env: Table,
    pub steps: Steps,
    pub outputs: Table,
    pub environment_url: Option<Setting>,
}

/// What a job has that calls a workflow.
pub(super) struct Call {
    pub uses: String,
    /// The position of the called workflow among the local files.
    pub file: Option<usize>,
    pub with: Table,
    pub secrets: Table,
    pub inherits_secrets: bool,
    /// The outputs that the calling workflow reads.
    pub read_outputs: Option<Vec<String>>,
}

/// A composite action.
pub(super) struct Action {
    pub inputs: Vec<Input>,
    pub steps: Steps,
    pub outputs: Table,
}

/// The steps of a job or an action in order, with the members of a `parallel` group in its place.
pub(super) struct Steps {
    pub list: Vec<Step>,
    /// The position of each step in `list`, under its folded key.
    pub by_key: HashMap<String, usize>,
    /// The same under each name that only one step has.
    pub by_name: HashMap<String, usize>,
}

pub(super) struct Step {
    /// What it goes by in a report: its `id`, or else its position.
    pub key: String,
    pub id: Option<String>,
    /// Its `name` as it is written.
    pub name: Option<String>,
    /// What tells a reader which step this is: its name, its action or the start of its script.
    pub title: Option<String>,
    pub condition: Option<Condition>,
    pub env: Table,
    pub with: Option<Table>,
    /// Its `shell` and `working-directory`. Only their errors matter.
    pub unmodelled: Vec<Setting>,
    pub continue_on_error: Option<Setting>,
    pub work: Work,
    /// If its job or action refers to its outputs, the names of those that it reads.
    pub read_outputs: Option<Vec<String>>,
}

pub(super) enum Work {
    Run(Setting),
    /// An action, with its position among the local files if it is a local composite one.
    Uses(String, Option<usize>),
    /// The step steers others, and takes no result.
    Control,
    /// The step is of a kind that this version does not know.
    Unknown,
}

/// A value of the file.
pub(super) enum Setting {
    /// A value without holes, and where it stands.
    Literal(Data, KeyPath),
    Computed(Expression),
}

pub(super) struct Expression {
    pub field: Field,
    /// The literal keys of each path that it reads.
    pub references: Vec<Vec<String>>,
}

/// An `if`.
pub(super) struct Condition {
    pub expression: Expression,
    /// Whether it calls no status function, and so starts with an unwritten `success() &&`.
    pub implies_success: bool,
    /// Its expression on one line, cut short if it is long.
    pub excerpt: String,
    /// The length of its whole text.
    pub bytes: usize,
    /// Whether it is one comparison or call. An explanation then names only the operands.
    pub is_one_test: bool,
}

/// A map such as `env` or `with`.
pub(super) enum Table {
    Entries(Vec<(String, Setting)>),
    /// The map is a hole, or has one in a key. Its values become text unless it keeps their types.
    Whole {
        map: Setting,
        keeps_types: bool,
    },
}

impl Setting {
    pub fn path(&self) -> &KeyPath {
        match self {
            Self::Literal(_, path) => path,
            Self::Computed(expression) => &expression.field.path,
        }
    }
}
