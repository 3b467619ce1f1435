//! Stands in for the filters of which a profile has only the signatures.
//!
//! A stub answers by a call's input and arguments and never by its turn, since a filter is a pure function.

use std::collections::HashSet;

use flowexpr::internals::{self, suggest};
use flowexpr::{Data, Error, ErrorKind, Filter, Value};

use super::expect::fits;
use super::{Misfit, Scenario, Subject};
use crate::formats::workflow::Workflow;
use crate::profile::Profile;
use crate::runtime::Report;

/// The result of those calls of a filter that have this input and these arguments. What is absent matches any call.
#[derive(Clone)]
pub(super) struct Stub {
    pub input: Option<Data>,
    pub args: Option<Data>,
    pub result: Result<Data, String>,
}

impl Scenario {
    /// Compiles `subject` again with the stubs as the code of its filters. A filter that has code keeps it.
    pub(super) fn stub_filters(&self, subject: &Subject) -> Result<Subject, Misfit> {
        let filters = subject.filters();
        if let Some(name) = self
            .filters
            .keys()
            .find(|name| filters.iter().all(|filter| filter.name() != *name))
        {
            let help = suggest::hint(name, "filters", || filters.iter().map(Filter::name));
            let help = help.or_else(|| {
                Some("give its signature under `filters` in your `flowexpr.toml`".into())
            });
            let message = format!("the host has no filter {}", suggest::quote(name));
            return Err(self
                .misfit(&["filters", name], "unknown_name", message)
                .help(help));
        }
        let (Subject::Workflow(workflow), false) = (subject, self.filters.is_empty()) else {
            return Ok(subject.clone());
        };
        let stubbed = |filter: &Filter| match self
            .filters
            .get(filter.name())
            .filter(|_| !filter.has_code())
        {
            Some(stubs) => {
                let name = filter.name().to_owned();
                let stubs = stubs.clone();
                filter
                    .clone()
                    .with_code(move |input, args| answer(&name, &stubs, input, args))
            }
            None => filter.clone(),
        };
        let profile = Profile {
            filters: filters.iter().map(stubbed).collect(),
            ..Profile::clone(&workflow.profile)
        };
        // The signatures are the same, so only an interrupt can make the file fail now.
        Workflow::compile(workflow.document().text(), workflow.dialect(), &profile)
            .map(Subject::Workflow)
            .map_err(|_| {
                self.misfit(
                    &["filters"],
                    "limit",
                    "the workflow could not be compiled with these stubs".into(),
                )
            })
    }

    /// Finds a call of a filter that had no result. It counts even where the workflow tolerates the failure, since
    /// the host's run would not have had it.
    pub(super) fn lack_of_filter(&self, subject: &Subject, report: &Report) -> Option<Misfit> {
        let mut faults = report
            .steps
            .iter()
            .filter_map(|step| step.error.as_ref())
            .chain(&report.error);
        // A format without the host's filters may have such a fault of its own.
        let fault = faults.find(|fault| fault.code == ErrorKind::UnknownFunction.name());
        let fault = fault.filter(|_| !subject.called_filters().is_empty())?;
        let help = "give the filter an `output` under `filters`";
        Some(
            self.misfit(&["filters"], "no_result", fault.to_string())
                .help(Some(help.into())),
        )
    }
}

/// Gives the result of the first of `stubs` that matches a call.
fn answer(name: &str, stubs: &[Stub], input: Value<'_>, args: &[Value<'_>]) -> Result<Data, Error> {
    let input = Data::copy_of(&input)?;
    let args = Data::list(
        args.iter()
            .map(Data::copy_of)
            .collect::<Result<Vec<_>, _>>()?,
    );
    let matches =
        |wanted: &Option<Data>, actual| wanted.as_ref().is_none_or(|wanted| fits(wanted, actual));
    match stubs
        .iter()
        .find(|stub| matches(&stub.input, &input) && matches(&stub.args, &args))
    {
        Some(stub) => stub
            .result
            .clone()
            .map_err(|reason| Error::new(ErrorKind::Argument, reason)),
        None => Err(Error::new(
            ErrorKind::UnknownFunction,
            format!("no stub of the filter `{name}` matches this call"),
        )),
    }
}

impl Subject {
    /// The host's filters.
    pub(super) fn filters(&self) -> &[Filter] {
        if let Self::Workflow(workflow) = self {
            &workflow.profile.filters
        } else {
            &[]
        }
    }

    /// The names of the host's filters that its expressions call.
    fn called_filters(&self) -> HashSet<&str> {
        let parts = self
            .outline()
            .expressions
            .iter()
            .flat_map(|expression| internals::tree(&expression.program).walk());
        parts.flat_map(|part| part.extensions()).collect()
    }

    /// The `filters` of a first scenario: a stub for each filter that is called but has no code.
    pub(super) fn placeholder_stubs(&self) -> Data {
        let called = self.called_filters();
        let lacking = self
            .filters()
            .iter()
            .filter(|filter| !filter.has_code() && called.contains(filter.name()));
        let stub = |filter: &Filter| {
            Data::map([("output", filter.returns().example().unwrap_or_default())])
        };
        Data::map(lacking.map(|filter| (filter.name(), stub(filter))))
    }
}
