//! A bounded, pure and very fast engine for the conditions and templates of workflows.
//!
//! An [`Engine`] compiles source text to a [`Program`], which runs on the host's data where it lies.
//!
//! ```
//! use flowexpr::{Dialect, Engine};
//! use serde_json::json;
//!
//! let engine = Engine::new(Dialect::Flow);
//! let context = json!({"steps": {"triage": {"output": {"score": 0.9}}}});
//!
//! let guard = engine.condition("steps.triage.output.score > 0.8")?;
//! assert!(guard.test(&context)?);
//!
//! let params = engine.template(&json!({"text": "Scored {{ steps.triage.output.score }}"}))?;
//! assert_eq!(params.eval(&context)?, json!({"text": "Scored 0.9"}));
//! # Ok::<(), flowexpr::Error>(())
//! ```
//!
//! The engine has no I/O, clock or threads, and every evaluation ends within its [`Limits`].

#![forbid(unsafe_code)]

mod assist;
mod call;
mod check;
mod data;
mod diagnostic;
mod dialect;
mod engine;
mod error;
mod eval;
mod explain;
mod filter;
mod function;
mod input;
mod interrupt;
mod ir;
mod key_path;
mod limits;
mod memory;
mod optimize;
mod options;
mod program;
mod stdlib;
mod syntax;
mod types;
mod value;

pub use assist::{Assistant, Completion, Hover, Symbol, SymbolKind};
pub use check::handed_on::HandedOn;
pub use check::interpolations::Interpolation;
pub use check::pieces::Piece;
pub use check::references::Reference;
pub use data::{
    Answer, Context, Data, DataList, DataMap, HostList, HostMap, Key, Opaque, Operation, SharedOpaque, ToValue,
    Unlisted,
};
pub use diagnostic::{Diagnostic, Fix, Severity};
pub use dialect::{Dialect, algal, lemonade, lwir, pyconveyor};
pub use engine::{Engine, Mode};
pub use error::{Error, ErrorKind, Phase};
pub use eval::Scratch;
pub use explain::{Explanation, Masker, SecretTexts, Secrets};
pub use filter::Filter;
pub use function::Function;
pub use input::Input;
pub use interrupt::{is_interrupted, set_interrupt_check};
pub use key_path::{KeyPath, Segment};
pub use limits::Limits;
pub use program::{Outcome, Program};
pub use syntax::suggest;
pub use types::{Rename, Type, convert};
pub use value::{BigInt, Duration, Exporter, List, Map, SharedStrings, Timestamp, Value};
