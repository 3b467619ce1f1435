//! Says in `flow` what a piece of another language says. Everything here takes text and gives text.

use super::table::{HABITS, Habit, SYNONYMS};
use super::text::{fitted, inside, is_name, leading_word, split, split_once, unquoted};
use crate::ir::Function;
use crate::stdlib;

/// How `flow` says something.
#[derive(Default)]
pub(super) struct Spelling {
    /// There is none if `flow` cannot say it, or not without the author's help.
    pub text: Option<String>,
    /// How `flow` differs. It is empty if `text` surely means what the author does.
    pub note: &'static str,
}

impl Spelling {
    pub fn is_helpful(&self) -> bool {
        self.text.is_some() || !self.note.is_empty()
    }
}

/// Returns whether `name` is one of `names`, apart from letter case and underscores.
pub(super) fn is_among(name: &str, names: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes()
            .filter(|&byte| byte != b'_')
            .map(|byte| byte.to_ascii_lowercase())
    }
    names
        .split(' ')
        .any(|known| letters(known).eq(letters(name)))
}

/// Finds the core filter that has this name in another language or another letter case.
pub(in crate::dialects::flow) fn filter_called(name: &str) -> Option<&'static Function> {
    let name = SYNONYMS
        .iter()
        .find(|(_, others)| is_among(name, others))
        .map_or(name, |(own, _)| own);
    stdlib::filters().find(|filter| is_among(name, filter.name))
}

/// Spells the call of `name`. The first operand is the input. It gives `None` for a name that it does not know.
pub(super) fn call(name: &str, operands: &[&str]) -> Option<Spelling> {
    // Python's `map` and `filter` take the function first, and its `join` is a method of the separator.
    let operands = match *operands {
        [first, second] if lambda(first).is_some() => &[second, first],
        [first, second]
            if name == "join" && unquoted(first).is_some() && unquoted(second).is_none() =>
        {
            &[second, first]
        }
        _ => operands,
    };
    if let Some(habit) = HABITS
        .iter()
        .find(|habit| is_among(name, habit.names) && takes(habit, operands))
    {
        return Some(Spelling {
            text: filled(habit.spelling, operands),
            note: habit.note,
        });
    }
    let filter = filter_called(name)?;
    let Some((_, arguments)) = operands.split_first() else {
        return Some(Spelling::default());
    };
    let (least, most) = filter.arity;
    let is_plain = |argument: &&str| {
        keyword(argument).is_none() && lambda(argument).is_some() == filter.binds_name()
    };
    let is_usable = (least..=most).contains(&arguments.len()) && arguments.iter().all(is_plain);
    let holes: Vec<_> = (2..=operands.len())
        .map(|position| format!("${position}"))
        .collect();
    let list = if holes.is_empty() {
        String::new()
    } else {
        format!("({})", holes.join(", "))
    };
    let text = is_usable
        .then(|| filled(&format!("$1 | {}{list}", filter.name), operands))
        .flatten();
    Some(Spelling { text, note: "" })
}

fn takes(habit: &Habit, operands: &[&str]) -> bool {
    let fits = |(wanted, operand): (&str, &&str)| match wanted.strip_suffix('_') {
        Some(prefix) => keyword(operand).map(|(keyword, _)| keyword) == prefix.strip_suffix('='),
        None => operand
            .replace(' ', "")
            .replace('"', "'")
            .eq_ignore_ascii_case(wanted),
    };
    let wanted = habit.operands.split(' ');
    habit.operands == "..."
        || wanted.clone().count() == operands.len() && wanted.zip(operands).all(fits)
}

/// Puts the operands into a spelling from the tables.
pub(super) fn filled(spelling: &str, operands: &[&str]) -> Option<String> {
    let mut text = String::new();
    let mut rest = spelling;
    while let Some(at) = rest.find(['$', '@']) {
        let (mark, after) = rest[at..].split_at(2);
        text += &rest[..at];
        let position = mark[1..].parse::<usize>().ok();
        match position.map(|position| operands.get(position - 1)) {
            None if mark == "$*" => {
                text += &operands
                    .iter()
                    .map(|it| value(it))
                    .collect::<Option<Vec<_>>>()?
                    .join(", ")
            }
            None => text += mark,
            Some(operand) => {
                let operand =
                    operand.map(|&operand| keyword(operand).map_or(operand, |(_, value)| value))?;
                if mark.starts_with('@') {
                    text += unquoted(operand).filter(|path| path.split('.').all(is_name))?;
                } else if let Some((names, body)) = lambda(operand) {
                    let is_usable = is_name(names) && text.ends_with('(') && !body.is_empty();
                    text += &is_usable.then(|| format!("{names}, {body}"))?;
                } else {
                    text += &fitted(&text, &value(operand)?, after);
                }
            }
        }
        rest = after;
    }
    Some(text + rest).filter(|text| !text.is_empty())
}

