//! Works out a program's projection: the parts of the context that it may read.
//!
//! The JSON reader builds only those parts, and a declared type converts only those. The analysis
//! runs backwards. The whole result is needed, each function turns what is needed of its result
//! into what is needed of its input, and a loop adds what its body needs of the element.
//!
//! The functions that are never inlined keep the frames of the recursion small.

use std::collections::BTreeSet;

use crate::base::features::HAS_LOOSE_KEYS;
use crate::base::{KeyPath, Segment};
use crate::ir::{Chain, DataFlow, Expr, Intrinsic, Link, Op, Path, Purity};
use crate::value::{Data, Key, Projection};

/// A projection that grows past this many nodes becomes the whole value, since each link of a chain
/// can double it.
const MAX_PROJECTION_SIZE: usize = 128;

/// The paths that start in the context, each with the projection of its value.
pub(crate) struct ReadPaths<'p> {
    paths: Vec<(&'p Path, Projection)>,
    /// What is needed of the name in each slot.
    bound: Vec<Projection>,
    calls_host: bool,
}

impl<'p> ReadPaths<'p> {
    pub fn of(root: &'p Expr) -> Self {
        let mut reads = Self {
            paths: Vec::new(),
            bound: Vec::new(),
            calls_host: false,
        };
        reads.visit(root, &Projection::WHOLE);
        reads
    }

    /// Tells each path with a declared type which parts of its value to convert.
    pub fn inform_declarations(self) {
        for (path, projection) in self.paths {
            if let Some(declared) = &path.declared {
                declared.projection.get_or_init(|| projection);
            }
        }
    }

    /// Returns the projection of the whole context, for reading JSON text. After an error a program
    /// runs again on all of the text. A host's filter would notice that, so a program that calls
    /// one gets all of the text at once.
    pub fn projection(&self) -> Projection {
        if self.calls_host {
            return Projection::WHOLE;
        }
        let mut context = Projection::default();
        for (path, projection) in &self.paths {
            Self::each_route(path, projection, |keys, projection| {
                context.add(&behind(keys, projection))
            });
        }
        if HAS_LOOSE_KEYS && self.paths.iter().any(|(path, _)| path.access.is_loose) {
            return context.loosened();
        }
        context
    }

