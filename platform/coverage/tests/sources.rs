//! Each source of coverage, on a small C library built for the purpose.

use std::ffi::{CString, c_int};
use std::process::Command;

use irmut_coverage::{Coverage, Ledger, Unavailable};

const SOURCE: &str = "int classify(int x) { if (x < 0) return 1; if (x > 9) return 2; return 3; }
    static char *first, *end;
    #define BARE __attribute__((no_sanitize(\"coverage\"), visibility(\"protected\")))
    BARE void __sanitizer_cov_8bit_counters_init(char *a, char *b) { first = a; end = b; }
    BARE int hits(int unused) { int n = 0; for (char *c = first; c != end; ++c) n += *c; return n; }";

type Entry = extern "C" fn(c_int) -> c_int;

/// Loads the library, and returns `classify` and `hits`.
fn load(flags: &[&str]) -> [Entry; 2] {
    let folder = tempfile::tempdir().unwrap();
    let (source, library) = (folder.path().join("a.c"), folder.path().join("a.so"));
    std::fs::write(&source, SOURCE).unwrap();
    let built = Command::new("clang-22")
        .args(["-O0", "-shared", "-fPIC", "-o"])
        .args([&library, &source])
        .args(flags)
        .status();
    assert!(built.expect("clang-22 is needed; `make test` installs it").success());
    let path = CString::new(library.to_str().unwrap()).unwrap();
    // Coverage reads the file later.
    FOLDER.set(Some(folder));
    // SAFETY: both symbols are functions of this type, in a library that is never unloaded.
    unsafe {
        let handle = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        assert!(!handle.is_null());
        [c"classify", c"hits"].map(|name| std::mem::transmute::<_, Entry>(libc::dlsym(handle, name.as_ptr())))
    }
}

thread_local!(static FOLDER: std::cell::Cell<Option<tempfile::TempDir>> = const { std::cell::Cell::new(None) });

fn features(coverage: &mut Coverage, run: impl FnOnce(&mut Coverage)) -> usize {
    coverage.begin();
    run(coverage);
    coverage.end();
    coverage.take_features().len()
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_block_counts_once_and_only_inside_a_run() {
    let [classify, _] = load(&[]);
    let mut coverage = Coverage::start(&[], classify as usize);
    assert!(coverage.to_string().contains("breakpoints"), "{coverage}");
    assert!(features(&mut coverage, |_| assert_eq!(classify(-1), 1)) > 0);
    assert_eq!(features(&mut coverage, |_| assert_eq!(classify(-2), 1)), 0);

    assert_eq!(classify(10), 2);
    assert_eq!(features(&mut coverage, |_| assert_eq!(classify(-1), 1)), 0, "credited with outside code");
    let is_credited = (0..1000).any(|_| features(&mut coverage, |_| assert_eq!(classify(10), 2)) > 0);
    assert!(is_credited, "outside code was lost for good");
    // Breakpoints can be set only once in a process.
    finds_sought_features_again(&mut coverage, classify);
}

/// `classify` must not yet have been given a digit.
fn finds_sought_features_again(coverage: &mut Coverage, classify: Entry) {
    let ledger = Ledger::new().unwrap();
    let mut claim = |argument, sought: &[u32]| {
        coverage.begin();
        coverage.renew(sought);
        classify(argument);
        coverage.end();
        coverage.claim(&ledger, sought)
    };
    claim(10, &[]);
    let of_digits = claim(5, &[]).new;
    assert!(!of_digits.is_empty() && ledger.frontier(&of_digits) > 0);
    let (again, other) = (claim(6, &of_digits), claim(11, &of_digits));
    assert_eq!((again.new.len(), again.missed, other.missed), (0, 0, of_digits.len()));
}

#[test]
fn sanitizer_counters_are_preferred_and_hold_only_the_run() {
    let [classify, hits] = load(&["-fsanitize-coverage=inline-8bit-counters", "-fno-sanitize-link-runtime"]);
    let mut coverage = Coverage::start(&[], classify as usize);
    assert!(coverage.to_string().contains("sanitizer counters"), "{coverage}");
    classify(5);
    let of_one_call = hits(0);
    coverage.begin();
    classify(5);
    coverage.end();
    classify(-1);
    coverage.take_features();
    assert!(of_one_call > 0 && hits(0) == of_one_call);
    finds_sought_features_again(&mut coverage, classify);
}

#[test]
fn the_fallback_names_its_cause_and_counts_pairs_of_passes() {
    let in_this_program = Coverage::start(&[], load as *const () as usize);
    assert!(in_this_program.to_string().contains("falling back"), "{in_this_program}");
    let mut coverage = Coverage::of_passes(Unavailable::Traced);
    assert!(coverage.to_string().contains("debugger"));
    let mut run = |passes: &[&str]| {
        features(&mut coverage, |coverage| passes.iter().for_each(|pass| coverage.pass_changed(pass)))
    };
    assert_eq!([run(&["a", "b"]), run(&["a", "b"]), run(&["b", "a"]), run(&[])], [2, 0, 2, 0]);
}
