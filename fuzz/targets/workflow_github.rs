//! Workflow files of `github`.

#![no_main]

flowexpr_fuzz::target_of_texts!(|input| flowexpr_fuzz::workflow::examine(
    flowexpr::Dialect::Github,
    input
));
