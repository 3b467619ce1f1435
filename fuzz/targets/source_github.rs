//! Sources of `github`, in every mode.

#![no_main]

flowexpr_fuzz::target_of_texts!(|input| flowexpr_fuzz::source::examine(
    flowexpr::Dialect::Github,
    input
));
