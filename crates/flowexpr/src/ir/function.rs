//! A function is defined once, with its signature, price, documentation and example.

use super::Link;
use super::call::{Call, Rescue};
use crate::error::{Error, ErrorKind};
use crate::runtime::{Evaluated, Machine};
use crate::value::meter::Meter;
use crate::value::{Value, whole};

/// A built-in filter or function, as [`Dialect::functions`](crate::Dialect::functions) lists them.
pub struct Function {
    pub(crate) name: &'static str,
    pub(crate) call: Call,
    /// The least and the most arguments besides the input.
    pub(crate) arity: (usize, usize),
    /// The fuel paid before the arguments are evaluated.
    pub(crate) cost: u32,
    /// What it pays besides when its operands are scalars, for a comparison that pays by their size.
    pub(crate) surcharge: u32,
    pub(crate) role: Role,
    /// How it carries parts of its input to its result unseen, where its role does not say so.
    pub(crate) moves: Option<Moves>,
    /// Whether it is arithmetic that gives a float even for ints.
    pub(crate) gives_floats: bool,
    pub(crate) prepare: Option<Prepare>,
    /// Whether a link that `prepare` left unprepared pays less for a call like its previous one.
    pub(crate) remembers: bool,
    signatures: &'static [&'static str],
    doc: &'static str,
    example: (&'static str, &'static str),
}

/// Checks literal arguments at compile time, and may fill in [`Link::prepared`].
type Prepare = fn(&mut Link, &mut Meter<'_>) -> Result<(), Error>;

/// How a function carries the members of its input to its result without looking at them.
#[derive(Clone, Copy)]
pub(crate) enum Moves {
    /// They stay at their level.
    Members,
    /// So do those of its argument.
    MembersOfBoth,
    /// Each lies one level deeper in the result.
    Inward,
    /// Each lies one level higher in the result.
    Outward,
}

/// What the optimizer and the analyses may assume of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Nothing: it may look at all of its input and arguments.
    General,
    /// It calls the host, so it runs exactly as often as written.
    Host,
    /// It is the usual operation on numbers below 2^53, and costs nothing more.
    Arithmetic(Arithmetic),
    /// It is the usual comparison of two such numbers, and costs nothing more. An equality is also the usual
    /// one of two short strings, of two bools, and of anything with null.
    Compare(Relation),
    /// It says whether its input is in its argument, or is not. In a list it pays one for each element that it tries,
    /// by the usual equality; in a string it pays for the bytes.
    Member(Relation),
    /// It says whether a string has its argument at that end, and pays for the argument's bytes.
    Affix(End),
    /// It negates a bool.
    Not,
    /// It selects the element or entry that its argument names.
    Index,
    /// It is written as the key of its name, if it has one, but works its value out from all of its input.
    Accessor,
    /// It gives its input, or else its argument.
    Default,
    /// It looks only at whether there is an input, and at its type.
    Peek,
    /// It counts its input's elements, which for a list or map costs nothing more.
    Length,
    /// It gives its input as JSON text, and pays one for each byte of that.
    Json,
    /// It adds up a list.
    Sum,
    /// It gives a list of some of its input's elements, without looking at them itself.
    Sublist,
    /// It gives one of its input's elements, without looking at it itself.
    Element,
    /// A `Sublist` of the elements for which its argument holds.
    Where,
    /// It gives its argument's value for each element.
    Map,
    /// It counts the elements for which its argument holds.
    Count,
    /// It gives a bool from its argument's values.
    Quantifier,
}

impl Role {
    /// Whether it asks if its input equals its argument, or an element of that.
    #[inline]
    pub fn tests_equality(self) -> bool {
        matches!(self, Self::Compare(Relation::Equal | Relation::Unequal) | Self::Member(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Start,
    Finish,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Arithmetic {
    #[inline(always)]
    pub fn on_floats(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Remainder => remainder(left, right),
        }
    }
}

/// Of whole numbers, which most are, it takes no call of `fmod`.
#[inline(never)]
fn remainder(left: f64, right: f64) -> f64 {
    match whole(left).zip(whole(right)) {
        Some((dividend, divisor @ 1..)) => ((dividend % divisor) as f64).copysign(left),
        _ => left % right,
    }
}

/// A comparison. Its bits say whether it holds for less, equal and greater.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Less = 0b001,
    Equal = 0b010,
    AtMost = 0b011,
    Greater = 0b100,
    Unequal = 0b101,
    AtLeast = 0b110,
}

impl Relation {
    #[inline(always)]
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        self as u8 >> (order as i8 + 1) & 1 == 1
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal)
    }
}

