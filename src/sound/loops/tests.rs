use super::*;
use crate::sound::{Item, Performance, Sound};
use anyhow::Result;

const TRACK: TrackId = TrackId { pattern: 2, part: 9 };

fn read(text: &str) -> Result<Performance> {
    Item::parse(text, "loops", None, &|_| Ok(Sound::default()))?.into_performance()
}

fn text(performance: &Performance) -> String {
    Item::Performance(performance.clone().into()).text()
}

fn cutoff(value: f32) -> TrackAction {
    TrackAction::Set { param: Param::named("filter1.cutoff").unwrap(), value }
}

fn add(loops: &mut Loops, at: i64, action: TrackAction, replacing: u32) {
    loops.edit(LoopEdit::Add { track: TRACK, at, action, replacing }, 4).unwrap();
}

#[test]
fn every_kind_of_event_comes_back_from_a_file_of_format_2() {
    let mut performance = read("part1.sound = 'init'").unwrap();
    assert!(text(&performance).starts_with("format = 1"));
    let actions = [
        TrackAction::Note { key: 0, velocity: 1, pulses: 7 },
        TrackAction::Control { number: 64, value: 127 },
        TrackAction::Bend(-8192),
        TrackAction::Pressure(5),
        TrackAction::Expression { key: 60, semitones: -0.125, pressure: 3, timbre: 4 },
        cutoff(1234.567),
        TrackAction::Set { param: Param::named("part10.mute").unwrap(), value: 1.0 },
    ];
    actions.into_iter().for_each(|action| add(&mut performance.loops, -1, action, 0));
    for edit in [
        LoopEdit::SetChain(vec![2, 15, 2]),
        LoopEdit::SetGrid(TRACK, Some(GRIDS[3])),
        LoopEdit::CopyPattern { from: 2, to: 11 },
    ] {
        performance.loops.edit(edit, 4).unwrap();
    }
    assert!(text(&performance).starts_with("format = 2"));
    assert_eq!((read(&text(&performance)).unwrap(), performance.loops.event_count()), (performance, 14));
}

#[test]
fn a_part_after_the_fourth_needs_format_2() {
    for (line, format) in [("part4.sound = 'init'", 1), ("part5.sound = 'init'", 2), ("part16.level = -3", 2)]
    {
        assert!(
            text(&read(&format!("part1.sound = 'init'\n{line}")).unwrap())
                .starts_with(&format!("format = {format}"))
        );
    }
}

#[test]
fn a_full_sequencer_refuses_more_and_still_fits_a_file() {
    let longest = "\n\"245759 set filter1.resonance 0.12345678\",";
    let mut performance =
        read(&format!("part1.sound = 'init'\npattern1.track1.events = [{}\n]", longest.repeat(MOST_EVENTS)))
            .unwrap();
    let error = performance.loops.edit(LoopEdit::CopyPattern { from: 0, to: 1 }, 4).unwrap_err();
    assert!(error.to_string().contains("50000 events") && text(&performance).len() < 3 << 20);
    assert!(read(&text(&performance)).unwrap() == performance);
}

#[test]
fn a_mistake_in_a_track_is_named_with_its_line() {
    for (lines, mention) in [
        ("[pattern17.track1]\nsteps = 4", "line 3: a pattern must be from 1 to 16"),
        ("[pattern1.trak1]\nsteps = 4", "[pattern1.track1]"),
        ("[pattern1.track1]\nstep = 4", "the nearest is `steps`"),
        ("[pattern1.track1]\nquantise = '1/7'", "1/8t"),
        (
            "[pattern1.track1]\nevents = ['0 note 60 0 10']",
            "`0 note 60 0 10`: the velocity must be from 1 to 127",
        ),
        ("[pattern1.track1]\nevents = ['0 note 60']", "note KEY VELOCITY LENGTH"),
        ("[pattern1.track1]\nevents = ['0 cc 123 0']", "cannot send CC 123"),
        ("[pattern1.track1]\nevents = ['0 set osc1.table saw']", "cannot move osc1.table"),
        ("[pattern1.track1]\nevents = ['0 set part2.level 0']", "cannot move part2.level"),
        ("[pattern1.track1]\nevents = ['0 touch 60 nan 0 0']", "the bend must be"),
        ("chain = [1, 0]", "line 2: a pattern of the chain must be"),
    ] {
        let error = format!("{:#}", read(&format!("part1.sound = 'init'\n{lines}")).unwrap_err());
        assert!(error.contains(mention), "{error}");
    }
}

#[test]
fn a_knobs_new_move_replaces_the_old_ones_under_it_across_the_end_of_the_loop() {
    let mut loops = Loops::default();
    loops.edit(LoopEdit::SetSteps(TRACK, 4), 4).unwrap();
    [0, 100, 500, 900].into_iter().for_each(|at| add(&mut loops, at, cutoff(100.0), 0));
    add(&mut loops, 10, TrackAction::Bend(1), 0);
    add(&mut loops, 960 + 50, cutoff(200.0), 200);
    assert_eq!(
        loops.track(TRACK).unwrap().events.iter().map(|event| event.at).collect::<Vec<_>>(),
        [10, 50, 100, 500]
    );
}

#[test]
fn quantising_and_shortening_can_be_taken_back() {
    let mut loops = Loops::default();
    [230, 2000]
        .into_iter()
        .for_each(|at| add(&mut loops, at, TrackAction::Note { key: 60, velocity: 9, pulses: 9 }, 0));
    let mut heard_after = |edit| {
        loops.edit(edit, 4).unwrap();
        loops.track(TRACK).unwrap().as_heard(0.0).iter().map(|event| event.at).collect::<Vec<_>>()
    };
    assert_eq!(heard_after(LoopEdit::SetGrid(TRACK, Some(Division::EighthTriplet))), [320, 1920]);
    assert_eq!(heard_after(LoopEdit::SetSteps(TRACK, 8)), [320]);
    assert_eq!(heard_after(LoopEdit::SetGrid(TRACK, None)), [230]);
    assert_eq!(heard_after(LoopEdit::SetSteps(TRACK, 16)), [230, 2000]);
}

#[test]
fn a_track_that_is_cut_short_still_lifts_its_pedal() {
    let (mut loops, pedal) = (Loops::default(), |value| TrackAction::Control { number: 64, value });
    add(&mut loops, 100, pedal(127), 0);
    add(&mut loops, 1000, pedal(0), 0);
    for (steps, lifted_at) in [(8, 1000), (2, 479)] {
        loops.edit(LoopEdit::SetSteps(TRACK, steps), 4).unwrap();
        let heard: Vec<_> =
            loops.track(TRACK).unwrap().as_heard(0.0).iter().map(|event| (event.at, event.action)).collect();
        assert_eq!(heard, [(100, pedal(127)), (lifted_at, pedal(0))]);
    }
}
