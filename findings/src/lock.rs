//! The lock on a campaign's folder, which one process at a time may write to.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;

use crate::StoreError;

/// The name of the lock's file.
pub const LOCK: &str = ".lock";

/// The processes of a campaign that was just killed hold the lock for a moment longer.
const PATIENCE: Duration = Duration::from_secs(1);

/// Makes the folder if need be. The lock lasts until every process that inherited the file has ended.
pub fn lock_folder(campaign_dir: &Path) -> Result<File, StoreError> {
    let (path, start) = (campaign_dir.join(LOCK), Instant::now());
    let lock =
        fs::create_dir_all(campaign_dir).and_then(|()| File::options().append(true).create(true).open(&path));
    let lock = lock.map_err(|error| StoreError::writing(&path, error))?;
    while let Err(error) = flock(&lock, FlockOperation::NonBlockingLockExclusive) {
        match error {
            _ if error != Errno::WOULDBLOCK => return Err(StoreError::writing(&path, error.into())),
            _ if start.elapsed() > PATIENCE => {
                return Err(StoreError::InUse { path: campaign_dir.to_owned() });
            }
            _ => std::thread::sleep(Duration::from_millis(20)),
        }
    }
    Ok(lock)
}
