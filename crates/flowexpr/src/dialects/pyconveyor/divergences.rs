//! Finds the parts of an expression that pyconveyor itself evaluates in another way. Most of them come from the proxy
//! objects in which it wraps the values under `ctx`, `env` and `steps`.

use std::ops::Range;

use super::helpers::ACTIVE_MODELS;
use crate::base::Span;
use crate::error::Sources;
use crate::ir::{Chain, Expr, Link, Op, Path};
use crate::program::Program;
use crate::value::Data;

/// Returns the byte ranges of an expression or condition that pyconveyor 1.10 refuses or misreads whatever the data, in
/// order. Each comes with the end of a sentence that starts "pyconveyor".
///
/// ```
/// use flowexpr::{Dialect, Engine, pyconveyor};
///
/// let program = Engine::new(Dialect::Pyconveyor).condition("ctx.pages > 3")?;
/// assert_eq!(pyconveyor::divergences(&program)[0].0, 0..9);
/// # Ok::<(), flowexpr::Error>(())
/// ```
pub fn divergences(program: &Program) -> Vec<(Range<usize>, &'static str)> {
    let compiled = program.compiled();
    let mut finder = DivergenceFinder {
        sources: &compiled.sources,
        found: Vec::new(),
    };
    if let Op::List(items) = &compiled.root.op {
        finder.note_inputs(
            items.iter().map(ChainPrefix::of),
            "puts a wrapper in a list for a value from 'ctx' or 'env'",
        );
    }
    for expr in compiled.root.walk() {
        finder.visit(expr);
    }
    finder.found.sort_by_key(|(span, _)| span.start);
    finder.found
}

/// An expression, or the part of a chain that comes before one of its links.
#[derive(Clone, Copy)]
struct ChainPrefix<'p> {
    start: &'p Expr,
    links: &'p [Link],
}

impl<'p> ChainPrefix<'p> {
    fn of(expr: &'p Expr) -> Self {
        match &expr.op {
            Op::Chain(chain) => Self {
                start: &chain.first,
                links: &chain.links,
            },
            _ => Self {
                start: expr,
                links: &[],
            },
        }
    }

    fn span(self) -> Span {
        self.links
            .last()
            .map_or(self.start.span, |link| link.extent)
    }

    /// Returns the name of the root, if this does nothing but select from one.
    fn root(self) -> Option<&'p str> {
        self.start
            .as_path()?
            .keys
            .first()?
            .name()
            .filter(|_| self.links.iter().all(is_accessor))
    }

    /// Returns whether this selects from `ctx` or `env`, whose values pyconveyor wraps.
    fn is_input(self) -> bool {
        matches!(self.root(), Some("ctx" | "env"))
    }

    fn constant(self) -> Option<&'p Data> {
        self.start.constant().filter(|_| self.links.is_empty())
    }

    /// Returns whether this is a tuple literal. The tree holds a tuple as a list, so the source text decides: only a
    /// list starts with a bracket of its own.
    fn is_tuple(self, sources: &Sources) -> bool {
        let Op::List(items) = &self.start.op else {
            return false;
        };
        let starts_with_item = items
            .first()
            .is_some_and(|item| item.span.start == self.start.span.start);
        self.links.is_empty()
            && (starts_with_item || !sources.text(self.start.span).starts_with('['))
    }
}

fn is_accessor(link: &Link) -> bool {
    matches!(link.function.name, "." | "[]" | "[:]" | "steps[]")
}

struct DivergenceFinder<'p> {
    sources: &'p Sources,
    found: Vec<(Range<usize>, &'static str)>,
}

impl DivergenceFinder<'_> {
    fn note(&mut self, span: Span, behaviour: &'static str) {
        self.found.push((span.range(), behaviour));
    }

    /// Notes `behaviour` at the first of `operands` that selects from `ctx` or `env`.
    fn note_inputs<'o>(
        &mut self,
        operands: impl IntoIterator<Item = ChainPrefix<'o>>,
        behaviour: &'static str,
    ) {
        if let Some(input) = operands.into_iter().find(|operand| operand.is_input()) {
            self.note(input.span(), behaviour);
        }
    }

    fn visit(&mut self, expr: &Expr) {
        match &expr.op {
            Op::Const(Data::Str(text)) if says_is_none(text) => {
                self.note(expr.span, "rewrites 'is none' even inside a string");
            }
            Op::Path(path) => self.path(path),
            Op::Chain(chain) => self.chain(chain),
            _ => {}
        }
    }

    fn path(&mut self, path: &Path) {
        let is_item = |span| self.sources.text(span).starts_with('[');
        match path.keys[0].name() {
            Some("models") => self.note(path.head, "needs an argument for 'active_models'"),
            Some("steps") => {
                let mut pairs = path.keys.windows(2).skip(2);
                if let Some(pair) =
                    pairs.find(|pair| is_item(pair[0].span) && !is_item(pair[1].span))
                {
                    self.note(
                        pair[1].span,
                        "cannot read '.name' after '[…]' in a step's result; write [\"name\"]",
                    );
                }
            }
            _ => {}
        }
    }

    fn chain(&mut self, chain: &Chain) {
        for (at, link) in chain.links.iter().enumerate() {
            let input = ChainPrefix {
                start: &chain.first,
                links: &chain.links[..at],
            };
            let arguments = link.args.iter().map(ChainPrefix::of);
            if is_accessor(link) {
                self.note_inputs(
                    arguments,
                    "cannot use a value from 'ctx' or 'env' as a key, index or bound",
                );
            } else if link.function.name == ACTIVE_MODELS.name && input.root() == Some("steps") {
                self.note(link.span, "finds no active models in a step's result");
            } else {
                let operators = link.operators();
                let lefts = std::iter::once(input).chain(arguments.clone());
                for (operator, (left, right)) in operators.iter().zip(lefts.zip(arguments)) {
                    self.comparison(operator.name, left, right);
                }
                // What follows reads a computed value, and looking back from each link would be quadratic.
                return;
            }
        }
    }

    fn comparison(&mut self, operator: &str, left: ChainPrefix<'_>, right: ChainPrefix<'_>) {
        match (operator, right.constant()) {
            ("<" | "<=" | ">" | ">=", _) => {
                self.note_inputs([left, right], "cannot order a value from 'ctx' or 'env'")
            }
            ("in" | "not in", Some(Data::Str(_))) => {
                self.note_inputs(
                    [left],
                    "cannot look for a value from 'ctx' or 'env' in a string",
                );
            }
            ("is" | "is not", Some(Data::Null)) => {}
            ("is" | "is not", Some(Data::Bool(_))) if !left.is_input() => {}
            ("is" | "is not", _) => {
                self.note(
                    left.span().to(right.span()),
                    "takes 'is' for the identity of Python objects; write '=='",
                );
            }
            ("==" | "!=", _) if left.is_tuple(self.sources) != right.is_tuple(self.sources) => {
                self.note(
                    left.span().to(right.span()),
                    "never finds a tuple equal to a list",
                );
            }
            _ => {}
        }
    }
}

/// Returns whether `text` has the words `is none` or `is not none`, in any letter case.
fn says_is_none(text: &str) -> bool {
    let lowered = text.to_ascii_lowercase();
    let words: Vec<_> = lowered
        .split(|next: char| !next.is_alphanumeric() && next != '_')
        .collect();
    (0..words.len()).any(|at| matches!(words[at..], ["is", "none", ..] | ["is", "not", "none", ..]))
}
