//! Severities, and the flag that hides the lesser ones.

use serde_json::Value;

use crate::common::{has_the_real_bugs, irmut, planted_plugin, project};

fn witness(signature: &str, source: &str, target: &str) -> (String, String) {
    let (ty, parameters) = signature.split_once(" (").unwrap();
    let function = |name, body: &str| {
        format!("define {ty} @{name}({parameters} {{\n{}\n ret {ty} %r }}\n", body.replace(';', "\n"))
    };
    let ran = irmut(&["check", "--json", "-"], function("src", source) + &function("tgt", target));
    let said: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    (word(&said["severity"]), word(&said["witness"]["fine_print"]))
}

#[test]
fn a_pair_has_the_severity_of_its_worst_witness() {
    let flushing = "float (float %x) \"denormal-fp-math\"=\"preserve-sign,preserve-sign\"";
    let lanes = "%w = bitcast <2 x i8> %x to i16; %r = trunc i16 %w to i8";
    let spreading = |rest| format!("%v = bitcast <2 x i8> %x to i16; store i16 %v, ptr %p; {rest}");
    let sign = |op| format!("%y = {op}; %b = bitcast float %y to i32; %r = icmp slt i32 %b, 0");
    #[rustfmt::skip]
    let cases = [
        ("i8 (i8 %x)", "%r = add i8 %x, 1", "%r = add nsw i8 %x, 1", "poison", ""),
        // Nearly every input gives poison, and one a wrong value.
        ("i8 (i8 %x)", "%r = shl i8 %x, 7", "%s = add i8 %x, 57; %r = shl nuw i8 %s, 7", "wrong-value", ""),
        ("i8 (i8 %x)", "%f = freeze i8 %x; %r = sub i8 %f, %f", "%a = freeze i8 %x; %b = freeze i8 %x; %r = sub i8 %a, %b", "poison", ""),
        ("i1 (float %x)", "%r = fcmp ord float %x, 0.0", "%r = fcmp true float %x, 0.0", "wrong-value", ""),
        ("float (float %x)", "%r = fadd float %x, 0.0", "%r = fadd float %x, -0.0", "wrong-value", ""),
        ("float (float %x)", "%r = fneg float %x", "%r = fmul float %x, -1.0", "fine-print", "nan-bits"),
        ("i1 (float %x)", &sign("fneg float %x"), &sign("fmul float %x, -1.0"), "fine-print", "nan-bits"),
        ("float (float %x)", "%r = fdiv float 1.0, %x", "%r = fdiv nsz float 1.0, %x", "fine-print", "zero-sign"),
        ("i8 (ptr %p)", "%z = fadd nsz float 1.0, -1.0; store float 0.0, ptr %p; %r = add i8 0, 0", "store float -0.0, ptr %p; %r = add i8 0, 0", "fine-print", "zero-sign"),
        ("i32 ()", "%z = fadd nsz float 1.0, -1.0; %r = add i32 0, 0", "%r = bitcast float -0.0 to i32", "fine-print", "zero-sign"),
        ("i8 (<2 x i8> %x)", "%r = extractelement <2 x i8> %x, i8 0", lanes, "fine-print", "spread-poison"),
        ("i8 (<2 x i8> %x, ptr %p)", &spreading("%r = extractelement <2 x i8> %x, i8 0"), &spreading(lanes), "fine-print", "spread-poison"),
        ("i8 (i8 %x)", "%r = and i8 %x, 1", "%r = and i8 undef, 1", "fine-print", "undef"),
        (flushing, "%r = fadd nnan float %x, -0.0", "%r = freeze float %x", "fine-print", "denormals"),
    ];
    for (signature, source, target, severity, class) in cases {
        assert_eq!(witness(signature, source, target), (severity.to_owned(), class.to_owned()), "{target}");
    }
}

#[test]
fn a_nan_that_is_only_quieted_in_memory_is_fine_print() {
    if !has_the_real_bugs() {
        return;
    }
    let file = project("tests/data/people/only-a-nan-is-quieted.ll");
    let replay = |least| irmut(&["replay", file.to_str().unwrap(), "--min-severity", least], "");
    let (shown, hidden) = (replay("fine-print"), replay("poison"));
    assert!(shown.status == Some(1) && shown.stdout.contains("severity:  fine-print"), "{}", shown.stdout);
    assert_eq!((hidden.status, &*hidden.stdout), (Some(0), "files=1 findings=0 unusable=0\n"));
}

#[test]
fn findings_are_listed_worst_first_and_lesser_ones_can_be_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().to_str().unwrap();
    for code in [
        "float @f(float %x) { %r = frem float %x, %x ret float %r }",
        "i8 @f(i8 %x) { %r = urem i8 %x, 6 ret i8 %r }",
    ] {
        let arguments = ["reduce", "-", "--passes=planted", "--plugin", planted_plugin(), "--out-dir", out];
        assert_eq!(irmut(&arguments, format!("define {code}")).status, Some(1));
    }
    let page = irmut(&["report", out, "-o", "-"], "").stdout;
    assert!(page.find("Wrong values (1)").unwrap() < page.find("Crashes (1)").unwrap());
    let page = irmut(&["report", out, "-o", "-", "--min-severity=wrong-value"], "").stdout;
    assert!(page.contains("1 wrong-value; 1 of lower severity left out") && !page.contains("frem"), "{page}");

    let fuzz = |least| {
        let flags = ["--passes=no-op-module", "--plugin", planted_plugin(), "--min-severity", least];
        crate::common::running::brief_campaign("", folder.path(), &flags)
    };
    let all = fuzz("crash").stdout;
    assert!(all.contains("0 of them since the last campaign") && !all.contains("[Planted]"), "{all}");
    assert!(all.contains("2 findings (1 wrong-value, 1 crash)"), "{all}");
    let wrong_value = crate::Store::records(folder.path()).unwrap().remove(1).id;
    std::fs::remove_dir_all(folder.path().join("findings").join(wrong_value)).unwrap();
    fuzz("wrong-value").printed(0, &["stored too: 1"]);
}
