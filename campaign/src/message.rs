//! What the workers and the triager send to the supervisor.

use std::collections::BTreeMap;
use std::sync::Arc;

use irmut_findings::Origin;
use irmut_process::child::ByteBuf;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
pub enum Message {
    /// An input that reached new code. It is stored, and goes to every worker and peer.
    Kept(Input),
    /// An input that the local workers need not hear of. It is stored, and goes to every peer.
    Archived(Input),
    Alarm(Alarm),
    Counted(Counted),
    /// The triager has stored a new finding under this id.
    Found(String),
    /// An alarm was a known bug.
    Known,
    /// A fresh process did not confirm an alarm.
    Unconfirmed,
    /// irmut itself failed on this input, or on a mutant of it.
    Fault {
        complaint: String,
        bitcode: ByteBuf,
    },
    Note(String),
    /// Why the sender cannot go on.
    Failure(String),
}

/// A module of the corpus, and what is known of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Input {
    /// The [label](crate::pipeline::Pipeline::label) of the pipeline in which it reached new code.
    pub label: Option<u32>,
    /// How good a parent the input is expected to be; a seed has 1.
    pub appeal: f32,
    #[serde(serialize_with = "write_bytes", deserialize_with = "read_bytes")]
    pub bitcode: Arc<[u8]>,
    /// The place of the rarest [watched block](crate::aim) that the input reaches.
    pub on_aim: Option<usize>,
    /// Some of the blocks that the input was the first to reach.
    pub goals: Vec<u32>,
    /// Whether it is what a study left of another input.
    pub is_studied: bool,
    /// The way to the input from one of the user's tests, if it came from one.
    pub origin: Option<Origin>,
}

impl Input {
    /// What tells it from the other inputs of a corpus.
    pub fn key(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(&self.bitcode, self.label.unwrap_or(0).into())
    }

    pub fn new(label: Option<u32>, bitcode: Arc<[u8]>) -> Self {
        Self { label, appeal: 1.0, bitcode, on_aim: None, goals: Vec::new(), is_studied: false, origin: None }
    }
}

fn write_bytes<S: Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bytes(bytes)
}

fn read_bytes<'a, D: Deserializer<'a>>(from: D) -> Result<Arc<[u8]>, D::Error> {
    ByteBuf::deserialize(from).map(|bytes| bytes.into_vec().into())
}

/// An input that may show a bug.
#[derive(Serialize, Deserialize)]
pub struct Alarm {
    pub pipeline: usize,
    /// Alarms with one cause tend to fall into one bucket.
    pub bucket: u64,
    pub oracle_seed: u64,
    pub origin: Option<Origin>,
    pub bitcode: ByteBuf,
}

/// The counts that have names, and so no place on the [board](crate::board).
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Counted {
    /// The blocks that each pass was the first to reach.
    pub blocks_by_pass: BTreeMap<String, u64>,
    /// The runs on which the oracle could not tell, by reason.
    pub inconclusive: BTreeMap<String, u64>,
    /// The runs that did not get to the subject or back, by cause.
    pub not_carried: BTreeMap<String, u64>,
}
