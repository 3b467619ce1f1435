//! Tests of the engine through its public API.

mod algal;
mod completion;
mod computed_keys;
mod conformance;
mod dialects;
mod differential;
mod explain;
mod faults;
mod filters;
mod flow;
mod host_api;
mod json;
mod layers;
mod lemonade;
mod limits;
mod lwir;
mod masking;
mod messages;
mod options;
mod reference;
mod schemas;
mod secrecy;
mod shortcuts;
mod type_soundness;
mod typing;
