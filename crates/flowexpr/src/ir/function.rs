//! A function is defined once, with its signature, price, documentation and example, and the facts that passes may rely on.
//!
//! Operators and filters are both functions. A pass never looks at a function's name or documentation. It asks for the
//! [`Purity`], the [`DataFlow`] or the [`Intrinsic`], and a function that states none of them is treated as a black box.

use std::fmt;

use super::Link;
use super::call::{Call, Rescue};
use super::portable::Portable;
use crate::base::features::{HAS_DOCS, IS_TINY};
use crate::error::{Error, ErrorKind};
use crate::runtime::{Evaluated, Machine};
use crate::value::meter::Meter;
use crate::value::{Value, same_text, whole};

/// A built-in filter or function, as [`Dialect::functions`](crate::Dialect::functions) lists them.
pub struct Function {
    pub(crate) name: &'static str,
    pub(crate) call: Call,
    /// The least and the most arguments that it takes besides the input.
    pub(crate) arity: (usize, usize),
    /// The fuel that is paid before the arguments are evaluated.
    pub(crate) cost: u32,
    /// What a comparison that pays by the size of its operands adds to `cost` when they are scalars.
    pub(crate) surcharge: u32,
    pub(crate) purity: Purity,
    pub(crate) data_flow: DataFlow,
    /// How it carries parts of its input to its result unseen, where `data_flow` does not say so.
    pub(crate) moves: Option<Moves>,
    pub(crate) intrinsic: Intrinsic,
    /// What another back end may do in its place, where `intrinsic` says too little.
    pub(crate) portable: Option<Portable>,
    pub(crate) text_effect: TextEffect,
    /// Whether its last argument is evaluated once for each element of its input.
    pub(crate) is_per_element: bool,
    /// Whether its arguments are keys, which it follows from its input. If the last argument is the whole context,
    /// the input is instead the name of the root or the binding to start from.
    pub(crate) follows_keys: bool,
    /// Whether it is arithmetic that gives a float even for ints.
    pub(crate) gives_floats: bool,
    pub(crate) prepare: Option<Prepare>,
    pub(crate) quick_test: Option<QuickTest>,
    signatures: &'static [&'static str],
    /// How a call is written, where the signatures would mislead a reader.
    usage: &'static str,
    doc: &'static str,
    /// What a model's prompt says of it, if its name and its arguments would mislead or say too little.
    pub(crate) note: &'static str,
    example: (&'static str, &'static str),
}

/// A compile-time hook, which checks a link's literal arguments and may fill in its [`payload`](Link::payload).
type Prepare = fn(&mut Link, &mut Meter<'_>) -> Result<(), Error>;

/// The verdict of a function on its input and its one argument, or null if it has none, for a guard to call. It charges
/// what the function does beside its `cost`. It gives up if the function would fail, or would not evaluate the argument.
pub(crate) type QuickTest = fn(Value<'_>, Value<'_>, &mut Meter<'_>) -> Option<bool>;

/// Whether a call may be repeated, reordered or made at compile time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purity {
    /// Its result and its price depend on its operands alone.
    Pure,
    /// Unless its link has a payload, it caches what it compiles from an argument, so a repeated call costs less.
    Caches,
    /// It calls the host, so it must run exactly as often as it is written.
    CallsHost,
}

/// What a function looks at, and what it passes from its operands to its result. Projection and taint rest on this.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DataFlow {
    /// It may look at all of its input and arguments.
    Unknown,
    /// It gives the element or entry that its argument names.
    Index,
    /// It gives its input, or else one of its arguments.
    Fallback,
    /// It looks only at whether there is an input, and at its type.
    Peek,
    /// It looks only at how many elements its input has.
    Size,
    /// It gives a list of some of its input's elements, without looking at them itself.
    Sublist,
    /// It gives one of its input's elements, without looking at it itself.
    Element,
    /// It gives a list of its argument's value for each element.
    Map,
    /// It gives a map of its argument's value for each value of its input map, under the same keys.
    MapValues,
    /// It gives its argument's value, in which a name stands for the whole input.
    Let,
    /// It gives a count or a bool, and sees the elements only through its argument.
    Summary,
}

