//! Tests of the engine through its public API.

mod agreement;
mod cases;
mod conformance;
mod dialects;
mod generate;
mod hosting;
mod json;
mod limits;
mod lwir;
mod manual;
mod reference;
mod soundness;
mod teaching;
mod typing;
