//! The rules of the dialect that the format of GitHub's workflow files needs too.

pub use super::calls::UNAVAILABLE;
pub use super::outline::{Node, Shape};
pub use super::paths::ROOTS;
pub use super::status::{STATUS, is_status_function};
pub use super::strings::holes;
pub use super::tokens::is_name;
use super::{coerce, operators};
use crate::base::Limits;
use crate::value::Value;
pub use crate::value::case::{equal as same_name, fold};
use crate::value::meter::Meter;
use crate::value::print::Printer;

/// Returns the text of `value`, as a hole in a text gives it. An opaque value of the host's has none.
pub fn text(value: Value<'_>) -> String {
    let mut text = String::new();
    let meter = &mut Meter::unmetered(&Limits::DEFAULT);
    let written = Printer::new(&mut text, &coerce::TEXT, meter).embedded(value);
    written.map_or_else(|_| String::new(), |()| text)
}

/// Returns the number that `value` counts as, which may be NaN.
pub fn number(value: Value<'_>) -> f64 {
    coerce::number(value, &mut Meter::unmetered(&Limits::DEFAULT)).unwrap_or(f64::NAN)
}

/// Returns whether `value` counts as true.
pub fn is_true(value: Value<'_>) -> bool {
    coerce::truth(value, "", 0).unwrap_or(true)
}

/// Returns whether `left == right`. No container equals anything here.
pub fn equal(left: Value<'_>, right: Value<'_>) -> bool {
    operators::equal(left, right, &mut Meter::unmetered(&Limits::DEFAULT)).unwrap_or(false)
}
