//! Reads a scenario, and refuses every key that would otherwise be ignored.

use flowexpr::internals::suggest;
use flowexpr::{Data, Diagnostic, KeyPath, Severity};

use super::{GivenResults, Misfit, Scenario, Stub, keys};
use crate::document::text::without_bom;
use crate::document::{Document, Format, LineIndex, Options, ReadError, Site, entries};
use crate::runtime::script::Given;

impl Scenario {
    /// Reads a scenario from `text`, as [`decode`](crate::decode) gives it.
    ///
    /// # Errors
    /// The first fault in its syntax or its shape.
    pub fn parse(text: &str, format: Format) -> Result<Self, Misfit> {
        let text = without_bom(text);
        let unreadable = |error: ReadError| {
            let mut diagnostic = Diagnostic::new(Severity::Error, error.kind.name(), error.message);
            diagnostic.help.extend(error.help.map(String::from));
            let position = LineIndex::new(text).position(text, error.span.start);
            Misfit {
                diagnostic: Box::new(diagnostic),
                position,
                span: error.span,
                path: KeyPath::default(),
            }
        };
        let document = Document::parse(
            text,
            Options {
                last_key_wins: false,
                ..Options::new(format)
            },
        );
        let document = document.map_err(unreadable)?;
        let data = document.to_data().map_err(unreadable)?;

        let validator = Validator(&document);
        let top = Site::top(document.root());
        validator.keys(&top, "a scenario", &keys::TOP)?;
        top.get("roots")
            .map(|roots| validator.map(&roots, "`roots`"))
            .transpose()?;
        top.get("expect")
            .map(|expect| validator.expectation(&expect))
            .transpose()?;
        top.get("results")
            .map(|results| validator.map(&results, "`results`"))
            .transpose()?;
        top.get("filters")
            .map(|filters| validator.map(&filters, "`filters`"))
            .transpose()?;
        let filters = top
            .get("filters")
            .into_iter()
            .flat_map(|filters| filters.entries());
        let results = top
            .get("results")
            .into_iter()
            .flat_map(|results| results.entries());
        let roots = data.get("roots").into_iter().flat_map(entries);
        Ok(Self {
            workflow: validator.text(&top, "workflow")?,
            cell: validator.text(&top, "cell")?,
            inputs: data.get("inputs").cloned().unwrap_or_default(),
            roots: roots
                .map(|(name, value)| (name.to_owned(), value.clone()))
                .collect(),
            results: results
                .map(|(id, given)| Ok((id.to_owned(), validator.given(&given)?)))
                .collect::<Result<_, _>>()?,
            changed: (top.given("changed"))
                .map(|changed| validator.paths(&changed))
                .transpose()?,
            is_made_up: false,
            filters: filters
                .map(|(name, stubs)| Ok((name.to_owned(), validator.stubs(&stubs)?)))
                .collect::<Result<_, _>>()?,
            expect: data
                .get("expect")
                .filter(|expect| entries(expect).next().is_some())
                .cloned(),
            document: document.clone(),
        })
    }
}

/// Checks the parts of a scenario's document, and points at the first one that is malformed.
struct Validator<'d>(&'d Document);

