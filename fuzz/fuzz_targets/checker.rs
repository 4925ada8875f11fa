#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| apus_driver::fuzzing::check(text));
