//! What the triager has learnt from reductions. What is about back ends goes in a file, from which the workers take it.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use irmut_findings::{Lesson, Reaction, Record};
use irmut_ir::Module;
use irmut_mutation::Exclusions;
use irmut_run::Job;
use irmut_run::facts::{has_standard_pipeline, lacks_exceptions, rewrites_regions};

use crate::folder::{Folder, Pending};

/// The file has a line of JSON for each lesson.
pub const LESSONS: &str = "lessons.jsonl";

/// The bucket of wrong code in a module that has all that some reduced one has.
pub const FAMILIAR_WRONG_CODE: u64 = u64::MAX;
/// The bucket of other wrong code, before a pipeline's label is mixed into its lower half.
pub const NEW_WRONG_CODE: u64 = u64::MAX << 32;
/// The same for a mutant that is close to one of the user's seeds. Its alarms go first.
pub const NEAR_WRONG_CODE: u64 = u64::MAX << 33;

/// The conventions, and the attributes of calls and frames, in a module's text. A pattern lacks them, so that of a
/// bug in calls may be no more than `store`, which all other wrong code has too.
fn words_of_calls(text: &str) -> BTreeSet<String> {
    const WORDS: &str = "byval sret inreg signext zeroext tail musttail frame-pointer stackrealign probe-stack \
                         sspstrong zero-call-used-regs minsize optsize";
    let is_wanted = |word: &&str| {
        let is_convention = (word.ends_with("cc") || word.ends_with("_pcs")) && !word.starts_with(['%', '@']);
        is_convention || WORDS.split_whitespace().any(|it| it == *word)
    };
    text.split([' ', '\n', '(', ')', ',', '"']).filter(is_wanted).map(str::to_owned).collect()
}

/// What one pipeline's mutants are held against.
#[derive(Default)]
pub struct Learnt {
    pub refused: Arc<Exclusions>,
    /// Each with its [words of calls](words_of_calls).
    miscompiled: Vec<(Exclusions, BTreeSet<String>)>,
    endless: Vec<Exclusions>,
}

impl Learnt {
    pub fn new(lessons: &[Lesson], job: &Job, triple: &str) -> Self {
        let (mut learnt, mut refused) = (Self::default(), Exclusions::default());
        if !job.generates_code() && lacks_exceptions(job.passes()) {
            refused = "invoke".parse().expect("an instruction's name");
        }
        let holds =
            |lesson: &&Lesson| job.codegen().is_some_and(|codegen| lesson.holds_for(triple, &codegen));
        for lesson in lessons.iter().filter(holds).filter(|lesson| !lesson.pattern.is_empty()) {
            let Ok(pattern) = lesson.pattern.parse() else { continue };
            match lesson.reaction {
                Reaction::Refuses(_) => refused.extend(&pattern),
                Reaction::Miscompiles => learnt.miscompiled.push((pattern, words_of_calls(&lesson.module))),
                Reaction::RunsAway => learnt.endless.push(pattern),
            }
        }
        Self { refused: Arc::new(refused), ..learnt }
    }

    /// Whether the module has all that a reduced hang has. One more such run would cost hundreds of others.
    pub fn may_run_away(&self, module: &Module) -> bool {
        self.endless.iter().any(|pattern| pattern.all_in(module))
    }

    /// Whether wrong code for this module is most likely a bug that has been reduced already.
    pub fn is_familiar(&self, module: &Module) -> bool {
        let own = words_of_calls(&module.to_text());
        self.miscompiled.iter().any(|(pattern, words)| words.is_subset(&own) && pattern.all_in(module))
    }
}

/// A wrong fold that has been reduced.
struct Fold {
    /// The half of its alarm's bucket that no pipeline's label changes.
    symptom: u64,
    pass: String,
    pattern: Exclusions,
}

pub struct Lessons {
    path: PathBuf,
    bytes_read: u64,
    pub all: Vec<Lesson>,
    folds: Vec<Fold>,
}

impl Lessons {
    /// The lessons in a campaign's folder, which are read at the first [`Self::refresh`].
    pub fn new(folder: &Path) -> Self {
        Self { path: folder.join(LESSONS), bytes_read: 0, all: Vec::new(), folds: Vec::new() }
    }

    /// Whether the file has changed. A line that a kill cut short is passed over.
    pub fn refresh(&mut self) -> bool {
        if fs::metadata(&self.path).map_or(0, |file| file.len()) == self.bytes_read {
            return false;
        }
        let bytes = fs::read(&self.path).unwrap_or_default();
        self.all =
            bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
        self.bytes_read = bytes.len() as u64;
        true
    }

    /// Returns whether the lesson is new.
    pub fn add(&mut self, lesson: Lesson) -> io::Result<bool> {
        let covers = |old: &Lesson| {
            (&old.pattern, &old.reaction) == (&lesson.pattern, &lesson.reaction)
                && old.holds_for(&lesson.triple, &lesson.codegen)
        };
        if self.all.iter().any(covers) {
            return Ok(false);
        }
        let line = format!("\n{}", serde_json::to_string(&lesson)?);
        OpenOptions::new().append(true).create(true).open(&self.path)?.write_all(line.as_bytes())?;
        self.all.push(lesson);
        Ok(true)
    }

