//! Runs the contract's static check on a program, and builds the tree as it goes.
//!
//! A program has no text of its own, so errors show its compact JSON. The span of each node in that text follows from
//! the sizes of the nodes before it. A binder is an argument that names a variable, such as the first one of `let`.

use std::sync::Arc;

use super::OPS;
use super::bounds::{self, PROGRAM_BYTES, PROGRAM_DEPTH, PROGRAM_NODES};
use super::collections::OBJECT;
use super::errors::{self, truth};
use super::operands::{MANY, as_index};
use super::scopes::{ACCESS, GET_NAMED, GET_STEPS};
use crate::base::suggest::{self, Hint};
use crate::base::{Segment, Span};
use crate::error::{Error, ErrorKind};
use crate::ir::{Binding, Chain, Choice, Connective, Expr, Function, Link, Logic, Op, Payload};
use crate::syntax::{Compiler, SpecialForm};
use crate::value::print::{JSON, PrintStyle};
use crate::value::{Data, Key, List, Map, Measure, Name, Value};

static AND: Connective = Connective::lazy("and", false, truth);
static OR: Connective = Connective::lazy("or", true, truth);

/// This wraps a quoted value that exceeds a bound, which is an error only if it is evaluated.
static OVERSIZED: Function = Function::unary("quote", &|_, &payload| {
    Ok(bounds::check_parts(payload, 0).map(|()| payload)?)
})
.costs(0);

/// These ops compile to nodes of the tree, and not to calls.
pub(super) static FORMS: [SpecialForm; 5] = [
    SpecialForm {
        name: "get",
        arity: (1, MANY),
        signature: "name, steps: string|number... -> json",
        doc: "A binder or a name of the context, then keys and indexes. A miss is null.",
    },
    SpecialForm {
        name: "if",
        arity: (3, 3),
        signature: "bool, then: T, else: U -> T|U",
        doc: "One of two branches.",
    },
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
    SpecialForm {
        name: "quote",
        arity: (1, 1),
        signature: "T -> T",
        doc: "The value, as data.",
    },
];

/// Returns the positions of an op's binders among its arguments.
fn binders_of(op: &str) -> std::ops::Range<usize> {
    match op {
        "let" => 0..1,
        "map" | "filter" => 1..2,
        "fold" => 2..4,
        _ => 0..0,
    }
}

/// Returns the index of the body in the array of an op that binds names. The body comes last.
pub(super) fn body_of(op: &str) -> Option<usize> {
    let function = functions().find(|function| function.name == op)?;
    let binders = binders_of(op).len();
    (binders > 0).then(|| function.arity.0 + 1 + binders)
}

/// Returns the fuel that an op burns before any of its arguments is evaluated.
fn entry_cost(op: &str, arguments: usize) -> u32 {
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

/// Checks and compiles a whole program.
pub(super) fn program(compiler: &mut Compiler<'_>, program: Value<'_>) -> Result<Expr, Error> {
    let measure = Measure::of(program);
    PROGRAM_BYTES
        .check(measure.size as usize)
        .and(PROGRAM_NODES.check(measure.nodes as usize))?;
    let text = PrintStyle {
        doubles: true,
        key_order: Some(str::cmp),
        ..JSON
    }
    .print(program)?;
    compiler.sources.add(&text, None);
    let mut builder = TreeBuilder {
        compiler,
        scope: Vec::new(),
        path: Vec::new(),
    };
    builder
        .compile(ProgramNode {
            value: program,
            span: Span::new(0, text.len()),
            index: None,
        })
        .map_err(|mut error| {
            let diagnostic = error.diagnostic_mut();
            diagnostic.source = text.into();
            diagnostic.path.0 = builder.path;
            error
        })
}

/// A JSON value of the program, with its index if it is an element of an array.
#[derive(Clone, Copy)]
struct ProgramNode<'v> {
    value: Value<'v>,
    span: Span,
    index: Option<i64>,
}

/// Returns the span of `value`, which follows one byte of punctuation at `*end`, and moves `end` past it.
fn next_span(end: &mut usize, value: Value<'_>) -> Span {
    let start = *end + 1;
    *end = start + bounds::size(value);
    Span::new(start, *end)
}

fn single_call(first: Expr, link: Link) -> Op {
    Op::Chain(Box::new(Chain::new(first, vec![link])))
}

/// Makes a node that burns no fuel, for a part of the tree that the contract does not have.
fn without_cost(op: Op, span: Span) -> Expr {
    Expr {
        cost: 0,
        ..Expr::new(op, span)
    }
}

struct TreeBuilder<'w, 'e, 'v> {
    compiler: &'w mut Compiler<'e>,
    /// The names that the enclosing ops bind, outermost first.
    scope: Vec<&'v str>,
    /// The path to the node being compiled. After an error it stays there.
    path: Vec<Segment>,
}

