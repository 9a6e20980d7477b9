//! The virtual board: QEMU, a root shell inside it (`rig/root/usr/local/lib/hands.sh`), and its plugs.
//!
//! It boots once, and each test resumes a snapshot. The board's clock counts instructions, 250 million a second, so a
//! slow or busy host cannot trip its watchdog.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, thread};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(900);
/// A board that runs no instruction for this long has stopped: an idle kernel still wakes many times a second.
const STANDSTILL: Duration = Duration::from_secs(10);

const CLOCK: &str = "shift=2";
pub const INSTRUCTIONS_A_SECOND: f64 = 250e6;
/// Whatever only slows emulation is off. So is the second core, until a test wants it.
const KERNEL_OPTIONS: &str = "console=ttyAMA0 quiet systemd.journald.forward_to_console=1 maxcpus=1 cryptomgr.notests \
    mitigations=off nokaslr rodata=off init_on_alloc=0 audit=0 lsm=capability";

pub struct Machine {
    qemu: Child,
    output: Receiver<Vec<u8>>,
    monitor: BufReader<UnixStream>,
    data: PathBuf,
    folder: TempDir,
}

/// A file that `rig/build` made.
pub fn built(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("TUTTI_VIRTUAL_BOARD").expect("run by `make board-test`")).join(name)
}

/// Tries until `attempt` gives a value. Its last complaint is the test's failure.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + PATIENCE / 6;
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(complaint) => assert!(Instant::now() < deadline, "{complaint}"),
        }
        thread::sleep(Duration::from_millis(10));
    }
}

/// A machine's memory and its data disk, at one moment.
pub struct Snapshot(PathBuf);

/// A new unit that has booted, but whose data partition is not mounted and whose instrument has not started.
static BLANK: LazyLock<Snapshot> = LazyLock::new(|| {
    Snapshot::once("blank", || {
        let boot = |options: &[&str]| Machine::launch("off", &built("data.img"), options);
        // The first boot sets the system up and restarts, which ends QEMU. It is quicker by the host's clock, which
        // the emulated instrument could not keep up with.
        let unplayed =
            format!("{KERNEL_OPTIONS} systemd.mask=tutti.service systemd.wants=tutti-storage.service");
        let mut first = boot(&["-append", &unplayed]);
        assert_eq!(
            first.output.recv_timeout(PATIENCE),
            Err(mpsc::RecvTimeoutError::Disconnected),
            "the first boot"
        );
        assert!(first.qemu.wait().unwrap().success());
        let mut second = boot(&["-icount", CLOCK, "-append", KERNEL_OPTIONS]);
        second.run(". /usr/local/lib/hands.sh && await is_playing && systemctl stop tutti tutti-storage && forget_log");
        second
    })
});

impl Snapshot {
    /// The snapshot of this name, taken of what `prepare` gives unless this build of the board has it already.
    pub fn once(name: &str, prepare: impl FnOnce() -> Machine) -> Self {
        let folder = built(name);
        if !folder.join("data.img").exists() {
            let mut machine = prepare();
            fs::create_dir_all(&folder).unwrap();
            machine.ask("stop", json!({}));
            machine.ask("migrate-set-parameters", json!({ "max-bandwidth": 1u64 << 34 }));
            machine.ask("migrate", json!({ "uri": format!("exec:cat >'{}/memory'", folder.display()) }));
            eventually(|| machine.reaches("query-migrate", "completed"));
            copy_disk(&machine.data, &folder.join("data.img"));
        }
        Self(folder)
    }

    pub fn resume(&self) -> Machine {
        self.resume_with(&self.0.join("data.img"))
    }

    fn resume_with(&self, data: &Path) -> Machine {
        let memory = format!("exec:cat '{}/memory'", self.0.display());
        let mut machine = Machine::launch("on", data, &["-icount", CLOCK, "-incoming", &memory]);
        eventually(|| machine.reaches("query-status", "paused"));
        machine.ask("cont", json!({}));
        machine
    }
}

fn copy_disk(from: &Path, to: &Path) {
    assert!(Command::new("cp").arg("--sparse=always").args([from, to]).status().unwrap().success());
}

impl Machine {
    pub fn blank() -> Self {
        BLANK.resume()
    }

    pub fn start(mut self) -> Self {
        self.run("systemctl start tutti && await is_playing");
        self
    }

    /// Pulls the plug, and gives the same unit with only its disk to go on. Its instrument has not started yet.
    pub fn cut_power(mut self) -> Self {
        self.qemu.kill().and_then(|()| self.qemu.wait()).unwrap();
        BLANK.resume_with(&self.data)
    }

