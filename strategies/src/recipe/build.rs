//! Walking a recipe: which alternative, which type, and what each name stands for.

use std::cell::RefCell;

use irmut_ir::{FloatKind, Opcode, Type, Value};
use irmut_mutation::{Role, Site};

use super::parse::{Expression, Recipe};
use crate::flags::FlagPolicy;

/// How the names of operations begin whose operands have different types.
const MIXED_OPERANDS: [&str; 15] = [
    "@",
    "assume.",
    "experimental.",
    "gep",
    "insert",
    "ldexp",
    "masked.",
    "mem",
    "objectsize",
    "powi",
    "ptrmask",
    "store",
    "vector.",
    "with",
    "is.",
];

/// Remembers the first answer for each key, so that a name means one thing throughout a recipe.
pub struct Memo<K, V>(RefCell<Vec<(K, V)>>);

impl<K: PartialEq, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.borrow().iter().rev().find(|entry| entry.0 == *key).map(|entry| entry.1.clone())
    }

    pub fn set(&self, key: K, value: V) -> V {
        self.0.borrow_mut().push((key, value.clone()));
        value
    }

    pub fn get_or(&self, key: K, make: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| self.set(key, make()))
    }

    pub fn values(&self) -> Vec<V> {
        self.0.borrow().iter().map(|entry| entry.1.clone()).collect()
    }
}

/// One recipe being built.
pub struct Build<'s, 'a, 'm> {
    pub site: &'s Site<'a, 'm>,
    /// `T`.
    pub main: Type<'m>,
    /// What `x` is, if the caller cares.
    pub anchor: Option<Value<'m>>,
    /// How many recipes this one is a hole in.
    pub depth: u32,
    pub policy: FlagPolicy,
    pub values: Memo<&'static str, Value<'m>>,
    pub masks: Memo<(u32, u32), Vec<Option<u32>>>,
    types: Memo<&'static str, Type<'m>>,
    choices: Memo<Vec<&'static str>, &'static str>,
}

impl<'s, 'a, 'm> Build<'s, 'a, 'm> {
    pub fn new(site: &'s Site<'a, 'm>, main: Type<'m>, anchor: Option<Value<'m>>, depth: u32) -> Self {
        let policy = FlagPolicy::new(site.rng());
        Self {
            site,
            main,
            anchor,
            depth,
            policy,
            values: Memo::new(),
            masks: Memo::new(),
            types: Memo::new(),
            choices: Memo::new(),
        }
    }

