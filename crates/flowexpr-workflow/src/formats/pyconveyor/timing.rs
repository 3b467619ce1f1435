//! What one step can know of another's result. A reader of `None` comes after the last step.

use flowexpr::Data;

use super::fields::filled;
use super::outline::{Kind, Outline, Slot, Step};

impl<'d> Step<'d> {
    /// Whether it is a `validate` step whose `condition` is the check itself, and so no gate.
    pub fn is_assertion(&self) -> bool {
        self.kind == Some(Kind::Validate)
            && filled(&self.site, "fn").is_none()
            && filled(&self.site, "condition").is_some()
    }

    /// The expression in a condition field, without its braces.
    fn test(&self, key: &str) -> Option<&'d str> {
        let text = self.site.node.get(key)?.as_str()?;
        Some(text.trim().trim_start_matches("{{").trim_end_matches("}}").trim())
    }

    fn is(&self, key: &str, flag: bool) -> bool {
        self.site.node.get(key).is_some_and(|field| matches!(field.as_scalar(), Some(Data::Bool(it)) if *it == flag))
    }

    fn is_gated(&self) -> bool {
        filled(&self.site, "condition").is_some()
            && !self.is("condition", true)
            && !self.is_assertion()
            && self.slot != Slot::Member
    }
}

impl Outline<'_> {
    /// Why `step` cannot have finished when `reader` evaluates its expressions, if so.
    /// With a namesake, which comes later than `step`, only their order in the file counts.
    pub fn why_unfinished(&self, step: usize, reader: Option<usize>, has_namesake: bool) -> Option<&'static str> {
        if step > reader? {
            let is_beside = matches!(self.fork(step, reader), Some((Slot::Child | Slot::Member, _)));
            return Some(if is_beside { "it runs at the same time" } else { "it runs later" });
        }
        match self.fork(step, reader) {
            _ if has_namesake => None,
            None if Some(step) == reader => Some("it is this very step"),
            None => Some("it ends only after the steps inside it"),
            Some((Slot::Child | Slot::Member, _)) => Some("it runs at the same time"),
            Some((own, readers)) => (own != readers).then_some("it is in the other branch"),
        }
    }

    /// The slots in which the lineages of two steps part, unless one lies inside the other.
    fn fork(&self, step: usize, reader: Option<usize>) -> Option<(Slot, Slot)> {
        let [own, readers] = [Some(step), reader].map(|at| self.lineage(at).collect::<Vec<_>>());
        let (&own, &readers) = own.iter().rev().zip(readers.iter().rev()).find(|(own, readers)| own != readers)?;
        Some((self.steps[own].slot, self.steps[readers].slot))
    }

    /// Why the result of `step`, which has had its turn, may be null for `reader`, if so.
    pub fn why_null(
        &self,
        step: usize,
        reader: Option<usize>,
        is_tested: impl Fn(usize) -> bool,
    ) -> Option<&'static str> {
        if is_tested(step) {
            return None;
        }
        let target = &self.steps[step];
        if target.kind == Some(Kind::Condition)
            && let Some((_, taken)) = [("then", Slot::Else), ("else", Slot::Then)]
                .into_iter()
                .find(|(branch, _)| filled(&target.site, branch).is_none())
            && !self.is_known(target.test("if"), taken, reader)
        {
            return Some("one of its branches is empty");
        }
        let around_reader: Vec<_> = self.lineage(reader).collect();
        let mut own = self.lineage(Some(step)).take_while(|at| !around_reader.contains(at) && !is_tested(*at));
        own.find_map(|at| {
            let step = &self.steps[at];
            let policy = step.site.node.get("on_error").and_then(|policy| policy.as_str());
            match (step.slot, step.parent) {
                _ if step.is_gated() && !self.is_known(step.test("condition"), Slot::Then, reader) => {
                    Some("a 'condition' may skip it")
                }
                (Slot::Top, _) => (policy == Some("continue")).then_some("the run goes on after it fails"),
                (Slot::Child | Slot::Member, _) => {
                    step.is("required", false).then_some("it is not required to succeed")
                }
                (slot, Some(parent)) if !around_reader.contains(&parent) => {
                    (!self.is_known(self.steps[parent].test("if"), slot, reader))
                        .then_some("its branch may not be taken")
                }
                _ => None,
            }
        })
    }

    /// Whether `reader` runs only if `test` is true (for `Then`) or false (for `Else`), as its own conditions say.
    fn is_known(&self, test: Option<&str>, outcome: Slot, reader: Option<usize>) -> bool {
        let Some(test) = test else { return false };
        let implies = |own: Option<&str>, own_outcome| {
            let own = own.and_then(|own| if own_outcome == outcome { Some(own) } else { own.strip_prefix("not ") });
            let rest = own.and_then(|own| own.strip_prefix(test));
            rest.is_some_and(|rest| rest.is_empty() || own_outcome == Slot::Then && rest.starts_with(" and "))
        };
        self.lineage(reader).map(|at| &self.steps[at]).any(|step| {
            let branch_test = step.parent.filter(|_| matches!(step.slot, Slot::Then | Slot::Else));
            implies(step.test("condition"), Slot::Then)
                || implies(branch_test.and_then(|parent| self.steps[parent].test("if")), step.slot)
        })
    }
}
