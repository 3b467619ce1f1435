//! Names the shared library. Otherwise a program that links it by its path, as CMake does, seeks it only there.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let name = match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => "-soname,libflowexpr.so",
        Ok("macos") => "-install_name,@rpath/libflowexpr.dylib",
        _ => return,
    };
    println!("cargo::rustc-link-arg-cdylib=-Wl,{name}");
}
