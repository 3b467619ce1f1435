//! The keys of workflows and actions: the shape of each value, and what an expression in it may read.
//!
//! Jobs and steps are `Ignored` in the maps that hold them, because each is checked in a scope of its own.

use super::contexts::Contexts;
use super::shape::Shape::{
    self, Allowing, Any, Boolean, Condition, Either, Ignored, List, Map, Name, Null, Number, Text,
};
use crate::formats::github::triggers::EVENT_NAMES;
use crate::lint::slips::{CONDITION_WORDS, Keys};

/// Makes a record of keys and shapes. After a `;` may come what other systems call some of the keys.
macro_rules! record {
    ($($key:literal: $shape:expr),* $(,)? $(; $($meant:literal for $words:expr),* $(,)?)?) => {
        Shape::Record(
            &Keys { synonyms: &[$($(($meant, $words)),*)?], ..Keys::of(&[$($key),*]) },
            &[$($shape),*],
        )
    };
}

const NAMES: Shape = Either(&[Name, List(&Name)]);
const VARIABLES: Shape = Map(&Text);
const PERMISSIONS: Shape = Either(&[Name, Map(&Text)]);
const RUN_DEFAULTS: Shape = record! {"shell": Name, "working-directory": Name};
const CONCURRENCY: Shape = Either(&[
    Text,
    record! {"group": Name, "cancel-in-progress": Boolean, "queue": Any},
]);

pub(super) const WORKFLOW: Shape = record! {
    "name": Text,
    "run-name": Allowing(Contexts::WORKFLOW, &Text),
    "on": Either(&[Name, List(&Name), Map(&Ignored)]),
    "permissions": PERMISSIONS,
    "env": Allowing(Contexts::WORKFLOW.and(&["secrets"]), &VARIABLES),
    "defaults": record! {"run": RUN_DEFAULTS},
    "concurrency": Allowing(Contexts::WORKFLOW, &CONCURRENCY),
    "jobs": Map(&Ignored),
};

pub(super) const EVENTS: Keys = Keys::of(EVENT_NAMES);

const FILTERS: Shape = record! {
    "types": OPTIONAL_NAMES,
    "workflows": OPTIONAL_NAMES,
    "branches": OPTIONAL_NAMES,
    "branches-ignore": OPTIONAL_NAMES,
    "tags": OPTIONAL_NAMES,
    "tags-ignore": OPTIONAL_NAMES,
    "paths": OPTIONAL_NAMES,
    "paths-ignore": OPTIONAL_NAMES;
    "branches" for &["branch"],
    "branches-ignore" for &["ignore-branches", "branch-ignore"],
    "paths-ignore" for &["ignore-paths"],
};
const OPTIONAL_NAMES: Shape = Either(&[Null, Name, List(&Name)]);

const SCHEDULE: Shape = record! {"cron": Name, "timezone": Name};

const DISPATCH_INPUT: Shape = record! {
    "description": Text, "type": Text, "required": Boolean, "default": Text, "options": List(&Text),
};
const DISPATCH: Shape = record! {"inputs": Either(&[Null, Map(&Either(&[Null, DISPATCH_INPUT]))])};

const CALL_INPUT: Shape = record! {
    "description": Text, "type": Text, "required": Boolean, "default": Allowing(Contexts::WORKFLOW, &Text),
};
const CALL_SECRET: Shape = record! {"description": Text, "required": Boolean};
const CALL_OUTPUT: Shape = record! {
    "description": Text, "value": Allowing(Contexts::WORKFLOW.and(&["jobs"]), &Text),
};
const CALL: Shape = record! {
    "inputs": Either(&[Null, Map(&CALL_INPUT)]),
    "secrets": Either(&[Null, Map(&Either(&[Null, CALL_SECRET]))]),
    "outputs": Either(&[Null, Map(&CALL_OUTPUT)]),
};

/// The shape of the settings under an event of `on`.
pub(super) fn settings_of(event: &str) -> &'static Shape {
    match event {
        "workflow_dispatch" => &Either(&[Null, DISPATCH]),
        "workflow_call" => &Either(&[Null, CALL]),
        "schedule" => &Either(&[Null, List(&SCHEDULE)]),
        _ if EVENTS.known.contains(&event) => &Either(&[Null, FILTERS]),
        _ => &Any,
    }
}

pub(super) const IN_JOB_CONDITION: Contexts =
    Contexts::WORKFLOW.and(&["needs"]).union(Contexts::STATUS);
const WITH_SECRETS: Contexts = Contexts::JOB.and(&["secrets"]);
const AFTER_STEPS: Contexts = Contexts::RUNNER.and(&["secrets"]);

