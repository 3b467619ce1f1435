//! Plays one expr or recall cell of an algal organism, with the edges that leave it.
//!
//! It is reported as a run whose first step is the cell. Each edge is a step too, named after the port that it leads to.

use flowexpr::algal::{Admitted, Consumer, Failure, Output};
use flowexpr::internals::suggest;
use flowexpr::{Context, Data, KeyPath, SecretTexts};
use indexmap::IndexMap;

use crate::document::{Node, Site, entries, key_path};
use crate::runtime::{
    CellPlan, Declared, Expression, Fault, Planner, Report, Start, StartError, Status, StepReport,
    Verdict,
};

/// A cell that holds a program, ready to be played.
pub(super) struct CompiledCell {
    id: String,
    /// Each input port with its declaration.
    ports: IndexMap<String, Data>,
    is_recall: bool,
    program: LocatedProgram,
    edges: Vec<OutgoingEdge>,
}

/// A program, and where it stands in the file.
struct LocatedProgram {
    path: KeyPath,
    admitted: Admitted,
}

/// An edge that leaves the cell.
struct OutgoingEdge {
    /// The cell's output port that the edge carries.
    port: String,
    /// The cell and port that it leads to, as `cell.port`.
    target: String,
    is_on_failure: bool,
    is_guarded: bool,
    /// The guard's program. A guard may have none, and only compare a field.
    guard: Option<LocatedProgram>,
}

/// The string that `keys` lead to from `site`, or an empty one.
fn text_at<'d>(site: &Site<'d>, keys: &[&str]) -> &'d str {
    site.node
        .at(&key_path(keys))
        .and_then(Node::as_str)
        .unwrap_or_default()
}

impl LocatedProgram {
    /// Compiles the program in `envelope` as algal does for `consumer`.
    fn admit(consumer: Consumer, envelope: &Site<'_>) -> Result<Self, String> {
        let admitted = consumer.admit(&envelope.node.to_data().map_err(|error| error.message)?);
        let path = envelope.below(&key_path(&["program"])).path();
        Ok(Self {
            path,
            admitted: admitted.map_err(|failure| failure.to_string())?,
        })
    }

    /// The program as the outline lists it.
    fn expression(&self, is_guard: bool) -> Expression {
        let program = self.admitted.program().clone();
        Expression {
            path: self.path.clone(),
            is_condition: is_guard && !program.reads().is_empty(),
            program,
        }
    }

    /// Runs the program and notes its verdict in `step`, which fails if the program does.
    fn activate(
        &self,
        env: &Context,
        start: &Start,
        texts: &SecretTexts,
        step: &mut StepReport,
    ) -> Option<Data> {
        let result = self.admitted.activate(env).result;
        let explanation = start.explains.then(|| {
            self.admitted
                .program()
                .explain_with(env, &start.secrets, texts)
        });
        let holds = if let Ok(Data::Bool(holds)) = result {
            Some(holds)
        } else {
            None
        };
        step.conditions.push(Verdict {
            path: self.path.clone(),
            holds,
            explanation,
            is_in_other_file: false,
        });
        let fail = |Failure { name, error }| {
            let error = self.admitted.program().masked_error(&error, &start.secrets);
            let mut fault = Fault {
                code: name.into(),
                step: Some(step.id.clone()),
                ..Fault::at(&self.path, &error)
            };
            if let Some(diagnostic) = &mut fault.diagnostic {
                diagnostic.code = name.into();
            }
            step.status = Status::Failed;
            step.error = Some(fault);
        };
        result.map_err(fail).ok()
    }
}

