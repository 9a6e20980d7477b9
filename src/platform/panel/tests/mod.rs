//! The drivers, against models of their chips that are written from the chips' registers and share no code with them.

mod ads1015_model;
mod analog;
mod controls;
mod display;
mod lcd_model;

use super::{Event, Link};
use crate::midi::Message;
use crate::platform::board::Board;
use crate::platform::midi_ports::Stamped;
use crate::rt;
use crate::ui::Input;
use ringbuf::traits::Consumer;
use std::sync::mpsc;
use std::time::Duration;

fn board(text: &str) -> Board {
    Board::parse(&format!("format = 1\nname = 'test'\n{text}")).unwrap()
}

/// The instrument's end of a link.
struct Bench {
    link: Link,
    events: mpsc::Receiver<Event>,
    messages: rt::Receiver<Stamped>,
}

impl Bench {
    fn new() -> Self {
        let (link, events, messages) = Link::new();
        Self { link, events, messages }
    }

    fn inputs(&self) -> Vec<Input> {
        self.events
            .try_iter()
            .filter_map(|event| if let Event::Input(input, _) = event { Some(input) } else { None })
            .collect()
    }

    /// The controller numbers and values that a keyboard on channel 1 has had.
    fn pedals(&mut self) -> Vec<(u8, u8)> {
        let on_channel_1 = |stamped: Stamped| match stamped.message {
            Message::Control { channel: 0, number, value } => Some((number, value)),
            _ => None,
        };
        self.messages.pop_iter().filter_map(on_channel_1).collect()
    }

    fn next_report(&self) -> Option<String> {
        match self.events.recv_timeout(Duration::from_secs(30)).unwrap() {
            Event::Health { fault, .. } => fault,
            _ => self.next_report(),
        }
    }
}

#[test]
fn a_part_that_fails_or_crashes_is_reported_once_and_tried_until_it_works() {
    let (bench, mut tries) = (Bench::new(), 0);
    let driver = move |_: &Link, health: &mut super::Health| {
        tries += 1;
        anyhow::ensure!(tries > 3, "unplugged");
        assert!(tries > 4, "an injected crash");
        health.report(None);
        Ok(())
    };
    bench.link.keep_running("part", driver).unwrap();
    let reports = [(); 3].map(|()| bench.next_report());
    assert_eq!(reports, [Some("unplugged".into()), Some("its driver crashed".into()), None]);
}
