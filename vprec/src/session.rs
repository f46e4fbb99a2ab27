//! One run of a program: entering and leaving its call sites, and the files that record them.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::log::Event;
use crate::{
    Argument, Arithmetic, Direction, Format, Formats, Instrument, Options, Profile, ProfileError, Record,
    Width,
};

/// Why a run cannot start, go on or finish.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it all")]
pub enum SessionError {
    #[error("cannot {action} {}: {error}", .path.display())]
    File { action: &'static str, path: PathBuf, error: io::Error },
    #[error("{}: {error}", .path.display())]
    Profile { path: PathBuf, error: ProfileError },
    #[error("the profile's record for {id} does not fit that call, whose {direction}s are ({expected})")]
    Mismatch { id: String, direction: &'static str, expected: String },
    #[error("the program describes a call site in a way that this runtime cannot read; instrument it again")]
    Description,
}

fn failed(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> SessionError {
    move |error| SessionError::File { action, path: path.into(), error }
}

/// A call site that a [`Session`] knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SiteId(usize);

struct SiteState {
    /// The site as the program describes it.
    shape: Record,
    record: usize,
    /// For each of the shape's inputs, then outputs, its place in the record.
    places: [Vec<Option<usize>>; 2],
    /// Whether its record is new, and has seen no call.
    fresh: bool,
}

/// The sites that one thread is inside.
#[derive(Debug, Default)]
pub struct CallStack {
    frames: Vec<Frame>,
}

#[derive(Debug)]
struct Frame {
    site: SiteId,
    first_call: bool,
    formats: Option<Formats>,
}

impl CallStack {
    /// The number of sites entered and not left.
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    /// Forgets the sites that an exception or `longjmp` has left.
    pub fn unwind(&mut self, depth: usize) {
        self.frames.truncate(depth);
    }

    /// The formats that a site has set for operations, if one has.
    pub fn formats(&self) -> Option<Formats> {
        self.frames.last()?.formats
    }

    pub(crate) fn formats_mut(&mut self) -> Option<&mut Formats> {
        self.frames.last_mut()?.formats.as_mut()
    }
}

/// The records and files of one run.
pub struct Session {
    options: Options,
    profile: Profile,
    records: HashMap<String, usize>,
    sites: Vec<SiteState>,
    log: Option<(File, PathBuf)>,
}

impl Session {
    /// Reads the input profile and empties the log.
    pub fn start(mut options: Options) -> Result<Self, SessionError> {
        let mut profile = Profile::default();
        if let Some(path) = &options.input_file {
            let bytes = std::fs::read(path).map_err(failed("read the profile", path))?;
            profile = Profile::parse(&bytes)
                .map_err(|error| SessionError::Profile { path: path.clone(), error })?;
        }
        if let Some(path) = &mut options.output_file {
            // The program may change its directory before it exits.
            *path = std::path::absolute(&path).map_err(failed("locate the profile", path))?;
        }
        let mut log = None;
        if let Some(path) = &options.log_file {
            let is_log = |input: &PathBuf| input.canonicalize().ok() == path.canonicalize().ok();
            if options.input_file.as_ref().is_some_and(is_log) {
                return Err(failed("create the log", path)(io::Error::other("it is the input profile")));
            }
            log = Some((File::create(path).map_err(failed("create the log", path))?, path.clone()));
        }
        let records = profile.records.iter().map(|record| record.id.clone()).zip(0..).collect();
        Ok(Self { options, profile, records, sites: Vec::new(), log })
    }

    /// The options that it runs under.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The records so far.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// How to round an operation of the thread that has this stack.
    pub fn arithmetic(&self, stack: &CallStack) -> Arithmetic {
        let base = self.options.arithmetic;
        Arithmetic { formats: stack.formats().unwrap_or(base.formats), ..base }
    }

    /// Finds or creates the record of a site, when it is first reached.
    /// The description is the site's [`Record`], printed.
    pub fn site(&mut self, description: &[u8]) -> Result<SiteId, SessionError> {
        let shape = Profile::parse(description).ok().and_then(|mut profile| profile.records.pop());
        let shape = shape.ok_or(SessionError::Description)?;
        let records = &mut self.profile.records;
        let record = *self.records.entry(shape.id.clone()).or_insert(records.len());
        let fresh = record == records.len();
        if fresh {
            records.push(shape.clone());
        }
        let [inputs, outputs] = Direction::BOTH.map(|direction| {
            let arguments = shape.arguments(direction);
            align(arguments, records[record].arguments(direction)).ok_or_else(|| {
                let names: Vec<_> = arguments.iter().map(describe).collect();
                SessionError::Mismatch {
                    id: shape.id.clone(),
                    direction: direction.name(),
                    expected: names.join(", "),
                }
            })
        });
        self.sites.push(SiteState { places: [inputs?, outputs?], shape, record, fresh });
        Ok(SiteId(self.sites.len() - 1))
    }

    /// The inputs or outputs of a site, as the program describes them.
    pub fn arguments(&self, site: SiteId, direction: Direction) -> &[Argument] {
        self.sites[site.0].shape.arguments(direction)
    }

    /// Enters a site, or with [`Direction::Output`] leaves it.
    ///
    /// `values` has the bytes of each of its [`arguments`](Self::arguments), which are rounded in place.
    pub fn cross<'v>(
        &mut self,
        stack: &mut CallStack,
        site: SiteId,
        direction: Direction,
        values: impl IntoIterator<Item = &'v [Cell<u8>]>,
    ) -> Result<(), SessionError> {
        let (depth, first_call) = match direction {
            Direction::Input => self.push(stack, site),
            Direction::Output => {
                // Frames above the site's own were left by an exception.
                let Some(depth) = stack.frames.iter().rposition(|frame| frame.site == site) else {
                    return Ok(());
                };
                let first_call = stack.frames[depth].first_call;
                stack.unwind(depth);
                (depth, first_call)
            }
        };
        let Options { arithmetic, instrument, .. } = &self.options;
        let rounds = matches!(instrument, Instrument::Arguments | Instrument::All)
            && arithmetic.mode.rounds(direction)
            && !first_call;

        let site = &self.sites[site.0];
        let record = &mut self.profile.records[site.record];
        let mut event = self.log.is_some().then(|| Event::new(record, direction, depth));
        for (place, bytes) in site.places[direction as usize].iter().zip(values) {
            let Some(place) = *place else { continue };
            let argument = &mut record.arguments_mut(direction)[place];
            for (index, element) in bytes.chunks_exact(argument.kind.width.bytes()).enumerate() {
                let before = load(element);
                if rounds {
                    round_in_place(arithmetic, element, argument.format, direction);
                }
                let after = load(element);
                argument.observe(after);
                if let Some(event) = &mut event {
                    event.value(argument, index, before, after);
                }
            }
        }
        // Unbuffered, so that the log of a program that crashes is whole.
        let Some((event, (file, path))) = event.zip(self.log.as_mut()) else { return Ok(()) };
        file.write_all(event.finish().as_bytes()).map_err(failed("write the log", path))
    }

    fn push(&mut self, stack: &mut CallStack, id: SiteId) -> (usize, bool) {
        let site = &mut self.sites[id.0];
        let record = &mut self.profile.records[site.record];
        record.calls = record.calls.saturating_add(1);
        let sets_formats = matches!(self.options.instrument, Instrument::Operations | Instrument::All)
            && !(site.shape.library || site.shape.intrinsic);
        let formats = if sets_formats { Some(record.formats) } else { stack.formats() };
        let first_call = std::mem::take(&mut site.fresh);
        stack.frames.push(Frame { site: id, first_call, formats });
        (stack.depth() - 1, first_call)
    }

    /// Writes the output profile, if the options name one.
    pub fn save(&self) -> Result<(), SessionError> {
        let Some(path) = &self.options.output_file else { return Ok(()) };
        crate::files::replace(path, &self.profile.to_string()).map_err(failed("write the profile", path))
    }
}

fn describe(argument: &Argument) -> String {
    let ty = if argument.kind.width == Width::Binary32 { "float" } else { "double" };
    format!("{ty} {}{}", if argument.kind.pointer { "*" } else { "" }, argument.name)
}

/// The place in `recorded` of each of a site's arguments; `None` if their scalars differ.
///
/// Verificarlo also records pointers that lead to no stack slot. Without typed pointers we cannot
/// see those, so pointers that only one side has are passed over, and names break a tie.
fn align(site: &[Argument], recorded: &[Argument]) -> Option<Vec<Option<usize>>> {
    let scalars =
        |list: &[Argument]| -> Vec<_> { list.iter().map(|a| a.kind).filter(|kind| !kind.pointer).collect() };
    if site.iter().map(|a| a.kind).eq(recorded.iter().map(|a| a.kind)) {
        return Some((0..site.len()).map(Some).collect());
    }
    if scalars(site) != scalars(recorded) {
        return None;
    }
    let mut next = 0;
    let mut place = |argument: &Argument| {
        let candidates = (next..recorded.len())
            .take_while(|&index| recorded[index].kind.pointer || !argument.kind.pointer)
            .filter(|&index| recorded[index].kind == argument.kind);
        let named =
            candidates.clone().find(|&index| argument.kind.pointer && recorded[index].name == argument.name);
        let found = named.or(candidates.clone().next())?;
        next = found + 1;
        Some(found)
    };
    Some(site.iter().map(&mut place).collect())
}

fn bytes<const N: usize>(element: &[Cell<u8>]) -> [u8; N] {
    std::array::from_fn(|index| element[index].get())
}

fn load(element: &[Cell<u8>]) -> f64 {
    if element.len() == 4 {
        f32::from_ne_bytes(bytes(element)).into()
    } else {
        f64::from_ne_bytes(bytes(element))
    }
}

fn round_in_place(arithmetic: &Arithmetic, element: &[Cell<u8>], format: Format, direction: Direction) {
    // Bytes that stay are not written: another thread may be using the rest of the array.
    let store = |new: &[u8]| {
        element.iter().zip(new).filter(|(old, new)| old.get() != **new).for_each(|(old, new)| old.set(*new));
    };
    if element.len() == 4 {
        store(&arithmetic.round(f32::from_ne_bytes(bytes(element)), format, direction).to_ne_bytes());
    } else {
        store(&arithmetic.round(f64::from_ne_bytes(bytes(element)), format, direction).to_ne_bytes());
    }
}
