//! `flowexpr dry-run`: walks a workflow on given step results.

mod human;
mod init;

use flowexpr::Dialect;
use flowexpr_workflow::{DryRun, to_json};

use crate::input::Input;
use crate::report::{self, Failure, Status};
use crate::secrets::SecretArgs;
use crate::workflow::{HostArgs, scenario};

#[derive(clap::Args)]
pub struct Args {
    /// The workflow file
    #[arg(value_name = "WORKFLOW", value_parser = Input::parser(), value_hint = clap::ValueHint::FilePath)]
    workflow: Input,
    /// A YAML or JSON file with the run's inputs and each step's result; --init writes a first one
    #[arg(short, long, value_name = "FILE", required_unless_present = "init")]
    #[arg(value_parser = Input::parser(), value_hint = clap::ValueHint::FilePath)]
    scenario: Option<Input>,
    /// Show how each condition came to its verdict
    #[arg(long)]
    explain: bool,
    /// How to print the run
    #[arg(long, value_enum, default_value = "human")]
    format: Layout,
    /// Print a scenario to fill in, or write it to the new file that --scenario names
    #[arg(long, conflicts_with_all = ["explain", "format"])]
    init: bool,
    /// The expr or recall cell to run, if the workflow is an algal organism
    #[arg(long, value_name = "ID")]
    cell: Option<String>,
    #[command(flatten)]
    secrets: SecretArgs,
    #[command(flatten)]
    host: HostArgs,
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
    let profiles = args.host.profiles()?;
    let compile = |cell, roots: &[String]| {
        scenario::subject(args.workflow.clone(), cell, roots, dialect, &profiles)
    };
    let Some(file) = args.scenario.as_ref().filter(|_| !args.init) else {
        return init::write(
            &compile(args.cell.as_deref(), &[])?,
            &args.workflow,
            args.scenario.as_ref(),
        );
    };
    Input::distinct([&args.workflow, file])?;
    let scenario = scenario::read(file)?;
    let subject = compile(
        args.cell.as_deref().or(scenario.cell.as_deref()),
        &scenario.roots(),
    )?;
    args.secrets.check(&subject, &scenario)?;
    let played = subject.play(&scenario, &args.secrets.build(), args.explain);
    let DryRun {
        report,
        lack,
        unused,
        ..
    } = played.map_err(|misfit| scenario::refuse(file, &misfit))?;

    let text = match args.format {
        Layout::Human => human::render(&report, subject.limits().result_bytes)?,
        Layout::Json => to_json(&report.to_json())?,
        Layout::Mermaid => subject.to_mermaid(&report),
    };
    let printed = report::print(text.as_bytes()).map_or_else(Failure::report, |()| Status::Fine);
    let printed = printed.max(
        report
            .overflow
            .clone()
            .map_or(Status::Fine, |error| Failure::from(error).report()),
    );
    report::warn(
        &Vec::from_iter(unused.iter().map(|unused| scenario::placed(file, unused))),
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
        (Some(lack), _) => Failure::expression(&scenario::placed(file, &lack), None),
        (_, Some(fault)) => Failure::expression(
            &subject.locate(fault),
            scenario::origin(fault, &args.workflow).as_deref(),
        ),
        _ => return Ok(printed),
    };
    Ok(failure.report().max(printed))
}
