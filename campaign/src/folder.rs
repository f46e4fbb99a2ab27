//! The campaign's folder: its lock, the corpus, and the alarms that wait for the triager.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use irmut_findings::{Origin, StoreError, is_draft, lock_folder, write_through_draft};
use irmut_ir::{Codegen, Module, Reader};
use irmut_run::{Job, Subject};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::CampaignError;
use crate::message::Alarm;
use crate::ownership::foreign_name;

pub const CORPUS: &str = "corpus";
pub const PENDING: &str = "pending";
pub const UNCONFIRMED: &str = "unconfirmed";
pub const FAULTS: &str = "faults";

/// Further alarms are only counted while this many wait in their bucket.
const MAX_PENDING_PER_BUCKET: usize = 16;

/// The first line of a pending alarm; the bitcode follows. This type is the format, so it only ever gains
/// fields that have defaults.
#[derive(Serialize, Deserialize)]
struct StoredAlarm {
    format: u32,
    passes: String,
    triple: Option<String>,
    codegen: Option<Codegen>,
    /// `None` with the oracle off.
    oracle_seed: Option<u64>,
    #[serde(default)]
    options: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    origin: Option<Origin>,
    /// The label of the pipeline that raised the alarm.
    #[serde(default)]
    label: Option<u32>,
}

/// What a pending alarm's file says.
#[derive(Debug, PartialEq)]
pub struct Suspect {
    pub job: Job,
    pub label: Option<u32>,
    pub origin: Option<Origin>,
    pub bitcode: Vec<u8>,
}

/// An alarm on disk.
pub struct Pending {
    pub path: PathBuf,
    pub bucket: u64,
    pub size: u64,
}

impl Pending {
    /// `None` if the alarm is gone, or in the format of a newer irmut. An error says how it is damaged.
    pub fn read(&self, subject: &Subject) -> Result<Option<Suspect>, String> {
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| error.to_string())?,
        };
        let end = bytes.iter().position(|&byte| byte == b'\n').filter(|end| end + 1 < bytes.len());
        let (line, bitcode) = bytes.split_at(end.ok_or("it is cut short")? + 1);
        let line: serde_json::Value = serde_json::from_slice(line).map_err(|error| error.to_string())?;
        if line["format"].as_u64() > Some(1) {
            return Ok(None);
        }
        let header = StoredAlarm::deserialize(line).map_err(|error| error.to_string())?;
        let clean = Reader::with_size_limit(usize::MAX).vet(bitcode).map_err(|error| error.to_string())?;
        let mut job = Job::stored(subject, &header.passes, header.codegen, &header.options);
        job.triple = header.triple;
        job.oracle = header.oracle_seed.and(job.oracle);
        job.oracle.iter_mut().zip(header.oracle_seed).for_each(|(oracle, seed)| oracle.seed = seed);
        let bitcode = clean.as_deref().unwrap_or(bitcode).to_vec();
        Ok(Some(Suspect { job, label: header.label, origin: header.origin, bitcode }))
    }
}

/// The lock is held until every process that inherited it has ended.
pub struct Folder {
    root: PathBuf,
    _lock: File,
}

