//! The options that build a context: files, the environment, and assignments on top of those.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use flowexpr::{Context, Data};

use crate::input::Input;
use crate::report::Failure;

#[derive(Args)]
pub struct ContextArgs {
    /// The JSON or YAML map that expressions read, or with ROOT= the value of that root; `-` is standard input.
    /// Several are merged, and the later one wins
    #[arg(short, long, value_name = "[ROOT=]FILE", value_hint = clap::ValueHint::FilePath)]
    #[arg(value_parser = PathBufValueParser::new().map(ContextFile::new))]
    context: Vec<ContextFile>,
    /// Put the environment variables under the root `env`
    #[arg(long)]
    env: bool,
    #[command(flatten)]
    assignments: Assignments,
}

impl ContextArgs {
    /// The files that the context is read from.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.context.iter().map(|file| &file.input)
    }

    pub fn build(&self) -> Result<Context, Failure> {
        let mut layers = self
            .context
            .iter()
            .map(ContextFile::data)
            .collect::<Result<Vec<_>, _>>()?;
        layers.extend(self.env.then(|| Data::map([("env", environment())])));
        let roots = layers
            .into_iter()
            .reduce(|under, over| merged(&under, &over));
        let mut context = roots.map_or_else(|| Ok(Context::new()), Context::try_from)?;
        self.assignments.apply(&mut context)?;
        Ok(context)
    }
}

/// One `-c`.
#[derive(Clone)]
struct ContextFile {
    /// The keys under which its data goes. With none, its own keys are the roots.
    keys: Vec<String>,
    input: Input,
}

impl ContextFile {
    /// Takes `ROOT=FILE` apart, unless a file has that whole name, as `day=1/context.json` may.
    fn new(argument: PathBuf) -> Self {
        let is_key = |key: &str| {
            !key.is_empty()
                && key
                    .chars()
                    .all(|c| c.is_alphanumeric() || c == '_' || c == '-')
        };
        match argument.to_str().and_then(|text| text.split_once('=')) {
            Some((root, file)) if root.split('.').all(is_key) && !argument.exists() => Self {
                keys: root.split('.').map(str::to_owned).collect(),
                input: Input::named(file.into()),
            },
            _ => Self {
                keys: Vec::new(),
                input: Input::named(argument),
            },
        }
    }

    /// The map of the roots that this file gives.
    fn data(&self) -> Result<Data, Failure> {
        let data = self
            .keys
            .iter()
            .rev()
            .fold(self.input.data()?, |data, key| {
                Data::map([(key.as_str(), data)])
            });
        if !matches!(data, Data::Map(_))
            && let Err(error) = Context::try_from(data.clone())
        {
            let help = format!("to read it as one root, write `-c NAME={}`", self.input);
            return Err(self.input.refuse(&error.with_help(help)));
        }
        Ok(data)
    }
}

/// Lays `over` on `under`. Two maps are merged key by key, and anything else is replaced.
fn merged(under: &Data, over: &Data) -> Data {
    let (Data::Map(old), Data::Map(new)) = (under, over) else {
        return over.clone();
    };
    let kept = old.iter().map(|(key, value)| {
        (
            key,
            over.get(key)
                .map_or_else(|| value.clone(), |new| merged(value, new)),
        )
    });
    let added = new
        .iter()
        .filter(|(key, _)| under.get(key).is_none())
        .map(|(key, value)| (key, value.clone()));
    Data::map(kept.chain(added))
}

/// The environment variables, by name. One that is not Unicode is left out, since no string could hold it.
fn environment() -> Data {
    let as_text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        name.into_string().ok().zip(value.into_string().ok())
    };
    let mut variables: Vec<_> = std::env::vars_os().filter_map(as_text).collect();
    variables.sort();
    Data::map(
        variables
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str().into())),
    )
}

const SET: &str = "set";
const SET_JSON: &str = "set-json";

/// One `PATH=VALUE`. It is taken apart here, because clap would repeat the value, maybe a secret, in its message.
struct Assignment {
    option: &'static str,
    argument: String,
}

impl Assignment {
    fn apply(&self, context: &mut Context) -> Result<(), Failure> {
        let option = self.option;
        let Some((path, text)) = self.argument.split_once('=') else {
            return Err(Failure::unusable(
                "usage",
                format!("--{option} takes PATH=VALUE, but there is no `=`"),
            ));
        };
        let refuse =
            |cause: &str| Failure::unusable("usage", format!("--{option} {path}: {cause}"));
        let keys: Vec<&str> = path.split('.').collect();
        if keys
            .iter()
            .any(|key| key.is_empty() || key.contains(['[', ']']))
        {
            return Err(refuse(
                "a path is keys joined by dots, such as steps.fetch-data.status",
            ));
        }
        let value = if option == SET {
            Ok(Data::from(text))
        } else {
            Data::from_json(text)
        };
        value
            .and_then(|value| context.set(&keys, value))
            .map_err(|error| refuse(error.message()))
    }
}

/// Every `--set` and `--set-json`, in the order given. Derived options would lose the order between the two.
pub struct Assignments(Vec<Assignment>);

impl Assignments {
    pub fn apply(&self, context: &mut Context) -> Result<(), Failure> {
        self.0
            .iter()
            .try_for_each(|assignment| assignment.apply(context))
    }

    /// The path and the text of each `--set`.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        let texts = self.0.iter().filter(|it| it.option == SET);
        texts.filter_map(|it| it.argument.split_once('='))
    }
}

impl Args for Assignments {
    fn augment_args(command: Command) -> Command {
        let option = |name| Arg::new(name).long(name).action(ArgAction::Append);
        command
            .arg(
                option(SET)
                    .value_name("PATH=TEXT")
                    .help("Put a string into the context, as in input.user=ada"),
            )
            .arg(
                option(SET_JSON)
                    .value_name("PATH=JSON")
                    .help("Put any value into the context, as in input.limit=5"),
            )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Assignments {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut placed = Vec::new();
        for option in [SET, SET_JSON] {
            let arguments = matches
                .get_many::<String>(option)
                .into_iter()
                .flatten()
                .cloned();
            let places = matches.indices_of(option).into_iter().flatten();
            placed.extend(places.zip(arguments.map(|argument| Assignment { option, argument })));
        }
        placed.sort_by_key(|&(place, _)| place);
        Ok(Self(
            placed
                .into_iter()
                .map(|(_, assignment)| assignment)
                .collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| self.0.extend(given.0))
    }
}
