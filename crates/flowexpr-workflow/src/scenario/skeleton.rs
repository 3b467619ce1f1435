//! A first scenario for a workflow: a placeholder for all that it declares or reads.

use std::collections::{HashMap, HashSet};

use flowexpr::{Data, Dialect, Engine, Mode, Segment, Type, Value};
use indexmap::IndexMap;

use super::{Subject, entries, inputs_path, path_of};
use crate::Node;

/// A value that grows as paths into it become known.
#[derive(Default)]
enum Shape {
    #[default]
    Unknown,
    /// A value that the file gives.
    Given(Data),
    /// A value of this type, with what is read of it.
    Declared(Type, Box<Shape>),
    /// A list of one element.
    List(Box<Shape>),
    Map(IndexMap<String, Shape>),
}

impl Shape {
    /// A placeholder for a type expression or a JSON Schema.
    fn declared(declaration: Option<&Node>) -> Self {
        let ty = declaration.and_then(|node| Type::new(&Type::migrate(&node.to_data().ok()?)).ok());
        ty.map_or(Self::Unknown, |ty| Self::Declared(ty, Box::default()))
    }

    fn given(node: &Node) -> Self {
        node.to_data().ok().filter(|value| *value != Data::Null).map_or(Self::Unknown, Self::Given)
    }

    /// Makes room for `path`, as far as it agrees with what is there.
    fn reach(&mut self, path: &[Segment]) {
        let Some((segment, rest)) = path.split_first() else { return };
        if let Self::Unknown = self {
            *self = if let Segment::Key(_) = segment { Self::Map(IndexMap::new()) } else { Self::List(Box::default()) };
        }
        match (self, segment) {
            (Self::Declared(_, reads), _) => reads.reach(path),
            (Self::Map(map), Segment::Key(key)) => map.entry(key.clone()).or_default().reach(rest),
            (Self::List(element), Segment::Index(_) | Segment::Each) => element.reach(rest),
            _ => {}
        }
    }

    fn to_data(&self) -> Data {
        match self {
            Self::Unknown => Data::Null,
            Self::Given(value) => value.clone(),
            Self::Declared(ty, reads) => {
                let example = ty.example().unwrap_or_default();
                let filled = reads.added_to(example.clone(), ty);
                if ty.convert(&filled).is_ok() { filled } else { example }
            }
            Self::List(element) => Data::list([element.to_data()]),
            Self::Map(map) => Data::map(map.iter().map(|(key, shape)| (key, shape.to_data()))),
        }
    }

    /// `example`, a value of `ty`, with the parts that are read but that the type does not name, such as a map's keys.
    fn added_to(&self, example: Data, ty: &Type) -> Data {
        let part = |shape: &Self, present: Option<&Data>, ty: Type| {
            shape.added_to(present.cloned().or_else(|| ty.example()).unwrap_or_default(), &ty)
        };
        match (self, &example) {
            (Self::Map(reads), Data::Map(_) | Data::Null) => {
                let mut all: IndexMap<_, _> = entries(&example).map(|(key, value)| (key, value.clone())).collect();
                let engine = Engine::new(Dialect::Flow).with_types([("map", ty.clone())]);
                for (key, shape) in reads {
                    let read = engine.compile(Mode::Expr, Value::Str(&format!("map[{}]", Data::from(key.as_str()))));
                    let ty = read.map_or_else(|_| Type::json(), |program| program.result_type());
                    all.insert(key, part(shape, example.get(key), ty));
                }
                Data::map(all)
            }
            (Self::List(shape), Data::List(items)) if !items.is_empty() => {
                Data::list(items.iter().map(|item| part(shape, Some(item), ty.element())))
            }
            (Self::List(shape), Data::List(_) | Data::Null) => Data::list([part(shape, None, ty.element())]),
            _ => example,
        }
    }
}

fn children(node: &Node) -> impl Iterator<Item = (&str, &Node)> {
    node.as_map().into_iter().flat_map(|map| map.iter()).map(|(key, entry)| (key, entry.value()))
}

/// The steps under `parent` by their ids. Only an LWIR step has a body; elsewhere its `steps` would be the host's.
fn definitions<'d>(parent: &'d Node, dialect: Dialect, found: &mut HashMap<&'d str, &'d Node>) {
    for step in parent.get("steps").and_then(Node::as_list).unwrap_or_default() {
        found.extend(step.get("id").and_then(Node::as_str).map(|id| (id, step)));
        if dialect == Dialect::Lwir {
            definitions(step, dialect, found);
        }
    }
}

/// The roots that a run fills in by itself.
fn derived_roots(dialect: Dialect) -> &'static [&'static str] {
    match dialect {
        Dialect::Flow => &["steps", "item"],
        Dialect::Lwir => &["steps", "item", "step", "workflow"],
        Dialect::Pyconveyor => &["steps", "models"],
        _ => &[],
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
        skeleton.declare_roots(&self.outline().roots);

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
        let wrapper =
            top.get("definition").filter(|inner| dialect == Dialect::Lemonade && inner.get("steps").is_some());
        definitions(wrapper.unwrap_or(top), dialect, &mut steps);
        let schema = |parent: &'s Node, key| match dialect {
            Dialect::Flow => parent.get(key),
            Dialect::Lwir => parent.get(key)?.get("schema"),
            _ => None,
        };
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
                    .map_or_else(|| Shape::declared(Some(declaration)), Shape::given)
            }),
            _ if dialect == Dialect::Lemonade => each_input(&|_, value| Shape::given(value)),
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

    /// Gives each root that is read the type that the host's profile declares for it.
    fn declare_roots(&mut self, declared: &[(String, Type)]) {
        let Shape::Map(roots) = &mut self.roots else { return };
        for (name, ty) in declared {
            if let Some(root) = roots.get_mut(name) {
                *root = Shape::Declared(ty.clone(), Box::new(std::mem::take(root)));
            }
        }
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
            (_, [Key(root), ..]) if derived_roots(self.dialect).contains(&&**root) => return,
            (_, [Key(root), ..]) if self.extracted.contains(&**root) => return,
            _ => return self.roots.reach(path),
        };
        if let Some((output, repeats)) = self.outputs.get_mut(id.as_str()) {
            // Under `for_each`, a step's output is the list of its results.
            let is_listed = *repeats && self.dialect == Dialect::Flow;
            output.reach(rest.get(usize::from(is_listed)..).unwrap_or_default());
        }
    }
}
