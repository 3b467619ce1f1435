//! Conditions and templates. Each placeholder is compiled alone, so that one fault does not hide the next.

use std::collections::HashSet;
use std::ops::Range;

use flowexpr::{Data, Diagnostic, Dialect, Error, ErrorKind, Function, Mode, Program, Reference, Value, pyconveyor};
use unicode_normalization::is_nfkc;

use super::Checker;
use super::fields::{expect, quote};
use super::rules::{EXPR_ARITY, EXPR_FORBIDDEN, EXPR_SYNTAX, UNKNOWN_FUNCTION, UNKNOWN_ROOT};
use super::variables::{has_variable, masked};
use crate::document::site::Site;
use crate::lint::Finding;
use crate::lint::rules::{HOST_DIFFERS, LIMIT};

/// When pyconveyor holds a field against its whitelist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Vetted {
    AtLoad,
    Never,
}

/// A string that holds expressions.
pub(super) struct Source<'s, 'd> {
    pub site: &'s Site<'d>,
    pub text: &'d str,
    /// The step that evaluates it. `None` is after the last.
    pub reader: Option<usize>,
    pub is_condition: bool,
    vetted: Vetted,
    /// What has been said of it, so that a name that is wrong twice is one fault.
    said: HashSet<String>,
}

impl Source<'_, '_> {
    pub fn is_news(&mut self, message: &str) -> bool {
        self.said.insert(message.to_owned())
    }
}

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

fn differing(behaviour: &str) -> String {
    format!("pyconveyor 1.10 {behaviour}.")
}

impl<'d> Checker<'_, 'd> {
    pub fn differs(&mut self, site: &Site<'d>, behaviour: &str) -> &mut Finding {
        self.diagnostics.report(&HOST_DIFFERS, site, differing(behaviour))
    }

    /// Gives whether the field is a sound test, and not blank or faulty.
    pub fn condition(&mut self, site: &Site<'d>, reader: usize) -> bool {
        let text = match site.node.as_scalar() {
            Some(Data::Null) => return false,
            Some(Data::Bool(_)) => return true,
            Some(Data::Str(text)) if text.is_empty() => return false,
            Some(Data::Str(text)) => &**text,
            _ => return expect(self.diagnostics, site, false, "an expression or a boolean"),
        };
        self.show(site, Mode::Condition, Some(reader));
        if self.diagnostics.only_looks() {
            return false;
        }
        let (reader, said) = (Some(reader), HashSet::new());
        let mut source = Source { site, text, reader, is_condition: true, vetted: Vetted::AtLoad, said };
        if !has_variable(text) {
            if !self.expression(&mut source, 0..text.len(), Mode::Condition) {
                return false;
            }
            self.diagnostics.compile(&self.engine, Mode::Condition, site, code_of);
        }
        if text.trim_start().starts_with("{{") {
            self.differs(site, "refuses a condition in '{{ }}'").help(["Leave the braces out."]);
        } else if text.starts_with([' ', '\t']) {
            self.differs(site, "refuses a condition that starts with a space");
        }
        true
    }

    pub fn template(&mut self, field: &Site<'d>, reader: Option<usize>, vetted: Vetted) {
        field.for_each_leaf(&mut |site| {
            if self.diagnostics.only_looks() {
                self.show(site, Mode::Template, reader);
            } else if let Some(text) = site.as_str().filter(|text| text.contains("{{")) {
                self.string(Source { site, text, reader, is_condition: false, vetted, said: HashSet::new() });
            }
        });
    }

    fn string(&mut self, mut source: Source<'_, 'd>) {
        let (site, text) = (source.site, source.text);
        let masked = masked(text);
        let (mut all_compile, mut count, mut end) = (true, 0, 0);
        for inside in pyconveyor::placeholders(&masked) {
            (count, end) = (count + 1, inside.end + 2);
            let is_known = masked[inside.clone()] == text[inside.clone()];
            all_compile &= is_known && self.expression(&mut source, inside, Mode::Expr);
        }
        if all_compile {
            self.diagnostics.compile(&self.engine, Mode::Template, site, code_of);
        }
        let is_whole = count == 1 && end == text.trim_end().len();
        if !is_whole && masked.trim_start().starts_with("{{") && masked.trim_end().ends_with("}}") {
            self.differs(site, "takes a string that starts with '{{' and ends with '}}' for one expression, and fails")
                .at_run()
                .help(["Put some text before the first placeholder or after the last."]);
        }
    }

    /// Checks the bytes `part` of the source, and gives whether they compile.
    fn expression(&mut self, source: &mut Source<'_, 'd>, part: Range<usize>, mode: Mode) -> bool {
        let compiled = self.engine.compile(mode, Value::Str(&source.text[part.clone()]));
        match &compiled {
            Ok(program) => self.compiled(source, program, part.start),
            Err(error) => self.refused(source, error, part),
        }
        compiled.is_ok()
    }

    fn compiled(&mut self, source: &mut Source<'_, 'd>, program: &Program, start: usize) {
        let moved = |reference: Reference| Reference {
            spans: reference.spans.iter().map(|span| shifted(span, start)).collect(),
            ..reference
        };
        let mut references: Vec<_> = program.references().into_iter().map(moved).collect();
        for span in references.iter().flat_map(|reference| &reference.spans) {
            let key = &source.text[span.clone()];
            if !key.starts_with('[') && !is_nfkc(key) {
                self.differs_in(source, span.clone(), "folds this name to another; write it as [\"name\"]");
            }
        }
        references.retain(|reference| reference.key(0) == Some("steps"));
        self.references(source, &references);
        for (span, behaviour) in pyconveyor::divergences(program) {
            self.differs_in(source, shifted(&span, start), behaviour);
        }
    }

    pub fn differs_in(&mut self, source: &mut Source<'_, 'd>, span: Range<usize>, behaviour: &str) {
        if source.is_news(behaviour) {
            self.diagnostics.report_in(&HOST_DIFFERS, source.site, span, differing(behaviour)).at_run();
        }
    }

    fn refused(&mut self, source: &mut Source<'_, 'd>, error: &Error, part: Range<usize>) {
        let span = error.span().map_or(part.clone(), |span| shifted(&span, part.start));
        let token = &source.text[span.clone()];
        let is_root = error.kind() == ErrorKind::UnknownName;
        let cause = if is_root { format!("{} is not a valid root", quote(token)) } else { error.message().to_owned() };
        let message = format!("Expression error: {cause}.");
        if !source.is_news(&message) {
            return;
        }
        let help = match error.kind() {
            ErrorKind::UnknownName => self.did_you_mean(token, pyconveyor::ROOTS).into_iter().collect(),
            ErrorKind::UnknownFunction => {
                let helpers = Dialect::Pyconveyor.functions().iter().flat_map(|(_, group)| *group).map(Function::name);
                self.did_you_mean(token, helpers).map_or_else(|| error.diagnostic().help.clone(), |near| vec![near])
            }
            _ => error.diagnostic().help.clone(),
        };
        let (code, text) = (code_of(error).into(), source.text.into());
        let diagnostic =
            Diagnostic { code, message, help, source: text, span, fix: None, ..error.diagnostic().clone() };
        let finding = self.diagnostics.forward(diagnostic, source.site);
        if is_root || error.kind() == ErrorKind::Arity || source.vetted == Vetted::Never {
            finding.at_run();
        }
    }
}
