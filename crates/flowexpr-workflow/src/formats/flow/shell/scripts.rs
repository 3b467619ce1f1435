//! The programs that hand some of their arguments to a shell.

use std::ops::Range;

use super::Unit;

const SHELLS: [&str; 9] = [
    "sh", "bash", "dash", "ash", "ksh", "mksh", "zsh", "fish", "$SHELL",
];
/// Words after which the name of a command is still to come.
const PREFIXES: [&str; 14] = [
    "!", "{", "if", "then", "elif", "else", "while", "until", "do", "time", "command", "exec",
    "sudo", "env",
];
/// The options of `ssh` that take a value.
const SSH_OPTIONS: &str = "BbcDEeFIiJLlmOoPpQRSWw";

/// The words of a command that a shell reads as a script, once they are joined by spaces.
pub(super) fn find(words: &[Vec<Unit>]) -> Option<Range<usize>> {
    let words: Vec<_> = words.iter().map(|word| text(word)).collect();
    let first = words.iter().position(|word| !is_prefix(word))?;
    let script = match program(&words[first]) {
        "eval" => first + 1..words.len(),
        "ssh" => ssh_host(&words, first + 1) + 1..words.len(),
        // A shell may follow any wrapper, as in `docker run image sh -c …`.
        _ => shell_script(&words).map(|at| at..at + 1)?,
    };
    (!script.is_empty()).then_some(script)
}

/// Whether the command is a shell that is given no script, and so reads one from its standard input.
pub(super) fn runs_its_input(words: &[Vec<Unit>]) -> bool {
    let mut words = words
        .iter()
        .map(|word| text(word))
        .skip_while(|word| is_prefix(word));
    words
        .next()
        .is_some_and(|name| SHELLS.contains(&program(&name)))
        && words.all(|word| word.starts_with('-'))
}

/// The words that the command writes to its standard output, as far as that can be told.
pub(super) fn printed(words: &[Vec<Unit>]) -> &[Vec<Unit>] {
    match words.split_first() {
        Some((name, arguments)) if matches!(&*text(name), "echo" | "printf") => arguments,
        _ => &[],
    }
}

/// Whether the name of the command is still to come after `word`.
pub(super) fn is_prefix(word: &str) -> bool {
    PREFIXES.contains(&word) || word.contains('=')
}

/// The characters of a word, with `?` for each hole.
pub(super) fn text(word: &[Unit]) -> String {
    word.iter()
        .map(|unit| if let Unit::Char(c) = unit { *c } else { '?' })
        .collect()
}

fn program(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

/// The script of `sh -c` is its first operand, and other options may stand on either side of the `-c`.
fn shell_script(words: &[String]) -> Option<usize> {
    let mut in_options = false;
    let mut in_su = false;
    let mut has_script = false;
    let mut takes_value = false;
    for (at, word) in words.iter().enumerate() {
        if std::mem::take(&mut takes_value) {
            continue;
        }
        if (in_options || in_su) && word.starts_with(['-', '+']) && !word.contains(' ') {
            let is_long = word.starts_with("--");
            has_script |= if is_long {
                word == "--command"
            } else {
                word.contains('c')
            };
            takes_value = if is_long {
                word == "--rcfile"
            } else {
                word.ends_with(['o', 'O'])
            };
        } else if has_script {
            return Some(at);
        } else {
            in_options = SHELLS.contains(&program(word));
            in_su |= program(word) == "su";
        }
    }
    None
}

fn ssh_host(words: &[String], mut at: usize) -> usize {
    while let Some(letters) = words.get(at).and_then(|word| word.strip_prefix('-')) {
        let takes_next = letters
            .find(|letter| SSH_OPTIONS.contains(letter))
            .is_some_and(|at| at + 1 == letters.len());
        at += 1 + usize::from(takes_next);
    }
    at
}
