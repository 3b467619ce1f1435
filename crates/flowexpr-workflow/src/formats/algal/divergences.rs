//! Warns of programs that algal's own evaluator is known to refuse or misread.

use std::collections::HashSet;

use flowexpr::Data;
use flowexpr::internals::suggest::quote;

use super::envelope::Checked;
use crate::document::Site;
use crate::lint::Diagnostics;
use crate::lint::rules::HOST_DIFFERS;

/// Warns of a program that reads an optional port. algal checks a program again on each run, against only the ports
/// that got a value. A `many` port always gets one.
pub(super) fn check_optional_ports(
    diagnostics: &mut Diagnostics<'_>,
    cell: &Site<'_>,
    checked: &Checked<'_>,
) {
    let flag_of = |port, flag| cell.get("inputs")?.get(port)?.get(flag)?.as_bool();
    let references = checked.program().references();
    let mut seen = HashSet::new();
    for port in references.iter().filter_map(|reference| reference.key(0)) {
        if flag_of(port, "optional") == Some(true)
            && flag_of(port, "many") != Some(true)
            && seen.insert(port)
        {
            let message = format!(
                "algal refuses this program in any run where the optional port {} is empty",
                quote(port)
            );
            diagnostics.report(&HOST_DIFFERS, &checked.site, message).at_run().help([format!(
                r#"a computed name is looked up only when it is read: `["get", ["quote", {}]]`"#,
                Data::from(port)
            )]);
        }
    }
}

/// Warns of each number in `program` that algal's JSON parser rounds to another float.
pub(super) fn check_numbers(diagnostics: &mut Diagnostics<'_>, program: &Site<'_>) {
    let text = diagnostics.document.text();
    program.for_each_leaf(&mut |leaf| {
        if let Some(&Data::Float(exact)) = leaf.node.as_scalar()
            && read_hastily(&text[leaf.node.span()]).is_some_and(|hasty| hasty != exact.abs())
        {
            diagnostics
                .report(
                    &HOST_DIFFERS,
                    leaf,
                    "algal reads this number one unit in the last place off",
                )
                .help(["up to 15 digits, with an exponent near zero, are read exactly"]);
        }
    });
}

/// The magnitude that comes of rounding a number's digits first and scaling them afterwards, as algal does.
fn read_hastily(number: &str) -> Option<f64> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let mantissa = mantissa.trim_start_matches('-');
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}").parse::<u64>().ok()? as f64;
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
    let scale = format!("1e{}", exponent.abs())
        .parse::<f64>()
        .ok()
        .filter(|scale| scale.is_finite())?;
    Some(if exponent < 0 {
        digits / scale
    } else {
        digits * scale
    })
}
