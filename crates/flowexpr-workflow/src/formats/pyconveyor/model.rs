//! The model of a pipeline, which the check, the run and the editor all work from.
//!
//! Steps nest, but the model lists them flat, in the order of the file, since any expression may name any of them.
//! Reading never fails and reports nothing: what stands in a step's place but is none becomes [`StepKind::Malformed`].

use std::borrow::Cow;
use std::ops::Range;

use crate::document::{Content, Site};

/// The type of a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StepKind {
    Llm,
    Transform,
    Io,
    Validate,
    Http,
    Parallel,
    Condition,
    Ensemble,
    /// A member of an ensemble, which has no `type`.
    Member,
    /// A `type` that pyconveyor lacks, or one with a variable in it.
    Unknown,
    /// No step at all. The text says what was expected instead.
    Malformed(&'static str),
}

impl StepKind {
    pub const ALL: [(&str, Self); 8] = [
        ("llm", Self::Llm),
        ("transform", Self::Transform),
        ("io", Self::Io),
        ("validate", Self::Validate),
        ("http", Self::Http),
        ("parallel", Self::Parallel),
        ("condition", Self::Condition),
        ("ensemble", Self::Ensemble),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .find(|(known, _)| *known == name)
            .map(|&(_, kind)| kind)
    }
}

/// Where a step stands in its parent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Nesting {
    Top,
    /// Among the `steps` of a parallel step.
    Child,
    Then,
    Else,
    Member,
}

/// The keys of a `condition` step's branches, with the nesting of the steps in each.
pub(super) const BRANCHES: [(&str, Nesting); 2] =
    [("then", Nesting::Then), ("else", Nesting::Else)];

/// What the failure of a top-level step means for the run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnError {
    Raise,
    Continue,
    SkipRemaining,
}

impl OnError {
    pub const ALL: [(&str, Self); 3] = [
        ("raise", Self::Raise),
        ("continue", Self::Continue),
        ("skip_remaining", Self::SkipRemaining),
    ];
}

/// A step, or a member of an ensemble.
pub(super) struct Step<'d> {
    pub site: Site<'d>,
    pub kind: StepKind,
    pub parent: Option<usize>,
    pub nesting: Nesting,
    /// The positions of the steps directly inside it.
    inner: Vec<usize>,
}

impl<'d> Step<'d> {
    /// Returns the field that names the step. A member without a `name` goes by its `model`.
    pub fn name(&self) -> Option<Site<'d>> {
        if self.kind == StepKind::Member {
            filled(&self.site, "name").or_else(|| filled(&self.site, "model"))
        } else {
            self.site.given("name")
        }
    }

    /// Returns whether it is a `validate` step without a function, whose `condition` is the validation itself.
    pub fn is_assertion(&self) -> bool {
        self.kind == StepKind::Validate
            && filled(&self.site, "fn").is_none()
            && self.site.given("condition").is_some()
    }

    /// Returns the `condition` that decides whether the step runs.
    pub fn gate(&self) -> Option<Site<'d>> {
        self.site
            .given("condition")
            .filter(|_| !self.is_assertion() && self.kind != StepKind::Member)
    }

    /// Returns the key of the template that becomes the parameters of its task, if it is one field.
    pub fn params_key(&self) -> Option<&'static str> {
        match self.kind {
            StepKind::Llm | StepKind::Member => Some("vars"),
            StepKind::Transform | StepKind::Io | StepKind::Validate => Some("inputs"),
            _ => None,
        }
    }

    /// Returns whether its failure fails the parallel step or the ensemble around it.
    pub fn is_required(&self) -> bool {
        self.site.get("required").and_then(|it| it.as_bool()) != Some(false)
    }

    /// Returns its policy. One that is unknown counts as `raise`.
    pub fn on_error(&self) -> OnError {
        let written = self.site.str_at("on_error");
        OnError::ALL
            .iter()
            .find(|(name, _)| Some(*name) == written)
            .map_or(OnError::Raise, |&(_, policy)| policy)
    }
}

pub(super) struct Pipeline<'d> {
    pub top: Site<'d>,
    /// Every step at any depth, each before those inside it.
    pub steps: Vec<Step<'d>>,
    top_level: Vec<usize>,
}

