//! A small host for lemonade recipes. flowexpr checks and steps them; this file does only the work and the HTTP.
//!
//! ```text
//! cargo run -p flowexpr-workflow --example job_server
//! curl -i 127.0.0.1:8000/v1/jobs -d '{"steps": [{"id": "n", "op": "count_words", "params": {"text": "a b"}}]}'
//! curl 127.0.0.1:8000/v1/jobs/1
//! ```

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use flowexpr::{Data, Dialect, ToValue};
use flowexpr_workflow::{Finding, Node, Profile, Run, Start, Task, Workflow};
use tokio::net::TcpListener;

const LONGEST_SLEEP: Duration = Duration::from_secs(60);

type Job = Arc<Mutex<Run>>;
/// A job's id is its position, from 1.
type Jobs = Arc<Mutex<Vec<Job>>>;

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 8000)).await?;
    println!("listening on http://{}", listener.local_addr()?);
    axum::serve(listener, routes()).await
}

/// The server, with no jobs yet.
fn routes() -> Router {
    Router::new()
        .route("/v1/jobs", post(create))
        .route("/v1/jobs/{id}", get(show))
        .with_state(Jobs::default())
}

fn reply<const N: usize>(status: StatusCode, fields: [(&str, Data); N]) -> Response {
    (
        status,
        [(header::CONTENT_TYPE, "application/json")],
        Data::map(fields).to_string(),
    )
        .into_response()
}

async fn create(State(jobs): State<Jobs>, recipe: String) -> Response {
    let mut profile = Profile::default();
    profile.ops.push("count_words".to_owned());
    let workflow = match Workflow::compile(&recipe, Dialect::Lemonade, &profile) {
        Ok(workflow) => workflow,
        Err(findings) => {
            return reply(
                StatusCode::BAD_REQUEST,
                [(
                    "findings",
                    Data::list(findings.iter().map(Finding::to_json)),
                )],
            );
        }
    };
    // Given no inputs, a recipe runs on its own.
    let job = Arc::new(Mutex::new(workflow.start(Start::new(Data::Null))));
    let mut jobs = jobs.lock().unwrap();
    jobs.push(job.clone());
    tokio::spawn(drive(job, ops_of(&workflow)));
    reply(
        StatusCode::ACCEPTED,
        [("id", Data::from(jobs.len() as u64))],
    )
}

async fn show(State(jobs): State<Jobs>, Path(id): Path<usize>) -> Response {
    let Some(job) = id
        .checked_sub(1)
        .and_then(|at| jobs.lock().unwrap().get(at).cloned())
    else {
        return reply(
            StatusCode::NOT_FOUND,
            [("error", "there is no such job".into())],
        );
    };
    let run = job.lock().unwrap();
    let report = run.report().to_json();
    let [status, steps, error] =
        ["status", "steps", "error"].map(|key| (key, report.get(key).cloned().unwrap_or_default()));
    reply(
        StatusCode::OK,
        [
            status,
            steps,
            error,
            ("context", run.context().as_data().clone()),
        ],
    )
}

/// Each step's op, by the step's id.
fn ops_of(workflow: &Workflow) -> HashMap<String, String> {
    let recipe = workflow.document().root();
    let steps = recipe
        .get("definition")
        .and_then(|definition| definition.get("steps"))
        .or(recipe.get("steps"));
    let text = |step: &Node, key| {
        step.get(key)
            .and_then(Node::as_str)
            .unwrap_or_default()
            .to_owned()
    };
    steps
        .and_then(Node::as_list)
        .unwrap_or_default()
        .iter()
        .map(|step| (text(step, "id"), text(step, "op")))
        .collect()
}

/// A recipe has one task at a time. The lock is not held during the work, so the job can be watched.
async fn drive(job: Job, ops: HashMap<String, String>) {
    loop {
        let Some(task) = job.lock().unwrap().take_ready().pop() else {
            return;
        };
        let result = perform(&ops[&task.step], &task).await;
        job.lock()
            .unwrap()
            .finish(&task.id, result)
            .expect("the run handed out this task");
    }
}

async fn perform(op: &str, task: &Task) -> Result<Data, String> {
    let param = |name: &str| task.params.get(name).map(Data::to_value);
    match op {
        "system_info" => {
            let cores = std::thread::available_parallelism().map_err(|error| error.to_string())?;
            Ok(Data::map([
                ("os", std::env::consts::OS.into()),
                ("cores", Data::from(cores.get() as u64)),
            ]))
        }
        "sleep" => {
            let time =
                param("ms").and_then(|ms| Duration::try_from_secs_f64(ms.as_f64()? / 1e3).ok());
            tokio::time::sleep(
                time.filter(|&time| time <= LONGEST_SLEEP)
                    .ok_or("`ms` must be 0 to 60000")?,
            )
            .await;
            Ok(Data::Null)
        }
        "count_words" => {
            let text = param("text")
                .and_then(|text| text.as_str())
                .ok_or("`text` must be a string")?;
            Ok(Data::map([(
                "words",
                Data::from(text.split_whitespace().count() as u64),
            )]))
        }
        other => Err(format!("this server does not have the op `{other}`")),
    }
}
