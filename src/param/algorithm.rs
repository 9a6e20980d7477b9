//! What the numbers of `fm.algorithm` stand for.

/// Each algorithm's links, as the number of the modulator and then that of the operator that it modulates. The last is the
/// feedback. An operator that modulates no lower one is a carrier.
const ALGORITHMS: [&[u8]; 32] = [
    &[21, 43, 54, 65, 66],
    &[21, 43, 54, 65, 22],
    &[21, 32, 54, 65, 66],
    &[21, 32, 54, 65, 46],
    &[21, 43, 65, 66],
    &[21, 43, 65, 56],
    &[21, 43, 53, 65, 66],
    &[21, 43, 53, 65, 44],
    &[21, 43, 53, 65, 22],
    &[21, 32, 54, 64, 33],
    &[21, 32, 54, 64, 66],
    &[21, 43, 53, 63, 22],
    &[21, 43, 53, 63, 66],
    &[21, 43, 54, 64, 66],
    &[21, 43, 54, 64, 22],
    &[21, 31, 51, 43, 65, 66],
    &[21, 31, 51, 43, 65, 22],
    &[21, 31, 41, 54, 65, 33],
    &[21, 32, 64, 65, 66],
    &[31, 32, 54, 64, 33],
    &[31, 32, 64, 65, 33],
    &[21, 63, 64, 65, 66],
    &[32, 64, 65, 66],
    &[63, 64, 65, 66],
    &[64, 65, 66],
    &[32, 54, 64, 66],
    &[32, 54, 64, 33],
    &[21, 43, 54, 55],
    &[43, 65, 66],
    &[43, 54, 55],
    &[65, 66],
    &[66],
];

#[derive(Clone, Copy)]
pub struct Algorithm(&'static [u8]);

impl Algorithm {
    /// From 1 to 32.
    pub fn numbered(number: usize) -> Self {
        Self(ALGORITHMS[number - 1])
    }

    /// Each is a modulator and the operator that it modulates, counted from 0. The feedback comes last.
    pub fn links(self) -> impl Iterator<Item = [usize; 2]> {
        self.0.iter().map(|link| [link / 10, link % 10].map(|number| usize::from(number) - 1))
    }
}
