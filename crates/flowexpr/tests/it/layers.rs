//! The layout of the two libraries: imports go only downward, and a host dialect is named only in its own folders.

use std::fs;
use std::path::Path;

/// The top-level modules of each library. One may import only those before it.
const LIBRARIES: [(&str, &[&str]); 2] = [
    (
        "flowexpr",
        &[
            "base",
            "error",
            "value",
            "types",
            "ir",
            "runtime",
            "stdlib",
            "analysis",
            "passes",
            "syntax",
            "program",
            "dialects",
            "tools",
            "api",
            "algal",
            "internals",
            "lib",
        ],
    ),
    (
        "flowexpr-workflow",
        &[
            "document",
            "profile",
            "lint",
            "runtime",
            "formats",
            "scenario",
            "ide",
            "internals",
            "lib",
        ],
    ),
];

/// The one upward import, as a module and the module that it imports: the tree holds functions, whose code takes the
/// evaluator.
const KNOT: (&str, &str) = ("ir", "runtime");

const HOST_DIALECTS: [&str; 5] = ["lemonade", "algal", "lwir", "pyconveyor", "github"];

/// The files outside a dialect's own folders that may name it.
const REGISTRIES: [&str; 5] = [
    "lib.rs",
    "internals.rs",
    "base/features.rs",
    "dialects/mod.rs",
    "formats/mod.rs",
];

/// Returns each line of a library's source, with the path of its file from `src/` and its number.
fn lines_of(library: &str) -> Vec<(String, usize, String)> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(library)
        .join("src");
    let (mut lines, mut unread) = (Vec::new(), vec![src.clone()]);
    while let Some(path) = unread.pop() {
        if path.is_dir() {
            unread.extend(
                fs::read_dir(path)
                    .unwrap()
                    .map(|entry| entry.unwrap().path()),
            );
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let file = path
                .strip_prefix(&src)
                .unwrap()
                .to_str()
                .unwrap()
                .replace('\\', "/");
            let text = fs::read_to_string(&path).unwrap();
            lines.extend(
                text.lines()
                    .zip(1..)
                    .map(|(line, number)| (file.clone(), number, line.to_owned())),
            );
        }
    }
    assert!(!lines.is_empty(), "{library} has no source");
    lines
}

fn first_name(path: &str) -> &str {
    path.split(|next: char| !next.is_alphanumeric() && next != '_')
        .next()
        .unwrap()
}

#[test]
fn imports_go_only_downward() {
    let mut faults = Vec::new();
    for (library, layers) in LIBRARIES {
        let level_of = |module: &str| layers.iter().position(|layer| *layer == module);
        for (file, number, line) in lines_of(library) {
            let module = first_name(&file);
            let level = level_of(module)
                .unwrap_or_else(|| panic!("add `{module}` to the layers of {library}"));
            let code = line.split("//").next().unwrap();
            // This many `super`s lead from the file to the crate's root.
            let depth = file.split('/').filter(|name| *name != "mod.rs").count();
            for path in code
                .replace(&"super::".repeat(depth), "crate::")
                .split("crate::")
                .skip(1)
            {
                // A name that is no layer is a re-export of the crate's root, which lies above them all.
                let is_downward =
                    level_of(first_name(path)).is_some_and(|imported| imported <= level);
                if !is_downward && (module, first_name(path)) != KNOT {
                    faults.push(format!("{library}/src/{file}:{number}: {}", line.trim()));
                }
            }
        }
    }
    assert!(
        faults.is_empty(),
        "these lines import from a later layer:\n{}",
        faults.join("\n")
    );
}

#[test]
fn a_host_dialect_is_named_only_in_its_own_folders() {
    let mut faults = Vec::new();
    for (library, _) in LIBRARIES {
        for (file, number, line) in lines_of(library) {
            let is_stray = |dialect: &str| {
                line.to_lowercase().contains(dialect)
                    && !file.split('/').any(|name| name == dialect)
            };
            if HOST_DIALECTS.into_iter().any(is_stray) && !REGISTRIES.contains(&file.as_str()) {
                faults.push(format!("{library}/src/{file}:{number}: {}", line.trim()));
            }
        }
    }
    assert!(
        faults.is_empty(),
        "these lines name a host dialect:\n{}",
        faults.join("\n")
    );
}
