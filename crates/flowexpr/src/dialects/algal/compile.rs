//! The static check, which builds the tree as it goes.
//!
//! A program has no text of its own, so its compact JSON stands in. The size of each node gives its span in that.

use std::sync::Arc;

use super::OPS;
use super::bounds::{self, PROGRAM_BYTES, PROGRAM_DEPTH, PROGRAM_NODES};
use super::collections::OBJECT;
use super::faults::{self, truth};
use super::operands::{MANY, as_index};
use super::scopes::{ACCESS, GET_NAMED, GET_STEPS};
use crate::base::key_path::Segment;
use crate::base::span::Span;
use crate::base::suggest;
use crate::error::{Error, ErrorKind};
use crate::ir::function::Function;
use crate::ir::{Binding, Chain, Choice, Connective, Expr, Link, Logic, Op, Payload};
use crate::syntax::Compiler;
use crate::syntax::notation::SpecialForm;
use crate::value::print::{JSON, Style};
use crate::value::{Data, Key, List, Map, Measure, Name, Value};

static AND: Connective = Connective::lazy("and", false, truth);
static OR: Connective = Connective::lazy("or", true, truth);

/// A quoted value that passes a bound, which is a fault only if it is evaluated.
static OVERSIZED: Function =
    Function::unary("quote", &|_, &payload| Ok(bounds::walk(payload, 0).map(|()| payload)?)).costs(0);

pub(super) static FORMS: [SpecialForm; 5] = [
    SpecialForm {
        name: "get",
        arity: (1, MANY),
        signature: "name, steps: string|number... -> json",
        doc: "A binder or a name of the context, then keys and indexes. A miss is null.",
    },
    SpecialForm { name: "if", arity: (3, 3), signature: "bool, then: T, else: U -> T|U", doc: "One of two branches." },
    SpecialForm {
        name: "and",
        arity: (1, MANY),
        signature: "bool... -> bool",
        doc: "Whether all are true. It stops at the first false.",
    },
    SpecialForm {
        name: "or",
        arity: (1, MANY),
        signature: "bool... -> bool",
        doc: "Whether any is true. It stops at the first.",
    },
    SpecialForm { name: "quote", arity: (1, 1), signature: "T -> T", doc: "The value, as data." },
];

/// The positions of an op's binders among its arguments.
fn binders_of(op: &str) -> std::ops::Range<usize> {
    match op {
        "let" => 0..1,
        "map" | "filter" => 1..2,
        "fold" => 2..4,
        _ => 0..0,
    }
}

/// Where the body stands in the array of an op that binds names. It comes last.
pub(super) fn body_of(op: &str) -> Option<usize> {
    let function = functions().find(|function| function.name == op)?;
    Some(binders_of(op).len()).filter(|&binders| binders > 0).map(|binders| function.arity.0 + 1 + binders)
}

/// The first charge, which comes before any argument's.
fn entry_charge(op: &str, arguments: usize) -> u32 {
    match op {
        "get" => 2 + arguments as u32,
        "and" | "or" | "not" | "if" | "let" | "quote" | "list" => 1,
        _ if op.starts_with("is") => 1,
        _ => 2,
    }
}

fn functions() -> impl Iterator<Item = &'static Function> {
    OPS.iter().flat_map(|(_, ops)| *ops)
}

pub(super) fn program(compiler: &mut Compiler<'_>, program: Value<'_>) -> Result<Expr, Error> {
    let measure = Measure::of(program);
    PROGRAM_BYTES.check(measure.size as usize).and(PROGRAM_NODES.check(measure.nodes as usize))?;
    let text = Style { doubles: true, key_order: Some(str::cmp), ..JSON }.print(program)?;
    compiler.sources.add(&text, None);
    let mut walk = Walk { compiler, scope: Vec::new(), path: Vec::new() };
    walk.node(Part { value: program, span: Span::new(0, text.len()), index: None }).map_err(|mut error| {
        let diagnostic = error.diagnostic_mut();
        (diagnostic.source, diagnostic.path.0) = (text.into(), walk.path);
        error
    })
}

/// A node of the program, with its position in its call.
#[derive(Clone, Copy)]
struct Part<'v> {
    value: Value<'v>,
    span: Span,
    index: Option<i64>,
}

