//! The modes in which a source can be compiled.

use std::fmt;

/// What a source is, and so what its program gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// One bare expression, which gives its value.
    Expr,
    /// An expression that is reduced to a bool by the dialect's rule.
    Condition,
    /// Any value, whose strings may hold interpolations.
    Template,
    /// One string with interpolations, which always gives text.
    Text,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 4] = [Self::Expr, Self::Condition, Self::Template, Self::Text];

    /// `expr`, `condition`, `template` or `text`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Expr => "expr",
            Self::Condition => "condition",
            Self::Template => "template",
            Self::Text => "text",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
