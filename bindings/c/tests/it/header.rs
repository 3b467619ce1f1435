//! The committed header is the one that the source gives.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_current() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(package.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new()
        .with_config(config)
        .with_src(package.join("src/lib.rs"))
        .generate()
        .unwrap();
    let header = package.join("include/flowexpr.h");
    if env::var_os("UPDATE_DOCS").is_some() {
        bindings.write_to_file(&header);
    }
    let mut current = Vec::new();
    bindings.write(&mut current);
    assert!(
        fs::read(header).unwrap() == current,
        "flowexpr.h is out of date; UPDATE_DOCS=1 rewrites it"
    );
}
