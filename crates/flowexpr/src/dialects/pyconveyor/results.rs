//! What a dry run must know of the results of steps. It has plain maps where pyconveyor has a pydantic model, for a step
//! with a schema, or a stand-in, for any other dict that is reached from `steps` by dots.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::access::STRICT;
use crate::base::Span;
use crate::base::suggest::quote;
use crate::error::{Error, ErrorKind, Sources};
use crate::ir::{DataFlow, Expr, Function, Link, Observer, Op, Path, Payload};
use crate::program::Program;
use crate::runtime::{Scratch, Stop};
use crate::value::{Data, Key, ToValue, Value};

fn steps_path(expr: &Expr) -> Option<&Path> {
    let path = expr.as_path()?;
    (path.keys.first()?.name() == Some("steps")).then_some(path)
}

fn is_item(key: &Key, sources: &Sources) -> bool {
    sources.text(key.span).starts_with('[')
}

/// Returns `path` with only its first `length` keys.
fn prefix(path: &Path, length: usize) -> Expr {
    Expr::path(
        path.slot,
        path.head,
        path.keys[..length].iter().map(Key::without_hints).collect(),
        path.access,
    )
}

/// Returns `program` with `change` made to each node, from the leaves up.
fn rewritten(program: &Program, change: &mut dyn FnMut(&mut Expr)) -> Program {
    fn visit(expr: &mut Expr, change: &mut dyn FnMut(&mut Expr)) {
        expr.for_each_child(|child| visit(child, change));
        change(expr);
    }
    let mut root = program.compiled().root.clone();
    visit(&mut root, change);
    root.assign_ids();
    program.with_root(root)
}

/// Its argument is the name of the field.
static NO_SUCH_FIELD: Function = Function::eager(".", (1, 1), &|_, _, field| {
    let message = format!(
        "the step's schema has no field {}",
        quote(field[0].string()?)
    );
    Err(Error::new(ErrorKind::Missing, message).into())
})
.flows(DataFlow::Index);

/// Returns a program in which `steps.STEP.FIELD` fails with `missing` wherever `is_unknown(STEP, FIELD)`.
pub fn refuse_fields(program: &Program, is_unknown: &dyn Fn(&str, &str) -> bool) -> Program {
    let compiled = program.compiled();
    let refusal = |expr: &Expr| {
        let path = steps_path(expr)?;
        let [_, step, field, ..] = &path.keys[..] else {
            return None;
        };
        (!is_item(field, &compiled.sources) && is_unknown(step.name()?, field.name()?))
            .then_some(())?;

        Some(prefix(path, 2).then(Link::new(
            &NO_SUCH_FIELD,
            vec![Expr::of_key(field)],
            field.span,
            expr.span,
        )))
    };
    if compiled.root.walk().all(|expr| refusal(expr).is_none()) {
        return program.clone();
    }
    rewritten(program, &mut |expr| {
        if let Some(refusal) = refusal(expr) {
            *expr = refusal;
        }
    })
}

/// What is done with a value.
#[derive(Clone, Copy)]
enum Use {
    /// It has been read from `steps`, where pyconveyor may have put a stand-in in its place.
    Read {
        gives_stand_in: bool,
    },
    Truth,
    Length,
    Search,
    /// It is compared with the value that the probe of this number sees.
    Equality(usize),
    /// It is the left side of a comparison.
    Operand,
    Text,
    Item,
    HandedOn,
}

/// What pyconveyor has in place of a map.
#[derive(Clone, Copy, PartialEq)]
enum Object {
    Dict,
    StandIn,
    Model,
}

/// A map that a probe has seen.
struct Sighting {
    probe: usize,
    address: usize,
    is_empty: bool,
}

struct Probe {
    number: usize,
    sightings: Arc<Mutex<Vec<Sighting>>>,
}

fn address(value: Value<'_>) -> Option<usize> {
    Some(Arc::as_ptr(value.map().ok()?.stored()?).addr())
}

