//! The options that stand in for a scenario, for a workflow that events start.

use flowexpr::{Context, Diagnostic, Segment};
use flowexpr_workflow::{Misfit, WhatIf};

use crate::context::Assignments;
use crate::report::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "GitHub Actions, in place of a scenario")]
#[command(mut_arg("set", |arg| arg.help("Give an input or a root a string, as in inputs.tag=v1 or github.repository=acme/app")))]
#[command(mut_arg("set-json", |arg| arg.help("Give it any value, as in github.event.pull_request.draft=true")))]
pub struct WhatIfArgs {
    /// The event, such as push or pull_request [default: one that starts the workflow]
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// The branch, or a tag as refs/tags/v1; for a pull request, the base branch [default: main]
    #[arg(long = "ref", value_name = "REF")]
    git_ref: Option<String>,
    /// The files that the event has changed, from the repository's root
    #[arg(long, value_name = "FILE", num_args = 1.., value_hint = clap::ValueHint::FilePath)]
    changed: Vec<String>,
    /// Fail this step, as in test.unit or test[1].2, or a step of this job; can be repeated
    #[arg(long, value_name = "STEP")]
    fail: Vec<String>,
    /// Give a step an output; one that is not given is ""
    #[arg(long, value_name = "STEP.NAME=VALUE", value_parser = output)]
    output: Vec<(String, String)>,
    /// Cancel the run during this step
    #[arg(long, value_name = "STEP")]
    cancel: Option<String>,
    #[command(flatten)]
    assignments: Assignments,
}

fn output(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("there is no `=`")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl WhatIfArgs {
    pub fn build(&self) -> Result<WhatIf, Failure> {
        let mut values = Context::new();
        self.assignments.apply(&mut values)?;
        // A shell completes a file as `./src/lib.rs`, which no filter would match.
        let plain = |file: &String| {
            let file = file.replace(std::path::MAIN_SEPARATOR, "/");
            file.trim_start_matches("./").to_owned()
        };
        let mut what_if = WhatIf::default();
        what_if.event.clone_from(&self.event);
        what_if.git_ref.clone_from(&self.git_ref);
        what_if.changed =
            (!self.changed.is_empty()).then(|| self.changed.iter().map(plain).collect());
        what_if.values = values;
        what_if.failures.clone_from(&self.fail);
        what_if.cancellation.clone_from(&self.cancel);
        what_if.outputs.clone_from(&self.output);
        Ok(what_if)
    }
}

/// The diagnostic of a scenario that the options have made. If a part of it is lacking, its help names the option for that.
pub fn explained(misfit: &Misfit) -> Diagnostic {
    let mut diagnostic = (*misfit.diagnostic).clone();
    let option = match &misfit.path.0[..] {
        _ if diagnostic.code != "missing" => None,
        [Segment::Key(key)] if key == "changed" => Some("--changed FILE…".to_owned()),
        [Segment::Key(key), _] if key == "inputs" => Some(format!("--set {}=…", misfit.path)),
        _ => None,
    };
    diagnostic
        .help
        .extend(option.map(|it| format!("give it with `{it}`")));
    diagnostic
}
