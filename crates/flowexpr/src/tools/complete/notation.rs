//! The little that must be known of a dialect's spelling before its parser can be asked.

use crate::dialects::{Dialect, lwir, pyconveyor};

pub(super) struct Notation {
    /// Whether a path is written `${a.b}`, which is then also the only interpolation.
    pub has_references: bool,
    pub has_filters: bool,
    /// What a key after a dot may hold besides letters, digits and `_`.
    pub key_marks: &'static [char],
    /// The roots that there are unless some are declared.
    pub roots: &'static [&'static str],
    /// The words that may start an operand.
    pub operands: &'static [&'static str],
    /// The words that may follow one.
    pub operators: &'static [&'static str],
}

const PLAIN: Notation = Notation {
    has_references: false,
    has_filters: false,
    key_marks: &[],
    roots: &[],
    operands: &["true", "false", "null"],
    operators: &[],
};

pub(super) fn of(dialect: Dialect) -> &'static Notation {
    match dialect {
        Dialect::Flow => &Notation {
            has_filters: true,
            operands: &["true", "false", "null", "not"],
            operators: &["and", "or", "in", "if", "else"],
            ..PLAIN
        },
        Dialect::Lemonade => &Notation { has_references: true, ..PLAIN },
        Dialect::Algal => &PLAIN,
        Dialect::Lwir => &Notation { key_marks: &['$', '-'], roots: &lwir::ROOTS, ..PLAIN },
        Dialect::Pyconveyor => &Notation {
            roots: &pyconveyor::ROOTS,
            operands: &["True", "False", "None", "not"],
            operators: &["and", "or", "in", "not", "is", "if", "else"],
            ..PLAIN
        },
    }
}
