//! What the workers, the supervisor and other campaigns send each other.

use irmut_findings::Origin;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Message<'a> {
    /// An input that reached new code. It is stored, and goes to every worker and peer.
    Kept(#[serde(borrow)] Input<'a>),
    /// One that the local workers need not hear of. It is stored, and goes to peers.
    Archived(#[serde(borrow)] Input<'a>),
    /// One that another campaign kept. Peers send nothing else.
    Imported(#[serde(borrow)] Input<'a>),
    /// An input that may show a bug. Those with one cause tend to have one `symptom`.
    Alarm {
        pipeline: usize,
        symptom: u64,
        oracle_seed: u64,
        origin: Option<Origin>,
        #[serde(with = "serde_bytes")]
        bitcode: &'a [u8],
    },
    /// irmut itself failed on a mutant of `parent`.
    Fault {
        complaint: &'a str,
        parent: &'a [u8],
    },
    Note(&'a str),
    /// A pass was the first to reach this many more blocks.
    Reached {
        pass: &'a str,
        blocks: u64,
    },
    /// The job cannot go on.
    Failure(&'a str),
    /// On this many more runs the oracle could not tell.
    Inconclusive {
        reason: &'a str,
        /// Why they did not get to the subject or back, if that is the reason.
        cause: Option<&'a str>,
        runs: u64,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Input<'a> {
    /// The [label](crate::plan::PipelineState::label) of the pipeline that it is good for.
    pub label: u32,
    /// See [`Run::promise`](crate::runner::Run::promise).
    pub promise: f32,
    #[serde(with = "serde_bytes")]
    pub bitcode: &'a [u8],
    /// The place of the rarest [watched block](crate::aim) that it reaches.
    pub on_aim: Option<usize>,
    /// Some of the blocks that it was the first to reach, each as four bytes with the lowest first.
    #[serde(with = "serde_bytes")]
    pub goals: &'a [u8],
    /// Its encoded [`Origin`], or nothing.
    #[serde(with = "serde_bytes")]
    pub origin: &'a [u8],
}

impl<'a> Message<'a> {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("bytes and numbers always serialise")
    }

    pub fn decode(bytes: &'a [u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}
