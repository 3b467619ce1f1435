//! Which parts of a context must not be shown, and how results and errors are masked.

use super::taint::{Shade, Shades};
use crate::data::Data;
use crate::error::Error;
use crate::function::Role;
use crate::ir::{Expr, Op};
use crate::key_path::{KeyPath, Segment};
use crate::program::Program;
use crate::types::Type;

/// The places in a context whose values are masked, with all that holds them or is computed from them.
///
/// The default is the roots `secrets` and `env`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secrets(Vec<KeyPath>);

impl Default for Secrets {
    fn default() -> Self {
        Self(["secrets", "env"].map(|root| KeyPath(vec![Segment::Key(root.to_owned())])).into())
    }
}

impl Secrets {
    /// What is shown in the place of a secret.
    pub const MASK: &'static str = "***";

    /// Masks nothing.
    pub fn none() -> Self {
        Self(Vec::new())
    }

    /// Adds a path, such as `"inputs.token".parse()?`. An index in it stands for every element.
    #[must_use]
    pub fn with(mut self, path: KeyPath) -> Self {
        if !self.0.contains(&path) {
            self.0.push(path);
        }
        self
    }

    /// Whether the value at `path` is a secret, lies in one, or holds one.
    pub fn touches(&self, path: &KeyPath) -> bool {
        let differ =
            |pair: (&Segment, &Segment)| matches!(pair, (Segment::Key(left), Segment::Key(right)) if left != right);
        self.0.iter().any(|secret| !secret.0.iter().zip(path.0.iter()).any(differ))
    }

    /// The paths, in the order in which they were added.
    pub fn paths(&self) -> &[KeyPath] {
        &self.0
    }
}

impl Program {
    /// Whether some run could read a secret, or a list or map that holds one.
    pub fn reads_secret(&self, secrets: &Secrets) -> bool {
        !Shades::of(&self.compiled().root, secrets).is_empty()
    }

    /// A result of this program, with [`Secrets::MASK`] for each part that could be computed from a secret.
    pub fn masked(&self, result: &Data, secrets: &Secrets) -> Data {
        let root = &self.compiled().root;
        mask(root, result, &Shades::of(root, secrets))
    }

    /// An error of this program, without what could tell of a secret: its details and its suggestions.
    pub fn masked_error(&self, error: &Error, secrets: &Secrets) -> Error {
        if self.reads_secret(secrets) { censor(&self.compiled().root, error) } else { error.clone() }
    }
}

pub(super) fn mask(expr: &Expr, result: &Data, shades: &Shades) -> Data {
    match (&expr.op, result) {
        _ if shades.get(expr) == Shade::Clear => result.clone(),
        (Op::List(items), Data::List(list)) if items.len() == list.len() => {
            Data::list(items.iter().zip(list.iter()).map(|(item, value)| mask(item, value, shades)))
        }
        (Op::Map(entries), Data::Map(map)) => Data::map(
            entries.iter().filter_map(|(key, item)| Some((key.as_str(), mask(item, map.get(key.as_str())?, shades)))),
        ),
        _ => Secrets::MASK.into(),
    }
}

pub(super) fn censor(root: &Expr, error: &Error) -> Error {
    let mut error = error.clone().without_details();
    let diagnostic = error.diagnostic_mut();
    (diagnostic.help, diagnostic.fix) = (Vec::new(), None);
    if may_quote_data(root) {
        diagnostic.message = format!("the message of this `{}` error could show a secret", diagnostic.code);
    }
    error
}

/// A conversion names the keys that lead to a misfit, and a host's filter may say anything.
fn may_quote_data(expr: &Expr) -> bool {
    let quotes = match &expr.op {
        Op::Path(path) => path.declared.as_ref().is_some_and(|declared| declared.leaf.is_none()),
        Op::Chain(chain) => {
            chain.links.iter().any(|link| link.function.role == Role::Host || link.prepared::<Type>().is_some())
        }
        _ => false,
    };
    quotes || expr.children().into_iter().any(may_quote_data)
}
