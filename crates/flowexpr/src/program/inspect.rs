//! What a host can ask about a program without running it. The answers come from `analysis`.

use super::{Compiled, Program};
use crate::analysis::passthrough::{Passthrough, passthrough_paths, passthrough_to_filters};
use crate::analysis::pieces::{Piece, pieces};
use crate::analysis::projection::ReadPaths;
use crate::analysis::references::{Reference, references};
use crate::analysis::{outline, typing};
use crate::base::key_path::KeyPath;
use crate::ir::Expr;
use crate::ir::function::Purity;
use crate::types::Type;

impl Program {
    /// The parts of the context that can affect the result, such as `items[*].score`, in sorted order.
    pub fn reads(&self) -> Vec<KeyPath> {
        ReadPaths::of(&self.compiled().root).listing()
    }

    /// A type that every result fits, as far as literals, declared types and functions tell. It is worked out on each call.
    pub fn result_type(&self) -> Type {
        let Compiled {
            root,
            language,
            types,
            sources,
            ..
        } = self.compiled();
        typing::result_type(root, language.typing(), types.as_deref(), sources)
    }

    /// Each path into the context as it is written, with its place, in the order of the source.
    #[doc(hidden)]
    pub fn references(&self) -> Vec<Reference> {
        references(&self.compiled().root, &self.compiled().sources)
    }

    /// The text that results if every interpolation gives `filler`, for a source that is one string mixing the two.
    #[doc(hidden)]
    pub fn filled_with(&self, filler: &str) -> Option<String> {
        outline::filled_with(&self.compiled().root, filler)
    }

    /// The verdict of a condition that gives the same one whenever it does not fail, such as `ready or true`.
    /// A condition that is empty or a lone literal has none, since its author meant it.
    #[doc(hidden)]
    pub fn foregone_verdict(&self) -> Option<bool> {
        outline::foregone_verdict(
            self.compiled().optimized(),
            self.compiled().language.condition_rule().truth,
        )
    }

    /// What the text of a program that was compiled from one string is made of, in order.
    ///
    /// The alternatives of a choice follow one another, and a joined list counts as two elements.
    #[doc(hidden)]
    pub fn pieces(&self) -> Vec<Piece> {
        pieces(&self.compiled().root)
    }

    /// Whether it calls a filter of the host's, which could change the data that it reads.
    #[doc(hidden)]
    pub fn calls_host(&self) -> bool {
        let mut links = self.compiled().root.walk().flat_map(Expr::links);
        links.any(|link| link.function.purity == Purity::CallsHost)
    }

    /// The paths whose values reach the result without being looked at, in the order of their keys.
    #[doc(hidden)]
    pub fn passthrough(&self) -> Vec<Passthrough> {
        passthrough_paths(&self.compiled().root)
    }

    /// As [`passthrough`](Self::passthrough), for the values that reach a host's filter that takes any type.
    #[doc(hidden)]
    pub fn passthrough_to_filters(&self) -> Vec<Passthrough> {
        passthrough_to_filters(&self.compiled().root)
    }
}
