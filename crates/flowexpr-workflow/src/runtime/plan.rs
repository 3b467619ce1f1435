//! What a format makes of a checked file: a [`Plan`] that runs it, and an [`Outline`] that tools show. The format
//! builds both with a [`Planner`].

use std::sync::{Arc, Mutex, PoisonError};

use flowexpr::internals::{sha256, write_exact};
use flowexpr::{
    Data, Dialect, Engine, Error, ErrorKind, KeyPath, Mode, Program, Secrets, ToValue, Type,
};
use futures_util::future::BoxFuture;

use super::recorder::Recorder;
use super::script::Simulator;
use super::{Fault, Report, Start};
use crate::document::{Document, Node, Site, key_path};
use crate::profile::Profile;

/// One compiled file, which knows how its format runs it.
pub(crate) trait Plan: Send + Sync {
    /// Takes a run to its output.
    fn run(
        self: Arc<Self>,
        start: Start,
        recorder: Recorder,
    ) -> BoxFuture<'static, Result<Data, Fault>>;

    /// Where the format's expressions find what the host supplies.
    fn layout(&self) -> ContextLayout;

    /// A plan that reads the results of a dry run by itself has this.
    fn simulator(&self) -> Option<&dyn Simulator> {
        None
    }

    /// What identifies this version of the file. By default that is its content, with the keys in their order.
    fn hash(&self, document: &Document) -> Option<String> {
        let mut content = String::new();
        // A file may hold what is no data, such as a YAML tag, under a key that its format ignores.
        let is_data = document
            .to_data()
            .is_ok_and(|data| write_exact(&data, &mut content, usize::MAX).is_ok());
        Some(sha256(if is_data { &content } else { document.text() }))
    }

    /// The short id that the format's own system makes of a hash.
    fn version_id(&self, _hash: &str) -> Option<String> {
        None
    }
}

/// One compiled cell, of a format whose files are played a cell at a time.
pub(crate) trait CellPlan: Send + Sync {
    /// The cell's id in the file.
    fn id(&self) -> &str;

    /// Evaluates the cell and the edges that leave it. `result` stands in for the cell's work, if it has any.
    fn play(
        &self,
        start: &Start,
        result: Option<&Result<Data, String>>,
    ) -> Result<Report, StartError>;
}

/// Why a [`Start`] does not fit a cell.
pub(crate) struct StartError {
    /// The faulty part, such as `inputs.text`.
    pub path: KeyPath,
    pub code: &'static str,
    pub message: String,
    pub help: Option<String>,
}

/// Where a format keeps the inputs and the steps' outputs in the context of a run.
#[derive(Clone, Copy)]
pub(crate) struct ContextLayout {
    /// The keys that lead to the run's inputs. If there are none, each input is a root.
    pub inputs: &'static [&'static str],
    /// The other roots that a run fills in by itself.
    pub derived_roots: &'static [&'static str],
    /// Gives the paths at which one output of a step is read, the longest first. Each holds the step's id as a key.
    pub output_paths: fn(id: &str, lists_outputs: bool) -> Vec<KeyPath>,
}

/// What a file says of a value that the host supplies. The placeholders of a first scenario are made from it.
#[derive(Clone, Debug, Default)]
pub(crate) enum Declared {
    #[default]
    Nothing,
    /// The file gives a default.
    Value(Data),
    Type(Type),
    /// The file gives a JSON Schema that a run does not need, so it is read only when a placeholder is wanted.
    Schema(Node),
    /// The value is a map with these entries.
    Entries(Vec<(String, Declared)>),
    /// The format reads these paths of the value by itself, outside any expression.
    Paths(Vec<KeyPath>),
}

impl Declared {
    /// The type that the file gives the value, or else that of its default.
    pub(crate) fn ty(&self) -> Option<Type> {
        match self {
            Self::Type(ty) => Some(ty.clone()),
            Self::Schema(schema) => Type::new(&Type::migrate(&schema.to_data().ok()?)).ok(),
            Self::Value(value) => Some(Type::of_sample(value.to_value())),
            Self::Nothing | Self::Entries(_) | Self::Paths(_) => None,
        }
    }
}

/// The steps, edges and expressions of a workflow, whatever its format.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outline {
    /// Every step in the order of the file, including nested ones.
    pub steps: Vec<StepOutline>,
    /// The edges between the steps.
    pub edges: Vec<Edge>,
    /// Every condition and template.
    pub expressions: Vec<Expression>,
    /// The paths in the context that a declared type marks as secret.
    pub secrets: Vec<KeyPath>,
    /// The roots of the host's that a run converts, with their types.
    pub roots: Vec<(String, Type)>,
    /// What the file says of the run's inputs.
    pub(crate) inputs: Declared,
    /// The roots that this file's steps fill in, beside those of the format's [`ContextLayout`].
    pub(crate) derived_roots: Vec<String>,
    /// The roots that are secret by default elsewhere, but not in this format.
    pub(crate) public_roots: &'static [&'static str],
}

impl Outline {
    /// Adds the paths that declared types mark as secret to `secrets`, and takes out the defaults that do not apply.
    pub(crate) fn with_secrets(&self, secrets: Secrets) -> Secrets {
        let public = self.public_roots.iter();
        let secrets = public.fold(secrets, |secrets, root| secrets.without_default(root));
        self.secrets.iter().cloned().fold(secrets, Secrets::with)
    }
}

