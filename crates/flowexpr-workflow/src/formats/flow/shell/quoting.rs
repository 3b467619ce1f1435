//! Reads a script as a POSIX shell or `bash` does, as far as that tells what is open around each hole.
//!
//! The result of `shell_quote` is one word only where nothing is open. `$(…)` starts afresh, even in double quotes.
//! Backticks and here-documents do not, because the shell finds their end before it looks at any quote inside.

use std::rc::Rc;

use super::{Hole, SPACE, Unit, scripts};

/// How deeply substitutions and scripts within scripts are followed.
const DEEPEST: usize = 32;

/// Where data could run as code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Bare,
    SingleQuotes,
    DoubleQuotes,
    Backticks,
    Comment,
    HereDocument,
    /// Arithmetic, or the name, index or offset in `${…}`.
    Expansion,
    AfterEscape,
    /// An argument that another shell reads, as that of `eval` or `sh -c`.
    Script,
    TooDeep,
}

pub(super) struct Exposure {
    pub hole: Rc<Hole>,
    pub place: Place,
}

/// The holes of `script` whose data could run as code.
pub(super) fn exposures(script: &[Unit]) -> Vec<Exposure> {
    exposures_at(script, 0)
}

fn exposures_at(script: &[Unit], depth: usize) -> Vec<Exposure> {
    let mut reader = Reader {
        rest: script,
        depth,
        here_documents: Vec::new(),
        exposures: Vec::new(),
    };
    reader.nested(|reader| reader.commands(false));
    reader.exposures
}

/// A here-document whose body starts on the next line.
struct HereDocument {
    delimiter: String,
    strips_tabs: bool,
    /// Whether a backslash at the end of a line continues it, as it does unless the delimiter is quoted.
    joins_lines: bool,
}

struct Reader<'u> {
    rest: &'u [Unit],
    depth: usize,
    here_documents: Vec<HereDocument>,
    exposures: Vec<Exposure>,
}