/// Spells an operand that is a value, which in Python may be a comprehension and in JavaScript a pattern.
fn value(operand: &str) -> Option<String> {
    if operand.is_empty()
        || operand.starts_with("...")
        || lambda(operand).is_some()
        || keyword(operand).is_some()
    {
        return None;
    }
    let Some(slashed) = operand
        .strip_prefix('/')
        .filter(|rest| !rest.starts_with('*'))
    else {
        return comprehension(operand).or_else(|| Some(operand.to_owned()));
    };
    let (pattern, flags) = slashed.rsplit_once('/')?;
    let flags = flags.replace(['g', 'u'], "");
    let flags = if flags.is_empty() {
        flags
    } else {
        format!("(?{flags})")
    };
    Some(literal(&(flags + &pattern.replace(r"\/", "/"))))
}

/// Splits a keyword argument, such as `key=f`, into its keyword and its value.
pub(super) fn keyword(argument: &str) -> Option<(&str, &str)> {
    let keyword = leading_word(argument);
    let value = argument[keyword.len()..].trim_start().strip_prefix('=')?;
    (!keyword.is_empty() && !value.starts_with(['=', '>'])).then(|| (keyword, value.trim_start()))
}

/// Splits `x => body`, `(x) => body` or `lambda x: body` into the parameters and the body.
pub(super) fn lambda(text: &str) -> Option<(&str, &str)> {
    if let Some(rest) = text.strip_prefix("lambda ") {
        return split_once(rest, ":");
    }
    let head = inside(text).map_or(leading_word(text).len(), |parameters| parameters.len() + 2);
    let body = text[head..].trim_start().strip_prefix("=>")?.trim();
    // JavaScript needs parentheses around a body that is an object.
    let object =
        inside(body).filter(|object| object.starts_with('{') && body == format!("({object})"));
    Some((
        inside(text).unwrap_or(&text[..head]).trim(),
        object.unwrap_or(body),
    ))
}

/// Spells `body for x in xs if test`.
pub(super) fn comprehension(text: &str) -> Option<String> {
    let (body, rest) = split_once(text, " for ")?;
    let (name, rest) = split_once(rest, " in ")
        .filter(|&(name, rest)| is_name(name) && split_once(rest, " for ").is_none())?;
    let clauses = split(rest, " if ");
    let mut spelled = fitted("", clauses[0], " |");
    for test in &clauses[1..] {
        spelled += &format!(" | where({name}, {test})");
    }
    Some(if body == name {
        spelled
    } else {
        format!("{spelled} | map({name}, {body})")
    })
}

/// Spells what is between the brackets of `xs[1:3]`, as the filter that does the same.
pub(super) fn slice(bounds: &str) -> Option<String> {
    match split(bounds, ":")[..] {
        ["", "", "-1"] => Some("reverse".to_owned()),
        [start, end] if split_once(start, "?").is_none() => {
            let start = if start.is_empty() { "0" } else { start };
            Some(if end.is_empty() {
                format!("slice({start})")
            } else {
                format!("slice({start}, {end})")
            })
        }
        _ => None,
    }
}

/// Spells text with holes, such as `a ${b}`, as one string. A hole starts with `opener`, whose last character is a
/// brace.
pub(super) fn interpolated(mut text: &str, opener: &str) -> Option<String> {
    let mut parts = Vec::new();
    while let Some(at) = text.find(opener) {
        parts.extend((at > 0).then(|| literal(&text[..at])));
        let braced = &text[at + opener.find('{')?..];
        let hole = inside(braced)?;
        text = &braced[hole.len() + 2..];
        let hole = if opener == "{{" { inside(hole)? } else { hole }.trim();
        // These are Python's escaped braces and format specifiers.
        let is_format = opener == "{" && (hole.starts_with('{') || split_once(hole, ":").is_some());
        parts.push((!hole.is_empty() && !is_format).then(|| hole.to_owned())?);
    }
    if parts.is_empty() {
        return Some(literal(text));
    }
    parts.extend((!text.is_empty()).then(|| literal(text)));
    Some(format!("[{}] | join('')", parts.join(", ")))
}

/// Writes `text` as a string literal that both grammars read.
fn literal(text: &str) -> String {
    let mut literal = String::from('\'');
    for next in text.chars() {
        match next {
            '\\' | '\'' | '\n' | '\r' | '\t' | '\0'..' ' => literal.extend(next.escape_default()),
            _ => literal.push(next),
        }
    }
    literal + "'"
}
