//! The options that stand in for a scenario, for a workflow that events start.

use std::path::Path;

use flowexpr::internals::suggest::quote;
use flowexpr::{Context, Diagnostic, Segment, Severity};
use flowexpr_workflow::{Misfit, WhatIf};

use crate::context::Assignments;
use crate::report::{self, Failure};

#[derive(clap::Args)]
#[command(next_help_heading = "GitHub Actions, in place of a scenario")]
#[command(mut_arg("set", |arg| arg.help("Give an input or a root a string, as in inputs.tag=v1 or github.repository=acme/app")))]
#[command(mut_arg("set-json", |arg| arg.help("Give it any value, as in github.event.pull_request.draft=true")))]
pub struct WhatIfArgs {
    /// The event, such as push or pull_request [default: one that starts the workflow]
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// The branch, or a tag as refs/tags/v1; for a pull request, the base branch; for a release, its tag [default: main]
    #[arg(long = "ref", value_name = "REF")]
    git_ref: Option<String>,
    /// The files that the event has changed, from the repository's root
    #[arg(long, value_name = "FILE", num_args = 0.., value_hint = clap::ValueHint::FilePath)]
    changed: Option<Vec<String>>,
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
        self.warn_of_words();
        let mut what_if = WhatIf::default();
        what_if.event.clone_from(&self.event);
        what_if.git_ref.clone_from(&self.git_ref);
        what_if.changed = self.changed.as_deref().map(changed_files).transpose()?;
        what_if.values = values;
        what_if.failures.clone_from(&self.fail);
        what_if.cancellation.clone_from(&self.cancel);
        what_if.outputs.clone_from(&self.output);
        Ok(what_if)
    }

    /// An event's payload has real booleans. The text `false` counts as true, and the text `true` does not equal `true`.
    fn warn_of_words(&self) {
        for (path, word) in self.assignments.texts() {
            let is_in_payload =
                path.starts_with("github.") && !path.starts_with("github.event.inputs.");
            if is_in_payload && ["true", "false"].contains(&word) {
                let message = format!(
                    "--set gives {} the text \"{word}\"; for a boolean, use --set-json",
                    quote(path)
                );
                let warning = Diagnostic::new(Severity::Warning, "text-as-boolean", message);
                report::warn(&[warning], None, Clone::clone);
            }
        }
    }
}

/// The paths as filters see them. An argument may hold several lines, as the quoted output of `git diff` does.
fn changed_files(arguments: &[String]) -> Result<Vec<String>, Failure> {
    let plain = |file: &str| {
        let file = file.replace(std::path::MAIN_SEPARATOR, "/");
        if Path::new(&file).has_root() || file.starts_with("../") {
            let message = format!(
                "--changed takes paths from the repository's root, such as src/lib.rs, and not {}",
                quote(&file)
            );
            return Err(Failure::unusable("usage", message));
        }
        // A shell completes a file as `./src/lib.rs`, which no filter would match.
        Ok(file.trim_start_matches("./").to_owned())
    };
    let lines = arguments.iter().flat_map(|argument| argument.lines());
    lines.filter(|line| !line.is_empty()).map(plain).collect()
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
