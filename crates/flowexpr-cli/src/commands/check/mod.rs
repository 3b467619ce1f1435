//! `flowexpr check`: the findings in workflow files.

mod fix;
mod selection;

use std::io::{self, Write};
use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use flowexpr::Dialect;

use self::selection::Selection;
use crate::input::Input;
use crate::report::{self, Failure, Status, count};
use crate::workflow::findings::{self, Layout};
use crate::workflow::{CheckedFile, HostArgs, Profiles, walk};

#[derive(clap::Args)]
pub struct Args {
    /// Workflow files, folders to search for them, or a flowexpr.toml for those that it governs; `-` is standard input
    #[arg(value_name = "PATH", default_value = ".", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "human")]
    format: Layout,
    /// Apply the fixes that cannot change the meaning of a file that works, and report what is left
    #[arg(long)]
    fix: bool,
    /// Fail on warnings too, and if no workflow file is found
    #[arg(long)]
    deny_warnings: bool,
    /// Pass over named files that are not workflows, as in a folder
    #[arg(long)]
    only_workflows: bool,
    #[command(flatten)]
    host: HostArgs,
}

pub fn run(args: &Args, dialect: Option<Dialect>) -> Result<Status, Failure> {
    if args.fix && args.paths.iter().any(|path| path.as_os_str() == "-") {
        return Err(Failure::unusable(
            "usage",
            "`--fix` needs a file to write, and cannot take standard input".into(),
        ));
    }
    let profiles = if args.fix {
        args.host.mended_profiles(fix::mend_profile)
    } else {
        args.host.profiles()
    }?;
    let selection = Selection::of(&args.paths);
    // A profile must be sound even if it governs no file yet.
    let faulty_profiles = selection
        .profiles
        .iter()
        .filter_map(|file| profiles.of(file, None).err());
    let mut outcomes: Vec<_> = faulty_profiles.map(Err).collect();
    outcomes.extend(walk::map_files(&selection.paths, |input, is_named| {
        if !is_named && !selection.wants(&input) {
            return Ok(None);
        }
        check_file(args, dialect, &profiles, input, is_named)
    }));

    let (mut workflows, mut failures, mut fixes) = (Vec::new(), Vec::<Failure>::new(), 0);
    for outcome in outcomes {
        match outcome {
            Ok((workflow, edits)) => {
                workflows.push(workflow);
                fixes += edits;
            }
            // Every file under a faulty profile fails in the same words.
            Err(failure) if failures.contains(&failure) => {}
            Err(failure) => failures.push(failure),
        }
    }
    let mut text = findings::render(
        &workflows,
        args.format,
        AutoStream::choice(&io::stdout()) != ColorChoice::Never,
    );
    // A hook names whatever files have changed, and need not name a workflow.
    let expects_workflows = !args.only_workflows || args.paths.iter().any(|path| path.is_dir());
    let found_none = expects_workflows && workflows.is_empty() && failures.is_empty();
    if found_none {
        report::eprint("warning: no workflow files were found\n");
    } else if args.format == Layout::Human && !workflows.is_empty() {
        text += &summary(&workflows, fixes);
    }
    let printed = match args.format {
        Layout::Human => anstream::stdout()
            .write_all(text.as_bytes())
            .map_err(Failure::output),
        _ => report::print(text.as_bytes()),
    };
    failures.extend(printed.err());

    let fails = |workflow: &CheckedFile| {
        workflow.has_errors() || args.deny_warnings && !workflow.findings.is_empty()
    };
    let has_failed = workflows.iter().any(fails) || found_none && args.deny_warnings;
    Ok(Status::conclude(has_failed, failures))
}

/// The workflow in `input`, if it holds one, and the number of fixes made in it.
fn check_file(
    args: &Args,
    dialect: Option<Dialect>,
    profiles: &Profiles,
    input: Input,
    is_named: bool,
) -> Result<Option<(CheckedFile, usize)>, Failure> {
    let workflow = if is_named && !args.only_workflows {
        Some(CheckedFile::named(input, dialect, profiles)?)
    } else {
        CheckedFile::found_in_folder(input, dialect, profiles)?
    };
    let Some(mut workflow) = workflow else {
        return Ok(None);
    };
    let fixes = if args.fix {
        fix::mend(&mut workflow)?
    } else {
        0
    };
    if workflow.findings.is_empty() {
        // Nothing will be shown of it, and a folder may hold any number.
        workflow.text = String::new();
    }
    Ok(Some((workflow, fixes)))
}

fn summary(workflows: &[CheckedFile], fixes: usize) -> String {
    let (counts, shown): (Vec<_>, Vec<_>) = workflows
        .iter()
        .flat_map(|workflow| &workflow.findings)
        .partition(|finding| finding.code() == "more-findings");
    let errors = shown.iter().filter(|finding| finding.is_error()).count();
    let fixable = shown.iter().filter(|finding| finding.fix_is_safe).count();
    let mut text = format!("Checked {}: ", count(workflows.len(), "file"));
    text += &match shown.len() {
        0 => "no findings".to_owned(),
        all => format!(
            "{}, {}",
            count(errors, "error"),
            count(all - errors, "warning")
        ),
    };
    if !counts.is_empty() {
        text += ", and more that are not shown";
    }
    if fixes > 0 {
        text += &format!(", after {}", count(fixes, "edit"));
    } else if fixable > 0 {
        text += &format!("; `--fix` mends {fixable}");
    }
    text + ".\n"
}
