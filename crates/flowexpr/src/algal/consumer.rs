//! Defines the consumers, which are the places where the contract puts a program. Each has its own names, its own kind
//! of result and its own names for failures.

use std::fmt;

use super::Output;
use super::requests::in_contract_form;
use crate::api::engine::Engine;
use crate::base::{Limits, Mode};
use crate::dialects::Dialect;
use crate::error::{Error, ErrorKind, Phase, choose};
use crate::program::Program;
use crate::program::input::Input;
use crate::runtime::Scratch;
use crate::types::Type;
use crate::value::{Data, ToValue};

const CONTRACT: &str = "algal.expr.v1";
const BUDGET: u64 = 100_000;
/// A cell is billed this much work besides its fuel.
const ACTIVATION_WORK: u64 = 100;
const LONGEST_QUERY: usize = 4_096;
const AXIS_NAMES: [&str; 9] = [
    "id",
    "manifestKey",
    "manifestDigest",
    "passed",
    "total",
    "effectCalls",
    "work",
    "usage",
    "attribution",
];

/// Returns the program in the envelope `{"contract": "algal.expr.v1", "program": …}`.
///
/// # Errors
/// `syntax`, of phase `check`, unless the envelope has exactly those keys and that contract.
pub fn program_in(envelope: &Data) -> Result<&Data, Error> {
    let message = match (envelope, envelope.get("contract"), envelope.get("program")) {
        (Data::Map(keys), Some(contract), Some(program))
            if keys.len() == 2 && contract.as_str() == Some(CONTRACT) =>
        {
            return Ok(program);
        }
        (Data::Map(keys), Some(_), Some(_)) if keys.len() == 2 => {
            format!("the envelope's `contract` must be `{CONTRACT}`")
        }
        _ => "an envelope is an object with exactly the keys `contract` and `program`".to_owned(),
    };
    Err(Error::syntax(message).in_phase(Phase::Check))
}

/// What a program is for.
///
/// ```
/// use flowexpr::Data;
/// use flowexpr::algal::Consumer;
///
/// let envelope = Data::from_json(r#"{"contract": "algal.expr.v1", "program": ["gt", ["get", "value"], 3]}"#)?;
/// let activation = Consumer::Guard.admit(&envelope)?.activate(r#"{"value": 5}"#);
/// assert_eq!((activation.result?, activation.work), (Data::Bool(true), 7));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Consumer {
    /// An expr cell, which computes its port `out`.
    Cell {
        /// The names of its input ports.
        inputs: Vec<String>,
        /// What its result must be.
        output: Output,
    },
    /// The query of a recall cell: a string of 1 to 4,096 bytes.
    Recall {
        /// The names of its input ports.
        inputs: Vec<String>,
    },
    /// The guard of an edge: a bool from `value`.
    Guard,
    /// The scorer of a foundry or of a bench: a bool from `args`, `expect` and `outputs`.
    Scorer,
    /// An axis of a bench: a number from a system's totals.
    Axis,
}

/// Why a consumer refused a program, or got no result from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// The consumer's name for it, such as `BUDGET_EXHAUSTED`.
    pub name: &'static str,
    /// The error itself.
    pub error: Error,
}

/// A program that has passed its consumer's static check.
#[derive(Clone, Debug)]
pub struct Admitted {
    consumer: Consumer,
    program: Program,
}

/// One run of an [`Admitted`] program.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Activation {
    /// The result, which is what its consumer needs.
    pub result: Result<Data, Failure>,
    /// The units of work to bill, also after a failure.
    pub work: u64,
}

impl Consumer {
    /// Returns the consumer called `cell`, `recall`, `guard`, `scorer` or `axis`. Only a cell looks at its `output`
    /// contract.
    ///
    /// # Errors
    /// `argument` for another name, and those of [`Output::new`].
    pub fn named(name: &str, inputs: Vec<String>, output: &Data) -> Result<Self, Error> {
        Ok(
            match choose(
                "consumer",
                name,
                &["cell", "recall", "guard", "scorer", "axis"],
                |name| name,
            )? {
                "cell" => Self::Cell {
                    inputs,
                    output: Output::new(output)?,
                },
                "recall" => Self::Recall { inputs },
                "guard" => Self::Guard,
                "scorer" => Self::Scorer,
                _ => Self::Axis,
            },
        )
    }

