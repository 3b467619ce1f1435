//! Taint analysis: works out which sub-expressions could be computed from a secret.
//!
//! Taint flows forwards from the paths. A path, or a function that only selects, can pick a public
//! part out of a value that holds secrets. Anything else that touches a secret, if only as a
//! condition, is secret as a whole.
//!
//! The functions that are never inlined keep the frames of the recursion small.

use std::collections::HashMap;

use super::secrets::Secrets;
use crate::base::features::HAS_LOOSE_KEYS;
use crate::base::{KeyPath, Segment};
use crate::ir::{Chain, DataFlow, Expr, Link, NodeId, Op, Path, Payload};
use crate::types::Type;
use crate::value::{Data, Key, case};

/// How secret a value is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Taint {
    Clear,
    /// A list or map whose keys and length are public, with a secret somewhere inside.
    HoldsSecret,
    Secret,
}

/// The taint of each expression and link that is not clear, by its id.
#[derive(Default)]
pub(crate) struct Taints(HashMap<NodeId, Taint>);

impl Taints {
    pub fn of(root: &Expr, secrets: &Secrets) -> Self {
        let context = SecretSet::of([secrets]);
        let mut analysis = TaintAnalysis {
            slots: vec![context],
            is_loose: false,
            taints: Self::default(),
        };
        analysis.visit(root);
        analysis.taints
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, node: NodeId) -> Taint {
        self.0.get(&node).copied().unwrap_or(Taint::Clear)
    }

    /// Marks as secret whatever goes into those parts of the value of `expr` that `secrets` names.
    fn conceal(&mut self, expr: &Expr, secrets: &Secrets) {
        self.set(expr.id, Taint::Secret);
        match &expr.op {
            Op::Map(entries) if !secrets.is_secret => {
                for (key, item) in entries {
                    let steps = [Segment::key(key.as_str()), Segment::Each];
                    for inner in steps.iter().filter_map(|step| secrets.under.get(step)) {
                        self.conceal(item, inner);
                    }
                }
            }
            _ => self.conceal_all(expr),
        }
    }

    /// Marks `expr` and everything in it as secret.
    fn conceal_all(&mut self, expr: &Expr) {
        for part in expr.walk() {
            self.set(part.id, Taint::Secret);
            for link in part.links() {
                self.set(link.id, Taint::Secret);
            }
        }
    }

    pub fn set(&mut self, node: NodeId, taint: Taint) {
        if taint != Taint::Clear {
            self.0.insert(node, taint);
        }
    }
}

/// The secrets that a value may be or hold.
#[derive(Clone, Default)]
struct SecretSet<'s> {
    is_secret: bool,
    /// The secrets that may lie inside the value. Each *holder* is a trie of the paths from the value to some of them.
    holders: Vec<&'s Secrets>,
}

impl<'s> SecretSet<'s> {
    fn secret_if(is_secret: bool) -> Self {
        Self {
            is_secret,
            holders: Vec::new(),
        }
    }

    /// Returns the set for a value that may be any of `places`.
    fn of(places: impl IntoIterator<Item = &'s Secrets>) -> Self {
        let mut set = Self::default();
        for place in places {
            set.is_secret |= place.is_secret;
            set.holders
                .extend(Some(place).filter(|place| !place.under.is_empty()));
        }
        set
    }

    fn taint(&self) -> Taint {
        match (self.is_secret, self.holders.is_empty()) {
            (true, _) => Taint::Secret,
            (false, false) => Taint::HoldsSecret,
            (false, true) => Taint::Clear,
        }
    }

    fn is_clear(&self) -> bool {
        self.taint() == Taint::Clear
    }

    /// Returns the set for a value that may be either of two.
    fn or(mut self, other: Self) -> Self {
        self.is_secret |= other.is_secret;
        self.holders.extend(other.holders);
        self.holders
            .sort_unstable_by_key(|&holder| std::ptr::from_ref(holder));
        self.holders
            .dedup_by_key(|&mut holder| std::ptr::from_ref(holder));
        self
    }

