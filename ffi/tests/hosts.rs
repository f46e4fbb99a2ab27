//! The libraries in real fuzzers: a C++ host under libFuzzer, and the same host under `afl-fuzz`.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use irmut_ir::{Module, llvm_tool};
use irmut_mutator::{LLVMFuzzerCustomCrossOver, LLVMFuzzerCustomMutator};
use tempfile::TempDir;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");
const ACTIVE: &str = "is active under";
const RENAME: &str = "-DLLVMFuzzerCustomMutator=LLVMFuzzerOwnMutator";
const ADD: &str = "define i8 @f(i8 %x) { %y = add i8 %x, 1\n ret i8 %y }";

/// Cargo leaves it beside the tests.
fn library(extension: &str) -> String {
    let path = std::env::current_exe().unwrap().with_file_name("libirmut_mutator").with_extension(extension);
    path.display().to_string()
}

fn log_of(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; try `make test`"));
    assert!(output.status.success(), "{command:?}: {}", log_of(&output));
    log_of(&output)
}

fn llvm_config(option: &str) -> String {
    succeed(Command::new(llvm_tool("llvm-config")).arg(option)).trim().to_owned()
}

/// The contents of its files, each of which must be valid bitcode.
fn valid_modules(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let check = |path: PathBuf| {
        let bytes = std::fs::read(&path).unwrap();
        assert!(bytes.starts_with(b"BC") && Module::parse(&bytes).is_ok(), "{}", path.display());
        (path.display().to_string(), bytes)
    };
    paths.filter(|path| path.is_file()).map(check).collect()
}

/// The names of those that were applied.
fn strategies_that_ran(stats: &Path) -> Vec<String> {
    let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(stats).unwrap()).unwrap();
    let strategies = stats["strategies"].as_object().unwrap().iter();
    strategies
        .filter(|(_, counts)| counts["applied"].as_u64() > Some(0))
        .map(|(name, _)| name.clone())
        .collect()
}

struct Host(TempDir);

impl Host {
    fn compile(compiler: &str, flags: &[&str]) -> Self {
        let host = Self(TempDir::new().unwrap());
        let (headers, libraries) = (llvm_config("--includedir"), llvm_config("--libdir"));
        let mut command = host.command(compiler);
        command.args(["-std=c++17", "-fsanitize=fuzzer", "-w", "-o", "host", "-I", &headers]);
        command.args([format!("-I{CRATE}/include"), format!("{CRATE}/tests/host/host.cpp")]).args(flags);
        succeed(command.args(["-L", &libraries, "-lLLVM", &format!("-Wl,-rpath,{libraries}")]));
        host
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0);
        command
    }

    fn libfuzzer(&self, flags: &[&str]) -> Command {
        std::fs::create_dir_all(self.path("corpus")).unwrap();
        let mut command = self.command(self.path("host"));
        command.env("IRMUT_STATS", "stats.json").args(["-seed=1", "-runs=600", "corpus"]).args(flags);
        command
    }

    fn assert_fuzzes_with_irmut(&self) {
        let log = succeed(&mut self.libfuzzer(&["-max_len=2000"]));
        assert!(log.matches(ACTIVE).count() == 1 && !log.contains("host's own"), "{log}");
        assert!(log.contains("CustomCrossOver"), "{log}");
        assert!(strategies_that_ran(&self.path("stats.json")).len() > 25);
        let corpus = valid_modules(&self.path("corpus"));
        assert!(corpus.len() > 20 && corpus.iter().all(|(_, bytes)| bytes.len() <= 2000));
    }
}

#[test]
fn the_shared_library_replaces_the_hosts_mutator_and_takes_settings() {
    let host = Host::compile(&llvm_tool("clang++"), &[RENAME, "-Wl,--no-as-needed", &library("so")]);
    host.assert_fuzzes_with_irmut();

    succeed(host.libfuzzer(&[]).env("IRMUT_STRATEGIES", "opcode,constant"));
    assert_eq!(strategies_that_ran(&host.path("stats.json")), ["constant", "opcode"]);

    let refused = host.libfuzzer(&[]).env("IRMUT_STRATEGIES", "nope").output().unwrap();
    assert!(!refused.status.success() && log_of(&refused).contains("irmut: unknown strategy \"nope\""));

    std::fs::remove_dir_all(host.path("corpus")).unwrap();
    let log = succeed(&mut host.libfuzzer(&["-max_len=1000", "-runs=5"]));
    assert_eq!(log.matches("no bitcode fits in 1000 bytes").count(), 1, "{log}");
}

#[test]
fn the_static_library_replaces_the_hosts_mutator() {
    let hooks = "-Wl,-u,LLVMFuzzerCustomMutator,-u,LLVMFuzzerCustomCrossOver";
    Host::compile(&llvm_tool("clang++"), &[RENAME, hooks, &library("a")]).assert_fuzzes_with_irmut();
}

