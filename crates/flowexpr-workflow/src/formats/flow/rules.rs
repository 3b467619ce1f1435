//! The findings of `flow` documents. Those named after a kind of error come from the engine.

use crate::lint::Rule;

pub const STRUCTURE: Rule = Rule::error(
    "structure",
    "A required key is absent, or a key is unknown or has the wrong shape.",
);
pub const DUPLICATE_ID: Rule = Rule::error("duplicate_id", "A step has the id of an earlier one.");
pub const UNQUOTED_TYPE: Rule = Rule::error("unquoted_type", "A type expression is not in quotes.");
pub const UNKNOWN_NAME: Rule = Rule::error("unknown_name", "A root, input or step does not exist.");
pub const NOT_READY: Rule = Rule::error(
    "not_ready",
    "A step reads or needs a step that may not have ended.",
);
pub const TYPE: Rule = Rule::error(
    "type",
    "A value can never have the type that its place needs.",
);
pub const UNQUOTED_SHELL: Rule = Rule::warning(
    "unquoted-shell",
    "An interpolation puts text where a shell could run it as code.",
);

pub const ALL: &[Rule] = &[
    Rule::error(
        "syntax",
        "The file, a template, a condition or a type is malformed.",
    ),
    STRUCTURE,
    DUPLICATE_ID,
    UNQUOTED_TYPE,
    UNKNOWN_NAME,
    NOT_READY,
    Rule::error("unknown_function", "A filter does not exist."),
    Rule::error("arity", "A filter has the wrong number of arguments."),
    TYPE,
    Rule::error(
        "missing",
        "A path has a key that the declared type rules out.",
    ),
    Rule::error(
        "argument",
        "A literal argument is unusable, such as a malformed pattern.",
    ),
    Rule::error("overflow", "A number or a duration is out of range."),
    UNQUOTED_SHELL,
];
