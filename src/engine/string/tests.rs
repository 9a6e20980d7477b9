use super::plan::{StringBlock, StringState};
use super::{Control, cpu};
use crate::dsp::Timing;
use crate::dsp::units::note_to_hz;
use crate::engine::body::{Body, BodyContext, Exciter};
use crate::engine::{Assets, Materials, Plan, Quality};
use crate::synth::testing::sound;

/// With smooth hair, since rough hair gives a light bow a small further slip now and then.
///
/// Bows each note for so many of its periods. Returns when each slip began in the last note, in its periods from its
/// start, and what is left of the guide.
fn slips(assignments: &str, rate_hz: u32, notes: &[f64], periods: f64) -> (Vec<f64>, f32) {
    let (patch, timing) = (
        sound(&format!("body.strike=0 body.string.attack=0.005 body.string.noise=0 {assignments}")).patch,
        Timing { rate_hz, frames: 32 },
    );
    let prepared = Control::prepare(&patch, &Materials::new(Assets::default()), timing).unwrap();
    let mut context = BodyContext::struck(timing, &patch.values, note_to_hz(notes[0]));
    let (mut control, mut exciter) = (Control::start(&prepared, &context, Quality::Full), Exciter::default());
    let (mut plan, mut state, mut slips): (_, Box<StringState>, _) =
        (Plan::new(32), bytemuck::zeroed_box(), Vec::new());
    for &note in notes {
        (context.note.hz, slips) = (note_to_hz(note), Vec::new());
        let mut elapsed = 0.0;
        while elapsed < periods {
            plan.clear();
            plan.add_voice();
            control.plan(&prepared, &context, &mut exciter, 0, &mut plan);
            context.note.strike_at = None;
            let block: &StringBlock = plan.record(plan.bodies()[0].job);
            for step in 0..32 * block.substeps {
                let was_slipping = state.contact.slipping;
                cpu::advance(block, &mut state, step, 0.0);
                elapsed += context.note.hz / timing.rate() / f64::from(block.substeps);
                slips.extend((state.contact.slipping > was_slipping).then_some(elapsed));
            }
        }
    }
    (slips, state.contact.guide)
}

/// After how many periods there is one slip in each, and how many cents sharp the last fifty are.
fn settling(slips: &[f64]) -> (f64, f64) {
    let first_good =
        slips.windows(2).rposition(|pair| (pair[1] - pair[0] - 1.0).abs() > 0.05).map_or(0, |bad| bad + 1);
    let Some(last) = slips.last_chunk::<51>() else { return (f64::INFINITY, 0.0) };
    (slips[first_good], 1200.0 * (50.0 / (last[50] - last[0])).log2())
}

#[test]
fn a_bow_finds_one_slip_a_period_at_once_and_friction_alone_keeps_it() {
    let mut faults = Vec::new();
    for (rate_hz, note) in
        [44100, 48000, 96000].into_iter().flat_map(|rate| (28..=96).step_by(4).map(move |note| (rate, note)))
    {
        for (force, place) in [(0.2, 0.11), (0.5, 0.11), (1.0, 0.11), (0.5, 0.06), (0.5, 0.17)] {
            let bowing = format!("body.bow={force} body.string.place={place}");
            let (slips, guide) = slips(&bowing, rate_hz, &[note.into()], 150.0);
            let (periods, cents) = settling(&slips);
            // The bow takes 15 ms to land, which is many periods of a high note.
            let most_periods = 6.0f64.max(0.02 * note_to_hz(note.into()));
            // A heavy bow flattens a note, as on a real string.
            let most_cents = if force > 0.5 { 8.0 } else { 4.0 };
            if periods > most_periods || cents.abs() > most_cents || guide > 0.001 {
                faults.push(format!("{bowing}, note {note} at {rate_hz} Hz: {periods:.0} periods, {cents:.1} cents, guide {guide:.3}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn in_legato_it_finds_the_next_note_without_starting_again() {
    for notes in [[48.0, 50.0], [48.0, 55.0], [62.0, 50.0], [36.0, 60.0], [72.0, 48.0]] {
        let (slips, guide) = slips("body.bow=0.5", 48000, &notes, 150.0);
        let (periods, cents) = settling(&slips);
        let settled_s = periods / note_to_hz(notes[1]);
        assert!(
            settled_s < 0.08 && cents.abs() < 4.0 && guide < 0.001,
            "{notes:?}: {settled_s:.3} s, {cents:.1} cents, guide {guide}"
        );
    }
}
