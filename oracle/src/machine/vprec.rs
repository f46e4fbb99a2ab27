//! The VPREC runtime, for a module that has been instrumented to call it.

use std::cell::Cell;

use irmut_vprec::{CallStack, Direction, Session, SessionError, SiteId};

use super::{Machine, Step, Stop};
use crate::memory;
use crate::value::{LaneType, Marks, Scalar};
use crate::verdict::Reason;

pub(super) struct Runtime<'a> {
    session: &'a mut Session,
    stack: CallStack,
    /// By the address of their description.
    sites: Vec<(u64, SiteId)>,
}

impl Runtime<'_> {
    fn operate(&self, name: &str, operands: &[Scalar]) -> Option<u64> {
        let arithmetic = self.session.arithmetic(&self.stack);
        let bits = [0, 1, 2].map(|index| operands.get(index).map_or(0, |operand| operand.bits.low()));
        let (singles, doubles) = (bits.map(|bits| f32::from_bits(bits as u32)), bits.map(f64::from_bits));
        match name.split_once('_')? {
            ("cast", "f64_f32") => Some(arithmetic.cast(doubles[0]).to_bits().into()),
            (operation, "f32") => {
                by_name(&arithmetic, operation, singles).map(|result| result.to_bits().into())
            }
            (operation, "f64") => by_name(&arithmetic, operation, doubles).map(f64::to_bits),
            _ => None,
        }
    }
}

fn by_name<T: irmut_vprec::Float>(
    arithmetic: &irmut_vprec::Arithmetic,
    name: &str,
    [a, b, c]: [T; 3],
) -> Option<T> {
    Some(match name {
        "add" => arithmetic.add(a, b),
        "sub" => arithmetic.sub(a, b),
        "mul" => arithmetic.mul(a, b),
        "div" => arithmetic.div(a, b),
        "fma" => arithmetic.fma(a, b, c),
        _ => return None,
    })
}

impl<'a> Machine<'a> {
    pub fn with_vprec(mut self, session: Option<&'a mut Session>) -> Self {
        self.vprec = session
            .map(|session| Box::new(Runtime { session, stack: CallStack::default(), sites: Vec::new() }));
        self
    }

    fn halt_on_failure<T>(&mut self, outcome: Result<T, SessionError>) -> Step<T> {
        outcome.map_err(|failure| {
            self.notes.vprec_failure = Some(Box::new(failure));
            Stop::Halted
        })
    }

    /// Runs a declared function if it is the runtime's, and this run has one.
    pub(super) fn call_vprec(
        &mut self,
        name: &str,
        lanes: u32,
        arguments: &[Scalar],
    ) -> Option<Step<Vec<Scalar>>> {
        let name = name.strip_prefix("irmut_vprec_")?;
        let mut runtime = self.vprec.take()?;
        let result = self.call_runtime(&mut runtime, name, arguments);
        self.vprec = Some(runtime);
        Some(result.map(|value| vec![value; lanes as usize]))
    }

    fn call_runtime(&mut self, runtime: &mut Runtime, name: &str, arguments: &[Scalar]) -> Step<Scalar> {
        match (name, arguments) {
            ("start", []) => {}
            ("depth", []) => return Ok(Scalar::new(runtime.stack.depth() as u64)),
            ("enter", [site, values]) => self.cross(runtime, site, Direction::Input, values)?,
            ("exit", [site, values]) => self.cross(runtime, site, Direction::Output, values)?,
            _ => {
                let unknown = || Stop::Undecided(Reason::unsupported(format!("irmut_vprec_{name}")));
                let result = Scalar::new(runtime.operate(name, arguments).ok_or_else(unknown)?);
                return Ok(arguments.iter().find(|operand| operand.is_poison()).cloned().unwrap_or(result));
            }
        }
        Ok(Scalar::null())
    }

    /// It only peeks, since the runtime also looks at arrays that are not yet initialised, or that the
    /// callee promises to leave alone.
    fn cross(&mut self, runtime: &mut Runtime, site: &Scalar, direction: Direction, values: &Scalar) -> Step {
        let site = match runtime.sites.iter().find(|(address, _)| *address == site.address()) {
            Some(&(_, known)) => known,
            None => {
                let text: Vec<_> =
                    self.peek(site).iter().map(|byte| byte.value).take_while(|&byte| byte != 0).collect();
                let found = self.halt_on_failure(runtime.session.site(&text))?;
                runtime.sites.push((site.address(), found));
                found
            }
        };
        let layout = self.target();
        let pointers: Vec<_> = self
            .peek(values)
            .chunks_exact(layout.pointer_bytes())
            .take(3 * runtime.session.arguments(site, direction).len())
            .map(|bytes| memory::decode(bytes, LaneType::Pointer(layout.pointer_width), layout))
            .collect();

        // One copy of each object, so that values which overlap still do.
        let mut copies = std::collections::BTreeMap::<usize, Vec<Cell<u8>>>::new();
        let mut ranges = Vec::new();
        for [begin, at, end] in pointers.as_chunks().0 {
            let is_inside = (begin.address()..end.address()).contains(&at.address());
            ranges.push(self.memory.object_of(at).filter(|_| is_inside).map(|index| {
                let object = &self.memory.objects[index];
                let copy =
                    || object.bytes_from(object.address).iter().map(|byte| Cell::new(byte.value)).collect();
                copies.entry(index).or_insert_with(copy);
                let offset = |pointer: &Scalar| pointer.address().wrapping_sub(object.address) as usize;
                (index, offset(at)..offset(end))
            }));
        }
        if layout.big_endian != cfg!(target_endian = "big") && !copies.is_empty() {
            return Err(Stop::Undecided(Reason::unsupported("VPREC call sites in another byte order")));
        }
        let cells = |range: Option<(usize, std::ops::Range<usize>)>| {
            range.and_then(|(object, range)| copies[&object].get(range)).unwrap_or_default()
        };
        let crossed =
            runtime.session.cross(&mut runtime.stack, site, direction, ranges.into_iter().map(cells));
        self.halt_on_failure(crossed)?;

        for (object, copy) in copies {
            self.burn(copy.len() as u64 / 16)?;
            let Ok(bytes) = &mut self.memory.objects[object].bytes else { continue };
            for (byte, new) in std::sync::Arc::make_mut(bytes).iter_mut().zip(copy) {
                if !byte.marks.contains(Marks::POISON) {
                    byte.value = new.get() & !byte.unknown;
                }
            }
        }
        Ok(())
    }
}
