//! Describes a program as plain data, from which another back end can evaluate it on usual values.
//!
//! The description rests only on what the tree and its functions state: see [`crate::ir::portable`]. A program has none
//! if any part of it states too little. `bindings/js/src/generate/plan.ts` declares the shape of the data.

use crate::base::limits::Limits;
use crate::ir::function::{Affix, Intrinsic, Relation};
use crate::ir::portable::{ALLOWANCE, Portable};
use crate::ir::{Expr, Link, Op, Path, Truth, prices};
use crate::program::Program;
use crate::value::meter::Meter;
use crate::value::print::{JSON, PrintStyle, Printer};
use crate::value::{Data, ToValue, whole};

/// A larger or deeper program has no plan, so that no back end needs limits of its own.
const MOST_NODES: usize = 1_000;
const MOST_LEVELS: usize = 64;

/// Returns the plan of `program`, if it has one.
pub fn portable_plan(program: &Program) -> Option<Data> {
    let compiled = program.compiled();
    // Data that a back end takes for plain may be this deep.
    if compiled.limits.depth < Limits::DEFAULT.depth {
        return None;
    }
    let mut planner = Planner {
        fuel: 0,
        nodes: 0,
        levels: 0,
    };
    let tree = planner.expr(compiled.optimized())?;
    let required = compiled.required.iter().filter_map(|key| key.name());
    let (limits, language) = (&compiled.limits, compiled.language);
    let bounds = compiled.gate.map(|gate| gate.bounds.to_data());
    Some(Data::map(vec![
        ("tree", tree),
        ("fuel", planner.fuel.into()),
        ("budget", Data::Float(limits.fuel as f64)),
        ("resultBytes", Data::Float(limits.result_bytes as f64)),
        ("truth", truth(language.condition_rule().truth)?),
        ("json", style(language.json())),
        ("hasOnlyDoubles", language.json().doubles.into()),
        ("bounds", bounds.unwrap_or_default()),
        ("required", list(required.map(Data::from).collect())),
    ]))
}

struct Planner {
    /// The most that the nodes so far burn apart from their data, not counting the arguments of loops.
    fuel: u64,
    nodes: usize,
    levels: usize,
}

impl Planner {
    /// Counts one more node, and describes it with `describe`.
    fn nested(&mut self, describe: &dyn Fn(&mut Self) -> Option<Data>) -> Option<Data> {
        self.nodes += 1;
        if self.nodes > MOST_NODES || self.levels == MOST_LEVELS {
            return None;
        }
        self.levels += 1;
        let node = describe(self);
        self.levels -= 1;
        node
    }

    fn exprs(&mut self, exprs: &mut dyn Iterator<Item = &Expr>) -> Option<Vec<Data>> {
        exprs.map(|expr| self.expr(expr)).collect()
    }

    fn expr(&mut self, expr: &Expr) -> Option<Data> {
        if let Some((value, cost)) = expr.folded() {
            self.fuel += cost;
            return self.constant(value);
        }
        self.fuel += u64::from(expr.cost);
        self.nested(&|planner| planner.operation(expr))
    }

    fn operation(&mut self, expr: &Expr) -> Option<Data> {
        if let Op::Chain(chain) = &expr.op {
            return self.chain(&chain.first, &chain.links);
        }
        let parts = list(self.exprs(&mut expr.children().into_iter())?);
        Some(match &expr.op {
            Op::Const(_) | Op::Chain(_) => return None,
            Op::Path(path) => self.path(path)?,
            Op::Logic(logic) => node(
                "logic",
                &[
                    parts,
                    truth(logic.connective.truth)?,
                    logic.connective.settled_by.into(),
                    logic.connective.eager.into(),
                    logic.connective.gives_operand.into(),
                ],
            ),
            Op::Choice(choice) => node("choice", &[parts, truth(choice.truth)?]),
            Op::List(_) => node("list", &[parts]),
            Op::Map(entries) => self.map(parts, &mut entries.iter().map(|it| it.0.as_str()))?,
            Op::Text(text) => {
                self.fuel += ALLOWANCE * text.parts.len() as u64;
                let before = text.parts.iter().map(|(before, _)| before);
                let literals = before.chain([&text.tail]).map(|it| Data::from(&**it));
                node(
                    "text",
                    &[parts, list(literals.collect()), style(text.style)],
                )
            }
        })
    }

