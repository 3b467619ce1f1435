//! Workflow files of `pyconveyor`.

#![no_main]

flowexpr_fuzz::target_of_texts!(|input| flowexpr_fuzz::workflow::examine(
    flowexpr::Dialect::Pyconveyor,
    input
));
