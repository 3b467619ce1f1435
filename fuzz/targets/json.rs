//! The JSON reader and its projection, against `serde_json`.

#![no_main]

flowexpr_fuzz::target_of_texts!(flowexpr_fuzz::json::examine);
