//! Cuts the text into tokens, and turns its indentation into tokens that open and close block collections.
//!
//! Only its `:` shows that a node was a key, so tokens wait in a queue for as long as one of them may still become one.

use std::collections::VecDeque;
use std::ops::Range;

use super::invalid;
use crate::document::error::ReadError;
use crate::document::read::builder::Collection;
use crate::document::text::without_bom;
use crate::document::tree::Style;

/// A key without `?` has at most this many characters.
const LONGEST_KEY: usize = 1024;

#[derive(Clone, PartialEq)]
pub(super) enum Token<'t> {
    Directive(&'t str),
    DocumentStart,
    DocumentEnd,
    Open(Collection, Style),
    /// A closing bracket.
    Close(Collection),
    BlockEnd,
    Dash,
    Comma,
    /// A `?`, or the start of a key that has none.
    Key,
    Colon,
    Alias(&'t str),
    Anchor(&'t str),
    Tag {
        handle: &'t str,
        suffix: &'t str,
    },
    Scalar(String, Style),
    End,
}

/// A place in the text.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub byte: usize,
    line: usize,
    pub column: usize,
}

/// A token that is a key if a `:` follows.
struct PossibleKey {
    /// How many tokens come before it.
    number: usize,
    brackets: usize,
    /// Whether it stands where only a key can.
    is_required: bool,
    mark: Mark,
}

pub(super) struct Scanner<'t> {
    pub text: &'t str,
    pub mark: Mark,
    /// How many brackets are open.
    pub brackets: usize,
    /// The column of each block collection that is open.
    indents: Vec<usize>,
    /// Whether a key may start here.
    pub allows_key: bool,
    /// These are in the order of the text, with at most one for each depth of brackets.
    keys: VecDeque<PossibleKey>,
    queue: VecDeque<(Token<'t>, Range<usize>)>,
    taken: usize,
    pub comments: Vec<Range<usize>>,
}

pub(super) fn is_break(next: char) -> bool {
    matches!(next, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Whether `next` ends a word. The end of the text reads as `\0`.
pub(super) fn is_blank(next: char) -> bool {
    matches!(next, '\0' | ' ' | '\t') || is_break(next)
}

pub(super) fn is_name_character(next: char) -> bool {
    next.is_ascii_alphanumeric() || matches!(next, '-' | '_')
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Result<Self, ReadError> {
        let is_refused = |next: char| {
            next.is_control() && next != '\t' && !is_break(next)
                || matches!(next, '\u{FFFE}' | '\u{FFFF}')
        };
        if let Some(at) = text.find(is_refused) {
            return Err(invalid(
                "a control character must be written as an escape",
                at,
            ));
        }
        Ok(Self {
            text,
            mark: Mark {
                byte: text.len() - without_bom(text).len(),
                ..Mark::default()
            },
            brackets: 0,
            indents: Vec::new(),
            allows_key: true,
            keys: VecDeque::new(),
            queue: VecDeque::new(),
            taken: 0,
            comments: Vec::new(),
        })
    }

    pub fn peek(&mut self) -> Result<&(Token<'t>, Range<usize>), ReadError> {
        self.drop_stale_keys()?;
        while self.queue.is_empty()
            || self
                .keys
                .front()
                .is_some_and(|key| key.number == self.taken)
        {
            self.scan()?;
            self.drop_stale_keys()?;
        }
        Ok(&self.queue[0])
    }

    pub fn take(&mut self) -> Result<(Token<'t>, Range<usize>), ReadError> {
        self.peek()?;
        self.taken += 1;
        Ok(self.queue.pop_front().expect("`peek` has filled the queue"))
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.mark.byte..]
    }

    /// The character that is `distance` ahead.
    pub fn ahead(&self, distance: usize) -> char {
        self.rest().chars().nth(distance).unwrap_or('\0')
    }

    /// Steps over `bytes` bytes of this line, and gives them.
    pub fn advance(&mut self, bytes: usize) -> &'t str {
        let passed = &self.rest()[..bytes];
        self.mark.byte += bytes;
        self.mark.column += passed.chars().count();
        passed
    }

    pub fn advance_while(&mut self, goes_on: impl Fn(char) -> bool) -> &'t str {
        self.advance(
            self.rest()
                .find(|next| !goes_on(next))
                .unwrap_or(self.rest().len()),
        )
    }

    /// Steps over a line break if one comes next, and gives what it stands for in a scalar.
    pub fn line_break(&mut self) -> Option<char> {
        let next = Some(self.ahead(0)).filter(|&next| is_break(next))?;
        let bytes = if self.rest().starts_with("\r\n") {
            2
        } else {
            next.len_utf8()
        };
        self.mark = Mark {
            byte: self.mark.byte + bytes,
            line: self.mark.line + 1,
            column: 0,
        };
        Some(if next > '\u{85}' { next } else { '\n' })
    }

    /// Steps over spaces and a comment.
    pub fn skip_comment(&mut self) {
        self.advance_while(|next| next == ' ');
        if self.ahead(0) == '#' {
            let start = self.mark.byte;
            self.advance_while(|next| !is_break(next));
            self.comments.push(start..self.mark.byte);
        }
    }

    pub fn sees_document_marker(&self) -> bool {
        self.mark.column == 0
            && ["---", "..."].iter().any(|it| self.rest().starts_with(it))
            && is_blank(self.ahead(3))
    }

    /// The least column that lies inside the innermost block collection.
    pub fn inner_column(&self) -> usize {
        self.indents.last().map_or(0, |indent| indent + 1)
    }

    /// The error for what comes next. A tab gets a message of its own, since it cannot be seen.
    pub fn refuse(&self, cause: &str) -> ReadError {
        let tab = "a tab may stand only in quotes, in a comment or in a block scalar's text";
        invalid(
            if self.ahead(0) == '\t' { tab } else { cause },
            self.mark.byte,
        )
    }

    fn drop_stale_keys(&mut self) -> Result<(), ReadError> {
        let here = self.mark;
        let is_stale = |key: &mut PossibleKey| {
            key.mark.line != here.line || here.column - key.mark.column > LONGEST_KEY
        };
        while let Some(key) = self.keys.pop_front_if(is_stale) {
            key.give_up()?;
        }
        Ok(())
    }

    /// Takes the possible key at this depth of brackets.
    fn take_key(&mut self) -> Option<PossibleKey> {
        self.keys.pop_back_if(|key| key.brackets == self.brackets)
    }

    fn drop_key(&mut self) -> Result<(), ReadError> {
        self.take_key().map_or(Ok(()), PossibleKey::give_up)
    }

    /// Notes that the next token may be a key.
    fn note_key(&mut self) -> Result<(), ReadError> {
        if self.allows_key {
            self.drop_key()?;
            self.keys.push_back(PossibleKey {
                number: self.taken + self.queue.len(),
                brackets: self.brackets,
                is_required: self.brackets == 0 && self.indents.last() == Some(&self.mark.column),
                mark: self.mark,
            });
        }
        self.allows_key = false;
        Ok(())
    }

    /// Closes the block collections that start at `column` or to the right of it.
    fn close_blocks(&mut self, column: usize) {
        while self.brackets == 0 && self.indents.pop_if(|indent| *indent >= column).is_some() {
            self.queue
                .push_back((Token::BlockEnd, self.mark.byte..self.mark.byte));
        }
    }

    /// Opens a block collection at this `position` of the queue, if `mark` is indented further than the last one.
    fn open_block(&mut self, collection: Collection, mark: Mark, position: usize) {
        if self.brackets == 0 && mark.column >= self.inner_column() {
            self.indents.push(mark.column);
            self.queue.insert(
                position,
                (Token::Open(collection, Style::Block), mark.byte..mark.byte),
            );
        }
    }

    /// Deals with a `-`, a `?`, or a `:` that has no key on its line.
    fn indicator(&mut self, collection: Collection, fault: &str) -> Result<(), ReadError> {
        if self.brackets == 0 && !self.allows_key {
            let help = "check the indentation, and put a value that holds `: ` in quotes";
            return Err(self.refuse(fault).with_help(help));
        }
        self.open_block(collection, self.mark, self.queue.len());
        self.allows_key = self.brackets == 0 || collection == Collection::List;
        self.drop_key()
    }

    /// Adds at least one token to the queue.
    fn scan(&mut self) -> Result<(), ReadError> {
        self.skip_comment();
        while self.line_break().is_some() {
            self.allows_key |= self.brackets == 0;
            self.skip_comment();
        }
        self.drop_stale_keys()?;
        self.close_blocks(self.mark.column + 1);
        let start = self.mark.byte;
        let next = self.ahead(0);
        let stands_alone = is_blank(self.ahead(1));
        let is_in_brackets = self.brackets > 0;
        let collection = if matches!(next, '[' | ']') {
            Collection::List
        } else {
            Collection::Map
        };
        let token = match next {
            _ if next == '\0'
                || self.sees_document_marker()
                || next == '%' && self.mark.column == 0 =>
            {
                self.boundary()?
            }
            '[' | '{' => {
                self.note_key()?;
                self.brackets += 1;
                self.allows_key = true;
                Token::Open(collection, Style::Flow)
            }
            ']' | '}' if is_in_brackets => {
                self.drop_key()?;
                self.brackets -= 1;
                self.allows_key = false;
                Token::Close(collection)
            }
            ',' => {
                self.allows_key = true;
                self.drop_key().map(|()| Token::Comma)?
            }
            '-' if stands_alone => self
                .indicator(Collection::List, "a list cannot start here")
                .map(|()| Token::Dash)?,
            '?' if stands_alone || is_in_brackets => self
                .indicator(Collection::Map, "a key cannot start here")
                .map(|()| Token::Key)?,
            ':' if stands_alone || is_in_brackets => self.colon().map(|()| Token::Colon)?,
            '*' | '&' => self.note_key().and_then(|()| self.anchor())?,
            '!' => self.note_key().and_then(|()| self.tag())?,
            '|' | '>' if !is_in_brackets => {
                self.allows_key = true;
                self.drop_key().and_then(|()| self.block_scalar())?
            }
            '\'' | '"' => self.note_key().and_then(|()| self.quoted_scalar())?,
            '\t' | ']' | '}' | '|' | '>' | '%' | '@' | '`' => {
                return Err(
                    self.refuse("a value cannot start with this character; put it in quotes")
                );
            }
            _ => self.note_key().map(|()| self.plain_scalar())?,
        };
        // What is left unread is a token of one character.
        if self.mark.byte == start && next != '\0' {
            self.advance(1);
        }
        let written = self.text[start..self.mark.byte].trim_end_matches(is_blank);
        self.queue.push_back((token, start..start + written.len()));
        Ok(())
    }

    /// Scans the end of the text, a directive or a document marker.
    fn boundary(&mut self) -> Result<Token<'t>, ReadError> {
        self.close_blocks(0);
        self.keys.drain(..).try_for_each(PossibleKey::give_up)?;
        self.allows_key = false;
        Ok(match self.ahead(0) {
            '\0' => Token::End,
            '%' => Token::Directive(
                self.advance_while(|next| !is_break(next))
                    .split(" #")
                    .next()
                    .unwrap_or_default(),
            ),
            _ if self.advance(3) == "---" => Token::DocumentStart,
            _ => Token::DocumentEnd,
        })
    }

    fn colon(&mut self) -> Result<(), ReadError> {
        let Some(PossibleKey { number, mark, .. }) = self.take_key() else {
            return self.indicator(
                Collection::Map,
                "mapping values are not allowed in this context",
            );
        };
        self.queue
            .insert(number - self.taken, (Token::Key, mark.byte..mark.byte));
        self.open_block(Collection::Map, mark, number - self.taken);
        self.allows_key = false;
        Ok(())
    }

    /// Scans an anchor or an alias.
    fn anchor(&mut self) -> Result<Token<'t>, ReadError> {
        let sigil = self.advance(1);
        let name = self.advance_while(is_name_character);
        if name.is_empty() || !(is_blank(self.ahead(0)) || "?:,]}%@`".contains(self.ahead(0))) {
            return Err(
                self.refuse("the name of an anchor has only ASCII letters, digits, `-` and `_`")
            );
        }
        Ok(if sigil == "*" {
            Token::Alias(name)
        } else {
            Token::Anchor(name)
        })
    }

    fn tag(&mut self) -> Result<Token<'t>, ReadError> {
        let written = self.advance_while(|next| !is_blank(next));
        Ok(
            match written
                .strip_prefix("!<")
                .and_then(|rest| rest.strip_suffix('>'))
            {
                Some(suffix) => Token::Tag { handle: "", suffix },
                None if written == "!" => Token::Tag {
                    handle: "",
                    suffix: written,
                },
                None => {
                    let (handle, suffix) =
                        written.split_at(written[1..].find('!').map_or(1, |last| last + 2));
                    Token::Tag { handle, suffix }
                }
            },
        )
    }
}

impl PossibleKey {
    fn give_up(self) -> Result<(), ReadError> {
        if self.is_required {
            Err(invalid(
                "expected a `:` after this key, on its line",
                self.mark.byte,
            ))
        } else {
            Ok(())
        }
    }
}
