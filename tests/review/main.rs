//! What a reviewer relies on: that status 0 means that irmut looked, and that a finding is the patch's.

#![cfg(feature = "campaign")]

#[path = "../common/mod.rs"]
mod common;

mod aim;
mod blame;
mod lit;
mod repository;
mod status;
