//! Draws an error as `Diagnostic::render` does, for the entry points that have no room for its library.
//!
//! It shows only the line on which the span starts, and takes each character to be one column wide.

use flowexpr::Diagnostic;

/// A line is shown for at most this many bytes on each side of the start of the span.
const REACH: usize = 70;

pub fn render(diagnostic: &Diagnostic) -> String {
    let Diagnostic {
        code,
        message,
        source,
        span,
        help,
        ..
    } = diagnostic;
    let (mut lines, mut margin) = (vec![format!("error[{code}]: {message}")], " ".to_owned());
    if !source.is_empty() {
        let (before, after) = source.split_at(span.start);
        let number = (1 + before.bytes().filter(|&byte| byte == b'\n').count()).to_string();
        let before = &before[before.floor_char_boundary(before.len().saturating_sub(REACH))..];
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = after[..after.floor_char_boundary(REACH)]
            .lines()
            .next()
            .unwrap_or_default();
        let under = |text: &str, mark: &str| mark.repeat(text.chars().count());
        let (indent, marks) = (
            under(before, " "),
            under(&after[..span.len().min(after.len())], "^"),
        );
        margin = under(&number, " ");
        lines.push(format!("{margin} |"));
        lines.push(format!("{number} | {before}{after}"));
        lines.push(format!("{margin} | {indent}{marks:^<1}"));
    }
    if !help.is_empty() {
        lines.push(format!("{margin} |"));
    }
    lines.extend(help.iter().map(|help| format!("{margin} = help: {help}")));
    // Users' text must not reach a terminal raw.
    let shown = |character: char| match character {
        '\t' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    };
    let characters = lines
        .iter()
        .flat_map(|line| ['\n'].into_iter().chain(line.chars().map(shown)));
    characters.skip(1).collect()
}