/// How a function carries the members of its input to its result without looking at them.
#[derive(Clone, Copy)]
pub(crate) enum Moves {
    /// The members stay at their level.
    Members,
    /// The members stay at their level, and so do those of the argument.
    MembersOfBoth,
    /// Each member lies one level deeper in the result.
    Inward,
    /// Each member lies one level deeper in the result, and so does each of the argument.
    InwardOfBoth,
    /// Each member lies one level higher in the result.
    Outward,
}

/// The well-known operation that a function performs. A shortcut may do it without calling the function, and the type
/// checker may reason about it, so a function claims one only if it keeps the whole promise, price included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    None,
    /// It is the usual operation on numbers below 2^53, and costs nothing more. Unless it always gives floats, two ints
    /// give an int except in a division, and adding two strings joins them and pays for the bytes of the result.
    Arithmetic(Arithmetic),
    /// It is the usual comparison of two such numbers, and costs nothing more. An equality is also the usual
    /// one of two short strings, of two bools, and of anything with null.
    Compare(Relation),
    /// It says whether its input is in its argument (`Equal`) or is not (`Unequal`). In a list it pays one for each
    /// element that it tries, by the usual equality; in a string it pays for the bytes.
    Member(Relation),
    /// It says whether a string starts or ends with its argument, and pays for the argument's bytes.
    Affix(Affix),
    /// It is an equality that coerces. It is the usual one of two numbers below 2^53, two bools or two nulls. Two short
    /// strings of which one is ASCII are equal as `eq_ignore_ascii_case` says, and null equals no string that starts with
    /// a letter. None of these costs anything more. Of two other types, null, false and `""` count as 0, and true as 1.
    LooseEquality(Relation),
    /// As `Affix`, but it ignores ASCII case if its argument is ASCII. Null counts as the empty string.
    LooseAffix(Affix),
    /// It says whether its input holds its argument. In a list it pays up to 5 for each element that it tries, by
    /// `LooseEquality`. In a string it seeks an ASCII argument in any case, and pays for the bytes of both together.
    LooseContains,
    /// It says whether its input is `word` in any ASCII case, or gives `if_null` for null. For a string that starts with a
    /// letter it costs nothing more.
    IsWord {
        word: &'static str,
        if_null: bool,
    },
    /// It negates a bool, or any value that the dialect's rule for conditions takes.
    Not,
    /// It changes the sign of a number.
    Negate,
    /// It gives its argument if its input is null, or is a path that lacks a key below its root.
    Default,
    /// It gives its argument if its input is missing, or has failed for a reason that lies in the data.
    Catch,
    /// It raises a number to the power of its argument.
    Power,
    /// It gives the first element for which its argument holds.
    Find,
    /// It says whether its input is there.
    Exists,
    /// It makes a null or empty input missing, and passes any other on.
    NonEmpty,
    /// It gives the name of its input's type.
    TypeName,
    /// It is written as if it were a key of its own name, but works its value out from all of its input.
    Accessor,
    /// It is a step within a path that the parser adds, and the source does not spell.
    ImplicitAccessor,
    /// It counts its input's elements, which for a list or map costs nothing more.
    Length,
    /// It gives its input as JSON text, and pays one for each byte of that.
    Json,
    /// It adds up a list.
    Sum,
    /// It keeps the elements for which its argument holds.
    Where,
    /// It gives its argument's value for each element.
    Map,
    /// It counts the elements for which its argument holds.
    Count,
    /// It says whether its argument holds for some element, and stops at the first such one.
    Any,
    /// It says whether its argument holds for every element, and stops at the first exception.
    All,
}

