//! The codes of LWIR's findings.

use crate::lint::Rule;

pub(super) const SCHEMA_INVALID: Rule =
    Rule::error("schema.invalid", "The text is not a JSON object with an array of `steps`.");
pub(super) const INVALID_STEP: Rule = Rule::error("step.invalid", "A step is not an object.");
pub(super) const INVALID_ID: Rule = Rule::error("step.invalid_id", "A step has no usable `id`.");
pub(super) const DUPLICATE_ID: Rule = Rule::error("step.duplicate_id", "Two steps of one list have the same `id`.");
pub(super) const INVALID_TYPE: Rule = Rule::error("step.invalid_type", "`uses` names none of the five types of step.");
pub(super) const INVALID_NEEDS: Rule = Rule::error("step.invalid_needs", "`needs` is not an array of ids.");
pub(super) const MAX_VISITS: Rule =
    Rule::error("step.max_visits_out_of_range", "`maxVisits` is not an integer from 1 to 100.");
pub(super) const MISSING_DEPENDENCY: Rule =
    Rule::error("step.missing_dependency", "A step needs or reads a step that it cannot see.");
pub(super) const UNDECLARED_DEPENDENCY: Rule =
    Rule::error("step.undeclared_dependency", "A step reads a step that is not in its `needs`.");
pub(super) const AMBIGUOUS_OUTPUT: Rule =
    Rule::error("lwir.output_ambiguous_for_multi_visit", "`output` is read of a step that may run more than once.");
pub(super) const MISSING_SCHEMA: Rule =
    Rule::error("output.missing_schema", "A step with `json` output is read, but has no schema.");
pub(super) const INVALID_CYCLE: Rule =
    Rule::error("lwir.invalid_cycle", "A loop has no decision, or a step that may run only once.");
pub(super) const TARGET_NEEDED: Rule =
    Rule::error("lwir.decision_target_referenced_by_needs", "A step waits for one that a decision may never choose.");
pub(super) const AMBIGUOUS_TERMINAL: Rule =
    Rule::error("terminal.ambiguous", "More than one step could give the output of a list.");
pub(super) const DEFAULT_REQUIRED: Rule = Rule::error("decision.default_required", "A decision has no `default`.");
pub(super) const INVALID_CASE: Rule =
    Rule::error("decision.case_invalid", "A case of a decision lacks its `when` or its `to`.");
pub(super) const UNKNOWN_TARGET: Rule =
    Rule::error("decision.target_not_in_scope", "A decision leads to a step that is not in its list.");
pub(super) const INVALID_PARALLEL: Rule =
    Rule::error("parallel.invalid", "The `with` of a parallel step is not an object.");
pub(super) const INVALID_ITEMS: Rule =
    Rule::error("parallel.invalid_items", "`items` is not exactly one well-formed expression.");
pub(super) const INVALID_ITEM_KEY: Rule =
    Rule::error("parallel.invalid_item_key", "`itemKey` is not exactly one expression that reads `item`.");
pub(super) const MISSING_BODY: Rule = Rule::error("parallel.missing_steps", "A parallel step has no steps of its own.");
pub(super) const NESTED_PARALLEL: Rule =
    Rule::error("parallel.nested_unsupported", "A parallel step stands in the body of another.");
pub(super) const INVALID_OUTPUT_STEP: Rule = Rule::error(
    "parallel.fan_in_output_step_invalid",
    "`fanIn.outputStep` names no step of the body that gives an output.",
);
pub(super) const INVALID_EXPRESSION: Rule =
    Rule::error("expression.invalid", "An expression or its braces are malformed.");
pub(super) const FORBIDDEN_SEGMENT: Rule =
    Rule::error("expression.forbidden_segment", "A key is `__proto__`, `constructor` or `prototype`.");

pub(super) const ALL: &[Rule] = &[
    SCHEMA_INVALID,
    INVALID_STEP,
    INVALID_ID,
    DUPLICATE_ID,
    INVALID_TYPE,
    INVALID_NEEDS,
    MAX_VISITS,
    MISSING_DEPENDENCY,
    UNDECLARED_DEPENDENCY,
    AMBIGUOUS_OUTPUT,
    MISSING_SCHEMA,
    INVALID_CYCLE,
    TARGET_NEEDED,
    AMBIGUOUS_TERMINAL,
    DEFAULT_REQUIRED,
    INVALID_CASE,
    UNKNOWN_TARGET,
    INVALID_PARALLEL,
    INVALID_ITEMS,
    INVALID_ITEM_KEY,
    MISSING_BODY,
    NESTED_PARALLEL,
    INVALID_OUTPUT_STEP,
    INVALID_EXPRESSION,
    Rule::error("expression.invalid_root", "A path starts with a name that is not in scope."),
    Rule::error("expression.invalid_path", "A segment of a path is malformed."),
    Rule::error("expression.invalid_function", "An expression calls a function that does not exist."),
    Rule::error("expression.invalid_function_arity", "A function has the wrong number of arguments."),
    FORBIDDEN_SEGMENT,
];
