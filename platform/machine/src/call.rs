//! What goes into one run of a function, and what comes out.

use crate::Obstacle;

/// One input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Call {
    /// The buffer from which the caller takes the arguments, and in which it leaves the result.
    pub buffer: Vec<u8>,
    /// The memory that the function may reach.
    pub memory: Vec<Region>,
    /// About how many operations it takes, which sets the time limit.
    pub steps: u64,
}

/// Memory that is read back after a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// Where it starts.
    pub address: u64,
    /// Its length in bytes.
    pub size: usize,
    /// What it holds before the run; `None` leaves it as the object file has it.
    pub bytes: Option<Vec<u8>>,
}

/// How one run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It returned.
    Returned {
        /// The call's buffer afterwards.
        buffer: Vec<u8>,
        /// Each region afterwards.
        memory: Vec<Vec<u8>>,
    },
    /// It returned, but had changed a register that it must preserve.
    SpoiltRegister,
    /// The code raised this signal.
    Signal(i32),
    /// It was still running after many times as long as it should take.
    Endless,
    /// It cannot be told.
    Unknown(Obstacle),
}
