//! These commands check and compile workflow files.

use std::borrow::Cow;
use std::convert::identity;

use flowexpr::{Data, Dialect, Error, Value};
use flowexpr_workflow::internals::{decode_workflow, parse_profile};
use flowexpr_workflow::{Finding, LocalFiles, Profile, Workflow};

use crate::commands::{Arguments, wrong};
use crate::diagnostics::with;
use crate::editor::{self, Units};
use crate::filters::filters;
use crate::held::Held;
use crate::read::Reader;
use crate::runs::parts;

pub fn perform(name: &str, arguments: &Arguments) -> Result<Data, Error> {
    match name {
        "check" => with_file(arguments, |text, dialect, profile| {
            let findings = text.map_or_else(identity, |text| {
                flowexpr_workflow::check(&text, dialect, &profile)
            });
            Ok(listing(&findings))
        }),
        "plan" => with_file(arguments, |text, dialect, mut profile| {
            profile.add_filters(filters(&arguments.copy(4)?)?);
            let workflow = text.and_then(|text| Workflow::compile(&text, dialect, &profile));
            Ok(workflow.map_or_else(
                |findings| listing(&findings),
                |workflow| Held::Workflow(workflow).keep(),
            ))
        }),
        "complete" | "hover" | "lint" | "firstScenario" | "completeFile" | "completeScenario"
        | "hoverFile" | "preview" | "reference" | "dryRun" => editor::perform(name, arguments),
        "dialects" => Ok(Data::list(Dialect::ALL.map(describe))),
        "dialect" => Ok(arguments.held(0).workflow().dialect().name().into()),
        "workflowHash" => Ok(arguments
            .held(0)
            .workflow()
            .hash()
            .as_deref()
            .map_or(Data::Null, Data::from)),
        "versionId" => Ok(arguments
            .held(0)
            .workflow()
            .version_id()
            .as_deref()
            .map_or(Data::Null, Data::from)),
        _ => crate::runs::perform(name, arguments),
    }
}

/// Lends the text of a file, its dialect and its host's profile, which with the limits are the first four arguments.
pub fn with_file<T>(
    arguments: &Arguments,
    work: impl FnOnce(Result<Cow<'_, str>, Vec<Finding>>, Option<Dialect>, Profile) -> Result<T, Error>,
) -> Result<T, Error> {
    Reader::with(false, |reader| {
        let given = |position| !matches!(arguments.view(reader, position), Value::Null);
        let dialect = given(1)
            .then(|| arguments.text(1, "the dialect")?.parse())
            .transpose()?;
        let mut profile = profile(&arguments.copy(2)?)?;
        profile.limits = profile.limits.with_options(&arguments.copy(3)?)?;
        let file = arguments.view(reader, 0);
        let text = match (file, reader.bytes(file)) {
            (Value::Str(text), _) => Ok(text.into()),
            (_, Some(bytes)) => decode_workflow(bytes),
            _ => return Err(wrong("a file", "a string or a Uint8Array")),
        };
        work(text, dialect, profile)
    })
}

/// Reads a list of the options `host` and `files`.
fn profile(options: &Data) -> Result<Profile, Error> {
    let [host, files] = parts(options);
    let mut profile = match host {
        Data::Null => Profile::default(),
        Data::Str(text) => parse_profile(text.as_bytes(), "the host profile")?,
        _ => return Err(wrong("`host`", "a string")),
    };
    profile.files = LocalFiles::from_texts(files)?;
    Ok(profile)
}

/// What an editor needs to know of a dialect.
fn describe(dialect: Dialect) -> Data {
    Data::map([
        ("name", dialect.name().into()),
        ("hasJsonPrograms", Data::Bool(dialect.has_json_programs())),
    ])
}

/// Findings, each with its span in UTF-16 units.
fn listing(findings: &[Finding]) -> Data {
    let units = Units::of(
        findings
            .first()
            .map_or("", |finding| &finding.diagnostic.source),
    );
    Data::list(findings.iter().map(|finding| {
        with(
            &finding.to_json_with(|offset| units.at(offset)),
            "span",
            units.span(&finding.diagnostic.span),
        )
    }))
}

impl Held {
    pub fn workflow(&self) -> &Workflow {
        let Self::Workflow(workflow) = self else {
            unreachable!("the glue names a workflow")
        };
        workflow
    }
}
