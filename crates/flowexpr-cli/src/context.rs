//! The options that build a context: a file, and assignments on top of it.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use flowexpr::{Context, Data};

use crate::input::Input;
use crate::report::Failure;

#[derive(Args)]
pub struct ContextArgs {
    /// The JSON or YAML map that expressions read; `-` is standard input
    #[arg(short, long, value_name = "FILE", value_parser = Input::parser(), value_hint = clap::ValueHint::FilePath)]
    pub context: Option<Input>,
    #[command(flatten)]
    assignments: Assignments,
}

impl ContextArgs {
    pub fn build(&self) -> Result<Context, Failure> {
        let mut context = match &self.context {
            Some(file) => Context::try_from(file.data()?).map_err(|error| file.refuse(&error))?,
            None => Context::new(),
        };
        for assignment in &self.assignments.0 {
            assignment.apply(&mut context)?;
        }
        Ok(context)
    }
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
            return Err(Failure::unusable("usage", format!("--{option} takes PATH=VALUE, but there is no `=`")));
        };
        let refuse = |cause: &str| Failure::unusable("usage", format!("--{option} {path}: {cause}"));
        let keys: Vec<&str> = path.split('.').collect();
        if keys.iter().any(|key| key.is_empty() || key.contains(['[', ']'])) {
            return Err(refuse("a path is keys joined by dots, such as steps.fetch-data.status"));
        }
        let value = if option == SET { Ok(Data::from(text)) } else { Data::from_json(text) };
        value.and_then(|value| context.set(&keys, value)).map_err(|error| refuse(error.message()))
    }
}

/// Every `--set` and `--set-json`, in the order given. Derived options would lose the order between the two.
struct Assignments(Vec<Assignment>);

impl Args for Assignments {
    fn augment_args(command: Command) -> Command {
        let option = |name| Arg::new(name).long(name).action(ArgAction::Append);
        command
            .arg(option(SET).value_name("PATH=TEXT").help("Put a string into the context, as in input.user=ada"))
            .arg(option(SET_JSON).value_name("PATH=JSON").help("Put any value into the context, as in input.limit=5"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Assignments {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut placed = Vec::new();
        for option in [SET, SET_JSON] {
            let arguments = matches.get_many::<String>(option).into_iter().flatten().cloned();
            let places = matches.indices_of(option).into_iter().flatten();
            placed.extend(places.zip(arguments.map(|argument| Assignment { option, argument })));
        }
        placed.sort_by_key(|&(place, _)| place);
        Ok(Self(placed.into_iter().map(|(_, assignment)| assignment).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| self.0.extend(given.0))
    }
}
