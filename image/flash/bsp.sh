# shellcheck shell=bash disable=SC2154 # The options are flash.sh's.
# Gets NVIDIA's board support package (BSP), and makes its root file system the instrument's.
# A step that takes minutes leaves a note in $folder when it has finished, and is skipped from then on.

choose_release() {
    # The SHA-256s are those that the jetpack-nixos project pins.
    case $jetpack in
    6.2) release=36.5.0 space_gb=60 bsp_sha256=414e58d97ac4b84fb02cbca621d46598f0bc8b811b6b9c3ad778b04e8d321ca7 ;;
    7.2) release=39.2.0 space_gb=80 bsp_sha256=1626626cd827de0e350b8802033b9da653c69b2290accedb9e5d01f49607e099 ;;
    esac
    site=https://developer.download.nvidia.com/embedded/L4T/r${release%%.*}_Release_v${release#*.}/release
    bsp_name=Jetson_Linux_R${release}_aarch64.tbz2
    root_name=Tegra_Linux_Sample-Root-Filesystem_R${release}_aarch64.tbz2
    sums_name=release_sha_hashes.txt
    folder=$work/$jetpack
    bsp=$folder/Linux_for_Tegra
}

check_host() {
    local tool free_gb faults=()
    [[ $(uname -sm) == 'Linux x86_64' ]] || faults+=("NVIDIA's flasher runs only on x86-64 Linux. From here, use --install")
    for tool in apt-get bzip2 curl lsusb make; do
        command -v $tool >/dev/null || faults+=("$tool is missing. This needs Ubuntu, with: sudo apt-get install bzip2 curl make usbutils")
    done
    [[ $package ]] || command -v cargo >/dev/null || faults+=("Rust is missing. Install it with rustup, or give --package")
    [[ $work != *[[:space:]]* ]] || faults+=("NVIDIA's scripts cannot work in a path with a space. Choose another with --work")
    local existing=$work
    until [[ -d $existing ]]; do existing=$(dirname "$existing"); done
    free_gb=$(df --output=avail --block-size=1G "$existing" | tail -n 1)
    # A second run has already used part of what it needs.
    [[ -e $folder/unpacked ]] || ((free_gb >= space_gb)) ||
        faults+=("$work has $((free_gb)) GB free and needs $space_gb. Choose another folder with --work")
    grep -qs '^VERSION_CODENAME=jammy' /etc/os-release || echo "NVIDIA's flasher is made for Ubuntu 22.04. Other systems may fail."
    ! systemd-detect-virt --quiet 2>/dev/null || echo "This is a virtual machine or a container, where USB often fails during flashing."
    ((${#faults[@]})) || return 0
    printf 'flash.sh: %s\n' "${faults[@]}" >&2
    [[ $dry_run ]]
}

download() {
    [[ -e $archives/$1 ]] && return
    run curl --fail --location --progress-bar --retry 3 --continue-at - --output "$archives/$1.part" "$site/$1" ||
        fail "$site/$1 could not be downloaded. Get it from NVIDIA's Jetson Linux archive with a browser, then use --archives"
    run mv "$archives/$1.part" "$archives/$1"
}

# NVIDIA spells the release with an R on one site and an r on another.
archive() { find "$archives" -maxdepth 1 -iname "$1" -print -quit 2>/dev/null | grep . || echo "$archives/$1"; }

verify() {
    local file
    file=$(archive "$1")
    [[ -z $dry_run ]] || { echo "    check $file against $sums_name" && return; }
    [[ -e $file ]] || fail "$file is missing"
    if [[ -e $archives/$sums_name ]]; then
        grep -qi "$(sha1sum <"$file" | cut -c 1-40)" "$archives/$sums_name"
    else
        echo "There is no $sums_name beside $1, so it is checked only for damage."
        bzip2 --test "$file"
    fi || fail "$file is damaged, or is not the one that NVIDIA published. Delete it and get it again"
}

get_archives() {
    [[ -e $folder/prepared && $(<"$folder/prepared") == "$user" ]] && echo "Already done." && return
    if [[ -z $archives ]]; then
        archives=$folder/downloads
        run mkdir -p "$archives"
        for name in "$sums_name" "$bsp_name" "$root_name"; do download "$name"; done
        [[ $dry_run || $(sha256sum <"$archives/$bsp_name") == "$bsp_sha256"* ]] ||
            fail "$archives/$bsp_name is not the one that Tutti expects. Delete it and run this again"
    fi
    verify "$bsp_name"
    verify "$root_name"
    # A tree that was left half made, or that has another login in it, is made afresh.
    run rm -f "$folder/prepared"
}

# With a dot for every 40 MB.
unpack() { as_root tar --extract --preserve-permissions --numeric-owner --checkpoint=.4000 --file "$(archive "$1")" --directory "$2" && echo; }

note() { [[ $dry_run ]] || echo "${2:-}" >"$folder/$1"; }

unpack_bsp() {
    [[ -e $folder/prepared ]] && echo "Already done." && return
    as_root rm -rf --one-file-system "$bsp"
    run mkdir -p "$folder"
    unpack "$bsp_name" "$folder"
    note unpacked
    local licence=$bsp/Tegra_Software_License_Agreement-Tegra-Linux.txt
    if [[ -t 0 && -t 1 ]]; then run more "$licence"; else run cat "$licence"; fi
    echo "Jetson Linux is NVIDIA's, and may be used only under that licence."
    confirm accept
}

prepare_root() {
    [[ -e $folder/prepared ]] && echo "Already done." && return
    unpack "$root_name" "$bsp/rootfs"
    as_root env -C "$bsp" ./tools/l4t_flash_prerequisites.sh
    as_root env -C "$bsp" ./apply_binaries.sh
    # This script prints its password and shows it to `ps`, so it makes one up, and the next step replaces that.
    as_root env -C "$bsp" ./tools/l4t_create_default_user.sh -u "$user" -n tutti --accept-license | sed '/Password - /d'
    note prepared "$user"
}

add_tutti() {
    printf '%s\n' "$password" | as_root "$top/image/customise-root" "$bsp/rootfs" "$package" "$board" "$user" "$web" \
        "$driver_source" || [[ $dry_run ]]
    run "$top/image/flash/add-partition" "$bsp/tools/kernel_flash/flash_l4t_t234_nvme.xml" "$folder/layout.xml"
}
