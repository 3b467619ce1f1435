//! `flowexpr check`.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, encodings};

const SOUND: &str = "flow: 1\nsteps:\n  - id: a\n";
const FAULTY: &str = "flow: 1\nsteps:\n  - {id: a, when: nothing}\n";
const DOUBTFUL: &str = "flow: 1\nsteps:\n  - {id: a, when: 1 < 2}\n";

/// A file of each format with one error, which follows other scripts on its line.
const SAMPLES: [&str; 6] = [
    "flow: 1\nsteps:\n  - id: 分類\n    text: |\n      Привет\n      😀 {{ nothing }}\n",
    "{\n  \"steps\": [\n    {\"id\": \"分類😀\", \"op\": \"nothing\"}\n  ]\n}\n",
    "{\n  \"contract\": \"algal.bench.config.v1\",\n  \"name\": \"分類😀\", \"scorer\": {\"contract\": \"algal.expr.v1\", \"program\": [\"nothing\"]}\n}\n",
    r#"{"apiVersion": "littleworkflow.dev/v0.1", "kind": "Workflow", "metadata": {"name": "demo"},
  "input": {"schema": true}, "output": {"schema": true}, "permissions": {"tools": ["t"]},
  "steps": [{"id": "分類😀", "uses": "tool.call", "with": {"tool": "t"}, "output": {"mode": "text"}, "input": "{{ nothing }}"}]
}
"#,
    "steps:\n  - name: 分類\n    type: transform\n    fn: m:f\n    inputs: {😀: \"{{ nothing }}\"}\n",
    "on: push\njobs:\n  a:\n    runs-on: 分類\n    steps:\n      - run: |\n          Привет\n          😀 ${{ nothing }}\n",
];

fn findings(sandbox: &Sandbox, args: &[&str]) -> Vec<Value> {
    serde_json::from_str(
        &sandbox
            .run(&[&["check", "--format", "json"], args].concat())
            .out,
    )
    .unwrap()
}

fn findings_in(bytes: impl AsRef<[u8]>) -> Vec<Value> {
    findings(&Sandbox::new().file("w", bytes), &["w"])
}

#[test]
fn the_status_tells_the_worst_that_was_met() {
    let sandbox = Sandbox::new()
        .file("sound.yaml", SOUND)
        .file("faulty.yaml", FAULTY)
        .file("doubtful.yaml", DOUBTFUL)
        .file("other.yaml", "name: other\n")
        .file("torn.yaml", "name: [\n");
    let check = |line: &str| sandbox.run(&format!("check {line}").split(' ').collect::<Vec<_>>());
    assert_eq!(check("sound.yaml").fine(), "Checked 1 file: no findings.\n");
    assert!(
        check("doubtful.yaml")
            .fine()
            .ends_with("Checked 1 file: 0 errors, 1 warning.\n")
    );
    check("doubtful.yaml --deny-warnings").ends(1, &[]);
    check("doubtful.yaml --deny-warnings --allow constant-condition").fine();
    check("doubtful.yaml --allow constant-conditon")
        .ends(2, &["did you mean `constant-condition`"]);
    check("faulty.yaml --allow unknown_name").ends(2, &["only warnings"]);
    check("sound.yaml faulty.yaml").ends(1, &[]);
    assert!(
        check("torn.yaml")
            .ends(1, &[])
            .out
            .starts_with("error[syntax]")
    );
    assert!(
        check("absent.yaml faulty.yaml")
            .ends(2, &["cannot read absent.yaml"])
            .out
            .contains("faulty.yaml:3:19")
    );
    check("other.yaml").ends(2, &["other.yaml is no workflow", "--dialect"]);
    check("other.yaml -d flow").ends(1, &[]);
    check("other.yaml torn.yaml --only-workflows").fine();
    check("- --fix").ends(2, &["standard input"]);
    assert!(
        sandbox
            .pipe(FAULTY, &["check", "-"])
            .ends(1, &[])
            .out
            .contains("<stdin>:3:19")
    );
}

