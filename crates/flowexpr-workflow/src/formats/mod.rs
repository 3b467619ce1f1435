//! The formats of workflow files, a module for each.

pub(crate) mod flow;
pub(crate) mod host;
pub(crate) mod lwir;

pub(crate) mod algal;
pub(crate) mod lemonade;
pub(crate) mod pyconveyor;

use flowexpr::{Dialect, KeyPath, Segment};

use crate::lint::{Diagnostics, Rule, Site};
use crate::{Node, Options};

/// What the checker needs to know of a format.
#[derive(Clone, Copy)]
pub(crate) struct WorkflowFormat {
    pub dialect: Dialect,
    /// How to read a file with this text.
    pub options: fn(&str) -> Options,
    /// Whether a file with this tree is of the format, when nothing else says so.
    pub recognises: fn(&Node) -> bool,
    pub check: for<'d> fn(&mut Diagnostics<'d>, &Site<'d>),
    /// The code for text that is not YAML or JSON.
    pub unreadable: &'static str,
    pub spell: fn(&KeyPath) -> String,
    /// Whether a finding's `line` is that of the value's key or list item, instead of the offending token.
    pub reports_line_of_key: bool,
    /// Its own rules. Those that formats share are in `check`.
    pub rules: &'static [Rule],
}

pub(crate) fn of(dialect: Dialect) -> &'static WorkflowFormat {
    match dialect {
        Dialect::Flow => &flow::FORMAT,
        Dialect::Lemonade => &lemonade::FORMAT,
        Dialect::Algal => &algal::FORMAT,
        Dialect::Lwir => &lwir::FORMAT,
        Dialect::Pyconveyor => &pyconveyor::FORMAT,
    }
}

/// `steps[2].params.full name`: keys joined by dots, never quoted.
pub(crate) fn spell_unquoted(path: &KeyPath) -> String {
    let step = |(position, segment): (usize, &Segment)| match segment {
        Segment::Key(key) if position == 0 => key.clone(),
        Segment::Key(key) => format!(".{key}"),
        Segment::Index(index) => format!("[{index}]"),
        Segment::Each => "[*]".to_owned(),
    };
    path.0.iter().enumerate().map(step).collect()
}
