//! The runner of the cases in `cases/`. `driver/runners.py` describes the exchange.

use std::fmt::Display;
use std::hint::black_box;

use serde_json::{Map, Value, json};

use crate::peers::ENTRANTS;
use crate::timing::{Contender, race};

const ROUNDS: usize = 8;

/// How an engine is handed its work. Whatever it must do to get from there to the answer is timed.
#[derive(Clone, Copy, PartialEq)]
pub enum Interface {
    /// A compiled expression, and a context already in the engine's own form.
    Prepared,
    /// A compiled expression, and a `&serde_json::Value`.
    SerdeValue,
    /// A compiled expression, and JSON text.
    JsonText,
    /// The expression's source, and a context already in the engine's own form.
    Uncompiled,
    /// A compiled expression, and JSON text of which the engine must make a context that could be kept.
    Preparing,
}

pub struct Case(Value);

impl Case {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0[key].as_str()
    }

    pub fn source(&self) -> &Value {
        &self.0["source"]
    }

    pub fn interface(&self) -> Interface {
        match self.text("interface") {
            Some("value") => Interface::SerdeValue,
            Some("text") => Interface::JsonText,
            Some("once") => Interface::Uncompiled,
            Some("preparing") => Interface::Preparing,
            _ => Interface::Prepared,
        }
    }

    /// The contexts as JSON text, with their keys in the order in which the driver wrote them.
    pub fn texts(&self) -> Vec<String> {
        let texts = self.0["contexts"].as_array().into_iter().flatten();
        texts.flat_map(Value::as_str).map(str::to_owned).collect()
    }

    /// What `convert` makes of the text of each context.
    pub fn contexts<T, E: Display>(
        &self,
        convert: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>, String> {
        let texts = self.texts().into_iter();
        texts.map(|text| convert(&text).map_err(reason)).collect()
    }

    pub fn values(&self) -> Result<Vec<Value>, String> {
        self.contexts(|text| serde_json::from_str(text))
    }
}

/// Takes the result of each evaluation. It keeps them in the first pass, and only looks at them under the clock.
pub struct Results<'r>(Option<&'r mut Vec<Result<Value, String>>>);

impl Results<'_> {
    /// Returns whether the evaluation worked.
    #[inline(always)]
    pub fn take<T, E: Display>(
        self,
        result: &Result<T, E>,
        json: impl FnOnce(&T) -> Value,
    ) -> bool {
        if let Some(answers) = self.0 {
            answers.push(result.as_ref().map(json).map_err(reason));
        }
        black_box(result).is_ok()
    }
}

/// An engine that is ready to go through the contexts of a case, and its answer for each.
pub struct Entry {
    answers: Vec<Value>,
    contender: Contender,
}

impl Entry {
    /// `evaluate` should be `#[inline(always)]`, so that no engine pays for a call of the harness.
    pub fn new<I: 'static>(
        inputs: Vec<I>,
        mut evaluate: impl FnMut(&I, Results<'_>) -> bool + 'static,
    ) -> Result<Self, String> {
        let (mut answers, count) = (Vec::new(), inputs.len());
        for input in &inputs {
            evaluate(input, Results(Some(&mut answers)));
        }
        let pass = move || {
            inputs
                .iter()
                .all(|input| evaluate(black_box(input), Results(None)))
        };
        Ok(Self {
            answers: answers.into_iter().collect::<Result<_, _>>()?,
            contender: Contender::new("an engine", pass).per(count),
        })
    }
}

pub fn reason(error: impl Display) -> String {
    error.to_string()
}

/// Answers each case on standard input.
pub fn serve(ours: fn(&Case) -> Result<Entry, String>) {
    for line in std::io::stdin().lines() {
        let case =
            Case(serde_json::from_str(&line.expect("a case is text")).expect("a case is JSON"));
        let is_resting = |name: &str| {
            case.0["resting"]
                .as_array()
                .is_some_and(|names| names.contains(&name.into()))
        };
        let mut entries = vec![("flowexpr", ours(&case))];
        for (name, language, enter) in ENTRANTS.into_iter().filter(|(name, ..)| !is_resting(name)) {
            entries.extend(
                case.text(language)
                    .map(|source| (name, enter(&case, source))),
            );
        }
        let ready = entries
            .iter_mut()
            .filter_map(|(name, entry)| Some((*name, entry.as_mut().ok()?)));
        race(
            &mut ready
                .map(|(name, entry)| (name.into(), &mut entry.contender))
                .collect::<Vec<_>>(),
            ROUNDS,
        );
        let outcome = |entry: Entry| json!([entry.contender.best_ns, entry.answers]);
        let outcomes = entries
            .into_iter()
            .map(|(name, entry)| (name.into(), entry.map_or_else(Value::from, outcome)));
        println!("{}", Value::from(outcomes.collect::<Map<_, _>>()));
    }
}