#[test]
fn a_folder_gives_each_workflow_once_and_in_order() {
    let sandbox = Sandbox::new();
    for folder in [".flows", "build", ".git"] {
        fs::create_dir(sandbox.0.path().join(folder)).unwrap();
    }
    let sandbox = [
        ".flows/a.yml",
        "b.yaml",
        "build/c.yaml",
        ".git/d.yaml",
        "notes.txt",
    ]
    .iter()
    .fold(sandbox, |sandbox, name| sandbox.file(name, FAULTY))
    .file(".gitignore", "build/\n")
    .file("recipe.json", SAMPLES[1])
    .file("torn.yaml", "flow: 1\nsteps: [\n")
    .file("chart.yaml", "{{- if .Values.on }}\n")
    .file("latin.json", b"{\"name\": \"caf\xE9\"}");
    let files = |args| {
        findings(&sandbox, args)
            .iter()
            .map(|finding| finding["file"].clone())
            .collect::<Value>()
    };
    assert_eq!(
        files(&[]),
        json!([".flows/a.yml", "b.yaml", "recipe.json", "torn.yaml"])
    );
    assert_eq!(files(&[".", "./b.yaml", ".flows", "b.yaml"]), files(&[]));
    assert_eq!(files(&[".", "-d", "lemonade"]), json!(["recipe.json"]));
    assert_eq!(
        files(&["build/c.yaml", "notes.txt"]),
        json!(["build/c.yaml", "notes.txt"])
    );
    sandbox.run(&["check"]).ends(1, &[]);
    sandbox
        .file("latin.yaml", b"flow: 1\nsteps: [{id: caf\xE9}]\n")
        .run(&["check"])
        .ends(2, &["latin.yaml: line 2"]);
    Sandbox::new()
        .run(&["check"])
        .ends(0, &["no workflow files"]);
}

#[test]
fn no_ignore_file_above_the_repository_counts() {
    let sandbox = Sandbox::new();
    for folder in ["repo/.git", "repo/flows", "plain"] {
        fs::create_dir_all(sandbox.0.path().join(folder)).unwrap();
    }
    let sandbox = [
        "repo/flows/a.yaml",
        "repo/flows/old.yaml",
        "plain/b.yaml",
        "plain/old.yaml",
    ]
    .iter()
    .fold(sandbox, |sandbox, name| sandbox.file(name, FAULTY))
    .file(".gitignore", "*\n")
    .file(".ignore", "*\n")
    .file("repo/.ignore", "/flows/draft.yaml\n")
    .file("repo/flows/draft.yaml", FAULTY)
    .file("repo/.gitignore", "old.yaml\n")
    .file("plain/.gitignore", "old.yaml\n");
    let files = |args| {
        findings(&sandbox, args)
            .iter()
            .map(|finding| finding["file"].clone())
            .collect::<Value>()
    };
    assert_eq!(
        files(&["repo", "plain"]),
        json!(["plain/b.yaml", "repo/flows/a.yaml"])
    );
    assert_eq!(files(&["repo/flows"]), json!(["repo/flows/a.yaml"]));
}

#[test]
fn finding_nothing_is_no_success_when_warnings_are_denied() {
    let sandbox = Sandbox::new()
        .file("other.yaml", "hello: world\n")
        .file("s.yaml", "{}");
    sandbox
        .run(&["check", "--deny-warnings"])
        .ends(1, &["no workflow files"]);
    sandbox
        .run(&["check", ".", "--deny-warnings", "--only-workflows"])
        .ends(1, &["no workflow files"]);
    sandbox
        .run(&["check", "other.yaml", "--deny-warnings", "--only-workflows"])
        .fine();
    sandbox.run(&["test"]).ends(2, &["no scenario"]);
    sandbox
        .run(&["check", "other.yaml", "-d", "pyconveyor", "--deny-warnings"])
        .ends(1, &[]);
    sandbox
        .run(&["dry-run", "other.yaml", "-d", "pyconveyor", "-s", "s.yaml"])
        .ends(0, &["warning[empty-workflow]"]);
}

