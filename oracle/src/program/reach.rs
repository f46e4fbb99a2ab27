//! The part of a program that one function can get to.

use super::{Contents, Instruction, Op, Program};

/// Functions and globals by number, in the order in which they were met.
#[derive(Default)]
pub(crate) struct Reach {
    pub functions: Vec<usize>,
    pub globals: Vec<usize>,
}

impl Reach {
    /// What some code names itself, as often as it does.
    pub fn named_in(code: &[Instruction]) -> Self {
        let mut named = Self::default();
        for instruction in code {
            match &instruction.op {
                Op::Call(call) => named.functions.extend(call.function()),
                Op::GlobalAddress(global) => named.globals.push(*global),
                _ => {}
            }
        }
        named
    }
}

/// Numbers in order, each at most once.
struct Queue {
    items: Vec<usize>,
    is_known: Vec<bool>,
    done: usize,
}

impl Queue {
    fn new(bound: usize) -> Self {
        Self { items: Vec::new(), is_known: vec![false; bound], done: 0 }
    }

    fn push(&mut self, item: usize) {
        if !std::mem::replace(&mut self.is_known[item], true) {
            self.items.push(item);
        }
    }

    fn next(&mut self) -> Option<usize> {
        let item = *self.items.get(self.done)?;
        self.done += 1;
        Some(item)
    }
}

impl Program {
    /// All that calls and addresses lead to, from the function and from the globals in `roots`.
    pub fn reach(&self, function: usize, roots: impl IntoIterator<Item = usize>) -> Reach {
        self.reach_of_all(&[function], roots)
    }

    pub fn reach_of_all(&self, entries: &[usize], roots: impl IntoIterator<Item = usize>) -> Reach {
        let (mut functions, mut globals) = (Queue::new(self.functions.len()), Queue::new(self.globals.len()));
        entries.iter().for_each(|&function| functions.push(function));
        roots.into_iter().for_each(|global| globals.push(global));
        loop {
            if let Some(function) = functions.next() {
                let named = &self.functions[function].named;
                named.functions.iter().for_each(|&callee| functions.push(callee));
                named.globals.iter().for_each(|&global| globals.push(global));
            } else if let Some(global) = globals.next() {
                match &self.globals[global].contents {
                    Contents::Function(function) => functions.push(*function),
                    Contents::Image { relocations, .. } => {
                        relocations.iter().for_each(|relocation| globals.push(relocation.global))
                    }
                    _ => {}
                }
            } else {
                return Reach { functions: functions.items, globals: globals.items };
            }
        }
    }
}
