//! The arpeggiator. Its steps lie on the clock's grid, and the pattern is counted from the grid's start, so parts
//! and sequencers stay in step with it. Its notes end after a number of frames, so no clock can leave one hanging.

use super::PartContext;
use super::assigner::VoiceAssigner;
use super::grid::Grid;
use crate::dsp::random::{bipolar, hash};
use crate::midi::Span;
use crate::param::{self, ArpMode, ArpStep, StepKind, Values};
use crate::synth::control::assignment::{Gate, Note};

const MOST_NOTES: usize = 32;
/// A key may be this late for a step and still play on it: 31 ms at 120 bpm.
const LATE_TICKS: f64 = 1.5;
/// Half the shortest step at the fastest tempo, or so. It bounds the work that a flood of clock or keys can cause.
const CLOSEST_STEPS_S: f64 = 0.005;

#[derive(Clone, Copy)]
struct ChordNote {
    note: Note,
    /// Whether a key or a pedal holds it, and not only the latch.
    is_held: bool,
    /// False once all notes have been turned off, or its port has been lost.
    may_latch: bool,
    /// Whether it has joined since the last step.
    is_new: bool,
}

/// One step that plays.
#[derive(Clone, Copy)]
struct StepNotes {
    at: u64,
    until: u64,
    semitones: f64,
    velocity: f32,
}

pub struct Arp {
    /// The place of the layer that it plays, while it is switched on.
    pub layer: Option<usize>,
    latches: bool,
    /// In the order played.
    chord: Vec<ChordNote>,
    /// The serials of the notes that it has started, and the frames at which they end.
    sounding: Vec<(u64, u64)>,
    /// The last step's place on the grid before swing, its place in the pattern, and what it played.
    last_ticks: f64,
    step: usize,
    played: Option<StepNotes>,
    /// The first frame at which the next step may come.
    earliest_step_at: u64,
    /// How many steps have played of this chord.
    count: usize,
    random: u32,
    rate: f64,
}

impl Arp {
    pub fn new(seed: u32, rate: f64) -> Self {
        Self {
            layer: None,
            latches: false,
            chord: Vec::with_capacity(MOST_NOTES),
            sounding: Vec::with_capacity(2 * MOST_NOTES),
            last_ticks: -1.0,
            step: 0,
            played: None,
            earliest_step_at: 0,
            count: 0,
            random: hash(seed),
            rate,
        }
    }

    pub fn has_notes(&self) -> bool {
        !self.chord.is_empty()
    }

    pub fn step(&self) -> Option<usize> {
        self.has_notes().then_some(self.step)
    }

    /// A key that goes down when no other is begins a new chord.
    pub fn add(&mut self, note: Note) {
        if !self.chord.iter().any(|entry| entry.is_held) {
            self.chord.clear();
            self.count = 0;
        }
        self.forget(|other| (other.home, other.key, other.interval) == (note.home, note.key, note.interval));
        if self.chord.len() == MOST_NOTES {
            self.chord.remove(0);
        }
        self.chord.push(ChordNote { note, is_held: true, may_latch: true, is_new: true });
    }

    pub fn let_go(&mut self, serial: u64) {
        self.chord.iter_mut().for_each(|entry| entry.is_held &= entry.note.serial != serial);
        self.latch(self.latches);
    }

    pub fn latch(&mut self, latches: bool) {
        self.latches = latches;
        self.chord.retain(|entry| entry.is_held || entry.may_latch && latches);
    }

    pub fn unlatch(&mut self, which: impl Fn(&Note) -> bool) {
        self.chord.iter_mut().for_each(|entry| entry.may_latch &= !which(&entry.note));
        self.latch(self.latches);
    }

    pub fn forget(&mut self, which: impl Fn(&Note) -> bool) {
        self.chord.retain(|entry| !which(&entry.note));
    }

    pub fn notes_mut(&mut self) -> impl Iterator<Item = &mut Note> {
        self.chord.iter_mut().map(|entry| &mut entry.note)
    }

    pub fn advance(&mut self, span: &Span, assigner: &mut VoiceAssigner, context: &mut PartContext) {
        if let Some(ticks) = span.jumped_to {
            (self.last_ticks, self.count, self.played) = (ticks - 0.5, 0, None);
        }
        let mut output = NoteOutput { assigner, block_start: span.start - context.frame as u64, context };
        let Some(layer) = self.layer.filter(|_| self.has_notes() && !span.is_stopped) else {
            self.sounding.drain(..).for_each(|(serial, _)| output.end(serial, span.start));
            return;
        };
        let values = output.context.layers[layer].values();
        let grid = Grid::of(values);
        let late_ticks = LATE_TICKS.min(grid.step_ticks / 2.0);
        let index = grid.first_after(self.last_ticks, span.ticks - late_ticks);
        let due = span.frame_of(grid.ticks(index)).map(|frame| frame.max(self.earliest_step_at));
        let mut from = span.start;
        if let Some(at) = due.filter(|&at| at < span.start + span.frames) {
            self.end_notes(from, at + 1, &mut output);
            self.play_step(values, &grid, index, at, span.frames_a_tick, &mut output);
            from = at;
        } else if let Some(played) = self.played
            && values.choice::<ArpMode>(param::Arp::Mode) == ArpMode::Chord
            && span.start < played.until.min(played.at + (late_ticks * span.frames_a_tick) as u64)
        {
            // A chord's keys never go down together, so one that is a little late for the step still plays on it.
            self.strike_chord(StepNotes { at: span.start, ..played }, |entry| entry.is_new, &mut output);
        }
        self.end_notes(from, span.start + span.frames, &mut output);
    }

