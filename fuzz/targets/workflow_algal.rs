//! Workflow files of `algal`.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| flowexpr_fuzz::workflow::examine(flowexpr::Dialect::Algal, input));