impl<'u> Reader<'u> {
    fn next(&mut self) -> Option<&'u Unit> {
        self.rest.split_off_first()
    }

    fn peek(&self) -> Option<char> {
        if let Unit::Char(c) = self.rest.first()? {
            Some(*c)
        } else {
            None
        }
    }

    /// Steps over `text` if it comes next, and returns whether it did.
    fn eat(&mut self, text: &str) -> bool {
        let is_next = text
            .chars()
            .enumerate()
            .all(|(at, c)| matches!(self.rest.get(at), Some(Unit::Char(it)) if *it == c));
        if is_next {
            self.rest = &self.rest[text.len()..];
        }
        is_next
    }

    /// Takes the rest of the line, without its line break.
    fn line(&mut self) -> &'u [Unit] {
        let end = self
            .rest
            .iter()
            .position(|unit| matches!(unit, Unit::Char('\n')));
        let (line, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        line
    }

    /// Notes that any data in `unit` is exposed at `place`.
    fn expose(&mut self, unit: &Unit, place: Place) {
        match unit {
            Unit::Char(_) => {}
            Unit::Raw(hole) => self.exposures.push(Exposure {
                hole: hole.clone(),
                place,
            }),
            Unit::Quoted(inner) => self.expose_all(inner, place),
        }
    }

    fn expose_all(&mut self, units: &[Unit], place: Place) {
        for unit in units {
            self.expose(unit, place);
        }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        if self.depth >= DEEPEST {
            let rest = std::mem::take(&mut self.rest);
            return self.expose_all(rest, Place::TooDeep);
        }
        self.depth += 1;
        read(self);
        self.depth -= 1;
    }

    /// Reads commands to the end of the script, or to the `)` that closes them if they are `in_brackets`.
    fn commands(&mut self, in_brackets: bool) {
        let mut words = Vec::new();
        let mut open_cases = 0_usize;
        let mut expects_name = true;
        // The text that the command is given on its standard input.
        let mut input = Vec::new();
        while !self.rest.is_empty() {
            match self.peek() {
                _ if self.eat("<<<") => input = self.operand(),
                _ if self.eat("\\\n") || self.eat(" ") || self.eat("\t") => {}
                _ if self.eat("<<") => self.here_document(),
                _ if self.eat("((") => self.nested(|reader| reader.arithmetic('(', ')', 2)),
                _ if self.eat("<(") || self.eat(">(") => {
                    self.nested(|reader| reader.commands(true))
                }
                Some('<' | '>') => self.redirection(),
                Some('#') => {
                    let comment = self.line();
                    self.expose_all(comment, Place::Comment)
                }
                Some(operator @ ('\n' | ';' | '&' | '|' | '(' | ')')) => {
                    self.next();
                    self.follow_script(&words, &input);
                    let is_piped = operator == '|' && !self.eat("|");
                    input = if is_piped {
                        scripts::printed(&words).join(&SPACE)
                    } else {
                        Vec::new()
                    };
                    words.clear();
                    expects_name = true;
                    match operator {
                        '\n' => self.here_document_bodies(),
                        '(' => self.nested(|reader| reader.commands(true)),
                        // Inside a `case`, a bracket ends a pattern.
                        ')' if in_brackets && open_cases == 0 => return,
                        _ => {}
                    }
                }
                _ => {
                    let word = self.word();
                    if expects_name {
                        let name = scripts::text(&word);
                        open_cases = (open_cases + usize::from(name == "case"))
                            .saturating_sub(usize::from(name == "esac"));
                        expects_name = scripts::is_prefix(&name);
                    }
                    words.push(word);
                }
            }
        }
        self.follow_script(&words, &input);
    }

    /// Reads the script that a command hands to another shell, if it does.
    fn follow_script(&mut self, words: &[Vec<Unit>], input: &[Unit]) {
        let script = match scripts::find(words) {
            Some(script) => &words[script].join(&SPACE),
            None if scripts::runs_its_input(words) => input,
            None => return,
        };
        if script.iter().any(|unit| !matches!(unit, Unit::Char(_))) {
            let inner = exposures_at(script, self.depth);
            self.exposures
                .extend(inner.into_iter().map(|exposure| Exposure {
                    place: Place::Script,
                    ..exposure
                }));
        }
    }

    /// The file of a redirection is no argument of its command.
    fn redirection(&mut self) {
        self.next();
        while self.eat(">") || self.eat("&") || self.eat("|") {}
        self.operand();
    }

    /// Reads the word after an operator.
    fn operand(&mut self) -> Vec<Unit> {
        while self.eat(" ") || self.eat("\t") {}
        self.word()
    }

    /// Reads one word, and gives it as its program gets it: without its quotes.
    fn word(&mut self) -> Vec<Unit> {
        let mut word = Vec::new();
        while !self.peek().is_some_and(|c| " \t\n;&|()<>".contains(c))
            && let Some(unit) = self.next()
        {
            self.unquoted(unit, &mut word);
        }
        word
    }

    /// Reads what `unit` starts, at a place where no quotes are open.
    fn unquoted(&mut self, unit: &Unit, word: &mut Vec<Unit>) {
        match unit {
            Unit::Char('\'') => self.until('\'', false, Place::SingleQuotes, word),
            Unit::Char('"') => self.double_quotes(word),
            Unit::Char('`') => self.until('`', true, Place::Backticks, &mut Vec::new()),
            Unit::Char('\\') => match self.next() {
                Some(Unit::Char('\n')) | None => {}
                Some(escaped @ Unit::Char(_)) => word.push(escaped.clone()),
                Some(hole) => self.expose(hole, Place::AfterEscape),
            },
            Unit::Char('$') if self.eat("'") => self.until('\'', true, Place::SingleQuotes, word),
            Unit::Char('$') => {
                if let Some(hole @ Unit::Quoted(_)) = self.rest.first() {
                    self.expose(hole, Place::AfterEscape);
                }
                self.expansion(false, word);
            }
            Unit::Char(_) => word.push(unit.clone()),
            Unit::Raw(_) => {
                self.expose(unit, Place::Bare);
                word.push(Unit::Char('0'));
            }
            Unit::Quoted(inner) => word.extend(inner.iter().cloned()),
        }
    }

    /// Reads up to `end`. If the text `has_escapes`, a backslash keeps the next character from ending it.
    fn until(&mut self, end: char, has_escapes: bool, place: Place, word: &mut Vec<Unit>) {
        while let Some(unit) = self.next() {
            match unit {
                Unit::Char(c) if *c == end => return,
                Unit::Char('\\') if has_escapes && self.peek().is_some() => {
                    word.extend(self.next().cloned())
                }
                Unit::Char(_) => word.push(unit.clone()),
                _ => self.expose(unit, place),
            }
        }
    }

    fn double_quotes(&mut self, word: &mut Vec<Unit>) {
        while !self.eat("\"")
            && let Some(unit) = self.next()
        {
            self.double_quoted(unit, word);
        }
    }

    /// Reads what `unit` starts, inside double quotes.
    fn double_quoted(&mut self, unit: &Unit, word: &mut Vec<Unit>) {
        match unit {
            Unit::Char('\\') if self.peek().is_some_and(|c| "$`\"\\".contains(c)) => {
                word.extend(self.next().cloned())
            }
            Unit::Char('`') => self.until('`', true, Place::Backticks, &mut Vec::new()),
            Unit::Char('$') => self.expansion(true, word),
            Unit::Char(_) => word.push(unit.clone()),
            _ => self.expose(unit, Place::DoubleQuotes),
        }
    }

    /// Reads what follows a `$`.
    fn expansion(&mut self, in_double_quotes: bool, word: &mut Vec<Unit>) {
        word.push(Unit::Char('$'));
        if self.eat("((") {
            self.nested(|reader| reader.arithmetic('(', ')', 2));
        } else if self.eat("[") {
            self.nested(|reader| reader.arithmetic('[', ']', 1));
        } else if self.eat("(") {
            // A line break inside the substitution does not start the body of a here-document outside it.
            let outer = std::mem::take(&mut self.here_documents);
            self.nested(|reader| reader.commands(true));
            self.here_documents = outer;
        } else if self.eat("{") {
            self.nested(|reader| reader.parameter(in_double_quotes, word));
        } else {
            self.eat("$");
        }
    }

    /// Reads to the bracket that closes the `count` which are open.
    fn arithmetic(&mut self, open: char, close: char, mut count: usize) {
        while count > 0
            && let Some(unit) = self.next()
        {
            match unit {
                Unit::Char(c) => count = count + usize::from(*c == open) - usize::from(*c == close),
                _ => self.expose(unit, Place::Expansion),
            }
        }
    }

    /// Reads the inside of `${…}`. Quotes hold in a default or a pattern, but not in an index or an offset.
    fn parameter(&mut self, in_double_quotes: bool, word: &mut Vec<Unit>) {
        while self
            .peek()
            .is_some_and(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            self.next();
        }
        let takes_word = [":-", ":=", ":+", ":?", "-", "=", "+", "?", "#", "%", "/"]
            .iter()
            .any(|sign| self.eat(sign));
        while !self.eat("}")
            && let Some(unit) = self.next()
        {
            match unit {
                Unit::Raw(_) | Unit::Quoted(_) if !takes_word => {
                    self.expose(unit, Place::Expansion)
                }
                Unit::Char('"') => self.double_quotes(word),
                _ if in_double_quotes => self.double_quoted(unit, word),
                _ => self.unquoted(unit, word),
            }
        }
    }

    /// Reads what follows `<<`.
    fn here_document(&mut self) {
        let strips_tabs = self.eat("-");
        while self.eat(" ") || self.eat("\t") {}
        let start = self.rest;
        let delimiter = scripts::text(&self.word());
        let written = &start[..start.len() - self.rest.len()];
        self.expose_all(written, Place::HereDocument);
        let joins_lines = !written
            .iter()
            .any(|unit| matches!(unit, Unit::Char('\'' | '"' | '\\')));
        self.here_documents.push(HereDocument {
            delimiter,
            strips_tabs,
            joins_lines,
        });
    }

    fn here_document_bodies(&mut self) {
        for HereDocument {
            delimiter,
            strips_tabs,
            joins_lines,
        } in std::mem::take(&mut self.here_documents)
        {
            let mut is_continued = false;
            while !self.rest.is_empty() {
                while strips_tabs && self.eat("\t") {}
                let line = self.line();
                self.next();
                self.expose_all(line, Place::HereDocument);
                let text = scripts::text(line);
                if text == delimiter && !is_continued {
                    break;
                }
                is_continued =
                    joins_lines && (text.len() - text.trim_end_matches('\\').len()) % 2 == 1;
            }
        }
    }
}