    /// Describes a list or a map as its literal would be, so that each result has one of its own.
    fn constant(&mut self, value: &Data) -> Option<Data> {
        self.fuel += 1;
        self.nested(&|planner| {
            let is_float = match *value {
                Data::Null | Data::Bool(_) | Data::Str(_) => false,
                Data::Int(int) if int.unsigned_abs() < 1 << 53 => false,
                Data::Float(float) if float != 0.0 || float.is_sign_positive() => {
                    whole(float).is_some()
                }
                Data::List(ref items) if !value.to_value().list().ok()?.is_tuple() => {
                    let items = items.iter().map(|item| planner.constant(item));
                    return Some(node("list", &[list(items.collect::<Option<_>>()?)]));
                }
                Data::Map(ref map) => {
                    let values = map.iter().map(|(_, value)| planner.constant(value));
                    let values = list(values.collect::<Option<_>>()?);
                    return planner.map(values, &mut map.iter().map(|(key, _)| key));
                }
                _ => return None,
            };
            Some(node("constant", &[value.clone(), is_float.into()]))
        })
    }

    /// Refuses a key that may be a number, since many languages list those first.
    fn map(&mut self, values: Data, keys: &mut dyn Iterator<Item = &str>) -> Option<Data> {
        let keys = keys.map(|key| {
            self.fuel += u64::from(prices::of_text(key)) + 1;
            (!key.bytes().all(|byte| byte.is_ascii_digit())).then(|| key.into())
        });
        Some(node("map", &[values, list(keys.collect::<Option<_>>()?)]))
    }

    fn path(&mut self, path: &Path) -> Option<Data> {
        // A dialect may pay for the keys again after one that is absent.
        self.fuel += 2 * prices::of_keys(path, path.keys.len()) as u64;
        self.nodes += path.keys.len() / 2;
        let keys = path.keys.iter().map(|key| {
            Data::list([
                key.name().map_or(Data::Null, Data::from),
                key.index().map_or(Data::Null, |at| Data::Float(at as f64)),
            ])
        });
        let declared = match &path.declared {
            Some(declared) => declared.scalar_check.as_ref()?.to_data(),
            None => Data::Null,
        };
        (self.nodes <= MOST_NODES).then(|| {
            node(
                "path",
                &[
                    u64::from(path.slot).into(),
                    list(keys.collect()),
                    name_of(&path.access.absence),
                    declared,
                ],
            )
        })
    }

    /// Describes the last of `links` as a call, whose first operand is all that comes before it.
    fn chain(&mut self, first: &Expr, links: &[Link]) -> Option<Data> {
        let Some((link, earlier)) = links.split_last() else {
            return self.expr(first);
        };
        let function = link.function;
        self.fuel += u64::from(function.cost) + ALLOWANCE;
        let mut operands = vec![self.nested(&|planner| planner.chain(first, earlier))?];
        let (once, each) = link
            .args
            .split_at(link.args.len() - usize::from(function.is_per_element));
        operands.extend(self.exprs(&mut once.iter())?);
        let outside = std::mem::replace(&mut self.fuel, ALLOWANCE);
        operands.extend(self.exprs(&mut each.iter())?);
        let for_each = std::mem::replace(&mut self.fuel, outside);
        if let Intrinsic::IsWord { word, if_null } = function.intrinsic {
            operands.extend([
                self.constant(&word.into())?,
                self.constant(&if_null.into())?,
            ]);
        }
        let name = match function.portable {
            Some(Portable::List) => return Some(node("list", &[list(operands)])),
            Some(Portable::Record) => {
                let values = list(operands.split_off(1));
                return self.map(values, &mut link.names().iter().map(|name| name.as_str()));
            }
            Some(portable) => name_of(&portable),
            None => name_of_intrinsic(function.intrinsic)?,
        };
        Some(node(
            "call",
            &[
                list(operands),
                name,
                (link.slot() as u64).into(),
                for_each.into(),
                function.gives_floats.into(),
                (function.surcharge > 0).into(),
            ],
        ))
    }
}

