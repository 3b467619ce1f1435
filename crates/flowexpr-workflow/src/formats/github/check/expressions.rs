//! Compiles a string with the contexts of its place, and reports its one error, or else what the lints find in it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use flowexpr::internals::github::{Node, UNAVAILABLE as UNAVAILABLE_CODE, holes};
use flowexpr::{Diagnostic, Error, ErrorKind, Fix, Mode, Value};

use super::contexts::Contexts;
use super::scope::Scope;
use super::shape::subject;
use super::{comparisons, conditions, editor, references};
use crate::document::{Site, Style};
use crate::formats::github::rules::UNAVAILABLE;
use crate::lint::{Diagnostics, Finding, Rule};

/// The help for a hole that has only white space around it.
pub(super) const UNPAD: &str = "remove the white space around `${{ }}`; a block needs `|-` or `>-` to end without a line break";

/// A compiled string of the file, which a lint looks at and reports in.
pub(super) struct Source<'a, 'd> {
    pub diagnostics: &'a mut Diagnostics<'d>,
    pub scope: Scope<'a>,
    pub site: &'a Site<'d>,
}

impl<'d> Source<'_, 'd> {
    /// The text of `node`, on one line.
    pub fn text_of(&self, node: &Node) -> String {
        let text = self.site.text().get(node.span.clone()).unwrap_or_default();
        Vec::from_iter(text.split_whitespace()).join(" ")
    }

    pub fn report(
        &mut self,
        rule: &Rule,
        span: &Range<usize>,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.diagnostics
            .report_in(rule, self.site, span.clone(), message)
    }

    /// The edit of the file that puts `replacement` at `span` of the string.
    pub fn edit(&mut self, span: &Range<usize>, replacement: impl Into<String>) -> Option<Fix> {
        let fix = Fix::new(span.clone(), replacement.into());
        self.diagnostics.fix_in_file(self.site, &fix)
    }
}

/// Checks a string that has a hole, and returns whether it has no error.
pub(super) fn check_template<'d>(
    diagnostics: &mut Diagnostics<'d>,
    scope: Scope<'_>,
    site: &Site<'d>,
) -> bool {
    check(diagnostics, scope, site, Mode::Template).is_some()
}

pub(super) fn check_condition<'d>(
    diagnostics: &mut Diagnostics<'d>,
    scope: Scope<'_>,
    site: &Site<'d>,
) {
    if let Some(tree) = check(diagnostics, scope, site, Mode::Condition) {
        let mut source = Source {
            diagnostics,
            scope,
            site,
        };
        conditions::lint(&mut source, &tree);
    }
}

/// The strings of a file that have been parsed, each with its latest tree. Workflows repeat many of theirs.
#[derive(Default)]
pub(super) struct Trees(RefCell<HashMap<Box<str>, Parsed>>);

struct Parsed {
    place: (Contexts, Mode),
    tree: Rc<Node>,
}

/// Gives the tree of `text` as it would be read in `scope`.
pub(super) fn parse(scope: Scope<'_>, mode: Mode, text: &str) -> Result<Rc<Node>, Error> {
    let (mut known, place) = (scope.file.trees.0.borrow_mut(), (scope.allowed, mode));
    if let Some(parsed) = known.get(text).filter(|parsed| parsed.place == place) {
        return Ok(Rc::clone(&parsed.tree));
    }
    let program = scope.engine().compile(mode, Value::Str(text))?;
    let tree = Rc::new(Node::of(&program));
    let parsed = Parsed {
        place,
        tree: Rc::clone(&tree),
    };
    known.insert(text.into(), parsed);
    Ok(tree)
}

fn check<'d>(
    diagnostics: &mut Diagnostics<'d>,
    scope: Scope<'_>,
    site: &Site<'d>,
    mode: Mode,
) -> Option<Rc<Node>> {
    let takes_expressions = scope.allowed != Contexts::NONE;
    if diagnostics.is_for_editor() {
        if takes_expressions {
            diagnostics.show(site, || editor::view_of_expression(scope, mode));
        }
        return None;
    }
    match parse(scope, mode, site.text()) {
        Ok(tree) if takes_expressions => {
            let mut source = Source {
                diagnostics,
                scope,
                site,
            };
            for node in tree.walk() {
                references::lint(&mut source, node);
                comparisons::lint(&mut source, node);
            }
            return Some(tree);
        }
        Err(error) if takes_expressions || error.code() != Some(UNAVAILABLE_CODE) => {
            forward(diagnostics, scope, site, &error);
        }
        _ => {
            let start = site.text().find("${{").unwrap_or(0);
            let place = match site.key.is_some_and(|key| std::ptr::eq(key, site.node)) {
                true => "this key".to_owned(),
                false => subject(site),
            };
            let message = format!("GitHub allows no expression in {place}");
            diagnostics.report_in(&UNAVAILABLE, site, start..start + "${{".len(), message);
        }
    }
    None
}

/// Reports the first fault that the engine has found.
fn forward(diagnostics: &mut Diagnostics<'_>, scope: Scope<'_>, site: &Site<'_>, error: &Error) {
    let mut diagnostic: Diagnostic = error.diagnostic().clone();
    if error.code() == Some(UNAVAILABLE_CODE) {
        let name = error.span().and_then(|span| site.text().get(span));
        let advice = way_around(scope, &name.unwrap_or_default().to_ascii_lowercase());
        diagnostic.help.extend(advice.map(String::from));
        diagnostic.code = UNAVAILABLE.code.into();
    } else {
        diagnostic.code = error.kind().name().into();
    }
    if error.kind() == ErrorKind::Syntax && is_cut_by_comment(diagnostics, site) {
        let help = "YAML reads ` #` as the start of a comment, so put the whole value in quotes";
        diagnostic.help = vec![help.into()];
    }
    diagnostics.forward(diagnostic, site);
}

/// Whether a comment starts inside a hole or a string literal of the value at `site`.
fn is_cut_by_comment(diagnostics: &Diagnostics<'_>, site: &Site<'_>) -> bool {
    let is_open = match holes(site.text()).last() {
        Some(hole) => hole.is_err(),
        None => site.text().matches('\'').count() % 2 == 1,
    };
    let after = &diagnostics.document.text()[site.node.span().end..];
    is_open && site.node.style() == Style::Plain && after.trim_start_matches(' ').starts_with('#')
}

/// How the value of a context that is not available here is usually brought in.
fn way_around(scope: Scope<'_>, context: &str) -> Option<&'static str> {
    let is_in_job = scope.job.is_some();
    Some(match context {
        "secrets" | "vars" | "needs" if scope.file.is_action => {
            "an action gets such a value as an input"
        }
        "secrets" if scope.step.is_some() => "put the secret in the job's `env`, and test that",
        // An output that holds a secret is dropped, so only a test of the secret can come that way.
        "secrets" if is_in_job && !scope.allowed.has("always") => {
            "a step takes a secret through `env` or `with`, and a called workflow through `secrets`"
        }
        "secrets" | "env" | "steps" if is_in_job && scope.step.is_none() => {
            "make what you need of it an output of an earlier job, and read that from `needs`"
        }
        "matrix" if is_in_job && scope.allowed.has("always") => {
            "a job's `if` is evaluated before its matrix, so test this in the steps, or use `exclude`"
        }
        "jobs" if is_in_job => "a job reads other jobs through `needs`",
        _ => return None,
    })
}
