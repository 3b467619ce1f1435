//! The rules that only a pipeline has.

use crate::lint::rules::define_rules;

define_rules! {
    YAML_SYNTAX = error("yaml_syntax", "The file is not one YAML document of plain data.");
    MISSING_FIELD = error("missing_field", "A required field is absent, null or empty.");
    INVALID_FIELD = error("invalid_field", "A field has a value of the wrong shape.");
    INVALID_SCHEMA = error("invalid_schema", "A step's schema is malformed.");
    DUPLICATE_STEP = error("duplicate_step", "Two steps of one list have the same name.");
    UNKNOWN_TYPE = error("unknown_type", "A step's type does not exist.");
    UNKNOWN_MODEL = error("unknown_model", "A model is not listed under `models`.");
    INVALID_CALLABLE = error("invalid_callable", "A callable is not written as `module:name`.");
    UNKNOWN_PARSER = error("unknown_parser", "A parser is neither listed under `parsers` nor a callable.");
    OUTPUT_COLLISION = error("output_collision", "The final output would overwrite a step's own file.");
    EXPR_SYNTAX = error("expr_syntax", "An expression is malformed.");
    EXPR_FORBIDDEN = error("expr_forbidden", "An expression uses Python that the whitelist lacks.");
    UNKNOWN_FUNCTION = error("unknown_function", "An expression calls something that is not a helper.");
    EXPR_ARITY = error("expr_arity", "A helper is given the wrong number of arguments.");
    UNKNOWN_ROOT = error("unknown_root", "An expression starts from a name other than `ctx`, `steps` or `env`.");
    UNKNOWN_STEP = error("unknown_step", "An expression reads a step, or a parallel child, that is not defined.");
    UNKNOWN_FIELD = error("unknown_field", "An expression reads a field that a step's schema lacks.");
    UNFINISHED_STEP = warning("unfinished-step", "An expression reads a step that cannot have finished.");
    UNKNOWN_CHILD = warning("unknown-child", "An expression reads a key that a parallel step's result never has.");
    MISSING_MODEL = warning("missing-model", "An `llm` step names no model.");
    MISSING_IF = warning("missing-if", "A `condition` step has no `if`.");
    BRANCH_IS_TEXT = warning("branch-is-text", "A branch is a string, which runs nothing.");
    UNKNOWN_ON_ERROR = warning("unknown-on-error", "An `on_error` is none of the three policies.");
    NESTED_ON_ERROR = warning("nested-on-error", "A nested step has an `on_error`, which is never read.");
    UNREAD_TEMPLATE = warning("unread-template", "A placeholder stands in a field that the step's type never reads.");
    UNUSABLE_NAME = warning("unusable-name", "A step's name is not a string.");
}
