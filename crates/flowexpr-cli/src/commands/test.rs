//! `flowexpr test`: runs the scenarios that carry expectations.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use flowexpr::{Dialect, Secrets};
use flowexpr_workflow::{Coverage, Scenario, Subject};

use crate::input::Input;
use crate::report::{self, Failure, Status, count, indented, printable};
use crate::secrets::SecretArgs;
use crate::workflow::{HostArgs, Profiles, scenario, walk};

#[derive(clap::Args)]
pub struct Args {
    /// Scenario files, or folders to search for *.scenario.yaml, *.scenario.yml and *.scenario.json
    #[arg(value_name = "PATH", default_value = ".", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    secrets: SecretArgs,
    #[command(flatten)]
    host: HostArgs,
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
    let mut suite = Suite { dialect, profiles, secrets, compiled: BTreeMap::new(), covered: BTreeMap::new() };
    let files = walk::map_files(&args.paths, |input, is_named| Ok((is_named || is_scenario(&input)).then_some(input)));
    let (mut text, mut failures, mut passed, mut failed) = (String::new(), Vec::new(), 0, 0);
    for file in files {
        let file = match file {
            Ok(file) => file,
            Err(failure) => {
                failures.push(failure);
                continue;
            }
        };
        let outcome = scenario::read(&file).and_then(|it| it.expects().then(|| suite.test(&file, &it)).transpose());
        let name = printable(&file.to_string());
        match outcome {
            Ok(None) => text += &format!("skipped  {name} (it has no `expect`)\n"),
            Ok(Some(complaints)) if complaints.is_empty() => {
                passed += 1;
                text += &format!("ok       {name}\n");
            }
            outcome => {
                failed += 1;
                text += &format!("FAILED   {name}\n");
                text.extend(outcome.iter().flatten().flatten().map(|complaint| indented(complaint, 2)));
                // Every scenario of a faulty workflow fails in the same words.
                failures.extend(outcome.err().filter(|failure| !failures.contains(failure)));
            }
        }
    }
    if passed + failed > 0 {
        text += &format!(
            "\n{}{}: {passed} passed, {failed} failed.\n",
            suite.coverage(),
            count(passed + failed, "scenario")
        );
    } else if failures.is_empty() {
        let message = "no scenario with an `expect` was found; in a folder, one is named like `x.scenario.yaml`";
        failures.push(Failure::unusable("usage", message.into()));
    }
    failures.extend(report::print(text.as_bytes()).err());
    let verdict = if failed > 0 { Status::Failed } else { Status::Fine };
    Ok(failures.into_iter().map(Failure::report).fold(verdict, Status::max))
}

fn is_scenario(input: &Input) -> bool {
    let Input::File(path) = input else { return false };
    let inner = path.file_stem().map(Path::new).and_then(Path::extension);
    input.format().is_some() && inner.is_some_and(|inner| inner.eq_ignore_ascii_case("scenario"))
}

impl Suite {
    /// Plays the scenario, and gives a complaint for each thing that is not as it expects.
    fn test(&mut self, file: &Input, scenario: &Scenario) -> Result<Vec<String>, Failure> {
        let lacks_workflow = || Failure::unusable("structure", format!("{file} does not name its `workflow`"));
        let workflow = scenario.workflow.as_ref().ok_or_else(lacks_workflow)?;
        let path = if let Input::File(path) = file { path.with_file_name("").join(workflow) } else { workflow.into() };
        let real = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
        let (workflow, target, roots) = (Input::File(path), (real, scenario.cell.clone()), scenario.roots());
        let compile =
            || scenario::subject(workflow.clone(), scenario.cell.as_deref(), &roots, self.dialect, &self.profiles);
        let subject = self.compiled.entry((target.clone(), roots.clone())).or_insert_with(compile).clone()?;
        let (_, coverage) = self.covered.entry(target).or_insert_with(|| (workflow.clone(), Coverage::of(&subject)));
        let (run, differences) =
            subject.test(scenario, &self.secrets).map_err(|misfit| scenario::refuse(file, &misfit))?;
        coverage.add(&run.report);

        let mut complaints: Vec<_> = differences.iter().map(ToString::to_string).collect();
        complaints.extend(run.lack.map(|lack| scenario::placed(file, &lack).render(None, false)));
        let cause = run.report.error.filter(|_| !complaints.is_empty());
        complaints.extend(
            cause.map(|fault| subject.locate(&fault).render(scenario::origin(&fault, &workflow).as_deref(), false)),
        );
        Ok(complaints)
    }

    /// Lists the conditions that the scenarios have not made both true and false.
    fn coverage(&self) -> String {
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
                text += &(printable(&format!("{file}:{}: never {never}: {source}", gap.position.line)) + "\n");
            }
        }
        if conditions > 0 {
            text += &format!("Both true and false: {} of {}.\n", conditions - gaps, count(conditions, "condition"));
        }
        text
    }
}
