//! A first scenario for a workflow: a placeholder for all that it declares or reads.

use std::collections::{HashMap, HashSet};

use flowexpr::{Data, Dialect, Segment, Type};
use indexmap::IndexMap;

use super::{Subject, entries, inputs_path, path_of};
use crate::Node;

/// Roots that a run fills in by itself.
const DERIVED: [&str; 4] = ["steps", "item", "step", "workflow"];

/// A value that grows as paths into it become known.
enum Shape {
    Leaf(Data),
    /// A list of one element.
    List(Box<Shape>),
    Map(IndexMap<String, Shape>),
}

impl Default for Shape {
    fn default() -> Self {
        Self::Leaf(Data::Null)
    }
}

impl Shape {
    /// A placeholder for a type expression or a JSON Schema.
    fn declared(declaration: Option<&Node>) -> Self {
        let Some(node) = declaration else { return Self::default() };
        if let Some(properties) = node.get("properties") {
            return Self::Map(
                children(properties).map(|(key, node)| (key.to_owned(), Self::declared(Some(node)))).collect(),
            );
        } else if let Some(items) = node.get("items") {
            return Self::List(Box::new(Self::declared(Some(items))));
        }
        let declaration = node.to_data().unwrap_or_default();
        let simple = [Data::Null, "".into(), 0i64.into(), false.into(), Data::list([]), Data::map::<&str>([])];
        let times = ["2000-01-01T00:00:00Z", "0s"].map(Data::from);
        // A member of an `enum` is one of the words in its declaration.
        let text = declaration.to_string();
        let words = text.split(['[', ']', ',', '"', '\'']).map(|word| Data::from(word.trim()));
        let mut candidates = simple.into_iter().chain(times).chain(words);
        let fitting = Type::new(&declaration).ok().and_then(|ty| candidates.find(|value| ty.convert(value).is_ok()));
        Self::Leaf(fitting.unwrap_or_default())
    }

    /// Makes room for `path`, as far as it agrees with what is there.
    fn reach(&mut self, path: &[Segment]) {
        let Some((segment, rest)) = path.split_first() else { return };
        if let Self::Leaf(Data::Null | Data::Map(_) | Data::List(_)) = self {
            *self = if let Segment::Key(_) = segment { Self::Map(IndexMap::new()) } else { Self::List(Box::default()) };
        }
        match (self, segment) {
            (Self::Map(map), Segment::Key(key)) => map.entry(key.clone()).or_default().reach(rest),
            (Self::List(element), Segment::Index(_) | Segment::Each) => element.reach(rest),
            _ => {}
        }
    }

    fn to_data(&self) -> Data {
        match self {
            Self::Leaf(value) => value.clone(),
            Self::List(element) => Data::list([element.to_data()]),
            Self::Map(map) => Data::map(map.iter().map(|(key, shape)| (key, shape.to_data()))),
        }
    }
}

fn children(node: &Node) -> impl Iterator<Item = (&str, &Node)> {
    node.as_map().into_iter().flat_map(|map| map.iter()).map(|(key, entry)| (key, entry.value()))
}

/// The steps under `parent` by their ids, nested ones too.
fn definitions<'d>(parent: &'d Node, found: &mut HashMap<&'d str, &'d Node>) {
    for step in parent.get("steps").and_then(Node::as_list).unwrap_or_default() {
        found.extend(step.get("id").and_then(Node::as_str).map(|id| (id, step)));
        definitions(step, found);
    }
}

struct Skeleton<'s> {
    dialect: Dialect,
    inputs: Shape,
    roots: Shape,
    /// For each step that takes a result, its output and whether it repeats.
    outputs: IndexMap<&'s str, (Shape, bool)>,
    /// Names that a lemonade step puts into the context.
    extracted: HashSet<&'s str>,
}

