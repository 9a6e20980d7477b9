//! What instruments' files read as, and why bad ones are refused. How they sound is in `synth/tests/zones.rs`.

use super::testing::{FontZone, font_zone, soundfont, write_sfz, write_wav};
use super::*;
use std::fs;
use std::io::Cursor;
use std::time::Instant;

fn read(path: &Path) -> Result<Instrument> {
    Bank::open(path, &own_folder(path))?.instrument(0)
}

fn sfz(text: &str) -> Instrument {
    read(&write_sfz(tempfile::tempdir().unwrap().path(), text)).unwrap()
}

fn refusal(path: &Path) -> String {
    let started = Instant::now();
    let error =
        Bank::open(path, &own_folder(path)).and_then(|mut bank| bank.survey()).err().expect("it is refused");
    assert!(started.elapsed().as_secs() < 5, "{error:#} came slowly");
    format!("{error:#}")
}

#[test]
fn a_region_inherits_from_the_headers_above_it_until_they_come_again() {
    let read = sfz("<global> volume=-1 tune=5 <master> master_volume=-2 <group> group_volume=-4 key=c#4 group=7
        <region> sample=*sine <region> sample=*sine volume=0 lokey=Db3
        <group> <region> sample=*sine transpose=1 <master> <region> sample=*sine <global> <region> sample=*sine");
    let summary = |zone: &Zone| {
        (
            zone.settings[Setting::GainDb],
            zone.settings[Setting::Cents],
            zone.when.keys.clone(),
            zone.choke.group,
        )
    };
    assert_eq!(
        read.zones.iter().map(summary).collect::<Vec<_>>(),
        [
            (-7.0, 5.0, 61..=61, 7),
            (-6.0, 5.0, 49..=61, 7),
            (-3.0, 105.0, 0..=127, 0),
            (-1.0, 5.0, 0..=127, 0),
            (0.0, 0.0, 0..=127, 0)
        ]
    );
}

#[test]
fn directives_comments_and_paths_are_read_as_libraries_write_them() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    write_wav(&file("Samples/Low Notes/a b-c é.WAV"), &[0.5; 8]);
    fs::create_dir_all(file("Programs/maps")).unwrap();
    fs::write(
        file("Programs/maps/One.sfz"),
        "<region>sample=A B\\..\\low notes\\A b-c e\u{301}.wav// key=1\r\nkey=$KEY tune_oncc$KEYS=1",
    )
    .unwrap();
    let top = "\u{feff}<control> default_path=..\\samples\\ /* <region>\n sample=no.wav */ #define $KEYS 9 #define $MAP one\r\n\
        #define $KEY 40 #include \"maps/$MAP.sfz\" #define $KEY 41 #include \"MAPS\\one.sfz\" volume=-3";
    fs::write(file("Programs/top.sfz"), top).unwrap();
    let read = Bank::open(&file("Programs/top.sfz"), folder.path()).unwrap().instrument(0).unwrap();
    let summary = |zone: &Zone| {
        (*zone.when.keys.start(), zone.settings[Setting::GainDb], zone.modulators[0].inputs[0].0)
    };
    let controller = Input::Controller(9, 0.0);
    assert_eq!(
        read.zones.iter().map(summary).collect::<Vec<_>>(),
        [(40, 0.0, controller), (41, -3.0, controller)]
    );
    assert_eq!((read.samples.len(), read.ignored.len()), (1, 0));
}

