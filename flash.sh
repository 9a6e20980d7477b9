#!/bin/bash
# From a boxed Jetson Orin Nano developer kit to an instrument. docs/flashing.md is the manual.
# NVIDIA's BSP has a flash.sh of its own; this one fetches the BSP, adds Tutti and runs NVIDIA's flasher.
set -euo pipefail
top=$(dirname "$(realpath "$0")")
# shellcheck source=image/flash/talk.sh
. "$top/image/flash/talk.sh"
# shellcheck source=image/flash/bsp.sh
. "$top/image/flash/bsp.sh"
# shellcheck source=image/flash/flasher.sh
. "$top/image/flash/flasher.sh"
# shellcheck source=image/flash/kernel-source.sh
. "$top/image/flash/kernel-source.sh"

usage() {
    cat <<'END'
Usage: ./flash.sh [OPTION...]            erase a Jetson in recovery mode and make it an instrument
       ./flash.sh --install [USER@]HOST    add Tutti to a Jetson that already runs JetPack, over SSH
       ./flash.sh --uninstall [USER@]HOST  undo that, keeping the player's sounds

  --board NAME        orin-nano-devkit (with the front panel) or bare-kit (USB audio and MIDI only) [default: ask]
  --storage nvme|sd   where the system goes, 64 GB or more [default: nvme]
  --jetpack 6.2|7.2   [default: 6.2]
  --user NAME         the login for the USB-C serial console [default: ask]
  --web               turn on the browser panel, for a computer on the USB-C port
  --archives DIR      take NVIDIA's archives from this folder instead of downloading them
  --package FILE.deb  use this package instead of building one
  --work DIR          where to download and unpack [default: ~/.cache/tutti/flash]
  --dry-run           print every step and do none; needs no board, download or root
  --help

It asks before it erases anything. After a failure, run it again: it keeps the work that was finished.
END
}

misuse() { echo "flash.sh: $*. See ./flash.sh --help" >&2 && exit 2; }

action=flash host='' board='' storage=nvme jetpack=6.2 user='' web=off archives='' package='' dry_run=''
work=$HOME/.cache/tutti/flash

read_options() {
    while (($#)); do
        case $1 in
        -h | --help) usage && exit ;;
        --dry-run) dry_run=1 ;;
        --web) web=on ;;
        --install | --uninstall | --board | --storage | --jetpack | --user | --archives | --package | --work)
            [[ ${2:-} && $2 != -* ]] || misuse "$1 needs a value"
            if [[ $1 == *install ]]; then action=${1#--} host=$2; else printf -v "${1#--}" %s "$2"; fi
            shift
            ;;
        *) misuse "there is no option $1" ;;
        esac
        shift
    done
    [[ $board =~ ^(orin-nano-devkit|bare-kit|virtual|)$ ]] || misuse "--board is orin-nano-devkit or bare-kit, not $board"
    [[ $storage =~ ^(nvme|sd)$ ]] || misuse "--storage is nvme or sd, not $storage"
    [[ $jetpack =~ ^(6\.2|7\.2)$ ]] || misuse "--jetpack is 6.2 or 7.2, not $jetpack"
    [[ -z $user ]] || is_login_name "$user" || misuse "--user $user: $login_rule"
    [[ -z $package || -f $package ]] || fail "--package $package: there is no such file"
    [[ -z $archives || -d $archives ]] || fail "--archives $archives: there is no such folder"
    work=$(realpath -m "$work")
    [[ -z $package ]] || package=$(realpath "$package")
    [[ -z $archives ]] || archives=$(realpath "$archives")
}

login_rule='a login is up to 32 small letters, digits, - and _, begins with a letter, and is not root or tutti'
is_login_name() { [[ $1 =~ ^[a-z][a-z0-9_-]{0,31}$ && $1 != root && $1 != tutti ]]; }

