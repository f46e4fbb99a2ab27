//! From a file of the subject's source to its blocks and branches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use irmut_coverage::{FileCode, LineCode, Unavailable, blocks_in, branches_in, code_of_files};

use crate::Subject;

/// What a subject's line tables say of one file. Blocks are numbered as by [its coverage](Subject::start_coverage).
pub struct CompiledFile {
    /// The file and its code.
    pub code: FileCode,
    /// When the library that holds the code was built.
    pub built_at: SystemTime,
    library: PathBuf,
    /// The offsets of that library's blocks, and the number of its first.
    blocks: Arc<[u32]>,
    first_block: usize,
}

/// One conditional jump that was compiled from a line.
pub struct Decision {
    /// The line and the column of its condition. An optimiser may make several jumps of one condition.
    pub place: (u64, u64),
    /// The block that it ends.
    pub block: u32,
    /// The block that each way leads to, and that block's line if it is in the same file. A way that stays
    /// inside an inlined function is `None`, since it decides nothing in this file.
    pub ways: [Option<(u32, Option<u64>)>; 2],
}

impl Subject {
    /// Each of these files, if it has code here. `None` if nothing of the subject has line tables.
    pub fn compiled_files(&self, files: &[&Path]) -> Result<Option<Vec<Option<CompiledFile>>>, Unavailable> {
        let (mut found, images) = (None::<Vec<Option<CompiledFile>>>, self.code());
        for (index, image) in images.iter().enumerate() {
            let Some(codes) = code_of_files(&image.path, files)? else { continue };
            let found = found.get_or_insert_with(|| files.iter().map(|_| None).collect());
            for (slot, code) in
                found.iter_mut().zip(codes).filter(|(slot, code)| slot.is_none() && !code.lines.is_empty())
            {
                let earlier =
                    images[..index].iter().map(|image| blocks_in(&image.path).map(|blocks| blocks.len()));
                let (blocks, first_block) = (blocks_in(&image.path)?, earlier.sum::<Result<_, _>>()?);
                let (library, built_at) = (image.path.clone(), image.built_at());
                *slot = Some(CompiledFile { code, built_at, library, blocks, first_block });
            }
        }
        Ok(found)
    }
}

impl CompiledFile {
    /// The place in `blocks` of the block that holds an offset. The linker gives code that it has dropped
    /// the address 0, which is before any block.
    fn index_at(&self, offset: u64) -> Option<usize> {
        self.blocks.partition_point(|&start| u64::from(start) <= offset).checked_sub(1)
    }

    fn indices(&self, LineCode { offsets, .. }: &LineCode) -> impl Iterator<Item = usize> + use<> {
        let ends = self.index_at(offsets.start).zip(self.index_at(offsets.end.saturating_sub(1)));
        ends.into_iter().flat_map(|(first, last)| first..=last)
    }

    /// The blocks of each line that is wanted and has code.
    pub fn blocks_by_line(&self, is_wanted: impl Fn(u64) -> bool) -> BTreeMap<u64, BTreeSet<u32>> {
        let mut found = BTreeMap::<_, BTreeSet<_>>::new();
        for code in self.code.lines.iter().filter(|code| is_wanted(code.line)) {
            self.indices(code).for_each(|it| {
                _ = found.entry(code.line).or_default().insert((self.first_block + it) as u32)
            });
        }
        found
    }

    /// The jumps on the lines that are wanted.
    pub fn decisions(&self, is_wanted: impl Fn(u64) -> bool) -> Result<Vec<Decision>, Unavailable> {
        let wanted = self.code.lines.iter().filter(|code| is_wanted(code.line));
        let indices = BTreeSet::from_iter(wanted.flat_map(|code| self.indices(code)));
        let extent =
            |&index: &usize| Some(u64::from(self.blocks[index])..u64::from(*self.blocks.get(index + 1)?));
        let branches = branches_in(&self.library, &Vec::from_iter(indices.iter().filter_map(extent)))?;
        // An offset's own row comes first, and then the shortest call that it is inlined into.
        let asked = branches.iter().flat_map(|branch| [branch.at, branch.ways[0], branch.ways[1]]);
        let mut sites: BTreeMap<u64, Option<&LineCode>> = asked.map(|offset| (offset, None)).collect();
        let depth = |code: &LineCode| (code.is_inlined, code.offsets.end - code.offsets.start);
        for code in self.code.lines.iter().filter(|code| !code.offsets.is_empty()) {
            let holders = sites.range_mut(code.offsets.clone()).map(|(_, site)| site);
            holders
                .filter(|site| site.is_none_or(|other| depth(code) < depth(other)))
                .for_each(|site| *site = Some(code));
        }
        let number = |offset| Some((self.first_block + self.index_at(offset)?) as u32);
        let decision = |branch: &irmut_coverage::Branch| {
            let own = sites[&branch.at].filter(|site| is_wanted(site.line))?;
            let way = |offset| {
                let stays = |to: &LineCode| to.is_inlined && (to.line, to.column) == (own.line, own.column);
                let leaves = !own.is_inlined || sites[&offset].is_some_and(|to| !stays(to));
                leaves.then_some((number(offset)?, sites[&offset].map(|to| to.line)))
            };
            Some(Decision {
                place: (own.line, own.column),
                block: number(branch.at)?,
                ways: branch.ways.map(way),
            })
        };
        Ok(branches.iter().filter_map(decision).collect())
    }
}
