//! The runner of the cases in `cases/`. `driver/suites/breadth.py` describes the exchange.

use std::fmt::Display;

use serde_json::{Map, Value, json};

use crate::peers::ENTRANTS;
use crate::timing::{Contender, race};

const ROUNDS: usize = 6;

pub struct Case(Value);

impl Case {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0[key].as_str()
    }

    pub fn source(&self) -> &Value {
        &self.0["source"]
    }

    pub fn context(&self) -> &Value {
        &self.0["context"]
    }
}

/// An engine that has compiled a case and prepared its context.
pub struct Entry {
    answer: Value,
    contender: Contender,
}

impl Entry {
    /// `call` evaluates once more, and tells whether that worked.
    pub fn new(answer: Value, call: impl FnMut() -> bool + 'static) -> Self {
        Self {
            answer,
            contender: Contender::new("an engine", call),
        }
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
        let outcome = |entry: Entry| json!([entry.contender.best_ns, entry.answer]);
        let outcomes = entries
            .into_iter()
            .map(|(name, entry)| (name.into(), entry.map_or_else(Value::from, outcome)));
        println!("{}", Value::from(outcomes.collect::<Map<_, _>>()));
    }
}
