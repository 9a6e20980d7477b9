use super::cpu::Renderer;
use super::plan::Plate;
use super::reference::Reference;
use super::{Control, STATE_WORDS};
use crate::dsp::Timing;
use crate::dsp::measure::{error_db, peak};
use crate::dsp::units::note_to_hz;
use crate::engine::Quality;
use crate::engine::body::{BodyContext, Exciter};
use crate::engine::plan::MAX_FRAMES;
use crate::param::{self, Param, Patch, Values};
use proptest::collection::vec;
use proptest::prelude::*;

pub const TIMING: Timing = Timing { rate_hz: 48000, frames: MAX_FRAMES };
pub const NO_OSCILLATORS: &[[f32; 2]; MAX_FRAMES] = &[[0.0; 2]; MAX_FRAMES];

pub fn values(assignments: &str) -> Values {
    let mut patch = Patch::default();
    assignments
        .split_whitespace()
        .for_each(|assignment| patch.assign(&format!("body.{assignment}")).unwrap());
    *patch.values
}

/// A first block's record, and its force followed by silence.
fn struck(assignments: &str, note: f64, blocks: usize) -> (Plate, Vec<f32>) {
    let values = values(assignments);
    let context = BodyContext::struck(TIMING, &values, note_to_hz(note));
    let (plate, excitation) = Control::new(&context, Quality::Full).record(&context, &mut Exciter::default());
    (
        plate,
        excitation
            .force(NO_OSCILLATORS)
            .into_iter()
            .chain(std::iter::repeat(0.0))
            .take(blocks * MAX_FRAMES)
            .collect(),
    )
}

pub fn differences(displacements: &[f64]) -> Vec<f32> {
    displacements.iter().scan(0.0, |last, &now| Some((now - std::mem::replace(last, now)) as f32)).collect()
}

#[test]
fn f32_follows_the_f64_reference_for_a_second() {
    for (assignments, note, grid) in [
        ("tracking=0 width=0.6 height=0.6 thickness=0.0005 decay=20", 60.0, Some((64, 64))),
        ("tension=20000 hardness=1", 36.0, None),
        ("width=1 hardness=1", 84.0, None),
    ] {
        let (plate, force) = struck(assignments, note, 375);
        assert!(grid.is_none_or(|grid| grid == (plate.columns, plate.rows)));
        let mut reference = Reference::new(&plate);
        let exact: Vec<f64> = force.iter().map(|&force| reference.frame(force)).collect();

        let (mut renderer, mut state, mut out) =
            (Renderer::new(), vec![0.0; STATE_WORDS], vec![[0.0; 2]; force.len()]);
        for (force, out) in force.chunks(MAX_FRAMES).zip(out.chunks_mut(MAX_FRAMES)) {
            renderer.render(&Plate { carry: 1.0, ..plate }, &mut state, force, out);
        }
        let velocity: Vec<f32> = out.iter().map(|frame| frame[0]).collect();
        let sums = velocity.iter().scan(0.0, |sum, &x| Some(*sum + f64::from(x)).inspect(|&now| *sum = now));
        let displacement_db = error_db(
            &sums.map(|x| x as f32).collect::<Vec<_>>(),
            &exact.iter().map(|&x| x as f32).collect::<Vec<_>>(),
        );
        let velocity_db = error_db(&velocity, &differences(&exact));
        println!(
            "{} × {}: {displacement_db:.1} dB in displacement, {velocity_db:.1} dB in velocity",
            plate.columns, plate.rows
        );
        assert!(displacement_db < -70.0 && velocity_db < -60.0);
    }
}

#[test]
fn a_free_plate_stays_where_it_hangs() {
    for assignments in ["edge=free decay=60", "edge=free bow=1 x=0.05"] {
        let (plate, force) = struck(assignments, 48.0, 200);
        let (mut renderer, mut state) = (Renderer::new(), vec![0.0; STATE_WORDS]);
        for force in force.chunks(MAX_FRAMES) {
            renderer.render(&Plate { carry: 1.0, ..plate }, &mut state, force, &mut [[0.0; 2]; MAX_FRAMES]);
        }
        let shape = &state[..(plate.columns * plate.rows) as usize];
        let mean = f64::from(shape.iter().sum::<f32>()) / shape.len() as f64;
        assert!(mean.abs() < 0.01 * peak(shape), "{assignments}: {mean} of {}", peak(shape));
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(300))]

    /// Every parameter and the pitch jump about, often to their ends, from block to block.
    #[test]
    fn no_setting_or_modulation_passes_the_stability_limit(
        blocks in vec((vec(-0.3..1.3f32, 30), -40.0..150.0, any::<bool>()), 1..6),
        rate_hz in prop::sample::select(vec![44100, 48000, 96000]),
        coarse: bool,
    ) {
        let (mut values, mut control, mut exciter) = (Values::default(), None, Exciter::default());
        let (mut renderer, mut state) = (Renderer::new(), vec![0.0; STATE_WORDS]);
        let sections = [param::Body::SECTION, param::Exciter::SECTION, param::Plate::SECTION, param::Pickup::SECTION].map(|section| section.id);
        for (travels, note, is_held) in blocks {
            for (param, travel) in Param::all().filter(|param| sections.contains(&param.section().id)).zip(travels) {
                values.set(param, param.row().at_travel(travel));
            }
            let mut context = BodyContext::struck(Timing { rate_hz, frames: 32 }, &values, note_to_hz(note));
            context.note.is_held = is_held;
            let (plate, excitation) = control.get_or_insert_with(|| Control::new(&context, if coarse { Quality::Coarse } else { Quality::Full })).record(&context, &mut exciter);
            let reach = 4.0 * (1.0 + plate.aspect);
            for n in [0.0, 32.0] {
                let (bending, tension) = (plate.bending + n * plate.bending_slope, plate.tension + n * plate.tension_slope);
                prop_assert!((bending * reach + tension + 2.0 * plate.viscosity) * reach + 2.0 * plate.loss < 4.0, "{:?}", plate);
                prop_assert!(bending > -1e-7 && plate.viscosity >= 0.0 && plate.loss >= 0.0, "{:?}", plate);
            }
            renderer.render(&plate, &mut state, &excitation.force(NO_OSCILLATORS)[..32], &mut [[0.0; 2]; MAX_FRAMES]);
            prop_assert!(state.iter().all(|word| word.is_finite()));
        }
    }
}
