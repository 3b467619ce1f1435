//! `flowexpr render`.

use crate::sandbox::{Ended, Sandbox, encodings};

const CONTEXT: &str = r#"{"note": "say \"no\": #1\n{{ n }}", "n": 7, "tags": ["on", "b"]}"#;

fn render(name: &str, template: impl AsRef<[u8]>, more: &[&str]) -> Ended {
    Sandbox::new()
        .file("c.json", CONTEXT)
        .file(name, template)
        .run(&[&["render", name, "-c", "c.json"], more].concat())
}

#[test]
fn no_value_can_break_a_json_file() {
    let expected = "{\n  \"z\": \"> say \\\"no\\\": #1\\n{{ n }}\",\n  \"{{ n }}\": 7\n}\n";
    assert_eq!(
        render(
            "t.json",
            r#"{"z": "> {{ note }}", "{{ n }}": "{{ n }}"}"#,
            &[]
        )
        .fine(),
        expected
    );
}

#[test]
fn no_value_can_break_a_yaml_file() {
    let template = "base: &base {n: '{{ n }}'}\r\nstep:\r\n  <<: *base\r\n  note: '{{ note }}'\r\n  tags: '{{ tags }}'\r\n";
    let expected = "base:\n  n: 7\nstep:\n  n: 7\n  note: |-\n    say \"no\": #1\n    {{ n }}\n  tags:\n    - \"on\"\n    - b\n";
    for bytes in encodings(template) {
        assert_eq!(render("t.yml", bytes, &[]).fine(), expected);
    }
}

#[test]
fn text_keeps_every_other_byte() {
    assert_eq!(
        render("t.md", "# {{ n }}\r\n\r\n{{ tags }}", &[]).fine(),
        "# 7\r\n\r\n[\"on\",\"b\"]"
    );
    assert_eq!(render("t.txt", "", &[]).fine(), "");
}

#[test]
fn the_format_can_be_chosen_and_json_is_recognised() {
    assert_eq!(
        render("t.json", "{{ n }}", &["--format", "text"]).fine(),
        "7"
    );
    assert_eq!(
        render("t.tmpl", "a: '{{ n }}'", &["--format", "yaml"]).fine(),
        "a: 7\n"
    );
    assert_eq!(
        Sandbox::new()
            .pipe(r#"["{{ 1 }}"]"#, &["render", "-"])
            .fine(),
        "[\n  1\n]\n"
    );
    assert_eq!(
        Sandbox::new().pipe(r#""{{ 1 }}""#, &["render", "-"]).fine(),
        r#""1""#
    );
}

#[test]
fn an_error_gives_file_line_and_key_path() {
    let yaml = "steps:\n  - with:\n      to: >-\n        Dear\n        {{ tags | lenght }}\n";
    assert_eq!(
        render("t.yaml", yaml, &[])
            .ends(1, &["t.yaml:5:19", "steps[0].with.to", "`length`"])
            .out,
        ""
    );
    render("t.json", "{\"a\": [1,\n \"\\u00e9\\n{{ nope }}\"]}", &[])
        .ends(1, &["t.json:2:14", "a[1]", "unknown_name"]);
    render("t.txt", "one\ntwo {{ nope }}", &[]).ends(1, &["t.txt:2:8"]);
}

#[test]
fn a_warning_is_placed_too() {
    let ended =
        render("t.yaml", "a: 1\nb: '{{ -1 | abs }}'", &[]).ends(0, &["warning[", "t.yaml:2:"]);
    assert_eq!(ended.out, "a: 1\nb: -1\n");
}

#[test]
fn a_malformed_file_is_unreadable() {
    render("t.json", "{\"a\": 1,\n}", &[]).ends(2, &["t.json:2:1", "comma"]);
    render("t.yaml", "with:\n  to: {{ n }}", &[]).ends(2, &["t.yaml:2:7", "with.to", "in quotes"]);
    render("t.yaml", "&a [*a]", &[]).ends(2, &["error[limit]"]);
}

#[test]
fn each_document_of_a_stream_is_resolved() {
    let stream = "---\na: '{{ n }}'\nb:\n---\n# empty\n---\n- '{{ n + 1 }}'\n-\n...\n---\n";
    assert_eq!(
        render("t.yaml", stream, &[]).fine(),
        "a: 7\nb: null\n---\n- 8\n- null\n"
    );
    let faulty = "a: '{{ n | uper }}'\n---\nb: '{{ n | lenght }}'\n";
    assert_eq!(
        render("t.yaml", faulty, &[])
            .ends(1, &["t.yaml:1:12", "t.yaml:3:12", "at: b"])
            .out,
        ""
    );
}

#[test]
fn tags_are_kept() {
    let template = "a: !Ref Bucket\nb: !Sub 'x-{{ n }}'\nc: !Join ['', [!GetAtt b.Arn, '{{ n }}']]\nd: !reset\n\
        e: !If {k: !!binary aGk=}\n!key f: !<tag:x.org,2000:y> 010\ng: !!str 1\n";
    let expected = "a: !Ref Bucket\nb: !Sub x-7\nc: !Join\n  - \"\"\n  - - !GetAtt b.Arn\n    - 7\nd: !reset\n\
        e: !If\n  k: !!binary aGk=\n!key f: !<tag:x.org,2000:y> 010\ng: \"1\"\n";
    assert_eq!(render("t.yaml", template, &[]).fine(), expected);
    assert_eq!(render("t.yaml", expected, &[]).fine(), expected);
}