impl Observer for Probe {
    fn open(&self) {}

    fn close(&self, outcome: Result<&Value<'_>, &Stop>) {
        if let Ok(&value @ Value::Map(map)) = outcome {
            let sighting = Sighting {
                probe: self.number,
                address: address(value).unwrap_or(0),
                is_empty: map.is_empty(),
            };
            self.sightings
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(sighting);
        }
    }

    fn note_unlisted(&self) {}
}

static SHOW: Function = Function::lazy("show", (0, 0), &|_, value, link| {
    if let Payload::Observer(probe) = &link.payload {
        probe.close(Ok(value));
    }
    Ok(*value)
})
.costs(0);

/// Puts a probe after each value whose use may tell a map from what pyconveyor has.
struct Prober<'p> {
    sources: &'p Sources,
    context: Value<'p>,
    is_model: &'p dyn Fn(usize) -> bool,
    uses: Vec<(Use, Span)>,
    sightings: Arc<Mutex<Vec<Sighting>>>,
}

impl Prober<'_> {
    fn probe(&mut self, purpose: Use, span: Span) -> Link {
        let probe = Probe {
            number: self.uses.len(),
            sightings: Arc::clone(&self.sightings),
        };
        self.uses.push((purpose, span));
        Link {
            payload: Payload::Observer(Arc::new(Box::new(probe))),
            ..Link::new(&SHOW, Vec::new(), span, span)
        }
    }

    fn watch(&mut self, expr: &mut Expr, purpose: Use) {
        expr.push(self.probe(purpose, expr.span));
    }

    fn visit(&mut self, expr: &mut Expr) {
        if let Some(path) = steps_path(expr) {
            *expr = self.path(path);
            return;
        }
        match &mut expr.op {
            Op::Logic(logic) => {
                let tested = logic.parts.len() - usize::from(logic.connective.gives_operand);
                for part in logic.parts[..tested].iter_mut() {
                    self.watch(part, Use::Truth);
                }
            }
            Op::Choice(choice) => choice
                .arms
                .iter_mut()
                .for_each(|(test, _)| self.watch(test, Use::Truth)),
            Op::Text(text) => text
                .parts
                .iter_mut()
                .for_each(|(_, hole)| self.watch(hole, Use::Text)),
            Op::List(_) | Op::Map(_) => expr.for_each_child(|item| self.watch(item, Use::HandedOn)),
            Op::Chain(chain) => {
                let mut input = chain.first.span;
                for mut link in std::mem::take(&mut chain.links) {
                    chain.links.push(self.link(&mut link, input));
                    input = link.extent;
                    chain.links.push(link);
                }
            }
            Op::Const(_) | Op::Path(_) => {}
        }
    }

    /// Watches the arguments of `link`, and returns the probe for its input.
    fn link(&mut self, link: &mut Link, input: Span) -> Link {
        let purpose = match link.function.name {
            "not" => Use::Truth,
            "len" => Use::Length,
            "[]" | "[:]" => Use::Item,
            _ => Use::Operand,
        };
        let probe = self.probe(purpose, input);
        let operators: Vec<_> = link
            .operators()
            .iter()
            .map(|operator| operator.name)
            .collect();
        for (operator, right) in operators.into_iter().zip(&mut link.args) {
            let purpose = match operator {
                "in" | "not in" => Use::Search,
                "==" | "!=" => Use::Equality(self.uses.len() - 1),
                _ => Use::Operand,
            };
            self.watch(right, purpose);
        }
        probe
    }

    /// Splits a path at its first `[…]` after the step's name, so that a probe sees what each is applied to.
    fn path(&mut self, path: &Path) -> Expr {
        let keys = &path.keys;
        let sources = self.sources;
        let length = (2..keys.len())
            .find(|&at| is_item(&keys[at], sources))
            .unwrap_or(keys.len());
        let mut within = self.context;
        let mut gives_stand_in = true;
        for key in &keys[..length] {
            gives_stand_in &= !is_item(key, sources) && !address(within).is_some_and(self.is_model);
            within = within.walk(std::slice::from_ref(key)).0;
        }
        let mut expr = prefix(path, length);
        self.watch(&mut expr, Use::Read { gives_stand_in });
        for key in &keys[length..] {
            let function = if is_item(key, sources) {
                self.watch(&mut expr, Use::Item);
                &STRICT.item
            } else {
                &STRICT.attribute
            };

            expr.push(Link::new(
                function,
                vec![Expr::of_key(key)],
                key.span,
                expr.span.to(key.span),
            ));
        }
        if length < keys.len() {
            self.watch(
                &mut expr,
                Use::Read {
                    gives_stand_in: false,
                },
            );
        }
        expr
    }
}

