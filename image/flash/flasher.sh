# shellcheck shell=bash disable=SC2154 # The options are flash.sh's.
# Finds the board, runs NVIDIA's flasher, and explains its failures.

# By the USB product number that each has in recovery mode.
declare -A modules=([7523]='Orin Nano 8 GB' [7623]='Orin Nano 4 GB' [7323]='Orin NX 16 GB' [7423]='Orin NX 8 GB')

find_board() {
    echo "With the power off, bridge pins 9 and 10 (FC REC and GND) of the button header, under the module."
    echo "Connect the USB-C port to this computer, with no hub between, then connect the power."
    module=Orin
    [[ -z $dry_run ]] || { run lsusb -d 0955: && return; }
    local products second
    for ((second = 0; second < 300; second++)); do
        # 7020 is a Jetson that has booted as usual.
        products=$(lsusb -d 0955: | grep -oE '0955:7[0-9a-f]{3}' | cut -d: -f2 | grep -v 7020) && break
        sleep 1
    done
    [[ $products ]] || fail "no board in recovery mode appeared in 5 minutes. Check the jumper, try a cable that carries data, and switch the board off and on"
    [[ $products != *$'\n'* ]] || fail "several boards are in recovery mode. Leave only one connected"
    module=${modules[$products]:-}
    [[ $module ]] || fail "the board (0955:$products) is not an Orin Nano or Orin NX. Put JetPack on it with NVIDIA's tools, then use --install"
    echo "Found an $module."
}

run_flasher() {
    local device=nvme0n1p1
    [[ $storage == nvme ]] || device=mmcblk0p1
    # The layout is for 57 GiB, which this root and the sounds' partition fit into.
    local options=(--external-device "$device" -c "$folder/layout.xml" -S 32GiB)
    case $jetpack in
    6.2) set -- ./tools/kernel_flash/l4t_initrd_flash.sh -p '-c bootloader/generic/cfg/flash_t234_qspi.xml' --showlogs --network usb0 ;;
    7.2) set -- ./l4t_initrd_flash.sh --erase-all ;;
    esac
    as_root env -C "$bsp" "$@" "${options[@]}" jetson-orin-nano-devkit-super internal
}

explain_failure() {
    local pattern remedy
    while IFS='>' read -r pattern remedy; do
        ! tail -n 60 "$1" | grep -qiE "$pattern" || echo "- $remedy"
    done <<'END' | grep . || echo "- The cause is not one that this script knows. docs/flashing.md lists the usual ones."
usb write|usb communication|cannot open usb|probing.*failed>USB failed. Use a short cable and no hub or virtual machine, and turn off this computer's USB power saving (TLP, autosuspend).
^timeout|failed to boot to the initrd|mount\.nfs|nfs server|rpcbind|ssh: >The board could not reach this computer. Let SSH, NFS and IPv6 through the firewall, and turn off any VPN.
could not stat device|(nvme0n1|mmcblk0).*(no such|not found)>The board has no such drive. Seat the SSD or card again, and check --storage.
smaller than|not enough space|end sector>The drive is too small. It needs 64 GB.
no space left>This computer's disk is full. Make room, or use --work.
END
}

# These two seize each new USB device, and so the board in the middle of its flashing.
pause_services() {
    paused=()
    for service in udisks2 ModemManager; do
        ! systemctl is-active --quiet $service 2>/dev/null || paused+=("$service")
    done
    ((${#paused[@]} == 0)) || as_root systemctl stop "${paused[@]}"
}

write_board() {
    local drive='NVMe drive' log=$folder/flash.log status=0
    [[ $storage == nvme ]] || drive='SD card'
    # The newer flasher's --erase-all spares nothing.
    [[ $jetpack == 6.2 ]] || drive+=' and any other drive in it'
    echo "This erases the $module's boot firmware and the whole of its $drive."
    echo "If it is already an instrument, that includes the player's sounds, performances, set lists and settings:"
    echo "back them up to a stick first."
    confirm erase
    pause_services
    echo "This takes about a quarter of an hour. Leave the cables alone."
    if [[ $dry_run ]]; then run_flasher; else run_flasher 2>&1 | tee "$log" || status=$?; fi
    ((${#paused[@]} == 0)) || as_root systemctl start "${paused[@]}"
    ((status)) || return 0
    printf '\n%s\n' "NVIDIA's flasher failed; its output is in $log." "$(explain_failure "$log")" >&2
    fail "recovery mode is in the chip's ROM, so the board is not harmed. Switch it off and on with the jumper in place"
}
