//! What mutants must not have.

use std::cell::LazyCell;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use irmut_ir::inkwell::intrinsics::Intrinsic;
use irmut_ir::{AtomicOp, FloatKind, Instruction, Module, Opcode, Type, TypeKind};

use crate::{Repertoire, SettingsError};

const FLOATS: [(&str, FloatKind); 7] = [
    ("half", FloatKind::Half),
    ("bfloat", FloatKind::BFloat),
    ("float", FloatKind::Float),
    ("double", FloatKind::Double),
    ("x86_fp80", FloatKind::X86Fp80),
    ("fp128", FloatKind::Fp128),
    ("ppc_fp128", FloatKind::PpcFp128),
];

#[derive(Clone, Debug, PartialEq, Eq)]
enum Term {
    Instruction(Opcode),
    /// As in `atomicrmw.usub_sat`.
    Atomic(AtomicOp),
    /// With `llvm.`. One that ends in `*` stands for all that start so.
    Intrinsic(String),
    /// Likewise, for a function that is only declared.
    Callee(String),
    Type(TypeTerm),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum TypeTerm {
    Int(u32),
    Float(FloatKind),
    Pointer,
    Vector,
    Scalable,
}

impl TypeTerm {
    fn named(name: &str) -> Option<Self> {
        match name {
            "ptr" => Some(Self::Pointer),
            "vector" => Some(Self::Vector),
            "vscale" => Some(Self::Scalable),
            _ => (FLOATS.iter().find(|float| float.0 == name).map(|float| Self::Float(float.1)))
                .or_else(|| name.strip_prefix('i')?.parse().ok().map(Self::Int)),
        }
    }

    fn is_in(self, ty: Type<'_>) -> bool {
        match ty.kind() {
            TypeKind::Int(width) => self == Self::Int(width),
            TypeKind::Float(kind) => self == Self::Float(kind),
            TypeKind::Pointer { .. } => self == Self::Pointer,
            TypeKind::Vector { element, scalable, .. } => {
                self == Self::Vector || self == Self::Scalable && scalable || self.is_in(element)
            }
            TypeKind::Array { element, .. } => self.is_in(element),
            TypeKind::Struct => (0..ty.member_count()).any(|index| self.is_in(ty.member(index))),
            _ => false,
        }
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}

impl Term {
    fn named(name: &str) -> Option<Self> {
        let intrinsic = format!("llvm.{}", name.strip_prefix("llvm.").unwrap_or(name));
        (TypeTerm::named(name).map(Self::Type))
            .or_else(|| Opcode::from_name(name).map(Self::Instruction))
            .or_else(|| {
                let wanted = name.strip_prefix("atomicrmw.")?.replace('_', "");
                let is_named = |op: &&AtomicOp| format!("{op:?}").eq_ignore_ascii_case(&wanted);
                AtomicOp::available().iter().find(is_named).map(|&op| Self::Atomic(op))
            })
            .or_else(|| name.strip_prefix('@').map(|callee| Self::Callee(callee.to_owned())))
            .or_else(|| {
                let is_known = match name.strip_suffix('*') {
                    // `i*` and `f*` are more likely meant for types.
                    Some(start) => {
                        start.len() > 1 && irmut_ir::intrinsics().any(|known| matches(&intrinsic, known))
                    }
                    None => !name.contains('\0') && Intrinsic::find(&intrinsic).is_some(),
                };
                is_known.then_some(Self::Intrinsic(intrinsic))
            })
    }

    fn is_in(&self, instruction: Instruction<'_>) -> bool {
        let opcode = instruction.opcode();
        match self {
            Self::Instruction(excluded) => opcode == *excluded,
            Self::Atomic(op) => opcode == Opcode::AtomicRMW && instruction.atomic_op() == *op,
            Self::Intrinsic(pattern) => instruction.intrinsic().is_some_and(|name| matches(pattern, name)),
            Self::Callee(pattern) => instruction.callee().is_some_and(|callee| {
                callee.is_declaration() && callee.intrinsic().is_none() && matches(pattern, &callee.name())
            }),
            Self::Type(term) => {
                let is_typed = matches!(opcode, Opcode::Alloca | Opcode::GetElementPtr);
                let inputs =
                    if opcode.is_call() { instruction.argument_count() } else { instruction.operand_count() };
                term.is_in(instruction.ty())
                    || instruction.operands().take(inputs).any(|operand| term.is_in(operand.ty()))
                    || is_typed && term.is_in(instruction.element_type())
            }
        }
    }
}

/// Types, instructions and intrinsics, written as for `--exclude`: `fp128,frem,llvm.vector.reduce.*,load+vscale`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exclusions {
    /// Each as it was written, and the terms that one instruction must not have together.
    rules: Vec<(String, Vec<Term>)>,
    /// Rules out all that it lacks.
    within: Option<Arc<Repertoire>>,
}

impl FromStr for Exclusions {
    type Err = SettingsError;

