//! What a function or a path promises to a back end that cannot call the engine's own code.
//!
//! Such a back end knows only *usual* values: null, bools, finite numbers, strings, lists and maps. It raises no errors
//! and does not count fuel exactly. It gives up, and lets the engine run the program, wherever a promise is silent or
//! the fuel might not last. So a promise is much weaker than that of an [`Intrinsic`](super::function::Intrinsic), and
//! no pass may rely on it.
//!
//! Beside its `cost`, a function that states one burns at most [`ALLOWANCE`], and one for each byte of the strings that
//! it takes and gives. A loop may burn 4 more for each element, and any other function 32 for each element that it
//! visits and for each computed key.

/// The fuel that a call or an interpolation may burn beside its cost, however small its operands are.
pub(crate) const ALLOWANCE: u64 = 4;

/// The operation that a function performs on usual values. The input is its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Portable {
    /// It adds two numbers, or joins two strings or two lists.
    Plus,
    /// It changes the sign of a number.
    Negate,
    /// It gives a number without its sign.
    Abs,
    /// It rounds a number down to an int.
    Floor,
    /// It rounds a number up to an int.
    Ceil,
    /// It gives the nearest int, or with a count of digits the nearest float. Nothing is promised of halves.
    Round,
    /// It writes a number with a count of digits after the point. Nothing is promised of halves.
    Fixed,
    /// It keeps a number between two others.
    Clamp,
    /// It gives the least of its operands, which are numbers.
    Least,
    /// It gives the greatest of its operands, which are numbers.
    Greatest,
    /// It cuts the fraction off a number, or reads a string of digits.
    Int,
    /// It makes a float of a number, or of a string of digits with a fraction.
    Float,

    /// It evaluates its argument only if its input is null or missing.
    Default,
    /// It evaluates its operands until one is neither null nor missing. Nothing is promised if there is none.
    Coalesce,
    /// It evaluates all of its operands, and gives the first that is not null, or else null.
    FirstNotNull,
    /// It reads a key of a map or a position in a list, from the end if that is negative. Finding none is a miss.
    Index,
    /// It follows each argument as a key of a map or a position that is not negative. An absent key gives null.
    IndexOrNull,
    /// It gives its last argument, in which a name stands for its input.
    Let,

    /// It counts the code points of a string, the elements of a list or the entries of a map.
    Length,
    /// It is `Length`, but counts a string in UTF-16 code units.
    LengthInUnits,
    /// It counts the UTF-16 code units of a string.
    TextUnits,
    /// It counts the elements of a list.
    ListLength,
    /// It says whether its input is an element of a list, a part of a string or a key of a map.
    In,
    /// It says the opposite of `In`.
    NotIn,
    /// It says whether its argument is an element of its input list.
    HasElement,
    /// It says whether its argument is a part of its input string.
    HasPart,
    /// It says whether a string starts with its argument.
    Prefix,
    /// It says whether a string ends with its argument.
    Suffix,

    /// It changes a string to upper case, by Unicode's full mapping.
    Upper,
    /// It changes a string to lower case, by Unicode's full mapping.
    Lower,
    /// It is `Upper` on a string of ASCII.
    AsciiUpper,
    /// It is `Lower` on a string of ASCII.
    AsciiLower,
    /// It takes ASCII white space off both ends of a string. Nothing is promised of other white space.
    Trim,
    /// It takes its argument off the start of a string, if it is there.
    StripPrefix,
    /// It takes its argument off the end of a string, if it is there.
    StripSuffix,
    /// It splits a string at a separator that is not empty.
    Split,
    /// It replaces every occurrence of a string that is not empty.
    Replace,
    /// It escapes all bytes of a string but the unreserved characters of RFC 3986.
    UrlEncode,
    /// It joins its operands, which are strings.
    Concatenate,
    /// It gives a string as it is.
    KeepText,
    /// It gives a string as it is, and anything else but null as `Json` does.
    Text,
    /// It joins the `Text` of each element of a list with a separator.
    Join,
    /// It writes what JavaScript's `JSON.stringify` does.
    Json,

    /// It gives the first element of a list, and misses if there is none.
    First,
    /// It gives the last element of a list, and misses if there is none.
    Last,
    /// It slices a list, or a string by code points, as JavaScript slices an array.
    Slice,
    /// It reverses a list.
    Reverse,
    /// It drops each number or string of a list that equals an earlier one.
    Unique,
    /// It orders a list of numbers, or of strings by code points. Nothing is promised of strings that look like times.
    Sort,
    /// It gives the first element in the order of `Sort`, and misses if there is none.
    Min,
    /// It gives the first of the greatest elements in the order of `Sort`, and misses if there is none.
    Max,
    /// It gives the mean of a list of numbers as a float, and misses if there is none.
    Mean,
    /// It gives the elements of a list of lists, one list after another.
    Flatten,
    /// It lists the keys of a map in their own order.
    Keys,
    /// It lists the values of a map in their own order.
    Values,
    /// It selects the elements of a list or the values of a map that a path gives, and nothing of null.
    Select,
    /// Straight after `Select` or itself, it selects a literal name, in any case, from each map that has it.
    IndexSelection,
    /// It gives a list of its operands.
    List,
    /// It gives a map of its arguments, under the names in its link's payload.
    Record,

    /// It keeps the elements for which its argument is the bool true.
    Where,
    /// It gives its argument's value for each element.
    Map,
    /// It starts from its first argument, and evaluates the second with names for the total and for each element.
    Fold,
    /// It orders a list stably, as `Sort` would order its argument's values.
    SortBy,
    /// It is `SortBy` with the greatest first.
    SortByDescending,
    /// It gives the first element of `SortBy`, and misses if there is none.
    MinBy,
    /// It gives the first element of `SortByDescending`, and misses if there is none.
    MaxBy,
}

/// What a path gives if, after its root, a map lacks its name, a list lacks its index, or it meets null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Absence {
    /// Nothing is promised.
    Unknown,
    Miss,
    Null,
    /// It gives null, also for the root, unless the map has the name in another case. Each of its keys may burn fuel.
    NullInAnyCase,
}
