//! Works out the fingerprint of a program's result, by describing how each of its secret parts was computed.

use super::{Evaluation, Fingerprinter, is_seal};
use crate::analysis::{Secrets, Taint, Taints};
use crate::ir::{Chain, Expr, Link, Op, Path, Payload, Text};
use crate::program::Program;
use crate::runtime::Scratch;
use crate::tools::explain::mask_unlisted;
use crate::value::{Data, Key};

impl Fingerprinter {
    /// Returns the fingerprint of `value`, the result of `program`. `shown` is the same with its secrets masked.
    pub fn of_result(
        &mut self,
        program: &Program,
        evaluation: Evaluation<'_>,
        value: &Data,
        shown: &Data,
    ) -> Data {
        let compiled = program.compiled();
        let mut recipes = Recipes {
            fingerprinter: self,
            program,
            evaluation,
            taints: Taints::of(&compiled.root, evaluation.secrets),
            secret_by_use: Taints::of(&compiled.root, &Secrets::none()),
            may_be_secret_operand: false,
            fuel: compiled.limits.fuel,
        };
        recipes.of_result(&compiled.root, value, shown)
    }

    /// Returns a fingerprint of all that `program` reads, for one whose source holds a secret and so has no recipe.
    pub fn of_reads(&mut self, program: &Program, evaluation: Evaluation<'_>) -> Data {
        let mut open = vec![&program.compiled().root];
        let mut reads = Vec::new();
        while let Some(expr) = open.pop() {
            match &expr.op {
                Op::Path(path) if path.slot == 0 => reads.push(self.of_path(evaluation, path)),
                _ => open.extend(expr.children()),
            }
        }
        Data::list(reads)
    }

    fn of_path(&mut self, evaluation: Evaluation<'_>, path: &Path) -> Data {
        let mut look_up = |keys: &[Key]| {
            self.look_up(
                evaluation,
                &keys.iter().map(Key::segment).collect::<Vec<_>>(),
            )
        };
        let direct = look_up(&path.keys);
        let detours = (path.access.detours)(&path.keys);
        if detours.is_empty() || !is_seal(&direct) {
            return direct;
        }
        let all: Vec<_> = [direct]
            .into_iter()
            .chain(detours.iter().map(|keys| look_up(keys)))
            .collect();
        self.seal(all)
    }
}

struct Recipes<'r> {
    fingerprinter: &'r mut Fingerprinter,
    program: &'r Program,
    evaluation: Evaluation<'r>,
    taints: Taints,
    /// The literals and paths that are secret only because a filter of the host's takes them as a secret.
    secret_by_use: Taints,
    /// Whether the part at hand lies in a chain that has such a filter.
    may_be_secret_operand: bool,
    /// The fuel that is left for evaluating public parts.
    fuel: u64,
}

