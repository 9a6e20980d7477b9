//! The build script: turns the Rust plan types into a C++ header and compiles the kernels with it.
//!
//! Each program gives an sm_87 cubin (Orin), an sm_90 cubin (Hopper) and PTX for anything newer.
//! Without a CUDA compiler the images are empty, and the instrument says so when it starts.

mod nvrtc;

use nvrtc::Nvrtc;
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

const PROGRAMS: [&str; 3] = ["instrument", "baselines", "faults"];
const ARCHITECTURES: [&str; 2] = ["sm_87", "sm_90"];

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    println!("cargo::rerun-if-changed=kernels");
    // The factory's files are embedded, and the compiler would not notice a new one.
    println!("cargo::rerun-if-changed=image/sounds");
    println!("cargo::rerun-if-changed=image/format-1-sounds");
    println!("cargo::rerun-if-changed=image/performances");
    write_plan_header(&out.join("plan.h"));
    compile_kernels(&out);
    find_test_corpus();
}

/// The types and constants of every `plan.rs`, and the registry's numbers, go into one header, so that the two sides cannot disagree.
fn write_plan_header(header: &Path) {
    let mut config = cbindgen::Config { no_includes: true, pragma_once: true, ..Default::default() };
    config.layout.aligned_n = Some("__align__".into());
    let mut folders = vec![PathBuf::from("src/engine")];
    folders
        .extend(fs::read_dir("src/engine").expect("src/engine exists").flatten().map(|entry| entry.path()));
    folders.sort();
    let mut sources = Vec::new();
    let plans = folders.iter().map(|folder| folder.join("plan.rs")).filter(|source| source.is_file());
    for source in plans.chain([PathBuf::from("src/engine/registry.rs")]) {
        println!("cargo::rerun-if-changed={}", source.display());
        let text = fs::read_to_string(&source).expect("a plan file is readable");
        let declared =
            |line: &str| line.strip_prefix("pub struct ").or(line.strip_prefix("pub enum ")).map(first_word);
        config.export.include.extend(text.lines().filter_map(declared));
        sources.push(source);
    }
    let builder =
        sources.iter().fold(cbindgen::Builder::new().with_config(config), |b, source| b.with_src(source));
    builder.generate().expect("the plan files parse").write_to_file(header);
}

fn first_word(text: &str) -> String {
    text.chars().take_while(char::is_ascii_alphanumeric).collect()
}

fn compile_kernels(out: &Path) {
    println!("cargo::rerun-if-env-changed=TUTTI_NVRTC");
    let compiler = Nvrtc::find();
    if compiler.is_none() {
        println!(
            "cargo::warning=no CUDA compiler (NVRTC) found: this build has no GPU code. `make setup` installs one."
        );
    }
    thread::scope(|scope| {
        for (program, architecture) in PROGRAMS.iter().flat_map(|p| ARCHITECTURES.map(|a| (p, a))) {
            let compiler = compiler.as_ref();
            scope.spawn(move || {
                let source = format!("kernels/{program}.cu");
                let built =
                    compiler.map(|nvrtc| nvrtc.compile(&source, architecture, out)).unwrap_or_default();
                for (extension, bytes) in [("cubin", built.cubin), ("ptx", built.ptx), ("log", built.log)] {
                    fs::write(out.join(format!("{program}.{architecture}.{extension}")), bytes)
                        .expect("OUT_DIR is writable");
                }
            });
        }
    });
    println!("cargo::rustc-check-cfg=cfg(has_kernels)");
    if compiler.is_some() {
        println!("cargo::rustc-cfg=has_kernels");
    }
}

/// Tests that read other people's files are compiled as ignored where there are none.
fn find_test_corpus() {
    println!("cargo::rerun-if-env-changed=TUTTI_CORPUS");
    println!("cargo::rustc-check-cfg=cfg(has_corpus)");
    let folder = env::var_os("TUTTI_CORPUS").unwrap_or("../shared/corpus".into());
    if let Ok(folder) = fs::canonicalize(folder) {
        println!("cargo::rustc-cfg=has_corpus");
        println!("cargo::rustc-env=TUTTI_CORPUS={}", folder.display());
    }
}