const STRATEGY: Shape = record! {"matrix": Map(&Any), "fail-fast": Boolean, "max-parallel": Number};
const RUNS_ON: Shape = Either(&[Name, List(&Name), record! {"group": Name, "labels": NAMES}]);
const ENVIRONMENT: Shape = Either(&[
    Text,
    record! {"name": Text, "url": Allowing(Contexts::RUNNER, &Text), "deployment": Boolean},
]);
const CREDENTIALS: Shape = record! {"username": Text, "password": Text};
const CONTAINER: Shape = Either(&[
    Text,
    record! {
        "image": Text,
        "credentials": Allowing(WITH_SECRETS.and(&["env"]), &CREDENTIALS),
        "env": Map(&Allowing(AFTER_STEPS, &Text)),
        "ports": List(&Text),
        "volumes": List(&Text),
        "options": Text,
        "entrypoint": Text,
        "command": Text,
    },
]);

pub(super) const JOB: Shape = record! {
    "name": Allowing(Contexts::JOB, &Text),
    "needs": NAMES,
    "if": Allowing(IN_JOB_CONDITION, &Condition),
    "runs-on": Allowing(Contexts::JOB, &RUNS_ON),
    "steps": List(&Ignored),
    "strategy": Allowing(Contexts::WORKFLOW.and(&["needs"]), &STRATEGY),
    "permissions": PERMISSIONS,
    "env": Allowing(WITH_SECRETS, &VARIABLES),
    "outputs": Map(&Allowing(AFTER_STEPS, &Text)),
    "defaults": record! {"run": Allowing(Contexts::JOB.and(&["env"]), &RUN_DEFAULTS)},
    "timeout-minutes": Allowing(Contexts::JOB, &Number),
    "continue-on-error": Allowing(Contexts::JOB, &Boolean),
    "concurrency": Allowing(Contexts::JOB, &CONCURRENCY),
    "environment": Allowing(Contexts::JOB, &ENVIRONMENT),
    "container": Allowing(Contexts::JOB, &CONTAINER),
    "services": Allowing(Contexts::JOB, &Map(&CONTAINER)),
    "uses": Name,
    "with": Map(&Allowing(Contexts::JOB, &Text)),
    "secrets": Either(&[Name, Map(&Allowing(WITH_SECRETS, &Text))]);
    "if" for CONDITION_WORDS,
    "needs" for &["depends-on", "dependencies", "requires"],
    "timeout-minutes" for &["timeout"],
};

const IN_STEP: Contexts = AFTER_STEPS.and(&["hashFiles"]);

/// A step of a job and one of an action differ only in their `shell`.
macro_rules! step {
    ($shell:expr) => {
        record! {
            "name": Allowing(IN_STEP, &Text),
            "id": Text,
            "if": Allowing(Contexts::RUNNER.and(&["hashFiles"]).union(Contexts::STATUS), &Condition),
            "run": Allowing(IN_STEP, &Text),
            "uses": Name,
            "with": Allowing(IN_STEP, &VARIABLES),
            "env": Allowing(IN_STEP, &VARIABLES),
            "shell": $shell,
            "working-directory": Allowing(IN_STEP, &Text),
            "continue-on-error": Allowing(IN_STEP, &Boolean),
            "timeout-minutes": Allowing(IN_STEP, &Number),
            "background": Ignored,
            "parallel": List(&Ignored),
            "wait": Ignored,
            "wait-all": Ignored,
            "cancel": Ignored;
            "if" for CONDITION_WORDS,
            "run" for &["script", "command"],
            "env" for &["environment"],
            "timeout-minutes" for &["timeout"],
        }
    };
}

pub(super) const JOB_STEP: Shape = step!(Name);
pub(super) const ACTION_STEP: Shape = step!(Allowing(IN_STEP, &Name));

const IN_DEFAULT: Contexts =
    Contexts::of(&["github", "strategy", "matrix", "job", "runner", "hashFiles"]);
const ACTION_INPUT: Shape = record! {
    "description": Ignored, "required": Ignored, "default": Allowing(IN_DEFAULT, &Text), "deprecationMessage": Ignored,
};
const ACTION_OUTPUT: Shape =
    record! {"description": Ignored, "value": Allowing(Contexts::RUNNER, &Text)};

pub(super) const ACTION: Shape = record! {
    "name": Ignored,
    "description": Ignored,
    "author": Ignored,
    "branding": Ignored,
    "inputs": Either(&[Null, Map(&Either(&[Null, ACTION_INPUT]))]),
    "outputs": Either(&[Null, Map(&Either(&[Null, ACTION_OUTPUT]))]),
    "runs": record! {"using": Name, "steps": List(&Ignored)},
};
