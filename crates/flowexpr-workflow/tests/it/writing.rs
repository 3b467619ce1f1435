//! Writing data and rendered documents as YAML and JSON.

use flowexpr::{Context, Data, Dialect, Engine, ErrorKind, Scratch};
use flowexpr_workflow::{Document, Format, Options, YamlVersion, to_json, to_yaml};
use proptest::prelude::*;
use proptest::string::string_regex;

use crate::read;

fn render(text: &str, format: Format, context: &str) -> String {
    let document = Document::parse(text, Options::new(format)).unwrap();
    let program = Engine::new(Dialect::Flow)
        .template(&document.to_data().unwrap())
        .unwrap();
    let (context, scratch) = (Context::from_json(context).unwrap(), Scratch::new());
    document
        .write(
            &program
                .to_data(program.run(&context, &scratch).result.unwrap())
                .unwrap(),
            Dialect::Flow,
        )
        .unwrap()
}

#[test]
fn yaml_is_laid_out_in_blocks() {
    let data = r#"{"steps": [{"id": "a", "with": {"to": ["x", []], "body": "one\n\ntwo\n"}}, [1, 1e21]], "no": "1.0"}"#;
    let expected = "\
steps:
  - id: a
    with:
      to:
        - x
        - []
      body: |
        one

        two
  - - 1
    - 1.0e+21
\"no\": \"1.0\"
";
    assert_eq!(to_yaml(&Data::from_json(data).unwrap()).unwrap(), expected);
}

#[test]
fn json_is_indented() {
    let data = Data::from_json(r#"{"a": [1, {}], "b\"": []}"#).unwrap();
    assert_eq!(
        to_json(&data).unwrap(),
        "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\\\"\": []\n}\n"
    );
}

#[test]
fn what_did_not_change_keeps_its_spelling_and_data_gets_quotes() {
    let fixed = "on: yes\n200: 0755\npython: 3.10\nsince: 2027-01-02\n";
    let text = format!("{fixed}tagged: !!str 1\nanswer: '{{{{ answer }}}}'\n");
    assert_eq!(
        render(&text, Format::Yaml, r#"{"answer": "yes"}"#),
        format!("{fixed}tagged: \"1\"\nanswer: \"yes\"\n")
    );
    assert_eq!(
        render(r#"[1.0, "{{ 1.50 }}"]"#, Format::Json, "{}"),
        "[\n  1.0,\n  1.5\n]\n"
    );
}

#[test]
fn an_integer_beyond_64_bits_is_copied_or_refused_but_never_rounded() {
    let huge = "123456789012345678901234567890";
    assert_eq!(
        render(&format!("- {huge}"), Format::Yaml, "{}"),
        format!("- {huge}\n")
    );
    assert_eq!(
        to_json(&Data::from_json(huge).unwrap()).unwrap_err().kind(),
        ErrorKind::Overflow
    );
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        4 => string_regex(r#"(a|é|n|o|e|0|1|x|_| |  |\t|\n|\r|-|---|\.|:|#|,|\?|<<|~|null|true|\.inf|\[|\{|&|\*|!|\||>|%|'|"|\\|\x00|\x7F|\x85|\xA0|\u{2028}|\u{FEFF}|\u{FFFF}){0,6}"#).unwrap(),
        2 => string_regex(r"[a#:\- \t\n]{0,10}").unwrap(),
        1 => any::<String>(),
        1 => string_regex("[k\x01]{250,1100}").unwrap(),
    ]
}

fn data() -> impl Strategy<Value = Data> {
    let leaf = prop_oneof![
        1 => Just(Data::Null),
        1 => any::<bool>().prop_map(Data::from),
        1 => any::<i64>().prop_map(Data::from),
        1 => any::<u64>().prop_map(Data::from),
        1 => (-99_999..99_999, -30..30).prop_map(|(digits, power)| Data::Float(f64::from(digits) * 10f64.powi(power))),
        12 => text().prop_map(|text| Data::from(&*text)),
    ];
    leaf.prop_recursive(3, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Data::list),
            prop::collection::btree_map(text(), inner, 0..4).prop_map(Data::map),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn data_reads_back_the_same(data in data()) {
        let (yaml, expected) = (to_yaml(&data).unwrap(), Ok(data.to_string()));
        for yaml_version in [YamlVersion::V1_1, YamlVersion::V1_2] {
            let mut options = Options::new(Format::Yaml);
            options.yaml_version = yaml_version;
            prop_assert_eq!(&read(&yaml, options), &expected, "{}", yaml);
        }
        prop_assert_eq!(read(&to_json(&data).unwrap(), Options::new(Format::Json)), expected);
    }
}
