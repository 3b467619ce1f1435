//! The engines that flowexpr is measured against, each on its fastest API. One that cannot read a
//! `&serde_json::Value` or JSON text in place converts it on each call, as its users must.

mod cel;
mod datalogic;
mod minijinja;
mod zen;

use crate::case::{Case, Entry};

type Enter = fn(&Case, &str) -> Result<Entry, String>;

/// Each peer's name, the key of its source in a case, and how it enters.
pub(crate) const ENTRANTS: [(&str, &str, Enter); 4] = [
    (datalogic::NAME, "logic", datalogic::enter),
    (zen::NAME, "zen", zen::enter),
    (minijinja::NAME, "jinja", minijinja::enter),
    (cel::NAME, "cel", cel::enter),
];
