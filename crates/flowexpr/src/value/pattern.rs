//! Regular expressions that pay for their work.
//!
//! Prices come from the parsed pattern and the bytes scanned, never from the size of what the
//! library builds, so they are the same on every target.

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::captures::Captures;
use regex_automata::util::iter::Searcher;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::base::interrupt::is_interrupted;
use crate::error::{Error, ErrorKind};
use crate::value::meter::Meter;

/// A text this short costs little even if every match scans it again.
const SHORT_TEXT: usize = 128;

/// A pattern with more ranges than this takes a millisecond or more to compile.
const SLOW_RANGES: u64 = 2_000;

/// A compiled regular expression.
pub(crate) struct Pattern {
    source: String,
    regex: Regex,
    hir: Hir,
    size: PatternSize,
    price: u64,
    /// An automaton that shows how far a search looks. It is built when a long text is first searched repeatedly.
    probe: OnceLock<Option<DFA>>,
}

/// The size of a pattern, with its counted repetitions written out.
#[derive(Clone, Copy, Default)]
struct PatternSize {
    /// Characters and classes, each of which a search may have to try at every byte.
    positions: u64,
    /// Ranges in the classes, which is what compiling works through.
    ranges: u64,
}

impl PatternSize {
    fn of(hir: &Hir) -> Self {
        let (mut total, mut open) = (Self::default(), vec![(hir, 1u64)]);
        while let Some((hir, copies)) = open.pop() {
            let (positions, ranges, factor) = match hir.kind() {
                HirKind::Literal(literal) => (overlaps(&literal.0), literal.0.len(), 1),
                // A range beyond ASCII is several sequences of bytes.
                HirKind::Class(Class::Unicode(class)) => (
                    1,
                    class.ranges().len() + if class.is_ascii() { 0 } else { 6 },
                    1,
                ),
                HirKind::Class(Class::Bytes(class)) => (1, class.ranges().len(), 1),
                HirKind::Repetition(repeat) => (1, 1, repeat.max.unwrap_or(repeat.min).max(1)),
                _ => (1, 1, 1),
            };
            total.positions = total
                .positions
                .saturating_add(copies.saturating_mul(positions as u64));
            total.ranges = total
                .ranges
                .saturating_add(copies.saturating_mul(ranges as u64));
            open.extend(
                hir.kind()
                    .subs()
                    .iter()
                    .map(|sub| (sub, copies.saturating_mul(factor.into()))),
            );
        }
        // A search may keep the places of all groups for each state.
        let groups = hir.properties().explicit_captures_len() as u64;
        Self {
            ranges: total.ranges.saturating_mul(1 + groups / 16),
            ..total
        }
    }

    /// Returns the size of the cache in which searches remember the states that they have met.
    fn cache_bytes(self) -> u64 {
        self.ranges.saturating_mul(512).clamp(128 << 10, 2 << 20)
    }

    fn compile_price(self) -> u64 {
        self.ranges.saturating_mul(8).saturating_add(2_000)
    }
}

/// Returns the price of parsing. It pays by the byte, more for a Unicode property, and far more for folding the case of
/// a class that may reach beyond ASCII, which walks through all of its characters.
fn parse_price(source: &str) -> u64 {
    let count = |marks: &[&str]| {
        marks
            .iter()
            .map(|mark| source.matches(mark).count() as u64)
            .sum::<u64>()
    };
    let may_fold = source.split("(?").skip(1).any(|group| {
        group
            .split([':', ')', '<'])
            .next()
            .is_some_and(|flags| flags.contains('i'))
    });
    let may_be_wide = || {
        let has_named_escape = source
            .split('\\')
            .skip(1)
            .any(|rest| rest.starts_with(char::is_alphabetic));
        has_named_escape || !source.is_ascii() || count(&["[^", ":^"]) > 0
    };
    let properties = count(&[r"\p", r"\P"]);
    let folded = if may_fold && may_be_wide() {
        properties + count(&["["]) + 2 * count(&["&&", "--", "~~"])
    } else {
        0
    };
    4 * source.len() as u64 + 100 * count(&["[", "\\"]) + 1_200 * properties + 50_000 * folded
}

/// Returns at most how many positions within `literal` a search can be at together. Each began at a byte like its
/// first.
fn overlaps(literal: &[u8]) -> usize {
    literal
        .iter()
        .filter(|&byte| Some(byte) == literal.first())
        .count()
}

/// The groups of one match.
pub(crate) struct Found<'f>(&'f Captures);

impl Found<'_> {
    /// Returns the bytes of a group, or `None` if it took no part. Group 0 is the whole match.
    pub fn group(&self, index: usize) -> Option<Range<usize>> {
        self.0.get_group(index).map(|span| span.range())
    }
}

impl Pattern {
    /// Pays for and compiles `source`. If that is malformed, the error does not quote it, as it may be data.
    pub fn new(source: &str, meter: &mut Meter<'_>) -> Result<Self, Error> {
        let limits = meter.limits;
        if source.len() > limits.pattern_bytes {
            return Err(Error::limit(
                "the pattern is too long",
                "pattern_bytes",
                limits.pattern_bytes,
            ));
        }
        let parsing = parse_price(source);
        meter.charge(parsing)?;
        let hir = regex_syntax::ParserBuilder::new()
            .nest_limit(100)
            .build()
            .parse(source)
            .map_err(|error| {
                Error::argument(match error {
                    regex_syntax::Error::Parse(error) => {
                        format!("malformed pattern: {}", error.kind())
                    }
                    regex_syntax::Error::Translate(error) => {
                        format!("malformed pattern: {}", error.kind())
                    }
                    _ => "malformed pattern".to_owned(),
                })
            })?;
        let too_large = || {
            Error::limit(
                "the pattern is too complex",
                "compiled_pattern_bytes",
                limits.compiled_pattern_bytes,
            )
        };
        let size = PatternSize::of(&hir);
        if size.ranges > limits.compiled_pattern_bytes as u64 / 64 {
            return Err(too_large());
        }
        meter.charge(size.compile_price())?;
        if size.ranges > SLOW_RANGES && is_interrupted() {
            return Err(Error::new(
                ErrorKind::Limit,
                "compiling the pattern was interrupted",
            ));
        }
        let config = Regex::config()
            .nfa_size_limit(Some(limits.compiled_pattern_bytes))
            .hybrid_cache_capacity(size.cache_bytes() as usize);
        let regex = Regex::builder()
            .configure(config)
            .build_from_hir(&hir)
            .map_err(|_| too_large())?;
        Ok(Self {
            source: source.to_owned(),
            regex,
            hir,
            size,
            price: parsing + size.compile_price(),
            probe: OnceLock::new(),
        })
    }

