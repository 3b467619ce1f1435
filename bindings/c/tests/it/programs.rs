//! The example, the manual's code and the programs that test the edges, all under valgrind.

use std::fs;
use std::path::Path;

use crate::toolchain::{Linking, SCRATCH, build, in_checkout, memchecked, output};

/// The first block of the manual that is marked as `language`.
fn block(language: &str) -> String {
    let page = fs::read_to_string(in_checkout("docs/c.md")).unwrap();
    page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0.into()
}

#[test]
fn the_c_interface_keeps_its_promises() {
    for linking in [Linking::Static, Linking::Shared] {
        let program = build(&in_checkout("bindings/c/tests/programs/promises.c"), linking);
        assert_eq!(output(&mut memchecked(&program)).trim(), env!("CARGO_PKG_VERSION"));
    }
}

#[test]
fn the_cpp_classes_own_their_handles() {
    let program = build(&in_checkout("bindings/c/tests/programs/classes.cpp"), Linking::Shared);
    assert_eq!(output(&mut memchecked(&program)), "");
}

#[test]
fn the_example_runs_a_recipe_as_the_manual_shows() {
    let program = build(&in_checkout("examples/lemonade_job.cpp"), Linking::Shared);
    assert_eq!(output(memchecked(&program).arg(in_checkout("examples/lemonade/benchmark.json"))), block("text"));
}

#[test]
fn the_code_in_the_manual_prints_what_it_says() {
    for language in ["c", "cpp"] {
        let (code, file) = (block(language), Path::new(SCRATCH).join(format!("manual.{language}")));
        fs::write(&file, &code).unwrap();
        let said: Vec<_> = code.lines().filter_map(|line| Some(line.split_once("// prints ")?.1)).collect();
        assert_eq!(output(&mut memchecked(&build(&file, Linking::Shared))).lines().collect::<Vec<_>>(), said);
    }
}