impl Subject {
    /// A scenario to fill in, for this workflow in the file `workflow`.
    pub fn skeleton(&self, workflow: &str) -> Data {
        let mut skeleton = Skeleton::declared(self);
        let expressions = &self.outline().expressions;
        // An algal guard reads only the cell's own result.
        let readers =
            expressions.iter().filter(|expression| !(self.dialect() == Dialect::Algal && expression.is_condition));
        readers.flat_map(|expression| expression.program.reads()).for_each(|path| skeleton.note(&path.0));

        let results =
            Data::map(skeleton.outputs.iter().map(|(id, (output, _))| (id, Data::map([("output", output.to_data())]))));
        let cell = if let Self::Cell(cell) = self { cell.id.as_str().into() } else { Data::Null };
        let parts = [
            ("workflow", workflow.into()),
            ("cell", cell),
            ("inputs", skeleton.inputs.to_data()),
            ("roots", skeleton.roots.to_data()),
            ("results", results),
            ("expect", Data::map([("status", "completed".into())])),
        ];
        Data::map(parts.into_iter().filter(|(_, part)| {
            part.as_str().is_some() || entries(part).next().is_some() || matches!(part, Data::List(_))
        }))
    }
}

impl<'s> Skeleton<'s> {
    fn declared(subject: &'s Subject) -> Self {
        let (top, dialect) = (subject.document().root(), subject.dialect());
        let mut steps = HashMap::new();
        definitions(top.get("definition").unwrap_or(top), &mut steps);
        let schema = |parent: &'s Node, key| {
            parent.get(key).and_then(|part| if dialect == Dialect::Lwir { part.get("schema") } else { Some(part) })
        };
        let given = |node: &Node| Shape::Leaf(node.to_data().unwrap_or_default());
        let each_input = |shape: &dyn Fn(&str, &Node) -> Shape| {
            Shape::Map(
                top.get("inputs")
                    .into_iter()
                    .flat_map(children)
                    .map(|(name, node)| (name.to_owned(), shape(name, node)))
                    .collect(),
            )
        };
        let inputs = match subject {
            Subject::Cell(cell) => Shape::Map(cell.ports.keys().map(|port| (port.clone(), Shape::default())).collect()),
            _ if dialect == Dialect::Flow => each_input(&|name, declaration| {
                top.get("defaults")
                    .and_then(|defaults| defaults.get(name))
                    .map_or_else(|| Shape::declared(Some(declaration)), given)
            }),
            _ if dialect == Dialect::Lemonade => each_input(&|_, value| given(value)),
            _ => Shape::declared(schema(top, "input")),
        };
        let mut skeleton =
            Self { dialect, inputs, roots: Shape::default(), outputs: IndexMap::new(), extracted: HashSet::new() };
        for step in subject.outline().steps.iter().filter(|step| step.takes_result) {
            let definition = steps.get(step.id.as_str());
            let mut output = Shape::declared(definition.and_then(|step| schema(step, "output")));
            let extracts = definition.and_then(|step| step.get("extract")).filter(|_| dialect == Dialect::Lemonade);
            for (name, path) in extracts.into_iter().flat_map(children) {
                skeleton.extracted.insert(name);
                let keys = path.as_str().unwrap_or_default().split('.').filter(|key| !key.is_empty());
                output.reach(
                    &keys
                        .map(|key| key.parse().map_or_else(|_| Segment::Key(key.into()), Segment::Index))
                        .collect::<Vec<_>>(),
                );
            }
            skeleton.outputs.insert(&step.id, (output, step.repeats));
        }
        skeleton
    }

    /// Makes room for one path that an expression reads.
    fn note(&mut self, path: &[Segment]) {
        use Segment::Key;
        if let Some(rest) = path.strip_prefix(&path_of(inputs_path(self.dialect)).0[..]) {
            return self.inputs.reach(rest);
        }
        let (id, rest) = match (self.dialect, path) {
            (Dialect::Lemonade, [Key(id), rest @ ..]) if self.outputs.contains_key(id.as_str()) => (id, rest),
            (Dialect::Pyconveyor, [Key(root), Key(id), rest @ ..]) if root == "steps" => (id, rest),
            (_, [Key(root), Key(id), Key(accessor), rest @ ..])
                if root == "steps" && matches!(&**accessor, "output" | "lastOutput") =>
            {
                (id, rest)
            }
            (_, [Key(root), ..]) if DERIVED.contains(&&**root) || self.extracted.contains(&**root) => return,
            (Dialect::Pyconveyor, [Key(root), ..]) if root == "models" => return,
            _ => return self.roots.reach(path),
        };
        if let Some((output, repeats)) = self.outputs.get_mut(id.as_str()) {
            // Under `for_each`, a step's output is the list of its results.
            let is_listed = *repeats && self.dialect == Dialect::Flow;
            output.reach(rest.get(usize::from(is_listed)..).unwrap_or_default());
        }
    }
}
