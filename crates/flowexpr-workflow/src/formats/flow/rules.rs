//! The findings of `flow` documents. Those named after a kind of error come from the engine.

use crate::lint::rules::define_rules;

define_rules! {
    SYNTAX = error("syntax", "The file, a template, a condition or a type is malformed.");
    STRUCTURE = error("structure", "A required key is absent, or a key is unknown or has the wrong shape.");
    DUPLICATE_ID = error("duplicate_id", "A step has the id of an earlier one.");
    UNQUOTED_TYPE = error("unquoted_type", "A type expression is not in quotes.");
    UNKNOWN_NAME = error("unknown_name", "A root, input or step does not exist.");
    NOT_READY = error("not_ready", "A step reads or needs a step that may not have ended.");
    UNKNOWN_FUNCTION = error("unknown_function", "A filter does not exist.");
    ARITY = error("arity", "A filter has the wrong number of arguments.");
    TYPE = error("type", "A value can never have the type that its place needs.");
    MISSING = error("missing", "A path has a key that the declared type rules out.");
    ARGUMENT = error("argument", "A literal argument is unusable, such as a malformed pattern.");
    OVERFLOW = error("overflow", "A number or a duration is out of range.");
    UNQUOTED_SHELL = warning("unquoted-shell", "An interpolation puts text where a shell could run it as code.");
}
