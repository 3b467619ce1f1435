//! Runs the `console` blocks of the manual.
//!
//! In a block, `$ ` starts a shell command, and the lines up to the next one are all that it prints. `$ cat NAME` of a
//! file that does not exist yet creates it. The blocks of one page share a folder, in which `examples/` is at hand.

use std::path::Path;
use std::{env, fs};

use crate::sandbox::{BINARY, Sandbox, finish};

const PAGES: &[&str] = &["docs/cli.md"];

/// Each command of a page with its output.
fn commands(page: &str) -> Vec<(&str, String)> {
    let mut commands: Vec<(&str, String)> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|&line| line != "```") {
            match line.strip_prefix("$ ") {
                Some(command) => commands.push((command, String::new())),
                None => commands.last_mut().expect("a block starts with a command").1 += &format!("{line}\n"),
            }
        }
    }
    commands
}

#[test]
fn the_examples_print_what_the_manual_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), env::var("PATH").unwrap());
    for name in PAGES {
        let page = fs::read_to_string(root.join(name)).unwrap();
        let commands = commands(&page);
        assert!(!commands.is_empty(), "{name} has no examples");
        let mut sandbox = Sandbox::new();
        std::os::unix::fs::symlink(root.join("examples"), sandbox.0.path().join("examples")).unwrap();
        for (command, shown) in commands {
            if let Some(file) = command.strip_prefix("cat ").filter(|file| !sandbox.0.path().join(file).exists()) {
                sandbox = sandbox.file(file, shown);
                continue;
            }
            let script = format!("exec 2>&1; {command}");
            let printed = finish(sandbox.command("sh").args(["-c", &script]).env("PATH", &path), b"").out;
            assert!(printed == shown, "{name}: `{command}` prints\n{printed}\nbut the page shows\n{shown}");
        }
    }
}
