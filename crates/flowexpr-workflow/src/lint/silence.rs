//! Finds the comments that silence warnings, such as `# flowexpr: allow maybe-skipped, precedence`.

use std::collections::HashSet;

use crate::document::Document;

const MARKER: &str = "flowexpr: allow ";

/// Each line that has such a comment, with each code that it names. A reason may follow the codes.
pub(super) fn allowed_on_lines(document: &Document) -> HashSet<(usize, &str)> {
    let mut allowed = HashSet::new();
    for comment in document.comments() {
        if let Some((_, codes)) = document.text()[comment.clone()].split_once(MARKER) {
            let line = document.position(comment.start).line;
            allowed.extend(
                codes
                    .split([',', ' ', '\t', '\r', ':', ';'])
                    .map(|code| (line, code)),
            );
        }
    }
    allowed
}
