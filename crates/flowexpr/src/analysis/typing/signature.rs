//! Parses the signatures that document each function, such as `list[T], n: int -> list[T]`.
//!
//! The checker is driven by these, so a new function needs no code in it.

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

use super::kinds::Kinds;
use crate::ir::Function;

/// The names of the type variables.
pub(super) const VARIABLES: [&str; 2] = ["T", "U"];

pub(super) struct Signature {
    /// The input, then the arguments.
    pub operands: Vec<TypePattern>,
    /// Whether the last operand stands for any number of them.
    pub repeats: bool,
    pub result: TypePattern,
    /// Whether kinds alone decide if it fits and what it gives.
    pub is_flat: bool,
    /// Whether its last operand has a value for each element, all of which must fit this one signature.
    pub is_per_element: bool,
}

/// The type of an operand or a result, which is a union of plain kinds and terms.
pub(super) struct TypePattern {
    /// All the kinds that it takes.
    pub kinds: Kinds,
    /// The kinds that it takes without a term that says more about them.
    pub plain: Kinds,
    pub terms: Vec<PatternTerm>,
}

/// An alternative of a pattern that has more to it than a kind.
pub(super) enum PatternTerm {
    /// The position of a type variable in `VARIABLES`, and the kinds that it may stand for.
    Variable(usize, Kinds),
    List(TypePattern),
    Map(TypePattern),
    Record(Vec<(&'static str, TypePattern)>),
    /// A list of exactly two elements. Only a result may have it.
    Pair([TypePattern; 2]),
}

impl Signature {
    /// Returns this signature if it takes `count` operands.
    #[inline]
    pub fn taking(&self, count: usize) -> Option<&Self> {
        (count == self.operands.len() || self.repeats && count + 1 >= self.operands.len())
            .then_some(self)
    }

    #[inline]
    pub fn operand(&self, position: usize) -> &TypePattern {
        &self.operands[position.min(self.operands.len() - 1)]
    }
}

impl TypePattern {
    /// Whether it demands anything of the contents of a list or map.
    pub fn looks_inside(&self) -> bool {
        self.terms.iter().any(|term| match term {
            PatternTerm::Variable(..) => false,
            PatternTerm::List(inner) | PatternTerm::Map(inner) => inner.kinds != Kinds::ALL,
            PatternTerm::Record(_) | PatternTerm::Pair(_) => true,
        })
    }
}

/// Returns the signatures of `function`. They are parsed on first use, and kept for the life of the
/// process under the address and the length of their list.
pub(super) fn of(function: &Function) -> &'static [Signature] {
    // A hash table points into the middle of its memory, so a C host's leak checker would report it.
    static PARSED: RwLock<BTreeMap<(usize, usize), &'static [Signature]>> =
        RwLock::new(BTreeMap::new());

    let texts = function.signatures();
    let key = (texts.as_ptr().addr(), texts.len());
    if let Some(signatures) = PARSED
        .read()
        .unwrap_or_else(PoisonError::into_inner)
        .get(&key)
    {
        return signatures;
    }
    let mut parsed = PARSED.write().unwrap_or_else(PoisonError::into_inner);
    parsed
        .entry(key)
        .or_insert_with(|| texts.iter().copied().map(parse).collect::<Vec<_>>().leak())
}

#[cold]
fn parse(text: &'static str) -> Signature {
    let mut parser = SignatureParser {
        rest: text,
        bounds: [Kinds::ALL; VARIABLES.len()],
    };
    let mut operands = vec![parser.pattern()];
    while parser.eat(", ") {
        operands.push(parser.labelled().1);
    }
    let repeats = parser.eat("...");
    parser.expect(" -> ");
    let result = parser.pattern();
    debug_assert!(parser.rest.is_empty(), "text follows the signature {text}");
    let is_flat = result.terms.is_empty() && !operands.iter().any(TypePattern::looks_inside);
    Signature {
        operands,
        repeats,
        result,
        is_flat,
        is_per_element: text.contains("each["),
    }
}

/// Its input is part of this crate and the tests parse all of it, so it checks the syntax only in
/// debug builds.
struct SignatureParser {
    rest: &'static str,
    /// The kinds that each type variable has been limited to, as by `T: number`.
    bounds: [Kinds; VARIABLES.len()],
}

impl SignatureParser {
    fn eat(&mut self, token: &str) -> bool {
        self.rest
            .strip_prefix(token)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn expect(&mut self, token: &str) {
        let is_there = self.eat(token);
        debug_assert!(
            is_there,
            "a signature lacks `{token}` before `{}`",
            self.rest
        );
    }

    fn word(&mut self) -> &'static str {
        let length = self
            .rest
            .bytes()
            .take_while(u8::is_ascii_alphabetic)
            .count();
        let word;
        (word, self.rest) = self.rest.split_at(length);
        word
    }

    /// Parses a pattern with its name, as in `n: int`. The operands of an operator have no names.
    fn labelled(&mut self) -> (&'static str, TypePattern) {
        let before = self.rest;
        let name = self.word();
        if VARIABLES.contains(&name) || !self.eat(": ") {
            self.rest = before;
        }
        (name, self.pattern())
    }

    fn bracketed(&mut self) -> TypePattern {
        self.expect("[");
        let inner = self.pattern();
        self.expect("]");
        inner
    }

    fn pattern(&mut self) -> TypePattern {
        let mut pattern = TypePattern {
            kinds: Kinds::NONE,
            plain: Kinds::NONE,
            terms: Vec::new(),
        };
        loop {
            match self.word() {
                "each" => return self.bracketed(),
                "list" => pattern.terms.push(PatternTerm::List(self.bracketed())),
                "map" => pattern.terms.push(PatternTerm::Map(self.bracketed())),
                "" if self.eat("[") => pattern.terms.push(self.pair()),
                "" => pattern.terms.push(self.record()),
                word => match VARIABLES.iter().position(|&variable| variable == word) {
                    Some(variable) => pattern.terms.push(self.variable(variable)),
                    None => pattern.plain = pattern.plain | kinds_named(word),
                },
            }
            if !self.eat("|") {
                break;
            }
        }
        pattern.kinds = pattern
            .terms
            .iter()
            .fold(pattern.plain, |kinds, term| match term {
                PatternTerm::Variable(_, bound) => kinds | *bound,
                PatternTerm::List(_) | PatternTerm::Pair(_) => kinds | Kinds::LIST,
                PatternTerm::Map(_) | PatternTerm::Record(_) => kinds | Kinds::MAP,
            });
        pattern
    }

    fn variable(&mut self, variable: usize) -> PatternTerm {
        if self.eat(": ") {
            self.bounds[variable] = self.pattern().kinds;
        }
        PatternTerm::Variable(variable, self.bounds[variable])
    }

    /// Parses a pair after its opening bracket.
    fn pair(&mut self) -> PatternTerm {
        PatternTerm::Pair([", ", "]"].map(|end| {
            let item = self.pattern();
            self.expect(end);
            item
        }))
    }

    fn record(&mut self) -> PatternTerm {
        self.expect("{");
        let mut fields = vec![self.labelled()];
        while self.eat(", ") {
            fields.push(self.labelled());
        }
        self.expect("}");
        PatternTerm::Record(fields)
    }
}

fn kinds_named(word: &str) -> Kinds {
    match word {
        "text" => Kinds::NOT_NULL,
        "scalar" => Kinds::ALL - Kinds::LIST - Kinds::MAP,
        _ => Kinds::named(word).unwrap_or_else(|| {
            debug_assert_eq!(word, "json", "a signature names an unknown type");
            Kinds::ALL
        }),
    }
}
