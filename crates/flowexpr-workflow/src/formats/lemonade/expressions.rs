//! Compiles each condition and parameter, in the order in which a job evaluates them, and finds the conditions that
//! compile but are bound to fail.

use std::ops::Range;

use flowexpr::internals::suggest::quote;
use flowexpr::internals::tree;
use flowexpr::lemonade::{FutileGuard, Hazard, futile_guard};
use flowexpr::{Context, Data, Dialect, Engine, Error, Mode, Phase, Program};

use super::control_flow::{ControlFlow, Stage};
use super::divergences;
use super::model::Recipe;
use super::rules::{CONSTANT_FAULT, EAGER_GUARD, EXPR_SYNTAX};
use super::scope::Scope;
use crate::document::Site;
use crate::lint::Diagnostics;
use crate::lint::rules::PADDED_VALUE;

/// One `${path}` in a string.
pub(super) struct PathRead<'d> {
    source: &'d str,
    /// The span runs from the `$` to the `}`.
    pub span: Range<usize>,
    /// Its value or its error, if the recipe's own inputs decide that.
    pub input: Option<Result<Data, Error>>,
}

impl<'d> PathRead<'d> {
    /// Returns the reference with its `${` and `}`.
    pub fn written(&self) -> &'d str {
        &self.source[self.span.clone()]
    }

    pub fn path(&self) -> &'d str {
        &self.source[self.span.start + 2..self.span.end - 1]
    }

    pub fn root(&self) -> &'d str {
        self.path().split('.').next().unwrap_or_default()
    }

    pub fn root_span(&self) -> Range<usize> {
        self.span.start + 2..self.span.start + 2 + self.root().len()
    }

    pub fn is_whole_string(&self) -> bool {
        self.span.len() == self.source.len()
    }
}

pub(super) fn check_expressions<'d>(
    diagnostics: &mut Diagnostics<'d>,
    recipe: &Recipe<'d>,
    flow: Option<&ControlFlow>,
) {
    let steps = &recipe.steps;
    let inputs = recipe.inputs.as_ref();
    let engine = diagnostics.profile.engine(Dialect::Lemonade);
    let host_roots = diagnostics
        .profile
        .roots
        .iter()
        .map(|(name, _)| name.as_str());
    let mut checker = ExpressionChecker {
        diagnostics,
        engine: &engine,
        scope: Scope::new(&engine, steps, inputs, host_roots, flow),
    };
    for (at, step) in steps.iter().enumerate() {
        if let Some(when) = &step.when {
            checker.condition(when, at, Stage::Reached);
        }
        if let Some(params) = &step.params {
            params.for_each_leaf(&mut |leaf| checker.parameter(leaf, at));
        }
        checker.scope.complete(at);
        for when in step.branch.iter().flat_map(|case| &case.when) {
            checker.condition(when, at, Stage::Succeeded);
        }
    }
}

struct ExpressionChecker<'w, 'd> {
    diagnostics: &'w mut Diagnostics<'d>,
    engine: &'w Engine,
    scope: Scope<'w, 'd>,
}

impl<'d> ExpressionChecker<'_, 'd> {
    fn condition(&mut self, site: &Site<'d>, step: usize, stage: Stage) {
        self.diagnostics
            .show(site, || self.scope.view(Mode::Condition));
        let program = self
            .diagnostics
            .compile(self.engine, Mode::Condition, site, |_| EXPR_SYNTAX.code);
        if let (Stage::Reached, Some(text)) = (stage, site.as_str()) {
            // A condition that does not compile counts as one operand, so that it causes no further finding.
            let parts = |program| {
                tree(program)
                    .conjuncts()
                    .iter()
                    .filter_map(|part| text.get(part.span()))
                    .collect()
            };
            self.scope.conjuncts[step] = program.as_ref().map_or(vec![text], parts);
        }
        if let Some(program) = program {
            let reads = self.check_reads(&program, site, step, stage);
            check_guards(self.diagnostics, site, &program);
            check_constant_fault(self.diagnostics, self.engine, site, &reads);
            divergences::check_comparisons(self.diagnostics, site, &program, &reads);
        }
    }

    fn parameter(&mut self, site: &Site<'d>, step: usize) {
        if !site.text().contains("${") {
            return;
        }
        self.diagnostics
            .show(site, || self.scope.view(Mode::Template));
        // The server does not look at parameters when it creates the job.
        let program = self.diagnostics.compile_in_phase(
            Phase::Run,
            self.engine,
            Mode::Template,
            site,
            |_| EXPR_SYNTAX.code,
        );
        let Some(program) = program else { return };
        let reads = self.check_reads(&program, site, step, Stage::Started);
        divergences::check_embedding(self.diagnostics, site, &reads);
        if let [read] = &reads[..]
            && !read.is_whole_string()
            && site.text().trim() == read.written()
            && !matches!(read.input, Some(Ok(Data::Str(_))))
        {
            self.diagnostics
                .report_in(
                    &PADDED_VALUE,
                    site,
                    read.span.clone(),
                    "the white space around this turns it into text",
                )
                .help(["a value keeps its type only if its reference is the whole string"]);
        }
    }

    /// Checks the references of `program`, and returns them.
    fn check_reads(
        &mut self,
        program: &Program,
        site: &Site<'d>,
        step: usize,
        stage: Stage,
    ) -> Vec<PathRead<'d>> {
        let source = site.text();
        let read = |path: Range<usize>| {
            let read = PathRead {
                source,
                span: path.start - 2..path.end + 1,
                input: None,
            };
            PathRead {
                input: self.scope.input(&read),
                ..read
            }
        };
        let reads: Vec<_> = program
            .references()
            .iter()
            .map(|reference| read(reference.span()))
            .collect();
        self.scope
            .check(self.diagnostics, site, &reads, step, stage);
        divergences::check_integers(self.diagnostics, site, &reads);
        reads
    }
}

/// Reports a test for null or zero that does not protect the other operand of its `&&` or `||`.
fn check_guards(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>, condition: &Program) {
    let Some(FutileGuard { span, path, hazard }) = futile_guard(condition) else {
        return;
    };
    let value = if hazard == Hazard::Null {
        "null"
    } else {
        "zero"
    };
    let message = format!(
        "`&&` and `||` evaluate both sides, so this fails when {} is {value}",
        quote(&path)
    );
    diagnostics
        .report_in(&EAGER_GUARD, site, span, message)
        .at_run()
        .help([
            "make the test a `branch` case of its own, which jumps away before this is evaluated",
        ]);
}

/// Reports a condition that fails on any data, by trying it with a literal in place of each reference. Every operator
/// that takes anything takes numbers or strings, so it is enough that both fail alike.
fn check_constant_fault(
    diagnostics: &mut Diagnostics<'_>,
    engine: &Engine,
    site: &Site<'_>,
    reads: &[PathRead<'_>],
) {
    let fault_with = |stand_in: &str| {
        let mut source = site.as_str()?.to_owned();
        for PathRead { span, .. } in reads {
            source.replace_range(
                span.clone(),
                &(stand_in.to_owned() + &" ".repeat(span.len() - stand_in.len())),
            );
        }
        engine.condition(&source).ok()?.test(&Context::new()).err()
    };
    let Some(fault) = fault_with("1") else { return };
    if let Some(span) = fault.span()
        && fault_with("''")
            .is_some_and(|other| other.kind() == fault.kind() && other.span() == fault.span())
    {
        diagnostics
            .report_in(
                &CONSTANT_FAULT,
                site,
                span,
                format!("this always fails: {}", fault.message()),
            )
            .at_run();
    }
}
