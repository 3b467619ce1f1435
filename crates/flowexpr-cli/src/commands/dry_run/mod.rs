//! `flowexpr dry-run`: walks a workflow on given step results.

mod folder;
mod human;
mod init;
mod jobs;
mod what_if;

use flowexpr::{Diagnostic, Dialect};
use flowexpr_workflow::{DryRun, Misfit, Scenario, Subject, WhatIf, to_json};

use self::what_if::WhatIfArgs;
use crate::input::Input;
use crate::report::{self, Failure, Status};
use crate::secrets::SecretArgs;
use crate::workflow::{HostArgs, scenario};

#[derive(clap::Args)]
pub struct Args {
    /// The workflow file, or a folder of GitHub workflows to see which of them an event starts
    #[arg(value_name = "WORKFLOW", value_parser = Input::parser(), value_hint = clap::ValueHint::AnyPath)]
    workflow: Input,
    /// A YAML or JSON file with the run's inputs and each step's result; --init writes a first one
    #[arg(short, long, value_name = "FILE")]
    #[arg(value_parser = Input::parser(), value_hint = clap::ValueHint::FilePath)]
    scenario: Option<Input>,
    /// Show how each condition came to its verdict
    #[arg(long)]
    explain: bool,
    /// How to print the run
    #[arg(long, value_enum, default_value = "human")]
    format: Layout,
    /// Print a scenario to fill in, or write it to the new file that --scenario names
    #[arg(long, conflicts_with_all = ["explain", "format", "steps", "params"])]
    init: bool,
    /// The expr or recall cell to run, if the workflow is an algal organism
    #[arg(long, value_name = "ID")]
    cell: Option<String>,
    #[command(flatten)]
    secrets: SecretArgs,
    #[command(flatten)]
    host: HostArgs,
    #[command(flatten)]
    what_if: WhatIfArgs,
    #[command(flatten)]
    detail: jobs::Detail,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Layout {
    /// Each step with its status and parameters
    Human,
    /// One object with status, steps, output, error and warnings
    Json,
    /// A flowchart with the path taken
    Mermaid,
}

pub fn run(args: &Args, dialect: Option<Dialect>) -> Result<Status, Failure> {
    let (profiles, what_if) = (args.host.profiles()?, args.what_if.build()?);
    let misuse = |message: &str| Err(Failure::unusable("usage", message.into()));
    if let Input::File(folder) = &args.workflow
        && folder.is_dir()
    {
        if args.scenario.is_some() || args.init {
            return misuse("a scenario is for one workflow, and not for a folder");
        }
        let secrets = args.secrets.build();
        return folder::run(folder, what_if, args.format, &secrets, dialect, &profiles);
    }
    let compile = |cell, roots: &[String]| {
        scenario::subject(args.workflow.clone(), cell, roots, dialect, &profiles)
    };
    let has_facts = what_if != WhatIf::default();
    if let Some(file) = args.scenario.as_ref().filter(|_| !args.init) {
        if has_facts {
            return misuse(
                "options such as --event and --fail stand in for a scenario, so they cannot go with one; --init writes them into a new one",
            );
        }
        Input::distinct([&args.workflow, file])?;
        let scenario = scenario::read(file)?;
        let cell = args.cell.as_deref().or(scenario.cell.as_deref());
        let subject = compile(cell, &scenario.roots())?;
        return play(args, &subject, &scenario, |misfit| {
            scenario::placed(file, misfit)
        });
    }
    let subject = compile(args.cell.as_deref(), &[])?;
    if !subject.has_triggers() && (has_facts || !args.init) {
        return misuse(match has_facts {
            true => {
                "options such as --event and --fail are for GitHub workflows; this one needs --scenario"
            }
            false => "this workflow needs --scenario FILE; --init writes a first one",
        });
    }
    if args.init {
        return init::write(&subject, &what_if, &args.workflow, args.scenario.as_ref());
    }
    let scenario = subject.scenario_for(&what_if);
    let scenario = scenario.map_err(|diagnostic| Failure::unreadable(&diagnostic, None))?;
    play(args, &subject, &scenario, what_if::explained)
}

/// Plays a scenario and prints its run. `describe` says where a misfit of that scenario lies.
fn play(
    args: &Args,
    subject: &Subject,
    scenario: &Scenario,
    describe: impl Fn(&Misfit) -> Diagnostic,
) -> Result<Status, Failure> {
    args.secrets.check(subject, scenario)?;
    let played = subject.play(scenario, &args.secrets.build(), args.explain);
    let DryRun {
        report,
        lack,
        unused,
        ..
    } = played.map_err(|misfit| Failure::unreadable(&describe(&misfit), None))?;

    let max_bytes = subject.limits().result_bytes;
    let text = match (args.format, &report.premises) {
        (Layout::Human, Some(premises)) => jobs::render(&report, premises, args, max_bytes)?,
        (Layout::Human, None) => human::render(&report, max_bytes)?,
        (Layout::Json, _) => to_json(&report.to_json())?,
        (Layout::Mermaid, _) => subject.to_mermaid(&report),
    };
    let printed = report::print(text.as_bytes()).map_or_else(Failure::report, |()| Status::Fine);
    let printed = printed.max(
        report
            .overflow
            .clone()
            .map_or(Status::Fine, |error| Failure::from(error).report()),
    );
    report::warn(
        &Vec::from_iter(unused.iter().map(&describe)),
        None,
        Clone::clone,
    );
    let warnings = Vec::from_iter(
        report
            .warnings
            .iter()
            .map(|warning| subject.locate(warning)),
    );
    report::warn(&warnings, Some(&args.workflow.to_string()), Clone::clone);
    let failure = match (lack, &report.error) {
        (Some(lack), _) => Failure::expression(&describe(&lack), None),
        // The line of its job has said all that there is to say of a failure which the scenario has asked for.
        (_, Some(fault))
            if subject.has_triggers()
                && matches!(args.format, Layout::Human)
                && ["failed", "cancelled"].contains(&&*fault.code) =>
        {
            return Ok(printed.max(Status::Failed));
        }
        (_, Some(fault)) => Failure::expression(
            &subject.locate(fault),
            scenario::origin(fault, &args.workflow).as_deref(),
        ),
        _ => return Ok(printed),
    };
    Ok(failure.report().max(printed))
}