impl Recipes<'_> {
    fn of_result(&mut self, expr: &Expr, value: &Data, shown: &Data) -> Data {
        match (&expr.op, value, shown) {
            _ if shown.as_str() == Some(Secrets::MASK) => self.of(expr),
            _ if value.address() == shown.address() => value.clone(),
            (Op::List(items), Data::List(values), Data::List(shown)) => {
                let parts = items.iter().zip(values.iter().zip(shown.iter()));
                Data::list(parts.map(|(item, (value, shown))| self.of_result(item, value, shown)))
            }
            (Op::Map(entries), Data::Map(values), Data::Map(shown)) => {
                Data::map(entries.iter().filter_map(|(key, item)| {
                    let key = key.as_str();
                    Some((key, self.of_result(item, values.get(key)?, shown.get(key)?)))
                }))
            }
            _ => value.clone(),
        }
    }

    fn of(&mut self, expr: &Expr) -> Data {
        match &expr.op {
            Op::Const(_) | Op::Path(_) if self.secret_by_use.get(expr.id) != Taint::Clear => {
                self.seal("secret", [])
            }
            Op::Const(constant) => constant.clone(),
            Op::Path(path) if path.slot == 0 => self.fingerprinter.of_path(self.evaluation, path),
            Op::Path(path) => {
                let keys = path
                    .keys
                    .iter()
                    .map(|key| super::step_as_data(&key.segment()));
                self.seal(
                    "bound",
                    [Data::Int(path.slot.into())].into_iter().chain(keys),
                )
            }
            _ if let Some(value) = self.public_value(expr) => value,
            Op::List(items) => Data::list(items.iter().map(|item| self.of(item))),
            Op::Map(entries) => Data::map(
                entries
                    .iter()
                    .map(|(key, item)| (key.as_str(), self.of(item))),
            ),
            Op::Text(text) => self.of_text(expr, text),
            Op::Chain(chain) => self.of_chain(chain),
            Op::Logic(logic) => self.of_children(logic.connective.name, expr),
            Op::Choice(_) => self.of_children("if", expr),
        }
    }

    fn seal(&mut self, kind: &str, parts: impl IntoIterator<Item = Data>) -> Data {
        self.fingerprinter
            .seal([kind.into()].into_iter().chain(parts))
    }

    fn of_children(&mut self, kind: &str, expr: &Expr) -> Data {
        let parts: Vec<_> = expr
            .children()
            .into_iter()
            .map(|child| self.of(child))
            .collect();
        self.seal(kind, parts)
    }

    /// Short public pieces are joined, so it does not matter which of them the file has as literal text.
    #[inline(never)]
    fn of_text(&mut self, expr: &Expr, text: &Text) -> Data {
        const LONGEST_JOINED: usize = 4096;
        if self.may_be_secret_operand && self.secret_by_use.get(expr.id) != Taint::Clear {
            return self.of_children("text", expr);
        }
        let mut parts = Vec::new();
        let mut public = String::new();
        for (literal, part) in &text.parts {
            public += literal;
            match self.of(part) {
                Data::Int(int) => public += &int.to_string(),
                ref part @ Data::Str(ref piece)
                    if piece.len() <= LONGEST_JOINED && !is_seal(part) =>
                {
                    public += piece
                }
                other => parts.extend([std::mem::take(&mut public).as_str().into(), other]),
            }
        }
        parts.push((public + &text.tail).as_str().into());
        self.seal("text", parts)
    }

    #[inline(never)]
    fn of_chain(&mut self, chain: &Chain) -> Data {
        let outer = self.may_be_secret_operand;
        self.may_be_secret_operand |= chain.links.iter().any(takes_secret);
        let mut parts = vec![self.of(&chain.first)];
        for link in &chain.links {
            let arguments = Data::list(link.args.iter().map(|argument| self.of(argument)));
            parts.extend([names_of(link), arguments]);
        }
        self.may_be_secret_operand = outer;
        self.seal("chain", parts)
    }

    /// Evaluates a part that no secret goes into, so that only its value counts and not how it is written.
    #[inline(never)]
    fn public_value(&mut self, expr: &Expr) -> Option<Data> {
        if self.evaluation.reads_unlisted
            || self.taints.get(expr.id) != Taint::Clear
            || !stands_alone(expr, u32::MAX)
        {
            return None;
        }
        let part = self.program.with_root(expr.clone());
        Scratch::with(|scratch| {
            let outcome = part.run_with_fuel(self.evaluation.context, scratch, self.fuel);
            self.fuel = self.fuel.saturating_sub(outcome.fuel);
            let value = outcome.result.and_then(|value| part.to_data(value)).ok()?;
            // The program may not have come to this part, which may therefore still read an unlisted member.
            mask_unlisted(&part, self.evaluation.context.into(), &value)
                .is_none()
                .then_some(value)
        })
    }
}

/// Returns whether `link` calls a filter of the host's that declares an operand secret.
fn takes_secret(link: &Link) -> bool {
    let Payload::Extension(filter) = &link.payload else {
        return false;
    };
    filter
        .args
        .iter()
        .chain([&filter.input])
        .any(|ty| !ty.secret_paths().is_empty())
}

/// Returns the names that say what `link` does.
fn names_of(link: &Link) -> Data {
    let more = match &link.payload {
        Payload::Extension(filter) => vec![filter.name()],
        Payload::Names(names) => names.iter().map(|name| name.as_str()).collect(),
        Payload::Operators(operators) => operators.iter().map(|operator| operator.name).collect(),
        _ => Vec::new(),
    };
    Data::list([link.function.name].into_iter().chain(more).map(Data::from))
}

/// Returns whether `expr` calls no filter of the host's, and reads only the context and the slots from `first_own` on.
fn stands_alone(expr: &Expr, first_own: u32) -> bool {
    match &expr.op {
        Op::Path(path) => path.slot == 0 || path.slot >= first_own,
        Op::Chain(chain) => {
            let link_stands_alone = |link: &Link| {
                let first_own = link
                    .binding
                    .as_ref()
                    .map_or(first_own, |binding| binding.slot.min(first_own));
                !matches!(link.payload, Payload::Extension(_))
                    && link
                        .args
                        .iter()
                        .all(|argument| stands_alone(argument, first_own))
            };
            stands_alone(&chain.first, first_own) && chain.links.iter().all(link_stands_alone)
        }
        _ => expr
            .children()
            .into_iter()
            .all(|child| stands_alone(child, first_own)),
    }
}
