//! The rules that only an LWIR document has.

use crate::lint::rules::define_rules;

define_rules! {
    SCHEMA_INVALID = error("schema.invalid", "The text is not a JSON object, or its header or a schema is malformed.");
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
    MISSING_SCHEMA = error("output.missing_schema", "An output needs a schema, for its mode or because it is read.");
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
    NON_HASHABLE =
        error("lwir.non_hashable", "The document has a lone surrogate or a number beyond the range of a double.");
    UNIMPLEMENTED = error("schema.unimplemented_field", "A field is one that Little Workflow does not implement.");
    INVALID_SENSITIVE = error("step.sensitive_must_be_boolean", "`sensitive` is not `true` or `false`.");
    DECISION_OUTPUT = error("decision.output_not_allowed", "A decision has an `output`.");
    INVALID_OUTPUT = error("output.invalid", "A step has no `output` with a known `mode`.");
    INVALID_OUTPUT_METADATA =
        error("output.invalid_metadata", "The `name` or `description` of an output is not a string.");
    MISSING_VALUES = error("output.missing_values", "An output of mode `choice` has no array of `values`.");
    INVALID_VALUES = error("output.invalid_values", "One of the `values` of an output is not a string.");
    INVALID_FOR_STEP = error("output.invalid_for_step", "The output of a parallel step is not of mode `array`.");
    MISSING_MODEL = error("model.missing", "An `ai.generate` step names no `model`.");
    DISALLOWED_MODEL = error("model.disallowed", "A step's `model` is not in `permissions.models`.");
    MISSING_TOOL = error("tool.missing", "A `tool.call` step names no `tool`.");
    DISALLOWED_TOOL = error("tool.disallowed", "A step's `tool` is not in `permissions.tools`.");
    INVALID_CODE = error("code.invalid_config", "The `with` of a `code.run` step is not an object.");
    MISSING_ENTRYPOINT = error("code.missing_entrypoint", "A `code.run` step has no `entrypoint`.");
    INVALID_ENTRYPOINT =
        error("code.invalid_entrypoint", "The `entrypoint` is not a safe path to a `.ts` file among the `files`.");
    MISSING_FILES = error("code.missing_files", "A `code.run` step has no `files`.");
    INVALID_FILE_PATH =
        error("code.invalid_file_path", "A file's name is not a relative path without `.`, `..` or a backslash.");
    INVALID_FILE = error("code.invalid_file", "A file is not an object with a string as its `content`.");
    INVALID_FILE_HASH = error("code.invalid_file_hash", "A file's `sha256` is not the digest of its `content`.");
    MISSING_SANDBOX = error("code.missing_sandbox", "A `code.run` step has no `sandbox`.");
    INVALID_SANDBOX = error("code.invalid_sandbox", "A `sandbox` does not deny `network`, or allows `env` or `fs`.");
    INVALID_CARDINALITY = error("parallel.invalid_cardinality", "`cardinality.kind` is not `matches_items`.");
    INVALID_BRANCHES = error("parallel.invalid_branches", "`maxBranches` is not an integer from 1 to 100.");
    INVALID_CONCURRENCY =
        error("parallel.invalid_concurrency", "`maxConcurrency` is not an integer from 1 to `maxBranches`.");
    INVALID_FAILURE_MODE = error("parallel.invalid_failure_mode", "`failureMode` is not `fail_fast` or `all_settled`.");
    INVALID_FAN_IN =
        error("parallel.invalid_fan_in", "`fanIn` is malformed, or the output's schema does not describe the branches' elements.");
    INVALID_FIXER = error("fixer.invalid_config", "`onFailure` or its `fixer` is not an object.");
    UNSUPPORTED_FIXER = error("fixer.unsupported_step", "A `fixer` is on a step other than `code.run`.");
    MISSING_FIXER_MODEL = error("fixer.model.missing", "A `fixer` names no `model`.");
    DISALLOWED_FIXER_MODEL = error("fixer.model.disallowed", "A fixer's `model` is not in `permissions.models`.");
    INVALID_FIXER_ATTEMPTS = error("fixer.max_attempts_invalid", "A fixer's `maxAttempts` is not an integer from 1.");
    MISSING_FIXER_SYSTEM = error("fixer.system_missing", "A `fixer` has no `system` prompt.");
    INVALID_REPAIR = error("repair.invalid_config", "A `repair` is not an object.");
    UNSUPPORTED_REPAIR = error("repair.unsupported_step", "A `repair` is on a step other than `ai.generate`.");
    INVALID_REPAIR_MODE = error("repair.invalid_mode", "A repair's `mode` is not `self` or `escalate`.");
    INVALID_REPAIR_ATTEMPTS =
        error("repair.invalid_max_attempts", "A repair's `maxAttempts` is not an integer from 1.");
    OUTPUT_MISMATCH = warning("output-mismatch", "The last step's type is not that of the workflow's output.");
    INVALID_EXPRESSION = error("expression.invalid", "An expression or its braces are malformed.");
    INVALID_ROOT = error("expression.invalid_root", "A path starts with a name that is not in scope.");
    INVALID_PATH = error("expression.invalid_path", "A segment of a path is malformed.");
    INVALID_FUNCTION = error("expression.invalid_function", "An expression calls a function that does not exist.");
    INVALID_FUNCTION_ARITY =
        error("expression.invalid_function_arity", "A function has the wrong number of arguments.");
    FORBIDDEN_SEGMENT = error("expression.forbidden_segment", "A key is `__proto__`, `constructor` or `prototype`.");
}
