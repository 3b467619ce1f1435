//! Finds the quotes and brackets that are open at the end of a piece of YAML or JSON.

/// At most this many brackets are closed by one guess.
const MOST_BRACKETS: usize = 6;

#[derive(Default)]
pub(super) struct Unclosed {
    pub quote: Option<char>,
    /// What closes each bracket, outermost first.
    pub brackets: Vec<char>,
    /// Where a value starts with `{{`, which YAML takes for two maps.
    pub bare_interpolation: Option<usize>,
}

impl Unclosed {
    /// Scans `text`, which starts between two values or at the start of a line. Inside a scalar without quotes, nothing
    /// opens.
    pub fn after(text: &str) -> Self {
        let mut open = Self::default();
        let mut in_plain = false;
        let mut chars = text.char_indices().peekable();
        while let Some((at, next)) = chars.next() {
            let follower = chars.peek().map(|&(_, follower)| follower);
            let is_spaced = follower.is_none_or(char::is_whitespace);
            match (open.quote, next) {
                (Some('"'), '\\') => _ = chars.next(),
                (Some(quote), _) => open.quote = Some(quote).filter(|&quote| next != quote),
                (None, '\n' | '\r') => in_plain = false,
                (None, ':') if is_spaced || !in_plain => in_plain = false,
                (None, ']' | '}' | ',') if !in_plain || !open.brackets.is_empty() => {
                    open.brackets.pop_if(|_| next != ',');
                    in_plain = false;
                }
                _ if in_plain || next.is_whitespace() || next == '-' && is_spaced => {}
                (None, '"' | '\'') => open.quote = Some(next),
                (None, '{') if follower == Some('{') && open.brackets.is_empty() => {
                    open.bare_interpolation = Some(at);
                    in_plain = true;
                }
                (None, '{') => open.brackets.push('}'),
                (None, '[') => open.brackets.push(']'),
                _ => in_plain = true,
            }
        }
        open
    }

    /// The ways in which a line that leaves this open may have been meant to end.
    pub fn endings(&self) -> impl Iterator<Item = String> {
        let counts = (0..=self.brackets.len().min(MOST_BRACKETS)).rev();
        counts.flat_map(|count| [self.closers(count), self.closers(count) + ","])
    }

    /// The text that closes the quote, and the innermost `count` of the brackets.
    pub fn closers(&self, count: usize) -> String {
        self.quote
            .iter()
            .chain(self.brackets.iter().rev().take(count))
            .collect()
    }
}
