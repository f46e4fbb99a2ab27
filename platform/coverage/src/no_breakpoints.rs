//! Stands in for breakpoints on platforms that cannot have them.

use crate::{Ledger, Library, Unavailable};

pub enum Breakpoints {}

impl Breakpoints {
    pub fn arm(_: &[Library]) -> Result<Self, Unavailable> {
        Err(Unavailable::OtherPlatform)
    }

    pub fn of_another_process(_: usize) -> Result<Self, Unavailable> {
        Err(Unavailable::OtherPlatform)
    }

    pub fn mailbox(&mut self) -> Option<&mut crate::Mailbox> {
        None
    }

    pub fn tripped(&self) -> usize {
        0
    }

    pub fn count(&self) -> usize {
        match *self {}
    }

    pub fn begin(&mut self) {
        match *self {}
    }

    pub fn catch_up(&mut self, _: &Ledger) {
        match *self {}
    }

    pub fn record_strays(&mut self, _: &Ledger) {
        match *self {}
    }

    pub fn set_again(&mut self, _: u32) {
        match *self {}
    }

    pub fn end(&mut self, _: &mut Vec<u32>) {
        match *self {}
    }
}
