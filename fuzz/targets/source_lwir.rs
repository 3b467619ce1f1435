//! Sources of `lwir`, in every mode.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| flowexpr_fuzz::source::examine(flowexpr::Dialect::Lwir, input));
