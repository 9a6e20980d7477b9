//! A computer on the USB-C port: the MIDI driver that `flash.sh` builds, and the gadget with and without it.

use crate::machine::Machine;
use crate::scripts::shell;

/// What `usb-midi-driver build` says and leaves, in a root with one kernel, after this preparation.
fn driver_built_after(preparation: &str) -> String {
    let script = format!(
        r#"stand_in() {{ printf '#!/bin/sh\n%s\n' "$2" >bin/$1; chmod +x bin/$1; }}
        mkdir -p bin source etc/tutti lib/modules/5.15-tegra/build; touch source/u_f.h lib/modules/5.15-tegra/build/Makefile
        echo '"MIDI function" case -ESHUTDOWN:' >source/f_midi.c; PATH=$PWD/bin:$PATH
        stand_in make 'cp "${{4#M=}}/f_midi.c" "${{4#M=}}/usb_f_midi.ko"'; stand_in depmod :
        build() {{ "$lib/usb-midi-driver" build source . >log 2>&1 || echo failed; }}
        {preparation}; build; find etc lib -name 'usb*' | sort | xargs -r cat"#
    );
    shell(&script).1
}

#[test]
fn a_driver_that_cannot_be_built_leaves_the_cause_and_any_older_driver() {
    let driver = "\"Tutti\" case -ECONNREFUSED: case -ESHUTDOWN:\n";
    let breaks = "stand_in make 'echo In function; echo f_midi.c:9: error: why; echo make: Error 2; exit 2'";
    let unfetched = "rm source/*; echo no network >source/fault";
    for (preparation, outcome) in [
        ("echo old >etc/tutti/usb-midi-fault", driver.into()),
        (breaks, "failed\nfor Linux 5.15-tegra: f_midi.c:9: error: why\n".into()),
        (unfetched, "failed\nno network\n".into()),
        (&format!("build; {unfetched}"), format!("failed\nno network\n{driver}")),
        (
            "rm -r lib/modules/*/build",
            "failed\nthe kernel's headers (nvidia-l4t-kernel-headers) are not installed\n".into(),
        ),
    ] {
        assert_eq!(driver_built_after(preparation), outcome, "{preparation}");
    }
}

#[track_caller]
fn assert_doctor_says(board: &mut Machine, verdict: &str, phrase: &str) {
    let line = board.run("tutti doctor | grep 'USB MIDI  '");
    assert!(line.starts_with(verdict) && line.contains(phrase), "{line}");
}

#[test]
#[ignore = "skipped: needs the virtual board (make board-test)"]
fn a_computer_plays_through_the_usb_c_port_gets_answers_and_leaves_no_note_hanging() {
    let mut board = Machine::playing();
    let instrument = board.run("instrument");
    assert_eq!(board.run("has_said Computer || echo unlisted; ls /run | grep nv-gadget || true"), "unlisted");
    assert_doctor_says(&mut board, "ok", "no computer is connected");

    board.run("plug_computer_midi");
    assert_doctor_says(&mut board, "ok", "; a computer is connected");
    let identity = board.run("cat $cable/{idVendor,idProduct,product} $cable/*/sound/../interface");
    assert_eq!(identity, "1d6b\n0104\nTutti\nTutti");
    assert!(board.run("amidi -l | grep $(computers_port)").contains("Tutti MIDI 1"));
    let answer = board.run("computer_asks 'F0 7E 7F 06 01 F7'");
    assert_eq!(answer.replace(' ', "").matches("F07E7F0602").count(), 1, "{answer}");
    assert_eq!(board.run("has_said 'Tutti MIDI' || echo unopened"), "unopened");

    board.run("computer_sends 'B0 40 7F 90 45 64'");
    board.hears(440.0);
    board.run("unplug_computer && await has_said 'Computer lost'");
    board.hears_silence();

    board.run("plug_computer_midi && computer_sends '90 3C 64'");
    board.hears(261.626);
    board.run("forget_log && reconfigure_computer && await has_said 'Computer connected'");
    board.hears_silence();

    // A note of the keyboard's outlasts the computer.
    board.run("await computers_port && midi 90 51 64 && unplug_computer && pause 2");
    board.hears(880.0);
    assert_eq!(board.run("instrument"), instrument, "it was restarted");
}

#[test]
#[ignore = "skipped: needs the virtual board (make board-test)"]
fn without_the_midi_driver_a_computer_has_the_console_and_the_browser_and_the_doctor_says_why() {
    let mut board = Machine::blank();
    let gadget = "/sys/kernel/config/usb_gadget/tutti";
    board.run(&format!(
        "echo >{gadget}/UDC && rm {gadget}/configs/c.1/midi.0 && rmdir {gadget}/functions/midi.0 && await rmmod usb_f_midi"
    ));
    board.run("driver=$(modinfo -n usb_f_midi) && echo torn >$driver && systemctl restart tutti-usb");
    assert_doctor_says(&mut board, "FIX", "its driver does not load: modprobe");
    board.run("rm $driver && systemctl restart tutti-usb");
    assert_doctor_says(&mut board, "FIX", "has not been built for this kernel");
    board.run("echo 'no network' >/run/fault && ! /usr/lib/tutti/usb-midi-driver build /run && systemctl restart tutti-usb");
    assert_doctor_says(&mut board, "FIX", "its driver was not built: no network");

    board.run("plug_console && answer login: builder && answer Password: 'open sesame' && answer '$ ' exit");
    board.shows_its_panel_in_the_computers_browser();
    board.run("! computers_port && await is_playing");

    // NVIDIA's gadget comes only if Tutti's cannot take the controller.
    board.run("systemctl start nv-l4t-usb-device-mode && test ! -e /run/nv-gadget");
    board.run(&format!(
        "echo >{gadget}/UDC && make_gadget $gadget ncm.1 && echo dummy_udc.0 >$gadget/UDC && ! systemctl restart tutti-usb"
    ));
    board.run("systemctl start nv-l4t-usb-device-mode && test -e /run/nv-gadget");
    assert_doctor_says(&mut board, "FIX", "dummy_udc.0 is in use");
}

impl Machine {
    /// Turns the browser panel on, and fetches it through the cable. The computer must get no router and no name server.
    pub fn shows_its_panel_in_the_computers_browser(&mut self) {
        let said = self.run("tutti-system web on");
        let address = said.split_whitespace().last().unwrap();
        assert!(address.starts_with("http://192.168.55.1:7480/?token="), "{said}");
        assert_eq!(self.run("join_network"), "192.168.55.100/24");
        let page = self.run(&format!("await browse '{address}'"));
        assert!(page.contains("<title>Tutti"), "{page}");
    }
}
