//! Applies the fixes that findings carry.

use super::Finding;

/// `text` with the safe fixes of its `findings` applied and all else kept, and the number of edits.
///
/// Of fixes that overlap, the first is applied. A string shows one error at a time, so check the result again.
pub fn apply_fixes(text: &str, findings: &[Finding]) -> (String, usize) {
    let safe = findings.iter().filter(|finding| finding.fix_is_safe);
    let mut fixes: Vec<_> = safe.filter_map(|finding| finding.diagnostic.fix.as_ref()).collect();
    fixes.sort_by_key(|fix| fix.span.start);
    // Each alias of a faulty string reports it again.
    fixes.dedup_by(|later, earlier| later.span.start < earlier.span.end || later.span.start == earlier.span.start);

    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let (mut fixed, mut copied, mut edits) = (text[..text.len() - body.len()].to_owned(), 0, 0);
    for fix in fixes {
        if let Some((before, old)) = body.get(copied..fix.span.start).zip(body.get(fix.span.clone()))
            && old != fix.replacement
        {
            fixed.extend([before, &fix.replacement]);
            (copied, edits) = (fix.span.end, edits + 1);
        }
    }
    (fixed + &body[copied..], edits)
}
