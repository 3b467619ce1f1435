//! Checks conditions and templates, and what they read of `steps`: whether the step exists, has finished, and has a
//! result.
//!
//! Each placeholder is compiled alone, so that one fault does not hide the next.

use std::collections::HashSet;
use std::ops::Range;

use flowexpr::internals::{Reference, tree};
use flowexpr::{
    Assistant, Data, Dialect, Error, ErrorKind, Function, Mode, Program, Value, pyconveyor,
};
use unicode_normalization::{IsNormalized, is_nfc, is_nfkc_quick};

use super::check::PipelineChecker;
use super::fields::{expect, is_python_object, listing, quote, text_of};
use super::model::{Nesting, blank_variables, has_variable};
use super::rules::{
    EXPR_ARITY, EXPR_FORBIDDEN, EXPR_SYNTAX, UNFINISHED_STEP, UNKNOWN_CHILD, UNKNOWN_FIELD,
    UNKNOWN_FUNCTION, UNKNOWN_ROOT, UNKNOWN_STEP,
};
use crate::document::site::Site;
use crate::lint::Finding;
use crate::lint::rules::{HOST_DIFFERS, LIMIT, MAYBE_SKIPPED};
use crate::lint::view::View;

/// When pyconveyor checks a field's syntax against its whitelist. If it never does, a fault shows only in a run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Whitelisting {
    AtLoad,
    Never,
}

/// A string that holds expressions.
struct ExpressionString<'s, 'd> {
    site: &'s Site<'d>,
    text: &'d str,
    /// The step that evaluates it. `None` comes after the last step.
    reader: Option<usize>,
    is_condition: bool,
    whitelisting: Whitelisting,
    /// The messages given for it so far, so that a name that is wrong twice is one finding.
    reported: HashSet<String>,
}

impl ExpressionString<'_, '_> {
    /// Notes `message`, and returns whether it is new for this string.
    fn first_report_of(&mut self, message: &str) -> bool {
        self.reported.insert(message.to_owned())
    }
}

/// One step that a reference reaches. `steps.read.quick.title` reaches two.
struct StepRead<'r> {
    step: usize,
    name: &'r str,
    span: Range<usize>,
    /// Whether the reference goes on into the result, which fails if that is null.
    goes_inside: bool,
    /// Whether other steps have its name, so that the result may be theirs.
    has_namesake: bool,
}

/// Returns the code of the rule under which an error of the compiler is reported.
fn code_of(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::Forbidden => EXPR_FORBIDDEN.code,
        ErrorKind::UnknownFunction => UNKNOWN_FUNCTION.code,
        ErrorKind::Arity => EXPR_ARITY.code,
        ErrorKind::UnknownName => UNKNOWN_ROOT.code,
        ErrorKind::Limit => LIMIT.code,
        _ => EXPR_SYNTAX.code,
    }
}

fn shifted(span: &Range<usize>, by: usize) -> Range<usize> {
    span.start + by..span.end + by
}

fn divergence_message(behaviour: &str) -> String {
    format!("pyconveyor 1.10 {behaviour}.")
}

