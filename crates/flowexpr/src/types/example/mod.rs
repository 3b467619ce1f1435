//! Finds a placeholder value for a type.
//!
//! The search generates and tests: the nodes and assertions suggest candidates, and the conversion
//! says which of them fit. So the search need not understand every keyword.

#[cfg(feature = "patterns")]
mod pattern;
mod scalars;

use super::Type;
use super::assertion::{Assertion, Counted};
use super::graph::{TypeGraph, TypeId, TypeIds, TypeNode};
use crate::base::Limits;
use crate::value::meter::Meter;
use crate::value::{Data, Table, ToValue};

/// The search gives up past this many steps, this depth, or this length of a string or list.
const MAX_STEPS: usize = 100_000;
const MAX_DEPTH: usize = 64;
const LONGEST: usize = 1_000;

impl Type {
    /// A simple value that fits, to stand in until a person writes a real one. A map gets each key that its type
    /// names, and a list an element. It is `None` if no value was found.
    ///
    /// ```
    /// use flowexpr::Type;
    /// use serde_json::json;
    ///
    /// let ports = Type::new(&json!({"type": "array", "items": {"type": "integer", "minimum": 1024}}))?;
    /// assert_eq!(ports.example().unwrap().to_string(), "[1024]");
    /// # Ok::<(), flowexpr::Error>(())
    /// ```
    pub fn example(&self) -> Option<Data> {
        let fuel = Limits::DEFAULT.fuel;
        ExampleSearch {
            ty: self,
            graph: &self.graph,
            open: Vec::new(),
            remaining: MAX_STEPS,
            fuel,
        }
        .values(&[self.root], 1, 0)
        .pop()
    }
}

struct ExampleSearch<'t> {
    ty: &'t Type,
    graph: &'t TypeGraph,
    /// The lists and maps around the value that is sought. A type that holds itself is not entered again.
    open: Vec<TypeId>,
    /// How many more steps the search may take.
    remaining: usize,
    /// What is left to pay for testing candidates.
    fuel: u64,
}

/// The plain nodes and the assertions that a value must all fit.
#[derive(Clone, Default)]
struct Constraints<'t> {
    nodes: Vec<&'t TypeNode>,
    assertions: Vec<&'t Assertion>,
    /// The ids of the list and map nodes among `nodes`.
    containers: Vec<TypeId>,
}

impl Constraints<'_> {
    /// Returns the least and the greatest size that the assertions allow.
    fn sizes(&self, counted: Counted) -> (usize, usize) {
        self.assertions
            .iter()
            .fold((0, LONGEST), |(least, most), assertion| match **assertion {
                Assertion::Size {
                    of, limit, beyond, ..
                } if of == counted => {
                    let limit = limit.min(LONGEST as u64) as usize;
                    if beyond.is_lt() {
                        (least.max(limit), most)
                    } else {
                        (least, most.min(limit))
                    }
                }
                _ => (least, most),
            })
    }
}

impl<'t> ExampleSearch<'t> {
    /// Counts `steps`, and returns whether the search may go on.
    fn spend(&mut self, steps: usize) -> bool {
        self.remaining = self.remaining.saturating_sub(steps);
        self.remaining > 0
    }

    /// Returns up to `wanted` distinct values that fit all of `ids`. It tries the combinations of
    /// alternatives depth first.
    fn values(&mut self, ids: &[TypeId], wanted: usize, depth: usize) -> Vec<Data> {
        let mut found = Vec::new();
        let mut branches = vec![(ids.to_vec(), Constraints::default())];
        while let Some((mut open, mut constraints)) = branches
            .pop()
            .filter(|_| depth < MAX_DEPTH && found.len() < wanted)
        {
            if !self.spend(
                1 + (open.len() + constraints.nodes.len() + constraints.assertions.len()) / 16,
            ) {
                break;
            }
            let Some(id) = open.pop() else {
                for candidate in self.candidates(&constraints, wanted, depth) {
                    if found.len() < wanted
                        && self.spend(1)
                        && !found.contains(&candidate)
                        && self.fits(&candidate, ids)
                    {
                        found.push(candidate);
                    }
                }
                continue;
            };
            let choices = self.choices(id, &mut constraints);
            if self.spend(
                choices.len()
                    * (open.len() + constraints.nodes.len() + constraints.assertions.len())
                    / 16,
            ) {
                branches.extend(
                    choices
                        .into_iter()
                        .rev()
                        .map(|more| ([&open[..], &more].concat(), constraints.clone())),
                );
            }
        }
        found
    }

