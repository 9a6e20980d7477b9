//! NVIDIA's compiler as a library. It is part of every CUDA toolkit and also installs alone, with pip.

use libloading::Library;
use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::{env, fs, ptr};

type Program = *mut c_void;
type Texts = *const *const c_char;

pub struct Nvrtc {
    library: Library,
    _builtins: Vec<Library>,
}

#[derive(Default)]
pub struct Built {
    pub cubin: Vec<u8>,
    pub ptx: Vec<u8>,
    /// The assembler's report of registers and spills.
    pub log: Vec<u8>,
}

impl Nvrtc {
    /// Looks in `TUTTI_NVRTC` if that is set; otherwise where `make setup` installs, then in a toolkit.
    /// Ours comes first because it is CUDA 12.6, the newest whose code JetPack 6 can load.
    pub fn find() -> Option<Self> {
        if let Some(folder) = env::var_os("TUTTI_NVRTC") {
            return Self::load(Path::new(&folder));
        }
        let ours = env::home_dir().unwrap_or_default().join(".cache/tutti/nvrtc/nvidia/cuda_nvrtc/lib");
        let toolkit =
            PathBuf::from(env::var_os("CUDA_HOME").unwrap_or("/usr/local/cuda".into())).join("lib64");
        let system = PathBuf::from(format!("/usr/lib/{}-linux-gnu", env::consts::ARCH));
        [ours, toolkit, system].iter().find_map(|folder| Self::load(folder))
    }

    fn load(folder: &Path) -> Option<Self> {
        let open = |prefix: &str| -> Vec<Library> {
            let files = fs::read_dir(folder).into_iter().flatten().flatten();
            let named = files.filter(|file| file.file_name().to_string_lossy().starts_with(prefix));
            // SAFETY: NVIDIA's libraries have no load-time requirements.
            named.filter_map(|file| unsafe { Library::new(file.path()) }.ok()).collect()
        };
        // The compiler asks for its built-ins by bare name, which resolves only if they are loaded already.
        let builtins = open("libnvrtc-builtins.so");
        Some(Self { library: open("libnvrtc.so").pop()?, _builtins: builtins })
    }

    /// Compiles one source file. Panics with the compiler's messages if it has errors or warnings.
    pub fn compile(&self, source: &str, architecture: &str, generated: &Path) -> Built {
        let c_string = |text: &str| CString::new(text).expect("no NUL in a source or option");
        let (name, text) =
            (c_string(source), c_string(&fs::read_to_string(source).expect("the source is readable")));
        let options = [
            &format!("--gpu-architecture={architecture}"),
            &format!("--include-path={}", generated.display()),
            "--include-path=kernels",
            "--std=c++17",
            "--ptxas-options=--verbose",
            // Only an explicit fmaf fuses, so arithmetic that must match the CPU's bit for bit can.
            "--fmad=false",
            "--ftz=true",
        ]
        .map(c_string);
        let pointers = options.each_ref().map(|option| option.as_ptr());
        type Create =
            unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, c_int, Texts, Texts) -> c_int;
        type Compile = unsafe extern "C" fn(Program, c_int, Texts) -> c_int;
        let mut program = ptr::null_mut();
        // SAFETY: the signatures are those of nvrtc.h, and every string outlives the calls.
        let status = unsafe {
            self.symbol::<Create>("CreateProgram")(
                &mut program,
                text.as_ptr(),
                name.as_ptr(),
                0,
                ptr::null(),
                ptr::null(),
            );
            self.symbol::<Compile>("CompileProgram")(program, pointers.len() as c_int, pointers.as_ptr())
        };
        let mut log = self.result(program, "ProgramLog");
        log.pop();
        let messages = String::from_utf8_lossy(&log);
        assert!(status == 0 && !messages.contains("warning"), "{source} for {architecture}:\n{messages}");
        Built { cubin: self.result(program, "CUBIN"), ptx: self.result(program, "PTX"), log }
    }

    fn result(&self, program: Program, what: &str) -> Vec<u8> {
        type Size = unsafe extern "C" fn(Program, *mut usize) -> c_int;
        type Fetch = unsafe extern "C" fn(Program, *mut u8) -> c_int;
        let mut size = 0;
        // SAFETY: the signatures are those of nvrtc.h, and the buffer has the size that the library asked for.
        unsafe {
            self.symbol::<Size>(&format!("Get{what}Size"))(program, &mut size);
            let mut bytes = vec![0; size];
            self.symbol::<Fetch>(&format!("Get{what}"))(program, bytes.as_mut_ptr());
            bytes
        }
    }

    /// # Safety
    /// `F` must be the function's real type.
    unsafe fn symbol<F: Copy>(&self, name: &str) -> F {
        // SAFETY: the caller vouches for the type.
        *unsafe { self.library.get::<F>(format!("nvrtc{name}").as_bytes()) }.expect("NVRTC 11.4 or newer")
    }
}