    fn play_step(
        &mut self,
        values: &Values,
        grid: &Grid,
        index: u64,
        at: u64,
        frames_a_tick: f64,
        output: &mut NoteOutput,
    ) {
        let length = values[param::Arp::Length] as u64;
        let kind = |index: u64| values.choice::<StepKind>(ArpStep::Kind.of((index % length) as usize));
        (self.last_ticks, self.step, self.played) =
            (index as f64 * grid.step_ticks, (index % length) as usize, None);
        self.earliest_step_at = at + (CLOSEST_STEPS_S * self.rate) as u64;
        let velocity = values[ArpStep::Velocity.of(self.step)];
        if kind(index) != StepKind::Play
            || self.draw() >= values[ArpStep::Chance.of(self.step)]
            || velocity == 0.0
        {
            return;
        }
        let last =
            index + (1..length).take_while(|ahead| kind(index + ahead) == StepKind::Tie).count() as u64;
        let gate_ticks = f64::from(values[param::Arp::Gate]) * (grid.ticks(last + 1) - grid.ticks(last));
        let frames = ((grid.ticks(last) - grid.ticks(index) + gate_ticks) * frames_a_tick) as u64;
        let (chosen, octave) = self.choose(values);
        let semitones = f64::from(values[ArpStep::Transpose.of(self.step)]) + 12.0 * octave as f64;
        let played = *self.played.insert(StepNotes { at, until: at + frames.max(1), semitones, velocity });
        self.strike_chord(played, |entry| chosen.is_none_or(|serial| entry.note.serial == serial), output);
        self.count += 1;
    }

    /// The next note's serial, or `None` for the whole chord, and its octave.
    fn choose(&mut self, values: &Values) -> (Option<u64>, usize) {
        let (size, octaves) = (self.chord.len(), values[param::Arp::Octaves] as usize);
        let (mode, run) = (values.choice(param::Arp::Mode), size * octaves);
        let place = match mode {
            ArpMode::Chord => return (None, self.count % octaves),
            ArpMode::Up | ArpMode::Played => self.count % run,
            ArpMode::Down => run - 1 - self.count % run,
            // The highest and the lowest note are not played twice.
            ArpMode::UpDown => run - 1 - (self.count % (2 * run - 2).max(1)).abs_diff(run - 1),
            ArpMode::Random => (self.draw() * run as f32) as usize % run,
        };
        let order: &mut [usize] = &mut std::array::from_fn::<_, MOST_NOTES, _>(|index| index)[..size];
        if mode != ArpMode::Played {
            order.sort_unstable_by(|&a, &b| self.chord[a].note.pitch.total_cmp(&self.chord[b].note.pitch));
        }
        (Some(self.chord[order[place % size]].note.serial), place / size)
    }

    fn strike_chord(
        &mut self,
        played: StepNotes,
        which: impl Fn(&ChordNote) -> bool,
        output: &mut NoteOutput,
    ) {
        let layer = self.layer.expect("only a running arpeggio strikes");
        for entry in &mut self.chord {
            if which(entry) {
                if self.sounding.len() == self.sounding.capacity() {
                    output.end(self.sounding.remove(0).0, played.at);
                }
                let Note { pitch, velocity, .. } = entry.note;
                let note = Note {
                    layer,
                    pitch: pitch + played.semitones,
                    velocity: velocity * played.velocity,
                    ..entry.note
                };
                self.sounding.push((output.start(note, played.at), played.until));
            }
            entry.is_new = false;
        }
    }

    fn end_notes(&mut self, from: u64, before: u64, output: &mut NoteOutput) {
        let ended = self.sounding.extract_if(.., |(_, until)| *until < before);
        ended.for_each(|(serial, until)| output.end(serial, until.max(from)));
    }

    /// From 0 up to 1.
    fn draw(&mut self) -> f32 {
        self.random = self.random.wrapping_add(1);
        (0.5 + 0.5 * bipolar(hash(self.random))).min(1.0 - f32::EPSILON)
    }
}

/// Starts and ends notes at the clock's frames.
struct NoteOutput<'a, 'b> {
    assigner: &'a mut VoiceAssigner,
    context: &'a mut PartContext<'b>,
    block_start: u64,
}

impl NoteOutput<'_, '_> {
    fn start(&mut self, note: Note, at: u64) -> u64 {
        let serial = self.context.pool.next_serial();
        self.context.frame = (at - self.block_start) as usize;
        self.assigner.start(Note { serial, is_of_arpeggio: true, ..note }, None, self.context);
        serial
    }

    fn end(&mut self, serial: u64, at: u64) {
        self.context.frame = (at - self.block_start) as usize;
        self.assigner.close(serial, Gate::Released, self.context);
    }
}
