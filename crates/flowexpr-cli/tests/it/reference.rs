//! `flowexpr reference`

use crate::sandbox::Sandbox;

#[test]
fn the_dialect_is_an_argument_or_the_option() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["reference"]).fine().starts_with("# flow\n"));
    assert!(
        sandbox
            .run(&["reference", "lwir"])
            .fine()
            .starts_with("# lwir\n")
    );
    assert!(
        sandbox
            .run(&["reference", "-d", "algal"])
            .fine()
            .starts_with("# algal\n")
    );
}

#[test]
fn the_roots_and_filters_of_a_host_are_listed() {
    let profile =
        "[roots]\ntenant = 'string'\n[filters.'acme.slug']\ninput = 'string'\nreturns = 'string'\n";
    let sandbox = Sandbox::new()
        .file("host.toml", profile)
        .file("types.yaml", "tags: list[string]");
    let text = sandbox
        .run(&["reference", "--host", "host.toml", "--types", "types.yaml"])
        .fine();
    assert!(
        text.contains("- string | acme.slug() gives string.\n"),
        "{text}"
    );
    assert!(
        text.ends_with("- tags: list[string]\n- tenant: string\n"),
        "{text}"
    );
}
