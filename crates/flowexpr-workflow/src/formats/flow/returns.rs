//! Finds the entry that keeps a map of templates from fitting its type.
//!
//! The engine says only that the map as a whole does not fit, which is little help for a `with` of ten keys.

use flowexpr::internals::suggest::{Hint, quote};
use flowexpr::{Data, Diagnostic, Dialect, Engine, Type};

use crate::document::{Node, Site, entries};

/// The innermost part of a template that does not fit.
pub struct Mismatch<'d> {
    pub site: Site<'d>,
    pub diagnostic: Diagnostic,
    /// The key that was probably meant, if the part is a key that the type rules out.
    pub hint: Option<Hint>,
}

/// Gives `None` if the template at `site` can have a value of the type `returns`.
pub fn mismatch<'d>(engine: &Engine, site: &Site<'d>, returns: &Type) -> Option<Mismatch<'d>> {
    let error = engine
        .clone()
        .with_returns(returns.clone())
        .template(&site.node.to_data().ok()?)
        .err()?;
    let mut diagnostic = error.diagnostic().clone();
    if let Some(name) = site.key.and_then(Node::as_str) {
        diagnostic.message = diagnostic.message.replacen("the result", &quote(name), 1);
    }
    let schema = returns.to_schema();
    let reader = Engine::new(Dialect::Flow).with_types([("map", returns.clone())]);
    if site.is_map() && schema.get("type").and_then(Data::as_str) == Some("object") {
        for (key, value) in site.entries() {
            let Ok(member) = reader.expression(&format!("map[{}]", Data::from(key))) else {
                let keys = || {
                    schema
                        .get("properties")
                        .into_iter()
                        .flat_map(entries)
                        .map(|(key, _)| key)
                };
                diagnostic.message = format!("the declared type has no key {}", quote(key));
                return Some(Mismatch {
                    site: value.at_key(),
                    diagnostic,
                    hint: Hint::among(key, "keys", keys),
                });
            };
            if let Some(inner) = mismatch(engine, &value, &member.result_type()) {
                return Some(inner);
            }
        }
        if let Some(Data::List(required)) = schema.get("required")
            && let Some(key) = required
                .iter()
                .filter_map(Data::as_str)
                .find(|key| !site.has(key))
        {
            diagnostic.message = format!("the declared type requires the key {}", quote(key));
            return Some(Mismatch {
                site: site.clone(),
                diagnostic,
                hint: None,
            });
        }
    }
    Some(Mismatch {
        site: site.below(&diagnostic.path),
        diagnostic,
        hint: None,
    })
}
