//! Inputs that are many, large or slow. `benches/size` has the times.

use std::collections::BTreeSet;
use std::fs;

use irmut::ir::Module;

use crate::common::running::{Running, stat};
use crate::common::{ADD, irmut, text};
use crate::{HARMLESS, people};

/// A function that no edit of the reducer takes long to make smaller, and that takes many of them.
fn many_blocks(blocks: usize) -> String {
    let block =
        |n| format!("b{n}: store volatile i32 {n}, ptr %p\n br i1 %c, label %b{}, label %end\n", n + 1);
    let blocks: String = (0..blocks).map(block).chain([format!("b{blocks}: br label %end\n")]).collect();
    format!("define void @f(ptr %p, i1 %c) {{\n{blocks}end: ret void }}")
}

#[test]
fn an_interrupted_reduction_writes_the_best_so_far() {
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["in.ll", "out.ll"].map(|name| folder.path().join(name));
    fs::write(&input, many_blocks(4000)).unwrap();
    let mut reduce =
        Running::after("", &["reduce", text(&input), "--passes=trigger-crash-function", "-o", text(&output)]);
    // Each edit that is kept takes a child.
    let mut seen = BTreeSet::new();
    reduce.wait_until("it has kept some edits", |reduce| {
        seen.extend(reduce.child());
        seen.len() >= 6
    });
    reduce.stop("-INT").said(1, &["; interrupted"]);
    assert_eq!(irmut(&["replay", text(&output)], "").status, Some(1));
}

#[test]
fn a_reduction_with_no_time_left_runs_nothing_after_its_first_check() {
    let ran = irmut(&["reduce", "-", "--passes=sroa,trigger-crash-function", "--time=0"], ADD);
    assert!(ran.status == Some(1) && ran.stdout.starts_with("; passes: sroa,trigger"), "{}", ran.stdout);
    assert!(ran.stderr.contains("stopped by --time") && Module::parse(&ran.stdout).is_ok());
}

#[test]
fn seeds_are_read_within_the_time_and_one_that_kills_the_reader_costs_only_itself() {
    let folder = tempfile::tempdir().unwrap();
    let [out, seeds] = ["out", "seeds"].map(|name| folder.path().join(name));
    fs::create_dir(&seeds).unwrap();
    for number in 0..600 {
        fs::write(seeds.join(format!("{number:03}.ll")), ADD.replace("@f", &format!("@f{number}"))).unwrap();
    }
    // No bracket is nested, so only the stack stops the parser.
    let deep = format!("@g = global ptr {}@g", "no_cfi ".repeat(100_000));
    fs::write(seeds.join("300-deep.ll"), deep).unwrap();
    let mut campaign = Running::campaign(&out, &[text(&seeds), "--passes", HARMLESS]);
    assert!(campaign.line_with("seeds:").contains("600 functions from 600 files"));
    assert!(campaign.line_with("300-deep.ll").contains("crashed"));
    drop(campaign);

    let ran = irmut(&["fuzz", text(&seeds), "--out", text(&folder.path().join("again")), "--time=0"], "");
    ran.said(3, &[" of 601 seed files; the rest would leave too little time"]);
}

#[test]
fn a_huge_or_slow_seed_does_not_starve_the_search() {
    let folder = tempfile::tempdir().unwrap();
    let [out, huge] = ["out", "huge.ll"].map(|name| folder.path().join(name));
    fs::write(&huge, many_blocks(50_000)).unwrap();
    let mut campaign =
        Running::campaign(&out, &[text(&huge), &people("slow.ll"), "--passes=default<O2>", "--no-oracle"]);
    campaign.wait_until("the others get their turns", |_| stat(&out, "execs") > 1000);
}
