//! What the tests of every crate and the fuzz targets share: recorded cases, generators and properties.
//!
//! The data is in `conformance/` and `extremes/`, where the tests of Python and JavaScript read it too.

pub mod any_filter;
pub mod cases;
pub mod contexts;
pub mod extremes;
pub mod generate;
pub mod grammars;
mod host;
pub mod lwir;
pub mod manual;
pub mod properties;
#[cfg(feature = "workflow")]
pub mod runs;
pub mod secrecy;
