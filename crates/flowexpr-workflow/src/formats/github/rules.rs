//! The rules that only the files of GitHub Actions have. An error is what GitHub refuses a file for.

use crate::lint::rules::define_rules;

define_rules! {
    UNKNOWN_NAME = error("unknown_name", "An expression reads a context that GitHub does not have.");
    UNKNOWN_FUNCTION = error("unknown_function", "An expression calls a function that GitHub does not have.");
    ARITY = error("arity", "A function has the wrong number of arguments.");
    UNAVAILABLE = error("unavailable", "A context, a function or an expression stands where GitHub does not allow it.");
    STRUCTURE = error("structure", "A value has the wrong shape or type, or a map repeats a key.");
    INVALID_ID = error("invalid_id", "The id of a job or a step is not a name that GitHub allows.");
    DUPLICATE_ID = error("duplicate_id", "Two steps of one job or action have the same id.");
    UNKNOWN_NEED = error("unknown_need", "An entry of `needs` names no job.");
    NEEDS_CYCLE = error("needs_cycle", "Jobs need each other in a cycle.");
    INVALID_MATRIX = error("invalid_matrix", "A matrix cannot be expanded.");
    INVALID_FILTER = error("invalid_filter", "A pattern is malformed, or a filter stands beside its `-ignore` form.");
    INVALID_CALL = error("invalid_call", "A call does not fit the local workflow that it names.");
    ALWAYS_TRUE = warning("always-true", "Text around an expression makes a condition hold whatever the expression gives.");
    UNKNOWN_STEP = warning("unknown-step", "An expression reads a step that has not run by then, or does not exist.");
    NOT_NEEDED = warning("not-needed", "An expression reads a job that is not in its own job's `needs`.");
    UNDECLARED = warning("undeclared", "An expression reads an output, input, matrix key or variable that is not declared.");
    TEXT_AS_BOOLEAN = warning("text-as-boolean", "Text is compared with a boolean, which it does not equal.");
    IMPOSSIBLE_VALUE = warning("impossible-value", "A comparison or a filter waits for a value that cannot occur.");
    FALSY_BRANCH = warning("falsy-branch", "In `a && b || c`, `b` is false, so the result is always `c`.");
    HIDDEN_SUCCESS = warning("hidden-success", "A condition tests for a failure that its implied `success()` rules out.");
    TRANSITIVE_SKIP = warning("transitive-skip", "A skip passes through a job that runs anyway, and skips this one.");
}
