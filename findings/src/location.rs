//! Where in LLVM a bug lies: the blocks that its reproducer reaches, and its harmless neighbours do not.

use std::collections::{BTreeMap, HashMap};

use irmut_coverage::{Coverage, Guidance};
use irmut_ir::Module;
use irmut_run::{Frame, Job, RunError, Sandbox, Stage, Tracer};
use serde::{Deserialize, Serialize};

/// A block that this many seeds reach is the pass's daily work, such as replacing an instruction.
const SEEDS_ON_A_COMMON_BLOCK: u32 = 2;

/// The starts of the names of code that serves any fold.
const SERVANTS: [&str; 16] = [
    "std::",
    "llvm::APFloat",
    "llvm::APInt",
    "llvm::Attr",
    "llvm::BasicBlock::",
    "llvm::DenseMap",
    "llvm::detail::",
    "llvm::Function::",
    "llvm::Instruction::",
    "llvm::Intrinsic::",
    "llvm::IRBuilder",
    "llvm::PatternMatch::",
    "llvm::Small",
    "llvm::Type::",
    "llvm::Use",
    "llvm::Value",
];

/// The ends of the names of a pass's outer loop, which is a suspect only if nothing else is.
const DRIVERS: [&str; 3] = ["::run", "runImpl", "runOnFunction"];

/// The function that is most likely at fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Location {
    frame: Frame,
    /// The function's blocks that only the reproducer reached, as one build's coverage numbers them.
    blocks: Vec<u32>,
    /// Without all the names, a fold cannot be told from the helpers that it calls.
    is_well_named: bool,
    /// Whether some of `blocks` are of the campaign's patch.
    #[serde(skip)]
    pub is_in_patch: bool,
    /// Whether it is convincing, and in a function that the patch leaves alone.
    #[serde(skip)]
    pub is_beside_patch: bool,
    /// Whether the evidence is good enough to name the function.
    #[serde(skip)]
    is_convincing: bool,
}

/// What speaks against a patch.
#[derive(Clone, Copy)]
pub(crate) struct Suspect<'a> {
    /// The blocks of its changed lines, ascending.
    pub patch: &'a [u32],
    /// Whether the LLVM without it gets the reproducer right.
    pub is_new: bool,
}

/// Sends the reproducer's own blocks, and then those of them that few seeds reach.
fn trace(job: &Job, text: &str, neighbours: &[&str], send: &dyn Fn(Vec<u32>)) -> Option<()> {
    let mut stage = Stage::new(&Job { oracle: None, ..job.clone() }).ok()?;
    let mut coverage =
        Some(job.subject.start_coverage(Guidance::Blocks)).filter(Coverage::has_breakpoints)?;
    let mut new_blocks = |coverage: &mut Coverage, text: &str, sought: &[u32]| {
        let module = Module::parse_for(text.as_bytes(), Some(stage.target())).ok()?;
        stage.run(module, &mut Tracer { coverage, sought }).ok()?;
        Some(coverage.take_features())
    };
    neighbours.iter().for_each(|neighbour| _ = new_blocks(&mut coverage, neighbour, &[]));
    let mut own = new_blocks(&mut coverage, text, &[]).unwrap_or_default();
    send(own.clone());
    coverage.clear_all();
    let mut seeds = HashMap::<u32, u32>::new();
    for seed in irmut_corpus::seeds(false) {
        let reached = new_blocks(&mut coverage, seed.text, &own);
        reached.into_iter().flatten().for_each(|it| *seeds.entry(it).or_default() += 1);
        own.retain(|block| seeds.get(block) < Some(&SEEDS_ON_A_COMMON_BLOCK));
    }
    send(own);
    Some(())
}

/// The innermost of a block's frames that is not a header's or a servant's.
fn owner(frames: Vec<Frame>) -> Option<Frame> {
    let is_in_header = |frame: &Frame| {
        frame.source.as_ref().is_some_and(|source| source.contains(".h:") || !source.contains('.'))
    };
    let serves = |frame: &Frame| SERVANTS.iter().any(|start| frame.function.starts_with(start));
    frames.into_iter().find(|frame| !is_in_header(frame) && !serves(frame))
}

impl Location {
    /// One with no blocks, of which nothing is known yet.
    fn at(frame: Frame) -> Self {
        Self {
            frame,
            blocks: Vec::new(),
            is_well_named: false,
            is_in_patch: false,
            is_beside_patch: false,
            is_convincing: false,
        }
    }