#[test]
fn a_damaged_workflow_in_a_folder_is_not_passed_over() {
    let check = |bytes: &[u8]| Sandbox::new().file("w.yaml", bytes).run(&["check"]);
    assert!(
        check(SOUND.replacen(' ', "\u{a0}", 1).as_bytes())
            .ends(1, &[])
            .out
            .contains("no-break space")
    );
    let unmarked: Vec<_> = SOUND.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(check(&unmarked).ends(1, &[]).out.contains("UTF-16"));
    check(b"flow:\xA01\nsteps: []\n").ends(2, &["w.yaml: line 1"]);
}

#[test]
fn each_format_gives_the_same_findings_however_it_is_saved() {
    for sample in SAMPLES {
        let clean = findings_in(sample);
        assert_eq!(
            clean
                .iter()
                .filter(|finding| finding["severity"] == "error")
                .count(),
            1,
            "{sample}{clean:?}"
        );
        let windows = sample.replace('\n', "\r\n");
        for bytes in encodings(&windows)
            .into_iter()
            .chain([windows.into_bytes()])
        {
            assert_eq!(findings_in(bytes), clean, "{sample}");
        }
        let latin = sample.replace("分類", "ab").replace('😀', "c");
        assert_eq!(
            findings_in(latin)[0]["column"],
            clean[0]["column"],
            "{sample}"
        );

        let tabbed = findings_in(sample.replace("  ", "\t"));
        if sample.starts_with('{') {
            assert_eq!(
                (&tabbed[0]["message"], &tabbed[0]["line"]),
                (&clean[0]["message"], &clean[0]["line"])
            );
        } else {
            assert!(
                tabbed.len() == 1 && tabbed[0]["message"].as_str().unwrap().contains("tab"),
                "{tabbed:?}"
            );
        }
    }
}

#[test]
fn fixing_keeps_every_other_byte() {
    let text = |and, or| {
        format!(
            "flow: 1 # 😀\r\ninputs: {{a: \"bool\"}}\r\nsteps:\r\n\r\n-   id: é\r\n    when: 'inputs.a {and} inputs.a {or} inputs.a'  "
        )
    };
    for (before, after) in encodings(&text("&&", "||"))
        .into_iter()
        .zip(encodings(&text("and", "or")))
    {
        let sandbox = Sandbox::new().file("w.yaml", before);
        assert_eq!(
            sandbox.run(&["check", "--fix"]).fine(),
            "Checked 1 file: no findings, after 2 edits.\n"
        );
        assert_eq!(fs::read(sandbox.0.path().join("w.yaml")).unwrap(), after);
        assert_eq!(fs::read_dir(&sandbox.0).unwrap().count(), 1);
    }
}

#[cfg(unix)]
#[test]
fn fixing_keeps_links_and_permissions_and_spares_a_read_only_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new().file("real", "flow: 1\nsteps: [{id: a, when: 'true && true'}]\n");
    let (real, link) = (
        sandbox.0.path().join("real"),
        sandbox.0.path().join("link.yaml"),
    );
    symlink("real", &link).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o444)).unwrap();
    sandbox
        .run(&["check", "--fix"])
        .ends(2, &["cannot fix link.yaml"]);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o754)).unwrap();
    sandbox.run(&["check", "--fix"]).fine();
    assert!(link.is_symlink() && fs::read_to_string(&real).unwrap().contains("true and true"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o754);
}

#[cfg(unix)]
#[test]
fn fixing_keeps_the_file_itself_and_so_its_hard_links_and_acl() {
    use std::os::unix::fs::MetadataExt;

    let sandbox = Sandbox::new().file(
        "a.yaml",
        "flow: 1\nsteps: [{id: a, when: 'true === true'}]\n",
    );
    let (first, second) = (
        sandbox.0.path().join("a.yaml"),
        sandbox.0.path().join("b.yaml"),
    );
    fs::hard_link(&first, &second).unwrap();
    let inode = first.metadata().unwrap().ino();
    sandbox.run(&["check", "--fix", "a.yaml"]).fine();
    assert_eq!(first.metadata().unwrap().ino(), inode);
    assert_eq!(
        fs::read_to_string(second).unwrap(),
        "flow: 1\nsteps: [{id: a, when: 'true == true'}]\n"
    );
}

