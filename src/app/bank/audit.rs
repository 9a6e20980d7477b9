//! What a factory sound or performance must be, and the report on one.

use super::cost;
use super::faults::{LoudnessMap, cents_from_a, first_click_s, treble_db};
use super::fingerprint::Fingerprint;
use super::phrase::{self, CONCERT_A, Note, PHRASE, Phrase, TRIAL};
use crate::dsp::units::gain_to_db;
use crate::dsp::{Frame, loudness, peak};
use crate::engine::Materials;
use crate::param::{Macro, Osc};
use crate::sound::{Performance, Sound};
use anyhow::Result;
use std::fmt;

const LOUDNESS_RANGE_LU: f64 = 3.0;
/// The limiter leaves anything under this as it is.
const HIGHEST_PEAK_DB: f32 = -1.0;
/// What the live CPU backend has for voices and rooms, once mixing is paid for.
pub const MOST_OF_A_CORE: f64 = 0.55;
const MOST_DC: f32 = 0.001;
const MOST_CENTS: f32 = 10.0;
/// A control must change the sound as much as a change of level by this would.
const AUDIBLE_DB: f32 = 1.0;
/// Fingerprints that are closer than this are of nearly the same sound.
const ALIKE_DB: f32 = 2.0;
const UNPITCHED: [&str; 3] = ["percussion", "effect", "texture"];
/// A larger unison has the same timbre, and would only make the trials slow.
const TRIAL_UNISON: f32 = 96.0;

pub struct Report {
    pub name: String,
    pub fingerprint: Fingerprint,
    pub faults: Vec<String>,
    lufs: f64,
    peak_db: f32,
    treble_db: f32,
    cents: Option<f32>,
    /// Shares of the projected budget with all voices, and of one core for a chord.
    orin_load: f64,
    cpu_load: Option<f64>,
    /// The control that does least.
    weakest: Option<(String, f32)>,
}

impl Report {
    pub const HEADING: &str =
        "name                   LUFS  peak dB  treble dB  cents  Orin %  core %  weakest control";

    /// What sounds and performances are both held to.
    fn of_audio(name: &str, audio: &[Frame], phrase: Phrase, orin_load: f64) -> Self {
        let dc = audio.as_flattened().iter().sum::<f32>() / (2 * audio.len()) as f32;
        let mut report = Self {
            name: name.into(),
            fingerprint: Fingerprint::of(audio),
            faults: Vec::from_iter(
                first_click_s(audio, phrase).map(|at_s| format!("it clicks at {at_s:.3} s")),
            ),
            lufs: loudness::integrated(audio),
            peak_db: gain_to_db(peak(audio.as_flattened())),
            treble_db: treble_db(audio),
            cents: None,
            orin_load,
            cpu_load: None,
            weakest: None,
        };
        report.find(report.peak_db > HIGHEST_PEAK_DB, "the chord leans on the limiter");
        report.find(dc.abs() > MOST_DC, "it has DC");
        report.find(orin_load > 1.0, "its voices are over the projected Orin budget");
        report
    }

    fn find(&mut self, is_found: bool, fault: &str) {
        self.faults.extend(is_found.then(|| fault.into()));
    }

    /// Also returns the phrase as played.
    pub fn of(sound: &Sound, materials: &Materials) -> Result<(Self, Vec<Frame>)> {
        let audio = phrase::play(sound, materials, PHRASE)?;
        let mut report = Self::of_audio(&sound.name, &audio, PHRASE, cost::on_orin(sound, materials)?);
        if !UNPITCHED.contains(&sound.category.as_str()) {
            report.cents = cents_from_a(&phrase::play(&with_small_unison(sound), materials, CONCERT_A)?);
            report.find(report.cents.is_none_or(|cents| cents.abs() > MOST_CENTS), "it is out of tune");
        }
        report.cpu_load = Some(cost::on_a_core(sound, materials)?);
        report.find(report.cpu_load > Some(MOST_OF_A_CORE), "a chord is too much for one core");
        let is_nameless = |copy| sound.patch.text(Macro::Name.of(copy)).is_empty();
        report.find(!is_init(sound) && (0..Macro::SECTION.copies).any(is_nameless), "a macro has no name");
        Ok((report, audio))
    }

