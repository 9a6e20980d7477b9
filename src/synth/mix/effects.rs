//! A sound's effects, in order: vocoder, drive, EQ, chorus, phaser, delay, compressor. They belong to its layer, so their
//! tails finish as they began when the part takes another sound.

use super::eq;
use crate::dsp::effects::{chorus, compressor, delay, drive, equalizer, phaser, vocoder};
use crate::dsp::silence::SilenceDetector;
use crate::dsp::{Frame, Timing};
use crate::param::{Chorus, Compressor, Delay, Division, Drive, DriveShape, Input, Phaser, Values};

const UNFED_S: f32 = 0.1;
/// At this the drive's DC is gone before a panic's second clearing, so it cannot wake the reverb again.
const HURRIED_DC_CUT_HZ: f32 = 30.0;

pub struct Effects {
    vocoder: vocoder::Vocoder,
    drive: drive::Drive,
    equalizer: equalizer::Equalizer,
    chorus: chorus::Chorus,
    phaser: phaser::Phaser,
    delay: delay::Delay,
    compressor: compressor::Compressor,
    silence: SilenceDetector,
    /// For how much longer the chorus and the phaser go without their feedback, and the drive hurries.
    unfed_s: f32,
}

impl Effects {
    pub fn new(timing: Timing) -> Self {
        let (vocoder, drive, equalizer, phaser, compressor, silence) = Default::default();
        let (chorus, delay) = (chorus::Chorus::new(timing), delay::Delay::new(timing));
        Self { vocoder, drive, equalizer, chorus, phaser, delay, compressor, silence, unfed_s: 0.0 }
    }

    pub fn rings_on(&self) -> bool {
        self.silence.is_awake() || self.delay.has_tail()
    }

    /// Fades out the echoes.
    pub fn clear_tails(&mut self) {
        self.delay.fade_out();
        self.unfed_s = if self.rings_on() { UNFED_S } else { 0.0 };
    }

    /// To be called for every block in which the sound has voices, or rings on.
    pub fn process(
        &mut self,
        timing: Timing,
        values: &Values,
        tempo_bpm: f32,
        input: &[f32],
        frames: &mut [Frame],
    ) {
        self.silence.observe(frames);
        let (mut drive, mut chorus, mut phaser) =
            (drive_settings(values), chorus_settings(values), phaser_settings(values));
        if self.unfed_s > 0.0 {
            self.unfed_s -= timing.block_s();
            (drive.dc_cut_hz, chorus.feedback, phaser.feedback) = (HURRIED_DC_CUT_HZ, 0.0, 0.0);
        }
        self.vocoder.process(timing, &vocoder_settings(values), input, frames);
        self.drive.process(timing, &drive, frames);
        self.equalizer.process(timing, &eq::of_sound(values), frames);
        self.chorus.process(timing, &chorus, frames);
        self.phaser.process(timing, &phaser, frames);
        self.delay.process(timing, &delay_settings(values, tempo_bpm), frames);
        self.compressor.process(timing, &compressor_settings(values), frames);
        self.silence.observe(frames);
        self.silence.end_block(timing, if values[Chorus::Mix] > 0.0 { chorus::LONGEST_S } else { 0.0 });
        if !self.rings_on() {
            self.compressor.reset();
            self.unfed_s = 0.0;
        }
    }
}

fn vocoder_settings(values: &Values) -> vocoder::Settings {
    vocoder::Settings {
        mix: values[Input::Vocoder],
        gain_db: values[Input::VocoderGain],
        formant_semitones: values[Input::VocoderFormant],
        release_s: values[Input::VocoderRelease],
    }
}

pub fn drive_settings(values: &Values) -> drive::Settings {
    let shape = match values.choice(Drive::Shape) {
        DriveShape::Soft => drive::Shape::Soft,
        DriveShape::Tube => drive::Shape::Tube,
        DriveShape::Hard => drive::Shape::Hard,
        DriveShape::Fold => drive::Shape::Fold,
    };
    drive::Settings {
        mix: values[Drive::Mix],
        gain_db: values[Drive::Gain],
        shape,
        tone_hz: values[Drive::Tone],
        dc_cut_hz: drive::DC_CUT_HZ,
    }
}

fn chorus_settings(values: &Values) -> chorus::Settings {
    chorus::Settings {
        mix: values[Chorus::Mix],
        rate_hz: values[Chorus::Rate],
        depth: values[Chorus::Depth],
        delay_s: values[Chorus::Delay],
        feedback: values[Chorus::Feedback],
        spread: values[Chorus::Spread],
    }
}

fn phaser_settings(values: &Values) -> phaser::Settings {
    phaser::Settings {
        mix: values[Phaser::Mix],
        rate_hz: values[Phaser::Rate],
        depth: values[Phaser::Depth],
        centre_hz: values[Phaser::Centre],
        feedback: values[Phaser::Feedback],
        spread: values[Phaser::Spread],
    }
}

pub fn delay_settings(values: &Values, tempo_bpm: f32) -> delay::Settings {
    let is_synced = values.is_on(Delay::Sync);
    let mut time_s = values[Delay::Time];
    if is_synced {
        time_s = values.choice::<Division>(Delay::Division).beats() as f32 * 60.0 / tempo_bpm.max(1.0);
        // Halving keeps it on the beat.
        while time_s > delay::LONGEST_S {
            time_s /= 2.0;
        }
    }
    delay::Settings {
        mix: values[Delay::Mix],
        time_s,
        is_synced,
        feedback: values[Delay::Feedback],
        ping_pong: values[Delay::PingPong],
        low_cut_hz: values[Delay::LowCut],
        high_cut_hz: values[Delay::HighCut],
    }
}

pub fn compressor_settings(values: &Values) -> compressor::Settings {
    compressor::Settings {
        mix: values[Compressor::Mix],
        threshold_db: values[Compressor::Threshold],
        ratio: values[Compressor::Ratio],
        makeup_db: values[Compressor::Makeup],
        attack_s: values[Compressor::Attack],
        release_s: values[Compressor::Release],
    }
}
