//! `flowexpr test`: runs the scenarios that carry expectations.

mod human;
mod junit;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use flowexpr::{Dialect, Secrets};
use flowexpr_workflow::{Coverage, Scenario, Subject};

use crate::input::Input;
use crate::report::{self, Failure, Status, count, printable};
use crate::secrets::SecretArgs;
use crate::workflow::{HostArgs, Profiles, scenario, walk};

#[derive(clap::Args)]
pub struct Args {
    /// Scenario files, or folders to search for *.scenario.yaml, *.scenario.yml and *.scenario.json
    #[arg(value_name = "PATH", default_value = ".", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// How to print the results
    #[arg(long, value_enum, default_value = "human")]
    format: Layout,
    /// Fail unless at least this share of the conditions was both true and false
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_coverage: Option<f64>,
    #[command(flatten)]
    secrets: SecretArgs,
    #[command(flatten)]
    host: HostArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Layout {
    /// A line for each scenario, and the conditions that they miss
    Human,
    /// JUnit XML, which CI servers read
    Junit,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number
        .filter(|number| (0.0..=100.0).contains(number))
        .ok_or("write a number from 0 to 100")
}

/// How one scenario went.
struct Case {
    name: String,
    outcome: Outcome,
    warnings: Vec<String>,
}

enum Outcome {
    Passed,
    /// The scenario has no `expect`.
    Skipped,
    /// There is a complaint for each thing that is not as the scenario expects.
    Failed(Vec<String>),
    /// The scenario or its workflow has an error, so nothing ran.
    Broken(Failure),
}

/// What the scenarios have made of the conditions.
struct Covered {
    /// The conditions that were not both true and false, and then how many were.
    listing: String,
    /// Why that is too few, if `--min-coverage` asks for more.
    shortfall: Option<String>,
    is_required: bool,
}

/// A workflow's real path, and the cell if its format has cells.
type Target = (PathBuf, Option<String>);

struct Suite {
    dialect: Option<Dialect>,
    profiles: Profiles,
    secrets: Secrets,
    /// Each workflow is compiled once for each set of roots that scenarios supply.
    compiled: BTreeMap<(Target, Vec<String>), Result<Subject, Failure>>,
    covered: BTreeMap<Target, (Input, Coverage)>,
}

pub fn run(args: &Args, dialect: Option<Dialect>) -> Result<Status, Failure> {
    let (profiles, secrets) = (args.host.profiles()?, args.secrets.build());
    let mut suite = Suite {
        dialect,
        profiles,
        secrets,
        compiled: BTreeMap::new(),
        covered: BTreeMap::new(),
    };
    let files = walk::map_files(&args.paths, |input, is_named| {
        Ok((is_named || input.is_scenario()).then_some(input))
    });
    let (mut cases, mut failures) = (Vec::new(), Vec::new());
    for file in files {
        let case = file.map(|file| suite.case(&file));
        let failure = match &case {
            Ok(Case {
                outcome: Outcome::Broken(failure),
                ..
            })
            | Err(failure) => Some(failure),
            Ok(_) => None,
        };
        // Every scenario of a faulty workflow fails in the same words.
        failures.extend(
            failure
                .filter(|&failure| !failures.contains(failure))
                .cloned(),
        );
        cases.extend(case);
    }
    if failures.is_empty()
        && cases
            .iter()
            .all(|case| matches!(case.outcome, Outcome::Skipped))
    {
        let message = "no scenario with an `expect` was found; in a folder, one is named like `x.scenario.yaml`";
        failures.push(Failure::unusable("usage", message.into()));
    }
    let covered = suite.coverage(args.min_coverage, !failures.is_empty());
    let text = match args.format {
        Layout::Human => human::render(&cases, &covered),
        Layout::Junit => junit::render(&cases, &covered),
    };
    failures.extend(report::print(text.as_bytes()).err());
    let has_failed = covered.shortfall.is_some() || cases.iter().any(Case::has_failed);
    Ok(Status::conclude(has_failed, failures))
}

impl Case {
    fn has_failed(&self) -> bool {
        matches!(self.outcome, Outcome::Failed(_) | Outcome::Broken(_))
    }
}

impl Suite {
    fn case(&mut self, file: &Input) -> Case {
        let tested = scenario::read(file).and_then(|scenario| match scenario.expects() {
            true => self.test(file, &scenario),
            false => Ok((Outcome::Skipped, Vec::new())),
        });
        let (outcome, warnings) =
            tested.unwrap_or_else(|failure| (Outcome::Broken(failure), Vec::new()));
        Case {
            name: printable(&file.to_string()),
            outcome,
            warnings,
        }
    }

