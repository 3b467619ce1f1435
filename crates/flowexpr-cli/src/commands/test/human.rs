//! The results as people read them: a line for each scenario, and then the coverage and the totals.

use super::{Case, Covered, Outcome};
use crate::report::{count, indented};

pub fn render(cases: &[Case], covered: &Covered) -> String {
    let mut text = String::new();
    for Case {
        name,
        outcome,
        warnings,
    } in cases
    {
        text += &match outcome {
            Outcome::Passed => format!("ok       {name}\n"),
            Outcome::Skipped => format!("skipped  {name} (it has no `expect`)\n"),
            Outcome::Failed(_) | Outcome::Broken(_) => format!("FAILED   {name}\n"),
        };
        let complaints = if let Outcome::Failed(complaints) = outcome {
            &complaints[..]
        } else {
            &[]
        };
        text.extend(
            complaints
                .iter()
                .chain(warnings)
                .map(|remark| indented(remark, 2)),
        );
    }
    let passed = cases
        .iter()
        .filter(|case| matches!(case.outcome, Outcome::Passed))
        .count();
    let failed = cases.iter().filter(|case| case.has_failed()).count();
    if passed + failed > 0 {
        text += &format!(
            "\n{}{}: {passed} passed, {failed} failed.\n",
            covered.listing,
            count(passed + failed, "scenario")
        );
        text.extend(
            covered
                .shortfall
                .iter()
                .map(|shortfall| format!("{shortfall}\n")),
        );
    }
    text
}
