//! What all commands share, such as their help and their exit status.

use crate::sandbox::{BINARY, Sandbox, finish};

#[test]
fn help_and_version_go_to_standard_output() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .run(&["eval", "--help"])
            .fine()
            .contains("--set-json <PATH=JSON>")
    );
    assert_eq!(
        sandbox.run(&["--version"]).fine(),
        format!("flowexpr {}\n", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn wrong_usage_exits_with_2() {
    for (args, cause) in [
        (&[][..], "Usage"),
        (&["eval"], "<EXPR>"),
        (&["eval", "--verbose"], "no such option"),
        (&["eval", "1", "-d", "cobol"], "flow"),
        (&["eval", "1", "runs.jsonl"], "--lines"),
        (&["eval", "1", "--keep-going"], "--lines"),
        (
            &["eval", "1", "--lines", "--set", "a=1"],
            "cannot be used with",
        ),
        (&["filter", "true", "--threads", "0"], "--threads"),
        (&["render", "-", "-c", "-"], "only one file"),
        (&["filter", "true", "--types", "-"], "only one file"),
    ] {
        assert_eq!(Sandbox::new().run(args).ends(2, &[cause]).out, "");
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(
            Sandbox::new()
                .run(&["completions", shell])
                .fine()
                .contains("keep-going"),
            "{shell}"
        );
    }
}

#[test]
fn colour_follows_the_environment() {
    let coloured = |variables: &[&str]| {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(BINARY);
        command
            .args(["eval", "1 +"])
            .envs(variables.iter().map(|name| (name, "1")));
        finish(&mut command, b"").err.contains('\x1b')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    for args in [
        &["eval", "1"][..],
        &["filter", "true"],
        &["filter", "true", "--count"],
        &["batch"],
    ] {
        let sandbox = Sandbox::new();
        let full = std::fs::File::options()
            .write(true)
            .open("/dev/full")
            .unwrap();
        finish(sandbox.command(BINARY).args(args).stdout(full), b"{}\n")
            .ends(2, &["cannot write to standard output"]);
    }
}
