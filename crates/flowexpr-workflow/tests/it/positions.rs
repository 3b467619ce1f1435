//! The positions in a file of its nodes and of the errors in its expressions.

use flowexpr::{Dialect, Engine, KeyPath, Segment};
use flowexpr_workflow::internals::LineIndex;
use flowexpr_workflow::{Document, Format, Options};
use proptest::prelude::*;

use crate::yaml;

/// The file's text for `needle` in the string under the key `k`.
fn written<'d>(document: &'d Document, needle: &str) -> &'d str {
    let node = document.root().get("k").unwrap();
    let start = node.as_str().unwrap().find(needle).unwrap();
    &document.text()[document.offsets(node).span(start..start + needle.len())]
}

#[test]
fn a_token_is_found_in_every_yaml_style() {
    for scalar in [
        "é one\n  two\n\n  TOKEN end",
        "'it''s ''é''\n\n   TOKEN'",
        "\"\\t\\\"\\x41\\u00e9\\U0001F600\\ud83d\\ude00\\N\\_\\u0020 a\\\n   \\ b\\n TOKEN\"",
        "| # a comment\n\n  é\n    # deeper\n  TOKEN\n",
        "&anchor !!str >2-\n     é\n  a\n  b\n\n  TOKEN\n\n",
    ] {
        for line_break in ["\n", "\r\n"] {
            let document = yaml(&format!("é: 1\nk: {scalar}\nz: 2\n").replace('\n', line_break));
            assert_eq!(written(&document, "TOKEN"), "TOKEN", "{scalar}");
        }
    }
}

#[test]
fn a_span_covers_whole_escapes() {
    let document = Document::parse(
        r#"{"k": "\ud83d\ude00\n{{ a[\"\u00e9\"]\/ }}"}"#,
        Options::new(Format::Json),
    )
    .unwrap();
    assert_eq!(written(&document, "\"é\""), r#"\"\u00e9\""#);
    assert_eq!(written(&document, "😀\n"), r"\ud83d\ude00\n");
    assert_eq!(written(&yaml("k: 'a[''b'']'"), "'b'"), "''b''");
}

#[test]
fn the_end_of_a_string_is_before_its_closing_quote() {
    let document = yaml("- 'ab'\n- ''\n");
    let [full, empty] = document.root().as_list().unwrap() else {
        panic!("two elements")
    };
    assert_eq!(
        (
            document.offsets(full).span(2..2),
            document.offsets(empty).span(0..0)
        ),
        (5..5, 10..10)
    );
}

#[test]
fn nodes_keys_aliases_and_comments_have_spans() {
    let document = yaml("a: &x\n  - [1, 2] # two\n  - |\n    text\n\n'b': *x\n");
    let text = |span| &document.text()[span];
    let entry = document.root().as_map().unwrap().entry("b").unwrap();
    assert_eq!(text(entry.key().span()), "'b'");
    assert_eq!(text(entry.value().alias_span().unwrap()), "*x");
    assert_eq!(
        text(entry.value().span()),
        "- [1, 2] # two\n  - |\n    text"
    );
    let at = |index| {
        document.root().at(&KeyPath(vec![
            Segment::Key("b".into()),
            Segment::Index(index),
        ]))
    };
    assert_eq!(text(at(0).unwrap().span()), "[1, 2]");
    assert_eq!(text(at(1).unwrap().span()), "|\n    text");
    assert!(at(2).is_none());
    assert_eq!(text(document.comments()[0].clone()), "# two");
}

#[test]
fn lines_end_in_three_ways_and_columns_count_code_points() {
    let text = "a\r\nb\rc\n😀é!\n";
    let lines = LineIndex::new(text);
    let position = |needle| lines.position(text, text.find(needle).unwrap()).to_string();
    assert_eq!(
        ["a", "b", "c", "!"].map(position),
        ["1:1", "2:1", "3:1", "4:3"]
    );
    assert_eq!(lines.position(text, usize::MAX).to_string(), "5:1");
    assert_eq!(
        [0, 2, 6].map(|line| lines.line_start(line)),
        [None, Some(3), None]
    );
}

#[test]
fn a_fix_is_escaped_as_its_scalar_needs() {
    let fixed = |text: &str| {
        let document = yaml(text);
        let error = Engine::new(Dialect::Flow)
            .template(&document.to_data().unwrap())
            .unwrap_err();
        let fix = document.locate(error.diagnostic()).fix?;
        Some(format!(
            "{}{}{}",
            &text[..fix.span.start],
            fix.replacement,
            &text[fix.span.end..]
        ))
    };
    assert_eq!(
        fixed("k: '{{ input.größe }}'").as_deref(),
        Some(r#"k: '{{ input["größe"] }}'"#)
    );
    assert_eq!(
        fixed(r#"k: "{{ input.größe }}""#).unwrap(),
        r#"k: "{{ input[\"größe\"] }}""#
    );
    assert_eq!(fixed(r#"k: '{{ "\d" }}'"#).unwrap(), r#"k: '{{ "\\d" }}'"#);
    assert_eq!(
        fixed(r#"k: "{{ '\\d' }}""#).unwrap(),
        r#"k: "{{ '\\\\d' }}""#
    );
}

proptest! {
    #[test]
    fn a_token_is_found_after_any_escapes_and_folds(
        before in r#"(a|é| |\t|\n  |\r\n   |\n\n |\\\n  |\\ |\\n|\\\\|\\"|\\x20|\\u2028|\\ud83d\\ude00|'){0,12}"#,
    ) {
        let document = yaml(&format!("k: \"{before}TOKEN{before}\""));
        prop_assert_eq!(written(&document, "TOKEN"), "TOKEN");
    }

    #[test]
    fn no_text_breaks_the_reader(text in r#"(- |: |\? |\n| |\t|\r|&a |\*a|<<|!!str |! |\[|\]|\{|\}|,|\||>|\+|2|#|"|'|\\|é|a|---){0,14}"#) {
        if let Ok(document) = Document::parse(&text, Options::new(Format::Yaml)) {
            let mut nodes = vec![document.root()];
            while let Some(node) = nodes.pop() {
                let inner = document.offsets(node).span(0..node.as_str().map_or(0, str::len));
                prop_assert!(text.get(node.span()).is_some() && text.get(inner).is_some());
                nodes.extend(node.as_list().unwrap_or_default());
                nodes.extend(node.as_map().into_iter().flat_map(|map| map.iter()).flat_map(|(_, e)| [e.key(), e.value()]));
            }
        }
    }
}
