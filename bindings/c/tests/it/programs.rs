//! The example, the manual's code and the programs that test the edges, all under valgrind.

use std::fs;
use std::path::Path;

use crate::toolchain::{
    Linking, SCRATCH, build, build_with_headers, in_checkout, memchecked, output,
};

/// The blocks of the manual that are marked as `language`.
fn blocks(language: &str) -> Vec<String> {
    let page = fs::read_to_string(in_checkout("docs/c.md")).unwrap();
    page.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0.into())
        .collect()
}

/// The first of those blocks.
pub fn block(language: &str) -> String {
    blocks(language).remove(0)
}

#[test]
fn the_c_interface_keeps_its_promises() {
    // A program that was compiled with the header of release 0.1.0 may load today's shared library.
    for (linking, headers) in [
        (Linking::Static, "bindings/c/include"),
        (Linking::Shared, "bindings/c/tests/released"),
    ] {
        let program = build_with_headers(
            &in_checkout("bindings/c/tests/programs/promises.c"),
            linking,
            headers,
        );
        assert_eq!(
            output(&mut memchecked(&program)).trim(),
            env!("CARGO_PKG_VERSION")
        );
    }
}

#[test]
fn the_cpp_classes_own_their_handles() {
    let program = build(
        &in_checkout("bindings/c/tests/programs/classes.cpp"),
        Linking::Shared,
    );
    assert_eq!(output(&mut memchecked(&program)), "");
}

#[test]
fn a_host_has_filters_explanations_and_runs() {
    let program = build(
        &in_checkout("bindings/c/tests/programs/hosting.cpp"),
        Linking::Shared,
    );
    assert_eq!(output(&mut memchecked(&program)), "");
}

#[test]
fn the_example_runs_a_recipe_as_the_manual_shows_and_resumes_it() {
    let program = build(&in_checkout("examples/lemonade_job.cpp"), Linking::Shared);
    let journal = Path::new(SCRATCH).join("journal.jsonl");
    let run = || {
        output(
            memchecked(&program)
                .arg(in_checkout("examples/lemonade/benchmark.json"))
                .arg(&journal),
        )
    };
    fs::write(&journal, "").unwrap();
    let shown = block("text");
    assert_eq!(run(), shown);

    // The job dies while it writes its last entry, so it does only that step again.
    let whole = fs::read(&journal).unwrap();
    fs::write(&journal, &whole[..whole.len() - 10]).unwrap();
    assert_eq!(run(), shown[shown.find("unload:").unwrap()..]);
    assert_eq!(run(), shown[shown.find("completed:").unwrap()..]);
}

#[test]
fn the_code_in_the_manual_prints_what_it_says() {
    for language in ["c", "cpp"] {
        for code in blocks(language) {
            let file = Path::new(SCRATCH).join(format!("manual.{language}"));
            fs::write(&file, &code).unwrap();
            let said: Vec<_> = code
                .lines()
                .filter_map(|line| Some(line.split_once("// prints ")?.1))
                .collect();
            assert_eq!(
                output(&mut memchecked(&build(&file, Linking::Shared)))
                    .lines()
                    .collect::<Vec<_>>(),
                said
            );
        }
    }
}
