//! From lines of the subject's source to its blocks, and from its code to its source.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CString;
use std::path::Path;

use irmut_coverage::{SourceFrame, Unavailable, blocks_in, code_of_lines, sources_at};
use irmut_process::backtrace::demangle;

use crate::frames::bare_name;
use crate::{Frame, Subject};

/// The numbers of the blocks that hold each line's code, by the line's file and number.
pub type BlocksByLine = BTreeMap<(usize, u64), BTreeSet<u32>>;

impl Subject {
    /// The blocks, as [its coverage](Self::start_coverage) numbers them, of these lines of these
    /// files. `None` if none of its own files has line tables.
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

    /// Finds its blocks now, so that no fork of this process has to.
    pub fn find_blocks(&self) {
        self.code().iter().for_each(|image| _ = blocks_in(&image.path));
    }

    /// Whether any of its files has the names of all its functions.
    pub fn has_symbols(&self) -> bool {
        self.code().iter().any(|image| image.has_symbols())
    }

    /// Whether the file that holds a frame has the names of all its functions.
    pub fn has_symbols_for(&self, frame: &Frame) -> bool {
        self.code().iter().any(|image| frame.offset_in(image).is_some() && image.has_symbols())
    }

    /// Whether a frame is only the linker's way to another function.
    pub fn is_stub(&self, frame: &Frame) -> bool {
        self.code().iter().any(|image| frame.offset_in(image).is_some_and(|offset| image.is_stub(offset)))
    }

    /// A frame for each of these blocks, as its coverage numbers them.
    pub fn frames_of_blocks(&self, blocks: &[u32]) -> Option<Vec<Frame>> {
        let images = self.code();
        let offsets: Vec<_> =
            images.iter().map(|image| blocks_in(&image.path).ok()).collect::<Option<_>>()?;
        let frame = |&block: &u32| {
            let mut index = block as usize;
            images.iter().zip(&offsets).find_map(|(image, offsets)| {
                let offset = offsets.get(index);
                index = index.saturating_sub(offsets.len());
                Some(Frame::within(image, (*offset?).into()))
            })
        };
        blocks.iter().map(frame).collect()
    }

    /// For each frame, those that DWARF gives it: the functions inlined there, innermost first, and
    /// then its own. Without DWARF, only itself.
    pub fn with_sources(&self, frames: &[Frame]) -> Vec<Vec<Frame>> {
        let mut all: Vec<_> = frames.iter().map(|frame| vec![frame.clone()]).collect();
        for image in self.code() {
            let own = frames.iter().enumerate().filter_map(|(index, it)| Some((index, it.offset_in(image)?)));
            let (indices, offsets): (Vec<_>, Vec<_>) = own.unzip();
            let sources = (!offsets.is_empty()).then(|| sources_at(&image.path, &offsets)).flatten();
            for (index, sources) in indices.into_iter().zip(sources.unwrap_or_default()) {
                let (frame, count) = (&frames[index], sources.len());
                let placed = |(depth, source): (usize, SourceFrame)| {
                    // The symbol has the namespaces, which DWARF may leave out.
                    let name = source.function.filter(|_| depth + 1 < count || !frame.is_named());
                    let name = name.and_then(|name| Some(bare_name(&demangle(&CString::new(name).ok()?))));
                    let file = source.file.file_name().unwrap_or_default().display();
                    Frame {
                        function: name.unwrap_or_else(|| frame.function.clone()),
                        address: frame.address.clone(),
                        source: Some(format!("{file}:{}", source.line)),
                    }
                };
                if count > 0 {
                    all[index] = sources.into_iter().enumerate().map(placed).collect();
                }
            }
        }
        all
    }
}