/// The span of `value`, which follows the punctuation at `*end`.
fn advance(end: &mut usize, value: Value<'_>) -> Span {
    let start = *end + 1;
    *end = start + bounds::size(value);
    Span::new(start, *end)
}

fn call(first: Expr, link: Link) -> Op {
    Op::Chain(Box::new(Chain { first, links: vec![link] }))
}

fn free(op: Op, span: Span) -> Expr {
    Expr { cost: 0, ..Expr::new(op, span) }
}

struct Walk<'w, 'e, 'v> {
    compiler: &'w mut Compiler<'e>,
    scope: Vec<&'v str>,
    /// Leads to the node being visited, and after a fault stays there.
    path: Vec<Segment>,
}

impl<'v> Walk<'_, '_, 'v> {
    fn node(&mut self, part: Part<'v>) -> Result<Expr, Error> {
        self.path.extend(part.index.map(Segment::Index));
        let expr = PROGRAM_DEPTH.check(self.path.len() + 1).and_then(|()| match part.value {
            Value::List(list) => self.op(list, part.span),
            Value::Map(map) => self.object(map, part.span),
            scalar => Ok(Expr::new(Op::Const(Data::copy_of(&scalar)?), part.span)),
        });
        expr.inspect(|_| self.path.truncate(self.path.len() - usize::from(part.index.is_some())))
            .map_err(|error| error.at(part.span))
    }

