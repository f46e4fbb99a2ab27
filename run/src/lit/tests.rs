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
            &["llc -mtriple=riscv64 -O2 -mattr=+v,-c -global-isel -relocation-model=pic"],
        ),
        (
            "RUN: opt -passes=gvn -mtriple=x86_64-- -mcpu=haswell %s",
            &["opt -mtriple=x86_64-- -passes=gvn -mcpu=haswell"],
        ),
        ("RUN: %if x86-registered-target %{ opt -passes=gvn %s %} %else %{ true %}", &["opt -passes=gvn"]),
        ("RUN: opt -passes=gvn,\\\n RUN:dse %s", &["opt -passes=gvn,dse"]),
        (
            "RUN: opt -passes=gvn %s\n END. of nothing\n RUN: opt -O 1 %s\n END.\n RUN: llc %s",
            &["opt -passes=gvn", "opt -passes='default<O1>'"],
        ),
        ("RUN: env -u A B=1 opt -passes=gvn<%s>%t\n RUN: %llc_dwarf -O0<%s", &["opt -passes=gvn", "llc -O0"]),
        (
            "RUN: opt -passes=simplifycfg<no-keep-loops;sink-common-insts> %s",
            &["opt -passes='simplifycfg<no-keep-loops;sink-common-insts>'"],
        ),
        (
            "RUN: llc -mtriple=x86_64-linux-gnu -march=x86 -fast-isel-abort=1 < %s",
            &["llc -mtriple=i386-linux-gnu -O2"],
        ),
        ("RUN: opt -passes=gvn -slp-threshold -100 %s", &["opt -passes=gvn -slp-threshold=-100"]),
        (
            "RUN: llc -mtriple=x86_64 -mcpu=z80 -mattr=AVX2,-gone %s",
            &["llc -mtriple=x86_64 -O2 -mattr=+avx2"],
        ),
        ("RUN: opt -passes=gvn -data-layout=E %s", &["opt -passes=gvn -data-layout=E"]),
        ("RUN: opt -loop-reduce -S %s", &["opt -passes=loop-reduce"]),
        ("RUN: llvm-as %s -o %t.bc\n RUN: opt -passes=gvn %t.bc", &["opt -passes=gvn"]),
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
    for (line, why, is_omission) in [
        ("not opt -passes=gvn %s", "meant to fail", false),
        ("opt -passes='print<loops>' -disable-output %s", "only print", false),
        ("opt -S %s", "no pipeline", false),
        ("llc -mtriple=x86_64 -mattr=+gone %s", "the target lacks them: -mattr=+gone", false),
        ("sed /a/d %s | opt -passes=gvn", "made by another command", true),
        ("llc -run-pass=machine-cse %s", "-run-pass", true),
        ("timeout 5 llc %s", "that timeout runs", true),
        ("opt -passes=gvn -aa-pipeline=basic-aa %s", "lacks: -aa-pipeline=basic-aa", true),
    ] {
        let note = read(&format!("NOTE: first\n RUN: {line}")).notes.remove(0);
        assert!(note.text.starts_with("passed over") && note.text.contains(why), "{note:?}");
        assert_eq!((note.line, note.is_omission), (2, is_omission), "{line}");
    }
}

#[test]
fn run_lines_are_found_after_any_byte_and_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        let lines: [&[u8]; 4] =
            [b"; RUN: opt -passes=gvn %s", b"; caf\xe9", b"; RUN: opt -passes=dse %s", b""];
        let test = LitTest::read(&lines.join(end.as_bytes()), &Subject::default());
        assert_eq!(taken(&test), ["opt -passes=gvn", "opt -passes=dse"]);
    }
}

#[test]
fn opt_keeps_a_modules_layout_and_llc_gets_what_sed_and_opt_made() {
    let text = "; RUN: sed 's/iN/i8/g' %s | opt -passes=gvn -mtriple=x86_64 | llc\ntarget datalayout = \"E\"\n@g = global iN 0";
    let (runs, parts) =
        (LitTest::read(text.as_bytes(), &Subject::default()).runs, LitTest::parts(text.as_bytes()));
    assert!(parts.len() == 1 && parts[0].text.ends_with(b"global i8 0") && runs[1].part == parts[0].name);
    assert_eq!(runs[0].job.summary(), "opt -mtriple=x86_64 -passes=gvn -data-layout=E");
    assert_eq!(
        (runs[1].fed_by.as_ref(), runs[1].job.summary()),
        (Some(&runs[0].job), "llc -mtriple=x86_64 -O2".into())
    );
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
    let words = "opt llc not env sed s/a/b/ %t %s < > 2>&1 | && ' \" \\ %if %{ %} %else -o -p -passes=gvn -O2 -mattr é \n;RUN: \n;DEFINE: =";
    let (words, rng): (Vec<_>, _) = (words.split(' ').collect(), irmut_mutation::Rng::new(1));
    for _ in 0..2000 {
        let line: String = (0..rng.below(10))
            .flat_map(|_| [words[rng.below(words.len())], [" ", ""][rng.below(2)]])
            .collect();
        let test = LitTest::read(format!("; RUN: {line}").as_bytes(), &Subject::default());
        assert!(test.runs.iter().all(|run| !run.job.passes().is_empty()), "{line}");
    }
}
