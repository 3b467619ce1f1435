//! The contexts and functions that GitHub allows in only some places of a file.

/// A set of contexts and functions. Where it is empty, no expression may stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Contexts(u32);

/// The name of each bit: the twelve contexts, and then the functions.
#[rustfmt::skip]
const NAMES: [&str; 17] = [
    "github", "inputs", "vars", "needs", "strategy", "matrix", "steps", "job", "runner", "env", "secrets", "jobs",
    "hashFiles", "success", "failure", "cancelled", "always",
];

impl Contexts {
    pub const COUNT: usize = NAMES.len();
    pub const NONE: Self = Self(0);
    /// What every expression of a workflow may read.
    pub const WORKFLOW: Self = Self::of(&["github", "inputs", "vars"]);
    /// What is known once a job has its matrix.
    pub const JOB: Self = Self::WORKFLOW.and(&["needs", "strategy", "matrix"]);
    /// What is known on a runner, but for the secrets.
    pub const RUNNER: Self = Self::JOB.and(&["steps", "job", "runner", "env"]);
    pub const STATUS: Self = Self::of(&["success", "failure", "cancelled", "always"]);
    pub const FUNCTIONS: Self = Self::STATUS.and(&["hashFiles"]);
    /// What an action never sees.
    pub const NOT_IN_ACTIONS: Self = Self::of(&["vars", "needs", "secrets"]);

    pub const fn of(names: &[&str]) -> Self {
        let (mut bits, mut rest) = (0, names);
        while let [name, later @ ..] = rest {
            bits |= Self::named(name).expect("a context or a function").0;
            rest = later;
        }
        Self(bits)
    }

    /// The set of just `name`.
    const fn named(name: &str) -> Option<Self> {
        let mut at = 0;
        while at < NAMES.len() {
            if NAMES[at].eq_ignore_ascii_case(name) {
                return Some(Self(1 << at));
            }
            at += 1;
        }
        None
    }

    pub const fn and(self, names: &[&str]) -> Self {
        self.union(Self::of(names))
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn has(self, name: &str) -> bool {
        Self::named(name).is_some_and(|one| self.0 & one.0 != 0)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let names = NAMES.into_iter().enumerate();
        names.filter_map(move |(at, name)| (self.0 & 1 << at != 0).then_some(name))
    }

    /// The contexts of the set, without its functions.
    pub fn roots(self) -> impl Iterator<Item = &'static str> {
        self.without(Self::FUNCTIONS).names()
    }
}

/// The members of `github`, by GitHub's reference of contexts.
#[rustfmt::skip]
pub(super) const GITHUB_MEMBERS: &[&str] = &[
    "event_name", "event", "ref_type", "ref_protected", "ref", "ref_name", "sha", "head_ref", "base_ref", "repository",
    "repository_owner", "actor", "triggering_actor", "workflow", "job", "run_id", "run_number", "run_attempt", "token",
    "workspace", "server_url", "api_url", "graphql_url", "action", "action_path", "action_ref", "action_repository",
    "action_status", "actor_id", "env", "event_path", "path", "repository_id", "repository_owner_id", "repositoryUrl",
    "retention_days", "secret_source", "workflow_ref", "workflow_sha",
];

#[rustfmt::skip]
pub(super) const RUNNER_MEMBERS: &[&str] = &["os", "arch", "environment", "name", "temp", "tool_cache", "debug"];
