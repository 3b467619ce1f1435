//! The reference of each dialect's functions, which comes from their definitions.

use flowexpr::{Data, Dialect, Engine, Filter, Function, Type};
use flowexpr_testkit::manual;
use serde_json::json;

fn row(function: &Function) -> String {
    let code = |text: &str| format!("`{text}`");
    let signatures: Vec<_> = function
        .usage()
        .iter()
        .map(|signature| code(signature))
        .collect();
    let (source, result) = function.example();
    let example = format!("{} gives {}", code(source), code(result));
    let cells = [
        code(function.name()),
        signatures.join("<br>"),
        format!("{}<br>{example}", function.doc()),
    ];
    format!(
        "| {} |\n",
        cells.map(|cell| cell.replace('|', "\\|")).join(" | ")
    )
}

fn reference(dialect: Dialect) -> String {
    let table = |(subject, functions): &(&str, &[Function])| {
        let rows: String = functions.iter().map(row).collect();
        format!(
            "\n### {subject}\n\n| Name | Takes and gives | Meaning |\n| --- | --- | --- |\n{rows}"
        )
    };
    dialect
        .functions()
        .iter()
        .map(table)
        .chain(["\n".to_owned()])
        .collect()
}

#[test]
fn the_manual_lists_every_function() {
    // `flow-core` has the filters of `flow`.
    let has_own =
        |dialect: &Dialect| !dialect.functions().is_empty() && *dialect != Dialect::FlowCore;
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
        for function in dialect
            .functions()
            .iter()
            .flat_map(|(_, functions)| *functions)
        {
            let (source, result) = function.example();
            assert_eq!(
                Engine::new(dialect)
                    .expression(source)
                    .unwrap()
                    .eval_json("{}")
                    .unwrap(),
                result,
                "{source}"
            );
        }
    }
}

#[test]
fn the_reference_for_a_prompt_names_every_function_in_8_kb() {
    for dialect in Dialect::ALL {
        let text = Engine::new(dialect).reference();
        assert!(text.len() <= 8_000, "{dialect} takes {} bytes", text.len());
        let words: Vec<_> = text
            .split(|next: char| !next.is_alphanumeric() && next != '_')
            .collect();
        for function in dialect
            .functions()
            .iter()
            .flat_map(|(_, functions)| *functions)
        {
            assert!(
                words.contains(&function.name()),
                "{dialect} lacks {}",
                function.name()
            );
        }
    }
    let text = Engine::new(Dialect::Flow).reference();
    for call in [
        "slice(start, end?)",
        "clamp(low, high)",
        "zip(other)",
        "range(end?)",
        "- entries: ",
    ] {
        assert!(text.contains(call), "{call}");
    }
}

#[test]
fn what_the_reference_recommends_compiles() {
    for dialect in Dialect::ALL {
        let (engine, mut count) = (Engine::new(dialect), 0);
        let text = engine.reference();
        let mended = text
            .lines()
            .flat_map(|line| line.split(" => ").skip(1))
            .map(|rest| rest.split("; ").next().unwrap());
        let notes = text
            .split_once("## Filters\n")
            .into_iter()
            .flat_map(|(_, filters)| filters.lines().skip(1));
        for source in mended
            .chain(notes)
            .flat_map(|line| line.split('`').skip(1).step_by(2))
        {
            engine.expression(source).unwrap();
            count += 1;
        }
        assert!(count >= 3, "{dialect} has {count} examples");
    }
}

#[test]
fn the_reference_ends_with_what_the_host_declares() {
    let line =
        json!({"type": "object", "properties": {"unit price": "float", "parts": {"$ref": "#"}}});
    let order = json!({"type": "object", "properties": {"id": "int", "tags": "list[enum[a, b]]"}, "required": ["id"]});
    let [line, order, string] =
        [line, order, json!("string")].map(|schema| Type::new(&schema).unwrap());
    let slug = Filter::new(
        "acme.slug",
        string.clone(),
        [order.clone()],
        string,
        1,
        |_, _| Ok(Data::Null),
    )
    .unwrap();
    let engine = Engine::new(Dialect::Flow).with_filter(slug.with_doc("For\na URL."));
    let text = engine
        .with_types([("order", order), ("line", line)])
        .reference();
    let order = "{id: int, tags?: list[enum[a, b]]}";
    assert!(
        text.contains(&format!(
            "- string | acme.slug({order}) gives string. For a URL.\n"
        )),
        "{text}"
    );
    assert!(
        text.contains(&format!(
            "- order: {order}\n- line: {{\"unit price\"?: float, parts?: {{"
        )),
        "{text}"
    );
}