    /// Returns the paths that are read, in sorted order and without those that lie inside another.
    pub fn listing(&self) -> Vec<KeyPath> {
        let mut found = BTreeSet::new();
        for (path, projection) in &self.paths {
            Self::each_route(path, projection, |keys, projection| {
                leaves(
                    projection,
                    &mut keys.iter().map(Key::segment).collect(),
                    &mut found,
                )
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
    fn each_route(
        path: &Path,
        projection: &Projection,
        mut visit: impl FnMut(&[Key], &Projection),
    ) {
        match &path.declared {
            // A type may have to see all of a root to choose between its alternatives.
            Some(declared) if declared.root.inspects_to_choose() => {
                visit(&path.keys[..1], Projection::whole())
            }
            Some(declared) if declared.root.validates_containers() => {
                visit(&path.keys, Projection::whole())
            }
            _ => visit(&path.keys, projection),
        }
        for keys in (path.access.detours)(&path.keys) {
            visit(&keys, projection);
        }
    }

    /// Notes what `expr` reads, when `projection` is what is needed of its value.
    fn visit(&mut self, expr: &'p Expr, projection: &Projection) {
        match &expr.op {
            Op::Path(path) => self.path(path, projection),
            Op::Chain(chain) => self.chain(chain, projection),
            Op::Choice(choice) => {
                for (condition, value) in &choice.arms {
                    self.visit(condition, Projection::whole());
                    self.visit(value, projection);
                }
                self.visit(&choice.otherwise, projection);
            }
            _ => expr
                .children()
                .into_iter()
                .for_each(|child| self.visit(child, Projection::whole())),
        }
    }

    /// Returns what is needed so far of the name that is bound in `slot`.
    fn slot(&mut self, slot: usize) -> &mut Projection {
        if self.bound.len() <= slot {
            self.bound.resize_with(slot + 1, Projection::default);
        }
        &mut self.bound[slot]
    }

    #[inline(never)]
    fn path(&mut self, path: &'p Path, projection: &Projection) {
        if path.slot == 0 {
            return self.paths.push((path, projection.clone()));
        }
        let bound = self.slot(path.slot as usize);
        bound.add(&behind(&path.keys, projection));
        *bound = bounded(std::mem::take(bound));
    }

    #[inline(never)]
    fn chain(&mut self, chain: &'p Chain, projection: &Projection) {
        let mut projection = projection.clone();
        for link in chain.links.iter().rev() {
            let of_arguments = match link.function.data_flow {
                DataFlow::Fallback | DataFlow::Let => &projection,
                DataFlow::Map => projection.of_element().unwrap_or(Projection::nothing()),
                _ => Projection::whole(),
            };
            for argument in &link.args {
                self.visit(argument, of_arguments);
            }
            projection = bounded(self.of_input(link, projection));
        }
        self.visit(&chain.first, &projection);
    }

    /// Returns what `link`, whose arguments have been visited, needs of its input.
    #[inline(never)]
    fn of_input(&mut self, link: &Link, output: Projection) -> Projection {
        let data_flow = link.function.data_flow;
        let nothing = Projection::default();
        self.calls_host |= link.function.purity == Purity::CallsHost;
        let kept = output.of_element().unwrap_or(&nothing);
        let mut element = nothing.clone();
        if let Some(binding) = &link.binding {
            element = std::mem::take(self.slot(link.slot()));
            for later in 1..binding.names.len() {
                *self.slot(link.slot() + later) = Projection::default();
            }
        }
        match (data_flow, link.args.first().and_then(Expr::constant)) {
            (DataFlow::Fallback, _) => output,
            (DataFlow::Let, _) => Projection {
                peeks: true,
                ..element
            },
            (DataFlow::MapValues, _) => Projection {
                any_key: true,
                ..Projection::of_items(element)
            },
            (DataFlow::Peek, _) => Projection {
                peeks: true,
                ..nothing
            },
            (_, Some(Data::Null)) if matches!(link.function.intrinsic, Intrinsic::Compare(relation) if relation.is_equality()) => {
                Projection {
                    peeks: true,
                    ..nothing
                }
            }
            (DataFlow::Index, Some(Data::Str(key))) => Projection {
                keys: [(key, output)].into_iter().collect(),
                ..nothing
            },
            (DataFlow::Index, _) => Projection {
                any_key: true,
                ..Projection::of_items(output)
            },
            (DataFlow::Size, _) => Projection {
                any_key: true,
                ..Projection::of_items(nothing)
            },
            (DataFlow::Sublist | DataFlow::Element, _) => {
                element.add(if data_flow == DataFlow::Element {
                    &output
                } else {
                    kept
                });
                Projection::of_items(element)
            }
            (DataFlow::Map | DataFlow::Summary, _) => Projection::of_items(element),
            _ => Projection::WHOLE,
        }
    }
}

fn bounded(projection: Projection) -> Projection {
    if projection.size() > MAX_PROJECTION_SIZE {
        Projection::WHOLE
    } else {
        projection
    }
}

/// Returns what is needed of a value, when `projection` is needed of what `keys` lead to.
fn behind(keys: &[Key], projection: &Projection) -> Projection {
    let (keys, last) = keys
        .split_at_checked(MAX_PROJECTION_SIZE)
        .map_or((keys, projection.clone()), |(first, _)| {
            (first, Projection::WHOLE)
        });
    keys.iter()
        .rev()
        .fold(last, |inner, key| match (key.name(), key.index()) {
            (Some(name), None) => Projection {
                keys: [(name, inner)].into_iter().collect(),
                ..Projection::default()
            },
            (Some(_), Some(_)) => Projection {
                any_key: true,
                ..Projection::of_items(inner)
            },
            (None, _) => Projection::of_items(inner),
        })
}

/// Adds to `found` the path of each leaf of `projection`, which lies at `path`.
fn leaves(projection: &Projection, path: &mut Vec<Segment>, found: &mut BTreeSet<Vec<Segment>>) {
    let counts_items = projection
        .items
        .as_ref()
        .is_some_and(|items| items.is_nothing() || items.whole);
    if projection.whole || projection.is_nothing() || counts_items {
        found.insert(path.clone());
        return;
    }
    let keys = projection
        .keys
        .iter()
        .map(|(key, projection)| (Segment::key(key), projection));
    for (segment, projection) in keys.chain(
        projection
            .items
            .as_deref()
            .map(|projection| (Segment::Each, projection)),
    ) {
        path.push(segment);
        leaves(projection, path, found);
        path.pop();
    }
}