    /// Pulls the plug, checks the data partition as a boot would, and reads its sounds. This is much quicker than a boot.
    pub fn cut_power_and_read_sounds(mut self) -> String {
        self.qemu.kill().and_then(|()| self.qemu.wait()).unwrap();
        let script = r#"PATH=$PATH:/usr/sbin; dd if=data.img of=partition bs=1M skip=1 conv=sparse &&
            { e2fsck -p partition || [ $? = 1 ]; } >&2 && e2fsck -fn partition >&2 &&
            debugfs -R 'rdump /data/sounds .' partition && cat sounds/*.toml"#;
        let output = Command::new("sh").args(["-c", script]).current_dir(&self.folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    /// With `scratch` on, what is written to the disks is this machine's alone.
    fn launch(scratch: &str, data: &Path, more: &[&str]) -> Self {
        let (folder, mut data) = (tempfile::tempdir().unwrap(), data.to_owned());
        if scratch == "on" {
            let original = std::mem::replace(&mut data, folder.path().join("data.img"));
            copy_disk(&original, &data);
        }
        let hardware = "-M virt -cpu cortex-a72 -accel tcg -smp 2 -m 512 -nodefaults -nic none -no-reboot \
            -display none -serial file:console -qmp unix:monitor,server=on,wait=off -device qemu-xhci \
            -audiodev wav,id=tape,path=tape.wav,out.frequency=48000 \
            -device virtio-serial-pci -chardev stdio,id=rig,signal=off -device virtserialport,chardev=rig,name=rig";
        let disk = |id, file: &Path, scratch| {
            format!("if=virtio,format=raw,id={id},file={},snapshot={scratch}", file.display())
        };
        let mut qemu = Command::new("qemu-system-aarch64");
        qemu.args(hardware.split_whitespace()).args(more).current_dir(&folder);
        qemu.arg("-kernel").arg(built("kernel")).arg("-initrd").arg(built("initramfs"));
        qemu.args([
            "-drive",
            &disk("root", &built("root.img"), scratch),
            "-drive",
            &disk("data", &data, "off"),
        ]);
        let mut qemu = qemu.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("QEMU is installed");

        let (mut stdout, (pass_on, output)) = (qemu.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            while stdout
                .read(&mut bytes)
                .is_ok_and(|count| count > 0 && pass_on.send(bytes[..count].to_vec()).is_ok())
            {}
        });
        let monitor = eventually(|| {
            UnixStream::connect(folder.path().join("monitor")).map_err(|error| error.to_string())
        });
        monitor.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut machine = Self { qemu, output, monitor: BufReader::new(monitor), data, folder };
        machine.ask("qmp_capabilities", json!({}));
        machine
    }

    /// One command of QEMU's machine protocol.
    pub fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let request = json!({ "execute": command, "arguments": arguments }).to_string();
        self.monitor.get_mut().write_all(request.as_bytes()).unwrap();
        let mut replies = (&mut self.monitor).lines().map(|line| line.unwrap().parse::<Value>().unwrap());
        let reply =
            replies.find(|reply| reply.get("return").or(reply.get("error")).is_some()).expect("QEMU runs");
        reply.get("return").unwrap_or_else(|| panic!("{command}: {reply}")).clone()
    }

    fn reaches(&mut self, query: &str, status: &str) -> Result<(), String> {
        let reply = self.ask(query, json!({}));
        if reply["status"] == status { Ok(()) } else { Err(reply.to_string()) }
    }

    /// How many writes the disk `root` or `data` has finished.
    pub fn writes(&mut self, disk: &str) -> u64 {
        let disks = self.ask("query-blockstats", json!({}));
        let disk = disks.as_array().unwrap().iter().find(|entry| entry["device"] == disk).unwrap();
        disk["stats"]["wr_operations"].as_u64().unwrap()
    }

    /// Types a line at the shell, without waiting for it.
    pub fn begin(&mut self, script: &str) {
        let line = format!("{{ {script}\n}} </dev/null 2>&1; printf '<ended %3d>' $?\n");
        self.qemu.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
    }

    fn attempt(&mut self, script: &str, patience: Duration) -> Result<Vec<u8>, String> {
        const SUCCESS: &[u8] = b"<ended   0>";
        self.begin(script);
        let mut bytes = Vec::new();
        let complain = |bytes: &[u8]| format!("`{script}`: {}", String::from_utf8_lossy(bytes));
        while !bytes[bytes.len().saturating_sub(SUCCESS.len())..]
            .strip_suffix(b">")
            .is_some_and(|end| end.len() == 10 && end.starts_with(b"<ended"))
        {
            bytes.extend(self.receive(patience).map_err(|cause| format!("{} ({cause})", complain(&bytes)))?);
        }
        bytes.strip_suffix(SUCCESS).map(Vec::from).ok_or_else(|| complain(&bytes))
    }

    /// The shell's next bytes, or why none came. An emulator that stands still is started again, and the log says so:
    /// the board's clock has stood still too, so nothing on it can tell.
    fn receive(&mut self, patience: Duration) -> Result<Vec<u8>, String> {
        let (deadline, mut instructions) = (Instant::now() + patience, Value::Null);
        while Instant::now() < deadline {
            match self.output.recv_timeout(STANDSTILL) {
                Ok(bytes) => return Ok(bytes),
                Err(mpsc::RecvTimeoutError::Disconnected) => return Err("QEMU has ended".into()),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
            }
            let before =
                std::mem::replace(&mut instructions, self.ask("query-replay", json!({}))["icount"].take());
            if instructions == before {
                eprintln!("QEMU stands still, and is started again: {}", self.processor());
                self.ask("stop", json!({}));
                self.ask("cont", json!({}));
            }
        }
        Err(format!("no answer: {}", self.processor()))
    }

    /// Whether QEMU runs, and where the board's first core is. The kernel is not relocated, so its `System.map` names
    /// the place.
    fn processor(&mut self) -> String {
        let registers = self.ask("human-monitor-command", json!({ "command-line": "info registers" }));
        let words = registers.as_str().unwrap_or_default().split_whitespace();
        let place: Vec<_> = words
            .filter(|word| ["PC=", "X30=", "PSTATE="].iter().any(|name| word.starts_with(name)))
            .collect();
        format!("{} at {}", self.ask("query-status", json!({}))["status"], place.join(" "))
    }

    /// What a script prints. It must succeed.
    #[track_caller]
    pub fn bytes(&mut self, script: &str) -> Vec<u8> {
        match self.attempt(script, PATIENCE) {
            Ok(bytes) => bytes,
            Err(complaint) => panic!("{complaint}"),
        }
    }

    #[track_caller]
    pub fn run(&mut self, script: &str) -> String {
        String::from_utf8_lossy(&self.bytes(script)).trim().into()
    }

    /// The display's memory, as big-endian RGB565.
    pub fn screen(&mut self) -> Vec<u8> {
        self.bytes("cat $panel/screen")
    }

    /// Plugs in QEMU's USB audio interface, which has only 16-bit stereo at 48 kHz.
    pub fn plug_interface(&mut self) {
        self.ask("device_add", json!({ "driver": "usb-audio", "audiodev": "tape" }));
    }

    /// All that the interface has played, as a WAV file.
    pub fn tape(&self) -> Vec<u8> {
        fs::read(self.folder.path().join("tape.wav")).unwrap()
    }

    /// Plugs in a stick, and waits for the system to mount it.
    pub fn plug_stick(&mut self, image: &Path) {
        self.ask("blockdev-add", json!({ "driver": "file", "node-name": "stick", "filename": image }));
        self.ask("device_add", json!({ "driver": "usb-storage", "id": "stick", "drive": "stick" }));
        self.run("await is_stick_mounted");
    }

    pub fn pull_stick(&mut self) {
        self.ask("device_del", json!({ "id": "stick" }));
        self.run("await is_stick_gone");
        self.ask("blockdev-del", json!({ "node-name": "stick" }));
    }

    /// For a test that has failed: the logs, and the screen as a picture.
    fn describe(&mut self) {
        eprintln!("{}", fs::read_to_string(self.folder.path().join("console")).unwrap_or_default());
        if self.qemu.try_wait().is_ok_and(|status| status.is_some()) {
            return;
        }
        let mut ask = |script| self.attempt(script, PATIENCE / 20).unwrap_or_default();
        let pixels = ask("cat /sys/kernel/debug/panel/screen");
        let colours =
            pixels.chunks_exact(2).flat_map(|p| [p[0] & 0xf8, p[0] << 5 | p[1] >> 5 << 2, p[1] << 3]);
        let picture = built(&format!("{}.ppm", thread::current().name().unwrap_or("screen")));
        let _ = fs::write(&picture, b"P6 320 240 255\n".iter().copied().chain(colours).collect::<Vec<_>>());
        eprintln!("The screen is in {}", picture.display());
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        if thread::panicking() {
            self.describe();
        }
        let _ = self.qemu.kill().and_then(|()| self.qemu.wait());
    }
}
