//! An event under `on`, with its filters and with what it declares.

use std::borrow::Cow;

use flowexpr::Data;

use super::Literal;
use crate::document::Site;

pub(crate) struct Trigger<'d> {
    pub event: Cow<'d, str>,
    /// The event's settings if `on` is a map, and else its name.
    pub site: Site<'d>,
    pub types: Option<Vec<Literal<'d>>>,
    pub workflows: Option<Vec<Literal<'d>>>,
    pub branches: Option<Filter<'d>>,
    pub tags: Option<Filter<'d>>,
    pub paths: Option<Filter<'d>>,
    pub inputs: Vec<Input<'d>>,
    /// Of a secret, only the name and whether it is required have a meaning.
    pub secrets: Vec<Input<'d>>,
    pub outputs: Vec<Output<'d>>,
}

impl<'d> Trigger<'d> {
    pub(super) fn read_all(top: &Site<'d>) -> Vec<Self> {
        match Literal::all_at(top, "on") {
            Some(events) => events
                .into_iter()
                .map(|event| Self::read(event.text, event.site))
                .collect(),
            None => top
                .entries_at("on")
                .map(|(event, site)| Self::read(event.into(), site))
                .collect(),
        }
    }

    fn read(event: Cow<'d, str>, site: Site<'d>) -> Self {
        let [branches, tags, paths] = Filter::KEYS.map(|keys| Filter::read(&site, keys));
        Self {
            event,
            types: Literal::all_at(&site, "types"),
            workflows: Literal::all_at(&site, "workflows"),
            branches,
            tags,
            paths,
            inputs: site.entries_at("inputs").map(Input::read).collect(),
            secrets: site.entries_at("secrets").map(Input::read).collect(),
            outputs: site.entries_at("outputs").map(Output::read).collect(),
            site,
        }
    }
}

/// A list of patterns for branches, tags or paths.
pub(crate) struct Filter<'d> {
    /// The key that it stands under, such as `paths-ignore`.
    pub key: &'static str,
    pub site: Site<'d>,
    /// Whether it is the `-ignore` form.
    pub ignores: bool,
    pub patterns: Vec<Literal<'d>>,
}

impl<'d> Filter<'d> {
    /// The key of each filter, and that of its `-ignore` form.
    pub const KEYS: [[&'static str; 2]; 3] = [
        ["branches", "branches-ignore"],
        ["tags", "tags-ignore"],
        ["paths", "paths-ignore"],
    ];

    fn read(event: &Site<'d>, [plain, ignoring]: [&'static str; 2]) -> Option<Self> {
        let read = |key| {
            Some(Self {
                key,
                site: event.get(key)?,
                ignores: key == ignoring,
                patterns: Literal::all_at(event, key)?,
            })
        };
        read(plain).or_else(|| read(ignoring))
    }
}

/// An input of an event or of an action.
pub(crate) struct Input<'d> {
    pub name: &'d str,
    pub site: Site<'d>,
    pub ty: InputType,
    pub is_required: bool,
    pub default: Option<Site<'d>>,
    /// The values that a `choice` may have.
    pub options: Option<Vec<Literal<'d>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputType {
    /// This is also the type of a `choice`, of an `environment`, and of an input without `type`.
    String,
    Boolean,
    Number,
}

impl<'d> Input<'d> {
    pub(super) fn read((name, site): (&'d str, Site<'d>)) -> Self {
        let required = site.node.get("required").and_then(|node| node.as_scalar());
        Self {
            name,
            ty: match Literal::at(&site, "type").as_ref().map(|ty| &*ty.text) {
                Some("boolean") => InputType::Boolean,
                Some("number") => InputType::Number,
                _ => InputType::String,
            },
            is_required: required == Some(&Data::Bool(true)),
            default: site.given("default"),
            options: Literal::all_at(&site, "options"),
            site,
        }
    }
}

/// An output of a called workflow or of an action.
pub(crate) struct Output<'d> {
    pub name: &'d str,
    pub value: Option<Site<'d>>,
}

impl<'d> Output<'d> {
    pub(super) fn read((name, site): (&'d str, Site<'d>)) -> Self {
        Self {
            name,
            value: site.given("value"),
        }
    }
}
