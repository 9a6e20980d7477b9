//! Kinds of row that several sections have: switches, note lengths and bipolar amounts.

use super::{Param, Row, Values};

choices!(Switch { Off = "off", On = "on", });

choices!(
    /// A note length, longest first: `d` is dotted and `t` a triplet.
    Division {
    SixteenBars = "16/1", EightBars = "8/1", FourBars = "4/1", TwoBars = "2/1", Whole = "1/1",
    DottedHalf = "1/2d", Half = "1/2",
    DottedQuarter = "1/4d", HalfTriplet = "1/2t", Quarter = "1/4",
    DottedEighth = "1/8d", QuarterTriplet = "1/4t", Eighth = "1/8",
    DottedSixteenth = "1/16d", EighthTriplet = "1/8t", Sixteenth = "1/16",
    SixteenthTriplet = "1/16t", ThirtySecond = "1/32", ThirtySecondTriplet = "1/32t",
});

impl Division {
    /// In quarter notes.
    pub fn beats(self) -> f64 {
        const CLOCK_TICKS: [u16; 19] =
            [1536, 768, 384, 192, 96, 72, 48, 36, 32, 24, 18, 16, 12, 9, 8, 6, 4, 3, 2];
        f64::from(CLOCK_TICKS[self as usize]) / 24.0
    }

    pub fn seconds(self, tempo_bpm: f32) -> f64 {
        self.beats() * 60.0 / f64::from(tempo_bpm)
    }
}

impl Row {
    pub const fn switch(key: &'static str, label: &'static str, default: bool) -> Self {
        Self::choice::<Switch>(key, label, default as usize)
    }

    /// From -1 to 1.
    pub const fn bipolar(key: &'static str, label: &'static str, default: f32) -> Self {
        Self::number(key, label, -1.0, 1.0, default)
    }

    /// Takes a number off the list of modulation targets.
    pub const fn unmodulated(self) -> Self {
        Self { is_target: false, ..self }
    }
}

impl Values {
    pub fn is_on(&self, switch: impl Into<Param>) -> bool {
        self.choice::<Switch>(switch) == Switch::On
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::param::Choice;

    #[test]
    fn divisions_are_as_long_as_their_names_say() {
        for (division, name) in Division::ALL.iter().zip(Division::NAMES) {
            let (count, of) = name.trim_end_matches(['d', 't']).split_once('/').unwrap();
            let plain = 4.0 * count.parse::<f64>().unwrap() / of.parse::<f64>().unwrap();
            let stretch = match name.chars().last() {
                Some('d') => 1.5,
                Some('t') => 2.0 / 3.0,
                _ => 1.0,
            };
            assert!((division.beats() - plain * stretch).abs() < 1e-12, "{name}");
        }
    }
}
