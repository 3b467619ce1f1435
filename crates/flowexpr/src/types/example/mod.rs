//! Finds a placeholder value for a type.
//!
//! The search generates and tests: the nodes and assertions suggest candidates, and the conversion
//! says which of them fit. So the search need not understand every keyword.

#[cfg(feature = "patterns")]
mod pattern;
mod scalars;

use super::Type;
use super::assertion::{Assertion, Counted};
use super::shape::{Graph, Id, Ids, Shape};
use crate::base::limits::{Limits, Meter};
use crate::value::{Data, Table, ToValue};

/// The search gives up past this many steps, this depth, or this length of a string or list.
const MOST_STEPS: usize = 100_000;
const DEEPEST: usize = 64;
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
        Search { ty: self, graph: &self.graph, open: Vec::new(), room: MOST_STEPS, fuel }
            .values(&[self.root], 1, 0)
            .pop()
    }
}

struct Search<'t> {
    ty: &'t Type,
    graph: &'t Graph,
    /// The lists and maps around the value that is sought. A type that holds itself is not entered again.
    open: Vec<Id>,
    /// How many more steps the search may take.
    room: usize,
    /// What is left to pay for testing candidates.
    fuel: u64,
}

/// The plain shapes and the assertions that a value must all fit.
#[derive(Clone, Default)]
struct Demands<'t> {
    shapes: Vec<&'t Shape>,
    assertions: Vec<&'t Assertion>,
    /// The ids of the list and map nodes among `shapes`.
    containers: Vec<Id>,
}

impl Demands<'_> {
    /// Returns the least and the greatest size that the assertions allow.
    fn sizes(&self, counted: Counted) -> (usize, usize) {
        self.assertions.iter().fold((0, LONGEST), |(least, most), assertion| match **assertion {
            Assertion::Size { of, limit, beyond, .. } if of == counted => {
                let limit = limit.min(LONGEST as u64) as usize;
                if beyond.is_lt() { (least.max(limit), most) } else { (least, most.min(limit)) }
            }
            _ => (least, most),
        })
    }
}

impl<'t> Search<'t> {
    /// Counts `steps`, and returns whether the search may go on.
    fn spend(&mut self, steps: usize) -> bool {
        self.room = self.room.saturating_sub(steps);
        self.room > 0
    }

