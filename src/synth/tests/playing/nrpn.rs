//! Parameters by NRPN, in and out.

use super::*;
use crate::midi::nrpn_messages;
use crate::param::NrpnTable;
use crate::synth::Notice;

fn send(rig: &mut Rig, channel: u8, id: &str, data: u16) -> Vec<Notice> {
    let number = NrpnTable::get().number(param(id)).unwrap();
    nrpn_messages(channel, number, data)
        .into_iter()
        .for_each(|message| _ = rig.send_at(0.0, KEYBOARD, message));
    rig.settle().remote.notices()
}

fn moved(part: usize, id: &str, value: f32) -> Notice {
    Notice::Moved { part, param: param(id), value }
}

#[test]
fn an_nrpn_moves_the_parts_that_hear_its_channel() {
    let mut rig = sines("").with_values("part1.channel=1 part9.channel=9");
    rig.load_sine(8, "");
    assert_eq!(send(&mut rig, 8, "fine", 12288), [moved(8, "fine", 50.0)]);
    assert_near(rig.midi("98 3C 64").pitch(), 60.5, 0.001);
    assert_eq!(send(&mut rig, 3, "part9.transpose", 50), [moved(0, "part9.transpose", 2.0)]);
    assert_eq!(send(&mut rig, 0, "filter1.kind", 2), [moved(0, "filter1.kind", 2.0)]);
    let target = NrpnTable::get().number(param("filter1.cutoff")).unwrap();
    let [Notice::Moved { value, .. }] = send(&mut rig, 0, "route3.target", target)[..] else {
        panic!("not one move")
    };
    assert_eq!(Param::from_target(value), Some(param("filter1.cutoff")));
}

#[test]
fn other_makers_nrpns_do_nothing() {
    let mut rig = sines("");
    assert_eq!(
        rig.midi("B0 63 01 B0 62 20 B0 06 10 B0 63 7F B0 62 15 B0 06 50 B0 26 00").settle().remote.notices(),
        []
    );
    rig.midi("F0 7E 7F 09 01 F7").settle().remote.notices();
    assert_eq!(send(&mut rig, 0, "fine", 0), []);
    assert_eq!(send(&mut sines("").with_values("midi.receive_nrpn=off"), 0, "fine", 0), []);
}

#[test]
fn an_edit_is_sent_on_its_parts_channel_if_that_is_asked_for() {
    let mut rig = sines("").with_values("part1.channel=4 fine=10 midi.send_nrpn=on fine=-50");
    let number = NrpnTable::get().number(param("fine")).unwrap();
    let expected: Vec<u8> = nrpn_messages(3, number, 4096).into_iter().flat_map(Message::bytes).collect();
    assert_eq!(rig.replies_to(""), expected);
}
