//! From lines of the subject's source to its blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use irmut_coverage::{Unavailable, blocks_in, code_of_lines};

use crate::Subject;

/// The numbers of the blocks that hold each line's code, by the line's file and number.
pub type BlocksByLine = BTreeMap<(usize, u64), BTreeSet<u32>>;

impl Subject {
    /// The blocks, as [its coverage](Self::start_coverage) numbers them, of these lines of these
    /// files. `None` if none of its own files has line tables.
    #[doc(hidden)]
    pub fn blocks_of_lines(
        &self,
        files: &[(&Path, BTreeSet<u64>)],
    ) -> Result<Option<BlocksByLine>, Unavailable> {
        let images = self.code();
        let codes =
            images.iter().map(|image| code_of_lines(&image.path, files)).collect::<Result<Vec<_>, _>>()?;
        // Finding a library's blocks takes a while, and those after the last match do not count.
        let needed = codes
            .iter()
            .rposition(|code| code.as_ref().is_some_and(|code| !code.is_empty()))
            .map_or(0, |last| last + 1);
        let (mut found, mut first) = (BlocksByLine::new(), 0);
        for (image, code) in images.iter().zip(&codes).take(needed) {
            let blocks = blocks_in(&image.path)?;
            let up_to = |offset: u64| blocks.partition_point(|&start| u64::from(start) <= offset);
            // The linker gives code that it has dropped the address 0, which is before any block.
            for line in code.iter().flatten().filter(|line| up_to(line.offsets.start) > 0) {
                let numbers = (up_to(line.offsets.start) - 1..up_to(line.offsets.end - 1))
                    .map(|index| (first + index) as u32);
                found.entry((line.file, line.line)).or_default().extend(numbers);
            }
            first += blocks.len();
        }
        Ok(codes.iter().any(Option::is_some).then_some(found))
    }
}
