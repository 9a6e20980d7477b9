use super::plan::{CYMBAL_SIDE, Shell, ShellState};
use super::{Control, cpu};
use crate::dsp::measure::{db, error_db, peak};
use crate::engine::body::{BodyContext, Exciter};
use crate::engine::{Quality, page_as};
use crate::synth::testing::{TIMING, sound};
use std::f64::consts::PI;

/// A cymbal, with its force, over so many blocks: what the left side hears and the state that it leaves.
fn play(assignments: &str, blocks: usize, mut each: impl FnMut(&Shell, &[f32])) -> (Vec<f32>, ShellState) {
    let values = sound(assignments).patch.values;
    let mut context = BodyContext::struck(TIMING, &values, 261.6);
    let (mut control, mut exciter) = (Control::new(&context, Quality::Full), Exciter::default());
    let (mut renderer, mut words, mut heard) = (cpu::Renderer::new(), vec![0.0; 8192], Vec::new());
    for _ in 0..blocks {
        let (shell, excitation) = control.record(&context, &mut exciter);
        let (force, mut out) = (excitation.force(&[[0.0; 2]; 128]), [[0.0; 2]; 128]);
        renderer.render(&shell, &mut words, &force, &mut out);
        each(&shell, &force);
        heard.extend(out.map(|frame| frame[0]));
        context.note.strike_at = None;
    }
    (heard, *page_as(&mut words))
}

/// The shell's equations by plain leapfrog in f64, with no ψ. Points are `[row][column]`, in a rim of zeros.
struct Reference {
    u: Vec<Vec<f64>>,
    v: Vec<Vec<f64>>,
}

impl Reference {
    fn step(&mut self, shell: &Shell, force: f64) {
        let (columns, rows) = (shell.columns as usize, shell.rows as usize);
        let points = || (1..=rows).flat_map(move |y| (1..=columns).map(move |x| (y, x)));
        let field = |value: &dyn Fn(usize, usize) -> f64| {
            let mut field = vec![vec![0.0; columns + 2]; rows + 2];
            points().for_each(|(y, x)| field[y][x] = value(y, x));
            field
        };
        let along = |f: &[Vec<f64>], y: usize, x: usize| {
            [f[y][x - 1] + f[y][x + 1], f[y - 1][x] + f[y + 1][x]].map(|sum| sum - 2.0 * f[y][x])
        };
        let twist =
            |f: &[Vec<f64>], y: usize, x: usize| f[y + 1][x + 1] - f[y + 1][x] - f[y][x + 1] + f[y][x];
        // [u + domes · w, b]
        let bracket = |domes: f64, b: &[Vec<f64>], y: usize, x: usize| {
            let ([u_x, u_y], [b_x, b_y], [w_x, w_y]) =
                (along(&self.u, y, x), along(b, y, x), shell.curvature.map(f64::from));
            let twists: f64 = [(y, x), (y - 1, x), (y, x - 1), (y - 1, x - 1)]
                .iter()
                .map(|&(y, x)| twist(&self.u, y, x) * twist(b, y, x))
                .sum();
            (u_x + domes * w_x) * b_y + (u_y + domes * w_y) * b_x - 0.5 * twists
        };
        let (source, mut stress) = (field(&|y, x| bracket(2.0, &self.u, y, x)), field(&|_, _| 0.0));
        for (p, q) in (1..=shell.stress_modes).flat_map(|p| (1..=shell.stress_modes).map(move |q| (p, q))) {
            let [down, across] =
                [(p, rows), (q, columns)].map(|(mode, points)| PI * f64::from(mode) / (points + 1) as f64);
            let mode = field(&|y, x| (down * y as f64).sin() * (across * x as f64).sin());
            let share = 4.0 * points().map(|(y, x)| mode[y][x] * source[y][x]).sum::<f64>()
                / ((rows + 1) * (columns + 1)) as f64;
            let eigenvalue = 4.0 - 2.0 * (down.cos() + across.cos());
            points().for_each(|(y, x)| stress[y][x] += share * mode[y][x] / eigenvalue.powi(2));
        }
        let [bending, viscosity, loss] = [shell.bending, shell.viscosity, shell.loss].map(f64::from);
        let moment =
            field(&|y, x| viscosity * self.v[y][x] - bending * along(&self.u, y, x).iter().sum::<f64>());
        let stretching = 6.0 * (1.0 - 0.34f64.powi(2)) * bending;
        let mut next = field(&|y, x| {
            (1.0 - loss) * self.v[y][x] + along(&moment, y, x).iter().sum::<f64>()
                - stretching * bracket(1.0, &stress, y, x)
        });
        next[shell.contact[1] as usize + 1][shell.contact[0] as usize + 1] += force;
        points().for_each(|(y, x)| self.u[y][x] += next[y][x]);
        self.v = next;
    }
}

#[test]
fn it_moves_as_its_equations_do_in_f64() {
    let small = "body.cymbal.diameter=0.17 body.hardness=0.2";
    let zeros = vec![vec![0.0; CYMBAL_SIDE + 2]; CYMBAL_SIDE + 2];
    let mut reference = Reference { u: zeros.clone(), v: zeros };
    let (mut columns, mut rows) = (0, 0);
    let (_, state) = play(&format!("{small} body.swing=0.3"), 3, |shell, force| {
        (columns, rows) = (shell.columns as usize, shell.rows as usize);
        force.iter().for_each(|&force| (0..shell.substeps).for_each(|_| reference.step(shell, force.into())));
    });
    let of = |state: &ShellState, gain: f32| -> Vec<f32> {
        state.displacements[..rows].iter().flat_map(|row| &row[..columns]).map(|u| gain * u).collect()
    };
    let wanted: Vec<f32> =
        reference.u[1..=rows].iter().flat_map(|row| &row[1..=columns]).map(|&u| u as f32).collect();
    let (_, gentle) = play(&format!("{small} body.swing=0.01"), 3, |_, _| {});
    let (own_db, linear_db) = (error_db(&of(&state, 1.0), &wanted), error_db(&of(&gentle, 30.0), &wanted));
    println!("{own_db:.1} dB from f64, where a gentle stroke scaled up is {linear_db:.1}");
    assert!(own_db < -35.0 && linear_db > -15.0);
}

/// A dome can snap through and stay there, and ψ can stick.
#[test]
fn after_the_hardest_stroke_it_returns_to_rest() {
    for shape in [
        "dome=1 body.cymbal.profile=1",
        "dome=0.15 body.cymbal.profile=1",
        "dome=1 body.cymbal.profile=-1",
        "dome=0",
    ] {
        let hardest = "body.cymbal.diameter=0.15 body.cymbal.thickness=0.0004 body.swing=1 body.hardness=0.5 body.decay=0.6";
        let (heard, state) = play(&format!("{hardest} body.cymbal.{shape}"), 375, |_, _| {});
        let (left_db, bent) =
            (db(peak(&heard[47000..]) / peak(&heard)), peak(state.displacements.as_flattened()));
        assert!(
            peak(&heard) < 16.0 && left_db < -80.0 && bent < 1e-3,
            "{shape}: {left_db:.0} dB, bent by {bent}"
        );
    }
}
