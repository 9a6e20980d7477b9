//! `flash.sh`, against stand-ins for NVIDIA's BSP and the host's commands (`nvidia/`) that record each call.
//!
//! Here the root file system is empty. `rig/build` runs the same script on a real one.

use crate::source;
use std::process::Command;
use std::{env, fs};
use tempfile::TempDir;

const LOCAL: &str = "--archives archives --package tutti.deb --board bare-kit --user ada";
const PASSWORD: &str = "a \"$pass\" `word`\\";

struct Host(TempDir);

struct Outcome {
    code: Option<i32>,
    said: String,
    calls: String,
}

impl Host {
    fn new() -> Self {
        let host = Self(tempfile::tempdir().unwrap());
        let control =
            "Package: tutti\nVersion: 1\nArchitecture: arm64\nMaintainer: none\nDescription: none\n";
        let script = "\"$0\" archives && mkdir -pm 755 deb/DEBIAN && printf %s \"$1\" >deb/DEBIAN/control && dpkg-deb -b deb tutti.deb";
        let made = Command::new("sh")
            .args(["-c", script])
            .arg(source("tests/board/nvidia/pack"))
            .arg(control)
            .current_dir(&host.0)
            .output()
            .unwrap();
        assert!(made.status.success(), "{made:?}");
        host
    }

