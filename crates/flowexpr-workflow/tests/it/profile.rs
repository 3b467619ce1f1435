//! Host profiles, and the check of a host's own formats.

use flowexpr::{Dialect, Engine};
use flowexpr_workflow::{Profile, check, check_host_file};

use crate::flow::summary;

const EXAMPLE: &str = include_str!("../../../../examples/host/flowexpr.toml");
const PIPELINE: &str = include_str!("../../../../examples/host/pipelines/release.yaml");

fn findings(profile: &str, text: &str) -> Vec<String> {
    let profile = Profile::parse(profile).unwrap();
    summary(&check_host_file(text, &profile.formats[0], &profile))
}

#[test]
fn the_example_is_clean_and_each_slip_in_it_is_found() {
    assert_eq!(findings(EXAMPLE, PIPELINE), [""; 0]);
    for (right, wrong, expected) in [
        (
            "tasks.build.ok",
            "tasks.biuld.ok",
            "unknown_name tasks[1].if biuld",
        ),
        (
            "name: publish",
            "name: build",
            "duplicate_id tasks[1].name build",
        ),
        (
            "secrets.",
            "secret.",
            "unknown_name tasks[1].with.token secret",
        ),
        ("slug(40)", "slug", "arity tasks[0].with.tag acme.slug"),
        (
            "commit.branch",
            "commit.brnach",
            "missing tasks[1].if brnach",
        ),
    ] {
        assert_eq!(
            findings(EXAMPLE, &PIPELINE.replace(right, wrong)),
            [expected]
        );
    }
}

#[test]
fn a_profile_reads_the_same_with_a_byte_order_mark_and_crlf() {
    assert_eq!(
        findings(
            &format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n")),
            PIPELINE
        ),
        [""; 0]
    );
}

#[test]
fn globs_choose_the_format() {
    let profile = Profile::parse(&format!(
        "{EXAMPLE}[[formats]]\nfiles = ['*.yaml']\ndialect = 'lwir'\ntemplates = ['a']"
    ))
    .unwrap();
    let dialect = |path| profile.format_for(path).map(|format| format.dialect());
    assert_eq!(dialect("pipelines/a.yaml"), Some(Dialect::Flow));
    assert_eq!(dialect("./pipelines/old/a.yaml"), Some(Dialect::Flow));
    assert_eq!(dialect("a.yaml"), Some(Dialect::Lwir));
    assert_eq!(dialect("docs/a.yaml"), None);
}

#[test]
fn keys_can_be_ids_and_overlapping_paths_report_once() {
    let profile = "[[formats]]\nfiles = []\nconditions = ['jobs.*.if']\ntemplates = ['jobs']\nstep_ids = ['jobs.*']";
    let text = "jobs:\n  a: {if: '{{ steps.c.ok }}'}\n  b: {x: ['{{ steps.a }} {{ any.root }}']}";
    assert_eq!(findings(profile, text), ["unknown_name jobs.a.if c"]);
}

#[test]
fn a_key_of_a_path_needs_no_quotes() {
    let profile =
        "[[formats]]\nfiles = []\nconditions = ['$on push.*.a/b[0]']\nroots = {x = 'bool'}";
    assert_eq!(
        findings(profile, "$on push: [{a/b: [y, z]}]"),
        [r#"unknown_name ["$on push"][0]["a/b"][0] y"#]
    );
}

#[test]
fn ids_can_be_roots_in_another_dialect() {
    let profile = "[[formats]]\nfiles = []\ndialect = 'lemonade'\ntemplates = ['[*].say']\nstep_ids = ['[*].id']\nsteps_root = ''";
    assert_eq!(
        findings(
            profile,
            "[{id: a}, {id: b, say: '${a.x}'}, {say: '${c.x}'}]"
        ),
        ["unknown_name [2].say c"]
    );
}

#[test]
fn flow_documents_get_the_roots_and_filters() {
    let text = "flow: 1\nsteps: [{id: a, x: '{{ secrets.k | acme.slug(9) }}'}]\noutputs: '{{ secrets.k }}'\nname: '{{ secrets.k }}'";
    assert_eq!(
        summary(&check(
            text,
            Dialect::Flow,
            &Profile::parse(EXAMPLE).unwrap()
        )),
        ["unknown_name name secrets"]
    );
}

#[test]
fn calling_a_declared_filter_says_who_has_it() {
    let filter = Profile::parse(EXAMPLE).unwrap().filters.remove(0);
    let program = Engine::new(Dialect::Flow)
        .with_filter(filter)
        .expression("'a' | acme.slug(1)")
        .unwrap();
    assert!(
        program
            .eval("{}")
            .unwrap_err()
            .message()
            .contains("the host supplies the filter `acme.slug`")
    );
}

#[test]
fn a_fault_in_a_profile_has_its_place_and_cause() {
    for (text, place, cause) in [
        ("[root]\na = 'int'", "root", "unknown field `root`"),
        ("[lemonade]\nop = []", "op", "expected `ops`"),
        ("[flow]\nops = []", "flow", "unknown field `flow`"),
        (
            "[[formats]]\nfiles = []\ntemplates = ['a[-1]']",
            "'a[-1]'",
            "not a key path",
        ),
        ("[roots]\na = 'strng'", "'strng'", "did you mean `string`?"),
        (
            "[roots.a.properties.b]\ntype = 'text'",
            "a",
            "properties.b.type: JSON Schema has no type `text`",
        ),
        (
            "[roots]\nsteps = 'json'",
            "steps",
            "a root that `flow` documents define",
        ),
        (
            "[filters.slug]\ninput = 'json'\nreturns = 'json'",
            "slug",
            "`namespace.name`",
        ),
        (
            "[[formats]]\nfiles = ['a']",
            "['a']",
            "nothing would be checked",
        ),
        (
            "[[formats]]\nfiles = ['a[']\ntemplates = ['a']",
            "'a['",
            "unclosed character class",
        ),
        (
            "[[formats]]\nfiles = []\ntemplates = ['a[x]']",
            "'a[x]'",
            "not a key path",
        ),
        (
            "[[formats]]\nfiles = []\ntemplates = ['a']\ndialect = 'jinja'",
            "'jinja'",
            "no dialect `jinja`",
        ),
    ] {
        let error = Profile::parse(text).err().unwrap();
        assert!(error.message.contains(cause), "{error} for\n{text}");
        assert_eq!(&text[error.span], place);
    }
}
