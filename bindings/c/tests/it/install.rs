//! An installation that has been moved serves a project outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::programs::block;
use crate::toolchain::{LIBRARIES, in_checkout, output};

fn install(from: &Path, prefix: &Path) -> Command {
    let mut command = Command::new(in_checkout("bindings/c/install"));
    command.arg(prefix).arg("--from").arg(from);
    command
}

/// A folder outside the checkout, and the installation in it, which has been moved to a path with a space.
fn moved_installation() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let (first, moved) = (
        folder.path().join("first"),
        folder.path().join("moved here"),
    );
    output(&mut install(&LIBRARIES, &first));
    fs::rename(first, &moved).unwrap();
    (folder, moved)
}

#[test]
fn cmake_links_either_library() {
    let (folder, prefix) = moved_installation();
    let project = folder.path();
    fs::copy(
        in_checkout("bindings/c/tests/consumer/CMakeLists.txt"),
        project.join("CMakeLists.txt"),
    )
    .unwrap();
    fs::copy(
        in_checkout("examples/lemonade_job.cpp"),
        project.join("lemonade_job.cpp"),
    )
    .unwrap();
    output(
        Command::new("cmake")
            .args(["-B", "build"])
            .env("CMAKE_PREFIX_PATH", &prefix)
            .current_dir(project),
    );
    output(
        Command::new("cmake")
            .args(["--build", "build"])
            .current_dir(project),
    );

    let job = |name: &str| {
        let mut command = Command::new(project.join("build").join(name));
        command
            .arg(in_checkout("examples/lemonade/benchmark.json"))
            .arg(project.join(name).with_extension("jsonl"));
        // Cargo points this at the checkout's own library.
        command
            .env_remove("LD_LIBRARY_PATH")
            .env_remove("DYLD_FALLBACK_LIBRARY_PATH");
        command
    };
    for name in ["job_flowexpr", "job_shared"] {
        assert_eq!(output(&mut job(name)), block("text"));
    }
    fs::remove_dir_all(prefix).unwrap();
    assert!(!job("job_shared").output().unwrap().status.success());
    assert_eq!(output(&mut job("job_static")), block("text"));
}

#[test]
fn pkg_config_links_either_library() {
    let (folder, prefix) = moved_installation();
    fs::write(folder.path().join("main.c"), block("c")).unwrap();
    let run = |script: &str| {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", script])
            .current_dir(folder.path())
            .env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig"));
        output(
            shell
                .env("LD_LIBRARY_PATH", prefix.join("lib"))
                .env("DYLD_LIBRARY_PATH", prefix.join("lib")),
        )
    };
    assert_eq!(
        run("pkg-config --modversion flowexpr").trim(),
        env!("CARGO_PKG_VERSION")
    );
    let printed = "{\"to\":\"billing\"}\n";
    assert_eq!(
        run(r#"eval "cc main.c $(pkg-config --cflags --libs flowexpr)" && ./a.out"#),
        printed
    );
    fs::remove_file(prefix.join(format!("lib/libflowexpr{}", std::env::consts::DLL_SUFFIX)))
        .unwrap();
    assert_eq!(
        run(r#"eval "cc main.c $(pkg-config --static --cflags --libs flowexpr)" && ./a.out"#),
        printed
    );
}

#[test]
fn each_system_gets_its_own_layout() {
    let systems = [
        (
            "x86_64-pc-windows-msvc",
            &[
                "bin/flowexpr.dll",
                "lib/flowexpr.dll.lib",
                "lib/flowexpr.lib",
            ][..],
        ),
        (
            "x86_64-pc-windows-gnu",
            &[
                "bin/flowexpr.dll",
                "lib/libflowexpr.dll.a",
                "lib/libflowexpr.a",
            ],
        ),
        (
            "aarch64-apple-darwin",
            &["lib/libflowexpr.dylib", "lib/libflowexpr.a"],
        ),
        ("x86_64-unknown-linux-musl", &["lib/libflowexpr.a"]),
    ];
    for (target, libraries) in systems {
        let (built, prefix) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let mut command = install(built.path(), prefix.path());
        assert!(
            !command
                .args(["--target", target])
                .output()
                .unwrap()
                .status
                .success()
        );
        for library in libraries {
            fs::write(
                built.path().join(Path::new(library).file_name().unwrap()),
                "",
            )
            .unwrap();
        }
        output(&mut command);
        let config = fs::read_to_string(
            prefix
                .path()
                .join("lib/cmake/flowexpr/flowexpr-config.cmake"),
        )
        .unwrap();
        for library in libraries {
            assert!(
                prefix.path().join(library).exists() && config.contains(&format!("\"{library}\"")),
                "{library}"
            );
        }
    }
}