#[cfg(unix)]
#[test]
fn names_and_keys_stay_text_in_every_layout() {
    let name = "a,b: 5%\n::x.yaml";
    let sandbox = Sandbox::new().file(
        name,
        "flow: 1\nsteps:\n  - {id: a, \"k\\n::error::\\e[2J\": \"{{ 1 +\"}\n",
    );
    let printed = |layout| {
        sandbox
            .run(&["check", name, "--format", layout])
            .ends(1, &[])
            .out
    };
    for text in ["human", "concise"].map(printed) {
        assert!(
            !text.contains('\x1b') && !text.lines().any(|line| line.trim_start().starts_with("::")),
            "{text}"
        );
    }
    let github = printed("github");
    assert!(
        github.starts_with("::error file=a%2Cb%3A 5%25%0A%3A%3Ax.yaml,line=3,col="),
        "{github}"
    );
    assert_eq!(github.lines().count(), 1);
    let log: Value = serde_json::from_str(&printed("sarif")).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%2Cb%3A%205%25%0A%3A%3Ax.yaml"
    );
    assert_eq!(
        log["runs"][0]["tool"]["driver"]["rules"][0]["id"],
        result["ruleId"]
    );
}

#[test]
fn batch_checks_a_document_as_the_command_does() {
    let requests = [
        json!({"mode": "document", "source": FAULTY}),
        json!({"mode": "document", "source": {}}),
    ];
    let out = Sandbox::new()
        .pipe(
            requests.map(|request| format!("{request}\n")).concat(),
            &["batch"],
        )
        .fine();
    let responses: Vec<Value> = out
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let mut expected = findings_in(FAULTY);
    expected[0].as_object_mut().unwrap().remove("file");
    assert_eq!(responses[0]["findings"], Value::from(expected));
    assert!(
        responses[1]["error"]["message"]
            .as_str()
            .unwrap()
            .contains("as a string")
    );
}

#[test]
fn the_nearest_profile_applies_unless_one_is_named() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.0.path().join("team/jobs")).unwrap();
    let own_format = "[[formats]]\r\nfiles = ['jobs/*.job']\r\nconditions = ['if']\r\n";
    let [_, utf16, _] = encodings(own_format);
    let sandbox = sandbox
        .file("flowexpr.toml", "[roots]\nnothing = 'bool'\n")
        .file("a.yaml", FAULTY)
        .file("team/flowexpr.toml", utf16)
        .file("team/jobs/b.yaml", FAULTY)
        .file("team/jobs/c.job", "if: 1 +\n")
        .file("typo.toml", "allow = ['precedense']\n")
        .file("torn.toml", "\n[rots]\n");
    let files = |args| {
        findings(&sandbox, args)
            .iter()
            .map(|finding| finding["file"].clone())
            .collect::<Value>()
    };
    assert_eq!(files(&[]), json!(["team/jobs/b.yaml", "team/jobs/c.job"]));
    assert_eq!(
        files(&["team/../team/jobs/c.job"]),
        json!(["team/../team/jobs/c.job"])
    );
    assert_eq!(files(&["--host", "flowexpr.toml"]), json!([]));
    sandbox
        .run(&["check", "--host", "typo.toml"])
        .ends(2, &["typo.toml", "did you mean `precedence`"]);
    sandbox
        .run(&["check", "--host", "torn.toml"])
        .ends(2, &["torn.toml:2:2", "rots"]);
    let ended = sandbox
        .file("flowexpr.toml", "[rots]\n")
        .file("z.yaml", SOUND)
        .run(&["check"])
        .ends(2, &[]);
    assert_eq!(ended.err.matches("error[").count(), 1, "{}", ended.err);
}

#[test]
fn a_long_line_is_shown_in_part_with_its_true_column() {
    let before = format!(
        r#"{{"flow": 1, "note": "{}", "steps": [{{"id": "a", "when": ""#,
        "語".repeat(5_000)
    );
    let shown = Sandbox::new()
        .file("w.json", format!("{before}nothing\"}}]}}"))
        .run(&["check"])
        .ends(1, &[])
        .out;
    assert!(
        shown.contains(&format!(" w.json:1:{}\n", before.chars().count() + 1)),
        "{shown}"
    );
    assert!(
        shown.contains(" ^^^^^^^\n") && shown.len() < 1_000,
        "{shown}"
    );
}