impl Intrinsic {
    /// Whether the function asks if its input equals its argument, or an element of that.
    pub fn tests_equality(self) -> bool {
        matches!(
            self,
            Self::Compare(Relation::Equal | Relation::Unequal) | Self::Member(_)
        )
    }
}

/// What a function does to the text of its input, for an analysis that follows a shell's quoting through a template.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TextEffect {
    Unknown,
    /// It gives text without white space, quotes or operators, such as a digest.
    Word,
    /// It quotes its input as one word for a shell.
    ShellQuote,
    /// It gives elements of its input list unchanged.
    KeepsElements,
    /// It joins the elements of its input list with its argument.
    Join,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Affix {
    Prefix,
    Suffix,
}

impl Affix {
    /// Whether `text` has `part` at this end.
    #[inline(always)]
    pub fn is_in(self, text: &str, part: &str) -> bool {
        self.of(text, part.len())
            .is_some_and(|end| same_text(end, part))
    }

    /// The `bytes` at this end of `text`, if those are whole characters.
    #[inline(always)]
    pub fn of(self, text: &str, bytes: usize) -> Option<&str> {
        match self {
            Self::Prefix => text.get(..bytes),
            Self::Suffix => text.get(text.len().wrapping_sub(bytes)..),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Arithmetic {
    /// Applies the operation to two floats. It is inlined so that a known operation compiles to one instruction.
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

/// Gives `left % right`. Most operands are whole numbers, for which it avoids the slow `fmod`.
#[inline(never)]
fn remainder(left: f64, right: f64) -> f64 {
    match whole(left).zip(whole(right)) {
        Some((dividend, divisor @ 1..)) => ((dividend % divisor) as f64).copysign(left),
        _ => left % right,
    }
}

/// A comparison. From the lowest up, its bits say whether it holds for less, equal and greater, so testing it needs no branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Less = 0b001,
    Equal = 0b010,
    AtMost = 0b011,
    Greater = 0b100,
    Unequal = 0b101,
    AtLeast = 0b110,
}

impl Relation {
    /// Returns whether it holds for two operands that compare as `order`.
    #[inline(always)]
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        self as u8 >> (order as i8 + 1) & 1 == 1
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal)
    }
}

// A constructor names how the function is called, and each builder method after it sets one field.
impl Function {
    const fn new(name: &'static str, call: Call, arity: (usize, usize)) -> Self {
        Self {
            name,
            call,
            arity,
            cost: 1,
            surcharge: 0,
            purity: Purity::Pure,
            data_flow: DataFlow::Unknown,
            intrinsic: Intrinsic::None,
            portable: None,
            text_effect: TextEffect::Unknown,
            is_per_element: false,
            follows_keys: false,
            moves: None,
            gives_floats: false,
            prepare: None,
            quick_test: None,
            signatures: &[],
            usage: "",
            doc: "",
            note: "",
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
        call: &'static (
                     impl for<'a> Fn(&mut Machine<'a>, &Value<'a>, &Value<'a>) -> Evaluated<'a> + Sync
                 ),
    ) -> Self {
        Self::new(name, Call::Binary(call), (1, 1))
    }

