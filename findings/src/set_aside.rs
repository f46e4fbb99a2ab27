//! A campaign's `set-aside` folder, for files that are damaged or have been replaced.

use std::fs;
use std::path::{Path, PathBuf};

use crate::StoreError;
use crate::files::sync_folder;

/// The folder's name.
pub const SET_ASIDE: &str = "set-aside";

/// Gives a file of a campaign a second name, so that the first can go. Returns that name.
pub(crate) fn keep_aside(campaign_dir: &Path, file: &Path) -> Result<PathBuf, StoreError> {
    let folder = campaign_dir.join(SET_ASIDE);
    let name = file.strip_prefix(campaign_dir).unwrap_or(file).to_string_lossy().replace('/', "-");
    let mut names = (1..).map(|number| folder.join(format!("{number}-{name}")));
    let kept = names.find(|path| path.symlink_metadata().is_err()).expect("there are endless names");
    fs::create_dir_all(&folder)
        .and_then(|()| fs::hard_link(file, &kept).or_else(|_| fs::copy(file, &kept).map(drop)))
        .map_err(|error| StoreError::writing(&kept, error))?;
    sync_folder(&folder);
    Ok(kept)
}

/// Moves a damaged file of a campaign out of the way, and returns what to tell the user.
pub fn set_aside(campaign_dir: &Path, file: &Path, damage: &StoreError) -> Result<String, StoreError> {
    let kept = keep_aside(campaign_dir, file)?;
    fs::remove_file(file).map_err(|error| StoreError::writing(file, error))?;
    Ok(format!("{damage}; it is now {}", kept.display()))
}
