use super::super::input::Sink;
use super::super::inputs::{Inputs, Order};
use super::super::listing::{Address, Listed, Origin};
use super::super::scanner::{Links, Scanner};
use super::super::sequencer::{Decoder, Received};
use super::super::{Change, Ports, Selection, Stamped};
use super::{OWN, at};
use crate::midi::{Message, Switch, Switches};
use crate::rt::{self, Receiver};
use crate::sound::PortSettings;
use alsa::seq::{EvCtrl, EvNote, Event, EventType};
use ringbuf::traits::Consumer;
use std::io::Write;
use std::sync::mpsc;
use std::time::{Duration, Instant};

const KEY_DOWN: [u8; 3] = [0x90, 60, 100];
const NOTE: Message = Message::NoteOn { channel: 0, key: 60, velocity: 100 };

fn fifo(folder: &tempfile::TempDir, name: &str) -> String {
    let path = folder.path().join(name).display().to_string();
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    path
}

fn next(received: &mut Receiver<Stamped>) -> Message {
    let mut tries = (0..6000).map(|_| {
        std::thread::sleep(Duration::from_millis(5));
        received.try_pop()
    });
    tries.find_map(|stamped| stamped).expect("a message").message
}

#[test]
fn the_sequencers_events_become_the_bytes_of_a_cable() {
    let mut decoder = Decoder::new().unwrap();
    let mut bytes = |mut event: Event| decoder.bytes(&mut event).to_vec();
    let note = || Event::new(EventType::Noteon, &EvNote { note: 60, velocity: 100, ..EvNote::default() });
    assert_eq!([bytes(note()), bytes(note())], [KEY_DOWN; 2]);
    let range = Event::new(EventType::Regparam, &EvCtrl { channel: 1, param: 0, value: 12 << 7 });
    assert_eq!(bytes(range), [0xb1, 101, 0, 0xb1, 100, 0, 0xb1, 6, 12, 0xb1, 38, 0]);
    assert_eq!(bytes(Event::new(EventType::Sensing, &())), [0xfe]);
    let dump = [&[0xf0, 0x7e][..], &[1; 406]].concat();
    assert_eq!(bytes(Event::new_ext(EventType::Sysex, &dump[..])), dump);
    assert!(bytes(Event::new(EventType::PortStart, &OWN)).is_empty());
}

#[test]
fn each_program_has_its_own_notes_and_the_switches_of_our_port() {
    let ((messages, mut received), own) = (rt::ring(64), Address::Sequencer(OWN));
    let sink = Sink { messages, intercept: Box::new(|_, _| false), dumps: rt::ring(1).0, at: Instant::now() };
    let mut inputs =
        Inputs { all: Vec::new(), own: Some(own.clone()), sink, routing: std::sync::mpsc::channel().0 };
    let mut heard = || received.pop_iter().map(|stamped| (stamped.port, stamped.message)).collect::<Vec<_>>();
    inputs.obey(Order::Add {
        address: own.clone(),
        title: "Tutti".into(),
        stream: None,
        switches: Switches::USUAL,
    });

    let (player, daw) = (at(129, 0), at(130, 0));
    inputs.receive(Received::Bytes(player, &KEY_DOWN[..2]));
    inputs.receive(Received::Bytes(daw, &KEY_DOWN));
    inputs.receive(Received::Bytes(player, &KEY_DOWN[2..]));
    inputs.receive(Received::Gone(player));
    assert_eq!(heard(), [(5, NOTE), (4, NOTE), (4, Message::PortLost)]);

    inputs.receive(Received::Overrun);
    assert!(heard().contains(&(5, Message::PortMuted)));
    inputs.receive(Received::Bytes(daw, &KEY_DOWN));
    inputs.obey(Order::Switch(own, Switches::NONE));
    inputs.receive(Received::Bytes(daw, &KEY_DOWN));
    inputs.receive(Received::Bytes(player, &KEY_DOWN));
    assert_eq!(heard(), [(5, NOTE), (3, Message::PortLost), (5, Message::PortLost)]);
}

#[test]
fn a_running_port_follows_its_stored_switches_and_a_change_lifts_its_keys() {
    let folder = tempfile::tempdir().unwrap();
    let path = fifo(&folder, "keys");
    let without = |off| {
        let mut settings = PortSettings::default();
        settings.set(&path, Switches::from_fn(|switch| switch != off), Switches::USUAL);
        settings
    };
    let selection = Selection { required: vec![path.clone()], ..Selection::default() };
    let (ports, mut received) =
        Ports::open(selection, without(Switch::Clock), Box::new(|_, _| false)).unwrap();
    let mut keyboard = std::fs::File::options().write(true).open(&path).unwrap();
    keyboard.write_all(&[&[0xf8][..], &KEY_DOWN].concat()).unwrap();
    assert_eq!(next(&mut received), NOTE);
    ports.set_switches(without(Switch::Notes));
    assert_eq!(next(&mut received), Message::PortMuted);
    keyboard.write_all(&[&KEY_DOWN[..], &[0xf8]].concat()).unwrap();
    assert_eq!(next(&mut received), Message::Clock);
}

#[test]
fn a_name_stays_with_its_port_and_a_daw_port_is_opened_only_for_the_panel() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second, daw, knobs] = [("a", "Keys "), ("b", "Keys "), ("c", "Keys DAW"), ("d", "Knobs MCU")]
        .map(|(file, title)| {
            let defaults = super::super::default_switches(title, None);
            Listed {
                title: title.into(),
                origin: Origin::Device,
                defaults,
                ..Listed::named(&fifo(&folder, file))
            }
        });
    let ((orders, _ordered), (destinations, _routed), (changes, changed)) =
        (mpsc::channel(), mpsc::channel(), mpsc::channel());
    let selection = Selection { intercepted: vec!["Knobs".into()], ..Selection::default() };
    let links = Links { client: None, orders, routing: destinations, changes };
    let mut scanner = Scanner::new(selection, PortSettings::default(), links).unwrap();
    let mut news = |found: &[&Listed]| {
        let _ = scanner.follow(found.iter().map(|&listed| listed.clone()).collect());
        let words = changed.try_iter().filter_map(|change| match change {
            Change::Connected(name) => Some(format!("+{name}")),
            Change::Lost(name) => Some(format!("-{name}")),
            Change::Ignored(name) => Some(format!("({name})")),
            Change::Fault { name, cause } => Some(format!("{name}: {cause}")),
            Change::Listed(_) => None,
        });
        words.collect::<Vec<_>>().join(", ")
    };
    assert_eq!(news(&[&first, &second, &daw, &knobs]), "+Keys, +Keys #2, (Keys DAW), +Knobs MCU");
    assert_eq!(news(&[&second]), "-Keys, -Knobs MCU");
    assert_eq!(news(&[&second, &first]), "+Keys");

    let bad = Listed { title: "Bad".into(), ..Listed::named(&folder.path().display().to_string()) };
    let reports = [(); 3].map(|()| news(&[&second, &first, &bad]));
    assert!(
        reports[1].starts_with("Bad: it is neither") && reports[0].is_empty() && reports[2].is_empty(),
        "{reports:?}"
    );
}
