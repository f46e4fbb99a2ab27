//! The `irmut` command: argument parsing and printing.

#![forbid(unsafe_code)]

mod about;
mod apply;
mod bench;
mod check;
mod checked;
mod examples;
mod files;
mod focus;
#[cfg(feature = "campaign")]
mod fuzz;
mod how;
mod internal;
mod jobs;
mod judged;
mod llvms;
mod mutate;
mod pace;
#[cfg(feature = "campaign")]
mod progress;
mod reduce;
mod replay;
mod report;
mod run;
mod second_run;
mod severity;
mod spellings;
mod status;
mod strategies;
mod subject;
mod survey;
mod tasks;
mod vprec;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::files::Inputs;

/// For our own data only. LLVM keeps the C library's allocator, so that a use after free does here
/// what it does in `opt`.
#[cfg(feature = "campaign")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds crashes and miscompiles in LLVM by mutating its IR
#[derive(Parser)]
#[command(name = "irmut", version = about::version(), after_help = examples::overview(), max_term_width = 110)]
struct Cli {
    /// Refuse input larger than this
    #[arg(long, global = true, value_name = "MIB", default_value_t = (irmut::ir::DEFAULT_SIZE_LIMIT >> 20) as u32)]
    size_limit: u32,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Fuzz LLVM, and leave distinct, reduced findings in a folder
    #[cfg(feature = "campaign")]
    #[command(after_help = examples::FUZZ)]
    Fuzz(fuzz::Args),
    /// List the mutation strategies
    Strategies(strategies::Args),
    /// Mutate a module
    #[command(after_help = examples::MUTATE)]
    Mutate(mutate::Args),
    /// Run a function in the oracle's interpreter
    #[command(after_help = examples::RUN)]
    Run(run::Args),
    /// Check that optimised code still means what its source meant
    #[command(after_help = examples::CHECK)]
    Check(check::Args),
    /// Run many mutants through LLVM's passes, without coverage, and group what is found
    #[command(after_help = examples::SURVEY)]
    Survey(survey::Args),
    /// Transform a whole module
    Apply(apply::Args),
    /// Cut a module that shows a bug down to the least IR and the one pass that show it
    #[command(after_help = examples::REDUCE)]
    Reduce(reduce::Args),
    /// Run files through LLVM's passes, and report those that show a bug
    #[command(after_help = examples::REPLAY)]
    Replay(replay::Args),
    /// Write a campaign's coverage, strategies and findings as one HTML page, or for another program
    #[command(after_help = examples::REPORT)]
    Report(report::Args),
    /// List the LLVMs on this machine, which --llvm can name
    Llvms(llvms::Args),
    /// Measure speed
    #[command(subcommand)]
    Bench(bench::Bench),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let cli = Cli::parse_from(spellings::respelt(std::env::args_os().collect()));
    let mut inputs = Inputs::new(cli.size_limit);
    let result = match cli.command {
        #[cfg(feature = "campaign")]
        Command::Fuzz(args) => fuzz::run(&args, cli.size_limit),
        Command::Strategies(args) => strategies::run(&args),
        Command::Mutate(args) => mutate::run(&args, &mut inputs),
        Command::Run(args) => run::run(&args, &mut inputs),
        Command::Check(args) => check::run(&args, &mut inputs),
        Command::Survey(args) => survey::run(&args, &mut inputs),
        Command::Apply(args) => apply::run(&args, &mut inputs),
        Command::Reduce(args) => reduce::run(&args, &mut inputs),
        Command::Replay(args) => replay::run(&args, &mut inputs),
        Command::Report(args) => report::run(&args),
        Command::Llvms(args) => llvms::run(&args),
        Command::Bench(bench) => bench::run(&bench, &mut inputs),
        Command::Completions { shell } => about::completions(shell, Cli::command()),
    };
    let status = result.unwrap_or_else(|failure| {
        files::note(&failure.message);
        failure.status
    });
    ExitCode::from(status as u8)
}