    /// Adds what the node `id` demands by itself, and gives each set of further nodes that could satisfy it.
    fn choices(&self, id: TypeId, constraints: &mut Constraints<'t>) -> Vec<Vec<TypeId>> {
        match self.graph.node(id) {
            TypeNode::Any => {}
            TypeNode::AllOf(parts) => return vec![parts.clone()],
            TypeNode::AnyOf(alternatives) => {
                // A map shows the most of a type, and null the least.
                let mut alternatives = alternatives.clone();
                alternatives.sort_by_key(|&id| match self.graph.node(id) {
                    TypeNode::Map(map) if !map.properties.is_empty() => 0,
                    TypeNode::Null => 2,
                    _ => 1,
                });
                return alternatives.into_iter().map(|id| vec![id]).collect();
            }
            TypeNode::Assert(assertion) => match &**assertion {
                &Assertion::If {
                    condition,
                    then,
                    otherwise,
                } => return vec![vec![otherwise], vec![condition, then]],
                Assertion::Dependent(_) => return vec![Vec::new(), assertion.schemas_in_place()],
                other => constraints.assertions.push(other),
            },
            node => {
                constraints.nodes.push(node);
                constraints
                    .containers
                    .extend(matches!(node, TypeNode::List(_) | TypeNode::Map(_)).then_some(id));
            }
        }
        vec![Vec::new()]
    }

    fn fits(&mut self, value: &Data, ids: &[TypeId]) -> bool {
        ids.iter()
            .all(|&id| Type::at(self.ty.graph.clone(), id).admits(value.to_value(), &mut self.fuel))
    }

    /// Suggests values that are likely to meet `constraints`.
    fn candidates(
        &mut self,
        constraints: &Constraints<'t>,
        wanted: usize,
        depth: usize,
    ) -> Vec<Data> {
        if let Some(TypeNode::Enum(members)) = constraints
            .nodes
            .iter()
            .find(|node| matches!(node, TypeNode::Enum(_)))
        {
            self.spend(members.len() / 16);
            return members.clone();
        }
        let first = constraints.nodes.first();
        let around = self.open.len();
        let may_enter = !constraints
            .containers
            .iter()
            .any(|id| self.open.contains(id));
        self.open.extend(&constraints.containers);
        let candidates = match first {
            Some(TypeNode::List(_)) if may_enter => self.lists(constraints, wanted, depth + 1),
            Some(TypeNode::Map(_)) if may_enter => self.maps(constraints, wanted, depth + 1),
            Some(TypeNode::List(_) | TypeNode::Map(_)) => Vec::new(),
            Some(_) => scalars::candidates(constraints, wanted),
            None => [
                scalars::candidates(constraints, wanted),
                vec![Data::list([]), Data::map::<&str>([])],
            ]
            .concat(),
        };
        self.open.truncate(around);
        self.spend(candidates.len() / 4);
        candidates
    }

