//! The manual has an entry for every rule, and each entry's example gives its finding.

use std::collections::BTreeSet;
use std::fs;

use flowexpr::Dialect;
use flowexpr_testkit::lwir;
use flowexpr_workflow::{LocalFiles, Profile, Rule, check};

/// The code of each entry on a page, with its example if it has one.
fn entries(page: &str) -> Vec<(String, Option<String>)> {
    let text =
        fs::read_to_string(format!("{}/../../docs/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let entry = |entry: &str| {
        let (code, body) = entry.split_once('`').unwrap();
        let block = body.split("\n#").next().unwrap().split("```").nth(1);
        (
            code.to_owned(),
            block.map(|block| block.split_once('\n').unwrap().1.to_owned()),
        )
    };
    // A rule that needs no example may be a row of a table whose first column is `Code`.
    let tables = text
        .split("\n| Code |")
        .skip(1)
        .flat_map(|table| table.split("\n\n").next().unwrap().lines());
    let rows = tables
        .filter_map(|row| Some((row.strip_prefix("| `")?.split_once('`')?.0.to_owned(), None)));
    text.split("\n### `")
        .skip(1)
        .map(entry)
        .chain(rows)
        .collect()
}

/// What is amiss on the page of `rules`.
fn faults(page: &str, dialect: Option<Dialect>, rules: &[Rule]) -> Vec<String> {
    let entries = entries(page);
    let documented: BTreeSet<_> = entries.iter().map(|(code, _)| code.as_str()).collect();
    let absent = rules.iter().filter(|rule| !documented.contains(rule.code));
    let mut faults: Vec<_> = absent
        .map(|rule| format!("{page} has no entry for `{}`", rule.code))
        .collect();
    assert!(
        entries.iter().any(|(_, example)| example.is_some()),
        "{page} has no examples"
    );
    for (code, example) in &entries {
        let Some(rule) = rules
            .iter()
            .chain(Rule::shared())
            .find(|rule| rule.code == code)
        else {
            faults.push(format!(
                "{page} has an entry for `{code}`, which is no rule"
            ));
            continue;
        };
        let Some(example) = example else { continue };
        let is_lwir = dialect == Some(Dialect::Lwir) || example.contains("littleworkflow.dev");
        let document = serde_json::from_str(example).ok().filter(|_| is_lwir);
        let example = &document.map_or(example.clone(), |document| {
            lwir::completed(document).to_string()
        });
        // An example is the only file of its repository.
        let mut profile = Profile::default();
        profile.files = LocalFiles::from_iter([("example", example.as_str())]);
        let findings = check(example, dialect, &profile);
        if !findings
            .iter()
            .any(|finding| finding.code() == code && finding.diagnostic.severity == rule.severity)
            || findings
                .iter()
                .any(|finding| finding.code() != code && finding.is_error())
        {
            let found: Vec<_> = findings
                .iter()
                .map(|finding| finding.to_json().to_string())
                .collect();
            faults.push(format!(
                "in {page}, the example of `{code}` gives [{}]",
                found.join(", ")
            ));
        }
    }
    faults
}

#[test]
fn every_rule_has_an_entry_whose_example_gives_it() {
    let mut all = faults("rules.md", None, Rule::shared());
    // `flow-core` has the rules of `flow`.
    for dialect in Dialect::ALL
        .into_iter()
        .filter(|&dialect| dialect != Dialect::FlowCore)
    {
        all.extend(faults(
            &format!("rules/{dialect}.md"),
            Some(dialect),
            Rule::of(dialect),
        ));
    }
    assert!(all.is_empty(), "{}", all.join("\n"));
}
