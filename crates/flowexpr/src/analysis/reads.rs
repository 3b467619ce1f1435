//! Works out a program's projection: the parts of the context that it may read.
//!
//! The JSON reader builds only those parts, and a declared type converts only those. The analysis
//! runs backwards. The whole result is needed, each function turns what is needed of its result
//! into what is needed of its input, and a loop adds what its body needs of the element.
//!
//! The functions that are never inlined keep the frames of the recursion small.

use std::collections::BTreeSet;

use crate::base::key_path::{KeyPath, Segment};
use crate::ir::function::{DataFlow, Intrinsic, Purity};
use crate::ir::{Chain, Expr, Link, Op, Path};
use crate::value::{Data, Key, Need};

/// A projection that grows past this many nodes becomes the whole value, since each link of a chain
/// can double it.
const LARGEST_NEED: usize = 128;

/// The paths that start in the context, each with the projection of its value.
pub(crate) struct Reads<'p> {
    paths: Vec<(&'p Path, Need)>,
    /// What is needed of the name in each slot.
    bound: Vec<Need>,
    calls_host: bool,
}

impl<'p> Reads<'p> {
    pub fn of(root: &'p Expr) -> Self {
        let mut reads = Self { paths: Vec::new(), bound: Vec::new(), calls_host: false };
        reads.visit(root, &Need::WHOLE);
        reads
    }

    /// Tells each path with a declared type which parts of its value to convert.
    pub fn inform_declarations(self) {
        for (path, need) in self.paths {
            if let Some(declared) = &path.declared {
                declared.need.get_or_init(|| need);
            }
        }
    }

    /// Returns the projection of the whole context, for reading JSON text. After an error a program
    /// runs again on all of the text. A host's filter would notice that, so a program that calls
    /// one gets all of the text at once.
    pub fn need(&self) -> Need {
        if self.calls_host {
            return Need::WHOLE;
        }
        let mut context = Need::default();
        for (path, need) in &self.paths {
            Self::each_way(path, need, |keys, need| context.add(&behind(keys, need)));
        }
        context
    }

    /// Returns the paths that are read, in sorted order and without those that lie inside another.
    pub fn listing(&self) -> Vec<KeyPath> {
        let mut found = BTreeSet::new();
        for (path, need) in &self.paths {
            Self::each_way(path, need, |keys, need| {
                leaves(need, &mut keys.iter().map(Key::segment).collect(), &mut found)
            });
        }
        let mut listing: Vec<KeyPath> = Vec::new();
        for path in found {
            if !listing.last().is_some_and(|last| path.starts_with(&last.0)) {
                listing.push(KeyPath(path));
            }
        }
        listing
    }

    /// Calls `visit` with each list of keys by which `path` may get its value.
    fn each_way(path: &Path, need: &Need, mut visit: impl FnMut(&[Key], &Need)) {
        match &path.declared {
            // A type may have to see all of a root to choose between its alternatives.
            Some(declared) if declared.root.inspects_to_choose() => visit(&path.keys[..1], Need::whole()),
            Some(declared) if declared.root.judges_containers() => visit(&path.keys, Need::whole()),
            _ => visit(&path.keys, need),
        }
        (path.access.detours)(&path.keys).iter().for_each(|keys| visit(keys, need));
    }

    /// Notes what `expr` reads, when `need` is what is needed of its value.
    fn visit(&mut self, expr: &'p Expr, need: &Need) {
        match &expr.op {
            Op::Const(_) => {}
            Op::Path(path) => self.path(path, need),
            Op::Chain(chain) => self.chain(chain, need),
            Op::Logic(logic) => logic.parts.iter().for_each(|part| self.visit(part, Need::whole())),
            Op::Choice(choice) => {
                for (condition, value) in &choice.arms {
                    self.visit(condition, Need::whole());
                    self.visit(value, need);
                }
                self.visit(&choice.otherwise, need);
            }
            Op::List(items) => items.iter().for_each(|item| self.visit(item, Need::whole())),
            Op::Map(entries) => entries.iter().for_each(|(_, value)| self.visit(value, Need::whole())),
            Op::Text(text) => text.parts.iter().for_each(|(_, hole)| self.visit(hole, Need::whole())),
        }
    }