    pub(crate) const fn eager(
        name: &'static str,
        arity: (usize, usize),
        call: &'static (
                     impl for<'a> Fn(&mut Machine<'a>, &Value<'a>, &[Value<'a>]) -> Evaluated<'a> + Sync
                 ),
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
        Self {
            moves: Some(moves),
            ..self
        }
    }

    pub(crate) const fn acts_as(self, intrinsic: Intrinsic) -> Self {
        Self { intrinsic, ..self }
    }

    pub(crate) const fn ported_as(self, portable: Portable) -> Self {
        Self {
            portable: Some(portable),
            ..self
        }
    }

    pub(crate) const fn flows(self, data_flow: DataFlow) -> Self {
        Self { data_flow, ..self }
    }

    pub(crate) const fn with_text_effect(self, text_effect: TextEffect) -> Self {
        Self {
            text_effect,
            ..self
        }
    }

    pub(crate) const fn following_keys(self) -> Self {
        Self {
            follows_keys: true,
            ..self
        }
    }

    pub(crate) const fn per_element(self) -> Self {
        Self {
            is_per_element: true,
            ..self
        }
    }

    /// Marks it as arithmetic that always gives a float.
    pub(crate) const fn on_floats(self, operation: Arithmetic) -> Self {
        Self {
            intrinsic: Intrinsic::Arithmetic(operation),
            gives_floats: true,
            ..self
        }
    }

    pub(crate) const fn prepared_by(self, prepare: Prepare) -> Self {
        Self {
            prepare: Some(prepare),
            ..self
        }
    }

    pub(crate) const fn tested_by(self, quick_test: QuickTest) -> Self {
        Self {
            quick_test: Some(quick_test),
            ..self
        }
    }

    pub(crate) const fn with_purity(self, purity: Purity) -> Self {
        Self { purity, ..self }
    }

    /// Sets its [signatures](Self::signatures).
    pub(crate) const fn typed(self, signatures: &'static [&'static str]) -> Self {
        Self { signatures, ..self }
    }

    pub(crate) const fn written_as(self, usage: &'static str) -> Self {
        Self { usage, ..self }
    }

    pub(crate) const fn described(self, doc: &'static str) -> Self {
        if HAS_DOCS { Self { doc, ..self } } else { self }
    }

    pub(crate) const fn noted(self, note: &'static str) -> Self {
        if IS_TINY { self } else { Self { note, ..self } }
    }

    /// Sets its [example](Self::example).
    pub(crate) const fn shown_by(self, source: &'static str, result: &'static str) -> Self {
        if HAS_DOCS {
            Self {
                example: (source, result),
                ..self
            }
        } else {
            self
        }
    }

    /// Whether its last argument has a name for an element of its input, or for the whole input.
    pub(crate) fn binds_name(&self) -> bool {
        self.is_per_element || self.data_flow == DataFlow::Let
    }

    /// The name that a program calls it by.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Each way to call it, as `input, name: argument -> result`.
    ///
    /// `T` and `U` stand for any type, `T: a` for any within `a`, `[a, b]` for a pair, and `a|b` for either; `T|null` takes null without `T` doing so.
    /// `text` is anything but null, `each[T]` an argument that is evaluated for each element, and `...` any number of
    /// arguments. The type checker works from these.
    #[doc(hidden)]
    pub fn signatures(&self) -> &'static [&'static str] {
        self.signatures
    }

    /// Each way to call it, as a reader is shown it. For most functions those are the [signatures](Self::signatures).
    #[doc(hidden)]
    pub fn usage(&self) -> &[&'static str] {
        if self.usage.is_empty() {
            self.signatures
        } else {
            std::slice::from_ref(&self.usage)
        }
    }

    /// What it does, in Markdown.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// An expression that uses it, and that expression's result as JSON.
    pub fn example(&self) -> (&'static str, &'static str) {
        self.example
    }

    /// Refuses a call of `name` whose `count` of arguments is wrong. `shown_input` is 1 if the input is written as one of
    /// them, as in `len(x)`, and otherwise 0.
    pub(crate) fn check_arity(
        name: &str,
        (least, most): (usize, usize),
        count: usize,
        shown_input: usize,
    ) -> Result<(), Error> {
        let least = least + shown_input;
        let most = most.saturating_add(shown_input);
        let wanted = match (least, most) {
            _ if (least..=most).contains(&count) => return Ok(()),
            (0, 0) => "no arguments".to_owned(),
            (1, 1) => "1 argument".to_owned(),
            (_, usize::MAX) => format!("{least} or more arguments"),
            _ if least == most => format!("{least} arguments"),
            _ if least + 1 == most => format!("{least} or {most} arguments"),
            _ => format!("{least} to {most} arguments"),
        };
        Err(Error::new(
            ErrorKind::Arity,
            format!("`{name}` takes {wanted}, not {count}"),
        ))
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.name)
    }
}
