//! Reading YAML files.

use flowexpr::{Data, ErrorKind};
use flowexpr_workflow::{Content, Foreign, Format, Options, Style, YamlVersion, decode};

use crate::{read, yaml};

fn new() -> Options {
    Options::new(Format::Yaml)
}

fn old() -> Options {
    let mut options = new();
    options.yaml_version = YamlVersion::V1_1;
    options.last_key_wins = true;
    options
}

#[test]
fn plain_scalars_follow_the_chosen_version() {
    for (text, in_1_2, in_1_1) in [
        ("~", "null", "null"),
        ("True", "true", "true"),
        ("tRue", r#""tRue""#, r#""tRue""#),
        ("no", r#""no""#, "false"),
        ("ON", r#""ON""#, "true"),
        ("y", r#""y""#, r#""y""#),
        ("+12", "12", "12"),
        ("0755", "755", "493"),
        ("089", "89", r#""089""#),
        ("0o17", "15", r#""0o17""#),
        ("0x1F", "31", "31"),
        ("-0x1F", r#""-0x1F""#, "-31"),
        ("0b101", r#""0b101""#, "5"),
        ("1_000", r#""1_000""#, "1000"),
        ("0_b1", r#""0_b1""#, r#""0_b1""#),
        ("._1", r#""._1""#, r#""._1""#),
        ("1:3_0", r#""1:3_0""#, r#""1:3_0""#),
        ("1:30", r#""1:30""#, "90"),
        ("1:30.5", r#""1:30.5""#, "90.5"),
        ("8080:80", r#""8080:80""#, r#""8080:80""#),
        ("25e-1", "2.5", r#""25e-1""#),
        ("2.5e-1", "0.25", "0.25"),
        (".5", "0.5", "0.5"),
        ("1.2.3", r#""1.2.3""#, r#""1.2.3""#),
        ("inf", r#""inf""#, r#""inf""#),
        ("2027-01-02", r#""2027-01-02""#, r#""2027-01-02""#),
        ("'1'", r#""1""#, r#""1""#),
        ("!!str 1", r#""1""#, r#""1""#),
        ("! 1", r#""1""#, r#""1""#),
        ("!!int '1'", "1", "1"),
    ] {
        assert_eq!(read(text, new()).unwrap(), in_1_2, "{text} in 1.2");
        assert_eq!(read(text, old()).unwrap(), in_1_1, "{text} in 1.1");
    }
}

#[test]
fn integers_are_exact() {
    let text =
        "[-9223372036854775808, 0018446744073709551615, 9007199254740993, 0xFFFFFFFFFFFFFFFE]";
    let exact = "[-9223372036854775808,18446744073709551615,9007199254740993,18446744073709551614]";
    assert_eq!(read(text, new()).unwrap(), exact);
    assert!(matches!(
        yaml("-9223372036854775808").root().as_scalar(),
        Some(Data::Int(i64::MIN))
    ));
}

#[test]
fn a_key_is_named_by_its_text() {
    assert_eq!(
        read("{on: a, 0x10: b, 1.50: c, ~: d}", old()).unwrap(),
        r#"{"on":"a","0x10":"b","1.50":"c","~":"d"}"#
    );
}

#[test]
fn styles_are_kept() {
    let document = yaml("- a\n- 'a'\n- \"a\"\n- |\n  a\n- >\n  a\n- [a]\n- a: b\n");
    let styles: Vec<_> = document
        .root()
        .as_list()
        .unwrap()
        .iter()
        .map(|node| node.style())
        .collect();
    use Style::*;
    assert_eq!(
        styles,
        [
            Plain,
            SingleQuoted,
            DoubleQuoted,
            Literal,
            Folded,
            Flow,
            Block
        ]
    );
}

#[test]
fn own_keys_outrank_merged_ones_and_the_first_merged_map_outranks_the_second() {
    let text =
        "- &a {x: 1, y: 1, z: 1}\n- &b {y: 2, w: 2}\n- {x: 0, <<: [*a, *b], z: 0}\n- {'<<': *b}";
    let expected =
        r#"[{"x":1,"y":1,"z":1},{"y":2,"w":2},{"x":0,"y":1,"z":0,"w":2},{"<<":{"y":2,"w":2}}]"#;
    assert_eq!(read(text, new()).unwrap(), expected);
    assert_eq!(
        read("{<<: {a: 1}, <<: {a: 2}}", new()).unwrap(),
        r#"{"a":2}"#
    );
    assert!(
        read("<<: 1", new())
            .unwrap_err()
            .message
            .contains("takes a map")
    );
}

#[test]
fn a_repeated_key_is_an_error_unless_the_last_may_win() {
    let text = "a: 1\nb: 2\na: 3\n";
    let error = read(text, new()).unwrap_err();
    assert_eq!((error.kind, error.span), (ErrorKind::Syntax, 10..11));
    assert_eq!(read(text, old()).unwrap(), r#"{"a":3,"b":2}"#);
    assert!(read("{<<: {a: 0}, a: 1, a: 2}", new()).is_err());
}

#[test]
fn a_file_holds_one_document() {
    assert_eq!(read("# nothing\n", new()).unwrap(), "null");
    assert_eq!(read("---\na: 1\n---\n", new()).unwrap(), r#"{"a":1}"#);
    assert!(
        read("a: 1\n---\nb: 2\n", new())
            .unwrap_err()
            .message
            .contains("more than one")
    );
}

#[test]
fn what_is_not_data_stays_in_the_tree_and_fails_to_convert() {
    for (value, expected) in [
        ("{{ a.b }}", Foreign::UnquotedInterpolation),
        ("{[1]: 2}", Foreign::CollectionKey),
        (".inf", Foreign::Number),
        ("1e999", Foreign::Number),
        ("!Ref x", Foreign::Tag),
        ("!!set {a}", Foreign::Tag),
        ("!!int x", Foreign::Tag),
    ] {
        let document = yaml(&format!("steps:\n  - to: {value}\n    id: a\n"));
        let step = &document.root().get("steps").unwrap().as_list().unwrap()[0];
        assert!(
            matches!(step.get("to").unwrap().content(), Content::Foreign(found) if *found == expected),
            "{value}"
        );
        assert_eq!(step.get("id").unwrap().as_str(), Some("a"));
        assert_eq!(
            document.to_data().unwrap_err().path.to_string(),
            "steps[0].to"
        );
    }
}

#[test]
fn text_after_an_unquoted_interpolation_gets_a_hint() {
    assert!(
        read("to: {{ name }} and co\n", new())
            .unwrap_err()
            .help
            .unwrap()
            .contains("quotes")
    );
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let clean = "name: Zoë\nbody: |\n  a\n  b\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [
        format!("\u{FEFF}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        utf16,
    ] {
        assert_eq!(
            read(&decode(&bytes).unwrap(), new()).unwrap(),
            r#"{"name":"Zoë","body":"a\nb\n"}"#
        );
    }
    assert_eq!(
        decode(b"a: 1\nname: Zo\xEB\n").unwrap_err().message,
        "line 2 is not valid UTF-8"
    );
}

#[test]
fn a_map_of_any_size_finds_its_keys_and_their_repeats() {
    for size in 1..40 {
        let text: String = (0..size).map(|at| format!("k{at}: {at}\n")).collect();
        let document = yaml(&text);
        for at in 0..size {
            let found = document.root().get(&format!("k{at}")).unwrap();
            assert_eq!(found.to_data().unwrap().to_string(), at.to_string());
            let again = format!("list:\n- a\n- {{{}k{at}: 0}}", text.replace('\n', ", "));
            let error = read(&again, Options::new(Format::Yaml)).unwrap_err();
            assert_eq!(error.path.to_string(), format!("list[1].k{at}"));
        }
        assert!(document.root().get("k").is_none());
    }
}
