# shellcheck shell=bash disable=SC2154 # The options are flash.sh's.
# Gets the source of the USB MIDI gadget driver from NVIDIA's kernel for $release, into the folder $driver_source.
# No failure here stops flash.sh. The folder then holds the cause, which `usb-midi-driver` passes on to the doctor.

sources_name=public_sources.tbz2
# Those that the meta-tegra project pins.
declare -A sources_sha256=(
    [36.4.3]=2c177804679e3ed650dabec6fa958388579896f170570c6171a1b6c386669216
    [36.4.4]=cd4fa3bd2bbd73af7bec6cc4e1e2ec179a8933a217c830d346a0a0c48ea90661
    [36.5.0]=d0acb2187786d6ba9f012dd72ee7005309903944c4e8f3d649d7dabd3aebba42
    [39.2.0]=87d2e31ff55beaf2373e2f288538585995b231fd5745ec21f39a668e36efab2f
)

no_source() {
    echo "$1" >"$driver_source/fault"
    echo "Going on without USB MIDI: $1."
    return 1
}

# download_sources FILE
download_sources() {
    local address=https://developer.nvidia.com/downloads/embedded/L4T/r${release%%.*}_Release_v${release#*.}/sources/$sources_name
    local pinned=${sources_sha256[$release]:-}
    if [[ ! -e $1 ]]; then
        run curl --fail --location --progress-bar --retry 3 --continue-at - --output "$1.part" "$address" ||
            no_source "$address could not be downloaded; get it with a browser, then use --archives" || return
        run mv "$1.part" "$1"
    fi
    [[ $pinned ]] || echo "Tutti has no checksum for the sources of $release, so they are checked only for damage."
    [[ $dry_run || $(sha256sum <"$1") == "$pinned"* ]] && return
    rm "$1"
    no_source "the $sources_name that was downloaded is not the one that Tutti expects"
}

# extract ARCHIVE FOLDER PATTERN...     Without the folders that the files are in.
extract() { run tar --extract --no-same-owner --file "$1" --directory "$2" --transform 's|.*/||' --wildcards "${@:3}"; }

# unpack_driver ARCHIVE     The kernel is an archive within it.
unpack_driver() {
    local scratch=$driver_source.part status=0
    run mkdir -p "$scratch"
    extract "$1" "$scratch" '*/kernel_src.tbz2' &&
        extract "$scratch/kernel_src.tbz2" "$scratch" '*/drivers/usb/gadget/'{u_f.h,function/u_midi.h,function/f_midi.c} &&
        run mv "$scratch"/{u_f.h,u_midi.h,f_midi.c} "$driver_source" || status=$?
    run rm -rf "$scratch"
    return $status
}

get_driver_source() {
    local downloaded=$work/sources/${release:-unknown}/$sources_name
    driver_source=${downloaded%/*}/tutti-usb-midi
    [[ -e $driver_source/f_midi.c ]] && echo "Already done." && return
    run mkdir -p "$driver_source"
    run rm -f "$driver_source/fault"
    if [[ -z $release ]]; then
        no_source "/etc/nv_tegra_release on the board names no release"
    elif [[ -z $archives ]]; then
        download_sources "$downloaded" && {
            unpack_driver "$downloaded" || { rm "$downloaded" && no_source "the $sources_name that was downloaded is damaged, or lacks the driver"; }
        }
    elif [[ -e $archives/$sources_name ]]; then
        unpack_driver "$archives/$sources_name" || no_source "the $sources_name in the --archives folder is damaged, or lacks the driver"
    else
        [[ $dry_run ]] || no_source "the --archives folder has no $sources_name"
    fi || true
}
