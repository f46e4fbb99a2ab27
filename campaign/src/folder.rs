//! The campaign's folder: its lock, the corpus, and the alarms that wait for the triager.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use irmut_ir::Codegen;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{CampaignError, Pipeline};

/// The processes of a campaign that was just killed hold the lock for a moment longer.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

const CORPUS: &str = "corpus";
const PENDING: &str = "pending";
const FAULTS: &str = "faults";
const LOCK: &str = ".lock";

/// Where each file is written before it gets its name.
const DRAFT: &str = ".irmut-draft";

/// The first line of a pending alarm; the bitcode follows.
#[derive(Serialize, Deserialize)]
struct PendingSettings {
    format: u32,
    passes: String,
    triple: Option<String>,
    codegen: Option<Codegen>,
    /// `None` with the oracle off.
    oracle_seed: Option<u64>,
    #[serde(default)]
    options: Vec<String>,
}

/// An alarm on disk.
pub struct Pending {
    pub path: PathBuf,
    pub symptom: u64,
    pub size: u64,
}

impl Pending {
    /// `None` if it is not in a format that this version knows.
    pub fn read(&self) -> Option<(Pipeline, Vec<u8>)> {
        let bytes = fs::read(&self.path).ok()?;
        let (line, bitcode) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')? + 1);
        let header =
            serde_json::from_slice::<PendingSettings>(line).ok().filter(|header| header.format == 1)?;
        let mut pipeline = Pipeline::default();
        (pipeline.passes, pipeline.triple, pipeline.codegen) = (header.passes, header.triple, header.codegen);
        pipeline.options = header.options;
        pipeline.oracle = pipeline.oracle.zip(header.oracle_seed).map(|(mut oracle, seed)| {
            oracle.seed = seed;
            oracle
        });
        Some((pipeline, bitcode.to_vec()))
    }
}

/// Held until every process that inherited it has ended.
pub struct Folder {
    root: PathBuf,
    _lock: File,
}

impl Folder {
    pub fn open(root: &Path) -> Result<Self, CampaignError> {
        for folder in [root.to_owned(), root.join(CORPUS), root.join(PENDING)] {
            fs::create_dir_all(&folder).map_err(CampaignError::file("create", &folder))?;
        }
        let (path, start) = (root.join(LOCK), Instant::now());
        let lock = File::create(&path).map_err(CampaignError::file("create", &path))?;
        while let Err(error) = lock.try_lock() {
            match error {
                TryLockError::Error(cause) => return Err(CampaignError::file("lock", &path)(cause)),
                _ if start.elapsed() > LOCK_PATIENCE => {
                    return Err(CampaignError::FolderInUse(root.to_owned()));
                }
                _ => std::thread::sleep(Duration::from_millis(20)),
            }
        }
        for file in fs::read_dir(root).map_err(CampaignError::file("read", root))?.flatten() {
            if file.file_name().to_string_lossy().starts_with(".irmut") {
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

    pub fn add_to_corpus(&self, label: u32, bitcode: &[u8]) -> Result<(), CampaignError> {
        self.write(&self.root.join(CORPUS).join(format!("{label:08x}-{:016x}.bc", xxh3_64(bitcode))), bitcode)
    }

    pub fn add_pending(
        &self,
        pipeline: &Pipeline,
        symptom: u64,
        bitcode: &[u8],
    ) -> Result<(), CampaignError> {
        let Pipeline { passes, triple, codegen, oracle, options, .. } = pipeline.clone();
        let header = PendingSettings {
            format: 1,
            passes,
            triple,
            codegen,
            options,
            oracle_seed: oracle.map(|oracle| oracle.seed),
        };
        let line = serde_json::to_vec(&header).expect("strings and numbers always serialise");
        let path = self.root.join(PENDING).join(format!("{symptom:016x}-{:016x}", xxh3_64(bitcode)));
        self.write(&path, &[&line, &b"\n"[..], bitcode].concat())
    }

    /// Gives an alarm another symptom. False if it cannot.
    pub fn refile(&self, alarm: &Pending, symptom: u64) -> bool {
        let name = format!("{symptom:016x}-{:016x}", xxh3_64(alarm.path.as_os_str().as_encoded_bytes()));
        fs::rename(&alarm.path, self.root.join(PENDING).join(name)).is_ok()
    }

    pub fn pending(&self) -> Vec<Pending> {
        let pending = |file: fs::DirEntry| {
            Some(Pending {
                symptom: number_in_name(&file.path())?,
                size: file.metadata().ok()?.len(),
                path: file.path(),
            })
        };
        fs::read_dir(self.root.join(PENDING)).into_iter().flatten().flatten().filter_map(pending).collect()
    }

    /// Keeps the input of a fault in irmut, and says where.
    pub fn add_fault(&self, bitcode: &[u8]) -> Result<PathBuf, CampaignError> {
        let folder = self.root.join(FAULTS);
        fs::create_dir_all(&folder).map_err(CampaignError::file("create", &folder))?;
        let path = folder.join(format!("{:016x}.bc", xxh3_64(bitcode)));
        self.write(&path, bitcode).map(|()| path)
    }

    /// The draft is outside the file's own folder, so that one holds only whole files at any moment.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), CampaignError> {
        let draft = self.root.join(DRAFT);
        let written = fs::write(&draft, bytes).and_then(|()| match fs::rename(&draft, path) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                irmut_findings::write_atomically(path, bytes)
            }
            renamed => renamed,
        });
        written.inspect_err(|_| _ = fs::remove_file(&draft)).map_err(CampaignError::file("write", path))
    }
}

fn number_in_name(path: &Path) -> Option<u64> {
    u64::from_str_radix(path.file_name()?.to_str()?.split_once('-')?.0, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pending_alarm_comes_back_with_its_settings() {
        let root = tempfile::tempdir().unwrap();
        let (folder, mut pipeline) = (Folder::open(root.path()).unwrap(), Pipeline::default());
        (pipeline.codegen, pipeline.triple, pipeline.oracle) =
            (Some(Codegen::default()), Some("riscv64".into()), None);
        folder.add_pending(&pipeline, 7, b"BC\n\xC0").unwrap();
        let [pending] = &folder.pending()[..] else { panic!("one alarm was added") };
        assert_eq!((pending.symptom, pending.read()), (7, Some((pipeline, b"BC\n\xC0".to_vec()))));
    }

    #[test]
    fn a_full_disk_is_named_and_leaves_nothing_half_written() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder::open(root.path()).unwrap();
        std::os::unix::fs::symlink("/dev/full", root.path().join(DRAFT)).unwrap();
        let error = folder.add_to_corpus(1, b"BC").unwrap_err().to_string();
        assert!(error.contains("cannot write") && error.contains("No space left on device"), "{error}");
        assert!(folder.corpus().unwrap().is_empty());
    }
}
