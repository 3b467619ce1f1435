//! One context in each of the forms that the engine reads.

use flowexpr::{Context, Data, Input, ToValue};
use serde_json::Value;

use crate::host::HostValue;

/// The same data as JSON text, a `serde_json` tree, a prepared [`Context`] and a host's objects.
pub struct Contexts {
    /// The JSON text.
    pub text: String,
    /// The prepared form.
    pub prepared: Context,
    /// What `Context::from_json` makes, which is one block if the text is small.
    packed: Context,
    tree: Value,
    host: HostValue,
}

impl Contexts {
    /// Makes every form from `text`, which must be a JSON object.
    pub fn from_json(text: &str) -> Self {
        let tree: Value = serde_json::from_str(text).unwrap();
        Self {
            text: text.to_owned(),
            prepared: Data::from_json(text).unwrap().try_into().unwrap(),
            packed: Context::from_json(text).unwrap(),
            host: (&tree).into(),
            tree,
        }
    }

    /// Makes every form from `tree`, which must be an object.
    pub fn copy_of(tree: &Value) -> Self {
        Self {
            text: tree.to_string(),
            prepared: Context::copy_of(tree).unwrap(),
            packed: Context::from_json(&tree.to_string()).unwrap(),
            host: tree.into(),
            tree: tree.clone(),
        }
    }

    /// Returns each form with the name that a failure shows.
    pub fn forms(&self) -> [(&'static str, Input<'_>); 5] {
        [
            ("prepared", (&self.prepared).into()),
            ("packed", (&self.packed).into()),
            ("serde_json", (&self.tree).into()),
            ("text", (&self.text).into()),
            ("host", self.host.to_value().into()),
        ]
    }
}
