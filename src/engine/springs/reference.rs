//! A network as a textbook has it: a plain f64 loop over true places, in SI units, with no slots and no loss.
//! Tests compare the twins with it, and benchmarks time it.

use crate::formats::network::{Network, Vector, length};

pub struct Reference<'a> {
    network: &'a Network,
    places_m: Vec<Vector>,
    velocities: Vec<Vector>,
    /// Each spring's span at rest, and its length.
    rests: Vec<(Vector, f64)>,
}

impl<'a> Reference<'a> {
    pub fn new(network: &'a Network) -> Self {
        Self {
            network,
            places_m: network.nodes.iter().map(|node| node.place_m).collect(),
            velocities: vec![[0.0; 3]; network.nodes.len()],
            rests: network
                .springs
                .iter()
                .map(|spring| network.span(spring))
                .map(|span| (span, length(span)))
                .collect(),
        }
    }

    /// Moves on by a step, and returns the velocity at the left pickup.
    pub fn step(&mut self, step_s: f64, force_n: f64) -> f64 {
        let Self { network, places_m, velocities, rests } = self;
        let mut push = |node: usize, force: Vector| {
            let gain = network.nodes[node].mass_kg.map_or(0.0, |mass| step_s / mass);
            velocities[node].iter_mut().zip(force).for_each(|(velocity, force)| *velocity += gain * force);
        };
        for (spring, (rest, rest_m)) in network.springs.iter().zip(&*rests) {
            let [a, b] = spring.ends;
            let span = [0, 1, 2].map(|axis| places_m[b][axis] - places_m[a][axis]);
            let taut = 1.0 - (1.0 - spring.stretch) * rest_m / length(span);
            let pull = [0, 1, 2]
                .map(|axis| spring.newtons_a_metre * (taut * span[axis] - spring.stretch * rest[axis]));
            push(a, pull);
            push(b, pull.map(|x| -x));
        }
        network
            .exciters
            .iter()
            .for_each(|exciter| push(exciter.node, exciter.direction.map(|x| x * force_n)));
        places_m
            .as_flattened_mut()
            .iter_mut()
            .zip(velocities.as_flattened())
            .for_each(|(place, velocity)| *place += step_s * velocity);
        let pickup = network.pickups[0];
        velocities[pickup.node].iter().zip(pickup.direction).map(|(velocity, share)| velocity * share).sum()
    }
}