    /// `answers` follow the password, which is typed twice.
    fn flash(&self, options: &str, answers: &str, variables: &[(&str, &str)]) -> Outcome {
        let file = |name| self.0.path().join(name);
        fs::write(file("answers"), format!("{PASSWORD}\n{PASSWORD}\n{}\n", answers.replace(' ', "\n")))
            .unwrap();
        fs::write(file("calls"), "").unwrap();
        let mut command = Command::new(source("flash.sh"));
        command.args(["--work", "work"]).args(options.split_whitespace()).current_dir(&self.0);
        command.env(
            "PATH",
            format!("{}:{}", source("tests/board/nvidia/host").display(), env::var("PATH").unwrap()),
        );
        command.env("CALLS", file("calls")).envs(variables.iter().copied());
        let output = command.stdin(fs::File::open(file("answers")).unwrap()).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Outcome { code: output.status.code(), said, calls: self.read("calls") }
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

impl Outcome {
    #[track_caller]
    fn expect(self, code: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.said);
        assert_in_order(&self.said, phrases);
        self
    }

    #[track_caller]
    fn never_called(self, name: &str) -> Self {
        assert!(!self.calls.contains(name), "{}", self.calls);
        self
    }
}

#[track_caller]
fn assert_in_order(text: &str, phrases: &[&str]) {
    let mut rest = text;
    for phrase in phrases {
        let Some((_, after)) = rest.split_once(phrase) else {
            panic!("no `{phrase}`, in order, in:\n{text}")
        };
        rest = after;
    }
}

#[test]
fn a_flash_calls_nvidias_tools_in_order_and_shows_the_password_to_none() {
    let host = Host::new();
    let phrases =
        ["stand-in for the licence", "Orin Nano 8 GB", "NVMe drive", "player's sounds", "\"erase\"", "Done"];
    let outcome = host.flash(LOCAL, "accept erase", &[]).expect(0, &phrases).never_called("$pass");
    let flasher = "\nl4t_initrd_flash.sh -p -c bootloader/generic/cfg/flash_t234_qspi.xml --showlogs --network usb0 --external-device nvme0n1p1";
    assert_in_order(
        &outcome.calls,
        &[
            "\nl4t_flash_prerequisites.sh",
            "\napply_binaries.sh",
            "\nl4t_create_default_user.sh -u ada",
            "customise-root",
            "tutti.deb bare-kit ada off",
            "\nlsusb",
            "\nsystemctl stop udisks2 ModemManager",
            flasher,
            "layout.xml -S 32GiB jetson-orin-nano-devkit-super internal",
            "\nsystemctl start udisks2",
        ],
    );
    assert!(!outcome.said.contains("$pass") && !outcome.said.contains("made-up"));
    assert_eq!(host.read("calls.password"), format!("{PASSWORD}\n"));
    assert_in_order(
        &host.read("work/6.2/layout.xml"),
        &["\"esp\"", "\"tutti-data\"", "<size> 17179869184 </size>", "</partition>", "\"APP\" id=\"1\""],
    );
}

#[test]
fn jetpack_7_goes_to_an_sd_card_with_its_own_flasher() {
    let outcome =
        Host::new().flash(&format!("{LOCAL} --jetpack 7.2 --storage sd --web"), "accept erase", &[]);
    let calls = outcome.expect(0, &["39.2.0", "SD card and any other drive"]).calls;
    assert_in_order(
        &calls,
        &["bare-kit ada on", "./l4t_initrd_flash.sh --erase-all --external-device mmcblk0p1"],
    );
}

#[test]
fn nothing_is_done_without_consent() {
    let host = Host::new();
    host.flash(LOCAL, "yes", &[]).expect(1, &["not been touched"]).never_called("apply_binaries");
    host.flash(LOCAL, "accept y", &[])
        .expect(1, &["stand-in for the licence", "not been touched"])
        .never_called("initrd_flash");
}

#[test]
fn a_failure_is_explained_and_the_next_run_goes_on_from_it() {
    let host = Host::new();
    host.flash(LOCAL, "accept", &[("FAIL", "apply_binaries.sh")])
        .expect(1, &["Stopped at: Prepare"])
        .never_called("customise-root");
    let usb_fault = [("FAIL", "l4t_initrd_flash.sh"), ("FAIL_WITH", "ERROR: might be timeout in USB write.")];
    let calls = host
        .flash(LOCAL, "accept erase", &usb_fault)
        .expect(1, &["flash.log", "short cable", "not harmed"])
        .calls;
    assert_in_order(&calls, &["apply_binaries", "initrd_flash", "systemctl start"]);
    host.flash(LOCAL, "erase", &[]).expect(0, &["Already done", "Done"]).never_called("apply_binaries");
    // The first login must not stay in the image.
    let calls = host.flash(&format!("{LOCAL} --user grace"), "accept erase", &[]).expect(0, &[]).calls;
    assert_in_order(&calls, &["rm -rf", "apply_binaries", "-u grace"]);
}

#[test]
fn an_archive_that_is_not_nvidias_is_never_unpacked() {
    let host = Host::new();
    let download = LOCAL.replace("--archives archives", "");
    host.flash(&download, "", &[("FAIL", "curl")]).expect(1, &["could not be downloaded", "--archives"]);
    host.flash(&download, "", &[])
        .expect(1, &["Jetson_Linux_R36.5.0_aarch64.tbz2 is not the one"])
        .never_called("tar ");
    fs::write(host.0.path().join("archives/Tegra_Linux_Sample-Root-Filesystem_r36.5.0_aarch64.tbz2"), "half")
        .unwrap();
    host.flash(LOCAL, "", &[])
        .expect(1, &["Filesystem_r36.5.0_aarch64.tbz2 is damaged"])
        .never_called("tar ");
}

const DRIVER: &str = "/* A stand-in for function/f_midi.c. */\n";

#[test]
fn the_usb_midi_drivers_source_goes_into_the_root_and_without_it_the_flash_goes_on() {
    let host = Host::new();
    let (archive, source) =
        (host.0.path().join("archives/public_sources.tbz2"), "work/sources/36.5.0/tutti-usb-midi");
    let whole = fs::read(&archive).unwrap();
    let goes_on = |answers, cause: &str| {
        host.flash(LOCAL, answers, &[]).expect(0, &["without USB MIDI", cause, "Done", "not built", cause]);
        assert!(host.read(&format!("{source}/fault")).contains(cause));
    };
    fs::remove_file(&archive).unwrap();
    goes_on("accept erase", "has no public_sources.tbz2");
    fs::write(&archive, &whole[..2000]).unwrap();
    goes_on("erase", "is damaged");

    fs::write(&archive, whole).unwrap();
    let outcome = host.flash(LOCAL, "erase", &[]).expect(0, &["Done"]);
    assert!(!outcome.said.contains("not built"), "{}", outcome.said);
    assert_in_order(&outcome.calls, &["customise-root", source]);
    assert_eq!(host.read(&format!("{source}/f_midi.c")), DRIVER);
    assert_eq!(fs::read_dir(host.0.path().join(source)).unwrap().count(), 3);
}

#[test]
fn an_install_takes_the_drivers_source_for_the_boards_release_or_passes_on_why_not() {
    let (host, install) = (Host::new(), "--install ada@jetson --package tutti.deb --board bare-kit");
    let served = ("SERVED", "archives/public_sources.tbz2");
    let unpinned = ("RELEASE", "# R39 (release), REVISION: 2.1, GCID: 1");
    for (variables, release, cause) in [
        (
            &[("FAIL", "curl")][..],
            "36.4.3",
            "r36_Release_v4.3/sources/public_sources.tbz2 could not be downloaded",
        ),
        (&[served], "36.4.3", "not the one that Tutti expects"),
        (&[unpinned], "39.2.1", "is damaged"),
        (&[("RELEASE", "")], "unknown", "names no release"),
    ] {
        let source = format!("work/sources/{release}/tutti-usb-midi");
        let calls = host.flash(install, "", variables).expect(0, &[cause, "Done"]).calls;
        assert_in_order(
            &calls,
            &["scp -r", &source, "apt-get install", "usb-midi-driver build tutti-usb-midi"],
        );
        assert!(host.read(&format!("{source}/fault")).contains(cause));
    }
    host.flash(install, "", &[unpinned, served]).expect(0, &["39.2.1", "only for damage", "Done"]);
    assert_eq!(host.read("work/sources/39.2.1/tutti-usb-midi/f_midi.c"), DRIVER);
    host.flash(install, "", &[unpinned]).expect(0, &["Already done"]).never_called("curl");
}

#[test]
fn a_small_disk_and_a_missing_or_wrong_board_are_named() {
    let host = Host::new();
    host.flash(LOCAL, "", &[("FREE_GB", "12")]).expect(1, &["12 GB free and needs 60"]).never_called("sudo");
    host.flash(LOCAL, "accept", &[("PRODUCTS", "7023")]).expect(1, &["0955:7023", "--install"]);
    for (products, cause) in [("7020", "no board in recovery mode"), ("7523 7623", "several boards")] {
        host.flash(LOCAL, "erase", &[("PRODUCTS", products)])
            .expect(1, &[cause])
            .never_called("initrd_flash");
    }
}

#[test]
fn a_dry_run_prints_every_step_and_takes_none() {
    let host = Host::new();
    let steps = [
        "make -C",
        "curl",
        "sudo tar",
        "apply_binaries.sh",
        "customise-root",
        "lsusb",
        "l4t_initrd_flash.sh",
        "nothing was done",
    ];
    host.flash("--dry-run", "", &[("FREE_GB", "1")])
        .expect(0, &steps)
        .never_called("sudo")
        .never_called("curl")
        .never_called("lsusb");
    host.flash("--dry-run --install jetson", "", &[])
        .expect(0, &["scp", "apt-get install"])
        .never_called("ssh");
    assert!(!host.0.path().join("work").exists());
}

#[test]
fn install_and_uninstall_go_over_ssh() {
    let (host, install) = (Host::new(), "--install ada@jetson --package tutti.deb --board orin-nano-devkit");
    let calls = host.flash(install, "", &[]).expect(0, &["--uninstall ada@jetson"]).calls;
    assert_in_order(
        &calls,
        &["scp", "ada@jetson:tutti.deb", "apt-get install", "tutti-system board orin-nano-devkit"],
    );
    host.flash(install, "", &[("FAIL", "ssh")]).expect(1, &["does not run JetPack"]).never_called("scp");
    assert_in_order(
        &host.flash("--uninstall ada@jetson", "", &[]).expect(0, &[]).calls,
        &["ssh", "purge -y tutti"],
    );
}

#[test]
fn bad_usage_is_refused_by_name() {
    let host = Host::new();
    host.flash("--help", "", &[]).expect(0, &["--install", "--dry-run"]);
    for options in [
        "--storage floppy",
        "--jetpack 5",
        "--user root",
        "--user a;b",
        "--board",
        "--install -oX",
        "--frobnicate",
    ] {
        host.flash(options, "", &[]).expect(2, &[options.split(' ').next().unwrap()]);
    }
    host.flash("--install jetson --board bare-kit --package archives/release_sha_hashes.txt", "", &[])
        .expect(1, &["not Tutti's"]);
}
