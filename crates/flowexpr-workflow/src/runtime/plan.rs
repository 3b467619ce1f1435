//! A workflow as compiled: what a format's rules work from, and the outline that tools show.

use std::sync::Arc;

use flowexpr::{Data, Dialect, Engine, Error, ErrorKind, KeyPath, Mode, Program, Secrets, ToValue, Type};
use futures_util::future::BoxFuture;

use super::recorder::Recorder;
use super::secrecy::key_path;
use super::{Fault, Start};
use crate::Profile;
use crate::lint::Site;

/// A format's rules, with one compiled file.
pub(crate) trait Plan: Send + Sync {
    /// Takes a run to its output.
    fn run(self: Arc<Self>, start: Start, recorder: Recorder) -> BoxFuture<'static, Result<Data, Fault>>;
}

/// The shape of a workflow, whatever its format.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// In the order of the file, nested ones too.
    pub steps: Vec<StepOutline>,
    /// The ways from step to step.
    pub edges: Vec<Edge>,
    /// Every condition and template.
    pub expressions: Vec<Expression>,
    /// The paths in the context that a declared type marks as secret.
    pub secrets: Vec<KeyPath>,
    /// The roots of the host's that a run converts, with their types.
    pub roots: Vec<(String, Type)>,
}

impl Outline {
    /// `secrets` together with the declared ones.
    pub(crate) fn with_secrets(&self, secrets: Secrets) -> Secrets {
        self.secrets.iter().cloned().fold(secrets, Secrets::with)
    }
}

/// A step as it is defined.
#[derive(Clone, Debug)]
pub struct StepOutline {
    /// Its id or name.
    pub id: String,
    /// Whether the host gives it a result. A decision, for one, needs none.
    pub takes_result: bool,
    /// Whether it may be handed to the host more than once, for visits or items.
    pub repeats: bool,
}

/// A way from one step to another.
#[derive(Clone, Debug)]
pub struct Edge {
    /// The id of a step.
    pub from: String,
    /// The id of a step.
    pub to: String,
    /// What makes a run jump this way. An edge without one is plain order or dependency.
    pub jump: Option<String>,
    /// Whether `to` waits for `from` or lies inside it, however the run leaves `from`.
    pub is_dependency: bool,
}

/// A compiled condition or template of the file.
#[derive(Clone, Debug)]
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
}

/// Compiles a file's fields, and notes its outline.
pub(crate) struct Planner<'p> {
    pub engine: Engine,
    pub profile: &'p Profile,
    pub outline: Outline,
}

impl<'p> Planner<'p> {
    pub fn new(dialect: Dialect, profile: &'p Profile) -> Self {
        let mut planner = Self { engine: profile.engine(dialect), profile, outline: Outline::default() };
        if dialect == Dialect::Flow {
            planner.outline.roots.clone_from(&profile.roots);
        }
        profile.roots.iter().for_each(|(root, ty)| planner.declare(&[root], ty));
        planner
    }

    /// Notes the secrets of a type that is declared for `path` of the context.
    pub fn declare(&mut self, path: &[&str], ty: &Type) {
        let paths = ty.secret_paths().into_iter().map(|inner| KeyPath([key_path(path).0, inner.0].concat()));
        self.outline.secrets.extend(paths);
    }

    /// Compiles the value at `site`.
    pub fn field(&mut self, mode: Mode, site: &Site<'_>) -> Field {
        self.field_from(mode, site.path(), data_at(site))
    }

    /// Compiles the entries of the map at `site` that `keep` accepts, as one template.
    pub fn entries(&mut self, site: &Site<'_>, keep: impl Fn(&str) -> bool) -> Field {
        let entries = site.entries().filter(|(key, _)| keep(key)).map(|(key, value)| Ok((key, data_at(&value)?)));
        self.field_from(Mode::Template, site.path(), entries.collect::<Result<Vec<_>, _>>().map(Data::map))
    }

    /// Compiles `source`, which stands at `path`. A bool is a condition too.
    pub fn field_from(&mut self, mode: Mode, path: KeyPath, source: Result<Data, Error>) -> Field {
        let mode = if let Ok(Data::Bool(_)) = source { Mode::Template } else { mode };
        let program = source.and_then(|source| self.engine.compile(mode, source.to_value()));
        if let Ok(program) = &program {
            let is_condition = mode == Mode::Condition && !program.reads().is_empty();
            self.outline.expressions.push(Expression { path: path.clone(), is_condition, program: program.clone() });
        }
        Field { path, program }
    }

    pub fn step(&mut self, id: &str, takes_result: bool, repeats: bool) {
        self.outline.steps.push(StepOutline { id: id.to_owned(), takes_result, repeats });
    }

    pub fn edge(&mut self, from: &str, to: &str, jump: Option<&str>) {
        let (from, to, jump) = (from.to_owned(), to.to_owned(), jump.map(str::to_owned));
        self.outline.edges.push(Edge { from, to, jump, is_dependency: false });
    }

    pub fn dependency(&mut self, from: &str, to: &str) {
        self.outline.edges.push(Edge { from: from.to_owned(), to: to.to_owned(), jump: None, is_dependency: true });
    }
}

pub(crate) fn data_at(site: &Site<'_>) -> Result<Data, Error> {
    site.node.to_data().map_err(|error| Error::new(ErrorKind::Syntax, error.message))
}

/// The string under `key`, or an empty one.
pub(crate) fn text_at<'d>(site: &Site<'d>, key: &str) -> &'d str {
    site.node.get(key).and_then(|node| node.as_str()).unwrap_or_default()
}
