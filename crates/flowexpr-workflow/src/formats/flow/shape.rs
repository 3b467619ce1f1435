//! Values that do not have the shape that their key asks for, or are no data at all.

use flowexpr::{Data, Fix};

use super::rules::STRUCTURE;
use crate::document::{Content, Foreign, Site};
use crate::lint::Diagnostics;

/// Reports that the value at `site` breaks `demand`. What YAML did not read as data is reported as that instead.
pub fn refuse(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>, demand: &str) {
    if !refuse_foreign(diagnostics, site) {
        diagnostics.report(&STRUCTURE, site, demand);
    }
}

/// The data at `site`, or none after reporting each part of it that is not data.
pub fn data(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>) -> Option<Data> {
    site.node
        .to_data()
        .inspect_err(|_| site.for_each_leaf(&mut |leaf| _ = refuse_foreign(diagnostics, leaf)))
        .ok()
}

/// Reports the value at `site` if YAML did not read it as data, and tells whether it did so.
pub fn refuse_foreign(diagnostics: &mut Diagnostics<'_>, site: &Site<'_>) -> bool {
    let Content::Foreign(foreign) = site.node.content() else {
        return false;
    };
    let Err(error) = site.node.to_data() else {
        return false;
    };
    if *foreign != Foreign::UnquotedInterpolation {
        diagnostics.forward(error.diagnostic(""), site);
        return true;
    }
    let written = &diagnostics.document.text()[site.node.span()];
    let finding = diagnostics
        .report(&STRUCTURE, site, error.message)
        .help(error.help);
    if !written.contains(['\n', '\r']) {
        finding.diagnostic.span = site.node.span();
        finding.safe_fix(Fix::new(site.node.span(), quoted(written)));
    }
    true
}

/// One line of text as a quoted YAML scalar, in the quotes that need the fewest escapes.
pub fn quoted(text: &str) -> String {
    if text.contains(['"', '\\']) {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        format!("\"{text}\"")
    }
}
