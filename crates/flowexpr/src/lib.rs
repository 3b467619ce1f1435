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
// Parts of the core serve only some dialects. A build without those leaves them to the linker instead of marking each.
#![cfg_attr(
    not(all(
        feature = "algal",
        feature = "lemonade",
        feature = "lwir",
        feature = "pyconveyor",
        feature = "github"
    )),
    allow(dead_code, unused_imports)
)]

#[cfg(feature = "algal")]
pub mod algal;
mod analysis;
mod api;
mod base;
mod dialects;
mod error;
#[doc(hidden)]
pub mod internals;
mod ir;
mod passes;
mod program;
mod runtime;
mod stdlib;
mod syntax;
mod tools;
mod types;
mod value;

pub use analysis::secrets::Secrets;
pub use api::engine::Engine;
pub use base::interrupt::set_interrupt_check;
pub use base::key_path::{KeyPath, Segment};
pub use base::limits::Limits;
pub use base::mode::Mode;
pub use dialects::Dialect;
#[cfg(feature = "lemonade")]
pub use dialects::lemonade;
#[cfg(feature = "lwir")]
pub use dialects::lwir;
#[cfg(feature = "pyconveyor")]
pub use dialects::pyconveyor;
pub use error::diagnostic::{Diagnostic, Fix, Severity};
pub use error::{Error, ErrorKind, Phase};
pub use ir::filter::Filter;
pub use ir::function::Function;
pub use program::input::Input;
pub use program::{Outcome, Program};
pub use runtime::Scratch;
pub use tools::complete::{Assistant, Completion, Hover, Symbol, SymbolKind};
pub use tools::explain::{Explanation, Masker, SecretTexts};
pub use types::{Type, convert};
pub use value::{
    Answer, BigInt, Context, Data, DataList, DataMap, Duration, Exporter, HostList, HostMap, Key,
    List, Map, Opaque, Operation, SharedOpaque, Timestamp, ToValue, Unlisted, Value,
};
