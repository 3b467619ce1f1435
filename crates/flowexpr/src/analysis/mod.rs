//! What can be known of a program without running it.

pub(crate) mod interpolations;
pub(crate) mod outline;
pub(crate) mod passthrough;
pub(crate) mod pieces;
pub(crate) mod projection;
pub(crate) mod references;
pub(crate) mod typing;

use self::interpolations::{Interpolation, interpolations};
use self::pieces::{Piece, pieces};
use self::projection::ReadPaths;
use self::references::{Reference, references};
use crate::base::key_path::KeyPath;
use crate::program::Program;
use crate::types::Type;

impl Program {
    /// The parts of the context that can affect the result, such as `items[*].score`, in sorted order.
    pub fn reads(&self) -> Vec<KeyPath> {
        ReadPaths::of(&self.compiled().root).listing()
    }

    /// A type that every result fits, as far as literals, declared types and functions tell. It is worked out on each call.
    pub fn result_type(&self) -> Type {
        typing::result_type(
            &self.compiled().root,
            self.compiled().language.typing(),
            self.compiled().types.as_deref(),
            &self.compiled().sources,
        )
    }

    /// Each path into the context as it is written, with its place, in the order of the source.
    pub fn references(&self) -> Vec<Reference> {
        references(&self.compiled().root, &self.compiled().sources)
    }

    /// The text that results if every interpolation gives `filler`, for a source that is one string mixing the two.
    pub fn filled_with(&self, filler: &str) -> Option<String> {
        outline::filled_with(&self.compiled().root, filler)
    }

    /// The verdict of a condition that gives the same one whenever it does not fail, such as `ready or true`.
    /// A condition that is empty or a lone literal has none, since its author meant it.
    pub fn foregone_verdict(&self) -> Option<bool> {
        outline::foregone_verdict(&self.compiled().root, self.compiled().language.condition_rule().truth)
    }

    /// The whole expressions of a program that was compiled from one string, in the order of the source.
    pub fn interpolations(&self) -> Vec<Interpolation> {
        interpolations(&self.compiled().root)
    }

    /// What the text of a program that was compiled from one string is made of, in order.
    ///
    /// The alternatives of a choice follow one another, and a joined list counts as two elements.
    pub fn pieces(&self) -> Vec<Piece> {
        pieces(&self.compiled().root)
    }
}