#[test]
fn the_cmake_recipe_works_with_llvm_linked_statically() {
    let host = Host(TempDir::new().unwrap());
    succeed(host.command("cmake").arg(format!("{CRATE}/tests/host")).args([
        format!("-DLLVM_DIR={}", llvm_config("--cmakedir")),
        format!("-DCMAKE_C_COMPILER={}", llvm_tool("clang")),
        format!("-DCMAKE_CXX_COMPILER={}", llvm_tool("clang++")),
        format!("-DARCHIVE={}", library("a")),
    ]));
    succeed(host.command("cmake").args(["--build", "."]));
    let needed = succeed(host.command("ldd").arg("host"));
    assert!(needed.contains("libc.so") && !needed.contains("LLVM"), "{needed}");
    host.assert_fuzzes_with_irmut();
}

#[test]
fn a_plain_link_keeps_the_hosts_mutator_and_irmut_stays_silent() {
    let host = Host::compile(&llvm_tool("clang++"), &[&library("so")]);
    let log = succeed(&mut host.libfuzzer(&["-cross_over=0"]));
    assert!(log.contains("host's own") && !log.contains("irmut: "), "{log}");
}

#[test]
fn a_pair_of_afl_fuzzers_queues_only_valid_modules() {
    let host = Host::compile("afl-clang-fast++", &[]);
    std::fs::create_dir(host.path("in")).unwrap();
    std::fs::write(host.path("in/add.bc"), Module::parse(ADD).unwrap().to_bitcode()).unwrap();
    let fuzzers = [("-M", "main"), ("-S", "second")].map(|(role, name)| {
        let mut command = host.command("afl-fuzz");
        // This one has AFL++ cut whatever is longer.
        command.args((name == "second").then_some("-G2001"));
        command.args([
            role, name, "-i", "in", "-o", "out", "-s", "1", "-E", "4000", "-t", "20000", "--", "./host",
        ]);
        command.env("AFL_CUSTOM_MUTATOR_LIBRARY", library("so")).env("IRMUT_STATS", format!("{name}.json"));
        // The last three let it start on a machine that is busy, or not tuned for fuzzing.
        let switches = [
            "CUSTOM_MUTATOR_ONLY",
            "NO_UI",
            "NO_AFFINITY",
            "SKIP_CPUFREQ",
            "I_DONT_CARE_ABOUT_MISSING_CRASHES",
        ];
        command.envs(switches.map(|switch| (format!("AFL_{switch}"), "1")));
        (name, command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    });
    for (name, fuzzer) in fuzzers {
        let output = fuzzer.wait_with_output().unwrap();
        assert!(
            output.status.success() && log_of(&output).matches(ACTIVE).count() == 1,
            "{}",
            log_of(&output)
        );
        let queue = valid_modules(&host.path(&format!("out/{name}/queue")));
        assert!(queue.iter().filter(|(file, _)| file.contains(",irmut:")).count() > 10, "{name}");
        // The host aborts on what is not valid.
        assert_eq!(std::fs::read_dir(host.path(&format!("out/{name}/crashes"))).unwrap().count(), 0);
        assert!(strategies_that_ran(&host.path(&format!("{name}.json"))).len() > 25);
    }
}

/// Both hooks' results, from a buffer whose bytes after `max_size` are checked to be untouched.
fn mutants(input: &[u8], max_size: usize, seed: u32) -> [Vec<u8>; 2] {
    [false, true].map(|crosses_over| {
        let before = [input, &vec![0xA5; max_size + 64]].concat();
        let mut buffer = before.clone();
        let (data, size) = (buffer.as_mut_ptr(), input.len());
        // SAFETY: the buffer is larger than both sizes.
        let size = unsafe {
            match crosses_over {
                true => LLVMFuzzerCustomCrossOver(
                    input.as_ptr(),
                    size,
                    ADD.as_ptr(),
                    ADD.len(),
                    data,
                    max_size,
                    seed,
                ),
                false => LLVMFuzzerCustomMutator(data, size, max_size, seed),
            }
        };
        assert!(size <= max_size && buffer[size..] == before[size..]);
        buffer[..size].to_vec()
    })
}

#[test]
fn the_hooks_repeat_themselves_and_stay_within_any_size_for_any_input() {
    let stores: String = (0..700).map(|n| format!("store i32 {n}, ptr %p\n")).collect();
    let large =
        Module::parse(format!("define void @large(ptr %p) {{ {stores} ret void }}")).unwrap().to_bitcode();
    for input in [&b""[..], b"\n", b"junk", &large[..900], ADD.as_bytes(), &large] {
        for (seed, max_size) in (0..).zip([0, 1, 1000, 1700, 2000, 4096, 1 << 16]) {
            let made = mutants(input, max_size, seed);
            assert_eq!(made, mutants(input, max_size, seed));
            for mutant in made {
                assert_eq!(mutant.is_empty(), max_size < 1700);
                assert!(Module::parse(mutant).is_ok());
            }
        }
    }
    let is_cut_down =
        |seed| Module::parse(&mutants(&large, 3000, seed)[0]).unwrap().function("large").is_some();
    assert!((0..20).filter(|&seed| is_cut_down(seed)).count() >= 14);
}
