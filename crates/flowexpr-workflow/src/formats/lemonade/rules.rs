//! The rules that only a recipe has.

use crate::lint::rules::define_rules;

define_rules! {
    INVALID_JSON = error("invalid_json", "The recipe is not strict JSON.");
    INVALID_FIELD = error("invalid_field", "A value of the recipe has the wrong type.");
    NO_STEPS = error("no_steps", "The recipe has no steps.");
    MISSING_ID = error("missing_id", "A step has no id.");
    RESERVED_ID = error("reserved_id", "A step is called `inputs`.");
    INVALID_ID = error("invalid_id", "A step's id has a dot.");
    DUPLICATE_ID = error("duplicate_id", "Two steps have the same id.");
    MISSING_OP = error("missing_op", "A step has no op.");
    UNKNOWN_OP = error("unknown_op", "An op is neither built in nor in the host profile.");
    EXPR_SYNTAX = error("expr_syntax", "A condition or a reference is malformed.");
    MISSING_GOTO = error("missing_goto", "A branch case has no `goto`.");
    UNKNOWN_TARGET = error("unknown_target", "A jump names no step.");
    BACKWARD_TARGET = error("backward_target", "A jump does not go forward.");
    UNKNOWN_REFERENCE = error("unknown_reference", "A reference starts with a name that no earlier step stores.");
    UNKNOWN_INPUT = error("unknown_input", "A reference names nothing in the `inputs`.");
    IGNORED_FIELD =
        warning("ignored-field", "`params`, `extract` or `branch` has the wrong type, so the server drops it.");
    EXTRACT_OVERWRITES = warning("extract-overwrites", "An `extract` key replaces the inputs or a step's output.");
    EXTRACT_REFERENCE = warning("extract-reference", "An `extract` path is written with `${ }`.");
    UNREACHABLE_STEP = warning("unreachable-step", "No run can come to a step.");
    CONSTANT_FAULT = warning("constant-fault", "A condition fails whatever its references hold.");
    EAGER_GUARD = warning("eager-guard", "A condition counts on `&&` or `||` to skip its right side.");
}
