//! Runs a workflow of any format to its end, for the tests of the stepper.

use flowexpr::{Data, Dialect};
use flowexpr_testkit::runs::assert_order_is_irrelevant;
use flowexpr_workflow::{Profile, Start, Task, Workflow};
use serde_json::{Value, json};

pub struct Ended {
    pub report: Value,
    pub context: Value,
    /// The ids of the tasks that were ready together.
    pub waves: Vec<Vec<String>>,
}

impl Ended {
    /// `id:status` for each step, and then the run's status.
    pub fn statuses(&self) -> String {
        let steps = self.report["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| format!("{}:{} ", step["id"], step["status"]));
        (steps.collect::<String>() + &format!("=> {}", self.report["status"])).replace('"', "")
    }

    pub fn params(&self, id: &str) -> &Value {
        &self.report["steps"]
            .as_array()
            .unwrap()
            .iter()
            .find(|step| step["id"] == id)
            .unwrap()["params"]
    }
}

pub fn parsed(data: &Data) -> Value {
    serde_json::from_str(&data.to_string()).unwrap()
}

/// `results` has each task's output by its id. The string "FAIL" is a failure, and any other task gives `{}`.
/// The run is repeated with its results in other orders, and replayed, and must always end the same.
pub fn run(dialect: Dialect, text: &str, inputs: Value, results: Value) -> Ended {
    let workflow = Workflow::compile(text, dialect, &Profile::default()).unwrap();
    let env = Data::map([("KEY", "hunter2".into())]);
    let mut start = Start::new(Data::copy_of(&inputs).unwrap());
    start.roots = vec![("env".into(), env)];
    let result = |task: &Task| {
        let result = results.get(&task.id).cloned().unwrap_or(json!({}));
        if result == "FAIL" {
            Err("it broke".into())
        } else {
            Ok(Data::copy_of(&result).unwrap())
        }
    };
    let (first, waves) =
        assert_order_is_irrelevant(&workflow, &start, result, 0..8).expect("the run ends");
    let report = first.report().to_json().to_string();
    assert!(!report.contains("hunter2"), "{report}");
    Ended {
        report: parsed(&first.report().to_json()),
        context: parsed(first.context().as_data()),
        waves,
    }
}
