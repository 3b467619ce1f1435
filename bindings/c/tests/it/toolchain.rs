//! Builds the libraries, and programs against them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

#[derive(Clone, Copy, Debug)]
pub enum Linking {
    Static,
    Shared,
}

/// The folder of the libraries. `cargo test` does not build what Rust cannot link.
pub static LIBRARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = Path::new(SCRATCH).parent().unwrap();
    let (profile, folder) = if cfg!(debug_assertions) {
        ("dev", "debug")
    } else {
        ("release", "release")
    };
    let build = [
        "build",
        "--package",
        "flowexpr-c",
        "--profile",
        profile,
        "--target-dir",
    ];
    output(Command::new(env!("CARGO")).args(build).arg(target));
    target.join(folder)
});

pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// What a command prints, which must succeed.
pub fn output(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    assert!(
        output.status.success(),
        "{command:?}: {}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Compiles a C or C++ file without a warning, and gives the program.
pub fn build(source: &Path, linking: Linking) -> PathBuf {
    build_with_headers(source, linking, "bindings/c/include")
}

/// As `build`, with the headers of another folder of the checkout.
pub fn build_with_headers(source: &Path, linking: Linking, headers: &str) -> PathBuf {
    let is_c = source.extension().is_some_and(|extension| extension == "c");
    let (compiler, standard) = if is_c {
        ("cc", "-std=c99")
    } else {
        ("c++", "-std=c++17")
    };
    let program = Path::new(SCRATCH).join(format!(
        "{}-{linking:?}",
        source.file_name().unwrap().display()
    ));
    let mut command = Command::new(compiler);
    command.args([
        standard,
        "-Wall",
        "-Wextra",
        "-Werror",
        "-pedantic",
        "-pthread",
        "-I",
    ]);
    command
        .arg(in_checkout(headers))
        .arg(source)
        .arg("-o")
        .arg(&program);
    match linking {
        Linking::Static => command
            .arg(LIBRARIES.join("libflowexpr.a"))
            .args(["-lm", "-ldl"]),
        Linking::Shared => command
            .arg("-L")
            .arg(&*LIBRARIES)
            .arg("-lflowexpr")
            .arg(format!("-Wl,-rpath,{}", LIBRARIES.display())),
    };
    output(&mut command);
    program
}

/// A command for `program` that fails on a leak or a misuse of memory, on the system that has valgrind.
pub fn memchecked(program: &Path) -> Command {
    if !cfg!(target_os = "linux") {
        return Command::new(program);
    }
    let mut command = Command::new("valgrind");
    command
        .args(["--quiet", "--leak-check=full", "--error-exitcode=99"])
        .arg(program);
    command
}
