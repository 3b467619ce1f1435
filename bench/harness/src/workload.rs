//! The work that is timed: a context, the same expression in each engine's language, and the right answer.

use std::path::Path;

use serde_json::Value;

use crate::peers::hand_written;

/// How an engine is handed its work. Whatever it must do to get from there to the answer is timed.
#[derive(Clone, Copy)]
pub enum Interface {
    /// A compiled expression, and a context already in the engine's own form.
    Prepared,
    /// A compiled expression, and a `&serde_json::Value`.
    SerdeValue,
    /// A compiled expression, and JSON text.
    JsonText,
    /// The expression's source, and a context already in the engine's own form.
    Uncompiled,
}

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

/// The right answer. Its kind also says what the workload is: a guard, an expression or a text template.
#[derive(Clone, Copy)]
pub enum Answer {
    Bool(bool),
    Int(i64),
    Text(&'static str),
}

/// A peer that has no source here sits the workload out.
#[derive(Clone, Copy)]
pub struct Workload {
    pub context: Document,
    pub answer: Answer,
    pub flow: &'static str,
    pub json_logic: Option<&'static str>,
    pub zen: Option<&'static str>,
    pub jinja: Option<&'static str>,
    pub cel: Option<&'static str>,
    pub hand_written: Option<hand_written::Function>,
}

/// W1: a guard over four top-level keys.
pub fn flat_guard() -> Workload {
    let source = r#"(origin == "MOW" or country == "RU") and (value >= 100 or adults == 1)"#;
    Workload {
        context: Document::load("booking.json"),
        answer: Answer::Bool(true),
        flow: source,
        json_logic: Some(
            r#"{"and": [
                {"or": [{"===": [{"var": "origin"}, "MOW"]}, {"===": [{"var": "country"}, "RU"]}]},
                {"or": [{">=": [{"var": "value"}, 100]}, {"===": [{"var": "adults"}, 1]}]}
            ]}"#,
        ),
        zen: Some(source),
        jinja: Some(source),
        cel: Some(r#"(origin == "MOW" || country == "RU") && (value >= 100 || adults == 1)"#),
        hand_written: Some(hand_written::FLAT_GUARD),
    }
}

/// W2 and W6: a guard over three deep paths of a 1 KB context.
pub fn nested_guard() -> Workload {
    let source = r#"steps.run_a.output.timings.tps / steps.run_b.output.timings.tps > 1.05 and input.backend == "vulkan""#;
    Workload {
        context: Document::load("run.json"),
        answer: Answer::Bool(true),
        flow: source,
        // No spaces, since W6 times the parsing of this text.
        json_logic: Some(concat!(
            r#"{"and":[{">":[{"/":[{"var":"steps.run_a.output.timings.tps"},"#,
            r#"{"var":"steps.run_b.output.timings.tps"}]},1.05]},{"===":[{"var":"input.backend"},"vulkan"]}]}"#,
        )),
        zen: Some(source),
        jinja: Some(source),
        cel: Some(
            r#"steps.run_a.output.timings.tps / steps.run_b.output.timings.tps > 1.05 && input.backend == "vulkan""#,
        ),
        hand_written: Some(hand_written::NESTED_GUARD),
    }
}

/// W3: a line of text with an integer, a string and a float in it.
pub fn template() -> Workload {
    let source = "Ticket {{ input.id }} for {{ input.user }} at {{ input.threshold }}";
    Workload {
        context: Document::load("run.json"),
        answer: Answer::Text("Ticket 48213 for ada.lovelace at 0.85"),
        flow: source,
        json_logic: Some(
            r#"{"cat": [
                "Ticket ", {"var": "input.id"}, " for ", {"var": "input.user"}, " at ", {"var": "input.threshold"}
            ]}"#,
        ),
        zen: Some("`Ticket ${input.id} for ${input.user} at ${input.threshold}`"),
        jinja: Some(source),
        cel: Some(
            r#""Ticket " + string(input.id) + " for " + input.user + " at " + string(input.threshold)"#,
        ),
        hand_written: Some(hand_written::TEMPLATE),
    }
}

/// W4: select, project and sum 1,000 objects.
pub fn filtered_sum() -> Workload {
    Workload {
        context: Document::load("items.json"),
        answer: Answer::Int(265_376),
        flow: "items | where(it.score > 0.5) | map(it.amount) | sum",
        json_logic: Some(
            r#"{"reduce": [
                {"filter": [{"var": "items"}, {">": [{"var": "score"}, 0.5]}]},
                {"+": [{"var": "accumulator"}, {"var": "current.amount"}]},
                0
            ]}"#,
        ),
        zen: Some("sum(map(items, #.score > 0.5 ? #.amount : 0))"),
        jinja: Some("items | selectattr('score', 'gt', 0.5) | map(attribute='amount') | sum"),
        cel: Some("sum(items.map(it, it.score > 0.5, it.amount))"),
        hand_written: Some(hand_written::FILTERED_SUM),
    }
}

/// W5: the nested guard, with 1 MB of other steps' output in the context.
pub fn large_context() -> Workload {
    Workload {
        context: Document::load("large-run.json"),
        ..nested_guard()
    }
}
