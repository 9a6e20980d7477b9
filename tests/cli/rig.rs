//! Stems, tempo maps, MIDI out, recording and several pairs of outputs, from the command line.

use crate::play::{tape, with_tape};
use crate::support::{Studio, peak, read_stereo_wav, read_wav, sine_hz, song};
use std::fs::File;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

fn fifo(studio: &Studio, name: &str) {
    assert!(Command::new("mkfifo").arg(studio.path(name)).status().unwrap().success());
}

/// The first frame of each sound that follows a silence.
fn onsets(audio: &[f32]) -> Vec<usize> {
    (0..audio.len())
        .filter(|&n| audio[n] != 0.0 && audio[n.saturating_sub(50)..n].iter().all(|&before| before == 0.0))
        .collect()
}

#[test]
fn stems_add_up_to_the_mix_and_a_general_midi_songs_late_part_gets_one() {
    let studio = Studio::new();
    let notes: [(u32, &[u8]); 6] = [
        (0, &[0xf0, 5, 0x7e, 0x7f, 9, 1, 0xf7]),
        (0, &[0x90, 60, 70, 0, 0x96, 50, 70]),
        (200, &[0xc2, 3]),
        (0, &[0x92, 67, 70]),
        (100, &[0xf0, 7, 0x7f, 0x7f, 4, 1, 0, 100, 0xf7]),
        (200, &[0x80, 60, 0]),
    ];
    studio.write("a.mid", song(&notes));
    let sound = "--set reverb.kind=hall --set part12.sound.delay.mix=0.3 --set part12.channel=7 --set master.eq.low=6";
    studio.succeed(&format!("render a.mid --out mix.wav --stems new/stems --tail 0.5 --backend cpu {sound}"));
    let mut names: Vec<_> = std::fs::read_dir(studio.path("new/stems"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    names.sort();
    assert_eq!(names, ["part1.wav", "part12.wav", "part2.wav", "reverb.wav"]);
    let (_, mut rest) = read_stereo_wav(&studio.path("mix.wav"));
    let mix_peak = peak(&rest[0]);
    for name in names {
        let (_, stem) = read_stereo_wav(&studio.path("new/stems").join(name));
        assert!(peak(&stem[0]) > 1e-3 && stem[0].len() == rest[0].len());
        rest.iter_mut().flatten().zip(stem.iter().flatten()).for_each(|(rest, sample)| *rest -= sample);
    }
    let rest_db = 20.0 * (peak(&rest.concat()) / mix_peak).log10();
    eprintln!("the stems leave {rest_db:.0} dB");
    assert!(rest_db < -90.0, "{rest_db} dB");
    studio.refuse(
        "render a.mid --out new/stems/part3.wav --stems new/stems --backend cpu",
        &["part3.wav", "a stem would replace it"],
    );
    studio.refuse("render a.mid --out b.wav --stems a.mid --backend cpu", &["--stems a.mid"]);
}

#[test]
fn muting_or_unmuting_a_part_leaves_the_other_stems_as_they_were() {
    let studio = Studio::new();
    studio.write("a.mid", song(&[(0, &[0x90, 60, 70]), (50, &[0x90, 64, 70]), (100, &[0x80, 60, 0])]));
    let parts: String = (1..4)
        .map(|part| format!("part{part}.sound.osc1.unison = 4\npart{part}.sound.osc1.detune = 20\n"))
        .collect();
    studio.write("three.toml", format!("part2.mute = true\n{parts}"));
    let third = |changes: &str| {
        studio.succeed(&format!(
            "render a.mid --out a.wav --stems . --tail 0 --backend cpu --sound three.toml {changes}"
        ));
        read_wav(&studio.path("part3.wav")).1
    };
    let take = third("");
    assert!(
        peak(&take) > 0.01 && third("--set part1.mute=on") == take && third("--set part2.mute=off") == take
    );
}

#[test]
fn an_arpeggio_follows_the_songs_tempo_map_if_asked() {
    let studio = Studio::new();
    // A beat of 1 s, and then two of 0.4 s.
    studio.write(
        "a.mid",
        song(&[
            (0, &[0xff, 0x51, 3, 0x0f, 0x42, 0x40]),
            (0, &[0x90, 81, 100]),
            (500, &[0xff, 0x51, 3, 0x06, 0x1a, 0x80]),
            (480, &[0x80, 81, 0]),
        ]),
    );
    let onsets_ms = |tempo: &str| {
        studio.succeed(&format!(
            "render a.mid --out a.wav --backend cpu --set arp.on=on --set amp.release=0.005 {tempo}"
        ));
        onsets(&read_wav(&studio.path("a.wav")).1)
            .into_iter()
            .map(|frame| (frame + 24) / 48)
            .collect::<Vec<_>>()
    };
    assert_eq!(onsets_ms("--tempo song"), [0, 250, 500, 750, 1000, 1100, 1200, 1300]);
    assert_eq!(onsets_ms("")[..3], [0, 125, 250]);
    assert_eq!(studio.run("play --tempo song").status.code(), Some(2));
}

#[test]
fn render_plays_a_performances_patterns_if_asked() {
    let studio = Studio::new();
    let loops = "sequencer.tempo = 150\npart1.sound.amp.release = 0.005\n[pattern1.track1]\nsteps = 4\nevents = ['240 note 81 100 120']";
    studio.write("a.mid", song(&[(1000, &[0xb0, 1, 0])])).write("loops.toml", loops);
    studio.succeed("render a.mid --out a.wav --backend cpu --sound loops.toml --sequencer");
    assert_eq!(
        onsets(&read_wav(&studio.path("a.wav")).1).into_iter().map(|frame| frame / 48).collect::<Vec<_>>(),
        [100, 500, 900]
    );
    studio.refuse("render a.mid --out a.wav --sequencer --backend cpu", &["has no patterns"]);
}

#[test]
fn clock_and_arpeggio_reach_a_fifo_on_time_beside_one_that_nobody_reads() {
    let studio = with_tape("FLOAT_LE");
    ["out", "stuck"].into_iter().for_each(|name| fifo(&studio, name));
    let mut stuck = File::options().read(true).write(true).open(studio.path("stuck")).unwrap();
    std::io::Write::write_all(&mut stuck, &[0xfe; 1 << 16]).unwrap();
    studio.write("a.mid", song(&[(0, &[0x90, 60, 100]), (3990, &[0x80, 60, 0])]));
    let words = "play --audio tape --song a.mid --once --tempo song --midi-out ./stuck --midi-out ./out --backend cpu --web off";
    let mut command = studio.command(&format!("{words} --set arp.on=on --set midi.send_clock=on"));
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    let bytes = File::open(studio.path("out")).unwrap();
    let bytes: Vec<_> =
        std::io::BufReader::new(bytes).bytes().map(|byte| (byte.unwrap(), Instant::now())).collect();
    assert!(child.wait().unwrap().success());
    let count = |status| bytes.iter().filter(|(byte, _)| *byte == status).count();
    assert_eq!((bytes[0].0, [0xfa, 0xfc, 0x90, 0x80].map(count)), (0xfa, [1, 1, 32, 32]));

    // A busy machine holds up the reader and the audio thread too, so most ticks are judged, each by the one before it.
    let ticks: Vec<_> = bytes.iter().filter(|(byte, _)| *byte == 0xf8).map(|(_, at)| *at).take(192).collect();
    let mut errors_ms: Vec<_> =
        ticks.windows(2).map(|pair| (1e3 * (pair[1] - pair[0]).as_secs_f64() - 1e3 / 48.0).abs()).collect();
    errors_ms.sort_by(f64::total_cmp);
    eprintln!(
        "ticks are off by {:.3} ms at the median, {:.3} at 99% and {:.3} at worst",
        errors_ms[95], errors_ms[188], errors_ms[190]
    );
    assert!(errors_ms[95] < 1.0, "{errors_ms:?}");
    studio.refuse(
        "play --audio tape --web off --midi-out ./a.mid",
        &["MIDI output `./a.mid`", "neither a device nor a FIFO"],
    );
}

#[test]
fn the_recording_is_what_was_played_and_a_killed_instrument_leaves_it_readable() {
    let studio = with_tape("FLOAT_LE");
    studio
        .write("a.mid", song(&[(0, &[0x90, 69, 100]), (500, &[0x80, 69, 0])]))
        .write("long.mid", song(&[(0, &[0x90, 69, 100]), (60_000, &[0x80, 69, 0])]));
    let play = "play --audio tape --sound init --backend cpu --web off";
    let (_, log) = studio.succeed(&format!("{play} --song a.mid --once --record a.wav"));
    let ((rate, recorded), played) = (read_wav(&studio.path("a.wav")), tape(&studio, f32::from_le_bytes));
    assert!(
        log.contains("Recorded a.wav") && rate == 48000 && recorded.len().abs_diff(played.len()) < 4800,
        "{log}"
    );
    assert!((sine_hz(&recorded[2000..20_000], rate) - 440.0).abs() < 1.0 && peak(&recorded) == peak(&played));

    std::fs::remove_file(studio.path("tape.raw")).unwrap();
    let mut child = studio
        .command(&format!("{play} --song long.mid --record b.wav"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while tape(&studio, f32::from_le_bytes).len() < 3 * 48000 {
        std::thread::sleep(Duration::from_millis(100));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(read_wav(&studio.path("b.wav")).1.len() + 2 * 48000 > tape(&studio, f32::from_le_bytes).len());
    studio.refuse(&format!("{play} --record nowhere/a.wav"), &["nowhere/a.wav"]);
    studio.refuse(&format!("{play} --song a.mid --record a.mid"), &["would replace the song"]);
}

#[test]
fn a_part_plays_through_its_own_pair_of_a_cards_outputs() {
    let studio = with_tape("FLOAT_LE");
    studio.write("a.mid", song(&[(0, &[0x90, 69, 100]), (500, &[0x80, 69, 0])]));
    let parts = "--set part2.sound.pitch=12 --set part2.output=5-6 --set part2.pan=1 --set audio.pairs=3";
    let (_, log) =
        studio.succeed(&format!("play --audio tape --song a.mid --once --backend cpu --web off {parts}"));
    let bytes = std::fs::read(studio.path("tape.raw")).unwrap();
    let channel = |index| {
        bytes
            .as_chunks()
            .0
            .iter()
            .skip(index)
            .step_by(6)
            .map(|&bytes| f32::from_le_bytes(bytes))
            .collect::<Vec<_>>()
    };
    let hz = |audio: Vec<f32>| {
        if peak(&audio) < 1e-6 { 0.0 } else { (sine_hz(&audio[2000..20_000], 48000) / 10.0).round() * 10.0 }
    };
    assert_eq!([0, 1, 2, 3, 4, 5].map(channel).map(hz), [440.0, 440.0, 0.0, 0.0, 0.0, 880.0], "{log}");
}
