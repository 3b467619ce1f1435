//! The rules that the formats share.

use super::Rule;

impl Rule {
    /// The rules that apply to the files of every dialect.
    pub fn shared() -> &'static [Self] {
        SHARED
    }
}

pub(crate) const SYNTAX: Rule = Rule::error("syntax", "A file of no known format is neither YAML nor JSON.");

pub(crate) const UNRECOGNISED: Rule = Rule::error("unrecognised", "A file is of no known format.");

pub(crate) const LIMIT: Rule = Rule::error("limit", "A file or an expression is too large or too deep.");

pub(crate) const MAYBE_SKIPPED: Rule =
    Rule::warning("maybe-skipped", "An expression reads a step that may have been skipped.");

pub(crate) const HOST_DIFFERS: Rule =
    Rule::warning("host-differs", "The format's own system is known to refuse or misread what flowexpr accepts.");

pub(crate) const CONSTANT_CONDITION: Rule =
    Rule::warning("constant-condition", "A condition is always true, or always false.");

pub(crate) const JSON_INTERPOLATION: Rule =
    Rule::warning("json-interpolation", "A value is pasted into hand-written JSON text without being escaped.");

pub(crate) const PADDED_VALUE: Rule =
    Rule::warning("padded-value", "White space around an interpolation turns its value into text.");

pub(crate) const MISSPELLED_KEY: Rule =
    Rule::warning("misspelled-key", "A key was probably meant as one that the format reads.");

pub(crate) const EMPTY_WORKFLOW: Rule = Rule::warning("empty-workflow", "A file defines nothing to run.");

pub(crate) const MORE_FINDINGS: Rule = Rule::warning("more-findings", "A file has more findings than are shown.");

/// The rules from `precedence` on are the engine's, and arrive as the warnings of a compiled program.
static SHARED: &[Rule] = &[
    SYNTAX,
    UNRECOGNISED,
    LIMIT,
    MAYBE_SKIPPED,
    HOST_DIFFERS,
    CONSTANT_CONDITION,
    JSON_INTERPOLATION,
    PADDED_VALUE,
    MISSPELLED_KEY,
    EMPTY_WORKFLOW,
    MORE_FINDINGS,
    Rule::warning("precedence", "Operators group in another way than they seem to."),
    Rule::warning("maybe-type", "An operand has a usable type only some of the time."),
    Rule::warning("unlisted-key", "A key is not among the properties that its schema lists."),
    Rule::warning("type-fault", "An expression does not fit the document's schemas."),
];
