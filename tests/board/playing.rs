//! Playing the virtual board, through the kernel's own USB, ALSA, GPIO, evdev, I2C and SPI drivers.

use crate::machine::Machine;
use crate::player::pixels_changed;

#[test]
#[ignore = "skipped: needs the virtual board (make board-test)"]
fn a_usb_keyboard_plays_in_tune_and_can_be_pulled_out_mid_note() {
    let mut board = Machine::playing();
    board.hears_silence();
    board.plays_a_as(440.0);
    board.run("midi b0 40 7f 90 3c 64");
    board.hears(261.626);

    let instrument = board.run("instrument");
    board.run("unplug_keyboard");
    board.hears_silence();
    board.run("plug_keyboard");
    board.plays_a_as(440.0);
    board.hears_silence();
    assert_eq!(board.run("instrument"), instrument, "it was restarted");
}

#[test]
#[ignore = "skipped: needs the virtual board (make board-test)"]
fn a_pot_a_button_and_an_encoder_change_the_sound_and_the_pixels() {
    let mut board = Machine::playing();
    let mut screen = board.steady_screen();
    let mut redraws = |board: &mut Machine, gesture: &str, fewest_pixels: usize| {
        board.run(gesture);
        let before = std::mem::replace(&mut screen, board.steady_screen());
        let changed = pixels_changed(&before, &screen);
        assert!(changed >= fewest_pixels, "`{gesture}` changed {changed} pixels");
    };

    // The first encoder's push opens the oscillator, whose first value is its kind.
    redraws(&mut board, "press enc1", 5000);
    redraws(&mut board, "turn 1 -1", 200);
    board.run("midi 90 45 64 && pause 0.1");
    board.hears_silence();

    // Right, at home, loads the next sound; Left comes back to this one as it was saved.
    redraws(&mut board, "midi 80 45 40 && press home right left", 5000);
    redraws(&mut board, "sweep 1", 50);
    board.plays_a_as(880.0);
}

#[test]
#[ignore = "skipped: needs the virtual board (make board-test)"]
fn the_instrument_runs_unprivileged_in_real_time_on_a_closed_read_only_system() {
    let mut board = Machine::blank();
    let root_writes = board.writes("root");
    board.run("echo 1 >/sys/devices/system/cpu/cpu1/online");
    assert_eq!(board.run("is_unmuted || echo muted"), "muted");
    let mut board = board.start();
    println!(
        "From its start to its first sound, at 250 million instructions a second: {}",
        board.run("starting_time")
    );

    assert_eq!(board.run("stat -c %U /proc/$(instrument)"), "tutti");
    assert!(board.run("chrt -p $(audio_thread)").contains("SCHED_FIFO"));
    assert_eq!(board.run("awk '/^VmLck/ { print ($2 > 0) }' /proc/$(instrument)/status"), "1");
    assert_eq!(board.run("programs_on_core 1"), "tutti-audio");
    assert_eq!(board.run("cat /proc/net/{tcp,udp}* | grep -v local_address || true"), "", "a port is open");
    assert_eq!(board.run("systemctl --failed --no-legend"), "");
    assert_eq!(
        board.run("systemd-analyze verify --man=no --recursive-errors=no /lib/systemd/system/tutti*.service"),
        ""
    );
    board.run("grep -x 'DEFAULT tutti' /boot/extlinux/extlinux.conf && touch /etc/scribble && sync");
    assert_eq!(board.writes("root"), root_writes);

    let doctor = board.run("tutti-system doctor && await is_playing");
    let faults: Vec<_> =
        doctor.lines().filter_map(|line| line.strip_prefix("FIX")?.split_whitespace().next()).collect();
    assert_eq!(faults, ["GPU", "MIDI"], "{doctor}");
    for fact in ["Loopback", "read-only", "own partition", "0x4a", "tutti-buttons"] {
        assert!(doctor.contains(fact), "{fact}: {doctor}");
    }
}

#[test]
#[ignore = "skipped: needs the virtual board (make board-test)"]
fn only_the_builder_logs_in_on_the_usb_serial_port_and_can_turn_on_the_browser() {
    let mut board = Machine::blank();
    assert_eq!(board.run("awk -F: '$2 !~ /^[!*]/ { print $1 }' /etc/shadow"), "builder");
    board.run("plug_console && answer login: builder && answer Password: 'open sesame' && answer '$ ' 'id -Gn' && answer sudo exit");

    board.shows_its_panel_in_the_computers_browser();
    board.run("await grep -q 0137A8C0:1D38 /proc/net/tcp && await has_said 'Computer connected'");
    board.run("tutti-system web off && await has_no_network && await is_playing");
}

#[test]
#[ignore = "skipped: needs the virtual board (make board-test)"]
fn the_third_adc_is_found_with_its_addr_pin_on_sda_or_on_scl() {
    let mut board = Machine::playing();
    for address in ["0x4b", "0x4a"] {
        // Its first input is the volume.
        board.run(&format!("echo $(({address})) >$panel/third_adc && pause 1.5"));
        board.run(&format!(
            "tutti doctor | grep 'ADC {address} on bustap answers' && midi 90 45 64 && pot 9 0"
        ));
        board.hears_silence();
        board.run("sweep 9");
        board.hears(440.0);
        board.run("midi 80 45 40");
    }
}