    /// Returns the set for a part of this value. `parts` picks the branches of a holder that the
    /// part could be.
    fn inside<I: Iterator<Item = &'s Secrets>>(&self, parts: impl Fn(&'s Secrets) -> I) -> Self {
        if self.is_secret {
            Self::secret_if(true)
        } else {
            Self::of(self.holders.iter().copied().flat_map(parts))
        }
    }

    /// Returns the set for a member or an element that is not known.
    fn any_part(&self) -> Self {
        self.inside(|holder| holder.under.values())
    }

    /// Returns the set for the member `name`, or for an element. Positions shift and count from
    /// either end, so any number stands for any other.
    fn entry(&self, name: Option<&str>, is_loose: bool) -> Self {
        if let Some(name) = name.filter(|_| is_loose) {
            return self.loose_entry(name);
        }
        match name.filter(|name| name.parse::<i64>().is_err()) {
            Some(name) => self.inside(|holder| {
                [Segment::key(name), Segment::Each]
                    .map(|step| holder.under.get(&step))
                    .into_iter()
                    .flatten()
            }),
            None => self.inside(|holder| {
                holder
                    .under
                    .iter()
                    .filter(|(step, _)| step.is_position())
                    .map(|(_, inner)| inner)
            }),
        }
    }

    /// Returns the set for the member `name` in any case, or for the element that it may be read as.
    fn loose_entry(&self, name: &str) -> Self {
        self.inside(|holder| {
            let entries = holder.under.iter().filter(|(step, _)| match step {
                Segment::Key(key) => {
                    case::equal(key, name)
                        || !case::is_plain_key(name) && key.parse::<i64>().is_ok()
                }
                Segment::Index(_) => !case::is_plain_key(name),
                Segment::Each => true,
            });
            entries.map(|(_, inner)| inner)
        })
    }

    /// Returns the set for what `keys` lead to.
    fn under(&self, keys: &[Key], is_loose: bool) -> Self {
        keys.iter()
            .fold(self.clone(), |set, key| set.entry(key.name(), is_loose))
    }
}

struct TaintAnalysis<'s> {
    /// The secrets in the context, and then in each bound name.
    slots: Vec<SecretSet<'s>>,
    taints: Taints,
    /// Whether a path so far finds its keys loosely. Whatever indexes a secret comes after the path that reads it.
    is_loose: bool,
}

