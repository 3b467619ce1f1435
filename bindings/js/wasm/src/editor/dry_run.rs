//! A dry run takes a workflow and a scenario as texts.

use flowexpr::{
    Data, Diagnostic, Dialect, Error, ErrorKind, KeyPath, Phase, Secrets, Segment, Severity,
};
use flowexpr_workflow::internals::{check_as, without_bom};
use flowexpr_workflow::{
    Difference, DryRun, Format, Misfit, Profile, Refusal, Report, Scenario, Subject, to_yaml,
};

use super::units::Units;
use super::{problems, secrets};
use crate::commands::Arguments;
use crate::filters::filters;
use crate::workflow::with_file;

/// What there is to say so far.
#[derive(Default)]
struct Reply {
    in_workflow: Vec<Diagnostic>,
    in_scenario: Vec<Diagnostic>,
    fields: Vec<(&'static str, Data)>,
}

/// The scenario, the secrets, whether to explain and the filters follow the file's own arguments.
pub fn dry_run(arguments: &Arguments) -> Result<Data, Error> {
    let (file, written) = (
        arguments.text(0, "the workflow")?,
        arguments.text(4, "the scenario")?,
    );
    let (secrets, explains) = (
        secrets(arguments, 5)?,
        arguments.copy(6)? == Data::Bool(true),
    );
    let (dialect, mut profile) =
        with_file(arguments, |_, dialect, profile| Ok((dialect, profile)))?;
    profile.add_filters(filters(&arguments.copy(7)?)?);
    let mut reply = Reply::default();
    let scenario = Scenario::parse(&written, Format::Yaml)
        .map_err(|misfit| reply.misfit(misfit))
        .ok();
    let subject = reply.compile(without_bom(&file), dialect, &profile, scenario.as_ref());
    if let Some((subject, scenario)) = subject.zip(scenario) {
        let played = reply.play(
            &subject,
            &scenario,
            &secrets,
            explains,
            &Units::of(&written),
        );
        played.unwrap_or_else(|misfit| reply.misfit(misfit));
    }
    let problems = [
        ("workflow", problems(&file, &reply.in_workflow)),
        ("scenario", problems(&written, &reply.in_scenario)),
    ];
    Ok(Data::map(
        [("problems", Data::map(problems))]
            .into_iter()
            .chain(reply.fields),
    ))
}

/// A scenario to fill in, as YAML. The cell follows the file's own arguments.
pub fn first_scenario(arguments: &Arguments) -> Result<Data, Error> {
    let file = arguments.text(0, "the workflow")?;
    let cell = (arguments.copy(4)? != Data::Null)
        .then(|| arguments.text(4, "`cell`"))
        .transpose()?;
    let (dialect, profile) = with_file(arguments, |_, dialect, profile| Ok((dialect, profile)))?;
    let checked = check_as(without_bom(&file), dialect, None, &profile);
    let subject = match checked.dialect {
        Some(dialect) => Subject::compile(without_bom(&file), dialect, cell.as_deref(), &profile),
        None => Err(Refusal::Errors(checked.findings)),
    };
    let subject = subject.map_err(|refusal| match refusal {
        Refusal::Errors(errors) => {
            let first = errors
                .first()
                .map(|it| format!("{}: {}", it.position, it.diagnostic.message));
            Error::new(ErrorKind::Syntax, first.unwrap_or_default())
        }
        Refusal::Cell(problem) => {
            Error::new(ErrorKind::Argument, problem).with_help("name one as `cell`")
        }
    });
    let Data::Map(parts) = subject
        .map_err(|error| error.in_phase(Phase::Check))?
        .skeleton("")
    else {
        unreachable!("a scenario is a map")
    };
    // The workflow is no file here, so it has no name.
    let parts = parts.iter().filter(|(key, _)| *key != "workflow");
    Ok(
        to_yaml(&Data::map(parts.map(|(key, part)| (key, part.clone()))))?
            .as_str()
            .into(),
    )
}

/// The values of a report as YAML. JavaScript's objects would reorder the keys that look like numbers.
fn texts(report: &Report) -> Data {
    let text = |value: &Option<Data>| match value {
        None | Some(Data::Null) => "".into(),
        Some(value) => Data::from(
            to_yaml(value)
                .unwrap_or_else(|_| value.to_string())
                .trim_end(),
        ),
    };
    Data::map([
        ("output", text(&report.output)),
        (
            "params",
            Data::list(report.steps.iter().map(|step| text(&step.params))),
        ),
    ])
}

impl Reply {
    fn misfit(&mut self, mut misfit: Misfit) {
        misfit.diagnostic.span = misfit.span;
        self.in_scenario.push(*misfit.diagnostic);
    }