    pub fn run(&self, recipe: &Recipe) -> Value<'m> {
        let steps = recipe.steps.iter().map(|(name, expression)| {
            let value = self.expression(expression, self.main, Role::Plain);
            name.map_or(value, |name| self.values.set(name, value))
        });
        steps.reduce(|_, later| later).expect("a recipe has a step")
    }

    /// Folds mostly want the same operation twice, so a list that comes again tends to give the same choice.
    fn choose(&self, names: &[&'static str]) -> &'static str {
        let rng = self.site.rng();
        match names {
            [only] => only,
            _ if rng.chance(60) => self.choices.get_or(names.to_vec(), || rng.choose(names)),
            _ => self.choices.set(names.to_vec(), rng.choose(names)),
        }
    }

    fn expression(&self, expression: &Expression, default: Type<'m>, role: Role) -> Value<'m> {
        let name = self.choose(&expression.names);
        let stated = expression.ty.map(|name| self.named_type(name));
        let Some(arguments) = &expression.arguments else {
            return self.leaf(name, stated.unwrap_or(default), role);
        };
        let (name, needed) = super::parse::with_flags(name);
        let opcode = Opcode::from_name(name);
        let role_of = |index| match opcode {
            Some(opcode) if index == 1 && opcode.is_int_division() => Role::Divisor,
            Some(opcode) if index == 1 && opcode.is_shift() => Role::ShiftAmount,
            _ => Role::Plain,
        };
        // A leaf with no type of its own takes that of its first sibling with one, and else `T`.
        let has_type = |argument: &Expression| {
            argument.arguments.is_some()
                || argument.ty.is_some()
                || self.values.get(&argument.names[0]).is_some()
        };
        let typed: Vec<_> = arguments
            .iter()
            .enumerate()
            .map(|(i, a)| has_type(a).then(|| self.expression(a, self.main, role_of(i))))
            .collect();
        let first_typed = typed.iter().skip(usize::from(name == "select")).flatten().next();
        let is_mixed = MIXED_OPERANDS.iter().any(|prefix| name.starts_with(prefix));
        let sibling = |index| match first_typed {
            Some(first) if !is_mixed && (name, index) != ("select", 0) => first.ty(),
            _ => self.main,
        };
        let build = |(i, (typed, argument)): (usize, (Option<Value<'m>>, _))| {
            typed.unwrap_or_else(|| self.expression(argument, sibling(i), role_of(i)))
        };
        let operands: Vec<_> = typed.iter().copied().zip(arguments).enumerate().map(build).collect();
        let result = self.operation(name, &operands, stated);
        if let Some(instruction) = result.as_instruction().filter(|_| !needed.is_empty()) {
            instruction.set_flags(instruction.flags() | needed);
        }
        result
    }

    pub fn named_type(&self, name: &'static str) -> Type<'m> {
        let (mutation, module, main) = (self.site.mutation(), self.site.module(), self.main);
        let bits = main.lane_bits().unwrap_or(0);
        let shaped = |scalar: Option<Type<'m>>| {
            main.with_scalar(scalar.unwrap_or_else(|| panic!("no type {name} for {main}")))
        };
        let doubled_or = |factor: u32, other| {
            if self.site.rng().chance(45) { Some(module.int_type(factor)) } else { other }
        };
        self.types.get_or(name, || match name {
            "T" => main,
            "B" => main.with_int_width(1),
            "E" => main.scalar(),
            "I" => shaped(Some(mutation.int_type())),
            "F" => shaped(Some(mutation.float_type())),
            "L" => main.with_int_width(32),
            "J" => main.with_int_width(bits),
            "G" => shaped(mutation.float_type_where(|size| size == bits)),
            "N" if main.is_int() => {
                shaped(doubled_or(bits / 2, mutation.int_type_where(|width| width < bits)))
            }
            "N" => shaped(mutation.float_type_where(|size| size < bits)),
            "X" if main.is_int() => {
                shaped(doubled_or(bits * 2, mutation.int_type_where(|width| width > bits)))
            }
            "X" => shaped(mutation.float_type_where(|size| size > bits)),
            "V" => main.scalar().vector(mutation.lane_count(), false),
            "V2" => main.scalar().vector(main.lanes().unwrap_or(1) * 2, main.is_scalable()),
            "K" | "K2" => self.same_size_type(),
            "M" => module.int_type(main.lanes().unwrap_or(1)),
            "O" => module.struct_type(&[main, main.with_int_width(1)]),
            "R" => module.struct_type(&[main, main.with_int_width(32)]),
            "S" => module.struct_type(&[main, main]),
            "A" => main.array(2),
            "P" => module.pointer_type(),
            "Q" => main.with_scalar(module.pointer_type()),
            "DBL" => module.float_type(FloatKind::Double),
            "void" => module.void_type(),
            _ => module.int_type(
                name.strip_prefix('i')
                    .and_then(|width| width.parse().ok())
                    .unwrap_or_else(|| panic!("no type {name}")),
            ),
        })
    }

    /// Another type that `T` can be bitcast to, where there is one.
    fn same_size_type(&self) -> Type<'m> {
        let (module, main) = (self.site.module(), self.main);
        let total = main.lane_bits().unwrap_or(0) * main.lanes().unwrap_or(1);
        let ints = [1, 8, 16, 32, 64, total].map(|width| module.int_type(width));
        let floats =
            [FloatKind::Half, FloatKind::Float, FloatKind::Double].map(|kind| module.float_type(kind));
        let shapes = ints.into_iter().chain(floats).filter_map(|lane| {
            let bits = lane
                .lane_bits()
                .filter(|&bits| total.is_multiple_of(bits) && total / bits <= 16 && bits <= 512)?;
            Some(if total == bits && !main.is_scalable() {
                lane
            } else {
                lane.vector(total / bits, main.is_scalable())
            })
        });
        self.site.rng().pick(shapes.filter(|&ty| ty != main)).unwrap_or(main)
    }
}
