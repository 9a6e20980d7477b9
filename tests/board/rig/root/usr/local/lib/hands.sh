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
        pause 0.2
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

# A USB keyboard is a gadget on the second virtual cable. The first is the instrument's own USB-C port.
make_gadget() {
    mkdir -p "$1"/{configs/c.1,"functions/$2"}
    echo 0x1d6b >"$1/idVendor" && echo 0x0104 >"$1/idProduct"
    ln -s "$1/functions/$2" "$1/configs/c.1/"
}

plug_keyboard() {
    [[ -d $gadget ]] || make_gadget "$gadget" midi.0
    echo dummy_udc.1 >"$gadget/UDC"
    local card
    card=$(readlink /proc/asound/fmidi) && exec {keys}>"/dev/snd/midiC${card#card}D0" && await is_keyboard_heard
}
is_keyboard_heard() {
    local card
    for card in /proc/asound/card*/usbid; do
        [[ -e $card && $(<"${card%usbid}midi0") == *"Owner PID"* ]] && return
    done
    return 1
}
unplug_keyboard() { exec {keys}>&- && echo >"$gadget/UDC"; }
midi() { printf '%b' "$(printf '\\x%s' "$@")" >&"$keys"; }

# choose_device NAME SENDING RECEIVING: what is plugged in next has this name, and so many ports in each direction.
choose_device() {
    gadget=${gadget%/*}/${1// /}
    mkdir -p "$gadget"/{functions/midi.0,strings/0x409} && echo "$1" >"$gadget/strings/0x409/product" &&
        echo "$2" >"$gadget/functions/midi.0/in_ports" && echo "$3" >"$gadget/functions/midi.0/out_ports" &&
        make_gadget "$gadget" midi.0
}
plug_device() { echo dummy_udc.1 >"$gadget/UDC" && await usb_card && pause 1; }
usb_card() { local id && id=$(compgen -G '/proc/asound/card*/usbid') && echo "${id%/usbid}"; }

# Opens the device's first free input, as another program would.
hold_input() { local card && card=$(usb_card) && exec {held}<"/dev/snd/midiC${card##*card}D0"; }
free_input() { exec {held}<&-; }

load_sequencer() {
    for module in /usr/local/lib/sequencer/*.ko; do insmod "$module" || return; done
    udevadm settle
}

# song HEX...: a MIDI file of one track with these bytes, which must end in the time until its end.
song() { printf '%b' "MThd\0\0\0\6\0\0\0\1\0\x60MTrk\0\0\0$(printf '\\x%s' "$(printf %x $(($# + 4)))" 0 "$@" ff 2f 0)" >/run/song.mid; }
# play PORT HEX...: sends one message through the sequencer.
play() { song "${@:2}" 0 && aplaymidi --delay 0 --port "$1" /run/song.mid; }
play_until_stopped() { song "${@:2}" 83 ff 7f && { aplaymidi --port "$1" /run/song.mid >/dev/null & } && player=$!; }
stop_playing() { kill "$player"; }

# Listens to a port of the sequencer beside the instrument.
dump() { dumped=$(mktemp -p /run) && { aseqdump --port "$1" >"$dumped" {keys}>&- & } && pause 1; }
has_dumped() { await grep -q "$1" "$dumped"; }

# A fifth of a second of the line output, as 32-bit stereo.
listen() { arecord -q -D plughw:Loopback,1 -f S32_LE -r 48000 -c 2 -t raw -s 9600 --buffer-size 32768; }

instrument() { systemctl show --property MainPID --value tutti; }
audio_thread() { local comm && comm=$(grep -lx tutti-audio "/proc/$(instrument)"/task/*/comm) && basename "${comm%/comm}"; }
is_playing() { is_unmuted && [[ $(systemctl is-active tutti) == active ]]; }
is_playing_after() { is_playing && [[ $(instrument) != "$1" ]]; }
has_said() { journalctl --quiet --unit tutti --unit tutti-storage --output cat | grep -qF "$1"; }

stick() { findmnt --noheadings --list --output TARGET | grep ^/media/tutti/; }
is_stick_mounted() { stick >/dev/null; }
is_stick_gone() { ! is_stick_mounted; }
is_backed_up() { compgen -G "$(stick)/tutti-backup-*" >/dev/null && is_idle; }
is_idle() { ! grep -qsxE 'tutti-(job|copy)' "/proc/$(instrument)"/task/*/comm; }

# give FILE TEXT: puts a file in the library.
give() { install -d -o tutti "${1%/*}" && echo "$2" >"$1" && chown tutti "$1"; }

# Turns a pot from the bottom to the top.
sweep() { for counts in 200 800 1400 1650; do pot "$1" $counts && pause 0.1; done; }

# confirm_save BUTTON: presses Save or Replace. The panel's thread does the saving, so that has finished once the file
# has changed and the same thread has drawn another page.
confirm_save() {
    local before
    before=$(sounds) && press "$1" && await prints_other_than "$before" sounds && pause 0.1 &&
        before=$(screen) && press arp && await prints_other_than "$before" screen
}
sounds() { cat /var/lib/tutti/data/sounds/*.toml; }
screen() { tail -c +16000 $panel/screen | cksum; }
prints_other_than() { [[ $("$2") != "$1" ]]; }

# insist BUTTON YES TEXT PROCESS: fails until the instrument has said this. While that process lives, it presses the
# button, and then the one that confirms its question.
insist() {
    local button
    for button in "$1" "$2"; do
        has_said "$3" && return
        [[ ! -e /proc/$4 ]] || press "$button"
        pause 0.5
        await is_idle
    done
    false
}
forget_log() { journalctl --quiet --rotate --vacuum-time 1us; }

# The names of the programs' threads that may run on a core. The kernel's own have no `exe`.
programs_on_core() {
    local task
    grep -lE "^Cpus_allowed_list:\s*([0-9]-)?$1$" /proc/[0-9]*/task/*/status | while read -r task; do
        [[ ! -e ${task%status}exe ]] || cat "${task%status}comm"
    done
}

starting_time() {
    systemctl show tutti --property InactiveExitTimestampMonotonic,ActiveEnterTimestampMonotonic --value | sort -n |
        awk 'NR == 2 { printf "%.2f s", ($1 - first) / 1e6 } { first = $1 }'
}

# shellcheck source=tests/board/rig/root/usr/local/lib/computer.sh
. /usr/local/lib/computer.sh
