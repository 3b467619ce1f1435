//! The rules that the formats share.

use super::Rule;

impl Rule {
    /// The rules that apply to the files of every dialect.
    pub fn shared() -> &'static [Self] {
        ALL
    }
}

/// Defines a constant for each rule, and `ALL`, so that no rule can be missing from that list.
macro_rules! define_rules {
    ($($name:ident = $severity:ident($code:literal, $summary:literal);)*) => {
        $(pub(crate) const $name: crate::lint::Rule = crate::lint::Rule::$severity($code, $summary);)*
        pub(crate) const ALL: &[crate::lint::Rule] = &[$($name),*];
    };
}
pub(crate) use define_rules;

define_rules! {
    SYNTAX = error("syntax", "A file of no known format is neither YAML nor JSON.");
    UNRECOGNISED = error("unrecognised", "A file is of no known format.");
    LIMIT = error("limit", "A file or an expression is too large or too deep.");
    MAYBE_SKIPPED = warning("maybe-skipped", "An expression reads a step that may have been skipped.");
    HOST_DIFFERS =
        warning("host-differs", "The format's own system is known to refuse or misread what flowexpr accepts.");
    CONSTANT_CONDITION = warning("constant-condition", "A condition is always true, or always false.");
    JSON_INTERPOLATION =
        warning("json-interpolation", "A value is pasted into hand-written JSON text without being escaped.");
    PADDED_VALUE = warning("padded-value", "White space around an interpolation turns its value into text.");
    MISSPELLED_KEY = warning("misspelled-key", "A key was probably meant as one that the format reads.");
    EMPTY_WORKFLOW = warning("empty-workflow", "A file defines nothing to run.");
    MORE_FINDINGS = warning("more-findings", "A file has more findings than are shown.");
    // The rest are the engine's, and arrive as a program's warnings.
    PRECEDENCE = warning("precedence", "Operators group in another way than they seem to.");
    TEMPLATE_BLOCK = warning("template-block", "A block of Jinja stands in a template, where it is only text.");
    MAYBE_TYPE = warning("maybe-type", "An operand has a usable type only some of the time.");
    UNLISTED_KEY = warning("unlisted-key", "A key is not among the properties that its schema lists.");
    TYPE_FAULT = warning("type-fault", "An expression does not fit the document's schemas.");
}