impl<'d> PipelineChecker<'_, 'd> {
    /// Tells an editor whose caret is at `site` what it may offer there.
    fn show(&mut self, site: &Site<'d>, mode: Mode, reader: Option<usize>) {
        self.diagnostics.show(site, || {
            View::of_expression(
                Assistant::new(self.engine.clone(), mode),
                self.names.offered(self.pipeline, reader),
            )
        });
    }

    /// Warns that pyconveyor itself has another `behaviour` for the value at `site`.
    pub fn differs(&mut self, site: &Site<'d>, behaviour: &str) -> &mut Finding {
        self.diagnostics
            .report(&HOST_DIFFERS, site, divergence_message(behaviour))
    }

    /// Checks a condition, and returns whether it is a sound test, neither blank nor faulty.
    pub fn condition(&mut self, site: &Site<'d>, reader: usize) -> bool {
        let text = match site.node.as_scalar() {
            Some(Data::Null) => return false,
            Some(Data::Bool(_)) => return true,
            Some(Data::Str(text)) if text.is_empty() => return false,
            Some(Data::Str(text)) => &**text,
            _ => return expect(self.diagnostics, site, false, "an expression or a boolean"),
        };
        self.show(site, Mode::Condition, Some(reader));
        if self.diagnostics.is_for_editor() {
            return false;
        }
        let mut source = ExpressionString {
            site,
            text,
            reader: Some(reader),
            is_condition: true,
            whitelisting: Whitelisting::AtLoad,
            reported: HashSet::new(),
        };
        if !has_variable(text) {
            if !self.expression(&mut source, 0..text.len(), Mode::Condition) {
                return false;
            }
            self.diagnostics
                .compile(&self.engine, Mode::Condition, site, code_of);
        }
        if text.trim_start().starts_with("{{") {
            self.differs(site, "refuses a condition in '{{ }}'")
                .help(["Leave the braces out."]);
        } else if text.starts_with([' ', '\t']) {
            self.differs(site, "refuses a condition that starts with a space");
        }
        true
    }

    /// Checks each string at or below `field`.
    pub fn template(
        &mut self,
        field: &Site<'d>,
        reader: Option<usize>,
        whitelisting: Whitelisting,
    ) {
        self.python_objects(field);
        field.for_each_leaf(&mut |site| {
            if self.diagnostics.is_for_editor() {
                self.show(site, Mode::Template, reader);
            } else if let Some(text) = site.as_str().filter(|text| text.contains("{{")) {
                self.template_string(ExpressionString {
                    site,
                    text,
                    reader,
                    is_condition: false,
                    whitelisting,
                    reported: HashSet::new(),
                });
            }
        });
    }

    /// Warns of each value and key at or below `site` that JSON lacks.
    fn python_objects(&mut self, site: &Site<'d>) {
        if is_python_object(site.node) {
            self.differs(
                site,
                "hands this on as a Python object that JSON lacks, where a task has plain data",
            )
            .help(["Put it in quotes, without a tag, if it is text."]);
        }
        for item in site.items() {
            self.python_objects(&item);
        }
        for (_, value) in site.entries() {
            if value.key.and_then(text_of).is_none() {
                self.differs(&value.at_key(), "does not read this key as a string")
                    .help(["Put it in quotes."]);
            }
            self.python_objects(&value);
        }
    }

    /// Checks each placeholder of a string, except for those that hold a variable.
    fn template_string(&mut self, mut source: ExpressionString<'_, 'd>) {
        let site = source.site;
        let text = source.text;
        let blanked = blank_variables(text);
        let mut all_compile = true;
        let mut count = 0;
        let mut end = 0;
        for inside in pyconveyor::placeholders(&blanked) {
            count += 1;
            end = inside.end + 2;
            let is_known = blanked[inside.clone()] == text[inside.clone()];
            all_compile &= is_known && self.expression(&mut source, inside, Mode::Expr);
        }
        // Compiling the whole string adds the warnings and lints that all formats share.
        if all_compile {
            self.diagnostics
                .compile(&self.engine, Mode::Template, site, code_of);
        }
        let is_whole = count == 1 && end == text.trim_end().len();
        if !is_whole && blanked.trim_start().starts_with("{{") && blanked.trim_end().ends_with("}}")
        {
            self.differs(site, "takes a string that starts with '{{' and ends with '}}' for one expression, and fails")
                .at_run()
                .help(["Put some text before the first placeholder or after the last."]);
        }
    }

    /// Checks the bytes `part` of the source, and returns whether they compile.
    fn expression(
        &mut self,
        source: &mut ExpressionString<'_, 'd>,
        part: Range<usize>,
        mode: Mode,
    ) -> bool {
        let compiled = self
            .engine
            .compile(mode, Value::Str(&source.text[part.clone()]));
        match &compiled {
            Ok(program) => self.check_program(source, program, part.start),
            Err(error) => self.report_error(source, error, part),
        }
        compiled.is_ok()
    }

    /// Checks a program that was compiled from the source at the byte `start`.
    fn check_program(
        &mut self,
        source: &mut ExpressionString<'_, 'd>,
        program: &Program,
        start: usize,
    ) {
        let mut references = program.references();
        for span in references
            .iter_mut()
            .flat_map(|reference| &mut reference.spans)
        {
            *span = shifted(span, start);
            let key = &source.text[span.clone()];
            if !key.starts_with('[') && is_folded(key) {
                self.differs_in(
                    source,
                    span.clone(),
                    "folds this name to another; write it as [\"name\"]",
                );
            }
        }
        let containers = tree(program)
            .calls()
            .filter(|(name, _)| matches!(*name, "len" | "in" | "not in"));
        let containers = containers
            .filter_map(|(_, operands)| Some(shifted(operands.last()?, start)))
            .collect();
        references.retain(|reference| reference.key(0) == Some("steps"));
        self.check_step_reads(source, &references, &containers);
        for (span, behaviour) in pyconveyor::divergences(program) {
            self.differs_in(source, shifted(&span, start), behaviour);
        }
    }

    /// Warns that pyconveyor itself has another `behaviour` for the bytes `span` of the source.
    fn differs_in(
        &mut self,
        source: &mut ExpressionString<'_, 'd>,
        span: Range<usize>,
        behaviour: &str,
    ) {
        if source.first_report_of(behaviour) {
            self.diagnostics
                .report_in(
                    &HOST_DIFFERS,
                    source.site,
                    span,
                    divergence_message(behaviour),
                )
                .at_run();
        }
    }

    /// Reports why the bytes `part` of the source do not compile, in pyconveyor's words.
    fn report_error(
        &mut self,
        source: &mut ExpressionString<'_, 'd>,
        error: &Error,
        part: Range<usize>,
    ) {
        let span = error
            .span()
            .map_or(part.clone(), |span| shifted(&span, part.start));
        let token = &source.text[span.clone()];
        let is_root = error.kind() == ErrorKind::UnknownName;
        let cause = if is_root {
            format!("{} is not a valid root", quote(token))
        } else {
            error.message().to_owned()
        };
        let message = format!("Expression error: {cause}.");
        if !source.first_report_of(&message) {
            return;
        }
        let near = match error.kind() {
            ErrorKind::UnknownName => self.did_you_mean(token, pyconveyor::ROOTS),
            ErrorKind::UnknownFunction => {
                let helpers = Dialect::Pyconveyor
                    .functions()
                    .iter()
                    .flat_map(|(_, group)| *group)
                    .map(Function::name);
                self.did_you_mean(token, helpers)
            }
            _ => None,
        };
        let mut diagnostic = error.diagnostic().clone();
        if near.is_some() || is_root {
            diagnostic.help = near.into_iter().map(|hint| hint.text).collect();
        }
        if let Some(fix) = &mut diagnostic.fix {
            fix.span = shifted(&fix.span, part.start);
        }
        diagnostic.code = code_of(error).into();
        diagnostic.message = message;
        diagnostic.source = source.text.into();
        diagnostic.span = span;
        let finding = self.diagnostics.forward(diagnostic, source.site);
        if is_root || error.kind() == ErrorKind::Arity || source.whitelisting == Whitelisting::Never
        {
            finding.at_run();
        }
    }

    /// Checks the `references` to `steps` of one expression. `containers` are the spans that `len` measures or `in`
    /// searches.
    fn check_step_reads(
        &mut self,
        source: &mut ExpressionString<'_, 'd>,
        references: &[Reference],
        containers: &HashSet<Range<usize>>,
    ) {
        let reads: Vec<_> = references
            .iter()
            .flat_map(|path| self.follow(source, path, containers.contains(&path.span())))
            .collect();
        // The outcome of a test is not followed, since an author who looks at a result has thought of null.
        let looked_at: HashSet<_> = reads
            .iter()
            .filter(|read| !read.goes_inside)
            .map(|read| read.step)
            .collect();
        for read in &reads {
            let is_tested = |step| {
                let mut around = self
                    .pipeline
                    .ancestors(source.reader)
                    .map(Some)
                    .chain([None]);
                looked_at.contains(&step)
                    || around.any(|owner| self.tested.contains(&(owner, step)))
            };
            let name = quote(read.name);
            let unfinished =
                self.pipeline
                    .why_unfinished(read.step, source.reader, read.has_namesake);
            let (rule, message, help) = if let Some(cause) = unfinished {
                (
                    &UNFINISHED_STEP,
                    format!("Step {name} has no result here: {cause}."),
                    None,
                )
            } else if read.goes_inside
                && !read.has_namesake
                && let Some(cause) = self.pipeline.why_null(read.step, source.reader, is_tested)
            {
                let help = format!(
                    "Test it first, with '{} is not none'.",
                    &source.text[read.span.clone()]
                );
                (
                    &MAYBE_SKIPPED,
                    format!("Reading into step {name} fails when its result is null: {cause}."),
                    Some(help),
                )
            } else {
                continue;
            };
            if source.first_report_of(&message) {
                self.diagnostics
                    .report_in(rule, source.site, read.span.clone(), message)
                    .at_run()
                    .help(help);
            }
        }
        if source.is_condition {
            // A top-level assertion protects every later step, since the run ends if it fails.
            let holds_onwards = |&reader: &usize| {
                self.pipeline.steps[reader].is_assertion()
                    && self.pipeline.steps[reader].nesting == Nesting::Top
            };
            let owner = source.reader.filter(|reader| !holds_onwards(reader));
            self.tested
                .extend(reads.iter().map(|read| (owner, read.step)));
        }
    }

    /// Reports the names in `reference` that lead nowhere, and returns the steps that it reaches.
    fn follow<'r>(
        &mut self,
        source: &mut ExpressionString<'_, 'd>,
        reference: &'r Reference,
        is_container: bool,
    ) -> Vec<StepRead<'r>> {
        let pipeline = self.pipeline;
        let names = self.names;
        let text = source.text;
        let spans = &reference.spans;
        let Some(name) = reference.key(1) else {
            return Vec::new();
        };
        let Some(&step) = names.named(name).first() else {
            self.report_undefined(source, name, spans[1].clone());
            return Vec::new();
        };
        let dotted = |at: usize| {
            reference
                .key(at)
                .filter(|_| !text[spans[at].clone()].starts_with('['))
        };
        // The segment `named_at` names the step, and the path to its result ends with the segment `ends_at`.
        let read = |step, name, named_at: usize, ends_at: usize| StepRead {
            step,
            name,
            span: spans[0].start..spans[named_at].end,
            goes_inside: spans.len() > ends_at + 1 || text[spans[ends_at].end..].starts_with('['),
            has_namesake: names.named(name).len() > 1,
        };
        let children = names.children(name);
        let child_at = |at| children?.by_name.get(reference.key(at)?).copied();
        if let Some(member) = dotted(2)
            && let Some(&listed) = names.named(&format!("{name}.{member}")).first()
        {
            let behaviour = "does not find an ensemble's member after a dot, only as steps[\"ENSEMBLE.MEMBER\"]";
            self.differs_in(source, spans[2].clone(), behaviour);
            return vec![read(listed, member, 2, 2)];
        }
        if let Some(field) = dotted(2)
            && let Some(fields) = self.fields.lacking(name, field)
        {
            let message = format!(
                "Reference error: step {} has no field {}.",
                quote(name),
                quote(field)
            );
            if source.first_report_of(&message) {
                let near = self.did_you_mean(field, fields.iter().copied());
                self.diagnostics
                    .report_name_in(&UNKNOWN_FIELD, source.site, spans[2].clone(), message, near)
                    .at_run()
                    .help(listing("Defined fields", fields.iter().copied()));
            }
            return Vec::new();
        }
        let is_wrapped = dotted(2) == Some("value") && child_at(2).is_none();
        let schema = pipeline.steps[step].site.node.get("schema");
        if is_wrapped && schema.is_none_or(|schema| schema.get("value").is_none()) {
            let behaviour = "reads '.value' as a key of the step's result; without '.value' both give the result";
            self.differs_in(source, spans[2].clone(), behaviour);
        }
        // `inner` is the position of the first key inside the step's result.
        let inner = if is_wrapped { 3 } else { 2 };
        let mut reads = vec![read(step, name, 1, inner - 1)];
        match (reference.key(inner), child_at(inner), children) {
            (Some(key), Some(child), _) => reads.push(read(child, key, inner, inner)),
            (Some(key), None, Some(children)) if !children.is_open => {
                let rule = if inner == 2 && dotted(2).is_some() {
                    &UNKNOWN_STEP
                } else {
                    &UNKNOWN_CHILD
                };
                let message = format!(
                    "Reference error: step {} is not defined in {}.",
                    quote(key),
                    quote(name)
                );
                if source.first_report_of(&message) {
                    let known = || children.by_name.keys().copied();
                    let near = self.did_you_mean(key, known());
                    let defined = listing("Defined steps", known());
                    let finding = self.diagnostics.report_name_in(
                        rule,
                        source.site,
                        spans[inner].clone(),
                        message,
                        near,
                    );
                    finding.at_run().help(defined);
                }
                reads.clear();
            }
            (None, _, Some(children)) if !children.is_open && is_container => {
                self.differs_in(
                    source,
                    reference.span(),
                    "can neither measure nor search a parallel step's result",
                );
            }
            _ => {}
        }
        reads
    }

    /// Reports a read of a step that the pipeline does not define.
    fn report_undefined(
        &mut self,
        source: &mut ExpressionString<'_, 'd>,
        name: &str,
        span: Range<usize>,
    ) {
        let message = format!("Reference error: step {} is not defined.", quote(name));
        if !source.first_report_of(&message) || self.names.may_expand_to(name) {
            return;
        }
        let near = self.did_you_mean(name, self.names.all());
        // An earlier step that has lost its name is already a finding, and is likely the one meant.
        let follows_unnamed = self
            .names
            .first_unnamed
            .is_some_and(|first| source.reader.is_none_or(|at| first <= at));
        if near.is_some() || !follows_unnamed {
            let defined = listing("Defined steps", self.names.all());
            self.diagnostics
                .report_name_in(&UNKNOWN_STEP, source.site, span, message, near)
                .at_run()
                .help(defined);
        }
    }
}

/// Whether NFKC changes `name`. The quick check finds each character that has a compatibility form, and without those
/// NFKC is NFC. So the large table of those forms is not linked.
fn is_folded(name: &str) -> bool {
    is_nfkc_quick(name.chars()) == IsNormalized::No || !is_nfc(name)
}
