//! Tells whether a value of a type is safe to write into a shell command without quotes.

use super::Type;
use super::shape::{Id, Shape};

/// Past this many shapes a type is not known to be harmless.
const MOST_SHAPES: usize = 256;

impl Type {
    /// Whether the text of every value is one word of letters, digits and `_.:+-`, as that of a number or an enum is.
    pub fn is_plain_word(&self) -> bool {
        let mut room = MOST_SHAPES;
        self.is_word(self.root, &mut room)
    }

    /// `room` counts the nodes that may still be visited.
    fn is_word(&self, id: Id, room: &mut usize) -> bool {
        let Some(left) = room.checked_sub(1) else { return false };
        *room = left;
        let is_plain =
            |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_.:+-".contains(c));
        match self.graph.shape(id) {
            // Null has no text: interpolating it fails.
            Shape::Null | Shape::Bool | Shape::Int | Shape::Float | Shape::Number => true,
            Shape::Timestamp | Shape::DateTime | Shape::Duration => true,
            Shape::Enum(members) => {
                members.iter().all(|member| member.as_str().map_or_else(|| is_plain(&member.to_string()), is_plain))
            }
            Shape::AnyOf(alternatives) => alternatives.iter().all(|&id| self.is_word(id, room)),
            Shape::AllOf(parts) => parts.iter().any(|&id| self.is_word(id, room)),
            _ => false,
        }
    }
}
