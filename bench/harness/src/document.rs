//! The contexts that `driver/data.py` writes.

use std::path::Path;

use serde_json::Value;

/// A context, as text and parsed. It lives as long as the process, so contenders borrow it freely.
#[derive(Clone, Copy)]
pub struct Document {
    pub text: &'static str,
    pub value: &'static Value,
}

impl Document {
    pub fn new(text: String) -> Self {
        let value = serde_json::from_str(&text).expect("a context is JSON");
        Self {
            text: text.leak(),
            value: Box::leak(Box::new(value)),
        }
    }

    /// Reads one of the files that `driver/data.py` writes.
    pub fn load(name: &str) -> Self {
        let path = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../.work/data")
            .join(name);
        let text = std::fs::read_to_string(&path).unwrap_or_else(|error| {
            panic!(
                "cannot read {}, which bench/run writes: {error}",
                path.display()
            )
        });
        Self::new(text)
    }
}
