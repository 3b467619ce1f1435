//! The worst cases, which `cases/` lists for each dialect.
//!
//! A line is `NAMES ; SOURCE`, and may go on with `; INPUT` to convert the result to the schema in that input. It gives
//! a case for each name, which stands in the place of `@`. The name `_` is for what is no function or operator.

use std::{fmt, fs};

use flowexpr::{Dialect, Engine, Program, Type};

use crate::inputs::{self, Inputs};

pub struct Case {
    pub dialect: Dialect,
    /// The function or operator that it is about.
    pub name: Option<String>,
    pub source: String,
    pub schema: Option<String>,
}

pub fn of(dialect: Dialect) -> Vec<Case> {
    let text = fs::read_to_string(format!(
        "{}/cases/{dialect}.txt",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap();
    let mut cases = Vec::new();
    for line in text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let fields: Vec<_> = line.split(" ; ").collect();
        for name in fields[0].split(", ") {
            let source = fields[1].replace('@', name);
            cases.push(Case {
                dialect,
                name: (name != "_").then(|| name.into()),
                source,
                schema: fields.get(2).map(|&schema| schema.into()),
            });
        }
    }
    cases
}

impl Case {
    /// The source as it is written, which is a text if it is in backticks.
    pub fn program(&self) -> Program {
        self.compile(&Engine::new(self.dialect), &self.source)
    }

    /// The program of `source`, which holds this case's own.
    pub fn program_around(&self, source: &str, inputs: &Inputs) -> Program {
        let returns = self
            .schema
            .as_ref()
            .map(|schema| Type::new(inputs.named(schema)).unwrap());
        self.compile(
            &returns
                .into_iter()
                .fold(Engine::new(self.dialect), Engine::with_returns),
            source,
        )
    }

    pub fn is_text(&self) -> bool {
        self.source.starts_with('`')
    }

    fn compile(&self, engine: &Engine, source: &str) -> Program {
        let source = inputs::with_literals(source);
        let program = if self.is_text() {
            engine.text(source.trim_matches('`'))
        } else {
            engine.expression(&source)
        };
        program.unwrap_or_else(|error| panic!("{self}: {error}"))
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)?;
        self.schema
            .as_ref()
            .map_or(Ok(()), |schema| write!(f, " as {schema}"))
    }
}