impl Validator<'_> {
    fn refuse(&self, site: &Site<'_>, message: impl Into<String>) -> Misfit {
        Misfit::at(self.0, site, "structure", message)
    }

    /// Requires a map, which the message calls `subject`. A key with nothing after it stands for an empty map.
    fn map(&self, site: &Site<'_>, subject: &str) -> Result<(), Misfit> {
        let is_map = site.node.as_map().is_some() || site.node.as_scalar() == Some(&Data::Null);
        if is_map {
            Ok(())
        } else {
            Err(self.refuse(site, format!("{subject} must be a map")))
        }
    }

    /// Requires a map that has only `known` keys.
    fn keys(&self, site: &Site<'_>, subject: &str, known: &[&str]) -> Result<(), Misfit> {
        self.map(site, subject)?;
        let Some((key, value)) = site.entries().find(|(key, _)| !known.contains(key)) else {
            return Ok(());
        };
        let hint = suggest::Hint::among(key, "keys", || known.iter().copied());
        Err(self
            .refuse(
                &value.at_key(),
                format!("{subject} has no key {}", suggest::quote(key)),
            )
            .hint(self.0, hint))
    }

    /// Reads the optional string under `key`.
    fn text(&self, parent: &Site<'_>, key: &str) -> Result<Option<String>, Misfit> {
        let text = |site: Site<'_>| {
            site.as_str()
                .map(str::to_owned)
                .ok_or_else(|| self.refuse(&site, format!("`{key}` must be a string")))
        };
        parent.get(key).map(text).transpose()
    }

    /// Reads a step's result, or its list of results.
    fn given(&self, site: &Site<'_>) -> Result<GivenResults, Misfit> {
        match site.node.as_list() {
            Some(_) => site
                .items()
                .map(|item| self.result(&item))
                .collect::<Result<_, _>>()
                .map(GivenResults::InTurn),
            None => self.result(site).map(GivenResults::Always),
        }
    }

    /// Reads one result. Which of its keys may stand together depends on the workflow's format.
    fn result(&self, site: &Site<'_>) -> Result<Given, Misfit> {
        self.keys(site, "a result", &keys::RESULT)?;
        let data = |key| site.get(key).map(|value| self.data(&value)).transpose();
        site.get("env")
            .map(|env| self.map(&env, "`env`"))
            .transpose()?;
        let cancels = site.get("cancel").map(|cancel| {
            (cancel.as_bool()).ok_or_else(|| self.refuse(&cancel, "`cancel` must be true or false"))
        });
        Ok(Given {
            output: data("output")?,
            error: self.text(site, "error")?,
            env: data("env")?.unwrap_or_default(),
            cancels: cancels.transpose()?.unwrap_or(false),
        })
    }

    /// Reads the list under `changed`.
    fn paths(&self, site: &Site<'_>) -> Result<Vec<String>, Misfit> {
        let refuse = |site: &Site<'_>| self.refuse(site, "`changed` must be a list of paths");
        let path = |item: Site<'_>| {
            item.as_str()
                .map(str::to_owned)
                .ok_or_else(|| refuse(&item))
        };
        match site.is_list() {
            true => site.items().map(path).collect(),
            false => Err(refuse(site)),
        }
    }

    /// Reads a filter's stub, or its list of stubs.
    fn stubs(&self, site: &Site<'_>) -> Result<Vec<Stub>, Misfit> {
        let stub = |site: Site<'_>| {
            self.keys(&site, "a filter's stub", &keys::STUB)?;
            if let Some(args) = site
                .get("args")
                .filter(|args| args.node.as_list().is_none())
            {
                return Err(self.refuse(&args, "`args` must be a list"));
            }
            let data = |key| site.get(key).map(|value| self.data(&value)).transpose();
            Ok(Stub {
                input: data("input")?,
                args: data("args")?,
                result: self.outcome(&site)?,
            })
        };
        if site.node.as_list().is_some() {
            site.items().map(stub).collect()
        } else {
            Ok(vec![stub(site.clone())?])
        }
    }

    fn data(&self, site: &Site<'_>) -> Result<Data, Misfit> {
        site.node
            .to_data()
            .map_err(|error| self.refuse(site, error.message))
    }

    /// Reads the `output` or the `error` of the map at `site`.
    fn outcome(&self, site: &Site<'_>) -> Result<Result<Data, String>, Misfit> {
        match (site.get("output"), self.text(site, "error")?) {
            (Some(output), None) => self.data(&output).map(Ok),
            (None, Some(cause)) => Ok(Err(cause)),
            _ => Err(self.refuse(site, "a result must have either `output` or `error`")),
        }
    }

    /// Checks the keys of `expect`, and those of each step in it.
    fn expectation(&self, site: &Site<'_>) -> Result<(), Misfit> {
        self.keys(site, "`expect`", &keys::REPORT)?;
        let Some(steps) = site.get("steps") else {
            return Ok(());
        };
        self.map(&steps, "`expect.steps`, which is keyed by id,")?;
        let check = |step: Site<'_>| self.keys(&step, "a step's report", &keys::STEP);
        steps
            .entries()
            .try_for_each(|(_, step)| match step.node.as_list() {
                Some(_) => step.items().try_for_each(check),
                None => check(step),
            })
    }
}