#[test]
fn controllers_start_where_the_file_sets_them_and_go_through_their_curves() {
    let zone = &sfz("<region> sample=*sine amplitude_oncc20=80 amplitude_curvecc20=9 amplitude_oncc300=100 volume=-24 volume_oncc1=24
        amplitude_oncc7=100 cutoff=1000 cutoff_cc2=2400 ampeg_vel2attack=2
        <control> set_cc20=64 set_hdcc300=0.5 set_cc1=127 <curve> curve_index=9 v000=1 v064=0.25").zones[0];
    let at = |moved: Option<f32>| {
        zone.modulated(|input| match input {
            Input::Constant(value) => value,
            Input::Controller(_, first) => moved.unwrap_or(first),
            _ => 0.5,
        })
    };
    let values = |settings: Settings| {
        [Setting::Amplitude, Setting::GainDb, Setting::CutoffHz, Setting::Envelope(0, Stage::AttackS)]
            .map(|one| (settings[one] * 1e3).round() / 1e3)
    };
    // Volume is the instrument's own, so here it stays at 100.
    assert_eq!(values(at(None)), [0.079, 0.0, 1000.0, 1.0]);
    assert_eq!(values(at(Some(1.0))), [0.315, 0.0, 4000.0, 1.0]);
}

#[test]
fn what_is_not_played_is_listed() {
    let read = sfz("<effect> type=fverb <region> sample=*sine eq1_gain=3 eq2_gain=1 lokey=x fil_type=hpf_4p cutoff=90 sw_label=Arco
        <region> sample=pedal.wav on_locc64=127");
    assert_eq!(
        Vec::from_iter(read.ignored),
        ["<effect>", "eqN_gain", "fil_type=hpf_4p", "lokey=x", "on_loccN"]
    );
    assert_eq!((read.zones.len(), read.zones[0].filter), (1, Some(FilterKind::HighPass)));
}

#[test]
fn a_bad_sfz_is_refused_quickly_with_the_cause() {
    let (outer, line) = (tempfile::tempdir().unwrap(), "#include \"half.sfz\"\n");
    let folder = outer.path().join("stick");
    write_wav(&outer.path().join("private.wav"), &[0.5; 8]);
    write_wav(&folder.join("own.wav"), &[0.5; 8]);
    std::os::unix::fs::symlink(outer.path(), folder.join("link")).unwrap();
    fs::write(folder.join("half.sfz"), " ".repeat(1 << 20)).unwrap();
    fs::write(folder.join("loop.sfz"), "#include \"test.sfz\"").unwrap();
    (0..20).for_each(|n| {
        fs::write(folder.join(format!("{n}.sfz")), format!("#include \"{}.sfz\"", n + 1)).unwrap()
    });
    // Each has a header that truly claims 90 MB, and no blocks on the disk.
    let header = |n: u32| {
        let (mut bytes, path) =
            (fs::read(folder.join("own.wav")).unwrap(), folder.join(format!("large{n}.wav")));
        bytes[40..44].copy_from_slice(&90_000_000u32.to_le_bytes());
        fs::write(&path, bytes)
            .and_then(|()| fs::File::options().write(true).open(path)?.set_len(90_000_044))
            .unwrap();
        format!("<region> sample=large{n}.wav\n")
    };
    for (text, cause) in [
        (
            "<region> sample=own.wav <region> sample=Lost Chord.wav".into(),
            "its sample `Lost Chord.wav` is missing",
        ),
        ("<region> sample=../private.wav".into(), "outside"),
        (format!("<region> sample={}/private.wav", outer.path().display()), "outside"),
        ("<region> sample=link/private.wav".into(), "outside"),
        ("#include \"../private.wav\"".into(), "outside"),
        ("#include \"nothing.sfz\"".into(), "`nothing.sfz`, is missing"),
        ("#include \"loop.sfz\"".into(), "its includes loop"),
        ("#include \"0.sfz\"".into(), "more than 16 deep"),
        (line.repeat(17), "16 MiB"),
        ("#define $A aaaa\n".to_owned() + &"#define $A $A$A\n".repeat(40), "16 MiB"),
        ("<region> sample=own.wav\n".repeat(65_537), "65,536 zones"),
        ((0..24).map(header).collect(), "2 GiB"),
        ("<region> sample=half.sfz".into(), "half.sfz: it is not a WAV"),
        ("A shopping list".into(), "no zone"),
    ] {
        let message = refusal(&write_sfz(&folder, &text));
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn a_packed_bank_reads_as_its_files_did_and_is_the_same_every_time() {
    let folder = tempfile::tempdir().unwrap();
    let path = write_sfz(
        folder.path(),
        "<group> eq1_gain=1 cutoff=300 <region> sample=440.wav key=3 <region> sample=*saw <region> sample=660.wav key=-1",
    );
    let pack = || {
        let (mut bank, mut bytes) = (Bank::open(&path, folder.path()).unwrap(), Cursor::new(Vec::new()));
        bank.survey().and_then(|survey| bank.pack(&survey, &mut bytes, |_| {})).unwrap();
        bytes.into_inner()
    };
    assert!(pack() == pack());
    let archive = folder.path().join("packed.zip");
    fs::write(&archive, pack()).unwrap();
    let [loose, packed] = [&path, &archive].map(|path| {
        let mut bank = Bank::open(path, folder.path()).unwrap();
        let read = bank.instrument(0).unwrap();
        let samples: Vec<_> = read.samples.iter().map(|sample| bank.sample(sample).unwrap()).collect();
        (bank.presets, format!("{:?}", read.zones), read.ignored, samples)
    });
    assert!(loose == packed && packed.3.len() == 2);
}

#[test]
fn a_folder_of_notes_covers_the_keyboard_in_layers_and_turns() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["Harp C3 p", "Harp C3 f", "Harp G3 rr1", "Harp G3 rr2", "notes"] {
        write_wav(&folder.path().join(format!("{name}.wav")), &[0.5; 8]);
    }
    let read = Bank::open(folder.path(), folder.path()).unwrap().instrument(0).unwrap();
    let summary = |Zone { when, root_key, .. }: &Zone| {
        (when.keys.clone(), root_key.unwrap(), when.inputs[0].1.contains(&0.3), when.turn, when.turns)
    };
    assert_eq!(
        read.zones.iter().map(summary).collect::<Vec<_>>(),
        [
            (0..=51, 48.0, true, 0, 1),
            (0..=51, 48.0, false, 0, 1),
            (52..=127, 55.0, true, 0, 2),
            (52..=127, 55.0, true, 1, 2)
        ]
    );
    assert_eq!(Vec::from_iter(read.ignored), ["notes.wav, which names no note"]);
}

fn layered_font() -> Vec<u8> {
    let preset = vec![font_zone(&[(52, 10)]), font_zone(&[(43, 0x4030), (48, 100), (41, 0)])];
    let without_velocity = vec![[0x502, 48, 0, 0, 0]];
    let instrument = vec![
        font_zone(&[(52, 3), (34, 0)]),
        font_zone(&[(43, 0x3c00), (54, 1), (3, -2), (53, 0)]),
        FontZone(vec![(43, 0x7f3d), (52, -20), (58, 72), (8, 6900), (53, 0)], without_velocity),
        font_zone(&[(43, 0x7f50), (53, 0)]),
    ];
    soundfont(&[preset], &[instrument], &[vec![0.25; 100]])
}

#[test]
fn a_soundfonts_local_values_replace_global_ones_and_a_presets_add() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, layered_font()).unwrap();
    let zones = read(file.path()).unwrap().zones;
    let summary = |zone: &Zone| {
        let settings = zone.modulated(|input| if input == Input::Velocity { 0.5 } else { 0.0 });
        let numbers =
            [Setting::Cents, Setting::GainDb, Setting::Envelope(0, Stage::AttackS), Setting::CutoffHz]
                .map(|one| settings[one].round());
        (
            zone.when.keys.clone(),
            zone.root_key.unwrap(),
            numbers,
            zone.filter.is_some(),
            zone.loop_ends[1].unwrap(),
        )
    };
    assert_eq!(
        zones.iter().map(summary).collect::<Vec<_>>(),
        [
            (48..=60, 60.0, [13.0, -16.0, 1.0, 19913.0], false, 98),
            (61..=64, 72.0, [-10.0, -4.0, 1.0, 440.0], true, 100)
        ]
    );
}

#[test]
fn a_soundfont_that_is_cut_short_or_lies_is_refused_with_the_cause() {
    let (whole, file) = (layered_font(), tempfile::NamedTempFile::new().unwrap());
    let changed = |id: &[u8], offset: usize, new: &[u8]| {
        let (mut bytes, at) = (whole.clone(), whole.windows(4).position(|four| four == id).unwrap() + offset);
        bytes[at..at + new.len()].copy_from_slice(new);
        bytes
    };
    for (bytes, cause) in [
        (whole[..whole.len() - 9].to_vec(), "no whole `shdr` chunk"),
        (whole[..200].to_vec(), "no whole `smpl` chunk"),
        (changed(b"sfbk", 0, b"WAVE"), "not a SoundFont"),
        (changed(b"smpl", 4, &[0xff; 4]), "cut short"),
        (changed(b"shdr", 32, &[0xff; 4]), "beyond its data"),
        (changed(b"shdr", 44, &[0; 4]), "a rate of 0 Hz"),
        (changed(b"shdr", 52, &[0x11]), "compressed"),
        (changed(b"pgen", 22, &[9]), "an instrument that is not there"),
        (changed(b"ibag", 12, &[0xff; 2]), "damaged"),
    ] {
        fs::write(&file, bytes).unwrap();
        assert!(refusal(file.path()).contains(cause), "{cause}: {}", refusal(file.path()));
    }
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "skipped: no corpus")]
fn real_files_read_as_other_players_read_them() {
    let corpus = crate::formats::testing::corpus("imports");
    for (name, zones, keys, samples, on_middle_c) in
        [("saxcordion.sfz", 120, 45..=84, 62, 3), ("cello-pizzicato.sfz", 69, 24..=83, 69, 4)]
    {
        let folder = tempfile::tempdir().unwrap();
        let programs = folder.path().join("Programs");
        fs::create_dir(&programs).unwrap();
        let copy = |name: &str| {
            fs::copy(corpus.join(name), programs.join(name)).map(|_| programs.join(name)).unwrap()
        };
        let (path, map) = (copy(name), copy("alto_map_saxcordion.sfz"));
        let open = || Bank::open(&path, folder.path()).unwrap().instrument(0);
        assert!(format!("{:#}", open().err().unwrap()).contains(".wav` is missing"));
        for line in [&path, &map].map(|file| fs::read_to_string(file).unwrap()).concat().lines() {
            line.strip_prefix("sample=")
                .into_iter()
                .for_each(|name| write_wav(&programs.join(name.replace('\\', "/")), &[0.5; 8]));
        }
        let read = open().unwrap();
        let played: Vec<_> = read.zones.iter().flat_map(|zone| zone.when.keys.clone()).collect();
        let range = *played.iter().min().unwrap()..=*played.iter().max().unwrap();
        assert_eq!(
            (read.zones.len(), range, read.samples.len(), played.iter().filter(|&&key| key == 60).count()),
            (zones, keys, samples, on_middle_c)
        );
    }
    let mut font = Bank::open(&corpus.join("filter-test.sf2"), &corpus).unwrap();
    assert_eq!(
        (font.presets.len(), font.presets[0].clone()),
        (3, Preset { name: "fc 2000".into(), numbers: Some([0, 0]) })
    );
    assert_eq!(font.instrument(0).unwrap().zones[0].loop_ends, [Some(86), Some(117_390)]);
}
