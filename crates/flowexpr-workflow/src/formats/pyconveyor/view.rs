//! What an editor may offer in an expression.

use flowexpr::{Assistant, Mode};

use super::Checker;
use super::outline::Outline;
use crate::document::site::Site;
use crate::lint::view::{Name, View};

impl<'d> Checker<'_, 'd> {
    pub fn show(&mut self, site: &Site<'d>, mode: Mode, reader: Option<usize>) {
        let (engine, outline) = (&self.engine, self.outline);
        self.diagnostics
            .show(site, || View::of_expression(Assistant::new(engine.clone(), mode), names(outline, reader)));
    }
}

/// Each step, with its children and the keys of a schema that is written in place.
fn names(outline: &Outline<'_>, reader: Option<usize>) -> Vec<Name> {
    let step = |keys: &[&str], at: usize, has_namesake| {
        let node = outline.steps[at].site.node;
        let id = node.get("name").or_else(|| node.get("model")).unwrap_or(node);
        Name::step(keys, id.span(), outline.why_unfinished(at, reader, has_namesake).is_none())
    };
    let mut names = Vec::new();
    for name in outline.names() {
        let [first, ref namesakes @ ..] = *outline.named(name) else { continue };
        names.push(step(&["steps", name], first, !namesakes.is_empty()));
        let children = outline.children(name).into_iter().flat_map(|children| &children.by_name);
        names.extend(children.map(|(child, &at)| step(&["steps", name, child], at, false)));
        let fields = outline.steps[first].site.get("schema").into_iter().flat_map(|schema| schema.entries());
        names.extend(fields.map(|(key, field)| Name::data(&["steps", name, key], field.at_key().node.span(), true)));
    }
    names
}
