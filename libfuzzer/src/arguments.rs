//! libFuzzer's command line: the defaults that IR needs, and what a report must know of it.

use std::ffi::{CStr, CString, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use irmut_run::ToolFlags;

use crate::shell;

/// These flags go first, so the user's own flags win.
const DEFAULTS: [&CStr; 4] = [
    // An empty module is already 1.4 KiB, and a seed that is cut short is junk.
    c"-max_len=1048576",
    c"-timeout=20",
    // Both learn from features that an input reaches again, and a block fires only once.
    c"-entropic=0",
    c"-reduce_inputs=0",
];

/// What follows this is not for libFuzzer.
const END_OF_FLAGS: &[u8] = b"-ignore_remaining_args=1";

/// The program, and then its arguments.
pub struct Arguments(Vec<CString>);

impl Arguments {
    /// Puts the defaults into the command line that libFuzzer is about to read.
    ///
    /// # Safety
    /// The pointers must be those that `LLVMFuzzerInitialize` was given.
    pub unsafe fn extend(argc: *mut c_int, argv: *mut *mut *mut c_char) -> Result<Self, String> {
        // SAFETY: the caller's promise.
        let mut words: Vec<_> = unsafe {
            std::slice::from_raw_parts(*argv, *argc as usize)
                .iter()
                .map(|&word| CStr::from_ptr(word).to_owned())
                .collect()
        };
        // The minimiser sets the length itself, and fails an assertion if it has been given one.
        let minimizes = Self(words.clone()).has_any(&["-minimize_crash=", "-minimize_crash_internal_step="]);
        let fits = |flag: &&CStr| !(minimizes && flag.to_bytes().starts_with(b"-max_len="));
        words.splice(1..1, DEFAULTS.into_iter().filter(fits).map(CStr::to_owned));
        let arguments = Self(words).with_paths_for_libfuzzer();
        let words =
            if arguments.runs_itself_again() { arguments.fit_for_a_shell()? } else { arguments.0.clone() };
        let list: Vec<_> = words.into_iter().map(CString::into_raw).chain([std::ptr::null_mut()]).collect();
        // SAFETY: the caller's promise. The new list and its strings are leaked.
        unsafe { (*argc, *argv) = (list.len() as c_int - 1, list.leak().as_mut_ptr()) };
        Ok(arguments)
    }

    /// cargo-fuzz puts the corpus at the very end, where libFuzzer would not look for it.
    fn with_paths_for_libfuzzer(mut self) -> Self {
        let end_of_flags = 1 + self.words().count();
        let is_path = |word: &CString| Path::new(OsStr::from_bytes(word.to_bytes())).exists();
        while ToolFlags::parse(self.tool_options().iter().map(String::as_str)).is_err()
            && self.0.last().is_some_and(is_path)
        {
            self.0[end_of_flags..].rotate_right(1);
        }
        self
    }

    fn fit_for_a_shell(&self) -> Result<Vec<CString>, String> {
        let for_libfuzzer = 1..=self.words().count();
        let fit = |(position, word): (usize, &CString)| {
            let word = word.to_bytes();
            let fit =
                if for_libfuzzer.contains(&position) { shell::renamed(word)? } else { shell::quoted(word) };
            CString::new(fit).map_err(|error| error.to_string())
        };
        self.0.iter().enumerate().map(fit).collect()
    }

    fn words(&self) -> impl Iterator<Item = &[u8]> {
        self.0[1..].iter().map(|word| word.to_bytes()).take_while(|word| *word != END_OF_FLAGS)
    }

    /// The name that the program was started by, without its folder.
    pub fn program_name(&self) -> String {
        self.0[0].to_string_lossy().rsplit('/').next().unwrap_or_default().to_owned()
    }

    /// The words after `-ignore_remaining_args=1`.
    pub fn tool_options(&self) -> Vec<String> {
        let rest = self.0.iter().skip_while(|word| word.to_bytes() != END_OF_FLAGS).skip(1);
        rest.map(|word| word.to_string_lossy().into_owned()).collect()
    }

    fn flag(&self, prefix: &str) -> Option<&OsStr> {
        self.words().filter_map(|word| word.strip_prefix(prefix.as_bytes())).last().map(OsStr::from_bytes)
    }

    /// The seconds after which libFuzzer ends a run; `None` if it never does.
    pub fn timeout(&self) -> Option<u64> {
        self.flag("-timeout=")?.to_str()?.parse().ok().filter(|&seconds| seconds > 0)
    }

    /// Whether this process only starts others, as under `-fork`, `-jobs` and `-merge`.
    pub fn is_supervisor(&self) -> bool {
        self.has_any(&["-fork=", "-jobs=", "-merge=", "-set_cover_merge="])
            && !self.has_any(&["-merge_inner="])
    }

    fn runs_itself_again(&self) -> bool {
        self.is_supervisor() || self.has_any(&["-minimize_crash=", "-cleanse_crash="])
    }

    fn has_any(&self, switches: &[&str]) -> bool {
        switches.iter().any(|prefix| self.flag(prefix).is_some_and(|value| value != "0"))
    }

    /// The files to replay; none when fuzzing or merging folders.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let paths = self
            .words()
            .filter(|word| !word.starts_with(b"-"))
            .map(|word| PathBuf::from(OsStr::from_bytes(word)));
        paths.filter(|path| path.is_file())
    }

    /// Where `input` is stored, or where libFuzzer is about to store it as a `crash` or `timeout`.
    pub fn file_of(&self, input: &[u8], artifact_kind: &str) -> PathBuf {
        let replayed = self.files().find(|file| std::fs::read(file).is_ok_and(|bytes| bytes == input));
        let file = replayed.or(self.flag("-exact_artifact_path=").map(PathBuf::from)).unwrap_or_else(|| {
            let mut path = self.flag("-artifact_prefix=").unwrap_or_default().to_owned();
            path.push(format!("{artifact_kind}-{}", sha1_smol::Sha1::from(input).digest()));
            path.into()
        });
        shell::real_path(file)
    }
}