impl CompiledCell {
    /// Compiles the cell `id`. Without an `id`, the error lists the cells to choose from.
    pub fn plan(
        planner: &mut Planner<'_>,
        top: &Site<'_>,
        id: Option<&str>,
    ) -> Result<Self, String> {
        let cells = || {
            top.items_at("cells")
                .filter(|cell| matches!(cell.str_at("kind"), Some("expr" | "recall")))
        };
        let Some((id, cell)) = id.zip(cells().find(|cell| Some(text_at(cell, &["id"])) == id))
        else {
            let hint = suggest::hint(id.unwrap_or_default(), "cells with a program", || {
                cells().map(|cell| text_at(&cell, &["id"]))
            });
            let problem = id.map_or("an algal organism is run one cell at a time".into(), |id| {
                format!("there is no expr or recall cell {}", suggest::quote(id))
            });
            return Err(format!(
                "{problem}; {}",
                hint.as_deref()
                    .unwrap_or("this file has no cell with a program")
            ));
        };
        let data = cell.node.to_data().map_err(|error| error.message)?;
        let ports: IndexMap<_, _> = data
            .get("inputs")
            .into_iter()
            .flat_map(entries)
            .map(|(name, declaration)| (name.to_owned(), declaration.clone()))
            .collect();
        let inputs = ports.keys().cloned().collect();
        let is_recall = cell.str_at("kind") == Some("recall");
        let (key, consumer) = if is_recall {
            ("query", Consumer::Recall { inputs })
        } else {
            let output = Output::new(data.get("output").unwrap_or(&Data::Null))
                .map_err(|error| error.message().to_owned())?;
            ("expr", Consumer::Cell { inputs, output })
        };
        let program = LocatedProgram::admit(consumer, &cell.below(&key_path(&[key])))?;
        let edges: Vec<_> = top
            .items_at("edges")
            .filter(|edge| text_at(edge, &["from", "cell"]) == id)
            .map(|edge| OutgoingEdge::read(&edge))
            .collect::<Result<_, _>>()?;

        planner.step(id, is_recall, false);
        planner.outline.inputs = Declared::Entries(
            ports
                .keys()
                .map(|port| (port.clone(), Declared::Nothing))
                .collect(),
        );
        planner.outline.expressions.push(program.expression(false));
        for edge in &edges {
            planner.step(&edge.target, false, false);
            planner.dependency(id, &edge.target);
            planner
                .outline
                .expressions
                .extend(edge.guard.as_ref().map(|guard| guard.expression(true)));
        }
        Ok(Self {
            id: id.to_owned(),
            ports,
            is_recall,
            program,
            edges,
        })
    }

    /// Makes the context of the cell's program, in which each input is the value of a port.
    fn deliver(&self, start: &Start) -> Result<Context, StartError> {
        let refuse = |keys: &[&str], code, message| StartError {
            path: key_path(keys),
            code,
            message,
            help: None,
        };
        if !matches!(start.inputs, Data::Map(_) | Data::Null) {
            return Err(refuse(
                &["inputs"],
                "structure",
                "`inputs` must be a map from ports to values".into(),
            ));
        } else if !start.roots.is_empty() {
            return Err(refuse(
                &["roots"],
                "structure",
                "a cell sees only its ports, which go under `inputs`".into(),
            ));
        } else if let Some((port, _)) =
            entries(&start.inputs).find(|(port, _)| !self.ports.contains_key(*port))
        {
            let help = suggest::hint(port, "ports", || self.ports.keys().map(String::as_str));
            let message = format!("the cell has no port {}", suggest::quote(port));
            return Err(StartError {
                help,
                ..refuse(&["inputs", port], "unknown_name", message)
            });
        }
        let mut env = Context::new();
        for (port, declaration) in &self.ports {
            let is = |flag| declaration.get(flag) == Some(&Data::Bool(true));
            let value = match start.inputs.get(port) {
                Some(value) => value.clone(),
                None if !is("optional") => {
                    let message = format!("the port {} has no value", suggest::quote(port));
                    return Err(refuse(&["inputs"], "missing", message));
                }
                None if is("many") => Data::list([]),
                None => continue,
            };
            env.set(&[port], value)
                .map_err(|error| refuse(&["inputs", port], "limit", error.message().to_owned()))?;
        }
        Ok(env)
    }
}

impl CellPlan for CompiledCell {
    fn id(&self) -> &str {
        &self.id
    }

