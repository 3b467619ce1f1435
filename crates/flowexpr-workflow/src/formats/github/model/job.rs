//! A job of a workflow.

use super::{Literal, Step};
use crate::document::Site;

pub(crate) struct Job<'d> {
    /// Its key under `jobs`.
    pub id: &'d str,
    pub site: Site<'d>,
    pub name: Option<Site<'d>>,
    pub needs: Vec<Literal<'d>>,
    /// Its `if`.
    pub condition: Option<Site<'d>>,
    /// A map, or a lone hole that gives one.
    pub strategy: Option<Site<'d>>,
    pub runs_on: Option<Site<'d>>,
    pub continue_on_error: Option<Site<'d>>,
    pub timeout_minutes: Option<Site<'d>>,
    pub concurrency: Option<Site<'d>>,
    /// A name, or a map with `name` and `url`.
    pub environment: Option<Site<'d>>,
    pub container: Option<Site<'d>>,
    pub services: Option<Site<'d>>,
    /// A map, or a lone hole that gives one.
    pub env: Option<Site<'d>>,
    /// Its `defaults.run`.
    pub run_defaults: Option<Site<'d>>,
    pub outputs: Vec<(&'d str, Site<'d>)>,
    /// A call has none.
    pub steps: Vec<Step<'d>>,
    pub call: Option<Call<'d>>,
}

/// What a job has that calls another workflow.
pub(crate) struct Call<'d> {
    pub uses: Literal<'d>,
    pub with: Vec<(&'d str, Site<'d>)>,
    pub secrets: Vec<(&'d str, Site<'d>)>,
    /// Whether it has `secrets: inherit`.
    pub inherits_secrets: bool,
}

impl<'d> Job<'d> {
    pub(super) fn read((id, site): (&'d str, Site<'d>)) -> Self {
        let call = Literal::at(&site, "uses").map(|uses| Call {
            uses,
            with: site.entries_at("with").collect(),
            secrets: site.entries_at("secrets").collect(),
            inherits_secrets: Literal::at(&site, "secrets")
                .is_some_and(|secrets| secrets.text == "inherit"),
        });
        Self {
            id,
            name: site.given("name"),
            needs: Literal::all_at(&site, "needs").unwrap_or_default(),
            condition: site.given("if"),
            strategy: site.given("strategy"),
            runs_on: site.given("runs-on"),
            continue_on_error: site.given("continue-on-error"),
            timeout_minutes: site.given("timeout-minutes"),
            concurrency: site.given("concurrency"),
            environment: site.given("environment"),
            container: site.given("container"),
            services: site.given("services"),
            env: site.given("env"),
            run_defaults: site.get("defaults").and_then(|all| all.given("run")),
            outputs: site.entries_at("outputs").collect(),
            steps: match call {
                Some(_) => Vec::new(),
                None => Step::read_all(&site, "steps"),
            },
            call,
            site,
        }
    }

    /// Its `strategy.matrix`, unless the whole strategy is a hole.
    pub fn matrix(&self) -> Option<Site<'d>> {
        self.strategy.as_ref()?.given("matrix")
    }
}
