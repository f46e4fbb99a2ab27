use super::*;

fn read(lines: &str) -> LitTest {
    let text: String = lines.lines().map(|line| format!("; {}\r\n", line.trim())).collect();
    LitTest::read(text.as_bytes(), &Subject::default())
}

fn taken(test: &LitTest) -> Vec<String> {
    test.runs.iter().map(|run| run.job.summary()).collect()
}

#[test]
fn each_form_of_run_line_gives_its_pipeline_target_and_options() {
    for (lines, expected) in [
        ("RUN: opt < %s -passes=gvn -S | FileCheck %s", &["opt -passes=gvn"][..]),
        ("RUN: opt -p gvn -S %s -o - 2>&1 | FileCheck %s --check-prefix=A", &["opt -passes=gvn"]),
        ("RUN: opt -O2 -S <%s >%t && FileCheck %s < %t", &["opt -passes='default<O2>'"]),
        (
            "RUN: opt --passes='loop-mssa(licm<no-allowspeculation>)' %s",
            &["opt -passes='loop-mssa(licm<no-allowspeculation>)'"],
        ),
        (
            "RUN: opt %s \\\n RUN: -passes=gvn \\\n RUN: | FileCheck %s\n RUN: opt %s -passes=gvn -stats",
            &["opt -passes=gvn"],
        ),
        ("RUN: llvm-as < %s | opt-22 -passes='print<loops>,sroa,verify' | llvm-dis", &["opt -passes=sroa"]),
        ("RUN: opt -passes=sccp %s | opt -passes=globaldce", &["opt -passes='function(sccp),globaldce'"]),
        ("RUN: opt -passes=gvn %s | llc -O0 -march=x86-64", &["opt -passes=gvn", "llc -mtriple=x86_64 -O0"]),
        (
            "RUN: llc -mtriple riscv64 -mattr +v -mattr -c -relocation-model=pic -global-isel -global-isel-abort=2 < %s",
            &["llc -mtriple=riscv64 -O2 -mattr=+v,-c -global-isel"],
        ),
        (
            "RUN: opt -passes=gvn -mtriple=x86_64-- -mcpu=haswell %s",
            &["opt -mtriple=x86_64-- -passes=gvn -mcpu=haswell"],
        ),
        ("RUN: %if x86-registered-target %{ opt -passes=gvn %s %} %else %{ true %}", &["opt -passes=gvn"]),
        (
            "DEFINE: %{p} = gvn\n DEFINE: %{run} = opt -passes=%{p} %s\n RUN: %{run}\n REDEFINE: %{p} = dse\n RUN: %{run}",
            &["opt -passes=gvn", "opt -passes=dse"],
        ),
    ] {
        assert_eq!(taken(&read(lines)), expected, "{lines}");
    }
}

#[test]
fn what_is_passed_over_is_named_with_its_line() {
    for (line, why) in [
        ("not opt -passes=gvn %s", "meant to fail"),
        ("opt -passes='print<loops>' -disable-output %s", "only print"),
        ("opt -S %s", "no pipeline"),
        ("sed s/a/b/ %s | opt -passes=gvn", "made by another command"),
        ("llc -run-pass=machine-cse %s", "-run-pass"),
        ("opt -passes=gvn -aa-pipeline=basic-aa %s", "lacks: -aa-pipeline=basic-aa"),
    ] {
        let notes = read(&format!("NOTE: first\n RUN: {line}")).notes;
        assert!(
            notes[0].0 == 2 && notes[0].1.starts_with("passed over") && notes[0].1.contains(why),
            "{notes:?}"
        );
    }
}

#[test]
fn a_split_file_has_parts_that_keep_their_lines() {
    let text = "; RUN: split-file %s %t\n; RUN: opt -passes=gvn %t/b.ll\n;--- a.ll\nA\n;--- notes.txt\nN\n;--- b.ll\nB\n";
    let parts: Vec<_> =
        LitTest::parts(text.as_bytes()).into_iter().map(|part| (part.name.unwrap(), part.text)).collect();
    assert_eq!(
        parts,
        [("a.ll".to_owned(), b"\n\n\nA\n".to_vec()), ("b.ll".to_owned(), b"\n\n\n\n\n\n\nB\n".to_vec())]
    );
    assert_eq!(LitTest::read(text.as_bytes(), &Subject::default()).runs[0].part.as_deref(), Some("b.ll"));
    assert_eq!(LitTest::parts(b";--- a.ll\n")[0].name, None);
}

#[test]
fn no_line_is_too_broken_to_read() {
    let words = "opt llc not %s < > 2>&1 | && ' \" \\ %if %{ %} %else -o -p -passes=gvn -O2 -mattr é \n;RUN: \n;DEFINE: =";
    let (words, rng): (Vec<_>, _) = (words.split(' ').collect(), irmut_mutation::Rng::new(1));
    for _ in 0..2000 {
        let line: String = (0..rng.below(10))
            .flat_map(|_| [words[rng.below(words.len())], [" ", ""][rng.below(2)]])
            .collect();
        let test = LitTest::read(format!("; RUN: {line}").as_bytes(), &Subject::default());
        assert!(test.runs.iter().all(|run| !run.job.passes().is_empty()), "{line}");
    }
}
