//! Which parts of a context must not be shown, and how results and errors are masked.

use std::borrow::Cow;

use rpds::RedBlackTreeMapSync;

use super::taint::{Taint, Taints};
use crate::base::key_path::{KeyPath, Segment};
use crate::base::limits::Limits;
use crate::error::Error;
use crate::ir::{Expr, Op, Payload};
use crate::program::Program;
use crate::types::Type;
use crate::value::Data;

/// The places in a context whose values are masked, with all that holds them or is computed from them.
///
/// The default is the roots `secrets` and `env`. A clone shares its paths, and adding one copies none of the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secrets {
    /// Whether the whole value here is secret.
    pub(super) is_secret: bool,
    /// The secrets under each key or index that has some. With the field above, this makes a trie
    /// of paths.
    pub(super) under: RedBlackTreeMapSync<Segment, Self>,
}

impl Default for Secrets {
    fn default() -> Self {
        let paths = ["secrets", "env"].map(|root| KeyPath(vec![Segment::Key(root.to_owned())]));
        paths.into_iter().fold(Self::none(), Self::with)
    }
}

impl Secrets {
    /// What is shown in the place of a secret.
    pub const MASK: &'static str = "***";

    /// Masks nothing.
    pub fn none() -> Self {
        Self { is_secret: false, under: RedBlackTreeMapSync::new_sync() }
    }

    /// Whether there are no paths.
    pub fn is_empty(&self) -> bool {
        !self.is_secret && self.under.is_empty()
    }

    /// Adds a path, such as `"inputs.token".parse()?`. An index in it stands for every element.
    #[must_use]
    pub fn with(mut self, path: KeyPath) -> Self {
        // Cutting a path short only masks more.
        self.add(&mut path.0.into_iter().take(Limits::DEFAULT.depth));
        self
    }

    /// Adds the secrets that `ty` declares for the value at `path`. See [`Type::secret_paths`].
    #[must_use]
    pub fn with_declared(self, path: &KeyPath, ty: &Type) -> Self {
        let paths = ty.secret_paths().into_iter().map(|inner| KeyPath([&path.0[..], &inner.0].concat()));
        paths.fold(self, Self::with)
    }

    fn add(&mut self, steps: &mut impl Iterator<Item = Segment>) {
        let Some(step) = steps.next() else {
            self.is_secret = true;
            return;
        };
        let mut inner = self.under.get(&step).cloned().unwrap_or_else(Self::none);
        inner.add(steps);
        self.under.insert_mut(step, inner);
    }

    /// Whether the value at `path` is a secret, lies in one, or holds one.
    pub fn touches(&self, path: &KeyPath) -> bool {
        self.touches_along(&path.0)
    }

    fn touches_along(&self, steps: &[Segment]) -> bool {
        match steps {
            _ if self.is_secret => true,
            [] => !self.under.is_empty(),
            [key @ Segment::Key(_), rest @ ..] => {
                // Indexes and `[*]` sort after all keys.
                let unnamed = self.under.range(Segment::Index(i64::MIN)..).map(|(_, inner)| inner);
                self.under.get(key).into_iter().chain(unnamed).any(|inner| inner.touches_along(rest))
            }
            [_, rest @ ..] => self.under.values().any(|inner| inner.touches_along(rest)),
        }
    }
}

impl Program {
    /// `secrets`, with those that the types of the roots declare.
    pub(super) fn all_secrets<'s>(&self, secrets: &'s Secrets) -> Cow<'s, Secrets> {
        let Some(types) = &self.compiled().types else { return Cow::Borrowed(secrets) };
        Cow::Owned(types.iter().fold(secrets.clone(), |secrets, (root, ty)| {
            secrets.with_declared(&KeyPath(vec![Segment::Key(root.to_owned())]), ty)
        }))
    }

    /// Whether some run could read a secret, or a list or map that holds one.
    pub fn reads_secret(&self, secrets: &Secrets) -> bool {
        !Taints::of(&self.compiled().root, &self.all_secrets(secrets)).is_empty()
    }

    /// A result of this program, with [`Secrets::MASK`] for each part that could be computed from a secret.
    pub fn masked(&self, result: &Data, secrets: &Secrets) -> Data {
        let root = &self.compiled().root;
        mask(root, result, &Taints::of(root, &self.all_secrets(secrets)))
    }

    /// An error of this program, without what could tell of a secret: its details and its suggestions.
    pub fn masked_error(&self, error: &Error, secrets: &Secrets) -> Error {
        if self.reads_secret(secrets) { censor(&self.compiled().root, error) } else { error.clone() }
    }
}

/// Replaces the parts of `result`, the value of `expr`, that are tainted.
pub(super) fn mask(expr: &Expr, result: &Data, taints: &Taints) -> Data {
    match (&expr.op, result) {
        _ if taints.get(expr.id) == Taint::Clear => result.clone(),
        (Op::List(items), Data::List(list)) if items.len() == list.len() => {
            Data::list(items.iter().zip(list.iter()).map(|(item, value)| mask(item, value, taints)))
        }
        (Op::Map(entries), Data::Map(map)) => Data::map(
            entries.iter().filter_map(|(key, item)| Some((key.as_str(), mask(item, map.get(key.as_str())?, taints)))),
        ),
        _ => Secrets::MASK.into(),
    }
}

/// Removes from an error of `root` whatever could show a secret.
pub(super) fn censor(root: &Expr, error: &Error) -> Error {
    let mut error = error.clone().without_details();
    let diagnostic = error.diagnostic_mut();
    (diagnostic.help, diagnostic.fix) = (Vec::new(), None);
    if may_quote_data(root) {
        diagnostic.message = format!("the message of this `{}` error could show a secret", diagnostic.code);
    }
    error
}

/// Returns whether an error of `expr` could quote data. A conversion names the keys that lead to a
/// mismatch, and a host's filter may say anything.
fn may_quote_data(expr: &Expr) -> bool {
    let quotes = match &expr.op {
        Op::Path(path) => path.declared.as_ref().is_some_and(|declared| declared.scalar_check.is_none()),
        Op::Chain(chain) => {
            chain.links.iter().any(|link| matches!(link.payload, Payload::Extension(_) | Payload::Returns(_)))
        }
        _ => false,
    };
    quotes || expr.children().into_iter().any(may_quote_data)
}
