//! The patterns and the chain in a performance's file. Each event is a line of words: its pulse, its kind and its values.

use super::{GRIDS, Loops, MOST_STEPS, STEP_PULSES, Track, TrackAction, TrackEvent, TrackId};
use crate::formats::typed::{Entry, excerpt, quote};
use crate::midi::cc;
use crate::param::{Choice, Division, Format, PATTERNS, Param};
use crate::sound::fields::{FieldWriter, Fields};
use crate::sound::{LoopEdit, PARTS};
use anyhow::{Context, Result, bail, ensure};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

const MOST_PULSES: u32 = MOST_STEPS * STEP_PULSES;
const NO_GRID: &str = "off";

impl Loops {
    pub(in crate::sound) fn take_from(fields: &mut Fields) -> Result<Self> {
        let mut loops = Self::default();
        let link = |entry: Entry| {
            entry.on_its_line(|| Ok(number("a pattern of the chain", &entry.typed()?, 1..=PATTERNS)? - 1))
        };
        loops.edit(
            LoopEdit::SetChain(fields.take_list("chain")?.into_iter().map(link).collect::<Result<_>>()?),
            0,
        )?;
        let mut all = fields.take_under("pattern");
        while let Some(Entry { key, line, .. }) = all.first() {
            let (prefix, id) = track_named(key).with_context(|| format!("line {line}"))?;
            let track = Track::parse(all.take_under(&prefix), id.part)?;
            loops.ensure_room(track.events.len())?;
            loops.tracks.insert(id, track.into());
        }
        Ok(loops)
    }

    /// Before any heading.
    pub(in crate::sound) fn write_chain(&self, writer: &mut FieldWriter) {
        if !self.chain.is_empty() {
            let patterns: Vec<_> = self.chain.iter().map(|pattern| pattern + 1).collect();
            writer.require(Format::Two).line(format_args!("chain = {patterns:?}"));
        }
    }

    pub(in crate::sound) fn write_tracks(&self, writer: &mut FieldWriter) {
        for (id, track) in &self.tracks {
            writer
                .require(Format::Two)
                .line(format_args!(
                    "\n[pattern{}.track{}]\nsteps = {}",
                    id.pattern + 1,
                    id.part + 1,
                    track.steps
                ))
                .text("quantise", track.grid.map_or(NO_GRID, grid_name))
                .list("events", track.events.iter().map(|event| quote(&event.text())));
        }
    }
}

fn grid_name(grid: Division) -> &'static str {
    Division::NAMES[grid as usize]
}

/// From a key such as `1.track2.steps`: the start that the track's keys share, and the track.
fn track_named(key: &str) -> Result<(String, TrackId)> {
    let numbers =
        key.split_once(".track").and_then(|(pattern, rest)| Some((pattern, rest.split_once('.')?.0)));
    let (pattern, part) = numbers.with_context(|| {
        format!("there is no key `pattern{}`; a track is under [pattern1.track1]", excerpt(key))
    })?;
    let id = TrackId {
        pattern: number("a pattern", pattern, 1..=PATTERNS)? - 1,
        part: number("a track", part, 1..=PARTS)? - 1,
    };
    Ok((format!("{pattern}.track{part}."), id))
}

fn number<T: FromStr + PartialOrd + Display>(what: &str, typed: &str, range: RangeInclusive<T>) -> Result<T> {
    let number = typed.parse().ok().filter(|number| range.contains(number));
    number.with_context(|| {
        format!("{what} must be from {} to {}, not `{}`", range.start(), range.end(), excerpt(typed))
    })
}

impl Track {
    /// With no length, it ends with the last bar of four beats that has an event.
    fn parse(mut fields: Fields, part: usize) -> Result<Self> {
        let event = |entry: Entry| {
            entry.on_its_line(|| {
                let typed = entry.typed()?;
                TrackEvent::parse(&typed.to_lowercase(), part)
                    .with_context(|| format!("`{}`", excerpt(&typed)))
            })
        };
        let mut events = fields.take_list("events")?.into_iter().map(event).collect::<Result<Vec<_>>>()?;
        events.sort_by_key(|event| event.at);
        let steps = fields
            .take("steps")
            .map(|entry| entry.on_its_line(|| number("steps", &entry.typed()?, 1..=MOST_STEPS)));
        let filled = (events.last().map_or(0, |last| last.at) / STEP_PULSES + 1).next_multiple_of(16);
        let grid = fields
            .take("quantise")
            .map(|entry| entry.on_its_line(|| parse_grid(&entry.typed()?.to_lowercase())));
        fields.finish(&["steps", "quantise", "events"])?;
        Ok(Self { steps: steps.unwrap_or(Ok(filled))?, grid: grid.unwrap_or(Ok(None))?, events })
    }
}

fn parse_grid(typed: &str) -> Result<Option<Division>> {
    let grid = GRIDS.into_iter().find(|&grid| grid_name(grid) == typed);
    let names = GRIDS.map(grid_name).join(", ");
    ensure!(
        grid.is_some() || typed == NO_GRID,
        "quantise must be one of {NO_GRID}, {names}, not `{}`",
        excerpt(typed)
    );
    Ok(grid)
}

impl TrackEvent {
    fn text(self) -> String {
        let at = self.at;
        match self.action {
            TrackAction::Note { key, velocity, pulses } => format!("{at} note {key} {velocity} {pulses}"),
            TrackAction::Control { number, value } => format!("{at} cc {number} {value}"),
            TrackAction::Bend(bend) => format!("{at} bend {bend}"),
            TrackAction::Pressure(pressure) => format!("{at} pressure {pressure}"),
            TrackAction::Expression { key, semitones, pressure, timbre } => {
                format!("{at} touch {key} {semitones} {pressure} {timbre}")
            }
            TrackAction::Set { param, value } => format!("{at} set {param} {}", param.typed(value)),
        }
    }

    fn parse(text: &str, part: usize) -> Result<Self> {
        let (words, byte) =
            (text.split_whitespace().collect::<Vec<_>>(), |what, typed| number(what, typed, 0..=127u8));
        let action = match words[..] {
            [_, "note", key, velocity, pulses] => TrackAction::Note {
                key: byte("the key", key)?,
                velocity: number("the velocity", velocity, 1..=127)?,
                pulses: number("the length", pulses, 1..=MOST_PULSES)?,
            },
            [_, "cc", number, value] => {
                let number = byte("the controller", number)?;
                ensure!(cc::is_performed(number), "a track cannot send CC {number}");
                TrackAction::Control { number, value: byte("the value", value)? }
            }
            [_, "bend", bend] => TrackAction::Bend(number("the bend", bend, -8192..=8191)?),
            [_, "pressure", pressure] => TrackAction::Pressure(byte("the pressure", pressure)?),
            [_, "touch", key, semitones, pressure, timbre] => TrackAction::Expression {
                key: byte("the key", key)?,
                semitones: number("the bend", semitones, -256.0..=256.0)?,
                pressure: byte("the pressure", pressure)?,
                timbre: byte("the timbre", timbre)?,
            },
            [_, "set", id, value] => {
                let param = Param::named(id)?;
                ensure!(TrackAction::can_set(part, param), "this track cannot move {param}");
                TrackAction::Set { param, value: param.parse(value)? }
            }
            _ => bail!(
                "an event is its pulse and then one of: note KEY VELOCITY LENGTH, cc NUMBER VALUE, bend VALUE, pressure VALUE, \
                 touch KEY SEMITONES PRESSURE TIMBRE, set ID VALUE"
            ),
        };
        Ok(Self { at: number("the pulse", words[0], 0..=MOST_PULSES - 1)?, action })
    }
}
