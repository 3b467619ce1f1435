//! Writes the reference of a language for a model's prompt.
//!
//! The grammar and the traps are the dialect's `primer.md`. All else comes from the definitions of the functions and
//! from the host's settings. A prompt is short of room, so the text says only what a model would not guess.

use crate::dialects::Dialect;
use crate::ir::{Filter, Function};
use crate::syntax::Settings;

pub(crate) fn reference(dialect: Dialect, settings: &Settings) -> String {
    let mut text = format!("# {dialect}\n{}", dialect.primer());
    let has_filters = dialect.language().notation().has_filters;
    if has_filters {
        text += "\n## Filters\nNo others are built in. `?` marks an optional argument.\n";
        text.extend(
            dialect
                .functions()
                .iter()
                .map(|(subject, filters)| filters_in_brief(subject, filters)),
        );
    } else {
        for (subject, functions) in dialect.functions() {
            text += &format!("\n## {subject}\n");
            text.extend(
                functions
                    .iter()
                    .map(|function| function_by_example(function, dialect)),
            );
        }
    }
    if has_filters && settings.filters.keys().next().is_some() {
        text += "\n## The host's filters\n";
        text.extend(
            settings
                .filters
                .iter()
                .map(|(_, filter)| host_filter(filter)),
        );
    }
    if let Some(roots) = &settings.types {
        text += "\n## Roots\n`?` marks a key that may be absent.\n";
        text.extend(
            roots
                .iter()
                .map(|(root, ty)| format!("- {root}: {}\n", ty.in_full())),
        );
    }
    text.extend(
        settings
            .returns
            .iter()
            .map(|ty| format!("\n## Result\n{}\n", ty.in_full())),
    );
    text
}

/// Lists the filters whose names say enough on one line, and gives each of the others a line with its note.
fn filters_in_brief(subject: &str, filters: &[Function]) -> String {
    let plain: Vec<_> = filters
        .iter()
        .filter(|filter| filter.note.is_empty())
        .map(call)
        .collect();
    let noted = filters.iter().filter(|filter| !filter.note.is_empty());
    let lines: String = noted
        .map(|filter| format!("- {}: {}\n", call(filter), filter.note))
        .collect();
    format!(
        "{}\n{lines}",
        format!("{subject}: {}", plain.join(" ")).trim_end()
    )
}

/// Returns the name of a filter with those of its arguments, which its longest signature has.
fn call(filter: &Function) -> String {
    let longest = filter
        .signatures()
        .iter()
        .map(|signature| argument_names(signature))
        .max_by_key(Vec::len);
    let mark = |(position, name): (usize, &&str)| {
        format!("{name}{}", if position < filter.arity.0 { "" } else { "?" })
    };
    let arguments: Vec<_> = longest.iter().flatten().enumerate().map(mark).collect();
    if arguments.is_empty() {
        filter.name.to_owned()
    } else {
        format!("{}({})", filter.name, arguments.join(", "))
    }
}

/// Returns the labels that follow a comma outside any brackets, as `n` does in `list[T], n: int -> list[T]`.
fn argument_names(signature: &str) -> Vec<&str> {
    let is_outside =
        |before: &str| before.matches(['[', '{']).count() == before.matches([']', '}']).count();
    let commas = signature
        .match_indices(", ")
        .filter(|&(at, _)| is_outside(&signature[..at]));
    commas
        .filter_map(|(at, comma)| Some(signature[at + comma.len()..].split_once(':')?.0))
        .collect()
}

fn function_by_example(function: &Function, dialect: Dialect) -> String {
    let (source, result) = function.example();
    // Such a dialect has many functions, and their examples show how they are called.
    let doc = if dialect.has_json_programs() {
        String::new()
    } else {
        format!(" {}", function.doc())
    };
    format!("- `{source}` gives `{result}`.{doc}\n")
}

fn host_filter(filter: &Filter) -> String {
    let arguments: Vec<_> = filter.args.iter().map(|ty| ty.in_full()).collect();
    let input = filter.input.in_full();
    let returns = filter.returns.in_full();
    let doc: String = filter
        .doc
        .split_whitespace()
        .flat_map(|word| [" ", word])
        .collect();
    format!(
        "- {input} | {}({}) gives {returns}.{doc}\n",
        filter.name(),
        arguments.join(", ")
    )
}