    /// Checks the file even if there is no scenario to play.
    fn compile(
        &mut self,
        file: &str,
        dialect: Option<Dialect>,
        profile: &Profile,
        scenario: Option<&Scenario>,
    ) -> Option<Subject> {
        let profile = profile.with_roots(&scenario.map(Scenario::roots).unwrap_or_default());
        let checked = check_as(file, dialect, None, &profile);
        self.in_workflow.extend(
            checked
                .findings
                .into_iter()
                .map(|finding| finding.diagnostic),
        );
        self.fields.extend(
            checked
                .dialect
                .map(|dialect| ("dialect", dialect.name().into())),
        );
        let scenario = scenario?;
        match Subject::compile(file, checked.dialect?, scenario.cell.as_deref(), &profile) {
            Ok(subject) => return Some(subject),
            Err(Refusal::Errors(errors)) => errors
                .into_iter()
                .for_each(|error| self.fault(error.diagnostic)),
            Err(Refusal::Cell(problem)) => {
                let mut refusal = Diagnostic::new(Severity::Error, "cell", problem);
                refusal.span = scenario.span_of(&below("cell", &KeyPath::default()));
                self.in_scenario.push(refusal);
            }
        }
        None
    }

    /// Notes an error, unless the check has foreseen it.
    fn fault(&mut self, error: Diagnostic) {
        if !self
            .in_workflow
            .iter()
            .any(|known| (known.severity, &known.span) == (error.severity, &error.span))
        {
            self.in_workflow.push(error);
        }
    }

    fn play(
        &mut self,
        subject: &Subject,
        scenario: &Scenario,
        secrets: &Secrets,
        explains: bool,
        units: &Units<'_>,
    ) -> Result<(), Misfit> {
        let DryRun {
            report,
            lack,
            unused,
            ..
        } = subject.play(scenario, secrets, explains)?;
        self.fields.extend([
            ("report", report.to_json()),
            ("texts", texts(&report)),
            ("graph", subject.graph(&report).to_json()),
        ]);
        self.in_workflow.extend(
            report
                .overflow
                .iter()
                .map(|overflow| overflow.diagnostic().clone()),
        );
        if let Some(refusal) = scenario.refusal(&report) {
            self.misfit(refusal);
        }
        // A fault in a called file has no place in this text.
        let fault = report.error.filter(|fault| fault.file.is_none());
        if let Some(fault) = fault.filter(|fault| fault.diagnostic.is_some()) {
            self.fault(subject.locate(&fault));
        }
        unused.into_iter().for_each(|warning| self.misfit(warning));
        lack.map_or(Ok(()), Err)?;
        if scenario.expects() {
            let difference = |Difference {
                                  path,
                                  expected,
                                  actual,
                                  ..
                              }: &Difference| {
                Data::map([
                    ("path", path.to_string().as_str().into()),
                    ("expected", expected.as_str().into()),
                    ("actual", actual.as_str().into()),
                    (
                        "span",
                        units.span(&scenario.span_of(&below("expect", path))),
                    ),
                ])
            };
            self.fields.push((
                "differences",
                Data::list(subject.test(scenario, secrets)?.1.iter().map(difference)),
            ));
        }
        Ok(())
    }
}

fn below(key: &str, path: &KeyPath) -> KeyPath {
    KeyPath(
        [Segment::Key(key.into())]
            .into_iter()
            .chain(path.0.iter().cloned())
            .collect(),
    )
}
