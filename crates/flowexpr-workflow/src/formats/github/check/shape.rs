//! Walks a value beside the shape that it should have, and hands each string with an expression to its check.

use std::collections::HashMap;

use flowexpr::Data;
use flowexpr::internals::github::fold;
use flowexpr::internals::suggest::quote;

use super::contexts::Contexts;
use super::expressions;
use super::scope::Scope;
use crate::document::tree::Entry;
use crate::document::{Content, Foreign, Node, Site};
use crate::formats::github::model::{Literal, has_expression, is_lone_hole};
use crate::formats::github::rules::STRUCTURE;
use crate::lint::rules::{HOST_DIFFERS, PADDED_VALUE, TYPE_FAULT};
use crate::lint::{Diagnostics, Keys};

/// What a value must look like. Where expressions are allowed, a lone hole may stand for a value of any shape.
pub(super) enum Shape {
    /// Anything, and nothing inside it is looked at.
    Ignored,
    /// Anything, but its expressions are checked.
    Any,
    Null,
    /// Any scalar, which GitHub turns into text.
    Text,
    /// Any scalar but null.
    Name,
    Boolean,
    Number,
    /// The value of an `if`.
    Condition,
    List(&'static Shape),
    /// A map whose keys are the author's own.
    Map(&'static Shape),
    /// A map with these keys, and a shape for each. GitHub adds keys often, so any other is ignored.
    Record(&'static Keys, &'static [Shape]),
    /// The first of these shapes that is for a value of its kind.
    Either(&'static [Shape]),
    /// The inner shape, in which expressions may read these contexts.
    Allowing(Contexts, &'static Shape),
}

impl Shape {
    pub fn check<'d>(&self, diagnostics: &mut Diagnostics<'d>, scope: Scope<'_>, site: &Site<'d>) {
        match (self, site.as_str()) {
            (Self::Ignored, _) => {}
            (Self::Allowing(contexts, inner), _) => {
                inner.check(diagnostics, scope.allowing(*contexts), site);
            }
            (Self::Condition, Some(_)) => expressions::check_condition(diagnostics, scope, site),
            (_, Some(text)) if has_expression(text) => {
                let is_sound = expressions::check_template(diagnostics, scope, site);
                if is_sound && !is_lone_hole(text) && self.fitting(site.node).is_none() {
                    self.warn_of_text(diagnostics, site, text);
                }
            }
            _ => match self.fitting(site.node) {
                Some(shape) => shape.check_members(diagnostics, scope, site),
                None => self.refuse(diagnostics, scope, site),
            },
        }
    }

    /// Whether this is a record, and the value at `site` is a map with no other keys than the record's.
    pub fn knows_all_keys(&self, site: &Site<'_>) -> bool {
        let is_known = |key| matches!(self, Self::Record(keys, _) if keys.known.contains(&key));
        site.is_map() && site.node.entries().all(|(key, _)| is_known(key))
    }

    /// This shape or one of its alternatives, if that is for a value of the kind of `node`.
    fn fitting(&self, node: &Node) -> Option<&Self> {
        use Content::{Foreign as Odd, List, Map, Scalar};
        let fits = match (self, node.content()) {
            (Self::Either(shapes), _) => return shapes.iter().find_map(|it| it.fitting(node)),
            (Self::Name, Scalar(Data::Null)) => false,
            (
                Self::Any | Self::Text | Self::Name | Self::Condition,
                Scalar(_) | Odd(Foreign::Number),
            )
            | (Self::Null, Scalar(Data::Null))
            | (Self::Boolean, Scalar(Data::Bool(_)))
            | (Self::Any | Self::List(_), List(_))
            | (Self::Any | Self::Map(_) | Self::Record(..), Map(_)) => true,
            (Self::Number, _) => is_number(node),
            _ => false,
        };
        fits.then_some(self)
    }

    fn check_members<'d>(
        &self,
        diagnostics: &mut Diagnostics<'d>,
        scope: Scope<'_>,
        site: &Site<'d>,
    ) {
        let members = match self {
            Self::List(members) | Self::Map(members) => *members,
            Self::Any => self,
            Self::Record(keys, _) => {
                keys.check(diagnostics, site);
                &Self::Ignored
            }
            _ => return,
        };
        for item in site.items() {
            members.check(diagnostics, scope, &item);
        }
        refuse_repeated_keys(diagnostics, site);
        warn_of_merge(diagnostics, site);
        for (key, value) in site.entries() {
            let shape = match self {
                _ if is_insert(key) && scope.allowed != Contexts::NONE => self,
                _ if has_expression(key) => {
                    expressions::check_template(diagnostics, scope, &value.at_key());
                    members
                }
                Self::Record(keys, shapes) => {
                    let position = keys.known.iter().position(|known| *known == key);
                    position.map_or(members, |at| &shapes[at])
                }
                _ => members,
            };
            shape.check(diagnostics, scope, &value);
        }
    }

    /// How a message calls a value of this shape.
    fn describe(&self) -> String {
        match self {
            Self::Boolean => "`true` or `false`".into(),
            Self::Number => "a number".into(),
            Self::Condition => "an expression".into(),
            Self::List(_) => "a list".into(),
            Self::Map(_) | Self::Record(..) => "a map".into(),
            Self::Either(shapes) => {
                let filled = shapes.iter().filter(|shape| !matches!(shape, Self::Null));
                Vec::from_iter(filled.map(Self::describe)).join(" or ")
            }
            Self::Any => "plain data".into(),
            _ => "text".into(),
        }
    }

    fn refuse(&self, diagnostics: &mut Diagnostics<'_>, scope: Scope<'_>, site: &Site<'_>) {
        let message = format!("{} must be {}", subject(site), self.describe());
        let written = Literal::read(site.clone()).map(|literal| literal.text);
        let help = match (self, site.node.content(), written.as_deref()) {
            (_, Content::Foreign(Foreign::UnquotedInterpolation), _) => {
                Some("an expression starts with `${{`, and YAML reads `{{` as a map")
            }
            (_, Content::Foreign(Foreign::Tag), _) if scope.allowed == Contexts::NONE => {
                Some("YAML reads a leading `!` as a tag, so put the value in quotes")
            }
            (_, Content::Foreign(Foreign::Tag), _) => {
                Some("YAML reads a leading `!` as a tag, so write `${{ !… }}` or use quotes")
            }
            (_, Content::Scalar(Data::Null), _) => Some("give it a value, or leave it out"),
            (Self::Boolean, _, Some("true" | "false")) => Some("write it without quotes"),
            (Self::Number, _, Some(text)) if text.parse::<f64>().is_ok() => {
                Some("write it without quotes")
            }
            (Self::List(_) | Self::Either([Self::Null, Self::List(_)]), Content::Map(_), _) => {
                Some("start each entry with `- `")
            }
            (Self::Map(_), Content::List(_), _) => {
                Some("write each entry as `name: value`, with no `- ` before it")
            }
            _ => None,
        };
        diagnostics.report(&STRUCTURE, site, message).help(help);
    }

    /// Warns of a template that gives text where the run needs another type.
    fn warn_of_text(&self, diagnostics: &mut Diagnostics<'_>, site: &Site<'_>, text: &str) {
        let (rule, help) = if is_lone_hole(text.trim()) {
            (&PADDED_VALUE, expressions::UNPAD)
        } else {
            (&TYPE_FAULT, "make the whole value one `${{ }}`")
        };
        let (subject, wanted) = (subject(site), self.describe());
        let message = format!("{subject} must be {wanted}, but this always gives text");
        diagnostics.report(rule, site, message).help([help]);
    }
}

pub(super) fn is_number(node: &Node) -> bool {
    matches!(
        node.content(),
        Content::Scalar(Data::Int(_) | Data::BigInt(_) | Data::Float(_))
            | Content::Foreign(Foreign::Number)
    )
}

/// Whether `key` is `${{ insert }}`, which merges its value into the map.
fn is_insert(key: &str) -> bool {
    let inside = key.strip_prefix("${{").and_then(|it| it.strip_suffix("}}"));
    inside.is_some_and(|inside| inside.trim() == "insert")
}

/// How a message calls the value at `site`.
pub(super) fn subject(site: &Site<'_>) -> String {
    let path = site.path();
    let last_key = path.0.iter().rev().find_map(|segment| match segment {
        flowexpr::Segment::Key(key) => Some(quote(key)),
        _ => None,
    });
    match (site.key, last_key) {
        (Some(_), Some(key)) => key,
        (None, Some(key)) => format!("an entry of {key}"),
        (_, None) => "the file".into(),
    }
}

/// Warns of a map that takes entries from an alias by `<<`. The reader has applied that, so their keys stand before the map.
fn warn_of_merge(diagnostics: &mut Diagnostics<'_>, map: &Site<'_>) {
    let start = map.node.span().start;
    let is_merged = |entry: &Entry| entry.key.span_in_parent().start < start;
    let mut entries = map.node.as_map().into_iter().flat_map(|it| it.iter());
    if entries.any(|(_, entry)| is_merged(entry)) {
        let message = "GitHub refuses the merge key `<<`, which this map has";
        diagnostics
            .report(&HOST_DIFFERS, &map.at_key(), message)
            .help(["write the entries out; an alias may stand only for a whole value"]);
    }
}

/// Reports each key that differs from an earlier one only in case. The reader has refused those that are equal.
fn refuse_repeated_keys(diagnostics: &mut Diagnostics<'_>, map: &Site<'_>) {
    let keys = || map.node.entries();
    let lacks = |is_letter: fn(&u8) -> bool| {
        keys().all(|(key, _)| key.is_ascii() && !key.as_bytes().iter().any(is_letter))
    };
    if lacks(u8::is_ascii_uppercase) || lacks(u8::is_ascii_lowercase) {
        return;
    }
    let mut seen = HashMap::new();
    for (key, value) in map.entries().filter(|(key, _)| !has_expression(key)) {
        if let Some(earlier) = seen.insert(fold(key), key) {
            let message = format!("the key {} repeats {}", quote(key), quote(earlier));
            diagnostics
                .report(&STRUCTURE, &value.at_key(), message)
                .help(["GitHub ignores the case of keys"]);
        }
    }
}