    /// The run's output is what the program gives. The edges of a recall cell carry the ports of its given result.
    fn play(
        &self,
        start: &Start,
        given: Option<&Result<Data, String>>,
    ) -> Result<Report, StartError> {
        let env = self.deliver(start)?;
        let mut secret_texts = SecretTexts::default();
        secret_texts.collect(&env, &start.secrets);
        let mut step = StepReport::pending(&self.id, self.id.clone());
        let value = self.program.activate(&env, start, &secret_texts, &mut step);
        let program = self.program.admitted.program();
        let output = value
            .as_ref()
            .map(|value| program.masked(value, &start.secrets));
        let sent = match (value, given) {
            (Some(_), Some(Err(cause))) => {
                step.error = Some(Fault {
                    step: Some(self.id.clone()),
                    ..Fault::new("failed", cause)
                });
                None
            }
            (Some(_), Some(Ok(ports))) => Some(ports.clone()),
            (Some(_), None) if self.is_recall => Some(Data::Null),
            (value, _) => value.map(|value| Data::map([("out", value)])),
        };
        step.was_reached = true;
        step.status = if sent.is_some() {
            Status::Completed
        } else {
            Status::Failed
        };

        let mut start = start.clone();
        if program.reads_secret(&start.secrets) {
            start.secrets = start.secrets.with(key_path(&["value"]));
        }
        let steps: Vec<_> = [step]
            .into_iter()
            .chain(
                self.edges
                    .iter()
                    .map(|edge| edge.follow(sent.as_ref(), &start, &secret_texts)),
            )
            .collect();
        let error = steps.iter().find_map(|step| step.error.clone());
        let status = if error.is_some() {
            Status::Failed
        } else {
            Status::Completed
        };
        let output = output.filter(|_| error.is_none());
        let mut report = Report {
            status,
            steps,
            output,
            error,
            warnings: Vec::new(),
            reason: None,
            premises: None,
            overflow: None,
            secret_texts,
        };
        report.mask();
        Ok(report)
    }
}

impl OutgoingEdge {
    fn read(edge: &Site<'_>) -> Result<Self, String> {
        let guard = edge.get("guard").filter(Site::is_map);
        Ok(Self {
            port: text_at(edge, &["from", "port"]).to_owned(),
            target: format!(
                "{}.{}",
                text_at(edge, &["to", "cell"]),
                text_at(edge, &["to", "port"])
            ),
            is_on_failure: text_at(edge, &["on"]) == "fail",
            is_guarded: guard.is_some(),
            guard: guard
                .and_then(|guard| guard.get("expr"))
                .map(|expr| LocatedProgram::admit(Consumer::Guard, &expr))
                .transpose()?,
        })
    }

    /// Reports whether the edge delivers a value. `sent` holds the cell's output ports, unless the cell failed.
    fn follow(&self, sent: Option<&Data>, start: &Start, texts: &SecretTexts) -> StepReport {
        let mut step = StepReport::pending(&self.target, self.target.clone());
        let value = sent.and_then(|ports| ports.get(&self.port));
        let env =
            value.and_then(|value| Context::try_from(Data::map([("value", value.clone())])).ok());
        let (status, reason) = match (&self.guard, env) {
            _ if self.is_on_failure && sent.is_some() => (Status::Skipped, "the cell did not fail"),
            _ if self.is_on_failure => (Status::Completed, "the cell failed"),
            _ if sent.is_none() => (Status::Skipped, "the cell failed"),
            _ if !self.is_guarded => (Status::Completed, "the edge has no guard"),
            (None, _) => (
                Status::Pending,
                "the guard holds no program, and is left to algal",
            ),
            (_, None) => (Status::Pending, "no value is given for the edge's port"),
            (Some(guard), Some(env)) => match guard.activate(&env, start, texts, &mut step) {
                Some(Data::Bool(true)) => (Status::Completed, "the guard is true"),
                Some(_) => (Status::Skipped, "the guard is false"),
                None => return step,
            },
        };
        StepReport {
            status,
            reason: Some(reason.to_owned()),
            was_reached: status == Status::Completed,
            ..step
        }
    }
}
