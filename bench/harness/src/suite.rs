//! A suite is a program that times rows and prints each as a line of JSON, which `bench/run` lays out as tables.

use std::iter::once;

use serde_json::{Value, json};

use crate::timing::{Contender, race};

const ROUNDS: usize = 25;

/// One piece of work, done by flowexpr and by its rivals.
pub struct Row {
    pub table: String,
    pub name: String,
    pub ours: Contender,
    /// The engines that the target is set against.
    pub peers: Vec<Contender>,
    /// Shown beside the peers, with no part in the target.
    pub references: Vec<Contender>,
    /// How many times faster than the best peer `ours` should be.
    pub target: f64,
}

impl Row {
    fn label(&self) -> String {
        format!("{} {}", self.table, self.name)
    }

    fn to_json(&self) -> Value {
        let times = |contenders: &[Contender]| -> Value {
            contenders
                .iter()
                .map(|contender| json!([contender.name, contender.best_ns]))
                .collect()
        };
        json!({
            "table": self.table,
            "name": self.name,
            "ours": self.ours.best_ns,
            "peers": times(&self.peers),
            "references": times(&self.references),
            "target": self.target,
        })
    }
}

/// Times and prints the rows whose table and name contain every word on the command line.
pub fn run(mut rows: Vec<Row>) {
    let words: Vec<String> = std::env::args()
        .skip(1)
        .map(|word| word.to_lowercase())
        .collect();
    rows.retain(|row| {
        words
            .iter()
            .all(|word| row.label().to_lowercase().contains(word))
    });

    let mut contenders = Vec::new();
    for row in &mut rows {
        let label = row.label();
        let in_row = once(&mut row.ours)
            .chain(&mut row.peers)
            .chain(&mut row.references);
        contenders.extend(in_row.map(|contender| (label.clone(), contender)));
    }
    race(&mut contenders, ROUNDS);

    for row in &rows {
        println!("{}", row.to_json());
    }
}