    /// Returns up to `wanted` distinct values that fit all of `ids`. It tries the combinations of
    /// alternatives depth first.
    fn values(&mut self, ids: &[Id], wanted: usize, depth: usize) -> Vec<Data> {
        let (mut found, mut ways) = (Vec::new(), vec![(ids.to_vec(), Demands::default())]);
        while let Some((mut open, mut demands)) = ways.pop().filter(|_| depth < DEEPEST && found.len() < wanted) {
            if !self.spend(1 + (open.len() + demands.shapes.len() + demands.assertions.len()) / 16) {
                break;
            }
            let Some(id) = open.pop() else {
                for candidate in self.candidates(&demands, wanted, depth) {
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
            let choices = self.choices(id, &mut demands);
            if self.spend(choices.len() * (open.len() + demands.shapes.len() + demands.assertions.len()) / 16) {
                ways.extend(choices.into_iter().rev().map(|more| ([&open[..], &more].concat(), demands.clone())));
            }
        }
        found
    }

    /// Adds what the shape `id` demands by itself, and gives each set of further shapes that could satisfy it.
    fn choices(&self, id: Id, demands: &mut Demands<'t>) -> Vec<Vec<Id>> {
        match self.graph.shape(id) {
            Shape::Any => {}
            Shape::AllOf(parts) => return vec![parts.clone()],
            Shape::AnyOf(alternatives) => {
                // A map shows the most of a type, and null the least.
                let mut alternatives = alternatives.clone();
                alternatives.sort_by_key(|&id| match self.graph.shape(id) {
                    Shape::Map(map) if !map.properties.is_empty() => 0,
                    Shape::Null => 2,
                    _ => 1,
                });
                return alternatives.into_iter().map(|id| vec![id]).collect();
            }
            Shape::Assert(assertion) => match &**assertion {
                &Assertion::If { condition, then, otherwise } => return vec![vec![otherwise], vec![condition, then]],
                Assertion::Dependent(_) => return vec![Vec::new(), assertion.schemas_in_place()],
                other => demands.assertions.push(other),
            },
            shape => {
                demands.shapes.push(shape);
                demands.containers.extend(matches!(shape, Shape::List(_) | Shape::Map(_)).then_some(id));
            }
        }
        vec![Vec::new()]
    }

    fn fits(&mut self, value: &Data, ids: &[Id]) -> bool {
        ids.iter().all(|&id| Type::at(self.ty.graph.clone(), id).admits(value.to_value(), &mut self.fuel))
    }

    /// Suggests values that are likely to meet `demands`.
    fn candidates(&mut self, demands: &Demands<'t>, wanted: usize, depth: usize) -> Vec<Data> {
        if let Some(Shape::Enum(members)) = demands.shapes.iter().find(|shape| matches!(shape, Shape::Enum(_))) {
            self.spend(members.len() / 16);
            return members.clone();
        }
        let (first, around) = (demands.shapes.first(), self.open.len());
        let may_enter = !demands.containers.iter().any(|id| self.open.contains(id));
        self.open.extend(&demands.containers);
        let candidates = match first {
            Some(Shape::List(_)) if may_enter => self.lists(demands, wanted, depth + 1),
            Some(Shape::Map(_)) if may_enter => self.maps(demands, wanted, depth + 1),
            Some(Shape::List(_) | Shape::Map(_)) => Vec::new(),
            Some(_) => scalars::candidates(demands, wanted),
            None => [scalars::candidates(demands, wanted), vec![Data::list([]), Data::map::<&str>([])]].concat(),
        };
        self.open.truncate(around);
        self.spend(candidates.len() / 4);
        candidates
    }

    /// Suggests lists that differ in their first element, and then the empty list.
    fn lists(&mut self, demands: &Demands<'t>, wanted: usize, depth: usize) -> Vec<Data> {
        let lists =
            || demands.shapes.iter().filter_map(|shape| if let Shape::List(list) = shape { Some(list) } else { None });
        let contained = demands.assertions.iter().flat_map(|assertion| match **assertion {
            Assertion::Contains { schema, least, .. } => vec![schema; least.min(LONGEST as u64) as usize],
            _ => Vec::new(),
        });
        let contained: Vec<_> = contained.take(LONGEST).collect();
        let is_unique = demands.assertions.iter().any(|assertion| matches!(assertion, Assertion::UniqueItems));
        let (least, most) = demands.sizes(Counted::Elements);
        let length =
            lists().map(|list| list.prefix.len()).fold(least.max(contained.len()).max(1), usize::max).min(most);
        let (mut items, mut firsts) = (Vec::new(), Vec::new());
        for at in 0..length {
            let own = lists().map(|list| list.prefix.get(at).copied().unwrap_or(list.items));
            let ids: Vec<_> = own.chain(contained.get(at).copied()).collect();
            let count = if at == 0 {
                wanted
            } else if is_unique {
                at + 1
            } else {
                1
            };
            let values = self.values(&ids, count, depth);
            let Some(item) = values.iter().find(|value| !is_unique || !items.contains(*value)) else { break };
            items.push(item.clone());
            if at == 0 {
                firsts = values;
            }
        }
        let lists = firsts.into_iter().map(|first| Data::list([first].into_iter().chain(items[1..].iter().cloned())));
        lists.chain([Data::list([])]).collect()
    }

    /// Suggests maps with every named key, which differ in their values, and then a map with only
    /// the required keys.
    fn maps(&mut self, demands: &Demands<'t>, wanted: usize, depth: usize) -> Vec<Data> {
        let maps =
            || demands.shapes.iter().filter_map(|shape| if let Shape::Map(map) = shape { Some(map) } else { None });
        let required: Table<()> = maps().flat_map(|map| &map.required).map(|key| (key, ())).collect();
        let mut keys: Table<()> =
            maps().flat_map(|map| map.properties.keys()).chain(required.keys()).map(|key| (key, ())).collect();
        let (least, _) = demands.sizes(Counted::Entries);
        if keys.len() < least {
            for name in self.spare_keys(demands, least, depth) {
                if let Some(name) = name.as_str().filter(|_| keys.len() < least) {
                    keys.insert(name, ());
                }
            }
        }
        let mut entries = Vec::new();
        for key in keys.keys() {
            let mut ids = Ids::new();
            let mut meter = crate::value::meter::Meter::new(self.fuel, &Limits::DEFAULT);
            for map in maps() {
                let before = ids.len();
                let is_named = map.add_named(key, &mut ids, &mut meter).is_ok() && ids.len() > before;
                ids.extend(map.additional.filter(|_| !is_named));
            }
            self.fuel = meter.total();
            entries.push((key, self.values(&ids, wanted, depth)));
        }
        entries.retain(|(_, values)| !values.is_empty());
        self.spend(wanted * entries.len() / 16);
        let nth =
            |n: usize| Data::map(entries.iter().map(|(key, values)| (key, values[n.min(values.len() - 1)].clone())));
        let needed = entries.iter().filter(|(key, _)| required.get(key).is_some());
        (0..wanted).map(nth).chain([Data::map(needed.map(|(key, values)| (key, values[0].clone())))]).collect()
    }

    /// Makes up keys for a map that needs more entries than its type names.
    fn spare_keys(&mut self, demands: &Demands<'t>, count: usize, depth: usize) -> Vec<Data> {
        let schemas = demands.assertions.iter().filter_map(|assertion| match assertion {
            Assertion::PropertyNames(schema) => Some(*schema),
            _ => None,
        });
        match &schemas.collect::<Vec<_>>()[..] {
            [] => (1..=count).map(|n| format!("key{n}").as_str().into()).collect(),
            // A schema with no `type` has a few values that are no strings.
            ids => self.values(ids, 2 * count + 8, depth),
        }
    }
}