impl<'v> TreeBuilder<'_, '_, 'v> {
    fn compile(&mut self, node: ProgramNode<'v>) -> Result<Expr, Error> {
        self.path.extend(node.index.map(Segment::Index));
        let expr = PROGRAM_DEPTH
            .check(self.path.len() + 1)
            .and_then(|()| match node.value {
                Value::List(list) => self.op(list, node.span),
                Value::Map(map) => self.object(map, node.span),
                scalar => Ok(Expr::literal(Data::copy_of(&scalar)?, node.span)),
            });
        let expr = expr.map_err(|error| error.at(node.span))?;
        if node.index.is_some() {
            self.path.pop();
        }
        Ok(expr)
    }

    fn compile_all(&mut self, nodes: &[ProgramNode<'v>]) -> Result<Vec<Expr>, Error> {
        nodes.iter().map(|&node| self.compile(node)).collect()
    }

    /// Compiles an object, whose fields are evaluated in the byte order of their keys.
    fn object(&mut self, map: Map<'v>, span: Span) -> Result<Expr, Error> {
        let mut end = span.start as usize;
        let mut keys = Vec::new();
        let mut fields = Vec::new();
        for (key, value) in bounds::entries_in_byte_order(map) {
            next_span(&mut end, Value::Str(key));
            self.path.push(Segment::key(key));
            fields.push(self.compile(ProgramNode {
                value,
                span: next_span(&mut end, value),
                index: None,
            })?);
            self.path.pop();
            keys.push(Name::new(key));
        }
        let link = Link {
            payload: Payload::Names(Arc::new(keys)),
            ..Link::new(&OBJECT, fields, span, span)
        };
        Ok(Expr {
            cost: 1,
            ..Expr::new(
                single_call(without_cost(Op::Const(Data::Null), Span::NONE), link),
                span,
            )
        })
    }

    /// Compiles an array, which is a call of an op.
    fn op(&mut self, list: List<'v>, span: Span) -> Result<Expr, Error> {
        let mut end = span.start as usize;
        let nodes: Vec<_> = list
            .iter()
            .zip(0..)
            .map(|(value, at)| ProgramNode {
                value,
                span: next_span(&mut end, value),
                index: Some(at),
            })
            .collect();
        let [
            ProgramNode {
                value: Value::Str(name),
                span: head,
                ..
            },
            ref args @ ..,
        ] = nodes[..]
        else {
            let error = Error::syntax("an array is a call, and must begin with the name of an op");
            return Err(error
                .with_help(r#"for a list of data write `["quote", […]]`"#)
                .with_details([("what", "op head must be a string".into())]));
        };
        let function = check_call(name, args).map_err(|error| error.at(head))?;
        let op = match (name, function) {
            ("and" | "or", _) => Op::Logic(Logic {
                connective: if name == "or" { &OR } else { &AND },
                parts: self.compile_all(args)?,
            }),
            ("if", _) => Op::Choice(Box::new(Choice {
                arms: vec![(self.compile(args[0])?, self.compile(args[1])?)],
                otherwise: self.compile(args[2])?,
                truth,
            })),
            ("quote", _) => match (
                Op::Const(Data::copy_of(&args[0].value)?),
                bounds::check_parts(args[0].value, 0),
            ) {
                (payload, Ok(())) => payload,
                (payload, Err(_)) => single_call(
                    without_cost(payload, span),
                    Link::new(&OVERSIZED, Vec::new(), head, span),
                ),
            },
            ("list", _) if args.is_empty() => Op::Const(Data::list([])),
            (_, Some(function)) => {
                self.application(Link::new(function, Vec::new(), head, span), args)?
            }
            (_, None) => self.get(args, Link::new(&GET_STEPS, Vec::new(), head, span))?,
        };
        Ok(Expr {
            cost: entry_cost(name, args.len()),
            ..Expr::new(op, span)
        })
    }

    /// Compiles the arguments of an op that is a function, and binds the names of its binders.
    fn application(&mut self, mut link: Link, args: &[ProgramNode<'v>]) -> Result<Op, Error> {
        let binders = binders_of(link.function.name);
        let outer = self.scope.len();
        let names = args[binders.clone()]
            .iter()
            .filter_map(|binder| binder.value.as_str());
        for (at, &arg) in args
            .iter()
            .enumerate()
            .filter(|(at, _)| !binders.contains(at))
        {
            // The names are in scope only in the body, which comes last.
            if at + 1 == args.len() {
                self.scope.extend(names.clone());
            }
            link.args.push(self.compile(arg)?);
        }
        self.scope.truncate(outer);
        link.binding = (!binders.is_empty()).then(|| {
            Box::new(Binding {
                slot: outer as u32 + 1,
                names: names.map(Name::new).collect(),
            })
        });
        Ok(single_call(link.args.remove(0), link))
    }

    /// Compiles `get` to a path if its name and steps are all literal, and otherwise to a call.
    fn get(&mut self, args: &[ProgramNode<'v>], mut link: Link) -> Result<Op, Error> {
        let Value::Str(name) = args[0].value else {
            let name = self.compile(args[0])?;
            let binders = self.scope.iter().copied().map(Name::new).collect();
            link.args = self.compile_all(&args[1..])?;
            link.args
                .push(Expr::path(0, link.span, Arc::default(), &ACCESS));
            return Ok(single_call(
                name,
                Link {
                    function: &GET_NAMED,
                    payload: Payload::Names(Arc::new(binders)),
                    ..link
                },
            ));
        };
        let head = args[0].span;
        let slot = self
            .scope
            .iter()
            .rposition(|&binder| binder == name)
            .map_or(0, |at| at as u32 + 1);
        let mut keys: Vec<Key> = if slot == 0 {
            vec![self.root(name, head)?]
        } else {
            Vec::new()
        };
        // The name becomes no node, but it counts towards the depth of the program.
        self.compile(args[0])?;
        link.args = self.compile_all(&args[1..])?;
        if !args[1..]
            .iter()
            .all(|step| step.value.as_str().is_some() || as_index(step.value).is_some())
        {
            return Ok(single_call(
                Expr {
                    cost: 0,
                    ..Expr::path(slot, head, keys.into(), &ACCESS)
                },
                link,
            ));
        }
        let index = |step: &ProgramNode<'_>| {
            as_index(step.value).map(|index| index.try_into().unwrap_or(i64::MAX))
        };
        keys.extend(args[1..].iter().map(|step| {
            self.compiler
                .key(step.value.as_str(), index(step), step.span)
        }));
        Ok(Expr::path(slot, head, keys.into(), &ACCESS).op)
    }

    /// Makes the key for a name of the context. Unless names are declared, each run checks that its context has it.
    fn root(&mut self, name: &str, span: Span) -> Result<Key, Error> {
        let key = self.compiler.key(Some(name), None, span);
        match &self.compiler.settings.types {
            Some(declared) if declared.get(name).is_none() => {
                let hint = Hint::among(name, "names", || {
                    declared.keys().chain(self.scope.iter().copied())
                });
                return Err(errors::unbound(name, true).with_hint(hint).at(span));
            }
            None if !self.compiler.required.iter().any(|known| known.is(name)) => {
                self.compiler.required.push(key.without_hints())
            }
            _ => {}
        }
        Ok(key)
    }
}

/// Checks the op's name, the number of its arguments and its binders. Returns its function, if it has one.
fn check_call(name: &str, args: &[ProgramNode<'_>]) -> Result<Option<&'static Function>, Error> {
    let function = functions().find(|function| function.name == name);
    let binders = binders_of(name);
    let (least, most) = match (function, FORMS.iter().find(|form| form.name == name)) {
        _ if name == "list" => (0, MANY),
        (Some(function), _) => (
            function.arity.0 + 1 + binders.len(),
            function.arity.1 + 1 + binders.len(),
        ),
        (_, Some(form)) => form.arity,
        _ => {
            let hint = Hint::nearest(
                name,
                functions()
                    .map(|function| function.name)
                    .chain(FORMS.iter().map(|form| form.name)),
            );
            let error = Error::new(
                ErrorKind::UnknownFunction,
                format!("there is no op {}", suggest::quote(name)),
            );
            return Err(errors::with_op(error.with_hint(hint), name));
        }
    };
    Function::check_arity(name, (least, most), args.len(), 0).map_err(|error| {
        let want = if most == MANY {
            format!("{least}..")
        } else {
            format!("{least}..{most}")
        };
        error.with_details([
            ("op", name.into()),
            ("want", want.into()),
            ("got", Data::from(args.len() as u64)),
        ])
    })?;
    let is_binder = |name: &str| {
        (1..=64).contains(&name.len())
            && !name.as_bytes()[0].is_ascii_digit()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let Some(at) = binders
        .into_iter()
        .find(|&at| !args[at].value.as_str().is_some_and(is_binder))
    else {
        return Ok(function);
    };
    let error = Error::syntax(
        "a binder must be a string of up to 64 letters, digits and `_` that does not begin with a digit",
    );
    Err(errors::with_op_and_reason(
        error,
        name,
        &format!("binder arg {at} must be an identifier <= 64 chars"),
    )
    .at(args[at].span))
}
