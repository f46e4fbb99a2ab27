//! How many mutants a second are made, compiled at `-O2`, run and judged, beside what compiling alone takes.
//! All times are processor time, the emulator's included.

use std::collections::HashMap;
use std::time::Duration;

use irmut::ir::{Codegen, Template};
use irmut::{MutateError, Mutator};
use irmut_process::Limits;
use irmut_process::child;
use irmut_run::{Harness, Job, Probe};

const TARGETS: [(&str, &str); 3] =
    [("x86_64-linux-gnu", ""), ("aarch64-linux-gnu", ""), ("riscv64-linux-gnu", "+m,+a,+f,+d,+v")];
const MUTANTS: u64 = 1000;
const STEPS: usize = 3;
/// For one mutant. One that crashes or hangs LLVM is left out.
const LIMITS: Limits = Limits { time: Duration::from_secs(1), memory_bytes: 2 << 30 };

/// The processor time of a process or thread, in seconds.
fn used_by(who: &str) -> f64 {
    let figures = std::fs::read_to_string(format!("/proc/{who}/schedstat")).unwrap_or_default();
    figures.split(' ').next().and_then(|nanos| nanos.parse().ok()).unwrap_or(0.0) / 1e9
}

fn now() -> f64 {
    cpu_time::ThreadTime::now().as_duration().as_secs_f64()
}

/// The seconds that LLVM took for the function, and for its caller.
#[derive(Default)]
struct InLlvm([f64; 2]);

impl Probe for InLlvm {
    fn begin(&mut self) {
        self.0[0] -= now();
    }

    fn end(&mut self) {
        self.0[0] += now();
    }

    fn compiling_caller(&mut self, starts: bool) {
        self.0[1] += if starts { -now() } else { now() };
    }
}

/// Returns the seconds for the function, for its caller, and in all.
fn try_one(number: u64, mutator: &mut Mutator, harness: &mut Harness) -> Result<[f64; 3], MutateError> {
    let (start, mut in_llvm) = (now(), InLlvm::default());
    let seed = irmut_corpus::SEEDS[number as usize % irmut_corpus::SEEDS.len()].text;
    let mut parent = Template::new(seed.as_bytes().into(), Some(harness.target().clone()));
    let unchanged = mutator.repeat(&mut parent, None, &[])?;
    let mutant = mutator.extend(unchanged, &mut parent, None, number, STEPS)?;
    if !harness.takes(&mutant.module) || harness.run_module(mutant.module, &mut in_llvm).is_err() {
        return Err(MutateError::NothingApplies);
    }
    Ok([in_llvm.0[0], in_llvm.0[1], now() - start])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("target             mutants  a second  compiling alone  callers  outside LLVM");
    for (triple, features) in TARGETS {
        let codegen = Codegen { features: features.to_owned(), ..Codegen::default() };
        let job = Job { triple: Some(triple.to_owned()), ..Job::default().with_codegen(codegen) };
        let (mut harness, mut mutator) = (Harness::new(&job)?, Mutator::new(irmut::registry())?);
        harness.limits_on_running().iter().for_each(|limit| eprintln!("{limit}"));
        mutator.set_for_back_end(true);
        mutator.set_scalable_vectors(harness.takes_scalable_vectors());

        let (mut next, mut count, mut sums, mut runners) = (0, 0.0, [0.0; 3], HashMap::new());
        while next < MUTANTS {
            let answer = child::run(LIMITS, |parent| {
                for number in next..MUTANTS {
                    irmut_process::restart_clock(LIMITS.time);
                    let times = try_one(number, &mut mutator, &mut harness).ok();
                    let children = std::fs::read_to_string("/proc/thread-self/children").unwrap_or_default();
                    let used = |id: &str| (id.to_owned(), used_by(id));
                    parent.send(&(times, Vec::from_iter(children.split_whitespace().map(used))));
                }
            })?;
            next += answer.messages.len() as u64 + 1;
            for (times, used) in answer.messages {
                runners.extend(used);
                sums.iter_mut().zip(times.unwrap_or_default()).for_each(|(sum, time)| *sum += time);
                count += f64::from(times.is_some());
            }
        }
        let [functions, callers, own] = sums;
        let all = own + runners.values().sum::<f64>();
        let percent = |part: f64| 100.0 * part / all;
        println!(
            "{triple:<18} {count:>7} {:>9.0} {:>16.0} {:>7.0}% {:>12.0}%",
            count / all,
            count / functions,
            percent(callers),
            percent(all - functions - callers)
        );
    }
    Ok(())
}