    /// Returns what is needed so far of the name that is bound in `slot`.
    fn slot(&mut self, slot: usize) -> &mut Need {
        if self.bound.len() <= slot {
            self.bound.resize_with(slot + 1, Need::default);
        }
        &mut self.bound[slot]
    }

    #[inline(never)]
    fn path(&mut self, path: &'p Path, need: &Need) {
        if path.slot == 0 {
            return self.paths.push((path, need.clone()));
        }
        let bound = self.slot(path.slot as usize);
        bound.add(&behind(&path.keys, need));
        *bound = bounded(std::mem::take(bound));
    }

    #[inline(never)]
    fn chain(&mut self, chain: &'p Chain, need: &Need) {
        let mut need = need.clone();
        for link in chain.links.iter().rev() {
            let of_arguments = match link.function.data_flow {
                DataFlow::Fallback => &need,
                DataFlow::Map => need.of_element().unwrap_or(Need::nothing()),
                _ => Need::whole(),
            };
            link.args.iter().for_each(|argument| self.visit(argument, of_arguments));
            need = bounded(self.of_input(link, need));
        }
        self.visit(&chain.first, &need);
    }

    /// Returns what `link`, whose arguments have been visited, needs of its input.
    #[inline(never)]
    fn of_input(&mut self, link: &Link, output: Need) -> Need {
        let (data_flow, nothing) = (link.function.data_flow, Need::default());
        self.calls_host |= link.function.purity == Purity::CallsHost;
        let kept = output.of_element().unwrap_or(&nothing);
        let mut element = nothing.clone();
        if let Some(binding) = &link.binding {
            element = std::mem::take(self.slot(link.slot()));
            (1..binding.names.len()).for_each(|later| *self.slot(link.slot() + later) = Need::default());
        }
        match (data_flow, link.args.first().and_then(Expr::constant)) {
            (DataFlow::Fallback, _) => output,
            (DataFlow::Peek, _) => Need { peeks: true, ..nothing },
            (_, Some(Data::Null)) if matches!(link.function.intrinsic, Intrinsic::Compare(relation) if relation.is_equality()) => {
                Need { peeks: true, ..nothing }
            }
            (DataFlow::Index, Some(Data::Str(key))) => Need { keys: [(key, output)].into_iter().collect(), ..nothing },
            (DataFlow::Index, _) => Need { any_key: true, ..Need::of_items(output) },
            (DataFlow::Size, _) => Need { any_key: true, ..Need::of_items(nothing) },
            (DataFlow::Sublist | DataFlow::Element, _) => {
                element.add(if data_flow == DataFlow::Element { &output } else { kept });
                Need::of_items(element)
            }
            (DataFlow::Map | DataFlow::Summary, _) => Need::of_items(element),
            _ => Need::WHOLE,
        }
    }
}

fn bounded(need: Need) -> Need {
    if need.size() > LARGEST_NEED { Need::WHOLE } else { need }
}

/// Returns what is needed of a value, when `need` is needed of what `keys` lead to.
fn behind(keys: &[Key], need: &Need) -> Need {
    let (keys, last) =
        keys.split_at_checked(LARGEST_NEED).map_or((keys, need.clone()), |(first, _)| (first, Need::WHOLE));
    keys.iter().rev().fold(last, |inner, key| match (key.name(), key.index()) {
        (Some(name), None) => Need { keys: [(name, inner)].into_iter().collect(), ..Need::default() },
        (Some(_), Some(_)) => Need { any_key: true, ..Need::of_items(inner) },
        (None, _) => Need::of_items(inner),
    })
}

/// Adds to `found` the path of each leaf of the projection `need`, which lies at `path`.
fn leaves(need: &Need, path: &mut Vec<Segment>, found: &mut BTreeSet<Vec<Segment>>) {
    let counts_items = need.items.as_ref().is_some_and(|items| items.is_nothing() || items.whole);
    if need.whole || need.is_nothing() || counts_items {
        found.insert(path.clone());
        return;
    }
    let keys = need.keys.iter().map(|(key, need)| (Segment::Key(key.to_owned()), need));
    for (segment, need) in keys.chain(need.items.as_deref().map(|need| (Segment::Each, need))) {
        path.push(segment);
        leaves(need, path, found);
        path.pop();
    }
}
