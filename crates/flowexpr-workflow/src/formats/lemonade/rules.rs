//! The findings in a recipe.

use crate::lint::Rule;

pub(super) const INVALID_JSON: Rule = Rule::error("invalid_json", "The recipe is not strict JSON.");
pub(super) const INVALID_FIELD: Rule = Rule::error("invalid_field", "A value of the recipe has the wrong type.");
pub(super) const NO_STEPS: Rule = Rule::error("no_steps", "The recipe has no steps.");
pub(super) const MISSING_ID: Rule = Rule::error("missing_id", "A step has no id.");
pub(super) const RESERVED_ID: Rule = Rule::error("reserved_id", "A step is called `inputs`.");
pub(super) const INVALID_ID: Rule = Rule::error("invalid_id", "A step's id has a dot.");
pub(super) const DUPLICATE_ID: Rule = Rule::error("duplicate_id", "Two steps have the same id.");
pub(super) const MISSING_OP: Rule = Rule::error("missing_op", "A step has no op.");
pub(super) const UNKNOWN_OP: Rule = Rule::error("unknown_op", "An op is neither built in nor in the host profile.");
pub(super) const EXPR_SYNTAX: Rule = Rule::error("expr_syntax", "A condition or a reference is malformed.");
pub(super) const MISSING_GOTO: Rule = Rule::error("missing_goto", "A branch case has no `goto`.");
pub(super) const UNKNOWN_TARGET: Rule = Rule::error("unknown_target", "A jump names no step.");
pub(super) const BACKWARD_TARGET: Rule = Rule::error("backward_target", "A jump does not go forward.");
pub(super) const UNKNOWN_REFERENCE: Rule =
    Rule::error("unknown_reference", "A reference starts with a name that no earlier step stores.");
pub(super) const UNKNOWN_INPUT: Rule = Rule::error("unknown_input", "A reference names nothing in the `inputs`.");

pub(super) const IGNORED_FIELD: Rule =
    Rule::warning("ignored-field", "`params`, `extract` or `branch` has the wrong type, so the server drops it.");
pub(super) const EXTRACT_OVERWRITES: Rule =
    Rule::warning("extract-overwrites", "An `extract` key replaces the inputs or a step's output.");
pub(super) const EXTRACT_REFERENCE: Rule =
    Rule::warning("extract-reference", "An `extract` path is written with `${ }`.");
pub(super) const UNREACHABLE_STEP: Rule = Rule::warning("unreachable-step", "No run can come to a step.");
pub(super) const CONSTANT_FAULT: Rule =
    Rule::warning("constant-fault", "A condition fails whatever its references hold.");
pub(super) const EAGER_GUARD: Rule =
    Rule::warning("eager-guard", "A condition counts on `&&` or `||` to skip its right side.");

pub(super) const ALL: &[Rule] = &[
    INVALID_JSON,
    INVALID_FIELD,
    NO_STEPS,
    MISSING_ID,
    RESERVED_ID,
    INVALID_ID,
    DUPLICATE_ID,
    MISSING_OP,
    UNKNOWN_OP,
    EXPR_SYNTAX,
    MISSING_GOTO,
    UNKNOWN_TARGET,
    BACKWARD_TARGET,
    UNKNOWN_REFERENCE,
    UNKNOWN_INPUT,
    IGNORED_FIELD,
    EXTRACT_OVERWRITES,
    EXTRACT_REFERENCE,
    UNREACHABLE_STEP,
    CONSTANT_FAULT,
    EAGER_GUARD,
];