/// A step as it is defined.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StepOutline {
    /// Its id or name.
    pub id: String,
    /// The kind of work that it names, in a format whose steps have an `op` beside their parameters.
    pub op: Option<String>,
    /// Whether the host gives it a result. A decision, for one, needs none.
    pub takes_result: bool,
    /// Whether it may be handed to the host more than once, for visits or items.
    pub repeats: bool,
    /// Whether expressions read its outputs as one list, as they do under `for_each`.
    pub(crate) lists_outputs: bool,
    /// Whether it is a step of a job. A graph draws only the jobs.
    pub(crate) is_in_job: bool,
    /// What the file says of its output.
    pub(crate) output: Declared,
}

/// A connection along which a run can get from one step to another.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edge {
    /// The id of the step that the edge leaves.
    pub from: String,
    /// The id of the step that the edge leads to.
    pub to: String,
    /// The condition or key that makes a run jump along it. An edge without one is plain order or a dependency.
    pub jump: Option<String>,
    /// Whether `to` waits for `from` or lies inside it, however the run leaves `from`.
    pub is_dependency: bool,
}

/// A compiled condition or template of the file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Expression {
    /// Where it stands.
    pub path: KeyPath,
    /// Whether it is a condition that can be either true or false.
    pub is_condition: bool,
    /// Its program.
    pub program: Program,
}

/// An expression of the file. One that does not compile fails when a run reaches it.
#[derive(Clone)]
pub(crate) struct Field {
    pub path: KeyPath,
    pub program: Result<Program, Error>,
    /// The latest secrets of which the program was found to read none.
    unread: Arc<Mutex<Option<Secrets>>>,
}

impl Field {
    pub fn new(path: KeyPath, program: Result<Program, Error>) -> Self {
        Self {
            path,
            program,
            unread: Arc::default(),
        }
    }

    /// Whether the program could read one of `secrets`. Most runs ask about the same ones again and again.
    pub(super) fn reads_secret(&self, secrets: &Secrets) -> bool {
        let unread = || self.unread.lock().unwrap_or_else(PoisonError::into_inner);
        if unread()
            .as_ref()
            .is_some_and(|unread| unread.is_clone_of(secrets))
        {
            return false;
        }
        let reads = self
            .program
            .as_ref()
            .is_ok_and(|program| program.reads_secret(secrets));
        if !reads {
            *unread() = Some(secrets.clone());
        }
        reads
    }
}

/// Compiles a file's fields, and notes its outline.
pub(crate) struct Planner<'p> {
    pub engine: Engine,
    pub profile: &'p Profile,
    pub outline: Outline,
}

impl<'p> Planner<'p> {
    /// Makes a planner whose outline has the secrets of the profile's roots.
    pub fn new(dialect: Dialect, profile: &'p Profile) -> Self {
        let mut planner = Self {
            engine: profile.engine(dialect),
            profile,
            outline: Outline::default(),
        };
        for (root, ty) in &profile.roots {
            planner.declare(&[root], ty);
        }
        planner
    }

    /// Notes the secrets of a type that is declared for `path` of the context.
    pub fn declare(&mut self, path: &[&str], ty: &Type) {
        let paths = ty
            .secret_paths()
            .into_iter()
            .map(|inner| key_path(path).join(&inner.0));
        self.outline.secrets.extend(paths);
    }

    /// Compiles the value at `site`.
    pub fn field(&mut self, mode: Mode, site: &Site<'_>) -> Field {
        self.field_from(mode, site.path(), data_at(site))
    }

    /// Compiles `source`, which stands at `path`. A bool is a condition too.
    pub fn field_from(&mut self, mode: Mode, path: KeyPath, source: Result<Data, Error>) -> Field {
        let mode = if let Ok(Data::Bool(_)) = source {
            Mode::Template
        } else {
            mode
        };
        let program = source.and_then(|source| self.engine.compile(mode, source.to_value()));
        if let Ok(program) = &program {
            let is_condition = mode == Mode::Condition && !program.reads().is_empty();
            self.outline.expressions.push(Expression {
                path: path.clone(),
                is_condition,
                program: program.clone(),
            });
        }
        Field::new(path, program)
    }

    /// Adds a step to the outline. The caller may go on to declare its `output`.
    pub fn step(&mut self, id: &str, takes_result: bool, repeats: bool) -> &mut StepOutline {
        self.outline.steps.push_mut(StepOutline {
            id: id.to_owned(),
            op: None,
            takes_result,
            repeats,
            lists_outputs: false,
            is_in_job: false,
            output: Declared::Nothing,
        })
    }

    /// Adds an edge of plain order to the outline, or with `jump` one that a run jumps along.
    pub fn edge(&mut self, from: &str, to: &str, jump: Option<&str>) {
        let from = from.to_owned();
        let to = to.to_owned();
        let jump = jump.map(str::to_owned);
        self.outline.edges.push(Edge {
            from,
            to,
            jump,
            is_dependency: false,
        });
    }

    /// Adds an edge to the outline which says that `to` waits for `from`, or lies inside it.
    pub fn dependency(&mut self, from: &str, to: &str) {
        self.outline.edges.push(Edge {
            from: from.to_owned(),
            to: to.to_owned(),
            jump: None,
            is_dependency: true,
        });
    }
}

/// The value at `site` as plain data.
pub(crate) fn data_at(site: &Site<'_>) -> Result<Data, Error> {
    site.node
        .to_data()
        .map_err(|error| Error::new(ErrorKind::Syntax, error.message))
}
