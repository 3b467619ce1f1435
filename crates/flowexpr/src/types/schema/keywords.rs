//! The keywords of JSON Schema, by what the reader does with them.

/// These keywords say what type a value has.
pub(super) const TYPING: [&str; 15] = [
    "type",
    "format",
    "enum",
    "const",
    "items",
    "prefixItems",
    "additionalItems",
    "properties",
    "patternProperties",
    "additionalProperties",
    "anyOf",
    "oneOf",
    "allOf",
    "$ref",
    "required",
];

/// These keywords validate a value.
pub(super) const ASSERTIONS: [&str; 25] = [
    "nullable",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
    "uniqueItems",
    "contains",
    "minContains",
    "maxContains",
    "minProperties",
    "maxProperties",
    "propertyNames",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "not",
    "if",
    "then",
    "else",
];

/// These keywords cannot be checked, so a schema that has one is refused.
pub(super) const UNSUPPORTED: [&str; 4] = [
    "unevaluatedItems",
    "unevaluatedProperties",
    "$dynamicRef",
    "$recursiveRef",
];

/// These keywords rule out no value.
const ANNOTATIONS: [&str; 21] = [
    "title",
    "description",
    "default",
    "example",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
    "contentEncoding",
    "contentMediaType",
    "contentSchema",
    "externalDocs",
    "definitions",
    "$defs",
    "$schema",
    "$id",
    "$comment",
    "$vocabulary",
    "$anchor",
    "$dynamicAnchor",
    "$recursiveAnchor",
];

pub(super) fn all() -> impl Iterator<Item = &'static str> {
    TYPING.into_iter().chain(ASSERTIONS).chain(UNSUPPORTED)
}

pub(super) fn is_keyword(word: &str) -> bool {
    all().any(|keyword| keyword == word)
}

pub(super) fn is_annotation(word: &str) -> bool {
    word.starts_with("x-") || ANNOTATIONS.contains(&word)
}
