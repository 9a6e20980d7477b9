#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tutti::fuzzing::dx7(bytes));
