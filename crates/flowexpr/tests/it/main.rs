//! Tests of the engine through its public API.

mod agreement;
mod algal;
mod cases;
mod conformance;
mod dialects;
mod generate;
mod hosting;
mod json;
mod lemonade;
mod limits;
mod lwir;
mod manual;
mod reference;
mod soundness;
mod teaching;
mod typing;
