//! Fuzzes any text as JSON. The input is that text, then a `flow` expression that decides what is kept of it.

use flowexpr::{Dialect, Engine};
use flowexpr_testkit::properties::assert_read_like_serde_json;

use crate::input::texts;
use crate::program::with_small_limits;

pub fn examine(input: &[u8]) {
    let [text, source] = texts(input);
    let projection = with_small_limits(Engine::new(Dialect::Flow), Dialect::Flow)
        .expression(&source)
        .ok();
    assert_read_like_serde_json(&text, projection.as_slice());
}
