//! Removes from a program's result or error whatever the taint analysis says could show a secret.

use std::borrow::Cow;

use crate::analysis::{Secrets, Taint, Taints};
use crate::base::{KeyPath, Segment};
use crate::error::{Error, ErrorKind, Origin};
use crate::ir::{Expr, Link, Op, Payload};
use crate::program::Program;
use crate::value::Data;

impl Program {
    /// `secrets`, with those that the types of the roots declare, and without the defaults that the dialect does not share.
    pub(super) fn all_secrets<'s>(&self, secrets: &'s Secrets) -> Cow<'s, Secrets> {
        let mut all = Cow::Borrowed(secrets);
        for root in self.compiled().language.public_roots() {
            all = Cow::Owned(all.into_owned().without_default(root));
        }
        for (root, ty) in self.compiled().types.iter().flat_map(|types| types.iter()) {
            all = Cow::Owned(
                all.into_owned()
                    .with_declared(&KeyPath(vec![Segment::key(root)]), ty),
            );
        }
        all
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
        let root = &self.compiled().root;
        let taints = Taints::of(root, &self.all_secrets(secrets));
        if taints.is_empty() {
            error.clone()
        } else {
            censor(root, error, |link| taints.get(link.id) != Taint::Clear)
        }
    }

    /// As [`masked_error`](Self::masked_error), for a context that may have unlisted members. Only the data tells which
    /// those are, so any filter of the host's may have been given one.
    #[doc(hidden)]
    pub fn masked_error_beside_unlisted(&self, error: &Error, secrets: &Secrets) -> Error {
        if self.calls_host() {
            censor(&self.compiled().root, error, |_| true)
        } else {
            self.masked_error(error, secrets)
        }
    }
}

/// Replaces the parts of `result`, the value of `expr`, that are tainted.
pub(super) fn mask(expr: &Expr, result: &Data, taints: &Taints) -> Data {
    match (&expr.op, result) {
        _ if taints.get(expr.id) == Taint::Clear => result.clone(),
        (Op::List(items), Data::List(list)) if items.len() == list.len() => Data::list(
            items
                .iter()
                .zip(list.iter())
                .map(|(item, value)| mask(item, value, taints)),
        ),
        (Op::Map(entries), Data::Map(map)) => {
            Data::map(entries.iter().filter_map(|(key, item)| {
                Some((key.as_str(), mask(item, map.get(key.as_str())?, taints)))
            }))
        }
        _ => Secrets::MASK.into(),
    }
}

/// Removes from an error of `root` whatever could show a secret. `sees_secret` says whether a call could be given one.
pub(super) fn censor(root: &Expr, error: &Error, sees_secret: impl Fn(&Link) -> bool) -> Error {
    // The engine says this of a filter that has no code, and names only the filter.
    let lacks_code = error.kind() == ErrorKind::UnknownFunction && error.origin() == Origin::Engine;
    let mut error = error.clone().without_details().without_positions();
    let diagnostic = error.diagnostic_mut();
    diagnostic.help = Vec::new();
    diagnostic.fix = None;
    if !lacks_code && may_quote_secret(root, sees_secret) {
        diagnostic.message = format!(
            "the message of this `{}` error could show a secret",
            diagnostic.code
        );
    }
    error
}

/// Returns whether an error of `expr` could quote a secret. A conversion names the keys that lead to a
/// mismatch, and a host's filter may say anything about what it was given.
fn may_quote_secret(expr: &Expr, sees_secret: impl Fn(&Link) -> bool) -> bool {
    expr.walk().any(|expr| match &expr.op {
        Op::Path(path) => path
            .declared
            .as_ref()
            .is_some_and(|declared| declared.scalar_check.is_none()),
        Op::Chain(chain) => chain.links.iter().any(|link| match link.payload {
            Payload::Extension(_) => sees_secret(link),
            Payload::Returns(_) => true,
            _ => false,
        }),
        _ => false,
    })
}
