//! Joins the peaks of successive frames into partials, and gives each partial a slot.

use super::Peak;

pub const MOST_SLOTS: usize = 1024;
/// How far a partial may move from frame to frame: this share of its frequency, or a bin and a half.
const REACH: f32 = 0.03;

/// For each frame, the slot of each of its peaks. Stronger partials get lower slots, and any that finds none is left out.
pub fn slots(frames: &[Vec<Peak>], bin_hz: f32) -> Vec<Vec<Option<u16>>> {
    let (tracks, owners) = join(frames, bin_hz);
    let mut order: Vec<usize> = (0..tracks.len()).collect();
    order.sort_by(|&a, &b| tracks[b].energy.total_cmp(&tracks[a].energy));
    let mut taken = vec![[0u64; MOST_SLOTS / 64]; frames.len()];
    let mut slots = vec![None; tracks.len()];
    for i in order {
        let Track { first, last, .. } = tracks[i];
        // An empty frame either side lets it fade in and out.
        let around = &taken[first.saturating_sub(1)..frames.len().min(last + 2)];
        let free_in = |word: usize| {
            Some((word, around.iter().fold(0, |all, frame| all | frame[word]).trailing_ones()))
                .filter(|(_, bit)| *bit < 64)
        };
        if let Some((word, bit)) = (0..MOST_SLOTS / 64).find_map(free_in) {
            taken[first..=last].iter_mut().for_each(|frame| frame[word] |= 1 << bit);
            slots[i] = Some(64 * word as u16 + bit as u16);
        }
    }
    owners.iter().map(|frame| frame.iter().map(|&track| slots[track as usize]).collect()).collect()
}

#[derive(Clone, Copy)]
struct Track {
    first: usize,
    last: usize,
    energy: f32,
}

/// The tracks, and for each frame the track of each peak. The stronger of two partials has the first pick, so that a
/// harmonic on the move is not led astray by the noise beside it.
fn join(frames: &[Vec<Peak>], bin_hz: f32) -> (Vec<Track>, Vec<Vec<u32>>) {
    let (mut tracks, mut owners) = (Vec::new(), Vec::<Vec<u32>>::new());
    for (now, peaks) in frames.iter().enumerate() {
        let mut own = vec![None; peaks.len()];
        if let Some(earlier) = owners.last() {
            let mut before: Vec<(&Peak, &u32)> = frames[now - 1].iter().zip(earlier).collect();
            before.sort_unstable_by(|a, b| b.0.amplitude.total_cmp(&a.0.amplitude));
            for (old, &track) in before {
                let reach_hz = (REACH * old.hz).clamp(1.5 * bin_hz, 6.0 * bin_hz);
                let first = peaks.partition_point(|peak| peak.hz < old.hz - reach_hz);
                let near = (first..peaks.len())
                    .take_while(|&i| peaks[i].hz < old.hz + reach_hz)
                    .filter(|&i| own[i].is_none());
                // Being 20 dB apart counts as much as being at the end of the reach.
                let distance = |i: usize| {
                    (peaks[i].hz - old.hz).abs() / reach_hz
                        + (peaks[i].amplitude / old.amplitude).log10().abs()
                };
                if let Some((i, _)) = near.map(|i| (i, distance(i))).min_by(|a, b| a.1.total_cmp(&b.1)) {
                    own[i] = Some(track);
                }
            }
        }
        let extend = |(peak, track): (&Peak, Option<u32>)| {
            let index = track.unwrap_or_else(|| {
                tracks.push(Track { first: now, last: now, energy: 0.0 });
                tracks.len() as u32 - 1
            });
            let track = &mut tracks[index as usize];
            (track.last, track.energy) = (now, track.energy + peak.amplitude * peak.amplitude);
            index
        };
        owners.push(peaks.iter().zip(own).map(extend).collect());
    }
    (tracks, owners)
}
