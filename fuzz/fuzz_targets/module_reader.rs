#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| apus_driver::fuzzing::read_module(bytes));
