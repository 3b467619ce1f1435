//! What a host adds to the formats, and the `flowexpr.toml` in which it says so.

mod host_format;
mod local_files;
mod migrate;

use std::collections::BTreeMap;
use std::path::Path;

use flowexpr::internals::suggest;
use flowexpr::{Data, Dialect, Engine, Filter, Limits, Type};
use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, Deserializer, ValueDeserializer};

pub use self::host_format::HostFormat;
use self::host_format::PathPattern;
pub use self::local_files::LocalFiles;
pub(crate) use self::local_files::NoFile;
use crate::document::{Options, ReadError};

/// A host's own roots, filters, ops and file formats.
///
/// [Parse](Self::parse) one from its file, or start from [`Profile::default`] and set the fields that you need.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Profile {
    /// Further roots that the host gives a workflow, in the formats that allow any.
    pub roots: Vec<(String, Type)>,
    /// Further keys that a task of a `flow: 2` document may have, which are among its parameters.
    pub step_keys: Vec<String>,
    /// The tasks that the steps of a `flow: 2` document may name in `uses`. If there are none, they may name any.
    pub uses: Vec<TaskType>,
    /// Extension filters.
    pub filters: Vec<Filter>,
    /// Further ops, for a format whose steps each name one.
    pub ops: Vec<String>,
    /// The codes of warnings that are not reported.
    pub allow: Vec<String>,
    /// File formats of the host's own.
    pub formats: Vec<HostFormat>,
    /// The bounds of a file, of its expressions and of its runs.
    pub limits: Limits,
    /// The other files of the repository, for a format whose files name each other.
    pub files: LocalFiles,
}

/// What one of the host's tasks takes and gives.
#[derive(Clone, Debug)]
pub struct TaskType {
    /// What a step writes in `uses`.
    pub name: String,
    /// The type that the step's `with` is checked against and converted to.
    pub with: Option<Type>,
    /// The type of its output, for a step that declares none.
    pub output: Option<Type>,
}

impl Profile {
    /// A copy that also declares each of `roots` that this one lacks, with the type `json`. A scenario's roots are
    /// declared so.
    #[must_use]
    pub fn with_roots(&self, roots: &[String]) -> Self {
        let mut profile = self.clone();
        let undeclared = roots
            .iter()
            .filter(|&root| self.roots.iter().all(|(declared, _)| declared != root));
        profile
            .roots
            .extend(undeclared.map(|root| (root.clone(), Type::json())));
        profile
    }

    /// Adds `filters`, each in place of any of the same name. One whose types are all `json` keeps the signature that the
    /// profile gave it, so that a run converts its values as `check` and a dry run assume.
    pub fn add_filters(&mut self, filters: impl IntoIterator<Item = Filter>) {
        for filter in filters {
            let mut known = self.filters.iter_mut();
            match known.rfind(|known| known.name() == filter.name()) {
                Some(known) if known.has_code() => *known = filter,
                Some(declared) => *declared = filter.or_typed_as(declared),
                None => self.filters.push(filter),
            }
        }
    }

    /// Does the work of [`parse`](Self::parse). `ops_tables` are the names of the tables that may list `ops`.
    pub(crate) fn read(text: &str, ops_tables: &[&str]) -> Result<Self, ReadError> {
        let written = ProfileFile::parse(text, ops_tables)?;
        if let Some(root) = written
            .roots
            .keys()
            .find(|root| ["inputs", "steps", "item"].contains(&&**root.get_ref()))
        {
            let error = refuse(
                root,
                format!(
                    "`{}` is a root that `flow` documents define",
                    root.get_ref()
                ),
            );
            return Err(ReadError {
                help: Some("for a format of your own, declare it in that format's `roots`"),
                ..error
            });
        }
        Ok(Self {
            roots: roots(&written.roots)?,
            step_keys: written.step_keys,
            uses: written
                .uses
                .iter()
                .map(|(name, task)| task.read(name))
                .collect::<Result<_, _>>()?,
            filters: written
                .filters
                .iter()
                .map(|(name, signature)| signature.filter(name))
                .collect::<Result<_, _>>()?,
            ops: written.ops,
            files: LocalFiles::default(),
            allow: written.allow,
            formats: written
                .formats
                .iter()
                .map(FormatTable::read)
                .collect::<Result<_, _>>()?,
            limits: written.limits.iter().try_fold(
                Limits::default(),
                |limits, (name, value)| {
                    let option = Data::map([(name.get_ref(), Data::from(*value))]);
                    limits
                        .with_options(&option)
                        .map_err(|error| refuse(name, error.message()))
                },
            )?,
        })
    }

