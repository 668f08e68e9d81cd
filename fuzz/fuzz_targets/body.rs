#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| mcptriage_fuzz::body(input));
