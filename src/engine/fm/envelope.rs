//! An operator's envelope: three levels in turn, and a fourth after the release. It falls in a straight line of decibels.
//! It rises as a DX7's does, with a jump and then ever more slowly, so the attack depends on the operator's level too.

use crate::dsp::units::DOUBLING_DB;

/// The lowest that an envelope and its operator's level come to together.
const FLOOR_DB: f32 = -90.0;
/// A rise jumps to here.
const JUMP_DB: f32 = -50.0;
/// A stage between equal levels lasts as long as a fall of this much. A first stage that stays silent is shorter.
const WAIT_DB: f32 = 10.1;
const SILENT_WAIT_DB: f32 = 0.5;

pub const SUSTAIN: u8 = 3;
pub const RELEASE: u8 = 4;

pub struct Contour {
    /// Of a fall, in decibels a second.
    pub speeds: [f32; 4],
    pub levels_db: [f32; 4],
    /// The operator's level, which the envelope's adds to.
    pub base_db: f32,
}

impl Contour {
    fn floor_db(&self) -> f32 {
        (FLOOR_DB - self.base_db).min(0.0)
    }

    fn target_db(&self, stage: u8) -> f32 {
        self.levels_db[index_of(stage)].max(self.floor_db())
    }
}

/// Which of the four levels a stage moves towards. The sustain follows changes of the third.
pub fn index_of(stage: u8) -> usize {
    usize::from(if stage < SUSTAIN { stage } else { stage - 1 })
}

#[derive(Clone, Copy)]
pub struct Envelope {
    db: f32,
    stage: u8,
    /// The rest of the stage's wait. None until the stage has begun.
    wait_db: Option<f32>,
}

impl Envelope {
    pub const STRUCK: Self = Self { db: f32::NEG_INFINITY, stage: 0, wait_db: None };

    /// From the level that it has.
    pub fn strike(&mut self) {
        (self.stage, self.wait_db) = (0, None);
    }

    pub fn release(&mut self) {
        (self.stage, self.wait_db) = (RELEASE, Some(0.0));
    }

    pub fn stage(&self) -> u8 {
        self.stage
    }

    /// With the operator's level.
    pub fn level_db(&self, contour: &Contour) -> f32 {
        contour.base_db + self.db.max(contour.floor_db())
    }

    /// The highest that it has yet to be, with the operator's level.
    pub fn peak_db(&self, contour: &Contour) -> f32 {
        (self.stage..=RELEASE)
            .map(|stage| contour.base_db + contour.target_db(stage))
            .fold(self.level_db(contour), f32::max)
    }

    /// Whether it has come to rest at its stage's level.
    pub fn has_settled(&self, contour: &Contour) -> bool {
        self.stage >= SUSTAIN
            && self.db <= contour.target_db(self.stage) + 0.01
            && self.db >= contour.target_db(self.stage) - 0.01
    }

    pub fn advance(&mut self, contour: &Contour, mut seconds: f32) {
        self.db = self.db.max(contour.floor_db());
        loop {
            let (target_db, speed) = (contour.target_db(self.stage), contour.speeds[index_of(self.stage)]);
            let is_level = (target_db - self.db).abs() < 0.01;
            let whole_wait_db =
                if self.stage == 0 && target_db == contour.floor_db() { SILENT_WAIT_DB } else { WAIT_DB };
            let wait_db = self.wait_db.get_or_insert(if is_level && self.stage < SUSTAIN - 1 {
                whole_wait_db
            } else {
                0.0
            });
            let waited_db = wait_db.min(seconds * speed);
            *wait_db -= waited_db;
            if *wait_db > 0.0 {
                return;
            }
            let spare_db = self.approach(target_db, contour.base_db, seconds * speed - waited_db);
            if self.db != target_db || self.stage >= SUSTAIN {
                return;
            }
            (self.stage, self.wait_db, seconds) = (self.stage + 1, None, spare_db / speed);
        }
    }

    /// Moves for as long as a fall of `fall_db` takes, and returns what is left of that at the target.
    fn approach(&mut self, target_db: f32, base_db: f32, mut fall_db: f32) -> f32 {
        if self.db >= target_db {
            let spare_db = fall_db - (self.db - target_db);
            self.db = (self.db - fall_db).max(target_db);
            return spare_db.max(0.0);
        }
        self.db = self.db.max((JUMP_DB - base_db).min(target_db));
        while self.db < target_db && fall_db > 0.0 {
            let doublings_left = ((-base_db - self.db - 0.001) / DOUBLING_DB).floor().max(-1.0);
            let corner_db =
                if doublings_left < 0.0 { target_db } else { -base_db - doublings_left * DOUBLING_DB };
            let (end_db, haste) = (corner_db.min(target_db), 2.0 + doublings_left);
            let taken_db = (end_db - self.db) / haste;
            self.db = if taken_db <= fall_db { end_db } else { self.db + fall_db * haste };
            fall_db -= taken_db;
        }
        fall_db.max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::param::{OPERATOR_RANGE_DB, RISE_SHARE};

    const CONTOUR: Contour = Contour {
        speeds: [OPERATOR_RANGE_DB, 20.2, 10.0, 40.0],
        levels_db: [0.0, 0.0, -20.0, -96.0],
        base_db: 0.0,
    };

    fn after(steps: usize, seconds: f32) -> Envelope {
        let mut envelope = Envelope::STRUCK;
        (0..steps).for_each(|_| envelope.advance(&CONTOUR, seconds / steps as f32));
        envelope
    }

    #[test]
    fn it_rises_waits_falls_and_sustains_in_its_times_whatever_the_steps() {
        for steps in [1, 7, 500] {
            assert_eq!([0.98, 1.02].map(|share| after(steps, share * RISE_SHARE).stage), [0, 1]);
            for (seconds, db) in [(0.45, 0.0), (1.5, -10.0), (9.0, -20.0)] {
                let found_db = after(steps, RISE_SHARE + seconds).level_db(&CONTOUR);
                assert!((found_db - db).abs() < 0.05, "{steps} steps, {seconds} s: {found_db}");
            }
        }
        let mut released = after(1, 9.0);
        released.release();
        released.advance(&CONTOUR, 0.5);
        assert_eq!((released.level_db(&CONTOUR), released.has_settled(&CONTOUR)), (-40.0, false));
        released.advance(&CONTOUR, 2.0);
        assert_eq!((released.level_db(&CONTOUR), released.has_settled(&CONTOUR)), (FLOOR_DB, true));
    }
}