    /// `neighbours` are modules like `text` on which the faulty fold does not fire.
    pub fn find(
        job: &Job,
        text: &str,
        neighbours: &[&str],
        Suspect { patch, is_new }: Suspect<'_>,
        sandbox: Sandbox,
    ) -> Result<Option<Self>, RunError> {
        let subject = &job.subject;
        subject.find_blocks();
        let traces = sandbox.collect(job, text.as_bytes(), |inside| {
            trace(job, text, neighbours, &|blocks| inside.send(blocks));
        })?;
        let among = |(blocks, is_well_named): (&Vec<u32>, bool)| {
            let is_wanted =
                |frame: &Frame| subject.has_symbols_for(frame) == is_well_named && !subject.is_stub(frame);
            let owners = subject.with_sources(&subject.frames_of_blocks(blocks)?).into_iter().map(owner);
            let location =
                Self::enclosing(blocks.iter().copied().zip(owners.map(|it| it.filter(is_wanted))))?;
            Some(Self { is_well_named, ..location })
        };
        let is_changed = |block: &u32| patch.binary_search(block).is_ok();
        if let Some(own) = traces.first().filter(|_| is_new && !patch.is_empty()) {
            let changed = among((&own.iter().copied().filter(is_changed).collect(), true));
            if let Some(changed) = changed {
                return Ok(Some(Self { is_in_patch: true, is_convincing: true, ..changed }));
            }
        }
        // The best is a fold's own function, by its name, and from the blocks that few seeds reach.
        let choices = traces.iter().flat_map(|blocks| [(blocks, true), (blocks, false)]);
        let best =
            choices.filter_map(among).max_by_key(|location| (location.is_well_named, !location.is_driver()));
        let changed = || subject.with_sources(&subject.frames_of_blocks(patch).unwrap_or_default()).concat();
        Ok(best.map(|best| {
            // A new bug is the patch's, so other code only shows what the patch has led to.
            let is_convincing = best.is_convincing && !best.is_driver() && (patch.is_empty() || !is_new);
            let is_beside_patch =
                is_convincing && changed().iter().all(|it| it.function != best.frame.function);
            Self { is_in_patch: best.blocks.iter().any(is_changed), is_beside_patch, is_convincing, ..best }
        }))
    }

    fn is_driver(&self) -> bool {
        DRIVERS.iter().any(|end| self.frame.function.ends_with(end))
    }

    /// A fold matches, calls its helpers and builds its result, so its own blocks lie around theirs.
    /// Its callers have new blocks only after it.
    fn enclosing(blocks: impl Iterator<Item = (u32, Option<Frame>)>) -> Option<Self> {
        let mut functions = BTreeMap::<String, (usize, usize, Self)>::new();
        for (time, (block, frame)) in blocks.enumerate() {
            let Some(frame) = frame else { continue };
            let new = || (time, time, Self::at(frame.clone()));
            let (_, last, location) = functions.entry(frame.function.clone()).or_insert_with(new);
            (*last, location.frame) = (time, frame);
            location.blocks.push(block);
        }
        let merit = |(first, last, location): &(usize, usize, Self)| {
            (!location.is_driver(), last - first, std::cmp::Reverse(*first))
        };
        let (first, last, best) = functions.values().max_by_key(|it| merit(it))?;
        // Blocks before or after the function's are of another fold, which may as well be the faulty one.
        let rivals =
            functions.values().filter(|(from, to, it)| !it.is_driver() && (from < first || to > last));
        let is_convincing = 2 * rivals.map(|it| it.2.blocks.len()).sum::<usize>() < best.blocks.len();
        Some(Self { is_convincing, ..best.clone() })
    }

    /// Whether both took much the same path through one function of one build.
    pub fn is_same(&self, other: &Self) -> bool {
        let shared = self.blocks.iter().filter(|block| other.blocks.contains(block)).count();
        self.frame.function == other.frame.function && 2 * shared > self.blocks.len().max(other.blocks.len())
    }

    /// `None` if the library has no symbol table, or the evidence is weak.
    pub fn sentence(&self) -> Option<String> {
        let Frame { function, source, .. } = &self.frame;
        let source = source.as_ref().map(|source| format!(", near `{source}`")).unwrap_or_default();
        (self.is_convincing && self.is_well_named && self.frame.is_named()).then(|| {
            format!("The fault may lie in `{function}`{source}: this input reaches blocks there that its harmless neighbours do not.")
        })
    }
}