/// Names an intrinsic whose promise is all that a back end needs.
fn name_of_intrinsic(intrinsic: Intrinsic) -> Option<Data> {
    Some(match intrinsic {
        Intrinsic::Arithmetic(operation) => name_of(&operation),
        Intrinsic::Compare(relation) => name_of(&relation),
        Intrinsic::Affix(affix) => name_of(&affix),
        Intrinsic::LooseEquality(Relation::Equal) => "LooseEqual".into(),
        Intrinsic::LooseEquality(_) => "LooseUnequal".into(),
        Intrinsic::LooseAffix(Affix::Prefix) => "LoosePrefix".into(),
        Intrinsic::LooseAffix(Affix::Suffix) => "LooseSuffix".into(),
        Intrinsic::LooseContains => "LooseContains".into(),
        Intrinsic::IsWord { .. } => "IsWord".into(),
        Intrinsic::Not => "Not".into(),
        Intrinsic::Catch => "Catch".into(),
        Intrinsic::Exists => "Exists".into(),
        Intrinsic::NonEmpty => "NonEmpty".into(),
        Intrinsic::Json => "ScalarJson".into(),
        Intrinsic::Sum => "Sum".into(),
        Intrinsic::Where => "Where".into(),
        Intrinsic::Map => "Map".into(),
        Intrinsic::Count => "Count".into(),
        Intrinsic::Any => "Any".into(),
        Intrinsic::All => "All".into(),
        Intrinsic::Find => "Find".into(),
        _ => return None,
    })
}

fn name_of(variant: &dyn std::fmt::Debug) -> Data {
    format!("{variant:?}").as_str().into()
}

fn list(items: Vec<Data>) -> Data {
    Data::list(items)
}

fn node(name: &str, fields: &[Data]) -> Data {
    list([&[name.into()], fields].concat())
}

/// Names a rule of truth. A rule looks only at a value's type and at whether it is zero or empty, so samples tell it.
fn truth(rule: Truth) -> Option<Data> {
    let samples =
        Data::from_json(r#"[null, 0, 0.0, "", [], {}, 1, 0.5, "0", [0], {"": 0}]"#).ok()?;
    let samples = samples.to_value().list().ok()?;
    let verdicts = samples.iter().map(|sample| match rule(sample, "", 0) {
        Ok(verdict) => b'0' + u8::from(verdict),
        Err(_) => b'-',
    });
    match &verdicts.collect::<Vec<_>>()[..] {
        b"00000011111" => Some("emptiness".into()),
        b"00001111111" => Some("javascript".into()),
        b"-----------" => Some("bools".into()),
        _ => None,
    }
}

/// Describes how a style writes null, false and true in a text, and how much else it writes as JavaScript does.
fn style(style: &PrintStyle) -> Data {
    /// A style has a likeness if it agrees with JSON on its sample, and on those before it.
    const LIKENESS: [(&str, &str); 4] = [
        ("ints", "0.0001"),
        ("fractions", "0.30000000000000004"),
        ("numbers", "1e20"),
        ("json", r#"{"1":[null,true,"é\n'"],"b":2.0,"a":1e-7}"#),
    ];
    let embedded = |style, sample| {
        let (mut text, mut meter) = (String::new(), Meter::unmetered(&Limits::DEFAULT));
        Printer::new(&mut text, style, &mut meter)
            .embedded(Data::from_json(sample).ok()?.to_value())
            .ok()
            .map(|()| text)
    };
    let agrees = |sample| embedded(style, sample) == embedded(&JSON, sample);
    let likeness = LIKENESS.iter().take_while(|it| agrees(it.1)).last();
    Data::list([
        style.embedded_null.map_or(Data::Null, Data::from),
        style.bools[0].into(),
        style.bools[1].into(),
        likeness.map_or("ints", |it| it.0).into(),
    ])
}
