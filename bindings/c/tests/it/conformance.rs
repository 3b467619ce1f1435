//! Every recorded case and every extreme, through a C program.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use flowexpr::{Data, Engine, Error, Mode, Scratch, ToValue};
use flowexpr_testkit::{cases, extremes};
use flowexpr_workflow::{Finding, Profile};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::toolchain::{Linking, SCRATCH, build, in_checkout, output};

/// A case's fields as JSON text, so that integers and key order stay exact.
struct Case<'l>(BTreeMap<String, &'l RawValue>);

impl Case<'_> {
    fn json(&self, name: &str, absent: &'static str) -> &str {
        self.0.get(name).map_or(absent, |json| json.get())
    }

    fn text(&self, name: &str) -> String {
        let absent = if name == "mode" {
            "\"expr\""
        } else {
            "\"flow\""
        };
        serde_json::from_str(self.json(name, absent)).unwrap()
    }

    /// The case's `fuel`, if it is something that C's type for a budget cannot hold. It then goes among the limits.
    fn odd_budget(&self) -> Option<&str> {
        Some(self.json("fuel", "0")).filter(|fuel| fuel.parse::<u64>().is_err())
    }

    fn options(&self) -> String {
        if let Some(fuel) = self.odd_budget() {
            return format!(
                r#"{{"dialect": "{}", "limits": {{"fuel": {fuel}}}}}"#,
                self.text("dialect")
            );
        }
        let option = |name| format!(r#""{name}": {}"#, self.json(name, "null"));
        format!(
            "{{{}}}",
            ["dialect", "types", "returns", "limits"]
                .map(option)
                .join(", ")
        )
    }

    /// In the form that `respond.c` reads.
    fn request(&self) -> String {
        let (mode, dialect) = (self.text("mode"), self.text("dialect"));
        let is_json = mode == "template" || (dialect == "algal" && mode != "document");
        let source = if is_json {
            self.0["source"].get().into()
        } else {
            self.text("source")
        };
        let options = if mode == "document" {
            dialect
        } else {
            self.options()
        };
        let fuel = if self.odd_budget().is_some() {
            ""
        } else {
            self.json("fuel", "")
        };
        let fields = [&mode, &options, &source, self.json("context", "{}"), fuel];
        fields
            .map(|field| format!("{}:{field}", field.len()))
            .concat()
    }

    fn response_in_rust(&self) -> Result<Value, Error> {
        if self.text("mode") == "document" {
            let dialect = Some(self.text("dialect").parse()?);
            let findings =
                flowexpr_workflow::check(&self.text("source"), dialect, &Profile::default());
            return Ok(
                json!({"findings": parsed(Data::list(findings.iter().map(Finding::to_json)))}),
            );
        }
        let (mode, context) = (
            self.text("mode").parse::<Mode>()?,
            self.json("context", "{}"),
        );
        let engine = Engine::from_options(&Data::from_json(&self.options())?)?;
        let program = engine.compile_for(
            mode,
            Data::from_json(self.0["source"].get())?.to_value(),
            context,
        )?;
        let (scratch, mut text) = (Scratch::new(), String::new());
        let outcome = match self.json("fuel", "").parse() {
            Ok(fuel) => program.run_with_fuel(context, &scratch, fuel),
            Err(_) => program.run(context, &scratch),
        };
        Ok(
            match outcome
                .result
                .and_then(|value| program.write_json(value, &mut text))
            {
                Ok(()) => json!({"value": parsed(text), "fuel": outcome.fuel}),
                Err(error) => json!({"error": parsed(error.to_json()), "fuel": outcome.fuel}),
            },
        )
    }
}

/// A program for each way of linking, and the kind of context that it is to use.
static RESPONDERS: LazyLock<[(PathBuf, &str); 2]> = LazyLock::new(|| {
    let source = in_checkout("bindings/c/tests/programs/respond.c");
    [
        (build(&source, Linking::Static), "prepared"),
        (build(&source, Linking::Shared), "text"),
    ]
});

fn parsed(json: impl ToString) -> Value {
    serde_json::from_str(&json.to_string()).unwrap()
}

#[test]
fn every_case_gives_its_result_and_the_fuel_of_rust() {
    let lines = cases::lines();
    let all: Vec<_> = lines
        .iter()
        .map(|line| Case(serde_json::from_str(line).unwrap()))
        .collect();
    let requests = Path::new(SCRATCH).join("requests");
    fs::write(&requests, all.iter().map(Case::request).collect::<String>()).unwrap();
    let in_rust = |case: &Case<'_>| {
        case.response_in_rust()
            .unwrap_or_else(|error| json!({"error": parsed(error.to_json())}))
    };
    let wanted: Vec<_> = all.iter().map(in_rust).collect();

    for (program, context) in &*RESPONDERS {
        let printed = output(
            Command::new(program)
                .arg(context)
                .stdin(File::open(&requests).unwrap()),
        );
        let responses: Vec<_> = printed.split_terminator('\n').map(parsed).collect();
        assert_eq!(responses.len(), all.len());
        for ((case, want), got) in all.iter().zip(&wanted).zip(&responses) {
            let name = format!(
                "{} {} on a {context} context",
                case.0["dialect"], case.0["id"]
            );
            assert!(
                cases::passes(&parsed(case.0["expect"]), got),
                "{name} gave {got}"
            );
            assert_eq!(got, want, "{name}");
        }
    }
}

#[test]
fn every_extreme_gets_a_result_or_its_refusal() {
    let (all, requests) = (
        extremes::expressions_and_checks(),
        Path::new(SCRATCH).join("extremes"),
    );
    fs::write(
        &requests,
        all.iter()
            .map(|extreme| Case(extreme.fields()).request())
            .collect::<String>(),
    )
    .unwrap();
    let (program, context) = &RESPONDERS[0];
    let printed = extremes::confined(program)
        .arg(context)
        .stdin(File::open(&requests).unwrap())
        .output()
        .unwrap();
    extremes::assert_responses(&all, String::from_utf8(printed.stdout).unwrap().lines());
}
