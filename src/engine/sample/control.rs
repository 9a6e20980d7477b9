//! One sample oscillator through the life of its note: it starts layers when the key goes down and comes up, and ends
//! those of other notes that they choke.

use super::keymap::{Keymap, Stroke};
use super::layer::{Context, Layer};
use super::load::Instrument;
use super::picture;
use super::plan::{FILTER_PAGE_WORDS, FILTERED_GROUPS};
use crate::engine::picture::SourcePicture;
use crate::engine::slots::{List, Slots};
use crate::engine::source::{Source, SourceContext, Start};
use crate::engine::{Materials, Needs, Plan, State};
use crate::formats::instrument::{Choke, Trigger};
use crate::param::{Patch, Spectral, Values, Zones};
use anyhow::{Context as _, Result};
use atomic_refcell::AtomicRefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Sixteen for each voice.
const MOST_LAYERS: usize = 2048;
/// The most zones that start together.
const MOST_AT_ONCE: usize = 64;
/// How soon a voice's last note gives way when it is struck again.
const RESTRIKE_S: f32 = 0.02;

/// The layers of all a synth's notes, and their filters' states.
struct Pool {
    layers: AtomicRefCell<Slots<Layer>>,
    filters: Arc<State>,
}

/// What one oscillator of a sound reads. Only the audio thread borrows the cells.
pub struct Prepared {
    osc: usize,
    identity: u64,
    instrument: Arc<Instrument>,
    keymap: AtomicRefCell<Keymap>,
    pool: Arc<Pool>,
}

#[derive(Clone, Copy)]
pub struct Oscillator {
    start: Start,
    layers: List,
    stroke: Option<Stroke>,
    age_s: f32,
    /// As the note was in the last block.
    is_key_down: bool,
    is_held: bool,
    /// Whether it has layers that will end by themselves.
    plays_on: bool,
    /// Where its newest layer is in its sample, from 0 to 1.
    shown: f32,
}

impl Source for Oscillator {
    type Prepared = Prepared;

    const NEEDS: Needs = Needs { assets: 1, states: 1 };

    fn prepare(patch: &Patch, osc: usize, materials: &Materials) -> Result<Prepared> {
        static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(0);
        let (source, preset) = (Spectral::Source.of(osc), patch.values[Zones::Preset.of(osc)] as usize - 1);
        let instrument =
            Instrument::named(patch.text(source), preset, materials).with_context(|| source.to_string())?;
        let pool = materials.shared(|| {
            let filters =
                materials.assets().state(MOST_LAYERS * FILTERED_GROUPS as usize, FILTER_PAGE_WORDS)?;
            Ok(Pool { layers: Slots::new(MOST_LAYERS).into(), filters })
        })?;
        let identity = NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed);
        Ok(Prepared { osc, identity, keymap: Keymap::new(&instrument).into(), instrument, pool })
    }

    fn start(_: &Prepared, start: Start, _: &SourceContext) -> Self {
        Self {
            start,
            layers: List::default(),
            stroke: None,
            age_s: 0.0,
            is_key_down: false,
            is_held: false,
            plays_on: false,
            shown: 0.0,
        }
    }

    fn plan(&mut self, prepared: &Prepared, source: &SourceContext, plan: &mut Plan) {
        let context = Context { source, osc: prepared.osc, instrument: &prepared.instrument };
        let (slots, block, note) = (&mut *prepared.pool.layers.borrow_mut(), plan.serial, source.note);
        if self.stroke.is_none() || note.strike_at.is_some() {
            self.strike(prepared, slots, context, plan);
        }
        let ends = [(&mut self.is_key_down, note.is_key_down), (&mut self.is_held, note.is_held)];
        let [key_came_up, is_released] = ends.map(|(was, is)| std::mem::replace(was, *was && is) && !is);
        let release_at = note.release_at.unwrap_or(0).max(note.strike_at.unwrap_or(0));
        if key_came_up || is_released {
            let fires = |trigger, _: &mut _| {
                trigger == Trigger::KeyUp && key_came_up || trigger == Trigger::Release && is_released
            };
            self.start_layers(prepared, slots, context, release_at as i64, fires, plan);
        }

        let mut successor = None;
        slots.retain(&mut self.layers, block, |_, layer| {
            if !self.is_held {
                layer.release(release_at as f32 / source.timing.rate() as f32, &prepared.instrument);
            }
            successor = successor.or_else(|| layer.successor(context));
            true
        });
        plan.count_dropped(successor.is_some_and(|layer| !slots.push(&mut self.layers, layer, block)).into());
        let (mut plays_on, mut shown) = (false, None);
        slots.retain(&mut self.layers, block, |slot, layer| {
            let sounds_on =
                layer.plan(context, (&prepared.pool.filters, slot * FILTERED_GROUPS as usize), plan);
            plays_on |= sounds_on && !layer.is_endless();
            shown = shown.or_else(|| Some(layer.place(context)));
            sounds_on
        });
        (self.plays_on, self.shown) = (plays_on, shown.unwrap_or(self.shown));
        self.age_s += source.timing.block_s();
    }

    /// Until it has seen the release, it cannot tell what that will start.
    fn delays_release(prepared: &Prepared, values: &Values, playing: Option<&Self>) -> bool {
        values.is_on(Zones::PlayOut.of(prepared.osc)) && playing.is_none_or(|own| own.is_held || own.plays_on)
    }

    fn picture(prepared: &Prepared) -> SourcePicture {
        picture::of(prepared.osc, &prepared.instrument)
    }

    fn playheads(&self) -> Option<[f32; 2]> {
        Some([self.shown; 2])
    }
}

