#![no_main]

// The fuzzer's hook would stop at a decoder's panic, which Tutti turns into a refusal. One that escapes still stops it.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |bytes: &[u8]| tutti::fuzzing::audio(bytes));
