//! Folds that stop short. LLVM's InstCombine guide asks that a fold survives commuted operands and an
//! added flag, and that a second use does not make it add instructions. None of that is a bug.

use std::fmt;

use irmut_ir::{Flags, Instruction, Module, Opcode};
use irmut_run::{Harness, Probe, RunError, Sandbox};
use serde::{Deserialize, Serialize};

/// The flags that only make poison. `nsz` and the rest of fast-math change what an instruction may return.
const POISON_FLAGS: [(Flags, &str); 8] = [
    (Flags::NUW, "nuw"),
    (Flags::NSW, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::NNEG, "nneg"),
    (Flags::SAMESIGN, "samesign"),
    (Flags::NNAN, "nnan"),
    (Flags::NINF, "ninf"),
];

/// A test of one fold is small, and each of its instructions takes several runs.
const MAX_INSTRUCTIONS: usize = 32;

/// A variant of a test on which the passes do worse than on the test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Advice {
    /// The test's function.
    pub function: String,
    /// The edit, and what it costs.
    pub detail: String,
}

impl fmt::Display for Advice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "@{}: {}", self.function, self.detail)
    }
}

#[derive(Clone, Copy)]
enum Edit {
    Commute,
    AddFlag(Flags, &'static str),
    UseAgain,
}

impl Edit {
    /// False if it does not fit.
    fn apply<'m>(self, module: &'m Module, instruction: Instruction<'m>) -> bool {
        use Opcode::{Add, And, FAdd, FMul, Mul, Or, Xor};
        match self {
            Self::Commute => {
                let mut operands = instruction.operands();
                let (Some(left), Some(right)) = (operands.next(), operands.next()) else { return false };
                // A constant on the left is not canonical, so no fold need look for it.
                let fits = matches!(instruction.opcode(), Add | Mul | And | Or | Xor | FAdd | FMul)
                    && left != right
                    && !right.is_constant();
                fits.then(|| (instruction.set_operand(0, right), instruction.set_operand(1, left))).is_some()
            }
            Self::AddFlag(flag, _) => {
                let fits = instruction.allowed_flags().contains(flag) && !instruction.flags().contains(flag);
                fits.then(|| instruction.set_flags(instruction.flags() | flag)).is_some()
            }
            Self::UseAgain => {
                let end = instruction
                    .block()
                    .terminator()
                    .filter(|end| *end != instruction && instruction.is_used());
                let Some(end) = end else { return false };
                let user =
                    module.add_function("use", module.void_type().function(&[instruction.ty()], false));
                module.before(end).call(user, &[*instruction]);
                true
            }
        }
    }
}

fn advise(harness: &mut Harness, test: &Module, give: &dyn Fn(Advice)) -> Option<()> {
    let mut size_after =
        |module: Module| Some(harness.stage().optimize(module).ok()?.module?.instructions().count());
    let (size, function) = (
        test.instructions().count(),
        test.functions().into_iter().find(|function| !function.is_declaration())?,
    );
    let folded = (size <= MAX_INSTRUCTIONS).then(|| size_after(test.copy().ok()?))??;
    let edits = [Edit::Commute, Edit::UseAgain]
        .into_iter()
        .chain(POISON_FLAGS.map(|(flag, name)| Edit::AddFlag(flag, name)));
    for (edit, (index, original)) in
        edits.flat_map(|edit| test.instructions().enumerate().map(move |place| (edit, place)))
    {
        let variant = test.copy().ok()?;
        if !edit.apply(&variant, variant.instructions().nth(index)?) || variant.verify().is_err() {
            continue;
        }
        let Some(left) = size_after(variant) else { continue };
        let lost = format!("{left} instructions are left, and not {folded}");
        let detail = match edit {
            Edit::Commute if folded < size && left > folded => {
                format!("with the operands of `{}` swapped, {lost}", *original)
            }
            Edit::AddFlag(_, flag) if folded < size && left > folded => {
                format!("with {flag} on `{}`, {lost}", *original)
            }
            Edit::UseAgain if folded <= size && left > size + 1 => {
                format!("with a second use of `{}`, {} instructions become {left}", *original, size + 1)
            }
            _ => continue,
        };
        give(Advice { function: function.name(), detail });
    }
    Some(())
}

/// Tries the three kinds of edit on each small function of a [vetted](irmut_ir::Reader::vet) input, in a child.
pub fn fold_advice(sandbox: Sandbox, harness: &mut Harness, input: &[u8]) -> Result<Vec<Advice>, RunError> {
    sandbox.collect(&harness.job().clone(), input, |inside| {
        let Ok(module) = harness.load(input) else { return };
        module.split(|_, test| {
            inside.judging();
            advise(harness, test, &|advice| inside.send(advice));
        });
    })
}
