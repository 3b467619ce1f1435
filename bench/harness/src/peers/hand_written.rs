//! The workloads as plain Rust over `serde_json::Value`: what the work costs with no engine at all.

use std::fmt::Write;
use std::hint::black_box;

use serde_json::Value;

use crate::{Answer, Contender, Workload};

/// Does a workload's work, by the kind of its answer. `None` stands for a missing key or a wrong type.
#[derive(Clone, Copy)]
pub enum Function {
    Bool(fn(&Value) -> Option<bool>),
    Int(fn(&Value) -> Option<i64>),
    /// Appends to a reused buffer.
    Text(fn(&Value, &mut String) -> Option<()>),
}

const NAME: &str = "hand-written";

pub fn contender(work: Workload) -> Option<Contender> {
    let value = work.context.value;
    Some(match (work.hand_written?, work.answer) {
        (Function::Bool(function), Answer::Bool(expected)) => {
            Contender::new(NAME, move || function(black_box(value)) == Some(expected))
        }
        (Function::Int(function), Answer::Int(expected)) => {
            Contender::new(NAME, move || function(black_box(value)) == Some(expected))
        }
        (Function::Text(function), Answer::Text(expected)) => {
            let mut text = String::new();
            Contender::new(NAME, move || {
                text.clear();
                function(black_box(value), &mut text).is_some() && text == expected
            })
        }
        _ => panic!(
            "the hand-written form of `{}` gives another kind of answer",
            work.flow
        ),
    })
}

pub(crate) const FLAT_GUARD: Function = Function::Bool(|booking| {
    Some(
        (booking.get("origin")? == "MOW" || booking.get("country")? == "RU")
            && (booking.get("value")?.as_i64()? >= 100 || booking.get("adults")? == 1),
    )
});

pub(crate) const NESTED_GUARD: Function = Function::Bool(|run| {
    let steps = run.get("steps")?;
    let tps = |step| {
        steps
            .get(step)?
            .get("output")?
            .get("timings")?
            .get("tps")?
            .as_f64()
    };
    Some(tps("run_a")? / tps("run_b")? > 1.05 && run.get("input")?.get("backend")? == "vulkan")
});

pub(crate) const TEMPLATE: Function = Function::Text(|run, text| {
    let input = run.get("input")?;
    let (id, user) = (input.get("id")?.as_number()?, input.get("user")?.as_str()?);
    write!(
        text,
        "Ticket {id} for {user} at {}",
        input.get("threshold")?.as_number()?
    )
    .ok()
});

pub(crate) const FILTERED_SUM: Function = Function::Int(|context| {
    let mut total = 0;
    for item in context.get("items")?.as_array()? {
        if item.get("score")?.as_f64()? > 0.5 {
            total += item.get("amount")?.as_i64()?;
        }
    }
    Some(total)
});
