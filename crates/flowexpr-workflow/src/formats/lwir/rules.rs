//! The rules that only an LWIR document has.

use crate::lint::rules::define_rules;

define_rules! {
    SCHEMA_INVALID = error("schema.invalid", "The text is not a JSON object with an array of `steps`.");
    INVALID_STEP = error("step.invalid", "A step is not an object.");
    INVALID_ID = error("step.invalid_id", "A step has no usable `id`.");
    DUPLICATE_ID = error("step.duplicate_id", "Two steps of one list have the same `id`.");
    INVALID_TYPE = error("step.invalid_type", "`uses` names none of the five types of step.");
    INVALID_NEEDS = error("step.invalid_needs", "`needs` is not an array of ids.");
    MAX_VISITS = error("step.max_visits_out_of_range", "`maxVisits` is not an integer from 1 to 100.");
    MISSING_DEPENDENCY = error("step.missing_dependency", "A step needs or reads a step that it cannot see.");
    UNDECLARED_DEPENDENCY = error("step.undeclared_dependency", "A step reads a step that is not in its `needs`.");
    AMBIGUOUS_OUTPUT =
        error("lwir.output_ambiguous_for_multi_visit", "`output` is read of a step that may run more than once.");
    MISSING_SCHEMA = error("output.missing_schema", "A step with `json` output is read, but has no schema.");
    INVALID_CYCLE = error("lwir.invalid_cycle", "A loop has no decision, or a step that may run only once.");
    TARGET_NEEDED =
        error("lwir.decision_target_referenced_by_needs", "A step waits for one that a decision may never choose.");
    AMBIGUOUS_TERMINAL = error("terminal.ambiguous", "More than one step could give the output of a list.");
    DEFAULT_REQUIRED = error("decision.default_required", "A decision has no `default`.");
    INVALID_CASE = error("decision.case_invalid", "A case of a decision lacks its `when` or its `to`.");
    UNKNOWN_TARGET = error("decision.target_not_in_scope", "A decision leads to a step that is not in its list.");
    INVALID_PARALLEL = error("parallel.invalid", "The `with` of a parallel step is not an object.");
    INVALID_ITEMS = error("parallel.invalid_items", "`items` is not exactly one well-formed expression.");
    INVALID_ITEM_KEY = error("parallel.invalid_item_key", "`itemKey` is not exactly one expression that reads `item`.");
    MISSING_BODY = error("parallel.missing_steps", "A parallel step has no steps of its own.");
    NESTED_PARALLEL = error("parallel.nested_unsupported", "A parallel step stands in the body of another.");
    INVALID_OUTPUT_STEP = error(
        "parallel.fan_in_output_step_invalid",
        "`fanIn.outputStep` names no step of the body that gives an output."
    );
    INVALID_EXPRESSION = error("expression.invalid", "An expression or its braces are malformed.");
    INVALID_ROOT = error("expression.invalid_root", "A path starts with a name that is not in scope.");
    INVALID_PATH = error("expression.invalid_path", "A segment of a path is malformed.");
    INVALID_FUNCTION = error("expression.invalid_function", "An expression calls a function that does not exist.");
    INVALID_FUNCTION_ARITY =
        error("expression.invalid_function_arity", "A function has the wrong number of arguments.");
    FORBIDDEN_SEGMENT = error("expression.forbidden_segment", "A key is `__proto__`, `constructor` or `prototype`.");
}
