//! The results as JUnit XML: a test case for each scenario, and one for the coverage if that is required.

use super::{Case, Covered, Outcome};

pub fn render(cases: &[Case], covered: &Covered) -> String {
    let outcome = match &covered.shortfall {
        Some(shortfall) => Outcome::Failed(vec![shortfall.clone(), covered.listing.clone()]),
        None => Outcome::Passed,
    };
    let coverage = Case {
        name: "coverage".into(),
        outcome,
        warnings: Vec::new(),
    };
    let cases: Vec<_> = cases
        .iter()
        .chain(covered.is_required.then_some(&coverage))
        .collect();
    let count = |is_counted: fn(&Outcome) -> bool| {
        cases
            .iter()
            .filter(|case| is_counted(&case.outcome))
            .count()
    };
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  \
         <testsuite name=\"flowexpr\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
        cases.len(),
        count(|outcome| matches!(outcome, Outcome::Failed(_))),
        count(|outcome| matches!(outcome, Outcome::Broken(_))),
        count(|outcome| matches!(outcome, Outcome::Skipped)),
    );
    xml.extend(cases.into_iter().map(test_case));
    if !covered.listing.is_empty() {
        xml += &format!(
            "    <system-out>{}</system-out>\n",
            escape(&covered.listing)
        );
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

fn test_case(
    Case {
        name,
        outcome,
        warnings,
    }: &Case,
) -> String {
    let problem = |element: &str, text: &str| {
        let summary = escape(text.lines().next().unwrap_or_default());
        format!(
            "      <{element} message=\"{summary}\">{}</{element}>\n",
            escape(text)
        )
    };
    let mut inner = match outcome {
        Outcome::Passed => String::new(),
        Outcome::Skipped => "      <skipped message=\"it has no `expect`\"/>\n".to_owned(),
        Outcome::Failed(complaints) => problem("failure", &complaints.join("\n")),
        Outcome::Broken(failure) => problem("error", &failure.plain_text()),
    };
    if !warnings.is_empty() {
        inner += &format!(
            "      <system-err>{}</system-err>\n",
            escape(&warnings.join("\n"))
        );
    }
    let start = format!(
        "    <testcase classname=\"flowexpr\" name=\"{}\"",
        escape(name)
    );
    if inner.is_empty() {
        format!("{start}/>\n")
    } else {
        format!("{start}>\n{inner}    </testcase>\n")
    }
}

/// Makes `text` fit for an attribute or an element. XML 1.0 cannot hold most control characters even as references.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    // CI servers take `[[ATTACHMENT|path]]` in a test's output as an order to publish that file.
    for c in text.replace("[[ATTACHMENT|", "[[ATTACHMENT |").chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\n' => escaped.push(c),
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                escaped.push(char::REPLACEMENT_CHARACTER)
            }
            _ => escaped.push(c),
        }
    }
    escaped
}
