//! Tests the input of a run, the output of each step and the output of the workflow against their declarations.

use flowexpr::Data;

use crate::document::extended;
use crate::formats::lwir::schema::Tester;
use crate::runtime::{Fault, Recorder};

pub(super) const STEP_SCHEMA_ERROR: &str = "step_schema_error";
/// This many tests of a value cost one unit of the run's fuel.
const TESTS_PER_FUEL: u64 = 2;

/// Fails with `code` unless `value`, which a message calls `subject`, passes `schema`.
pub(super) fn test(
    schema: &Data,
    value: &Data,
    subject: &str,
    code: &'static str,
    recorder: &Recorder,
) -> Result<(), Fault> {
    let fuel = recorder
        .budget(|budget| budget.fuel_left())
        .saturating_add(1)
        .saturating_mul(TESTS_PER_FUEL);
    let mut tester = Tester { fuel };
    let verdict = tester.test(schema, value);
    recorder.budget(|budget| budget.burn((fuel - tester.fuel) / TESTS_PER_FUEL))?;
    verdict.map_err(|violation| Fault::new(code, violation.describe(subject)))
}

/// Returns what a step with the `declared` output commits, if it gives `output`.
pub(super) fn accept(declared: &Data, output: Data, recorder: &Recorder) -> Result<Data, Fault> {
    let mode = declared
        .get("mode")
        .and_then(Data::as_str)
        .unwrap_or_default();
    let is_list = |data: &&Data| matches!(data, Data::List(_));
    // A model often wraps the array that it was asked for.
    let wrapped = ["items", "elements", "candidates", "data"]
        .into_iter()
        .find_map(|key| output.get(key).filter(is_list));
    let output = wrapped.filter(|_| mode == "array").unwrap_or(&output);
    let is_listed =
        || matches!(declared.get("values"), Some(Data::List(values)) if values.contains(output));
    let unmet = match (mode, output) {
        ("text", Data::Str(_)) => return Ok(output.clone()),
        ("choice", Data::Str(_)) if is_listed() => return Ok(output.clone()),
        ("text", _) => Some("a string"),
        ("choice", _) => Some("one of the strings in `values`"),
        ("object", Data::Map(_)) | ("array", Data::List(_)) => None,
        ("object", _) => Some("an object"),
        ("array", _) => Some("an array"),
        _ => None,
    };
    if let Some(demand) = unmet {
        return Err(Fault::new(
            STEP_SCHEMA_ERROR,
            format!("the step's output must be {demand}"),
        ));
    }
    let schema = declared.get("schema").unwrap_or(&Data::Bool(true));
    test(
        schema,
        output,
        "the step's output",
        STEP_SCHEMA_ERROR,
        recorder,
    )
    .map(|()| output.clone())
}

/// Returns the output of a parallel step with what Little Workflow adds when it stores it, since schemas are written
/// for that form.
pub(super) fn as_stored(output: &Data) -> Data {
    const REFERENCE: &str = "artifact://0";
    let element = |element: &Data| match element.get("error") {
        Some(error) => {
            let error = extended(
                error,
                [("name", "Error".into()), ("retriable", false.into())],
            );
            extended(element, [("error", error)])
        }
        None => extended(
            element,
            [
                ("outputRef", REFERENCE.into()),
                ("artifacts", Data::list([REFERENCE.into()])),
            ],
        ),
    };
    if let Data::List(elements) = output {
        Data::list(elements.iter().map(element))
    } else {
        output.clone()
    }
}
