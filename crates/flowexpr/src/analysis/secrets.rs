//! The set of paths in a context whose values must not be shown.

use std::sync::LazyLock;

use rpds::RedBlackTreeMapSync;

use crate::base::{KeyPath, Limits, Segment};
use crate::types::Type;

/// The places in a context whose values are masked, with all that holds them or is computed from them.
///
/// The default is the root `secrets`, and `env` in each dialect where that may hold one.
/// A clone shares its paths, and adding one copies none of the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secrets {
    /// Whether the whole value here is secret.
    pub(crate) is_secret: bool,
    /// Whether only the default has made it so, and no path that the host has added.
    is_by_default: bool,
    /// The secrets under each key or index that has some. With `is_secret`, this makes a trie
    /// of paths.
    pub(crate) under: RedBlackTreeMapSync<Segment, Self>,
}

impl Default for Secrets {
    fn default() -> Self {
        static DEFAULT: LazyLock<Secrets> = LazyLock::new(|| {
            let mut secrets = Secrets::none();
            for root in ["secrets", "env"] {
                let whole = Secrets {
                    is_secret: true,
                    is_by_default: true,
                    ..Secrets::none()
                };
                secrets
                    .under
                    .insert_mut(Segment::Key(root.to_owned()), whole);
            }
            secrets
        });
        DEFAULT.clone()
    }
}

impl Secrets {
    /// What is shown in the place of a secret.
    pub const MASK: &'static str = "***";

    /// Masks nothing.
    pub fn none() -> Self {
        Self {
            is_secret: false,
            is_by_default: false,
            under: RedBlackTreeMapSync::new_sync(),
        }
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
        let paths = ty
            .secret_paths()
            .into_iter()
            .map(|inner| path.join(&inner.0));
        paths.fold(self, Self::with)
    }

    /// Stops masking the whole of `root` if only the default asks for that. The paths that were added stay.
    #[doc(hidden)]
    #[must_use]
    pub fn without_default(mut self, root: &str) -> Self {
        let key = Segment::Key(root.to_owned());
        match self.under.get_mut(&key) {
            Some(inner) if inner.is_by_default && !inner.under.is_empty() => {
                inner.is_secret = false;
                inner.is_by_default = false;
            }
            Some(inner) if inner.is_by_default => _ = self.under.remove_mut(&key),
            _ => {}
        }
        self
    }

    fn add(&mut self, steps: &mut impl Iterator<Item = Segment>) {
        let Some(step) = steps.next() else {
            self.is_secret = true;
            self.is_by_default = false;
            return;
        };
        let mut inner = self.under.get(&step).cloned().unwrap_or_else(Self::none);
        inner.add(steps);
        self.under.insert_mut(step, inner);
    }

    /// Whether the value at `path` is a secret, lies in one, or holds one.
    #[doc(hidden)]
    pub fn touches(&self, path: &KeyPath) -> bool {
        self.touches_along(&path.0)
    }

    /// Whether one of the two is an unchanged clone of the other. Unlike `==`, this takes constant time.
    #[doc(hidden)]
    pub fn is_clone_of(&self, other: &Self) -> bool {
        self.is_secret == other.is_secret && self.under.ptr_eq(&other.under)
    }

    fn touches_along(&self, steps: &[Segment]) -> bool {
        match steps {
            _ if self.is_secret => true,
            [] => !self.under.is_empty(),
            [key @ Segment::Key(_), rest @ ..] => {
                // Indexes and `[*]` sort after all keys.
                let unnamed = self
                    .under
                    .range(Segment::Index(i64::MIN)..)
                    .map(|(_, inner)| inner);
                self.under
                    .get(key)
                    .into_iter()
                    .chain(unnamed)
                    .any(|inner| inner.touches_along(rest))
            }
            [_, rest @ ..] => self.under.values().any(|inner| inner.touches_along(rest)),
        }
    }
}