impl Function {
    const fn new(name: &'static str, call: Call, arity: (usize, usize)) -> Self {
        Self {
            name,
            call,
            arity,
            cost: 1,
            surcharge: 0,
            role: Role::General,
            moves: None,
            gives_floats: false,
            prepare: None,
            remembers: false,
            signatures: &[],
            doc: "",
            example: ("", ""),
        }
    }

    pub(crate) const fn unary(
        name: &'static str,
        call: &'static (impl for<'a> Fn(&mut Machine<'a>, &Value<'a>) -> Evaluated<'a> + Sync),
    ) -> Self {
        Self::new(name, Call::Unary(call), (0, 0))
    }

    pub(crate) const fn binary(
        name: &'static str,
        call: &'static (impl for<'a> Fn(&mut Machine<'a>, &Value<'a>, &Value<'a>) -> Evaluated<'a> + Sync),
    ) -> Self {
        Self::new(name, Call::Binary(call), (1, 1))
    }

    pub(crate) const fn eager(
        name: &'static str,
        arity: (usize, usize),
        call: &'static (impl for<'a> Fn(&mut Machine<'a>, &Value<'a>, &[Value<'a>]) -> Evaluated<'a> + Sync),
    ) -> Self {
        Self::new(name, Call::Eager(call), arity)
    }

    pub(crate) const fn lazy(
        name: &'static str,
        arity: (usize, usize),
        call: &'static (impl for<'a> Fn(&mut Machine<'a>, &Value<'a>, &'a Link) -> Evaluated<'a> + Sync),
    ) -> Self {
        Self::new(name, Call::Lazy(call), arity)
    }

    pub(crate) const fn rescue(name: &'static str, arity: (usize, usize), call: Rescue) -> Self {
        Self::new(name, Call::Rescue(call), arity)
    }

    pub(crate) const fn costs(self, cost: u32) -> Self {
        Self { cost, ..self }
    }

    pub(crate) const fn surcharged(self, surcharge: u32) -> Self {
        Self { surcharge, ..self }
    }

    pub(crate) const fn moving(self, moves: Moves) -> Self {
        Self { moves: Some(moves), ..self }
    }

    pub(crate) const fn acts_as(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(crate) const fn on_floats(self, operation: Arithmetic) -> Self {
        Self { role: Role::Arithmetic(operation), gives_floats: true, ..self }
    }

    pub(crate) const fn prepared_by(self, prepare: Prepare) -> Self {
        Self { prepare: Some(prepare), ..self }
    }

    pub(crate) const fn remembering(self) -> Self {
        Self { remembers: true, ..self }
    }

    pub(crate) const fn typed(self, signatures: &'static [&'static str]) -> Self {
        Self { signatures, ..self }
    }

    pub(crate) const fn described(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }

    pub(crate) const fn shown_by(self, source: &'static str, result: &'static str) -> Self {
        Self { example: (source, result), ..self }
    }

    /// The name that a program calls it by.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Each way to call it, as `input, name: argument -> result`.
    ///
    /// `T` and `U` stand for any type, `T: a` for any within `a`, and `a|b` for either; `T|null` takes null without `T` doing so.
    /// `text` is anything but null, `each[T]` an argument that is evaluated for each element, and `...` any number of
    /// arguments. The type checker works from these.
    pub fn signatures(&self) -> &'static [&'static str] {
        self.signatures
    }

    /// What it does, in Markdown.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// An expression that uses it, and that expression's result as JSON.
    pub fn example(&self) -> (&'static str, &'static str) {
        self.example
    }

    /// Refuses a call of `name` that is written with `count` arguments. `shown_input` is 1 if the input is one of them.
    pub(crate) fn check_arity(
        name: &str,
        (least, most): (usize, usize),
        count: usize,
        shown_input: usize,
    ) -> Result<(), Error> {
        let (least, most) = (least + shown_input, most.saturating_add(shown_input));
        let wanted = match (least, most) {
            _ if (least..=most).contains(&count) => return Ok(()),
            (0, 0) => "no arguments".to_owned(),
            (1, 1) => "1 argument".to_owned(),
            (_, usize::MAX) => format!("{least} or more arguments"),
            _ if least == most => format!("{least} arguments"),
            _ => format!("{least} or {most} arguments"),
        };
        Err(Error::new(ErrorKind::Arity, format!("`{name}` takes {wanted}, not {count}")))
    }

    /// Whether its last argument is evaluated for each element of its input.
    pub(crate) fn is_per_element(&self) -> bool {
        self.signatures.first().is_some_and(|signature| signature.contains("each["))
    }
}
