//! The JSON reader and its projection, against `serde_json`.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| flowexpr_fuzz::json::examine(input));
