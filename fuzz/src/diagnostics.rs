//! Properties that hold for every error, warning and finding.

use std::ops::Range;

use flowexpr::{Diagnostic, Error};

#[track_caller]
pub fn assert_within(source: &str, span: &Range<usize>) {
    assert!(
        source.get(span.clone()).is_some(),
        "{span:?} is no part of {source:?}"
    );
}

/// Asserts that the spans of a diagnostic and its fix lie on character boundaries, and that it can be rendered safely.
pub fn assert_presentable(diagnostic: &Diagnostic) {
    let Diagnostic {
        source,
        span,
        fix,
        message,
        ..
    } = diagnostic;
    for span in fix.iter().map(|fix| &fix.span).chain([span]) {
        assert!(
            source.get(span.clone()).is_some(),
            "{span:?} is no part of the source of {diagnostic:?}"
        );
    }
    assert!(!message.is_empty(), "{diagnostic:?}");
    for drawn in [
        diagnostic.render(None, false),
        diagnostic.render_at("file", 1, 1, false),
    ] {
        assert!(
            !drawn.contains('\u{1b}'),
            "an escape would reach the terminal: {drawn:?}"
        );
    }
}

/// Asserts that an error can be rendered and written as JSON.
pub fn assert_reportable(error: &Error) {
    assert_presentable(error.diagnostic());
    let text = error.to_json().to_string();
    assert!(
        flowexpr::Data::from_json(&text).is_ok(),
        "{text} is not JSON"
    );
}