    /// Plays the scenario, and gives its outcome and its warnings.
    fn test(
        &mut self,
        file: &Input,
        scenario: &Scenario,
    ) -> Result<(Outcome, Vec<String>), Failure> {
        let lacks_workflow =
            || Failure::unusable("structure", format!("{file} does not name its `workflow`"));
        let workflow = scenario.workflow.as_ref().ok_or_else(lacks_workflow)?;
        let path = if let Input::File(path) = file {
            path.with_file_name("").join(workflow)
        } else {
            workflow.into()
        };
        let real = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
        let (workflow, target, roots) = (
            Input::File(path),
            (real, scenario.cell.clone()),
            scenario.roots(),
        );
        let compile = || {
            scenario::subject(
                workflow.clone(),
                scenario.cell.as_deref(),
                &roots,
                self.dialect,
                &self.profiles,
            )
        };
        let subject = self
            .compiled
            .entry((target.clone(), roots.clone()))
            .or_insert_with(compile)
            .clone()?;
        let (_, coverage) = self
            .covered
            .entry(target)
            .or_insert_with(|| (workflow.clone(), Coverage::of(&subject)));
        let (run, differences) = subject
            .test(scenario, &self.secrets)
            .map_err(|misfit| scenario::refuse(file, &misfit))?;
        coverage.add(&run.report);

        let mut complaints: Vec<_> = differences.iter().map(ToString::to_string).collect();
        complaints.extend(
            run.lack
                .map(|lack| scenario::placed(file, &lack).render(None, false)),
        );
        let reason = run.report.reason.filter(|_| !complaints.is_empty());
        let status = run.report.status.name();
        complaints.extend(
            reason
                .filter(|_| run.report.error.is_none())
                .map(|reason| format!("The run was {status} because {reason}.")),
        );
        let cause = run.report.error.filter(|_| !complaints.is_empty());
        complaints.extend(cause.map(|fault| {
            subject
                .locate(&fault)
                .render(scenario::origin(&fault, &workflow).as_deref(), false)
        }));
        let warnings = run
            .unused
            .iter()
            .map(|unused| scenario::placed(file, unused).render(None, false));
        Ok((
            if complaints.is_empty() {
                Outcome::Passed
            } else {
                Outcome::Failed(complaints)
            },
            warnings.collect(),
        ))
    }

    /// Lists the conditions that the scenarios have not made both true and false. `is_partial` says that some of
    /// them could not run, so that conditions may be missing from the count.
    fn coverage(&self, least_percent: Option<f64>, is_partial: bool) -> Covered {
        let (mut text, mut conditions, mut gaps) = (String::new(), 0, 0);
        for (file, coverage) in self.covered.values() {
            conditions += coverage.conditions();
            for gap in coverage.gaps() {
                gaps += 1;
                let never = match (gap.was_true, gap.was_false) {
                    (true, _) => "false",
                    (_, true) => "true",
                    _ => "evaluated",
                };
                let source = gap.source.split_whitespace().collect::<Vec<_>>().join(" ");
                text += &(printable(&format!(
                    "{file}:{}: never {never}: {source}",
                    gap.position.line
                )) + "\n");
            }
        }
        if conditions > 0 {
            text += &format!(
                "Both true and false: {} of {}.\n",
                conditions - gaps,
                count(conditions, "condition")
            );
        }
        let covered = 100.0 * (conditions - gaps) as f64;
        let shortfall = least_percent
            .filter(|least| covered < least * conditions as f64)
            .map(|least| {
                // Rounding down keeps the figure below the least one.
                let percent = (10.0 * covered / conditions as f64).floor() / 10.0;
                format!("The coverage is {percent}%, below the {least}% of `--min-coverage`.")
            });
        let is_unknown = is_partial && least_percent.is_some();
        let unknown = || "The coverage is unknown, since not every scenario could run.".to_owned();
        let shortfall = shortfall.or_else(|| is_unknown.then(unknown));
        Covered {
            listing: text,
            shortfall,
            is_required: least_percent.is_some(),
        }
    }
}