impl<'d> Pipeline<'d> {
    pub fn read(top: &Site<'d>) -> Self {
        let mut pipeline = Self {
            top: top.clone(),
            steps: Vec::new(),
            top_level: Vec::new(),
        };
        pipeline.add_list(top.get("steps"), None, Nesting::Top);
        pipeline
    }

    /// Returns the positions of the steps that have this nesting in `parent`.
    pub fn steps_in(&self, parent: Option<usize>, nesting: Nesting) -> impl Iterator<Item = usize> {
        let inner = parent.map_or(&self.top_level, |parent| &self.steps[parent].inner);
        inner
            .iter()
            .copied()
            .filter(move |&at| self.steps[at].nesting == nesting)
    }

    /// Returns the step at `at` and those around it, innermost first.
    pub fn ancestors(&self, at: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(at, |&at| self.steps[at].parent)
    }

    fn add_list(&mut self, list: Option<Site<'d>>, parent: Option<usize>, nesting: Nesting) {
        let Some(list) = list else { return };
        if list.is_list() {
            for site in list.items() {
                self.add_step(site, parent, nesting);
            }
        } else {
            let wanted = if nesting == Nesting::Member {
                "a list of members"
            } else {
                "a list of steps"
            };
            self.push(list, StepKind::Malformed(wanted), parent, nesting);
        }
    }

    fn add_step(&mut self, site: Site<'d>, parent: Option<usize>, nesting: Nesting) {
        let kind = match site.node.get("type") {
            _ if !site.is_map() => StepKind::Malformed("a mapping"),
            _ if nesting == Nesting::Member => StepKind::Member,
            Some(name) => name
                .as_str()
                .and_then(StepKind::named)
                .unwrap_or(StepKind::Unknown),
            None => StepKind::Llm,
        };
        let at = Some(self.steps.len());
        self.push(site.clone(), kind, parent, nesting);
        match kind {
            StepKind::Parallel => self.add_list(site.get("steps"), at, Nesting::Child),
            StepKind::Ensemble => self.add_list(filled(&site, "members"), at, Nesting::Member),
            StepKind::Condition => {
                // A branch is one step or a list of them. One that is null or a string runs nothing.
                for (key, branch) in site
                    .entries()
                    .filter(|(_, value)| !value.is_null() && value.as_str().is_none())
                {
                    match BRANCHES.iter().find(|(name, _)| *name == key) {
                        Some(&(_, side)) if branch.is_list() => {
                            self.add_list(Some(branch), at, side)
                        }
                        Some(&(_, side)) => self.add_step(branch, at, side),
                        None => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn push(&mut self, site: Site<'d>, kind: StepKind, parent: Option<usize>, nesting: Nesting) {
        let at = self.steps.len();
        parent
            .map_or(&mut self.top_level, |parent| &mut self.steps[parent].inner)
            .push(at);
        self.steps.push(Step {
            site,
            kind,
            parent,
            nesting,
            inner: Vec::new(),
        });
    }
}

/// Returns whether the value is null, or an empty string, list or mapping.
pub(super) fn is_empty(site: &Site<'_>) -> bool {
    match site.node.content() {
        Content::List(items) => items.is_empty(),
        Content::Map(map) => map.iter().next().is_none(),
        _ => site.is_null() || site.as_str() == Some(""),
    }
}

/// Returns the field, unless it is absent, null or empty.
pub(super) fn filled<'d>(owner: &Site<'d>, key: &'d str) -> Option<Site<'d>> {
    owner.get(key).filter(|field| !is_empty(field))
}

/// Returns the span of each `${NAME}`. A run replaces these from its environment, which a check does not have.
pub(super) fn variables(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("${").filter_map(|(start, _)| {
        let name = &text[start + 2..];
        let length = name
            .find(['{', '}'])
            .filter(|&length| length > 0 && name[length..].starts_with('}'))?;
        Some(start..start + length + 3)
    })
}

pub(super) fn has_variable(text: &str) -> bool {
    variables(text).next().is_some()
}

/// Returns `text` with each variable overwritten by as many `$`, so that its brace cannot close a placeholder.
pub(super) fn blank_variables(text: &str) -> Cow<'_, str> {
    variables(text).fold(Cow::Borrowed(text), |mut masked, variable| {
        masked
            .to_mut()
            .replace_range(variable.clone(), &"$".repeat(variable.len()));
        masked
    })
}
