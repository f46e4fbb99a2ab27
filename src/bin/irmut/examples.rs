//! What `--help` shows below the flags.

use crate::status::HELP;

pub fn overview() -> String {
    format!(
        "Examples:
  irmut fuzz --time 60                              Fuzz the built-in LLVM for a minute
  irmut fuzz --llvm ~/llvm-project/build            Fuzz your own
  git diff main | irmut fuzz --diff - --llvm build --baseline build-main --time 60
                                                    Check a patch
  irmut check test.ll --passes instcombine          Check one file

{HELP}"
    )
}

#[cfg(feature = "campaign")]
pub const FUZZ: &str = "Examples:
  irmut fuzz --time 600 --min-severity crash        All of LLVM, showing wrong values and crashes
  irmut fuzz --passes gvn --llvm 23 --baseline 22   One pass, labelling what is new in 23
  irmut fuzz llvm/test/Transforms/LICM              Around these tests, as their RUN lines say
  irmut fuzz --codegen --mtriple aarch64            A back end, running its code under qemu
  irmut fuzz ir/ --within-seeds --known irmut-out   A nightly on what your front end emits";

pub const CHECK: &str = "Examples:
  irmut check test.ll --passes 'default<O2>'        Run the passes, and compare
  irmut check before.ll after.ll                    Compare two modules
  irmut check program.ll --passes 'default<O2>' --args 'one two'
                                                    A program, on its command line
  irmut check pair.ll                               Compare @tgt with @src
  irmut check llvm/test/Transforms/GVN              Every test, as its RUN lines say";

pub const REDUCE: &str = "Examples:
  irmut reduce big.ll --passes 'default<O2>' -o small.ll
  irmut reduce big.ll --llvm build --out-dir out    Also write a report, a lit test and a pair";

pub const REPLAY: &str = "Examples:
  irmut replay irmut-out --llvm build               Which findings still fire?
  irmut replay irmut-out --llvm 21 --llvm 23        A table of what fires where";

pub const REPORT: &str = "Examples:
  irmut report irmut-out                            Writes irmut-out/report.html
  irmut report irmut-out --markdown                 A comment for a pull request
  irmut report out-* --junit -o irmut.xml           Several campaigns, for a CI system";

pub const MUTATE: &str = "Example:
  irmut mutate test.ll --seed 7";

pub const RUN: &str = "Examples:
  irmut run test.ll --args '1, -0.0'
  irmut run program.ll --function main --args 'one two'";

pub const SURVEY: &str = "Example:
  irmut survey --passes instcombine --count 1000";