    /// Returns the names that its program may read.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Cell { inputs, .. } | Self::Recall { inputs } => {
                inputs.iter().map(String::as_str).collect()
            }
            Self::Guard => vec!["value"],
            Self::Scorer => vec!["args", "expect", "outputs"],
            Self::Axis => AXIS_NAMES.into(),
        }
    }

    /// Returns the engine that compiles its programs.
    pub fn engine(&self) -> Engine {
        Engine::new(Dialect::Algal)
            .with_limits(Limits {
                fuel: BUDGET,
                ..Limits::DEFAULT
            })
            .with_types(self.names().into_iter().map(|name| (name, Type::json())))
    }

    /// Checks an envelope and its program against the names.
    ///
    /// # Errors
    /// The first error of either.
    pub fn admit(self, envelope: &Data) -> Result<Admitted, Failure> {
        let program = program_in(envelope).map_err(|error| Failure {
            name: "PARSE_FAILED",
            error,
        })?;
        match self.engine().compile(Mode::Expr, program.to_value()) {
            Ok(program) => Ok(Admitted {
                consumer: self,
                program,
            }),
            Err(error) => {
                let name = match self {
                    Self::Cell { .. } | Self::Recall { .. } | Self::Guard => "PARSE_FAILED",
                    Self::Scorer => "SCORER_INVALID",
                    Self::Axis => "AXIS_INVALID",
                };
                Err(Failure { name, error })
            }
        }
    }

    /// Returns the name that this consumer gives to every failure of a run, if it has only one.
    fn single_failure_name(&self) -> Option<&'static str> {
        match self {
            Self::Cell { .. } | Self::Recall { .. } => None,
            Self::Guard => Some("GUARD_INVALID"),
            Self::Scorer => Some("SCORER_INVALID"),
            Self::Axis => Some("AXIS_INVALID"),
        }
    }

    /// Checks that `result` is of the kind that this consumer needs.
    fn accept(&self, result: Data) -> Result<Data, Failure> {
        if let Self::Cell { output, .. } = self
            && let Some(breach) = output.breach(&result)
        {
            let error = Error::mistyped(format!(
                "the result must be within the cell's `output`, but {breach}"
            ));
            return Err(Failure {
                name: "TYPE_MISMATCH",
                error,
            });
        }
        let (name, wanted) = match (self, &result) {
            (Self::Recall { .. }, Data::Str(query)) if query.len() > LONGEST_QUERY => {
                ("BUDGET_EXHAUSTED", "at most 4,096 bytes long")
            }
            (Self::Recall { .. }, _) if result.as_str().is_none_or(str::is_empty) => {
                ("EXPR_FAILED", "a string that is not empty")
            }
            (Self::Guard, _) if !matches!(result, Data::Bool(_)) => ("GUARD_INVALID", "a bool"),
            (Self::Scorer, _) if !matches!(result, Data::Bool(_)) => ("SCORER_INVALID", "a bool"),
            (Self::Axis, _) if result.to_value().as_f64().is_none() => ("AXIS_INVALID", "a number"),
            _ => return Ok(result),
        };
        Err(Failure {
            name,
            error: Error::mistyped(format!("the result must be {wanted}")),
        })
    }
}

impl Admitted {
    /// The compiled program.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Runs the program on the values of its names. A name that is absent is an error only if it is read.
    pub fn activate<'a>(&self, env: impl Into<Input<'a>>) -> Activation {
        let env = env.into();
        let consumer = &self.consumer;
        let (result, fuel) = Scratch::with(|scratch| {
            let outcome = self.program.run(env, scratch);
            (
                outcome.result.and_then(|value| self.program.to_data(value)),
                outcome.fuel,
            )
        });
        let name = |error: &Error| {
            consumer
                .single_failure_name()
                .unwrap_or(if error.kind() == ErrorKind::Fuel {
                    "BUDGET_EXHAUSTED"
                } else {
                    "EXPR_FAILED"
                })
        };
        let work = match consumer {
            Consumer::Cell { .. } | Consumer::Recall { .. } => ACTIVATION_WORK + fuel,
            Consumer::Guard => fuel,
            Consumer::Scorer | Consumer::Axis => 0,
        };
        Activation {
            result: result
                .map_err(|error| Failure {
                    name: name(&error),
                    error,
                })
                .and_then(|result| consumer.accept(result)),
            work,
        }
    }
}

/// Writes the consumer's name for the failure, and the contract's form of the error if it has one.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.error.code() {
            Some(_) => write!(f, "{}: {}", self.name, in_contract_form(&self.error)),
            None => write!(f, "{}: {}", self.name, self.error),
        }
    }
}

impl std::error::Error for Failure {}
