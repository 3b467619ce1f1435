//! A step of a job or of a composite action.

use super::Literal;
use crate::document::Site;

pub(crate) struct Step<'d> {
    pub site: Site<'d>,
    pub id: Option<Literal<'d>>,
    pub name: Option<Site<'d>>,
    /// Its `if`.
    pub condition: Option<Site<'d>>,
    /// A map, or a lone hole that gives one.
    pub env: Option<Site<'d>>,
    /// A map, or a lone hole that gives one.
    pub with: Option<Site<'d>>,
    pub shell: Option<Site<'d>>,
    pub working_directory: Option<Site<'d>>,
    pub continue_on_error: Option<Site<'d>>,
    pub timeout_minutes: Option<Site<'d>>,
    pub kind: StepKind<'d>,
}

pub(crate) enum StepKind<'d> {
    /// The step runs this script.
    Run(Site<'d>),
    /// The step runs this action.
    Uses(Literal<'d>),
    /// The step is a `parallel` group of these steps.
    Parallel(Vec<Step<'d>>),
    /// The step has `wait`, `wait-all` or `cancel`, which steer the steps in the background.
    Control,
    /// The step has none of those keys. It may be of a kind that GitHub has added since.
    Unknown,
}

impl<'d> Step<'d> {
    /// Reads the list under `key`.
    pub(super) fn read_all(parent: &Site<'d>, key: &str) -> Vec<Self> {
        parent.items_at(key).map(Self::read).collect()
    }

    fn read(site: Site<'d>) -> Self {
        let has = |key| site.node.get(key).is_some();
        let kind = if let Some(script) = site.get("run") {
            StepKind::Run(script)
        } else if let Some(uses) = Literal::at(&site, "uses") {
            StepKind::Uses(uses)
        } else if has("parallel") {
            StepKind::Parallel(Self::read_all(&site, "parallel"))
        } else if ["wait", "wait-all", "cancel"].into_iter().any(has) {
            StepKind::Control
        } else {
            StepKind::Unknown
        };
        Self {
            id: Literal::at(&site, "id"),
            name: site.given("name"),
            condition: site.given("if"),
            env: site.given("env"),
            with: site.given("with"),
            shell: site.given("shell"),
            working_directory: site.given("working-directory"),
            continue_on_error: site.given("continue-on-error"),
            timeout_minutes: site.given("timeout-minutes"),
            kind,
            site,
        }
    }
}

/// The steps in the order of the file, with the members of each `parallel` group right after the group.
pub(crate) fn flatten<'m, 'd>(steps: &'m [Step<'d>]) -> Vec<&'m Step<'d>> {
    let mut all = Vec::with_capacity(steps.len());
    for step in steps {
        all.push(step);
        if let StepKind::Parallel(members) = &step.kind {
            all.extend(flatten(members));
        }
    }
    all
}
