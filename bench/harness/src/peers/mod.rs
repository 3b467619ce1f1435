//! The engines that flowexpr is measured against, each on its fastest API. One that cannot read a
//! `&serde_json::Value` or JSON text in place converts it on each call, as its users must.

mod cel;
mod datalogic;
pub mod hand_written;
mod minijinja;
mod zen;

use crate::{Contender, Interface, Workload};

/// Every peer that has a source for the workload.
pub fn all(work: Workload, interface: Interface) -> Vec<Contender> {
    let peers = [datalogic::contender, zen::contender, minijinja::contender, cel::contender];
    peers.iter().filter_map(|contender| contender(work, interface)).collect()
}
