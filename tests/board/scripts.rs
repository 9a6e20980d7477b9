//! The image's scripts that the virtual board cannot show: it has no boot loader, no power modes and a good program.

use crate::source;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

/// Runs shell commands in a new folder, with `$lib` as the image's scripts. Gives all that they print.
fn shell(script: &str) -> (TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("exec 2>&1; {script}")]).current_dir(&folder);
    let output =
        shell.env("top", source("")).env("lib", source("image/root/usr/lib/tutti")).output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{said}");
    (folder, said)
}

const JETPACK: &str = r#"mkdir -p boot/dtb etc/default; cp -r "$top/tests/board/rig/root/boot" .; cp boot/extlinux/extlinux.conf before
    echo TUTTI_BOARD=orin-nano-devkit >etc/default/tutti"#;

#[test]
fn the_boot_entry_loads_the_overlay_and_comes_out_without_trace() {
    let (_, added) = shell(&format!(
        r#"{JETPACK}; touch boot/dtb/kernel_orin.dtb; "$lib/boot-entry" add .; "$lib/boot-entry" add .; cat boot/extlinux/extlinux.conf
        "$lib/boot-entry" remove .; cmp before boot/extlinux/extlinux.conf"#
    ));
    let lines: Vec<_> = added.lines().map(str::trim).filter(|line| !line.starts_with('#')).collect();
    assert_eq!(lines[..2], ["TIMEOUT 1", "DEFAULT tutti"]);
    assert_eq!(
        lines.split(|&line| line == "LABEL tutti").collect::<Vec<_>>()[1..],
        [[
            "MENU LABEL Tutti",
            "LINUX /boot/Image",
            "INITRD /boot/initrd",
            "FDT /boot/dtb/kernel_orin.dtb",
            "OVERLAYS /boot/tutti-orin-nano-devkit.dtbo",
            "APPEND ${cbootargs} root=/dev/nvme0n1p1 rw rootwait quiet irqaffinity=0-4",
        ]]
    );
    assert!(lines.contains(&"LABEL primary") && !lines.contains(&"DEFAULT primary"));
}

#[test]
fn an_overlay_that_would_be_ignored_is_refused() {
    let (_, said) = shell(&format!(
        r#"{JETPACK}; "$lib/boot-entry" add . && exit 1; cmp before boot/extlinux/extlinux.conf"#
    ));
    assert!(said.contains("FDT"), "{said}");
}

#[test]
fn the_power_mode_is_chosen_by_name_before_the_clocks_are_pinned() {
    let calls = |modes: &str| {
        let (folder, _) = shell(&format!(
            r#"for tool in nvpmodel jetson_clocks; do ln -s "$top/tests/board/nvidia/stand-in" $tool; done
            printf '< POWER_MODEL ID=%s NAME=%s >\n' {modes} >modes; set -a; . "$top/image/root/etc/default/tutti"
            CALLS=calls NVPMODEL_CONF=modes PATH=.:$PATH "$lib/power""#
        ));
        fs::read_to_string(folder.path().join("calls")).unwrap()
    };
    assert!(calls("0 15W 1 25W 2 MAXN_SUPER").ends_with("nvpmodel -m 2\njetson_clocks \n"));
    assert!(calls("0 MAXN_SUPER 1 10W 2 15W").ends_with("nvpmodel -m 0\njetson_clocks \n"));
    assert_eq!(calls("0 7W"), "jetson_clocks \n");
}

#[test]
#[ignore = "skipped: needs the cross compiler (make board-test)"]
fn a_program_that_a_jetson_could_not_play_is_not_packaged() {
    let (_, said) = shell(
        r#"refuse() { "$top/image/package" "$1" tutti.deb && exit 1; [ ! -e tutti.deb ]; }
        build() { echo "$2" | aarch64-linux-gnu-gcc -x c - -o "$1"; }
        build plain 'int main() {}'
        build newer 'char *ptx = ".target sm_87"; int arc4random(); int main() { return arc4random(); }'
        refuse /bin/sh; refuse plain; refuse newer"#,
    );
    for cause in ["not an aarch64 program", "no GPU code", "needs glibc 2.36"] {
        assert!(said.contains(cause), "{said}");
    }
}