/// Evaluates `program`, and returns each use of a step's result that pyconveyor 1.10 answers in another way, as an error
/// at that place. `is_model` is asked about the [address](Data::address) of a map in `context`.
pub fn object_divergences(
    program: &Program,
    context: &Data,
    is_model: &dyn Fn(usize) -> bool,
) -> Vec<Error> {
    let compiled = program.compiled();
    let roots = context.to_value();
    let sources = &compiled.sources;
    // Most expressions only pick scalars out of results, and need no second evaluation.
    let may_meet_map = |path: &Path| {
        let (value, walked) = roots.walk(&path.keys);
        walked < path.keys.len()
            || matches!(value, Value::Map(_) | Value::List(_))
            || path.keys.iter().any(|key| is_item(key, sources))
    };
    if !compiled
        .root
        .walk()
        .filter_map(steps_path)
        .any(may_meet_map)
    {
        return Vec::new();
    }
    let mut prober = Prober {
        sources,
        context: roots,
        is_model,
        uses: Vec::new(),
        sightings: Arc::default(),
    };
    let mut probed = rewritten(program, &mut |expr| prober.visit(expr))
        .compiled()
        .root
        .clone();
    prober.watch(&mut probed, Use::HandedOn);
    let probed = program.with_root(probed);
    Scratch::with(|scratch| drop(probed.run(context, scratch)));

    let mut stand_ins = HashMap::new();
    let mut seen = HashMap::new();
    let mut found = Vec::new();
    for sighting in prober
        .sightings
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .iter()
    {
        let (purpose, span) = prober.uses[sighting.probe];
        if let Use::Read { gives_stand_in } = purpose {
            stand_ins.insert(sighting.address, gives_stand_in);
        }
        let object = match stand_ins.get(&sighting.address) {
            _ if is_model(sighting.address) => Object::Model,
            Some(true) => Object::StandIn,
            _ => Object::Dict,
        };
        seen.insert(sighting.probe, object);
        let behaviour = match (purpose, object) {
            (Use::Equality(left), _)
                if seen
                    .get(&left)
                    .is_some_and(|&it| it != object || it == Object::StandIn) =>
            {
                "never finds a step's result equal to a dict"
            }
            (_, Object::Dict) => continue,
            (Use::Truth, _) if sighting.is_empty => "takes an empty result of a step for true",
            (Use::Length, _) => "fails on the 'len' of a step's result that is an object",
            (Use::Search, Object::StandIn) => {
                "never ends a search with 'in' in a step's result that is a dict"
            }
            (Use::Search, _) => "finds nothing with 'in' in the result of a step with a schema",
            (Use::Text, _) => "writes another text for a step's result that is an object",
            (Use::Item, Object::Model) => "fails on '[…]' after the result of a step with a schema",
            (Use::HandedOn, Object::StandIn) => {
                "hands on a stand-in for this object, which is no dict"
            }
            _ => continue,
        };
        found.push(sources.locate_error(
            Error::new(ErrorKind::Type, format!("pyconveyor 1.10 {behaviour}")).at(span),
        ));
    }
    found
}
