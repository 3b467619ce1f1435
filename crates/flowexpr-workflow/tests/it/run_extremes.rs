//! The runs in the table of extremes.

use flowexpr::{Data, Dialect, Limits};
use flowexpr_testkit::extremes::{self, Extreme, STACK};
use flowexpr_workflow::{Profile, Start, Status, Workflow};
use serde_json::json;

fn respond(extreme: &Extreme) -> String {
    let fields = extreme.fields();
    let field =
        |name, absent| Data::from_json(fields.get(name).map_or(absent, |json| json.get())).unwrap();
    let dialect: Dialect = field("dialect", "").as_str().unwrap().parse().unwrap();
    let mut profile = Profile::default();
    profile.limits = Limits::default()
        .with_options(&field("limits", "{}"))
        .unwrap();
    let workflow =
        Workflow::compile(field("source", "").as_str().unwrap(), dialect, &profile).unwrap();
    let mut run = workflow.start(Start::new(field("inputs", "{}")));
    while run.status() == Status::Running {
        let tasks = run.take_ready();
        assert!(!tasks.is_empty(), "a running run has no task");
        for task in tasks {
            if run.status() == Status::Running {
                run.finish(&task.id, Ok(Data::Int(1))).unwrap();
            }
        }
    }
    let report = run.report();
    let refusal = report
        .error
        .map(|fault| fault.message)
        .or(report.overflow.map(|error| error.to_string()));
    refusal
        .map_or(json!({}), |message| json!({"error": {"message": message}}))
        .to_string()
}

#[test]
fn every_extreme_run_ends_or_gets_its_refusal() {
    if extremes::is_confined() {
        let judge = || {
            let runs = extremes::runs();
            extremes::assert_responses(&runs, runs.iter().map(respond));
        };
        std::thread::Builder::new()
            .stack_size(STACK)
            .spawn(judge)
            .unwrap()
            .join()
            .unwrap();
    }
}
