//! The live input from a device and from a file, and the analysis cache.

use crate::support::{Studio, peak, read_wav, sine_hz, song};

const LIVE: &str = "--sound init --set osc1.kind=spectral --set osc1.source=input";

fn tone(hz: f32, seconds: usize) -> impl Iterator<Item = f32> {
    (0..seconds * 48000).map(move |n| 0.5 * (std::f32::consts::TAU * hz * (n % 48000) as f32 / 48000.0).sin())
}

fn studio_with_a_note_an_octave_up() -> Studio {
    let studio = Studio::new();
    studio.write("a.mid", song(&[(0, &[0x90, 72, 100]), (1500, &[0x80, 72, 0])]));
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 48000,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut file = hound::WavWriter::create(studio.path("tone.wav"), spec).unwrap();
    tone(300.0, 2).for_each(|sample| file.write_sample(sample).unwrap());
    file.finalize().unwrap();
    studio
}

fn rendered_hz(studio: &Studio, options: &str) -> f64 {
    studio.succeed(&format!("render a.mid --out a.wav --tail 0 --backend cpu {options}"));
    let (rate, left) = read_wav(&studio.path("a.wav"));
    sine_hz(&left[12_000..48_000], rate)
}

#[test]
fn a_file_stands_in_for_the_input() {
    let studio = studio_with_a_note_an_octave_up();
    assert!((rendered_hz(&studio, &format!("{LIVE} --input tone.wav")) - 600.0).abs() < 0.1);
    studio.refuse("render a.mid --out a.wav --input nothing.wav", &["nothing.wav"]);
}

#[test]
fn an_analysis_is_kept_in_the_data_folder() {
    let studio = studio_with_a_note_an_octave_up();
    for _ in 0..2 {
        let options = "--data data --sound init --set osc1.kind=spectral --set osc1.source=tone.wav";
        assert!((rendered_hz(&studio, options) - 600.0).abs() < 0.1);
        assert_eq!(std::fs::read_dir(studio.path("data/cache")).unwrap().count(), 1);
    }
}

#[test]
fn the_keys_play_a_capture_device() {
    let studio = studio_with_a_note_an_octave_up();
    let devices = r#"pcm.tape { type file file "tape.raw" format raw slave.pcm { type null } }
        pcm.microphone { type file file "/dev/null" infile "microphone.raw" format raw slave.pcm { type null } }"#;
    let stereo: Vec<u8> = tone(300.0, 60).flat_map(|sample| [sample.to_le_bytes(); 2]).flatten().collect();
    studio.write(".asoundrc", devices).write("microphone.raw", stereo);
    // A busy machine breaks the input up, so any clean moment of it will do.
    studio.write("a.mid", song(&[(0, &[0x90, 72, 100]), (4000, &[0x80, 72, 0])]));
    studio.succeed(&format!(
        "play --audio tape --web off --song a.mid --once {LIVE} --set capture.device=microphone"
    ));
    let bytes = std::fs::read(studio.path("tape.raw")).unwrap();
    let left: Vec<f32> =
        bytes.as_chunks().0.iter().step_by(2).map(|&word| f32::from_le_bytes(word)).collect();
    assert!(
        left.chunks_exact(960)
            .any(|stretch| peak(stretch) > 0.01 && (sine_hz(stretch, 48000) - 600.0).abs() < 20.0)
    );
}