    /// Suggests lists that differ in their first element, and then the empty list.
    fn lists(&mut self, constraints: &Constraints<'t>, wanted: usize, depth: usize) -> Vec<Data> {
        let lists = || {
            constraints.nodes.iter().filter_map(|node| {
                if let TypeNode::List(list) = node {
                    Some(list)
                } else {
                    None
                }
            })
        };
        let contained = constraints
            .assertions
            .iter()
            .flat_map(|assertion| match **assertion {
                Assertion::Contains { schema, least, .. } => {
                    vec![schema; least.min(LONGEST as u64) as usize]
                }
                _ => Vec::new(),
            });
        let contained: Vec<_> = contained.take(LONGEST).collect();
        let is_unique = constraints
            .assertions
            .iter()
            .any(|assertion| matches!(assertion, Assertion::UniqueItems));
        let (least, most) = constraints.sizes(Counted::Elements);
        let length = lists()
            .map(|list| list.prefix.len())
            .fold(least.max(contained.len()).max(1), usize::max)
            .min(most);
        let mut items = Vec::new();
        let mut firsts = Vec::new();
        for at in 0..length {
            let own = lists().map(|list| list.at(at));
            let ids: Vec<_> = own.chain(contained.get(at).copied()).collect();
            let count = if at == 0 {
                wanted
            } else if is_unique {
                at + 1
            } else {
                1
            };
            let values = self.values(&ids, count, depth);
            let Some(item) = values
                .iter()
                .find(|value| !is_unique || !items.contains(*value))
            else {
                break;
            };
            items.push(item.clone());
            if at == 0 {
                firsts = values;
            }
        }
        let lists = firsts
            .into_iter()
            .map(|first| Data::list([first].into_iter().chain(items[1..].iter().cloned())));
        lists.chain([Data::list([])]).collect()
    }

    /// Suggests maps with every named key, which differ in their values, and then a map with only
    /// the required keys.
    fn maps(&mut self, constraints: &Constraints<'t>, wanted: usize, depth: usize) -> Vec<Data> {
        let maps = || {
            constraints.nodes.iter().filter_map(|node| {
                if let TypeNode::Map(map) = node {
                    Some(map)
                } else {
                    None
                }
            })
        };
        let required: Table<()> = maps()
            .flat_map(|map| &map.required)
            .map(|key| (key, ()))
            .collect();
        let mut keys: Table<()> = maps()
            .flat_map(|map| map.properties.keys())
            .chain(required.keys())
            .map(|key| (key, ()))
            .collect();
        let (least, _) = constraints.sizes(Counted::Entries);
        if keys.len() < least {
            for name in self.spare_keys(constraints, least, depth) {
                if let Some(name) = name.as_str().filter(|_| keys.len() < least) {
                    keys.insert(name, ());
                }
            }
        }
        let mut entries = Vec::new();
        for key in keys.keys() {
            let mut ids = TypeIds::new();
            let mut meter = Meter::new(self.fuel, &Limits::DEFAULT);
            for map in maps() {
                let before = ids.len();
                let is_named =
                    map.add_named(key, &mut ids, &mut meter).is_ok() && ids.len() > before;
                ids.extend(map.additional.filter(|_| !is_named));
            }
            self.fuel = meter.total();
            entries.push((key, self.values(&ids, wanted, depth)));
        }
        entries.retain(|(_, values)| !values.is_empty());
        self.spend(wanted * entries.len() / 16);
        let nth = |n: usize| {
            Data::map(
                entries
                    .iter()
                    .map(|(key, values)| (key, values[n.min(values.len() - 1)].clone())),
            )
        };
        let needed = entries
            .iter()
            .filter(|(key, _)| required.get(key).is_some());
        (0..wanted)
            .map(nth)
            .chain([Data::map(
                needed.map(|(key, values)| (key, values[0].clone())),
            )])
            .collect()
    }

    /// Makes up keys for a map that needs more entries than its type names.
    fn spare_keys(
        &mut self,
        constraints: &Constraints<'t>,
        count: usize,
        depth: usize,
    ) -> Vec<Data> {
        let schemas = constraints
            .assertions
            .iter()
            .filter_map(|assertion| match assertion {
                Assertion::PropertyNames(schema) => Some(*schema),
                _ => None,
            });
        match &schemas.collect::<Vec<_>>()[..] {
            [] => (1..=count).map(|n| format!("key{n}").into()).collect(),
            // A schema with no `type` has a few values that are no strings.
            ids => self.values(ids, 2 * count + 8, depth),
        }
    }
}
