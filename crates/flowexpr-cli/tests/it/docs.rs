//! Runs the `console` blocks of the manual. With `UPDATE_DOCS=1` it writes what they print into the pages instead.
//!
//! In a block, `$ ` starts a shell command, and the lines up to the next one are all that it prints. `$ cat NAME` of a
//! file that does not exist yet creates it. The blocks of one page share a folder, in which `examples/` is at hand.

use std::path::Path;
use std::{env, fs};

use crate::sandbox::{BINARY, Sandbox, finish};
use flowexpr_testkit::manual;

/// `block` with what each of its commands prints now.
fn rerun(block: &str, sandbox: &Sandbox) -> String {
    let path = format!(
        "{}:{}",
        Path::new(BINARY).parent().unwrap().display(),
        env::var("PATH").unwrap()
    );
    let mut current = String::new();
    for exchange in format!("\n{block}")
        .trim_end_matches('\n')
        .split("\n$ ")
        .skip(1)
    {
        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        if let Some(file) = command
            .strip_prefix("cat ")
            .map(|name| sandbox.0.path().join(name))
            .filter(|file| !file.exists())
        {
            fs::write(file, format!("{shown}\n")).unwrap();
        }
        let script = format!("exec 2>&1; {command}");
        current += &format!(
            "$ {command}\n{}",
            finish(
                sandbox
                    .command("sh")
                    .args(["-c", &script])
                    .env("PATH", &path),
                b""
            )
            .out
        );
    }
    current
}

#[test]
fn the_examples_print_what_the_manual_shows() {
    for page in manual::pages() {
        let sandbox = Sandbox::new();
        std::os::unix::fs::symlink(
            manual::root().join("examples"),
            sandbox.0.path().join("examples"),
        )
        .unwrap();
        manual::keep_current(&page, "```console\n", "```\n", |block| {
            rerun(block, &sandbox)
        });
    }
}
