# shellcheck shell=bash
# Shared by the scripts that build the virtual board. They run in the repository's root.

# What takes minutes to make and depends on nothing of Tutti's.
cache=$HOME/.cache/tutti/board
PATH=$PATH:/usr/sbin:/sbin

# Runs `make_NAME FOLDER` unless the cache has NAME from this same function.
cached() {
    local folder=$cache/$1 recipe
    recipe=$(declare -f "make_$1" | cksum)
    [[ $(cat "$folder.done" 2>/dev/null) == "$recipe" ]] && return
    rm -rf --one-file-system "$folder" "$folder.done"
    mkdir -p "$folder"
    "make_$1" "$folder"
    echo "$recipe" >"$folder.done"
}

# Starts the calling script again with mounts of its own, in which arm64 programs run. The rule that makes them
# run goes when the last of those mounts does.
enter_arm64_namespace() {
    [[ ${TUTTI_NAMESPACE:-} ]] || exec env TUTTI_NAMESPACE=1 unshare --mount "$0" "$@"
    local rules=/proc/sys/fs/binfmt_misc
    mount -t binfmt_misc binfmt_misc $rules
    [[ -e $rules/qemu-aarch64 ]] && return
    cat /usr/{lib,share/qemu}/binfmt.d/qemu-aarch64.conf 2>/dev/null | sed -n '/^:/{p;q}' >$rules/register || true
    [[ -e $rules/qemu-aarch64 ]]
}

# A small arm64 Debian with systemd, which stands in for NVIDIA's Ubuntu.
# This computer's dpkg unpacks it, which leaves only the packages' scripts to be emulated.
make_debian() {
    local -x QEMU_CPU=cortex-a72 DEBIAN_FRONTEND=noninteractive LC_ALL=C
    # shellcheck disable=SC2016 # The hook's argument is mmdebstrap's.
    mmdebstrap --quiet --mode=root --arch=arm64 --variant=extract --skip=check/qemu,cleanup,essential/unlink \
        --aptopt='Acquire::Retries 3' --setup-hook='for d in bin sbin lib; do mkdir -p "$1/usr/$d"; ln -s usr/$d "$1/$d"; done' \
        --include='?essential' --include=mawk,usr-is-merged,systemd-sysv,udev,kmod,e2fsprogs,libasound2 bookworm "$1"
    cp "$1/usr/share/base-passwd/passwd.master" "$1/etc/passwd"
    cp "$1/usr/share/base-passwd/group.master" "$1/etc/group"
    {
        dpkg --root "$1" --log /dev/null --force-architecture,depends,unsafe-io --path-exclude '/usr/share/doc/*' \
            --unpack "$1"/var/cache/apt/archives/*.deb &&
            chroot "$1" dpkg --force-unsafe-io --configure --pending
    } >"$1.log" 2>&1 || { tail -n 30 "$1.log" >&2 && return 1; }
    rm -rf "$1"/var/{cache,lib}/apt "$1"/usr/share/{doc,man,locale}
}

# Debian's kernel and its headers, a shell for the initramfs, `arecord` and `amixer`.
make_kernel() {
    # With package lists of its own, so that this computer's apt need not learn about arm64.
    local apt=(-qq -o APT::Architectures::=amd64 -o APT::Architectures::=arm64 -o "Dir::State::lists=$1/apt"
        -o "Dir::Cache=$1/apt" -o Acquire::Retries=3 -o Acquire::Languages=none -o APT::Sandbox::User=root)
    local image version package
    mkdir -p "$1/apt/partial"
    apt-get "${apt[@]}" update 2>/dev/null || true
    image=$(apt-cache "${apt[@]}" depends linux-image-arm64:arm64 | grep -oE 'linux-image-[0-9][^:]*' | sed -n 1p)
    version=${image#linux-image-}
    env -C "$1/apt" apt-get "${apt[@]}" download "$image:arm64" "linux-headers-$version:arm64" \
        "linux-headers-${version%-arm64}-common" linux-kbuild-6.1 busybox-static:arm64 alsa-utils:arm64
    for package in "$1"/apt/*.deb; do dpkg-deb -x "$package" "$1"; done
    rm -r "$1/apt"
    # The headers expect to be installed.
    sed -i "s|include /usr/src|include $1/usr/src|" "$1/usr/src/linux-headers-$version/Makefile"
    depmod -b "$1" "$version"
    echo "$version" >"$1/version"
}

# What Tutti uses of NVIDIA's root beyond that: a compiler, the kernel's build tools, `ip` and a DHCP server.
# They work without their packages' scripts, which would be slow.
make_tools() {
    # shellcheck disable=SC2016 # The hook's argument is mmdebstrap's.
    mmdebstrap --quiet --mode=root --arch=arm64 --variant=extract --skip=check/qemu \
        --aptopt='Acquire::Retries 3' --setup-hook='for d in bin sbin lib; do mkdir -p "$1/usr/$d"; ln -s usr/$d "$1/$d"; done' \
        --include=gcc,make,linux-kbuild-6.1,iproute2,dnsmasq-base bookworm "$1"
    rm -rf "$1"/usr/share/{doc,man,locale} "$1"/usr/bin/*lto-dump* "$1"/usr/lib/gcc/*/*/{lto1,*.a} "$1"/usr/lib/*/lib*san.so*
}

# The sources of `snd-virmidi`, which Debian does not build for arm64, and of the driver that flash.sh builds.
make_sources() {
    local apt=(-qq -o "Dir::State::lists=$1/apt" -o "Dir::Cache=$1/apt" -o Acquire::Retries=3 -o Acquire::Languages=none
        -o APT::Sandbox::User=root)
    mkdir -p "$1/apt/partial"
    apt-get "${apt[@]}" update 2>/dev/null || true
    env -C "$1/apt" apt-get "${apt[@]}" download linux-source-6.1
    dpkg-deb -x "$1"/apt/*.deb "$1/apt"
    tar -xf "$1/apt/usr/src/linux-source-6.1.tar.xz" -C "$1" --strip-components 1 \
        linux-source-6.1/{sound/{core/seq/seq_virmidi,drivers/virmidi}.c,drivers/usb/gadget/{u_f.h,function/{f_midi.c,u_midi.h}}}
    rm -r "$1/apt"
}