    /// An engine for the expressions of one file, with the host's filters and limits.
    pub(crate) fn engine(&self, dialect: Dialect) -> Engine {
        self.filters.iter().cloned().fold(
            Engine::new(dialect).with_limits(self.limits),
            Engine::with_filter,
        )
    }

    /// Gives `options` with the host's limits.
    pub(crate) fn bounded(&self, options: Options) -> Options {
        Options {
            limits: self.limits,
            ..options
        }
    }

    /// The first of the host's formats whose globs match `path`, which is relative to the profile's folder.
    pub fn format_for(&self, path: impl AsRef<Path>) -> Option<&HostFormat> {
        let path = path.as_ref();
        self.formats.iter().find(|format| {
            format
                .files
                .is_match(path.strip_prefix(".").unwrap_or(path))
        })
    }
}

type SpannedText = Spanned<String>;
/// A type expression or a JSON Schema.
type Declaration = Spanned<serde_json::Value>;

/// A profile as its file has it, with the span of each part that may turn out to be faulty.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ProfileFile {
    allow: Vec<String>,
    roots: BTreeMap<SpannedText, Declaration>,
    filters: BTreeMap<SpannedText, FilterTable>,
    step_keys: Vec<String>,
    uses: BTreeMap<String, TaskTable>,
    #[serde(skip)]
    ops: Vec<String>,
    formats: Vec<FormatTable>,
    limits: BTreeMap<SpannedText, u64>,
}

impl ProfileFile {
    const KEYS: [&str; 7] = [
        "allow",
        "roots",
        "step_keys",
        "uses",
        "filters",
        "formats",
        "limits",
    ];

    /// The names of `ops_tables` are known only at run time, so serde cannot read those tables or refuse other keys.
    fn parse(text: &str, ops_tables: &[&str]) -> Result<Self, ReadError> {
        let malformed = |error: toml::de::Error| {
            ReadError::syntax(error.message(), error.span().unwrap_or_default())
        };
        let mut top = DeTable::parse(text).map_err(malformed)?;
        let known = || Self::KEYS.iter().chain(ops_tables).copied();
        if let Some(key) = top
            .get_ref()
            .keys()
            .find(|key| known().all(|name| name != key.get_ref()))
        {
            let name = suggest::quote(key.get_ref());
            let expected = suggest::listing(known());
            return Err(refuse(
                key,
                format!("unknown field {name}, expected one of {expected}"),
            ));
        }
        let mut ops = Vec::new();
        for table in ops_tables
            .iter()
            .filter_map(|&name| top.get_mut().remove(name))
        {
            ops.extend(
                OpsTable::deserialize(ValueDeserializer::from(table))
                    .map_err(malformed)?
                    .ops,
            );
        }
        Ok(Self {
            ops,
            ..Self::deserialize(Deserializer::from(top)).map_err(malformed)?
        })
    }
}

/// The table of a format that takes further ops.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with `ops`")]
struct OpsTable {
    ops: Vec<String>,
}