choose_board() {
    [[ -z $board ]] || return 0
    local wired=
    until [[ $wired == [yYnN]* ]]; do ask wired "Is the front panel wired to the 40-pin header? (y/n)" y; done
    if [[ $wired == [yY]* ]]; then board=orin-nano-devkit; else board=bare-kit; fi
}

choose_login() {
    echo "The instrument has no default password. Choose a login for its USB-C serial console."
    until is_login_name "$user"; do
        [[ -z $user ]] || echo "Not that one: $login_rule."
        ask user "Login:" builder
    done
    local again
    while true; do
        ask password "Password:" '(a password)' -s
        ask again "The same again:" '(a password)' -s
        [[ $password == "$again" && ${#password} -ge 8 ]] && return
        echo "The two must be the same, and 8 characters or more."
    done
}

build_package() {
    if [[ -z $package ]]; then
        package=$work/tutti.deb
        run mkdir -p "$work"
        run make -C "$top" package PACKAGE="$package"
    elif [[ $(dpkg-deb --field "$package" Package Architecture 2>/dev/null) != $'Package: tutti\nArchitecture: arm64' ]]; then
        fail "$package is not Tutti's arm64 package. Leave out --package, and one is built"
    fi
}

flash() {
    choose_release
    steps=(
        check_host 'Check this computer'
        choose_board 'Choose the board'
        choose_login 'Choose a login'
        build_package "Build Tutti's package"
        get_driver_source "Get the source of the kernel's USB MIDI driver"
        get_archives "Get and verify Jetson Linux $release (JetPack $jetpack)"
        unpack_bsp "Unpack the BSP and show NVIDIA's licence"
        prepare_root "Prepare NVIDIA's root file system"
        add_tutti 'Add Tutti, its overlay, its USB MIDI driver, its settings and its partition'
        find_board 'Find the board in recovery mode'
        write_board 'Erase and write the board'
    )
    take_steps
    finish "Take the recovery jumper off and switch the board off and on. It sets itself up, restarts once, and plays." \
        "Its console is on the USB-C cable: screen /dev/ttyACM0 115200, as $user."
    [[ $dry_run ]] || cat "$driver_source/fault" "$bsp/rootfs/etc/tutti/usb-midi-fault" 2>/dev/null |
        sed -n '1s/.*/The USB MIDI driver was not built: &./p' || true
}

# The first line of that file is like: # R36 (release), REVISION: 4.3, GCID: ...
ask_release() {
    local said
    said=$(run ssh "$host" cat /etc/nv_tegra_release) || fail "$host cannot be reached with ssh, or does not run JetPack"
    release=$(sed -n 's/^# R\([0-9]\+\) (release), REVISION: \([0-9]\+\.[0-9]\+\).*/\1.\2/p' <<<"$said")
    if [[ $dry_run ]]; then echo "$said" && choose_release; else echo "It runs Jetson Linux ${release:-of an unknown release}."; fi
}

copy_package() {
    run scp "$package" "$host:tutti.deb"
    run scp -r "$driver_source" "$host:"
}

install_package() {
    run ssh -t "$host" "sudo apt-get install -y --reinstall --allow-downgrades ./tutti.deb && rm tutti.deb &&
sudo tutti-system board $board && sudo tutti-system web $web &&
{ sudo /usr/lib/tutti/usb-midi-driver build tutti-usb-midi; rm -r tutti-usb-midi; }"
}

install() {
    steps=(
        choose_board 'Choose the board'
        build_package "Build Tutti's package"
        ask_release "Ask $host for its release"
        get_driver_source "Get the source of the kernel's USB MIDI driver"
        copy_package "Copy both to $host"
        install_package 'Install the package and build the driver'
    )
    take_steps
    finish "Restart $host. It will start as the instrument, with no desktop." "To undo this: ./flash.sh --uninstall $host"
}

uninstall() {
    run ssh -t "$host" sudo apt-get purge -y tutti
    finish "Restart $host. The player's sounds are still in /var/lib/tutti/data."
}

read_options "$@"
"$action"
