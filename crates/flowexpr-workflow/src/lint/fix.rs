//! Applies the fixes that findings carry.

use std::collections::BTreeMap;

use super::Finding;
use crate::document::Node;
use crate::document::text::without_bom;

/// Marks a fix as unsafe if an alias also puts its string in a place where that string has no fault.
///
/// There the string may be a shell command or a prompt, in which `&&` must stay.
pub(super) fn distrust_fixes_in_aliases(root: &Node, findings: &mut [Finding]) {
    let place_of = |finding: &Finding| {
        Some(
            finding
                .diagnostic
                .fix
                .as_ref()
                .filter(|_| finding.fix_is_safe)?
                .span
                .start,
        )
    };
    // For each fix, this is how many more times it was reported than its string is used.
    let mut surplus = BTreeMap::<usize, isize>::new();
    for place in findings.iter().filter_map(place_of) {
        *surplus.entry(place).or_default() += 1;
    }
    if surplus.is_empty() {
        return;
    }
    // A top-level key that starts with `x-` only holds anchors for other places to use.
    let mut open: Vec<_> = match root.as_map() {
        Some(top) => top
            .iter()
            .filter(|(key, _)| !key.starts_with("x-"))
            .map(|(_, entry)| entry.value())
            .collect(),
        None => vec![root],
    };
    while let Some(node) = open.pop() {
        if node.as_str().is_some() {
            for (_, count) in surplus.range_mut(node.span()) {
                *count -= 1;
            }
        }
        open.extend(node.as_list().unwrap_or_default());
        open.extend(node.entries().map(|(_, entry)| entry.value()));
    }
    for finding in findings {
        finding.fix_is_safe = place_of(finding).is_some_and(|place| surplus[&place] >= 0);
    }
}

/// `text` with the safe fixes of its `findings` applied and all else kept, and the number of edits.
///
/// Of fixes that overlap, the first is applied. One fix may uncover another fault, so check the result again.
pub fn apply_fixes(text: &str, findings: &[Finding]) -> (String, usize) {
    let safe = findings.iter().filter(|finding| finding.fix_is_safe);
    let mut fixes: Vec<_> = safe
        .filter_map(|finding| finding.diagnostic.fix.as_ref())
        .collect();
    fixes.sort_by_key(|fix| fix.span.start);
    // Each alias of a faulty string reports it again.
    fixes.dedup_by(|later, earlier| {
        later.span.start < earlier.span.end || later.span.start == earlier.span.start
    });

    let body = without_bom(text);
    let mut fixed = text[..text.len() - body.len()].to_owned();
    let mut copied = 0;
    let mut edits = 0;
    for fix in fixes {
        if let Some((before, old)) = body
            .get(copied..fix.span.start)
            .zip(body.get(fix.span.clone()))
            && old != fix.replacement
        {
            fixed.extend([before, &fix.replacement]);
            copied = fix.span.end;
            edits += 1;
        }
    }
    (fixed + &body[copied..], edits)
}