impl Folder {
    pub fn open(root: &Path) -> Result<Self, CampaignError> {
        if let Some(path) = foreign_name(root) {
            return Err(StoreError::NotOurs { path }.into());
        }
        for folder in [root.to_owned(), root.join(CORPUS), root.join(PENDING)] {
            fs::create_dir_all(&folder).map_err(CampaignError::file("create", &folder))?;
        }
        let lock = lock_folder(root)?;
        for file in fs::read_dir(root).map_err(CampaignError::file("read", root))?.flatten() {
            if file.file_name().to_str().is_some_and(is_draft) {
                let _ = fs::remove_file(file.path());
            }
        }
        Ok(Self { root: root.to_owned(), _lock: lock })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The files in the corpus, oldest first, with the label in each one's name.
    pub fn corpus(&self) -> Result<Vec<(PathBuf, Option<u32>)>, CampaignError> {
        let folder = self.root.join(CORPUS);
        let files = fs::read_dir(&folder).map_err(CampaignError::file("read", &folder))?.flatten();
        let mut files: Vec<_> =
            files.map(|file| (file.metadata().and_then(|data| data.modified()).ok(), file.path())).collect();
        files.sort();
        let labelled = |(_, path): (_, PathBuf)| {
            let label = number_in_name(&path).and_then(|label| label.try_into().ok());
            (path, label)
        };
        Ok(files.into_iter().filter(|(_, path)| path.is_file()).map(labelled).collect())
    }

    /// The file is not synced, which would cost more than finding it again after a power cut.
    pub fn add_to_corpus(&self, label: u32, bitcode: &[u8]) -> Result<(), CampaignError> {
        let name = format!("{label:08x}-{:016x}.bc", xxh3_64(bitcode));
        self.write(&self.root.join(CORPUS).join(name), bitcode, false)
    }

    pub fn add_pending(&self, job: &Job, label: u32, alarm: Alarm) -> Result<(), CampaignError> {
        let (passes, codegen, options) = (job.passes().to_owned(), job.codegen(), job.flags());
        let Job { triple, oracle, .. } = job.clone();
        let Alarm { bucket, origin, oracle_seed, ref bitcode, .. } = alarm;
        let (oracle_seed, label) = (oracle.map(|_| oracle_seed), Some(label));
        let header = StoredAlarm { format: 1, passes, triple, codegen, options, origin, oracle_seed, label };
        let line = serde_json::to_vec(&header).expect("strings and numbers always serialise");
        let path = self.root.join(PENDING).join(format!("{bucket:016x}-{:016x}", xxh3_64(bitcode)));
        self.write(&path, &[&line, &b"\n"[..], bitcode].concat(), true)
    }

    pub fn has_room_in(&self, bucket: u64) -> bool {
        self.pending().iter().filter(|it| it.bucket == bucket).count() < MAX_PENDING_PER_BUCKET
    }

    /// Moves an alarm to another bucket, or drops it if that is full. False if it cannot.
    pub fn refile(&self, alarm: &Pending, bucket: u64) -> bool {
        if !self.has_room_in(bucket) {
            return fs::remove_file(&alarm.path).is_ok();
        }
        let name = format!("{bucket:016x}-{:016x}", xxh3_64(alarm.path.as_os_str().as_encoded_bytes()));
        fs::rename(&alarm.path, self.root.join(PENDING).join(name)).is_ok()
    }

    pub fn pending(&self) -> Vec<Pending> {
        let pending = |file: fs::DirEntry| {
            Some(Pending {
                bucket: bucket_in_name(&file.path())?,
                size: file.metadata().ok()?.len(),
                path: file.path(),
            })
        };
        fs::read_dir(self.root.join(PENDING)).into_iter().flatten().flatten().filter_map(pending).collect()
    }

    /// Keeps the input of a fault in irmut, and says where.
    pub fn add_fault(&self, bitcode: &[u8]) -> Result<PathBuf, CampaignError> {
        self.add_evidence(FAULTS, "bc", bitcode)
    }

    /// Keeps the input of an alarm that a fresh process did not confirm, as a file for `irmut replay`.
    pub fn add_unconfirmed(&self, job: &Job, bitcode: &[u8]) -> Result<(), CampaignError> {
        let text = Module::parse(bitcode).map(|module| module.to_text_with_use_order());
        let (extension, bytes) = match text {
            Ok(text) => ("ll", irmut_ir::inert(&(job.comments() + &text)).into_bytes()),
            Err(_) => ("bc", bitcode.to_vec()),
        };
        self.add_evidence(UNCONFIRMED, extension, &bytes).map(drop)
    }

    fn add_evidence(&self, folder: &str, extension: &str, bytes: &[u8]) -> Result<PathBuf, CampaignError> {
        let folder = self.root.join(folder);
        fs::create_dir_all(&folder).map_err(CampaignError::file("create", &folder))?;
        let path = folder.join(format!("{:016x}.{extension}", xxh3_64(bytes)));
        self.write(&path, bytes, true).map(|()| path)
    }

    /// The draft is outside the file's own folder, so that one holds only whole files at any moment.
    fn write(&self, path: &Path, bytes: &[u8], must_last: bool) -> Result<(), CampaignError> {
        write_through_draft(&self.root, path, bytes, must_last).map_err(CampaignError::file("write", path))
    }
}

fn number_in_name(path: &Path) -> Option<u64> {
    u64::from_str_radix(path.file_name()?.to_str()?.split_once('-')?.0, 16).ok()
}

/// `None` for a name that no pending alarm has.
pub fn bucket_in_name(path: &Path) -> Option<u64> {
    let (bucket, hash) = path.file_name()?.to_str()?.split_once('-')?;
    let number = |digits: &str| u64::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 16);
    number(hash).and(number(bucket))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pending_alarm_keeps_its_format_and_comes_back_with_its_job() {
        let root = tempfile::tempdir().unwrap();
        let (folder, plain) =
            (Folder::open(root.path()).unwrap(), Job::default().with_codegen(Codegen::default()));
        let job = Job { triple: Some("riscv64".into()), oracle: None, is_foreign: true, ..plain };
        let bitcode = Module::parse("@newline = global [2 x i8] c\"\\0A\\0A\"").unwrap().to_bitcode();
        let (origin, bytes) = (|| Some(Origin::new("@f".to_owned())), bitcode.clone().into());
        let alarm = Alarm { pipeline: 0, bucket: 7, oracle_seed: 0, origin: origin(), bitcode: bytes };
        folder.add_pending(&job, 9, alarm).unwrap();
        let [pending] = &folder.pending()[..] else { panic!("one alarm was added") };
        let line = concat!(
            r#"{"format":1,"passes":"codegen","triple":"riscv64","#,
            r#""codegen":{"level":2,"cpu":"","features":"","global_isel":false},"#,
            r#""oracle_seed":null,"options":[],"origin":{"test":"@f","edits":[]},"label":9}"#,
        );
        assert!(pending.bucket == 7 && fs::read(&pending.path).unwrap().starts_with(line.as_bytes()));
        assert_eq!(
            pending.read(&Subject::default()),
            Ok(Some(Suspect { job, label: Some(9), origin: origin(), bitcode }))
        );
    }
}