impl<'s> TaintAnalysis<'s> {
    /// Records the taint of `expr` and of all inside it, and returns the secrets in its value.
    fn visit(&mut self, expr: &Expr) -> SecretSet<'s> {
        let set = match &expr.op {
            Op::Path(path) => self.path(path),
            Op::Chain(chain) => self.chain(chain),
            // `any` would stop early, and leave the later children without a taint.
            _ => SecretSet::secret_if(
                expr.children()
                    .into_iter()
                    .filter(|child| !self.visit(child).is_clear())
                    .count()
                    > 0,
            ),
        };
        self.taints.set(expr.id, set.taint());
        set
    }

    /// Returns the secrets that `path` may read, by its own keys or by a detour.
    #[inline(never)]
    fn path(&mut self, path: &Path) -> SecretSet<'s> {
        self.is_loose |= HAS_LOOSE_KEYS && path.access.is_loose;
        let start = &self.slots[path.slot as usize];
        let detours = (path.access.detours)(&path.keys);
        detours
            .iter()
            .fold(start.under(&path.keys, self.is_loose), |set, keys| {
                set.or(start.under(keys, self.is_loose))
            })
    }

    #[inline(never)]
    fn chain(&mut self, chain: &Chain) -> SecretSet<'s> {
        let mut set = self.visit(&chain.first);
        let mut concealed = 0;
        for (at, link) in chain.links.iter().enumerate() {
            let mut arguments = SecretSet::default();
            for (position, argument) in link.args.iter().enumerate() {
                if position + 1 == link.args.len() {
                    self.bind(link, &set, &arguments);
                }
                arguments = arguments.or(self.visit(argument));
            }
            set = output(link, set, arguments, self.is_loose);
            if self.conceal_operands(chain, at, &mut concealed) || gives_secret(link) {
                set = SecretSet::secret_if(true);
            }
            self.taints.set(link.id, set.taint());
        }
        set
    }

    /// Marks the operands of the link at position `at` that a declared result type or a host's
    /// filter calls secret, and returns whether there are any. The first `concealed` links of the
    /// chain are marked already.
    #[inline(never)]
    fn conceal_operands(&mut self, chain: &Chain, at: usize, concealed: &mut usize) -> bool {
        let link = &chain.links[at];
        let (input, arguments) = match &link.payload {
            Payload::Returns(returns) => (&**returns, &[][..]),
            Payload::Extension(filter) => (&filter.input, &filter.args[..]),
            _ => return false,
        };
        let mut takes_secret = false;
        for (argument, secrets) in link
            .args
            .iter()
            .zip(arguments)
            .filter_map(|(it, ty)| Some((it, declared_by(ty)?)))
        {
            self.taints.conceal(argument, &secrets);
            takes_secret = true;
        }
        let Some(secrets) = declared_by(input) else {
            return takes_secret;
        };
        match (at, *concealed) {
            (0, _) => self.taints.conceal(&chain.first, &secrets),
            (_, 0) => self.taints.conceal_all(&chain.first),
            _ => {}
        }
        for earlier in &chain.links[std::mem::replace(concealed, at)..at] {
            self.taints.set(earlier.id, Taint::Secret);
            for argument in &earlier.args {
                self.taints.conceal_all(argument);
            }
        }
        true
    }

    /// Gives the names that `link` binds the secrets of what they stand for.
    #[inline(never)]
    fn bind(&mut self, link: &Link, input: &SecretSet<'s>, earlier_arguments: &SecretSet<'s>) {
        let Some(binding) = &link.binding else { return };
        let bound = match link.function.data_flow {
            DataFlow::Map
            | DataFlow::MapValues
            | DataFlow::Summary
            | DataFlow::Sublist
            | DataFlow::Element => input.any_part(),
            DataFlow::Let => input.clone(),
            _ => SecretSet::secret_if(!input.is_clear() || !earlier_arguments.is_clear()),
        };
        let end = link.slot() + binding.names.len();
        self.slots
            .resize(end.max(self.slots.len()), SecretSet::default());
        self.slots[link.slot()..end].fill(bound);
    }
}

/// Returns the secrets within a value of `ty`, if it declares any.
fn declared_by(ty: &Type) -> Option<Secrets> {
    Some(Secrets::none().with_declared(&KeyPath::default(), ty))
        .filter(|secrets| !secrets.is_empty())
}

/// Whether `link` calls a filter of the host's whose result is declared to hold a secret.
pub(crate) fn gives_secret(link: &Link) -> bool {
    matches!(&link.payload, Payload::Extension(filter) if declared_by(&filter.returns).is_some())
}

/// Returns the secrets in the result of `link`, given those in its input and its arguments.
#[inline(never)]
fn output<'s>(
    link: &Link,
    input: SecretSet<'s>,
    arguments: SecretSet<'s>,
    is_loose: bool,
) -> SecretSet<'s> {
    match (
        link.function.data_flow,
        link.args.first().and_then(Expr::constant),
    ) {
        (DataFlow::Fallback, _) => input.or(arguments),
        // Even if the name is never read, a secret may decide whether there is an input at all.
        (DataFlow::Let, _) => arguments.or(SecretSet::secret_if(input.is_secret)),
        _ if !arguments.is_clear() => SecretSet::secret_if(true),
        (DataFlow::Index, Some(Data::Str(name))) => input.entry(Some(name), is_loose),
        (DataFlow::Index | DataFlow::Element, _) => input.any_part(),
        (DataFlow::Sublist, _) => input,
        (
            DataFlow::Map
            | DataFlow::MapValues
            | DataFlow::Summary
            | DataFlow::Size
            | DataFlow::Peek,
            _,
        ) => SecretSet::secret_if(input.is_secret),
        _ => SecretSet::secret_if(!input.is_clear()),
    }
}
