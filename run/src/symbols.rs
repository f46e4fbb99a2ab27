//! From the subject's blocks to its functions and their source.

use std::ffi::CString;

use irmut_coverage::{SourceFrame, blocks_in, sources_at};
use irmut_process::backtrace::demangle;

use crate::frames::bare_name;
use crate::{Frame, Subject};

impl Subject {
    /// Finds its blocks now, so that no fork of this process has to.
    pub fn find_blocks(&self) {
        self.code().iter().for_each(|image| _ = blocks_in(&image.path));
        self.outside.iter().for_each(|llvm| _ = llvm.arm());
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
