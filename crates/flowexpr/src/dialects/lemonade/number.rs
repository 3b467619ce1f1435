//! Reads number literals as C's `strtod` does, hexadecimal floats included.

use crate::syntax::Cursor;
use crate::value::from_binary_digits;

/// Steps over the longest number that comes next, and returns its value, which may be infinite.
pub(super) fn scan(cursor: &mut Cursor<'_>) -> f64 {
    let start = cursor.at;
    let has_hex_digit = cursor
        .peek_at(2 + usize::from(cursor.peek_at(2) == b'.'))
        .is_ascii_hexdigit();
    if has_hex_digit && (cursor.eat("0x") || cursor.eat("0X")) {
        let (whole, fraction) = mantissa(cursor, |byte| byte.is_ascii_hexdigit());
        let digits = whole
            .chars()
            .chain(fraction.chars())
            .filter_map(|digit| digit.to_digit(16));
        return from_binary_digits(
            digits,
            4,
            exponent(cursor, b'p') - 4 * fraction.len() as i64,
        );
    }
    mantissa(cursor, |byte| byte.is_ascii_digit());
    exponent(cursor, b'e');
    cursor.since(start).parse().unwrap_or(f64::INFINITY)
}

/// Steps over the digits before and after the point, and returns both.
fn mantissa<'s>(cursor: &mut Cursor<'s>, is_digit: fn(u8) -> bool) -> (&'s str, &'s str) {
    (
        cursor.take_while(is_digit),
        if cursor.eat(".") {
            cursor.take_while(is_digit)
        } else {
            ""
        },
    )
}

/// Steps over an exponent that starts with `letter` in either case. Returns its value, or zero if there is none.
fn exponent(cursor: &mut Cursor<'_>, letter: u8) -> i64 {
    let Some(mark) = cursor.eat_exponent(letter) else {
        return 0;
    };
    let size = cursor.digits().parse().unwrap_or(u32::MAX);
    if mark.ends_with('-') {
        -i64::from(size)
    } else {
        size.into()
    }
}
