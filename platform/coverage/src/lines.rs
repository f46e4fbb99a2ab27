//! A library's DWARF: which code it gives to some lines of source, and which source to some code.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use gimli::{AttributeValue, ColumnType, Dwarf, EndianSlice, LittleEndian, UnitRef};
use object::{CompressionFormat, Object, ObjectSection};

use crate::Unavailable;
use crate::library::{Library, unreadable};

/// A header is in a thousand units, whose calls would take a minute to read.
const MOST_UNITS_WITH_CALLS: usize = 8;

/// A stretch of a library's code that came from one place in a file.
pub struct LineCode {
    /// From 1.
    pub line: u64,
    /// From 1; 0 if the compiler did not say.
    pub column: u64,
    /// From the library's base.
    pub offsets: Range<u64>,
    /// Whether it is the inlined code of a function that is called there.
    pub is_inlined: bool,
}

/// What a library has of one file of source.
#[derive(Default)]
pub struct FileCode {
    /// Where the compiler read the file.
    pub path: PathBuf,
    /// The file's checksum at that time, which clang records and gcc does not.
    pub md5: Option<[u8; 16]>,
    /// Empty if the line tables do not have the file.
    pub lines: Vec<LineCode>,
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

/// The code in a library of each of these files. `None` if it has no line tables that can be read.
pub fn code_of_files(library: &Path, files: &[&Path]) -> Result<Option<Vec<FileCode>>, Unavailable> {
    let library = Library::at(library, 0, false)?;
    dwarf(&library.elf()?).map(|dwarf| read(&dwarf, files)).transpose().map_err(unreadable)
}

type Bytes<'a> = EndianSlice<'a, LittleEndian>;

fn dwarf<'a>(elf: &object::File<'a>) -> Option<Dwarf<Bytes<'a>>> {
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

fn read(dwarf: &Dwarf<Bytes<'_>>, files: &[&Path]) -> gimli::Result<Vec<FileCode>> {
    let (mut units, mut found) = (dwarf.units(), Vec::from_iter(files.iter().map(|_| FileCode::default())));
    let mut units_with_calls = vec![0; files.len()];
    while let Some(header) = units.next()? {
        let unit = dwarf.unit(header)?;
        let Some(program) = unit.line_program.clone() else { continue };
        let (header, text) = (program.header(), |value| {
            Some(PathBuf::from(OsStr::from_bytes(dwarf.attr_string(&unit, value).ok()?.slice())))
        });
        let wanted = |index| {
            let entry = header.file(index)?;
            let name = text(entry.path_name())?;
            // A unit names a thousand headers, so the cheap test comes first.
            files.iter().find(|file| file.file_name() == name.file_name())?;
            let start = Path::new(OsStr::from_bytes(unit.comp_dir.map_or(&[], |folder| folder.slice())));
            let path = start.join(entry.directory(header).and_then(text).unwrap_or_default()).join(name);
            let file = files.iter().position(|file| is_same_file(&path, file))?;
            (found[file].path, found[file].md5) = (path, header.file_has_md5().then(|| *entry.md5()));
            Some(file)
        };
        let mut wanted: Vec<_> = (0..=header.file_names().len() as u64).map(wanted).collect();
        if wanted.iter().all(Option::is_none) {
            continue;
        }
        let (mut rows, mut open, mut with_code) =
            (program.rows(), None::<(usize, LineCode)>, BTreeSet::new());
        while let Some((_, row)) = rows.next_row()? {
            if let Some((file, mut code)) = open.take().filter(|(_, code)| code.offsets.start < row.address())
            {
                code.offsets.end = row.address();
                found[file].lines.push(code);
                with_code.insert(file);
            }
            let file =
                wanted.get(row.file_index() as usize).copied().flatten().filter(|_| !row.end_sequence());
            open = file.zip(row.line()).map(|(file, line)| {
                let column = if let ColumnType::Column(column) = row.column() { column.get() } else { 0 };
                (file, LineCode { line: line.get(), column, offsets: row.address()..0, is_inlined: false })
            });
        }
        with_code.iter().for_each(|&file| units_with_calls[file] += 1);
        for file in &mut wanted {
            file.take_if(|file| !with_code.contains(file) || units_with_calls[*file] > MOST_UNITS_WITH_CALLS);
        }
        if wanted.iter().any(Option::is_some) {
            add_inlined_calls(unit.unit_ref(dwarf), &wanted, &mut found)?;
        }
    }
    Ok(found)
}

/// A line that only calls small functions has little code of its own, and often none on its usual path.
fn add_inlined_calls(
    unit: UnitRef<'_, Bytes<'_>>,
    wanted: &[Option<usize>],
    found: &mut [FileCode],
) -> gimli::Result<()> {
    let mut entries = unit.entries();
    while let Some(entry) = entries.next_dfs()? {
        let Some(AttributeValue::FileIndex(index)) = entry.attr_value(gimli::DW_AT_call_file) else {
            continue;
        };
        let Some(&Some(file)) = wanted.get(index as usize) else { continue };
        let number = |name| entry.attr_value(name).and_then(|value| value.udata_value()).unwrap_or(0);
        let (line, column) = (number(gimli::DW_AT_call_line), number(gimli::DW_AT_call_column));
        let mut ranges = unit.die_ranges(entry)?;
        while let Some(range) = ranges.next()?.filter(|_| line > 0) {
            found[file].lines.push(LineCode {
                line,
                column,
                offsets: range.begin..range.end,
                is_inlined: true,
            });
        }
    }
    Ok(())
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
