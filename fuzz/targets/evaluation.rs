//! Generated programs, optimized against plain.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| flowexpr_fuzz::evaluation::examine(input));