impl Oscillator {
    fn strike(&mut self, prepared: &Prepared, slots: &mut Slots<Layer>, context: Context, plan: &mut Plan) {
        let (note, block) = (context.source.note, plan.serial);
        slots.retain(&mut self.layers, block, |_, layer| {
            layer.contours.choke(Some(RESTRIKE_S));
            true
        });
        let stroke = *self.stroke.insert(prepared.keymap.borrow_mut().strike(&prepared.instrument, note));
        // After an edit it starts in the middle of a note, whose release may have sounded already.
        let is_struck = note.strike_at.is_some();
        (self.is_key_down, self.is_held, self.age_s) =
            (is_struck || note.is_key_down, is_struck || note.is_held, 0.0);
        let mut is_legato = None;
        let fires = |trigger, slots: &mut Slots<Layer>| match trigger {
            Trigger::First | Trigger::Legato => {
                let is_other = |layer: &mut Layer| {
                    layer.owner == prepared.identity
                        && layer.stroke.order != stroke.order
                        && !layer.contours.is_released()
                };
                *is_legato.get_or_insert_with(|| slots.all(block).any(is_other))
                    == (trigger == Trigger::Legato)
            }
            _ => trigger == Trigger::Attack,
        };
        let onset = note.strike_at.map_or(context.source.onset, |frame| frame as i64);
        self.start_layers(prepared, slots, context, onset, fires, plan);
    }

    fn start_layers(
        &mut self,
        prepared: &Prepared,
        slots: &mut Slots<Layer>,
        context: Context,
        onset: i64,
        mut fires: impl FnMut(Trigger, &mut Slots<Layer>) -> bool,
        plan: &mut Plan,
    ) {
        let (Some(stroke), instrument, keymap) =
            (self.stroke, &*prepared.instrument, prepared.keymap.borrow())
        else {
            return;
        };
        // All are chosen before any chokes another.
        let mut zones = [0; MOST_AT_ONCE];
        let chosen =
            keymap.chosen(instrument, (&stroke, context.source.note), &plan.surroundings, |trigger| {
                fires(trigger, slots)
            });
        let count = zones.iter_mut().zip(chosen).map(|(place, zone)| *place = zone).count();
        for &zone in &zones[..count] {
            if onset >= 0 {
                choke_others(prepared, slots, plan.serial, &stroke, instrument.zones[zone].choke);
            }
            let layer =
                Layer::start(prepared.identity, (stroke, zone), self.start, (onset, self.age_s), context);
            let fits = slots.push(&mut self.layers, layer, plan.serial);
            plan.count_dropped((!fits).into());
        }
    }
}

/// Ends the earlier notes that a zone's group turns off, or that are too many for it. The oldest of those go.
fn choke_others(prepared: &Prepared, slots: &mut Slots<Layer>, block: u64, stroke: &Stroke, own: Choke) {
    let of = |layer: &Layer| prepared.instrument.zones[layer.zone].choke;
    let is_earlier = |layer: &&mut Layer| {
        layer.owner == prepared.identity && layer.stroke.order != stroke.order && !layer.contours.is_choked()
    };
    if own.group != 0 {
        let ended = slots.all(block).filter(is_earlier).filter(|layer| of(layer).ended_by == Some(own.group));
        ended.for_each(|layer| layer.contours.choke(of(layer).time_s));
    }
    for (most, key) in [(own.polyphony, None), (own.key_polyphony, Some(stroke.key))] {
        let Some(most) = most else { continue };
        let is_rival = |layer: &&mut Layer| {
            is_earlier(layer) && of(layer).group == own.group && key.is_none_or(|key| key == layer.stroke.key)
        };
        if slots.all(block).filter(is_rival).count() < most as usize {
            continue;
        }
        // A note may have many layers. Each pass finds the next note back.
        let mut oldest_kept = Some(u64::MAX);
        for _ in 1..most {
            let Some(before) = oldest_kept else { break };
            oldest_kept = slots
                .all(block)
                .filter(is_rival)
                .map(|layer| layer.stroke.order)
                .filter(|&order| order < before)
                .max();
        }
        let too_old =
            slots.all(block).filter(is_rival).filter(|layer| Some(layer.stroke.order) < oldest_kept);
        too_old.for_each(|layer| layer.contours.choke(of(layer).time_s));
    }
}
