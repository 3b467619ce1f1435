//! Tests of the engine through its public API.

mod agreement;
mod algal;
mod assist;
mod cases;
mod computed_keys;
mod conformance;
mod dialects;
mod discretion;
mod explain;
#[path = "../extremes/mod.rs"]
mod extremes;
mod flow;
mod generate;
mod grammars;
mod hosting;
mod json;
mod lemonade;
mod limits;
mod lwir;
mod manual;
mod masking;
mod options;
mod properties;
mod reference;
mod schemas;
mod secrecy;
mod soundness;
mod teaching;
mod typing;
mod wild;
