//! Finds where any of a growing set of texts occurs, with Aho–Corasick automata.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::noncontiguous::NFA;
use memchr::memmem;

/// An automaton takes some thirty times the memory of its texts, so a text this long is sought by itself.
const LONG: usize = 1 << 15;

/// The texts to look for.
#[derive(Clone, Default)]
pub(super) struct Needles {
    /// An automaton cannot grow, so the texts are kept in batches. Each batch is over twice the
    /// size of the next. So there are few batches to search, and each text is rebuilt into a larger
    /// one only a few times.
    batches: Vec<Arc<Batch>>,
    long: rpds::ListSync<Arc<str>>,
}

struct Batch {
    texts: Vec<Arc<str>>,
    bytes: usize,
    longest: usize,
    automaton: OnceLock<NFA>,
}

impl Needles {
    pub fn add(&mut self, text: Arc<str>) {
        if text.len() >= LONG {
            return self.long.push_front_mut(text);
        }
        let mut bytes = text.len();
        let mut longest = text.len();
        let mut texts = vec![text];
        // The bound keeps an automaton within the number of states that it can have.
        while let Some(last) = self
            .batches
            .pop_if(|last| last.bytes <= 2 * bytes && last.bytes < 1 << 24)
        {
            texts.extend(last.texts.iter().cloned());
            bytes += last.bytes;
            longest = longest.max(last.longest);
        }
        self.batches.push(Arc::new(Batch {
            texts,
            bytes,
            longest,
            automaton: OnceLock::new(),
        }));
    }

    /// Adds the matches in `text` to the stretches already `found`, and returns them sorted and
    /// merged. Matches that start at `until` or later may be left out.
    pub fn find(
        &self,
        text: &str,
        until: usize,
        mut found: Vec<Range<usize>>,
    ) -> Vec<Range<usize>> {
        let reach =
            |longest: usize| &text.as_bytes()[..until.saturating_add(longest).min(text.len())];
        for batch in &self.batches {
            batch.find(reach(batch.longest), &mut found);
        }
        if text.len() >= LONG {
            for needle in self.long.iter().filter(|needle| needle.len() <= text.len()) {
                find_long(needle.as_bytes(), reach(needle.len()), &mut found);
            }
        }
        found.sort_by_key(|stretch| stretch.start);
        found.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        found
    }
}

impl Batch {
    /// Adds the matches in `text`. It steps the automaton by hand, because the library's
    /// overlapping search reports every text that ends at a byte, where the longest is enough.
    fn find(&self, text: &[u8], found: &mut Vec<Range<usize>>) {
        let automaton = self.automaton.get_or_init(|| {
            let texts = self.texts.iter().map(|text| text.as_bytes());
            NFA::builder()
                .prefilter(false)
                .dense_depth(1)
                .build(texts)
                .expect("`Needles::add` bounds a batch")
        });
        let mut state = automaton
            .start_state(Anchored::No)
            .expect("an NFA can start anywhere");
        let earlier = found.len();
        for (at, &byte) in text.iter().enumerate() {
            state = automaton.next_state(Anchored::No, state, byte);
            if automaton.is_match(state) {
                // A state lists its own text before those that are its suffixes.
                let mut start = at + 1 - automaton.pattern_len(automaton.match_pattern(state, 0));
                while found.len() > earlier
                    && let Some(overlapped) = found.pop_if(|last| start < last.end)
                {
                    start = start.min(overlapped.start);
                }
                found.push(start..at + 1);
            }
        }
    }
}

/// Adds the matches of one long `needle`, including those that overlap.
fn find_long(needle: &[u8], text: &[u8], found: &mut Vec<Range<usize>>) {
    for start in memmem::find_iter(text, needle) {
        // Of the matches that start inside this one, the last reaches furthest.
        let window = &text[start..text.len().min(start + 2 * needle.len() - 1)];
        found.push(start..start + memmem::rfind(window, needle).unwrap_or(0) + needle.len());
    }
}