    fn nodes(&mut self, parts: &[Part<'v>]) -> Result<Vec<Expr>, Error> {
        parts.iter().map(|&part| self.node(part)).collect()
    }

    fn object(&mut self, map: Map<'v>, span: Span) -> Result<Expr, Error> {
        let (mut end, mut keys, mut fields) = (span.start as usize, Vec::new(), Vec::new());
        for (key, value) in bounds::by_bytes(map) {
            advance(&mut end, Value::Str(key));
            self.path.push(Segment::Key(key.to_owned()));
            fields.push(self.node(Part { value, span: advance(&mut end, value), index: None })?);
            self.path.pop();
            keys.push(Name::new(key));
        }
        let link = Link { payload: Payload::Names(Arc::new(keys)), ..Link::new(&OBJECT, fields, span, span) };
        Ok(Expr { cost: 1, ..Expr::new(call(free(Op::Const(Data::Null), Span::NONE), link), span) })
    }

    fn op(&mut self, list: List<'v>, span: Span) -> Result<Expr, Error> {
        let mut end = span.start as usize;
        let parts: Vec<_> = list
            .iter()
            .zip(0..)
            .map(|(value, at)| Part { value, span: advance(&mut end, value), index: Some(at) })
            .collect();
        let [Part { value: Value::Str(name), span: head, .. }, ref args @ ..] = parts[..] else {
            let error = Error::syntax("an array is a call, and must begin with the name of an op");
            return Err(error
                .with_help(r#"for a list of data write `["quote", […]]`"#)
                .with_details([("what", "op head must be a string".into())]));
        };
        let function = check_call(name, args).map_err(|error| error.at(head))?;
        let op = match (name, function) {
            ("and" | "or", _) => {
                Op::Logic(Logic { connective: if name == "or" { &OR } else { &AND }, parts: self.nodes(args)? })
            }
            ("if", _) => Op::Choice(Box::new(Choice {
                arms: vec![(self.node(args[0])?, self.node(args[1])?)],
                otherwise: self.node(args[2])?,
                truth,
            })),
            ("quote", _) => match (Op::Const(Data::copy_of(&args[0].value)?), bounds::walk(args[0].value, 0)) {
                (payload, Ok(())) => payload,
                (payload, Err(_)) => call(free(payload, span), Link::new(&OVERSIZED, Vec::new(), head, span)),
            },
            ("list", _) if args.is_empty() => Op::Const(Data::list([])),
            (_, Some(function)) => self.application(Link::new(function, Vec::new(), head, span), args)?,
            (_, None) => self.get(args, Link::new(&GET_STEPS, Vec::new(), head, span))?,
        };
        Ok(Expr { cost: entry_charge(name, args.len()), ..Expr::new(op, span) })
    }

    fn application(&mut self, mut link: Link, args: &[Part<'v>]) -> Result<Op, Error> {
        let binders = binders_of(link.function.name);
        let (outer, names) =
            (self.scope.len(), args[binders.clone()].iter().filter_map(|binder| binder.value.as_str()));
        for (at, &arg) in args.iter().enumerate().filter(|(at, _)| !binders.contains(at)) {
            if at + 1 == args.len() {
                self.scope.extend(names.clone());
            }
            link.args.push(self.node(arg)?);
        }
        self.scope.truncate(outer);
        link.binding = (!binders.is_empty())
            .then(|| Box::new(Binding { slot: outer as u32 + 1, names: names.map(Name::new).collect() }));
        Ok(call(link.args.remove(0), link))
    }

    fn get(&mut self, args: &[Part<'v>], mut link: Link) -> Result<Op, Error> {
        let Value::Str(name) = args[0].value else {
            let (name, binders) = (self.node(args[0])?, self.scope.iter().copied().map(Name::new).collect::<Vec<_>>());
            link.args = self.nodes(&args[1..])?;
            link.args.push(Expr::path(0, link.span, Arc::default(), &ACCESS));
            return Ok(call(name, Link { function: &GET_NAMED, payload: Payload::Names(Arc::new(binders)), ..link }));
        };
        let (head, slot) =
            (args[0].span, self.scope.iter().rposition(|&binder| binder == name).map_or(0, |at| at as u32 + 1));
        let mut keys: Vec<Key> = if slot == 0 { vec![self.root(name, head)?] } else { Vec::new() };
        self.node(args[0])?;
        link.args = self.nodes(&args[1..])?;
        if !args[1..].iter().all(|step| step.value.as_str().is_some() || as_index(step.value).is_some()) {
            return Ok(call(Expr { cost: 0, ..Expr::path(slot, head, keys.into(), &ACCESS) }, link));
        }
        let index = |step: &Part<'_>| as_index(step.value).map(|index| index.try_into().unwrap_or(i64::MAX));
        keys.extend(args[1..].iter().map(|step| self.compiler.key(step.value.as_str(), index(step), step.span)));
        Ok(Expr::path(slot, head, keys.into(), &ACCESS).op)
    }

    /// A name of the context. Unless names are declared, each run's context declares them.
    fn root(&mut self, name: &str, span: Span) -> Result<Key, Error> {
        let key = self.compiler.key(Some(name), None, span);
        match &self.compiler.settings.types {
            Some(declared) if declared.get(name).is_none() => {
                let hint = suggest::hint(name, "names", || declared.keys().chain(self.scope.iter().copied()));
                return Err(faults::unbound(name, true).with_hints(hint).at(span));
            }
            None if !self.compiler.required.iter().any(|known| known.is(name)) => {
                self.compiler.required.push(key.without_hints())
            }
            _ => {}
        }
        Ok(key)
    }
}

/// Checks the op's name, the number of its arguments, and its binders. Gives its function, if it is one.
fn check_call(name: &str, args: &[Part<'_>]) -> Result<Option<&'static Function>, Error> {
    let (function, binders) = (functions().find(|function| function.name == name), binders_of(name));
    let (least, most) = match (function, FORMS.iter().find(|form| form.name == name)) {
        _ if name == "list" => (0, MANY),
        (Some(function), _) => (function.arity.0 + 1 + binders.len(), function.arity.1 + 1 + binders.len()),
        (_, Some(form)) => form.arity,
        _ => {
            let hint = suggest::did_you_mean(
                name,
                functions().map(|function| function.name).chain(FORMS.iter().map(|form| form.name)),
            );
            let error = Error::new(ErrorKind::UnknownFunction, format!("there is no op {}", suggest::quote(name)));
            return Err(faults::of_op(error.with_hints(hint), name));
        }
    };
    Function::check_arity(name, (least, most), args.len(), 0).map_err(|error| {
        let want = if most == MANY { format!("{least}..") } else { format!("{least}..{most}") };
        error.with_details([
            ("op", name.into()),
            ("want", want.as_str().into()),
            ("got", Data::from(args.len() as u64)),
        ])
    })?;
    let is_binder = |name: &str| {
        (1..=64).contains(&name.len())
            && !name.as_bytes()[0].is_ascii_digit()
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let Some(at) = binders.into_iter().find(|&at| !args[at].value.as_str().is_some_and(is_binder)) else {
        return Ok(function);
    };
    let error =
        Error::syntax("a binder must be a string of up to 64 letters, digits and `_` that does not begin with a digit");
    Err(faults::explained(error, name, &format!("binder arg {at} must be an identifier <= 64 chars")).at(args[at].span))
}
