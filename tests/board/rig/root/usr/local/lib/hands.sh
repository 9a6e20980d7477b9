# shellcheck shell=bash
# The player's hands, ears and cables, for the tests' shell inside the virtual board.

panel=/sys/kernel/debug/panel
gadget=/sys/kernel/config/usb_gadget/keyboard
declare -A button_line=([home]=12 [shift]=13 [left]=14 [right]=15 [mod]=16 [browse]=17 [part]=18 [arp]=19
    [enc1]=20 [enc2]=21 [enc3]=22 [enc4]=23)

# Sleeps without starting a program, which is slow here.
exec {never}<> <(:)
pause() { read -rt "$1" -u "$never" || true; }

# Repeats a command until it succeeds, for a minute at most of the board's own time.
await() {
    local deadline=$((SECONDS + 60))
    until "$@" 2>/dev/null; do
        ((SECONDS < deadline)) || { echo "still not so: $*" && return 1; }
        pause 0.1
    done
}

hold() { echo 1 >"$panel/line${button_line[$1]}" && pause 0.05; }
release() { echo 0 >"$panel/line${button_line[$1]}" && pause 0.05; }
press() { for button; do hold "$button" && release "$button"; done; }
shifted() { hold shift && press "$1" && release shift; }
pot() { echo "$2" >"$panel/input$(($1 - 1))"; }
is_unmuted() { [[ $(<$panel/line10) == 1 ]]; }

# turn ENCODER DETENTS, slowly enough that each is one step.
turn() {
    local first=$((2 * $1 - 2 + ($2 < 0))) detent level
    for ((detent = 0; detent < ${2#-}; detent++)); do
        for level in 1 0; do
            echo $level >$panel/line$first && pause 0.03
            echo $level >$panel/line$((first ^ 1)) && pause 0.03
        done
    done
}

# A USB keyboard and a USB-C serial port, each a gadget on a virtual host controller's cable.
make_gadget() {
    mkdir -p "$1"/{configs/c.1,"functions/$2"}
    echo 0x1d6b >"$1/idVendor" && echo 0x0104 >"$1/idProduct"
    ln -s "$1/functions/$2" "$1/configs/c.1/"
}

# The gadget's own end is a card too. Its holder keeps the instrument from listening there.
plug_keyboard() {
    [[ -d $gadget ]] || make_gadget $gadget midi.0
    echo dummy_udc.0 >$gadget/UDC
    local card
    card=$(readlink /proc/asound/fmidi) && exec {keys}<>"/dev/snd/midiC${card#card}D0"
    await is_keyboard_heard
}
is_keyboard_heard() {
    local card
    for card in /proc/asound/card*/usbid; do
        [[ -e $card && $(<"${card%usbid}midi0") == *"Owner PID"* ]] && return
    done
    return 1
}
unplug_keyboard() { exec {keys}>&- && echo >$gadget/UDC; }
midi() { printf '%b' "$(printf '\\x%s' "$@")" >&"$keys"; }

# Half a second of the line output, as 32-bit stereo.
listen() { arecord -q -D plughw:Loopback,1 -f S32_LE -r 48000 -c 2 -t raw -s 24000 --buffer-size 32768; }

instrument() { systemctl show --property MainPID --value tutti; }
audio_thread() { local comm && comm=$(grep -lx tutti-audio "/proc/$(instrument)"/task/*/comm) && basename "${comm%/comm}"; }
is_playing() { is_unmuted && [[ $(systemctl is-active tutti) == active ]]; }
is_playing_after() { is_playing && [[ $(instrument) != "$1" ]]; }
has_said() { journalctl --quiet --unit tutti --unit tutti-storage --output cat | grep -qF "$1"; }

stick() { findmnt --noheadings --list --output TARGET | grep ^/media/tutti/; }
is_stick_mounted() { stick >/dev/null; }
is_stick_gone() { ! is_stick_mounted; }
