use crate::support::{Studio, peak, read_wav, sine_hz, song};

fn studio() -> Studio {
    let studio = Studio::new();
    studio.write("a.mid", song(&[(250, &[0x90, 69, 100]), (500, &[0x80, 69, 0])]));
    studio
}

#[test]
fn an_event_sounds_at_its_sample_at_every_rate_and_block() {
    let studio = studio();
    for (rate, block) in [(48000, 128), (44100, 32), (96000, 512), (48000, 301)] {
        studio.succeed(&format!(
            "render a.mid --out a.wav --tail 0.5 --rate {rate} --block {block} --set osc1.table=sine"
        ));
        let (written_rate, audio) = read_wav(&studio.path("a.wav"));
        let quarter = rate as usize / 4;
        assert_eq!((written_rate, audio.len()), (rate, 5 * quarter));
        assert_eq!(audio.iter().position(|&sample| sample != 0.0), Some(quarter));
        assert!((sine_hz(&audio[quarter + 500..3 * quarter], rate) - 440.0).abs() < 0.01);
        assert!((20.0 * peak(&audio).log10() + 18.0).abs() < 0.5);
        assert_eq!(peak(&audio[4 * quarter..]), 0.0);
    }
}

#[test]
fn the_seed_decides_the_audio() {
    let studio = studio();
    let with = |options: &str| {
        studio.succeed(&format!("render a.mid --out a.wav --tail 0 --backend cpu --set osc1.unison=40 --set osc1.detune=9 {options}"));
        read_wav(&studio.path("a.wav"))
    };
    assert!(with("--seed 5 --threads 1") == with("--seed 5 --threads 4"));
    assert!(with("--seed 5") != with("--seed 6"));
}

#[test]
fn bad_input_is_named_and_leaves_the_output_alone() {
    let studio = studio();
    studio.write("a.wav", "precious").write("text.mid", "hello");
    studio.refuse("render none.mid --out a.wav", &["none.mid", "No such file"]);
    studio.refuse("render text.mid --out a.wav", &["text.mid", "MIDI"]);
    studio.refuse("render a.mid --out a.wav --set osc1.detnue=3", &["osc1.detnue", "osc1.detune"]);
    studio.refuse("render a.mid --out a.wav --set osc1.unison=9000", &["osc1.unison", "8192"]);
    studio.refuse("render a.mid --out a.wav --set osc1.detune=nan", &["osc1.detune", "nan"]);
    studio.refuse("render a.mid --out a.wav --set osc1.table=swa", &["osc1.table", "swa"]);
    studio.refuse("render a.mid --out a.wav --backend cuda --sms 9999", &["--backend cuda"]);
    studio.refuse("render a.mid --out nowhere/a.wav --backend cpu", &["nowhere"]);
    studio.refuse("render a.mid --out a.mid", &["a.mid", "replace"]);
    for usage in ["--rate 22050", "--block 16", "--tail -1", "--launch never"] {
        assert_eq!(
            studio.run(&format!("render a.mid --out a.wav {usage}")).status.code(),
            Some(2),
            "{usage}"
        );
    }
    assert_eq!(std::fs::read(studio.path("a.wav")).unwrap(), b"precious");
}
