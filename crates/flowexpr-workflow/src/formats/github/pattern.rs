//! The patterns that filter branches, tags and paths.
//!
//! A pattern is a row of pieces. Matching keeps the set of pieces that the name so far can have reached, and never goes
//! back, so each character of the name takes one pass over the pattern.

use std::ops::RangeInclusive;

/// One entry of a filter, such as `release/**` or `!**.md`.
pub(super) struct Pattern {
    /// Whether it starts with `!`, and so takes back what earlier patterns have selected.
    pub is_negated: bool,
    pieces: Vec<Piece>,
}

enum Piece {
    /// A character or a class, with the `?` or `+` after it.
    Class(Vec<RangeInclusive<char>>, Count),
    /// `*`
    WithinFolder,
    /// `**`
    Anything,
    /// Stands before the two pieces of `**/`, which may be left out together.
    OptionalFolders,
}

#[derive(Clone, Copy, PartialEq)]
enum Count {
    One,
    Optional,
    Repeated,
}

impl Pattern {
    /// Reads a pattern, or says why it is malformed.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let body = text.strip_prefix('!').unwrap_or(text);
        if body.is_empty() {
            return Err("the pattern is empty");
        }
        let literal = |c| Piece::Class(vec![c..=c], Count::One);
        let (mut chars, mut pieces) = (body.chars().peekable(), Vec::new());
        while let Some(c) = chars.next() {
            match c {
                '*' if chars.next_if_eq(&'*').is_none() => pieces.push(Piece::WithinFolder),
                '*' if chars.peek() == Some(&'/') => {
                    pieces.extend([Piece::OptionalFolders, Piece::Anything]);
                }
                '*' => pieces.push(Piece::Anything),
                '?' | '+' => match pieces.last_mut() {
                    Some(Piece::Class(_, count @ Count::One)) if c == '?' => {
                        *count = Count::Optional
                    }
                    Some(Piece::Class(_, count @ Count::One)) => *count = Count::Repeated,
                    _ => return Err("`?` and `+` must follow a character or a class"),
                },
                '[' => pieces.push(Piece::Class(read_class(&mut chars)?, Count::One)),
                '\\' => pieces.push(literal(
                    chars.next().ok_or("nothing follows the last `\\`")?,
                )),
                _ => pieces.push(literal(c)),
            }
        }
        Ok(Self {
            is_negated: body.len() < text.len(),
            pieces,
        })
    }

    /// Whether it matches the whole of `name`. A leading `!` makes no difference here.
    pub fn matches(&self, name: &str) -> bool {
        let mut reached = vec![false; self.pieces.len() + 1];
        let mut next = reached.clone();
        reached[0] = true;
        self.pass_empty_pieces(&mut reached);
        for c in name.chars() {
            next.fill(false);
            for (at, piece) in self.pieces.iter().enumerate() {
                match piece {
                    _ if !reached[at] => {}
                    Piece::Class(ranges, count) if ranges.iter().any(|it| it.contains(&c)) => {
                        next[at] |= *count == Count::Repeated;
                        next[at + 1] = true;
                    }
                    Piece::WithinFolder if c != '/' => next[at] = true,
                    Piece::Anything => next[at] = true,
                    _ => {}
                }
            }
            if !next.contains(&true) {
                return false;
            }
            self.pass_empty_pieces(&mut next);
            std::mem::swap(&mut reached, &mut next);
        }
        reached[self.pieces.len()]
    }

    /// Adds the places that can be reached without taking a character.
    fn pass_empty_pieces(&self, reached: &mut [bool]) {
        for (at, piece) in self.pieces.iter().enumerate() {
            match piece {
                _ if !reached[at] => {}
                Piece::Class(_, Count::One | Count::Repeated) => {}
                Piece::OptionalFolders => (reached[at + 1], reached[at + 3]) = (true, true),
                _ => reached[at + 1] = true,
            }
        }
    }

    /// A name that it matches, with `filler` for each run of any characters.
    pub fn example(&self, filler: &str) -> String {
        let (mut name, mut pieces) = (String::new(), self.pieces.iter());
        while let Some(piece) = pieces.next() {
            match piece {
                Piece::Class(ranges, _) => name.push(*ranges[0].start()),
                Piece::OptionalFolders => _ = pieces.nth(1),
                Piece::WithinFolder | Piece::Anything => name += filler,
            }
        }
        name
    }
}

/// Reads a class from after its `[` up to its `]`.
fn read_class(
    chars: &mut impl Iterator<Item = char>,
) -> Result<Vec<RangeInclusive<char>>, &'static str> {
    let mut inside = Vec::new();
    loop {
        match chars.next().ok_or("a `[` is never closed")? {
            ']' if inside.is_empty() => return Err("a class `[]` is empty"),
            ']' => break,
            c => inside.push(c),
        }
    }
    let (mut ranges, mut rest) = (Vec::new(), &inside[..]);
    loop {
        rest = match rest {
            [] => return Ok(ranges),
            [first, '-', last, ..] if first > last => {
                return Err("a range in a class ends before it starts");
            }
            [first, '-', last, rest @ ..] => {
                ranges.push(*first..=*last);
                rest
            }
            [only, rest @ ..] => {
                ranges.push(*only..=*only);
                rest
            }
        };
    }
}