    /// With every part playing at once.
    pub fn of_performance(performance: &Performance, materials: &Materials) -> Result<(Self, Vec<Frame>)> {
        let notes = phrase::notes_for_every_part(performance);
        let orin_load = cost::of_notes_on_orin(&notes, performance, materials)?;
        let phrase = Phrase { notes: &notes, ..PHRASE };
        let audio = phrase::perform(performance, materials, phrase)?;
        Ok((Self::of_audio(&performance.name, &audio, phrase, orin_load), audio))
    }

    /// Takes each macro to its further end, and tries a soft key, the wheel and pressure.
    pub fn try_controls(&mut self, sound: &Sound, materials: &Materials) -> Result<()> {
        if is_init(sound) {
            return Ok(());
        }
        let sound = with_small_unison(sound);
        let soft: Vec<_> = TRIAL.notes.iter().map(|&note| Note { velocity: 30, ..note }).collect();
        let mut trials = vec![
            ("velocity".to_owned(), sound.clone(), Phrase { notes: &soft, ..TRIAL }),
            ("wheel".to_owned(), sound.clone(), Phrase { gesture: Some([0xb0, 1, 127]), ..TRIAL }),
            ("pressure".to_owned(), sound.clone(), Phrase { gesture: Some([0xd0, 127, 0]), ..TRIAL }),
        ];
        for copy in 0..Macro::SECTION.copies {
            let (mut turned, value) = (sound.clone(), Macro::Value.of(copy));
            turned.patch.values.set(value, 1.0 - sound.patch.values[value].round());
            trials.push((
                format!("macro {} {}", copy + 1, sound.patch.text(Macro::Name.of(copy))),
                turned,
                TRIAL,
            ));
        }
        let untouched = LoudnessMap::of(&phrase::play(&sound, materials, TRIAL)?);
        for (control, sound, phrase) in trials {
            let change_db =
                LoudnessMap::of(&phrase::play(&sound, materials, phrase)?).difference_db(&untouched);
            if change_db < AUDIBLE_DB {
                self.faults.push(format!("{control} does too little: {change_db:.2} dB"));
            }
            if self.weakest.as_ref().is_none_or(|(_, least_db)| change_db < *least_db) {
                self.weakest = Some((control, change_db));
            }
        }
        Ok(())
    }
}

/// `init` is defined to have nothing turned on.
fn is_init(sound: &Sound) -> bool {
    sound.patch == Sound::default().patch
}

fn with_small_unison(sound: &Sound) -> Sound {
    let mut sound = sound.clone();
    for unison in (0..Osc::SECTION.copies).map(|osc| Osc::Unison.of(osc)) {
        sound.patch.values.set(unison, sound.patch.values[unison].min(TRIAL_UNISON));
    }
    sound
}

/// Adds the faults that show only beside the other sounds, and returns their median loudness.
pub fn compare(reports: &mut [Report]) -> f64 {
    let mut levels: Vec<f64> = reports.iter().map(|report| report.lufs).collect();
    levels.sort_by(f64::total_cmp);
    let median = levels[levels.len() / 2];
    for index in 0..reports.len() {
        let (earlier, [report, ..]) = reports.split_at_mut(index) else {
            unreachable!("the index is in range")
        };
        if (report.lufs - median).abs() > LOUDNESS_RANGE_LU {
            report.faults.push(format!("it is {:+.1} LU from the median", report.lufs - median));
        }
        let alike =
            earlier.iter().filter(|other| other.fingerprint.distance_db(&report.fingerprint) < ALIKE_DB);
        report.faults.extend(alike.map(|other| format!("it is much like {}", other.name)));
    }
    median
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, lufs, peak_db, treble_db, .. } = self;
        let cents = self.cents.map_or("-".into(), |cents| format!("{cents:+.1}"));
        let [orin, core] = [Some(self.orin_load), self.cpu_load]
            .map(|share| share.map_or("-".into(), |share| format!("{:.0}", 100.0 * share)));
        write!(f, "{name:<21} {lufs:>5.1} {peak_db:>8.1} {treble_db:>10.0} {cents:>6} {orin:>7} {core:>7}")?;
        self.weakest.iter().try_for_each(|(control, db)| write!(f, "  {control}, {db:.1} dB"))?;
        self.faults.iter().try_for_each(|fault| write!(f, "\n    {fault}"))
    }
}
