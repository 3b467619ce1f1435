//! Parses floats. The standard library does that with a table of 10 KB, so a tiny build asks its host instead.

use std::sync::OnceLock;

use super::features::IS_TINY;

static PARSER: OnceLock<fn(&str) -> Option<f64>> = OnceLock::new();

/// Gives a tiny build its parser. That must agree with `str::parse`, except that the only word it needs is `Infinity`.
pub fn set_float_parser(parser: fn(&str) -> Option<f64>) {
    PARSER.get_or_init(|| parser);
}

/// The float nearest to the decimal number `text`.
#[inline]
pub(crate) fn parse_float(text: &str) -> Option<f64> {
    if IS_TINY {
        PARSER.get().expect("the host has set a parser")(text)
    } else {
        text.parse().ok()
    }
}
