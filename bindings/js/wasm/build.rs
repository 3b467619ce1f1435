//! Sets the size of the module's stack.

fn main() {
    // Filters may nest 16 evaluations, each of which may need 512 KiB. Pages that are not touched cost nothing.
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=-zstack-size={}", 16 * 512 * 1024);
    }
}