    fn from_str(list: &str) -> Result<Self, SettingsError> {
        let term =
            |name: &str| Term::named(name.trim()).ok_or_else(|| SettingsError::BadExclusion(name.to_owned()));
        let rule = |text: &str| Ok((text.to_owned(), text.split('+').map(term).collect::<Result<_, _>>()?));
        let items = list.split(',').map(str::trim).filter(|item| !item.is_empty());
        Ok(Self { rules: items.map(rule).collect::<Result<_, _>>()?, within: None })
    }
}

impl fmt::Display for Exclusions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.rules.iter().map(|rule| rule.0.as_str()).collect::<Vec<_>>().join(","))
    }
}

impl Exclusions {
    /// All that a repertoire lacks.
    pub fn outside(repertoire: Arc<Repertoire>) -> Self {
        Self { rules: Vec::new(), within: Some(repertoire) }
    }

    /// Adds those of `other`.
    pub fn extend(&mut self, other: &Self) {
        self.rules.extend_from_slice(&other.rules);
        self.within = self.within.take().or(other.within.clone());
    }

    /// The first that `module` has, as it was written.
    pub fn first_in(&self, module: &Module) -> Option<&str> {
        let contents = LazyCell::new(|| Contents::of(module));
        self.rules.iter().find(|rule| contents.have(&rule.1)).map(|rule| rule.0.as_str()).or_else(|| {
            self.within.as_ref()?.lacks_part_of(module).then_some("something that the seeds lack")
        })
    }

    /// Whether `module` has every one of them.
    pub fn all_in(&self, module: &Module) -> bool {
        let contents = Contents::of(module);
        self.rules.iter().all(|rule| contents.have(&rule.1))
    }
}

/// A module's instructions, listed once for many rules. An older LLVM lacks dozens of intrinsics.
struct Contents<'m> {
    module: &'m Module,
    instructions: Vec<Instruction<'m>>,
    calls: Vec<Instruction<'m>>,
}

impl<'m> Contents<'m> {
    fn of(module: &'m Module) -> Self {
        let instructions = Vec::from_iter(module.instructions());
        let calls = instructions.iter().copied().filter(|it| it.opcode().is_call()).collect();
        Self { module, instructions, calls }
    }

    /// Whether one instruction, variable, parameter or result has all the terms.
    fn have(&self, terms: &[Term]) -> bool {
        let (module, is_type) = (self.module, |term: &Term| matches!(term, Term::Type(_)));
        let fits = |ty: Type<'_>| terms.iter().all(|term| matches!(term, Term::Type(term) if term.is_in(ty)));
        let is_declared = || {
            let mut functions =
                module.functions().into_iter().filter(|function| function.intrinsic().is_none());
            module.globals().into_iter().any(|global| fits(global.value_type()))
                || functions.any(|function| {
                    fits(function.return_type()) || function.parameters().any(|input| fits(input.ty()))
                })
        };
        let needs_a_call = terms.iter().any(|term| matches!(term, Term::Intrinsic(_) | Term::Callee(_)));
        let candidates = if needs_a_call { &self.calls } else { &self.instructions };
        candidates.iter().any(|&instruction| terms.iter().all(|term| term.is_in(instruction)))
            || terms.iter().all(is_type) && is_declared()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_name_finds_its_own_and_no_other() {
        let text = "@g = global { [2 x fp128] } zeroinitializer\n declare float @sinf(float)
            declare i8 @llvm.vector.reduce.add.v2i8(<2 x i8>)
            define i8 @f(<2 x i8> %v, float %x, half %unused) {
              %s = call float @sinf(float %x)\n %r = frem float %s, %x
              %sum = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %v)\n ret i8 %sum }";
        let module = Module::parse(text).unwrap();
        let has = |name: &str| name.parse::<Exclusions>().unwrap().first_in(&module).is_some();
        for name in "fp128 half i8 vector frem frem+float vector.reduce.add llvm.vector.* @sinf @*".split(' ')
        {
            assert!(has(name), "{name}");
        }
        for name in "bfloat i16 vscale fdiv frem+half sin vector.reduce.mul @sin call+ptr".split(' ') {
            assert!(!has(name), "{name}");
        }
    }

    #[test]
    fn an_unknown_name_is_quoted() {
        assert_eq!("frem,fp129".parse::<Exclusions>(), Err(SettingsError::BadExclusion("fp129".to_owned())));
        assert!(["i*", "i12*", "vector.nothing.*"].iter().all(|name| name.parse::<Exclusions>().is_err()));
        assert!(["llvm.i*", "smul*", "x86.*"].iter().all(|name| name.parse::<Exclusions>().is_ok()));
    }
}
