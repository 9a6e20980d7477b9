# shellcheck shell=bash
# The computer on the instrument's USB-C port, for hands.sh. It is this same machine, as the host of a virtual cable.
#
# The computer configures the device only while the cable counts as plugged in. The virtual controller, unlike a
# Jetson's, does not report a lost connection, but does report the reset that follows, and then stays unconfigured.

bus=$(echo /sys/devices/platform/dummy_hcd.0/usb*)
cable=$bus/${bus##*usb}-1

plug_computer() { await configure_device; }
configure_device() { echo 1 >"$cable/authorized" && [[ -e $cable/${cable##*/}:1.0 ]]; }
unplug_computer() {
    local port && port=$(echo "$bus"/*:1.0/usb*-port1)
    echo 1 >"$port/disable" && echo 0 >"$port/disable"
}
# The computer sets the device up afresh, as after a glitch, and so quickly that no poll would see it gone.
reconfigure_computer() { echo 1 >"$cable/bConfigurationValue"; }

computers_port() { local card && card=$(compgen -G "$cable/*/sound/card*") && echo "hw:${card##*card}"; }
# plug_computer_midi: ends once both ends have the port.
plug_computer_midi() {
    forget_log && plug_computer && await computers_port >/dev/null && await has_said 'Computer connected'
}
computer_sends() { amidi -p "$(computers_port)" -S "$1"; }
# Prints the answer.
computer_asks() { amidi -p "$(computers_port)" -S "$1" --dump --timeout 2; }

# Until it is set raw, the computer's end echoes the prompt back, so the login starts only then.
plug_console() {
    local getty=serial-getty@ttyGS0
    # The port becomes this shell's terminal, and losing it would end the shell.
    trap : HUP
    await systemctl --quiet is-active $getty && systemctl stop $getty && plug_computer && await test -c /dev/ttyACM0 &&
        exec {console}<>/dev/ttyACM0 && timeout --foreground 20 stty raw -echo <&"$console" && systemctl start $getty
}

# answer PROMPT TEXT, on the console.
answer() {
    local seen='' letter
    until [[ $seen == *"$1"* ]]; do
        IFS= read -rN 1 -t 60 -u "$console" letter || { echo "no prompt $1 in: $seen" && return 1; }
        seen+=$letter
    done
    pause 0.5 && printf '%s\r' "$2" >&"$console"
}

# The computer's end of the network has a namespace of its own, so that its packets must take the cable.
on_computer() { ip netns exec computer "$@"; }
computers_link() { local link && link=$(compgen -G "$cable/*/net/*") && echo "${link##*/}"; }

# Asks for an address, takes it, and prints it with any router and name server that were offered.
join_network() {
    local link
    udevadm settle && link=$(await computers_link) && ip netns add computer && ip link set "$link" netns computer up || return
    # shellcheck disable=SC2016 # The variables are the DHCP client's.
    printf '%s\n' '#!/bin/sh' '[ "$1" = bound ] || exit 0' 'ip address add "$ip/$mask" dev "$interface"' \
        'echo "$ip/$mask" $router $dns' >/etc/lease && chmod +x /etc/lease
    on_computer busybox udhcpc -i "$link" -s /etc/lease -fqn -t 20 -T 1 2>/dev/null
}
browse() { on_computer busybox wget -qO - "$1"; }
# No address, and no socket that listens.
has_no_network() { ! ip address | grep -q 192.168 && ! grep -qE ':0+ (0A|07) ' /proc/net/{tcp,udp}*; }
