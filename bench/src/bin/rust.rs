//! The Rust library beside other expression engines, through each of its interfaces.

use harness::Interface::{JsonText, Prepared, SerdeValue, Uncompiled};
use harness::peers::{self, hand_written};
use harness::{Interface, Row, Workload, workload};

fn main() {
    let w1 = ("W1 flat guard", workload::flat_guard());
    let w2 = ("W2 nested guard", workload::nested_guard());
    let w3 = ("W3 template", workload::template());
    let w4 = ("W4 1,000 objects", workload::filtered_sum());
    let w5 = ("W5 guard, 1 MB", workload::large_context());
    let w6 = ("W6 compile and run", workload::nested_guard());
    harness::run(vec![
        row(Prepared, w1, 2.0),
        row(Prepared, w2, 2.0),
        row(Prepared, w3, 1.5),
        row(Prepared, w4, 2.0),
        row(Prepared, w5, 2.0),
        row(Uncompiled, w6, 1.0),
        row(SerdeValue, w1, 3.0),
        row(SerdeValue, w2, 3.0),
        row(SerdeValue, w3, 3.0),
        row(SerdeValue, w4, 3.0),
        row(SerdeValue, w5, 3.0),
        row(JsonText, w2, 2.0),
        row(JsonText, w5, 2.0),
    ]);
}

fn row(interface: Interface, (name, work): (&str, Workload), target: f64) -> Row {
    let (table, reference) = match interface {
        Prepared | Uncompiled => ("Prepared context".into(), None),
        SerdeValue => (
            format!("&serde_json::Value with {} keys", key_order()),
            hand_written::contender(work),
        ),
        JsonText => ("JSON text".into(), None),
    };
    Row {
        table,
        name: name.into(),
        ours: flowexpr_bench::contender(work, interface),
        peers: peers::all(work, interface),
        references: reference.into_iter().collect(),
        target,
    }
}

/// Any crate in the build can switch on serde_json's `preserve_order`, which changes what a lookup costs.
fn key_order() -> &'static str {
    let preserved = serde_json::json!({"b": 0, "a": 0})
        .to_string()
        .starts_with(r#"{"b""#);
    if preserved {
        "insertion-ordered"
    } else {
        "sorted"
    }
}
