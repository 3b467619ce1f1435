//! The reference of each dialect's functions, which comes from their definitions.

use flowexpr::{Dialect, Engine, Function};
use flowexpr_testkit::manual;

fn row(function: &Function) -> String {
    let code = |text: &str| format!("`{text}`");
    let signatures: Vec<_> = function.signatures().iter().map(|signature| code(signature)).collect();
    let (source, result) = function.example();
    let example = format!("{} gives {}", code(source), code(result));
    let cells = [code(function.name()), signatures.join("<br>"), format!("{}<br>{example}", function.doc())];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

fn reference(dialect: Dialect) -> String {
    let table = |(subject, functions): &(&str, &[Function])| {
        let rows: String = functions.iter().map(row).collect();
        format!("\n### {subject}\n\n| Name | Takes and gives | Meaning |\n| --- | --- | --- |\n{rows}")
    };
    dialect.functions().iter().map(table).chain(["\n".to_owned()]).collect()
}

#[test]
fn the_manual_lists_every_function() {
    // `flow-core` has the filters of `flow`.
    let has_own = |dialect: &Dialect| !dialect.functions().is_empty() && *dialect != Dialect::FlowCore;
    for dialect in Dialect::ALL.into_iter().filter(has_own) {
        let (marker, mut found) = (format!("<!-- functions: {dialect} -->\n"), false);
        for page in manual::pages() {
            manual::keep_current(&page, &marker, "<!-- end -->", |_| {
                found = true;
                reference(dialect)
            });
        }
        assert!(found, "no page lists the functions of {dialect}");
    }
}

#[test]
fn every_example_gives_its_result() {
    for dialect in Dialect::ALL {
        for function in dialect.functions().iter().flat_map(|(_, functions)| *functions) {
            let (source, result) = function.example();
            assert_eq!(Engine::new(dialect).expression(source).unwrap().eval_json("{}").unwrap(), result, "{source}");
        }
    }
}
