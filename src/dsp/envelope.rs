//! An ADSR envelope: a straight attack, then exponential decay and release, timed to fall by 60 dB.

/// Below this (-100 dB) a release has ended.
const SILENT: f32 = 1e-5;

#[derive(Clone, Copy)]
pub struct Adsr {
    pub attack_s: f32,
    pub decay_s: f32,
    pub sustain: f32,
    pub release_s: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Attack,
    Decay,
    Release,
}

#[derive(Clone, Copy)]
pub struct Envelope {
    stage: Stage,
    /// In f64, because a long stage's step is too small for an f32 to take.
    level: f64,
}

impl Envelope {
    pub fn start() -> Self {
        Self { stage: Stage::Attack, level: 0.0 }
    }

    pub fn release(&mut self) {
        self.stage = Stage::Release;
    }

    pub fn level(&self) -> f32 {
        self.level as f32
    }

    pub fn has_ended(&self) -> bool {
        self.stage == Stage::Release && self.level() < SILENT
    }

    pub fn fill(&mut self, adsr: &Adsr, rate: f64, mut levels: &mut [f32]) {
        while self.stage == Stage::Attack
            && let Some(level) = levels.split_off_first_mut()
        {
            self.level = (self.level + 1.0 / (f64::from(adsr.attack_s) * rate).max(1.0)).min(1.0);
            *level = self.level();
            if self.level == 1.0 {
                self.stage = Stage::Decay;
            }
        }
        let (target, time_s) =
            if self.stage == Stage::Release { (0.0, adsr.release_s) } else { (adsr.sustain, adsr.decay_s) };
        let (target, keep) = (f64::from(target), 0.001f64.powf(1.0 / (f64::from(time_s) * rate).max(1.0)));
        for level in levels {
            self.level = target + (self.level - target) * keep;
            *level = self.level();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stages_take_their_set_times() {
        let adsr = Adsr { attack_s: 0.01, decay_s: 0.1, sustain: 0.5, release_s: 0.2 };
        let (mut envelope, mut levels) = (Envelope::start(), vec![0.0; 48000]);
        levels.chunks_mut(100).for_each(|block| envelope.fill(&adsr, 48000.0, block));
        assert!((levels[239] - 0.5).abs() < 1e-4 && levels[479] > 0.9999);
        assert!((levels[480 + 4800] - 0.5005).abs() < 1e-5);
        envelope.release();
        envelope.fill(&adsr, 48000.0, &mut levels);
        assert!((levels[9599] - 0.0005).abs() < 1e-6);
        assert!(envelope.has_ended());
    }
}
