//! Tells whether a value of a type is safe to write into a shell command without quotes.

use super::Type;
use super::graph::{TypeId, TypeNode};

/// Past this many nodes a type is not known to be harmless.
const MAX_NODES: usize = 256;

impl Type {
    /// Whether the text of every value is one word of letters, digits and `_.:+-`, as that of a number or an enum is.
    #[doc(hidden)]
    pub fn is_plain_word(&self) -> bool {
        let mut remaining = MAX_NODES;
        self.is_word(self.root, &mut remaining)
    }

    /// `remaining` counts the nodes that may still be visited.
    fn is_word(&self, id: TypeId, remaining: &mut usize) -> bool {
        let Some(left) = remaining.checked_sub(1) else {
            return false;
        };
        *remaining = left;
        let is_plain = |text: &str| {
            !text.is_empty()
                && text
                    .chars()
                    .all(|c| c.is_alphanumeric() || "_.:+-".contains(c))
        };
        match self.graph.node(id) {
            // Null has no text: interpolating it fails.
            TypeNode::Null
            | TypeNode::Bool
            | TypeNode::Int
            | TypeNode::Float
            | TypeNode::Number => true,
            TypeNode::Timestamp | TypeNode::DateTime | TypeNode::Duration => true,
            TypeNode::Enum(members) => members.iter().all(|member| is_plain(&member.to_unquoted())),
            TypeNode::AnyOf(alternatives) => {
                alternatives.iter().all(|&id| self.is_word(id, remaining))
            }
            TypeNode::AllOf(parts) => parts.iter().any(|&id| self.is_word(id, remaining)),
            _ => false,
        }
    }
}