    /// Compiles a pattern that a program keeps beside others. It also pays for the memory that its searches may come to
    /// hold.
    pub fn kept(source: &str, meter: &mut Meter<'_>) -> Result<Self, Error> {
        let kept = Self::new(source, meter).and_then(|pattern| {
            meter
                .charge_bytes(pattern.size.cache_bytes() as usize)
                .map(|()| pattern)
        });
        kept.map_err(|error| match error.kind() {
            ErrorKind::Fuel => Error::new(
                ErrorKind::Limit,
                "the patterns up to here are too much to compile",
            )
            .with_help("use fewer patterns, or simpler ones"),
            _ => error,
        })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// Returns what [`Pattern::new`] charged.
    pub fn price(&self) -> u64 {
        self.price
    }

    /// Returns the bytes that it holds, with what one thread's searches may come to cache.
    pub fn memory_usage(&self) -> usize {
        let automata = self.regex.memory_usage();
        // A search remembers states forward and in reverse. Its working sets, and the probe, grow with the automata.
        let searches = 2 * self.size.cache_bytes() as usize + automata;
        // A range of a class in the parsed pattern takes eight bytes.
        let parsed = 128 * self.source.len() + 8 * self.size.ranges as usize;
        size_of::<Self>() + automata + searches + parsed
    }

    /// Returns the number of groups, counting the whole match as one.
    pub fn groups(&self) -> usize {
        self.regex.captures_len()
    }

    pub fn group_named(&self, name: &str) -> Option<usize> {
        self.regex
            .group_info()
            .to_index(regex_automata::PatternID::ZERO, name)
    }

    /// Pays for searching `bytes` bytes while tracking `groups` groups.
    fn charge_scan(&self, bytes: usize, groups: usize, meter: &mut Meter<'_>) -> Result<(), Error> {
        let per_byte = self.size.positions.saturating_mul(1 + groups as u64 / 16);
        meter.charge(1 + (bytes as u64 + 1).saturating_mul(per_byte) / 6)
    }

    pub fn is_match(&self, text: &str, meter: &mut Meter<'_>) -> Result<bool, Error> {
        self.charge_scan(text.len(), 0, meter)
            .map(|()| self.regex.is_match(text))
    }

    /// Visits the matches in order, for as long as `visit` says to go on. Only with `with_groups` does it see more than group 0.
    pub fn search<'m>(
        &self,
        text: &str,
        with_groups: bool,
        meter: &mut Meter<'m>,
        mut visit: impl FnMut(Found<'_>, &mut Meter<'m>) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let groups = if with_groups { self.groups() } else { 1 };
        self.charge_scan(text.len(), groups, meter)?;
        let info = self.regex.group_info().clone();
        let mut captures = if with_groups {
            Captures::all(info)
        } else {
            Captures::matches(info)
        };
        let (mut searcher, mut cache) = (Searcher::new(Input::new(text)), None);
        loop {
            let start = searcher.input().start();
            let found = searcher.advance(|input| {
                self.regex.search_captures(input, &mut captures);
                Ok(captures.get_match())
            });
            let Some(found) = found else { return Ok(()) };
            if !visit(Found(&captures), meter)? {
                return Ok(());
            }
            // To settle on a match, a search may look far beyond it, and the next one reads that again.
            let seen = match self.hir.properties().maximum_len() {
                Some(longest) => (found.start() + longest).min(text.len()),
                None if text.len() <= SHORT_TEXT => (found.end() + 16).min(text.len()),
                None => self.reach(text, start, &mut cache).unwrap_or(text.len()),
            };
            self.charge_scan(seen.saturating_sub(found.end()), groups, meter)?;
        }
    }

    /// Returns where a search from `start` stops looking, or `None` if that is the end or cannot be told.
    fn reach(&self, text: &str, start: usize, cache: &mut Option<Cache>) -> Option<usize> {
        let build = || {
            let nfa = thompson::Compiler::new()
                .configure(thompson::Config::new().which_captures(WhichCaptures::None))
                .build_from_hir(&self.hir);
            DFA::builder()
                .configure(
                    DFA::config()
                        .unicode_word_boundary(true)
                        .skip_cache_capacity_check(true),
                )
                .build_from_nfa(nfa.ok()?)
                .ok()
        };
        let dfa = self.probe.get_or_init(build).as_ref()?;
        let cache = cache.get_or_insert_with(|| dfa.create_cache());
        let mut state = dfa
            .start_state_forward(cache, &Input::new(text).range(start..))
            .ok()?;
        for (at, byte) in text.bytes().enumerate().skip(start) {
            state = dfa
                .next_state(cache, state, byte)
                .ok()
                .filter(|state| !state.is_quit())?;
            if state.is_dead() {
                return Some(at);
            }
        }
        None
    }
}
