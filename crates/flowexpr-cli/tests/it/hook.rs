//! What the pre-commit hook runs when a profile has changed.

use std::fs;

use crate::sandbox::Sandbox;

const READS_REGION: &str = "flow: 1\nsteps: [{id: a, to: '{{ region }}'}]\n";

#[test]
fn a_named_profile_stands_for_the_files_that_it_governs() {
    let sandbox = Sandbox::new();
    for folder in ["jobs", "team", "empty"] {
        fs::create_dir(sandbox.0.path().join(folder)).unwrap();
    }
    let sandbox = sandbox
        .file("flowexpr.toml", "")
        .file("jobs/a.yaml", READS_REGION)
        .file("team/flowexpr.toml", "")
        .file("team/b.yaml", READS_REGION)
        .file("empty/flowexpr.toml", "");
    let faulty = |paths: &[&str]| {
        let args = [&["check", "--only-workflows", "--format", "concise"], paths].concat();
        let out = sandbox.run(&args).out;
        let places = out.lines().filter_map(|line| line.split_once(":2 "));
        places
            .map(|(file, _)| file.replace('\\', "/"))
            .collect::<Vec<_>>()
    };
    assert_eq!(faulty(&["flowexpr.toml"]), ["jobs/a.yaml"]);
    assert_eq!(faulty(&["flowexpr.toml", "jobs/a.yaml"]), ["jobs/a.yaml"]);
    assert_eq!(faulty(&["team/flowexpr.toml"]), ["team/b.yaml"]);
    for also in ["team", "team/b.yaml", "team/flowexpr.toml"] {
        assert_eq!(
            faulty(&["flowexpr.toml", also]),
            ["jobs/a.yaml", "team/b.yaml"]
        );
    }

    let alone = ["check", "--only-workflows", "empty/flowexpr.toml"];
    sandbox.run(&alone).fine();
    sandbox
        .file("empty/flowexpr.toml", "[rots]")
        .run(&alone)
        .ends(2, &["rots"]);
}
