#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| apus_driver::fuzzing::parse(text));