    /// Every loop or tree has much the same operations, so only a fold's say anything. Against a baseline, an
    /// alarm that is like an old bug's may well be the new one.
    pub fn note_fold(&mut self, alarm: &Pending, record: &Record, pattern: &str) {
        let is_telling =
            record.baseline.is_none() && !rewrites_regions(&record.cause.place) && !pattern.is_empty();
        if let Some(pattern) = pattern.parse().ok().filter(|_| is_telling) {
            self.folds.push(Fold { symptom: alarm.bucket >> 32, pass: record.cause.place.clone(), pattern });
        }
    }

    fn has_a_reduced_fold(&self, alarm: &Pending, job: &Job, module: &Module) -> bool {
        let runs = |pass: &str| job.passes().contains(pass) || has_standard_pipeline(job.passes());
        self.folds
            .iter()
            .any(|it| it.symptom == alarm.bucket >> 32 && runs(&it.pass) && it.pattern.all_in(module))
    }

    /// Takes an alarm out of its place in the queue, if it was raised before a lesson that explains
    /// it. An alarm with something refused or endless goes, and familiar wrong code waits with the rest of that.
    pub fn outdate(&self, alarm: &Pending, job: &Job, bitcode: &[u8], folder: &Folder) -> bool {
        let module = Module::parse(bitcode).ok();
        let Some(module) = module.filter(|_| alarm.bucket != FAMILIAR_WRONG_CODE) else { return false };
        if !job.generates_code() {
            return self.has_a_reduced_fold(alarm, job, &module) && folder.refile(alarm, FAMILIAR_WRONG_CODE);
        }
        let learnt = Learnt::new(&self.all, job, &module.triple());
        if learnt.refused.first_in(&module).is_some()
            || alarm.bucket < NEAR_WRONG_CODE && learnt.may_run_away(&module)
        {
            return fs::remove_file(&alarm.path).is_ok();
        }
        alarm.bucket >= NEAR_WRONG_CODE
            && learnt.is_familiar(&module)
            && folder.refile(alarm, FAMILIAR_WRONG_CODE)
    }

    /// One note on all that targets have refused.
    pub fn note_on_refusals(mut self) -> Option<String> {
        self.refresh();
        let named = |lesson: &Lesson| match &lesson.reaction {
            Reaction::Refuses(words) if lesson.pattern.is_empty() => Some(format!("{words:?}")),
            Reaction::Refuses(_) => Some(lesson.pattern.clone()),
            _ => None,
        };
        let mut names: Vec<_> = self.all.iter().filter_map(named).collect();
        names.sort();
        names.dedup();
        (!names.is_empty()).then(|| {
            format!(
                "the target refuses these, which is no bug: {}; see {}",
                names.join(", "),
                self.path.display()
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alarm_with_the_operations_of_a_reduced_fold_waits_behind_the_others() {
        let root = tempfile::tempdir().unwrap();
        let (folder, mut lessons) = (Folder::open(root.path()).unwrap(), Lessons::new(root.path()));
        lessons.folds.push(Fold {
            symptom: 7,
            pass: "instcombine".to_owned(),
            pattern: "fneg,fmul".parse().unwrap(),
        });
        let is_refiled = |symptom: u64, passes: &str, operation: &str| {
            let text = format!(
                "define half @f(half %x) {{ %a = fneg half %x\n %b = {operation} half %a, %x\n ret half %b }}"
            );
            let alarm = Pending { path: root.path().join("alarm"), bucket: symptom << 32 | 5, size: 0 };
            fs::write(&alarm.path, "").unwrap();
            lessons.outdate(&alarm, &Job::default().with_passes(passes), text.as_bytes(), &folder)
        };
        assert!(
            !is_refiled(7, "instcombine", "fdiv")
                && !is_refiled(8, "instcombine", "fmul")
                && !is_refiled(7, "gvn", "fmul")
        );
        assert!(is_refiled(7, "default<O2>", "fmul") && folder.pending()[0].bucket == FAMILIAR_WRONG_CODE);
    }

    #[test]
    fn a_bug_in_one_convention_makes_no_other_code_familiar() {
        let text = |head: &str| format!("define {head} @f(ptr %acc) {{ store i8 0, ptr %acc\n ret void }}");
        let (codegen, triple) = (irmut_ir::Codegen::default(), "x86_64");
        let job = Job::default().with_codegen(codegen.clone());
        let (pattern, module) = ("store".to_owned(), text("coldcc void"));
        let lesson =
            Lesson { triple: triple.to_owned(), codegen, pattern, reaction: Reaction::Miscompiles, module };
        let learnt = Learnt::new(&[lesson], &job, triple);
        let is_familiar =
            |head| learnt.is_familiar(&Module::parse(text(head).replace("%acc", "%p")).unwrap());
        assert!(is_familiar("coldcc void") && !is_familiar("void") && !is_familiar("fastcc void"));
    }

    #[test]
    fn a_lesson_keeps_its_format() {
        let line = concat!(
            r#"{"triple":"nvptx64","codegen":{"level":2,"cpu":"sm_80","features":"","global_isel":false},"#,
            r#""pattern":"fp128","reaction":{"refuses":"no"},"module":""}"#,
        );
        assert_eq!(serde_json::to_string(&serde_json::from_str::<Lesson>(line).unwrap()).unwrap(), line);
    }
}
