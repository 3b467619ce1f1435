//! Finds what an editor underlines in a source, without running it.

use super::engine::Engine;
use crate::analysis::typing::{self, Typing, UNLISTED_KEY};
use crate::base::Mode;
use crate::base::suggest::{self, Hint};
use crate::error::diagnostic::MOST_WARNINGS;
use crate::error::{Diagnostic, Error, ErrorKind};
use crate::ir::{Expr, Op};
use crate::syntax::Compiler;
use crate::types::Type;
use crate::value::{Table, Value};

/// The code of the warning about a name that the sample lacks.
const NOT_IN_CONTEXT: &str = "not-in-context";

impl Engine {
    /// The errors of `source`, or else its warnings and its [misspellings](Self::misspellings).
    #[doc(hidden)]
    pub fn lint(&self, mode: Mode, source: Value<'_>, sample: Value<'_>) -> Vec<Diagnostic> {
        match self.compile(mode, source) {
            Ok(program) => [program.warnings(), &self.misspellings(mode, source, sample)].concat(),
            Err(error) => error.all().map(Error::diagnostic).cloned().collect(),
        }
    }

    /// Warns of each root that the context `sample` lacks, and of each key that it lacks but is near to one that it has.
    /// Any other key may well be optional. A run finds only the first such name, and none in a part that it skips.
    #[doc(hidden)]
    pub fn misspellings(
        &self,
        mode: Mode,
        source: Value<'_>,
        sample: Value<'_>,
    ) -> Vec<Diagnostic> {
        // Declared types say more than a sample, and compiling has held the source against them.
        let (Value::Map(roots), None) = (sample, &self.settings.types) else {
            return Vec::new();
        };
        let mut types = Table::new();
        for (name, value) in roots.iter() {
            types.insert(name, Type::of_sample(value));
        }
        let language = self.dialect.language();
        let mut compiler = Compiler::new(&self.settings);
        let Ok(root) = language.compile(&mut compiler, mode, source) else {
            return Vec::new();
        };
        compiler.warnings.clear();
        let notation = language.notation();

        // Where the dialect fixes the roots, one that the sample lacks is still no mistake.
        let judges_roots = notation.roots.is_empty() && !types.is_empty();
        let absent_roots = root
            .walk()
            .filter(|_| judges_roots)
            .filter_map(|expr| absent_root(expr, &types));
        let unlisted_keys = typing::check(
            &root,
            mode,
            Typing::Advisory,
            Some(&types),
            &compiler.sources,
            false,
        )
        .into_iter()
        .filter_map(|(code, fault)| (code == Some(UNLISTED_KEY)).then_some(fault));
        let mut faults: Vec<_> = absent_roots
            .take(MOST_WARNINGS)
            .chain(unlisted_keys)
            .collect();
        faults.sort_by_key(|fault| fault.span().map(|span| span.start));
        for fault in faults {
            let mut fault = notation.spell_guess(fault, &compiler.sources);
            if fault.kind() == ErrorKind::Missing {
                if fault.diagnostic().fix.is_none() {
                    continue;
                }
                fault.diagnostic_mut().message = "this key is not in the context".into();
            }
            compiler.warn(NOT_IN_CONTEXT, &fault);
        }
        compiler.warnings
    }
}

/// The fault of `expr`, if it is a path whose root is not among `roots`.
fn absent_root(expr: &Expr, roots: &Table<Type>) -> Option<Error> {
    let Op::Path(path) = &expr.op else {
        return None;
    };
    let root = path.keys.first().filter(|_| path.slot == 0)?;
    let name = root.name().filter(|name| roots.get(name).is_none())?;
    let message = format!("the context has no root {}", suggest::quote(name));
    let hint = Hint::among(name, "roots", || roots.keys());
    Some(
        Error::new(ErrorKind::UnknownName, message)
            .with_hint(hint)
            .at(root.span),
    )
}