/// The signature of an extension filter, under `[filters]`.
#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table with `input`, `args` and `returns`"
)]
struct FilterTable {
    input: Declaration,
    #[serde(default)]
    args: Vec<Declaration>,
    returns: Declaration,
    #[serde(default)]
    doc: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `with` and `output`")]
struct TaskTable {
    with: Option<Declaration>,
    output: Option<Declaration>,
}

impl TaskTable {
    fn read(&self, name: &str) -> Result<TaskType, ReadError> {
        let read =
            |declaration: &Option<Declaration>| declaration.as_ref().map(declared).transpose();
        Ok(TaskType {
            name: name.to_owned(),
            with: read(&self.with)?,
            output: read(&self.output)?,
        })
    }
}

impl FilterTable {
    /// Makes a filter that calls can be checked against. Running it is an error, since only the host has its code.
    fn filter(&self, name: &SpannedText) -> Result<Filter, ReadError> {
        let args = self
            .args
            .iter()
            .map(declared)
            .collect::<Result<Vec<_>, _>>()?;
        Filter::declared(
            name.get_ref(),
            declared(&self.input)?,
            args,
            declared(&self.returns)?,
        )
        .map(|filter| filter.with_doc(&self.doc))
        .map_err(|error| refuse(name, error.message()))
    }
}

/// One table under `[[formats]]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under `[[formats]]`")]
struct FormatTable {
    files: Spanned<Vec<SpannedText>>,
    dialect: Option<SpannedText>,
    #[serde(default)]
    conditions: Vec<SpannedText>,
    #[serde(default)]
    templates: Vec<SpannedText>,
    #[serde(default)]
    step_ids: Vec<SpannedText>,
    steps_root: Option<String>,
    #[serde(default)]
    roots: BTreeMap<SpannedText, Declaration>,
}

impl FormatTable {
    fn read(&self) -> Result<HostFormat, ReadError> {
        if self.conditions.is_empty() && self.templates.is_empty() {
            return Err(refuse(
                &self.files,
                "this format has neither `conditions` nor `templates`, so nothing would be checked",
            ));
        }
        let patterns = |written: &[SpannedText]| -> Result<Vec<_>, _> {
            written
                .iter()
                .map(|text| PathPattern::parse(text.get_ref()).map_err(|why| refuse(text, why)))
                .collect()
        };
        Ok(HostFormat {
            files: globs(&self.files)?,
            dialect: self.dialect.as_ref().map_or(Ok(Dialect::Flow), dialect)?,
            conditions: patterns(&self.conditions)?,
            templates: patterns(&self.templates)?,
            step_ids: patterns(&self.step_ids)?,
            steps_root: self
                .steps_root
                .clone()
                .unwrap_or_else(|| "steps".to_owned()),
            roots: roots(&self.roots)?,
        })
    }
}

/// Reads the dialect of one of the host's formats.
fn dialect(name: &SpannedText) -> Result<Dialect, ReadError> {
    let dialect = name
        .get_ref()
        .parse::<Dialect>()
        .map_err(|error| refuse(name, error.message()))?;
    if dialect.has_json_programs() {
        let message = format!(
            "a format's expressions are strings, which `{}` programs are not",
            dialect.name()
        );
        return Err(refuse(name, message));
    }
    Ok(dialect)
}

fn globs(files: &Spanned<Vec<SpannedText>>) -> Result<GlobSet, ReadError> {
    let glob = |text: &SpannedText| {
        let pattern = text.get_ref().strip_prefix("./").unwrap_or(text.get_ref());
        GlobBuilder::new(pattern)
            .literal_separator(true)
            .build()
            .map_err(|error| refuse(text, error.to_string()))
    };
    let globs = files
        .get_ref()
        .iter()
        .map(glob)
        .collect::<Result<Vec<_>, _>>()?;
    GlobSet::new(globs).map_err(|error| refuse(files, error.to_string()))
}

fn roots(written: &BTreeMap<SpannedText, Declaration>) -> Result<Vec<(String, Type)>, ReadError> {
    written
        .iter()
        .map(|(name, declaration)| Ok((name.get_ref().clone(), declared(declaration)?)))
        .collect()
}

/// Reads a declared type. The error says so if `check --fix` can repair it.
fn declared(declaration: &Declaration) -> Result<Type, ReadError> {
    Type::new(declaration.get_ref()).map_err(|error| {
        let message = [&[error.to_string()], &error.diagnostic().help[..]]
            .concat()
            .join("; ");
        let is_mendable = !Engine::new(Dialect::Flow)
            .type_renames(declaration.get_ref())
            .is_empty();
        let help =
            is_mendable.then_some("`flowexpr check --fix` puts `x-` before what cannot be checked");
        ReadError {
            help,
            ..ReadError::new(error.kind(), message, declaration.span())
        }
    })
}

fn refuse<T>(value: &Spanned<T>, message: impl Into<String>) -> ReadError {
    ReadError::syntax(message, value.span())
}
