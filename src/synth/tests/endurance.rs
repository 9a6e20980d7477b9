//! One backend through new tables and sounds: for a persistent kernel, an hour of blocks run back to back.

use crate::dsp::measure::{Spectrum, sine};
use crate::dsp::units::note_to_hz;
use crate::engine::Launch;
use crate::formats::wav_writer;
use crate::sound::factory;
use crate::synth::testing::{On, Rig, TIMING, sound};
use std::fs::{self, File};
use std::path::Path;

const CYCLE: usize = 2048;

/// A table of eight frames that all hold one harmonic.
fn write_table(path: &Path, harmonic: u32) {
    let samples = sine(f64::from(harmonic) * TIMING.rate() / CYCLE as f64, 0.5, 8 * CYCLE);
    let file = File::create(path).unwrap();
    wav_writer::write(&file, TIMING.rate_hz, &samples.iter().map(|&sample| [sample; 2]).collect::<Vec<_>>())
        .unwrap();
}

/// Each second's table is new to the backend, and in time takes the memory of an old one. Its pitch shows that it was read.
fn plays_new_tables_and_sounds(on: On, seconds: u32) {
    let (folder, bank) = (tempfile::tempdir().unwrap(), factory::sounds().collect::<Vec<_>>());
    let mut rig = Rig::with(on, TIMING, "");
    for second in 0..seconds {
        let (path, harmonic) = (folder.path().join(format!("{second}.wav")), second % 23 + 1);
        write_table(&path, harmonic);
        // Left to guess, the loader would take one period of the harmonic for a frame.
        let table = format!("osc1.unison=100 osc1.frame_size={CYCLE} osc1.table={}", path.display());
        rig.remote.load(0, &sound(&table)).unwrap();
        fs::remove_file(path).unwrap();
        let heard = rig.note(45).listen(0.2);
        let (hz, _) = Spectrum::of(&heard, TIMING.rate()).peak_in(20.0, 20_000.0);
        assert!((hz / note_to_hz(45.0) - f64::from(harmonic)).abs() < 0.1, "{hz} Hz in second {second}");

        if second % 5 == 0 {
            rig.remote.load(0, &bank[second as usize / 5 % bank.len()]).unwrap();
        }
        rig.note(60).listen(0.3);
        rig.remote.panic();
        rig.listen(0.5);
    }
}

#[test]
fn the_cpu_plays_each_new_table() {
    plays_new_tables_and_sounds(On::Cpu, 24);
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_kernel_survives_an_hour_of_new_tables_and_sounds() {
    plays_new_tables_and_sounds(On::Gpu(Launch::Persistent), 3600);
}
