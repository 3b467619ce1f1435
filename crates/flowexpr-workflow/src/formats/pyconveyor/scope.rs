//! What one step can know of another's result. A reader of `None` comes after the last step.

use flowexpr::{Assistant, Data, Mode};

use super::PipelineChecker;
use super::fields::filled;
use super::model::{Kind, Pipeline, Placement, Step};
use crate::document::site::Site;
use crate::lint::view::{Name, View};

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
            && self.placement != Placement::Member
    }
}

impl Pipeline<'_> {
    /// Why `step` cannot have finished when `reader` evaluates its expressions, if so.
    /// With a namesake, which comes later than `step`, only their order in the file counts.
    pub fn why_unfinished(&self, step: usize, reader: Option<usize>, has_namesake: bool) -> Option<&'static str> {
        if step > reader? {
            let is_beside = matches!(self.fork(step, reader), Some((Placement::Child | Placement::Member, _)));
            return Some(if is_beside { "it runs at the same time" } else { "it runs later" });
        }
        match self.fork(step, reader) {
            _ if has_namesake => None,
            None if Some(step) == reader => Some("it is this very step"),
            None => Some("it ends only after the steps inside it"),
            Some((Placement::Child | Placement::Member, _)) => Some("it runs at the same time"),
            Some((own, readers)) => (own != readers).then_some("it is in the other branch"),
        }
    }

    /// The slots in which the ancestorss of two steps part, unless one lies inside the other.
    fn fork(&self, step: usize, reader: Option<usize>) -> Option<(Placement, Placement)> {
        let [own, readers] = [Some(step), reader].map(|at| self.ancestors(at).collect::<Vec<_>>());
        let (&own, &readers) = own.iter().rev().zip(readers.iter().rev()).find(|(own, readers)| own != readers)?;
        Some((self.steps[own].placement, self.steps[readers].placement))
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
            && let Some((_, taken)) = [("then", Placement::Else), ("else", Placement::Then)]
                .into_iter()
                .find(|(branch, _)| filled(&target.site, branch).is_none())
            && !self.is_known(target.test("if"), taken, reader)
        {
            return Some("one of its branches is empty");
        }
        let around_reader: Vec<_> = self.ancestors(reader).collect();
        let mut own = self.ancestors(Some(step)).take_while(|at| !around_reader.contains(at) && !is_tested(*at));
        own.find_map(|at| {
            let step = &self.steps[at];
            let policy = step.site.node.get("on_error").and_then(|policy| policy.as_str());
            match (step.placement, step.parent) {
                _ if step.is_gated() && !self.is_known(step.test("condition"), Placement::Then, reader) => {
                    Some("a 'condition' may skip it")
                }
                (Placement::Top, _) => (policy == Some("continue")).then_some("the run goes on after it fails"),
                (Placement::Child | Placement::Member, _) => {
                    step.is("required", false).then_some("it is not required to succeed")
                }
                (placement, Some(parent)) if !around_reader.contains(&parent) => {
                    (!self.is_known(self.steps[parent].test("if"), placement, reader))
                        .then_some("its branch may not be taken")
                }
                _ => None,
            }
        })
    }

    /// Whether `reader` runs only if `test` is true (for `Then`) or false (for `Else`), as its own conditions say.
    fn is_known(&self, test: Option<&str>, outcome: Placement, reader: Option<usize>) -> bool {
        let Some(test) = test else { return false };
        let implies = |own: Option<&str>, own_outcome| {
            let own = own.and_then(|own| if own_outcome == outcome { Some(own) } else { own.strip_prefix("not ") });
            let rest = own.and_then(|own| own.strip_prefix(test));
            rest.is_some_and(|rest| rest.is_empty() || own_outcome == Placement::Then && rest.starts_with(" and "))
        };
        self.ancestors(reader).map(|at| &self.steps[at]).any(|step| {
            let branch_test = step.parent.filter(|_| matches!(step.placement, Placement::Then | Placement::Else));
            implies(step.test("condition"), Placement::Then)
                || implies(branch_test.and_then(|parent| self.steps[parent].test("if")), step.placement)
        })
    }
}

impl<'d> PipelineChecker<'_, 'd> {
    pub fn show(&mut self, site: &Site<'d>, mode: Mode, reader: Option<usize>) {
        let (engine, pipeline) = (&self.engine, self.pipeline);
        self.diagnostics
            .show(site, || View::of_expression(Assistant::new(engine.clone(), mode), names(pipeline, reader)));
    }
}

/// Each step, with its children and the keys of a schema that is written in place.
fn names(pipeline: &Pipeline<'_>, reader: Option<usize>) -> Vec<Name> {
    let step = |keys: &[&str], at: usize, has_namesake| {
        let node = pipeline.steps[at].site.node;
        let id = node.get("name").or_else(|| node.get("model")).unwrap_or(node);
        Name::step(keys, id.span(), pipeline.why_unfinished(at, reader, has_namesake).is_none())
    };
    let mut names = Vec::new();
    for name in pipeline.names() {
        let [first, ref namesakes @ ..] = *pipeline.named(name) else { continue };
        names.push(step(&["steps", name], first, !namesakes.is_empty()));
        let children = pipeline.children(name).into_iter().flat_map(|children| &children.by_name);
        names.extend(children.map(|(child, &at)| step(&["steps", name, child], at, false)));
        let fields = pipeline.steps[first].site.get("schema").into_iter().flat_map(|schema| schema.entries());
        names.extend(fields.map(|(key, field)| Name::data(&["steps", name, key], field.at_key().node.span(), true)));
    }
    names
}
