//! The SFZ opcodes that stand for a zone's [`Setting`]s, and their units.

use super::super::{FALL_DB, LFOS, Operator, Setting, Stage, Wave};

/// In its stated time an SFZ envelope falls to e⁻⁹, which is 78 dB.
pub const FALL_SCALE: f32 = FALL_DB / 78.17;
const PERCENT: f32 = 0.01;

/// The setting of a name, and what its values are multiplied by.
pub fn named(name: &str) -> Option<(Setting, f32)> {
    Some(match name {
        "volume" | "gain" => (Setting::GainDb, 1.0),
        "amplitude" => (Setting::Amplitude, PERCENT),
        "amp_veltrack" => (Setting::VelocityTracking, PERCENT),
        "pan" => (Setting::Pan, PERCENT),
        "tune" | "pitch" => (Setting::Cents, 1.0),
        "cutoff" => (Setting::CutoffHz, 1.0),
        "resonance" => (Setting::ResonanceDb, 1.0),
        "delay" => (Setting::DelayS, 1.0),
        "offset" => (Setting::OffsetFrames, 1.0),
        _ => {
            let (owner, part) = name.split_once('_')?;
            return of_envelope(owner, part).or_else(|| Some((of_lfo(owner, part)?, 1.0)));
        }
    })
}

/// How a controller moves a setting, and what its depth is multiplied by. `scale` is that of the setting's own values.
pub fn modulation(setting: Setting, scale: f32) -> (Operator, f32) {
    match setting {
        Setting::Amplitude => (Operator::Multiply, scale),
        Setting::CutoffHz => (Operator::Octaves, 1.0 / 1200.0),
        _ => (Operator::Add, scale),
    }
}

fn of_envelope(owner: &str, part: &str) -> Option<(Setting, f32)> {
    let index = ["ampeg", "pitcheg", "fileg"].iter().position(|known| *known == owner)?;
    let (stage, scale) = match (part, index) {
        ("delay", _) => (Stage::DelayS, 1.0),
        ("attack", _) => (Stage::AttackS, 1.0),
        ("hold", _) => (Stage::HoldS, 1.0),
        ("decay", _) => (Stage::DecayS, FALL_SCALE),
        ("sustain", _) => (Stage::Sustain, PERCENT),
        ("release", _) => (Stage::ReleaseS, FALL_SCALE),
        ("depth", 1) => (Stage::PitchCents, 1.0),
        ("depth", 2) => (Stage::CutoffCents, 1.0),
        _ => return None,
    };
    Some((Setting::Envelope(index, stage), scale))
}

/// The first version's three LFOs each have one target. The second's are numbered, and name theirs.
fn of_lfo(owner: &str, part: &str) -> Option<Setting> {
    const FIXED: [(&str, Wave); 3] =
        [("amplfo", Wave::GainDb), ("pitchlfo", Wave::PitchCents), ("fillfo", Wave::CutoffCents)];
    let numbered = || {
        owner.strip_prefix("lfo")?.parse::<u8>().ok()?.checked_sub(1).map(|n| FIXED.len() + usize::from(n))
    };
    let index =
        FIXED.iter().position(|(name, _)| *name == owner).or_else(numbered).filter(|&index| index < LFOS)?;
    let wave = match part {
        "delay" => Wave::DelayS,
        "fade" => Wave::FadeS,
        "freq" => Wave::Hz,
        "depth" => FIXED.get(index)?.1,
        "pitch" => Wave::PitchCents,
        "cutoff" => Wave::CutoffCents,
        "volume" => Wave::GainDb,
        _ => return None,
    };
    Some(Setting::Lfo(index, wave))
}
