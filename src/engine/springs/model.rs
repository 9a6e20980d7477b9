//! A network made ready to play: tuned, laid out in slots and given to the backend. Not for the audio thread.
//!
//! Its units are its own: the mean mass and the mean spring's length are 1, and so is the lowest mode's eigenvalue.

use super::layout::{self, Layout};
use super::lowest_mode::lowest_mode;
use super::plan::{
    ATTACHMENTS_A_LINE, Entity, EntityKind, MAX_MASSES, SECOND_END, SPRINGS_FIXED_BYTES, Springs,
};
use super::shapes::{self, Recipe};
use crate::engine::plan::{MOST_WARPS, WARP_BYTES, WARP_THREADS};
use crate::engine::{Asset, Assets, Cost};
use crate::formats::network::{Contact, MAX_ENTITIES, MAX_NODES, Network, length};
use anyhow::Result;
use std::f64::consts::TAU;
use std::sync::Arc;

const _: () = assert!(MAX_NODES <= MAX_MASSES);
/// The pitch of a generated shape that does not track the key.
const GENERATED_HZ: f64 = 130.812_8;
/// Fewer warps would be slow, and more would idle.
const SLOTS_A_WARP: usize = 96;

pub struct Model {
    pub(super) asset: Arc<Asset>,
    /// The part of each block's record that never changes: the layout.
    pub(super) record: Springs,
    pub(super) warps: u16,
    pub(super) step: Cost,
    pub(super) natural_hz: f64,
    /// No eigenvalue is above this, however the network is bent.
    pub(super) highest: f64,
    /// About the lowest mode's mass.
    pub(super) mass: f32,
    /// How far the lowest mode moves when some spring's pull is far from linear.
    pub(super) reach: f64,
    /// To draw it: the masses' places in the order of the state, then the anchors', and the springs' ends among them.
    pub places: Vec<[f32; 3]>,
    pub masses: usize,
    pub ends: Vec<[u16; 2]>,
    /// The first exciter's place, and the left and the right pickup's.
    pub(super) contacts: [usize; 3],
}

/// One network in ever fewer masses, for ever higher notes.
#[derive(Clone)]
pub struct Models(Arc<[Model]>);

impl Models {
    pub fn generate(recipe: Recipe, assets: &Assets) -> Result<Self> {
        let sizes =
            std::iter::successors(Some(recipe.masses), |&masses| (masses > 12).then_some(masses * 3 / 5));
        let model = |masses| {
            let model = Model::new(&shapes::generate(Recipe { masses, ..recipe }), layout::aligned, assets)?;
            Ok(Model { natural_hz: GENERATED_HZ, ..model })
        };
        Ok(Self(sizes.map(model).collect::<Result<_>>()?))
    }

    pub fn only(model: Model) -> Self {
        Self(Arc::new([model]))
    }

    pub fn all(&self) -> &[Model] {
        &self.0
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|model| size_of_val(model.asset.words())).sum()
    }
}

