//! Names the shared library. Otherwise a program that links it by its path, as CMake does, seeks it only there.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libflowexpr.so");
    }
}
