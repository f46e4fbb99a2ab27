//! A library's DWARF: which code it gives to some lines of source, and which source to some code.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use gimli::{Dwarf, EndianSlice, LittleEndian};
use object::{CompressionFormat, Object, ObjectSection};

use crate::Unavailable;
use crate::library::{Library, unreadable};

/// A stretch of a library's code that came from one line.
pub struct LineCode {
    /// Which of the files that were asked about.
    pub file: usize,
    /// From 1.
    pub line: u64,
    /// From the library's base.
    pub offsets: Range<u64>,
}

/// Whether a path that a compiler recorded is that of a file which a diff names from its repository's root.
fn is_same_file(recorded: &Path, named: &Path) -> bool {
    let mut plain = PathBuf::new();
    for part in recorded.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            Component::CurDir => {}
            other => plain.push(other),
        }
    }
    // `diff -u old/x.cpp new/x.cpp` puts a folder of its own in front.
    let rest: PathBuf = named.components().skip(1).collect();
    plain.ends_with(named)
        || named.ends_with(&plain) && plain.file_name().is_some()
        || rest.components().nth(1).is_some() && plain.ends_with(rest)
}

/// The code in a library of these lines of these files. `None` if it has no line tables that can be read.
pub fn code_of_lines(
    library: &Path,
    files: &[(&Path, BTreeSet<u64>)],
) -> Result<Option<Vec<LineCode>>, Unavailable> {
    let library = Library::at(library, 0, false)?;
    dwarf(&library.elf()?).map(|dwarf| read(&dwarf, files)).transpose().map_err(unreadable)
}

fn dwarf<'a>(elf: &object::File<'a>) -> Option<Dwarf<EndianSlice<'a, LittleEndian>>> {
    let section = |name: &str| {
        let data = elf.section_by_name(name)?.compressed_data().ok()?;
        (data.format == CompressionFormat::None).then_some(data.data)
    };
    section(".debug_line")?;
    let slice = |id: gimli::SectionId| EndianSlice::new(section(id.name()).unwrap_or_default(), LittleEndian);
    Dwarf::load(|id| Ok::<_, gimli::Error>(slice(id))).ok()
}

/// A function of the source, which may have been inlined, and a place in it.
pub struct SourceFrame {
    /// Its mangled name, or else its plain one.
    pub function: Option<String>,
    /// As the compiler recorded it.
    pub file: PathBuf,
    /// From 1.
    pub line: u32,
}

/// For each offset in a library, its frames with the innermost first. `None` without line tables.
pub fn sources_at(library: &Path, offsets: &[u64]) -> Option<Vec<Vec<SourceFrame>>> {
    let library = Library::at(library, 0, false).ok()?;
    let context = addr2line::Context::from_dwarf(dwarf(&library.elf().ok()?)?).ok()?;
    let frames_at = |&offset: &u64| {
        let mut frames = context.find_frames(offset).skip_all_loads().ok();
        let frames = std::iter::from_fn(|| frames.as_mut()?.next().ok()?);
        let read = |frame: addr2line::Frame<'_, _>| {
            let (place, function) = (frame.location?, frame.function);
            let function = function.and_then(|function| Some(function.raw_name().ok()?.into_owned()));
            Some(SourceFrame { function, file: place.file?.into(), line: place.line? })
        };
        frames.filter_map(read).collect()
    };
    Some(offsets.iter().map(frames_at).collect())
}

fn read(
    dwarf: &Dwarf<EndianSlice<'_, LittleEndian>>,
    files: &[(&Path, BTreeSet<u64>)],
) -> gimli::Result<Vec<LineCode>> {
    let (mut units, mut found) = (dwarf.units(), Vec::new());
    while let Some(header) = units.next()? {
        let unit = dwarf.unit(header)?;
        let Some(program) = unit.line_program.clone() else { continue };
        let (header, text) = (program.header(), |value| {
            Some(dwarf.attr_string(&unit, value).ok()?.to_string_lossy().into_owned())
        });
        let wanted = |index| {
            let entry = header.file(index)?;
            let name = PathBuf::from(text(entry.path_name())?);
            // A unit names a thousand headers, so the cheap test comes first.
            files.iter().find(|file| file.0.file_name() == name.file_name())?;
            let start = PathBuf::from(
                unit.comp_dir.map(|folder| folder.to_string_lossy().into_owned()).unwrap_or_default(),
            );
            let path = start.join(entry.directory(header).and_then(text).unwrap_or_default()).join(name);
            files.iter().position(|file| is_same_file(&path, file.0))
        };
        let wanted: Vec<_> = (0..=header.file_names().len() as u64).map(wanted).collect();
        if wanted.iter().all(Option::is_none) {
            continue;
        }
        let (mut rows, mut open) = (program.rows(), None::<LineCode>);
        while let Some((_, row)) = rows.next_row()? {
            let ended =
                open.take().map(|code| LineCode { offsets: code.offsets.start..row.address(), ..code });
            found.extend(ended.filter(|code| !code.offsets.is_empty()));
            let file =
                wanted.get(row.file_index() as usize).copied().flatten().filter(|_| !row.end_sequence());
            let line = file.zip(row.line()).filter(|(file, line)| files[*file].1.contains(&line.get()));
            open = line.map(|(file, line)| LineCode {
                file,
                line: line.get(),
                offsets: row.address()..row.address(),
            });
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_known_by_the_end_of_its_path() {
        let is_same = |recorded: &str, named: &str| is_same_file(Path::new(recorded), Path::new(named));
        assert!(is_same("/home/me/llvm-project/build/../llvm/lib/IR/Core.cpp", "llvm/lib/IR/Core.cpp"));
        assert!(
            is_same("./lib/IR/Core.cpp", "llvm/lib/IR/Core.cpp")
                && is_same("/src/lib/a.cpp", "new/lib/a.cpp")
        );
        assert!(!is_same("/src/llvm/lib/Orc/Core.cpp", "llvm/lib/IR/Core.cpp"));
    }
}