impl Model {
    pub fn new(network: &Network, lay_out: fn(&[usize], usize) -> Layout, assets: &Assets) -> Result<Self> {
        let mode = lowest_mode(network)?;
        let mut nodes: Vec<usize> = (0..network.nodes.len()).collect();
        nodes.sort_by_key(|&node| network.nodes[node].mass_kg.is_none());
        let mut numbers = vec![0; nodes.len()];
        nodes.iter().enumerate().for_each(|(number, &node)| numbers[node] = number);
        let kilograms: Vec<f64> = nodes.iter().filter_map(|&node| network.nodes[node].mass_kg).collect();
        let (masses, total_kg) = (kilograms.len(), kilograms.iter().sum::<f64>());
        let unit_kg = total_kg / masses as f64;
        let unit_m = network.springs.iter().map(|spring| length(network.span(spring))).sum::<f64>()
            / network.springs.len() as f64;

        let layout = lay_out(
            &[masses, nodes.len() - masses, network.springs.len(), network.exciters.len(), 2],
            MAX_ENTITIES,
        );
        let (node_slots, link_slots) = (layout[..2].concat(), layout[2..].concat());
        let slot_of = |node: usize| node_slots[numbers[node]] as u16;
        let mut attached = vec![Vec::new(); nodes.len()];
        let mut pulls = vec![0.0; nodes.len()];
        let mut links = Vec::new();
        let mut reach = f64::MAX;
        for (spring, &slot) in network.springs.iter().zip(&link_slots) {
            let (span, stiffness) =
                (network.span(spring), spring.newtons_a_metre / (unit_kg * mode.eigenvalue));
            for (end, mark) in spring.ends.into_iter().zip([0, SECOND_END]) {
                attached[numbers[end]].push(slot as u16 | mark);
                pulls[numbers[end]] += stiffness;
            }
            let [from, to] = spring.ends.map(|end| mode.shape[end]);
            let bend = length([0, 1, 2].map(|axis| to[axis] - from[axis])) * (total_kg / 2.0).sqrt();
            reach = reach.min(spring.stretch.sqrt() * length(span) / unit_m / bend);
            links.push(Entity {
                vector: span.map(|x| (x / unit_m) as f32),
                weight: stiffness as f32,
                ends: spring.ends.map(slot_of),
                stretch: spring.stretch as f32,
                length: (length(span) / unit_m) as f32,
                ..Entity::of(EntityKind::Spring, 0)
            });
        }
        let contact = |kind, number, contact: &Contact| Entity {
            vector: contact.direction.map(|x| x as f32),
            weight: (kilograms[numbers[contact.node]] / unit_kg) as f32,
            ends: [slot_of(contact.node); 2],
            ..Entity::of(kind, number)
        };
        for (number, exciter) in network.exciters.iter().enumerate() {
            attached[numbers[exciter.node]].push(link_slots[links.len()] as u16);
            links.push(contact(EntityKind::Exciter, number, exciter));
        }
        links.extend(
            network
                .pickups
                .iter()
                .cycle()
                .take(2)
                .enumerate()
                .map(|(side, pickup)| contact(EntityKind::Pickup, side, pickup)),
        );

        let run = |slots: &[usize]| {
            [
                slots.iter().min().map_or(0, |&first| first as u32),
                slots.iter().max().map_or(0, |&last| last as u32 + 1),
            ]
        };
        let mut entities = vec![Entity::of(EntityKind::Padding, 0); run(&layout.concat())[1] as usize];
        let mut attachments: Vec<u16> = Vec::new();
        for (number, &slot) in node_slots.iter().enumerate() {
            entities[slot] = kilograms.get(number).map_or(Entity::of(EntityKind::Anchor, 0), |kg| {
                let first = attachments.len() as u16;
                attachments.extend(&attached[number]);
                Entity {
                    weight: (unit_kg / kg) as f32,
                    ends: [first, attachments.len() as u16],
                    ..Entity::of(EntityKind::Mass, number)
                }
            });
        }
        link_slots.iter().zip(links).for_each(|(&slot, link)| entities[slot] = link);
        attachments.resize(attachments.len().next_multiple_of(ATTACHMENTS_A_LINE), 0);

        let words =
            [bytemuck::cast_slice(&entities).to_vec(), bytemuck::pod_collect_to_vec(&attachments)].concat();
        let (slots, shared_bytes) = (
            entities.len(),
            size_of_val(&words[..]) + entities.len() * size_of::<[f32; 4]>() + SPRINGS_FIXED_BYTES,
        );
        let warps = slots.div_ceil(SLOTS_A_WARP).max(shared_bytes.div_ceil(WARP_BYTES as usize));
        let warps = warps.next_power_of_two().min(MOST_WARPS as usize) as u16;
        let record = Springs {
            slots: slots as u32,
            attachments: attachments.len() as u32,
            masses: run(&layout[0]),
            links: run(&link_slots),
            ..Springs::default()
        };
        Ok(Self {
            asset: assets.add(words)?,
            record,
            warps,
            step: Cost {
                gpu_clocks: step_clocks(&record, warps.into()),
                cpu_ns: 11.0 * (masses + network.springs.len()) as f32,
            },
            natural_hz: mode.eigenvalue.sqrt() / TAU,
            highest: kilograms
                .iter()
                .zip(pulls)
                .map(|(kg, pull)| 2.0 * pull * unit_kg / kg)
                .fold(0.0, f64::max),
            mass: masses as f32 / (2 * network.exciters.len()) as f32,
            reach,
            contacts: [network.exciters[0], network.pickups[0], network.pickups[network.pickups.len() - 1]]
                .map(|contact| numbers[contact.node]),
            places: nodes
                .iter()
                .map(|&node| network.nodes[node].place_m.map(|x| (x / unit_m) as f32))
                .collect(),
            masses,
            ends: network.springs.iter().map(|spring| spring.ends.map(|end| numbers[end] as u16)).collect(),
        })
    }
}

/// A team goes over the links and then the masses in rounds, and a mass adds up its attachments one by one.
fn step_clocks(springs: &Springs, warps: u32) -> f32 {
    let [links, masses] = [springs.links, springs.masses].map(|[first, end]| end - first);
    let rounds = |count: u32| count.div_ceil(warps * WARP_THREADS) as f32;
    let attached = springs.attachments as f32 / masses as f32;
    warps as f32 * (19.0 * rounds(links) + (32.0 + 15.0 * attached) * rounds(masses))
}

impl Entity {
    fn of(kind: EntityKind, number: usize) -> Self {
        Self { kind: kind as u16, number: number as u16, ..Self::default() }
    }
}
